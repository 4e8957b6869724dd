// Deciding whether and how to vectorize a loop: a plan is tried with ever wider lanes for its ints.
#include "compiler/passes/vectorizer/plan.h"

enum { SIZE_LIMIT = 250, STEP_LIMIT = 400, USUAL_COPIES = 4, WIDTH_COUNT = 4 };

// Each stage that a search breaks off costs a misprediction, so a shorter one has no unrolled stage.
enum { LONG_SEARCH_VECTORS = 12 };

#define SEARCH_TRIPS 6.0f // A search that ends sooner does not repay the start of a stage.
#define LEAST_GAIN 1.25f

// ---- Looking the loop over ----

static const char *obstacle_in(const IrNode *node)
{
    switch (node->op) {
    case IR_POLL:
    case IR_CHECK:
    case IR_STORE_ELEMENT:
    case IR_STORE_RAW:
    case IR_KEEP_ALIVE:
    case IR_JUMP:
    case IR_BRANCH: return NULL;
    case IR_STORE: return "it writes a field";
    case IR_SWITCH: return "it has a switch";
    case IR_CALL_LEAF: return "it makes a call";
    case IR_CHECK_NULL:
    case IR_CHECK_CAST:
    case IR_CHECK_STORE: return HAS_REFERENCES;
    default: return ir_has(node, OP_EFFECT) ? "it has an atomic or a volatile access" : NULL;
    }
}

// Whether the iteration may end here, though the limits hold. If so, `stay` is the side on which it does not.
static bool is_exit(const Plan *plan, IrRef ref, uint32_t *stay)
{
    const IrNode *node = flow_node(plan->flow, ref);
    *stay = 0;
    return (node->op == IR_CHECK ||
            (node->op == IR_BRANCH && loop_exits_at(plan->flow, plan->loop, node->block, stay))) &&
           !stages_is_limit(plan->stages, ref);
}

static void note_facts(Plan *plan, IrRef ref)
{
    const Flow *flow = plan->flow;
    const IrNode *node = flow_node(flow, ref);
    NodeFacts *facts = ARENA_NEW(flow->arena, NodeFacts);
    facts->order = plan->facts.count;
    for (uint32_t i = 0; i < plan->stages->carried.count; i++)
        facts->carried |= (uint8_t)((plan->stages->carried.items[i] == ref) << i);
    for (uint32_t i = 0; i < node->operand_count && (node->op != IR_PHI || node->block != plan->loop->header);
         i++) {
        const NodeFacts *input = plan_facts(plan, ir_operand(flow->graph, node, i));
        facts->carried |= input ? input->carried : 0;
    }
    map_put(&plan->facts, ref, facts);

    uint32_t stay;
    plan->has_exits |= is_exit(plan, ref, &stay);
    if (obstacle_in(node) && !stages_can_defer(plan->stages, ref))
        plan_fail(plan, obstacle_in(node));
}

static void plan_effect(Plan *plan, IrRef ref)
{
    uint32_t stay;
    if (flow_node(plan->flow, ref)->op == IR_STORE_ELEMENT ||
        flow_node(plan->flow, ref)->op == IR_STORE_RAW) {
        plan_store(plan, ref);
    } else if (is_exit(plan, ref, &stay)) {
        Mask reached = mask_of_block(plan, flow_node(plan->flow, ref)->block),
             holds = mask_of_test(plan, ref);
        plan->exits = mask_or(plan, plan->exits, mask_and(plan, reached, stay ? holds : mask_not(holds)));
    }
}

static void visit_nodes(Plan *plan, void (*visit)(Plan *plan, IrRef ref))
{
    VECTOR_EACH (id, plan->loop->blocks) {
        IR_EACH_NODE (plan->flow->graph, ref, *id) {
            if (!plan->obstacle)
                visit(plan, ref);
        }
    }
}

// ---- Widths and costs ----

