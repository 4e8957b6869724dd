// A symbolic check of the allocation, which trusts neither liveness nor the allocator's books.
//
// It tracks which value each register and word holds, through the moves as they are emitted, and
// checks each use and each decoded frame state against that. A safepoint destroys every reference
// that its map leaves out, and every address within an object. A merge starts with only what the allocator
// claims of it, and each edge into it must prove those claims; so by induction they hold on all paths, with
// no fixed point.
#include "compiler/backend/generator.h"

typedef VECTOR(IrRef) Contents; // By location. IR_NONE where nothing is known.

typedef struct Checker {
    Contents now;
    Contents *exits; // By block.
} Checker;

Checker *check_create(Generator *gen)
{
    Checker *checker = ARENA_NEW(gen->arena, Checker);
    checker->exits = ARENA_ARRAY(gen->arena, Contents, gen->graph->blocks.count);
    return checker;
}

static IrRef *contents_of(Generator *gen, Location location)
{
    Contents *now = &gen->checker->now;
    while (location >= now->count)
        VECTOR_PUSH(gen->arena, *now, IR_NONE);
    return &now->items[location];
}

static void copy_contents(Generator *gen, Contents *to, const Contents *from)
{
    to->count = 0;
    VECTOR_RESERVE(gen->arena, *to, from->count);
    VECTOR_EACH (ref, *from)
        to->items[to->count++] = *ref;
}

static _Noreturn void fail(Generator *gen, const char *problem, Location location, IrRef ref)
{
    fatal("register allocation: in b%u at position %u: %s v%u, but location %u holds v%u", gen->block,
          gen->position, problem, ref, location, *contents_of(gen, location));
}

void check_use(Generator *gen, Location location, IrRef ref)
{
    if (*contents_of(gen, location) != ref)
        fail(gen, "expected", location, ref);
}

void check_define(Generator *gen, Location location, IrRef ref)
{
    *contents_of(gen, location) = ref;
}

void check_clobber(Generator *gen, RegisterSet registers)
{
    EACH_REGISTER (reg, registers)
        check_define(gen, reg, IR_NONE);
}

void check_move(Generator *gen, Move move)
{
    if (move.from != LOCATION_CONSTANT)
        check_use(gen, move.from, move.value);
    if (!location_is_register(move.to) && !location_is_register(move.from))
        check_clobber(gen, register_bit(SCRATCH_REGISTER));
    check_define(gen, move.to, move.value);
}

// Calls `visit` with each place that a merge claims to hold a value, as seen from an edge if there is one.
static void visit_claims(Generator *gen, IrBlockId id, const Edge *edge,
                         void (*visit)(Generator *gen, Location location, IrRef ref))
{
    const Allocation *entry = gen->blocks[id].entry;
    EACH_PHI (gen, phi, id) {
        const LiveValue *value = value_of(gen, phi);
        visit(gen, value->home == NO_REGISTER ? location_of_word(value->word) : value->home,
              edge ? operand_of(gen, node_of(gen, phi), edge->index) : phi);
    }
    EACH_LIVE_IN (gen, link, id) {
        bool is_stored = true;
        EACH_REGISTER (reg, entry->occupied) {
            if (entry->holds[reg] == link->item) {
                visit(gen, reg, link->item);
                is_stored = !(entry->dirty & register_bit(reg));
            }
        }
        if (is_stored)
            visit(gen, location_of_word(value_of(gen, link->item)->word), link->item);
    }
}

void check_begin_block(Generator *gen)
{
    Checker *checker = gen->checker;
    const IrBlock *block = ir_block(gen->graph, gen->block);
    checker->now.count = 0;
    if (gen->blocks[gen->block].entry)
        visit_claims(gen, gen->block, NULL, check_define);
    else if (block->predecessors.count)
        copy_contents(gen, &checker->now, &checker->exits[block->predecessors.items[0]]);
    if (node_of(gen, block->first)->op == IR_CATCH)
        check_clobber(gen, ~(RegisterSet)0);
}

void check_end_block(Generator *gen)
{
    copy_contents(gen, &gen->checker->exits[gen->block], &gen->checker->now);
}

void check_begin_edge(Generator *gen, const Edge *edge)
{
    copy_contents(gen, &gen->checker->now, &gen->checker->exits[edge->from]);
}

void check_end_edge(Generator *gen, const Edge *edge)
{
    visit_claims(gen, edge->to, edge, check_use);
}

static bool is_mapped(const Site *site, Location location)
{
    if (location_is_register(location))
        return site->ref_registers & register_bit(location);
    uint32_t word = location_word(location);
    return word / 8 < site->ref_slot_bytes && site->ref_slots[word / 8] >> word % 8 & 1;
}

// Whether the value points into the heap, where the collector cannot update it.
static bool is_address(const Generator *gen, IrRef ref)
{
    const IrNode *node = node_of(gen, ref);
    while (node->op == IR_ADD && node->kind == KIND_LONG)
        node = node_of(gen, operand_of(gen, node, 0));
    return node->op == IR_ADDRESS;
}

static void check_map(Generator *gen, const Site *site)
{
    contents_of(gen, location_of_word(8 * site->ref_slot_bytes));
    for (Location location = 0; location < gen->checker->now.count; location++) {
        IrRef *held = contents_of(gen, location);
        bool is_ref = node_of(gen, *held)->kind == KIND_REF;
        if (node_of(gen, *held)->kind == KIND_VECTOR && site->kind == SITE_ROUTINE)
            *held = IR_NONE;
        if (is_mapped(site, location) && !is_ref)
            fail(gen, "the map has a reference like", location, IR_NONE);
        bool goes_stale = is_ref ? !is_mapped(site, location) : is_address(gen, *held);
        if (goes_stale && (site->kind == SITE_CALL || site->kind == SITE_ROUTINE))
            *held = IR_NONE;
    }
}

static void check_state_value(Generator *gen, StateValue value, IrStateValue wanted)
{
    const IrNode *node = node_of(gen, wanted.value);
    CHECK(value.slot == wanted.slot && value.kind == node->kind && node->kind != KIND_VECTOR);
    CHECK(!is_address(gen, wanted.value));
    switch (value.place) {
    case PLACE_REGISTER: check_use(gen, (Location)value.where, wanted.value); return;
    case PLACE_STACK: check_use(gen, location_of_word((uint32_t)value.where), wanted.value); return;
    case PLACE_CONSTANT: CHECK(node->op == IR_CONSTANT || node->op == IR_SYMBOL); break;
    case PLACE_OBJECT: CHECK(node->op == IR_OBJECT); break;
    case PLACE_VIRTUAL: CHECK(node->op == IR_VIRTUAL); break;
    }
    uint64_t difference = value.where ^ (uint64_t)node->immediate;
    CHECK(node->kind == KIND_LONG || node->kind == KIND_DOUBLE ? !difference : !(uint32_t)difference);
}

void check_site(Generator *gen, const IrNode *node, const uint8_t *data)
{
    const IrGraph *graph = gen->graph;
    Site site;
    site_at(&(SiteTables){.index = &(SiteIndexEntry){0}, .data = data}, 0, &site);
    check_map(gen, &site);

    const uint8_t *cursor = site.state;
    for (IrStateId id = node->state; id; id = graph->states.items[id].outer) {
        const IrState *state = &graph->states.items[id];
        CHECK(state_read_frame(&cursor).value_count == state->value_count);
        for (uint32_t i = 0; i < state->value_count; i++)
            check_state_value(gen, state_read_value(&cursor), graph->state_values.items[state->values + i]);
    }
}
