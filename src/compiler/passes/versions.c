// Copies of a loop, or of its first iterations, in which value numbering then finds things to fold.
#include "compiler/passes/copy.h"
#include "compiler/passes/evolution.h"
#include "compiler/passes/loops.h"

// Sizes are in nodes.
enum {
    ENTRY_TEST_SIZE_LIMIT = 24,
    FULL_UNROLL_TRIP_LIMIT = 8,
    FULL_UNROLL_SIZE_LIMIT = 400,
    UNSWITCH_SIZE_LIMIT = 150,
    PEEL_SIZE_LIMIT = 60,
};

#define UNSWITCH_SHARE 0.25f // Of the iterations, that must reach the branch.
#define COPY_TRIPS 4.0f

// Scales a loop's frequencies to one iteration for each entry.
static float once_per_entry(const Flow *flow, const Loop *loop)
{
    return flow_frequency(flow, loop->preheader) / flow_frequency(flow, loop->header);
}

static bool can_copy(const Loop *loop)
{
    return loop->is_innermost && !loop->catches;
}

// ---- The test on entry ----

// What moves before a loop should not run, and a guard should not fail, if the body never does. The
// header stays as it is: it has no effects, so it can run twice.
bool loop_test_on_entry(Flow *flow, Loop *loop)
{
    uint32_t stay, size = 0;
    if (!loop_exits_at(flow, loop, loop->header, &stay))
        return false;
    IR_EACH_NODE (flow->graph, ref, loop->header) {
        const IrNode *node = flow_node(flow, ref);
        size += node->op != IR_PHI && node->op != IR_NOP;
        if (size > ENTRY_TEST_SIZE_LIMIT ||
            (ir_has(node, OP_EFFECT) && !ir_is_check(node) && ref != loop->poll))
            return false;
    }
    bool has_work = false;
    for (uint32_t i = 1; i < loop->blocks.count && !has_work; i++) {
        IR_EACH_NODE (flow->graph, ref, loop->blocks.items[i])
            has_work |= ir_has(flow_node(flow, ref), OP_STATE);
    }
    if (!has_work)
        return false;

    Copy *copy = copy_create(flow, loop);
    copy_start(copy, NULL);
    copy_omit(copy, loop->poll);
    cursor_enter_loop(copy_blocks(copy, cursor_before_loop(flow, loop), 1, once_per_entry(flow, loop)), loop);
    return true;
}

// ---- Peeling ----

static void peel(Flow *flow, Loop *loop, int64_t count)
{
    float scale = once_per_entry(flow, loop);
    Cursor at = cursor_before_loop(flow, loop);
    Copy *copy = NULL;
    for (int64_t i = 0; i < count; i++) {
        const Copy *before = copy;
        copy = copy_create(flow, loop);
        copy_start(copy, before);
        copy_omit(copy, loop->poll);
        at = copy_blocks(copy, at, loop->blocks.count, scale);
    }
    FLOW_EACH_PHI (flow->graph, phi, loop->header)
        ir_operands(flow->graph, flow_node(flow, phi))[FROM_PREHEADER] =
            copy_value(copy, flow_operand(flow, phi, FROM_LATCH));
    cursor_enter_loop(at, loop);
}

// One more iteration than runs is peeled. Its exit folds, and leaves the loop unreachable.
bool loop_unroll_fully(Flow *flow, Loop *loop)
{
    if (!can_copy(loop))
        return false;
    Evolution evolution;
    evolution_analyze(&evolution, flow, loop);
    VECTOR_EACH (id, loop->blocks) {
        IrRef exit = ir_block(flow->graph, *id)->last;
        Ordering ordering;
        if (!loop_always_runs(flow, loop, *id) || !evolution_ordering(&evolution, exit, &ordering))
            continue;
        int32_t closing = ordering.low.step - ordering.high.step;
        if (ordering.low.count || ordering.high.count || closing <= 0)
            continue;
        int64_t trips =
            MAX(ordering.high.constant - ordering.low.constant - ordering.gap + closing, 0) / closing;
        if (trips > FULL_UNROLL_TRIP_LIMIT || trips * loop->size > FULL_UNROLL_SIZE_LIMIT)
            continue;
        LOOP_REMARK(flow, loop, PASS_UNROLL, true, "fully, as it has %d iterations", (int)trips);
        peel(flow, loop, trips + 1);
        return true;
    }
    return false;
}

// Why the first iteration differs from the others, or NULL.
static const char *reason_to_peel(const Flow *flow, const Loop *loop)
{
    FLOW_EACH_PHI (flow->graph, phi, loop->header) {
        if (loop_is_invariant(flow, loop, flow_operand(flow, phi, FROM_LATCH)))
            return "a variable has one value in all the others";
    }
    VECTOR_EACH (id, loop->blocks) {
        IR_EACH_NODE (flow->graph, ref, *id) {
            IrOp op = flow_node(flow, ref)->op;
            bool holds_for_good = op == IR_INITIALIZE || op == IR_CHECK_NULL || op == IR_CHECK_CAST;
            if (holds_for_good && loop_always_runs(flow, loop, *id) &&
                loop_is_invariant(flow, loop, flow_operand(flow, ref, 0)))
                return "the others need not repeat its checks";
        }
    }
    return NULL;
}

