// Operations on lanes, and the sequences that stand in for those that the machine lacks.
#include "compiler/x64/vector.h"

enum { BYTES, SHORTS, INTS, LONGS, FLOATS, DOUBLES, COLUMN_COUNT };

#define FLOATING(byte) [FLOATS] = MAP_0F | (byte), [DOUBLES] = PACKED(byte)
#define FOR_ALL(opcode) {opcode, opcode, opcode, opcode, opcode, opcode}
#define OF_LONGS(opcode) (EVEX | WIDE | (opcode))

// clang-format off
static const Opcode instructions[LANE_OPERATION_COUNT][COLUMN_COUNT] = {
    [LANE_ADD]           = {PACKED(0xfc), PACKED(0xfd), PACKED(0xfe), PACKED(0xd4), FLOATING(0x58)},
    [LANE_SUB]           = {PACKED(0xf8), PACKED(0xf9), PACKED(0xfa), PACKED(0xfb), FLOATING(0x5c)},
    [LANE_MUL]           = {0, PACKED(0xd5), PACKED_38(0x40), OF_LONGS(PACKED_38(0x40)), FLOATING(0x59)},
    [LANE_DIV]           = {FLOATING(0x5e)},
    [LANE_AND]           = FOR_ALL(V_AND),
    [LANE_OR]            = FOR_ALL(V_OR),
    [LANE_XOR]           = FOR_ALL(V_XOR),
    [LANE_AND_NOT]       = FOR_ALL(V_AND_NOT),
    [LANE_MIN]           = {PACKED_38(0x38), PACKED(0xea), PACKED_38(0x39), OF_LONGS(PACKED_38(0x39))},
    [LANE_MAX]           = {PACKED_38(0x3c), PACKED(0xee), PACKED_38(0x3d), OF_LONGS(PACKED_38(0x3d))},
    [LANE_ABS]           = {PACKED_38(0x1c), PACKED_38(0x1d), PACKED_38(0x1e), OF_LONGS(PACKED_38(0x1f))},
    [LANE_SQRT]          = {FLOATING(0x51)},
    [LANE_ROUND]         = {[FLOATS] = PACKED_3A(0x08), [DOUBLES] = PACKED_3A(0x09)},
    [LANE_SHL]           = {0, PACKED(0xf1), PACKED(0xf2), PACKED(0xf3)},
    [LANE_SHR]           = {0, PACKED(0xe1), PACKED(0xe2), OF_LONGS(PACKED(0xe2))},
    [LANE_USHR]          = {0, PACKED(0xd1), PACKED(0xd2), PACKED(0xd3)},
    [LANE_EQUAL]         = {PACKED(0x74), PACKED(0x75), PACKED(0x76), PACKED_38(0x29)},
    [LANE_GREATER]       = {PACKED(0x64), PACKED(0x65), PACKED(0x66), PACKED_38(0x37)},
    [LANE_BIT_COUNT]     = {[INTS] = EVEX | PACKED_38(0x55), OF_LONGS(PACKED_38(0x55))},
    [LANE_LEADING_ZEROS] = {[INTS] = EVEX | PACKED_38(0x44), OF_LONGS(PACKED_38(0x44))},
    [LANE_MUL_HIGH]      = {[SHORTS] = PACKED(0xe4)},
    [LANE_MUL_HALVES]    = {[LONGS] = PACKED_38(0x28)},
    [LANE_DOT]           = {[SHORTS] = PACKED(0xf5)},
};

static const Opcode unsigned_instructions[LANE_OPERATION_COUNT][COLUMN_COUNT] = {
    [LANE_MIN]        = {PACKED(0xda), PACKED_38(0x3a), PACKED_38(0x3b), OF_LONGS(PACKED_38(0x3b))},
    [LANE_MAX]        = {PACKED(0xde), PACKED_38(0x3e), PACKED_38(0x3f), OF_LONGS(PACKED_38(0x3f))},
    [LANE_MUL_HALVES] = {[LONGS] = PACKED(0xf4)},
};
// clang-format on

