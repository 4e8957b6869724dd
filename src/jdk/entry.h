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
#define BUILTIN(function, class_name, name, descriptor)                                         \
    static BuiltinFunction function;                                                            \
    __attribute__((used, retain, section("builtins"), aligned(8))) static const Builtin         \
        function##_builtin = {class_name, name, descriptor, function};                          \
    static Value function(UNUSED Thread *thread, UNUSED Slot *arguments)
