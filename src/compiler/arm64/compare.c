// Comparisons, and what is made of them: branches, truth values and conditional selects.
#include "compiler/arm64/select.h"

MachineCondition target_condition(Condition condition)
{
    static const MachineCondition conditions[] = {
        [IF_EQ] = CC_EQ,    [IF_NE] = CC_NE,
        [IF_LT] = CC_LT,    [IF_GE] = CC_GE,
        [IF_GT] = CC_GT,    [IF_LE] = CC_LE,
        [IF_BELOW] = CC_LO, [IF_ABOVE_OR_EQUAL] = CC_HS,
        [IF_ABOVE] = CC_HI, [IF_BELOW_OR_EQUAL] = CC_LS,
    };
    return conditions[condition];
}

bool comparison_can_fold(const Generator *gen, const IrNode *user, IrRef ref)
{
    IrRef a = operand_of(gen, user, 0), b = operand_of(gen, user, 1);
    IrOp op = node_of(gen, ref)->op;
    if ((op == IR_AND || op == IR_OVERFLOWS) && a == ref && tests_for_zero(gen, user))
        return true;
    return (a == ref || b == ref) && !value_of(gen, a == ref ? b : a)->is_constant &&
           is_flexible_in_sum(gen, ref);
}

// ---- Setting the flags ----

static void set_flags_by(Generator *gen, Opcode opcode, IrRef a, IrRef b)
{
    unsigned left = registers_use(gen, a);
    emit_flexible(gen, opcode | width_of(kind_of(gen, a)), ZR, left, use_flexible(gen, b));
}

// Returns the condition to test for, which is the swapped one if the operands were swapped.
static MachineCondition compare_integers(Generator *gen, IrRef a, IrRef b, Condition condition)
{
    bool swap = a == gen->folded || (node_of(gen, a)->op == IR_CONSTANT && b != gen->folded);
    set_flags_by(gen, A_SUB | SETS_FLAGS, swap ? b : a, swap ? a : b);
    return target_condition(swap ? condition_swap(condition) : condition);
}

// Returns the condition that holds if it overflows.
static MachineCondition try_operation(Generator *gen, const IrNode *node)
{
    IrRef a = operand_of(gen, node, 0), b = operand_of(gen, node, 1);
    if (node->detail != IR_MUL) {
        set_flags_by(gen, (node->detail == IR_ADD ? A_ADD : A_SUB) | SETS_FLAGS, a, b);
        return CC_VS;
    }
    unsigned left = registers_use(gen, a), right = registers_use(gen, b);
    if (kind_of(gen, a) == KIND_INT) {
        emit(gen, A_SMADDL | WIDE | third_register(ZR), X17, left, right);
        emit(gen, A_SUB | SETS_FLAGS | WIDE | extended(EXTEND_SXTW, 0), ZR, X17, X17);
    } else {
        emit(gen, A_MADD | WIDE | third_register(ZR), X17, left, right);
        emit(gen, A_SMULH | WIDE, X18, left, right);
        emit(gen, A_SUB | SETS_FLAGS | WIDE | shifted(SHIFT_ASR, 63), ZR, X18, X17);
    }
    return CC_NE;
}

// Unordered operands set the carry and overflow flags. If `as_equal`, they set the zero flag instead.
static void compare_floats(Generator *gen, IrRef a, IrRef b, bool as_equal)
{
    enum { ZERO_FLAG = 4 };
    Opcode precision = precision_of(kind_of(gen, a));
    unsigned left = registers_use(gen, a);
    if (is_number(gen, b, 0) && !as_equal) {
        emit(gen, F_CMP_ZERO | precision, 0, left, 0);
        return;
    }
    unsigned right = registers_use(gen, b);
    emit(gen, F_CMP | precision, 0, left, right);
    if (as_equal)
        emit(gen, F_CCMP | precision | provided(CC_VC), ZERO_FLAG, left, right);
}

