// Values that go around the loop: reductions, and values that the next iteration reads.
//
// A reduction's way from its phi to the latch is taken as `phi * factor (operation) contribution`. Only the
// contribution is computed in lanes. Anything else that wants a value on that way finds a cycle, and fails.
#include "compiler/passes/vectorizer/plan.h"
#include "heap/object.h"

#include <math.h>

enum { VISIT_LIMIT = 200, SHORT_SUM_LIMIT = UINT16_MAX };

_Static_assert((int64_t)STRIP_LENGTH *SHORT_SUM_LIMIT <= INT32_MAX,
               "a strip's sum of 16-bit values fits an int");

typedef struct Contribution {
    StepId step; // Or 0 for the identity.
    int64_t factor;
    Interval interval;
    IrRef term; // If the contribution is just that value.
} Contribution;

typedef struct Walk {
    Plan *plan;
    Carried *carried;
    uint32_t bit;
    uint32_t visits;
    Map known;
    bool has_choices;
    bool needs_longs; // A long is tried in the lanes of ints first.
} Walk;

static Contribution follow(Walk *walk, IrRef value);

int64_t carried_identity(const Carried *carried)
{
    if (type_is_float(carried->type)) {
        float bound = carried->operation == LANE_MIN ? INFINITY : -INFINITY;
        return carried->type == TYPE_FLOAT ? (Value){.f = bound}.i : (Value){.d = bound}.j;
    }
    int64_t largest = INT64_MAX >> (64 - (8 << type_size_log2(carried->type)));
    switch (carried->operation) {
    case LANE_MUL: return 1;
    case LANE_AND: return -1;
    case LANE_MIN: return carried->is_unsigned ? -1 : largest;
    case LANE_MAX: return carried->is_unsigned ? 0 : ~largest;
    default: return 0;
    }
}

static bool is_on_way(const Walk *walk, IrRef value)
{
    const NodeFacts *facts = plan_facts(walk->plan, value);
    return facts && facts->carried & walk->bit;
}

static Contribution give_up(Walk *walk)
{
    plan_fail(walk->plan, type_is_float(walk->carried->type)
                              ? "floating-point results must be combined in the order of the iterations"
                              : "an iteration needs a result of the one before");
    return (Contribution){0};
}

static void set_operation(Walk *walk, LaneOperation operation)
{
    bool is_associative =
        !type_is_float(walk->carried->type) || operation == LANE_MIN || operation == LANE_MAX;
    if (!is_associative || (walk->carried->operation != LANE_LAST && walk->carried->operation != operation))
        give_up(walk);
    walk->carried->operation = operation;
}

static StepId lanes_or_identity(Walk *walk, Contribution contribution)
{
    return contribution.step
               ? contribution.step
               : step_constant(walk->plan, walk->carried->type, carried_identity(walk->carried));
}

static Contribution term(Walk *walk, IrRef value)
{
    Plan *plan = walk->plan;
    const IrNode *node = flow_node(plan->flow, value);
    Contribution result = {.interval = interval_of(plan->flow->graph, value), .term = value};
    if (node->op == IR_CONSTANT) {
        result.step = step_constant(plan, walk->carried->type, node->immediate);
    } else if (node->kind != KIND_LONG || walk->carried->type == TYPE_LONG) {
        result.step = lanes_of(plan, value);
    } else if (node->op == IR_CONVERT &&
               flow_node(plan->flow, flow_operand(plan->flow, value, 0))->kind == KIND_INT) {
        return term(walk, flow_operand(plan->flow, value, 0));
    } else {
        walk->needs_longs = true;
    }
    return result;
}

static Contribution side(Walk *walk, IrRef value)
{
    return is_on_way(walk, value) ? follow(walk, value) : term(walk, value);
}

// Beyond an int, the size of an interval makes no difference.
static Interval clamp(Interval interval)
{
    const int64_t limit = (int64_t)1 << 40;
    return interval_is_within(interval, -limit, limit) ? interval : (Interval){-limit, limit};
}

static Contribution add(Walk *walk, Contribution a, Contribution b, bool subtracts)
{
    set_operation(walk, LANE_ADD);
    Interval x = clamp(a.interval), y = clamp(b.interval);
    Contribution sum = {
        .step = a.step,
        .factor = subtracts ? a.factor - b.factor : a.factor + b.factor,
        .interval =
            subtracts ? (Interval){x.min - y.max, x.max - y.min} : (Interval){x.min + y.min, x.max + y.max},
        .term = !b.step                 ? a.term
                : !a.step && !subtracts ? b.term
                                        : IR_NONE,
    };
    if (b.step)
        sum.step = a.step || subtracts ? step_operate(walk->plan, subtracts ? LANE_SUB : LANE_ADD,
                                                      walk->carried->type, lanes_or_identity(walk, a), b.step)
                                       : b.step;
    return sum;
}

