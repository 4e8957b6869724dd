// Stack traces as Java sees them: the elements of a Throwable or of another thread, and StackWalker.
#include "jdk/jvm_stack_trace.h"

#include "base/map.h"
#include "jdk/entry.h"
#include "jdk/member_name.h"
#include "jdk/reflection.h"
#include "runtime/construct.h"
#include "runtime/invoke.h"
#include "runtime/method_handle.h"
#include "runtime/module.h"
#include "runtime/null_message.h"

// ---- StackTraceElement ----

enum { NATIVE_LINE = -2 };

static bool describe_frame(Thread *thread, Handle element, TraceFrame frame)
{
    const Method *method = low_address(frame.method);
    const Class *class = method->holder;
    const Module *module = class->package->module;
    Ref loader = GET(Ref, class_mirror(class), Class, classLoader);
    SET_REF(*element, StackTraceElement, declaringClassObject, class_mirror(class));
    SET_REF(*element, StackTraceElement, classLoaderName, loader ? GET(Ref, loader, ClassLoader, name) : 0);
    GET(int32_t, *element, StackTraceElement, lineNumber) =
        method_is(method, ACC_NATIVE) ? NATIVE_LINE : method_info_line(class->file, method->info, frame.bci);
    return FILL(element, StackTraceElement, declaringClass, reflect_class_name(thread, class)) &&
           FILL(element, StackTraceElement, methodName, interned_name(thread, method->info->name)) &&
           FILL(element, StackTraceElement, fileName,
                interned_name(thread, classfile_source_file(class->file))) &&
           FILL(element, StackTraceElement, moduleName, interned_name(thread, module->name)) &&
           FILL(element, StackTraceElement, moduleVersion, interned_name(thread, module->version));
}

// ---- Throwable ----

BUILTIN(fill_in_stack_trace, "java/lang/Throwable", "fillInStackTrace", "(I)Ljava/lang/Throwable;")
{
    backtrace_fill(thread, arguments[0].ref);
    return (Value){.ref = arguments[0].ref};
}

JNIEXPORT void JVM_FillInStackTrace(JNIEnv *env, jobject throwable)
{
    VM_ENTER(env);
    backtrace_fill(thread, jni_ref(throwable));
}

JNIEXPORT void JVM_InitStackTraceElementArray(JNIEnv *env, jobjectArray elements, jobject throwable)
{
    VM_ENTER(env);
    Handle element = handle_new(thread, 0);
    for (int32_t i = 0; i < array_length(jni_ref(elements)) && i < backtrace_depth(jni_ref(throwable)); i++) {
        *element = ELEMENTS(Ref, jni_ref(elements))[i];
        if (!describe_frame(thread, element, backtrace_frame(jni_ref(throwable), i)))
            return;
    }
}

JNIEXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv *env, jthrowable throwable)
{
    VM_ENTER(env);
    if (!backtrace_starts_at_origin(jni_ref(throwable)))
        return NULL;
    TraceFrame origin = backtrace_frame(jni_ref(throwable), 0);
    AUTO_FREE char *message = origin.bci < 0 ? NULL : null_message(low_address(origin.method), origin.bci);
    return jni_local(thread, string_from_utf8(thread, message));
}

// ---- Other threads ----

void stack_copy(const Thread *target, uint32_t limit, CopiedStack *copy)
{
    for (FrameWalk walk = walk_start(target); copy->count < limit && walk_next(&walk);) {
        Handle keeper = global_handle_new(class_mirror(walk.method->holder), false);
        VECTOR_PUSH(NULL, *copy, (CopiedFrame){{low_pointer(walk.method), walk.bci}, keeper});
    }
}

void stack_copy_free(CopiedStack *copy)
{
    VECTOR_EACH (copied, *copy)
        global_handle_free(copied->keeper);
    free(copy->items);
}

// A thread that is not alive keeps its empty copy.
static void copy_stacks(Thread *thread, jobjectArray objects, CopiedStack *copies)
{
    world_stop(thread);
    Map by_object = {0};
    for (Thread *target = world_first_thread(); target; target = target->next)
        if (target->abi.object)
            map_put(&by_object, target->abi.object, target);
    for (int32_t i = 0; i < array_length(jni_ref(objects)); i++) {
        Ref object = ELEMENTS(Ref, jni_ref(objects))[i];
        const Thread *target = object ? map_get(&by_object, object) : NULL;
        if (target)
            stack_copy(target, BACKTRACE_MAX_DEPTH, &copies[i]);
    }
    map_free(&by_object);
    world_resume(thread);
}

static Ref copied_element(Thread *thread, void *frames, int32_t index)
{
    HANDLE_SCOPE(thread);
    Handle element = construct_instance(thread, CLASS_StackTraceElement);
    return element && describe_frame(thread, element, ((CopiedFrame *)frames)[index].frame) ? *element : 0;
}

Ref stack_copy_describe(Thread *thread, const CopiedStack *copy)
{
    return reflect_array(thread, CLASS_StackTraceElement, copy->count, copied_element, copy->items);
}

