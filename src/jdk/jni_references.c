// JNI's references. Each is the address of a root.
//
// Local references lie on the thread's jni_locals, in frames: one for each native call, and one for
// each PushLocalFrame. A deleted reference is used again within its frame, so a loop that deletes
// what it makes needs constant space. The arguments of a native method are among them only if
// compiled code has called it; otherwise they point into its Java frame.

#include "jdk/jni_functions.h"

// The most that HotSpot promises in one request.
enum { MAX_LOCAL_CAPACITY = 1 << 16 };

// ---- Local ----

jobject jni_local(Thread *thread, Ref ref)
{
    if (!ref)
        return NULL;

    LocalFrame *frame = thread->local_frame;
    HandleStack *locals = &thread->jni_locals;
    Handle handle;
    if (frame && frame->deleted.count)
        handle = VECTOR_POP(frame->deleted);
    else if (LIKELY(locals->top < locals->limit))
        handle = locals->top++;
    else
        exit_with_error("Error: native code holds more than %td local references",
                        locals->limit - locals->base);
    *handle = ref;
    return (jobject)handle;
}

void local_frame_end(Thread *thread, LocalFrame *frame)
{
    thread->jni_locals.top = frame->base;
    for (const LocalFrame *outer = frame->outer; thread->local_frame != outer;) {
        LocalFrame *ended = thread->local_frame;
        thread->local_frame = ended->outer;
        if (ended->deleted.items)
            free(ended->deleted.items);
        if (ended->is_pushed)
            free(ended);
    }
}

jobject jni_NewLocalRef(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    return jni_local(thread, jni_ref(object));
}

void jni_DeleteLocalRef(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    Handle handle = (Handle)object;
    HandleStack *locals = &thread->jni_locals;
    if (handle < locals->base || handle >= locals->top || !*handle)
        return;

    *handle = 0;
    LocalFrame *frame = thread->local_frame;
    if (!frame || handle < frame->base)
        return;
    if (handle + 1 == locals->top)
        locals->top--;
    else
        VECTOR_PUSH(NULL, frame->deleted, handle);
}

jint jni_EnsureLocalCapacity(JNIEnv *env, jint capacity)
{
    const HandleStack *locals = &env_thread(env)->jni_locals;
    return capacity >= 0 && capacity <= MIN(MAX_LOCAL_CAPACITY, locals->limit - locals->top) ? JNI_OK
                                                                                             : JNI_ERR;
}

jint jni_PushLocalFrame(JNIEnv *env, jint capacity)
{
    if (jni_EnsureLocalCapacity(env, capacity) != JNI_OK)
        return JNI_ERR;
    LocalFrame *frame = must_allocate(sizeof *frame);
    local_frame_begin(env_thread(env), frame);
    frame->is_pushed = true;
    return JNI_OK;
}

jobject jni_PopLocalFrame(JNIEnv *env, jobject result)
{
    const LocalFrame *frame = env_thread(env)->local_frame;
    if (!frame || !frame->is_pushed)
        return result;
    VM_ENTER(env);
    Ref kept = jni_ref(result);
    local_frame_end(thread, thread->local_frame);
    return jni_local(thread, kept);
}

// ---- Global and weak ----

static jobject new_global(JNIEnv *env, jobject object, bool weak)
{
    VM_ENTER(env);
    return jni_ref(object) ? (jobject)global_handle_new(jni_ref(object), weak) : NULL;
}

static void delete_global(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    if (object)
        global_handle_free((Handle)object);
}

jobject jni_NewGlobalRef(JNIEnv *env, jobject object)
{
    return new_global(env, object, false);
}

jweak jni_NewWeakGlobalRef(JNIEnv *env, jobject object)
{
    return new_global(env, object, true);
}

void jni_DeleteGlobalRef(JNIEnv *env, jobject object)
{
    delete_global(env, object);
}

void jni_DeleteWeakGlobalRef(JNIEnv *env, jweak object)
{
    delete_global(env, object);
}

// ---- Any kind ----

jobjectRefType jni_GetObjectRefType(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    if (!object)
        return JNIInvalidRefType;
    if (global_handles_contain(object, false))
        return JNIGlobalRefType;
    return global_handles_contain(object, true) ? JNIWeakGlobalRefType : JNILocalRefType;
}

jboolean jni_IsSameObject(JNIEnv *env, jobject a, jobject b)
{
    VM_ENTER(env);
    return jni_ref(a) == jni_ref(b);
}
