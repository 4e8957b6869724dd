// The control flow of a graph: its order, its dominators and its loops.
//
// A pass that changes edges leaves this as it was, and only adds entries for its new blocks. That is
// enough to treat disjoint loops one after another; then the graph is analyzed again.
#pragma once

#include "compiler/remark.h"

// A regular loop's header has two predecessors, which only jump: the preheader and then the latch.
typedef struct Loop {
    struct Loop *outer;
    IrBlockId header, preheader, latch; // An irregular loop has only a header.
    VECTOR(IrBlockId) blocks;           // In reverse postorder, with those of inner loops.
    IrRef poll;                         // Its state resumes at the start of an iteration.
    IrStateId entry_state;              // The same before the first, once it is needed.
    VECTOR(IrRef) exact_values;         // Ints whose Affine has been shown not to wrap.
    uint32_t depth;
    uint32_t size; // In nodes.
    bool is_innermost;
    bool usually_calls;
    bool may_collect; // Elsewhere than at a poll.
    bool catches;
} Loop;

typedef struct FlowBlock {
    uint32_t rank;       // In reverse postorder, from 1. It is 0 if the block is unreachable or new.
    uint32_t first, end; // The preorder numbers of its subtree in the tree of dominators.
    IrBlockId dominator;
    Loop *loop;        // The innermost one, or NULL.
    struct Copy *copy; // That made the block, or NULL.
} FlowBlock;

typedef struct Flow {
    Compilation *compilation;
    IrGraph *graph;
    Arena *arena;
    VECTOR(FlowBlock) blocks;
    VECTOR(IrBlockId) order; // Reverse postorder.
    VECTOR(Loop *) loops;    // Each before the one around it. There are none in an irreducible graph.
    bool has_copies;
} Flow;

// Finds the order and the dominators. Returns false if the graph is irreducible; they are then wrong.
bool flow_analyze(Flow *flow, Compilation *compilation);

// The same, and the loops. It adds blocks to make them regular.
void flow_analyze_loops(Flow *flow, Compilation *compilation);

// Keeps the phis of `to` right. The last node of the predecessor is the caller's concern.
void flow_remove_predecessor(IrGraph *graph, IrBlockId to, uint32_t index);
uint32_t flow_predecessor_index(const IrGraph *graph, IrBlockId from, IrBlockId to);
void flow_add_phi_operand(IrGraph *graph, IrRef phi, IrRef operand);

static inline IrNode *flow_node(const Flow *flow, IrRef ref)
{
    return ir_node(flow->graph, ref);
}

static inline IrRef flow_operand(const Flow *flow, IrRef ref, uint32_t index)
{
    return ir_operand(flow->graph, flow_node(flow, ref), index);
}

static inline FlowBlock *flow_block(const Flow *flow, IrBlockId id)
{
    return &flow->blocks.items[id];
}

static inline float flow_frequency(const Flow *flow, IrBlockId id)
{
    return ir_block(flow->graph, id)->frequency;
}

static inline bool flow_dominates(const Flow *flow, IrBlockId above, IrBlockId below)
{
    const FlowBlock *a = flow_block(flow, above), *b = flow_block(flow, below);
    return a->first <= b->first && b->first < a->end;
}

static inline IrRef flow_next_phi(const IrGraph *graph, IrRef ref)
{
    while (ref && ir_node(graph, ref)->op == IR_NOP)
        ref = ir_node(graph, ref)->next;
    return ir_node(graph, ref)->op == IR_PHI ? ref : IR_NONE;
}

// Declares `phi` as each phi of a block in turn.
#define FLOW_EACH_PHI(graph, phi, block) \
    for (IrRef phi = flow_next_phi(graph, ir_block(graph, block)->first); (phi) != IR_NONE; (phi) = flow_next_phi(graph, ir_node(graph, phi)->next))

// ---- Loops ----

enum { FROM_PREHEADER, FROM_LATCH }; // The operands of a regular header's phis.

static inline bool loop_contains(const Flow *flow, const Loop *loop, IrBlockId block)
{
    const Loop *inner = flow_block(flow, block)->loop;
    while (inner && inner->depth > loop->depth)
        inner = inner->outer;
    return inner == loop;
}

static inline bool loop_is_invariant(const Flow *flow, const Loop *loop, IrRef value)
{
    return !loop_contains(flow, loop, flow_node(flow, value)->block);
}

// Whether each iteration that ends runs the block.
static inline bool loop_always_runs(const Flow *flow, const Loop *loop, IrBlockId block)
{
    return flow_dominates(flow, block, loop->latch);
}

static inline uint32_t flow_position(const Flow *flow, IrRef node_with_state)
{
    return flow->graph->states.items[flow_node(flow, node_with_state)->state].position;
}

#define LOOP_REMARK(flow, loop, pass, is_done, ...) \
    REMARK((flow)->compilation, flow_position(flow, (loop)->poll), pass, is_done, "loop", __VA_ARGS__)

IrStateId loop_entry_state(Flow *flow, Loop *loop);

// How many iterations the profile has seen for each entry.
float loop_usual_trips(const Flow *flow, const Loop *loop);

// Whether the block ends in a branch that leaves the loop on one side. `stay` is then the other side.
bool loop_exits_at(const Flow *flow, const Loop *loop, IrBlockId block, uint32_t *stay);

// Why no guard of this reason should stand before the loop, or NULL.
const char *loop_guess_obstacle(const Flow *flow, const Loop *loop, TrapReason reason);