// Roughly in instructions.
static uint32_t cost_of(const Plan *plan, const Step *step)
{
    if (step->is_uniform)
        return 0;
    if (step->kind == STEP_LOAD) {
        const Access *access = plan->accesses.items[step->number];
        uint32_t stride = (uint32_t)abs(access->elements.index.step);
        return stride == 1 || machine_vector_style.groups_accesses
                   ? 1
                   : 3 * MAX(stride << type_size_log2(access->elements.type) >> step->width_log2, 1u);
    }
    if (step->kind != STEP_OPERATE)
        return machine_vector_style.works_in_halves ? 1 : 2;
    return step->from ? 1 : machine_lane_cost(step->operation, step->type);
}

static uint32_t store_cost(const Access *store)
{
    bool is_shuffled = abs(store->elements.index.step) > 1 && !machine_vector_style.groups_accesses;
    return store->mask.step ? machine_vector_style.masked_store_cost : is_shuffled ? 5 : 1;
}

static float scalar_cost(const Plan *plan)
{
    float cost = 0;
    VECTOR_EACH (id, plan->loop->blocks) {
        IR_EACH_NODE (plan->flow->graph, ref, *id) {
            IrOp op = flow_node(plan->flow, ref)->op;
            if (op != IR_NOP && op != IR_PHI && op != IR_JUMP && op != IR_POLL &&
                !stages_is_limit(plan->stages, ref))
                cost += flow_frequency(plan->flow, *id);
        }
    }
    return cost / flow_frequency(plan->flow, plan->loop->header);
}

// Adds up the costs of an iteration's steps, by their width. Inputs come before their users, so one backward
// sweep finds the steps that are needed. Returns the widths, as bits.
static unsigned find_costs(const Plan *plan, uint32_t costs[WIDTH_COUNT])
{
    bool *is_needed = ARENA_ARRAY(plan->flow->arena, bool, plan->steps.count);
    unsigned widths = 0;
    is_needed[plan->exits.step] = true;
    VECTOR_EACH (access, plan->accesses) {
        is_needed[(*access)->value] = is_needed[(*access)->mask.step] = true;
        if ((*access)->is_store)
            costs[plan_step(plan, (*access)->value)->width_log2] += store_cost(*access);
    }
    for (const Carried *carried = plan->carried; carried < plan->carried + plan->stages->carried.count;
         carried++) {
        is_needed[carried->parts[0]] = is_needed[carried->parts[1]] = true;
        unsigned width_log2 = plan_step(plan, carried->parts[0])->width_log2;
        costs[width_log2] += carried->operation == LANE_ADD_IN_ORDER
                                 ? 2 * machine_vector_size(plan->machine) >> width_log2
                                 : 1;
    }
    for (uint32_t id = plan->steps.count; --id > 0;) {
        const Step *step = &plan->steps.items[id];
        if (!is_needed[id])
            continue;
        for (size_t i = 0; i < COUNT_OF(step->inputs); i++)
            is_needed[step->inputs[i]] = true;
        costs[step->width_log2] += cost_of(plan, step);
        widths |= 1u << step->width_log2;
    }
    return widths;
}

// Where narrow vectors span several copies they cost less for each, and it takes more copies to fill two.
static void choose_widths(Plan *plan)
{
    uint32_t costs[WIDTH_COUNT] = {0}, widths = find_costs(plan, costs), widest = 0;
    while (widths >> widest > 1)
        widest++;
    bool spans = machine_vector_style.works_in_halves;
    float cost = 0;
    for (uint32_t width = 0; width <= widest; width++)
        cost += (float)costs[width] / (float)(spans ? 1 << (widest - width) : 1);

    plan->lane_count = machine_vector_size(plan->machine) >> widest;
    plan->copy_count = !is_enabled(plan->flow->compilation, PASS_UNROLL) ? 1
                       : spans && widths << 2 & ((2u << widest) - 1)     ? PLAN_COPY_LIMIT
                                                                         : USUAL_COPIES;
    while (plan->copy_count > 1 && (float)plan->copy_count * cost > (float)machine_vector_style.unrolled_cost)
        plan->copy_count /= 2;
    if (plan->has_exits &&
        loop_usual_trips(plan->flow, plan->loop) < (float)(LONG_SEARCH_VECTORS * plan->lane_count))
        plan->copy_count = 1;
    if (cost == 0)
        plan_fail(plan, "it has nothing to do");
    else if (plan->int_type != TYPE_INT && widest > type_size_log2(plan->int_type))
        plan_fail(plan, NEEDS_WIDER_LANES);
    else if (LEAST_GAIN * cost > (float)plan->lane_count * scalar_cost(plan))
        plan_fail(plan, "vectors would be no faster");
}

