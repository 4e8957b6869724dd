#include "runtime/frame.h"

#include "base/map.h"
#include "base/vector.h"
#include "classfile/unset_locals.h"
#include "runtime/code_heap.h"
#include "runtime/loader.h"
#include "runtime/stored_frames.h"

static VECTOR(Ref) pinned;

void frames_init(Thread *thread, void *memory, size_t size)
{
    Frame *end = memory;
    *end = (Frame){.top = frame_operands(end)};
    thread->frame = end;
    thread->slots_limit = (Slot *)((char *)memory + size - FRAME_RESERVE);
}

FrameWalk walk_start(const Thread *thread)
{
    return (FrameWalk){.record = thread->frame,
                       .end = thread->carrier_frame,
                       .position = POSITION_NONE,
                       .entry = thread->continuation};
}

FrameWalk walk_start_carrier(const Thread *thread)
{
    if (!thread->carrier_frame)
        return walk_start(thread);
    const ContinuationEntry *entry = thread->continuation;
    while (entry->frame != thread->carrier_frame)
        entry = entry->outer;
    return (FrameWalk){.record = entry->frame, .position = POSITION_NONE, .entry = entry->outer};
}

static void begin_stored(FrameWalk *walk, Handle continuation)
{
    const Chunk *chunk = continuation_chunk(*continuation);
    walk->stored.continuation = continuation;
    walk->stored.end = chunk ? chunk->size : 0;
    walk->stored.ref_end = chunk ? chunk->ref_count : 0;
    walk->stored.has_started = false;
}

FrameWalk walk_start_stored(Handle continuation)
{
    FrameWalk walk = {.position = POSITION_NONE, .has_started = true};
    begin_stored(&walk, continuation);
    return walk;
}

static bool enter_compiled_frame(FrameWalk *walk, uintptr_t *return_address, uint64_t *registers)
{
    walk->return_address = return_address;
    walk->registers = registers;
    walk->code = code_containing(*return_address);
    return walk->code != NULL;
}

// Steps to the next frame that has memory of its own: a record, or else the frame of `code`.
static bool walk_next_real(FrameWalk *walk)
{
    if (walk->code && enter_compiled_frame(walk, code_caller(walk->code, walk->return_address), NULL))
        return true;
    if (walk->has_started && walk->record->caller)
        walk->record = walk->record->caller;
    walk->has_started = true;
    for (; walk->record->caller; walk->record = walk->record->caller) {
        const CompiledExit *exit = (CompiledExit *)walk->record;
        if (walk->record->method || enter_compiled_frame(walk, exit->return_address, exit->registers))
            return true;
    }
    return false;
}

static Site current_site(const FrameWalk *walk)
{
    return code_site(walk->code, *walk->return_address);
}

static Piece *current_piece(const FrameWalk *walk)
{
    return piece_ending_at(continuation_chunk(*walk->stored.continuation), walk->stored.end);
}

static bool walk_next_stored(FrameWalk *walk)
{
    if (walk->stored.has_started) {
        const Piece *piece = current_piece(walk);
        walk->stored.ref_end -= piece->ref_count;
        walk->stored.end -= piece_words(piece);
    }
    walk->stored.has_started = true;
    walk->code = NULL;
    if (!walk->stored.end) {
        walk->stored.continuation = NULL;
        return false;
    }
    Piece *piece = current_piece(walk);
    walk->method = low_address(piece->method);
    walk->bci = piece->bci;
    if (piece->is_compiled)
        enter_compiled_frame(walk, piece_image(piece), NULL);
    return true;
}

// Steps to the next frame that is not inlined. Sets `method` and `bci` unless it is compiled.
static bool walk_next_whole(FrameWalk *walk)
{
    if (LIKELY(!walk->stored.continuation)) {
        if ((walk->has_started && walk->record == walk->end) || !walk_next_real(walk))
            return false;
        if (walk->entry && walk->record == walk->entry->frame) {
            begin_stored(walk, walk->entry->continuation);
            walk->entry = walk->entry->outer;
        }
    }
    if (UNLIKELY(walk->stored.continuation) && walk_next_stored(walk))
        return true;
    const Frame *frame = walk->record;
    if (frame == walk->end)
        return false;
    if (!walk->code) {
        walk->method = frame->method;
        walk->bci = frame->pc ? (int32_t)(frame->pc - frame->method->cells) : -1;
    }
    return true;
}

bool walk_next(FrameWalk *walk)
{
    walk->inlining_depth++;
    if (walk->position == POSITION_NONE) {
        if (!walk_next_whole(walk))
            return false;
        if (!walk->code)
            return true;
        walk->position = code_position(walk->code, *walk->return_address);
        walk->inlining_depth = 0;
    }
    Position position = walk->code->sites.positions[walk->position];
    walk->method = code_method_at(walk->code, walk->position);
    walk->bci = (int32_t)position.bci;
    walk->position = position.caller;
    return true;
}

uint64_t compiled_frame_value(const Code *code, const uintptr_t *return_address, const uint64_t *registers,
                              StateValue value)
{
    switch (value.place) {
    case PLACE_REGISTER: return registers[value.where];
    case PLACE_STACK: return return_address[1 + value.where];
    case PLACE_OBJECT: return *(Ref *)low_address(code->symbols[value.where]);
    default: return value.where;
    }
}

