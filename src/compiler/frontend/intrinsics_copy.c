// Copies between arrays whose elements are known to fit. The checks are made in line, where most of them
// fold, and a short copy of a known size needs no call at all.
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/virtual.h"
#include "heap/object.h"

enum { SOURCE, SOURCE_START, TARGET, TARGET_START, COUNT };
enum { INLINE_PIECES = 4, WORD_LOG2 = 3 };

static IrRef build_byte_offset(Builder *builder, IrRef index, unsigned size_log2, int64_t extra)
{
    IrRef scaled = build_with_constant(builder, IR_SHL, build_convert(builder, index, KIND_LONG), size_log2);
    return build_with_constant(builder, IR_ADD, scaled, ARRAY_ELEMENTS_OFFSET + extra);
}

// In pieces of one size, of which the last may overlap the one before. All are read before any is written.
static void move_in_line(Builder *builder, const IrRef *copy, unsigned size_log2, int64_t size)
{
    static const BasicType types[] = {TYPE_BYTE, TYPE_CHAR, TYPE_INT, TYPE_LONG};
    unsigned piece_log2 = WORD_LOG2;
    while (size >> piece_log2 == 0)
        piece_log2--;
    BasicType type = types[piece_log2];
    int64_t piece = 1 << piece_log2, count = (size + piece - 1) / piece;
    IrRef values[INLINE_PIECES];
    for (int64_t i = 0; i < count; i++) {
        IrNode load = {.op = IR_LOAD_RAW, .kind = kind_of_type(type), .detail = type, .flags = IR_UNTYPED};
        IrRef offset =
            build_byte_offset(builder, copy[SOURCE_START], size_log2, MIN(i * piece, size - piece));
        values[i] = build_node(builder, load, OPERANDS(copy[SOURCE], offset));
    }
    for (int64_t i = 0; i < count; i++) {
        IrNode store = {.op = IR_STORE_RAW, .detail = type, .flags = IR_UNTYPED};
        IrRef offset =
            build_byte_offset(builder, copy[TARGET_START], size_log2, MIN(i * piece, size - piece));
        build_node(builder, store, OPERANDS(copy[TARGET], offset, values[i]));
    }
    memory_clobber_elements(builder);
}

void build_primitive_move(Builder *builder, const IrRef *copy, BasicType element)
{
    unsigned size_log2 = type_size_log2(element);
    Type count = infer_type(builder, copy[COUNT]);
    int64_t size = (int64_t)count.max << size_log2;
    if (size <= 0)
        return;
    if (count.min == count.max && size <= INLINE_PIECES << WORD_LOG2)
        move_in_line(builder, copy, size_log2, size);
    else
        build_leaf_call(builder, ROUTINE_MOVE_8_BITS + size_log2, WRITES_ELEMENTS, KIND_VOID, copy,
                        COUNT + 1);
}

// Whether the target is an array that takes any element of the source, which holds references.
static bool needs_no_store_check(Builder *builder, IrRef source, IrRef target)
{
    source = resolve(builder, source);
    target = resolve(builder, target);
    InferredClass class = infer_class(builder, target);
    if (source == target || (class.is_exact && infer_element(builder, target) == TYPE_REF &&
                             infer_instance(builder, source, class.symbol) == ALWAYS))
        return true;
    if (node_of(builder, target)->op != IR_NEW_ARRAY)
        return false;
    IrRef made = operand_of(builder, target, 0);
    return node_of(builder, made)->op == IR_CLASS_OF && operand_of(builder, made, 0) == source;
}

// TYPE_VOID if the arrays' classes must be compared.
static BasicType fitting_element(Builder *builder, IrRef source, IrRef target)
{
    BasicType element = infer_element(builder, source);
    if (element != TYPE_REF)
        return element == infer_element(builder, target) ? element : TYPE_VOID;
    bool fits =
        is_enabled(builder->compilation, PASS_STORECHECK) && needs_no_store_check(builder, source, target);
    REMARK_HERE(builder, PASS_STORECHECK, fits, "arraycopy", "%s",
                fits ? "the target takes any element of the source"
                     : "the arrays may be of different classes");
    return fits ? element : TYPE_VOID;
}

static void check_room(Builder *builder, IrRef array, IrRef start, IrRef count)
{
    IrRef room = build_binary(builder, IR_SUB, build_length(builder, array), start);
    build_check(builder, (Test){count, room, IF_LE, false}, operand_slots(builder));
}

bool build_fitting_copy(Builder *builder, const IrRef *copy)
{
    if (current_frequency(builder) == 0 || !is_full_effort(builder->compilation))
        return false;
    BasicType element = fitting_element(builder, copy[SOURCE], copy[TARGET]);
    if (element == TYPE_VOID)
        return false;
    build_null_check(builder, copy[SOURCE], operand_slots(builder));
    build_null_check(builder, copy[TARGET], operand_slots(builder));
    IrRef signs = build_int(builder, 0), numbers[] = {copy[SOURCE_START], copy[TARGET_START], copy[COUNT]};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (infer_type(builder, numbers[i]).min < 0)
            signs = build_binary(builder, IR_OR, signs, numbers[i]);
    }
    build_check(builder, test_against_zero(builder, IF_GE, signs), operand_slots(builder));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        refine_range(builder, numbers[i], 0, INT32_MAX);
    check_room(builder, copy[SOURCE], copy[SOURCE_START], copy[COUNT]);
    check_room(builder, copy[TARGET], copy[TARGET_START], copy[COUNT]);
    if (element == TYPE_REF)
        build_leaf_call(builder, ROUTINE_MOVE_REFERENCES, WRITES_ELEMENTS, KIND_VOID, copy, COUNT + 1);
    else
        build_primitive_move(builder, copy, element);
    return true;
}
