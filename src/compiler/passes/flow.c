// Dominators are found as by Cooper, Harvey and Kennedy ("A Simple, Fast Dominance Algorithm"). Only
// reducible graphs are of interest, and those take one round.
#include "compiler/passes/flow.h"

#include "compiler/passes/copy.h"
#include "compiler/passes/passes.h"

// A loop with more back edges is a dispatch loop, which a common latch would only slow down.
enum { BACK_EDGE_LIMIT = 4 };

#define RARE_EDGE_SHARE 0.25f // Of the likeliest back edge.
#define USUAL_CALL_SHARE 0.5f
#define BOLD_TRIPS 6.0f
#define UNPROFILED_TRIPS 100.0f
#define TRIPS_LIMIT 1e6f

// ---- Edges ----

uint32_t flow_predecessor_index(const IrGraph *graph, IrBlockId from, IrBlockId to)
{
    uint32_t index = 0;
    while (ir_block(graph, to)->predecessors.items[index] != from)
        index++;
    return index;
}

void flow_remove_predecessor(IrGraph *graph, IrBlockId to, uint32_t index)
{
    IrBlock *block = ir_block(graph, to);
    size_t rest = --block->predecessors.count - index;
    memmove(block->predecessors.items + index, block->predecessors.items + index + 1,
            rest * sizeof(IrBlockId));
    FLOW_EACH_PHI (graph, phi, to) {
        IrRef *operands = ir_operands(graph, ir_node(graph, phi));
        memmove(operands + index, operands + index + 1, rest * sizeof(IrRef));
        ir_node(graph, phi)->operand_count--;
    }
}

void flow_add_phi_operand(IrGraph *graph, IrRef phi, IrRef operand)
{
    IrNode *node = ir_node(graph, phi);
    uint32_t start = graph->operands.count;
    for (uint32_t i = 0; i < node->operand_count; i++)
        VECTOR_PUSH(graph->arena, graph->operands, ir_operand(graph, node, i));
    VECTOR_PUSH(graph->arena, graph->operands, operand);
    node->operands = start;
    node->operand_count++;
}

// ---- Order and dominators ----

static void find_order(Flow *flow)
{
    const IrGraph *graph = flow->graph;
    uint32_t count = graph->blocks.count, depth = 0, first = count;
    IrBlockId *stack = arena_take(flow->arena, count * sizeof *stack);
    IrBlockId *order = arena_take(flow->arena, count * sizeof *order);
    uint32_t *visits = ARENA_ARRAY(flow->arena, uint32_t, count);
    stack[depth++] = IR_ENTRY_BLOCK;
    while (depth) {
        IrBlockId id = stack[depth - 1];
        const IrBlock *block = ir_block(graph, id);
        uint32_t next = visits[id]++;
        if (next == block->successors.count)
            order[--first] = stack[--depth];
        else if (!visits[block->successors.items[next]])
            stack[depth++] = block->successors.items[next];
    }
    flow->order.items = order + first;
    flow->order.count = count - first;
    for (uint32_t i = 0; i < flow->order.count; i++)
        flow_block(flow, flow->order.items[i])->rank = i + 1;
}

static IrBlockId common_dominator(const Flow *flow, IrBlockId a, IrBlockId b)
{
    while (a != b) {
        if (flow_block(flow, a)->rank > flow_block(flow, b)->rank)
            a = flow_block(flow, a)->dominator;
        else
            b = flow_block(flow, b)->dominator;
    }
    return a;
}

static bool is_back_edge(const Flow *flow, IrBlockId from, IrBlockId to)
{
    return flow_block(flow, from)->rank >= flow_block(flow, to)->rank;
}

static void find_dominators(Flow *flow)
{
    VECTOR_EACH (id, flow->order) {
        IrBlockId dominator = IR_NONE;
        VECTOR_EACH (from, ir_block(flow->graph, *id)->predecessors) {
            if (flow_block(flow, *from)->rank && !is_back_edge(flow, *from, *id))
                dominator = dominator ? common_dominator(flow, dominator, *from) : *from;
        }
        flow_block(flow, *id)->dominator = dominator;
    }
}

// `end` first counts the blocks of a subtree, and then those of them that have their numbers.
static void number_subtrees(Flow *flow)
{
    VECTOR_EACH (block, flow->blocks)
        block->end = 0;
    for (uint32_t i = flow->order.count; i-- > 0;) {
        FlowBlock *block = flow_block(flow, flow->order.items[i]);
        flow_block(flow, block->dominator)->end += ++block->end;
    }
    flow_block(flow, IR_NONE)->end = 1;
    VECTOR_EACH (id, flow->order) {
        FlowBlock *block = flow_block(flow, *id), *parent = flow_block(flow, block->dominator);
        block->first = parent->end;
        parent->end += block->end;
        block->end = block->first + 1;
    }
    flow_block(flow, IR_NONE)->end = 0;
}

static bool is_reducible(const Flow *flow)
{
    VECTOR_EACH (id, flow->order) {
        VECTOR_EACH (to, ir_block(flow->graph, *id)->successors) {
            if (is_back_edge(flow, *id, *to) && !flow_dominates(flow, *to, *id))
                return false;
        }
    }
    return true;
}

