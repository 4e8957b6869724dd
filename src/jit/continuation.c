// Compiled frames hold no address of the stack and no saved register, so they are copied as they are, into
// the pieces of runtime/stored_frames.h. The C frames between them are not kept: a yield jumps past them. If
// C code that does more than pass a call on lies between, the continuation is pinned.
//
// A continuation goes on with its innermost frame alone, and gets the next when that one returns. So a switch
// costs in proportion to the frames that have run since the last, however deep the stack is.

#include "jit/continuation.h"

#include "interpreter/interpreter.h"
#include "jit/stubs.h"
#include "runtime/allocate.h"
#include "runtime/array_copy.h"
#include "runtime/bias.h"
#include "runtime/blocking.h"
#include "runtime/code_heap.h"
#include "runtime/construct.h"
#include "runtime/exception.h"
#include "runtime/hooks.h"
#include "runtime/invoke.h"
#include "runtime/loader.h"
#include "runtime/stored_frames.h"
#include "runtime/stubs.h"
#include "runtime/virtual_thread.h"

#include <setjmp.h>

typedef struct Entry {
    ContinuationEntry base;
    const Monitor *owned;
    uint32_t upcalls, lock_count;
    bool takes_locks_along; // All that the thread holds are then the continuation's.
    uint32_t pin_count;
    sigjmp_buf on_yield;
} Entry;

static Entry *entry_of(const Thread *thread)
{
    return (Entry *)thread->continuation;
}

static uint32_t local_words(const Method *method)
{
    return method->max_locals + 1U;
}

// The JDK takes 0 for empty.
static void set_size(Ref continuation, Chunk *chunk, uint32_t size, uint32_t ref_count)
{
    chunk->size = size;
    chunk->ref_count = ref_count;
    GET(uint32_t, GET(Ref, continuation, Continuation, tail), StackChunk, bottom) = size;
}

// ---- Finding the pieces ----

typedef struct Source {
    Piece piece;
    void *start; // A Frame, or the first word of a compiled one. Neither moves when the arrays are allocated.
} Source;

typedef struct Survey {
    Arena arena;
    VECTOR(Source) sources; // Innermost first.
    uint32_t size;
} Survey;

static void add_source(Survey *survey, void *start, Piece piece)
{
    survey->size += piece_words(&piece);
    VECTOR_PUSH(&survey->arena, survey->sources, (Source){piece, start});
}

static void survey_interpreted(Survey *survey, Frame *frame)
{
    const Method *method = frame->method;
    uint32_t size = local_words(method) + (uint32_t)(frame->top - frame_operands(frame));
    add_source(survey, frame,
               (Piece){low_pointer(method), size, .bci = (uint16_t)(frame->pc - method->cells)});
}

static uint16_t stack_argument_count(const Code *code)
{
    const Signature *signature = code->method->signature;
    if (code->entry_bci != BCI_METHOD_ENTRY || code->method->argument_slots <= INTEGER_ARGUMENT_COUNT)
        return 0;
    ArgumentCursor cursor = {.integers = code->method->argument_slots > signature->parameter_slots};
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        argument_next(&cursor, type_is_float(signature->parameters[i]));
    return (uint16_t)cursor.stack_words;
}

static void survey_compiled(Survey *survey, uintptr_t *at)
{
    for (const Code *code; (code = code_containing(*at)); at = code_caller(code, at))
        add_source(survey, at,
                   (Piece){low_pointer(code->method), (uint32_t)(code_caller(code, at) + 1 - at),
                           .argument_count = stack_argument_count(code), .is_compiled = true});
}

// ---- Storing them ----

// Counts on past the array's end, which tells how long it has to be.
typedef struct RefWriter {
    Ref array;
    uint32_t count, capacity;
} RefWriter;

static void write_ref(RefWriter *refs, Ref ref)
{
    if (LIKELY(refs->count < refs->capacity))
        array_store_ref(refs->array, (int32_t)refs->count, ref);
    refs->count++;
}

// The words must come in order.
static void note_word(RefWriter *refs, const Piece *piece, uint64_t *image, size_t index)
{
    Ref ref = *piece_ref_in(piece, image + index);
    if (ref) {
        image[piece_image_words(piece) + index / 64] |= (uint64_t)1 << index % 64;
        write_ref(refs, ref);
    }
}

static void store_interpreted(RefWriter *refs, const Piece *piece, uint64_t *image, const Frame *frame)
{
    uint32_t locals = local_words(frame->method);
    for (uint32_t i = 0; i < piece->size; i++) {
        image[i] = (i < locals ? frame->locals + i : frame_operands(frame) + (i - locals))->bits;
        note_word(refs, piece, image, i);
    }
    if (!frame->method->holder->space->roots.permanent)
        write_ref(refs, class_mirror(frame->method->holder));
}

