// Operations on lanes, and the sequences that stand in for those that NEON lacks.
#include "compiler/arm64/vector.h"

// One instruction for each kind of operand. The last has narrower ones.
typedef struct Instructions {
    Opcode integer, floating, widening;
} Instructions;

// clang-format off
static const Instructions instructions[LANE_OPERATION_COUNT] = {
    [LANE_ADD]           = {N_ADD,  N_FADD, N_SADDL},
    [LANE_SUB]           = {N_SUB,  N_FSUB, N_SSUBL},
    [LANE_MUL]           = {N_MUL,  N_FMUL, N_SMULL},
    [LANE_DIV]           = {0,      N_FDIV, 0},
    [LANE_MIN]           = {N_SMIN, N_FMIN, 0},
    [LANE_MAX]           = {N_SMAX, N_FMAX, 0},
    [LANE_ABS]           = {N_ABS,  0, 0},
    [LANE_DISTANCE]      = {N_SABD, 0, 0},
    [LANE_SQRT]          = {0,      N_FSQRT, 0},
    [LANE_SHIFT]         = {N_SSHL, 0, 0},
    [LANE_ABOVE]         = {N_CMHI, 0, 0},
    [LANE_EQUAL]         = {N_CMEQ, N_FCMEQ, 0},
    [LANE_GREATER]       = {N_CMGT, N_FCMGT, 0},
    [LANE_AT_LEAST]      = {0,      N_FCMGE, 0},
    [LANE_LEADING_ZEROS] = {N_CLZ,  0, 0},
};
// clang-format on

static unsigned lane_bits(Lanes lanes)
{
    return 8u << lane_log2(lanes);
}

static bool has_narrower_operands(Lanes lanes)
{
    return lanes.form.other && type_size_log2(lanes.form.other) < lane_log2(lanes);
}

// The fields of an instruction with narrower operands.
static Opcode widening(Lanes lanes)
{
    return sign_of(lanes) | (lanes.form.is_upper ? FULL : 0) | lanes_of_size(lane_log2(lanes) - 1);
}

// With all its fields, or 0 if there is none.
static Opcode instruction(Lanes lanes, LaneOperation operation)
{
    const Instructions *row = &instructions[operation];
    bool has_sign = operation == LANE_MIN || operation == LANE_MAX || operation == LANE_DISTANCE ||
                    operation == LANE_SHIFT;
    bool lacks_longs = operation == LANE_MIN || operation == LANE_MAX || operation == LANE_MUL ||
                       operation == LANE_LEADING_ZEROS;
    if (has_narrower_operands(lanes))
        return row->widening ? row->widening | widening(lanes) : 0;
    if (type_is_float(lanes.type))
        return row->floating ? row->floating | arrangement(lanes) : 0;
    if (!row->integer || (lanes.type == TYPE_LONG && lacks_longs))
        return 0;
    return row->integer | arrangement(lanes) | (has_sign ? sign_of(lanes) : 0);
}

static void blend(Generator *gen, unsigned to, unsigned mask, unsigned if_true, unsigned if_false)
{
    if (to == if_false) {
        emit(gen, N_BIT | FULL, to, if_true, mask);
    } else if (to == if_true) {
        emit(gen, N_BIF | FULL, to, if_false, mask);
    } else {
        vector_copy(gen, to, mask);
        emit(gen, N_BSL | FULL, to, if_true, if_false);
    }
}

// The fields of a shift to the right. A count beyond the lane's bits does what that many do.
static Opcode shifting_right(Lanes lanes, LaneOperation operation, unsigned count)
{
    return fullness(lanes) | (operation == LANE_USHR ? UNSIGNED : 0) |
           right_by(lane_log2(lanes), MIN(count, lane_bits(lanes)));
}

// ---- Sums of neighbors ----