static Contribution scale(Walk *walk, Contribution a, int64_t factor)
{
    BasicType type = walk->carried->type;
    set_operation(walk, LANE_ADD);
    StepId step =
        a.step ? step_operate(walk->plan, LANE_MUL, type, a.step, step_constant(walk->plan, type, factor))
               : 0;
    return (Contribution){step, a.factor * factor, {INT64_MIN, INT64_MAX}, IR_NONE};
}

static Contribution combine(Walk *walk, LaneOperation operation, IrRef left, IrRef right)
{
    if (is_on_way(walk, left) == is_on_way(walk, right))
        return give_up(walk);
    set_operation(walk, operation);
    Contribution before = follow(walk, is_on_way(walk, left) ? left : right),
                 added = term(walk, is_on_way(walk, left) ? right : left);
    added.factor = 1;
    if (before.step) {
        // Lanes that are narrower than an int are only used for a single term.
        added.step = step_operate(walk->plan, operation, walk->carried->type, before.step, added.step);
        added.interval = (Interval){INT64_MIN, INT64_MAX};
    }
    return added;
}

static Contribution blend(Walk *walk, Mask mask, Contribution if_true, Contribution if_false)
{
    walk->has_choices = true;
    if (if_true.factor != if_false.factor)
        return give_up(walk);
    StepId step = if_true.step;
    if (step != if_false.step) {
        step = lanes_or_identity(walk, if_true);
        step = step_blend(walk->plan, mask, step, lanes_or_identity(walk, if_false));
    }
    return (Contribution){step, if_true.factor, interval_union(if_true.interval, if_false.interval), IR_NONE};
}

static Contribution follow_choice(Walk *walk, Choice choice)
{
    LaneOperation operation;
    if (choice_is_extreme(walk->plan, choice, &operation))
        return combine(walk, operation, choice.if_true, choice.if_false);
    Contribution if_true = follow(walk, choice.if_true), if_false = follow(walk, choice.if_false);
    return blend(walk, mask_of_test(walk->plan, choice.test), if_true, if_false);
}

static Contribution follow_merge(Walk *walk, IrRef phi)
{
    const Flow *flow = walk->plan->flow;
    IrBlockId block = flow_node(flow, phi)->block;
    uint32_t last = flow_node(flow, phi)->operand_count - 1u;
    Contribution merged = follow(walk, flow_operand(flow, phi, last));
    for (uint32_t i = 0; i < last; i++) {
        Contribution other = follow(walk, flow_operand(flow, phi, i));
        merged =
            blend(walk, mask_of_edge(walk->plan, ir_block(flow->graph, block)->predecessors.items[i], block),
                  other, merged);
    }
    return merged;
}

static Contribution follow_node(Walk *walk, IrRef value)
{
    const Flow *flow = walk->plan->flow;
    const IrNode *node = flow_node(flow, value);
    Choice choice;
    if (choice_find(walk->plan, value, &choice))
        return follow_choice(walk, choice);
    if (node->op == IR_PHI)
        return follow_merge(walk, value);
    if (node->operand_count != 2)
        return give_up(walk);

    IrRef left = flow_operand(flow, value, 0), right = flow_operand(flow, value, 1);
    const IrNode *constant = flow_node(flow, right)->op == IR_CONSTANT ? flow_node(flow, right) : NULL;
    switch (node->op) {
    case IR_ADD:
    case IR_SUB: {
        Contribution first = side(walk, left);
        return add(walk, first, side(walk, right), node->op == IR_SUB);
    }
    case IR_SHL:
        return constant
                   ? scale(walk, follow(walk, left), ir_evaluate(IR_SHL, node->kind, 1, constant->immediate))
                   : give_up(walk);
    case IR_MUL:
        return constant ? scale(walk, follow(walk, left), constant->immediate)
                        : combine(walk, LANE_MUL, left, right);
    case IR_FLOAT_MIN: return combine(walk, LANE_MIN, left, right);
    case IR_FLOAT_MAX: return combine(walk, LANE_MAX, left, right);
    case IR_AND: return combine(walk, LANE_AND, left, right);
    case IR_OR: return combine(walk, LANE_OR, left, right);
    case IR_XOR: return combine(walk, LANE_XOR, left, right);
    default: return give_up(walk);
    }
}