static void store_compiled(RefWriter *refs, const Piece *piece, uint64_t *image, const uintptr_t *first)
{
    memcpy(image, first, piece_image_words(piece) * sizeof *image);
    Site site = code_site(code_containing(*first), *first);
    for (size_t i = 0; i < site.ref_slot_bytes; i++)
        for (unsigned mask = site.ref_slots[i]; mask; mask &= mask - 1)
            note_word(refs, piece, image, 1 + 8 * i + (size_t)__builtin_ctz(mask));
}

// Writes past the chunk's end, which it leaves as it is. Returns the count of all references.
static uint32_t write_pieces(const Survey *survey, Chunk *chunk, RefWriter *refs)
{
    uint32_t end = chunk->size;
    for (uint32_t i = survey->sources.count; i--;) {
        const Source *source = &survey->sources.items[i];
        uint64_t *image = chunk->words + end;
        end += piece_words(&source->piece);
        Piece *piece = piece_ending_at(chunk, end);
        *piece = source->piece;
        for (volatile uint64_t *bits = image + piece_image_words(piece); bits < (uint64_t *)piece; bits++)
            *bits = 0; // There is mostly one, so a call of memset is slower.
        uint32_t before = refs->count;
        if (piece->is_compiled)
            store_compiled(refs, piece, image, source->start);
        else
            store_interpreted(refs, piece, image, source->start);
        piece->ref_count = refs->count - before;
    }
    return refs->count;
}

// Replaces the array in a field of the StackChunk by a longer copy. The first has no room to spare, because
// there may be very many, and most never grow.
static bool lengthen(Thread *thread, Handle holder, uint32_t field, Class *class, uint32_t length)
{
    int32_t old_length = FIELD(Ref, *holder, field) ? array_length(FIELD(Ref, *holder, field)) : 0;
    Ref array =
        class ? allocate_array(thread, class, (int32_t)MIN(length + (uint32_t)old_length / 2, INT32_MAX)) : 0;
    if (!array)
        return false;
    Ref old = FIELD(Ref, *holder, field);
    if (old_length)
        array_try_copy(old, 0, array, 0, old_length);
    object_store_ref(*holder, field, array);
    return true;
}

static bool make_room(Thread *thread, Handle continuation, uint32_t size, uint32_t ref_count)
{
    Ref tail = GET(Ref, *continuation, Continuation, tail);
    bool lacks_words = !tail || size > (uint32_t)array_length(GET(Ref, tail, StackChunk, vm_words));
    bool lacks_refs = !tail || ref_count > (uint32_t)array_length(GET(Ref, tail, StackChunk, vm_refs));
    if (LIKELY(!lacks_words && !lacks_refs))
        return true;
    Handle holder = tail ? handle_new(thread, tail) : construct_instance(thread, CLASS_StackChunk);
    if (!holder ||
        (lacks_words &&
         !lengthen(thread, holder, OFFSET(StackChunk, vm_words), class_primitive_array(TYPE_LONG), size)) ||
        (lacks_refs && !lengthen(thread, holder, OFFSET(StackChunk, vm_refs),
                                 class_array_of(thread, known_classes[CLASS_Object]), ref_count)))
        return false;
    SET_REF(*continuation, Continuation, tail, *holder);
    return true;
}

// The references are only counted as they are written, so that is done again if they did not fit.
static Chunk *store(Thread *thread, const Entry *entry, const Survey *survey)
{
    enum { USUAL_REF_COUNT = 12 };
    Handle continuation = entry->base.continuation;
    uint32_t lock_count = entry->takes_locks_along ? thread->abi.lock_count : 0;
    const Chunk *old = continuation_chunk(*continuation);
    uint32_t size = (old ? old->size : 0) + survey->size, ref_count = 0;
    RefWriter refs = {.count = USUAL_REF_COUNT};
    Chunk *chunk = NULL;
    while (refs.count > refs.capacity) {
        if (!make_room(thread, continuation, sizeof *chunk / sizeof(uint64_t) + size, refs.count))
            return NULL;
        chunk = continuation_chunk(*continuation);
        Ref array = continuation_refs(*continuation);
        refs = (RefWriter){array, chunk->ref_count, (uint32_t)array_length(array)};
        ref_count = write_pieces(survey, chunk, &refs);
        for (uint32_t i = 0; i < lock_count; i++)
            write_ref(&refs, thread->abi.locks[i]);
    }
    VECTOR_EACH (source, survey->sources)
        if (source->piece.is_compiled)
            code_count_stored_frame(code_containing(*(uintptr_t *)source->start), 1);
    chunk->lock_count = (uint8_t)lock_count;
    set_size(*continuation, chunk, size, ref_count);
    return chunk;
}

