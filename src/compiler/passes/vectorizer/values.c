// The steps that compute a value of the loop.
#include "compiler/passes/vectorizer/plan.h"
#include "heap/object.h"

#include <math.h>

static const char NO_VECTOR_FORM[] = "one of its operations has no form for vectors";

BasicType lane_type(const Plan *plan, Kind kind)
{
    return kind == KIND_LONG     ? TYPE_LONG
           : kind == KIND_FLOAT  ? TYPE_FLOAT
           : kind == KIND_DOUBLE ? TYPE_DOUBLE
                                 : plan->int_type;
}

bool lanes_hold(BasicType type, Interval interval, bool is_unsigned)
{
    int64_t largest = INT64_MAX >> (64 - lane_bits(type));
    return is_unsigned && type != TYPE_LONG
               ? interval_is_within(interval, 0, 2 * largest + 1)
               : interval_is_within(interval, is_unsigned ? 0 : ~largest, largest);
}

bool lanes_are_unsigned(Plan *plan, BasicType type, Interval interval)
{
    if (lanes_hold(type, interval, false))
        return false;
    if (!lanes_hold(type, interval, true))
        plan_fail(plan, NEEDS_WIDER_LANES);
    return true;
}

static const IrNode *operand_node(const Plan *plan, IrRef ref, uint32_t index)
{
    return flow_node(plan->flow, flow_operand(plan->flow, ref, index));
}

static StepId operand_lanes(Plan *plan, IrRef ref, uint32_t index)
{
    return lanes_of(plan, flow_operand(plan->flow, ref, index));
}

static Interval operand_interval(const Plan *plan, IrRef ref, uint32_t index)
{
    return interval_of(plan->flow->graph, flow_operand(plan->flow, ref, index));
}

static bool is_in_loop(const Plan *plan, IrRef ref, IrOp op)
{
    return flow_node(plan->flow, ref)->op == op && !loop_is_invariant(plan->flow, plan->loop, ref);
}

static StepId shift_by(Plan *plan, LaneOperation operation, BasicType type, StepId value, unsigned count)
{
    return count ? step_refined(plan, (Step){.operation = operation, .type = type, .number = count}, value, 0)
                 : value;
}

// ---- Choices ----

// Whether the edge is only reached through that side of the fork's branch.
static bool is_on_side(const Flow *flow, IrBlockId fork, uint32_t side, IrBlockId from, IrBlockId to)
{
    IrBlockId start = ir_block(flow->graph, fork)->successors.items[side];
    return from == fork
               ? start == to
               : ir_block(flow->graph, start)->predecessors.count == 1 && flow_dominates(flow, start, from);
}

bool choice_find(const Plan *plan, IrRef value, Choice *choice)
{
    const Flow *flow = plan->flow;
    const IrNode *node = flow_node(flow, value);
    if (node->op == IR_SELECT) {
        *choice = (Choice){value, flow_operand(flow, value, 2), flow_operand(flow, value, 3)};
        return true;
    }
    if (node->op != IR_PHI || node->operand_count != 2 || node->block == plan->loop->header)
        return false;
    IrBlockId fork = flow_block(flow, node->block)->dominator;
    const IrBlockId *from = ir_block(flow->graph, node->block)->predecessors.items;
    for (uint32_t first = 0; first < 2 && ir_block(flow->graph, fork)->successors.count == 2; first++) {
        if (is_on_side(flow, fork, 0, from[first], node->block) &&
            is_on_side(flow, fork, 1, from[!first], node->block)) {
            *choice = (Choice){ir_block(flow->graph, fork)->last, flow_operand(flow, value, first),
                               flow_operand(flow, value, !first)};
            return true;
        }
    }
    return false;
}

static bool prefers_less(Condition condition)
{
    return condition == IF_LT || condition == IF_LE;
}

static bool compares_signed_order(const Plan *plan, IrRef test)
{
    Kind kind = operand_node(plan, test, 0)->kind;
    Condition condition = flow_node(plan->flow, test)->detail;
    return (kind == KIND_INT || kind == KIND_LONG) && condition >= IF_LT && condition <= IF_LE;
}

bool choice_is_extreme(const Plan *plan, Choice choice, LaneOperation *operation)
{
    IrRef left = flow_operand(plan->flow, choice.test, 0), right = flow_operand(plan->flow, choice.test, 1);
    bool is_straight = choice.if_true == left && choice.if_false == right;
    if (!compares_signed_order(plan, choice.test) ||
        (!is_straight && (choice.if_true != right || choice.if_false != left)))
        return false;
    *operation =
        prefers_less(flow_node(plan->flow, choice.test)->detail) == is_straight ? LANE_MIN : LANE_MAX;
    return true;
}