bool flow_analyze(Flow *flow, Compilation *compilation)
{
    *flow = (Flow){.compilation = compilation, .graph = &compilation->graph, .arena = compilation->arena};
    flow->blocks.count = flow->blocks.capacity = flow->graph->blocks.count;
    flow->blocks.items = ARENA_ARRAY(flow->arena, FlowBlock, flow->blocks.count);
    find_order(flow);
    find_dominators(flow);
    number_subtrees(flow);
    return is_reducible(flow);
}

// ---- Making loops regular ----

// Only the state of a poll that comes first is known before the loop. A loop with several entries may have
// it anywhere.
static IrRef find_poll(const IrGraph *graph, IrBlockId header)
{
    IR_EACH_NODE (graph, ref, header) {
        if (ir_node(graph, ref)->op != IR_PHI && ir_node(graph, ref)->op != IR_NOP)
            return ir_node(graph, ref)->op == IR_POLL ? ref : IR_NONE;
    }
    return IR_NONE;
}

// Leads the edges in a set, by index, through a new block, which is then the header's last predecessor.
static Cursor gather_edges(Flow *flow, IrBlockId header, uint64_t edges)
{
    IrGraph *graph = flow->graph;
    Cursor at = cursor_new_block(flow, NULL, 0);
    float frequency = 0;
    for (uint64_t rest = edges; rest; rest &= rest - 1) {
        IrBlockId from = ir_block(graph, header)->predecessors.items[__builtin_ctzll(rest)];
        VECTOR_PUSH(flow->arena, ir_block(graph, at.block)->predecessors, from);
        VECTOR_EACH (to, ir_block(graph, from)->successors)
            *to = *to == header ? at.block : *to;
        frequency += flow_frequency(flow, from);
    }
    cursor_set_frequency(at, MIN(frequency, flow_frequency(flow, header)));

    FLOW_EACH_PHI (graph, phi, header) {
        IrRef inputs[64];
        uint32_t count = 0;
        for (uint64_t rest = edges; rest; rest &= rest - 1)
            inputs[count++] = flow_operand(flow, phi, (uint32_t)__builtin_ctzll(rest));
        flow_add_phi_operand(graph, phi, cursor_phi(at, inputs, count));
    }
    VECTOR_PUSH(flow->arena, ir_block(graph, header)->predecessors, at.block);
    VECTOR_PUSH(flow->arena, ir_block(graph, at.block)->successors, header);
    for (uint32_t index = 64; index-- > 0;) {
        if (edges >> index & 1)
            flow_remove_predecessor(graph, header, index);
    }
    return at;
}

static bool only_jumps(const Flow *flow, IrBlockId id)
{
    return flow_node(flow, ir_block(flow->graph, id)->last)->op == IR_JUMP;
}

static bool is_regular(const Flow *flow, IrBlockId header)
{
    const IrBlock *block = ir_block(flow->graph, header);
    const IrBlockId *from = block->predecessors.items;
    return block->predecessors.count == 2 && !is_back_edge(flow, from[FROM_PREHEADER], header) &&
           only_jumps(flow, from[FROM_PREHEADER]) && only_jumps(flow, from[FROM_LATCH]);
}

// Rare back edges go to a header of their own, which leaves a tighter loop inside. This also parts the
// nested loops of code that is entered at the inner one. Returns whether it changed anything.
static bool make_regular(Flow *flow, IrBlockId header)
{
    const IrBlock *block = ir_block(flow->graph, header);
    uint32_t count = block->predecessors.count, back_count = 0;
    float likeliest = 0;
    VECTOR_EACH (from, block->predecessors) {
        if (is_back_edge(flow, *from, header)) {
            back_count++;
            likeliest = MAX(likeliest, flow_frequency(flow, *from));
        }
    }
    IrRef poll = find_poll(flow->graph, header);
    if (!back_count || back_count > BACK_EDGE_LIMIT || count > 32 || !poll || is_regular(flow, header))
        return false;

    uint64_t entries = 0;
    for (uint32_t i = 0; i < count; i++) {
        IrBlockId from = block->predecessors.items[i];
        if (!is_back_edge(flow, from, header) || flow_frequency(flow, from) < RARE_EDGE_SHARE * likeliest)
            entries |= (uint64_t)1 << i;
    }
    uint32_t latch_count = count - (uint32_t)__builtin_popcountll(entries);
    Cursor entry = gather_edges(flow, header, entries);
    if (latch_count < back_count)
        cursor_add(entry, (IrNode){.op = IR_POLL, .state = copy_poll_state(flow, poll, latch_count)},
                   NO_OPERANDS);
    cursor_add(entry, (IrNode){.op = IR_JUMP}, NO_OPERANDS);
    cursor_add(gather_edges(flow, header, ((uint64_t)1 << latch_count) - 1), (IrNode){.op = IR_JUMP},
               NO_OPERANDS);
    return true;
}

// ---- Finding loops ----

