// Chains of appends to a virtual StringBuilder or StringBuffer.
//
// The builder's fields stay exact, but its array becomes a text: a virtual array that lists the strings,
// chars and numbers that were appended, each with the place where it ends. toString then fills one array of
// the right size. Anything else that needs the array makes it real, with the capacity that the appends would
// have left. Only Latin-1 is deferred, and a call that has brought anything else runs the JDK's code from
// then on.
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/virtual.h"

enum { PIECE_LIMIT = 15, LONGEST_NUMBER = 20 };

// ---- Filling ----

static void fill(Builder *builder, const Binding *text, IrRef array)
{
    IrRef start = build_int(builder, 0), zero = start;
    for (const Part *piece = text->parts; piece < text->parts + text->part_count; piece++) {
        if (!part_is_field(piece->tag))
            continue;
        IrRef value = piece->value, end = piece[1].value;
        if (part_type(piece->tag) == TYPE_REF) {
            build_primitive_move(builder, (IrRef[]){value, zero, array, start, build_length(builder, value)},
                                 TYPE_BYTE);
        } else if (part_type(piece->tag) == TYPE_CHAR) {
            build_store_element(builder, array, start, value, TYPE_BYTE, TYPE_BYTE);
        } else {
            build_leaf_call(builder, ROUTINE_WRITE_DECIMAL, WRITES_ELEMENTS, KIND_VOID,
                            OPERANDS(array, end, value));
        }
        start = end;
        piece++;
    }
}

static IrRef build_filled_array(Builder *builder, const Binding *text, IrRef length, IrStateId state)
{
    IrRef class = build_symbol(builder, allocation_of(builder, text->name)->class);
    IrRef array = build_array_allocation(builder, class, TYPE_BYTE, length, state);
    fill(builder, text, array);
    return array;
}

// As text_grow in code/site.h.
IrRef build_real_text(Builder *builder, const Binding *text, IrStateId state)
{
    IrRef capacity = build_int(builder, (int32_t)allocation_of(builder, text->name)->length);
    for (const Part *end = text->parts; end < text->parts + text->part_count; end++) {
        if (!part_is_field(end->tag) || part_type(end->tag) != TYPE_INT)
            continue;
        IrRef doubled =
            build_with_constant(builder, IR_ADD, build_with_constant(builder, IR_SHL, capacity, 1), 2);
        IrRef grown = build_select(builder, (Test){end->value, doubled, IF_GT, false}, end->value, doubled);
        capacity = build_select(builder, (Test){end->value, capacity, IF_GT, false}, grown, capacity);
    }
    return build_filled_array(builder, text, capacity, state);
}

// ---- Appending ----

// Its tag is 0 if the class has no such field.
static Part text_field(Builder *builder, SymbolId class, TextField which)
{
    Answer answer = oracle_ask(builder->oracle, ASK_TEXT_FIELD, class, which);
    return answer.is_known ? field_part(answer.symbol, (FieldFacts){.bits = (uint32_t)answer.number}, IR_NONE)
                           : (Part){0};
}

static IrRef load_of_string(Builder *builder, IrRef string, SymbolId class, TextField which)
{
    Answer answer = oracle_ask(builder->oracle, ASK_TEXT_FIELD, class, which);
    FieldFacts field = {.bits = (uint32_t)answer.number};
    Type type = which == TEXT_VALUE ? type_exactly(primitive_array_class(builder, TYPE_BYTE))
                                    : type_of_basic(field.type);
    return build_get_field(builder, string, answer.symbol, field, false, type);
}

// NULL unless the array is a text, or could start one.
static const Binding *text_of(const Builder *builder, IrRef array)
{
    if (!is_virtual(builder, array) || !infer_type(builder, array).is_non_null)
        return NULL;
    const Binding *binding = binding_in(builder, builder->memory.objects, array);
    return allocation_of(builder, array)->text_shape || !binding->part_count ? binding : NULL;
}

static IrRef end_of(Builder *builder, const Binding *text)
{
    return text->part_count ? text->parts[text->part_count - 1].value : build_int(builder, 0);
}

// No other field may matter: the coder is Latin-1, and a StringBuffer has cached no string.
static bool holds_only(const Builder *builder, const Binding *object, Part array, Part count)
{
    for (const Part *part = object->parts; part < object->parts + object->part_count; part++)
        if (part_is_field(part->tag) && part->tag != array.tag && part->tag != count.tag &&
            !is_zero(builder, part->value))
            return false;
    return true;
}

