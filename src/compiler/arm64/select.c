// Which nodes fold into their users, calls, and frames.
#include "compiler/arm64/select.h"

bool user_can_fold(const Generator *gen, const IrNode *user, IrRef ref)
{
    if (is_comparison(user))
        return comparison_can_fold(gen, user, ref);
    return ir_has(node_of(gen, ref), OP_READS) ? masks_narrow_load(gen, user, ref)
                                               : arithmetic_can_fold(gen, user, ref);
}

// ---- Constants ----

const bool machine_has_wide_immediates = false;

static bool fits_comparison(const IrNode *constant)
{
    return kind_is_float(constant->kind) ? !constant->immediate : arm64_is_sum_immediate(constant->immediate);
}

// Of a CONSTANT.
static bool fits(const IrNode *node, uint32_t index, const IrNode *constant)
{
    int64_t number = constant->immediate;
    bool is_float = kind_is_float(constant->kind);
    switch (node->op) {
    case IR_BRANCH:
    case IR_CHECK:
    case IR_TEST:
    case IR_COMPARE: return fits_comparison(constant);
    case IR_SELECT: return index < 2 ? fits_comparison(constant) : number >= -1 && number <= 1;
    case IR_ADD:
    case IR_SUB: return !is_float && index == 1 && arm64_is_sum_immediate(number);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return number == -1 || arm64_is_logical_immediate(width_of(node->kind), (uint64_t)number);
    case IR_MUL: return !is_float && is_sum_with_shift(number);
    case IR_SHL:
    case IR_SHR:
    case IR_USHR: return index == 1;
    case IR_STORE:
    case IR_STORE_ELEMENT: return index + 1u < node->operand_count || !number;
    case IR_MUL_HIGH:
    case IR_DIV:
    case IR_FMA:
    case IR_FLOAT_MIN:
    case IR_FLOAT_MAX: return false;
    default: return true;
    }
}

bool machine_loads_constant(const IrGraph *graph, const IrNode *node, uint32_t index)
{
    const IrNode *constant = ir_node(graph, ir_operand(graph, node, index));
    return constant->op == IR_SYMBOL ? is_comparison(node)
                                     : constant->kind != KIND_REF && !fits(node, index, constant);
}

// ---- Calls and jumps ----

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

void emit_table_jump(Generator *gen, unsigned key, int32_t first_key, Label table)
{
    if (first_key) {
        emit_with_immediate(gen, A_SUB, X17, key, first_key);
        key = X17;
    }
    code_relocate(&gen->code, RELOCATE_NEAR, table);
    emit(gen, A_ADR, X16, 0, 0);
    emit_load(gen, KIND_INT, X16, operand_indexed(X16, key, 2, 0));
    emit(gen, A_BR, 0, X16, 0);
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

void target_emit_nop(Generator *gen)
{
    emit(gen, A_NOP, 0, 0, 0);
}
