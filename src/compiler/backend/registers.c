// Register allocation within a block, and the frame's words.
//
// A value is stored only when it loses its register or a call comes, so a path without calls
// stores nothing, whatever the other paths do. A word is free again after the last position at
// which its value is live.
#include "compiler/backend/generator.h"

enum { HINT_CHAIN_LIMIT = 3 };

RegisterSet registers_for_kind(Kind kind)
{
    return kind_is_float(kind) ? TARGET_FLOAT_REGISTERS : TARGET_INTEGER_REGISTERS;
}

Location value_location(const Generator *gen, IrRef ref)
{
    const LiveValue *value = value_of(gen, ref);
    if (value->reg != NO_REGISTER)
        return value->reg;
    ASSERT(value->is_constant || value->word != NO_WORD);
    return value->is_constant ? LOCATION_CONSTANT : location_of_word(value->word);
}

void emit_move(Generator *gen, Move move)
{
    if (UNLIKELY(gen->checker))
        check_move(gen, move);
    target_emit_move(gen, move);
}

void emit_pending_moves(Generator *gen)
{
    if (!gen->moves.pending.count)
        return;
    moves_order(&gen->moves);
    VECTOR_EACH (move, gen->moves.ordered)
        emit_move(gen, *move);
}

// ---- The frame ----

// Each new word is taken until the position `end`.
static void grow_frame(Generator *gen, uint32_t words, uint32_t end)
{
    while (gen->word_ends.count < words)
        VECTOR_PUSH(gen->arena, gen->word_ends, end);
    while (8 * gen->ref_words.count < words)
        VECTOR_PUSH(gen->arena, gen->ref_words, 0);
}

static uint32_t find_free_word(Generator *gen)
{
    uint32_t word = gen->outgoing_words;
    while (word < gen->word_ends.count && gen->word_ends.items[word] >= gen->step_start)
        word++;
    grow_frame(gen, word + 1, 0);
    return word;
}

// The words of a vector never hold anything else, so the first one can stand for them all in moves.
static uint32_t reserve_vector_slot(Generator *gen, uint32_t end)
{
    VECTOR_EACH (slot, gen->vector_slots) {
        if (slot->end < gen->step_start) {
            slot->end = end;
            return slot->word;
        }
    }
    uint32_t word = MAX(gen->word_ends.count, gen->outgoing_words);
    grow_frame(gen, word + machine_vector_size(&gen->machine) / 8, POSITION_NEVER);
    VECTOR_PUSH(gen->arena, gen->vector_slots, (VectorSlot){word, end});
    return word;
}

void frame_reserve_word(Generator *gen, IrRef ref, uint32_t wish)
{
    LiveValue *value = value_of(gen, ref);
    if (value->word != NO_WORD)
        return;
    if (UNLIKELY(value->kind == KIND_VECTOR)) {
        value->word = reserve_vector_slot(gen, MAX(value->end, gen->position));
        return;
    }
    if (wish == NO_WORD)
        wish = value_of(gen, value->phi)->word;
    value->word =
        wish != NO_WORD && gen->word_ends.items[wish] < gen->step_start ? wish : find_free_word(gen);
    gen->word_ends.items[value->word] = MAX(value->end, gen->position);
}

void frame_note_stored(Generator *gen, const LiveValue *value)
{
    gen->ref_words.items[value->word / 8] |= (uint8_t)((value->kind == KIND_REF) << value->word % 8);
}

// ---- Holding and releasing ----

void registers_assign(Generator *gen, IrRef ref, unsigned reg, bool is_dirty)
{
    Allocation *allocation = &gen->allocation;
    ASSERT(!(allocation->occupied & register_bit(reg)));
    allocation->holds[reg] = ref;
    allocation->occupied |= register_bit(reg);
    allocation->dirty |= is_dirty ? register_bit(reg) : 0;
    value_of(gen, ref)->reg = (uint8_t)reg;
}