static bool is_absolute(const Plan *plan, Choice choice)
{
    const Flow *flow = plan->flow;
    IrRef value = flow_operand(flow, choice.test, 0);
    const IrNode *zero = operand_node(plan, choice.test, 1);
    bool negates_first = prefers_less(flow_node(flow, choice.test)->detail);
    IrRef negated = negates_first ? choice.if_true : choice.if_false,
          plain = negates_first ? choice.if_false : choice.if_true;
    return compares_signed_order(plan, choice.test) && zero->op == IR_CONSTANT && !zero->immediate &&
           plain == value && flow_node(flow, negated)->op == IR_NEG &&
           flow_operand(flow, negated, 0) == value;
}

static StepId choose(Plan *plan, Choice choice, BasicType type)
{
    LaneOperation operation;
    if (is_absolute(plan, choice) && lanes_hold(type, operand_interval(plan, choice.test, 0), false))
        return step_operate(plan, LANE_ABS, type, operand_lanes(plan, choice.test, 0), 0);
    StepId if_true = lanes_of(plan, choice.if_true), if_false = lanes_of(plan, choice.if_false);
    if (!choice_is_extreme(plan, choice, &operation))
        return step_blend(plan, mask_of_test(plan, choice.test), if_true, if_false);
    Interval both =
        interval_union(operand_interval(plan, choice.test, 0), operand_interval(plan, choice.test, 1));
    return step_refined(
        plan,
        (Step){.operation = operation, .type = type, .is_unsigned = lanes_are_unsigned(plan, type, both)},
        if_true, if_false);
}

static StepId header_phi(Plan *plan, IrRef phi, BasicType type)
{
    if (evolution_induction(&plan->stages->evolution, phi))
        return step_add(plan, (Step){.kind = STEP_INDUCTION, .type = type, .scalar = phi});
    StepId current = operand_lanes(plan, phi, FROM_LATCH);
    return step_add(plan, (Step){.kind = STEP_PREVIOUS,
                                 .type = type,
                                 .number = __builtin_ctz(plan_facts(plan, phi)->carried),
                                 .inputs = {current}});
}

static StepId merge(Plan *plan, IrRef phi)
{
    IrBlockId block = flow_node(plan->flow, phi)->block;
    uint32_t last = flow_node(plan->flow, phi)->operand_count - 1u;
    StepId value = operand_lanes(plan, phi, last);
    for (uint32_t i = 0; i < last; i++) {
        StepId other = operand_lanes(plan, phi, i);
        value = step_blend(
            plan, mask_of_edge(plan, ir_block(plan->flow->graph, block)->predecessors.items[i], block), other,
            value);
    }
    return value;
}

// ---- Integers ----

// The operation that shifts a lane as the node does its value.
static LaneOperation shift_operation(Plan *plan, IrRef ref, BasicType type, unsigned count)
{
    IrOp op = flow_node(plan->flow, ref)->op;
    if (op == IR_SHL)
        return LANE_SHL;
    Interval interval = operand_interval(plan, ref, 0);
    if (lane_bits(type) >= 32)
        return op == IR_USHR || interval.min >= 0 ? LANE_USHR : LANE_SHR;
    if (op == IR_USHR && interval.min < 0 && count + lane_bits(type) > 32)
        plan_fail(plan, NEEDS_WIDER_LANES);
    return lanes_are_unsigned(plan, type, interval) || interval.min >= 0 ? LANE_USHR : LANE_SHR;
}

static StepId shift(Plan *plan, IrRef ref, BasicType type)
{
    unsigned largest = type == TYPE_LONG ? 63 : 31;
    IrRef by = flow_operand(plan->flow, ref, 1);
    StepId value = operand_lanes(plan, ref, 0);
    if (flow_node(plan->flow, by)->op == IR_CONSTANT) {
        unsigned count = (unsigned)flow_node(plan->flow, by)->immediate & largest;
        return shift_by(plan, shift_operation(plan, ref, type, count), type, value, count);
    }
    LaneOperation operation = shift_operation(plan, ref, type, largest);
    bool varies = !loop_is_invariant(plan->flow, plan->loop, by);
    if (!machine_shifts_lanes(plan->machine, operation, type, varies))
        return plan_fail(plan, "the processor cannot shift such vectors by a variable");
    if (!varies)
        return step_refined(plan, (Step){.operation = operation, .type = type, .scalar = by}, value, 0);
    StepId counts = step_operate(plan, LANE_AND, plan->int_type, lanes_of(plan, by),
                                 step_constant(plan, plan->int_type, largest));
    return step_operate(plan, operation, type, value, step_convert(plan, counts, type, true));
}

