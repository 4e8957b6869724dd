// What virtual threads and scoped values need of a thread.
#include "jdk/entry.h"
#include "jit/continuation.h"
#include "runtime/virtual_thread.h"

JNIEXPORT jobject JVM_CurrentCarrierThread(JNIEnv *env, UNUSED jclass class)
{
    VM_ENTER(env);
    return jni_local(thread, thread->abi.object);
}

JNIEXPORT void JVM_SetCurrentThread(JNIEnv *env, UNUSED jobject carrier, jobject current)
{
    VM_ENTER(env);
    thread->abi.current = jni_ref(current);
}

// ---- Continuations ----

#define NATIVE(function, name) BUILTIN(function, "jdk/internal/vm/Continuation", name, NULL)

JNIEXPORT jboolean JVM_IsContinuationsSupported(void)
{
    return true;
}

// Builtins need no registering.
JNIEXPORT void JVM_RegisterContinuationMethods(void)
{
}

NATIVE(enter, "enterSpecial")
{
    continuation_enter(thread, &arguments[0].ref, arguments[2].word);
    return (Value){0};
}

NATIVE(yield, "doYield")
{
    return (Value){.i = continuation_yield(thread)};
}

NATIVE(why_pinned, "isPinned0")
{
    return (Value){.i = continuation_why_pinned(thread)};
}

NATIVE(pin, "pin")
{
    continuation_pin(thread, 1);
    return (Value){0};
}

NATIVE(unpin, "unpin")
{
    if (!continuation_pin(thread, -1))
        throw_new(thread, CLASS_IllegalStateException, "not pinned");
    return (Value){0};
}

JNIEXPORT jobject JVM_TakeVirtualThreadListToUnblock(JNIEnv *env)
{
    VM_ENTER(env);
    return jni_local(thread, virtual_threads_take_unblocked(thread));
}

// ---- Scoped values ----

JNIEXPORT jobject JVM_ScopedValueCache(JNIEnv *env, UNUSED jclass class)
{
    VM_ENTER(env);
    return jni_local(thread, thread->abi.scoped_values);
}

JNIEXPORT void JVM_SetScopedValueCache(JNIEnv *env, UNUSED jclass class, jobject cache)
{
    VM_ENTER(env);
    thread->abi.scoped_values = jni_ref(cache);
}

// The JDK keeps the bindings in the thread, and in the first parameter of each method called `runWith`.
JNIEXPORT jobject JVM_FindScopedValueBindings(JNIEnv *env, UNUSED jclass class)
{
    VM_ENTER(env);
    for (FrameWalk walk = walk_start(thread); walk_next(&walk);) {
        const Class *holder = walk.method->holder;
        if (walk.method->info->name == NAME("runWith") &&
            (holder == known_classes[CLASS_Thread] || holder == known_classes[CLASS_ScopedValueCarrier]))
            return jni_local(thread, walk_local(&walk, 1));
    }
    return NULL;
}

// The call is there so that its argument is a real object in the caller's frame.
JNIEXPORT void JVM_EnsureMaterializedForStackWalk_func(void)
{
}
