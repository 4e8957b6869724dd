// Stack traces as Java sees them: the elements of a Throwable or of another thread.
#include "jdk/jvm_stack_trace.h"

#include "base/map.h"
#include "base/options.h"
#include "jdk/entry.h"
#include "jdk/reflection.h"
#include "runtime/code_heap.h"
#include "runtime/construct.h"
#include "runtime/edition.h"
#include "runtime/module.h"
#include "runtime/null_message.h"

// ---- StackTraceElement ----

enum { NATIVE_LINE = -2, DESCRIPTION_BITS = 11 };

// What takes searching, for frames that were described lately. Some languages' runtimes read a trace for each
// exception. The references are no roots, so an entry lasts until the next collection.
typedef struct Description {
    atomic_bool is_busy;
    uint32_t epoch;
    TraceFrame frame;
    int32_t line;
    Ref method_name, file_name, module_name, module_version;
} Description;

static Description descriptions[1 << DESCRIPTION_BITS];

// NULL if another thread is using it.
static Description *take_description(TraceFrame frame)
{
    Description *entry =
        &descriptions[(frame.method + (uint32_t)frame.bci) * 0x9e3779b1U >> (32 - DESCRIPTION_BITS)];
    return atomic_exchange_explicit(&entry->is_busy, true, memory_order_acquire) ? NULL : entry;
}

static bool recall_description(Ref element, TraceFrame frame)
{
    Description *entry = take_description(frame);
    if (!entry)
        return false;
    bool is_known =
        entry->epoch == code_epoch && entry->frame.method == frame.method && entry->frame.bci == frame.bci;
    if (is_known) {
        GET(int32_t, element, StackTraceElement, lineNumber) = entry->line;
        SET_REF(element, StackTraceElement, methodName, entry->method_name);
        SET_REF(element, StackTraceElement, fileName, entry->file_name);
        SET_REF(element, StackTraceElement, moduleName, entry->module_name);
        SET_REF(element, StackTraceElement, moduleVersion, entry->module_version);
    }
    atomic_store_explicit(&entry->is_busy, false, memory_order_release);
    return is_known;
}

static void remember_description(Ref element, TraceFrame frame)
{
    Description *entry = take_description(frame);
    if (!entry)
        return;
    entry->epoch = code_epoch;
    entry->frame = frame;
    entry->line = GET(int32_t, element, StackTraceElement, lineNumber);
    entry->method_name = GET(Ref, element, StackTraceElement, methodName);
    entry->file_name = GET(Ref, element, StackTraceElement, fileName);
    entry->module_name = GET(Ref, element, StackTraceElement, moduleName);
    entry->module_version = GET(Ref, element, StackTraceElement, moduleVersion);
    atomic_store_explicit(&entry->is_busy, false, memory_order_release);
}

bool stack_describe_frame(Thread *thread, Handle element, TraceFrame frame)
{
    const Method *method = low_address(frame.method);
    const Class *class = method->holder;
    const Module *module = class->package->module;
    Ref loader = GET(Ref, class_mirror(class), Class, classLoader);
    SET_REF(*element, StackTraceElement, declaringClassObject, class_mirror(class));
    SET_REF(*element, StackTraceElement, classLoaderName, loader ? GET(Ref, loader, ClassLoader, name) : 0);
    if (!FILL(element, StackTraceElement, declaringClass, reflect_class_name(thread, class)))
        return false;
    if (recall_description(*element, frame))
        return true;
    GET(int32_t, *element, StackTraceElement, lineNumber) =
        method_is(method, ACC_NATIVE) ? NATIVE_LINE
                                      : method_info_line(method_file(method), method->info, frame.bci);
    bool is_filled =
        FILL(element, StackTraceElement, methodName, interned_name(thread, method->info->name)) &&
        FILL(element, StackTraceElement, fileName,
             interned_name(thread, classfile_source_file(method_file(method)))) &&
        FILL(element, StackTraceElement, moduleName, interned_name(thread, module->name)) &&
        FILL(element, StackTraceElement, moduleVersion, interned_name(thread, module->version));
    if (is_filled)
        remember_description(*element, frame);
    return is_filled;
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

JNIEXPORT void JVM_InitStackTraceElementArray(JNIEnv *env, jobjectArray elements, jobject source)
{
    VM_ENTER(env);
    Handle backtrace = handle_new(thread, jdk_release < 21 ? backtrace_of(jni_ref(source)) : jni_ref(source));
    Handle element = handle_new(thread, 0);
    for (int32_t i = 0; i < array_length(jni_ref(elements)) && i < backtrace_depth(*backtrace); i++) {
        *element = ELEMENTS(Ref, jni_ref(elements))[i];
        if (!stack_describe_frame(thread, element, backtrace_frame(*backtrace, i)))
            return;
    }
}

JNIEXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv *env, jthrowable throwable)
{
    VM_ENTER(env);
    if (!backtrace_starts_at_origin(backtrace_of(jni_ref(throwable))))
        return NULL;
    TraceFrame origin = backtrace_frame(backtrace_of(jni_ref(throwable)), 0);
    AUTO_FREE char *message = origin.bci < 0 ? NULL : null_message(low_address(origin.method), origin.bci);
    return jni_local(thread, string_from_utf8(thread, message));
}

// ---- Other threads ----

bool stack_copy_shows(const CopiedStack *copy, const Method *method)
{
    return !copy->omits_hidden || !method_is_hidden(method) || options.shows_hidden_frames;
}

void stack_copy_add(CopiedStack *copy, TraceFrame frame)
{
    const Method *method = low_address(frame.method);
    if (stack_copy_shows(copy, method))
        VECTOR_PUSH(NULL, copy->frames,
                    (CopiedFrame){frame, global_handle_new(class_mirror(method->holder), false)});
}

void stack_copy(FrameWalk walk, uint32_t limit, CopiedStack *copy)
{
    while (copy->frames.count < limit && walk_next(&walk))
        stack_copy_add(copy, (TraceFrame){low_pointer(walk.method), walk.bci});
}

void stack_copy_free(CopiedStack *copy)
{
    VECTOR_EACH (copied, copy->frames)
        global_handle_free(copied->keeper);
    free(copy->frames.items);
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
            stack_copy(walk_start_carrier(target), BACKTRACE_MAX_DEPTH, &copies[i]);
    }
    map_free(&by_object);
    world_resume(thread);
}

static Ref copied_element(Thread *thread, void *frames, int32_t index)
{
    HANDLE_SCOPE(thread);
    Handle element = construct_instance(thread, CLASS_StackTraceElement);
    return element && stack_describe_frame(thread, element, ((CopiedFrame *)frames)[index].frame) ? *element
                                                                                                  : 0;
}

Ref stack_copy_describe(Thread *thread, const CopiedStack *copy)
{
    return reflect_array(thread, CLASS_StackTraceElement, copy->frames.count, copied_element,
                         copy->frames.items);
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

JNIEXPORT jobjectArray JVM_GetStackTrace(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    CopiedStack copy = {.omits_hidden = true};
    world_stop(thread);
    for (const Thread *target = world_first_thread(); target; target = target->next)
        if (target->abi.object == jni_ref(object) || target->abi.current == jni_ref(object))
            stack_copy(target->abi.object == jni_ref(object) ? walk_start_carrier(target)
                                                             : walk_start(target),
                       BACKTRACE_MAX_DEPTH, &copy);
    world_resume(thread);
    Ref trace = copy.frames.count ? stack_copy_describe(thread, &copy) : 0;
    stack_copy_free(&copy);
    return jni_local(thread, trace);
}
