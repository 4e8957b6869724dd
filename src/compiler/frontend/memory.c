// Fields and array elements: their checks, constants, and the removal of loads whose value is known.
//
// Each type of element is an alias class, and fields are hashed to the other classes. A load is
// numbered together with the version of its class, and a store leaves a memo for the load that would
// follow it. Calls, locks, acquiring fences and loop headers give every class a new version.
// A store is dead if another to the same place follows in its block, and nothing in between could see it.
#include "compiler/frontend/virtual.h"
#include "heap/object.h"

// When versions run out, all get this one, under which nothing is remembered.
enum { LAST_VERSION = UINT16_MAX };

enum { DEAD_STORE_DISTANCE = 48 }; // In nodes.

static uint16_t new_version(Builder *builder)
{
    builder->last_version += builder->last_version < LAST_VERSION;
    return (uint16_t)builder->last_version;
}

void memory_clobber(Builder *builder)
{
    uint16_t version = new_version(builder);
    for (unsigned alias = 0; alias < ALIAS_COUNT; alias++)
        builder->memory.versions[alias] = version;
    builder->memory.fresh = IR_NONE;
}

void memory_clobber_elements(Builder *builder)
{
    uint16_t version = new_version(builder);
    for (unsigned alias = 0; alias < ELEMENT_ALIAS_COUNT; alias++)
        builder->memory.versions[alias] = version;
}

void memory_merge(Builder *builder, const Memory *other)
{
    Memory merged = builder->memory;
    uint16_t version = new_version(builder);
    for (unsigned alias = 0; alias < ALIAS_COUNT; alias++)
        merged.versions[alias] =
            merged.versions[alias] == other->versions[alias] ? merged.versions[alias] : version;
    if (merged.fresh != other->fresh)
        merged.fresh = IR_NONE;
    builder->memory = merged;
}

void build_fence(Builder *builder, Fence fence)
{
    build_node(builder, (IrNode){.op = IR_FENCE, .detail = fence}, NO_OPERANDS);
    if (fence_orders_later_loads(fence))
        memory_clobber(builder);
}

void build_volatile_fence(Builder *builder, Fence fence)
{
    node_of(builder, ir_block(builder->graph, builder->block)->last)->flags |= IR_VOLATILE;
    build_fence(builder, fence);
}

// A field or an element.
typedef struct Location {
    IrOp load;
    BasicType type;
    uint8_t alias;
    IrRef object;
    uint32_t where; // An offset, or the value of an index.
    uint8_t flags;
} Location;

static Location field_location(IrRef object, SymbolId holder, FieldFacts field)
{
    unsigned hash = holder * 7 + (field.offset >> MIN(type_size_log2(field.type), 2));
    uint8_t alias = ELEMENT_ALIAS_COUNT + hash % (ALIAS_COUNT - ELEMENT_ALIAS_COUNT);
    return (Location){IR_LOAD, field.type, alias, object, field.offset, 0};
}

// Booleans are accessed as bytes, so their alias class is free for references.
static Location element_location(IrRef array, IrRef index, BasicType element, BasicType access)
{
    return (Location){IR_LOAD_ELEMENT, access, (element - TYPE_BOOLEAN) % ELEMENT_ALIAS_COUNT,
                      array,           index,  element == access ? 0 : IR_UNTYPED};
}

static Memo *location_memo(Builder *builder, Location location)
{
    uint16_t version = builder->memory.versions[location.alias];
    MemoKey key = {memo_tag(location.load, location.alias, location.type), location.object, location.where,
                   version};
    Memo *memo = memo_find(builder, key);
    if (version == LAST_VERSION || !is_enabled(builder->compilation, PASS_LOAD))
        memo->block = IR_NONE;
    return memo;
}

// The last load or store of the location, whatever has happened since.
static Memo *access_memo(Builder *builder, Location location, IrOp op)
{
    return memo_find(builder, (MemoKey){memo_tag(op, location.alias, location.type), location.object,
                                        location.where, UINT32_MAX});
}

static const char *name_of_accessed(const Builder *builder)
{
    const Scope *scope = builder->scope;
    Opcode opcode = scope->code[scope->bci];
    if (opcode < BC_GETSTATIC || opcode > BC_PUTFIELD)
        return opcode <= BC_SASTORE ? "the element" : "the value";
    return pool_member(&scope->description->file->pool, bytecode_pool_index(scope->code, scope->bci))
        .name->text;
}

