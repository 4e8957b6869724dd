// A java.lang.Thread is alive while its `eetop` field holds a VM thread.
#include "jdk/java_thread.h"

#include "jdk/entry.h"
#include "jdk/jvmti/agents.h"
#include "runtime/blocking.h"
#include "runtime/collect.h"
#include "runtime/construct.h"
#include "runtime/invoke.h"
#include "runtime/monitor.h"

#include <limits.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { NORMAL_PRIORITY = 5 };

static Handle system_group, main_group;
static _Atomic uint32_t user_thread_count; // Those that are not daemons. A futex.

ThreadCounts thread_counts;

static void bind_object(Thread *thread, Ref object, bool is_daemon)
{
    thread->abi.object = thread->abi.current = object;
    thread->jni_functions = &jni_functions;
    thread->is_daemon = is_daemon;
    if (!is_daemon)
        user_thread_count++;
    thread_counts.started++;
    thread_counts.daemons += is_daemon;
    int32_t live = ++thread_counts.live;
    for (int32_t peak = thread_counts.peak; peak < live;)
        atomic_compare_exchange_weak(&thread_counts.peak, &peak, live);
    GET(Thread * _Atomic, object, Thread, eetop) = thread;
}

static void leave_count(bool is_daemon)
{
    if (!is_daemon && --user_thread_count <= 1)
        os_futex_wake(&user_thread_count, INT_MAX);
}

static void unbind_object(Ref object, ThreadStatus status, bool is_daemon)
{
    thread_counts.live--;
    thread_counts.daemons -= is_daemon;
    if (thread_has_status(object))
        THREAD_FIELD(_Atomic int32_t, object, threadStatus) = status;
    GET(Thread * _Atomic, object, Thread, eetop) = NULL;
}

// The constructor inherits from the current thread, which is the very object that it constructs.
static bool construct_own_object(Thread *thread, const char *name, Handle group, bool is_daemon)
{
    HANDLE_SCOPE(thread);
    Handle text = handle_new(thread, string_from_utf8(thread, name));
    Ref object = thread_has_exception(thread) ? 0 : handle_ref(construct_instance(thread, CLASS_Thread));
    if (!object)
        return false;
    if (jdk_release < 21)
        GET(int32_t, object, Thread, priority) = NORMAL_PRIORITY;
    bind_object(thread, object, is_daemon);
    INVOKE_KNOWN(thread, name ? METHOD_Thread_init_named : METHOD_Thread_init_unnamed,
                 {.ref = thread->abi.object}, {.ref = *group}, {.ref = *text});
    if (!thread_has_exception(thread)) {
        THREAD_FIELD(bool, thread->abi.object, daemon) = is_daemon;
        thread_set_status(thread, THREAD_RUNNABLE);
    }
    return !thread_has_exception(thread);
}

// System.initPhase1 adds the main thread to its group.
bool java_thread_create_main(Thread *thread)
{
    HANDLE_SCOPE(thread);
    thread->jni_functions = &jni_functions;
    system_group = global_handle_new(handle_ref(construct_instance(thread, CLASS_ThreadGroup)), false);
    main_group = global_handle_new(handle_ref(construct_instance(thread, CLASS_ThreadGroup)), false);
    Handle name = handle_new(thread, string_from_utf8(thread, "main"));
    INVOKE_KNOWN(thread, METHOD_ThreadGroup_init_system, {.ref = *system_group});
    if (!thread_has_exception(thread))
        INVOKE_KNOWN(thread, METHOD_ThreadGroup_init, {.ref = *main_group}, {.ref = *system_group},
                     {.ref = *name});
    return !thread_has_exception(thread) && construct_own_object(thread, "main", main_group, false) &&
           exceptions_enable(thread);
}

bool java_thread_adopt(Thread *thread, const char *name, Handle group, bool is_daemon)
{
    if (!handle_ref(group))
        group = main_group;
    if (construct_own_object(thread, name, group, is_daemon) && jdk_release < 21)
        INVOKE_KNOWN(thread, METHOD_ThreadGroup_add, {.ref = *group}, {.ref = thread->abi.object});
    if (thread_has_exception(thread) && thread->abi.object) {
        unbind_object(thread->abi.object, THREAD_TERMINATED, is_daemon);
        thread->abi.object = thread->abi.current = 0;
        leave_count(is_daemon);
    }
    return !thread_has_exception(thread);
}

Handle java_thread_system_group(void)
{
    return system_group;
}

