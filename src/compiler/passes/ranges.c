// An interval holds wherever the value is, also in a lane whose iteration would not have computed it:
// nothing here rests on a branch or a check. A budget of steps ends the search, and any cycle of phis.
#include "compiler/passes/ranges.h"

enum { STEP_LIMIT = 96, DEPTH_LIMIT = 14 };

typedef struct Search {
    const IrGraph *graph;
    uint32_t steps, depth;
} Search;

typedef __int128 Wide;

static const Interval ALL_LONGS = {INT64_MIN, INT64_MAX};

static Interval find(Search *search, IrRef value);

static Interval all_of_kind(Kind kind)
{
    return kind == KIND_INT ? (Interval){INT32_MIN, INT32_MAX} : ALL_LONGS;
}

static Interval all_of_type(BasicType type)
{
    switch (type) {
    case TYPE_BOOLEAN: return (Interval){0, UINT8_MAX};
    case TYPE_BYTE: return (Interval){INT8_MIN, INT8_MAX};
    case TYPE_CHAR: return (Interval){0, UINT16_MAX};
    case TYPE_SHORT: return (Interval){INT16_MIN, INT16_MAX};
    default: return all_of_kind(kind_of_type(type));
    }
}

static Interval between(Wide min, Wide max)
{
    return min < INT64_MIN || max > INT64_MAX ? ALL_LONGS : (Interval){(int64_t)min, (int64_t)max};
}

static Interval product(Interval a, Interval b, unsigned shift)
{
    Wide corners[] = {(Wide)a.min * b.min, (Wide)a.min * b.max, (Wide)a.max * b.min, (Wide)a.max * b.max};
    return between(MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3])) >> shift,
                   MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3])) >> shift);
}

static Interval bitwise(IrOp op, Interval a, Interval b)
{
    if (op == IR_AND && (a.min >= 0 || b.min >= 0))
        return (Interval){0, MIN(a.min >= 0 ? a.max : INT64_MAX, b.min >= 0 ? b.max : INT64_MAX)};
    Interval both = interval_union(a, b);
    int64_t largest = MAX(both.max, ~both.min);
    int64_t ones = largest > 0 ? INT64_MAX >> (__builtin_clzll((uint64_t)largest) - 1) : 0;
    return (Interval){both.min < 0 ? ~ones : 0, ones};
}

static Interval shifted(const IrNode *node, Interval a, Interval by)
{
    unsigned bits = node->kind == KIND_INT ? 32 : 64, count = (unsigned)by.min & (bits - 1);
    bool keeps_sign = node->op == IR_SHR || (node->op == IR_USHR && a.min >= 0);
    if (by.min != by.max)
        return keeps_sign ? interval_union(a, (Interval){0, 0}) : ALL_LONGS;
    if (node->op == IR_SHL)
        return between(a.min * ((Wide)1 << count), a.max * ((Wide)1 << count));
    if (keeps_sign)
        return (Interval){a.min >> count, a.max >> count};
    return between(0, (((Wide)1 << bits) - 1) >> count);
}

// Of a value that is only chosen if `value condition other` holds.
static Interval given(Interval value, Condition condition, Interval other)
{
    Interval narrowed = value;
    if (condition == IF_LT || condition == IF_LE)
        narrowed.max = MIN(value.max, other.max);
    else if (condition == IF_GT || condition == IF_GE)
        narrowed.min = MAX(value.min, other.min);
    return narrowed.min <= narrowed.max ? narrowed : value;
}

static Interval selected(Search *search, const IrNode *node)
{
    const IrRef *operands = ir_operands(search->graph, node);
    Interval sides[2];
    for (unsigned side = 0; side < 2; side++) {
        IrRef value = operands[2 + side];
        const IrNode *chosen = ir_node(search->graph, value);
        Condition condition = side ? condition_negate(node->detail) : node->detail;
        if (chosen->op == IR_NEG && ir_operand(search->graph, chosen, 0) == operands[0]) {
            Interval negated = given(find(search, operands[0]), condition, find(search, operands[1]));
            sides[side] = between(-(Wide)negated.max, -(Wide)negated.min);
            continue;
        }
        sides[side] = find(search, value);
        if (value == operands[0])
            sides[side] = given(sides[side], condition, find(search, operands[1]));
        else if (value == operands[1])
            sides[side] = given(sides[side], condition_swap(condition), find(search, operands[0]));
    }
    return interval_union(sides[0], sides[1]);
}

static Interval binary(Search *search, const IrNode *node)
{
    Interval a = find(search, ir_operand(search->graph, node, 0)),
             b = find(search, ir_operand(search->graph, node, 1));
    switch (node->op) {
    case IR_ADD: return between((Wide)a.min + b.min, (Wide)a.max + b.max);
    case IR_SUB: return between((Wide)a.min - b.max, (Wide)a.max - b.min);
    case IR_MUL: return product(a, b, 0);
    case IR_DIV: return product(a, (Interval){-1, 1}, 0);
    case IR_MUL_HIGH: return product(a, b, 64);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return bitwise(node->op, a, b);
    default: return shifted(node, a, b);
    }
}

// Of the exact result, which may not fit the node's kind.
static Interval exactly(Search *search, const IrNode *node)
{
    const IrRef *operands = ir_operands(search->graph, node);
    switch (node->op) {
    case IR_LENGTH: return (Interval){0, INT32_MAX};
    case IR_TEST:
    case IR_IS_INSTANCE: return (Interval){0, 1};
    case IR_COMPARE: return (Interval){-1, 1};
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS:
    case IR_BIT_COUNT: return (Interval){0, 64};
    case IR_LOAD:
    case IR_LOAD_ELEMENT:
    case IR_LOAD_RAW:
    case IR_NARROW: return all_of_type(node->detail);
    case IR_CONVERT: return find(search, operands[0]);
    case IR_NEG: return product(find(search, operands[0]), (Interval){-1, -1}, 0);
    case IR_SELECT: return selected(search, node);
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_MUL_HIGH:
    case IR_DIV:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHL:
    case IR_SHR:
    case IR_USHR: return binary(search, node);
    case IR_PHI: {
        Interval all = find(search, operands[0]);
        for (uint32_t i = 1; i < node->operand_count; i++)
            all = interval_union(all, find(search, operands[i]));
        return all;
    }
    default: return ALL_LONGS;
    }
}

static Interval find(Search *search, IrRef value)
{
    const IrNode *node = ir_node(search->graph, value);
    Interval all = all_of_kind(node->kind);
    if (node->kind != KIND_INT && node->kind != KIND_LONG)
        return all;
    if (node->op == IR_CONSTANT)
        return (Interval){node->immediate, node->immediate};
    if (search->depth == DEPTH_LIMIT || ++search->steps > STEP_LIMIT)
        return all;
    search->depth++;
    Interval exact = exactly(search, node);
    search->depth--;
    return interval_is_within(exact, all.min, all.max) ? exact : all;
}

Interval interval_of(const IrGraph *graph, IrRef value)
{
    return find(&(Search){.graph = graph}, value);
}

bool interval_is_exact(const IrGraph *graph, IrRef value)
{
    const IrNode *node = ir_node(graph, value);
    Interval all = all_of_kind(node->kind), exact = exactly(&(Search){.graph = graph}, node);
    return exact.min != INT64_MIN && interval_is_within(exact, all.min, all.max);
}
