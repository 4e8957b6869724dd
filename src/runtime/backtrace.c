// Recording stack traces. Programs throw for control flow and rarely read the trace, so a
// backtrace is one int[] of raw frames, with no name or line looked up:
//
//   | starts at origin | method | bci | method | bci | ...
//
// If some of the methods could be unloaded, the backtrace is instead an Object[] that holds this
// array, and then one mirror for each space that must stay.
#include "runtime/backtrace.h"

#include "base/options.h"
#include "runtime/construct.h"
#include "runtime/frame.h"

typedef struct Trace {
    int32_t starts_at_origin;
    TraceFrame frames[BACKTRACE_MAX_DEPTH];
} Trace;

// Skips the frames that are making the throwable. Returns false if no other is left.
static bool skip_own_frames(FrameWalk *walk, const Class *throwable)
{
    const Name *own_names[] = {NAME("fillInStackTrace"), NAME("<init>")};
    bool more = walk_next(walk);
    for (size_t i = 0; i < COUNT_OF(own_names); i++)
        while (more && walk->method->info->name == own_names[i] &&
               class_is_subtype(throwable, walk->method->holder))
            more = walk_next(walk);
    return more;
}

static int32_t collect_frames(const Thread *thread, const Class *throwable, Trace *trace)
{
    FrameWalk walk = walk_start(thread);
    bool more = skip_own_frames(&walk, throwable);
    trace->starts_at_origin = more && !method_is_hidden(walk.method);

    int32_t depth = 0;
    for (; more && depth < BACKTRACE_MAX_DEPTH; more = walk_next(&walk))
        if (!method_is_hidden(walk.method) || options.shows_hidden_frames)
            trace->frames[depth++] = (TraceFrame){low_pointer(walk.method), walk.bci};
    return depth;
}

// Picks one class from each space that can be unloaded. Real stacks have very few of them.
static uint32_t collect_keepers(const Trace *trace, int32_t depth, const Class **keepers)
{
    uint32_t count = 0;
    for (int32_t i = 0; i < depth; i++) {
        const Class *class = ((Method *)low_address(trace->frames[i].method))->holder;
        if (!class->abi.layout.owner)
            continue;
        uint32_t seen = count;
        while (seen && keepers[seen - 1]->space != class->space)
            seen--;
        if (!seen)
            keepers[count++] = class;
    }
    return count;
}

// Until it is done, the frames themselves keep their classes loaded.
static Ref store_trace(Thread *thread, const Trace *trace, int32_t depth)
{
    size_t size = offsetof(Trace, frames) + depth * sizeof(TraceFrame);
    Ref array = allocate_array(thread, class_primitive_array(TYPE_INT), size / sizeof(int32_t));
    if (!array)
        return 0;
    memcpy(ELEMENTS(int32_t, array), trace, size);

    const Class *keepers[BACKTRACE_MAX_DEPTH];
    uint32_t count = collect_keepers(trace, depth, keepers);
    if (!count)
        return array;
    Handle frames = handle_new(thread, array);
    Handle parts = construct_array(thread, CLASS_Object, 1 + count);
    for (uint32_t i = 0; parts && i <= count; i++)
        array_store_ref(*parts, i, i ? class_mirror(keepers[i - 1]) : *frames);
    return handle_ref(parts);
}

void backtrace_fill(Thread *thread, Ref throwable)
{
    HANDLE_SCOPE(thread);
    Handle object = handle_new(thread, throwable);
    Handle pending = handle_new(thread, exception_take(thread));

    Trace trace;
    int32_t depth = collect_frames(thread, object_class(throwable), &trace);
    Ref backtrace = store_trace(thread, &trace, depth); // With no memory left, the trace is empty.
    SET_REF(*object, Throwable, backtrace, backtrace);
    GET(int32_t, *object, Throwable, depth) = backtrace ? depth : 0;
    thread->abi.exception = *pending;
}

// Null if there is none.
static Ref trace_array(Ref backtrace)
{
    return backtrace && object_layout(backtrace)->kind == LAYOUT_REF_ARRAY ? ELEMENTS(Ref, backtrace)[0]
                                                                           : backtrace;
}

int32_t backtrace_depth(Ref backtrace)
{
    Ref array = trace_array(backtrace);
    return array ? array_length(array) / 2 : 0;
}

TraceFrame backtrace_frame(Ref backtrace, int32_t index)
{
    ASSERT(index < backtrace_depth(backtrace));
    return ELEMENTS(Trace, trace_array(backtrace))->frames[index];
}

bool backtrace_starts_at_origin(Ref backtrace)
{
    Ref array = trace_array(backtrace);
    return array && ELEMENTS(Trace, array)->starts_at_origin;
}
