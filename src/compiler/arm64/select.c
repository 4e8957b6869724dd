// Which nodes fold into their users, calls, and frames.
#include "compiler/arm64/select.h"

bool user_can_fold(const Generator *gen, const IrNode *user, IrRef ref)
{
    if (is_comparison(user))
        return comparison_can_fold(gen, user, ref);
    return ir_has(node_of(gen, ref), OP_READS) ? masks_narrow_load(gen, user, ref)
                                               : arithmetic_can_fold(gen, user, ref);
}

// ---- Calls ----

void emit_direct_call(Generator *gen, RelocationKind kind, uint32_t target)
{
    code_relocate(&gen->code, kind, target);
    emit(gen, A_BL, 0, 0, 0);
    if (kind != RELOCATE_ROUTINE || target % WITHOUT_FLOATS != ROUTINE_DEOPTIMIZE) // That never returns.
        forget_addresses(gen);
}

void emit_indirect_call(Generator *gen)
{
    emit_load(gen, KIND_LONG, X16, operand_memory(METHOD_REGISTER, offsetof(MethodAbi, entry)));
    emit(gen, A_BLR, 0, X16, 0);
    forget_addresses(gen);
}

// ---- What the rest of the back end asks for ----

// Code without a frame calls nothing, and keeps its return address in the link register.
void target_emit_prologue(Generator *gen)
{
    if (!gen->frame_size)
        return;
    emit_with_immediate(gen, A_SUB | WIDE, STACK_REGISTER, STACK_REGISTER, gen->frame_size + 8);
    emit_store(gen, TYPE_LONG, operand_memory(STACK_REGISTER, (int32_t)gen->frame_size),
               operand_register(LINK_REGISTER));
}

void target_emit_epilogue(Generator *gen)
{
    if (gen->frame_size) {
        emit_load(gen, KIND_LONG, LINK_REGISTER, operand_memory(STACK_REGISTER, (int32_t)gen->frame_size));
        emit_with_immediate(gen, A_ADD | WIDE, STACK_REGISTER, STACK_REGISTER, gen->frame_size + 8);
    }
    emit(gen, A_RET, 0, 0, 0);
}

void target_emit_table_jump(Generator *gen, unsigned reg, int32_t first_key, Label table)
{
    if (first_key) {
        emit_with_immediate(gen, A_SUB, X17, reg, first_key);
        reg = X17;
    }
    code_relocate(&gen->code, RELOCATE_NEAR, table);
    emit(gen, A_ADR, X16, 0, 0);
    emit_load(gen, KIND_INT, X16, operand_indexed(X16, reg, 2, 0));
    emit(gen, A_BR, 0, X16, 0);
}

void target_emit_nop(Generator *gen)
{
    emit(gen, A_NOP, 0, 0, 0);
}
