// What the parts of JVMTI share. Each function of the interface is called in a safe region, or with no VM
// thread at all, and so is each callback. A jmethodID is a Method *, and a jfieldID a Field *, as in JNI.
#pragma once

#include "base/map.h"
#include "jdk/jni_functions.h"
#include "jdk/jvmti/agents.h"

#include <jvmti.h>
#include <pthread.h>

typedef struct jvmtiInterface_1_ JvmtiTable;

// A bit for each jvmtiEvent.
typedef uint64_t Events;
#define EVENT(name) ((Events)1 << (JVMTI_EVENT_##name - JVMTI_MIN_EVENT_TYPE_VAL))

// What an environment keeps for one thread, until that ends.
typedef struct ThreadState {
    const void *storage;
    Events events;
} ThreadState;

// None is ever freed, so events walk the list without a lock.
typedef struct Environment {
    const JvmtiTable *functions; // A jvmtiEnv * is the address of this field.
    struct Environment *_Atomic next;
    atomic_bool is_disposed;
    const void *_Atomic storage;
    _Atomic Events events;        // Enabled for all threads,
    _Atomic Events thread_events; // and, now or earlier, for some.

    // Under jvmti_lock.
    jvmtiCapabilities capabilities;
    jvmtiEventCallbacks callbacks;
    Map threads; // ThreadStates by Thread.
    VECTOR(const Name *) prefixes;
} Environment;

extern Environment *_Atomic environments; // The oldest first.
extern pthread_mutex_t jvmti_lock;        // Its holder reaches no safepoint.

#define EACH_ENVIRONMENT(each) \
    for (Environment *each = environments; each; (each) = (each)->next) \
        if (!(each)->is_disposed)

typedef enum { ONLOAD = 1, PRIMORDIAL = 2, START = 4, LIVE = 8, DEAD = 16, ANY_PHASE = 31 } Phases;

extern _Atomic Phases jvmti_phase;

// ---- Checks. Each returns the error from the enclosing function. ----

#define REQUIRE(condition, error) \
    if (!(condition))             \
    return JVMTI_ERROR_##error

#define REQUIRE_CAPABILITY(name) REQUIRE(environment->capabilities.name, MUST_POSSESS_CAPABILITY)

// Declares `environment`.
#define JVMTI_BEGIN(phases)                                                 \
    Environment *environment = (Environment *)env;                          \
    REQUIRE(jvmti_phase & (phases), WRONG_PHASE);                           \
    REQUIRE(environment && !environment->is_disposed, INVALID_ENVIRONMENT)

// Also declares `thread`, as VM_ENTER does.
#define JVMTI_ENTER(phases)                       \
    JVMTI_BEGIN(phases);                          \
    REQUIRE(thread_current(), UNATTACHED_THREAD); \
    VM_ENTER(thread_env(thread_current()))

// ---- Results ----

// In memory that the agent is to Deallocate.
static inline void *jvmti_array(size_t count, size_t size)
{
    return must_allocate(MAX(count, 1) * size);
}

static inline char *jvmti_text(const char *text)
{
    return text ? must_format("%s", text) : NULL;
}

// The class, or NULL if the reference is not to one. The thread is running.
static inline Class *jvmti_class(jclass mirror)
{
    return object_is(jni_ref(mirror), CLASS_Class) ? jni_class(mirror) : NULL;
}

char *jvmti_generic_signature(const ClassFile *file, const uint8_t *attributes); // Or NULL.

// What identifies a frame's method. An obsolete one has an id of its own, which only JVMTI takes.
jmethodID jvmti_method_id(Method *running);

// ---- environment.c ----

ThreadState *jvmti_thread_state(Environment *environment, const Thread *thread); // Under jvmti_lock.

// The live thread that a jthread stands for: the calling one for NULL. It stays so until the next safepoint.
jvmtiError jvmti_find_thread(Thread *thread, jthread object, Thread **found);

// ---- events.c. The thread is running. ----

// Whether the environment wants the event in this thread. Copies its callbacks if so.
bool jvmti_listens(Environment *environment, const Thread *thread, Events event,
                   jvmtiEventCallbacks *callbacks);

// Between these the thread is in a safe region, with a frame for local references. A pending exception is
// kept from the callback, and one that it leaves is dropped.
typedef struct Callback {
    LocalFrame frame;
    Handle pending;
} Callback;

void callback_begin(Thread *thread, Callback *callback);
void callback_end(Thread *thread, Callback *callback);

void jvmti_post(Thread *thread, jvmtiEvent event, const Class *class); // Any but the class file load hook.

// ---- transform.c ----

void jvmti_watch_class_files(Thread *thread); // The thread is NULL before the VM has one.

// ---- Each file enters its functions in the table. ----

void jvmti_add_classes(JvmtiTable *table);
void jvmti_add_events(JvmtiTable *table);
void jvmti_add_members(JvmtiTable *table);
void jvmti_add_prefixes(JvmtiTable *table);
void jvmti_add_raw_monitors(JvmtiTable *table);
void jvmti_add_system(JvmtiTable *table);
void jvmti_add_threads(JvmtiTable *table);
void jvmti_add_transform(JvmtiTable *table);
