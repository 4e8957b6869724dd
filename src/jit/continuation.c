// The frames are stored as pieces, innermost first: one interpreted frame, or a run of compiled frames that
// call each other. Compiled frames hold no address of the stack and no saved register, so they are copied as
// they are. The C frames between the pieces are not kept: a yield jumps past them, and continuing makes
// others that do the same. If C code that does more than that lies between, the continuation is pinned.
//
//   long[]     | Header | Piece ... | the offset of each reference in the images | images ...
//   Object[]   those references, the lock stack, and the mirrors of interpreted frames whose class could be unloaded
//
// Both are reused from one yield to the next. To the collector they are ordinary arrays.

#include "jit/continuation.h"

#include "interpreter/interpreter.h"
#include "jit/stubs.h"
#include "runtime/allocate.h"
#include "runtime/bias.h"
#include "runtime/blocking.h"
#include "runtime/code_heap.h"
#include "runtime/construct.h"
#include "runtime/exception.h"
#include "runtime/hooks.h"
#include "runtime/invoke.h"
#include "runtime/loader.h"
#include "runtime/virtual_thread.h"

#include <setjmp.h>

// More than the C frames take that continue one piece.
#define STACK_PER_PIECE (1 * KB)

typedef struct Piece {
    LowPointer method; // Of the outermost frame.
    uint32_t image; // Its offset in words. An interpreted frame's has the locals, the locked object and the
    uint32_t size; // operands. A run's starts with the innermost return address, and ends with the outermost.
    uint16_t bci;
    uint16_t argument_count : 15; // Of a run: the words of stack arguments that follow.
    uint16_t is_compiled : 1;
} Piece;

typedef struct Header {
    uint32_t piece_count, ref_count;
    uint32_t images; // Their offset in words.
    uint8_t lock_count;
    ResumePoint resume_point;
    Monitor *owned;
    Waiter *waiter; // If it cannot go on without a monitor.
    Piece pieces[];
} Header;

// Where a continuation runs. On the C stack.
typedef struct ContinuationEntry {
    struct ContinuationEntry *outer;
    Handle continuation;
    Frame *frame;
    const Monitor *owned;
    uint32_t upcalls, lock_count;
    bool takes_locks_along; // All that the thread holds are then the continuation's.
    uint32_t pin_count;
    sigjmp_buf on_yield;
} Entry;

static Ref chunk_of(Ref continuation)
{
    return GET(Ref, continuation, Continuation, tail);
}

static uint32_t *ref_offsets(Header *header)
{
    return (uint32_t *)(header->pieces + header->piece_count);
}

static uint64_t *image_of(Header *header, const Piece *piece)
{
    return (uint64_t *)header + header->images + piece->image;
}

static uint32_t local_words(const Method *method)
{
    return method->max_locals + 1U;
}

// ---- Yielding ----

// Addresses on the stacks, which stay right while the arrays are allocated.
typedef struct Survey {
    Arena arena;
    VECTOR(Piece) pieces;
    VECTOR(const void *) sources; // A Frame, or a run's first word.
    VECTOR(const Ref *) refs;
    VECTOR(uint32_t) offsets;
    VECTOR(const Class *) keepers;
    uint32_t size;
} Survey;

// Notes the reference that lies `offset` bytes into the current piece's image.
static void note_ref(Survey *survey, const Ref *place, size_t offset)
{
    if (!*place)
        return;
    VECTOR_PUSH(&survey->arena, survey->refs, place);
    VECTOR_PUSH(&survey->arena, survey->offsets, (uint32_t)(survey->size * sizeof(uint64_t) + offset));
}

static void add_piece(Survey *survey, const void *source, Piece piece)
{
    piece.image = survey->size;
    survey->size += piece.size + piece.argument_count;
    VECTOR_PUSH(&survey->arena, survey->pieces, piece);
    VECTOR_PUSH(&survey->arena, survey->sources, source);
}

static void survey_interpreted(Survey *survey, Frame *frame)
{
    const Method *method = frame->method;
    uint32_t locals = local_words(method), size = locals + (uint32_t)(frame->top - frame_operands(frame));
    for (uint32_t i = 0; i < size; i++)
        note_ref(survey, i < locals ? &frame->locals[i].ref : &frame_operands(frame)[i - locals].ref,
                 i * sizeof(Slot) + offsetof(Slot, ref));
    if (!method->holder->space->roots.permanent)
        VECTOR_PUSH(&survey->arena, survey->keepers, method->holder);
    add_piece(survey, frame,
              (Piece){low_pointer(method), .size = size, .bci = (uint16_t)(frame->pc - method->cells)});
}