enum {
    V_SUM_DIFFERENCES = PACKED(0xf6),
    V_ADD_PRODUCT = PACKED_38(0xb8),
    V_DOT_BYTES = PACKED_38(0x04),
    V_BLEND_BYTES = PACKED_3A(0x4c),
    V_BLEND_SHORTS = PACKED_3A(0x0e),
    V_ALIGN = PACKED_3A(0x0f),
    V_SHIFT_SHORTS = PACKED(0x71),
    V_SHIFT_WHOLE = PACKED(0x73),
    WHOLE_RIGHT = 3,
    WHOLE_LEFT = 7,
};

// The immediates of shuffles.
enum {
    ODD_INTS_DOWN = 0xf5,
    ODD_INTS = 0xcc,
    SECOND_INT = 0x55,
    LAST_LONG = 0xee,
    LAST_OF_FOUR = 0xff,
    SWAP_HALVES = 0x4e,
    MIDDLE_HALVES = 0x21,
    ZERO_THEN_LOWER_HALF = 0x08,
};

static unsigned column_of(BasicType type)
{
    return type_size_log2(type) + (type_is_float(type) ? FLOATS - INTS : 0);
}

// Or 0 if this machine has none.
static Opcode find_instruction(const Machine *machine, LaneOperation operation, BasicType type,
                               bool is_unsigned)
{
    Opcode opcode = is_unsigned ? unsigned_instructions[operation][column_of(type)] : 0;
    if (!opcode)
        opcode = instructions[operation][column_of(type)];
    return opcode & EVEX && !(machine->cpu_features & CPU_AVX512) ? 0 : opcode;
}

static Opcode instruction(Lanes lanes, LaneOperation operation)
{
    return find_instruction(&lanes.gen->machine, operation, lanes.type, lanes.form.is_unsigned);
}

static Lanes with_sign(Lanes lanes, bool is_unsigned)
{
    lanes.form.is_unsigned = is_unsigned;
    return lanes;
}

static void operate(Lanes lanes, LaneOperation operation, unsigned to, unsigned a, unsigned b)
{
    lanes_binary(lanes, operation, to, a, operand_register(b));
}

static uint64_t sign_bit(Lanes lanes)
{
    return (uint64_t)1 << ((8 << type_size_log2(lanes.type)) - 1);
}

static unsigned zeros(Lanes lanes, unsigned reg)
{
    operate(lanes_halved(lanes), LANE_XOR, reg, reg, reg);
    return reg;
}

// It may change `spare`.
static void blend(Lanes lanes, unsigned to, unsigned mask, unsigned if_true, unsigned if_false,
                  unsigned spare)
{
    if (has_feature(lanes, CPU_AVX2)) {
        vector_binary(lanes, V_BLEND_BYTES, to, if_false, operand_register(if_true), (int)(mask & 15) << 4);
        return;
    }
    spare = vector_temporary(lanes, spare);
    operate(lanes, LANE_XOR, spare, if_true, if_false);
    operate(lanes, LANE_AND, spare, spare, mask);
    operate(lanes, LANE_XOR, to, spare, if_false);
}

// ---- Two operands ----

static void multiply_longs(Lanes lanes, unsigned to, unsigned a, unsigned b)
{
    lanes = with_sign(lanes, true);
    unsigned cross = vector_temporary(lanes, 0), other = vector_temporary(lanes, 1);
    lanes_shift(lanes, LANE_USHR, cross, a, 32);
    operate(lanes, LANE_MUL_HALVES, cross, cross, b);
    lanes_shift(lanes, LANE_USHR, other, b, 32);
    operate(lanes, LANE_MUL_HALVES, other, other, a);
    operate(lanes, LANE_ADD, cross, cross, other);
    lanes_shift(lanes, LANE_SHL, cross, cross, 32);
    operate(lanes, LANE_MUL_HALVES, other, a, b);
    operate(lanes, LANE_ADD, to, other, cross);
}

