// Virtual objects on one path: their bindings, and the operations that leave them virtual.
//
// Where paths have met, a name may stand for a fresh object on some of them only. PART_ABSENT then tells
// whether it is null instead, and PART_OTHER holds the real object that it may be. The parts of such a
// mixed object are final fields, and are right whichever it is; it takes no stores and no locks.
// A box from valueOf is mixed in the same sense, since its value decides whether it is the cached one.
#include "compiler/frontend/virtual.h"
#include "heap/object.h"

// Larger objects would crowd out other values, and each store copies the path's bindings.
enum { INSTANCE_SIZE_LIMIT = 256, ARRAY_LENGTH_LIMIT = 32, BINDING_LIMIT = 128 };

// ---- Bindings ----

const Binding *binding_in(const Builder *builder, const Bindings *bindings, IrRef name)
{
    static const Binding lost;
    for (uint32_t i = bindings ? bindings->count : 0; i-- > 0;)
        if (bindings->items[i].name == name)
            return &bindings->items[i];
    ASSERT(false);
    builder->compilation->failure = "an object is used after it was thought dead";
    return &lost;
}

IrRef resolve_in(const Builder *builder, const Bindings *bindings, IrRef value)
{
    IrRef real = is_name(builder, value) ? binding_in(builder, bindings, value)->real : IR_NONE;
    return real ? real : value;
}

// With room for one more.
static Bindings *copy_bindings(Builder *builder, const Binding *items, uint32_t count)
{
    Bindings *bindings = arena_take(builder->arena, sizeof *bindings + (count + 1) * sizeof *items);
    bindings->count = count;
    for (uint32_t i = 0; i < count; i++)
        bindings->items[i] = items[i];
    return bindings;
}

const Bindings *bindings_of(Builder *builder, const Binding *items, uint32_t count)
{
    return count ? copy_bindings(builder, items, count) : NULL;
}

void binding_set(Builder *builder, Binding binding)
{
    const Bindings *old = builder->memory.objects;
    Bindings *bindings = copy_bindings(builder, old ? old->items : NULL, old ? old->count : 0);
    uint32_t index = 0;
    while (index < bindings->count && bindings->items[index].name != binding.name)
        index++;
    bindings->items[index] = binding;
    bindings->count += index == bindings->count;
    builder->memory.objects = bindings;
}

// NULL unless the value is virtual.
static const Binding *virtual_binding(const Builder *builder, IrRef value)
{
    const Binding *binding =
        is_name(builder, value) ? binding_in(builder, builder->memory.objects, value) : NULL;
    return binding && !binding->real ? binding : NULL;
}

// ---- Parts ----

const Part *part_find(const Binding *binding, uint32_t tag)
{
    for (uint32_t i = 0; i < binding->part_count; i++)
        if (binding->parts[i].tag == tag)
            return &binding->parts[i];
    return NULL;
}

static IrRef zero_of_part(Builder *builder, uint32_t tag)
{
    return build_constant(builder, kind_of_type(part_type(tag)), 0);
}

IrRef part_value(Builder *builder, const Binding *binding, uint32_t tag)
{
    const Part *part = part_find(binding, tag);
    return part ? part->value : zero_of_part(builder, tag);
}

IrRef infer_part(Builder *builder, const Binding *binding, uint32_t tag)
{
    IrRef value = part_value(builder, binding, tag);
    if (tag != PART_ABSENT && tag != PART_OTHER)
        return value;
    Test test = test_against_zero(builder, IF_EQ, value);
    return infer_test(builder, &test) == ALWAYS ? zero_of_part(builder, tag) : value;
}

Binding binding_with_part(Builder *builder, Binding binding, Part part)
{
    Part *parts = arena_take(builder->arena, (binding.part_count + 1) * sizeof *parts);
    uint32_t from = 0, count = 0;
    while (from < binding.part_count && binding.parts[from].tag < part.tag)
        parts[count++] = binding.parts[from++];
    from += from < binding.part_count && binding.parts[from].tag == part.tag;
    if (part_is_field(part.tag) || !is_zero(builder, part.value))
        parts[count++] = part;
    while (from < binding.part_count)
        parts[count++] = binding.parts[from++];
    return (Binding){binding.name, binding.real, count, parts};
}

bool has_only_final_fields(const Binding *binding)
{
    for (const Part *part = binding->parts; part < binding->parts + binding->part_count; part++)
        if (part->tag == PART_LOCKS || (part_is_field(part->tag) && !part->is_final))
            return false;
    return true;
}

// ---- Reachability ----

void reach_start(Builder *builder)
{
    builder->virtuals->visit++;
    builder->virtuals->reached.count = 0;
}