void java_thread_show_name(Ref name)
{
    AUTO_FREE char *text = string_to_utf8(name);
    if (text && gettid() != getpid()) // The first thread's name is that of the process.
        prctl(PR_SET_NAME, text);
}

static void run_object(Thread *thread)
{
    java_thread_show_name(GET(Ref, thread->abi.object, Thread, name));
    agents_note_thread_start(thread);
    if (!thread_throw_deferred(thread))
        INVOKE_KNOWN(thread, METHOD_Thread_run, {.ref = thread->abi.object});
    java_thread_end(thread);
}

void java_thread_start(Thread *thread, Handle object)
{
    if (thread_of_object(*object)) {
        throw_new(thread, CLASS_IllegalThreadStateException, NULL);
        return;
    }
    int64_t stack_size = THREAD_FIELD(int64_t, *object, stackSize);
    Thread *created = thread_create(thread, (size_t)MAX(stack_size, 0));
    if (created) {
        identity_hashes_inherit(created, thread);
        bool is_daemon = THREAD_FIELD(bool, *object, daemon);
        bind_object(created, *object, is_daemon);
        thread_set_status(created, THREAD_RUNNABLE);
        if (thread_launch(thread, created, run_object))
            return;
        unbind_object(*object, THREAD_NEW, is_daemon);
        leave_count(is_daemon);
    }
    throw_new(thread, CLASS_OutOfMemoryError,
              "unable to create native thread: possibly out of memory or process/resource limits reached");
}

void java_thread_stop(Thread *thread, Thread *target, Ref exception)
{
    target->deferred_exception = exception;
    target->abi.stack_limit = STACK_LIMIT_POLL;
    if (target != thread) {
        GET(_Atomic bool, target->abi.object, Thread, interrupted) = true;
        thread_interrupt(target);
    }
}

bool java_thread_is_live(const Thread *thread)
{
    Ref object = thread->abi.object;
    return thread_has_status(object) && THREAD_FIELD(int32_t, object, threadStatus) != THREAD_NEW &&
           thread_of_object(object);
}

Ref java_threads_in_handles(Thread *thread, Handle first)
{
    int32_t count = (int32_t)(thread->handles.top - first);
    Handle array = construct_array(thread, CLASS_Thread, count);
    for (int32_t i = 0; array && i < count; i++)
        array_store_ref(*array, i, first[i]);
    return handle_ref(array);
}

Ref java_threads_list(Thread *thread)
{
    HANDLE_SCOPE(thread);
    Handle first = thread->handles.top;
    world_lock(thread);
    for (Thread *other = world_first_thread(); other; other = other->next)
        if (java_thread_is_live(other))
            handle_new(thread, other->abi.object);
    world_unlock();
    return java_threads_in_handles(thread, first);
}

static void dispatch_uncaught(Thread *thread)
{
    HANDLE_SCOPE(thread);
    Handle exception = handle_new(thread, exception_take(thread));
    INVOKE_KNOWN(thread, METHOD_Thread_dispatchUncaught, {.ref = thread->abi.object}, {.ref = *exception});
    Ref failure = exception_take(thread);
    if (failure) {
        AUTO_FREE char *class_name = class_external_name(object_class(failure));
        AUTO_FREE char *name = string_to_utf8(GET(Ref, thread->abi.object, Thread, name));
        fprintf(stderr, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
                class_name, name);
    }
}

void java_thread_end(Thread *thread)
{
    if (!thread->abi.object || !thread_of_object(thread->abi.object))
        return;
    if (thread_has_exception(thread))
        dispatch_uncaught(thread);
    thread->deferred_exception = 0;
    INVOKE_KNOWN(thread, METHOD_Thread_exit, {.ref = thread->abi.object});
    exception_take(thread);
    agents_note_thread_end(thread);
    monitors_release_all(thread);

    // Thread.join waits on the object's monitor.
    monitor_enter(thread, thread->abi.object);
    thread_counts.bytes_of_ended += collector_allocated_bytes(thread);
    unbind_object(thread->abi.object, THREAD_TERMINATED, thread->is_daemon);
    monitor_notify(thread, thread->abi.object, true);
    monitor_exit(thread, thread->abi.object);
    leave_count(thread->is_daemon);
}

void java_threads_await_last(Thread *thread)
{
    uint32_t own = thread->abi.object && thread_of_object(thread->abi.object) && !thread->is_daemon;
    thread_enter_safe(thread);
    for (uint32_t count; (count = user_thread_count) > own;)
        os_futex_wait(&user_thread_count, count, OS_NO_DEADLINE);
    thread_leave_safe(thread);
}