// Adds the products of a and b, or the lanes of a alone, to the ints of `sum`, which is neither.
static void add_to_ints(Lanes lanes, unsigned sum, unsigned a, unsigned b)
{
    Generator *gen = lanes.gen;
    Opcode sign = sign_of(lanes), add_pairs = N_SADALP | sign | FULL | lanes_of_size(1);
    bool is_full = lanes.form.size == NEON_SIZE;
    if (lanes.form.operation == LANE_SUM) {
        if (lanes.type == TYPE_BYTE)
            emit(gen, N_SADDLP | sign | FULL, V28, a, 0);
        emit(gen, add_pairs, sum, lanes.type == TYPE_BYTE ? V28 : a, 0);
    } else if (lanes.type == TYPE_BYTE && gen->machine.cpu_features & CPU_DOT_PRODUCT) {
        emit(gen, N_SDOT | sign | FULL, sum, a, b);
    } else if (is_full && lanes.type == TYPE_SHORT) {
        emit(gen, N_SMLAL | lanes_of_size(1), sum, a, b);
        emit(gen, N_SMLAL | lanes_of_size(1) | FULL, sum, a, b);
    } else if (is_full) {
        emit(gen, N_SMULL | sign, V28, a, b);
        emit(gen, N_SMULL | sign | FULL, V29, a, b);
        emit(gen, add_pairs, sum, V28, 0);
        emit(gen, add_pairs, sum, V29, 0);
    } else {
        // The products take twice the room that their sums may.
        emit(gen, N_SMULL | sign | lanes_of_size(lane_log2(lanes)), V28, a, b);
        if (lanes.type == TYPE_BYTE)
            emit(gen, N_SADDLP | sign | FULL | lanes_of_size(1), V28, V28, 0);
        emit(gen, N_ADDP | FULL | lanes_of_size(2), V28, V28, V28);
        emit(gen, N_ADD | FULL | lanes_of_size(2), sum, sum, V28);
    }
}

// ---- Sequences. They write `to` when they have read their operands, and leave v30 and v31 alone. ----

static void multiply_longs(Generator *gen, unsigned to, unsigned a, unsigned b)
{
    Opcode ints = lanes_of_size(2);
    emit(gen, N_REV64 | FULL | ints, V28, b, 0);
    emit(gen, N_MUL | FULL | ints, V28, V28, a);
    emit(gen, N_SADDLP | UNSIGNED | FULL | ints, V28, V28, 0);
    emit(gen, N_XTN | ints, V29, a, 0);
    emit(gen, N_XTN | ints, to, b, 0);
    emit(gen, N_SHL | FULL | left_by(3, 32), V28, V28, 0);
    emit(gen, N_SMLAL | UNSIGNED | ints, V28, V29, to);
    vector_copy(gen, to, V28);
}

static void multiply_high(Lanes lanes, unsigned to, unsigned a, unsigned b)
{
    Opcode multiply = N_SMULL | sign_of(lanes) | lanes_of_size(lane_log2(lanes));
    emit(lanes.gen, multiply, V28, a, b);
    if (fullness(lanes))
        emit(lanes.gen, multiply | FULL, V29, a, b);
    emit(lanes.gen, N_UZP2 | FULL | lanes_of_size(lane_log2(lanes)), to, V28, fullness(lanes) ? V29 : V28);
}

// The lower int's count matters only where the upper int is zero.
static void leading_zeros_of_longs(Generator *gen, unsigned to, unsigned from)
{
    Opcode down = UNSIGNED | FULL | right_by(3, 32);
    emit(gen, N_CLZ | FULL | lanes_of_size(2), V28, from, 0);
    emit(gen, N_CMEQ_0 | FULL | lanes_of_size(2), V29, from, 0);
    emit(gen, N_SSHR | down, V29, V29, 0);
    emit(gen, N_AND | FULL, to, V28, V29);
    emit(gen, N_SSRA | down, to, V28, 0);
}

static void count_bits(Lanes lanes, unsigned to, unsigned from)
{
    emit(lanes.gen, N_CNT | FULL, to, from, 0);
    for (unsigned size_log2 = 0; size_log2 < lane_log2(lanes); size_log2++)
        emit(lanes.gen, N_SADDLP | UNSIGNED | FULL | lanes_of_size(size_log2), to, to, 0);
}