// ---- Yielding ----

Pinned continuation_why_pinned(const Thread *thread)
{
    const Entry *entry = entry_of(thread);
    if (!entry)
        return PINNED_NOT;
    if (entry->pin_count)
        return PINNED_BY_REQUEST;
    if (thread->upcalls != entry->upcalls)
        return PINNED_BY_NATIVE_FRAME;
    bool has_locked = thread->abi.lock_count != entry->lock_count || thread->owned != entry->owned;
    return has_locked && !entry->takes_locks_along ? PINNED_BY_MONITOR : PINNED_NOT;
}

bool continuation_can_unmount(const Thread *thread)
{
    return entry_of(thread) && entry_of(thread)->takes_locks_along && !continuation_why_pinned(thread) &&
           virtual_thread_is_running(thread->abi.current);
}

bool continuation_pin(Thread *thread, int change)
{
    Entry *entry = entry_of(thread);
    if (entry && change < 0 && !entry->pin_count)
        return false;
    if (entry)
        entry->pin_count += change;
    return true;
}

// Returns only with OutOfMemoryError.
static void leave(Thread *thread, const Waiter *waiter, ResumePoint resume_point)
{
    Entry *entry = entry_of(thread);
    if (entry->takes_locks_along && thread->abi.lock_count)
        bias_give_up_held(thread);

    Source room[32]; // A usual survey fits here, and then takes nothing from malloc.
    Survey survey = {.sources = {room, 0, COUNT_OF(room)}};
    Frame *innermost = resume_point == RESUME_IN_CALLER ? thread->frame->caller : thread->frame;
    for (Frame *frame = innermost; frame != entry->base.frame; frame = frame->caller) {
        if (frame->method)
            survey_interpreted(&survey, frame);
        else
            survey_compiled(&survey, ((CompiledExit *)frame)->return_address);
    }
    Chunk *chunk = store(thread, entry, &survey);
    arena_free(&survey.arena);
    if (!chunk)
        return;
    chunk->resume_point = resume_point;
    chunk->waiter = waiter ? monitor_queue_unmounted(thread, waiter) : NULL;
    chunk->owned = entry->takes_locks_along ? monitors_unmount(thread) : NULL;
    siglongjmp(entry->on_yield, 1);
}

Pinned continuation_yield(Thread *thread)
{
    Pinned pinned = continuation_why_pinned(thread);
    if (!pinned)
        leave(thread, NULL, RESUME_IN_CALLER);
    return pinned;
}

// Without memory for its frames, the thread waits on its carrier.
static void unmount(Thread *thread, const Waiter *waiter, ResumePoint resume_point)
{
    if (!continuation_can_unmount(thread))
        return;
    leave(thread, waiter, resume_point);
    exception_take(thread);
}

// ---- Going on. There is no safepoint from the end of one piece to the start of the next. ----

// What the innermost stored frame is waiting for. An exception is in the thread.
typedef struct Outcome {
    Value value;
    BasicType type;
    bool ends_instruction;
} Outcome;

static Value run_interpreted(Thread *thread, const Piece *piece, const uint64_t *image, Outcome outcome)
{
    Method *method = low_address(piece->method);
    uint32_t locals = local_words(method);
    Frame *frame = interpreter_push_frame(thread, method, piece->bci, piece->size - locals, true);
    memcpy(frame->locals, image, locals * sizeof *image);
    memcpy(frame_operands(frame), image + locals, (piece->size - locals) * sizeof *image);
    if (outcome.ends_instruction && !thread_has_exception(thread))
        interpreter_finish_call(frame, outcome.type, outcome.value);
    return interpreter_resume(thread, frame);
}