// Those in the JDK's inlined code are many, and of no use to a program's author.
static void remark_load(Builder *builder, Location location)
{
    if (builder->scope->caller && builder->scope->description->is_boot)
        return;
    bool is_known = memo_holds(builder, location_memo(builder, location));
    Memo *earlier = access_memo(builder, location, IR_LOAD);
    if (is_known || (memo_holds(builder, earlier) && is_enabled(builder->compilation, PASS_LOAD)))
        REMARK_HERE(builder, PASS_LOAD, is_known, "load",
                    is_known
                        ? "%s is known from an earlier load or store"
                        : "%s is read again, since a call, a lock, a loop or a store may have changed it",
                    name_of_accessed(builder));
    memo_set(builder, earlier, IR_NONE);
}

static IrRef load(Builder *builder, Location location, Type type)
{
    if (builder->compilation->wants_remarks && is_full_effort(builder->compilation))
        remark_load(builder, location);
    Memo *memo = location_memo(builder, location);
    if (memo_holds(builder, memo))
        return memo->value;
    bool is_field = location.load == IR_LOAD;
    IrNode node = {.op = location.load,
                   .kind = kind_of_type(location.type),
                   .detail = location.type,
                   .flags = location.flags,
                   .immediate = is_field ? location.where : 0};
    IrRef value = build_node(builder, node, (IrRef[]){location.object, location.where}, is_field ? 1 : 2);
    return memo_set(builder, memo, with_type(builder, value, type));
}

static bool fits(const Builder *builder, IrRef value, BasicType type)
{
    if (kind_of_type(type) != KIND_INT)
        return true;
    Type known = infer_type(builder, value), room = type_of_basic(type);
    return known.min >= room.min && known.max <= room.max;
}

static void add_store(Builder *builder, Location location, IrRef value)
{
    IrNode node = {.detail = location.type, .flags = location.flags};
    if (location.type == TYPE_REF &&
        (is_constant(builder, value) || location.object == builder->memory.fresh))
        node.flags |= IR_NO_BARRIER;
    const IrNode *made = node_of(builder, value);
    if (made->op == IR_NARROW && location.type != TYPE_BOOLEAN &&
        type_size_log2(made->detail) >= type_size_log2(location.type))
        value = operand_of(builder, value, 0); // The store truncates it anyway.
    if (location.load == IR_LOAD) {
        node.op = IR_STORE;
        node.immediate = location.where;
        build_node(builder, node, OPERANDS(location.object, value));
    } else {
        node.op = IR_STORE_ELEMENT;
        build_node(builder, node, OPERANDS(location.object, location.where, value));
    }
}

static bool may_see(const IrNode *node, const IrNode *store)
{
    if (node->op == IR_STORE || node->op == IR_STORE_ELEMENT)
        return false;
    if ((node->op != IR_LOAD && node->op != IR_LOAD_ELEMENT) || ((node->flags | store->flags) & IR_UNTYPED))
        return ir_has(node, OP_READS | OP_EFFECT);
    return node->detail == store->detail && node->immediate == store->immediate;
}

// The block's last node is a store to the location.
static void remove_overwritten_store(Builder *builder, Location location)
{
    Memo *memo = access_memo(builder, location, IR_STORE);
    IrRef earlier = memo->block == builder->block ? memo->value : IR_NONE;
    IrRef later = memo_set(builder, memo, ir_block(builder->graph, builder->block)->last);
    if (!earlier || later - earlier > DEAD_STORE_DISTANCE)
        return;
    for (IrRef ref = earlier; ref != later; ref = node_of(builder, ref)->next)
        if (may_see(node_of(builder, ref), node_of(builder, earlier)))
            return;
    ir_erase(node_of(builder, earlier));
    REMARK_HERE(builder, PASS_LOAD, true, "store",
                "this one overwrites %s before anything could see the last", name_of_accessed(builder));
}

// Both the object and the value are real.
static void store(Builder *builder, Location location, IrRef value)
{
    add_store(builder, location, value);
    if (is_full_effort(builder->compilation) && is_enabled(builder->compilation, PASS_LOAD))
        remove_overwritten_store(builder, location);
    builder->memory.versions[location.alias] = new_version(builder);
    if (fits(builder, value, location.type))
        memo_set(builder, location_memo(builder, location), value);
}

IrRef build_plain_load(Builder *builder, IrRef object, uint32_t offset, BasicType type)
{
    IrNode node = {
        .op = IR_LOAD, .kind = kind_of_type(type), .detail = type, .flags = IR_UNTYPED, .immediate = offset};
    return with_type(builder, build_node(builder, node, OPERANDS(object)), type_of_basic(type));
}

// ---- Constants ----