static void vacate(Generator *gen, unsigned reg)
{
    value_of(gen, gen->allocation.holds[reg])->reg = NO_REGISTER;
    gen->allocation.occupied &= ~register_bit(reg);
    gen->allocation.dirty &= ~register_bit(reg);
}

void registers_save(Generator *gen, RegisterSet registers)
{
    EACH_REGISTER (reg, registers & gen->allocation.dirty) {
        IrRef ref = gen->allocation.holds[reg];
        const LiveValue *value = value_of(gen, ref);
        frame_reserve_word(gen, ref, NO_WORD);
        frame_note_stored(gen, value);
        emit_move(gen, (Move){location_of_word(value->word), reg, ref, value->kind});
    }
    gen->allocation.dirty &= ~registers;
}

static void spill(Generator *gen, unsigned reg)
{
    registers_save(gen, register_bit(reg));
    vacate(gen, reg);
}

// Marks the values whose last touch is at or before `position`.
static void mark_dying(Generator *gen, uint32_t position)
{
    while (gen->touches.items[gen->dying - 1].position <= position)
        value_of(gen, gen->touches.items[--gen->dying].value)->is_dying = true;
}

static void release_dying(Generator *gen)
{
    while (gen->touches.count > gen->dying) {
        LiveValue *value = value_of(gen, VECTOR_POP(gen->touches).value);
        value->is_dying = false;
        if (value->reg != NO_REGISTER)
            vacate(gen, value->reg);
        if (value->word != NO_WORD)
            gen->ref_words.items[value->word / 8] &= (uint8_t)~(1 << value->word % 8);
    }
}

static RegisterSet dying_registers(const Generator *gen)
{
    RegisterSet registers = 0;
    for (uint32_t i = gen->dying; i < gen->touches.count; i++) {
        unsigned reg = value_of(gen, gen->touches.items[i].value)->reg;
        registers |= reg == NO_REGISTER ? 0 : register_bit(reg);
    }
    return registers;
}

void registers_begin_node(Generator *gen)
{
    mark_dying(gen, gen->position);
}

void registers_end_step(Generator *gen, IrRef ref)
{
    mark_dying(gen, gen->position + 1);
    release_dying(gen);
    if (gen->result != NO_REGISTER) {
        if (UNLIKELY(gen->checker))
            check_define(gen, gen->result, ref);
        if (value_of(gen, ref)->use_count)
            registers_assign(gen, ref, gen->result, true);
    }
    gen->result = NO_REGISTER;
    gen->locked = 0;
    gen->folded = IR_NONE;
    gen->step_start = gen->position + 2;
}

// ---- Choosing ----

static bool outlives_leaf_call(Generator *gen, const LiveValue *value)
{
    uint32_t call = next_call_position(gen);
    return call < value->end && call < next_position(gen, &gen->java_calls);
}

unsigned registers_choose(Generator *gen, IrRef ref, RegisterSet available)
{
    // The phis that the value flows into have the first say, once they have registers or hints.
    LiveValue *value = value_of(gen, ref), *wisher = value;
    unsigned hint = value->hint;
    if (available & LEAF_PRESERVED_REGISTERS && outlives_leaf_call(gen, value))
        available &= LEAF_PRESERVED_REGISTERS;
    for (unsigned i = 0; i < HINT_CHAIN_LIMIT && wisher->phi; i++) {
        wisher = value_of(gen, wisher->phi);
        if (wisher->home != NO_REGISTER) {
            hint = wisher->home;
            break;
        }
        if (hint == NO_REGISTER)
            hint = wisher->hint;
    }
    if (hint != NO_REGISTER && available & register_bit(hint))
        return hint;

    if (available & ~gen->loop_registers)
        available &= ~gen->loop_registers;
    if (available & TARGET_PREFERRED_REGISTERS)
        available &= TARGET_PREFERRED_REGISTERS;
    unsigned reg = (unsigned)__builtin_ctzll(available);
    if (value->phi && value_of(gen, value->phi)->hint == NO_REGISTER)
        value_of(gen, value->phi)->hint = (uint8_t)reg;
    return reg;
}