// Null unless the code has allocated it.
static Ref real_object(const FrameWalk *walk, uint64_t name)
{
    const uint8_t *cursor = current_site(walk).state;
    bool is_wanted = false;
    for (uint32_t left = state_read_frame(&cursor).value_count; left > 0; left--) {
        StateValue part = state_read_value(&cursor);
        if (part.slot == PART_NAME)
            is_wanted = part.where == name;
        else if (is_wanted && part.slot == PART_OTHER)
            return (Ref)compiled_frame_value(walk->code, walk->return_address, walk->registers, part);
    }
    return 0;
}

static Ref compiled_local(const FrameWalk *walk, unsigned index)
{
    Site site = current_site(walk);
    const uint8_t *cursor = site.state;
    for (uint32_t skipped = site.has_objects + walk->inlining_depth; skipped > 0; skipped--)
        state_skip_frame(&cursor);
    for (uint32_t left = state_read_frame(&cursor).value_count; left > 0; left--) {
        StateValue value = state_read_value(&cursor);
        if (value.slot != index)
            continue;
        return value.place == PLACE_VIRTUAL
                   ? real_object(walk, value.where)
                   : (Ref)compiled_frame_value(walk->code, walk->return_address, walk->registers, value);
    }
    return 0;
}

Ref walk_local(const FrameWalk *walk, unsigned index)
{
    if (!walk->stored.continuation)
        return walk->code ? compiled_local(walk, index) : walk->record->locals[index].ref;
    Piece *piece = current_piece(walk);
    const Ref *refs = ELEMENTS(Ref, continuation_refs(*walk->stored.continuation));
    FrameWalk moved = *walk;
    moved.return_address = piece_refresh(piece, refs + walk->stored.ref_end - piece->ref_count);
    return walk->code ? compiled_local(&moved, index) : *piece_ref_in(piece, moved.return_address + index);
}

static void visit_slots(RefVisitor *visitor, Slot *slot, const Slot *end)
{
    for (; slot < end; slot++)
        visit_root(visitor, &slot->ref);
}

static void visit_words(RefVisitor *visitor, uint64_t *words, uint32_t mask)
{
    for (; mask; mask &= mask - 1)
        visit_root(visitor, (Ref *)&words[__builtin_ctz(mask)]);
}

void frames_visit_roots(Thread *thread, RefVisitor *visitor)
{
    for (FrameWalk walk = walk_start(thread); walk_next_real(&walk);) {
        if (walk.code) {
            Site site = current_site(&walk);
            visit_words(visitor, walk.registers, site.ref_registers);
            for (size_t i = 0; i < site.ref_slot_bytes; i++)
                visit_words(visitor, walk.return_address + 1 + 8 * i, site.ref_slots[i]);
        } else if (walk.record->locals) {
            visit_slots(visitor, walk.record->locals, (Slot *)walk.record);
            visit_slots(visitor, frame_operands(walk.record), walk.record->top);
        }
    }
}

// `known` holds the answers by instruction, as many frames of a deep stack are alike.
static bool clear_unset_locals(Frame *frame, Map *known)
{
    const Method *method = frame->method;
    uintptr_t unset = (uintptr_t)map_get(known, (uintptr_t)frame->pc);
    if (!unset) {
        unset = unset_locals_at(method->info, method->argument_slots, (uint32_t)(frame->pc - method->cells));
        if (unset)
            map_put(known, (uintptr_t)frame->pc, (void *)unset);
    }
    bool has_cleared = false;
    for (unsigned i = 0; i < MIN(method->max_locals, UNSET_LOCALS_LIMIT); i++) {
        if (unset >> i & 1 && frame->locals[i].ref) {
            frame->locals[i].ref = 0;
            has_cleared = true;
        }
    }
    return has_cleared;
}

bool frames_clear_unset_locals(void)
{
    bool has_cleared = false;
    Map known = {0};
    for (const Thread *thread = world_first_thread(); thread; thread = thread->next)
        for (Frame *frame = thread->frame; frame; frame = frame->caller)
            if (frame->method && frame->pc)
                has_cleared |= clear_unset_locals(frame, &known);
    map_free(&known);
    return has_cleared;
}

static void pin(Ref object)
{
    if (!pinned.count || VECTOR_LAST(pinned) != object)
        VECTOR_PUSH(NULL, pinned, object);
}

static void pin_code(Code *code)
{
    if (code->active_in == code_epoch)
        return;
    code->active_in = code_epoch;
    for (uint32_t i = 0; i < code->root_count; i++)
        pin(*(Ref *)low_address(code->roots[i]));
}

static void pin_frame(const FrameWalk *walk)
{
    if (walk->code)
        pin_code(walk->code);
    else if (!walk->record->method->holder->space->roots.permanent)
        pin(class_mirror(walk->record->method->holder));
}

void frames_pin_running_code(void)
{
    code_epoch++;
    pinned.count = 0;
    code_find_stored(pin_code);
    for (const Thread *thread = world_first_thread(); thread; thread = thread->next)
        for (FrameWalk walk = walk_start(thread); walk_next_real(&walk);)
            pin_frame(&walk);
}

void frames_visit_pinned(RefVisitor *visitor)
{
    if (pinned.count)
        visitor->visit(visitor, pinned.items, pinned.count);
}
