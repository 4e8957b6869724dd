// Intrinsics that call a leaf routine in place of a method's loop.
#include "compiler/frontend/intrinsics.h"
#include "heap/object.h"

static bool can_call(const Builder *builder, Routine routine)
{
#define X(name, function, more) [ROUTINE_##name] = CPU_LIBRARY | (more),
    static const unsigned needs[ROUTINE_COUNT] = {LIBRARY_ROUTINES(X)};
#undef X
    return has_cpu_features(builder, needs[routine]);
}

// Calls the row's routine, and the method itself if that declines.
static IrRef call_leaf(Builder *builder, Call *call, const Callee *callee, const IrRef *operands,
                       uint32_t count)
{
    unsigned traits = callee->intrinsic->detail;
    Kind kind = traits & LEAF_MAY_DECLINE ? KIND_INT : kind_of_type(call->result);
    LeafWrites writes = traits & LEAF_WRITES_ANYWHERE ? WRITES_ANYTHING
                        : traits & LEAF_WRITES        ? WRITES_ELEMENTS
                                                      : WRITES_NOTHING;
    IrRef value = build_leaf_call(builder, callee->intrinsic->option, writes, kind, operands, count);
    if (traits & LEAF_MAY_DECLINE)
        expect_or_call_really(builder, call, callee,
                              (Test){value, build_int(builder, LEAF_DECLINED), IF_NE, false});
    if (call->result == TYPE_BOOLEAN)
        refine_range(builder, value, 0, 1);
    return call->result == TYPE_VOID ? IR_NONE : value;
}

// The routine takes the method's arguments.
IrRef intrinsic_leaf(Builder *builder, Call *call, const Callee *callee)
{
    if (!can_call(builder, callee->intrinsic->option))
        return DECLINED;
    uint32_t skipped = callee->intrinsic->detail & LEAF_IGNORES_RECEIVER ? 1 : 0;
    IrRef value = call_leaf(builder, call, callee, call->arguments + skipped, call->count - skipped);
    if (call->result != TYPE_REF || !(callee->intrinsic->detail & LEAF_FILLS))
        return value;
    return call->arguments[callee->intrinsic->detail & LEAF_FILLS_THIRD ? 2 : call->count - 1];
}

// ---- Strings ----

static IrRef build_word_difference(Builder *builder, const IrRef *arrays, IrRef index)
{
    return build_binary(builder, IR_XOR, build_load_element(builder, arrays[0], index, TYPE_BYTE, TYPE_LONG),
                        build_load_element(builder, arrays[1], index, TYPE_BYTE, TYPE_LONG));
}

// Most strings that differ also differ in length, and most others fit two words. An array is padded to
// whole words with zeros.
IrRef intrinsic_equal_bytes(Builder *builder, Call *call, const Callee *callee)
{
    enum { SHORT_LENGTH = 16, WORD_LOG2 = 3 };
    if (!can_call(builder, ROUTINE_BYTES_EQUAL))
        return DECLINED;
    IrRef length = build_length(builder, call->arguments[0]);
    Fork fork = build_fork(builder, (Test){length, build_length(builder, call->arguments[1]), IF_EQ, false},
                           0.5f, 0.5f);
    if (edge_resume(builder, fork.no))
        call_return(builder, call, build_int(builder, 0));
    if (!edge_resume(builder, fork.yes))
        return IR_NONE;
    if (is_full_effort(builder->compilation)) {
        IrRef last = build_with_constant(builder, IR_ADD, length, -1);
        fork = build_fork(builder, (Test){last, build_int(builder, SHORT_LENGTH), IF_BELOW, false}, 0.85f,
                          0.15f);
        if (edge_resume(builder, fork.yes)) {
            IrRef first_word = build_word_difference(builder, call->arguments, build_int(builder, 0));
            IrRef last_word = build_word_difference(builder, call->arguments,
                                                    build_with_constant(builder, IR_USHR, last, WORD_LOG2));
            call_return(
                builder, call,
                build_test(builder, test_against_zero(builder, IF_EQ,
                                                      build_binary(builder, IR_OR, first_word, last_word))));
        }
        if (!edge_resume(builder, fork.no))
            return IR_NONE;
    }
    return intrinsic_leaf(builder, call, callee);
}