static void multiply_high(Lanes lanes, unsigned to, unsigned a, unsigned b)
{
    lanes = lanes_as(lanes, TYPE_LONG);
    unsigned odd = vector_temporary(lanes, 0), even = vector_temporary(lanes, 1);
    vector_unary(lanes, V_SHUFFLE_INTS, odd, operand_register(a), ODD_INTS_DOWN);
    vector_unary(lanes, V_SHUFFLE_INTS, even, operand_register(b), ODD_INTS_DOWN);
    operate(lanes, LANE_MUL_HALVES, odd, odd, even);
    operate(lanes, LANE_MUL_HALVES, even, a, b);
    lanes_shift(lanes, LANE_USHR, even, even, 32);
    vector_binary(lanes, V_BLEND_SHORTS, to, even, operand_register(odd), ODD_INTS);
}

static void choose_longs(Lanes lanes, bool wants_greater, unsigned to, unsigned a, unsigned b)
{
    unsigned greater = vector_temporary(lanes, 0);
    if (lanes.form.is_unsigned) {
        unsigned other = vector_temporary(lanes, 1);
        lanes_binary(lanes, LANE_XOR, greater, a, vector_repeated(lanes, sign_bit(lanes)));
        lanes_binary(lanes, LANE_XOR, other, b, vector_repeated(lanes, sign_bit(lanes)));
        operate(lanes, LANE_GREATER, greater, greater, other);
    } else {
        operate(lanes, LANE_GREATER, greater, a, b);
    }
    blend(lanes, to, greater, wants_greater ? a : b, wants_greater ? b : a, 1);
}

// SSE has no predicate for unequal and ordered.
static void compare_floats(Lanes lanes, LaneOperation operation, unsigned to, unsigned a, unsigned b)
{
    Opcode opcode = V_COMPARE_FLOATS | (lanes.type == TYPE_DOUBLE ? PREFIX_66 : 0);
    if (operation != LANE_UNEQUAL) {
        vector_binary(lanes, opcode, to, b, operand_register(a),
                      operation == LANE_EQUAL     ? FLOATS_EQUAL
                      : operation == LANE_GREATER ? FLOATS_LESS
                                                  : FLOATS_AT_MOST);
        return;
    }
    unsigned less = vector_temporary(lanes, 0), greater = vector_temporary(lanes, 1);
    compare_floats(lanes, LANE_GREATER, less, b, a);
    compare_floats(lanes, LANE_GREATER, greater, a, b);
    operate(lanes, LANE_OR, to, less, greater);
}

// The machine's instruction gives its second operand for two zeros and for NaN, so it is used both ways
// round.
static void choose_floats(Lanes lanes, bool wants_greater, unsigned to, unsigned a, unsigned b)
{
    Opcode prefix = lanes.type == TYPE_DOUBLE ? PREFIX_66 : 0,
           opcode = prefix | MAP_0F | (wants_greater ? 0x5f : 0x5d);
    unsigned chosen = vector_temporary(lanes, 0), other = vector_temporary(lanes, 1),
             is_ordered = vector_temporary(lanes, 2);
    vector_binary(lanes, opcode, chosen, a, operand_register(b), NO_IMMEDIATE);
    vector_binary(lanes, opcode, other, b, operand_register(a), NO_IMMEDIATE);
    operate(lanes, wants_greater ? LANE_AND : LANE_OR, chosen, chosen, other);
    operate(lanes, LANE_ADD, other, a, b);
    vector_binary(lanes, V_COMPARE_FLOATS | prefix, is_ordered, a, operand_register(b), FLOATS_ORDERED);
    blend(lanes, to, is_ordered, chosen, other, 0);
}

