// Rewrites a plan for a machine whose instructions double or halve the width of lanes as they compute.
//
// Afterwards no load widens, and each step changes the width by one level at most. An operation on values
// that were widened works on them as they were, and its exact result is widened instead, so that the next
// operation can do the same. Shifts and clamps before a narrowing become part of it.
#include "compiler/passes/vectorizer/plan.h"

typedef struct Rewriter {
    Plan *plan;
    StepId *results; // By the plan's first steps.
} Rewriter;

// The lanes of a step, read with a sign, are those of `source` extended, and lie in the interval.
typedef struct Origin {
    StepId source;
    Interval interval;
} Origin;

// Lanes that hold some operands.
typedef struct Fit {
    BasicType type;
    bool is_unsigned;
} Fit;

static Interval range_of(BasicType type, bool is_unsigned)
{
    int64_t largest = INT64_MAX >> (64 - lane_bits(type));
    return is_unsigned ? (Interval){0, 2 * largest + 1} : (Interval){~largest, largest};
}

static bool is_extension(const Step *step)
{
    return step->kind == STEP_CONVERT && !type_is_float(step->type) && !type_is_float(step->from) &&
           step->from < step->type;
}

static bool is_plain(const Step *step, LaneOperation operation)
{
    return step->kind == STEP_OPERATE && step->operation == operation && !step->from;
}

static bool is_right_shift(const Step *step)
{
    return is_plain(step, LANE_SHR) || is_plain(step, LANE_USHR);
}

static BasicType type_of_width(const Plan *plan, StepId id)
{
    return integer_type(plan_step(plan, id)->width_log2);
}

static Origin origin_of(const Plan *plan, StepId id)
{
    const Step *step = plan_step(plan, id);
    if (step->kind == STEP_CONSTANT)
        return (Origin){id, {step->number, step->number}};
    if (step->kind == STEP_INVARIANT && flow_node(plan->flow, step->scalar)->kind == KIND_INT &&
        lanes_hold(step->type, interval_of(plan->flow->graph, step->scalar), false))
        return (Origin){id, interval_of(plan->flow->graph, step->scalar)};
    if (!is_extension(step))
        return (Origin){id, range_of(type_of_width(plan, id), false)};
    Origin inner = origin_of(plan, step->inputs[0]);
    return !step->is_unsigned || inner.interval.min >= 0
               ? inner
               : (Origin){step->inputs[0], range_of(step->from, true)};
}

// ---- Changing the width ----

static StepId add_conversion(Plan *plan, StepId value, BasicType from, BasicType to, bool is_unsigned)
{
    return step_add(
        plan,
        (Step){
            .kind = STEP_CONVERT, .type = to, .from = from, .inputs = {value}, .is_unsigned = is_unsigned});
}

// `operation` has all but its kind and `from`.
static StepId add_resizing(Plan *plan, Step operation)
{
    operation.kind = STEP_OPERATE;
    operation.from = type_of_width(plan, operation.inputs[0]);
    return step_add(plan, operation);
}

static StepId halve(Plan *plan, StepId value)
{
    const Step step = *plan_step(plan, value);
    BasicType from = type_of_width(plan, value), to = from - 1;
    if (is_extension(&step))
        return step.inputs[0];
    if (step.kind == STEP_CONSTANT || step.kind == STEP_INVARIANT)
        return step.scalar ? step_add(plan, (Step){.kind = STEP_INVARIANT, .type = to, .scalar = step.scalar})
                           : step_constant(plan, to, step.number);
    if (is_right_shift(&step) && step.number <= lane_bits(to))
        return add_resizing(
            plan,
            (Step){.operation = LANE_USHR, .type = to, .number = step.number, .inputs = {step.inputs[0]}});
    return add_conversion(plan, value, from, to, false);
}

