// A use after a loop finds its value by climbing the old tree of dominators, to the block that hangs
// directly below the loop. No other place can need a phi: every path from the definition to a block
// passes that block's dominator. A new block hangs below its loop's preheader, which is as good.
#include "compiler/passes/copy.h"

static uint32_t lookup(const Map *map, uintptr_t key)
{
    return (uint32_t)(uintptr_t)map_get(map, key);
}

static uint32_t remember(Map *map, uintptr_t key, uint32_t value)
{
    map_put(map, key, (void *)(uintptr_t)value);
    return value;
}

Copy *copy_create(Flow *flow, const Loop *loop)
{
    Copy *copy = ARENA_NEW(flow->arena, Copy);
    Map empty = {.arena = flow->arena};
    *copy = (Copy){flow, loop, empty, empty, empty};
    return copy;
}

IrRef copy_value(const Copy *copy, IrRef original)
{
    IrRef value = lookup(&copy->values, original);
    return value ? value : original;
}

void copy_set(Copy *copy, IrRef original, IrRef value)
{
    remember(&copy->values, original, value);
}

void copy_omit(Copy *copy, IrRef node)
{
    copy_set(copy, node, node);
}

void copy_start(Copy *copy, const Copy *before)
{
    const Flow *flow = copy->flow;
    FLOW_EACH_PHI (flow->graph, phi, copy->loop->header) {
        copy_set(copy, phi,
                 before ? copy_value(before, flow_operand(flow, phi, FROM_LATCH))
                        : flow_operand(flow, phi, FROM_PREHEADER));
    }
}

// ---- States ----

typedef struct Substitution {
    IrGraph *graph;
    IrRef (*value)(void *context, IrRef original);
    void *context;
    Map *states;   // Those that are done.
    uint32_t salt; // Tells apart the substitutions that share the map.
} Substitution;

// States are shared, so one that changes is copied.
static IrStateId substitute(const Substitution *substitution, IrStateId id)
{
    IrGraph *graph = substitution->graph;
    uintptr_t key = (uintptr_t)substitution->salt << 32 | id;
    if (!id || lookup(substitution->states, key))
        return id ? lookup(substitution->states, key) : IR_NONE;

    const IrState original = graph->states.items[id];
    IrState state = original;
    state.outer = substitute(substitution, original.outer);
    for (uint32_t i = 0; i < original.value_count; i++) {
        IrRef old = graph->state_values.items[original.values + i].value;
        IrRef value = substitution->value(substitution->context, old);
        if (value == old)
            continue;
        if (state.values == original.values) {
            state.values = graph->state_values.count;
            for (uint32_t j = 0; j < original.value_count; j++)
                VECTOR_PUSH(graph->arena, graph->state_values,
                            graph->state_values.items[original.values + j]);
        }
        graph->state_values.items[state.values + i].value = value;
    }
    if (state.values == original.values && state.outer == original.outer)
        return remember(substitution->states, key, id);
    VECTOR_PUSH(graph->arena, graph->states, state);
    return remember(substitution->states, key, graph->states.count - 1);
}

static IrRef value_in_copy(void *copy, IrRef original)
{
    return copy_value(copy, original);
}

IrStateId copy_state(Copy *copy, IrStateId original)
{
    return substitute(&(Substitution){copy->flow->graph, value_in_copy, copy, &copy->states, 0}, original);
}

IrStateId copy_poll_state(Flow *flow, IrRef poll, uint32_t predecessor)
{
    Copy *copy = copy_create(flow, NULL);
    FLOW_EACH_PHI (flow->graph, phi, flow_node(flow, poll)->block)
        copy_set(copy, phi, flow_operand(flow, phi, predecessor));
    return copy_state(copy, flow_node(flow, poll)->state);
}

// ---- Blocks ----

static void copy_node(Copy *copy, Cursor at, IrRef ref)
{
    IrNode node = *flow_node(copy->flow, ref);
    IrRef *operands = arena_take(copy->flow->arena, node.operand_count * sizeof(IrRef));
    const IrBlockId *from = ir_block(copy->flow->graph, node.block)->predecessors.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < node.operand_count; i++) {
        if (node.op != IR_PHI || lookup(&copy->blocks, from[i]))
            operands[count++] = copy_value(copy, flow_operand(copy->flow, ref, i));
    }
    node.state = copy_state(copy, node.state);
    IrRef made = cursor_add(at, node, operands, count);
    ir_copy_origin(copy->flow->graph, ref, made);
    copy_set(copy, ref, made);
}