// How long it is until the value is wanted. What an earlier part of the loop has used, and the loop
// does not define, is wanted again in the next iteration, before anything that follows the loop.
static uint32_t distance_to_use(Generator *gen, IrRef ref)
{
    uint32_t next = value_next_use(gen, ref);
    IrBlockId header = gen->blocks[gen->block].loop;
    const Block *loop = &gen->blocks[header];
    if (!header || next < loop->loop_end)
        return next;
    const LiveValue *value = value_of(gen, ref);
    if (value->last_use >= loop->start && gen->blocks[node_of(gen, ref)->block].start < loop->start)
        return loop->loop_end + value->last_use - loop->start;
    return next == POSITION_NEVER ? next : next + loop->loop_end;
}

static unsigned evict(Generator *gen, RegisterSet candidates)
{
    CHECK(candidates);
    unsigned victim = 0;
    uint64_t best = 0;
    EACH_REGISTER (reg, candidates) {
        bool is_clean = !(gen->allocation.dirty & register_bit(reg));
        uint64_t score = (uint64_t)distance_to_use(gen, gen->allocation.holds[reg]) << 1 | is_clean;
        if (score >= best) {
            best = score;
            victim = reg;
        }
    }
    spill(gen, victim);
    return victim;
}

static RegisterSet free_registers(const Generator *gen, Kind kind)
{
    return registers_for_kind(kind) & ~gen->allocation.occupied & ~gen->locked;
}

// Empties and locks a register, by the hints of `ref` if that is not IR_NONE.
static unsigned take(Generator *gen, IrRef ref, Kind kind)
{
    RegisterSet available = free_registers(gen, kind);
    unsigned reg = available ? registers_choose(gen, ref, available)
                             : evict(gen, registers_for_kind(kind) & ~gen->locked);
    gen->locked |= register_bit(reg);
    if (UNLIKELY(gen->checker))
        check_clobber(gen, register_bit(reg));
    return reg;
}

// ---- Operands and results ----

unsigned registers_take_temporary(Generator *gen, Kind kind)
{
    return take(gen, IR_NONE, kind);
}

void registers_copy(Generator *gen, unsigned reg, IrRef ref)
{
    Location from = value_location(gen, ref);
    if (from != reg)
        emit_move(gen, (Move){reg, from, ref, value_of(gen, ref)->kind});
}

unsigned registers_use(Generator *gen, IrRef ref)
{
    const LiveValue *value = value_of(gen, ref);
    unsigned reg = value->reg;
    if (reg == NO_REGISTER) {
        reg = take(gen, value->is_constant ? IR_NONE : ref, value->kind);
        registers_copy(gen, reg, ref);
        if (!value->is_constant)
            registers_assign(gen, ref, reg, false);
    }
    gen->locked |= register_bit(reg);
    if (UNLIKELY(gen->checker))
        check_use(gen, reg, ref);
    return reg;
}

// Whether a value that is in memory is better loaded than used from there.
static bool is_worth_loading(Generator *gen, IrRef ref)
{
    const LiveValue *value = value_of(gen, ref);
    if (value->is_dying || !free_registers(gen, value->kind))
        return false;
    value_next_use(gen, ref);
    return gen->uses.items[gen->uses.items[value->next_use].next].item < next_call_position(gen);
}

Location registers_use_anywhere(Generator *gen, IrRef ref)
{
    const LiveValue *value = value_of(gen, ref);
    if (value->reg != NO_REGISTER || value->is_constant || is_worth_loading(gen, ref))
        return registers_use(gen, ref);
    if (UNLIKELY(gen->checker))
        check_use(gen, value_location(gen, ref), ref);
    return value_location(gen, ref);
}

