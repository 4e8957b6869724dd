// Intrinsics about objects, arrays and classes. Where a method would throw, a check fails and the
// interpreter makes the call.
#include "code/abi.h"
#include "compiler/frontend/intrinsics.h"

static uint32_t vm_offset(const Builder *builder, VmOffset offset)
{
    return (uint32_t)oracle_ask(builder->oracle, ASK_OFFSET, SYMBOL_ROOT, offset).number;
}

IrRef build_vm_load(Builder *builder, IrRef object, VmOffset offset, BasicType type)
{
    return build_plain_load(builder, object, vm_offset(builder, offset), type);
}

static IrRef non_null_argument(Builder *builder, const Call *call, uint32_t index)
{
    build_null_check(builder, call->arguments[index], operand_slots(builder));
    return call->arguments[index];
}

// Completes the call with 0 if the object is null. Returns whether it may be anything else.
static bool return_zero_if_null(Builder *builder, Call *call, IrRef object)
{
    Fork fork = build_fork(builder, test_against_zero(builder, IF_NE, object), 0.9f, 0.1f);
    if (edge_resume(builder, fork.no))
        call_return(builder, call, build_int(builder, 0));
    return edge_resume(builder, fork.yes);
}

// ---- Objects ----

IrRef intrinsic_construct(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    build_finalizer_check(builder, call->arguments[0]);
    return IR_NONE;
}

IrRef intrinsic_get_class(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    return build_mirror(builder, build_class_of(builder, call->arguments[0]));
}

IrRef intrinsic_hash_code(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    if (!return_zero_if_null(builder, call, call->arguments[0]))
        return IR_NONE;
    IrRef status = build_plain_load(builder, call->arguments[0], OBJECT_STATUS_OFFSET, TYPE_INT);
    IrRef hash = build_with_constant(builder, IR_USHR, status, STATUS_HASH_SHIFT);
    Fork fork = build_fork(builder, test_against_zero(builder, IF_NE, hash), 1, 0);
    if (edge_resume(builder, fork.no))
        call_return(
            builder, call,
            build_leaf_call(builder, ROUTINE_IDENTITY_HASH, WRITES_NOTHING, KIND_INT, call->arguments, 1));
    edge_resume(builder, fork.yes);
    return hash;
}

// The option is the offset of a reference in ThreadAbi, and the detail says whether it is never null.
IrRef intrinsic_get_of_thread(Builder *builder, UNUSED Call *call, const Callee *callee)
{
    IrNode node = {
        .op = IR_LOAD_THREAD, .kind = KIND_REF, .detail = TYPE_REF, .immediate = callee->intrinsic->option};
    return with_type(builder, build_node(builder, node, NO_OPERANDS),
                     (Type){.is_non_null = callee->intrinsic->detail});
}

IrRef intrinsic_set_of_thread(Builder *builder, Call *call, const Callee *callee)
{
    IrNode node = {.op = IR_STORE_THREAD, .detail = TYPE_REF, .immediate = callee->intrinsic->option};
    build_node(builder, node, OPERANDS(call->arguments[call->count - 1]));
    return IR_NONE;
}

IrRef intrinsic_nothing(UNUSED Builder *builder, UNUSED Call *call, UNUSED const Callee *callee)
{
    return IR_NONE;
}

// The collector may clear the field at any safepoint, so its load must not leave a loop.
IrRef intrinsic_referent(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    return build_vm_load(builder, call->arguments[0], OFFSET_REFERENT, TYPE_REF);
}

// A load that leaves a loop keeps the referent alive until the loop ends, which may be waiting for it to die.
// The JDK only looks up keys that it holds, as ThreadLocal does, so its loads may leave.
IrRef intrinsic_refers_to(Builder *builder, Call *call, const Callee *callee)
{
    IrRef referent = intrinsic_referent(builder, call, callee);
    if (builder->scope->description->is_boot && infer_type(builder, call->arguments[1]).is_non_null)
        node_of(builder, referent)->flags &= (uint8_t)~IR_UNTYPED;
    return build_test(builder, (Test){referent, call->arguments[1], IF_EQ, false});
}

// ---- Classes ----

static IrRef class_of_mirror(Builder *builder, IrRef mirror)
{
    IrRef class = find_mirrored_class(builder, mirror);
    if (class)
        return class;
    IrNode node = {.op = IR_LOAD,
                   .kind = KIND_INT,
                   .detail = TYPE_INT,
                   .immediate = vm_offset(builder, OFFSET_MIRROR_CLASS)};
    return build_numbered(builder, node, mirror, IR_NONE);
}

