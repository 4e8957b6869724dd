// One thread's stack and locks, from which JDK 25 writes a dump of all threads, the virtual ones too.
// The monitors of a virtual thread are shown only while it has a carrier.

#include "jdk/entry.h"
#include "jdk/jvm_stack_trace.h"
#include "jdk/reflection.h"
#include "jit/continuation.h"
#include "runtime/blocking.h"
#include "runtime/construct.h"
#include "runtime/invoke.h"
#include "runtime/lock_graph.h"

// The JDK's numbers for what a thread waits for.
enum { FOR_PARKING, FOR_ENTERING, FOR_NOTIFICATION };

typedef struct OwnedMonitor {
    Handle object;
    int32_t depth;
} OwnedMonitor;

typedef struct Snapshot {
    CopiedStack stack;
    VECTOR(OwnedMonitor) monitors;
    Handle blocker, carrier;
    int32_t blocker_kind;
} Snapshot;

// ---- While the world is stopped ----

static void note_running(Thread *thread, const Thread *target, Ref object, Snapshot *snapshot)
{
    bool is_carried = target->abi.object != object;
    FrameWalk walk = is_carried ? walk_start(target) : walk_start_carrier(target);
    stack_copy(walk, BACKTRACE_MAX_DEPTH, &snapshot->stack);
    *snapshot->carrier = is_carried ? target->abi.object : 0;

    LockGraph graph = lock_graph_build();
    for (int32_t depth = 0; depth < BACKTRACE_MAX_DEPTH && walk_next(&walk);
         depth += stack_copy_shows(&snapshot->stack, walk.method)) {
        FrameLocks locks = walk_locks(&walk);
        for (uint32_t i = 0; i < locks.count; i++)
            if (map_get(&graph.owners, locks.objects[i]) == target)
                VECTOR_PUSH(NULL, snapshot->monitors,
                            (OwnedMonitor){handle_new(thread, locks.objects[i]), depth});
    }
    Blocker blocker = lock_graph_blocker(&graph, target);
    if (target->abi.current == object &&
        (blocker.kind == BLOCKER_ENTERING || blocker.kind == BLOCKER_WAITING)) {
        *snapshot->blocker = blocker.object;
        snapshot->blocker_kind = blocker.kind == BLOCKER_ENTERING ? FOR_ENTERING : FOR_NOTIFICATION;
    }
    lock_graph_free(&graph);
}

static void note_unmounted(Ref object, Snapshot *snapshot)
{
    TraceFrames frames = continuation_frames(GET(Ref, object, VirtualThread, cont));
    VECTOR_EACH (frame, frames)
        stack_copy_add(&snapshot->stack, *frame);
    free(frames.items);
}

static void note_thread(Thread *thread, Ref object, Snapshot *snapshot)
{
    *snapshot->blocker = GET(Ref, object, Thread, parkBlocker);
    const Thread *target = world_first_thread();
    while (target && target->abi.object != object && target->abi.current != object)
        target = target->next;
    if (target)
        note_running(thread, target, object, snapshot);
    else if (object_is(object, CLASS_VirtualThread))
        note_unmounted(object, snapshot);
}

// ---- As Java objects ----

static Ref describe_monitor(Thread *thread, void *monitors, int32_t index)
{
    HANDLE_SCOPE(thread);
    const OwnedMonitor *monitor = (OwnedMonitor *)monitors + index;
    Handle lock = construct_instance(thread, CLASS_ThreadLock);
    if (lock) {
        GET(int32_t, *lock, ThreadLock, depth) = monitor->depth;
        SET_REF(*lock, ThreadLock, obj, *monitor->object);
    }
    return handle_ref(lock);
}

static Ref describe(Thread *thread, Handle object, ThreadStatus status, const Snapshot *snapshot)
{
    Handle result = construct_instance(thread, CLASS_ThreadSnapshot);
    if (!result || !FILL(result, ThreadSnapshot, stackTrace, stack_copy_describe(thread, &snapshot->stack)) ||
        !FILL(result, ThreadSnapshot, locks,
              reflect_array(thread, CLASS_ThreadLock, snapshot->monitors.count, describe_monitor,
                            snapshot->monitors.items)))
        return 0;
    SET_REF(*result, ThreadSnapshot, name, GET(Ref, *object, Thread, name));
    SET_REF(*result, ThreadSnapshot, carrierThread, *snapshot->carrier);
    SET_REF(*result, ThreadSnapshot, blockerObject, *snapshot->blocker);
    GET(int32_t, *result, ThreadSnapshot, blockerTypeOrdinal) = snapshot->blocker_kind;
    GET(int32_t, *result, ThreadSnapshot, threadStatus) = status;
    return *result;
}

// Only the JDK knows the state of a virtual thread.
static ThreadStatus status_of(Thread *thread, Handle object)
{
    static const ThreadStatus by_ordinal[] = {THREAD_NEW,    THREAD_RUNNABLE,     THREAD_BLOCKED,
                                              THREAD_PARKED, THREAD_PARKED_TIMED, THREAD_TERMINATED};
    Ref state = INVOKE_KNOWN(thread, METHOD_Thread_state, {.ref = *object}).ref;
    return state ? by_ordinal[GET(int32_t, state, Enum, ordinal)] : THREAD_TERMINATED;
}

// Null for a thread that has ended.
JNIEXPORT jobject JVM_CreateThreadSnapshot(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    ThreadStatus status = status_of(thread, (Handle)object);
    if (status == THREAD_TERMINATED)
        return NULL;
    Snapshot snapshot = {.stack.omits_hidden = true,
                         .blocker = handle_new(thread, 0),
                         .carrier = handle_new(thread, 0),
                         .blocker_kind = FOR_PARKING};
    world_stop(thread);
    note_thread(thread, jni_ref(object), &snapshot);
    world_resume(thread);
    Ref result = describe(thread, (Handle)object, status, &snapshot);
    stack_copy_free(&snapshot.stack);
    free(snapshot.monitors.items);
    return jni_local(thread, result);
}