static void shift(Lanes lanes, LaneOperation operation, unsigned to, unsigned from)
{
    unsigned count = (unsigned)lanes.form.number, size_log2 = lane_log2(lanes);
    Opcode upper = lanes.form.is_upper ? FULL : 0;
    if (operation != LANE_SHL)
        emit(lanes.gen, N_SSHR | shifting_right(lanes, operation, count), to, from, 0);
    else if (has_narrower_operands(lanes) && 2 * count == lane_bits(lanes))
        emit(lanes.gen, N_SHLL | upper | lanes_of_size(size_log2 - 1), to, from, 0);
    else if (has_narrower_operands(lanes))
        emit(lanes.gen, N_SSHLL | upper | sign_of(lanes) | left_by(size_log2 - 1, count), to, from, 0);
    else if (count < lane_bits(lanes))
        emit(lanes.gen, N_SHL | fullness(lanes) | left_by(size_log2, count), to, from, 0);
    else
        emit(lanes.gen, F_ZERO, to, 0, 0);
}

// Reverses each `group` of bytes, in units of 1 << `unit_log2`.
static void reverse_within(Generator *gen, unsigned to, unsigned from, unsigned group, unsigned unit_log2)
{
    if (MIN(group, 8u) > 1u << unit_log2) {
        emit(gen,
             (group == 2   ? N_REV16
              : group == 4 ? N_REV32
                           : N_REV64) |
                 FULL | lanes_of_size(unit_log2),
             to, from, 0);
        from = to;
    }
    if (group == NEON_SIZE)
        emit(gen, N_EXT | FULL | from_byte(8), to, from, from);
    else
        vector_copy(gen, to, from);
}

static void slide(Lanes lanes, unsigned to, unsigned a, unsigned b)
{
    if (lanes.form.size < NEON_SIZE) {
        emit(lanes.gen, N_EXT | FULL | from_byte(lanes.form.size), V28, a, a);
        a = V28;
    }
    emit(lanes.gen, N_EXT | FULL | from_byte(NEON_SIZE - (1u << lane_log2(lanes))), to, a, b);
}

static void running_sum(Lanes lanes, unsigned to, unsigned from)
{
    emit(lanes.gen, F_ZERO, V29, 0, 0);
    for (unsigned distance = 1u << lane_log2(lanes); distance < lanes.form.size; distance *= 2, from = to) {
        emit(lanes.gen, N_EXT | FULL | from_byte(NEON_SIZE - distance), V28, V29, from);
        emit(lanes.gen, N_ADD | arrangement(lanes), to, from, V28);
    }
    vector_copy(lanes.gen, to, from);
}

static void spread(Lanes lanes, unsigned to, unsigned from)
{
    emit(lanes.gen, N_DUP_LANE | FULL | lane_at(lane_log2(lanes), lane_count(lanes) - 1), to, from, 0);
}

