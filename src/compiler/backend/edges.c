// Allocation across blocks.
//
// A block with one predecessor starts as that one ended. A merge chooses its registers when it is
// reached, from what all its warm forward predecessors hold; cold ones and back edges conform. So
// a call in cold code saves and reloads on its own path alone. A loop header chooses by what the
// loop will use before it calls.
#include "compiler/backend/generator.h"

enum {
    LOOP_TEMPORARIES = 2,    // Registers of a kind that a loop header leaves free.
    LEAF_TEMPORARIES = 1,    // The same, of those that a leaf routine preserves.
    LOOP_HEADROOM = 5,       // The same, before it keeps values that the loop does not use.
    SMALL_LOOP_SIZE = 2 * 40 // In positions. The headroom is likely to do for such a loop.
};

// A path with less than this share of a merge's or a loop's runs has no say in its registers.
#define MINOR_SHARE 0.2f

static const Allocation *copy_allocation(Generator *gen)
{
    Allocation *copy = arena_take(gen->arena, sizeof *copy);
    *copy = gen->allocation;
    return copy;
}

static bool is_live_in(const Generator *gen, IrRef ref)
{
    return value_of(gen, ref)->mark == gen->block;
}

static bool is_phi_of(const Generator *gen, IrRef ref, IrBlockId block)
{
    return node_of(gen, ref)->op == IR_PHI && node_of(gen, ref)->block == block;
}

static bool is_dirty(const Allocation *allocation, unsigned reg)
{
    return allocation->dirty & register_bit(reg);
}

static RegisterSet unoccupied(const Generator *gen, IrRef ref)
{
    return registers_for_kind(value_of(gen, ref)->kind) & ~gen->allocation.occupied;
}

// ---- Connecting an edge ----

static void note_edge_registers(Generator *gen, const Allocation *exit)
{
    EACH_REGISTER (reg, exit->occupied)
        value_of(gen, exit->holds[reg])->edge_reg = (uint8_t)reg;
}

static void forget_edge_registers(Generator *gen, const Allocation *exit)
{
    EACH_REGISTER (reg, exit->occupied)
        value_of(gen, exit->holds[reg])->edge_reg = NO_REGISTER;
}

static void add_edge_move(Generator *gen, Location to, IrRef ref)
{
    const LiveValue *value = value_of(gen, ref);
    Location from = value->is_constant               ? LOCATION_CONSTANT
                    : value->edge_reg != NO_REGISTER ? value->edge_reg
                                                     : location_of_word(value->word);
    if (from != to)
        moves_add(&gen->moves, (Move){to, from, ref, value->kind});
}

static void add_phi_moves(Generator *gen, const Edge *edge, const Allocation *exit)
{
    EACH_PHI (gen, phi, edge->to) {
        const LiveValue *value = value_of(gen, phi);
        IrRef operand = operand_of(gen, node_of(gen, phi), edge->index);
        const LiveValue *source = value_of(gen, operand);
        if (value->home != NO_REGISTER)
            add_edge_move(gen, value->home, operand);
        else if (source->word != value->word ||
                 (source->edge_reg != NO_REGISTER && is_dirty(exit, source->edge_reg)))
            add_edge_move(gen, location_of_word(value->word), operand);
    }
}

static void connect(Generator *gen, const Edge *edge)
{
    const Allocation *exit = gen->blocks[edge->from].exit, *entry = gen->blocks[edge->to].entry;
    note_edge_registers(gen, exit);
    add_phi_moves(gen, edge, exit);

    RegisterSet unsaved = exit->dirty;
    EACH_REGISTER (reg, entry->occupied) {
        IrRef ref = entry->holds[reg];
        const LiveValue *value = value_of(gen, ref);
        if (value->home != NO_REGISTER && is_phi_of(gen, ref, edge->to))
            continue;
        add_edge_move(gen, reg, ref);
        if (is_dirty(entry, reg) && value->edge_reg != NO_REGISTER)
            unsaved &= ~register_bit(value->edge_reg);
    }
    if (unsaved) {
        EACH_LIVE_IN (gen, link, edge->to) {
            const LiveValue *value = value_of(gen, link->item);
            if (value->edge_reg != NO_REGISTER && unsaved & register_bit(value->edge_reg))
                add_edge_move(gen, location_of_word(value->word), link->item);
        }
    }
    forget_edge_registers(gen, exit);

    code_open(&gen->code, edge->label);
    if (UNLIKELY(gen->checker))
        check_begin_edge(gen, edge);
    emit_pending_moves(gen);
    if (UNLIKELY(gen->checker))
        check_end_edge(gen, edge);
    // A loop without any code would leave its jump nothing to jump to.
    Label target = gen->blocks[edge->to].label;
    if (code_is_empty(&gen->code) && code_resolve(&gen->code, target) == edge->label)
        target_emit_nop(gen);
    code_jump(&gen->code, target);
}

