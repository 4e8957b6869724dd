// ThreadMXBean. Threads are photographed while the world is stopped, and described once it runs again.

#include "jdk/java_thread.h"
#include "jdk/jvm_stack_trace.h"
#include "jdk/management.h"
#include "jdk/reflection.h"
#include "runtime/blocking.h"
#include "runtime/collect.h"
#include "runtime/construct.h"
#include "runtime/invoke.h"
#include "runtime/lock_graph.h"

enum { STATE_SUSPENDED = 0x100000, STATE_IN_NATIVE = 0x400000, NO_DEPTH = -1 };

// ---- Finding threads by id. The world is stopped. ----

static Map index_by_id(void)
{
    Map index = {0};
    for (Thread *thread = world_first_thread(); thread; thread = thread->next)
        if (java_thread_is_live(thread))
            map_put(&index, (uintptr_t)GET(int64_t, thread->abi.object, Thread, tid), thread);
    return index;
}

// ---- Snapshots ----

typedef struct HeldLock {
    Handle object;
    int32_t depth; // Of the frame that took it.
} HeldLock;

typedef VECTOR(HeldLock) HeldLocks;

typedef struct Snapshot {
    Handle object; // NULL if the thread is not alive.
    Handle blocker, blocker_owner;
    int32_t state;
    Contention contention;
    CopiedStack stack;
    HeldLocks monitors, synchronizers;
} Snapshot;

typedef struct Survey {
    uint32_t max_depth;
    bool with_monitors, with_synchronizers;
    VECTOR(Snapshot) snapshots;
} Survey;

static void add_held(HeldLocks *locks, Ref object, int32_t depth)
{
    VECTOR_PUSH(NULL, *locks, (HeldLock){global_handle_new(object, false), depth});
}

static void note_monitors(const LockGraph *graph, const Thread *target, Snapshot *snapshot)
{
    Map placed = {0};
    FrameWalk walk = walk_start_carrier(target);
    for (uint32_t depth = 0; walk_next(&walk); depth++) {
        FrameLocks locks = walk_locks(&walk);
        for (const Ref *object = locks.objects; object < locks.objects + locks.count; object++) {
            if (map_get(&graph->owners, *object) != target)
                continue;
            map_put(&placed, *object, snapshot);
            if (depth < snapshot->stack.frames.count)
                add_held(&snapshot->monitors, *object, (int32_t)depth);
        }
    }
    MAP_EACH (entry, graph->owners)
        if (entry->value == target && !map_get(&placed, entry->key))
            add_held(&snapshot->monitors, (Ref)entry->key, NO_DEPTH);
    map_free(&placed);
}

static bool is_in_native(const Thread *target, int32_t status)
{
    const Method *method = target->frame->method;
    return status == THREAD_RUNNABLE && target != thread_current() && method && method_is(method, ACC_NATIVE);
}

static void photograph(Survey *survey, const LockGraph *graph, const Thread *target)
{
    Snapshot snapshot = {0};
    if (target) {
        Blocker blocker = lock_graph_blocker(graph, target);
        int32_t status = THREAD_FIELD(int32_t, target->abi.object, threadStatus);
        snapshot = (Snapshot){
            .object = global_handle_new(target->abi.object, false),
            .blocker = global_handle_new(blocker.object, false),
            .blocker_owner = global_handle_new(blocker.owner ? blocker.owner->abi.object : 0, false),
            .state = status | (is_in_native(target, status) ? STATE_IN_NATIVE : 0) |
                     (target->is_suspended ? STATE_SUSPENDED : 0),
            .contention = thread_contention(target),
        };
        stack_copy(walk_start_carrier(target), survey->max_depth, &snapshot.stack);
        if (survey->with_monitors)
            note_monitors(graph, target, &snapshot);
    }
    VECTOR_PUSH(NULL, survey->snapshots, snapshot);
}

static void note_synchronizer(void *context, Ref object)
{
    Survey *survey = context;
    Ref owner = synchronizer_owner(object);
    if (owner)
        VECTOR_EACH (snapshot, survey->snapshots)
            if (handle_ref(snapshot->object) == owner)
                add_held(&snapshot->synchronizers, object, NO_DEPTH);
}

