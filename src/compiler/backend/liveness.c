// Exact liveness, in time proportional to its size.
//
// One backward scan notes each block's last touch of each value, the uses, and the hints. Then each
// value that leaves its block is followed from its uses up to its definition, which needs no
// iteration and no reducible graph (Brandner and others, "Computing liveness sets for SSA-form
// programs", 2011). An operand of a phi is live at the end of the predecessor, and no further.
#include "compiler/backend/generator.h"

enum { LIVE_IN_LIMIT = 1 << 23 };

typedef struct Liveness {
    Generator *gen;
    IrBlockId block;
    IrBlockId *state_marks;    // By state: the block that has touched its values.
    VECTOR(IrRef) travelers;   // Values that are touched by several blocks.
    IrRef *live_in, *live_out; // By block: the last value that was found to be so.
    IrBlockId *stack;
} Liveness;

Location argument_location(ArgumentCursor *cursor, Kind kind)
{
    static const uint8_t integer_registers[] = INTEGER_ARGUMENT_REGISTERS;
    ArgumentPlace place = argument_next(cursor, kind_is_float(kind));
    if (place.on_stack)
        return location_of_word(place.index);
    return kind_is_float(kind) ? FIRST_FLOAT_REGISTER + place.index : integer_registers[place.index];
}

// Positions arrive in descending order. `outlives` keeps the value to the end of the block.
ALWAYS_INLINE void touch(Liveness *liveness, IrRef ref, uint32_t position, bool outlives)
{
    Generator *gen = liveness->gen;
    LiveValue *value = value_of(gen, ref);
    if (value->mark == liveness->block)
        return;
    if (!value->mark)
        value->end = position;
    else if (!gen->touches.items[value->touches].next)
        VECTOR_PUSH(gen->arena, liveness->travelers, ref);
    value->mark = liveness->block;
    VECTOR_PUSH(gen->arena, gen->touches,
                (Touch){outlives ? IR_NONE : ref, position, liveness->block, value->touches});
    value->touches = gen->touches.count - 1;
}

ALWAYS_INLINE void use(Liveness *liveness, IrRef ref, uint32_t position, bool outlives, bool wants_register)
{
    Generator *gen = liveness->gen;
    LiveValue *value = value_of(gen, ref);
    if (value->is_constant)
        return;
    value->use_count += value->use_count < 2;
    touch(liveness, ref, position, outlives);
    if (wants_register) {
        VECTOR_PUSH(gen->arena, gen->uses, (Link){position, value->next_use});
        value->next_use = gen->uses.count - 1;
    }
}

static void scan_state(Liveness *liveness, IrStateId id, uint32_t position)
{
    const IrGraph *graph = liveness->gen->graph;
    for (; id && liveness->state_marks[id] != liveness->block; id = graph->states.items[id].outer) {
        liveness->state_marks[id] = liveness->block;
        const IrState *state = &graph->states.items[id];
        for (uint32_t i = 0; i < state->value_count; i++)
            use(liveness, graph->state_values.items[state->values + i].value, position, false, false);
    }
}

static void scan_call(Generator *gen, const IrNode *call, uint32_t position, bool is_warm)
{
    ArgumentCursor cursor = {0};
    for (uint32_t i = 0; i < call->operand_count; i++) {
        LiveValue *argument = value_of(gen, operand_of(gen, call, i));
        bool is_method = i == 0 && call->op == IR_CALL;
        Location location = is_method ? METHOD_REGISTER : argument_location(&cursor, argument->kind);
        if (is_warm && location_is_register(location))
            argument->hint = (uint8_t)location;
    }
    gen->outgoing_words = MAX(gen->outgoing_words, cursor.stack_words);
    gen->calls_out = true;
    if (is_warm)
        VECTOR_PUSH(gen->arena, gen->calls, position);
    if (is_warm && call->op == IR_CALL)
        VECTOR_PUSH(gen->arena, gen->java_calls, position);
}

static void scan_node(Liveness *liveness, uint32_t position, bool is_warm)
{
    Generator *gen = liveness->gen;
    IrRef ref = gen->schedule.items[position / 2];
    const IrNode *node = node_of(gen, ref);
    if (node->state)
        scan_state(liveness, node->state, position + 1);
    if (node->kind != KIND_VOID)
        touch(liveness, ref, position, false);
    if (node->op == IR_PHI)
        return;

    for (uint32_t i = 0; i < node->operand_count; i++)
        use(liveness, operand_of(gen, node, i), position, false, is_warm);
    if (node->op == IR_CALL || node->op == IR_CALL_LEAF) {
        scan_call(gen, node, position, is_warm);
    } else if (node->op == IR_RETURN && node->operand_count) {
        LiveValue *result = value_of(gen, operand_of(gen, node, 0));
        result->hint = kind_is_float(result->kind) ? FLOAT_RESULT_REGISTER : RESULT_REGISTER;
    }
}

