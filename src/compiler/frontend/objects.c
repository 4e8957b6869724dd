// Classes of objects, type tests, allocation, initialization, locks, and constants of the pool.
#include "code/abi.h"
#include "compiler/frontend/virtual.h"

// ---- Classes and mirrors ----

IrRef build_class_of(Builder *builder, IrRef object)
{
    InferredClass class = infer_class(builder, object);
    if (class.is_exact)
        return build_symbol(builder, class.symbol);
    return build_numbered(builder, (IrNode){.op = IR_CLASS_OF, .kind = KIND_INT}, object, IR_NONE);
}

IrRef build_metadata(Builder *builder, IrRef address, int32_t offset, BasicType type)
{
    IrNode node = {.op = IR_LOAD_METADATA, .kind = kind_of_type(type), .detail = type, .immediate = offset};
    return build_numbered(builder, node, address, IR_NONE);
}

IrRef build_mirror(Builder *builder, IrRef class)
{
    SymbolId symbol = symbol_in(builder, class, IR_SYMBOL);
    if (symbol != SYMBOL_NONE)
        return build_object(builder, ask_symbol(builder, ASK_MIRROR, symbol, 0));
    IrRef root = build_metadata(builder, class, offsetof(ClassAbi, mirror), TYPE_INT);
    return with_type(builder, build_metadata(builder, root, 0, TYPE_REF), (Type){.is_non_null = true});
}

// A mirror is the only reference that is loaded from metadata.
IrRef find_mirrored_class(Builder *builder, IrRef mirror)
{
    if (node_of(builder, mirror)->op == IR_LOAD_METADATA)
        return operand_of(builder, operand_of(builder, mirror, 0), 0);
    SymbolId class = ask_symbol(builder, ASK_MIRRORED_CLASS, symbol_in(builder, mirror, IR_OBJECT), 0);
    return class == SYMBOL_NONE ? IR_NONE : build_symbol(builder, class);
}

// ---- Type tests ----

static IrNode type_test_node(const Builder *builder, IrOp op, IrRef object, SymbolId class)
{
    const ClassDescription *description = oracle_class(builder->oracle, class);
    return (IrNode){
        .op = op,
        .kind = op == IR_IS_INSTANCE ? KIND_INT : KIND_VOID,
        .detail = (uint8_t)description->depth,
        .flags = (assume_leaf(builder, class) ? IR_EXACT : 0) |
                 (infer_type(builder, object).is_non_null ? IR_NON_NULL : 0),
        .immediate = description->hash,
    };
}

IrRef build_is_subtype(Builder *builder, IrRef class, IrRef super)
{
    SymbolId sub_symbol = symbol_in(builder, class, IR_SYMBOL),
             super_symbol = symbol_in(builder, super, IR_SYMBOL);
    IrNode node = {.op = IR_IS_SUBTYPE, .kind = KIND_INT};
    if (super_symbol != SYMBOL_NONE) {
        if (sub_symbol != SYMBOL_NONE)
            return build_int(builder, ask_whether(builder, ASK_IS_SUBTYPE, sub_symbol, super_symbol));
        node.detail = (uint8_t)oracle_class(builder->oracle, super_symbol)->depth;
        node.immediate = oracle_class(builder->oracle, super_symbol)->hash;
    }
    return with_type(builder, build_numbered(builder, node, class, super), type_of_basic(TYPE_BOOLEAN));
}

IrRef build_is_instance(Builder *builder, IrRef object, SymbolId class)
{
    Verdict verdict = is_constant(builder, object) ? NEVER : infer_instance(builder, object, class);
    if (verdict == NEVER)
        return build_int(builder, 0);
    if (verdict == ALWAYS)
        return build_test(builder, test_against_zero(builder, IF_NE, object));
    IrNode node = type_test_node(builder, IR_IS_INSTANCE, object, class);
    IrRef value = build_numbered(builder, node, object, build_symbol(builder, class));
    return with_type(builder, value, type_of_basic(TYPE_BOOLEAN));
}

// The type of a value has room for one class, so a cast to an interface is also remembered by itself.
void build_cast(Builder *builder, IrRef object, SymbolId class, uint32_t needed_slots)
{
    if (is_constant(builder, object) || infer_instance(builder, object, class) == ALWAYS)
        return;
    bool is_interface = oracle_class(builder->oracle, class)->is_interface;
    MemoKey passed = {memo_tag(IR_CHECK_CAST, 0, 0), object, class, 0};
    if (is_interface && memo_holds(builder, memo_find(builder, passed)))
        return;
    if (!throws_often(builder) || !build_throwing_cast(builder, object, build_symbol(builder, class))) {
        IrNode node = type_test_node(builder, IR_CHECK_CAST, object, class);
        node.reason = TRAP_EXCEPTION;
        node.state = state_for_failure(builder, needed_slots);
        build_node(builder, node, OPERANDS(object, build_symbol(builder, class)));
    }
    if (is_interface) // Not earlier: that block may dominate the handler of a failure.
        memo_set(builder, memo_find(builder, passed), object);
    refine_class(builder, object, class, assume_leaf(builder, class));
}