static Cursor add_block(Copy *copy, float frequency)
{
    Cursor at = cursor_new_block(copy->flow, copy->loop, frequency);
    flow_block(copy->flow, at.block)->copy = copy;
    return at;
}

static void copy_edge(Copy *copy, IrBlockId from, IrBlockId to, IrBlockId way_on)
{
    Flow *flow = copy->flow;
    IrGraph *graph = flow->graph;
    IrBlockId source = lookup(&copy->blocks, from), target = lookup(&copy->blocks, to);
    if (!loop_contains(flow, copy->loop, to)) {
        uint32_t index = flow_predecessor_index(graph, from, to);
        FLOW_EACH_PHI (graph, phi, to)
            flow_add_phi_operand(graph, phi, copy_value(copy, flow_operand(flow, phi, index)));
        ir_add_edge(graph, source, to);
    } else if (to == copy->loop->header || !target) {
        ir_add_edge(graph, source, way_on);
    } else {
        VECTOR_PUSH(flow->arena, ir_block(graph, source)->successors, target);
    }
}

static void copy_block(Copy *copy, IrBlockId id, IrBlockId way_on)
{
    Flow *flow = copy->flow;
    IrGraph *graph = flow->graph;
    Cursor at = {flow, lookup(&copy->blocks, id)};
    VECTOR_EACH (from, ir_block(graph, id)->predecessors) {
        if (id != copy->loop->header && lookup(&copy->blocks, *from))
            VECTOR_PUSH(flow->arena, ir_block(graph, at.block)->predecessors, lookup(&copy->blocks, *from));
    }
    uint32_t stay;
    bool never_exits =
        lookup(&copy->values, ir_block(graph, id)->last) && loop_exits_at(flow, copy->loop, id, &stay);
    IR_EACH_NODE (graph, ref, id) {
        if (flow_node(flow, ref)->op != IR_NOP && !lookup(&copy->values, ref))
            copy_node(copy, at, ref);
    }
    if (never_exits)
        cursor_add(at, (IrNode){.op = IR_JUMP}, NO_OPERANDS);
    for (uint32_t i = 0; i < ir_block(graph, id)->successors.count; i++) {
        if (!never_exits || i == stay)
            copy_edge(copy, id, ir_block(graph, id)->successors.items[i], way_on);
    }
}

static Cursor copy_list(Copy *copy, Cursor at, const IrBlockId *blocks, uint32_t count, float scale)
{
    Flow *flow = copy->flow;
    for (uint32_t i = 0; i < count; i++)
        remember(&copy->blocks, blocks[i], add_block(copy, scale * flow_frequency(flow, blocks[i])).block);
    cursor_jump(at, lookup(&copy->blocks, blocks[0]));
    Cursor way_on = add_block(copy, flow_frequency(flow, at.block));
    for (uint32_t i = 0; i < count; i++)
        copy_block(copy, blocks[i], way_on.block);
    flow->has_copies = true;
    return way_on;
}

Cursor copy_blocks(Copy *copy, Cursor at, uint32_t count, float scale)
{
    return copy_list(copy, at, copy->loop->blocks.items, count, scale);
}

Cursor copy_rest(Copy *copy, Cursor at, IrBlockId first)
{
    Flow *flow = copy->flow;
    Map reached = {.arena = flow->arena};
    VECTOR(IrBlockId) rest = {0};
    remember(&reached, first, true);
    VECTOR_EACH (id, copy->loop->blocks) {
        if (!lookup(&reached, *id))
            continue;
        VECTOR_PUSH(flow->arena, rest, *id);
        VECTOR_EACH (to, ir_block(flow->graph, *id)->successors)
            remember(&reached, *to, true);
    }
    return copy_list(copy, at, rest.items, rest.count,
                     flow_frequency(flow, at.block) / flow_frequency(flow, first));
}

// ---- Merging ----

