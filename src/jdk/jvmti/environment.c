// Environments, their capabilities, and the table of functions. That is filled when the first agent asks, so
// that other programs pay nothing for it.

#include "jdk/jvmti/environment.h"

#include "base/scoped_lock.h"
#include "runtime/blocking.h"

Environment *_Atomic environments;
pthread_mutex_t jvmti_lock = PTHREAD_MUTEX_INITIALIZER;
_Atomic Phases jvmti_phase = PRIMORDIAL;

static JvmtiTable functions;

ThreadState *jvmti_thread_state(Environment *environment, const Thread *thread)
{
    ThreadState *state = map_get(&environment->threads, (uintptr_t)thread);
    if (!state)
        map_put(&environment->threads, (uintptr_t)thread, state = must_allocate(sizeof *state));
    return state;
}

jvmtiError jvmti_find_thread(Thread *thread, jthread object, Thread **found)
{
    REQUIRE(!object || object_is(jni_ref(object), CLASS_Thread), INVALID_THREAD);
    *found = !object || jni_ref(object) == thread->abi.current ? thread : thread_of_object(jni_ref(object));
    return *found ? JVMTI_ERROR_NONE : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

// ---- Capabilities ----

typedef union Capabilities {
    jvmtiCapabilities named;
    uint32_t words[sizeof(jvmtiCapabilities) / sizeof(uint32_t)];
} Capabilities;

static const Capabilities potential = {{
    .can_generate_all_class_hook_events = 1,
    .can_get_line_numbers = 1,
    .can_get_source_file_name = 1,
    .can_maintain_original_method_order = 1,
    .can_redefine_any_class = 1,
    .can_redefine_classes = 1,
    .can_retransform_any_class = 1,
    .can_retransform_classes = 1,
    .can_set_native_method_prefix = 1,
}};

static jvmtiError get_potential_capabilities(jvmtiEnv *env, jvmtiCapabilities *result)
{
    JVMTI_BEGIN(ONLOAD | LIVE);
    REQUIRE(result, NULL_POINTER);
    *result = potential.named;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_capabilities(jvmtiEnv *env, jvmtiCapabilities *result)
{
    JVMTI_BEGIN(ANY_PHASE);
    REQUIRE(result, NULL_POINTER);
    SCOPED_LOCK(&jvmti_lock);
    *result = environment->capabilities;
    return JVMTI_ERROR_NONE;
}

static jvmtiError change_capabilities(jvmtiEnv *env, const jvmtiCapabilities *named, bool adds)
{
    JVMTI_BEGIN(ONLOAD | LIVE);
    REQUIRE(named, NULL_POINTER);
    SCOPED_LOCK(&jvmti_lock);
    Capabilities change, own;
    memcpy(&change, named, sizeof change);
    memcpy(&own, &environment->capabilities, sizeof own);
    for (size_t i = 0; i < COUNT_OF(own.words); i++) {
        REQUIRE(!adds || !(change.words[i] & ~potential.words[i]), NOT_AVAILABLE);
        own.words[i] = adds ? own.words[i] | change.words[i] : own.words[i] & ~change.words[i];
    }
    environment->capabilities = own.named;
    return JVMTI_ERROR_NONE;
}

static jvmtiError add_capabilities(jvmtiEnv *env, const jvmtiCapabilities *named)
{
    return change_capabilities(env, named, true);
}

static jvmtiError relinquish_capabilities(jvmtiEnv *env, const jvmtiCapabilities *named)
{
    return change_capabilities(env, named, false);
}

// ---- The environment itself ----

static jvmtiError dispose_environment(jvmtiEnv *env)
{
    JVMTI_BEGIN(ANY_PHASE);
    environment->is_disposed = true;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_storage(jvmtiEnv *env, void **result)
{
    JVMTI_BEGIN(ANY_PHASE);
    REQUIRE(result, NULL_POINTER);
    *result = (void *)environment->storage;
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_storage(jvmtiEnv *env, const void *data)
{
    JVMTI_BEGIN(ANY_PHASE);
    environment->storage = data;
    return JVMTI_ERROR_NONE;
}

// ---- The table ----

// The functions that need a capability which is never granted.
#define OUT_OF_REACH(X) \
    X(SuspendThread) X(SuspendThreadList) X(ResumeThread) X(ResumeThreadList) X(StopThread) X(InterruptThread) \
    X(GetOwnedMonitorInfo) X(GetOwnedMonitorStackDepthInfo) X(GetCurrentContendedMonitor) X(GetObjectMonitorUsage) \
    X(PopFrame) X(NotifyFramePop) X(ForceEarlyReturnObject) X(ForceEarlyReturnInt) X(ForceEarlyReturnLong) \
    X(ForceEarlyReturnFloat) X(ForceEarlyReturnDouble) X(ForceEarlyReturnVoid) X(GetLocalInstance) \
    X(GetLocalObject) X(GetLocalInt) X(GetLocalLong) X(GetLocalFloat) X(GetLocalDouble) X(SetLocalObject) \
    X(SetLocalInt) X(SetLocalLong) X(SetLocalFloat) X(SetLocalDouble) X(GetLocalVariableTable) X(SetBreakpoint) \
    X(ClearBreakpoint) X(SetFieldAccessWatch) X(ClearFieldAccessWatch) X(SetFieldModificationWatch) \
    X(ClearFieldModificationWatch) X(GetTag) X(SetTag) X(GetObjectsWithTags) X(FollowReferences) \
    X(IterateThroughHeap) X(IterateOverObjectsReachableFromObject) X(IterateOverReachableObjects) \
    X(IterateOverHeap) X(IterateOverInstancesOfClass) X(SetHeapSamplingInterval) X(GetBytecodes) X(GetConstantPool) \
    X(GetSourceDebugExtension) X(IsFieldSynthetic) X(IsMethodSynthetic) X(GetCurrentThreadCpuTimerInfo) \
    X(GetCurrentThreadCpuTime) X(GetThreadCpuTimerInfo) X(GetThreadCpuTime) X(GenerateEvents) \
    X(reserved67) X(reserved118) X(reserved119) /* Later releases pop frames and suspend virtual threads here. */

// These stand in for functions of any type, as a callee may ignore its arguments.
static jvmtiError lacks_capability(void)
{
    return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
}

static jvmtiError is_not_available(void)
{
    return JVMTI_ERROR_NOT_AVAILABLE;
}

static void fill_table(void)
{
    void **entries = (void **)&functions;
    for (size_t i = 0; i < sizeof functions / sizeof *entries; i++)
        entries[i] = (void *)is_not_available;
#define X(name) functions.name = (void *)lacks_capability;
    OUT_OF_REACH(X)
#undef X
    functions.GetPotentialCapabilities = get_potential_capabilities;
    functions.GetCapabilities = get_capabilities;
    functions.AddCapabilities = add_capabilities;
    functions.RelinquishCapabilities = relinquish_capabilities;
    functions.DisposeEnvironment = dispose_environment;
    functions.GetEnvironmentLocalStorage = get_storage;
    functions.SetEnvironmentLocalStorage = set_storage;
    jvmti_add_classes(&functions);
    jvmti_add_events(&functions);
    jvmti_add_members(&functions);
    jvmti_add_prefixes(&functions);
    jvmti_add_raw_monitors(&functions);
    jvmti_add_system(&functions);
    jvmti_add_threads(&functions);
    jvmti_add_transform(&functions);
}

bool jvmti_is_requested(jint version)
{
    return (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI;
}

// After 1.2 came 9, 11, and then each release's own number.
static bool supports_version(jint version)
{
    int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    int minor = (version & JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR;
    return major == 1                  ? minor <= 2
           : major == 9 || major == 11 ? minor == 0
                                       : major >= 13 && major <= jdk_release;
}

jint jvmti_new_environment(jint version, void **result)
{
    *result = NULL;
    if (!supports_version(version))
        return JNI_EVERSION;
    if (jvmti_phase != ONLOAD && (jvmti_phase != LIVE || !thread_current()))
        return JNI_EDETACHED;

    SCOPED_LOCK(&jvmti_lock);
    if (!environments)
        fill_table();
    Environment *environment = *result = must_allocate(sizeof *environment);
    environment->functions = &functions;
    Environment *_Atomic *link = &environments;
    while (*link)
        link = &(*link)->next;
    *link = environment;
    return JNI_OK;
}