// The value that a constant object holds now, or none.
static IrRef fold_content(Builder *builder, SymbolId object, Content content)
{
    bool is_reference = content.type == TYPE_REF;
    Answer answer = oracle_ask(builder->oracle, is_reference ? ASK_CONTENT_OBJECT : ASK_CONTENT_BITS, object,
                               content.bits);
    if (!answer.is_known)
        return IR_NONE;
    return is_reference ? build_object(builder, answer.symbol)
                        : build_constant(builder, kind_of_type(content.type), (int64_t)answer.number);
}

static void mark_stable(Builder *builder, IrRef value)
{
    if (node_of(builder, value)->op == IR_OBJECT)
        builder->types.items[value].type.is_stable = true;
}

static IrRef fold_field(Builder *builder, IrRef object, SymbolId holder, FieldFacts field, bool is_static)
{
    SymbolId symbol = symbol_in(builder, object, IR_OBJECT);
    if (symbol == SYMBOL_NONE)
        return IR_NONE;
    if (!field.is_constant && !field.is_stable)
        return IR_NONE;
    if (is_static ? !ask_whether(builder, ASK_INITIALIZED, holder, 0)
                  : infer_instance(builder, object, holder) != ALWAYS)
        return IR_NONE;
    Content content = {.offset = field.offset, .type = field.type, .unless_zero = !field.is_constant};
    IrRef value = fold_content(builder, symbol, content);
    if (field.is_stable)
        mark_stable(builder, value);
    return value;
}

static IrRef fold_element(Builder *builder, IrRef array, IrRef index, BasicType type)
{
    if (!builder->types.items[array].type.is_stable || !is_constant(builder, index))
        return IR_NONE;
    SymbolId symbol = symbol_in(builder, array, IR_OBJECT), class = infer_class(builder, array).symbol;
    uint64_t at = (uint64_t)node_of(builder, index)->immediate;
    if (oracle_class(builder->oracle, class)->element_type != type ||
        at >= oracle_ask(builder->oracle, ASK_LENGTH, symbol, 0).number)
        return IR_NONE;
    uint64_t offset = ARRAY_ELEMENTS_OFFSET + (at << type_size_log2(type));
    Content content = {.offset = (uint32_t)offset, .type = type, .unless_zero = true};
    IrRef value = content.offset == offset ? fold_content(builder, symbol, content) : IR_NONE;
    if (value && type == TYPE_REF &&
        oracle_class(builder->oracle, ask_symbol(builder, ASK_ELEMENT_CLASS, class, 0))->element_type !=
            TYPE_VOID)
        mark_stable(builder, value);
    return value;
}

// ---- Parts of objects that were virtual ----

Part field_part(SymbolId holder, FieldFacts field, IrRef value)
{
    return (Part){part_tag(field.offset, field.type), value, field_location(IR_NONE, holder, field).alias,
                  field.is_final, field.is_constant};
}

static Location part_location(Builder *builder, IrRef object, Part part)
{
    BasicType type = part_type(part.tag);
    uint32_t offset = part_offset(part.tag);
    if (part.alias >= ELEMENT_ALIAS_COUNT)
        return (Location){IR_LOAD, type, part.alias, object, offset, 0};
    IrRef index = build_int(builder, (int32_t)((offset - ARRAY_ELEMENTS_OFFSET) >> type_size_log2(type)));
    return element_location(object, index, type, type);
}

// What a field that never changes held when its object became real, it holds after any call.
static Memo *lasting_memo(Builder *builder, IrRef object, uint32_t tag)
{
    return memo_find(builder, (MemoKey){memo_tag(IR_VIRTUAL, 0, 0), object, tag, 0});
}

// Libraries make a string without a copy by writing the fields of a new one through Unsafe or reflection.
static bool is_rewritten_when_new(const Builder *builder, SymbolId class)
{
    return strcmp(oracle_symbol_name(builder->oracle, class), "java.lang.String") == 0;
}

IrRef build_part_load(Builder *builder, IrRef object, Part part)
{
    BasicType type = part_type(part.tag);
    SymbolId symbol = symbol_in(builder, object, IR_OBJECT);
    IrRef value =
        symbol != SYMBOL_NONE && part.is_constant
            ? fold_content(builder, symbol, (Content){.offset = part_offset(part.tag), .type = type})
            : IR_NONE;
    return value ? value : load(builder, part_location(builder, object, part), type_of_basic(type));
}

// No load that was made before can be of this object, so the version stays.
void build_part_store(Builder *builder, IrRef fresh_object, Part part)
{
    add_store(builder, part_location(builder, fresh_object, part), part.value);
}

void memory_remember_part(Builder *builder, IrRef object, Part part)
{
    memo_set(builder, location_memo(builder, part_location(builder, object, part)), part.value);
    if (part.is_constant)
        memo_set(builder, lasting_memo(builder, object, part.tag), part.value);
}