// `b` is 0 for an operation that has one operand.
static void operate(Lanes lanes, LaneOperation operation, unsigned to, unsigned a, unsigned b)
{
    static const Opcode roundings[] = {
        [ROUND_NEAREST] = N_FRINTN, [ROUND_DOWN] = N_FRINTM, [ROUND_UP] = N_FRINTP};
    Generator *gen = lanes.gen;
    if (instruction(lanes, operation)) {
        emit(gen, instruction(lanes, operation), to, a, b);
        return;
    }
    switch (operation) {
    case LANE_AND: emit(gen, N_AND | FULL, to, a, b); break;
    case LANE_OR: emit(gen, N_ORR | FULL, to, a, b); break;
    case LANE_XOR: emit(gen, N_EOR | FULL, to, a, b); break;
    case LANE_AND_NOT: emit(gen, N_BIC | FULL, to, b, a); break;
    case LANE_MUL: multiply_longs(gen, to, a, b); break;
    case LANE_MUL_HIGH: multiply_high(lanes, to, a, b); break;
    case LANE_MIN:
    case LANE_MAX:
        operate(lanes, lanes.form.is_unsigned ? LANE_ABOVE : LANE_GREATER, V28, a, b);
        blend(gen, to, V28, operation == LANE_MAX ? a : b, operation == LANE_MAX ? b : a);
        break;
    case LANE_UNEQUAL:
        operate(lanes, LANE_GREATER, V28, a, b);
        operate(lanes, LANE_GREATER, V29, b, a);
        operate(lanes, LANE_OR, to, V28, V29);
        break;
    case LANE_ROUND: emit(gen, roundings[lanes.form.number] | arrangement(lanes), to, a, 0); break;
    case LANE_SHL:
    case LANE_SHR:
    case LANE_USHR: shift(lanes, operation, to, a); break;
    case LANE_BIT_COUNT: count_bits(lanes, to, a); break;
    case LANE_LEADING_ZEROS: leading_zeros_of_longs(gen, to, a); break;
    case LANE_REVERSE_BYTES: reverse_within(gen, to, a, 1u << lane_log2(lanes), 0); break;
    case LANE_REVERSE: reverse_within(gen, to, a, lanes.form.size, lane_log2(lanes)); break;
    case LANE_SLIDE: slide(lanes, to, a, b); break;
    case LANE_RUNNING_SUM: running_sum(lanes, to, a); break;
    case LANE_SPREAD: spread(lanes, to, a); break;
    default: UNREACHABLE();
    }
}

// ---- Accumulating ----

static bool sums_neighbors(Lanes lanes)
{
    return lanes.form.operation == LANE_DOT || lanes.form.operation == LANE_SUM;
}

// The instruction that adds or subtracts what the node computes, or 0.
static Opcode accumulation(Lanes lanes, const IrNode *node, bool subtracts)
{
    LaneOperation operation = lanes.form.operation;
    bool widens = has_narrower_operands(lanes);
    if (type_is_float(lanes.type) || (lanes.form.other && (!widens || type_is_float(lanes.form.other))))
        return 0;
    if (node->op == IR_VECTOR_CONVERT)
        return (subtracts ? N_SSUBW : N_SADDW) | widening(lanes);
    if (operation == LANE_MUL && widens)
        return (subtracts ? N_SMLSL : N_SMLAL) | widening(lanes);
    if (operation == LANE_MUL && lanes.type != TYPE_LONG)
        return (subtracts ? N_MLS : N_MLA) | arrangement(lanes);
    if ((operation == LANE_SHR || operation == LANE_USHR) && !subtracts)
        return N_SSRA | shifting_right(lanes, operation, (unsigned)lanes.form.number);
    return 0;
}

bool lanes_can_accumulate(Lanes lanes, IrRef ref, const IrNode *node)
{
    Generator *gen = lanes.gen;
    const IrNode *next = node_of(gen, node->next);
    if ((node->op != IR_VECTOR && node->op != IR_VECTOR_CONVERT) || next->op != IR_VECTOR ||
        value_of(gen, ref)->use_count != 1)
        return false;
    Lanes user = lanes_of_node(gen, next);
    bool subtracts = user.form.operation == LANE_SUB;
    if ((user.form.operation != LANE_ADD && !subtracts) || user.form.other ||
        (operand_of(gen, next, 1) != ref && (subtracts || operand_of(gen, next, 0) != ref)))
        return false;
    return sums_neighbors(lanes) ? !subtracts
                                 : user.type == lanes.type && accumulation(lanes, node, subtracts);
}

static unsigned use_second(Generator *gen, const IrNode *node)
{
    return node->operand_count > 1 ? registers_use(gen, operand_of(gen, node, 1)) : 0;
}

static void select_accumulation(Generator *gen, IrRef ref, const IrNode *sum, bool subtracts)
{
    const IrNode *term = node_of(gen, gen->folded);
    Lanes lanes = lanes_of_node(gen, term);
    IrRef rest = operand_of(gen, sum, operand_of(gen, sum, 0) == gen->folded);
    unsigned a = registers_use(gen, operand_of(gen, term, 0)), b = use_second(gen, term);
    if (term->op == IR_VECTOR_CONVERT) {
        unsigned wide = registers_use(gen, rest);
        emit(gen, accumulation(lanes, term, subtracts), registers_define_last(gen, ref), wide, a);
    } else if (sums_neighbors(lanes)) {
        add_to_ints(lanes, registers_define_from(gen, ref, rest), a, b);
    } else {
        emit(gen, accumulation(lanes, term, subtracts), registers_define_from(gen, ref, rest), a, b);
    }
}