static void relocate(Generator *gen, unsigned reg, RegisterSet available)
{
    IrRef ref = gen->allocation.holds[reg];
    unsigned refuge = registers_choose(gen, ref, available);
    bool is_dirty = gen->allocation.dirty & register_bit(reg);
    registers_copy(gen, refuge, ref);
    vacate(gen, reg);
    registers_assign(gen, ref, refuge, is_dirty);
}

void registers_claim(Generator *gen, RegisterSet registers)
{
    ASSERT(!(gen->locked & registers));
    gen->locked |= registers;
    EACH_REGISTER (reg, registers & gen->allocation.occupied) {
        IrRef ref = gen->allocation.holds[reg];
        RegisterSet available = free_registers(gen, value_of(gen, ref)->kind);
        if (available)
            relocate(gen, reg, available);
        else
            spill(gen, reg);
    }
    if (UNLIKELY(gen->checker))
        check_clobber(gen, registers);
}

void registers_define_as(Generator *gen, unsigned reg)
{
    gen->result = (uint8_t)reg;
    gen->locked |= register_bit(reg);
}

void registers_define_early(Generator *gen, IrRef ref, unsigned reg)
{
    if (UNLIKELY(gen->checker))
        check_define(gen, reg, ref);
    registers_assign(gen, ref, reg, true);
}

unsigned registers_define(Generator *gen, IrRef ref)
{
    registers_define_as(gen, take(gen, ref, value_of(gen, ref)->kind));
    return gen->result;
}

unsigned registers_define_last(Generator *gen, IrRef ref)
{
    const LiveValue *value = value_of(gen, ref);
    RegisterSet candidates = registers_for_kind(value->kind);
    RegisterSet dying = candidates & dying_registers(gen);
    RegisterSet available = dying | (candidates & ~gen->allocation.occupied);
    if (!available)
        return registers_define(gen, ref);
    bool has_wish = value->hint != NO_REGISTER || value->phi;
    registers_define_as(gen, registers_choose(gen, ref, dying && !has_wish ? dying : available));
    return gen->result;
}

unsigned registers_define_from(Generator *gen, IrRef ref, IrRef operand)
{
    const LiveValue *value = value_of(gen, operand);
    if (value->reg != NO_REGISTER || (!value->is_constant && is_worth_loading(gen, operand))) {
        unsigned reg = registers_use(gen, operand);
        if (value->is_dying) {
            registers_define_as(gen, reg);
            return reg;
        }
    }
    registers_copy(gen, registers_define(gen, ref), operand);
    return gen->result;
}

void registers_prepare_call(Generator *gen, const IrNode *call, RegisterSet preserved)
{
    RegisterSet survivors = gen->allocation.occupied & ~preserved & ~dying_registers(gen);
    EACH_REGISTER (reg, preserved ? survivors & TARGET_INTEGER_REGISTERS : 0) {
        RegisterSet refuges = preserved & ~gen->allocation.occupied;
        if (refuges && value_next_use(gen, gen->allocation.holds[reg]) < next_position(gen, &gen->java_calls))
            relocate(gen, reg, refuges);
    }
    registers_save(gen, survivors);
    ArgumentCursor cursor = {0};
    for (uint32_t i = 0; i < call->operand_count; i++) {
        IrRef ref = operand_of(gen, call, i);
        Kind kind = value_of(gen, ref)->kind;
        Location to = i == 0 && call->op == IR_CALL ? METHOD_REGISTER : argument_location(&cursor, kind);
        moves_add(&gen->moves, (Move){to, value_location(gen, ref), ref, kind});
    }
    emit_pending_moves(gen);
    release_dying(gen);
    EACH_REGISTER (reg, gen->allocation.occupied & ~preserved)
        vacate(gen, reg);
    if (UNLIKELY(gen->checker))
        check_clobber(gen, ~preserved);
}
