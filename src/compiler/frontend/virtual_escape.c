// Making virtual objects real, and describing those that stay virtual in frame states.
//
// An object becomes real together with all that it refers to. Those come first, so that each object is
// filled right after its allocation, without barriers; only a field that closes a cycle has to wait.
// The bindings change at the very end. An allocation that deoptimizes thus rebuilds the whole group
// anew, and nobody has seen the objects that were made so far.
#include "compiler/frontend/virtual.h"

// ---- Making objects real ----

typedef struct Member {
    const Binding *binding;
    IrRef real; // None while the objects that it refers to are being made.
} Member;

typedef struct LateStore {
    const Binding *owner;
    Part part;
} LateStore;

typedef struct Group {
    Builder *builder;
    IrStateId state;
    const char *description;
    VECTOR(Member) members;
    VECTOR(LateStore) late_stores;
} Group;

static Member *find_member(const Group *group, IrRef name)
{
    VECTOR_EACH (member, group->members)
        if (member->binding->name == name)
            return member;
    return NULL;
}

static void end_case(Builder *builder, Join *cases, IrRef object)
{
    join_add(cases, edge_leave(builder), arena_copy(builder->arena, &object, sizeof object), 1);
}

// Ends the case in which the part is not zero, and returns whether others remain.
static bool split_off(Builder *builder, Join *cases, IrRef part, IrRef object)
{
    Fork fork = build_fork(builder, test_against_zero(builder, IF_NE, part), 0.5f, 0.5f);
    if (edge_resume(builder, fork.yes))
        end_case(builder, cases, object);
    return edge_resume(builder, fork.no);
}

static bool split_off_cached_box(Builder *builder, Join *cases, const Binding *box)
{
    IrRef index;
    Fork fork = build_fork(builder, box_cache_test(builder, box, &index), 0.5f, 0.5f);
    if (edge_resume(builder, fork.yes))
        end_case(
            builder, cases,
            build_load_element(builder, part_value(builder, box, PART_CACHE), index, TYPE_REF, TYPE_REF));
    return edge_resume(builder, fork.no);
}

// Goes on where the object is a fresh one. Returns false if it never is.
static bool enter_fresh_case(Builder *builder, Join *cases, const Binding *binding)
{
    const Part *absent = part_find(binding, PART_ABSENT), *other = part_find(binding, PART_OTHER);
    return (!absent || split_off(builder, cases, absent->value, build_object(builder, SYMBOL_NONE))) &&
           (!other || split_off(builder, cases, other->value, other->value)) &&
           (!part_find(binding, PART_CACHE) || split_off_cached_box(builder, cases, binding));
}

static IrRef join_cases(Builder *builder, Join *cases)
{
    IrRef object = cases->first->values[0];
    join_merge(builder, cases, &object);
    return object;
}

static IrRef build_filled(Group *group, const Binding *binding, const Part *parts)
{
    Builder *builder = group->builder;
    Allocation allocation = *allocation_of(builder, binding->name);
    if (allocation.text_shape)
        return build_real_text(builder, binding, group->state);
    IrRef class = build_symbol(builder, allocation.class);
    IrRef object = allocation.element == TYPE_VOID
                       ? build_allocation(builder, allocation.class, group->state)
                       : build_array_allocation(builder, class, allocation.element,
                                                build_int(builder, (int32_t)allocation.length), group->state);
    for (const Part *part = parts; part < parts + binding->part_count; part++)
        if (part_is_field(part->tag) && part->value && !is_zero(builder, part->value))
            build_part_store(builder, object, *part);
    return object;
}

// None for an object that is already under way.
static IrRef make_real(Group *group, IrRef value, IrRef holder)
{
    Builder *builder = group->builder;
    IrRef name = resolve(builder, value);
    if (!is_name(builder, name))
        return name;
    const Member *member = find_member(group, name);
    if (member)
        return member->real;
    const Binding *binding = binding_in(builder, builder->memory.objects, name);
    uint32_t index = group->members.count;
    VECTOR_PUSH(builder->arena, group->members, (Member){binding, IR_NONE});
    virtual_note_escape(builder, name, holder, group->description);

    Part *parts = arena_take(builder->arena, binding->part_count * sizeof *parts);
    for (uint32_t i = 0; i < binding->part_count; i++) {
        parts[i] = binding->parts[i];
        parts[i].value = make_real(group, parts[i].value, name);
        if (!parts[i].value)
            VECTOR_PUSH(builder->arena, group->late_stores, (LateStore){binding, binding->parts[i]});
    }

    bool is_present = is_zero(builder, infer_part(builder, binding, PART_ABSENT));
    Join cases = {0};
    if (enter_fresh_case(builder, &cases, binding))
        end_case(builder, &cases, build_filled(group, binding, parts));
    IrRef real = join_cases(builder, &cases);
    refine_class(builder, real, allocation_of(builder, name)->class, true);
    if (is_present)
        refine_non_null(builder, real);
    return group->members.items[index].real = real;
}

static void close_cycle(Group *group, LateStore store)
{
    Builder *builder = group->builder;
    IrRef owner = find_member(group, store.owner->name)->real;
    store.part.value = find_member(group, store.part.value)->real;
    Join cases = {0};
    if (enter_fresh_case(builder, &cases, store.owner)) {
        build_part_store(builder, owner, store.part);
        end_case(builder, &cases, owner);
    }
    join_cases(builder, &cases);
}

