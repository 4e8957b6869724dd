// Virtual objects and loops.
//
// A loop's header is built before its body, so it guesses: each object stays virtual, and each field keeps
// its value. The edges that lead back are then matched against the header, object for object. A slot or a
// field may bring another object than it had, as long as the two are alike and the match is one to one.
// Whatever does not fit is a lesson: this field needs a phi, or that object must be real before the loop.
// The graph is then built again. No lesson is unlearned, so this ends, mostly after two attempts.
//
// A variable that starts real, or null, and is then given fresh objects is the one lesson that adds a guess:
// the header holds a mixed object in its place, as for `sum = ZERO; for (...) sum = sum.plus(x)`.
//
// A loop that walks over virtual objects, or over a virtual array, would make them real. So it is peeled,
// trip by trip, for as long as what they hold decides whether there is another. If that fails, the lesson
// is to leave the loop whole.
#include "compiler/frontend/virtual.h"

enum { PEELED_TRIP_LIMIT = 16, PEELED_NODE_LIMIT = 1500, WASTED_NODE_LIMIT = 400, ARRAY_SEARCH_DEPTH = 2 };

// A carried object that is allocated in a larger share of the trips is better off real.
#define CARRIED_ESCAPE_SHARE 0.5f

// About one loop, or one object in one loop.
typedef struct Lesson {
    const char *cause; // Why the object must be real, or the loop must stay whole. Else NULL.
    VECTOR(Part) varying;

    // Of a mixed object that is to be carried in place of a phi.
    bool is_carried;
    SymbolId class, cache;
} Lesson;

// The header of the loop is the scope's current block. `object` is the key of an allocation, or 0 for the
// loop.
static uint64_t lesson_key(const Builder *builder, uint64_t object)
{
    return key_mix(key_mix(builder->scope->key, builder->scope->block->start), object);
}

static uint64_t key_of(const Builder *builder, IrRef name)
{
    return name ? allocation_of(builder, name)->key : 0;
}

// Of the object that is carried in a part of the owner, or without one in a slot.
static uint64_t key_of_place(const Builder *builder, IrRef owner, uint32_t place)
{
    return key_mix(lesson_key(builder, key_of(builder, owner)), place);
}

static const Lesson *recall(const Builder *builder, uint64_t object)
{
    static const Lesson nothing;
    const Lesson *lesson = map_get(&builder->virtuals->lessons->by_key, lesson_key(builder, object));
    return lesson ? lesson : &nothing;
}

static Lesson *learn(Builder *builder, uint64_t object)
{
    Map *lessons = &builder->virtuals->lessons->by_key;
    uint64_t key = lesson_key(builder, object);
    if (!map_get(lessons, key))
        map_put(lessons, key, ARENA_NEW(builder->lasting, Lesson));
    builder->virtuals->has_failed = true;
    return map_get(lessons, key);
}

static bool may_guess(const Builder *builder)
{
    return !builder->scope->shape->is_irreducible && !builder->virtuals->lessons->is_cautious;
}

// ---- The header ----

// A phi for a part that a mixed object does not have would have no value to start with.
static bool can_vary(const Binding *binding, Part part)
{
    return part_find(binding, part.tag) || (part_is_field(part.tag) && !part_find(binding, PART_OTHER));
}

// Makes real what the lessons about the object call for.
static void apply_lessons(Builder *builder, IrRef name)
{
    const Lesson *lesson = recall(builder, key_of(builder, name));
    const char *cause = lesson->cause;
    if (builder->scope->shape->is_irreducible)
        cause = "in use in a loop with several entries";
    else if (builder->virtuals->lessons->is_cautious)
        cause = "in use across loops that took too long to analyze";
    if (cause) {
        build_real_at(builder, name, state_before(builder), cause);
        return;
    }
    VECTOR_EACH (part, lesson->varying) {
        const Binding *binding = binding_in(builder, builder->memory.objects, name);
        IrRef value = part_value(builder, binding, part->tag);
        if (is_virtual(builder, value))
            build_real_at(builder, value, state_before(builder), "replaced by other objects in the loop");
    }
}

static const Bindings *live_bindings(Builder *builder)
{
    reach_from_frames(builder);
    return bindings_of(builder, builder->virtuals->reached.items, builder->virtuals->reached.count);
}

