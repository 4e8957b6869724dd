// Events: which ones each environment wants, and calling it back.

#include "base/scoped_lock.h"
#include "jdk/jvmti/environment.h"
#include "runtime/hooks.h"

#define GLOBAL_EVENTS \
    (EVENT(VM_START) | EVENT(VM_INIT) | EVENT(VM_DEATH) | EVENT(THREAD_START) | EVENT(DATA_DUMP_REQUEST))
#define POSTED_EVENTS \
    (GLOBAL_EVENTS | EVENT(THREAD_END) | EVENT(CLASS_FILE_LOAD_HOOK) | EVENT(CLASS_LOAD) | EVENT(CLASS_PREPARE))

// All others need a capability that is never granted.
#define UNAVAILABLE_EVENTS (EVENT(DYNAMIC_CODE_GENERATED) | EVENT(RESOURCE_EXHAUSTED))

enum { LAST_EVENT_WITH_VIRTUAL_THREADS = 88 };

static Events bit_of(jvmtiEvent event)
{
    return (Events)1 << (event - JVMTI_MIN_EVENT_TYPE_VAL);
}

// ---- Posting ----

bool jvmti_listens(Environment *environment, const Thread *thread, Events event,
                   jvmtiEventCallbacks *callbacks)
{
    if (!((environment->events | environment->thread_events) & event) || !(jvmti_phase & (START | LIVE)))
        return false;
    SCOPED_LOCK(&jvmti_lock);
    *callbacks = environment->callbacks;
    const ThreadState *state = map_get(&environment->threads, (uintptr_t)thread);
    return (environment->events | (state ? state->events : 0)) & event;
}

void callback_begin(Thread *thread, Callback *callback)
{
    callback->pending = handle_new(thread, exception_take(thread));
    local_frame_begin(thread, &callback->frame);
    thread_enter_safe(thread);
}

void callback_end(Thread *thread, Callback *callback)
{
    thread_leave_safe(thread);
    local_frame_end(thread, &callback->frame);
    thread->abi.exception = *callback->pending;
}

#define CALL(name, ...) (callbacks->name ? callbacks->name(__VA_ARGS__) : (void)0)

static void call_back(jvmtiEnv *env, const jvmtiEventCallbacks *callbacks, jvmtiEvent event, JNIEnv *jni,
                      jthread thread, jclass class)
{
    switch (event) {
    case JVMTI_EVENT_VM_START: CALL(VMStart, env, jni); break;
    case JVMTI_EVENT_VM_INIT: CALL(VMInit, env, jni, thread); break;
    case JVMTI_EVENT_VM_DEATH: CALL(VMDeath, env, jni); break;
    case JVMTI_EVENT_THREAD_START: CALL(ThreadStart, env, jni, thread); break;
    case JVMTI_EVENT_THREAD_END: CALL(ThreadEnd, env, jni, thread); break;
    case JVMTI_EVENT_CLASS_LOAD: CALL(ClassLoad, env, jni, thread, class); break;
    case JVMTI_EVENT_CLASS_PREPARE: CALL(ClassPrepare, env, jni, thread, class); break;
    case JVMTI_EVENT_DATA_DUMP_REQUEST: CALL(DataDumpRequest, env); break;
    default: UNREACHABLE();
    }
}

void jvmti_post(Thread *thread, jvmtiEvent event, const Class *class)
{
    EACH_ENVIRONMENT (environment) {
        jvmtiEventCallbacks callbacks;
        if (!jvmti_listens(environment, thread, bit_of(event), &callbacks))
            continue;
        HANDLE_SCOPE(thread);
        jthread object = (jthread)handle_new(thread, thread->abi.current);
        jclass mirror = class ? (jclass)handle_new(thread, class_mirror(class)) : NULL;
        Callback callback;
        callback_begin(thread, &callback);
        call_back(&environment->functions, &callbacks, event, thread_env(thread), object, mirror);
        callback_end(thread, &callback);
    }
}

static void post_class_load(Thread *thread, Class *class)
{
    jvmti_post(thread, JVMTI_EVENT_CLASS_LOAD, class);
}

