// JNI's invocation interface: creating and destroying the VM, attaching and detaching threads.
//
// A process has one VM, once. Whenever one of these functions returns, the calling thread is
// either detached or in a safe region.

#include "jdk/invocation.h"

#include "base/options.h"
#include "jdk/attach.h"
#include "jdk/boot.h"
#include "jdk/java_thread.h"
#include "jdk/jni_functions.h"
#include "jdk/jvmti/agents.h"
#include "runtime/invoke.h"

#include <pthread.h>

typedef enum { VM_ABSENT, VM_STARTING, VM_RUNNING, VM_DESTROYED } VmState;

static _Atomic VmState state;

// Holds the local references that an attached thread makes outside any native method.
static _Thread_local LocalFrame outermost_frame;

static Thread *attached_thread(void)
{
    return state == VM_DESTROYED ? NULL : thread_current();
}

static JNIEnv *enter_native_code(Thread *thread)
{
    local_frame_begin(thread, &outermost_frame);
    thread_enter_safe(thread);
    return thread_env(thread);
}

static jint attach(void **env, const JavaVMAttachArgs *arguments, bool is_daemon)
{
    Thread *thread = attached_thread();
    if (thread) {
        *env = thread_env(thread);
        return JNI_OK;
    }
    if (state == VM_DESTROYED)
        return JNI_ERR;

    bool has_details =
        arguments && arguments->version != JNI_VERSION_1_1 && jni_supports_version(arguments->version);
    thread = thread_attach();
    if (!java_thread_adopt(thread, has_details ? arguments->name : NULL,
                           has_details ? (Handle)arguments->group : NULL, is_daemon)) {
        exception_take(thread);
        thread_detach(thread);
        return JNI_ERR;
    }
    agents_note_thread_start(thread);
    *env = enter_native_code(thread);
    return JNI_OK;
}

static jint attach_thread(UNUSED JavaVM *vm, void **env, void *arguments)
{
    return attach(env, arguments, false);
}

static jint attach_daemon(UNUSED JavaVM *vm, void **env, void *arguments)
{
    return attach(env, arguments, true);
}

static bool has_java_frames(const Thread *thread)
{
    FrameWalk walk = walk_start(thread);
    return walk_next(&walk);
}

static jint detach_thread(UNUSED JavaVM *vm)
{
    Thread *thread = attached_thread();
    if (!thread)
        return JNI_OK;
    thread_leave_safe(thread);
    if (has_java_frames(thread)) {
        thread_enter_safe(thread);
        return JNI_ERR;
    }
    java_thread_end(thread);
    local_frame_end(thread, &outermost_frame);
    thread_detach(thread);
    return JNI_OK;
}

static pthread_key_t detach_key;

static void detach_at_exit(UNUSED void *value)
{
    detach_thread(NULL);
}

static void create_detach_key(void)
{
    pthread_key_create(&detach_key, detach_at_exit);
}

Thread *invocation_attach_until_exit(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *env;
    if (attach(&env, NULL, true) != JNI_OK)
        return NULL;
    pthread_once(&once, create_detach_key);
    pthread_setspecific(detach_key, env);
    return env_thread(env);
}

static jint destroy_vm(UNUSED JavaVM *vm)
{
    JNIEnv *env;
    JavaVMAttachArgs arguments = {JNI_VERSION_10, "DestroyJavaVM", NULL};
    if (state != VM_RUNNING || attach((void **)&env, &arguments, false) != JNI_OK)
        return JNI_ERR;

    Thread *thread = env_thread(env);
    thread_leave_safe(thread);
    exception_take(thread);
    java_threads_await_last(thread);
    INVOKE_KNOWN(thread, METHOD_Shutdown_shutdown, {0});
    exception_take(thread);
    thread_enter_safe(thread);
    boot_before_exit(thread);
    thread_leave_safe(thread);

    // Daemon threads never run again.
    world_stop(thread);
    state = VM_DESTROYED;
    return JNI_OK;
}

static jint get_env(UNUSED JavaVM *vm, void **env, jint version)
{
    if (jvmti_is_requested(version))
        return jvmti_new_environment(version, env);
    Thread *thread = attached_thread();
    jint status = !thread ? JNI_EDETACHED : jni_supports_version(version) ? JNI_OK : JNI_EVERSION;
    *env = status == JNI_OK ? thread_env(thread) : NULL;
    return status;
}

JavaVM java_vm = &(const struct JNIInvokeInterface_){
    .DestroyJavaVM = destroy_vm,
    .AttachCurrentThread = attach_thread,
    .AttachCurrentThreadAsDaemon = attach_daemon,
    .DetachCurrentThread = detach_thread,
    .GetEnv = get_env,
};

jint jni_GetJavaVM(UNUSED JNIEnv *env, JavaVM **vm)
{
    *vm = &java_vm;
    return JNI_OK;
}

// libjli asks with version 1.1 for a stack size; it gets none, and so keeps the system's.
JNIEXPORT jint JNI_GetDefaultJavaVMInitArgs(void *arguments)
{
    jint version = ((JavaVMInitArgs *)arguments)->version;
    return version != JNI_VERSION_1_1 && jni_supports_version(version) ? JNI_OK : JNI_ERR;
}

JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM **vms, jsize capacity, jsize *count)
{
    bool exists = state == VM_RUNNING;
    if (count)
        *count = exists;
    if (exists && capacity > 0)
        vms[0] = &java_vm;
    return JNI_OK;
}

static bool parse_arguments(const JavaVMInitArgs *arguments)
{
    size_t count = (size_t)MAX(arguments->nOptions, 0);
    AUTO_FREE const char **words = must_allocate(count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = arguments->options[i].optionString;
    return options_parse(words, count, arguments->ignoreUnrecognized);
}

JNIEXPORT jint JNI_CreateJavaVM(JavaVM **vm, void **env, void *arguments)
{
    if (JNI_GetDefaultJavaVMInitArgs(arguments) != JNI_OK)
        return JNI_EVERSION;
    VmState expected = VM_ABSENT;
    if (!atomic_compare_exchange_strong(&state, &expected, VM_STARTING))
        return expected == VM_DESTROYED ? JNI_ERR : JNI_EEXIST;
    if (!parse_arguments(arguments)) {
        state = VM_DESTROYED;
        return JNI_EINVAL;
    }

    *env = enter_native_code(boot_vm());
    *vm = &java_vm;
    state = VM_RUNNING;
    attach_init();
    agents_go_live();
    return JNI_OK;
}

JNIEXPORT void JVM_BeforeHalt(void)
{
    fflush(stdout);
}

JNIEXPORT void JVM_Halt(jint status)
{
    boot_before_exit(thread_current());
    exit(status);
}