// Returns the machine's condition that stands for the node's.
static MachineCondition set_flags(Generator *gen, const IrNode *node)
{
    if (node->op == IR_OVERFLOWS)
        return try_operation(gen, node);
    IrRef a = operand_of(gen, node, 0), b = operand_of(gen, node, 1);
    Condition condition = (Condition)node->detail;
    if (a == gen->folded && tests_for_zero(gen, node)) {
        const IrNode *folded = node_of(gen, a);
        if (folded->op == IR_OVERFLOWS)
            return try_operation(gen, folded) ^ (condition == IF_EQ);
        set_flags_by(gen, A_ANDS, operand_of(gen, folded, 0), operand_of(gen, folded, 1));
        return target_condition(condition);
    }
    if (!kind_is_float(kind_of(gen, a)))
        return compare_integers(gen, a, b, condition);

    // A condition that holds of NaN is the negation of one that does not.
    static const MachineCondition ordered[] = {
        [IF_EQ] = CC_EQ, [IF_NE] = CC_NE, [IF_LT] = CC_MI, [IF_GE] = CC_GE, [IF_GT] = CC_GT, [IF_LE] = CC_LS,
    };
    bool is_negated = node->flags & IR_IF_UNORDERED;
    if (is_negated)
        condition = condition_negate(condition);
    compare_floats(gen, a, b, condition == IF_NE);
    return ordered[condition] ^ is_negated;
}

// ---- Using them ----

// The bit that an AND leaves, or -1 if it may leave several.
static int only_bit(const Generator *gen, const IrNode *node)
{
    if (node->op != IR_AND || node_of(gen, operand_of(gen, node, 1))->op != IR_CONSTANT)
        return -1;
    uint64_t mask = (uint64_t)node_of(gen, operand_of(gen, node, 1))->immediate;
    mask = kind_is_wide(node->kind) ? mask : (uint32_t)mask;
    return __builtin_popcountll(mask) == 1 ? __builtin_ctzll(mask) : -1;
}

// A branch tests for zero, for the sign and for a single bit by itself.
MachineCondition select_condition(Generator *gen, const IrNode *node)
{
    IrRef a = operand_of(gen, node, 0);
    Kind kind = kind_of(gen, a);
    if (kind_is_float(kind) || !is_number(gen, operand_of(gen, node, 1), 0) || node->detail > IF_GE)
        return set_flags(gen, node);
    if (node->detail > IF_NE)
        return if_bit_is_clear(registers_use(gen, a), kind_is_wide(kind) ? 63 : 31) ^ (node->detail == IF_LT);
    bool is_negated = node->detail == IF_NE;
    if (a != gen->folded)
        return if_zero(registers_use(gen, a), width_of(kind)) ^ is_negated;
    int bit = only_bit(gen, node_of(gen, a));
    if (bit < 0)
        return set_flags(gen, node);
    return if_bit_is_clear(registers_use(gen, operand_of(gen, node_of(gen, a), 0)), (unsigned)bit) ^
           is_negated;
}

// The result's register comes after the comparison in these: making room for it changes no flags.
void select_test(Generator *gen, IrRef ref, const IrNode *node)
{
    MachineCondition condition = set_flags(gen, node);
    emit(gen, A_CSINC | provided(condition ^ 1), registers_define_last(gen, ref), ZR, ZR);
}

static bool is_one_from_zero(const Generator *gen, IrRef ref)
{
    return is_number(gen, ref, 1) || is_number(gen, ref, -1);
}

void select_select(Generator *gen, IrRef ref, const IrNode *node)
{
    bool swap = is_one_from_zero(gen, operand_of(gen, node, 2));
    IrRef otherwise = operand_of(gen, node, swap ? 2 : 3);
    unsigned first = use_register_or_zero(gen, operand_of(gen, node, swap ? 3 : 2));
    unsigned second = is_one_from_zero(gen, otherwise) ? ZR : use_register_or_zero(gen, otherwise);
    Opcode opcode = is_number(gen, otherwise, 1) ? A_CSINC : is_number(gen, otherwise, -1) ? A_CSINV : A_CSEL;
    opcode |= width_of(node->kind) | provided(set_flags(gen, node) ^ swap);
    emit(gen, opcode, registers_define_last(gen, ref), first, second);
}

void select_compare(Generator *gen, IrRef ref, const IrNode *node)
{
    IrRef a = operand_of(gen, node, 0), b = operand_of(gen, node, 1);
    MachineCondition is_not_less = node->immediate > 0 ? CC_PL : CC_GE; // Only the first holds of NaN.
    if (kind_is_float(kind_of(gen, a)))
        compare_floats(gen, a, b, false);
    else
        is_not_less = compare_integers(gen, a, b, IF_GE);
    unsigned result = registers_define_last(gen, ref);
    emit(gen, A_CSINC | provided(CC_EQ), result, ZR, ZR);
    emit(gen, A_CSNEG | provided(is_not_less), result, result, result);
}