static StepId rotate(Plan *plan, IrRef ref, BasicType type)
{
    const IrNode *by = operand_node(plan, ref, 1);
    if (by->op != IR_CONSTANT || lane_bits(type) < 32)
        return plan_fail(plan, NO_VECTOR_FORM);
    unsigned count = (unsigned)by->immediate & (lane_bits(type) - 1);
    StepId value = operand_lanes(plan, ref, 0), up = shift_by(plan, LANE_SHL, type, value, count);
    return step_operate(plan, LANE_OR, type, up,
                        shift_by(plan, LANE_USHR, type, value, lane_bits(type) - count));
}

static StepId multiply(Plan *plan, IrRef ref, BasicType type)
{
    Step operation = {.operation = LANE_MUL, .type = type};
    if (type == TYPE_LONG) {
        Interval both = interval_union(operand_interval(plan, ref, 0), operand_interval(plan, ref, 1));
        operation.is_unsigned = lanes_hold(TYPE_INT, both, true);
        if (operation.is_unsigned || lanes_hold(TYPE_INT, both, false))
            operation.operation = LANE_MUL_HALVES;
    }
    StepId left = operand_lanes(plan, ref, 0);
    return step_refined(plan, operation, left, operand_lanes(plan, ref, 1));
}

// A mask that only undoes the extension of an element's sign belongs to its load.
static StepId mask_bits(Plan *plan, IrRef ref, BasicType type)
{
    IrRef value = flow_operand(plan->flow, ref, 0);
    const IrNode *mask = operand_node(plan, ref, 1);
    if (is_in_loop(plan, value, IR_LOAD_ELEMENT) && mask->op == IR_CONSTANT && type != TYPE_LONG &&
        mask->immediate == ((int64_t)1 << lane_bits(element_lane_type(flow_node(plan->flow, value)))) - 1)
        return plan_load(plan, value, true);
    StepId left = lanes_of(plan, value);
    return step_operate(plan, LANE_AND, type, left, operand_lanes(plan, ref, 1));
}

static StepId narrow(Plan *plan, IrRef ref, BasicType type)
{
    BasicType to = flow_node(plan->flow, ref)->detail;
    StepId value = operand_lanes(plan, ref, 0);
    if (lane_bits(to) >= lane_bits(type))
        return value;
    if (to == TYPE_CHAR)
        return step_operate(plan, LANE_AND, type, value, step_constant(plan, type, UINT16_MAX));
    unsigned excess = lane_bits(type) - lane_bits(to);
    return shift_by(plan, LANE_SHR, type, shift_by(plan, LANE_SHL, type, value, excess), excess);
}

// Whether (x * factor) >> shift is x / divisor for all x up to `largest`.
static bool is_division(int64_t factor, unsigned shift, int64_t divisor, int64_t largest)
{
    __int128 error = (__int128)factor * divisor - ((__int128)1 << shift);
    return error >= 0 && error * largest < (__int128)1 << shift;
}