// Without `ids`, takes all threads.
static void take_survey(Thread *thread, Survey *survey, jlongArray ids)
{
    // Nothing lists the synchronizers, so they are looked for among all objects.
    if (survey->with_synchronizers)
        collect_and_stop(thread);
    else
        world_stop(thread);
    LockGraph graph = lock_graph_build();
    Map by_id = index_by_id();
    for (int32_t i = 0; ids && i < array_length(jni_ref(ids)); i++)
        photograph(survey, &graph, map_get(&by_id, (uintptr_t)ELEMENTS(int64_t, jni_ref(ids))[i]));
    for (const Thread *target = world_first_thread(); target && !ids; target = target->next)
        if (java_thread_is_live(target))
            photograph(survey, &graph, target);
    if (survey->with_synchronizers)
        heap_visit_old_objects(note_synchronizer, survey);
    map_free(&by_id);
    lock_graph_free(&graph);
    world_resume(thread);
}

static void free_held(HeldLocks *locks)
{
    VECTOR_EACH (lock, *locks)
        global_handle_free(lock->object);
    free(locks->items);
}

static void free_survey(Survey *survey)
{
    VECTOR_EACH (snapshot, survey->snapshots) {
        if (!snapshot->object)
            continue;
        global_handle_free(snapshot->object);
        global_handle_free(snapshot->blocker);
        global_handle_free(snapshot->blocker_owner);
        stack_copy_free(&snapshot->stack);
        free_held(&snapshot->monitors);
        free_held(&snapshot->synchronizers);
    }
    free(survey->snapshots.items);
}

static Ref held_object(UNUSED Thread *thread, void *locks, int32_t index)
{
    return *((HeldLock *)locks)[index].object;
}

static Handle describe_held(Thread *thread, const HeldLocks *locks)
{
    Ref array = reflect_array(thread, CLASS_Object, locks->count, held_object, locks->items);
    return array ? handle_new(thread, array) : NULL;
}

static int64_t contention_millis(int64_t nanos)
{
    return threads_time_contention ? nanos / NANOS_PER_MILLI : -1;
}

static Ref describe_snapshot(Thread *thread, void *snapshots, int32_t index)
{
    const Snapshot *snapshot = (Snapshot *)snapshots + index;
    if (!snapshot->object)
        return 0;
    HANDLE_SCOPE(thread);
    Handle stack = handle_new(thread, stack_copy_describe(thread, &snapshot->stack));
    Handle monitors = *stack ? describe_held(thread, &snapshot->monitors) : NULL;
    Handle synchronizers = monitors ? describe_held(thread, &snapshot->synchronizers) : NULL;
    Handle info = synchronizers ? construct_instance(thread, CLASS_ThreadInfo) : NULL;
    Handle depths = handle_new(
        thread, info ? allocate_array(thread, class_primitive_array(TYPE_INT), snapshot->monitors.count) : 0);
    if (!*depths)
        return 0;
    for (uint32_t i = 0; i < snapshot->monitors.count; i++)
        ELEMENTS(int32_t, *depths)[i] = snapshot->monitors.items[i].depth;

    const Contention *contention = &snapshot->contention;
    INVOKE_KNOWN(thread, METHOD_ThreadInfo_init, {.ref = *info}, {.ref = *snapshot->object},
                 {.i = snapshot->state}, {.ref = *snapshot->blocker}, {.ref = *snapshot->blocker_owner},
                 {.j = contention->blocked_count}, {.j = contention_millis(contention->blocked_nanos)},
                 {.j = contention->waited_count}, {.j = contention_millis(contention->waited_nanos)},
                 {.ref = *stack}, {.ref = *monitors}, {.ref = *depths}, {.ref = *synchronizers});
    return *info;
}

// A negative depth means the whole stack, and so becomes a huge limit.
static Ref describe_threads(Thread *thread, Survey survey, jlongArray ids)
{
    take_survey(thread, &survey, ids);
    Ref infos = reflect_array(thread, CLASS_ThreadInfo, survey.snapshots.count, describe_snapshot,
                              survey.snapshots.items);
    free_survey(&survey);
    return infos;
}

jint management_thread_info(JNIEnv *env, jlongArray ids, jint max_depth, jobjectArray infos)
{
    VM_ENTER(env);
    Ref found = describe_threads(thread, (Survey){.max_depth = (uint32_t)max_depth}, ids);
    for (int32_t i = 0; found && i < array_length(found); i++)
        array_store_ref(jni_ref(infos), i, ELEMENTS(Ref, found)[i]);
    return 0;
}

jobjectArray management_dump_threads(JNIEnv *env, jlongArray ids, jboolean with_monitors,
                                     jboolean with_synchronizers, jint max_depth)
{
    VM_ENTER(env);
    Survey survey = {.max_depth = (uint32_t)max_depth,
                     .with_monitors = with_monitors,
                     .with_synchronizers = with_synchronizers};
    return jni_local(thread, describe_threads(thread, survey, ids));
}

