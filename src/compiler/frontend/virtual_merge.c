// Virtual objects where paths meet.
//
// Each slot, and then each field, brings a tuple of values, one from each edge. A tuple of virtual
// objects that are alike becomes one virtual object, whose fields are merged in the same way. That keeps
// identity only if no object is in two different tuples. Null, and real objects with only final fields,
// may join in. A tuple that does not qualify has its objects made real on their edges; that may take
// others with them, so the pairing starts over. What remains are plain values, which get phis as usual.
#include "compiler/frontend/virtual.h"

// A mixed object costs tests. It has to be a fresh one in at least this share of the cases to be worth that.
#define FRESH_SHARE 0.1f

enum { TIDY_BINDING_COUNT = 24 };

// An object after the merge.
typedef struct Pairing {
    const IrRef *members; // By edge.
    Binding binding;
} Pairing;

// Values that need a phi if they differ.
typedef struct Column {
    const IrRef *inputs;
    IrRef *result;
} Column;

typedef struct Merger {
    Builder *builder;
    const Meeting *meeting;
    Edge **edges;
    uint32_t count;
    VECTOR(Pairing *) pairings;
    VECTOR(Column) columns;
    bool is_stale; // An edge has changed since this round began.
} Merger;

// ---- Work on edges ----

static IrStateId state_on_edge(Builder *builder, const Meeting *meeting, const Edge *edge)
{
    if (meeting->bci == BCI_WITHIN_INSTRUCTION)
        return state_before(builder);
    uint32_t count = meeting->join->value_count;
    IrRef *slots = arena_take(builder->arena, count * sizeof *slots);
    for (uint32_t slot = 0; slot < count; slot++)
        slots[slot] = meeting->values[slot] ? edge->values[slot] : IR_NONE;
    return state_at(builder, meeting->bci, slots, count);
}

static void suspend_edge(Builder *builder, Edge *edge)
{
    edge->block = builder->block;
    edge->memory = builder->memory;
}

void build_real_on_edge(Builder *builder, const Meeting *meeting, Edge *edge, IrRef value, const char *cause)
{
    edge_resume(builder, edge);
    if (is_virtual(builder, value))
        build_real_at(builder, value, state_on_edge(builder, meeting, edge), cause);
    suspend_edge(builder, edge);
}

static float frequency_of(const Merger *merger, uint32_t index)
{
    return ir_block(merger->builder->graph, merger->edges[index]->block)->frequency;
}

// NULL unless the member is virtual.
static const Binding *binding_on(const Merger *merger, const IrRef *members, uint32_t index)
{
    bool is_named = is_name(merger->builder, members[index]);
    return is_named ? binding_in(merger->builder, merger->edges[index]->memory.objects, members[index])
                    : NULL;
}

// ---- Tuples that cannot stay virtual ----

// Ends the ways that have never run in traps, if only they have the object real.
static bool cut_cold_edges(Merger *merger, const IrRef *members)
{
    Builder *builder = merger->builder;
    const Meeting *meeting = merger->meeting;
    bool has_cold = false, has_warm = false;
    for (uint32_t i = 0; i < merger->count; i++) {
        bool is_cold = frequency_of(merger, i) == 0;
        if (!is_cold && !is_name(builder, members[i]))
            return false;
        has_cold |= is_cold;
        has_warm |= !is_cold;
    }
    if (!has_cold || !has_warm || meeting->bci == BCI_WITHIN_INSTRUCTION ||
        oracle_has_failed(builder->oracle, builder->scope->method, meeting->bci, TRAP_ESCAPE))
        return false;

    Join *join = meeting->join;
    join->edge_count = 0;
    for (uint32_t i = 0; i < merger->count; i++) {
        Edge *edge = merger->edges[i];
        if (frequency_of(merger, i) > 0) {
            join_add(join, edge, edge->values, join->value_count);
            continue;
        }
        edge_resume(builder, edge);
        IrNode trap = {.op = IR_TRAP, .reason = TRAP_ESCAPE, .state = state_on_edge(builder, meeting, edge)};
        build_exit(builder, trap, NO_OPERANDS);
    }
    return true;
}

// Until its loop is closed, a header's phi has only its first operand.
static void note_loop_phis(Merger *merger, const IrRef *members, const Binding *model)
{
    for (uint32_t i = 0; i < merger->count; i++) {
        const IrNode *node = node_of(merger->builder, members[i]);
        if (node->op == IR_PHI && node->operand_count == 1)
            map_put(&merger->builder->virtuals->met_phis, members[i], (void *)model);
    }
}