static uint16_t stack_argument_count(const Code *code)
{
    const Signature *signature = code->method->signature;
    ArgumentCursor cursor = {.integers = code->method->argument_slots > signature->parameter_slots};
    for (uint32_t i = 0; code->entry_bci == BCI_METHOD_ENTRY && i < signature->parameter_count; i++)
        argument_next(&cursor, type_is_float(signature->parameters[i]));
    return (uint16_t)cursor.stack_words;
}

static void survey_compiled(Survey *survey, uintptr_t *first)
{
    const Code *outermost = NULL;
    uintptr_t *at = first;
    for (const Code *code; (code = code_containing(*at)); at = code_caller(code, at), outermost = code) {
        Site site = code_site(code, *at);
        for (size_t i = 0; i < site.ref_slot_bytes; i++) {
            for (unsigned mask = site.ref_slots[i]; mask; mask &= mask - 1) {
                const uintptr_t *word = at + 1 + 8 * i + __builtin_ctz(mask);
                note_ref(survey, (const Ref *)word, (size_t)(word - first) * sizeof *word);
            }
        }
    }
    if (outermost)
        add_piece(survey, first,
                  (Piece){low_pointer(outermost->method), .size = (uint32_t)(at + 1 - first),
                          .argument_count = stack_argument_count(outermost), .is_compiled = true});
}

static void count_stored_frames(uintptr_t *at, const Piece *piece, int change)
{
    for (const uintptr_t *last = at + piece->size - 1; at < last;) {
        Code *code = code_containing(*at);
        code_count_stored_frame(code, change);
        at = code_caller(code, at);
    }
}

// Gives the chunk an array of at least this length in the field.
static bool reserve(Thread *thread, Handle chunk, uint32_t field, Class *class, uint32_t length)
{
    Ref array = FIELD(Ref, *chunk, field);
    if (!class || (array && (uint32_t)array_length(array) >= length))
        return class;
    array = allocate_array(thread, class, (int32_t)length);
    if (array)
        object_store_ref(*chunk, field, array);
    return array;
}

static void store_images(const Survey *survey, Header *header)
{
    for (uint32_t i = 0; i < survey->pieces.count; i++) {
        const Piece *piece = &survey->pieces.items[i];
        uint64_t *image = image_of(header, piece);
        if (piece->is_compiled) {
            memcpy(image, survey->sources.items[i], (piece->size + piece->argument_count) * sizeof *image);
            count_stored_frames(image, piece, 1);
        } else {
            Frame *frame = (Frame *)survey->sources.items[i];
            uint32_t locals = local_words(frame->method);
            memcpy(image, frame->locals, locals * sizeof *image);
            memcpy(image + locals, frame_operands(frame), (piece->size - locals) * sizeof *image);
        }
    }
}

static Header *store(Thread *thread, const Entry *entry, const Survey *survey)
{
    uint32_t lock_count = entry->takes_locks_along ? thread->abi.lock_count : 0;
    Handle chunk = chunk_of(*entry->continuation) ? handle_new(thread, chunk_of(*entry->continuation))
                                                  : construct_instance(thread, CLASS_StackChunk);
    size_t table_size = survey->pieces.count * sizeof(Piece) + survey->refs.count * sizeof(uint32_t);
    uint32_t images = (uint32_t)(align_up(sizeof(Header) + table_size, sizeof(uint64_t)) / sizeof(uint64_t));
    if (!chunk ||
        !reserve(thread, chunk, OFFSET(StackChunk, vm_words), class_primitive_array(TYPE_LONG),
                 images + survey->size) ||
        !reserve(thread, chunk, OFFSET(StackChunk, vm_refs),
                 class_array_of(thread, known_classes[CLASS_Object]),
                 survey->refs.count + lock_count + survey->keepers.count))
        return NULL;

    Header *header = ELEMENTS(Header, GET(Ref, *chunk, StackChunk, vm_words));
    *header = (Header){survey->pieces.count, survey->refs.count, images, .lock_count = (uint8_t)lock_count};
    memcpy(header->pieces, survey->pieces.items, survey->pieces.count * sizeof(Piece));
    store_images(survey, header);
    Ref refs = GET(Ref, *chunk, StackChunk, vm_refs);
    int32_t count = 0;
    VECTOR_EACH (place, survey->refs) {
        ref_offsets(header)[count] = survey->offsets.items[count];
        array_store_ref(refs, count++, **place);
    }
    for (uint32_t i = 0; i < lock_count; i++)
        array_store_ref(refs, count++, thread->abi.locks[i]);
    VECTOR_EACH (keeper, survey->keepers)
        array_store_ref(refs, count++, class_mirror(*keeper));
    GET(int32_t, *chunk, StackChunk, bottom) = (int32_t)survey->size; // The JDK takes 0 for empty.
    SET_REF(*entry->continuation, Continuation, tail, *chunk);
    return header;
}