// ---- Deadlocks ----

jobjectArray management_find_deadlocks(JNIEnv *env, jboolean monitors_only)
{
    VM_ENTER(env);
    world_stop(thread);
    LockGraph graph = lock_graph_build();
    ThreadList stuck = lock_graph_deadlocks(&graph, monitors_only);
    Handle objects = thread->handles.top;
    VECTOR_EACH (member, stuck)
        handle_new(thread, (*member)->abi.object);
    free(stuck.items);
    lock_graph_free(&graph);
    world_resume(thread);
    return stuck.count ? jni_local(thread, java_threads_in_handles(thread, objects)) : NULL;
}

jobjectArray management_find_monitor_deadlocks(JNIEnv *env)
{
    return management_find_deadlocks(env, true);
}

// ---- One number for each thread ----

typedef int64_t Measure(Thread *target);

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    return clock_gettime(clock, &time) == 0 ? time.tv_sec * 1000 * NANOS_PER_MILLI + time.tv_nsec : -1;
}

static int64_t cpu_nanos(Thread *target)
{
    return target->cpu_clock ? read_clock(target->cpu_clock) : 0;
}

// In the id of a Linux CPU clock, the two lowest bits choose what it counts.
static int64_t user_nanos(Thread *target)
{
    enum { CLOCK_KIND_MASK = 3, CLOCK_KIND_USER = 1 };
    return target->cpu_clock ? read_clock((target->cpu_clock & ~CLOCK_KIND_MASK) | CLOCK_KIND_USER) : 0;
}

static int64_t allocated_bytes(Thread *target)
{
    return (int64_t)collector_allocated_bytes(target);
}

// Replaces each id by its thread's number, or by -1. The world is stopped.
static void measure_ids(Thread *thread, Measure *measure, int64_t *ids, int32_t count)
{
    Map by_id = index_by_id();
    for (int32_t i = 0; i < count; i++) {
        Thread *target = ids[i] ? map_get(&by_id, (uintptr_t)ids[i]) : thread;
        ids[i] = target ? measure(target) : -1;
    }
    map_free(&by_id);
}

static int64_t measure_one(Thread *thread, Measure *measure, int64_t id)
{
    if (!id)
        return measure(thread);
    world_stop(thread);
    measure_ids(thread, measure, &id, 1);
    world_resume(thread);
    return id;
}

static void measure_each(Thread *thread, Measure *measure, jlongArray ids, jlongArray results)
{
    world_stop(thread);
    int32_t count = array_length(jni_ref(ids));
    int64_t *numbers = ELEMENTS(int64_t, jni_ref(results));
    memmove(numbers, ELEMENTS(int64_t, jni_ref(ids)), (size_t)count * sizeof *numbers);
    measure_ids(thread, measure, numbers, count);
    world_resume(thread);
}

jlong management_cpu_time(JNIEnv *env, jlong id, jboolean with_system)
{
    VM_ENTER(env);
    return measure_one(thread, with_system ? cpu_nanos : user_nanos, id);
}

void management_cpu_times(JNIEnv *env, jlongArray ids, jlongArray times, jboolean with_system)
{
    VM_ENTER(env);
    measure_each(thread, with_system ? cpu_nanos : user_nanos, ids, times);
}

jlong management_allocated_by(JNIEnv *env, jlong id)
{
    VM_ENTER(env);
    return measure_one(thread, allocated_bytes, id);
}

void management_allocated_by_each(JNIEnv *env, jlongArray ids, jlongArray sizes)
{
    VM_ENTER(env);
    measure_each(thread, allocated_bytes, ids, sizes);
}

jlong management_allocated_by_all(JNIEnv *env)
{
    VM_ENTER(env);
    world_stop(thread);
    int64_t total = (int64_t)thread_counts.bytes_of_ended;
    for (Thread *target = world_first_thread(); target; target = target->next)
        total += java_thread_is_live(target) ? allocated_bytes(target) : 0;
    world_resume(thread);
    return total;
}

void management_reset_contention_times(Thread *thread, jlong id)
{
    world_stop(thread);
    for (Thread *target = world_first_thread(); target; target = target->next)
        if (java_thread_is_live(target) && (!id || GET(int64_t, target->abi.object, Thread, tid) == id))
            thread_reset_contention_times(target);
    world_resume(thread);
}