static StepId resize(Plan *plan, StepId value, BasicType to, bool is_unsigned)
{
    while (!plan->obstacle && type_of_width(plan, value) != to) {
        BasicType from = type_of_width(plan, value);
        value = from > to ? halve(plan, value) : add_conversion(plan, value, from, from + 1, is_unsigned);
    }
    return value;
}

// The value that the step bounds by a constant, or 0.
static StepId bounded_value(const Plan *plan, StepId id, LaneOperation operation, int64_t bound)
{
    const Step *step = plan_step(plan, id);
    for (uint32_t side = 0; side < 2 && is_plain(step, operation) && !step->is_unsigned; side++) {
        if (step_is_constant(plan, step->inputs[side], bound))
            return step->inputs[!side];
    }
    return 0;
}

static StepId saturate(Plan *plan, StepId value, BasicType to, bool is_unsigned)
{
    for (BasicType type = type_of_width(plan, value); type-- > to;)
        value = add_resizing(plan, (Step){.operation = LANE_SATURATE,
                                          .type = type,
                                          .inputs = {value},
                                          .is_unsigned = is_unsigned && type == to});
    return value;
}

static StepId narrow(Plan *plan, StepId value, BasicType to)
{
    for (int is_unsigned = 0; is_unsigned < 2; is_unsigned++) {
        Interval range = range_of(to, is_unsigned);
        StepId inner =
            bounded_value(plan, bounded_value(plan, value, LANE_MIN, range.max), LANE_MAX, range.min);
        if (!inner)
            inner = bounded_value(plan, bounded_value(plan, value, LANE_MAX, range.min), LANE_MIN, range.max);
        if (inner)
            return saturate(plan, inner, to, is_unsigned);
    }
    // A shift is cheaper in the narrowest lanes that have the bits that stay.
    Step shift = *plan_step(plan, value);
    if (is_right_shift(&shift) && shift.type > to + 1 &&
        shift.number + lane_bits(to) <= lane_bits(shift.type) / 2) {
        shift.type--;
        shift.inputs[0] = halve(plan, shift.inputs[0]);
        return narrow(plan, step_add(plan, shift), to);
    }
    return resize(plan, value, to, false);
}

// By way of the wider type's width, where that rounds no differently.
static StepId convert(Plan *plan, Step step)
{
    StepId value = step.inputs[0];
    if (!type_is_float(step.from) && !type_is_float(step.type))
        return step.type < step.from ? narrow(plan, value, step.type)
                                     : resize(plan, value, step.type, step.is_unsigned);
    if (step.from == TYPE_INT && step.type == TYPE_DOUBLE)
        return add_conversion(plan, resize(plan, value, TYPE_LONG, false), TYPE_LONG, TYPE_DOUBLE, false);
    if (step.from == TYPE_FLOAT && step.type == TYPE_LONG)
        return add_conversion(plan, add_conversion(plan, value, TYPE_FLOAT, TYPE_DOUBLE, false), TYPE_DOUBLE,
                              TYPE_LONG, false);
    if (step.from == TYPE_DOUBLE && step.type == TYPE_INT)
        return saturate(plan, add_conversion(plan, value, TYPE_DOUBLE, TYPE_LONG, false), TYPE_INT, false);
    return step_add(plan, step);
}

// ---- Operations on narrower operands ----

// Finds the narrowest lanes that hold all the operands, and puts them there. Returns false if there are none
// narrower than the step's own.
static bool narrow_operands(Plan *plan, Step *step, Fit *fit)
{
    uint32_t count = step->inputs[1] ? 2 : 1;
    Interval all = interval_union(origin_of(plan, step->inputs[0]).interval,
                                  origin_of(plan, step->inputs[count - 1]).interval);
    *fit = (Fit){TYPE_BYTE, all.min >= 0};
    while (fit->type < step->type && !lanes_hold(fit->type, all, fit->is_unsigned))
        fit->type++;
    if (fit->type == step->type)
        return false;
    for (uint32_t i = 0; i < count; i++)
        step->inputs[i] = resize(plan, step->inputs[i], fit->type, false);
    return true;
}

