// The natives of Object, System, Runtime and java.lang.ref that concern objects and the heap.
// The frequent ones are builtins too, which spares them the cost of a JNI call.
#include "base/options.h"
#include "base/os.h"
#include "jdk/entry.h"
#include "runtime/allocate.h"
#include "runtime/array_copy.h"
#include "runtime/blocking.h"
#include "runtime/collect.h"

// ---- java.lang.Runtime ----

JNIEXPORT void JVM_GC(void)
{
    VM_ENTER(thread_env(thread_current()));
    if (!options.ignores_explicit_gc)
        collect_full(thread);
}

// As a running thread, so that no collection is halfway through the figures.
static HeapUsage settled_usage(void)
{
    VM_ENTER(thread_env(thread_current()));
    return heap_usage();
}

JNIEXPORT jlong JVM_TotalMemory(void)
{
    return (jlong)settled_usage().committed;
}

JNIEXPORT jlong JVM_FreeMemory(void)
{
    HeapUsage usage = settled_usage();
    return (jlong)(usage.committed - usage.used);
}

JNIEXPORT jlong JVM_MaxMemory(void)
{
    return (jlong)settled_usage().limit;
}

JNIEXPORT jlong JVM_MaxObjectInspectionAge(void)
{
    VM_ENTER(thread_env(thread_current()));
    return (os_monotonic_nanos() - heap_collection_totals(COLLECTION_FULL).last_end) / NANOS_PER_MILLI;
}

// ---- java.lang.ref.Reference ----

JNIEXPORT jboolean JVM_HasReferencePendingList(JNIEnv *env)
{
    VM_ENTER(env);
    return heap_has_pending_references();
}

JNIEXPORT void JVM_WaitForReferencePendingList(UNUSED JNIEnv *env)
{
    collector_await_pending_references();
}

JNIEXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv *env)
{
    VM_ENTER(env);
    return jni_local(thread, heap_take_pending_references());
}

static bool refers_to(Ref reference, Ref object)
{
    return GET(Ref, reference, Reference, referent) == object;
}

JNIEXPORT jboolean JVM_ReferenceRefersTo(JNIEnv *env, jobject reference, jobject object)
{
    VM_ENTER(env);
    return refers_to(jni_ref(reference), jni_ref(object));
}

JNIEXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv *env, jobject reference, jobject object)
{
    return JVM_ReferenceRefersTo(env, reference, object);
}

BUILTIN(reference_refers_to, "java/lang/ref/Reference", "refersTo0", NULL)
{
    return (Value){.i = refers_to(arguments[0].ref, arguments[1].ref)};
}

// Later updates of JDK 21 read the referent through a native method.
JNIEXPORT jobject JVM_ReferenceGet(JNIEnv *env, jobject reference)
{
    VM_ENTER(env);
    return jni_local(thread, GET(Ref, jni_ref(reference), Reference, referent));
}

BUILTIN(reference_get, "java/lang/ref/Reference", "get0", NULL)
{
    return (Value){.bits = GET(Ref, arguments[0].ref, Reference, referent)};
}

JNIEXPORT void JVM_ReferenceClear(JNIEnv *env, jobject reference)
{
    VM_ENTER(env);
    SET_REF(jni_ref(reference), Reference, referent, 0);
}

BUILTIN(reference_clear, "java/lang/ref/Reference", "clear0", NULL)
{
    SET_REF(arguments[0].ref, Reference, referent, 0);
    return (Value){0};
}

BUILTIN_ALIAS(reference_clear, "java/lang/ref/PhantomReference", "clear0");

JNIEXPORT jboolean JVM_IsFinalizationEnabled(UNUSED JNIEnv *env)
{
    return !options.ignores_finalizers;
}

// ---- java.lang.Object and java.lang.System ----

static int32_t hash_or_zero(Thread *thread, Ref object)
{
    return object ? object_identity_hash(thread, object) : 0;
}

JNIEXPORT jint JVM_IHashCode(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    return hash_or_zero(thread, jni_ref(object));
}

BUILTIN(object_hash_code, "java/lang/Object", "hashCode", NULL)
{
    return (Value){.i = object_identity_hash(thread, arguments[0].ref)};
}

BUILTIN(system_identity_hash_code, "java/lang/System", "identityHashCode", NULL)
{
    return (Value){.i = hash_or_zero(thread, arguments[0].ref)};
}

BUILTIN(object_get_class, "java/lang/Object", "getClass", NULL)
{
    return (Value){.ref = class_mirror(object_class(arguments[0].ref))};
}

BUILTIN(object_clone_self, "java/lang/Object", "clone", NULL)
{
    return (Value){.ref = object_clone(thread, arguments[0].ref)};
}

JNIEXPORT void JVM_ArrayCopy(JNIEnv *env, UNUSED jclass system, jobject source, jint source_index,
                             jobject target, jint target_index, jint count)
{
    VM_ENTER(env);
    array_copy(thread, jni_ref(source), source_index, jni_ref(target), target_index, count);
}

BUILTIN(system_arraycopy, "java/lang/System", "arraycopy", NULL)
{
    array_copy(thread, arguments[0].ref, (int32_t)arguments[1].word, arguments[2].ref,
               (int32_t)arguments[3].word, (int32_t)arguments[4].word);
    return (Value){0};
}