// A value that comes through a phi may have lost the class that its place declares.
static IrRef load_virtually(Builder *builder, IrRef object, uint32_t tag, Type declared)
{
    IrRef value = virtual_load(builder, object, tag);
    if (value && part_type(tag) == TYPE_REF)
        refine_declared(builder, value, declared);
    return value;
}

// ---- Fields ----

// Gives a constant in place of a loaded value, behind a guard, if that is worth it.
static IrRef guess_field(Builder *builder, IrRef object, FieldFacts field, IrRef value)
{
    SymbolId symbol = symbol_in(builder, object, IR_OBJECT);
    if (symbol == SYMBOL_NONE || !may_speculate(builder, TRAP_VALUE_GUESS))
        return value;
    IrRef now = fold_content(builder, symbol, (Content){.offset = field.offset, .type = field.type});
    if (now)
        build_speculation(builder, (Test){value, now, IF_EQ, false}, TRAP_VALUE_GUESS);
    return now ? now : value;
}

IrRef build_get_field(Builder *builder, IrRef object, SymbolId holder, FieldFacts field, bool is_static,
                      Type type)
{
    IrRef value = fold_field(builder, object, holder, field, is_static);
    if (value)
        return value;
    if (builder->has_virtuals && !is_static) {
        uint32_t tag = part_tag(field.offset, field.type);
        value = load_virtually(builder, object, tag, type);
        if (value)
            return value;
        object = build_real(builder, object);
        const Memo *lasting = field.is_constant ? lasting_memo(builder, object, tag) : NULL;
        if (lasting && memo_holds(builder, lasting) && !is_rewritten_when_new(builder, holder))
            return lasting->value;
    }
    if (field.is_settled)
        return guess_field(builder, object, field,
                           load(builder, field_location(object, holder, field), type));
    if (!field.is_volatile)
        return load(builder, field_location(object, holder, field), type);
    value = with_type(builder, build_plain_load(builder, object, field.offset, field.type), type);
    build_volatile_fence(builder, FENCE_ACQUIRE);
    return value;
}

static IrRef reinterpret(Builder *builder, IrRef value, Kind kind)
{
    return build_numbered(builder, (IrNode){.op = IR_REINTERPRET, .kind = kind}, value, IR_NONE);
}

// IR_SELECT takes no floating values.
static IrRef select_any(Builder *builder, Test test, IrRef if_true, IrRef if_false)
{
    Kind kind = node_of(builder, if_true)->kind, bits = kind_is_wide(kind) ? KIND_LONG : KIND_INT;
    if (!kind_is_floating(kind))
        return build_select(builder, test, if_true, if_false);
    if_true = reinterpret(builder, if_true, bits);
    if_false = reinterpret(builder, if_false, bits);
    return reinterpret(builder, build_select(builder, test, if_true, if_false), kind);
}

// A mixed object holds copies of the final fields of the real one that it may be, and that one's constructor
// may still be running.
static void update_mixed_objects(Builder *builder, IrRef object, Part stored)
{
    for (uint32_t i = 0; builder->memory.objects && i < builder->memory.objects->count; i++) {
        const Binding *binding = &builder->memory.objects->items[i];
        const Part *other = part_find(binding, PART_OTHER), *copy = part_find(binding, stored.tag);
        if (!other || !copy || copy->alias != stored.alias)
            continue;
        Part part = *copy;
        part.value = select_any(builder, (Test){other->value, object, IF_EQ, false},
                                build_narrow(builder, stored.value, part_type(part.tag)), copy->value);
        if (is_virtual(builder, binding->name))
            binding_set(builder, binding_with_part(builder, *binding, part));
    }
}

void build_put_field(Builder *builder, IrRef object, SymbolId holder, FieldFacts field, IrRef value)
{
    if (field.type == TYPE_BOOLEAN)
        value = build_narrow(builder, value, TYPE_BOOLEAN);
    if (builder->has_virtuals) {
        Part part = field_part(holder, field, value);
        if (virtual_store(builder, object, part))
            return;
        part.value = value = build_real(builder, value);
        object = build_real(builder, object);
        if (field.is_final)
            update_mixed_objects(builder, object, part);
        if (field.is_constant)
            lasting_memo(builder, object, part.tag)->block = IR_NONE;
    }
    if (field.is_volatile)
        build_fence(builder, FENCE_RELEASE);
    store(builder, field_location(object, holder, field), value);
    if (field.is_volatile)
        build_volatile_fence(builder, FENCE_FULL);
    builder->scope->wrote_final |= field.is_final;
}