static Contribution follow(Walk *walk, IrRef value)
{
    if (value == walk->carried->phi)
        return (Contribution){.factor = 1};
    if (!is_on_way(walk, value) || ++walk->visits > VISIT_LIMIT)
        return give_up(walk);
    Contribution *known = map_get(&walk->known, value);
    if (!known) {
        known = ARENA_NEW(walk->plan->flow->arena, Contribution);
        *known = follow_node(walk, value);
        map_put(&walk->known, value, known);
    }
    return *known;
}

// ---- Lanes that are narrower than the result ----

static bool is_product_of_shorts(const Plan *plan, IrRef value)
{
    const Flow *flow = plan->flow;
    return flow_node(flow, value)->op == IR_MUL && flow_node(flow, value)->kind == KIND_INT &&
           !loop_is_invariant(flow, plan->loop, value) &&
           lanes_hold(TYPE_SHORT, interval_of(flow->graph, flow_operand(flow, value, 0)), false) &&
           lanes_hold(TYPE_SHORT, interval_of(flow->graph, flow_operand(flow, value, 1)), false);
}

// Leaves the sum in int lanes. A long gets the ints' upper halves as well, unless a strip cannot overflow.
static void widen_sum(Plan *plan, Carried *carried, Contribution sum, Kind kind)
{
    bool is_small = interval_is_within(sum.interval, -SHORT_SUM_LIMIT, SHORT_SUM_LIMIT);
    StepId *part = &carried->parts[0];
    if (carried->type == TYPE_INT) {
        if (!is_small)
            carried->parts[1] =
                step_refined(plan, (Step){.operation = LANE_SHR, .type = TYPE_INT, .number = 16}, *part, 0);
    } else if (carried->type == TYPE_BYTE && lanes_hold(TYPE_BYTE, sum.interval, true)) {
        *part = step_refined(plan, (Step){.operation = LANE_SUM, .type = TYPE_BYTE, .is_unsigned = true},
                             *part, 0);
    } else if (carried->type == TYPE_SHORT && (kind == KIND_INT || is_small) &&
               is_product_of_shorts(plan, sum.term)) {
        StepId left = lanes_of(plan, flow_operand(plan->flow, sum.term, 0));
        *part = step_operate(plan, LANE_DOT, TYPE_SHORT, left,
                             lanes_of(plan, flow_operand(plan->flow, sum.term, 1)));
    } else if (carried->type == TYPE_SHORT && lanes_hold(TYPE_SHORT, sum.interval, false)) {
        *part = step_operate(plan, LANE_DOT, TYPE_SHORT, *part, step_constant(plan, TYPE_SHORT, 1));
    } else {
        plan_fail(plan, NEEDS_WIDER_LANES);
    }
    carried->type = TYPE_INT;
}

// The identity of a narrow lane is not that of the result, so it must not be all that a lane has seen.
static bool can_stay_narrow(const Walk *walk, Contribution contribution)
{
    const Carried *carried = walk->carried;
    if (walk->needs_longs || contribution.factor != 1)
        return false;
    if (carried->operation == LANE_ADD)
        return lanes_hold(TYPE_INT, contribution.interval, false);
    bool may_see_nothing = walk->has_choices || walk->plan->has_exits;
    return carried->operation != LANE_MUL &&
           (!may_see_nothing || carried->operation == LANE_OR || carried->operation == LANE_XOR) &&
           (lanes_hold(carried->type, contribution.interval, false) ||
            (carried->type != TYPE_INT && lanes_hold(carried->type, contribution.interval, true)));
}

// A sum or a checksum that is cut to some bits in each iteration may as well be cut once.
static IrRef unwrap(const Plan *plan, Carried *carried, IrRef next)
{
    const IrNode *node = flow_node(plan->flow, next),
                 *mask = node->op == IR_AND ? flow_node(plan->flow, flow_operand(plan->flow, next, 1)) : NULL;
    bool keeps_low_bits = node->op == IR_NARROW ||
                          (mask && mask->op == IR_CONSTANT && !(mask->immediate & (mask->immediate + 1)));
    if (!keeps_low_bits || plan->has_exits)
        return next;
    carried->wrapper = next;
    return flow_operand(plan->flow, next, 0);
}

