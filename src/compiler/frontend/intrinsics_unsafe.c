// Unsafe's accesses. The arguments are the Unsafe, an object or null, an offset, and then the values.
//
// One at the offset of a field of the object's known class is an access of that field. Of any other, nothing
// is known of what it aliases, so a load is never merged and a store forgets all.
#include "compiler/frontend/intrinsics.h"

enum { BASE = 1, OFFSET, VALUE, LARGEST_FIELD_OFFSET = 1 << 24 };

static BasicType type_of_value(const Callee *callee)
{
    return callee->description->signature->parameters[VALUE - 1];
}

// The offset, if the access can be one of a field. Else 0.
static uint32_t field_offset(const Builder *builder, const Call *call)
{
    const IrNode *offset = node_of(builder, call->arguments[OFFSET]);
    bool is_field = offset->op == IR_CONSTANT && (uint64_t)offset->immediate < LARGEST_FIELD_OFFSET &&
                    infer_type(builder, call->arguments[BASE]).is_non_null;
    return is_field ? (uint32_t)offset->immediate : 0;
}

// Returns its holder, or SYMBOL_NONE. The access, and not the field's declaration, says how it is ordered.
static SymbolId find_field(const Builder *builder, const Call *call, const Callee *callee, BasicType type,
                           FieldFacts *field)
{
    uint32_t offset = field_offset(builder, call);
    if (!offset || !is_full_effort(builder->compilation) || callee->intrinsic->option == ORDER_RELEASE)
        return SYMBOL_NONE;
    SymbolId class = infer_class(builder, call->arguments[BASE]).symbol;
    if (class == SYMBOL_NONE)
        return SYMBOL_NONE;
    Answer answer = oracle_ask(builder->oracle, ASK_FIELD_AT, class, offset);
    field->bits = (uint32_t)answer.number;
    field->is_settled = false;
    field->is_volatile = callee->intrinsic->option == ORDER_VOLATILE;
    return field->type == type && type != TYPE_BOOLEAN ? answer.symbol : SYMBOL_NONE;
}

IrRef intrinsic_raw_get(Builder *builder, Call *call, const Callee *callee)
{
    BasicType declared = callee->description->signature->result,
              type = declared == TYPE_BOOLEAN ? TYPE_BYTE : declared;
    FieldFacts field;
    SymbolId holder = find_field(builder, call, callee, declared, &field);
    if (holder != SYMBOL_NONE)
        return build_get_field(builder, call->arguments[BASE], holder, field, false, type_of_basic(declared));

    uint32_t offset = field_offset(builder, call);
    IrNode node = {.op = offset ? IR_LOAD : IR_LOAD_RAW,
                   .kind = kind_of_type(type),
                   .detail = type,
                   .flags = IR_UNTYPED,
                   .immediate = offset};
    IrRef value = build_node(builder, node, call->arguments + BASE, offset ? 1 : 2);
    with_type(builder, value, type_of_basic(type));
    if (callee->intrinsic->option == ORDER_VOLATILE)
        build_volatile_fence(builder, FENCE_ACQUIRE);
    return declared == TYPE_BOOLEAN ? build_test(builder, test_against_zero(builder, IF_NE, value)) : value;
}

// Whether it is null or an array, as under a buffer.
static bool has_no_fields(const Builder *builder, IrRef base)
{
    SymbolId class = is_constant(builder, base) ? SYMBOL_NONE : infer_class(builder, base).symbol;
    return is_constant(builder, base) ||
           (class != SYMBOL_NONE && oracle_class(builder->oracle, class)->element_type != TYPE_VOID);
}

IrRef intrinsic_raw_put(Builder *builder, Call *call, const Callee *callee)
{
    BasicType type = type_of_value(callee);
    if (build_virtual_write(builder, IR_STORE, type, call->arguments + BASE))
        return IR_NONE;
    IrRef value = call->arguments[VALUE];
    FieldFacts field;
    SymbolId holder = find_field(builder, call, callee, type, &field);
    if (holder != SYMBOL_NONE && !field.is_final) {
        build_put_field(builder, call->arguments[BASE], holder, field, value);
        return IR_NONE;
    }
    if (type == TYPE_BOOLEAN)
        value = build_narrow(builder, value, type);
    if (callee->intrinsic->option != ORDER_PLAIN)
        build_fence(builder, FENCE_RELEASE);

    uint32_t offset = field_offset(builder, call);
    IrNode node = {
        .op = offset ? IR_STORE : IR_STORE_RAW, .detail = type, .flags = IR_UNTYPED, .immediate = offset};
    if (!offset && has_no_fields(builder, call->arguments[BASE]))
        node.flags = 0;
    if (callee->intrinsic->option == ORDER_RELEASE)
        node.flags |= IR_RELEASES;
    if (offset)
        build_node(builder, node, OPERANDS(call->arguments[BASE], value));
    else
        build_node(builder, node, OPERANDS(call->arguments[BASE], call->arguments[OFFSET], value));
    memory_clobber(builder);
    if (callee->intrinsic->option == ORDER_VOLATILE)
        build_volatile_fence(builder, FENCE_FULL);
    return IR_NONE;
}

IrRef intrinsic_atomic(Builder *builder, Call *call, const Callee *callee)
{
    BasicType type = type_of_value(callee);
    IrNode node = {.op = callee->intrinsic->option, .kind = kind_of_type(type), .detail = type};
    IrRef old = build_virtual_write(builder, node.op, type, call->arguments + BASE);
    if (!old) {
        old = build_node(builder, node, call->arguments + BASE, call->count - BASE);
        memory_clobber(builder);
    }
    if (callee->description->signature->result != TYPE_BOOLEAN)
        return old;
    return build_test(builder, (Test){old, call->arguments[VALUE], IF_EQ, false});
}

IrRef intrinsic_fence(Builder *builder, UNUSED Call *call, const Callee *callee)
{
    build_fence(builder, callee->intrinsic->option);
    return IR_NONE;
}