// Makes sure, if need be by a guess, that the object is there and of the class.
static bool insist_on_class(Builder *builder, IrRef object, SymbolId class)
{
    const Scope *scope = builder->scope;
    bool is_sure = infer_type(builder, object).is_non_null && infer_class(builder, object).is_exact;
    if (infer_instance(builder, object, class) == NEVER ||
        (is_sure ? infer_class(builder, object).symbol != class
                 : oracle_has_failed(builder->oracle, scope->method, scope->bci, TRAP_ESCAPE)))
        return false;
    build_speculation(builder, test_against_zero(builder, IF_NE, object), TRAP_ESCAPE);
    build_speculation(builder,
                      (Test){build_class_of(builder, object), build_symbol(builder, class), IF_EQ, false},
                      TRAP_ESCAPE);
    return true;
}

// Returns the real value as a mixed object if a lesson asks for that, and else as it is.
static IrRef carry(Builder *builder, IrRef value, uint64_t key)
{
    const Lesson *lesson = recall(builder, key);
    if (!lesson->is_carried || lesson->cause || node_of(builder, value)->kind != KIND_REF ||
        is_name(builder, value))
        return value;
    bool is_null = is_constant(builder, value);
    Binding binding = {.part_count = lesson->varying.count, .parts = lesson->varying.items};
    if (!is_null && !(has_only_final_fields(&binding) && insist_on_class(builder, value, lesson->class)))
        return value;

    Allocation allocation = {.class = lesson->class,
                             .element = TYPE_VOID,
                             .key = key,
                             .frequency = current_frequency(builder),
                             .is_merged = true};
    binding = (Binding){.name = name_add(builder, allocation, !is_null)};
    VECTOR_EACH (varying, lesson->varying) {
        Part part = *varying;
        if (part.tag == PART_ABSENT)
            part.value = build_int(builder, is_null);
        else if (part.tag == PART_OTHER)
            part.value = value;
        else
            part.value =
                is_null ? part_value(builder, &binding, part.tag) : build_part_load(builder, value, part);
        binding = binding_with_part(builder, binding, part);
    }
    if (lesson->cache != SYMBOL_NONE)
        binding = binding_with_part(builder, binding, box_cache_part(builder, lesson->cache));
    binding_set(builder, binding);
    return binding.name;
}

static void carry_in_parts(Builder *builder, Binding binding)
{
    VECTOR_EACH (varying, recall(builder, key_of(builder, binding.name))->varying) {
        Part part = *varying;
        if (!part_is_field(part.tag) || !can_vary(&binding, part))
            continue;
        IrRef value = resolve(builder, part_value(builder, &binding, part.tag));
        part.value = carry(builder, value, key_of_place(builder, binding.name, part.tag));
        if (part.value != value)
            binding_set(builder, binding = binding_with_part(builder, binding, part));
    }
}

static void carry_objects(Builder *builder)
{
    const Bindings *live = builder->memory.objects;
    for (uint32_t i = 0; live && i < live->count; i++)
        if (!live->items[i].real)
            carry_in_parts(builder, live->items[i]);

    const Scope *scope = builder->scope;
    for (uint32_t local = 0; local < scope->description->info->max_locals; local++)
        if (set_has(scope->block->assigned, local))
            scope->slots[local] = carry(builder, scope->slots[local], key_of_place(builder, IR_NONE, local));
}

void virtual_enter_loop(Builder *builder)
{
    const Bindings *live = live_bindings(builder);
    for (uint32_t i = 0; live && i < live->count; i++)
        if (is_virtual(builder, live->items[i].name))
            apply_lessons(builder, live->items[i].name);
    virtual_tidy_frame(builder);
    builder->memory.objects = live_bindings(builder);
    scope_start_instruction(builder->scope, builder->scope->bci);
    if (may_guess(builder) && builder->virtuals->lessons->by_key.count)
        carry_objects(builder);
}