static Ref describe_stacks(Thread *thread, const CopiedStack *copies, int32_t count)
{
    Handle sample = construct_array(thread, CLASS_StackTraceElement, 0);
    Class *class = sample ? class_array_of(thread, object_class(*sample)) : NULL;
    Handle traces = handle_new(thread, class ? allocate_array(thread, class, count) : 0);
    for (int32_t i = 0; *traces && i < count; i++)
        if (!fill_element(thread, traces, i, stack_copy_describe(thread, &copies[i])))
            return 0;
    return *traces;
}

JNIEXPORT jobjectArray JVM_DumpThreads(JNIEnv *env, UNUSED jclass thread_class, jobjectArray objects)
{
    VM_ENTER(env);
    int32_t count = array_length(jni_ref(objects));
    AUTO_FREE CopiedStack *copies = must_allocate((count + 1) * sizeof *copies);
    copy_stacks(thread, objects, copies);
    Ref traces = describe_stacks(thread, copies, count);
    for (int32_t i = 0; i < count; i++)
        stack_copy_free(&copies[i]);
    return jni_local(thread, traces);
}

// ---- StackWalker ----
//
// JVM_CallStackWalk fills a first batch of frames and calls back into Java, which may ask for more
// by the address of the walk. The JDK checks that only this thread does, and only during the call.

enum {
    WALK_CLASSES_ONLY = 0x2,
    WALK_FOR_CALLER = 0x4,
    WALK_SHOW_HIDDEN = 0x20,
    WALK_LIVE_FRAMES = 0x100,
};

typedef struct StackWalk {
    FrameWalk frames;
    bool has_frame; // `frames` is at one that has not been handed out.
    int64_t mode;
} StackWalk;

static bool is_walker_frame(const Method *method)
{
    const Class *class = method->holder, *walker = known_classes[CLASS_AbstractStackWalker];
    return class == known_classes[CLASS_StackWalker] || class == walker || class->super == walker;
}

// Stores up to `count` frames from `start` on, and returns the index after them. No safepoint.
static int32_t fill_batch(StackWalk *walk, Ref batch, int32_t start, int32_t count)
{
    int32_t end = start, limit = MIN(start + count, array_length(batch));
    for (; walk->has_frame && end < limit; walk->has_frame = walk_next(&walk->frames)) {
        const Method *method = walk->frames.method;
        if (method_is_hidden(method) && !(walk->mode & WALK_SHOW_HIDDEN))
            continue;
        if (walk->mode & WALK_CLASSES_ONLY) {
            array_store_ref(batch, end++, class_mirror(method->holder));
        } else {
            Ref info = ELEMENTS(Ref, batch)[end++];
            member_name_set_method(GET(Ref, info, StackFrameInfo, memberName), method);
            GET(int32_t, info, StackFrameInfo, bci) = MAX(walk->frames.bci, 0);
        }
    }
    return end;
}

static bool check_walk(Thread *thread, const StackWalk *walk)
{
    if (walk->mode & WALK_LIVE_FRAMES) {
        throw_new(thread, CLASS_UnsupportedOperationException,
                  "Hearth does not show the locals and operands of frames");
        return false;
    }
    if (walk->mode & WALK_FOR_CALLER && walk->has_frame &&
        walk->frames.method->info->hints & HINT_CALLER_SENSITIVE) {
        AUTO_FREE char *name = method_external_name(walk->frames.method);
        throw_new(thread, CLASS_UnsupportedOperationException,
                  "StackWalker::getCallerClass called from @CallerSensitive '%s' method", name);
        return false;
    }
    return true;
}

JNIEXPORT jobject JVM_CallStackWalk(JNIEnv *env, jobject walker, jlong mode, jint skip, jint count,
                                    jint start, jobjectArray batch)
{
    VM_ENTER(env);
    StackWalk walk = {.frames = walk_start(thread), .mode = mode};
    do
        walk.has_frame = walk_next(&walk.frames);
    while (walk.has_frame && is_walker_frame(walk.frames.method));
    for (int32_t i = 0; i < skip && walk.has_frame; i++)
        walk.has_frame = walk_next(&walk.frames);
    if (!check_walk(thread, &walk))
        return NULL;

    int32_t end = fill_batch(&walk, jni_ref(batch), start, count);
    Value result = INVOKE_KNOWN(thread, METHOD_AbstractStackWalker_doStackWalk, {.ref = jni_ref(walker)},
                                {.j = (intptr_t)&walk}, {.i = skip}, {.i = count}, {.i = start}, {.i = end});
    return thread_has_exception(thread) ? NULL : jni_local(thread, result.ref);
}

JNIEXPORT jint JVM_MoreStackWalk(JNIEnv *env, UNUSED jobject walker, UNUSED jlong mode, jlong anchor,
                                 jint count, jint start, jobjectArray batch)
{
    VM_ENTER(env);
    return fill_batch((StackWalk *)anchor, jni_ref(batch), start, count);
}

JNIEXPORT void JVM_InitStackTraceElement(JNIEnv *env, jobject element, jobject frame_info)
{
    VM_ENTER(env);
    Ref info = jni_ref(frame_info);
    const Method *method = member_name_method(GET(Ref, info, StackFrameInfo, memberName));
    describe_frame(thread, (Handle)element,
                   (TraceFrame){low_pointer(method), GET(int32_t, info, StackFrameInfo, bci)});
}