typedef struct PendingPhi {
    IrRef phi, value;
} PendingPhi;

typedef struct Merger {
    Flow *flow;
    uint32_t node_count; // Before any phi was added.
    bool *is_copied;
    Map found;  // By block and value.
    Map states; // By block and state.
    VECTOR(PendingPhi) pending;
    IrBlockId block; // Whose uses are being mended.
} Merger;

static IrRef value_at_end(Merger *merger, IrRef value, IrBlockId id)
{
    Flow *flow = merger->flow;
    if (value >= merger->node_count || !merger->is_copied[value])
        return value;
    const Loop *loop = flow_block(flow, flow_node(flow, value)->block)->loop;
    const Copy *copy = flow_block(flow, id)->copy;
    if (copy && copy->loop == loop)
        return copy_value(copy, value);
    if (loop_contains(flow, loop, id))
        return value;

    uintptr_t key = (uintptr_t)id << 32 | value;
    IrRef found = lookup(&merger->found, key);
    if (found)
        return found;
    IrBlockId top = id;
    while (!loop_contains(flow, loop, flow_block(flow, top)->dominator))
        top = flow_block(flow, top)->dominator;
    if (top != id)
        return remember(&merger->found, key, value_at_end(merger, value, top));
    IrRef phi = cursor_add((Cursor){flow, id}, (IrNode){.op = IR_PHI, .kind = flow_node(flow, value)->kind},
                           NO_OPERANDS);
    VECTOR_PUSH(flow->arena, merger->pending, (PendingPhi){phi, value});
    return remember(&merger->found, key, phi);
}

// A copy has mapped the values of its own loop already.
static IrRef mend_use(Merger *merger, IrRef value, IrBlockId id)
{
    const Flow *flow = merger->flow;
    const Copy *copy = flow_block(flow, id)->copy;
    return copy && copy->loop == flow_block(flow, flow_node(flow, value)->block)->loop
               ? value
               : value_at_end(merger, value, id);
}

static IrRef mend_use_here(void *context, IrRef value)
{
    Merger *merger = context;
    return mend_use(merger, value, merger->block);
}

static void mend_block(Merger *merger, IrBlockId id)
{
    IrGraph *graph = merger->flow->graph;
    merger->block = id;
    IR_EACH_NODE (graph, ref, id) {
        for (uint32_t i = 0; i < ir_node(graph, ref)->operand_count; i++) {
            IrRef value = ir_operand(graph, ir_node(graph, ref), i);
            if (!merger->is_copied[value])
                continue;
            value =
                mend_use(merger, value,
                         ir_node(graph, ref)->op == IR_PHI ? ir_block(graph, id)->predecessors.items[i] : id);
            ir_operands(graph, ir_node(graph, ref))[i] = value;
        }
        IrStateId state = substitute(&(Substitution){graph, mend_use_here, merger, &merger->states, id},
                                     ir_node(graph, ref)->state);
        ir_node(graph, ref)->state = state;
    }
}

void copies_merge(Flow *flow)
{
    IrGraph *graph = flow->graph;
    if (!flow->has_copies)
        return;
    Merger merger = {
        .flow = flow,
        .node_count = graph->nodes.count,
        .is_copied = ARENA_ARRAY(flow->arena, bool, graph->nodes.count),
        .found.arena = flow->arena,
        .states.arena = flow->arena,
    };
    const Copy *last = NULL;
    VECTOR_EACH (block, flow->blocks) {
        if (!block->copy || block->copy == last)
            continue;
        last = block->copy;
        MAP_EACH (entry, last->values)
            merger.is_copied[entry->key] = true;
    }
    for (IrBlockId id = IR_ENTRY_BLOCK; id < graph->blocks.count; id++)
        mend_block(&merger, id);

    // A copy may stand for a value with one from an earlier loop, which needs the same care.
    while (merger.pending.count) {
        PendingPhi pending = VECTOR_POP(merger.pending);
        IrBlockId id = ir_node(graph, pending.phi)->block;
        VECTOR_EACH (from, ir_block(graph, id)->predecessors)
            flow_add_phi_operand(graph, pending.phi,
                                 mend_use(&merger, value_at_end(&merger, pending.value, *from), *from));
    }
}
