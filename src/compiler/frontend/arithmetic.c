// Arithmetic: folding constants, algebra, ranges of ints, and division by a constant as a multiplication
// (Granlund and Montgomery, "Division by Invariant Integers using Multiplication").
//
// A constant operand goes to the right. Floating-point operations are only numbered.
#include "compiler/frontend/builder.h"
#include "heap/object.h"

static unsigned bit_width(Kind kind)
{
    return kind == KIND_LONG ? 64 : 32;
}

static bool is_shift(IrOp op)
{
    return op == IR_SHL || op == IR_SHR || op == IR_USHR || op == IR_ROTATE_LEFT;
}

static bool is_power_of_two(int64_t value)
{
    return value > 0 && !(value & (value - 1));
}

typedef struct Range {
    int64_t min, max;
} Range;

#define MAY_WRAP ((Range){INT64_MIN, INT64_MAX})

static Range shift_range(IrOp op, Type value, unsigned count)
{
    if (op == IR_SHL)
        return (Range){value.min * ((int64_t)1 << count), value.max * ((int64_t)1 << count)};
    if (op == IR_SHR || value.min >= 0)
        return (Range){value.min >> count, value.max >> count};
    return (Range){0, UINT32_MAX >> count};
}

// Of the exact result, which may not fit an int.
static Range result_range(IrOp op, Type a, Type b)
{
    bool are_natural = a.min >= 0 && b.min >= 0;
    switch (op) {
    case IR_ADD: return (Range){(int64_t)a.min + b.min, (int64_t)a.max + b.max};
    case IR_SUB: return (Range){(int64_t)a.min - b.max, (int64_t)a.max - b.min};
    case IR_MUL: return are_natural ? (Range){(int64_t)a.min * b.min, (int64_t)a.max * b.max} : MAY_WRAP;
    case IR_DIV: return are_natural ? (Range){0, a.max} : MAY_WRAP;
    case IR_REM: return are_natural ? (Range){0, MIN(a.max, b.max)} : MAY_WRAP;
    case IR_AND:
        if (a.min < 0 && b.min < 0)
            return MAY_WRAP;
        return (Range){0, MIN(a.min >= 0 ? a.max : INT32_MAX, b.min >= 0 ? b.max : INT32_MAX)};
    case IR_OR:
    case IR_XOR:
        return are_natural ? (Range){0, ((int64_t)1 << log2_ceiling((size_t)MAX(a.max, b.max) + 1)) - 1}
                           : MAY_WRAP;
    case IR_SHL:
    case IR_SHR:
    case IR_USHR:
        if (b.min == b.max)
            return shift_range(op, a, b.min & 31);
        return op != IR_SHL && a.min >= 0 ? (Range){0, a.max} : MAY_WRAP;
    default: return MAY_WRAP;
    }
}

static IrRef build_operation(Builder *builder, IrOp op, Kind kind, IrRef left, IrRef right)
{
    IrNode node = {.op = op, .kind = kind};
    Range range =
        kind == KIND_INT ? result_range(op, infer_type(builder, left), infer_type(builder, right)) : MAY_WRAP;
    if (range.min < INT32_MIN || range.max > INT32_MAX)
        return build_numbered(builder, node, left, right);
    if (range.min == range.max)
        return build_int(builder, (int32_t)range.min);

    // What is known here says nothing of an equal node that came before.
    IrRef next = builder->graph->nodes.count;
    node.flags = IR_NO_WRAP;
    IrRef value = build_numbered(builder, node, left, right);
    if (value == next)
        return with_type(builder, value, type_range((int32_t)range.min, (int32_t)range.max));
    refine_range(builder, value, range.min, range.max);
    return value;
}

static bool is_natural(const Builder *builder, IrRef value)
{
    return node_of(builder, value)->kind == KIND_INT && infer_type(builder, value).min >= 0;
}