static void give_up_on(Merger *merger, const IrRef *members, const char *cause)
{
    merger->is_stale = true;
    if (cut_cold_edges(merger, members))
        return;
    for (uint32_t i = 0; i < merger->count; i++)
        if (is_name(merger->builder, members[i]))
            build_real_on_edge(merger->builder, merger->meeting, merger->edges[i], members[i], cause);
}

// All the parts that any member has, with the value of one of them.
static Binding unite_parts(Merger *merger, const IrRef *members)
{
    Builder *builder = merger->builder;
    Binding united = {0};
    for (uint32_t i = 0; i < merger->count; i++) {
        const Binding *binding = binding_on(merger, members, i);
        if (!binding) {
            Part part = is_constant(builder, members[i])
                            ? (Part){.tag = PART_ABSENT, .value = build_int(builder, 1)}
                            : (Part){.tag = PART_OTHER, .value = members[i]};
            united = binding_with_part(builder, united, part);
        } else if (!united.part_count) {
            united = *binding;
        } else {
            for (uint32_t j = 0; j < binding->part_count; j++)
                if (!part_find(&united, binding->parts[j].tag))
                    united = binding_with_part(builder, united, binding->parts[j]);
        }
    }
    return united;
}

static bool has_all_fields(const Binding *binding, const Binding *united)
{
    for (const Part *part = united->parts; part < united->parts + united->part_count; part++)
        if (part_is_field(part->tag) && !part_find(binding, part->tag))
            return false;
    return true;
}

static bool may_stand_in(Merger *merger, uint32_t index, IrRef object, IrRef model)
{
    Builder *builder = merger->builder;
    if (is_constant(builder, object))
        return true;
    edge_resume(builder, merger->edges[index]);
    InferredClass class = infer_class(builder, object);
    const Allocation *allocation = allocation_of(builder, model);
    return allocation->element == TYPE_VOID && class.is_exact && class.symbol == allocation->class &&
           infer_type(builder, object).is_non_null;
}

// NULL if there is none. The model is one of the virtual members.
static const char *objection_to_pairing(Merger *merger, const IrRef *members, IrRef model,
                                        const Binding *united)
{
    static const char *const meets_real = "merged with an object that is on the heap";
    Builder *builder = merger->builder;
    float fresh = 0, total = 0;
    for (uint32_t i = 0; i < merger->count; i++) {
        const Binding *binding = binding_on(merger, members, i);
        total += frequency_of(merger, i);
        fresh += binding ? frequency_of(merger, i) : 0;
        if (!binding) {
            if (!may_stand_in(merger, i, members[i], model))
                return meets_real;
            if (part_find(united, PART_LOCKS))
                return "locked on only some of the paths that meet";
        } else if (!are_alike(builder, members[i], model) ||
                   part_value(builder, binding, PART_CACHE) != part_value(builder, united, PART_CACHE)) {
            return "merged with an object of another class or length";
        } else if (part_value(builder, binding, PART_LOCKS) != part_value(builder, united, PART_LOCKS)) {
            return "locked on only some of the paths that meet";
        } else if (part_find(binding, PART_OTHER) && !has_all_fields(binding, united)) {
            return meets_real;
        }
    }
    if (part_find(united, PART_OTHER) && !has_only_final_fields(united))
        return meets_real;
    return fresh < FRESH_SHARE * total ? "merged with other values that are far more frequent" : NULL;
}

// ---- Pairing ----

static IrRef *new_tuple(const Merger *merger)
{
    return arena_take(merger->builder->arena, merger->count * sizeof(IrRef));
}

static IrRef part_on_edge(Merger *merger, const IrRef *members, uint32_t index, Part part)
{
    Builder *builder = merger->builder;
    const Binding *binding = binding_on(merger, members, index);
    Edge *edge = merger->edges[index];
    if (binding) {
        if (part.tag == PART_ABSENT || part.tag == PART_OTHER)
            edge_resume(builder, edge);
        return infer_part(builder, binding, part.tag);
    }
    bool is_null = is_constant(builder, members[index]);
    if (part.tag == PART_ABSENT)
        return build_int(builder, is_null);
    if (part.tag == PART_OTHER)
        return members[index];
    if (part.tag == PART_CACHE)
        return part.value;
    if (is_null) {
        bool is_anywhere = ir_has(node_of(builder, part.value), OP_FLOATS) && !is_name(builder, part.value);
        return is_anywhere ? part.value : build_constant(builder, node_of(builder, part.value)->kind, 0);
    }
    edge_resume(builder, edge);
    IrRef value = build_part_load(builder, members[index], part);
    suspend_edge(builder, edge);
    return value;
}

