// Adding to a graph.
#include "compiler/ir/ir.h"

const uint8_t ir_op_properties[IR_OP_COUNT] = {
#define X(name, text, operands, properties) properties,
    IR_OPS(X)
#undef X
};

Condition condition_swap(Condition condition)
{
    static const Condition swapped[] = {
        IF_EQ, IF_NE, IF_GT, IF_LE, IF_LT, IF_GE, IF_ABOVE, IF_BELOW_OR_EQUAL, IF_BELOW, IF_ABOVE_OR_EQUAL,
    };
    return swapped[condition];
}

// Sign extension keeps the unsigned order of ints, too.
bool condition_holds(Condition condition, int64_t left, int64_t right)
{
    bool holds;
    switch (condition & ~1) {
    case IF_EQ: holds = left == right; break;
    case IF_LT: holds = left < right; break;
    case IF_GT: holds = left > right; break;
    case IF_BELOW: holds = (uint64_t)left < (uint64_t)right; break;
    default: holds = (uint64_t)left > (uint64_t)right;
    }
    return holds != (condition & 1);
}

int64_t ir_evaluate(IrOp op, Kind kind, int64_t left, int64_t right)
{
    unsigned width = kind == KIND_LONG ? 64 : 32, count = (unsigned)right & (width - 1);
    uint64_t bits = kind == KIND_LONG ? (uint64_t)left : (uint32_t)left;
    switch (op) {
    case IR_ADD: return left + right;
    case IR_SUB: return left - right;
    case IR_MUL: return left * right;
    case IR_MUL_HIGH: return (int64_t)((__int128)left * right >> 64);
    case IR_DIV: return right == -1 ? -left : right ? left / right : 0;
    case IR_REM: return right == -1 || !right ? 0 : left % right;
    case IR_AND: return left & right;
    case IR_OR: return left | right;
    case IR_XOR: return left ^ right;
    case IR_SHL: return (int64_t)(bits << count);
    case IR_SHR: return left >> count;
    case IR_USHR: return (int64_t)(bits >> count);
    case IR_ROTATE_LEFT: return (int64_t)(bits << count | bits >> (-count & (width - 1)));
    default: UNREACHABLE();
    }
}

void ir_init(IrGraph *graph, Arena *arena)
{
    // Room for a typical compilation, since growing copies.
    *graph = (IrGraph){.arena = arena};
    VECTOR_RESERVE(arena, graph->nodes, 512);
    VECTOR_RESERVE(arena, graph->operands, 1024);
    VECTOR_RESERVE(arena, graph->blocks, 128);
    VECTOR_RESERVE(arena, graph->states, 128);
    VECTOR_RESERVE(arena, graph->state_values, 512);
    VECTOR_RESERVE(arena, graph->positions, 128);

    VECTOR_PUSH(arena, graph->nodes, (IrNode){0});
    VECTOR_PUSH(arena, graph->states, (IrState){0});
    ir_add_block(graph);
    ir_add_block(graph);
}

IrBlockId ir_add_block(IrGraph *graph)
{
    // Most blocks never have more than two edges each way.
    IrBlockId *edges = arena_take(graph->arena, 4 * sizeof(IrBlockId));
    IrBlock block = {.predecessors = {edges, 0, 2}, .successors = {edges + 2, 0, 2}};
    VECTOR_PUSH(graph->arena, graph->blocks, block);
    return graph->blocks.count - 1;
}

void ir_add_edge(IrGraph *graph, IrBlockId from, IrBlockId to)
{
    VECTOR_PUSH(graph->arena, ir_block(graph, from)->successors, to);
    VECTOR_PUSH(graph->arena, ir_block(graph, to)->predecessors, from);
}

IrRef ir_add_node(IrGraph *graph, IrNode node, const IrRef *operands)
{
    VECTOR_RESERVE(graph->arena, graph->operands, node.operand_count);
    node.operands = graph->operands.count;
    for (uint32_t i = 0; i < node.operand_count; i++)
        graph->operands.items[node.operands + i] = operands[i];
    graph->operands.count += node.operand_count;
    VECTOR_PUSH(graph->arena, graph->nodes, node);
    return graph->nodes.count - 1;
}

IrRef ir_add_constant(IrGraph *graph, Kind kind, int64_t bits)
{
    return ir_add_node(graph, (IrNode){.op = IR_CONSTANT, .kind = kind, .immediate = bits}, NULL);
}

void ir_append(IrGraph *graph, IrBlockId id, IrRef ref)
{
    IrBlock *block = ir_block(graph, id);
    ir_node(graph, ref)->block = id;
    if (block->last)
        ir_node(graph, block->last)->next = ref;
    else
        block->first = ref;
    block->last = ref;
}

void ir_prepend(IrGraph *graph, IrBlockId id, IrRef ref)
{
    IrBlock *block = ir_block(graph, id);
    ir_node(graph, ref)->block = id;
    ir_node(graph, ref)->next = block->first;
    block->first = ref;
    if (!block->last)
        block->last = ref;
}

void ir_note_origin(Arena *arena, IrOrigins *origins, uint32_t start, Position position)
{
    while (origins->count && VECTOR_LAST(*origins).start >= start)
        origins->count--;
    VECTOR_PUSH(arena, *origins, (IrOrigin){start, position});
}

uint32_t ir_origins_up_to(const IrOrigins *origins, uint32_t at)
{
    uint32_t low = 0;
    for (uint32_t high = origins->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (origins->items[middle].start <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Position ir_origin_at(const IrOrigins *origins, uint32_t at)
{
    uint32_t count = ir_origins_up_to(origins, at);
    return count ? origins->items[count - 1].position : (Position){SYMBOL_NONE, 0, POSITION_NONE};
}

void ir_copy_origin(IrGraph *graph, IrRef original, IrRef newest)
{
    ir_note_origin(graph->arena, &graph->origins, newest, ir_origin_at(&graph->origins, original));
    ir_note_origin(graph->arena, &graph->origins, newest + 1, (Position){.method = SYMBOL_NONE});
}