// Whether the machine may do it as part of an addition that follows at once.
static bool can_accumulate(const Step *step)
{
    return is_extension(step) || is_right_shift(step) ||
           (step->kind == STEP_OPERATE && step->operation == LANE_MUL);
}

// The result of a sum, a difference or a product is exact in lanes twice as wide.
static StepId compute_wide(Plan *plan, Step step)
{
    Fit fit;
    if (narrow_operands(plan, &step, &fit)) {
        StepId exact = add_resizing(
            plan, (Step){.operation = step.operation == LANE_MUL_HALVES ? LANE_MUL : step.operation,
                         .type = fit.type + 1,
                         .inputs = {step.inputs[0], step.inputs[1]},
                         .is_unsigned = fit.is_unsigned});
        return resize(plan, exact, step.type, fit.is_unsigned && step.operation != LANE_SUB);
    }
    if (step.operation == LANE_MUL_HALVES) {
        step.operation = LANE_MUL;
        for (uint32_t i = 0; i < 2; i++)
            step.inputs[i] = halve(plan, step.inputs[i]);
        return add_resizing(plan, step);
    }
    if (step.operation == LANE_ADD && can_accumulate(plan_step(plan, step.inputs[0])) &&
        !can_accumulate(plan_step(plan, step.inputs[1])))
        step = (Step){.kind = STEP_OPERATE,
                      .operation = LANE_ADD,
                      .type = step.type,
                      .inputs = {step.inputs[1], step.inputs[0]}};
    return step_add(plan, step);
}

// Comparisons, extremes and bitwise operations need no more bits than their operands have.
static StepId compute_narrow(Plan *plan, Step step)
{
    Fit fit;
    BasicType type = step.type;
    if (step.is_unsigned || !narrow_operands(plan, &step, &fit))
        return step_add(plan, step);
    bool gives_mask = step.operation == LANE_EQUAL || step.operation == LANE_GREATER;
    step.type = fit.type;
    step.is_unsigned = fit.is_unsigned && (step.operation == LANE_MIN || step.operation == LANE_MAX);
    if (step.operation == LANE_GREATER && fit.is_unsigned)
        step.operation = LANE_ABOVE;
    return resize(plan, step_add(plan, step), type, fit.is_unsigned && !gives_mask);
}

// Each doubling can shift by as many bits as it adds.
static StepId shift_left(Plan *plan, Step step)
{
    Fit fit;
    if (!narrow_operands(plan, &step, &fit))
        return step_add(plan, step);
    for (; fit.type < step.type && step.number; fit.type++) {
        int64_t count = MIN(step.number, (int64_t)lane_bits(fit.type));
        step.inputs[0] = add_resizing(plan, (Step){.operation = LANE_SHL,
                                                   .type = fit.type + 1,
                                                   .number = count,
                                                   .inputs = {step.inputs[0]},
                                                   .is_unsigned = fit.is_unsigned});
        step.number -= count;
    }
    return step.number ? step_add(plan, step) : resize(plan, step.inputs[0], step.type, fit.is_unsigned);
}

// The counts are negated before the loop, if they are invariant.
static StepId shift_by_variable(Plan *plan, Step step)
{
    StepId counts = step.inputs[1];
    if (step.scalar) {
        counts = step_add(
            plan, (Step){.kind = STEP_INVARIANT, .type = MIN(step.type, TYPE_INT), .scalar = step.scalar});
        counts = step_operate(plan, LANE_AND, step.type, resize(plan, counts, step.type, false),
                              step_constant(plan, step.type, step.type == TYPE_LONG ? 63 : 31));
    }
    if (step.operation != LANE_SHL)
        counts = step_operate(plan, LANE_SUB, step.type, step_constant(plan, step.type, 0), counts);
    return step_refined(
        plan, (Step){.operation = LANE_SHIFT, .type = step.type, .is_unsigned = step.operation != LANE_SHR},
        step.inputs[0], counts);
}