// ---- Choosing the registers of a merge ----

static float edge_weight(const Generator *gen, const Edge *edge)
{
    return gen->blocks[edge->from].is_cold ? 0 : block_frequency(gen, edge->from);
}

// The edge whose registers the merge prefers: the likeliest of those that have been emitted.
static const Edge *choose_model(const Generator *gen, const Edge *edges, uint32_t count)
{
    const Edge *model = NULL;
    for (const Edge *edge = edges; edge < edges + count; edge++) {
        if (gen->blocks[edge->from].exit && (!model || edge_weight(gen, edge) >= edge_weight(gen, model)))
            model = edge;
    }
    return model;
}

// The register that a value or a phi's operand has on the model edge, or NO_REGISTER.
static unsigned model_register(const Generator *gen, const Edge *model, IrRef ref)
{
    if (is_phi_of(gen, ref, model->to))
        ref = operand_of(gen, node_of(gen, ref), model->index);
    return value_of(gen, ref)->edge_reg;
}

static bool assign_as_in_model(Generator *gen, const Edge *model, IrRef ref, bool dirty)
{
    unsigned reg = model_register(gen, model, ref);
    if (reg == NO_REGISTER || gen->allocation.occupied & register_bit(reg))
        return false;
    registers_assign(gen, ref, reg, dirty);
    return true;
}

// Of the model's registers: those whose values are in a register on all the edges that count, and
// those whose values are unsaved on any of them.
static void compare_edges(Generator *gen, const Edge *model, RegisterSet *everywhere, RegisterSet *unsaved)
{
    const Edge *edges = gen->blocks[model->to].edges_in;
    *everywhere = ~(RegisterSet)0;
    *unsaved = 0;
    for (uint32_t i = 0; i < ir_block(gen->graph, model->to)->predecessors.count; i++) {
        const Block *from = &gen->blocks[edges[i].from];
        if (edge_weight(gen, &edges[i]) < MINOR_SHARE * edge_weight(gen, model))
            continue;
        RegisterSet held = 0;
        EACH_REGISTER (reg, from->exit->occupied) {
            unsigned in_model = value_of(gen, from->exit->holds[reg])->edge_reg;
            if (in_model != NO_REGISTER) {
                held |= register_bit(in_model);
                *unsaved |= is_dirty(from->exit, reg) ? register_bit(in_model) : 0;
            }
        }
        *everywhere &= held;
    }
}

static void plan_merge(Generator *gen, const Edge *model)
{
    const Allocation *exit = gen->blocks[model->from].exit;
    uint32_t call = next_call_position(gen);
    RegisterSet everywhere, unsaved;
    compare_edges(gen, model, &everywhere, &unsaved);
    EACH_REGISTER (reg, exit->occupied) {
        IrRef ref = exit->holds[reg];
        if (is_live_in(gen, ref) && (everywhere & register_bit(reg) || value_next_use(gen, ref) < call))
            registers_assign(gen, ref, reg, unsaved & register_bit(reg));
    }

    EACH_PHI (gen, phi, gen->block)
        assign_as_in_model(gen, model, phi, true);
    EACH_PHI (gen, phi, gen->block) {
        bool is_wanted = value_next_use(gen, phi) <= call;
        if (value_of(gen, phi)->reg == NO_REGISTER && is_wanted && unoccupied(gen, phi))
            registers_assign(gen, phi, registers_choose(gen, phi, unoccupied(gen, phi)), true);
    }
}

// ---- Choosing the registers of a loop header ----

// The values of one kind of register that most deserve one, most deserving first.
typedef struct Candidates {
    IrRef refs[REGISTER_COUNT];
    uint32_t ranks[REGISTER_COUNT];
    uint32_t count, limit;
} Candidates;