static bool are_all_zero(const Merger *merger, const IrRef *tuple)
{
    for (uint32_t i = 0; i < merger->count; i++)
        if (!is_zero(merger->builder, tuple[i]))
            return false;
    return true;
}

static Pairing *add_pairing(Merger *merger, const IrRef *members, IrRef name)
{
    Pairing *pairing = arena_take(merger->builder->arena, sizeof *pairing);
    *pairing = (Pairing){members, {.name = name}};
    VECTOR_PUSH(merger->builder->arena, merger->pairings, pairing);
    return pairing;
}

static void merge_tuple(Merger *merger, const IrRef *tuple, IrRef *result);

// `name` is none unless all edges call the object so.
static IrRef pair_objects(Merger *merger, const IrRef *members, IrRef name, IrRef model)
{
    Builder *builder = merger->builder;
    Binding united = unite_parts(merger, members);
    const char *objection = objection_to_pairing(merger, members, model, &united);
    if (objection) {
        uint32_t index = 0;
        while (members[index] != model)
            index++;
        note_loop_phis(merger, members, binding_on(merger, members, index));
        give_up_on(merger, members, objection);
        return model;
    }

    Part *parts = arena_take(builder->arena, united.part_count * sizeof *parts);
    IrRef **tuples = arena_take(builder->arena, united.part_count * sizeof *tuples);
    Binding merged = {.name = name, .parts = parts};
    for (const Part *part = united.parts; part < united.parts + united.part_count; part++) {
        IrRef *tuple = tuples[merged.part_count] = new_tuple(merger);
        for (uint32_t i = 0; i < merger->count; i++)
            tuple[i] = part_on_edge(merger, members, i, *part);
        if (part_is_field(part->tag) || !are_all_zero(merger, tuple))
            parts[merged.part_count++] = *part;
    }
    if (!name) {
        Allocation allocation = *allocation_of(builder, model);
        allocation.is_merged = true;
        allocation.merged = members;
        allocation.merged_count = merger->count;
        merged.name = name_add(builder, allocation, !part_find(&merged, PART_ABSENT));
    }
    add_pairing(merger, members, merged.name)->binding = merged;
    for (uint32_t i = 0; i < merged.part_count && !merger->is_stale; i++)
        merge_tuple(merger, tuples[i], &parts[i].value);
    return merged.name;
}

// The pairing that has one of these virtual objects, or NULL.
static const Pairing *find_pairing(const Merger *merger, const IrRef *members)
{
    VECTOR_EACH (pairing, merger->pairings)
        for (uint32_t i = 0; i < merger->count; i++)
            if ((*pairing)->members[i] == members[i] && is_name(merger->builder, members[i]))
                return *pairing;
    return NULL;
}

static bool is_bound(const Merger *merger, IrRef name)
{
    VECTOR_EACH (pairing, merger->pairings)
        if ((*pairing)->binding.name == name)
            return true;
    return false;
}

static void merge_tuple(Merger *merger, const IrRef *tuple, IrRef *result)
{
    Builder *builder = merger->builder;
    IrRef name = is_name(builder, tuple[0]) ? tuple[0] : IR_NONE, model = IR_NONE;
    IrRef *members = new_tuple(merger);
    bool are_references = true;
    for (uint32_t i = 0; i < merger->count; i++) {
        members[i] = resolve_in(builder, merger->edges[i]->memory.objects, tuple[i]);
        name = tuple[i] == name ? name : IR_NONE;
        model = is_name(builder, members[i]) ? members[i] : model;
        are_references &= node_of(builder, tuple[i])->kind == KIND_REF;
    }

    if (name && is_bound(merger, name)) {
        *result = name;
    } else if (model && are_references) {
        const Pairing *pairing = find_pairing(merger, members);
        if (!pairing)
            *result = pair_objects(merger, members, name, model);
        else if (memcmp(pairing->members, members, merger->count * sizeof *members) == 0)
            *result = pairing->binding.name;
        else
            give_up_on(merger, members,
                       "known by two references on one of the paths that meet, but not on all");
    } else if (name) {
        *result = name;
        Pairing *pairing = add_pairing(merger, members, name);
        VECTOR_PUSH(builder->arena, merger->columns, (Column){members, &pairing->binding.real});
    } else {
        VECTOR_PUSH(builder->arena, merger->columns, (Column){members, result});
    }
}