static StepId absolute(Plan *plan, Step step)
{
    Origin origin = origin_of(plan, step.inputs[0]);
    Step difference = *plan_step(plan, origin.source);
    if (difference.kind != STEP_OPERATE || difference.operation != LANE_SUB || !difference.from ||
        origin.interval.min >= 0)
        return step_add(plan, step);
    difference.operation = LANE_DISTANCE;
    difference.type = difference.from;
    difference.from = 0;
    return resize(plan, step_add(plan, difference), step.type, true);
}

static StepId dot(Plan *plan, Step step)
{
    Fit fit;
    if (step_is_constant(plan, step.inputs[1], 1)) {
        step.operation = LANE_SUM;
        step.inputs[1] = 0;
    }
    if (narrow_operands(plan, &step, &fit)) {
        step.type = fit.type;
        step.is_unsigned = fit.is_unsigned;
    }
    return step_add(plan, step);
}

static StepId operate(Plan *plan, Step step)
{
    if (type_is_float(step.type))
        return step_add(plan, step);
    switch (step.operation) {
    case LANE_ADD:
    case LANE_SUB:
    case LANE_MUL:
    case LANE_MUL_HALVES: return compute_wide(plan, step);
    case LANE_AND:
    case LANE_OR:
    case LANE_XOR:
    case LANE_MIN:
    case LANE_MAX:
    case LANE_EQUAL:
    case LANE_GREATER: return compute_narrow(plan, step);
    case LANE_SHL:
    case LANE_SHR:
    case LANE_USHR:
        return step.scalar || step.inputs[1] ? shift_by_variable(plan, step)
               : step.operation == LANE_SHL  ? shift_left(plan, step)
                                             : step_add(plan, step);
    case LANE_ABS: return absolute(plan, step);
    case LANE_DOT: return dot(plan, step);
    default: return step_add(plan, step);
    }
}

// ---- The plan ----

static StepId load(Plan *plan, Step step)
{
    Step plain = {
        .kind = STEP_LOAD, .type = plan->accesses.items[step.number]->elements.type, .number = step.number};
    return plain.type == step.type ? step_add(plan, plain)
                                   : resize(plan, step_add(plan, plain), step.type, step.is_unsigned);
}

static void rewrite(Rewriter *rewriter, StepId *id)
{
    Plan *plan = rewriter->plan;
    if (*id && !rewriter->results[*id] && !plan->obstacle) {
        Step step = *plan_step(plan, *id);
        for (size_t i = 0; i < COUNT_OF(step.inputs); i++)
            rewrite(rewriter, &step.inputs[i]);
        rewriter->results[*id] = plan->obstacle                               ? 0
                                 : step.kind == STEP_OPERATE                  ? operate(plan, step)
                                 : step.kind == STEP_CONVERT                  ? convert(plan, step)
                                 : step.kind == STEP_LOAD && !step.is_uniform ? load(plan, step)
                                                                              : step_add(plan, step);
    }
    *id = rewriter->results[*id];
}

void plan_in_halves(Plan *plan)
{
    Rewriter rewriter = {plan, ARENA_ARRAY(plan->flow->arena, StepId, plan->steps.count)};
    plan->step_limit *= 3;
    VECTOR_EACH (access, plan->accesses) {
        rewrite(&rewriter, &(*access)->value);
        rewrite(&rewriter, &(*access)->mask.step);
    }
    for (uint32_t i = 0; i < plan->stages->carried.count; i++) {
        rewrite(&rewriter, &plan->carried[i].parts[0]);
        rewrite(&rewriter, &plan->carried[i].parts[1]);
    }
    rewrite(&rewriter, &plan->exits.step);
    while (is_extension(plan_step(plan, plan->exits.step))) // A mask of any width will do.
        plan->exits.step = plan_step(plan, plan->exits.step)->inputs[0];
}
