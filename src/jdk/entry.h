// The two ways in which Java's native methods reach the VM.
#pragma once

#include "runtime/exception.h"
#include "runtime/frame.h"

#include <jni.h>

// ---- Through JNI: the JVM_* exports and JNI's own functions ----
//
// They are called in a safe region. A jobject is a Handle, and NULL for null.

static inline Thread *env_thread(JNIEnv *env)
{
    return (Thread *)((char *)env - offsetof(Thread, jni_functions));
}

static inline JNIEnv *thread_env(Thread *thread)
{
    return (JNIEnv *)&thread->jni_functions;
}

// The table of the jni.h that the build uses, and what later releases have added.
typedef struct JniTable {
    struct JNINativeInterface_ of_17;
    jboolean (*IsVirtualThread)(JNIEnv *env, jobject object);
    jlong (*GetStringUTFLengthAsLong)(JNIEnv *env, jstring string);
} JniTable;

extern const JniTable jni_functions;

static inline HandleScope vm_enter(Thread *thread)
{
    if (LIKELY(!thread->critical_depth))
        thread_leave_safe(thread);
    return (HandleScope){thread, thread->handles.top};
}

static inline void vm_leave(HandleScope *scope)
{
    handle_scope_end(scope);
    if (LIKELY(!scope->thread->critical_depth))
        thread_enter_safe(scope->thread);
}

// Declares `thread`, which runs, in a handle scope, until the enclosing block ends.
#define VM_ENTER(env)                   \
    Thread *thread = env_thread(env);   \
    UNUSED __attribute__((cleanup(vm_leave))) HandleScope vm_scope_ = vm_enter(thread)

typedef struct SetAside {
    Thread *thread;
    Handle exception; // Or NULL.
} SetAside;

static inline SetAside exception_set_aside(Thread *thread)
{
    return (SetAside){
        thread, UNLIKELY(thread_has_exception(thread)) ? handle_new(thread, exception_take(thread)) : NULL};
}

static inline void exception_put_back(const SetAside *aside)
{
    if (UNLIKELY(aside->exception) && !thread_has_exception(aside->thread))
        aside->thread->abi.exception = *aside->exception;
}

// Hides a pending exception until the enclosing block ends, unless that throws another. It needs a handle
// scope. JNI forbids most calls while one is pending, but HotSpot allows them so, and libraries rely on it.
#define SET_EXCEPTION_ASIDE(thread) \
    UNUSED __attribute__((cleanup(exception_put_back))) SetAside set_aside_ = exception_set_aside(thread)

static inline Ref jni_ref(jobject object)
{
    return handle_ref((Handle)object);
}

static inline Class *jni_class(jclass mirror)
{
    return mirror_class(jni_ref(mirror));
}

// A new local reference. No safepoint.
jobject jni_local(Thread *thread, Ref ref);

// ---- As builtins ----
//
// A builtin is the body of a native method, and wins over any JNI function of that name. It runs
// with no change of state, in a handle scope, and under its own frame. Its arguments are roots:
// &arguments[n].ref is a Handle. As in bytecode, a long or a double takes two of them.

typedef Value BuiltinFunction(Thread *thread, Slot *arguments);

typedef struct Builtin {
    const char *class_name;
    const char *name;
    const char *descriptor; // Or NULL for any.
    BuiltinFunction *function;
} Builtin;

// BUILTIN(object_hash_code, "java/lang/Object", "hashCode", NULL) { ... } defines one, and adds it to
// a table that the linker gathers.
#define BUILTIN(function, class_name, name, descriptor)            \
    static BuiltinFunction function;                               \
    BUILTIN_ROW(function, function, class_name, name, descriptor); \
    static Value function(UNUSED Thread *thread, UNUSED Slot *arguments)

// Gives a further method the body of a builtin.
#define BUILTIN_ALIAS(function, class_name, name) BUILTIN_ROW(__LINE__, function, class_name, name, NULL)

#define BUILTIN_ROW_NAME(label) builtin_row_##label
#define BUILTIN_ROW(label, function, class_name, name, descriptor)                                       \
    __attribute__((used, retain, section("builtins"), aligned(8))) static const Builtin BUILTIN_ROW_NAME(label) = { \
        class_name, name, descriptor, function}

// Returns 0 or nothing. It serves each `registerNatives`, as builtins need no registering.
BuiltinFunction builtin_do_nothing;
