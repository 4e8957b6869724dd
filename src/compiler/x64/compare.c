// Comparisons, and what is made of their flags: branches, truth values and conditional moves.
#include "compiler/x64/select.h"

MachineCondition target_condition(Condition condition)
{
    static const MachineCondition conditions[] = {
        [IF_EQ] = CC_E,    [IF_NE] = CC_NE,
        [IF_LT] = CC_L,    [IF_GE] = CC_GE,
        [IF_GT] = CC_G,    [IF_LE] = CC_LE,
        [IF_BELOW] = CC_B, [IF_ABOVE_OR_EQUAL] = CC_AE,
        [IF_ABOVE] = CC_A, [IF_BELOW_OR_EQUAL] = CC_BE,
    };
    return conditions[condition];
}

static bool is_narrow_load(const IrNode *node)
{
    return ir_has(node, OP_READS) && type_size_log2(node->detail) < 2;
}

bool comparison_can_fold(const Generator *gen, const IrNode *user, IrRef ref)
{
    const IrNode *node = node_of(gen, ref), *other = node_of(gen, operand_of(gen, user, 1));
    bool is_left = operand_of(gen, user, 0) == ref;
    if (node->op == IR_AND || node->op == IR_OVERFLOWS)
        return is_left && tests_for_zero(gen, user);
    if (is_narrow_load(node))
        return is_left && user->detail <= IF_NE && type_size_log2(node->detail) == 0 &&
               other->op == IR_CONSTANT && (uint64_t)other->immediate <= INT8_MAX;
    return !kind_is_float(node->kind) && (is_left || operand_of(gen, user, 1) == ref);
}

// ---- Setting the flags ----

static void test_bits(Generator *gen, const IrNode *and)
{
    IrRef value = operand_of(gen, and, 0), mask = operand_of(gen, and, 1);
    Operand bits = use_register_or_immediate(gen, mask);
    Operand tested = use_register_or_memory(gen, value);
    if (bits.form == FORM_REGISTER) {
        emit(gen, X64_TEST | width_of(and->kind), bits.base, tested);
        return;
    }
    bool is_byte = (uint32_t)bits.number <= UINT8_MAX && !bits.is_relocated;
    emit(gen, is_byte ? X64_TEST_IMMEDIATE_BYTE : X64_UNARY | width_of(and->kind), UNARY_TEST, tested);
    x64_encode_immediate(&gen->code, bits, is_byte ? 1 : 4);
}

static void compare_with_immediate(Generator *gen, Opcode width, Operand left, Operand right)
{
    if (left.form == FORM_REGISTER && right.number == 0 && !right.is_relocated)
        emit(gen, X64_TEST | width, left.base, left);
    else
        emit_arithmetic(gen, ALU_CMP, width, left, right);
}

MachineCondition emit_comparison(Generator *gen, Kind kind, Operand a, Condition condition, Operand b)
{
    if (b.form == FORM_IMMEDIATE)
        compare_with_immediate(gen, width_of(kind), a, b);
    else
        emit_arithmetic(gen, ALU_CMP, width_of(kind), a, b);
    return target_condition(condition);
}

static bool is_in_memory(const Generator *gen, IrRef ref)
{
    return ref == gen->folded || value_of(gen, ref)->reg == NO_REGISTER;
}

// Returns the condition to test for, which is the swapped one if the operands were swapped.
static Condition compare_integers(Generator *gen, IrRef a, IrRef b, Condition condition)
{
    if (is_immediate(gen, a) && !is_immediate(gen, b))
        return compare_integers(gen, b, a, condition_swap(condition));

    Opcode width = width_of(kind_of(gen, a));
    if (a == gen->folded && node_of(gen, a)->op == IR_AND) {
        test_bits(gen, node_of(gen, a));
    } else if (a == gen->folded && is_narrow_load(node_of(gen, a))) {
        emit(gen, X64_ARITHMETIC_BYTE, ALU_CMP, use_register_or_memory(gen, a));
        x64_encode_immediate(&gen->code, use_any(gen, b), 1);
    } else if (is_immediate(gen, b)) {
        compare_with_immediate(gen, width, use_register_or_memory(gen, a), use_any(gen, b));
    } else if (b == gen->folded || !is_in_memory(gen, a)) {
        Operand left = operand_register(registers_use(gen, a));
        emit_arithmetic(gen, ALU_CMP, width, left, use_register_or_memory(gen, b));
    } else {
        Operand right = operand_register(registers_use(gen, b));
        emit_arithmetic(gen, ALU_CMP, width, use_register_or_memory(gen, a), right);
    }
    return condition;
}

// Unordered operands set the zero, carry and parity flags.
static void compare_floats(Generator *gen, IrRef a, IrRef b)
{
    unsigned left = registers_use(gen, a);
    emit(gen, float_comparison(kind_of(gen, a)), left, use_register_or_memory(gen, b));
}

