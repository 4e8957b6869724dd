// The layout of the code, which is free of the order in which it was made.
//
// A piece is the code of a block, or the moves of an edge. Going through the jumps between pieces from the
// most frequent down, each becomes a fall-through if both its ends are still free (Pettis and Hansen,
// 1990). A loop is thereby cut at its least frequent jump, which puts its test at the bottom.
#include "compiler/backend/generator.h"

#include <math.h>

enum { LOOP_ALIGNMENT = 16, ALIGNED_TRIPS = 4, RANK_COUNT = 256, RANKS_PER_DOUBLING_LOG2 = 3 };

// To fall through in place of a plain jump saves an instruction as well.
#define PLAIN_JUMP_FACTOR 1.3f

#define HOT_SHARE 0.2f // Of the runs of the entry. Chains that have it are kept together.

typedef struct Piece {
    Label first, last;
    Label exit;         // The last fragment with code, whose jumps alone can become a fall-through.
    uint32_t next;      // In its chain. Piece 0 is the prologue, which follows none.
    uint32_t other_end; // Of its chain, if it is one end.
    IrBlockId loop;
    float frequency;
    bool follows, is_cold;
} Piece;

typedef enum { HEAT_HOT, HEAT_MILD, HEAT_COLD, HEAT_COUNT } Heat;

typedef struct Jump {
    uint32_t from;
    Label to;
    uint32_t next; // Of the same rank.
} Jump;

typedef struct Layouter {
    Generator *gen;
    VECTOR(Piece) pieces;
    VECTOR(Jump) jumps;
    uint32_t *piece_at;         // By the label of its first code.
    uint32_t ranks[RANK_COUNT]; // Lists of jumps, by the logarithm of their frequency.
} Layouter;

// Returns false, and adds nothing, if it has no code.
static bool add_piece(Layouter *layouter, Label first, Label last, IrBlockId loop, float frequency,
                      bool is_cold)
{
    const CodeBuffer *code = &layouter->gen->code;
    Label exit = layouter->pieces.count ? 0 : first;
    for (Label label = first;; label = code_fragment(code, label)->next) {
        if (code_resolve(code, label) == label) {
            if (!exit)
                layouter->piece_at[label] = layouter->pieces.count;
            exit = label;
        }
        if (label == last)
            break;
    }
    if (exit)
        VECTOR_PUSH(layouter->gen->arena, layouter->pieces,
                    (Piece){first, last, exit, 0, layouter->pieces.count, loop, frequency, false, is_cold});
    return exit;
}

// The bits of a float are about its logarithm.
static uint32_t rank_of(float frequency)
{
    int32_t bits, bits_of_one = 0x3f800000;
    memcpy(&bits, &frequency, sizeof bits);
    int32_t rank = RANK_COUNT / 2 + ((bits - bits_of_one) >> (23 - RANKS_PER_DOUBLING_LOG2));
    return (uint32_t)MAX(0, MIN(rank, RANK_COUNT - 1));
}

// From the latest piece.
static void add_jump(Layouter *layouter, Label target, float frequency)
{
    const CodeBuffer *code = &layouter->gen->code;
    const Fragment *exit = code_fragment(code, VECTOR_LAST(layouter->pieces).exit);
    target = code_resolve(code, target);
    if (target != code_resolve(code, exit->otherwise) && target != code_resolve(code, exit->taken))
        return;
    bool is_plain = !exit->taken;
    uint32_t *list = &layouter->ranks[rank_of(is_plain ? PLAIN_JUMP_FACTOR * frequency : frequency)];
    VECTOR_PUSH(layouter->gen->arena, layouter->jumps, (Jump){layouter->pieces.count - 1, target, *list});
    *list = layouter->jumps.count - 1;
}

static bool has_one_predecessor(const Generator *gen, IrBlockId id)
{
    return ir_block(gen->graph, id)->predecessors.count == 1;
}

static float edge_frequency(const Generator *gen, IrBlockId from, IrBlockId to)
{
    const IrBlock *block = ir_block(gen->graph, from);
    if (block->successors.count == 1)
        return block->frequency;
    if (has_one_predecessor(gen, to))
        return block_frequency(gen, to);
    IrBlockId other = block->successors.items[block->successors.items[0] == to];
    if (block->successors.count == 2 && has_one_predecessor(gen, other))
        return MAX(block->frequency - block_frequency(gen, other), 0);
    return MIN(block_frequency(gen, to), block->frequency / (float)block->successors.count);
}

