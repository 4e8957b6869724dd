// Block order.
//
// A depth-first search finds the edges that go backward. Without them the graph is acyclic, and
// any topological order of it puts definitions before uses, which is all that the allocator needs.
// The one chosen finishes a loop before it leaves it. Loops are found as by Havlak (1997); the
// side entries of an irreducible one only make its order less tidy.
#include "compiler/backend/generator.h"

#define COLD_SHARE 0.02f // Of the runs of its loop's header, or of the entry.

typedef struct Visit {
    uint32_t first, last; // The preorder numbers of the block and of its last descendant, from 1.
    uint32_t next_successor;
    uint32_t waits_for; // Forward predecessors that are not ordered yet.
    IrBlockId ready;    // Of a header: the top of the stack of blocks that may come next in its loop.
    IrBlockId below;    // In such a stack.
    bool is_header;
    bool is_open; // Of a header: its loop is being ordered.
} Visit;

typedef struct Ordering {
    Generator *gen;
    Visit *visits; // By block. That of IR_NONE stands for a loop around the whole graph.
    IrBlockId *preorder;
    uint32_t count;
    VECTOR(IrBlockId) stack;
} Ordering;

static bool is_ancestor(const Ordering *ordering, IrBlockId ancestor, IrBlockId block)
{
    uint32_t number = ordering->visits[block].first;
    return ordering->visits[ancestor].first <= number && number <= ordering->visits[ancestor].last;
}

static void enter(Ordering *ordering, IrBlockId id)
{
    ordering->preorder[ordering->count++] = id;
    ordering->visits[id].first = ordering->count;
    VECTOR_PUSH(ordering->gen->arena, ordering->stack, id);
}

static void search(Ordering *ordering)
{
    enter(ordering, IR_ENTRY_BLOCK);
    while (ordering->stack.count) {
        IrBlockId id = VECTOR_LAST(ordering->stack);
        const IrBlock *block = ir_block(ordering->gen->graph, id);
        Visit *visit = &ordering->visits[id];
        if (visit->next_successor == block->successors.count) {
            visit->last = ordering->count;
            ordering->stack.count--;
            continue;
        }
        IrBlockId successor = block->successors.items[visit->next_successor++];
        Visit *next = &ordering->visits[successor];
        if (next->first && !next->last)
            next->is_header = true;
        else
            next->waits_for++;
        if (!next->first)
            enter(ordering, successor);
    }
}

static void push_predecessors_within(Ordering *ordering, IrBlockId id, IrBlockId header)
{
    VECTOR_EACH (predecessor, ir_block(ordering->gen->graph, id)->predecessors) {
        if (is_ancestor(ordering, header, *predecessor))
            VECTOR_PUSH(ordering->gen->arena, ordering->stack, *predecessor);
    }
}

// Walks backward from the loop's back edges. Its inner loops are known, and are skipped as a whole.
static void find_loop(Ordering *ordering, IrBlockId header)
{
    Block *blocks = ordering->gen->blocks;
    blocks[header].loop = header;
    push_predecessors_within(ordering, header, header);
    while (ordering->stack.count) {
        IrBlockId id = VECTOR_POP(ordering->stack);
        if (blocks[id].loop) {
            for (id = blocks[id].loop; blocks[id].outer;)
                id = blocks[id].outer;
            if (id == header)
                continue;
            blocks[id].outer = header;
            blocks[header].has_inner_loop = true;
        } else {
            blocks[id].loop = header;
        }
        push_predecessors_within(ordering, id, header);
    }
}

bool block_is_in_loop(const Generator *gen, IrBlockId block, IrBlockId header)
{
    IrBlockId loop = gen->blocks[block].loop;
    while (loop && loop != header)
        loop = gen->blocks[loop].outer;
    return loop == header;
}

static bool is_cold(const Generator *gen, IrBlockId id)
{
    const IrBlock *block = ir_block(gen->graph, id);
    IrBlockId loop = gen->blocks[id].loop;
    IrOp last = node_of(gen, block->last)->op;
    return block->is_cold || last == IR_TRAP || last == IR_THROW ||
           block->frequency < COLD_SHARE * block_frequency(gen, loop ? loop : IR_ENTRY_BLOCK);
}

