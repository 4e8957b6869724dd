// What JVMTI tells of threads and their stacks. A virtual thread is known only to itself, and shares its
// carrier's storage.

#include "base/scoped_lock.h"
#include "jdk/java_thread.h"
#include "jdk/jvmti/environment.h"
#include "runtime/java_string.h"

static jvmtiError get_current_thread(jvmtiEnv *env, jthread *result)
{
    JVMTI_ENTER(START | LIVE);
    REQUIRE(result, NULL_POINTER);
    *result = jni_local(thread, thread->abi.current);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_all_threads(jvmtiEnv *env, jint *count, jthread **result)
{
    JVMTI_ENTER(LIVE);
    REQUIRE(count && result, NULL_POINTER);
    Ref all = java_threads_list(thread);
    REQUIRE(all || !exception_take(thread), OUT_OF_MEMORY);
    *count = array_length(all);
    *result = jvmti_array((size_t)*count, sizeof(jthread));
    for (jint i = 0; i < *count; i++)
        (*result)[i] = jni_local(thread, ELEMENTS(Ref, all)[i]);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_thread_info(jvmtiEnv *env, jthread target, jvmtiThreadInfo *info)
{
    JVMTI_ENTER(LIVE);
    Ref object = target ? jni_ref(target) : thread->abi.current;
    REQUIRE(object_is(object, CLASS_Thread), INVALID_THREAD);
    REQUIRE(info, NULL_POINTER);
    bool is_virtual = jdk_release >= 21 && !GET(Ref, object, Thread, holder);
    *info = (jvmtiThreadInfo){
        .name = string_to_utf8(GET(Ref, object, Thread, name)),
        .priority = is_virtual ? JVMTI_THREAD_NORM_PRIORITY : THREAD_FIELD(int32_t, object, priority),
        .is_daemon = is_virtual || THREAD_FIELD(bool, object, daemon),
        .thread_group = is_virtual ? NULL : jni_local(thread, THREAD_FIELD(Ref, object, group)),
        .context_class_loader = jni_local(thread, GET(Ref, object, Thread, contextClassLoader)),
    };
    return JVMTI_ERROR_NONE;
}

// Reads the storage if `result` is not NULL, and else writes it.
static jvmtiError access_storage(jvmtiEnv *env, jthread target, void **result, const void *data)
{
    JVMTI_ENTER(START | LIVE);
    Thread *found;
    jvmtiError error = jvmti_find_thread(thread, target, &found);
    if (error)
        return error;
    SCOPED_LOCK(&jvmti_lock);
    ThreadState *state = jvmti_thread_state(environment, found);
    if (result)
        *result = (void *)state->storage;
    else
        state->storage = data;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_thread_local_storage(jvmtiEnv *env, jthread target, void **result)
{
    return result ? access_storage(env, target, result, NULL) : JVMTI_ERROR_NULL_POINTER;
}

static jvmtiError set_thread_local_storage(jvmtiEnv *env, jthread target, const void *data)
{
    return access_storage(env, target, NULL, data);
}

// ---- Stacks ----

typedef VECTOR(jvmtiFrameInfo) Frames;

static jvmtiError copy_frames(Thread *thread, jthread target, Frames *frames)
{
    bool is_other = target && jni_ref(target) != thread->abi.current;
    if (is_other)
        world_stop(thread);
    Thread *found;
    jvmtiError error = jvmti_find_thread(thread, target, &found);
    if (!error)
        for (FrameWalk walk = is_other ? walk_start_carrier(found) : walk_start(found); walk_next(&walk);)
            VECTOR_PUSH(NULL, *frames, (jvmtiFrameInfo){jvmti_method_id(walk.method), walk.bci});
    if (is_other)
        world_resume(thread);
    return error;
}

static jvmtiError get_frame_count(jvmtiEnv *env, jthread target, jint *count)
{
    JVMTI_ENTER(LIVE);
    REQUIRE(count, NULL_POINTER);
    Frames frames = {0};
    jvmtiError error = copy_frames(thread, target, &frames);
    *count = (jint)frames.count;
    free(frames.items);
    return error;
}

// A negative start counts from the outermost frame.
static jvmtiError get_stack_trace(jvmtiEnv *env, jthread target, jint start, jint capacity,
                                  jvmtiFrameInfo *result, jint *count)
{
    JVMTI_ENTER(LIVE);
    REQUIRE(capacity >= 0, ILLEGAL_ARGUMENT);
    REQUIRE(result && count, NULL_POINTER);
    Frames frames = {0};
    jvmtiError error = copy_frames(thread, target, &frames);
    AUTO_FREE jvmtiFrameInfo *all = frames.items;
    if (error)
        return error;
    jint depth = (jint)frames.count;
    REQUIRE(start == 0 || (start >= -depth && start < depth), ILLEGAL_ARGUMENT);
    start += start < 0 ? depth : 0;
    *count = MIN(depth - start, capacity);
    if (all)
        memcpy(result, all + start, (size_t)*count * sizeof *all);
    return JVMTI_ERROR_NONE;
}

void jvmti_add_threads(JvmtiTable *table)
{
    table->GetCurrentThread = get_current_thread;
    table->GetAllThreads = get_all_threads;
    table->GetThreadInfo = get_thread_info;
    table->GetThreadLocalStorage = get_thread_local_storage;
    table->SetThreadLocalStorage = set_thread_local_storage;
    table->GetFrameCount = get_frame_count;
    table->GetStackTrace = get_stack_trace;
}
