// The JNI table, and its functions for classes, exceptions and monitors.

#include "jdk/jni_functions.h"

#include "jdk/jvm_loader.h"
#include "jdk/reflection.h"
#include "jdk/thread_dump.h"
#include "runtime/invoke.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"
#include "runtime/monitor.h"

#include <stdio.h>
#include <unistd.h>

#define JNI_VERSION_OF(release) ((release) << 16)

static jboolean is_virtual_thread(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    return object_is(jni_ref(object), CLASS_BaseVirtualThread);
}

const JniTable jni_functions = {
#define JNI_ENTRY(name) .of_17.name = jni_##name,
    JNI_ENTRIES
#undef JNI_ENTRY
        .IsVirtualThread = is_virtual_thread,
    .GetStringUTFLengthAsLong = jni_GetStringUTFLengthAsLong,
};

jint jni_GetVersion(UNUSED JNIEnv *env)
{
    return JNI_VERSION_OF(jdk_release < 21 ? 10 : MIN(jdk_release, 24));
}

bool jni_supports_version(jint version)
{
    static const jint versions[] = {JNI_VERSION_1_1,    JNI_VERSION_1_2,    JNI_VERSION_1_4,
                                    JNI_VERSION_1_6,    JNI_VERSION_1_8,    JNI_VERSION_9,
                                    JNI_VERSION_10,     JNI_VERSION_OF(19), JNI_VERSION_OF(20),
                                    JNI_VERSION_OF(21), JNI_VERSION_OF(24)};
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (version == versions[i])
            return version <= jni_GetVersion(NULL);
    return false;
}

// ---- Classes ----

// The loader of the calling native method; in JNI_OnLoad, that of the class which loads the
// library; with no caller, the system class loader.
static Loader *calling_loader(Thread *thread)
{
    FrameWalk walk = walk_start(thread);
    if (!walk_next(&walk))
        return loader_of(system_class_loader());
    if (walk.method->holder != known_classes[CLASS_NativeLibraries])
        return walk.method->holder->loader;
    Ref from = INVOKE_KNOWN(thread, METHOD_NativeLibraries_getFromClass, {0}).ref;
    return from ? mirror_class(from)->loader : NULL;
}

jclass jni_FindClass(JNIEnv *env, const char *name)
{
    VM_ENTER(env);
    SET_EXCEPTION_ASIDE(thread);
    size_t length = name ? strlen(name) : 0;
    if (length == 0 || length > UINT16_MAX || strchr(name, '.')) {
        throw_new(thread, CLASS_NoClassDefFoundError, "%s", name ? name : "No class name given");
        return NULL;
    }
    bool is_descriptor = length > 2 && name[0] == 'L' && name[length - 1] == ';';
    const Name *wanted = is_descriptor ? name_intern(name + 1, length - 2) : name_intern(name, length);

    Loader *loader = calling_loader(thread);
    Class *class = loader ? loader_resolve(thread, loader, wanted) : NULL;
    if (!class)
        return NULL;
    Handle mirror = handle_new(thread, class_mirror(class));
    return !class->file || class_initialize(thread, class) ? jni_local(thread, *mirror) : NULL;
}

jclass jni_GetSuperclass(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    const Class *class = jni_class(mirror);
    return class->super && !class_is_interface(class) ? jni_local(thread, class_mirror(class->super)) : NULL;
}

jboolean jni_IsAssignableFrom(JNIEnv *env, jclass sub_mirror, jclass super_mirror)
{
    VM_ENTER(env);
    return reflect_is_assignable(jni_class(sub_mirror), jni_class(super_mirror));
}

jclass jni_GetObjectClass(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    return jni_local(thread, class_mirror(object_class(jni_ref(object))));
}

jboolean jni_IsInstanceOf(JNIEnv *env, jobject object, jclass mirror)
{
    VM_ENTER(env);
    return !jni_ref(object) || reflect_is_assignable(object_class(jni_ref(object)), jni_class(mirror));
}

jobject jni_GetModule(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    if (object_is(jni_ref(mirror), CLASS_Class))
        return jni_local(thread, GET(Ref, jni_ref(mirror), Class, module));
    if (jni_ref(mirror))
        throw_new(thread, CLASS_IllegalArgumentException, "Invalid class");
    else
        throw_new(thread, CLASS_NullPointerException, "class is null");
    return NULL;
}

// ---- Exceptions ----

jint jni_Throw(JNIEnv *env, jthrowable throwable)
{
    VM_ENTER(env);
    thread->abi.exception = jni_ref(throwable);
    return JNI_OK;
}

jint jni_ThrowNew(JNIEnv *env, jclass mirror, const char *message)
{
    VM_ENTER(env);
    throw_of_class(thread, jni_class(mirror), message);
    return JNI_OK;
}

// A collection may change the reference, but not whether it is null. So this can stay in the safe region.
jboolean jni_ExceptionCheck(JNIEnv *env)
{
    return thread_has_exception(env_thread(env));
}

jthrowable jni_ExceptionOccurred(JNIEnv *env)
{
    if (!jni_ExceptionCheck(env))
        return NULL;
    VM_ENTER(env);
    return jni_local(thread, thread->abi.exception);
}

void jni_ExceptionClear(JNIEnv *env)
{
    VM_ENTER(env);
    exception_take(thread);
}

void jni_ExceptionDescribe(JNIEnv *env)
{
    VM_ENTER(env);
    Handle exception = handle_new(thread, exception_take(thread));
    if (!*exception)
        return;
    if (thread->abi.object) {
        AUTO_FREE char *name = string_to_utf8(GET(Ref, thread->abi.object, Thread, name));
        fprintf(stderr, "Exception in thread \"%s\" ", name);
    }
    INVOKE_KNOWN(thread, METHOD_Throwable_printStackTrace, {.ref = *exception});
    if (exception_take(thread))
        throwable_dump(STDERR_FILENO, *exception);
}

void jni_FatalError(UNUSED JNIEnv *env, const char *message)
{
    printf("FATAL ERROR in native method: %s\n", message);
    fflush(stdout);
    abort();
}

// ---- Monitors ----

jint jni_MonitorEnter(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    if (!jni_ref(object)) {
        throw_new(thread, CLASS_NullPointerException, NULL);
        return JNI_ERR;
    }
    monitor_enter(thread, jni_ref(object));
    return JNI_OK;
}

jint jni_MonitorExit(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    if (!jni_ref(object))
        throw_new(thread, CLASS_NullPointerException, NULL);
    else if (!monitor_exit(thread, jni_ref(object)))
        throw_new(thread, CLASS_IllegalMonitorStateException, "current thread is not owner");
    else
        return JNI_OK;
    return JNI_ERR;
}