static void make_ready(Ordering *ordering, IrBlockId id)
{
    IrBlockId loop = ordering->gen->blocks[id].loop;
    while (!ordering->visits[loop].is_open)
        loop = ordering->gen->blocks[loop].outer;
    ordering->visits[id].below = ordering->visits[loop].ready;
    ordering->visits[loop].ready = id;
}

// The last successor to become ready comes next: a branch's likelier one, and else the first.
static void release_successors(Ordering *ordering, IrBlockId id)
{
    Generator *gen = ordering->gen;
    const IrBlock *block = ir_block(gen->graph, id);
    const IrBlockId *successors = block->successors.items;
    uint32_t count = block->successors.count;
    bool ends_with_second = node_of(gen, block->last)->op == IR_BRANCH &&
                            block_frequency(gen, successors[1]) >= block_frequency(gen, successors[0]);
    for (uint32_t i = 0; i < count; i++) {
        IrBlockId successor = successors[ends_with_second ? i : count - 1 - i];
        if (!is_ancestor(ordering, successor, id) && --ordering->visits[successor].waits_for == 0) {
            gen->blocks[successor].is_cold = is_cold(gen, successor);
            make_ready(ordering, successor);
        }
    }
}

static void add_edges(Generator *gen, IrBlockId id)
{
    const IrBlock *block = ir_block(gen->graph, id);
    if (block->predecessors.count < 2 && node_of(gen, block->first)->op != IR_PHI)
        return;
    Edge *edges = arena_take(gen->arena, block->predecessors.count * sizeof(Edge));
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        IrBlockId from = block->predecessors.items[i];
        edges[i] = (Edge){from, id, i, code_new_label(&gen->code), gen->blocks[from].edges_out};
        gen->blocks[from].edges_out = &edges[i];
    }
    gen->blocks[id].edges_in = edges;
}

static void append_block(Generator *gen, IrBlockId id)
{
    Block *block = &gen->blocks[id];
    gen->order.items[gen->order.count++] = id;
    block->start = 2 * gen->schedule.count;
    IR_EACH_NODE (gen->graph, ref, id)
        gen->schedule.items[gen->schedule.count++] = ref;
    block->end = 2 * gen->schedule.count;
    block->label = block->arrival = code_new_label(&gen->code);
    add_edges(gen, id);
}

static void sort_blocks(Ordering *ordering)
{
    Generator *gen = ordering->gen;
    ordering->visits[IR_NONE].is_open = true;
    VECTOR_PUSH(gen->arena, ordering->stack, IR_NONE);
    make_ready(ordering, IR_ENTRY_BLOCK);
    while (ordering->stack.count) {
        IrBlockId loop = VECTOR_LAST(ordering->stack);
        IrBlockId id = ordering->visits[loop].ready;
        if (!id) {
            ordering->visits[loop].is_open = false;
            gen->blocks[loop].loop_end = 2 * gen->schedule.count;
            ordering->stack.count--;
            continue;
        }
        ordering->visits[loop].ready = ordering->visits[id].below;
        append_block(gen, id);
        if (ordering->visits[id].is_header) {
            ordering->visits[id].is_open = true;
            VECTOR_PUSH(gen->arena, ordering->stack, id);
        }
        release_successors(ordering, id);
    }
    CHECK(gen->order.count == ordering->count);
}

void order_blocks(Generator *gen)
{
    uint32_t count = gen->graph->blocks.count;
    Ordering ordering = {
        .gen = gen,
        .visits = ARENA_ARRAY(gen->arena, Visit, count),
        .preorder = arena_take(gen->arena, count * sizeof(IrBlockId)),
    };
    gen->blocks = ARENA_ARRAY(gen->arena, Block, count);
    VECTOR_RESERVE(gen->arena, ordering.stack, count);
    VECTOR_RESERVE(gen->arena, gen->order, count);
    VECTOR_RESERVE(gen->arena, gen->schedule, gen->graph->nodes.count);
    gen->schedule.items[gen->schedule.count++] = IR_NONE; // Position 0 is before everything.

    search(&ordering);
    for (uint32_t i = ordering.count; i-- > 0;) {
        if (ordering.visits[ordering.preorder[i]].is_header)
            find_loop(&ordering, ordering.preorder[i]);
    }
    sort_blocks(&ordering);
}