static void consider(Candidates *candidates, IrRef ref, uint32_t rank)
{
    uint32_t at = candidates->count;
    for (; at > 0 && candidates->ranks[at - 1] > rank; at--) {
        candidates->refs[at] = candidates->refs[at - 1];
        candidates->ranks[at] = candidates->ranks[at - 1];
    }
    candidates->refs[at] = ref;
    candidates->ranks[at] = rank;
    candidates->count = MIN(candidates->count + 1, candidates->limit);
}

// The position of the loop's first call that most iterations may make, or one past the loop.
static uint32_t first_usual_call(Generator *gen, Positions *calls)
{
    next_position(gen, calls);
    const uint32_t *call = &VECTOR_LAST(*calls);
    float usual = MINOR_SHARE * block_frequency(gen, gen->block);
    while (*call < gen->blocks[gen->block].loop_end &&
           block_frequency(gen, node_of(gen, gen->schedule.items[*call / 2])->block) < usual)
        call--;
    return *call;
}

static bool lacks_register(const Generator *gen, IrRef ref, RegisterSet registers)
{
    return value_of(gen, ref)->reg == NO_REGISTER && registers_for_kind(value_of(gen, ref)->kind) & registers;
}

// Fills those of the `registers`, which are of one kind, that are still free. They keep their values up to
// `call`.
static void plan_loop_registers(Generator *gen, const Edge *model, RegisterSet registers, uint32_t call,
                                uint32_t spare)
{
    const Block *header = &gen->blocks[gen->block];
    const Allocation *exit = gen->blocks[model->from].exit;
    uint32_t horizon = MIN(call, header->loop_end);
    uint32_t available = (uint32_t)__builtin_popcountll(registers & ~gen->allocation.occupied);
    bool calls = call < header->loop_end;

    // A phi in memory costs a store as well as a load, so phis come first.
    Candidates candidates;
    candidates.count = 0;
    candidates.limit = available - spare;
    EACH_PHI (gen, phi, gen->block) {
        uint32_t use = value_next_use(gen, phi);
        if (lacks_register(gen, phi, registers) && (!calls || use <= call))
            consider(&candidates, phi, MIN(use, horizon));
    }
    EACH_LIVE_IN (gen, link, gen->block) {
        uint32_t use = value_next_use(gen, link->item);
        if (lacks_register(gen, link->item, registers) && use < horizon)
            consider(&candidates, link->item, horizon + use);
    }

    // Unless there is room to spare, invariants are stored before the loop, lest it do so each time.
    bool is_roomy = next_call_position(gen) >= header->loop_end &&
                    header->loop_end - header->start <= SMALL_LOOP_SIZE &&
                    candidates.count + LOOP_HEADROOM <= available;
    if (is_roomy) {
        EACH_REGISTER (reg, exit->occupied & registers) {
            IrRef ref = exit->holds[reg];
            if (candidates.count + LOOP_HEADROOM < available && is_live_in(gen, ref) &&
                value_next_use(gen, ref) >= horizon)
                consider(&candidates, ref, POSITION_NEVER);
        }
    }

    for (uint32_t i = candidates.count; i-- > 0;) {
        IrRef ref = candidates.refs[i];
        unsigned reg = value_of(gen, ref)->edge_reg;
        bool stays_dirty = is_roomy && reg != NO_REGISTER && is_dirty(exit, reg);
        unsigned wished = model_register(gen, model, ref);
        if (wished != NO_REGISTER && registers & register_bit(wished))
            assign_as_in_model(gen, model, ref, is_phi_of(gen, ref, gen->block) || stays_dirty);
    }
    for (uint32_t i = 0; i < candidates.count; i++) {
        IrRef ref = candidates.refs[i];
        if (value_of(gen, ref)->reg == NO_REGISTER)
            registers_assign(gen, ref, registers_choose(gen, ref, registers & unoccupied(gen, ref)),
                             is_phi_of(gen, ref, gen->block));
    }
}

// ---- Beginning and ending blocks ----

static bool is_in_its_word(const Generator *gen, const LiveValue *value)
{
    return value->reg == NO_REGISTER || !is_dirty(&gen->allocation, value->reg);
}