// The divisor is above 1.
static IrRef divide(Builder *builder, Kind kind, IrRef value, int64_t divisor)
{
    unsigned width = bit_width(kind), log = log2_ceiling((size_t)divisor);
    IrRef sign = build_with_constant(builder, IR_SHR, value, width - 1);
    if (is_power_of_two(divisor)) {
        IrRef bias = build_with_constant(builder, IR_USHR, sign, width - log);
        return build_with_constant(builder, IR_SHR, build_binary(builder, IR_ADD, value, bias), log);
    }

    int64_t magic = (int64_t)(((unsigned __int128)1 << (width - 1 + log)) / (uint64_t)divisor + 1);
    IrRef floor;
    if (kind == KIND_INT) {
        IrRef product = build_with_constant(builder, IR_MUL, build_convert(builder, value, KIND_LONG), magic);
        floor = build_convert(builder, build_with_constant(builder, IR_SHR, product, 31 + log), KIND_INT);
        if (is_natural(builder, value))
            refine_range(builder, floor, 0, infer_type(builder, value).max / divisor);
    } else {
        IrRef high =
            build_binary(builder, IR_ADD, build_with_constant(builder, IR_MUL_HIGH, value, magic), value);
        floor = build_with_constant(builder, IR_SHR, high, log - 1);
    }
    return build_binary(builder, IR_SUB, floor, sign);
}

static IrRef divide_by_constant(Builder *builder, IrOp op, Kind kind, IrRef value, int64_t divisor)
{
    if (divisor == 0 || divisor == (kind == KIND_INT ? INT32_MIN : INT64_MIN))
        return IR_NONE;
    int64_t size = divisor < 0 ? -divisor : divisor;
    bool natural = is_natural(builder, value);
    if (op == IR_REM && size == 1)
        return build_constant(builder, kind, 0);
    if (op == IR_REM && natural && is_power_of_two(size))
        return build_with_constant(builder, IR_AND, value, size - 1);

    IrRef quotient = size == 1 ? value : divide(builder, kind, value, size);
    if (op == IR_DIV)
        return divisor < 0 ? build_negate(builder, quotient) : quotient;
    IrRef remainder =
        build_binary(builder, IR_SUB, value, build_with_constant(builder, IR_MUL, quotient, size));
    if (kind == KIND_INT)
        refine_range(builder, remainder, natural ? 0 : 1 - size, size - 1);
    return remainder;
}

static bool mask_keeps_all(const Builder *builder, IrRef value, int64_t mask)
{
    return mask == -1 || (is_power_of_two(mask + 1) && is_natural(builder, value) &&
                          infer_type(builder, value).max <= mask);
}

// Returns none if there is nothing simpler.
static IrRef simplify_with_constant(Builder *builder, IrOp op, Kind kind, IrRef left, int64_t right)
{
    switch (op) {
    case IR_SUB: return build_with_constant(builder, IR_ADD, left, -right);
    case IR_ADD:
        if (right && node_of(builder, left)->op == IR_ADD &&
            is_constant(builder, operand_of(builder, left, 1)) &&
            node_of(builder, operand_of(builder, left, 1))->immediate == -right)
            return operand_of(builder, left, 0);
        return right ? IR_NONE : left;
    case IR_OR:
    case IR_XOR: return right ? IR_NONE : left;
    case IR_AND:
        return !right                                 ? build_constant(builder, kind, 0)
               : mask_keeps_all(builder, left, right) ? left
                                                      : IR_NONE;
    case IR_MUL:
        if (is_power_of_two(right))
            return build_with_constant(builder, IR_SHL, left, log2_ceiling((size_t)right));
        return right == -1 ? build_negate(builder, left) : right ? IR_NONE : build_constant(builder, kind, 0);
    case IR_DIV:
    case IR_REM: return divide_by_constant(builder, op, kind, left, right);
    case IR_MUL_HIGH: return IR_NONE;
    default: {
        int64_t count = right & (bit_width(kind) - 1);
        return !count ? left : count == right ? IR_NONE : build_with_constant(builder, op, left, count);
    }
    }
}

