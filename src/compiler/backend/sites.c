// Describing the frame at a site, from the allocation as it stands when the site is emitted.
#include "compiler/backend/generator.h"

static StateValue describe_value(const Generator *gen, IrStateValue entry)
{
    const LiveValue *value = value_of(gen, entry.value);
    if (value->reg != NO_REGISTER)
        return (StateValue){entry.slot, value->kind, PLACE_REGISTER, value->reg};
    if (!value->is_constant)
        return (StateValue){entry.slot, value->kind, PLACE_STACK, value->word};
    const IrNode *node = node_of(gen, entry.value);
    Place place = node->op == IR_OBJECT    ? PLACE_OBJECT
                  : node->op == IR_VIRTUAL ? PLACE_VIRTUAL
                                           : PLACE_CONSTANT;
    return (StateValue){entry.slot, value->kind, place, (uint64_t)node->immediate};
}

static uint8_t *begin_writing(Generator *gen, uint32_t limit)
{
    VECTOR_RESERVE(gen->arena, gen->site_data, limit);
    return gen->site_data.items + gen->site_data.count;
}

static void end_writing(Generator *gen, const uint8_t *end)
{
    gen->site_data.count = (uint32_t)(end - gen->site_data.items);
}

// Returns the outer one.
static const IrState *write_frame(Generator *gen, const IrState *state)
{
    const IrGraph *graph = gen->graph;
    uint8_t *at = begin_writing(gen, (state->value_count + 1) * STATE_ITEM_SIZE_LIMIT);
    at = state_write_frame(at, (StateFrame){state->stack_depth, state->value_count});
    for (uint32_t i = 0; i < state->value_count; i++)
        at = state_write_value(at, describe_value(gen, graph->state_values.items[state->values + i]));
    end_writing(gen, at);
    return &graph->states.items[state->outer];
}

// State 0, which stands in for callers that have none, is empty.
static void write_state(Generator *gen, const IrState *state)
{
    if (state->holds_objects)
        state = write_frame(gen, state);
    for (uint32_t position = state->position; position != POSITION_NONE;
         position = gen->graph->positions.items[position].caller)
        state = write_frame(gen, state);
}

void sites_add(Generator *gen, const IrNode *node, SiteKind kind)
{
    const IrState *state = &gen->graph->states.items[node->state];
    Site site = {
        .kind = kind,
        .reason = node->reason,
        .result = node->kind,
        .needs_unwinding = state->needs_unwinding,
        .has_objects = state->holds_objects,
        .position = state->position,
        .ref_slot_bytes = gen->ref_words.count,
        .ref_slots = gen->ref_words.items,
    };
    while (site.ref_slot_bytes && !site.ref_slots[site.ref_slot_bytes - 1])
        site.ref_slot_bytes--;
    EACH_REGISTER (reg, gen->allocation.occupied)
        site.ref_registers |=
            value_of(gen, gen->allocation.holds[reg])->kind == KIND_REF ? register_bit(reg) : 0;
    if (kind == SITE_CALL && node_of(gen, node->next)->op == IR_TRY)
        site.landing_pad = successor_label(gen, 1); // sites_finish makes it an offset.

    uint32_t data = gen->site_data.count;
    VECTOR_PUSH(gen->arena, gen->code.sites,
                (SiteIndexEntry){gen->code.bytes.count + (kind == SITE_FAULT), data});
    end_writing(gen, site_write(begin_writing(gen, SITE_SIZE_LIMIT + site.ref_slot_bytes), &site));
    write_state(gen, state);
    if (UNLIKELY(gen->checker))
        check_site(gen, node, gen->site_data.items + data);
}

void sites_finish(Generator *gen, Unit *unit)
{
    VECTOR_EACH (entry, gen->code.sites) {
        uint8_t *field = site_landing_pad_field(gen->site_data.items + entry->data);
        if (!field)
            continue;
        Label label;
        memcpy(&label, field, sizeof label);
        memcpy(field, &code_fragment(&gen->code, code_resolve(&gen->code, label))->offset, sizeof label);
    }
    unit->sites.data = gen->site_data.items;
    unit->sites.data_size = gen->site_data.count;
    unit->sites.positions = gen->graph->positions.items;
    unit->sites.position_count = gen->graph->positions.count;
}
