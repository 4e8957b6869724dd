// Making steps, and the masks that stand for the loop's control flow.
#include "compiler/passes/vectorizer/plan.h"

// ---- Steps ----

static bool are_equal(const Step *a, const Step *b)
{
    return a->kind == b->kind && a->operation == b->operation && a->type == b->type && a->from == b->from &&
           a->number == b->number && a->scalar == b->scalar && a->is_unsigned == b->is_unsigned &&
           memcmp(a->inputs, b->inputs, sizeof a->inputs) == 0;
}

StepId step_add(Plan *plan, Step step)
{
    if (plan->steps.count == plan->step_limit)
        plan_fail(plan, "its body is too large");
    if (plan->obstacle)
        return 0;
    step.width_log2 = step.kind == STEP_OPERATE && !step.from ? plan_step(plan, step.inputs[0])->width_log2
                                                              : (uint8_t)type_size_log2(step.type);
    step.is_uniform |= step.kind != STEP_INDUCTION && step.kind != STEP_LOAD && step.kind != STEP_PREVIOUS &&
                       step.kind != STEP_TOTAL;
    for (size_t i = 0; i < COUNT_OF(step.inputs); i++)
        step.is_uniform &= !step.inputs[i] || plan_step(plan, step.inputs[i])->is_uniform;
    for (uint32_t id = 1; id < plan->steps.count; id++) {
        if (are_equal(&step, &plan->steps.items[id]))
            return (StepId)id;
    }
    VECTOR_PUSH(plan->flow->arena, plan->steps, step);
    return (StepId)(plan->steps.count - 1);
}

StepId step_constant(Plan *plan, BasicType type, int64_t bits)
{
    unsigned unused = 64 - (8u << type_size_log2(type));
    return step_add(
        plan,
        (Step){.kind = STEP_CONSTANT, .type = type, .number = (int64_t)((uint64_t)bits << unused) >> unused});
}

bool step_is_constant(const Plan *plan, StepId id, int64_t bits)
{
    return id && plan_step(plan, id)->kind == STEP_CONSTANT && plan_step(plan, id)->number == bits;
}

// A load is best the second operand, which may be in memory.
StepId step_refined(Plan *plan, Step operation, StepId a, StepId b)
{
    LaneOperation op = operation.operation;
    if (op == LANE_AND && step_is_constant(plan, b, -1))
        return a;
    if (!machine_operates_on_lanes(plan->machine, op, operation.type))
        return plan_fail(plan, "the processor lacks one of its operations on vectors");
    bool commutes = op == LANE_ADD || op == LANE_MUL || op == LANE_AND || op == LANE_OR || op == LANE_XOR ||
                    op == LANE_MIN || op == LANE_MAX || op == LANE_EQUAL;
    bool swaps = commutes && plan_step(plan, a)->kind == STEP_LOAD && plan_step(plan, b)->kind != STEP_LOAD;
    operation.kind = STEP_OPERATE;
    operation.inputs[swaps] = a;
    operation.inputs[!swaps] = b;
    return step_add(plan, operation);
}

StepId step_operate(Plan *plan, LaneOperation operation, BasicType type, StepId a, StepId b)
{
    return step_refined(plan, (Step){.operation = operation, .type = type}, a, b);
}

StepId step_convert(Plan *plan, StepId value, BasicType type, bool is_unsigned)
{
    BasicType from = integer_type(plan_step(plan, value)->width_log2);
    if (from == type)
        return value;
    return step_add(
        plan,
        (Step){
            .kind = STEP_CONVERT, .type = type, .from = from, .inputs = {value}, .is_unsigned = is_unsigned});
}

StepId step_blend(Plan *plan, Mask mask, StepId if_true, StepId if_false)
{
    if (mask.is_negated)
        return step_blend(plan, mask_not(mask), if_false, if_true);
    if (!mask.step || if_true == if_false)
        return if_true;
    BasicType type = integer_type(plan_step(plan, if_true)->width_log2);
    StepId lanes = step_convert(plan, mask.step, type, false);
    if (step_is_constant(plan, if_false, 0))
        return step_operate(plan, LANE_AND, type, lanes, if_true);
    if (step_is_constant(plan, if_true, 0))
        return step_operate(plan, LANE_AND_NOT, type, lanes, if_false);
    return step_add(plan, (Step){.kind = STEP_OPERATE,
                                 .operation = LANE_BLEND,
                                 .type = type,
                                 .inputs = {lanes, if_true, if_false}});
}

// ---- Masks ----

Mask mask_not(Mask mask)
{
    return (Mask){mask.step, !mask.is_negated};
}

Mask mask_and(Plan *plan, Mask a, Mask b)
{
    if (!a.step || !b.step)
        return a.step ? (b.is_negated ? b : a) : (a.is_negated ? a : b);
    if (a.step == b.step)
        return a.is_negated == b.is_negated ? a : (Mask){0, true};
    if (b.is_negated && !a.is_negated)
        return mask_and(plan, b, a);
    BasicType type =
        integer_type(MIN(plan_step(plan, a.step)->width_log2, plan_step(plan, b.step)->width_log2));
    LaneOperation operation = b.is_negated ? LANE_OR : a.is_negated ? LANE_AND_NOT : LANE_AND;
    return (Mask){step_operate(plan, operation, type, step_convert(plan, a.step, type, false),
                               step_convert(plan, b.step, type, false)),
                  b.is_negated};
}