// Division by a constant has become (int) ((long) x * factor >> shift), which needs no long lanes. Returns 0
// for anything else.
static StepId high_product(Plan *plan, IrRef shifted)
{
    const Flow *flow = plan->flow;
    if (!is_in_loop(plan, shifted, IR_SHR) || operand_node(plan, shifted, 1)->op != IR_CONSTANT)
        return 0;
    IrRef product = flow_operand(flow, shifted, 0);
    if (!is_in_loop(plan, product, IR_MUL) || operand_node(plan, product, 1)->op != IR_CONSTANT)
        return 0;
    IrRef widened = flow_operand(flow, product, 0);
    int64_t factor = operand_node(plan, product, 1)->immediate,
            shift = operand_node(plan, shifted, 1)->immediate;
    if (!is_in_loop(plan, widened, IR_CONVERT) || operand_node(plan, widened, 0)->kind != KIND_INT ||
        factor <= 0 || factor > UINT32_MAX || shift < 32 || shift > 62)
        return 0;

    BasicType type = plan->int_type;
    StepId value = operand_lanes(plan, widened, 0);
    Interval interval = operand_interval(plan, widened, 0);
    Step product_of_unsigned = {.operation = LANE_MUL_HIGH, .type = type, .is_unsigned = true};
    if (type == TYPE_INT && interval.min >= 0)
        return shift_by(plan, LANE_USHR, type,
                        step_refined(plan, product_of_unsigned, value, step_constant(plan, type, factor)),
                        (unsigned)shift - 32);
    if (type == TYPE_INT) {
        StepId high = step_operate(plan, LANE_MUL_HIGH, type, value, step_constant(plan, type, factor));
        return shift_by(plan, LANE_SHR, type,
                        factor > INT32_MAX ? step_operate(plan, LANE_ADD, type, high, value) : high,
                        (unsigned)shift - 32);
    }
    int64_t divisor = (((int64_t)1 << shift) + factor / 2) / factor, short_factor = (factor >> 16) + 1;
    if (type != TYPE_SHORT || !lanes_hold(type, interval, true) || short_factor > UINT16_MAX ||
        !is_division(factor, (unsigned)shift, divisor, interval.max) ||
        !is_division(short_factor, (unsigned)shift - 16, divisor, interval.max))
        return plan_fail(plan, NEEDS_WIDER_LANES);
    return shift_by(plan, LANE_USHR, type,
                    step_refined(plan, product_of_unsigned, value, step_constant(plan, type, short_factor)),
                    (unsigned)shift - 32);
}

static StepId convert(Plan *plan, IrRef ref, BasicType type)
{
    BasicType from = lane_type(plan, operand_node(plan, ref, 0)->kind);
    StepId quotient =
        from == TYPE_LONG && !type_is_float(type) ? high_product(plan, flow_operand(plan->flow, ref, 0)) : 0;
    if (quotient)
        return quotient;
    if (MIN(lane_bits(from), lane_bits(type)) < 32)
        return plan_fail(plan, NEEDS_WIDER_LANES);
    if (!machine_converts_lanes(plan->machine, from, type))
        return plan_fail(plan, "the processor cannot convert vectors between long and floating point");
    return step_add(
        plan,
        (Step){.kind = STEP_CONVERT, .type = type, .from = from, .inputs = {operand_lanes(plan, ref, 0)}});
}

// One that looks at all the bits of its operand.
static StepId whole_operation(Plan *plan, IrRef ref, LaneOperation operation, BasicType type)
{
    BasicType from = lane_type(plan, operand_node(plan, ref, 0)->kind);
    if (MIN(lane_bits(from), lane_bits(type)) < 32)
        return plan_fail(plan, NEEDS_WIDER_LANES);
    StepId value = operand_lanes(plan, ref, 0);
    return operation == LANE_OPERATION_COUNT
               ? value
               : step_convert(plan, step_operate(plan, operation, from, value, 0), type, true);
}

// ---- All values ----

static StepId binary(Plan *plan, IrRef ref, LaneOperation operation, BasicType type)
{
    StepId left = operand_lanes(plan, ref, 0);
    return step_operate(plan, operation, type, left, operand_lanes(plan, ref, 1));
}

// Beside a constant, one comparison settles NaN and the zeros too.
static StepId extreme(Plan *plan, IrRef ref, LaneOperation operation, BasicType type)
{
    uint32_t side = operand_node(plan, ref, 1)->op == IR_CONSTANT;
    const IrNode *constant = operand_node(plan, ref, side);
    Value bits = {.j = constant->immediate};
    double number = type == TYPE_FLOAT ? (double)bits.f : bits.d;
    if (constant->op != IR_CONSTANT || isnan(number) || machine_vector_style.has_java_extremes)
        return binary(plan, ref, operation, type);
    bool is_max = operation == LANE_MAX, wins_ties = !signbit(number) == is_max;
    StepId bound = operand_lanes(plan, ref, side), value = operand_lanes(plan, ref, !side);
    StepId wins = step_operate(plan, wins_ties ? LANE_AT_LEAST : LANE_GREATER, type, is_max ? bound : value,
                               is_max ? value : bound);
    return step_blend(plan, (Mask){wins, false}, bound, value);
}

static StepId change_sign(Plan *plan, IrRef ref, BasicType type)
{
    StepId value = operand_lanes(plan, ref, 0);
    if (!type_is_float(type))
        return step_operate(plan, LANE_SUB, type, step_constant(plan, type, 0), value);
    int64_t sign = (int64_t)((uint64_t)1 << (lane_bits(type) - 1));
    bool negates = flow_node(plan->flow, ref)->op == IR_NEG;
    return step_operate(plan, negates ? LANE_XOR : LANE_AND, type, value,
                        step_constant(plan, type, negates ? sign : ~sign));
}

