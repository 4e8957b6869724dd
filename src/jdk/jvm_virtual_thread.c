// What virtual threads and scoped values need of a thread.
#include "jdk/entry.h"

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

// Each virtual thread then has an OS thread of its own.
JNIEXPORT jboolean JVM_IsContinuationsSupported(void)
{
    return false;
}

JNIEXPORT void JVM_RegisterContinuationMethods(void)
{
}

#define NEEDS_CONTINUATIONS(name)                                                               \
    JNIEXPORT jobject name(JNIEnv *env)                                                         \
    {                                                                                           \
        VM_ENTER(env);                                                                          \
        throw_new(thread, CLASS_UnsupportedOperationException, "Hearth has no continuations");  \
        return NULL;                                                                            \
    }

NEEDS_CONTINUATIONS(JVM_SetStackWalkContinuation)
NEEDS_CONTINUATIONS(JVM_TakeVirtualThreadListToUnblock)

// ---- Scoped values ----

JNIEXPORT jobject JVM_ScopedValueCache(JNIEnv *env, UNUSED jclass class)
{
    VM_ENTER(env);
    return jni_local(thread, thread->scoped_values);
}

JNIEXPORT void JVM_SetScopedValueCache(JNIEnv *env, UNUSED jclass class, jobject cache)
{
    VM_ENTER(env);
    thread->scoped_values = jni_ref(cache);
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
