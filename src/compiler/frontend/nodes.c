// Making nodes and blocks, numbering values, and knowing what dominates the current block.
//
// The builder keeps the path from the root of the dominator tree to the current block in an array,
// so that a test of dominance is one comparison. Moving to another block rewrites only the part of
// the path that differs.
#include "compiler/frontend/virtual.h"

enum { FIRST_MEMO_CAPACITY = 256, SMALLEST_INT = -1 };

void builder_init(Builder *builder, Compilation *compilation)
{
    Arena *arena = compilation->arena;
    IrGraph *graph = &compilation->graph;
    *builder = (Builder){
        .graph = graph,
        .arena = arena,
        .oracle = compilation->oracle,
        .compilation = compilation,
        .block = IR_ENTRY_BLOCK,
        .path_depth = 1,
        .memos = ARENA_ARRAY(arena, Memo, FIRST_MEMO_CAPACITY),
        .memo_mask = FIRST_MEMO_CAPACITY - 1,
        .callees.arena = arena,
    };
    VECTOR_RESERVE(arena, builder->types, graph->nodes.capacity);
    VECTOR_RESERVE(arena, builder->dominance, graph->blocks.capacity);
    VECTOR_RESERVE(arena, builder->path, graph->blocks.capacity);
    VECTOR_RESERVE(arena, builder->refinements, 128);
    VECTOR_RESERVE(arena, builder->refined_in, 128);
    VECTOR_PUSH(arena, builder->types, (Refinement){0});
    VECTOR_PUSH(arena, builder->refinements, (Refinement){0});
    VECTOR_PUSH(arena, builder->refined_in, IR_NONE);

    // No block is deep enough for the one that stands for none to dominate it.
    VECTOR_PUSH(arena, builder->dominance, (Dominance){IR_NONE, INT32_MAX, false});
    VECTOR_PUSH(arena, builder->dominance, (Dominance){IR_NONE, 1, false});
    VECTOR_PUSH(arena, builder->path, IR_NONE);
    VECTOR_PUSH(arena, builder->path, IR_ENTRY_BLOCK);
    ir_block(graph, IR_ENTRY_BLOCK)->frequency = 1;
}

// ---- Blocks ----

IrBlockId block_add(Builder *builder, IrBlockId dominator, float frequency)
{
    IrBlockId id = ir_add_block(builder->graph);
    IrBlock *block = ir_block(builder->graph, id);
    block->frequency = frequency;
    block->is_cold = frequency == 0;
    VECTOR_PUSH(builder->arena, builder->dominance,
                (Dominance){dominator, builder->dominance.items[dominator].depth + 1u, false});
    VECTOR_PUSH(builder->arena, builder->path, IR_NONE);
    return id;
}

void block_enter(Builder *builder, IrBlockId block)
{
    const Dominance *dominance = builder->dominance.items;
    for (IrBlockId above = block; !dominates_here(builder, above); above = dominance[above].parent)
        builder->path.items[dominance[above].depth] = above;
    builder->path_depth = dominance[block].depth;
    builder->block = block;
}

IrBlockId block_common_dominator(const Builder *builder, IrBlockId a, IrBlockId b)
{
    const Dominance *dominance = builder->dominance.items;
    while (a != b) {
        if (dominance[a].depth > dominance[b].depth)
            a = dominance[a].parent;
        else
            b = dominance[b].parent;
    }
    return a;
}

// ---- Nodes ----

IrRef build_detached(Builder *builder, IrNode node, const IrRef *operands, uint32_t count)
{
    Type unknown = node.kind == KIND_INT ? type_range(INT32_MIN, INT32_MAX) : (Type){0};
    VECTOR_PUSH(builder->arena, builder->types, (Refinement){unknown, 0});
    node.operand_count = (uint16_t)count;
    return ir_add_node(builder->graph, node, operands);
}

IrRef build_node(Builder *builder, IrNode node, const IrRef *operands, uint32_t count)
{
    ASSERT(builder->block);
    if (UNLIKELY(builder->has_virtuals))
        operands = virtual_prepare_node(builder, &node, operands, count);
    IrRef ref = build_detached(builder, node, operands, count);
    ir_append(builder->graph, builder->block, ref);
    if (node.state)
        builder->last_with_state = ref;
    if (ir_has(&node, OP_MAY_GC))
        builder->memory.fresh = IR_NONE;
    return ref;
}