static StepId compute(Plan *plan, IrRef ref, BasicType type)
{
    const IrNode *node = flow_node(plan->flow, ref);
    StepId sum = plan_running_sum(plan, ref);
    if (sum)
        return sum;
    Choice choice;
    if (choice_find(plan, ref, &choice))
        return choose(plan, choice, type);
    switch (node->op) {
    case IR_PHI: return node->block == plan->loop->header ? header_phi(plan, ref, type) : merge(plan, ref);
    case IR_LOAD_RAW:
    case IR_LOAD_ELEMENT:
        return plan_load(plan, ref, node->detail == TYPE_CHAR || node->detail == TYPE_BOOLEAN);
    case IR_ADD: return binary(plan, ref, LANE_ADD, type);
    case IR_SUB: return binary(plan, ref, LANE_SUB, type);
    case IR_OR: return binary(plan, ref, LANE_OR, type);
    case IR_XOR: return binary(plan, ref, LANE_XOR, type);
    case IR_AND: return mask_bits(plan, ref, type);
    case IR_MUL: return multiply(plan, ref, type);
    case IR_DIV:
    case IR_REM:
        return type_is_float(type) ? binary(plan, ref, LANE_DIV, type)
                                   : plan_fail(plan, "it divides integers by a variable");
    case IR_NEG:
    case IR_ABS: return change_sign(plan, ref, type);
    case IR_FLOAT_MIN: return extreme(plan, ref, LANE_MIN, type);
    case IR_FLOAT_MAX: return extreme(plan, ref, LANE_MAX, type);
    case IR_FMA: {
        Step step = {.kind = STEP_OPERATE, .operation = LANE_FMA, .type = type};
        for (uint32_t i = 0; i < COUNT_OF(step.inputs); i++)
            step.inputs[i] = operand_lanes(plan, ref, i);
        return step_add(plan, step);
    }
    case IR_SQRT: return step_operate(plan, LANE_SQRT, type, operand_lanes(plan, ref, 0), 0);
    case IR_ROUND:
        return step_refined(plan, (Step){.operation = LANE_ROUND, .type = type, .number = node->detail},
                            operand_lanes(plan, ref, 0), 0);
    case IR_SHL:
    case IR_SHR:
    case IR_USHR: return shift(plan, ref, type);
    case IR_ROTATE_LEFT: return rotate(plan, ref, type);
    case IR_BIT_COUNT: return whole_operation(plan, ref, LANE_BIT_COUNT, type);
    case IR_LEADING_ZEROS: return whole_operation(plan, ref, LANE_LEADING_ZEROS, type);
    case IR_REVERSE_BYTES: return whole_operation(plan, ref, LANE_REVERSE_BYTES, type);
    case IR_REINTERPRET: return whole_operation(plan, ref, LANE_OPERATION_COUNT, type);
    case IR_CONVERT: return convert(plan, ref, type);
    case IR_NARROW: return narrow(plan, ref, type);
    case IR_TEST:
        return step_blend(plan, mask_of_test(plan, ref), step_constant(plan, type, 1),
                          step_constant(plan, type, 0));
    case IR_LOAD:
        return plan_fail(plan, loop_is_invariant(plan->flow, plan->loop, flow_operand(plan->flow, ref, 0))
                                   ? "it reads a field that may change"
                                   : HAS_REFERENCES);
    case IR_LENGTH:
    case IR_CLASS_OF:
    case IR_IS_INSTANCE: return plan_fail(plan, HAS_REFERENCES);
    default: return plan_fail(plan, NO_VECTOR_FORM);
    }
}

StepId lanes_of(Plan *plan, IrRef value)
{
    const IrNode *node = flow_node(plan->flow, value);
    BasicType type = lane_type(plan, node->kind);
    if (node->kind == KIND_REF && type != TYPE_INT)
        return plan_fail(plan, NEEDS_WIDER_LANES);
    if (node->op == IR_CONSTANT)
        return step_constant(plan, type, node->immediate);
    if (loop_is_invariant(plan->flow, plan->loop, value))
        return step_add(plan, (Step){.kind = STEP_INVARIANT, .type = type, .scalar = value});

    NodeFacts *facts = plan_facts(plan, value);
    if (facts->is_open)
        return plan_fail(plan, "an iteration needs a result of the one before");
    if (!facts->step && !plan->obstacle) {
        facts->is_open = true;
        facts->step = compute(plan, value, type);
        facts->is_open = false;
    }
    return facts->step;
}