SymbolId constant_class(Builder *builder, IrRef mirror)
{
    return symbol_in(builder, find_mirrored_class(builder, mirror), IR_SYMBOL);
}

IrRef intrinsic_is_instance(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    IrRef mirror = call->arguments[0], object = call->arguments[1];
    SymbolId class = constant_class(builder, mirror);
    if (class != SYMBOL_NONE)
        return build_is_instance(builder, object, class);
    if (!return_zero_if_null(builder, call, object))
        return IR_NONE;
    return build_is_subtype(builder, build_class_of(builder, object), class_of_mirror(builder, mirror));
}

IrRef intrinsic_is_assignable(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    IrRef class = class_of_mirror(builder, non_null_argument(builder, call, 1));
    SymbolId super = constant_class(builder, call->arguments[0]);
    if (super != SYMBOL_NONE && node_of(builder, class)->op == IR_CLASS_OF)
        return build_is_instance(builder, operand_of(builder, class, 0), super);
    return build_is_subtype(builder, class, class_of_mirror(builder, call->arguments[0]));
}

IrRef intrinsic_cast(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    SymbolId class = constant_class(builder, call->arguments[0]);
    if (class == SYMBOL_NONE || oracle_class(builder->oracle, class)->is_primitive)
        return DECLINED;
    build_cast(builder, call->arguments[1], class, operand_slots(builder));
    return call->arguments[1];
}

static Test test_is_array(Builder *builder, IrRef class)
{
    SymbolId symbol = symbol_in(builder, class, IR_SYMBOL);
    IrRef element =
        symbol == SYMBOL_NONE
            ? build_metadata(builder, class, offsetof(ClassAbi, element), TYPE_INT)
            : build_int(builder, oracle_class(builder->oracle, symbol)->element_type != TYPE_VOID);
    return test_against_zero(builder, IF_NE, element);
}

static Test test_is_primitive(Builder *builder, IrRef class)
{
    SymbolId symbol = symbol_in(builder, class, IR_SYMBOL);
    if (symbol != SYMBOL_NONE)
        return test_against_zero(builder, IF_NE,
                                 build_int(builder, oracle_class(builder->oracle, symbol)->is_primitive));
    IrRef type = build_metadata(builder, class, (int32_t)vm_offset(builder, OFFSET_CLASS_TYPE), TYPE_BYTE);
    return (Test){type, build_int(builder, TYPE_REF), IF_NE, false};
}

IrRef intrinsic_is_array(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    return build_test(builder, test_is_array(builder, class_of_mirror(builder, call->arguments[0])));
}

IrRef intrinsic_is_primitive(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    return build_test(builder, test_is_primitive(builder, class_of_mirror(builder, call->arguments[0])));
}

IrRef intrinsic_is_interface(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    IrRef class = class_of_mirror(builder, call->arguments[0]);
    SymbolId symbol = symbol_in(builder, class, IR_SYMBOL);
    if (symbol != SYMBOL_NONE)
        return build_int(builder, oracle_class(builder->oracle, symbol)->is_interface);
    IrRef access =
        build_metadata(builder, class, (int32_t)vm_offset(builder, OFFSET_CLASS_ACCESS), TYPE_CHAR);
    IrRef bit = build_with_constant(builder, IR_AND, access, ACC_INTERFACE);
    return build_test(builder, test_against_zero(builder, IF_NE, bit));
}

static bool is_class_of_reference_array(const Builder *builder, IrRef class)
{
    return node_of(builder, class)->op == IR_CLASS_OF &&
           infer_element(builder, operand_of(builder, class, 0)) == TYPE_REF;
}

IrRef intrinsic_component_type(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    SymbolId element = ask_symbol(builder, ASK_ELEMENT_CLASS, constant_class(builder, call->arguments[0]), 0);
    if (element != SYMBOL_NONE)
        return build_mirror(builder, build_symbol(builder, element));
    IrRef class = find_mirrored_class(builder, call->arguments[0]);
    if (!is_class_of_reference_array(builder, class))
        return DECLINED;
    return build_mirror(builder, build_metadata(builder, class, offsetof(ClassAbi, element), TYPE_INT));
}