// Arrays.equals of bytes.
IrRef intrinsic_equal_arrays(Builder *builder, Call *call, const Callee *callee)
{
    if (!can_call(builder, ROUTINE_BYTES_EQUAL))
        return DECLINED;
    for (int i = 0; i < 2; i++) {
        Fork fork = build_fork(builder, test_against_zero(builder, IF_NE, call->arguments[i]), 1, 0);
        if (edge_resume(builder, fork.no))
            call_return(builder, call,
                        build_test(builder, test_against_zero(builder, IF_EQ, call->arguments[1 - i])));
        if (!edge_resume(builder, fork.yes))
            return IR_NONE;
    }
    return intrinsic_equal_bytes(builder, call, callee);
}

// StringUTF16.getChars(value, start, end, target, target start).
IrRef intrinsic_get_chars(Builder *builder, Call *call, const Callee *callee)
{
    if (!can_call(builder, ROUTINE_COPY_CHARS))
        return DECLINED;
    const IrRef *given = call->arguments;
    return call_leaf(
        builder, call, callee,
        OPERANDS(given[0], given[1], given[3], given[4], build_binary(builder, IR_SUB, given[2], given[1])));
}

static IrRef build_primitive_array(Builder *builder, BasicType element, IrRef length)
{
    IrRef class = build_symbol(builder, primitive_array_class(builder, element));
    return build_new_array(builder, class, element, length);
}

// StringUTF16.toBytes(chars, start, count).
IrRef intrinsic_chars_to_bytes(Builder *builder, Call *call, const Callee *callee)
{
    IrRef count = call->arguments[2];
    if (!can_call(builder, ROUTINE_COPY_CHARS))
        return DECLINED;
    if (!call_really_unless(builder, call, callee,
                            (Test){count, build_int(builder, INT32_MAX / 4), IF_BELOW, false}))
        return IR_NONE;
    IrRef bytes = build_primitive_array(builder, TYPE_BYTE, build_binary(builder, IR_ADD, count, count));
    call_leaf(builder, call, callee,
              OPERANDS(call->arguments[0], call->arguments[1], bytes, build_int(builder, 0), count));
    return bytes;
}

// ---- Numbers ----

// BigInteger.implMultiplyToLen(x, x count, y, y count, product), which makes the product's array unless it
// is given one. The routine declines one that is too short.
IrRef intrinsic_big_multiply(Builder *builder, Call *call, const Callee *callee)
{
    if (!can_call(builder, ROUTINE_BIG_MULTIPLY))
        return DECLINED;
    const IrRef *given = call->arguments;
    Fork fork = build_fork(builder, test_against_zero(builder, IF_EQ, given[4]), 0.5f, 0.5f);
    if (edge_resume(builder, fork.no)) {
        call_leaf(builder, call, callee, given, call->count);
        call_return(builder, call, given[4]);
    }
    if (!edge_resume(builder, fork.yes))
        return IR_NONE;
    IrRef product =
        build_primitive_array(builder, TYPE_INT, build_binary(builder, IR_ADD, given[1], given[3]));
    call_leaf(builder, call, callee, OPERANDS(given[0], given[1], given[2], given[3], product));
    return product;
}

IrRef intrinsic_pow(Builder *builder, Call *call, const Callee *callee)
{
    const IrNode *exponent = node_of(builder, call->arguments[1]);
    if (exponent->op == IR_CONSTANT && exponent->immediate == (Value){.d = 2}.j)
        return build_binary(builder, IR_MUL, call->arguments[0], call->arguments[0]);
    return intrinsic_leaf(builder, call, callee);
}

// The natives of StrictMath never look at their JNIEnv. The routine gives NaN until the method is bound.
IrRef intrinsic_strict_math(Builder *builder, Call *call, const Callee *callee)
{
    if (callee->description->body != BODY_NATIVE)
        return DECLINED;
    IrRef value = build_leaf_call(builder, ROUTINE_STRICT_MATH, WRITES_NOTHING, KIND_DOUBLE,
                                  OPERANDS(build_symbol(builder, callee->symbol), call->arguments[0],
                                           call->arguments[call->count - 1]));
    call_really_unless(builder, call, callee, (Test){value, value, IF_EQ, false});
    return value;
}
