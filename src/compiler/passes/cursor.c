#include "compiler/passes/cursor.h"

Cursor cursor_new_block(Flow *flow, const Loop *before, float frequency)
{
    Cursor at = {flow, ir_add_block(flow->graph)};
    cursor_set_frequency(at, frequency);
    FlowBlock block = {0};
    if (before)
        block = (FlowBlock){.dominator = flow_block(flow, before->header)->dominator, .loop = before->outer};
    VECTOR_PUSH(flow->arena, flow->blocks, block);
    return at;
}

void cursor_set_frequency(Cursor at, float frequency)
{
    IrBlock *block = ir_block(at.flow->graph, at.block);
    block->frequency = frequency;
    block->is_cold = frequency == 0;
}

Cursor cursor_before_loop(Flow *flow, const Loop *loop)
{
    IrBlock *block = ir_block(flow->graph, loop->preheader);
    ir_erase(flow_node(flow, block->last));
    block->successors.count = 0;
    return (Cursor){flow, loop->preheader};
}

void cursor_enter_loop(Cursor at, Loop *loop)
{
    IrGraph *graph = at.flow->graph;
    cursor_add(at, (IrNode){.op = IR_JUMP}, NO_OPERANDS);
    VECTOR_PUSH(graph->arena, ir_block(graph, at.block)->successors, loop->header);
    ir_block(graph, loop->header)->predecessors.items[FROM_PREHEADER] = loop->preheader = at.block;
}

IrRef cursor_add(Cursor at, IrNode node, const IrRef *operands, uint32_t count)
{
    node.operand_count = (uint16_t)count;
    node.next = IR_NONE;
    IrRef ref = ir_add_node(at.flow->graph, node, operands);
    if (node.op == IR_PHI)
        ir_prepend(at.flow->graph, at.block, ref);
    else
        ir_append(at.flow->graph, at.block, ref);
    return ref;
}

static Kind kind_of(Cursor at, IrRef value)
{
    return flow_node(at.flow, value)->kind;
}

IrRef cursor_phi(Cursor at, const IrRef *inputs, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        if (inputs[i] != inputs[0])
            return cursor_add(at, (IrNode){.op = IR_PHI, .kind = kind_of(at, inputs[0])}, inputs, count);
    }
    return inputs[0];
}

IrRef cursor_constant(Cursor at, Kind kind, int64_t value)
{
    return ir_add_constant(at.flow->graph, kind, kind == KIND_INT ? (int32_t)value : value);
}

IrRef cursor_binary(Cursor at, IrOp op, IrRef left, IrRef right)
{
    return cursor_add(at, (IrNode){.op = op, .kind = kind_of(at, left)}, OPERANDS(left, right));
}

IrRef cursor_with(Cursor at, IrOp op, IrRef left, int64_t right)
{
    bool shifts = op == IR_SHL || op == IR_SHR || op == IR_USHR;
    return cursor_binary(at, op, left, cursor_constant(at, shifts ? KIND_INT : kind_of(at, left), right));
}

IrRef cursor_convert(Cursor at, IrRef value, Kind kind)
{
    return kind_of(at, value) == kind
               ? value
               : cursor_add(at, (IrNode){.op = IR_CONVERT, .kind = kind}, OPERANDS(value));
}

IrRef cursor_minimum(Cursor at, IrRef a, IrRef b)
{
    return cursor_add(at, (IrNode){.op = IR_SELECT, .kind = kind_of(at, a), .detail = IF_LT},
                      OPERANDS(a, b, a, b));
}

IrRef cursor_length(Cursor at, IrRef array)
{
    return cursor_add(at, (IrNode){.op = IR_LENGTH, .kind = KIND_INT}, OPERANDS(array));
}

void cursor_guard(Cursor at, Loop *loop, Relation relation, TrapReason reason)
{
    IrNode node = {.op = IR_CHECK,
                   .detail = relation.condition,
                   .reason = reason,
                   .state = loop_entry_state(at.flow, loop)};
    cursor_add(at, node, OPERANDS(relation.left, relation.right));
}

void cursor_jump(Cursor at, IrBlockId to)
{
    cursor_add(at, (IrNode){.op = IR_JUMP}, NO_OPERANDS);
    ir_add_edge(at.flow->graph, at.block, to);
}

void cursor_branch(Cursor at, Relation relation, IrBlockId yes, IrBlockId no)
{
    cursor_add(at, (IrNode){.op = IR_BRANCH, .detail = relation.condition},
               OPERANDS(relation.left, relation.right));
    ir_add_edge(at.flow->graph, at.block, yes);
    ir_add_edge(at.flow->graph, at.block, no);
}