static void post_class_prepare(Thread *thread, Class *class)
{
    jvmti_post(thread, JVMTI_EVENT_CLASS_PREPARE, class);
}

void agents_note_thread_start(Thread *thread)
{
    jvmti_post(thread, JVMTI_EVENT_THREAD_START, NULL);
}

void agents_note_thread_end(Thread *thread)
{
    jvmti_post(thread, JVMTI_EVENT_THREAD_END, NULL);
    EACH_ENVIRONMENT (environment) {
        SCOPED_LOCK(&jvmti_lock);
        free(map_get(&environment->threads, (uintptr_t)thread));
        map_remove(&environment->threads, (uintptr_t)thread);
    }
}

void agents_request_dump(Thread *thread)
{
    thread->jni_functions = &jni_functions; // The dispatcher of signals may have no object yet.
    jvmti_post(thread, JVMTI_EVENT_DATA_DUMP_REQUEST, NULL);
}

// ---- Choosing ----

static jvmtiError set_event_callbacks(jvmtiEnv *env, const jvmtiEventCallbacks *callbacks, jint size)
{
    JVMTI_BEGIN(ONLOAD | LIVE);
    REQUIRE(size >= 0, ILLEGAL_ARGUMENT);
    SCOPED_LOCK(&jvmti_lock);
    environment->callbacks = (jvmtiEventCallbacks){0};
    if (callbacks)
        memcpy(&environment->callbacks, callbacks, MIN((size_t)size, sizeof *callbacks));
    return JVMTI_ERROR_NONE;
}

// `thread` is NULL in the OnLoad phase.
static jvmtiError set_mode(Thread *thread, Environment *environment, Events event, bool enables,
                           jthread target)
{
    if (enables && event == EVENT(CLASS_FILE_LOAD_HOOK))
        jvmti_watch_class_files(thread);
    if (enables && event == EVENT(CLASS_LOAD))
        hooks.class_defined = post_class_load;
    if (enables && event == EVENT(CLASS_PREPARE))
        hooks.class_linked = post_class_prepare;
    if (!target) {
        enables ? (environment->events |= event) : (environment->events &= ~event);
        return JVMTI_ERROR_NONE;
    }
    REQUIRE(thread, INVALID_THREAD);
    Thread *found;
    jvmtiError error = jvmti_find_thread(thread, target, &found);
    if (error)
        return error;
    REQUIRE(!(event & GLOBAL_EVENTS), ILLEGAL_ARGUMENT);
    SCOPED_LOCK(&jvmti_lock);
    ThreadState *state = jvmti_thread_state(environment, found);
    state->events = enables ? state->events | event : state->events & ~event;
    environment->thread_events |= event;
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_event_notification_mode(jvmtiEnv *env, jvmtiEventMode mode, jvmtiEvent event,
                                              jthread target, ...)
{
    JVMTI_BEGIN(ONLOAD | LIVE);
    unsigned last = jdk_release < 21 ? JVMTI_MAX_EVENT_TYPE_VAL : LAST_EVENT_WITH_VIRTUAL_THREADS;
    REQUIRE(event >= JVMTI_MIN_EVENT_TYPE_VAL && event <= last, INVALID_EVENT_TYPE);
    bool enables = mode == JVMTI_ENABLE;
    REQUIRE(!enables || !(bit_of(event) & UNAVAILABLE_EVENTS), NOT_AVAILABLE);
    REQUIRE(!enables || bit_of(event) & POSTED_EVENTS, MUST_POSSESS_CAPABILITY);
    if (jvmti_phase == ONLOAD)
        return set_mode(NULL, environment, bit_of(event), enables, target);
    REQUIRE(thread_current(), UNATTACHED_THREAD);
    VM_ENTER(thread_env(thread_current()));
    return set_mode(thread, environment, bit_of(event), enables, target);
}

void jvmti_add_events(JvmtiTable *table)
{
    table->SetEventCallbacks = set_event_callbacks;
    table->SetEventNotificationMode = set_event_notification_mode;
}