static void add_block(Layouter *layouter, IrBlockId id)
{
    const Generator *gen = layouter->gen;
    const Block *block = &gen->blocks[id];
    if (add_piece(layouter, block->label, block->last_label, block->loop, block_frequency(gen, id),
                  block->is_cold)) {
        VECTOR_EACH (successor, ir_block(gen->graph, id)->successors) {
            if (!gen->blocks[*successor].edges_in)
                add_jump(layouter, gen->blocks[*successor].label, edge_frequency(gen, id, *successor));
        }
        for (const Edge *edge = block->edges_out; edge; edge = edge->next)
            add_jump(layouter, edge->label, edge_frequency(gen, id, edge->to));
    }
    for (const Edge *edge = block->edges_out; edge; edge = edge->next) {
        const Block *to = &gen->blocks[edge->to];
        IrBlockId loop = to->loop == block->loop ? block->loop : IR_NONE;
        float frequency = edge_frequency(gen, id, edge->to);
        if (add_piece(layouter, edge->label, edge->label, loop, frequency, block->is_cold || to->is_cold))
            add_jump(layouter, to->label, frequency);
    }
}

static void try_to_chain(Piece *pieces, uint32_t from, uint32_t to)
{
    if (!to || pieces[from].next || pieces[to].follows || pieces[from].other_end == to ||
        (from && pieces[from].is_cold != pieces[to].is_cold))
        return;
    pieces[from].next = to;
    pieces[to].follows = true;
    uint32_t head = pieces[from].other_end, tail = pieces[to].other_end;
    pieces[head].other_end = tail;
    pieces[tail].other_end = head;
}

static Heat chain_heat(const Layouter *layouter, uint32_t index)
{
    const Piece *pieces = layouter->pieces.items;
    if (pieces[index].is_cold)
        return HEAT_COLD;
    float hot = HOT_SHARE * block_frequency(layouter->gen, IR_ENTRY_BLOCK);
    while (pieces[index].frequency < hot && pieces[index].next)
        index = pieces[index].next;
    return pieces[index].frequency < hot ? HEAT_MILD : HEAT_HOT;
}

// The padding may have to be run through, so the loop must go round a few times.
static bool is_worth_aligning(const Generator *gen, IrBlockId header)
{
    IrBlockId before = ir_block(gen->graph, header)->predecessors.items[0];
    return !gen->blocks[header].has_inner_loop &&
           block_frequency(gen, header) >= ALIGNED_TRIPS * block_frequency(gen, before);
}

// Links the chain after `last`, and returns its own last label. A loop is aligned where it first appears.
static Label link_chain(Layouter *layouter, uint32_t index, Label last)
{
    Generator *gen = layouter->gen;
    do {
        const Piece *piece = &layouter->pieces.items[index];
        Block *loop = &gen->blocks[piece->loop];
        if (piece->loop && !piece->is_cold && !loop->is_aligned && is_worth_aligning(gen, piece->loop)) {
            code_fragment(&gen->code, code_resolve(&gen->code, piece->first))->alignment = LOOP_ALIGNMENT;
            loop->is_aligned = true;
        }
        if (last)
            code_fragment(&gen->code, last)->next = piece->first;
        last = piece->last;
        index = piece->next;
    } while (index);
    return last;
}

void layout_fragments(Generator *gen, Label prologue)
{
    Layouter layouter = {.gen = gen,
                         .piece_at = ARENA_ARRAY(gen->arena, uint32_t, gen->code.fragments.count)};
    VECTOR_RESERVE(gen->arena, layouter.pieces, gen->order.count + 1);
    VECTOR_RESERVE(gen->arena, layouter.jumps, 2 * gen->order.count);
    VECTOR_PUSH(gen->arena, layouter.jumps, (Jump){0}); // Ends the lists.
    add_piece(&layouter, prologue, prologue, IR_NONE, INFINITY, false);
    add_jump(&layouter, gen->blocks[IR_ENTRY_BLOCK].label, 1);
    VECTOR_EACH (id, gen->order)
        add_block(&layouter, *id);

    const Jump *jumps = layouter.jumps.items;
    for (uint32_t rank = RANK_COUNT; rank-- > 0;) {
        for (uint32_t i = layouter.ranks[rank]; i; i = jumps[i].next)
            try_to_chain(layouter.pieces.items, jumps[i].from, layouter.piece_at[jumps[i].to]);
    }

    Label last = 0;
    for (Heat heat = 0; heat < HEAT_COUNT; heat++) {
        for (uint32_t i = 0; i < layouter.pieces.count; i++) {
            if (!layouter.pieces.items[i].follows && chain_heat(&layouter, i) == heat)
                last = link_chain(&layouter, i, last);
        }
    }
    code_fragment(&gen->code, last)->next = gen->code.aside;
}