void build_exit(Builder *builder, IrNode node, const IrRef *operands, uint32_t count)
{
    build_node(builder, node, operands, count);
    builder->block = IR_NONE;
}

// ---- Numbering ----

// A free memo has the tag of NOP.
static Memo *probe(Memo *memos, uint32_t mask, MemoKey key)
{
    uint64_t words[2];
    memcpy(words, &key, sizeof key);
    uint64_t hash = (words[0] * 0x9e3779b97f4a7c15u + words[1]) * 0xd6e8feb86659fd93u;
    for (uint32_t index = (uint32_t)(hash >> 42);; index++) {
        Memo *memo = &memos[index & mask];
        if (!memo->key.tag || memcmp(&memo->key, &key, sizeof key) == 0)
            return memo;
    }
}

NOINLINE static void grow_memos(Builder *builder)
{
    uint32_t mask = builder->memo_mask * 4 + 3;
    Memo *memos = ARENA_ARRAY(builder->arena, Memo, mask + 1);
    for (const Memo *old = builder->memos; old <= builder->memos + builder->memo_mask; old++)
        if (old->block)
            *probe(memos, mask, old->key) = *old;
    builder->memos = memos;
    builder->memo_mask = mask;
}

// A key has one memo, the newest. An older one is in code that the builder has as good as left.
Memo *memo_find(Builder *builder, MemoKey key)
{
    if (UNLIKELY(builder->memo_count * 8 > builder->memo_mask * 5))
        grow_memos(builder);
    Memo *memo = probe(builder->memos, builder->memo_mask, key);
    builder->memo_count += !memo->key.tag;
    memo->key = key;
    return memo;
}

IrRef build_numbered(Builder *builder, IrNode node, IrRef left, IrRef right)
{
    uint32_t tag = memo_tag(node.op, node.kind, node.detail | (node.flags & IR_IF_UNORDERED) << 8);
    Memo *memo = memo_find(builder, (MemoKey){tag, left, right, (uint32_t)node.immediate});
    if (memo_holds(builder, memo))
        return memo->value;
    return memo_set(builder, memo, build_node(builder, node, (IrRef[]){left, right}, right ? 2 : 1));
}

static IrRef build_floating(Builder *builder, IrOp op, Kind kind, int64_t immediate, Type type)
{
    Memo *memo = memo_find(
        builder, (MemoKey){memo_tag(op, kind, 0), (uint32_t)immediate, (uint32_t)(immediate >> 32), 0});
    if (!memo->block) {
        IrNode node = {.op = op, .kind = kind, .immediate = immediate};
        memo->block = IR_ENTRY_BLOCK;
        memo->value = with_type(builder, build_detached(builder, node, NO_OPERANDS), type);
    }
    return memo->value;
}

IrRef build_int(Builder *builder, int32_t value)
{
    uint32_t index = (uint32_t)(value - SMALLEST_INT);
    if (index >= COUNT_OF(builder->small_ints))
        return build_floating(builder, IR_CONSTANT, KIND_INT, value, type_range(value, value));
    if (!builder->small_ints[index]) {
        IrNode node = {.op = IR_CONSTANT, .kind = KIND_INT, .immediate = value};
        builder->small_ints[index] =
            with_type(builder, build_detached(builder, node, NO_OPERANDS), type_range(value, value));
    }
    return builder->small_ints[index];
}

IrRef build_constant(Builder *builder, Kind kind, int64_t bits)
{
    return kind == KIND_INT ? build_int(builder, (int32_t)bits)
                            : build_floating(builder, IR_CONSTANT, kind, bits, (Type){0});
}

IrRef build_symbol(Builder *builder, SymbolId symbol)
{
    return build_floating(builder, IR_SYMBOL, KIND_INT, symbol, type_range(1, INT32_MAX));
}

IrRef build_object(Builder *builder, SymbolId object)
{
    if (object == SYMBOL_NONE)
        return build_constant(builder, KIND_REF, 0);
    Type type = {.symbol = object, .origin = ORIGIN_OBJECT, .is_non_null = true, .is_exact = true};
    return build_floating(builder, IR_OBJECT, KIND_REF, object, type);
}