static void begin_merge(Generator *gen)
{
    Block *block = &gen->blocks[gen->block];
    uint32_t count = ir_block(gen->graph, gen->block)->predecessors.count;
    const Edge *model = choose_model(gen, block->edges_in, count);
    note_edge_registers(gen, gen->blocks[model->from].exit);
    if (block->loop_end) {
        uint32_t call = first_usual_call(gen, &gen->calls),
                 java_call = first_usual_call(gen, &gen->java_calls);
        if (call < block->loop_end && java_call >= block->loop_end)
            plan_loop_registers(gen, model, LEAF_PRESERVED_REGISTERS, java_call, LEAF_TEMPORARIES);
        plan_loop_registers(gen, model, TARGET_INTEGER_REGISTERS, call, LOOP_TEMPORARIES);
        plan_loop_registers(gen, model, TARGET_FLOAT_REGISTERS, call, LOOP_TEMPORARIES);
    } else {
        plan_merge(gen, model);
    }
    forget_edge_registers(gen, gen->blocks[model->from].exit);

    EACH_PHI (gen, phi, gen->block) {
        LiveValue *value = value_of(gen, phi);
        value->home = value->reg;
        if (value->reg == NO_REGISTER) {
            frame_reserve_word(gen, phi,
                               value_of(gen, operand_of(gen, node_of(gen, phi), model->index))->word);
            frame_note_stored(gen, value);
        }
    }
    EACH_LIVE_IN (gen, link, gen->block) {
        if (is_in_its_word(gen, value_of(gen, link->item)))
            frame_reserve_word(gen, link->item, NO_WORD);
    }
    block->entry = copy_allocation(gen);
    for (const Edge *edge = block->edges_in; edge < block->edges_in + count; edge++) {
        if (gen->blocks[edge->from].exit)
            connect(gen, edge);
    }
}

static void continue_from(Generator *gen, const Allocation *exit)
{
    EACH_REGISTER (reg, exit->occupied) {
        if (is_live_in(gen, exit->holds[reg]))
            registers_assign(gen, exit->holds[reg], reg, is_dirty(exit, reg));
    }
}

void edges_begin_block(Generator *gen, IrBlockId id)
{
    const Block *block = &gen->blocks[id];
    gen->block = id;
    gen->step_start = gen->position = block->start;
    EACH_REGISTER (reg, gen->allocation.occupied)
        value_of(gen, gen->allocation.holds[reg])->reg = NO_REGISTER;
    gen->allocation.occupied = gen->allocation.dirty = gen->loop_registers = 0;
    for (uint32_t i = 0; i < gen->ref_words.count; i++)
        gen->ref_words.items[i] = 0;
    EACH_LIVE_IN (gen, link, id)
        value_of(gen, link->item)->mark = id;

    if (block->edges_in)
        begin_merge(gen);
    else if (id != IR_ENTRY_BLOCK)
        continue_from(gen, gen->blocks[ir_block(gen->graph, id)->predecessors.items[0]].exit);

    EACH_LIVE_IN (gen, link, id) {
        const LiveValue *value = value_of(gen, link->item);
        if (is_in_its_word(gen, value))
            frame_note_stored(gen, value);
    }
    const Allocation *header = gen->blocks[block->loop].entry;
    gen->loop_registers = header ? header->occupied : 0;
    code_open(&gen->code, block->label);
    if (UNLIKELY(gen->checker))
        check_begin_block(gen);
}

void edges_prepare_exits(Generator *gen)
{
    for (const Edge *edge = gen->blocks[gen->block].edges_out; edge; edge = edge->next)
        gen->blocks[edge->to].arrival = edge->label;
}

Label successor_label(const Generator *gen, uint32_t index)
{
    return gen->blocks[ir_block(gen->graph, gen->block)->successors.items[index]].arrival;
}

void edges_end_block(Generator *gen)
{
    Block *block = &gen->blocks[gen->block];
    if (ir_block(gen->graph, gen->block)->successors.count)
        block->exit = copy_allocation(gen);
    if (UNLIKELY(gen->checker))
        check_end_block(gen);
    block->last_label = gen->code.tail;
    for (const Edge *edge = block->edges_out; edge; edge = edge->next) {
        if (gen->blocks[edge->to].entry)
            connect(gen, edge);
    }
}