// ---- Unswitching ----

static IrRef find_invariant_branch(const Flow *flow, const Loop *loop)
{
    VECTOR_EACH (id, loop->blocks) {
        IrRef last = ir_block(flow->graph, *id)->last;
        if (flow_node(flow, last)->op == IR_BRANCH &&
            flow_frequency(flow, *id) >= UNSWITCH_SHARE * flow_frequency(flow, loop->header) &&
            loop_is_invariant(flow, loop, flow_operand(flow, last, 0)) &&
            loop_is_invariant(flow, loop, flow_operand(flow, last, 1)))
            return last;
    }
    return IR_NONE;
}

// In a loop where the branch always goes to one side, that side runs as often as the branch.
static void settle_frequencies(const Flow *flow, const Loop *loop, IrBlockId fork, uint32_t side,
                               float *frequencies)
{
    IrBlockId taken = ir_block(flow->graph, fork)->successors.items[side];
    bool is_own = ir_block(flow->graph, taken)->predecessors.count == 1 && flow_frequency(flow, taken) > 0;
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        IrBlockId id = loop->blocks.items[i];
        frequencies[i] = flow_frequency(flow, id);
        if (is_own && flow_dominates(flow, taken, id))
            frequencies[i] *= flow_frequency(flow, fork) / flow_frequency(flow, taken);
    }
}

static void set_frequencies(Flow *flow, const Loop *loop, const float *frequencies)
{
    for (uint32_t i = 0; i < loop->blocks.count; i++)
        ir_block(flow->graph, loop->blocks.items[i])->frequency = frequencies[i];
}

static void duplicate(Flow *flow, Loop *loop, Cursor entry)
{
    Cursor header = cursor_new_block(flow, loop, flow_frequency(flow, loop->header));
    cursor_jump(entry, header.block);
    Copy *copy = copy_create(flow, loop);
    FLOW_EACH_PHI (flow->graph, phi, loop->header)
        copy_set(
            copy, phi,
            cursor_add(header, *flow_node(flow, phi), OPERANDS(flow_operand(flow, phi, FROM_PREHEADER))));
    copy_set(
        copy, loop->poll,
        cursor_add(header,
                   (IrNode){.op = IR_POLL, .state = copy_state(copy, flow_node(flow, loop->poll)->state)},
                   NO_OPERANDS));
    Cursor latch = copy_blocks(copy, header, loop->blocks.count, 1);
    cursor_set_frequency(latch, flow_frequency(flow, loop->latch));
    cursor_jump(latch, header.block);
    FLOW_EACH_PHI (flow->graph, phi, loop->header)
        flow_add_phi_operand(flow->graph, copy_value(copy, phi),
                             copy_value(copy, flow_operand(flow, phi, FROM_LATCH)));
}

static void unswitch(Flow *flow, Loop *loop, IrRef branch)
{
    float frequency = flow_frequency(flow, loop->preheader), *frequencies[2];
    Cursor at = cursor_before_loop(flow, loop), sides[2];
    cursor_add(at, *flow_node(flow, branch),
               OPERANDS(flow_operand(flow, branch, 0), flow_operand(flow, branch, 1)));
    for (uint32_t side = 0; side < 2; side++) {
        sides[side] = cursor_new_block(flow, loop, frequency);
        ir_add_edge(flow->graph, at.block, sides[side].block);
        frequencies[side] = ARENA_ARRAY(flow->arena, float, loop->blocks.count);
        settle_frequencies(flow, loop, flow_node(flow, branch)->block, side, frequencies[side]);
    }
    set_frequencies(flow, loop, frequencies[0]);
    duplicate(flow, loop, sides[0]);
    set_frequencies(flow, loop, frequencies[1]);
    cursor_enter_loop(sides[1], loop);
}

bool loop_unswitch_or_peel(Flow *flow, Loop *loop)
{
    if (!can_copy(loop) || loop->size > UNSWITCH_SIZE_LIMIT || loop_usual_trips(flow, loop) < COPY_TRIPS)
        return false;
    IrRef branch = find_invariant_branch(flow, loop);
    if (branch) {
        LOOP_REMARK(flow, loop, PASS_HOIST, true,
                    "unswitched: a condition that never changes chooses between two copies");
        unswitch(flow, loop, branch);
        return true;
    }
    const char *reason = loop->size <= PEEL_SIZE_LIMIT ? reason_to_peel(flow, loop) : NULL;
    if (reason) {
        LOOP_REMARK(flow, loop, PASS_HOIST, true, "the first iteration is peeled, as %s", reason);
        peel(flow, loop, 1);
    }
    return reason;
}