// Walks backward from the back edges. The inner loops are known, and are skipped as a whole.
static void find_loop(Flow *flow, IrBlockId header)
{
    VECTOR(IrBlockId) stack = {0};
    const IrBlock *block = ir_block(flow->graph, header);
    VECTOR_EACH (from, block->predecessors) {
        if (is_back_edge(flow, *from, header))
            VECTOR_PUSH(flow->arena, stack, *from);
    }
    if (!stack.count)
        return;
    Loop *loop = flow_block(flow, header)->loop = ARENA_NEW(flow->arena, Loop);
    *loop = (Loop){.header = header, .poll = find_poll(flow->graph, header), .is_innermost = true};
    if (loop->poll && is_regular(flow, header)) {
        loop->preheader = block->predecessors.items[FROM_PREHEADER];
        loop->latch = block->predecessors.items[FROM_LATCH];
    }
    VECTOR_PUSH(flow->arena, flow->loops, loop);

    while (stack.count) {
        IrBlockId id = VECTOR_POP(stack);
        Loop *inner = flow_block(flow, id)->loop;
        while (inner && inner->outer)
            inner = inner->outer;
        if (inner == loop)
            continue;
        if (inner) {
            inner->outer = loop;
            loop->is_innermost = false;
            id = inner->header;
        } else {
            flow_block(flow, id)->loop = loop;
        }
        VECTOR_EACH (from, ir_block(flow->graph, id)->predecessors)
            VECTOR_PUSH(flow->arena, stack, *from);
    }
}

static void add_to_loops(Flow *flow, IrBlockId id)
{
    uint32_t size = 0;
    bool calls = false, may_collect = false;
    IR_EACH_NODE (flow->graph, ref, id) {
        const IrNode *node = flow_node(flow, ref);
        size += node->op != IR_NOP && node->op != IR_JUMP && node->op != IR_PHI;
        calls |= node->op == IR_CALL;
        may_collect |= ir_has(node, OP_MAY_GC) && node->op != IR_POLL;
    }
    for (Loop *loop = flow_block(flow, id)->loop; loop; loop = loop->outer) {
        VECTOR_PUSH(flow->arena, loop->blocks, id);
        loop->size += size;
        loop->usually_calls |=
            calls && flow_frequency(flow, id) >= USUAL_CALL_SHARE * flow_frequency(flow, loop->header);
        loop->may_collect |= may_collect;
        loop->catches |= flow_node(flow, ir_block(flow->graph, id)->last)->op == IR_TRY;
    }
}

void flow_analyze_loops(Flow *flow, Compilation *compilation)
{
    for (bool changed = true; changed;) {
        if (!flow_analyze(flow, compilation))
            return;
        changed = false;
        VECTOR_EACH (id, flow->order)
            changed |= make_regular(flow, *id);
        if (changed)
            pass_simplify_phis(compilation);
    }
    for (uint32_t i = flow->order.count; i-- > 0;)
        find_loop(flow, flow->order.items[i]);
    for (uint32_t i = flow->loops.count; i-- > 0;) {
        Loop *loop = flow->loops.items[i];
        loop->depth = loop->outer ? loop->outer->depth + 1 : 1;
    }
    VECTOR_EACH (id, flow->order) {
        if (flow_block(flow, *id)->loop)
            add_to_loops(flow, *id);
    }
}

// ---- Questions ----

static const Position *loop_position(const Flow *flow, const Loop *loop)
{
    return &flow->graph->positions.items[flow_position(flow, loop->poll)];
}

IrStateId loop_entry_state(Flow *flow, Loop *loop)
{
    if (!loop->entry_state)
        loop->entry_state = copy_poll_state(flow, loop->poll, FROM_PREHEADER);
    return loop->entry_state;
}

float loop_usual_trips(const Flow *flow, const Loop *loop)
{
    if (!oracle_has_profile(flow->compilation->oracle, loop_position(flow, loop)->method))
        return UNPROFILED_TRIPS;
    float again = flow_frequency(flow, loop->latch), leaving = flow_frequency(flow, loop->header) - again;
    return leaving * TRIPS_LIMIT > again ? again / leaving : TRIPS_LIMIT;
}

bool loop_exits_at(const Flow *flow, const Loop *loop, IrBlockId id, uint32_t *stay)
{
    const IrBlock *block = ir_block(flow->graph, id);
    if (flow_node(flow, block->last)->op != IR_BRANCH)
        return false;
    *stay = !loop_contains(flow, loop, block->successors.items[0]);
    return !loop_contains(flow, loop, block->successors.items[!*stay]);
}

// A guess that fails costs a compilation. The bold ones often do, so they are for tight loops only.
const char *loop_guess_obstacle(const Flow *flow, const Loop *loop, TrapReason reason)
{
    const Position *position = loop_position(flow, loop);
    if (oracle_has_failed(flow->compilation->oracle, position->method, position->bci, reason))
        return "a guard before the loop has failed";
    bool is_too_bold =
        reason == TRAP_BOLD_GUESS && (loop->may_collect || loop_usual_trips(flow, loop) < BOLD_TRIPS);
    return is_too_bold ? "a guard before the loop might fail, and would save little" : NULL;
}