void virtual_open_loop(Builder *builder, BlockState *state)
{
    const Bindings *live = builder->memory.objects;
    for (uint32_t i = 0; live && i < live->count; i++) {
        Binding binding = live->items[i];
        const Lesson *lesson = recall(builder, key_of(builder, binding.name));
        if (binding.real || !lesson->varying.count)
            continue;
        VECTOR_EACH (varying, lesson->varying) {
            Part part = *varying;
            IrRef first = resolve(builder, part_value(builder, &binding, part.tag));
            if (!can_vary(&binding, part) || is_name(builder, first))
                continue;
            part.value = loop_add_phi(builder, state, first);
            binding = binding_with_part(builder, binding, part);
        }
        binding_set(builder, binding);
    }
    state->header_objects = builder->memory.objects;
}

// ---- The edges that lead back ----

typedef struct Match {
    IrRef held, brought; // By the header, and by the edge.
} Match;

typedef struct Matcher {
    Builder *builder;
    const BlockState *state;
    Meeting meeting;
    Edge *edge;
    VECTOR(Match) objects;
    VECTOR(Match) phis;
    bool is_stale;    // An object has been made real since this round began.
    bool is_learning; // No more will be.
} Matcher;

static void learn_to_make_real(Matcher *matcher, IrRef name, const char *cause)
{
    if (matcher->is_learning)
        learn(matcher->builder, key_of(matcher->builder, name))->cause =
            arena_format(matcher->builder->lasting, "%s", cause);
}

static void learn_to_vary(Matcher *matcher, const Binding *held, Part part)
{
    if (part.tag == PART_LOCKS || part.tag == PART_CACHE || !can_vary(held, part)) {
        learn_to_make_real(matcher, held->name, "merged with an object that is on the heap, in the loop");
    } else if (matcher->is_learning) {
        Lesson *lesson = learn(matcher->builder, key_of(matcher->builder, held->name));
        VECTOR_EACH (known, lesson->varying)
            if (known->tag == part.tag)
                return;
        VECTOR_PUSH(matcher->builder->lasting, lesson->varying, part);
    }
}

static bool refers_to(const Binding *binding, IrRef value)
{
    for (uint32_t i = 0; i < binding->part_count; i++)
        if (binding->parts[i].value == value)
            return true;
    return false;
}

// The loop has a virtual object for a phi. A chain that grows by one link a trip needs all of them.
static void learn_to_carry(Builder *builder, IrRef phi, const Binding *binding, uint64_t key)
{
    IrRef name = binding->name;
    bool starts_null = is_constant(builder, operand_of(builder, phi, 0));
    if (!may_guess(builder) || recall(builder, key)->is_carried ||
        allocation_of(builder, name)->element != TYPE_VOID || part_find(binding, PART_LOCKS) ||
        refers_to(binding, phi) ||
        (starts_null ? part_find(binding, PART_OTHER) != NULL : !has_only_final_fields(binding)))
        return;
    Lesson *lesson = learn(builder, key);
    lesson->is_carried = true;
    lesson->class = allocation_of(builder, name)->class;
    lesson->cache = symbol_in(builder, part_value(builder, binding, PART_CACHE), IR_OBJECT);
    VECTOR_PUSH(builder->lasting, lesson->varying, (Part){.tag = PART_ABSENT});
    VECTOR_PUSH(builder->lasting, lesson->varying, (Part){.tag = PART_OTHER});
    for (uint32_t i = 0; i < binding->part_count; i++)
        if (part_is_field(binding->parts[i].tag))
            VECTOR_PUSH(builder->lasting, lesson->varying, binding->parts[i]);
}

// `place` is the key for an object that would be carried there.
static bool match(Matcher *matcher, IrRef held, IrRef brought, uint64_t place);

static void match_parts(Matcher *matcher, const Binding *held, const Binding *brought)
{
    Builder *builder = matcher->builder;
    bool is_mixed = !is_zero(builder, infer_part(builder, brought, PART_OTHER));
    for (const Part *part = held->parts; part < held->parts + held->part_count; part++) {
        if (is_mixed && part_is_field(part->tag) && !part_find(brought, part->tag))
            learn_to_make_real(matcher, held->name, "merged with an object that is on the heap, in the loop");
        else if (!match(matcher, part->value, part_value(builder, brought, part->tag),
                        key_of_place(builder, held->name, part->tag)))
            learn_to_vary(matcher, held, *part);
    }
    for (const Part *part = brought->parts; part < brought->parts + brought->part_count; part++) {
        bool is_unknown = part_is_field(part->tag) && part_find(held, PART_OTHER);
        if (!part_find(held, part->tag) &&
            (is_unknown || !is_zero(builder, infer_part(builder, brought, part->tag))))
            learn_to_vary(matcher, held, *part);
    }
}