// These slots are the same on all edges, and will not be rewritten, so their objects keep their names.
static void pair_fixed_slots(Merger *merger, const IrRef *slot, const IrRef *end)
{
    for (; slot < end && !merger->is_stale; slot++) {
        if (!is_name(merger->builder, *slot) || is_bound(merger, *slot))
            continue;
        IrRef *tuple = new_tuple(merger), same;
        for (uint32_t i = 0; i < merger->count; i++)
            tuple[i] = *slot;
        merge_tuple(merger, tuple, &same);
        if (same != *slot && !merger->is_stale)
            give_up_on(merger, tuple,
                       "known by two references on one of the paths that meet, but not on all");
    }
}

static void pair_all(Merger *merger)
{
    const Meeting *meeting = merger->meeting;
    merger->is_stale = false;
    merger->pairings.count = merger->columns.count = merger->count = 0;
    for (Edge *edge = meeting->join->first; edge; edge = edge->next)
        merger->edges[merger->count++] = edge;

    const Scope *scope = merger->builder->scope;
    if (meeting->bci == BCI_WITHIN_INSTRUCTION)
        pair_fixed_slots(merger, scope->slots, MAX(scope->top, scope->top_before));
    for (scope = scope->caller; scope; scope = scope->caller)
        pair_fixed_slots(merger, scope->slots, scope->top);

    IrRef *tuple = new_tuple(merger);
    for (uint32_t slot = 0; slot < meeting->join->value_count && !merger->is_stale; slot++) {
        if (!meeting->values[slot])
            continue;
        for (uint32_t i = 0; i < merger->count; i++)
            tuple[i] = merger->edges[i]->values[slot];
        merge_tuple(merger, tuple, &meeting->values[slot]);
    }
}

// ---- Merging ----

static void merge_columns(Merger *merger)
{
    Builder *builder = merger->builder;
    Join join = *merger->meeting->join;
    join.value_count = merger->columns.count;
    for (uint32_t i = 0; i < merger->count; i++) {
        IrRef *values = arena_take(builder->arena, join.value_count * sizeof *values);
        for (uint32_t column = 0; column < join.value_count; column++)
            values[column] = merger->columns.items[column].inputs[i];
        merger->edges[i]->values = values;
    }
    IrRef *results = arena_copy(builder->arena, join.first->values, join.value_count * sizeof *results);
    join_merge(builder, &join, results);
    for (uint32_t column = 0; column < join.value_count; column++)
        *merger->columns.items[column].result = results[column];
}

static void merge_objects(Builder *builder, const Meeting *meeting)
{
    Merger merger = {.builder = builder,
                     .meeting = meeting,
                     .edges = arena_take(builder->arena, meeting->join->edge_count * sizeof(Edge *))};
    do
        pair_all(&merger);
    while (merger.is_stale);
    merge_columns(&merger);

    Binding *bindings = arena_take(builder->arena, merger.pairings.count * sizeof *bindings);
    for (uint32_t i = 0; i < merger.pairings.count; i++)
        bindings[i] = merger.pairings.items[i]->binding;
    builder->memory.objects = bindings_of(builder, bindings, merger.pairings.count);
}

static bool differs_in_objects(const Builder *builder, const Meeting *meeting)
{
    const Edge *first = meeting->join->first;
    for (const Edge *edge = first->next; edge; edge = edge->next) {
        if (edge->memory.objects != first->memory.objects)
            return true;
        for (uint32_t slot = 0; first->memory.objects && slot < meeting->join->value_count; slot++) {
            IrRef a = meeting->values[slot], b = edge->values[slot];
            if (a && a != b && (is_name(builder, a) || is_name(builder, b)))
                return true;
        }
    }
    return false;
}

void virtual_meet(Builder *builder, const Meeting *meeting)
{
    if (differs_in_objects(builder, meeting))
        merge_objects(builder, meeting);
    else
        join_merge(builder, meeting->join, meeting->values);
}

// Lets the slots hold real objects in place of their names, and now and then forgets dead objects.
void virtual_tidy_frame(Builder *builder)
{
    const Bindings *bindings = builder->memory.objects;
    if (!bindings)
        return;
    for (IrRef *slot = builder->scope->slots; slot < builder->scope->top; slot++)
        *slot = resolve(builder, *slot);
    if (bindings->count > TIDY_BINDING_COUNT) {
        reach_from_frames(builder);
        builder->memory.objects =
            bindings_of(builder, builder->virtuals->reached.items, builder->virtuals->reached.count);
    }
}