// A real object keeps the count of the locks that it has yet to take, for a deoptimization in between.
static void bind_real(Builder *builder, Member member)
{
    const Part *locks = part_find(member.binding, PART_LOCKS);
    binding_set(builder, (Binding){member.binding->name, member.real, locks != NULL, locks});
}

static void take_elided_locks(Group *group, Member member)
{
    Builder *builder = group->builder;
    for (int64_t left = node_of(builder, part_value(builder, member.binding, PART_LOCKS))->immediate;
         left-- > 0;) {
        Part locks = {.tag = PART_LOCKS, .value = build_int(builder, (int32_t)left)};
        binding_set(builder,
                    binding_with_part(builder, (Binding){member.binding->name, member.real, 0, NULL}, locks));
        build_node(builder, (IrNode){.op = IR_LOCK, .state = group->state}, OPERANDS(member.real));
    }
}

// A constructor may write a final field many times. Nothing is known of the real one behind a mixed object.
static bool may_be_under_construction(Builder *builder, Member member)
{
    for (const Scope *scope = builder->scope; scope->call; scope = scope->caller)
        if (scope->description->info->name == NAME("<init>") &&
            scope->call->arguments[0] == member.binding->name)
            return true;
    return part_find(member.binding, PART_OTHER);
}

static void remember_fields(Builder *builder, Member member)
{
    if (allocation_of(builder, member.binding->name)->text_shape)
        return;
    bool is_finished = !may_be_under_construction(builder, member);
    for (uint32_t i = 0; i < member.binding->part_count; i++) {
        Part part = member.binding->parts[i];
        part.value = resolve(builder, part.value);
        part.is_constant &= is_finished;
        if (part_is_field(part.tag))
            memory_remember_part(builder, member.real, part);
    }
}

IrRef build_real_at(Builder *builder, IrRef value, IrStateId state, const char *cause)
{
    if (!is_virtual(builder, value))
        return resolve(builder, value);
    Group group = {.builder = builder, .state = state};
    if (builder->compilation->wants_remarks)
        group.description = virtual_describe_escape(builder, state, cause);
    IrRef real = make_real(&group, value, IR_NONE);
    VECTOR_EACH (store, group.late_stores)
        close_cycle(&group, *store);

    // The stores have come down past fences of constructors, volatile fields and locks.
    build_fence(builder, FENCE_PUBLISH);
    VECTOR_EACH (member, group.members)
        bind_real(builder, *member);
    VECTOR_EACH (member, group.members) {
        take_elided_locks(&group, *member);
        remember_fields(builder, *member);
    }
    return real;
}

// ---- Frame states ----

static void add_part(Builder *builder, uint32_t tag, IrRef value)
{
    VECTOR_PUSH(builder->arena, builder->graph->state_values, (IrStateValue){tag, value});
}

static void describe_object(Builder *builder, const Binding *binding)
{
    const Allocation *allocation = allocation_of(builder, binding->name);
    add_part(builder, PART_NAME, binding->name);
    if (binding->real)
        add_part(builder, PART_OTHER, binding->real);
    else
        add_part(builder, PART_CLASS, build_symbol(builder, allocation->class));
    if (!binding->real && allocation->length)
        add_part(builder, PART_LENGTH, build_int(builder, (int32_t)allocation->length));
    bool is_text = !binding->real && allocation->text_shape;
    if (is_text)
        add_part(builder, PART_TEXT, build_int(builder, 1));
    bool needs_zeros = is_text || part_find(binding, PART_CACHE);
    for (const Part *part = binding->parts; part < binding->parts + binding->part_count; part++)
        if (needs_zeros || !is_zero(builder, part->value))
            add_part(builder, part->tag, part->value);
}

// Frames are shared by many nodes, while what their objects hold changes from one to the next.
static IrStateId state_with_objects(Builder *builder, IrStateId frames)
{
    IrGraph *graph = builder->graph;
    reach_start(builder);
    for (IrStateId id = frames; id; id = graph->states.items[id].outer) {
        const IrState *frame = &graph->states.items[id];
        for (uint32_t i = 0; i < frame->value_count; i++)
            reach(builder, graph->state_values.items[frame->values + i].value);
    }
    if (!builder->virtuals->reached.count)
        return frames;

    IrState state = graph->states.items[frames];
    state.outer = frames;
    state.holds_objects = true;
    state.stack_depth = 0;
    state.values = graph->state_values.count;
    VECTOR_EACH (binding, builder->virtuals->reached)
        describe_object(builder, binding);
    state.value_count = graph->state_values.count - state.values;
    VECTOR_PUSH(builder->arena, graph->states, state);
    return graph->states.count - 1;
}

const IrRef *virtual_prepare_node(Builder *builder, IrNode *node, const IrRef *operands, uint32_t count)
{
    IrRef *reals = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_name(builder, operands[i]))
            continue;
        if (!reals)
            reals = arena_copy(builder->arena, operands, count * sizeof *operands);
        reals[i] = build_real(builder, operands[i]);
    }

    Virtuals *virtuals = builder->virtuals;
    if (node->state && builder->memory.objects) {
        if (virtuals->last_state.frames != node->state ||
            virtuals->last_state.bindings != builder->memory.objects)
            virtuals->last_state.whole = state_with_objects(builder, node->state);
        virtuals->last_state.frames = node->state;
        virtuals->last_state.bindings = builder->memory.objects;
        node->state = virtuals->last_state.whole;
    }
    return reals ? reals : operands;
}