void build_field_access(Builder *builder, Opcode opcode)
{
    Answer answer = oracle_ask(builder->oracle, ASK_FIELD, builder->scope->method, builder->scope->bci);
    if (!answer.is_known) {
        build_trap(builder, TRAP_UNRESOLVED);
        return;
    }
    FieldFacts field = {.bits = (uint32_t)answer.number};
    bool is_static = opcode == BC_GETSTATIC || opcode == BC_PUTSTATIC;
    IrRef value = opcode == BC_PUTSTATIC || opcode == BC_PUTFIELD ? pop_value(builder) : IR_NONE;
    IrRef object;
    if (is_static) {
        build_initialize(builder, answer.symbol);
        object = build_mirror(builder, build_symbol(builder, answer.symbol));
    } else {
        object = pop_value(builder);
        build_null_check(builder, object, 0);
    }
    if (value)
        build_put_field(builder, object, answer.symbol, field, value);
    else
        push_value(builder, build_get_field(builder, object, answer.symbol, field, is_static,
                                            type_of_member(builder, field.type)));
}

// ---- Arrays ----

IrRef build_length(Builder *builder, IrRef array)
{
    if (is_name(builder, array) && allocation_of(builder, array)->text_shape)
        array = build_real(builder, array);
    if (is_name(builder, array))
        return build_int(builder, (int32_t)allocation_of(builder, array)->length);
    if (node_of(builder, array)->op == IR_NEW_ARRAY)
        return operand_of(builder, array, 1);
    SymbolId symbol = symbol_in(builder, array, IR_OBJECT);
    Answer known = symbol == SYMBOL_NONE ? (Answer){0} : oracle_ask(builder->oracle, ASK_LENGTH, symbol, 0);
    if (known.is_known)
        return build_int(builder, (int32_t)known.number);
    IrRef length = build_numbered(builder, (IrNode){.op = IR_LENGTH, .kind = KIND_INT}, array, IR_NONE);
    return with_type(builder, length, type_range(0, INT32_MAX));
}

IrRef build_load_element(Builder *builder, IrRef array, IrRef index, BasicType element, BasicType access)
{
    IrRef value = fold_element(builder, array, index, access);
    if (value)
        return value;
    Type type = access == TYPE_REF ? (Type){.index = array, .origin = ORIGIN_ELEMENT} : type_of_basic(access);
    value = load_virtually(builder, array, virtual_element_tag(builder, array, index, access), type);
    return value ? value
                 : load(builder, element_location(build_real(builder, array), index, element, access), type);
}

void build_store_element(Builder *builder, IrRef array, IrRef index, IrRef value, BasicType element,
                         BasicType access)
{
    Location location = element_location(array, index, element, access);
    if (builder->has_virtuals) {
        Part part = {virtual_element_tag(builder, array, index, access), value, location.alias, false, false};
        if (virtual_store(builder, array, part))
            return;
        value = build_real(builder, value);
        location.object = build_real(builder, array);
    }
    store(builder, location, value);
}

static void check_element(Builder *builder, IrRef array, IrRef index)
{
    build_null_check(builder, array, 0);
    build_check(builder, (Test){index, build_length(builder, array), IF_BELOW, false},
                operand_slots(builder));
}

void build_array_load(Builder *builder, BasicType type)
{
    IrRef index = pop_value(builder), array = pop_value(builder);
    check_element(builder, array, index);
    push_value(builder, build_load_element(builder, array, index, type, type));
}

// One instruction stores bytes and booleans, and keeps only the lowest bit of a boolean.
static IrRef narrow_if_boolean(Builder *builder, IrRef array, IrRef value)
{
    if (fits(builder, value, TYPE_BOOLEAN))
        return value;
    SymbolId class = infer_class(builder, array).symbol;
    if (class != SYMBOL_NONE && oracle_class(builder->oracle, class)->element_type == TYPE_BYTE)
        return value;
    IrRef booleans = build_symbol(builder, primitive_array_class(builder, TYPE_BOOLEAN));
    Test is_boolean = {build_class_of(builder, array), booleans, IF_EQ, false};
    return build_select(builder, is_boolean, build_narrow(builder, value, TYPE_BOOLEAN), value);
}

void build_array_store(Builder *builder, BasicType type)
{
    IrRef value = pop_value(builder), index = pop_value(builder), array = pop_value(builder);
    check_element(builder, array, index);
    if (type == TYPE_REF)
        build_store_check(builder, array, value);
    else if (type == TYPE_BYTE)
        value = narrow_if_boolean(builder, array, value);
    build_store_element(builder, array, index, value, type, type);
}