Pinned continuation_why_pinned(const Thread *thread)
{
    const Entry *entry = thread->continuation;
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
    return thread->continuation && thread->continuation->takes_locks_along && !continuation_why_pinned(thread) &&
           virtual_thread_is_running(thread->abi.current);
}

bool continuation_pin(Thread *thread, int change)
{
    Entry *entry = thread->continuation;
    if (entry && change < 0 && !entry->pin_count)
        return false;
    if (entry)
        entry->pin_count += change;
    return true;
}

// Returns only with OutOfMemoryError.
static void leave(Thread *thread, const Waiter *waiter, ResumePoint resume_point)
{
    Entry *entry = thread->continuation;
    if (entry->takes_locks_along && thread->abi.lock_count)
        bias_give_up_held(thread);

    // A usual survey fits here, and then takes nothing from malloc.
    uint64_t room[KB];
    Survey survey = {.arena = {.next = (char *)room, .end = (char *)(room + COUNT_OF(room))}};
    Frame *innermost = resume_point == RESUME_IN_CALLER ? thread->frame->caller : thread->frame;
    for (Frame *frame = innermost; frame != entry->frame; frame = frame->caller) {
        if (frame->method)
            survey_interpreted(&survey, frame);
        else
            survey_compiled(&survey, ((CompiledExit *)frame)->return_address);
    }
    Header *header = store(thread, entry, &survey);
    arena_free(&survey.arena);
    if (!header)
        return;
    header->resume_point = resume_point;
    header->waiter = waiter ? monitor_queue_unmounted(thread, waiter) : NULL;
    header->owned = entry->takes_locks_along ? monitors_unmount(thread) : NULL;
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

// ---- Continuing. There is no safepoint until every piece is back on the stacks. ----

typedef struct Thaw {
    Header *header;
    uint32_t pieces_left;
    bool checks_interrupt;
} Thaw;

static const Piece *next_piece(const Thaw *thaw)
{
    return thaw->pieces_left ? &thaw->header->pieces[thaw->pieces_left - 1] : NULL;
}

static Value continue_interpreted(Thread *thread, Thaw *thaw)
{
    Frame *outermost = NULL;
    const Piece *piece;
    for (; (piece = next_piece(thaw)) && !piece->is_compiled; thaw->pieces_left--) {
        Method *method = low_address(piece->method);
        uint32_t locals = local_words(method);
        const uint64_t *image = image_of(thaw->header, piece);
        Frame *frame = interpreter_push_frame(thread, method, piece->bci, piece->size - locals, !outermost);
        memcpy(frame->locals, image, locals * sizeof *image);
        memcpy(frame_operands(frame), image + locals, (piece->size - locals) * sizeof *image);
        outermost = outermost ? outermost : frame;
    }
    const Header *header = thaw->header;
    bool has_yielded = header->resume_point == RESUME_IN_CALLER && !header->waiter;
    BasicType type = piece ? ((const Method *)low_address(piece->method))->signature->result
                     : has_yielded ? TYPE_INT
                                   : TYPE_VOID;
    bool is_in_instruction = piece || header->resume_point != RESUME_AT_INSTRUCTION;
    Value result = continuation_go_on(thread, thaw);
    if (is_in_instruction && !thread_has_exception(thread))
        interpreter_finish_call(thread->frame, type, result);
    return interpreter_resume(thread, outermost);
}

static Value continue_compiled(Thread *thread, Thaw *thaw)
{
    const Piece *piece = next_piece(thaw);
    thaw->pieces_left--;
    Method *method = low_address(piece->method);
    uint64_t *image = image_of(thaw->header, piece);
    count_stored_frames(image, piece, -1);

    RegisterCall *call = REGISTER_CALL_NEW(piece->argument_count);
    register_call_add(call, false, (uintptr_t)thaw);
    register_call_add(call, false, (uintptr_t)image);
    register_call_add(call, false, piece->size - 1);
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

Value continuation_go_on(Thread *thread, Thaw *thaw)
{
    const Piece *piece = next_piece(thaw);
    if (piece)
        return piece->is_compiled ? continue_compiled(thread, thaw) : continue_interpreted(thread, thaw);
    if (thaw->checks_interrupt)
        thread_throw_if_interrupted(thread, NULL);
    return (Value){0};
}

static bool has_room_for(const Thread *thread, const Header *header)
{
    size_t stack = 0, slots = 0;
    for (const Piece *piece = header->pieces; piece < header->pieces + header->piece_count; piece++) {
        if (piece->is_compiled)
            stack += piece->size * sizeof(uint64_t) + STACK_PER_PIECE;
        else
            slots += piece->size + sizeof(Frame) / sizeof(Slot);
    }
    return (uintptr_t)__builtin_frame_address(0) - stack > thread->stack_overflow &&
           thread->frame->top + slots < thread->slots_limit;
}

static void restore(Thread *thread, Ref chunk)
{
    Header *header = ELEMENTS(Header, GET(Ref, chunk, StackChunk, vm_words));
    if (!has_room_for(thread, header)) {
        throw_stack_overflow(thread);
        return;
    }
    Thaw thaw = {header, header->piece_count, false};
    if (header->waiter && !monitor_retry_unmounted(thread, header->waiter, &thaw.checks_interrupt))
        return;
    Ref refs = GET(Ref, chunk, StackChunk, vm_refs);
    if (header->owned || header->lock_count)
        monitors_mount(thread, header->owned, ELEMENTS(Ref, refs) + header->ref_count, header->lock_count);
    char *images = (char *)((uint64_t *)header + header->images);
    for (uint32_t i = 0; i < header->ref_count; i++)
        *(Ref *)(images + ref_offsets(header)[i]) = ELEMENTS(Ref, refs)[i];
    memset(ELEMENTS(Ref, refs), 0, (size_t)array_length(refs) * sizeof(Ref));
    GET(int32_t, chunk, StackChunk, bottom) = 0;
    continuation_go_on(thread, &thaw);
}

static void start(Thread *thread, Handle continuation)
{
    Method *enter = known_method(thread, METHOD_Continuation_enter);
    Slot *slot = slots_write(thread->frame->top, TYPE_REF, (Value){.ref = *continuation});
    slots_write(slot, TYPE_INT, (Value){0});
    hooks.interpret(thread, enter);
}

static NOINLINE void run_until_yield(Thread *thread, Entry *entry)
{
    if (sigsetjmp(entry->on_yield, 0))
        return;
    if (chunk_of(*entry->continuation))
        restore(thread, chunk_of(*entry->continuation));
    else
        start(thread, entry->continuation);
}

void continuation_enter(Thread *thread, Handle continuation, bool is_virtual_thread)
{
    Entry entry;
    entry.outer = thread->continuation;
    entry.continuation = continuation;
    entry.frame = thread->frame;
    entry.upcalls = thread->upcalls;
    entry.lock_count = thread->abi.lock_count;
    entry.owned = thread->owned;
    entry.takes_locks_along = is_virtual_thread && jdk_release >= 25 && !entry.lock_count && !entry.owned;
    if (entry.takes_locks_along && !hooks.unmount)
        hooks.unmount = unmount;
    entry.pin_count = 0;
    uint32_t round_trips = thread->round_trips;
    Frame *carrier_frame = thread->carrier_frame;

    thread->continuation = &entry;
    thread->carrier_frame = is_virtual_thread ? entry.frame : carrier_frame;
    run_until_yield(thread, &entry);
    thread->continuation = entry.outer;
    thread->carrier_frame = carrier_frame;
    thread->round_trips = round_trips;
    thread->frame = entry.frame;
}

// ---- Looking ----

TraceFrames continuation_frames(Ref continuation)
{
    TraceFrames frames = {0};
    Ref chunk = chunk_of(continuation);
    Header *header = chunk && GET(int32_t, chunk, StackChunk, bottom)
                         ? ELEMENTS(Header, GET(Ref, chunk, StackChunk, vm_words))
                         : NULL;
    for (uint32_t i = 0; header && i < header->piece_count; i++) {
        const Piece *piece = &header->pieces[i];
        if (!piece->is_compiled) {
            VECTOR_PUSH(NULL, frames, (TraceFrame){piece->method, piece->bci});
            continue;
        }
        uintptr_t *at = image_of(header, piece);
        for (const Code *code; (code = code_containing(*at)); at = code_caller(code, at))
            for (uint32_t position = code_site(code, *at).position; position != POSITION_NONE;
                 position = code->sites.positions[position].caller)
                VECTOR_PUSH(NULL, frames,
                            (TraceFrame){low_pointer(code_method_at(code, position)),
                                         (int32_t)code->sites.positions[position].bci});
    }
    return frames;
}