static bool match_objects(Matcher *matcher, IrRef held, IrRef brought)
{
    Builder *builder = matcher->builder;
    VECTOR_EACH (known, matcher->objects)
        if (known->held == held || known->brought == brought)
            return known->held == held && known->brought == brought;
    if (!are_alike(builder, held, brought))
        return false;
    VECTOR_PUSH(builder->arena, matcher->objects, (Match){held, brought});
    match_parts(matcher, binding_in(builder, matcher->state->header_objects, held),
                binding_in(builder, builder->memory.objects, brought));
    return true;
}

static bool match(Matcher *matcher, IrRef held, IrRef brought, uint64_t place)
{
    Builder *builder = matcher->builder;
    brought = resolve(builder, brought);
    if (loop_has_phi(builder, matcher->state, held)) {
        const Binding *offered = is_name(builder, brought)
                                     ? binding_in(builder, builder->memory.objects, brought)
                                     : map_get(&builder->virtuals->met_phis, held);
        if (offered && brought != held)
            learn_to_carry(builder, held, offered, place);
        if (is_name(builder, brought)) {
            build_real_on_edge(builder, &matcher->meeting, matcher->edge, brought,
                               "carried around a loop in a variable that also holds other objects");
            matcher->is_stale = true;
        }
        VECTOR_PUSH(builder->arena, matcher->phis, (Match){held, brought});
        return true;
    }
    held = resolve_in(builder, matcher->state->header_objects, held);
    if (is_name(builder, held) && is_name(builder, brought))
        return match_objects(matcher, held, brought);
    return held == brought;
}

static void match_slot(Matcher *matcher, IrRef held, IrRef brought, uint32_t slot)
{
    Builder *builder = matcher->builder;
    if (!held || (!is_name(builder, held) && !loop_has_phi(builder, matcher->state, held)) ||
        match(matcher, held, brought, key_of_place(builder, IR_NONE, slot)))
        return;
    const char *cause = allocation_of(builder, held)->cause;
    learn_to_make_real(matcher, held, cause ? cause : "replaced by other objects in the loop");
}

static void match_all(Matcher *matcher)
{
    matcher->is_stale = false;
    matcher->objects.count = matcher->phis.count = 0;
    for (const Scope *scope = matcher->builder->scope->caller; scope; scope = scope->caller)
        for (const IrRef *slot = scope->slots; slot < scope->top; slot++)
            match_slot(matcher, *slot, *slot, 0);
    for (uint32_t slot = 0; slot < matcher->meeting.join->value_count; slot++)
        match_slot(matcher, matcher->state->header_slots[slot], matcher->edge->values[slot], slot);
}

static void review_carried_objects(Builder *builder, const BlockState *state)
{
    float limit = CARRIED_ESCAPE_SHARE * ir_block(builder->graph, state->header)->frequency;
    for (uint32_t i = 0; state->header_objects && i < state->header_objects->count; i++) {
        const Allocation *allocation = allocation_of(builder, state->header_objects->items[i].name);
        if (allocation->escape_frequency > limit && recall(builder, allocation->key)->is_carried)
            learn(builder, allocation->key)->cause = "allocated in most trips of the loop";
    }
}

// Leaves the header's phis as its slots, and what each edge brings for them as that edge's values.
void virtual_close_loop(Builder *builder, BlockState *state)
{
    VECTOR(IrRef) phis = {0};
    IR_EACH_NODE (builder->graph, ref, state->header) {
        if (node_of(builder, ref)->op != IR_PHI)
            break;
        VECTOR_PUSH(builder->arena, phis, ref);
    }

    Matcher matcher = {.builder = builder,
                       .state = state,
                       .meeting = {&state->join, state->header_slots, builder->scope->block->start}};
    for (Edge *edge = state->join.first; edge; edge = edge->next) {
        edge_resume(builder, edge);
        matcher.edge = edge;
        matcher.is_learning = false;
        do
            match_all(&matcher);
        while (matcher.is_stale);
        matcher.is_learning = true;
        match_all(&matcher);

        IrRef *values = arena_take(builder->arena, phis.count * sizeof *values);
        for (uint32_t i = 0; i < phis.count; i++) {
            values[i] = phis.items[i];
            VECTOR_EACH (known, matcher.phis)
                values[i] = known->held == phis.items[i] ? known->brought : values[i];
        }
        edge->values = values;
    }
    review_carried_objects(builder, state);
    state->header_slots = phis.items;
    state->join.value_count = phis.count;
    builder->block = IR_NONE;
}