void reach(Builder *builder, IrRef value)
{
    Virtuals *virtuals = builder->virtuals;
    if (!is_name(builder, value) || allocation_of(builder, value)->visit == virtuals->visit)
        return;
    allocation_of(builder, value)->visit = virtuals->visit;
    const Binding *binding = binding_in(builder, builder->memory.objects, value);
    VECTOR_PUSH(builder->arena, virtuals->reached, *binding);
    for (uint32_t i = 0; i < binding->part_count; i++)
        reach(builder, binding->parts[i].value);
}

void reach_from_frames(Builder *builder)
{
    reach_start(builder);
    for (const Scope *scope = builder->scope; scope; scope = scope->caller)
        for (const IrRef *slot = scope->slots; slot < scope->top; slot++)
            reach(builder, *slot);
}

// ---- Making ----

IrRef name_add(Builder *builder, Allocation allocation, bool is_non_null)
{
    Virtuals *virtuals = builder->virtuals;
    IrNode node = {.op = IR_VIRTUAL, .kind = KIND_REF, .immediate = virtuals->allocations.count};
    VECTOR_PUSH(builder->arena, virtuals->allocations, allocation);
    Type type = type_exactly(allocation.class);
    type.is_non_null = is_non_null;
    builder->has_virtuals = true;
    return with_type(builder, build_detached(builder, node, NO_OPERANDS), type);
}

bool are_alike(const Builder *builder, IrRef name, IrRef other)
{
    const Allocation *a = allocation_of(builder, name), *b = allocation_of(builder, other);
    return a->class == b->class && a->length == b->length && a->text_shape == b->text_shape;
}

// NULL if there is none.
static const char *objection_to_virtual(const Builder *builder, const ClassDescription *class, IrRef length)
{
    if (class->has_finalizer)
        return "it has a finalizer";
    if (class->is_watched)
        return "the VM watches objects of its class";
    if (length) {
        Type range = infer_type(builder, length);
        if (range.min != range.max || range.min < 0)
            return "its length is not a constant";
        if (range.min > ARRAY_LENGTH_LIMIT)
            return "it has more than 32 elements";
    } else if (class->instance_size > INSTANCE_SIZE_LIMIT) {
        return "it is larger than 256 bytes";
    }
    const Bindings *bindings = builder->memory.objects;
    return bindings && bindings->count >= BINDING_LIMIT ? "too many other objects are in use" : NULL;
}

IrRef virtual_new(Builder *builder, SymbolId class, IrRef length)
{
    if (!builder->virtuals || current_frequency(builder) == 0)
        return IR_NONE;
    const ClassDescription *description = oracle_class(builder->oracle, class);
    const char *objection = objection_to_virtual(builder, description, length);
    if (objection) {
        virtual_remark_kept_real(builder, class, objection);
        return IR_NONE;
    }
    uint32_t count = length ? (uint32_t)infer_type(builder, length).min : 0;
    Allocation allocation = {
        .class = class,
        .element = description->element_type,
        .length = count,
        .key = key_mix(key_mix(builder->scope->key, builder->scope->bci), (uint64_t)class << 32 | count),
        .position = builder->compilation->wants_remarks ? allocation_position(builder) : 0,
        .frequency = current_frequency(builder),
    };
    IrRef name = name_add(builder, allocation, true);
    binding_set(builder, (Binding){.name = name});
    return name;
}

Part box_cache_part(Builder *builder, SymbolId cache)
{
    IrRef array = build_object(builder, cache);
    builder->types.items[array].type.is_stable = true;
    return (Part){.tag = PART_CACHE, .value = array};
}

IrRef virtual_box(Builder *builder, SymbolId class, BasicType type, IrRef value)
{
    Answer cache = oracle_ask(builder->oracle, ASK_BOX_CACHE, class, type);
    IrRef box = cache.is_known ? virtual_new(builder, class, IR_NONE) : IR_NONE;
    if (!box)
        return IR_NONE;
    FieldFacts field = {.bits = (uint32_t)cache.number};
    Part parts[] = {box_cache_part(builder, cache.symbol),
                    field_part(class, field, build_narrow(builder, value, type))};
    binding_set(builder,
                (Binding){box, IR_NONE, COUNT_OF(parts), arena_copy(builder->arena, parts, sizeof parts)});
    return box;
}

Test box_cache_test(Builder *builder, const Binding *box, IrRef *index)
{
    const Part *field = &box->parts[box->part_count - 1];
    IrRef offset = build_with_constant(builder, IR_SUB, field->value, box_cache_start(part_type(field->tag)));
    IrRef length = build_length(builder, part_value(builder, box, PART_CACHE));
    *index = build_convert(builder, offset, KIND_INT);
    return (Test){offset, build_convert(builder, length, node_of(builder, offset)->kind), IF_BELOW, false};
}

// ---- Access ----

