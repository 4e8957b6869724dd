// Taking rare paths out of a long loop.
//
// Such a path gets a copy of the rest of the iteration, and so a back edge of its own. That makes it an outer
// loop; see flow.c. What is left inside has an exit in its place, and none of its effects. So a scan for a
// new maximum becomes a search, and appending to a buffer that seldom grows becomes a plain store.
#include "compiler/passes/copy.h"
#include "compiler/passes/loops.h"

enum { SIZE_LIMIT = 150, PATH_LIMIT = 3 };

// Of the iterations. Coming back costs about as much as 40 of them, but little beside a call.
#define RARE_SHARE 0.015f
#define RARE_CALL_SHARE 0.1f
#define LONG_TRIPS 24.0f

// Masks can stand in for a rare path that updates one integer, or only elements.
static bool should_leave(const Flow *flow, const Loop *loop, IrBlockId from, IrBlockId merge)
{
    float whole = flow_frequency(flow, loop->header);
    uint32_t burden = 0;
    bool stores = false;
    for (IrBlockId id = from; flow_frequency(flow, id) < RARE_CALL_SHARE * whole;
         id = flow_block(flow, id)->dominator) {
        IR_EACH_NODE (flow->graph, ref, id) {
            const IrNode *node = flow_node(flow, ref);
            if (ir_has(node, OP_MAY_GC))
                return true;
            if (node->op == IR_STORE_ELEMENT && node->detail != TYPE_REF)
                stores = true;
            else if (ir_has(node, OP_EFFECT) && !ir_has(node, OP_STATE))
                burden += 2;
        }
    }
    FLOW_EACH_PHI (flow->graph, phi, merge)
        burden += flow_node(flow, phi)->kind == KIND_INT || flow_node(flow, phi)->kind == KIND_LONG ? 1 : 2;
    return burden + stores > 1 && flow_frequency(flow, from) < RARE_SHARE * whole;
}

static void give_back_edge(Flow *flow, const Loop *loop, IrBlockId merge, uint32_t index)
{
    IrGraph *graph = flow->graph;
    Cursor at = {flow, ir_block(graph, merge)->predecessors.items[index]};
    ir_erase(flow_node(flow, ir_block(graph, at.block)->last));
    ir_block(graph, at.block)->successors.count = 0;
    Copy *copy = copy_create(flow, loop);
    FLOW_EACH_PHI (graph, phi, merge)
        copy_set(copy, phi, flow_operand(flow, phi, index));
    flow_remove_predecessor(graph, merge, index);
    cursor_jump(copy_rest(copy, at, merge), loop->header);
    FLOW_EACH_PHI (graph, phi, loop->header)
        flow_add_phi_operand(graph, phi, copy_value(copy, flow_operand(flow, phi, FROM_LATCH)));
}

// Earlier paths go first, so that no copy is made of a path that has left.
bool loop_split_off_rare_paths(Flow *flow, Loop *loop)
{
    if (!loop->is_innermost || loop->catches || loop->size > SIZE_LIMIT ||
        loop_usual_trips(flow, loop) < LONG_TRIPS)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 1; i < loop->blocks.count; i++) {
        IrBlockId merge = loop->blocks.items[i];
        if (flow_frequency(flow, merge) < RARE_CALL_SHARE * flow_frequency(flow, loop->header))
            continue;
        for (uint32_t index = ir_block(flow->graph, merge)->predecessors.count; index-- > 0;) {
            const IrBlock *block = ir_block(flow->graph, merge);
            IrBlockId from = block->predecessors.items[index];
            if (count < PATH_LIMIT && block->predecessors.count > 1 &&
                flow_node(flow, ir_block(flow->graph, from)->last)->op == IR_JUMP &&
                should_leave(flow, loop, from, merge)) {
                give_back_edge(flow, loop, merge, index);
                count++;
            }
        }
    }
    if (count)
        LOOP_REMARK(flow, loop, PASS_HOIST, true, "its rare paths leave it and come back: %u", count);
    return count;
}