static void slide(Lanes lanes, unsigned to, unsigned a, unsigned b)
{
    unsigned before = lanes.form.size == HALF_SIZE ? a : vector_temporary(lanes, 0);
    if (lanes.form.size > HALF_SIZE)
        vector_binary(lanes, V_PERMUTE_HALVES, before, a, operand_register(b), MIDDLE_HALVES);
    else if (lanes.form.size < HALF_SIZE)
        vector_shift(lanes, V_SHIFT_WHOLE, WHOLE_LEFT, before, a, HALF_SIZE - lanes.form.size);
    vector_binary(lanes, V_ALIGN, to, b, operand_register(before),
                  HALF_SIZE - (1 << type_size_log2(lanes.type)));
}

// Where there is no instruction, `b` is in a register.
void lanes_binary(Lanes lanes, LaneOperation operation, unsigned to, unsigned a, Operand b)
{
    if (instruction(lanes, operation))
        vector_binary(lanes, instruction(lanes, operation), to, a, b, NO_IMMEDIATE);
    else if (operation == LANE_SLIDE)
        slide(lanes, to, a, b.base);
    else if (type_is_float(lanes.type) && (operation == LANE_MIN || operation == LANE_MAX))
        choose_floats(lanes, operation == LANE_MAX, to, a, b.base);
    else if (type_is_float(lanes.type))
        compare_floats(lanes, operation, to, a, b.base);
    else if (operation == LANE_MUL)
        multiply_longs(lanes, to, a, b.base);
    else if (operation == LANE_MUL_HIGH)
        multiply_high(lanes, to, a, b.base);
    else
        choose_longs(lanes, operation == LANE_MAX, to, a, b.base);
}

static bool is_shift(LaneOperation operation)
{
    return operation == LANE_SHL || operation == LANE_SHR || operation == LANE_USHR;
}

bool lanes_take_memory_operand(const IrNode *node)
{
    if (node->op != IR_VECTOR || node->operand_count != 2)
        return false;
    LaneOperation operation = (VectorForm){.bits = node->immediate}.operation;
    return !is_shift(operation) && find_instruction(&(Machine){0}, operation, node->detail, false);
}

// ---- Shifts ----

// Shifts in zeros, and then spreads the sign from where it has gone.
static void shift_signed(Lanes lanes, unsigned to, unsigned from, unsigned count)
{
    unsigned shifted = vector_temporary(lanes, 0);
    lanes_shift(lanes, LANE_USHR, shifted, from, count);
    lanes_binary(lanes, LANE_XOR, shifted, shifted, vector_repeated(lanes, sign_bit(lanes) >> count));
    lanes_binary(lanes, LANE_SUB, to, shifted, vector_repeated(lanes, sign_bit(lanes) >> count));
}

void lanes_shift(Lanes lanes, LaneOperation operation, unsigned to, unsigned from, unsigned count)
{
    unsigned size_log2 = type_size_log2(lanes.type), extension = operation == LANE_SHL   ? 6
                                                                 : operation == LANE_SHR ? 4
                                                                                         : 2;
    Opcode general = instruction(lanes, operation);
    if (general) {
        vector_shift(lanes, general & EVEX ? OF_LONGS(V_SHIFT_SHORTS + 1) : V_SHIFT_SHORTS + size_log2 - 1,
                     extension, to, from, count);
    } else if (operation == LANE_SHR) {
        shift_signed(lanes, to, from, MIN(count, (8u << size_log2) - 1));
    } else {
        vector_shift(lanes, V_SHIFT_SHORTS, extension, to, from, count);
        lanes_binary(lanes, LANE_AND, to, to,
                     vector_repeated(lanes, operation == LANE_SHL ? (uint64_t)0xff << count
                                                                  : (uint64_t)0xff >> count));
    }
}