// The class stays unresolved for as long as the instruction sees only null.
static void build_type_instruction(Builder *builder, Opcode opcode, SymbolId class)
{
    IrRef object = pop_value(builder);
    if (class != SYMBOL_NONE) {
        build_type_test(builder, opcode, object, class);
        return;
    }
    build_speculation(builder, test_against_zero(builder, IF_EQ, object), TRAP_UNRESOLVED);
    push_value(builder, opcode == BC_CHECKCAST ? object : build_int(builder, 0));
}

// ---- Initialization and allocation ----

// Whoever called a static method has seen to its class.
static bool is_inside_static_method_of(const Builder *builder, SymbolId class)
{
    const Scope *scope = builder->scope;
    return (scope->description->info->access & ACC_STATIC) &&
           ask_symbol(builder, ASK_HOLDER, scope->method, 0) == class;
}

void build_initialize(Builder *builder, SymbolId class)
{
    if (ask_whether(builder, ASK_INITIALIZED, class, 0) || is_inside_static_method_of(builder, class))
        return;
    IrRef symbol = build_symbol(builder, class);
    Memo *memo = memo_find(builder, (MemoKey){memo_tag(IR_INITIALIZE, 0, 0), symbol, 0, 0});
    if (memo_holds(builder, memo))
        return;
    memo_set(builder, memo, symbol);
    build_node(builder, (IrNode){.op = IR_INITIALIZE, .state = state_before(builder)}, OPERANDS(symbol));
    memory_clobber(builder);
}

IrRef build_allocation(Builder *builder, SymbolId class, IrStateId state)
{
    uint32_t size = oracle_class(builder->oracle, class)->instance_size;
    IrNode node = {.op = IR_NEW, .kind = KIND_REF, .state = state, .immediate = size};
    IrRef object = build_node(builder, node, OPERANDS(build_symbol(builder, class)));
    if (size <= ALLOCATION_INLINE_LIMIT)
        builder->memory.fresh = object;
    return with_type(builder, object, type_exactly(class));
}

IrRef build_array_allocation(Builder *builder, IrRef class, BasicType element, IrRef length, IrStateId state)
{
    IrNode node = {.op = IR_NEW_ARRAY, .kind = KIND_REF, .detail = element, .state = state};
    IrRef array = build_node(builder, node, OPERANDS(class, length));
    refine_range(builder, length, 0, INT32_MAX);
    if ((size_t)infer_type(builder, length).max < ALLOCATION_INLINE_LIMIT / 2 / sizeof(Ref))
        builder->memory.fresh = array;
    SymbolId symbol = symbol_in(builder, class, IR_SYMBOL);
    return with_type(builder, array,
                     symbol == SYMBOL_NONE ? (Type){.is_non_null = true} : type_exactly(symbol));
}

IrRef build_new(Builder *builder, SymbolId class)
{
    build_initialize(builder, class);
    IrRef name = virtual_new(builder, class, IR_NONE);
    return name ? name : build_allocation(builder, class, state_before(builder));
}

IrRef build_new_array(Builder *builder, IrRef class, BasicType element, IrRef length)
{
    SymbolId symbol = symbol_in(builder, class, IR_SYMBOL);
    IrRef name = symbol == SYMBOL_NONE ? IR_NONE : virtual_new(builder, symbol, length);
    return name ? name : build_array_allocation(builder, class, element, length, state_before(builder));
}

static void push_new_array(Builder *builder, SymbolId class)
{
    BasicType element = oracle_class(builder->oracle, class)->element_type;
    push_value(builder, build_new_array(builder, build_symbol(builder, class), element, pop_value(builder)));
}

static void build_multi_array(Builder *builder, SymbolId class, int32_t dimensions)
{
    IrRef ints = build_symbol(builder, primitive_array_class(builder, TYPE_INT));
    IrRef lengths = build_new_array(builder, ints, TYPE_INT, build_int(builder, dimensions));
    while (dimensions-- > 0)
        build_store_element(builder, lengths, build_int(builder, dimensions), pop_value(builder), TYPE_INT,
                            TYPE_INT);
    IrNode node = {.op = IR_CALL_ROUTINE,
                   .kind = KIND_REF,
                   .state = state_before(builder),
                   .immediate = ROUTINE_NEW_MULTI_ARRAY};
    IrRef array = build_node(builder, node, OPERANDS(build_symbol(builder, class), lengths));
    push_value(builder, with_type(builder, array, type_exactly(class)));
}

// The interpreter registers objects that have a finalizer.
void build_finalizer_check(Builder *builder, IrRef object)
{
    IrRef class = build_class_of(builder, object);
    SymbolId symbol = symbol_in(builder, class, IR_SYMBOL);
    IrRef has_finalizer = symbol == SYMBOL_NONE
                              ? build_metadata(builder, class, offsetof(ClassAbi, has_finalizer), TYPE_INT)
                              : build_int(builder, oracle_class(builder->oracle, symbol)->has_finalizer);
    build_speculation(builder, test_against_zero(builder, IF_EQ, has_finalizer), TRAP_RARE_CASE);
}

