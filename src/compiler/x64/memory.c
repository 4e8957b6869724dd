// Loads, stores and atomic operations, with the write barrier.
#include "compiler/x64/select.h"

void select_load(Generator *gen, IrRef ref, const IrNode *node)
{
    Operand from = access_operand(gen, node);
    unsigned reg = registers_define_last(gen, ref);
    switch (access_type(node)) {
    case TYPE_BOOLEAN: emit(gen, X64_MOVZX_BYTE, reg, from); break;
    case TYPE_BYTE: emit(gen, X64_MOVSX_BYTE, reg, from); break;
    case TYPE_CHAR: emit(gen, X64_MOVZX_SHORT, reg, from); break;
    case TYPE_SHORT: emit(gen, X64_MOVSX_SHORT, reg, from); break;
    default: emit_load(gen, node->kind, reg, from); break;
    }
}

void select_address(Generator *gen, IrRef ref, const IrNode *node)
{
    Operand start = field_operand(gen, registers_use(gen, operand_of(gen, node, 0)), 0);
    emit(gen, X64_LEA | WIDE, registers_define_last(gen, ref), start);
}

static bool needs_barrier(const Generator *gen, const IrNode *node, IrRef value)
{
    return node->detail == TYPE_REF && node->op != IR_STORE_THREAD && !(node->flags & IR_NO_BARRIER) &&
           !is_number(gen, value, 0);
}

static void mark_card(Generator *gen, Operand field)
{
    if (field.base == NO_BASE) {
        // The index is a reference, so the card follows from it without decoding.
        emit(gen, X64_LEA, R11, x64_memory(field.index, field.number >> field.scale_log2));
        x64_shift(&gen->code, SHIFT_SHR, 0, R11, CARD_UNITS_LOG2);
    } else {
        emit(gen, X64_LEA | WIDE, R11, field);
        x64_shift(&gen->code, SHIFT_SHR, WIDE, R11, gen->machine.heap_shift + CARD_UNITS_LOG2);
    }
    emit_store(gen, TYPE_BYTE, x64_relocated(x64_memory(R11, 0), RELOCATE_CARDS, 0),
               x64_immediate(CARD_DIRTY));
}

void select_store(Generator *gen, const IrNode *node)
{
    IrRef value = operand_of(gen, node, node->operand_count - 1);
    Operand from = use_register_or_immediate(gen, value);
    Operand to = access_operand(gen, node);
    emit_store(gen, node->detail, to, from);
    if (needs_barrier(gen, node, value))
        mark_card(gen, to);
}

void select_atomic(Generator *gen, IrRef ref, const IrNode *node)
{
    IrRef value = operand_of(gen, node, node->operand_count - 1);
    Opcode width = width_of(node->kind);
    Operand field;
    if (node->op == IR_EXCHANGE_IF) {
        registers_claim(gen, register_bit(RAX));
        registers_copy(gen, RAX, operand_of(gen, node, 2));
        registers_define_as(gen, RAX);
        unsigned reg = registers_use(gen, value);
        field = access_operand(gen, node);
        emit(gen, LOCKED | X64_CMPXCHG | width, reg, field);
    } else {
        unsigned reg = registers_define(gen, ref);
        registers_copy(gen, reg, value);
        field = access_operand(gen, node);
        emit(gen, (node->op == IR_EXCHANGE ? X64_XCHG : LOCKED | X64_XADD) | width, reg, field);
    }
    if (needs_barrier(gen, node, value))
        mark_card(gen, field);
}
