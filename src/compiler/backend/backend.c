// The code generator's pass over the graph, and what comes before and after the graph's own code.
#include "compiler/backend/backend.h"

#include "compiler/backend/generator.h"

enum { BYTES_PER_NODE = 16, RECENT_LITERALS = 16 };

Label literal_label(Generator *gen, uint64_t bits)
{
    uint32_t count = gen->literals.count;
    for (uint32_t i = count - MIN(count, (uint32_t)RECENT_LITERALS); i < count; i++) {
        if (gen->literals.items[i].bits == bits && !gen->literals.items[i].vector)
            return gen->literals.items[i].label;
    }
    VECTOR_PUSH(gen->arena, gen->literals, (Literal){bits, code_new_label(&gen->code), NULL});
    return VECTOR_LAST(gen->literals).label;
}

Label vector_literal_label(Generator *gen, const uint8_t bytes[VECTOR_SIZE_LIMIT])
{
    uint32_t count = gen->literals.count;
    for (uint32_t i = count - MIN(count, 4u * RECENT_LITERALS); i < count; i++) {
        const uint8_t *known = gen->literals.items[i].vector;
        if (known && memcmp(known, bytes, VECTOR_SIZE_LIMIT) == 0)
            return gen->literals.items[i].label;
    }
    const uint8_t *copy = arena_copy(gen->arena, bytes, VECTOR_SIZE_LIMIT);
    VECTOR_PUSH(gen->arena, gen->literals, (Literal){0, code_new_label(&gen->code), copy});
    return VECTOR_LAST(gen->literals).label;
}

void emit_return(Generator *gen)
{
    Label epilogue = code_new_label(&gen->code);
    code_jump(&gen->code, epilogue);
    code_place(&gen->code, epilogue);
    VECTOR_PUSH(gen->arena, gen->epilogues, epilogue);
}

// Parameters that arrive on the stack are copied into the frame, whose size is not known yet. So
// no site refers to anything beyond the frame.
static void receive_parameters(Generator *gen)
{
    ArgumentCursor cursor = {0};
    IR_EACH_NODE (gen->graph, ref, IR_ENTRY_BLOCK) {
        if (node_of(gen, ref)->op != IR_PARAMETER)
            break;
        const LiveValue *value = value_of(gen, ref);
        Location location = argument_location(&cursor, value->kind);
        if (!value->use_count)
            continue;
        if (location_is_register(location)) {
            registers_assign(gen, ref, location, true);
        } else {
            frame_reserve_word(gen, ref, NO_WORD);
            frame_note_stored(gen, value);
        }
        if (gen->checker)
            check_define(gen, value_location(gen, ref), ref);
    }
}

static void copy_stack_parameters(Generator *gen)
{
    ArgumentCursor cursor = {0};
    IR_EACH_NODE (gen->graph, ref, IR_ENTRY_BLOCK) {
        if (node_of(gen, ref)->op != IR_PARAMETER)
            break;
        const LiveValue *value = value_of(gen, ref);
        Location location = argument_location(&cursor, value->kind);
        if (value->use_count && !location_is_register(location)) {
            Location from = location + gen->frame_size / 8 + TARGET_RETURN_ADDRESS_WORDS;
            target_emit_move(gen, (Move){location_of_word(value->word), from, ref, value->kind});
        }
    }
}

static void emit_block(Generator *gen, IrBlockId id)
{
    edges_begin_block(gen, id);
    edges_prepare_exits(gen);
    if (id == IR_ENTRY_BLOCK)
        receive_parameters(gen);
    for (uint32_t end = gen->blocks[id].end; gen->position < end; gen->position += 2) {
        IrRef ref = gen->schedule.items[gen->position / 2];
        if (UNLIKELY(gen->graph->origins.count))
            origins_begin_node(gen, ref);
        registers_begin_node(gen);
        if (select_node(gen, ref))
            registers_end_step(gen, ref);
    }
    edges_end_block(gen);
}

static uint32_t choose_frame_size(const Generator *gen)
{
    uint32_t words = MAX(gen->word_ends.count, gen->outgoing_words);
    if (!words && !gen->calls_out && !gen->code.sites.count)
        return 0;
    return 8 * ((uint32_t)align_up(words + TARGET_RETURN_ADDRESS_WORDS, 2) - TARGET_RETURN_ADDRESS_WORDS);
}

// Returns the prologue's label.
static Label emit_frame_code(Generator *gen)
{
    CodeBuffer *code = &gen->code;
    VECTOR_EACH (epilogue, gen->epilogues) {
        code_open(code, *epilogue);
        target_emit_epilogue(gen);
        code_stop(code);
    }
    Label prologue = code_new_label(code);
    code_open(code, prologue);
    target_emit_prologue(gen);
    copy_stack_parameters(gen);
    code_jump(code, gen->blocks[IR_ENTRY_BLOCK].label);
    return prologue;
}

static void emit_literals(Generator *gen)
{
    CodeBuffer *code = &gen->code;
    code_switch_chains(code);
    VECTOR_EACH (literal, gen->literals) {
        uint8_t size = literal->vector ? VECTOR_SIZE_LIMIT : sizeof literal->bits;
        code_bind(code, literal->label);
        code_fragment(code, literal->label)->alignment = size;
        code_append(code, literal->vector ? (const void *)literal->vector : &literal->bits, size);
        code_stop(code);
    }
}

const char *backend_compile(IrGraph *graph, const Machine *machine, bool check, Unit *unit)
{
    Generator generator = {
        .graph = graph,
        .arena = graph->arena,
        .machine = *machine,
        .result = NO_REGISTER,
        .moves = {.arena = graph->arena},
    };
    Generator *gen = &generator;
    code_init(&gen->code, gen->arena, graph->nodes.count * BYTES_PER_NODE);
    VECTOR_RESERVE(gen->arena, gen->site_data, graph->nodes.count * BYTES_PER_NODE / 2);
    order_blocks(gen);
    if (!liveness_analyze(gen))
        return "too many live values";
    if (check)
        gen->checker = check_create(gen);

    VECTOR_EACH (id, gen->order) {
        emit_block(gen, *id);
        if (choose_frame_size(gen) > FRAME_SIZE_LIMIT)
            return "the frame is too large";
    }
    unit->frame_size = gen->frame_size = choose_frame_size(gen);
    if (graph->origins.count)
        origins_begin_frame_code(gen);
    Label prologue = emit_frame_code(gen);
    emit_literals(gen);
    layout_fragments(gen, prologue);
    code_finish(&gen->code, prologue, unit);
    if (unit->code.length > TARGET_CODE_SIZE_LIMIT)
        return "the code is too large";
    sites_finish(gen, unit);
    if (graph->origins.count)
        origins_finish(gen, prologue, unit->entry_bci);
    return NULL;
}
