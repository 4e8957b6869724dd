// Keeping a field or an element that a loop reads and writes in a variable. The stores stay, so memory is
// right at each exit and each check; but no load waits for them, and the variable may turn out to count or to
// sum.
#include "base/map.h"
#include "compiler/passes/cursor.h"
#include "compiler/passes/loops.h"

bool accesses_coincide(const Flow *flow, IrRef a, IrRef b)
{
    const IrNode *x = flow_node(flow, a), *y = flow_node(flow, b);
    bool is_field = x->op == IR_LOAD || x->op == IR_STORE;
    if (is_field ? y->op != IR_LOAD && y->op != IR_STORE
                 : y->op != IR_LOAD_ELEMENT && y->op != IR_STORE_ELEMENT)
        return false;
    return x->detail == y->detail && x->immediate == y->immediate && !((x->flags | y->flags) & IR_UNTYPED) &&
           flow_operand(flow, a, 0) == flow_operand(flow, b, 0) &&
           (is_field || flow_operand(flow, a, 1) == flow_operand(flow, b, 1));
}

// A select that value numbering will fold stands in for it, so that its uses need not be found.
static void replace_load(Flow *flow, IrRef load, IrRef value)
{
    IrRef zero = ir_add_constant(flow->graph, KIND_INT, 0);
    IrRef stand_in =
        ir_add_node(flow->graph, (IrNode){.operand_count = 4}, (IrRef[]){zero, zero, value, value});
    IrNode *node = flow_node(flow, load);
    *node = (IrNode){.op = IR_SELECT,
                     .kind = node->kind,
                     .detail = IF_EQ,
                     .operand_count = 4,
                     .operands = flow_node(flow, stand_in)->operands,
                     .next = node->next,
                     .block = node->block};
}

void loop_promote(Flow *flow, const Loop *loop, IrRef initial)
{
    Map at_end = {.arena = flow->arena};
    IrRef phi = cursor_add((Cursor){flow, loop->header},
                           (IrNode){.op = IR_PHI, .kind = flow_node(flow, initial)->kind}, INPUTS(initial));
    VECTOR_EACH (id, loop->blocks) {
        IrRef value = phi;
        if (*id != loop->header) {
            const IrBlock *block = ir_block(flow->graph, *id);
            IrRef *inputs = ARENA_ARRAY(flow->arena, IrRef, block->predecessors.count);
            for (uint32_t i = 0; i < block->predecessors.count; i++)
                inputs[i] = (IrRef)(uintptr_t)map_get(&at_end, block->predecessors.items[i]);
            value = cursor_phi((Cursor){flow, *id}, inputs, block->predecessors.count);
        }
        IR_EACH_NODE (flow->graph, ref, *id) {
            if (!accesses_coincide(flow, initial, ref))
                continue;
            if (ir_has(flow_node(flow, ref), OP_READS))
                replace_load(flow, ref, value);
            else
                value = flow_operand(flow, ref, flow_node(flow, ref)->operand_count - 1u);
        }
        map_put(&at_end, *id, (void *)(uintptr_t)value);
    }
    flow_add_phi_operand(flow->graph, phi, (IrRef)(uintptr_t)map_get(&at_end, loop->latch));
}