static void scan_block(Liveness *liveness, IrBlockId id)
{
    Generator *gen = liveness->gen;
    const Block *block = &gen->blocks[id];
    liveness->block = id;
    for (const Edge *edge = block->edges_out; edge; edge = edge->next) {
        EACH_PHI (gen, phi, edge->to) {
            IrRef operand = operand_of(gen, node_of(gen, phi), edge->index);
            use(liveness, operand, block->end - 1, true, !block->is_cold);
            bool goes_around = gen->blocks[edge->to].start <= block->start;
            if ((!value_of(gen, operand)->phi || goes_around) && operand != phi)
                value_of(gen, operand)->phi = phi;
        }
    }
    for (uint32_t position = block->end; position > block->start;) {
        position -= 2;
        scan_node(liveness, position, !block->is_cold);
    }
}

// Marks the value live on all paths from its definition to the blocks that touch it.
static void follow(Liveness *liveness, IrRef ref)
{
    Generator *gen = liveness->gen;
    LiveValue *value = value_of(gen, ref);
    Touch *touches = gen->touches.items;
    uint32_t depth = 0;

    // The first touch is that of the defining block, where the walk stops.
    liveness->live_in[touches[value->touches].block] = ref;
    for (uint32_t i = touches[value->touches].next; i; i = touches[i].next) {
        liveness->live_in[touches[i].block] = ref;
        liveness->stack[depth++] = touches[i].block;
    }
    while (depth) {
        IrBlockId id = liveness->stack[--depth];
        VECTOR_PUSH(gen->arena, gen->live_ins, (Link){ref, gen->blocks[id].live_in});
        gen->blocks[id].live_in = gen->live_ins.count - 1;
        VECTOR_EACH (predecessor, ir_block(gen->graph, id)->predecessors) {
            liveness->live_out[*predecessor] = ref;
            value->end = MAX(value->end, gen->blocks[*predecessor].end - 1);
            if (liveness->live_in[*predecessor] != ref) {
                liveness->live_in[*predecessor] = ref;
                liveness->stack[depth++] = *predecessor;
            }
        }
    }
    for (uint32_t i = value->touches; i; i = touches[i].next) {
        if (liveness->live_out[touches[i].block] == ref)
            touches[i].value = IR_NONE;
    }
    value->mark = IR_NONE;
}

static void create_values(Generator *gen)
{
    uint32_t count = gen->graph->nodes.count;
    gen->values = arena_take(gen->arena, count * sizeof(LiveValue));
    for (IrRef ref = 0; ref < count; ref++) {
        const IrNode *node = node_of(gen, ref);
        gen->values[ref] = (LiveValue){
            .word = NO_WORD,
            .kind = node->kind,
            .is_constant = ir_has(node, OP_FLOATS),
            .reg = NO_REGISTER,
            .hint = NO_REGISTER,
            .home = NO_REGISTER,
            .edge_reg = NO_REGISTER,
        };
    }
}

bool liveness_analyze(Generator *gen)
{
    Arena *arena = gen->arena;
    uint32_t block_count = gen->graph->blocks.count;
    Liveness liveness = {
        .gen = gen,
        .state_marks = ARENA_ARRAY(arena, IrBlockId, gen->graph->states.count),
        .live_in = ARENA_ARRAY(arena, IrRef, block_count),
        .live_out = ARENA_ARRAY(arena, IrRef, block_count),
        .stack = arena_take(arena, block_count * sizeof(IrBlockId)),
    };
    create_values(gen);
    VECTOR_RESERVE(arena, gen->uses, gen->graph->operands.count + 1);
    VECTOR_RESERVE(arena, gen->touches, gen->schedule.count + 4 * block_count);
    VECTOR_RESERVE(arena, gen->live_ins, 8 * block_count);
    VECTOR_PUSH(arena, gen->uses, (Link){POSITION_NEVER, 0});
    VECTOR_PUSH(arena, gen->touches, (Touch){.position = POSITION_NEVER});
    VECTOR_PUSH(arena, gen->live_ins, (Link){0});
    VECTOR_PUSH(arena, gen->calls, POSITION_NEVER);
    VECTOR_PUSH(arena, gen->java_calls, POSITION_NEVER);

    for (uint32_t i = gen->order.count; i-- > 0;)
        scan_block(&liveness, gen->order.items[i]);
    VECTOR_EACH (traveler, liveness.travelers) {
        follow(&liveness, *traveler);
        if (gen->live_ins.count > LIVE_IN_LIMIT)
            return false;
    }
    gen->dying = gen->touches.count;
    return true;
}

uint32_t value_next_use(Generator *gen, IrRef ref)
{
    LiveValue *value = value_of(gen, ref);
    const Link *uses = gen->uses.items;
    for (; uses[value->next_use].item < gen->step_start; value->next_use = uses[value->next_use].next)
        value->last_use = uses[value->next_use].item;
    return uses[value->next_use].item;
}

uint32_t next_position(const Generator *gen, Positions *positions)
{
    while (VECTOR_LAST(*positions) < gen->step_start)
        positions->count--;
    return VECTOR_LAST(*positions);
}

uint32_t next_call_position(Generator *gen)
{
    return next_position(gen, &gen->calls);
}