static void plan_reduction(Plan *plan, Carried *carried, BasicType type)
{
    Kind kind = flow_node(plan->flow, carried->phi)->kind;
    *carried = (Carried){.phi = carried->phi, .operation = LANE_LAST, .type = type};
    Walk walk = {plan, carried, plan_facts(plan, carried->phi)->carried, .known.arena = plan->flow->arena};
    Contribution contribution =
        follow(&walk, unwrap(plan, carried, flow_operand(plan->flow, carried->phi, FROM_LATCH)));
    if (carried->operation == LANE_LAST ||
        (carried->wrapper && (carried->operation == LANE_MIN || carried->operation == LANE_MAX)))
        give_up(&walk);
    carried->factor = contribution.factor;
    carried->is_sum = carried->operation == LANE_ADD && carried->factor == 1 && !carried->wrapper;
    carried->parts[0] = lanes_or_identity(&walk, contribution);
    if (type_is_float(type) || type == (kind == KIND_LONG ? TYPE_LONG : TYPE_INT))
        return;

    bool is_dot =
        kind == KIND_INT && carried->operation == LANE_ADD && contribution.factor == 1 && contribution.term;
    if (is_dot || can_stay_narrow(&walk, contribution)) {
        if (carried->operation == LANE_ADD)
            widen_sum(plan, carried, contribution, kind);
        else
            carried->is_unsigned = !lanes_hold(type, contribution.interval, false);
    } else if (kind == KIND_LONG) {
        plan_reduction(plan, carried, TYPE_LONG);
    } else {
        plan_fail(plan, NEEDS_WIDER_LANES);
    }
}

// A floating-point sum must keep its order, but its terms can be computed together. That gains nothing if
// they are only loaded. Returns whether it is such a sum.
static bool plan_ordered_sum(Plan *plan, Carried *carried, IrRef next)
{
    const Flow *flow = plan->flow;
    const IrNode *node = flow_node(flow, next);
    if (!type_is_float(lane_type(plan, node->kind)) || node->op != IR_ADD)
        return false;
    bool is_first = flow_operand(flow, next, 0) == carried->phi;
    IrRef term = flow_operand(flow, next, is_first);
    const NodeFacts *facts = plan_facts(plan, term);
    if (flow_operand(flow, next, !is_first) != carried->phi || !facts || facts->carried ||
        !ir_has(flow_node(flow, term), OP_PURE) || flow_node(flow, term)->op == IR_CONVERT)
        return false;
    *carried = (Carried){.phi = carried->phi,
                         .operation = LANE_ADD_IN_ORDER,
                         .type = lane_type(plan, node->kind),
                         .parts = {lanes_of(plan, term)},
                         .factor = 1};
    return true;
}

void plan_carried(Plan *plan, Carried *carried)
{
    const Flow *flow = plan->flow;
    Kind kind = flow_node(flow, carried->phi)->kind;
    IrRef next = flow_operand(flow, carried->phi, FROM_LATCH);
    const NodeFacts *facts = plan_facts(plan, next);
    if (kind == KIND_REF) {
        plan_fail(plan, HAS_REFERENCES);
        return;
    }
    if (facts && plan_ordered_sum(plan, carried, next))
        return;
    if (facts && facts->carried & plan_facts(plan, carried->phi)->carried) {
        plan_reduction(plan, carried, lane_type(plan, kind == KIND_LONG ? KIND_INT : kind));
        return;
    }
    carried->operation = LANE_LAST;
    carried->type = lane_type(plan, kind);
    carried->parts[0] = lanes_of(plan, next);
    carried->factor = 1;
    if (kind == KIND_INT)
        carried->is_unsigned =
            lanes_are_unsigned(plan, carried->type, interval_of(flow->graph, carried->phi));
}

// The total goes around the loop in all lanes, so an iteration waits for only one addition.
static void make_running(Plan *plan, Carried *carried)
{
    Kind kind = flow_node(plan->flow, carried->phi)->kind;
    if (kind == KIND_LONG)
        plan_reduction(plan, carried, TYPE_LONG);
    else if (plan->int_type != TYPE_INT)
        plan_fail(plan, NEEDS_WIDER_LANES);
    carried->added = carried->parts[0];
    carried->operation = LANE_LAST;
}

StepId plan_running_sum(Plan *plan, IrRef value)
{
    for (uint32_t i = 0; i < plan->stages->carried.count; i++) {
        Carried *carried = &plan->carried[i];
        if (!carried->is_sum ||
            (value != carried->phi && value != flow_operand(plan->flow, carried->phi, FROM_LATCH)))
            continue;
        if (!carried->added)
            make_running(plan, carried);
        BasicType type = carried->type;
        StepId before = step_add(plan, (Step){.kind = STEP_TOTAL, .type = type, .number = i});
        StepId running = step_operate(plan, LANE_RUNNING_SUM, type, carried->added, 0);
        carried->parts[0] =
            step_operate(plan, LANE_ADD, type, before, step_operate(plan, LANE_SPREAD, type, running, 0));
        StepId after = step_operate(plan, LANE_ADD, type, before, running);
        return value == carried->phi ? step_operate(plan, LANE_SUB, type, after, carried->added) : after;
    }
    return 0;
}
