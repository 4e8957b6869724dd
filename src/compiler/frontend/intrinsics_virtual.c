// Intrinsics that let objects stay virtual.
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/virtual.h"

IrRef intrinsic_box(Builder *builder, Call *call, const Callee *callee)
{
    if (!builder->virtuals)
        return DECLINED;
    IrRef box = virtual_box(builder, ask_symbol(builder, ASK_HOLDER, callee->symbol, 0),
                            callee->description->signature->parameters[0], call->arguments[0]);
    return box ? box : DECLINED;
}

static void keep_if_real(Builder *builder, IrRef value)
{
    const IrNode *node = node_of(builder, value = resolve(builder, value));
    if (node->kind == KIND_REF && !ir_has(node, OP_FLOATS))
        build_node(builder, (IrNode){.op = IR_KEEP_ALIVE}, OPERANDS(value));
}

// Nothing can wait for a virtual object to die, but something may for those that it refers to.
IrRef intrinsic_keep_alive(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    keep_if_real(builder, call->arguments[0]);
    if (!is_virtual(builder, call->arguments[0]))
        return IR_NONE;
    reach_start(builder);
    reach(builder, call->arguments[0]);
    VECTOR_EACH (binding, builder->virtuals->reached)
        for (uint32_t i = 0; i < binding->part_count; i++)
            keep_if_real(builder, binding->parts[i].value);
    return IR_NONE;
}

// ---- Unsafe ----

// Its tag is 0 unless the class has a field of just this type there.
static Part field_at(Builder *builder, IrRef name, IrRef offset, BasicType type)
{
    uint64_t bytes = (uint64_t)node_of(builder, offset)->immediate;
    if (!is_constant(builder, offset) || bytes > UINT16_MAX)
        return (Part){0};
    Answer answer =
        oracle_ask(builder->oracle, ASK_FIELD_AT, allocation_of(builder, name)->class, (uint32_t)bytes);
    FieldFacts field = {.bits = (uint32_t)answer.number};
    return answer.is_known && field.type == type ? field_part(answer.symbol, field, IR_NONE) : (Part){0};
}

IrRef build_virtual_write(Builder *builder, IrOp op, BasicType type, const IrRef *arguments)
{
    IrRef object = arguments[0];
    if (!is_virtual(builder, object) || !infer_type(builder, object).is_non_null)
        return IR_NONE;
    Part part = field_at(builder, object, arguments[1], type);
    IrRef old = virtual_load(builder, object, part.tag);
    if (!old)
        return IR_NONE;
    part.value = arguments[2];
    if (op == IR_FETCH_ADD)
        part.value = build_binary(builder, IR_ADD, old, arguments[2]);
    else if (op == IR_EXCHANGE_IF)
        part.value = build_select(builder, (Test){old, arguments[2], IF_EQ, false}, arguments[3], old);
    return virtual_store(builder, object, part) ? old : IR_NONE;
}

// ---- Copies ----

enum { VIRTUAL_COPY_LIMIT = 32, HALF_REAL_COPY_LIMIT = 8 };

// TYPE_VOID unless the target is sure to take whatever the source holds.
static BasicType type_of_copied(Builder *builder, IrRef source, IrRef target)
{
    InferredClass from = infer_class(builder, source), to = infer_class(builder, target);
    if (from.symbol == SYMBOL_NONE || !to.is_exact || infer_instance(builder, source, to.symbol) != ALWAYS)
        return TYPE_VOID;
    BasicType element = oracle_class(builder->oracle, to.symbol)->element_type;
    return element == TYPE_BOOLEAN ? TYPE_BYTE : element;
}

static bool is_range_known(const Builder *builder, IrRef array, IrRef start, int32_t count)
{
    if (!is_virtual(builder, array))
        return true;
    int64_t first = node_of(builder, start)->immediate;
    return is_constant(builder, start) && first >= 0 &&
           first + count <= allocation_of(builder, array)->length;
}

static void check_range(Builder *builder, IrRef array, IrRef start, int32_t count)
{
    build_null_check(builder, array, operand_slots(builder));
    build_check(builder, test_against_zero(builder, IF_GE, start), operand_slots(builder));
    IrRef last_start = build_with_constant(builder, IR_SUB, build_length(builder, array), count);
    build_check(builder, (Test){start, last_start, IF_LE, false}, operand_slots(builder));
}

bool build_virtual_copy(Builder *builder, const IrRef *arguments)
{
    IrRef source = arguments[0], from = arguments[1], target = arguments[2], to = arguments[3];
    int virtual_count = is_virtual(builder, source) + is_virtual(builder, target);
    Type length = infer_type(builder, arguments[4]);
    if (!virtual_count || length.min != length.max ||
        (uint32_t)length.min > (virtual_count == 2 ? VIRTUAL_COPY_LIMIT : HALF_REAL_COPY_LIMIT))
        return false;
    int32_t count = length.min;
    BasicType type = type_of_copied(builder, source, target);
    if (type == TYPE_VOID || !is_range_known(builder, source, from, count) ||
        !is_range_known(builder, target, to, count))
        return false;
    check_range(builder, source, from, count);
    check_range(builder, target, to, count);

    // An allocation that deoptimizes repeats the copy, so it must come before the first store.
    IrRef values[VIRTUAL_COPY_LIMIT];
    for (int32_t i = 0; i < count; i++)
        values[i] =
            build_load_element(builder, source, build_with_constant(builder, IR_ADD, from, i), type, type);
    for (int32_t i = 0; i < count && !is_virtual(builder, target); i++)
        values[i] = build_real(builder, values[i]);
    for (int32_t i = 0; i < count; i++)
        build_store_element(builder, target, build_with_constant(builder, IR_ADD, to, i), values[i], type,
                            type);
    return true;
}

IrRef intrinsic_make_real(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    build_real(builder, call->arguments[0]);
    return IR_NONE;
}
