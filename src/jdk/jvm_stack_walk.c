// StackWalker. JVM_CallStackWalk fills a first batch of frames and calls back into Java, which may ask for
// more by the address of the walk. The JDK checks that only this thread does, and only during the call.
//
// Each release passes other arguments to the same two exports, so builtins serve them.

#include "jdk/entry.h"
#include "jdk/jvm_stack_trace.h"
#include "jdk/member_name.h"
#include "jdk/reflection.h"
#include "jit/continuation.h"
#include "runtime/construct.h"
#include "runtime/invoke.h"
#include "runtime/method_handle.h"

#define WALKER "java/lang/StackStreamFactory$AbstractStackWalker"

enum {
    WALK_CLASSES_ONLY = 0x2,
    WALK_FOR_CALLER = 0x4,
    WALK_SHOW_HIDDEN = 0x20,
    WALK_LIVE_FRAMES = 0x100,

    FRAME_RETAINS_CLASS = 1 << 27, // The JDK's own bit in a ClassFrameInfo's flags.
};

typedef struct StackWalk {
    FrameWalk frames;
    bool has_frame; // `frames` is at one that has not been handed out.
    uint32_t mode;
    TraceFrames stored; // In their place, those of a continuation that has yielded.
    uint32_t stored_index;
    bool is_of_stored;
} StackWalk;

static void advance(StackWalk *walk)
{
    walk->has_frame = walk->is_of_stored ? walk->stored_index < walk->stored.count : walk_next(&walk->frames);
    if (walk->has_frame && walk->is_of_stored) {
        TraceFrame frame = walk->stored.items[walk->stored_index++];
        walk->frames.method = low_address(frame.method);
        walk->frames.bci = frame.bci;
    }
}

static void walk_continuation(StackWalk *walk, Ref continuation)
{
    free(walk->stored.items);
    *walk =
        (StackWalk){.mode = walk->mode, .stored = continuation_frames(continuation), .is_of_stored = true};
}

// The last three arguments of both natives.
typedef struct Batch {
    int32_t size;
    int32_t start;
    Handle frames;
} Batch;

static Batch batch_argument(const Thread *thread, Slot *arguments)
{
    Slot *last = &arguments[thread->frame->method->argument_slots - 1];
    return (Batch){(int32_t)last[-2].word, (int32_t)last[-1].word, &last->ref};
}

static bool is_walker_frame(const Method *method)
{
    const Class *class = method->holder, *walker = known_classes[CLASS_AbstractStackWalker];
    return class == known_classes[CLASS_StackWalker] || class == walker || class->super == walker;
}

static bool fill_class_frame_info(Thread *thread, const StackWalk *walk, Handle info)
{
    const Method *method = walk->frames.method;
    Ref subject = class_mirror(method->holder);
    if (!(walk->mode & WALK_CLASSES_ONLY)) {
        subject = handle_ref(construct_instance(thread, CLASS_ResolvedMethodName));
        if (!subject)
            return false;
        SET_REF(subject, ResolvedMethodName, vmholder, class_mirror(method->holder));
        GET(LowPointer, subject, ResolvedMethodName, vm_target) = low_pointer(method);
    }
    SET_REF(*info, ClassFrameInfo, classOrMemberName, subject);
    int32_t *flags = &GET(int32_t, *info, ClassFrameInfo, flags);
    *flags = (*flags & FRAME_RETAINS_CLASS) | member_name_method_flags(method);
    return true;
}

static bool fill_frame(Thread *thread, const StackWalk *walk, Handle frames, int32_t index)
{
    HANDLE_SCOPE(thread);
    Handle info = handle_new(thread, ELEMENTS(Ref, *frames)[index]);
    if (jdk_release >= 25 && !fill_class_frame_info(thread, walk, info))
        return false;
    if (!(walk->mode & WALK_CLASSES_ONLY))
        GET(int32_t, *info, StackFrameInfo, bci) = MAX(walk->frames.bci, 0);
    if (jdk_release >= 25)
        return true;
    if (walk->mode & WALK_CLASSES_ONLY)
        array_store_ref(*frames, index, class_mirror(walk->frames.method->holder));
    else
        member_name_set_method(GET(Ref, *info, StackFrameInfo, memberName), walk->frames.method);
    return true;
}

