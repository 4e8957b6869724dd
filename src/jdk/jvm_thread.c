// The natives of java.lang.Thread, of waiting and notifying, and of interning.
#include "jdk/entry.h"
#include "jdk/java_thread.h"
#include "runtime/blocking.h"
#include "runtime/java_string.h"
#include "runtime/monitor.h"

#include <pthread.h>
#include <sched.h>

// ---- Object and String ----

BUILTIN(object_wait, "java/lang/Object", "wait", "(J)V")
{
    monitor_wait(thread, arguments[0].ref, slots_long(&arguments[1]));
    return (Value){0};
}

BUILTIN_ALIAS(object_wait, "java/lang/Object", "wait0");

BUILTIN(object_notify, "java/lang/Object", "notify", NULL)
{
    monitor_notify(thread, arguments[0].ref, false);
    return (Value){0};
}

BUILTIN(object_notify_all, "java/lang/Object", "notifyAll", NULL)
{
    monitor_notify(thread, arguments[0].ref, true);
    return (Value){0};
}

BUILTIN(intern, "java/lang/String", "intern", NULL)
{
    return (Value){.bits = string_intern(arguments[0].ref)};
}

JNIEXPORT jstring JVM_InternString(JNIEnv *env, jstring string)
{
    VM_ENTER(env);
    return jni_local(thread, string_intern(jni_ref(string)));
}

// ---- Thread ----

BUILTIN(current_thread, "java/lang/Thread", "currentThread", NULL)
{
    return (Value){.bits = thread->abi.current};
}

JNIEXPORT jobject JVM_CurrentThread(JNIEnv *env, UNUSED jclass class)
{
    VM_ENTER(env);
    return jni_local(thread, thread->abi.current);
}

JNIEXPORT void JVM_StartThread(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    java_thread_start(thread, (Handle)object);
}

// For early updates of JDK 17.
JNIEXPORT jboolean JVM_IsThreadAlive(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    return thread_of_object(jni_ref(object)) != NULL;
}

JNIEXPORT jobjectArray JVM_GetAllThreads(JNIEnv *env, UNUSED jclass class)
{
    VM_ENTER(env);
    return jni_local(thread, java_threads_list(thread));
}

JNIEXPORT void JVM_Yield(JNIEnv *env, UNUSED jclass class)
{
    sched_yield();
    VM_ENTER(env);
    thread_throw_deferred(thread);
}

JNIEXPORT void JVM_Sleep(JNIEnv *env, UNUSED jclass class, jlong time)
{
    VM_ENTER(env);
    thread_sleep(thread, time, jdk_release < 21 ? NANOS_PER_MILLI : 1);
    thread_throw_deferred(thread); // Thread.stop replaces the InterruptedException.
}

JNIEXPORT void JVM_SleepNanos(JNIEnv *env, jclass class, jlong nanos)
{
    JVM_Sleep(env, class, nanos);
}

// The JDK counts in it with Unsafe. The main thread has a lower id, which the JDK chooses.
JNIEXPORT jlong JVM_GetNextThreadIdOffset(UNUSED JNIEnv *env, UNUSED jclass class)
{
    static int64_t next_id;
    next_id = jdk_release < 25 ? 2 : 4;
    return (intptr_t)&next_id;
}

JNIEXPORT void JVM_Interrupt(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    Thread *target = thread_of_object(jni_ref(object));
    if (target)
        thread_interrupt(target);
}

JNIEXPORT jboolean JVM_HoldsLock(JNIEnv *env, UNUSED jclass class, jobject object)
{
    VM_ENTER(env);
    if (!object)
        throw_new(thread, CLASS_NullPointerException, NULL);
    return object && monitor_is_held(thread, jni_ref(object));
}

// A priority is only a hint. As on HotSpot, Linux schedules all Java threads alike.
JNIEXPORT void JVM_SetThreadPriority(UNUSED JNIEnv *env, UNUSED jobject object, UNUSED jint priority)
{
}

JNIEXPORT void JVM_SetNativeThreadName(JNIEnv *env, jobject object, jstring name)
{
    VM_ENTER(env);
    if (jni_ref(object) == thread->abi.object && thread->run)
        java_thread_show_name(jni_ref(name));
}

JNIEXPORT void JVM_StopThread(JNIEnv *env, jobject object, jobject exception)
{
    VM_ENTER(env);
    world_stop(thread);
    Thread *target = thread_of_object(jni_ref(object));
    if (target)
        java_thread_stop(thread, target, jni_ref(exception));
    world_resume(thread);
    thread_throw_deferred(thread); // It may be the target, and compiled code does not poll on the way back.
}

// The target waits at its next poll, where it holds no lock of the VM.
JNIEXPORT void JVM_SuspendThread(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    world_stop(thread);
    Thread *target = thread_of_object(jni_ref(object));
    if (target) {
        target->is_suspended = true;
        target->abi.stack_limit = STACK_LIMIT_POLL;
    }
    world_resume(thread);
    thread_throw_deferred(thread);
}

JNIEXPORT void JVM_ResumeThread(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    world_lock(thread);
    Thread *target = thread_of_object(jni_ref(object));
    if (target && atomic_exchange(&target->is_suspended, false))
        os_futex_wake(&target->is_suspended, 1);
    world_unlock();
}

// ---- Locks for the JDK's C code, which is in a safe region ----

JNIEXPORT void *JVM_RawMonitorCreate(void)
{
    pthread_mutex_t *mutex = must_allocate(sizeof *mutex);
    *mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    return mutex;
}

JNIEXPORT void JVM_RawMonitorDestroy(void *mutex)
{
    pthread_mutex_destroy(mutex);
    free(mutex);
}

JNIEXPORT jint JVM_RawMonitorEnter(void *mutex)
{
    return pthread_mutex_lock(mutex);
}

JNIEXPORT void JVM_RawMonitorExit(void *mutex)
{
    pthread_mutex_unlock(mutex);
}
