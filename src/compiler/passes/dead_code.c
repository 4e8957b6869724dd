// Removal of nodes whose values nothing needs: marks from those with effects, then sweeps the blocks.
#include "compiler/passes/passes.h"

typedef struct Marker {
    const IrGraph *graph;
    bool *is_live;
    bool *is_state_marked;
    IrRef *pending; // A node enters at most once.
    uint32_t pending_count;
} Marker;

static inline void mark(Marker *marker, IrRef ref)
{
    marker->pending[marker->pending_count] = ref;
    marker->pending_count += !marker->is_live[ref];
    marker->is_live[ref] = true;
}

static void mark_inputs(Marker *marker, const IrNode *node)
{
    const IrGraph *graph = marker->graph;
    for (uint32_t i = 0; i < node->operand_count; i++)
        mark(marker, ir_operand(graph, node, i));

    for (IrStateId id = node->state; id && !marker->is_state_marked[id]; id = graph->states.items[id].outer) {
        const IrState *state = &graph->states.items[id];
        marker->is_state_marked[id] = true;
        for (uint32_t i = 0; i < state->value_count; i++)
            mark(marker, graph->state_values.items[state->values + i].value);
    }
}

static void sweep(IrGraph *graph, IrBlock *block, const bool *is_live)
{
    IrRef *link = &block->first;
    for (IrRef ref = block->first; ref; ref = ir_node(graph, ref)->next) {
        if (is_live[ref]) {
            *link = ref;
            link = &ir_node(graph, ref)->next;
        }
    }
}

void pass_remove_dead_code(Compilation *compilation)
{
    IrGraph *graph = &compilation->graph;
    Marker marker = {
        .graph = graph,
        .is_live = ARENA_ARRAY(compilation->arena, bool, graph->nodes.count),
        .is_state_marked = ARENA_ARRAY(compilation->arena, bool, graph->states.count),
        .pending = arena_take(compilation->arena, (graph->nodes.count + 1) * sizeof(IrRef)),
    };
    for (IrRef ref = 1; ref < graph->nodes.count; ref++) {
        marker.is_live[ref] = ir_has(ir_node(graph, ref), OP_EFFECT | OP_ENDS);
        marker.pending[marker.pending_count] = ref;
        marker.pending_count += marker.is_live[ref];
    }
    while (marker.pending_count)
        mark_inputs(&marker, ir_node(graph, marker.pending[--marker.pending_count]));

    // The last node of a block is live, so the end of its list stays as it is.
    VECTOR_EACH (block, graph->blocks)
        sweep(graph, block, marker.is_live);
}
