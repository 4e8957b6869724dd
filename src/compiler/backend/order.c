// Block order.
//
// A depth-first search finds the edges that go backward. Without them the graph is acyclic, and
// any topological order of it puts definitions before uses, which is all that the allocator needs.
// The one chosen finishes a loop before it leaves it. Loops are found as by Havlak (1997); the
// side entries of an irreducible one only make its order less tidy.
#include "compiler/backend/generator.h"

enum { LOOP_ALIGNMENT = 16 };

#define COLD_SHARE 0.02f    // Of the runs of its loop's header, or of the entry.
#define DOMINANT_SHARE 0.75f // Of the runs of a merge. The path that has it falls through.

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

// ---- The layout of the code ----

// A loop that tests at the top and jumps back from the bottom saves a jump if its header goes last.
static bool should_rotate(const Generator *gen, IrBlockId header, IrBlockId bottom)
{
    const IrBlock *top = ir_block(gen->graph, header), *last = ir_block(gen->graph, bottom);
    if (node_of(gen, top->last)->op != IR_BRANCH || node_of(gen, last->last)->op != IR_JUMP ||
        last->successors.items[0] != header)
        return false;
    VECTOR_EACH (successor, top->successors) {
        if (!block_is_in_loop(gen, *successor, header) && !gen->blocks[*successor].is_cold)
            return true;
    }
    return false;
}

// `blocks` are the warm ones from an innermost loop's header on.
static void arrange_loop(Generator *gen, IrBlockId *blocks, uint32_t available)
{
    IrBlockId header = blocks[0];
    uint32_t count = 1;
    while (count < available && gen->blocks[blocks[count]].loop == header)
        count++;
    if (should_rotate(gen, header, blocks[count - 1])) {
        memmove(blocks, blocks + 1, (count - 1) * sizeof *blocks);
        blocks[count - 1] = header;
    }
    code_fragment(&gen->code, code_resolve(&gen->code, gen->blocks[blocks[0]].label))->alignment =
        LOOP_ALIGNMENT;
}

// The position of the block that had best follow this one, if that is not simply the next.
static uint32_t position_of_sequel(const Generator *gen, IrBlockId id)
{
    const IrBlock *block = ir_block(gen->graph, id);
    if (block->successors.count != 1)
        return 0;
    IrBlockId merge = block->successors.items[0];
    bool is_sequel = gen->blocks[merge].loop == gen->blocks[id].loop && !gen->blocks[merge].is_cold &&
                     block->frequency >= DOMINANT_SHARE * block_frequency(gen, merge);
    return is_sequel ? gen->blocks[merge].start : 0;
}

// Lists the warm blocks: first the main paths, and then what lay between them and their merges.
static uint32_t list_warm_blocks(const Generator *gen, IrBlockId *layout)
{
    IrBlockId *bypassed = arena_take(gen->arena, gen->order.count * sizeof *bypassed);
    uint32_t count = 0, bypassed_count = 0, resume = 0;
    VECTOR_EACH (id, gen->order) {
        if (gen->blocks[*id].is_cold)
            continue;
        if (gen->blocks[*id].start < resume) {
            bypassed[bypassed_count++] = *id;
        } else {
            layout[count++] = *id;
            resume = position_of_sequel(gen, *id);
        }
    }
    memcpy(layout + count, bypassed, bypassed_count * sizeof *layout);
    return count + bypassed_count;
}

void order_fragments(Generator *gen, Label first)
{
    IrBlockId *layout = arena_take(gen->arena, gen->order.count * sizeof *layout);
    uint32_t count = list_warm_blocks(gen, layout);
    for (uint32_t i = count; i-- > 0;) {
        if (gen->blocks[layout[i]].loop_end && !gen->blocks[layout[i]].has_inner_loop)
            arrange_loop(gen, layout + i, count - i);
    }
    VECTOR_EACH (id, gen->order) {
        if (gen->blocks[*id].is_cold)
            layout[count++] = *id;
    }

    Label last = first;
    for (uint32_t i = 0; i < count; i++) {
        code_fragment(&gen->code, last)->next = gen->blocks[layout[i]].label;
        last = gen->blocks[layout[i]].last_label;
    }
    code_fragment(&gen->code, last)->next = gen->code.aside;
}