// Returns the value of the piece and sets its size.
static IrRef build_piece(Builder *builder, const Callee *callee, IrRef argument, IrRef *size)
{
    switch (callee->description->signature->parameters[0]) {
    case TYPE_REF: {
        SymbolId string = ask_symbol(builder, ASK_PARAMETER_CLASS, callee->symbol, 0);
        build_speculation(builder, test_against_zero(builder, IF_NE, argument), TRAP_ESCAPE);
        IrRef coder = load_of_string(builder, argument, string, TEXT_CODER);
        build_speculation(builder, test_against_zero(builder, IF_EQ, coder), TRAP_ESCAPE);
        IrRef bytes = build_real(builder, load_of_string(builder, argument, string, TEXT_VALUE));
        *size = build_length(builder, bytes);
        build_speculation(builder, (Test){*size, build_int(builder, TEXT_PIECE_LIMIT), IF_LE, false},
                          TRAP_ESCAPE);
        return bytes;
    }
    case TYPE_CHAR:
        build_speculation(builder, (Test){argument, build_int(builder, UINT8_MAX + 1), IF_BELOW, false},
                          TRAP_ESCAPE);
        *size = build_int(builder, 1);
        return argument;
    default: {
        IrRef number = build_convert(builder, argument, KIND_LONG);
        IrRef digits =
            build_leaf_call(builder, ROUTINE_DECIMAL_SIZE, WRITES_NOTHING, KIND_INT, OPERANDS(number));
        *size = with_type(builder, digits, type_range(1, LONGEST_NUMBER));
        return number;
    }
    }
}

static IrRef extend(Builder *builder, Binding text, BasicType type, IrRef piece, IrRef end)
{
    Allocation allocation = *allocation_of(builder, text.name);
    allocation.text_shape = allocation.text_shape << 2 | (type == TYPE_REF ? 1 : type == TYPE_CHAR ? 2 : 3);
    allocation.key = key_mix(allocation.key, allocation.text_shape);
    allocation.is_merged = true;
    allocation.merged = arena_copy(builder->arena, &text.name, sizeof text.name);
    allocation.merged_count = 1;
    uint32_t offset = part_offset(PART_FIRST_FIELD) + text.part_count;
    text = binding_with_part(builder, text, (Part){.tag = part_tag(offset, type), .value = piece});
    text = binding_with_part(builder, text, (Part){.tag = part_tag(offset + 1, TYPE_INT), .value = end});
    text.name = name_add(builder, allocation, true);
    binding_set(builder, text);
    return text.name;
}

IrRef intrinsic_append(Builder *builder, Call *call, const Callee *callee)
{
    IrRef object = call->arguments[0], argument = call->arguments[1];
    if (!virtual_can_lock(builder, object) ||
        (is_zero(builder, argument) && node_of(builder, argument)->kind == KIND_REF) ||
        oracle_has_failed(builder->oracle, builder->scope->method, builder->scope->bci, TRAP_ESCAPE))
        return DECLINED;
    SymbolId class = allocation_of(builder, object)->class;
    Part array = text_field(builder, class, TEXT_VALUE), count = text_field(builder, class, TEXT_COUNT);
    const Binding *text = text_of(builder, virtual_load(builder, object, array.tag));
    if (!text || text->part_count == 2 * PIECE_LIMIT ||
        virtual_load(builder, object, count.tag) != end_of(builder, text) ||
        !holds_only(builder, binding_in(builder, builder->memory.objects, object), array, count))
        return DECLINED;

    IrRef size, piece = build_piece(builder, callee, argument, &size);
    BasicType type = callee->description->signature->parameters[0];
    count.value = build_binary(builder, IR_ADD, end_of(builder, text), size);
    array.value = extend(builder, *text, type == TYPE_INT ? TYPE_LONG : type, piece, count.value);
    virtual_store(builder, object, array);
    virtual_store(builder, object, count);
    return object;
}

// This is how toString takes the bytes.
IrRef intrinsic_copy_text(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    const Binding *text = text_of(builder, call->arguments[0]);
    if (!text || !text->part_count || !is_zero(builder, call->arguments[1]) ||
        call->arguments[2] != end_of(builder, text))
        return DECLINED;
    return build_filled_array(builder, text, call->arguments[2], state_before(builder));
}