static void select_variable_shift(Lanes lanes, IrRef ref, const IrNode *node)
{
    Generator *gen = lanes.gen;
    LaneOperation operation = lanes.form.operation;
    unsigned value = registers_use(gen, operand_of(gen, node, 0)),
             by = registers_use(gen, operand_of(gen, node, 1));
    unsigned to = registers_define_last(gen, ref);
    Opcode opcode = instruction(lanes, operation);
    if (by >= XMM0) {
        opcode = (opcode & EVEX) | (lanes.type == TYPE_LONG ? WIDE : 0) |
                 PACKED_38(operation == LANE_SHL   ? 0x47
                           : operation == LANE_SHR ? 0x46
                                                   : 0x45);
    } else {
        vector_unary(lanes_halved(lanes), SSE_MOVD_TO_XMM, XMM15, operand_register(by), NO_IMMEDIATE);
        by = XMM15;
    }
    vector_binary(lanes, opcode, to, value, operand_register(by), NO_IMMEDIATE);
}

// ---- One operand ----

// Reverses each group of `group` bytes, in units of `unit`.
static void reverse_within(Lanes lanes, unsigned to, unsigned from, unsigned group, unsigned unit)
{
    uint8_t picks[VECTOR_SIZE_LIMIT];
    for (unsigned i = 0; i < VECTOR_SIZE_LIMIT; i++)
        picks[i] = (uint8_t)((i ^ (MIN(group, (unsigned)HALF_SIZE) - unit)) % HALF_SIZE);
    vector_binary(lanes, V_SHUFFLE_BYTES, to, from, vector_literal(lanes, picks), NO_IMMEDIATE);
    if (group > HALF_SIZE)
        vector_unary(lanes, V_PERMUTE_LONGS, to, operand_register(to), SWAP_HALVES);
}

// Looks each nibble up in a table (Mula, Kurz and Lemire, "Faster Population Counts Using AVX2
// Instructions").
static void count_bits(Lanes lanes, unsigned to, unsigned from)
{
    Lanes bytes = lanes_as(lanes, TYPE_BYTE), shorts = lanes_as(lanes, TYPE_SHORT);
    uint8_t table[VECTOR_SIZE_LIMIT];
    for (unsigned i = 0; i < VECTOR_SIZE_LIMIT; i++)
        table[i] = (uint8_t)__builtin_popcount(i % HALF_SIZE);
    unsigned high = vector_temporary(lanes, 0), low = vector_temporary(lanes, 1),
             counts = vector_temporary(lanes, 2);
    lanes_shift(bytes, LANE_USHR, high, from, 4);
    lanes_binary(bytes, LANE_AND, low, from, vector_repeated(bytes, 15));
    vector_unary(lanes, V_LOAD, counts, vector_literal(lanes, table), NO_IMMEDIATE);
    vector_binary(lanes, V_SHUFFLE_BYTES, high, counts, operand_register(high), NO_IMMEDIATE);
    vector_binary(lanes, V_SHUFFLE_BYTES, counts, counts, operand_register(low), NO_IMMEDIATE);
    operate(bytes, LANE_ADD, counts, counts, high);
    if (lanes.type == TYPE_LONG) {
        vector_binary(lanes, V_SUM_DIFFERENCES, to, counts, operand_register(zeros(lanes, low)),
                      NO_IMMEDIATE);
        return;
    }
    vector_binary(lanes, V_DOT_BYTES, counts, counts, vector_repeated(bytes, 1), NO_IMMEDIATE);
    lanes_binary(shorts, LANE_DOT, to, counts, vector_repeated(shorts, 1));
}

static void absolute_longs(Lanes lanes, unsigned to, unsigned from)
{
    unsigned signs = zeros(lanes, vector_temporary(lanes, 0)), flipped = vector_temporary(lanes, 1);
    operate(lanes, LANE_GREATER, signs, signs, from);
    operate(lanes, LANE_XOR, flipped, from, signs);
    operate(lanes, LANE_SUB, to, flipped, signs);
}