Mask mask_or(Plan *plan, Mask a, Mask b)
{
    return mask_not(mask_and(plan, mask_not(a), mask_not(b)));
}

StepId mask_lanes(Plan *plan, Mask mask, unsigned width_log2)
{
    BasicType type = integer_type(width_log2);
    return step_blend(plan, mask, step_constant(plan, type, -1), step_constant(plan, type, 0));
}

// ---- Tests ----

static Mask compare_floats(Plan *plan, BasicType type, Condition condition, StepId a, StepId b)
{
    static const LaneOperation operations[] = {
        [IF_EQ] = LANE_EQUAL,    [IF_NE] = LANE_UNEQUAL, [IF_LT] = LANE_GREATER,
        [IF_GE] = LANE_AT_LEAST, [IF_GT] = LANE_GREATER, [IF_LE] = LANE_AT_LEAST,
    };
    bool swaps = condition == IF_LT || condition == IF_LE;
    return (Mask){step_operate(plan, operations[condition], type, swaps ? b : a, swaps ? a : b), false};
}

// Extending the sign keeps the unsigned order too.
static Mask compare_integers(Plan *plan, BasicType type, Condition condition, StepId a, StepId b,
                             bool is_unsigned)
{
    Condition even = condition & ~1;
    bool is_negated = condition & 1;
    if (even == IF_EQ)
        return (Mask){step_operate(plan, LANE_EQUAL, type, a, b), is_negated};
    StepId greater = even == IF_GT || even == IF_ABOVE ? a : b, lesser = greater == a ? b : a;
    if (!is_unsigned && even < IF_BELOW)
        return (Mask){step_operate(plan, LANE_GREATER, type, greater, lesser), is_negated};
    if (machine_operates_on_lanes(plan->machine, LANE_ABOVE, type))
        return (Mask){step_operate(plan, LANE_ABOVE, type, greater, lesser), is_negated};
    StepId least =
        step_refined(plan, (Step){.operation = LANE_MIN, .type = type, .is_unsigned = true}, greater, lesser);
    return (Mask){step_operate(plan, LANE_EQUAL, type, least, greater), !is_negated};
}

// An int that a byte or a char is compared with is most likely one too.
static Interval compared_interval(Plan *plan, BasicType type, IrRef value, IrRef other)
{
    const Flow *flow = plan->flow;
    Interval own = interval_of(flow->graph, value);
    if (type_size_log2(type) >= 2 || !loop_is_invariant(flow, plan->loop, value) || own.max < INT32_MAX ||
        own.min == own.max)
        return own;
    int64_t size = 1 << (8 << type_size_log2(type)),
            min = interval_of(flow->graph, other).min < 0 ? -size / 2 : 0;
    VECTOR_PUSH(flow->arena, plan->assumptions, (Assumption){value, {min, min + size - 1}});
    return VECTOR_LAST(plan->assumptions).interval;
}

Mask mask_of_test(Plan *plan, IrRef test)
{
    const Flow *flow = plan->flow;
    const IrNode node = *flow_node(flow, test);
    IrRef left = flow_operand(flow, test, 0), right = flow_operand(flow, test, 1);
    if (loop_is_invariant(flow, plan->loop, left) && loop_is_invariant(flow, plan->loop, right))
        return (Mask){step_add(plan, (Step){.kind = STEP_TEST, .type = plan->int_type, .scalar = test}),
                      false};

    BasicType type = lane_type(plan, flow_node(flow, left)->kind);
    StepId a = lanes_of(plan, left), b = lanes_of(plan, right);
    if (type_is_float(type) && node.flags & IR_IF_UNORDERED)
        return mask_not(compare_floats(plan, type, condition_negate(node.detail), a, b));
    if (type_is_float(type))
        return compare_floats(plan, type, node.detail, a, b);
    if (flow_node(flow, left)->kind == KIND_REF)
        return compare_integers(plan, type, node.detail, a, b, false);
    Interval both = compared_interval(plan, type, left, right);
    both = interval_union(both, compared_interval(plan, type, right, left));
    return compare_integers(plan, type, node.detail, a, b, lanes_are_unsigned(plan, type, both));
}

// ---- Control flow ----

uint32_t plan_block_index(const Plan *plan, IrBlockId block)
{
    uint32_t index = 0;
    while (plan->loop->blocks.items[index] != block)
        index++;
    return index;
}

Mask mask_of_edge(Plan *plan, IrBlockId from, IrBlockId to)
{
    const IrBlock *block = ir_block(plan->flow->graph, from);
    Mask reached = mask_of_block(plan, from);
    uint32_t stay;
    if (block->successors.count == 1 || loop_exits_at(plan->flow, plan->loop, from, &stay))
        return reached;
    Mask taken = mask_of_test(plan, block->last);
    return mask_and(plan, reached, block->successors.items[0] == to ? taken : mask_not(taken));
}

Mask mask_of_block(Plan *plan, IrBlockId block)
{
    if (loop_always_runs(plan->flow, plan->loop, block))
        return (Mask){0};
    uint32_t index = plan_block_index(plan, block);
    if (!(plan->known_masks >> index & 1)) {
        Mask mask = {0, true};
        VECTOR_EACH (from, ir_block(plan->flow->graph, block)->predecessors)
            mask = mask_or(plan, mask, mask_of_edge(plan, *from, block));
        plan->block_masks[index] = mask;
        plan->known_masks |= 1u << index;
    }
    return plan->block_masks[index];
}
