// Taking rare paths out of a long loop.
//
// A path that joins the others only to count and jump back gets a copy of that code, and so a back edge of
// its own. That makes it an outer loop; see flow.c. What is left inside has an exit in its place, and none of
// its effects. So a scan for a new maximum, or for a character to escape, becomes a search that can be
// vectorized.
#include "compiler/passes/copy.h"
#include "compiler/passes/loops.h"

enum { LATCH_SIZE_LIMIT = 6, PATH_LIMIT = 3 };

#define RARE_SHARE 0.015f // Of the iterations. Coming back costs about as much as 40 of them.
#define LONG_TRIPS 32.0f

static bool only_counts(const Flow *flow, IrBlockId latch)
{
    uint32_t size = 0;
    IR_EACH_NODE (flow->graph, ref, latch) {
        const IrNode *node = flow_node(flow, ref);
        size += ir_has(node, OP_PURE);
        if (ir_has(node, OP_EFFECT | OP_READS))
            return false;
    }
    return size <= LATCH_SIZE_LIMIT;
}

static bool is_rare(const Flow *flow, const Loop *loop, IrBlockId id)
{
    return flow_frequency(flow, id) < RARE_SHARE * flow_frequency(flow, loop->header);
}

// Whether masks could not stand in for the rare paths: they do more than to update one integer or element.
static bool are_in_the_way(const Flow *flow, const Loop *loop)
{
    VECTOR_EACH (id, loop->blocks) {
        IR_EACH_NODE (flow->graph, ref, *id) {
            const IrNode *node = flow_node(flow, ref);
            if (is_rare(flow, loop, *id) && ir_has(node, OP_EFFECT) && node->op != IR_STORE_ELEMENT &&
                (ir_has(node, OP_MAY_GC) || !ir_has(node, OP_STATE)))
                return true;
            if (is_rare(flow, loop, *id) && node->op == IR_STORE_ELEMENT &&
                (node->detail == TYPE_REF ||
                 flow_next_phi(flow->graph, ir_block(flow->graph, loop->latch)->first)))
                return true;
        }
    }
    uint32_t count = 0;
    FLOW_EACH_PHI (flow->graph, phi, loop->latch) {
        Kind kind = flow_node(flow, phi)->kind;
        count += kind == KIND_INT || kind == KIND_LONG ? 1 : 2;
    }
    return count > 1;
}

static void give_back_edge(Flow *flow, const Loop *loop, uint32_t index)
{
    IrGraph *graph = flow->graph;
    Cursor at = {flow, ir_block(graph, loop->latch)->predecessors.items[index]};
    ir_erase(flow_node(flow, ir_block(graph, at.block)->last));
    ir_block(graph, at.block)->successors.count = 0;
    Copy *copy = copy_create(flow, loop);
    IR_EACH_NODE (graph, ref, loop->latch) {
        if (flow_node(flow, ref)->op == IR_PHI)
            copy_set(copy, ref, flow_operand(flow, ref, index));
        else if (ir_has(flow_node(flow, ref), OP_PURE))
            copy_node(copy, at, ref);
    }
    FLOW_EACH_PHI (graph, phi, loop->header)
        flow_add_phi_operand(graph, phi, copy_value(copy, flow_operand(flow, phi, FROM_LATCH)));
    cursor_jump(at, loop->header);
    flow_remove_predecessor(graph, loop->latch, index);
    ir_block(graph, loop->latch)->frequency -= flow_frequency(flow, at.block);
}

bool loop_split_off_rare_paths(Flow *flow, Loop *loop)
{
    const IrBlock *latch = ir_block(flow->graph, loop->latch);
    if (latch->predecessors.count < 2 || loop_usual_trips(flow, loop) < LONG_TRIPS ||
        !only_counts(flow, loop->latch) || !are_in_the_way(flow, loop))
        return false;
    uint32_t count = 0;
    for (uint32_t index = latch->predecessors.count;
         index-- > 0 && count < PATH_LIMIT && latch->predecessors.count > 1;) {
        IrBlockId from = latch->predecessors.items[index];
        if (is_rare(flow, loop, from) && flow_node(flow, ir_block(flow->graph, from)->last)->op == IR_JUMP) {
            give_back_edge(flow, loop, index);
            count++;
        }
    }
    if (count)
        LOOP_REMARK(flow, loop, PASS_HOIST, true, "its rare paths leave it and come back: %u", count);
    return count;
}