// ---- Locks ----

static void remark_lock(Builder *builder, bool is_done, const char *reason)
{
    if (is_full_effort(builder->compilation))
        REMARK_HERE(builder, PASS_LOCK, is_done, "lock", "%s", reason);
}

// Takes back the object's release if no frame state has come since, for those say that the lock is free.
static bool keep_lock(Builder *builder, IrRef object)
{
    IrRef last = builder->last_with_state;
    IrNode *unlock = node_of(builder, last);
    if (!is_full_effort(builder->compilation) || !is_enabled(builder->compilation, PASS_LOCK) ||
        unlock->op != IR_UNLOCK || unlock->block != builder->block ||
        operand_of(builder, last, 0) != resolve(builder, object))
        return false;
    ir_erase(unlock);
    return true;
}

void build_lock(Builder *builder, IrRef object, IrStateId state)
{
    if (virtual_count_lock(builder, object, 1)) {
        remark_lock(builder, true, "no other thread can reach the object");
        return;
    }
    if (keep_lock(builder, object)) {
        remark_lock(builder, true, "the object was unlocked just before, so it stays locked");
        return;
    }
    remark_lock(builder, false, "other threads may reach the object");
    build_node(builder, (IrNode){.op = IR_LOCK, .state = state}, OPERANDS(object));
    memory_clobber(builder);
}

void build_unlock(Builder *builder, IrRef object)
{
    if (!virtual_count_lock(builder, object, -1))
        build_node(builder, (IrNode){.op = IR_UNLOCK, .state = state_for_failure(builder, 0)},
                   OPERANDS(object));
}

// ---- Constants ----

// None if it is unresolved.
static IrRef build_pool_constant(Builder *builder, uint32_t index)
{
    const Scope *scope = builder->scope;
    const ConstantPool *pool = &scope->description->file->pool;
    BasicType type = TYPE_REF;
    switch (pool_tag(pool, index)) {
    case CONSTANT_INTEGER: return build_constant(builder, KIND_INT, (int64_t)pool_number_bits(pool, index));
    case CONSTANT_LONG: return build_constant(builder, KIND_LONG, (int64_t)pool_number_bits(pool, index));
    case CONSTANT_FLOAT: return build_constant(builder, KIND_FLOAT, (int64_t)pool_number_bits(pool, index));
    case CONSTANT_DOUBLE: return build_constant(builder, KIND_DOUBLE, (int64_t)pool_number_bits(pool, index));
    case CONSTANT_CLASS: {
        SymbolId class = ask_symbol(builder, ASK_POOL_CLASS, scope->method, index);
        return class == SYMBOL_NONE ? IR_NONE : build_mirror(builder, build_symbol(builder, class));
    }
    case CONSTANT_DYNAMIC: type = type_from_letter(pool_member(pool, index).descriptor->text[0]); break;
    default: break;
    }

    Answer answer = oracle_ask(builder->oracle, ASK_POOL_OBJECT, scope->method, index);
    if (!answer.is_known || type == TYPE_REF)
        return answer.is_known ? build_object(builder, answer.symbol) : IR_NONE;
    answer = oracle_ask(builder->oracle, ASK_UNBOXED, answer.symbol, type);
    return answer.is_known ? build_constant(builder, kind_of_type(type), (int64_t)answer.number) : IR_NONE;
}

void build_object_instruction(Builder *builder, Opcode opcode)
{
    const Scope *scope = builder->scope;
    const uint8_t *operands = scope->code + scope->bci + 1;
    if (opcode == BC_LDC || opcode == BC_LDC_W || opcode == BC_LDC2_W) {
        IrRef value = build_pool_constant(builder, bytecode_pool_index(scope->code, scope->bci));
        if (value)
            push_value(builder, value);
        else
            build_trap(builder, TRAP_UNRESOLVED);
        return;
    }

    SymbolId class = opcode == BC_NEWARRAY
                         ? primitive_array_class(builder, operands[0])
                         : ask_symbol(builder, ASK_POOL_CLASS, scope->method, read_u16(operands));
    if (opcode == BC_ANEWARRAY)
        class = ask_symbol(builder, ASK_ARRAY_CLASS, class, 0);

    if (opcode == BC_CHECKCAST || opcode == BC_INSTANCEOF)
        build_type_instruction(builder, opcode, class);
    else if (class == SYMBOL_NONE)
        build_trap(builder, TRAP_UNRESOLVED);
    else if (opcode == BC_NEW && !oracle_class(builder->oracle, class)->instance_size)
        build_trap(builder, TRAP_EXCEPTION);
    else if (opcode == BC_NEW)
        push_value(builder, build_new(builder, class));
    else if (opcode == BC_MULTIANEWARRAY)
        build_multi_array(builder, class, operands[2]);
    else
        push_new_array(builder, class);
}