static bool may_be_shared(const Binding *binding)
{
    return part_find(binding, PART_OTHER) || part_find(binding, PART_CACHE);
}

IrRef virtual_load(Builder *builder, IrRef object, uint32_t tag)
{
    const Binding *binding = virtual_binding(builder, object);
    if (!binding || !tag || (!part_find(binding, tag) && may_be_shared(binding)))
        return IR_NONE;
    return resolve(builder, part_value(builder, binding, tag));
}

bool virtual_store(Builder *builder, IrRef object, Part part)
{
    const Binding *binding = virtual_binding(builder, object);
    if (!binding || !part.tag || may_be_shared(binding))
        return false;
    part.value = resolve(builder, build_narrow(builder, part.value, part_type(part.tag)));
    binding_set(builder, binding_with_part(builder, *binding, part));
    return true;
}

uint32_t virtual_element_tag(const Builder *builder, IrRef array, IrRef index, BasicType access)
{
    if (!is_name(builder, array) || allocation_of(builder, array)->text_shape)
        return 0;
    const Allocation *allocation = allocation_of(builder, array);
    BasicType element = allocation->element == TYPE_BOOLEAN ? TYPE_BYTE : allocation->element;
    Type range = infer_type(builder, index);
    if (access != element || range.min != range.max || (uint32_t)range.min >= allocation->length)
        return 0;
    return part_tag(ARRAY_ELEMENTS_OFFSET + ((uint32_t)range.min << type_size_log2(access)), access);
}

bool virtual_can_lock(const Builder *builder, IrRef object)
{
    const Binding *binding = virtual_binding(builder, object);
    return binding && !may_be_shared(binding) && is_enabled(builder->compilation, PASS_LOCK);
}

bool virtual_count_lock(Builder *builder, IrRef object, int change)
{
    if (!virtual_can_lock(builder, object))
        return false;
    const Binding *binding = virtual_binding(builder, object);
    int32_t count = (int32_t)node_of(builder, part_value(builder, binding, PART_LOCKS))->immediate + change;
    if (count < 0)
        return false;
    Part locks = {.tag = PART_LOCKS, .value = build_int(builder, count)};
    binding_set(builder, binding_with_part(builder, *binding, locks));
    return true;
}

// ---- Identity ----

// A reference is either a fresh object, which equals no other name and nothing real, or else `object`.
typedef struct Identity {
    IrRef is_fresh, object;
} Identity;

static Identity build_identity(Builder *builder, IrRef value)
{
    const Binding *binding = virtual_binding(builder, value);
    IrRef zero = build_int(builder, 0), null = build_object(builder, SYMBOL_NONE);
    if (!binding)
        return (Identity){zero, value};

    IrRef object = part_value(builder, binding, PART_OTHER);
    const Part *cache = part_find(binding, PART_CACHE);
    if (cache) {
        IrRef index;
        Test is_cached = box_cache_test(builder, binding, &index);
        index = build_select(builder, is_cached, index, zero);
        IrRef cached = build_load_element(builder, cache->value, index, TYPE_REF, TYPE_REF);
        object = build_select(builder, test_against_zero(builder, IF_NE, object), object,
                              build_select(builder, is_cached, cached, null));
    }
    Test is_absent = test_against_zero(builder, IF_NE, part_value(builder, binding, PART_ABSENT));
    IrRef is_fresh = build_test(builder, test_against_zero(builder, IF_EQ, object));
    return (Identity){build_select(builder, is_absent, zero, is_fresh),
                      build_select(builder, is_absent, null, object)};
}

static IrRef build_are_same(Builder *builder, IrRef name, IrRef other)
{
    if (other == name)
        return build_int(builder, 1);
    if (is_constant(builder, other))
        return part_value(builder, virtual_binding(builder, name), PART_ABSENT);
    if (infer_type(builder, name).is_non_null &&
        infer_instance(builder, other, allocation_of(builder, name)->class) == NEVER)
        return build_int(builder, 0);
    Identity a = build_identity(builder, name), b = build_identity(builder, other);
    Test is_fresh = test_against_zero(builder, IF_NE, build_binary(builder, IR_OR, a.is_fresh, b.is_fresh));
    IrRef are_equal = build_test(builder, (Test){a.object, b.object, IF_EQ, false});
    return build_select(builder, is_fresh, build_int(builder, 0), are_equal);
}

void virtual_rewrite_test(Builder *builder, Test *test)
{
    IrRef left = test->left = resolve(builder, test->left),
          right = test->right = resolve(builder, test->right);
    if (!is_name(builder, left) && !is_name(builder, right))
        return;
    IrRef are_same =
        is_name(builder, left) ? build_are_same(builder, left, right) : build_are_same(builder, right, left);
    *test = test_against_zero(builder, condition_negate(test->condition), are_same);
}