// Where the order of the lanes makes no difference, a loop that runs down its arrays need not reverse them.
static bool can_descend(const Plan *plan)
{
    bool descends = !plan->has_exits;
    VECTOR_EACH (access, plan->accesses)
        descends &= (*access)->elements.index.step <= 0;
    for (uint32_t i = 0; i < plan->stages->carried.count; i++)
        descends &= plan->carried[i].operation != LANE_LAST &&
                    plan->carried[i].operation != LANE_ADD_IN_ORDER && plan->carried[i].factor == 1;
    return descends;
}

static void make_plan(Plan *plan, Stages *stages, BasicType int_type)
{
    Flow *flow = stages->flow;
    *plan = (Plan){
        .stages = stages,
        .flow = flow,
        .loop = stages->loop,
        .machine = &flow->compilation->request->machine,
        .int_type = int_type,
        .facts.arena = flow->arena,
        .step_limit = STEP_LIMIT,
        .exits = {0, true},
    };
    VECTOR_PUSH(flow->arena, plan->steps, (Step){0});
    if (!machine_vector_size(plan->machine))
        plan_fail(plan, "the processor lacks SSE 4.2");
    if (plan->loop->size > SIZE_LIMIT || plan->loop->blocks.count > PLAN_BLOCK_LIMIT ||
        stages->carried.count > PLAN_CARRIED_LIMIT)
        plan_fail(plan, "its body is too large");
    visit_nodes(plan, note_facts);
    if (plan->has_exits && loop_usual_trips(flow, plan->loop) < SEARCH_TRIPS)
        plan_fail(plan, "it has had only a few iterations at a time");

    for (uint32_t i = 0; i < stages->carried.count && !plan->obstacle; i++) {
        plan->carried[i].phi = stages->carried.items[i];
        plan_carried(plan, &plan->carried[i]);
    }
    visit_nodes(plan, plan_effect);
    if (plan->has_exits && (!plan->exits.step || plan_step(plan, plan->exits.step)->is_uniform))
        plan_fail(plan, "a check that never changes stays inside");
    if (!plan->obstacle)
        plan_interleaving(plan);
    if (!plan->obstacle && machine_vector_style.works_in_halves)
        plan_in_halves(plan);
    if (!plan->obstacle)
        choose_widths(plan);
    if (!plan->obstacle)
        plan_overlaps(plan);
    plan->descends = can_descend(plan);
}

static void defer_store(Plan *plan, IrRef ref)
{
    if (stages_can_defer(plan->stages, ref))
        VECTOR_PUSH(plan->flow->arena, plan->stages->deferred, ref);
}

bool stages_vectorize(Stages *stages)
{
    Plan plan;
    for (BasicType int_type = TYPE_BYTE; int_type <= TYPE_INT; int_type++) {
        make_plan(&plan, stages, int_type);
        if (!plan.obstacle)
            break;
    }
    if (plan.obstacle) {
        LOOP_REMARK(plan.flow, plan.loop, PASS_VECTORIZE, false, "%s", plan.obstacle);
        return false;
    }
    LOOP_REMARK(plan.flow, plan.loop, PASS_VECTORIZE, true, "%u lanes, unrolled %u times%s%s",
                plan.lane_count, plan.copy_count, plan.has_exits ? ", up to an early exit" : "",
                plan.overlaps.count ? ", unless its arrays overlap" : "");
    visit_nodes(&plan, defer_store);
    plan_emit(&plan);
    return true;
}