// ---- Nodes ----

void select_lane_operation(Lanes lanes, IrRef ref, const IrNode *node)
{
    Generator *gen = lanes.gen;
    LaneOperation operation = lanes.form.operation;
    if (gen->folded) {
        select_accumulation(gen, ref, node, operation == LANE_SUB);
        return;
    }
    if (lanes.form.other && !has_narrower_operands(lanes)) {
        select_resizing(lanes, ref, node);
        return;
    }
    unsigned a = registers_use(gen, operand_of(gen, node, 0)), b = use_second(gen, node);
    if (operation == LANE_FMA) {
        emit(gen, N_FMLA | arrangement(lanes), registers_define_from(gen, ref, operand_of(gen, node, 2)), a,
             b);
    } else if (operation == LANE_BLEND) {
        unsigned if_false = registers_use(gen, operand_of(gen, node, 2));
        blend(gen, registers_define_last(gen, ref), a, b, if_false);
    } else if (sums_neighbors(lanes)) {
        unsigned to = registers_define(gen, ref);
        emit(gen, F_ZERO, to, 0, 0);
        add_to_ints(lanes, to, a, b);
    } else {
        operate(lanes, operation, registers_define_last(gen, ref), a, b);
    }
}

// Of all the lanes at once, or 0.
static Opcode across(Lanes lanes)
{
    if (type_is_float(lanes.type) || lanes.form.size < NEON_SIZE / 2 || lane_count(lanes) < 4)
        return 0;
    switch (lanes.form.operation) {
    case LANE_ADD: return N_ADDV | arrangement(lanes);
    case LANE_MIN: return N_SMINV | sign_of(lanes) | arrangement(lanes);
    case LANE_MAX: return N_SMAXV | sign_of(lanes) | arrangement(lanes);
    default: return 0;
    }
}

static void add_in_order(Lanes lanes, IrRef ref, const IrNode *node)
{
    Generator *gen = lanes.gen;
    unsigned terms = registers_use(gen, operand_of(gen, node, 0)),
             sum = registers_define_from(gen, ref, operand_of(gen, node, 1));
    for (unsigned lane = 0; lane < lane_count(lanes); lane++) {
        if (lane)
            emit(gen, N_DUP_LANE | FULL | lane_at(lane_log2(lanes), lane), V28, terms, 0);
        emit(gen, F_ADD | precision_of(node->kind), sum, sum, lane ? V28 : terms);
    }
}

// Where no instruction does it, the upper half of the lanes is folded onto the lower until one is left.
void select_reduction(Lanes lanes, IrRef ref, const IrNode *node)
{
    Generator *gen = lanes.gen;
    if (lanes.form.operation == LANE_ADD_IN_ORDER) {
        add_in_order(lanes, ref, node);
        return;
    }
    unsigned rest = registers_use(gen, operand_of(gen, node, 0)), to = registers_define_last(gen, ref),
             lane = 0;
    if (lanes.form.operation == LANE_LAST) {
        lane = lane_count(lanes) - 1;
    } else if (across(lanes)) {
        emit(gen, across(lanes), V30, rest, 0);
        rest = V30;
    } else {
        for (unsigned size = lanes.form.size / 2u; size >= 1u << lane_log2(lanes); size /= 2, rest = V30) {
            emit(gen, N_EXT | FULL | from_byte(size), V31, rest, rest);
            operate(lanes, lanes.form.operation, V30, rest, V31);
        }
    }
    Opcode move =
        kind_is_float(node->kind) ? N_DUP_LANE | FULL : N_UMOV | (lanes.type == TYPE_LONG ? FULL : 0);
    emit(gen, move | lane_at(lane_log2(lanes), lane), to, rest, 0);
}
