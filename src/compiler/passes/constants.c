// Holding a loop's constants in registers, on a machine whose instructions have little room for them.
//
// The back end makes a constant afresh wherever it is used. This pass gives those that cost instructions a
// node before their loop. It comes after all passes that would have to know them for constants.
#include "compiler/passes/flow.h"
#include "compiler/passes/passes.h"

enum { HELD_LIMIT = 16 }; // For one loop. More would only be spilled.

#define FEWEST_USES 2.0f // For each time that the loop is entered.

typedef struct Holder {
    IrGraph *graph;
    IrBlockId before;
    IrRef held[HELD_LIMIT];
    uint32_t count;
} Holder;

static void insert_before_exit(IrGraph *graph, IrBlockId id, IrRef ref)
{
    IrBlock *block = ir_block(graph, id);
    IrRef *link = &block->first;
    while (*link != block->last)
        link = &ir_node(graph, *link)->next;
    ir_node(graph, ref)->block = id;
    ir_node(graph, ref)->next = *link;
    *link = ref;
}

// Returns the constant itself if the loop has enough.
static IrRef hold(Holder *holder, IrRef constant)
{
    IrGraph *graph = holder->graph;
    IrNode wanted = *ir_node(graph, constant);
    for (const IrRef *held = holder->held; held < holder->held + holder->count; held++) {
        const IrNode *known = ir_node(graph, ir_operand(graph, ir_node(graph, *held), 0));
        if (known->op == wanted.op && known->kind == wanted.kind && known->immediate == wanted.immediate)
            return *held;
    }
    if (holder->count == HELD_LIMIT)
        return constant;
    IrRef ref =
        ir_add_node(graph, (IrNode){.op = IR_HOLD, .kind = wanted.kind, .operand_count = 1}, &constant);
    insert_before_exit(graph, holder->before, ref);
    return holder->held[holder->count++] = ref;
}

static void hold_operands(Holder *holder, IrRef ref)
{
    IrGraph *graph = holder->graph;
    for (uint32_t i = 0; i < ir_node(graph, ref)->operand_count; i++) {
        IrRef operand = ir_operand(graph, ir_node(graph, ref), i);
        IrOp op = ir_node(graph, operand)->op;
        if ((op == IR_CONSTANT || op == IR_SYMBOL) && machine_loads_constant(graph, ir_node(graph, ref), i)) {
            operand = hold(holder, operand);
            ir_operands(graph, ir_node(graph, ref))[i] = operand;
        }
    }
}

static void hold_for_loop(const Flow *flow, const Loop *loop)
{
    Holder holder = {.graph = flow->graph, .before = flow_block(flow, loop->header)->dominator};
    if (flow_node(flow, ir_block(flow->graph, holder.before)->last)->op == IR_TRY)
        return;
    VECTOR_EACH (id, loop->blocks) {
        if (flow_block(flow, *id)->loop != loop ||
            flow_frequency(flow, *id) <= FEWEST_USES * flow_frequency(flow, holder.before))
            continue;
        IR_EACH_NODE (flow->graph, ref, *id)
            hold_operands(&holder, ref);
    }
}

void pass_hold_constants(Compilation *compilation)
{
    if (machine_has_wide_immediates || !compilation->has_loops || !is_full_effort(compilation) ||
        !is_enabled(compilation, PASS_HOIST))
        return;
    Flow flow;
    pass_remove_dead_code(compilation);
    flow_analyze_loops(&flow, compilation);
    VECTOR_EACH (loop, flow.loops) {
        if (!(*loop)->usually_calls)
            hold_for_loop(&flow, *loop);
    }
}