IrRef build_binary(Builder *builder, IrOp op, IrRef left, IrRef right)
{
    Kind kind = node_of(builder, left)->kind;
    if (kind_is_floating(kind)) {
        if (op != IR_REM)
            return build_numbered(builder, (IrNode){.op = op, .kind = kind}, left, right);
        Routine routine = kind == KIND_FLOAT ? ROUTINE_FLOAT_REMAINDER : ROUTINE_DOUBLE_REMAINDER;
        return build_leaf_call(builder, routine, WRITES_NOTHING, kind, OPERANDS(left, right));
    }

    if (is_constant(builder, right)) {
        int64_t constant = node_of(builder, right)->immediate;
        if (is_constant(builder, left))
            return build_constant(builder, kind,
                                  ir_evaluate(op, kind, node_of(builder, left)->immediate, constant));
        IrRef simpler = simplify_with_constant(builder, op, kind, left, constant);
        if (simpler)
            return simpler;
    } else if (is_constant(builder, left) && (ir_op_properties[op] & OP_COMMUTES)) {
        return build_binary(builder, op, right, left);
    } else if (left == right && (op == IR_SUB || op == IR_XOR)) {
        return build_constant(builder, kind, 0);
    } else if (left == right && (op == IR_AND || op == IR_OR)) {
        return left;
    }
    return build_operation(builder, op, kind, left, right);
}

IrRef build_with_constant(Builder *builder, IrOp op, IrRef left, int64_t right)
{
    Kind kind = is_shift(op) ? KIND_INT : node_of(builder, left)->kind;
    return build_binary(builder, op, left, build_constant(builder, kind, right));
}

IrRef build_negate(Builder *builder, IrRef value)
{
    const IrNode *node = node_of(builder, value);
    if (node->op == IR_CONSTANT && (node->kind == KIND_INT || node->kind == KIND_LONG))
        return build_constant(builder, node->kind, -node->immediate);
    return build_numbered(builder, (IrNode){.op = IR_NEG, .kind = node->kind}, value, IR_NONE);
}

IrRef build_convert(Builder *builder, IrRef value, Kind kind)
{
    const IrNode *node = node_of(builder, value);
    if (node->kind == kind)
        return value;
    if (node->op == IR_CONSTANT && (node->kind == KIND_INT || node->kind == KIND_LONG)) {
        Value converted = {.j = node->immediate};
        if (kind == KIND_FLOAT)
            converted.bits = (uint32_t)(Value){.f = (float)node->immediate}.i;
        else if (kind == KIND_DOUBLE)
            converted.d = (double)node->immediate;
        return build_constant(builder, kind, converted.j);
    }
    if (node->op == IR_CONVERT && node->kind == KIND_LONG && kind == KIND_INT &&
        node_of(builder, operand_of(builder, value, 0))->kind == KIND_INT)
        return operand_of(builder, value, 0);
    return build_numbered(builder, (IrNode){.op = IR_CONVERT, .kind = kind}, value, IR_NONE);
}

IrRef build_narrow(Builder *builder, IrRef value, BasicType type)
{
    if (type == TYPE_INT || kind_of_type(type) != KIND_INT)
        return value;
    if (type == TYPE_BOOLEAN)
        return build_with_constant(builder, IR_AND, value, 1);
    Type known = infer_type(builder, value), narrow = type_of_basic(type);
    if (known.min >= narrow.min && known.max <= narrow.max)
        return value;
    if (known.min == known.max)
        return build_int(builder, type == TYPE_BYTE    ? (int8_t)known.min
                                  : type == TYPE_SHORT ? (int16_t)known.min
                                                       : (uint16_t)known.min);
    IrNode node = {.op = IR_NARROW, .kind = KIND_INT, .detail = type};
    return with_type(builder, build_numbered(builder, node, value, IR_NONE), narrow);
}

IrRef build_compare(Builder *builder, IrRef left, IrRef right, int if_unordered)
{
    const IrNode *a = node_of(builder, left), *b = node_of(builder, right);
    if (a->kind == KIND_LONG && a->op == IR_CONSTANT && b->op == IR_CONSTANT)
        return build_int(builder, (a->immediate > b->immediate) - (a->immediate < b->immediate));
    IrNode node = {.op = IR_COMPARE, .kind = KIND_INT, .immediate = if_unordered};
    return with_type(builder, build_node(builder, node, OPERANDS(left, right)), type_range(-1, 1));
}