static void spread_in_halves(Lanes lanes, unsigned to, unsigned from)
{
    int picks = lanes.type == TYPE_LONG ? LAST_LONG : lanes.form.size < HALF_SIZE ? SECOND_INT : LAST_OF_FOUR;
    vector_unary(lanes, V_SHUFFLE_INTS, to, operand_register(from), picks);
}

static void spread(Lanes lanes, unsigned to, unsigned from)
{
    spread_in_halves(lanes, to, from);
    if (lanes.is_long_register)
        vector_unary(lanes, V_PERMUTE_LONGS, to, operand_register(to), LAST_OF_FOUR);
}

static void running_sum(Lanes lanes, unsigned to, unsigned from)
{
    unsigned moved = vector_temporary(lanes, 0);
    for (unsigned distance = 1u << type_size_log2(lanes.type); distance < HALF_SIZE;
         distance *= 2, from = to) {
        vector_shift(lanes, V_SHIFT_WHOLE, WHOLE_LEFT, moved, from, distance);
        operate(lanes, LANE_ADD, to, from, moved);
    }
    if (lanes.is_long_register) {
        spread_in_halves(lanes, moved, to);
        vector_binary(lanes, V_PERMUTE_HALVES, moved, moved, operand_register(moved), ZERO_THEN_LOWER_HALF);
        operate(lanes, LANE_ADD, to, to, moved);
    }
}

static void lanes_unary(Lanes lanes, LaneOperation operation, unsigned to, unsigned from)
{
    unsigned lane_size = 1u << type_size_log2(lanes.type);
    if (is_shift(operation))
        lanes_shift(lanes, operation, to, from, (unsigned)lanes.form.number);
    else if (instruction(lanes, operation))
        vector_unary(lanes, instruction(lanes, operation), to, operand_register(from),
                     operation == LANE_ROUND ? lanes.form.number | SUPPRESS_INEXACT : NO_IMMEDIATE);
    else if (operation == LANE_RUNNING_SUM)
        running_sum(lanes, to, from);
    else if (operation == LANE_SPREAD)
        spread(lanes, to, from);
    else if (operation == LANE_REVERSE)
        reverse_within(lanes, to, from, lanes.form.size, lane_size);
    else if (operation == LANE_REVERSE_BYTES)
        reverse_within(lanes, to, from, lane_size, 1);
    else if (operation == LANE_SUM)
        vector_binary(lanes, V_SUM_DIFFERENCES, to, from, vector_repeated(lanes, 0), NO_IMMEDIATE);
    else if (operation == LANE_BIT_COUNT)
        count_bits(lanes, to, from);
    else
        absolute_longs(lanes, to, from);
}

// ---- Nodes ----

void select_lane_operation(Lanes lanes, IrRef ref, const IrNode *node)
{
    Generator *gen = lanes.gen;
    LaneOperation operation = lanes.form.operation;
    if (node->operand_count == 2 && is_shift(operation)) {
        select_variable_shift(lanes, ref, node);
        return;
    }
    unsigned a = registers_use(gen, operand_of(gen, node, 0));
    if (node->operand_count == 1) {
        lanes_unary(lanes, operation, registers_define_last(gen, ref), a);
        return;
    }
    IrRef second = operand_of(gen, node, 1);
    Operand b = lanes_take_memory_operand(node) ? vector_operand(lanes, second)
                                                : operand_register(registers_use(gen, second));
    if (operation == LANE_FMA) {
        Opcode opcode = V_ADD_PRODUCT | (lanes.type == TYPE_DOUBLE ? WIDE : 0);
        vector_binary(lanes, opcode, registers_define_from(gen, ref, operand_of(gen, node, 2)), a, b,
                      NO_IMMEDIATE);
    } else if (operation == LANE_BLEND) {
        unsigned if_false = registers_use(gen, operand_of(gen, node, 2));
        blend(lanes, registers_define_last(gen, ref), a, b.base, if_false, 0);
    } else {
        lanes_binary(lanes, operation, registers_define_last(gen, ref), a, b);
    }
}