static NOINLINE Value run_compiled(Thread *thread, const Piece *piece, uint64_t *image, Value result)
{
    Method *method = low_address(piece->method);
    code_count_stored_frame(code_containing(*image), -1);
    RegisterCall *call = REGISTER_CALL_NEW(piece->argument_count);
    register_call_add(call, false, result.bits);
    register_call_add(call, false, (uintptr_t)image);
    register_call_add(call, false, piece->size - 1);
    if (piece->argument_count)
        memcpy(call->stack, image + piece->size, piece->argument_count * sizeof *image);
    call->cursor.stack_words = piece->argument_count;
    const Frame *caller = thread->frame;
    register_call(thread, (uintptr_t)stub_continue_frames, method, call);
    if (thread->frame == caller)
        return (Value){.bits =
                           type_is_float(method->signature->result) ? call->floats[0] : call->integers[0]};

    // Code that took over a loop has deoptimized, and left its frames to whoever called it.
    Frame *outermost = thread->frame;
    while (outermost->caller != caller)
        outermost = outermost->caller;
    return interpreter_resume(thread, outermost);
}

static void run_pieces(Thread *thread, Handle continuation, Outcome outcome)
{
    for (Chunk *chunk; (chunk = continuation_chunk(*continuation))->size;) {
        Piece *piece = piece_ending_at(chunk, chunk->size);
        set_size(*continuation, chunk, chunk->size - piece_words(piece), chunk->ref_count - piece->ref_count);
        Ref *refs = ELEMENTS(Ref, continuation_refs(*continuation)) + chunk->ref_count;
        uint64_t *image = piece_refresh(piece, refs);
        memset(refs, 0, piece->ref_count * sizeof *refs);
        BasicType type = ((const Method *)low_address(piece->method))->signature->result;
        Value value = piece->is_compiled ? run_compiled(thread, piece, image, outcome.value)
                                         : run_interpreted(thread, piece, image, outcome);
        outcome = (Outcome){value, type, true};
    }
}

static void go_on(Thread *thread, Handle continuation)
{
    const Chunk *chunk = continuation_chunk(*continuation);
    Outcome outcome = {
        {0}, chunk->waiter ? TYPE_VOID : TYPE_INT, chunk->resume_point != RESUME_AT_INSTRUCTION};
    bool is_unnotified = false;
    if (chunk->waiter && !monitor_retry_unmounted(thread, chunk->waiter, &is_unnotified))
        return;
    chunk = continuation_chunk(*continuation);
    if (chunk->owned || chunk->lock_count) {
        Ref *locks = ELEMENTS(Ref, continuation_refs(*continuation)) + chunk->ref_count;
        monitors_mount(thread, chunk->owned, locks, chunk->lock_count);
        memset(locks, 0, chunk->lock_count * sizeof *locks);
    }
    if (is_unnotified)
        thread_throw_if_interrupted(thread, NULL);
    run_pieces(thread, continuation, outcome);
}

static void start(Thread *thread, Handle continuation)
{
    Method *enter = known_method(thread, METHOD_Continuation_enter);
    Slot *slot = slots_write(thread->frame->top, TYPE_REF, (Value){.ref = *continuation});
    slots_write(slot, TYPE_INT, (Value){0});
    uintptr_t code = enter->abi.entry;
    if (code == stub_interpreter_entry)
        hooks.interpret(thread, enter);
    else
        invoke_compiled(thread, enter, code, thread->frame->top);
}

static NOINLINE void run_until_yield(Thread *thread, Entry *entry)
{
    if (sigsetjmp(entry->on_yield, 0))
        return;
    if (continuation_chunk(*entry->base.continuation))
        go_on(thread, entry->base.continuation);
    else
        start(thread, entry->base.continuation);
}

void continuation_enter(Thread *thread, Handle continuation, bool is_virtual_thread)
{
    Entry entry;
    entry.base = (ContinuationEntry){thread->continuation, continuation, thread->frame};
    entry.upcalls = thread->upcalls;
    entry.lock_count = thread->abi.lock_count;
    entry.owned = thread->owned;
    entry.takes_locks_along = is_virtual_thread && jdk_release >= 25 && !entry.lock_count && !entry.owned;
    if (entry.takes_locks_along && !hooks.unmount)
        hooks.unmount = unmount;
    entry.pin_count = 0;
    uint32_t round_trips = thread->round_trips;
    Frame *carrier_frame = thread->carrier_frame;

    thread->continuation = &entry.base;
    thread->carrier_frame = is_virtual_thread ? entry.base.frame : carrier_frame;
    run_until_yield(thread, &entry);
    thread->continuation = entry.base.outer;
    thread->carrier_frame = carrier_frame;
    thread->round_trips = round_trips;
    thread->frame = entry.base.frame;
}

// ---- Looking ----

TraceFrames continuation_frames(Ref continuation)
{
    TraceFrames frames = {0};
    for (FrameWalk walk = walk_start_stored(&continuation); walk_next(&walk);)
        VECTOR_PUSH(NULL, frames, (TraceFrame){low_pointer(walk.method), walk.bci});
    return frames;
}
