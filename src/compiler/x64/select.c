// Which nodes fold into their users, calls, and frames.
#include "compiler/x64/select.h"

// ---- Leaving work to the next node ----

static bool takes_memory_operand(const Generator *gen, const IrNode *user, IrRef load)
{
    switch (user->op) {
    case IR_ADD:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        if (operand_of(gen, user, 0) == load)
            return !value_of(gen, operand_of(gen, user, 1))->is_constant;
        return operand_of(gen, user, 1) == load && !value_of(gen, operand_of(gen, user, 0))->is_constant;
    case IR_DIV: return kind_is_float(user->kind) && operand_of(gen, user, 1) == load;
    case IR_SUB: return operand_of(gen, user, 1) == load;
    case IR_CONVERT: return operand_of(gen, user, 0) == load && kind_of(gen, load) == KIND_INT;
    default: return false;
    }
}

bool user_can_fold(const Generator *gen, const IrNode *user, IrRef ref)
{
    const IrNode *node = node_of(gen, ref);
    if (is_comparison(user))
        return comparison_can_fold(gen, user, ref);
    if (node->op == IR_AND || node->op == IR_OVERFLOWS)
        return false;
    return type_size_log2(access_type(node)) >= 2 ? takes_memory_operand(gen, user, ref)
                                                  : masks_narrow_load(gen, user, ref);
}

const bool machine_has_wide_immediates = true;

bool machine_loads_constant(UNUSED const IrGraph *graph, UNUSED const IrNode *node, UNUSED uint32_t index)
{
    return false;
}

// ---- Calls and jumps ----

void emit_direct_call(Generator *gen, RelocationKind kind, uint32_t target)
{
    x64_call(&gen->code, kind, target);
}

// Pads an indirect call, so that it ends at least PATCH_SIZE bytes after any earlier one.
void emit_indirect_call(Generator *gen)
{
    enum { CALL_SIZE = 2 };
    CodeBuffer *code = &gen->code;
    uint32_t previous = code_fragment(code, code->open)->start;
    if (code->sites.count)
        previous = MAX(previous, VECTOR_LAST(code->sites).key);
    while (code->bytes.count + CALL_SIZE < previous + PATCH_SIZE)
        target_emit_nop(gen);
    emit(gen, X64_STEP, STEP_CALL, operand_memory(METHOD_REGISTER, offsetof(MethodAbi, entry)));
}

void emit_table_jump(Generator *gen, unsigned key, int32_t first_key, Label table)
{
    if (first_key) {
        emit(gen, X64_LEA, R11, operand_memory(key, (int32_t)-(uint32_t)first_key));
        key = R11;
    }
    emit_load(gen, KIND_INT, R11,
              operand_relocated(operand_indexed(NO_BASE, key, 2, 0), RELOCATE_SELF, table));
    emit(gen, X64_STEP, STEP_JMP, operand_register(R11));
}

// ---- What the rest of the back end asks for ----

void target_emit_prologue(Generator *gen)
{
    if (gen->frame_size)
        emit_arithmetic(gen, ALU_SUB, WIDE, operand_register(RSP),
                        operand_immediate((int32_t)gen->frame_size));
}

void target_emit_epilogue(Generator *gen)
{
    if (gen->frame_size)
        emit_arithmetic(gen, ALU_ADD, WIDE, operand_register(RSP),
                        operand_immediate((int32_t)gen->frame_size));
    x64_encode_short(&gen->code, X64_RET, RAX);
}

void target_emit_nop(Generator *gen)
{
    x64_encode_short(&gen->code, X64_NOP, RAX);
}