// This is how a method handle for a constructor, and so each lambda that captures, makes its object.
IrRef intrinsic_allocate_instance(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    SymbolId class = constant_class(builder, call->arguments[1]);
    if (class == SYMBOL_NONE || !oracle_class(builder->oracle, class)->instance_size)
        return DECLINED;
    return build_new(builder, class);
}

// ---- Arrays ----

IrRef intrinsic_new_array(Builder *builder, Call *call, const Callee *callee)
{
    IrRef element = class_of_mirror(builder, non_null_argument(builder, call, 0)),
          length = call->arguments[1];
    SymbolId known = ask_symbol(builder, ASK_ARRAY_CLASS, symbol_in(builder, element, IR_SYMBOL), 0);
    if (known != SYMBOL_NONE)
        return build_new_array(builder, build_symbol(builder, known),
                               oracle_class(builder->oracle, known)->element_type, length);

    // As in Arrays.copyOf: an array like another.
    const IrNode *origin = node_of(builder, element);
    if (origin->op == IR_LOAD_METADATA && origin->immediate == offsetof(ClassAbi, element) &&
        is_class_of_reference_array(builder, operand_of(builder, element, 0)))
        return build_new_array(builder, operand_of(builder, element, 0), TYPE_REF, length);

    // Asks for no class unless the elements are references. One that is missing is made by the real call.
    IrRef class = build_select(builder, test_is_primitive(builder, element), build_int(builder, 0),
                               build_metadata(builder, element, offsetof(ClassAbi, array_class), TYPE_INT));
    if (!call_really_unless(builder, call, callee, test_against_zero(builder, IF_NE, class)))
        return IR_NONE;
    return build_new_array(builder, class, TYPE_REF, length);
}

IrRef intrinsic_array_length(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    IrRef array = non_null_argument(builder, call, 0);
    build_check(builder, test_is_array(builder, build_class_of(builder, array)), operand_slots(builder));
    return build_length(builder, array);
}

// A copy that fails part of the way is repeated up to the same element, which changes nothing more.
// The state is a full one, because another thread may replace that element in between.
IrRef intrinsic_array_copy(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    if (build_virtual_copy(builder, call->arguments) || build_fitting_copy(builder, call->arguments))
        return IR_NONE;
    IrRef is_done =
        build_leaf_call(builder, ROUTINE_ARRAY_COPY, WRITES_ELEMENTS, KIND_INT, call->arguments, call->count);
    build_speculation(builder, test_against_zero(builder, IF_NE, is_done), TRAP_EXCEPTION);
    return IR_NONE;
}

// TYPE_VOID unless the object is known to be an array. javac names the array's class in the call.
static BasicType type_of_cloned_elements(const Builder *builder, IrRef object)
{
    const Scope *scope = builder->scope;
    if (scope->code[scope->bci] == BC_INVOKEVIRTUAL) {
        const ConstantPool *pool = &scope->description->file->pool;
        const Name *named =
            pool_class_name(pool, pool_member(pool, bytecode_pool_index(scope->code, scope->bci)).owner);
        if (named->text[0] == '[')
            return type_from_letter(named->text[1]);
    }
    return infer_element(builder, object);
}

static IrRef clone_instance(Builder *builder, Call *call, const Callee *callee)
{
    InferredClass class = infer_class(builder, call->arguments[0]);
    IrRef copy = build_leaf_call(builder, ROUTINE_CLONE, WRITES_NOTHING, KIND_REF, call->arguments, 1);
    if (call_really_unless(builder, call, callee, test_against_zero(builder, IF_NE, copy)) &&
        class.symbol != SYMBOL_NONE)
        refine_class(builder, copy, class.symbol, class.is_exact);
    return copy;
}

IrRef intrinsic_clone(Builder *builder, Call *call, const Callee *callee)
{
    IrRef array = call->arguments[0], zero = build_int(builder, 0);
    BasicType element = type_of_cloned_elements(builder, array);
    if (element == TYPE_VOID)
        return clone_instance(builder, call, callee);
    IrRef length = build_length(builder, array);
    IrRef copy = build_new_array(builder, build_class_of(builder, array), element, length);
    IrRef arguments[] = {array, zero, copy, zero, length};
    if (build_virtual_copy(builder, arguments))
        return copy;
    if (element == TYPE_REF)
        build_leaf_call(builder, ROUTINE_ARRAY_COPY, WRITES_ELEMENTS, KIND_INT, arguments,
                        COUNT_OF(arguments));
    else
        build_primitive_move(builder, arguments, element);
    return copy;
}