// ---- Peeling ----

typedef struct Peeling {
    const ShapeBlock *header;
    const ShapeBlock *stayed_at, *left_at; // Exits of this trip: one that folded away, and one that did not.
} Peeling;

static bool leads_to_array(const Builder *builder, IrRef value, int depth)
{
    if (!is_virtual(builder, value))
        return false;
    BasicType element = allocation_of(builder, value)->element;
    if (element != TYPE_VOID)
        return depth == 0 || element == TYPE_REF;
    const Binding *binding = binding_in(builder, builder->memory.objects, value);
    for (uint32_t i = 0; depth < ARRAY_SEARCH_DEPTH && i < binding->part_count; i++)
        if (leads_to_array(builder, binding->parts[i].value, depth + 1))
            return true;
    return false;
}

static bool is_worth_peeling(const Builder *builder)
{
    const Scope *scope = builder->scope;
    if (!may_guess(builder) || recall(builder, 0)->cause)
        return false;
    for (uint32_t local = 0; local < scope->description->info->max_locals; local++) {
        IrRef value = scope->slots[local];
        if (set_has(scope->block->assigned, local) ? is_virtual(builder, value)
                                                   : leads_to_array(builder, value, 0))
            return true;
    }
    return false;
}

void virtual_note_branch(Scope *scope, Verdict verdict)
{
    Peeling *peeling = scope->peeling;
    for (int side = 0; side < 2 && scope->block->loop == peeling->header; side++) {
        const ShapeBlock *target = scope->block->successors[side];
        if (shape_loop_contains(peeling->header, target) || target->ends_in_throw)
            continue;
        if (verdict != (side ? ALWAYS : NEVER))
            peeling->left_at = peeling->left_at ? peeling->left_at : scope->block;
        else if (!peeling->stayed_at)
            peeling->stayed_at = scope->block;
    }
}

// Returns the number of trips, or 0 if they are not known. It is then back at the header.
static uint32_t peel_trips(Builder *builder, ShapeBlock *header, uint32_t node_limit)
{
    for (uint32_t trips = 1;; trips++) {
        Peeling *peeling = builder->scope->peeling;
        *peeling = (Peeling){.header = header};
        if (!scope_build_trip(builder, header))
            return trips;
        bool is_counted = peeling->stayed_at && peeling->stayed_at != peeling->left_at;
        if (!is_counted || trips > PEELED_TRIP_LIMIT || builder->graph->nodes.count > node_limit)
            return 0;
    }
}

bool virtual_peel_loop(Builder *builder)
{
    if (!is_enabled(builder->compilation, PASS_UNROLL) || !is_worth_peeling(builder))
        return false;
    Scope *scope = builder->scope;
    ShapeBlock *header = scope->block;
    Peeling *outer = scope->peeling, peeling;
    uint32_t first_node = builder->graph->nodes.count;
    scope->peeling = &peeling;
    uint32_t trips = peel_trips(builder, header, first_node + PEELED_NODE_LIMIT);
    scope->peeling = outer;
    if (trips > 1)
        REMARK(builder->compilation, scope_position_at(builder, header->start), PASS_UNROLL, true, "loop",
               "it walks objects that are not on the heap, so its %u trips are known", trips - 1);
    if (trips)
        return true;

    // The rest of the graph can still teach, unless the wasted trips have eaten into the budget of inlining.
    learn(builder, 0)->cause = "its trips are not known";
    if (builder->graph->nodes.count - first_node <= WASTED_NODE_LIMIT)
        return false;
    builder->virtuals->is_abandoned = true;
    builder->block = IR_NONE;
    return true;
}