static void add_in_order(Lanes lanes, IrRef ref, const IrNode *node)
{
    Generator *gen = lanes.gen;
    unsigned terms = registers_use(gen, operand_of(gen, node, 0)), term = vector_temporary(lanes, 0),
             upper = vector_temporary(lanes, 1),
             sum = registers_define_from(gen, ref, operand_of(gen, node, 1));
    Opcode add = SSE_ADD | (lanes.type == TYPE_DOUBLE ? PREFIX_F2 : PREFIX_F3);
    for (unsigned at = 0; at < lanes.form.size; at += 1u << type_size_log2(lanes.type)) {
        if (at == HALF_SIZE) {
            vector_unary(lanes, V_EXTRACT_HALF, terms, operand_register(upper), 1);
            terms = upper;
        }
        if (at % HALF_SIZE)
            vector_shift(lanes_halved(lanes), V_SHIFT_WHOLE, WHOLE_RIGHT, term, terms, at % HALF_SIZE);
        vector_binary(lanes_halved(lanes), add, sum, sum, operand_register(at % HALF_SIZE ? term : terms),
                      NO_IMMEDIATE);
    }
}

// Folds the upper half of the lanes onto the lower, until one is left.
void select_reduction(Lanes lanes, IrRef ref, const IrNode *node)
{
    Generator *gen = lanes.gen;
    if (lanes.form.operation == LANE_ADD_IN_ORDER) {
        add_in_order(lanes, ref, node);
        return;
    }
    unsigned rest = registers_use(gen, operand_of(gen, node, 0)), to = registers_define(gen, ref);
    unsigned folded = kind_is_float(node->kind) ? to : registers_take_temporary(gen, KIND_VECTOR),
             upper = registers_take_temporary(gen, KIND_VECTOR);
    bool wants_last = lanes.form.operation == LANE_LAST;
    for (unsigned size = lanes.form.size / 2u; size >= 1u << type_size_log2(lanes.type);
         size /= 2, rest = folded) {
        if (size == HALF_SIZE)
            vector_unary(lanes, V_EXTRACT_HALF, rest, operand_register(wants_last ? folded : upper), 1);
        else
            vector_shift(lanes_halved(lanes), V_SHIFT_WHOLE, WHOLE_RIGHT, wants_last ? folded : upper, rest,
                         size);
        if (!wants_last)
            operate(lanes_halved(lanes), lanes.form.operation, folded, rest, upper);
    }
    if (!kind_is_float(node->kind))
        vector_unary(lanes_halved(lanes), SSE_MOVD_FROM_XMM | width_of(node->kind), rest,
                     operand_register(to), NO_IMMEDIATE);
}

// ---- What the vectorizer asks ----

const VectorStyle machine_vector_style = {.masked_store_cost = 5, .unrolled_cost = 64};

unsigned machine_lane_cost(LaneOperation operation, BasicType type)
{
    bool is_long_sequence = operation == LANE_MUL_HIGH || operation == LANE_RUNNING_SUM ||
                            operation == LANE_BIT_COUNT || (operation == LANE_MUL && type == TYPE_LONG);
    return is_long_sequence ? 5 : operation == LANE_SPREAD ? 2 : 1;
}

bool machine_operates_on_lanes(const Machine *machine, LaneOperation operation, BasicType type)
{
    bool needs_instruction = operation == LANE_LEADING_ZEROS || operation == LANE_ABOVE ||
                             (operation == LANE_MUL && type == TYPE_BYTE);
    return !needs_instruction || find_instruction(machine, operation, type, false);
}

bool machine_shifts_lanes(const Machine *machine, LaneOperation operation, BasicType type,
                          bool each_by_its_own)
{
    if (each_by_its_own && (type_size_log2(type) < 2 || !(machine->cpu_features & CPU_AVX2)))
        return false;
    return find_instruction(machine, operation, type, false);
}
