// Loads, atomic operations, fences and the write barrier.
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

void emit_card_mark(Generator *gen, Operand field)
{
    if (field.base == NO_BASE) {
        // The index is a reference, so the card follows from it without decoding.
        emit(gen, X64_LEA, R11, operand_memory(field.index, field.number >> field.scale_log2));
        x64_shift(&gen->code, SHIFT_SHR, 0, R11, CARD_UNITS_LOG2);
    } else {
        emit(gen, X64_LEA | WIDE, R11, field);
        x64_shift(&gen->code, SHIFT_SHR, WIDE, R11, gen->machine.heap_shift + CARD_UNITS_LOG2);
    }
    emit_store(gen, TYPE_BYTE, operand_relocated(operand_memory(R11, 0), RELOCATE_CARDS, 0),
               operand_immediate(CARD_DIRTY));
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
    emit_barrier(gen, node, field);
}

unsigned take_expected_register(Generator *gen)
{
    registers_claim(gen, register_bit(RAX));
    return RAX;
}

MachineCondition emit_swap_if(Generator *gen, Operand field, UNUSED unsigned expected, unsigned replacement,
                              UNUSED Fence order)
{
    emit(gen, LOCKED | X64_CMPXCHG, replacement, field);
    return CC_E;
}

// The machine keeps all orders but that of a store before a load. A locked operation is cheaper than mfence.
void select_fence(Generator *gen, UNUSED IrRef ref, Fence fence)
{
    if (fence == FENCE_FULL)
        emit_arithmetic(gen, ALU_ADD, LOCKED, operand_memory(RSP, -64), operand_immediate(0));
}