// Returns how many frames it stored.
static int32_t fill_batch(Thread *thread, StackWalk *walk, Batch batch)
{
    int32_t end = batch.start, limit = MIN(batch.start + batch.size, array_length(*batch.frames));
    for (; walk->has_frame && end < limit; advance(walk)) {
        bool is_shown = !method_is_hidden(walk->frames.method) || (walk->mode & WALK_SHOW_HIDDEN);
        if (is_shown && !fill_frame(thread, walk, batch.frames, end++))
            break;
    }
    return end - batch.start;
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

// The slots of the mode, which is the first argument after the receiver.
static unsigned mode_slots(void)
{
    return jdk_release < 25 ? 2 : 1;
}

BUILTIN(call_stack_walk, WALKER, "callStackWalk", NULL)
{
    StackWalk walk = {.frames = walk_start(thread), .mode = arguments[1].word};
    int32_t skip = (int32_t)arguments[1 + mode_slots()].word;
    Ref continuation = jdk_release < 21 ? 0 : arguments[3 + mode_slots()].ref;
    if (continuation)
        walk_continuation(&walk, continuation);
    do
        advance(&walk);
    while (walk.has_frame && is_walker_frame(walk.frames.method));
    for (int32_t i = 0; i < skip && walk.has_frame; i++)
        advance(&walk);

    Batch batch = batch_argument(thread, arguments);
    int32_t count = check_walk(thread, &walk) ? fill_batch(thread, &walk, batch) : 0;
    Value result = {0};
    if (!thread_has_exception(thread))
        result =
            INVOKE_KNOWN(thread, METHOD_AbstractStackWalker_doStackWalk, {.ref = arguments[0].ref},
                         {.j = (intptr_t)&walk}, {.i = skip}, {.i = jdk_release < 25 ? batch.size : count},
                         {.i = batch.start}, {.i = batch.start + count});
    free(walk.stored.items);
    return result;
}

BUILTIN(fetch_stack_frames, WALKER, "fetchStackFrames", NULL)
{
    Batch batch = batch_argument(thread, arguments);
    int32_t count = fill_batch(thread, (StackWalk *)slots_long(&arguments[1 + mode_slots()]), batch);
    return (Value){.i = jdk_release < 25 ? batch.start + count : count};
}

JNIEXPORT void JVM_SetStackWalkContinuation(JNIEnv *env, UNUSED jobject walker, jlong anchor,
                                            UNUSED jobjectArray frames, jobject continuation)
{
    VM_ENTER(env);
    walk_continuation((StackWalk *)anchor, jni_ref(continuation));
    advance((StackWalk *)anchor);
}

// libjava needs these to exist, but only for the natives above.
JNIEXPORT void JVM_CallStackWalk(void)
{
    UNREACHABLE();
}

JNIEXPORT void JVM_MoreStackWalk(void)
{
    UNREACHABLE();
}

// ---- StackFrameInfo ----

static const Method *method_of_frame(Ref info)
{
    if (jdk_release < 25)
        return member_name_method(GET(Ref, info, StackFrameInfo, memberName));
    return low_address(
        GET(LowPointer, GET(Ref, info, ClassFrameInfo, classOrMemberName), ResolvedMethodName, vm_target));
}

JNIEXPORT void JVM_InitStackTraceElement(JNIEnv *env, jobject element, jobject frame_info)
{
    VM_ENTER(env);
    Ref info = jni_ref(frame_info);
    stack_describe_frame(
        thread, (Handle)element,
        (TraceFrame){low_pointer(method_of_frame(info)), GET(int32_t, info, StackFrameInfo, bci)});
}

JNIEXPORT void JVM_ExpandStackFrameInfo(JNIEnv *env, jobject frame_info)
{
    VM_ENTER(env);
    Handle info = (Handle)frame_info;
    const MethodInfo *method = method_of_frame(*info)->info;
    if (FILL(info, StackFrameInfo, name, interned_name(thread, method->name)) &&
        !GET(Ref, *info, StackFrameInfo, type))
        FILL(info, StackFrameInfo, type, interned_name(thread, method->descriptor));
}