// Makes unordered operands look unequal.
static void clear_zero_flag_if_unordered(Generator *gen)
{
    Label unordered = code_new_label(&gen->code), done = code_new_label(&gen->code);
    code_branch(&gen->code, CC_P, unordered, done);
    begin_out_of_line(gen, unordered, done);
    emit(gen, X64_TEST | WIDE, RSP, operand_register(RSP));
    end_out_of_line(gen, done);
}

static void set_overflow_flag(Generator *gen, const IrNode *node)
{
    Kind kind = kind_of(gen, operand_of(gen, node, 0));
    unsigned left = registers_use(gen, operand_of(gen, node, 0));
    IrRef b = operand_of(gen, node, 1);
    Operand right =
        node->detail == IR_MUL ? operand_register(registers_use(gen, b)) : use_register_or_immediate(gen, b);
    emit_load(gen, kind, R11, operand_register(left));
    if (node->detail == IR_MUL)
        emit(gen, X64_IMUL | width_of(kind), R11, right);
    else
        emit_arithmetic(gen, node->detail == IR_ADD ? ALU_ADD : ALU_SUB, width_of(kind),
                        operand_register(R11), right);
}

MachineCondition select_condition(Generator *gen, const IrNode *node)
{
    IrRef a = operand_of(gen, node, 0), b = operand_of(gen, node, 1);
    Condition condition = (Condition)node->detail;
    if (node->op == IR_OVERFLOWS || (a == gen->folded && node_of(gen, a)->op == IR_OVERFLOWS)) {
        set_overflow_flag(gen, node->op == IR_OVERFLOWS ? node : node_of(gen, a));
        return node->op == IR_OVERFLOWS || condition == IF_NE ? CC_O : CC_NO;
    }
    if (!kind_is_float(kind_of(gen, a)))
        return target_condition(compare_integers(gen, a, b, condition));

    // A condition that holds of NaN is the negation of one that does not.
    static const MachineCondition ordered[] = {
        [IF_EQ] = CC_E, [IF_NE] = CC_NE, [IF_LT] = CC_A, [IF_GE] = CC_AE, [IF_GT] = CC_A, [IF_LE] = CC_AE,
    };
    bool is_negated = node->flags & IR_IF_UNORDERED;
    if (is_negated)
        condition = condition_negate(condition);
    bool swap = condition == IF_LT || condition == IF_LE;
    compare_floats(gen, swap ? b : a, swap ? a : b);
    if (condition == IF_EQ)
        clear_zero_flag_if_unordered(gen);
    return ordered[condition] ^ is_negated;
}

// ---- Using them ----

// The result's register comes after the comparison here: making room for it changes no flags.
void select_test(Generator *gen, IrRef ref, const IrNode *node)
{
    MachineCondition condition = select_condition(gen, node);
    Operand result = operand_register(registers_define_last(gen, ref));
    emit(gen, X64_SET + condition, 0, result);
    emit(gen, X64_MOVZX_BYTE, result.base, result);
}

// The result starts as one choice, and the other replaces it.
void select_select(Generator *gen, IrRef ref, const IrNode *node)
{
    IrRef if_true = operand_of(gen, node, 2), if_false = operand_of(gen, node, 3);
    bool starts_true = overwrite_rank(gen, if_true) > overwrite_rank(gen, if_false);
    Operand other = use_register_or_memory(gen, starts_true ? if_false : if_true);
    unsigned reg = registers_define_from(gen, ref, starts_true ? if_true : if_false);
    emit(gen, (X64_CMOV + (select_condition(gen, node) ^ starts_true)) | width_of(node->kind), reg, other);
}

void select_compare(Generator *gen, IrRef ref, const IrNode *node)
{
    IrRef a = operand_of(gen, node, 0), b = operand_of(gen, node, 1);
    Operand result = operand_register(registers_define(gen, ref));
    emit_number(gen, KIND_INT, result.base, 0);
    if (!kind_is_float(kind_of(gen, a))) {
        MachineCondition greater = target_condition(compare_integers(gen, a, b, IF_GT));
        emit(gen, X64_SET + CC_NE, 0, result);
        x64_load_constant(&gen->code, R11, UINT32_MAX);
        emit(gen, X64_CMOV + (greater == CC_G ? CC_L : CC_G), result.base, operand_register(R11));
        return;
    }
    // The carry means less or unordered. If unordered counts as greater, all is mirrored.
    bool is_mirrored = node->immediate > 0;
    compare_floats(gen, is_mirrored ? b : a, is_mirrored ? a : b);
    emit(gen, X64_SET + CC_A, 0, result);
    emit_arithmetic(gen, ALU_SBB, 0, result, operand_immediate(0));
    if (is_mirrored)
        emit(gen, X64_UNARY, UNARY_NEG, result);
}
