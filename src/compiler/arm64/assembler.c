// See the Arm Architecture Reference Manual for A-profile, chapter C4.
#include "compiler/arm64/assembler.h"

#include "compiler/backend/target.h"

enum { INSTRUCTION_SIZE = 4, OPERATION_SHIFT = 29, SUBTRACTS = A_SUB ^ A_ADD };

static bool fits_signed(int64_t value, unsigned bits)
{
    return value >= -((int64_t)1 << (bits - 1)) && value < (int64_t)1 << (bits - 1);
}

static Opcode field(int64_t value, unsigned bits, unsigned position)
{
    return ((Opcode)value & ((1u << bits) - 1)) << position;
}

static void write_word(uint8_t *at, Opcode word)
{
    memcpy(at, &word, sizeof word);
}

static Opcode read_word(const uint8_t *at)
{
    Opcode word;
    memcpy(&word, at, sizeof word);
    return word;
}

void arm64_encode(CodeBuffer *code, Opcode opcode, unsigned d, unsigned n, unsigned m)
{
    VECTOR_RESERVE(code->arena, code->bytes, INSTRUCTION_SIZE);
    write_word(code->bytes.items + code->bytes.count, opcode | (m & 31) << 16 | (n & 31) << 5 | (d & 31));
    code->bytes.count += INSTRUCTION_SIZE;
}

// ---- Immediates ----

// The width and the operation are in the same three bits in the forms with a register and an immediate.
static Opcode operation_of(Opcode opcode)
{
    return opcode >> OPERATION_SHIFT << OPERATION_SHIFT;
}

static uint64_t magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

bool arm64_is_sum_immediate(int64_t immediate)
{
    return magnitude(immediate) <= 0xfff || !(magnitude(immediate) & ~(uint64_t)0xfff000);
}

bool arm64_try_add(CodeBuffer *code, Opcode opcode, unsigned d, unsigned n, int64_t immediate)
{
    enum { ADD_IMMEDIATE = 0x11000000, TIMES_4096 = 1 << 22 };
    if (!arm64_is_sum_immediate(immediate))
        return false;
    Opcode size = (Opcode)magnitude(immediate);
    opcode = (operation_of(opcode) ^ (immediate < 0 ? SUBTRACTS : 0)) | ADD_IMMEDIATE;
    arm64_encode(code, opcode | (size > 0xfff ? TIMES_4096 | size >> 2 : size << 10), d, n, 0);
    return true;
}

static uint64_t rotate_right(uint64_t bits, unsigned count)
{
    return bits >> (count & 63) | bits << (-count & 63);
}

// The immediate is a rotated run of ones in an element of 2 to 64 bits, repeated. Returns the whole
// instruction but for its operation and registers, or else 0.
static Opcode logical_immediate(Opcode width, uint64_t immediate)
{
    enum { LOGICAL_IMMEDIATE = 0x12000000 };
    if (!width)
        immediate = (uint32_t)immediate * (uint64_t)0x100000001;
    if (immediate == 0 || immediate == UINT64_MAX)
        return 0;
    uint64_t later_runs = immediate & (immediate + 1);
    unsigned start = later_runs ? (unsigned)__builtin_ctzll(later_runs) : 0;
    uint64_t aligned = rotate_right(immediate, start);
    unsigned ones = (unsigned)__builtin_ctzll(~aligned), size = ones + (unsigned)__builtin_clzll(aligned);
    if (rotate_right(immediate, size) != immediate)
        return 0;
    return LOGICAL_IMMEDIATE | size / 64 << 22 | (-start & (size - 1)) << 16 |
           field(-(2 * size) | (ones - 1), 6, 10);
}

bool arm64_is_logical_immediate(Opcode width, uint64_t immediate)
{
    return logical_immediate(width, immediate);
}

bool arm64_try_logical(CodeBuffer *code, Opcode opcode, unsigned d, unsigned n, uint64_t immediate)
{
    Opcode rest = logical_immediate(opcode & WIDE, immediate);
    if (rest)
        arm64_encode(code, operation_of(opcode) | rest, d, n, 0);
    return rest;
}

// The immediate has a sign, an exponent from -3 to 4, and four bits of fraction.
bool arm64_try_float_constant(CodeBuffer *code, Opcode precision, unsigned d, uint64_t bits)
{
    unsigned fraction_bits = precision ? 52 : 23, exponent_bits = precision ? 11 : 8;
    int exponent =
        (int)(bits >> fraction_bits & ((1u << exponent_bits) - 1)) - (1 << (exponent_bits - 1)) + 1;
    if (bits == 0) {
        arm64_encode(code, F_ZERO, d, 0, 0);
        return true;
    }
    if (exponent < -3 || exponent > 4 || bits << (64 - fraction_bits + 4))
        return false;
    uint64_t sign = bits >> (fraction_bits + exponent_bits), rest = bits >> (fraction_bits - 4) & 0x7f;
    arm64_encode(code, F_IMMEDIATE | precision | field((int64_t)(sign << 7 | rest), 8, 13), d, 0, 0);
    return true;
}

static unsigned count_parts_other_than(uint64_t bits, unsigned part_count, uint16_t filler)
{
    unsigned count = 0;
    for (unsigned i = 0; i < part_count; i++)
        count += (uint16_t)(bits >> 16 * i) != filler;
    return count;
}

// Starts from all zeros or all ones, and sets the 16-bit parts that differ.
void arm64_load_constant(CodeBuffer *code, unsigned d, uint64_t bits)
{
    Opcode width = bits > UINT32_MAX ? WIDE : 0;
    unsigned part_count = width ? 4 : 2, from_zeros = count_parts_other_than(bits, part_count, 0),
             from_ones = count_parts_other_than(bits, part_count, UINT16_MAX),
             left = MIN(from_zeros, from_ones);
    if (left > 1 && arm64_try_logical(code, A_ORR | width, d, ZR, bits))
        return;
    uint16_t filler = from_ones < from_zeros ? UINT16_MAX : 0, inversion = filler;
    Opcode opcode = filler ? A_MOVN : A_MOVZ;
    for (unsigned i = 0; i < part_count; i++) {
        uint16_t part = (uint16_t)(bits >> 16 * i);
        if (part == filler && (left || i))
            continue;
        arm64_encode(code, opcode | width | i << 21 | field(part ^ inversion, 16, 5), d, 0, 0);
        opcode = A_MOVK;
        inversion = 0;
    }
}

void arm64_shift(CodeBuffer *code, Shift shift, Opcode width, unsigned d, unsigned n, unsigned count)
{
    unsigned last = width ? 63 : 31;
    if (shift == SHIFT_ROR)
        arm64_encode(code, A_EXTR | bit_field(width, 0, count), d, n, n);
    else if (shift == SHIFT_LSL)
        arm64_encode(code, A_UBFM | bit_field(width, -count & last, last - count), d, n, 0);
    else
        arm64_encode(code, (shift == SHIFT_ASR ? A_SBFM : A_UBFM) | bit_field(width, count, last), d, n, 0);
}

// ---- Loads and stores ----

enum { IS_FLOAT = A_STORE ^ F_STORE, IS_LOAD = A_STORE ^ A_LOAD, SCALED_OFFSET = 1 << 24 };

unsigned arm64_access_size_log2(Opcode opcode)
{
    return (opcode & V_STORE) == V_STORE ? 4 : opcode >> 30;
}

static bool has_scaled_offset(Opcode opcode, int32_t offset)
{
    unsigned size_log2 = arm64_access_size_log2(opcode);
    return !(offset & ((1 << size_log2) - 1)) && (uint32_t)offset >> size_log2 <= 0xfff;
}

bool arm64_is_addressable(Opcode opcode, Operand memory)
{
    if (memory.base == NO_BASE)
        return false;
    if (memory.index != NO_INDEX)
        return !memory.number && (!memory.scale_log2 || memory.scale_log2 == arm64_access_size_log2(opcode));
    return has_scaled_offset(opcode, memory.number) || fits_signed(memory.number, 9);
}

void arm64_access(CodeBuffer *code, Opcode opcode, unsigned reg, Operand memory)
{
    enum { INDEXED = 0x206800, SCALED_INDEX = 1 << 12 };
    ASSERT(arm64_is_addressable(opcode, memory));
    if (memory.index != NO_INDEX)
        opcode |= INDEXED | (memory.scale_log2 ? SCALED_INDEX : 0) | field(memory.index, 5, 16);
    else if (has_scaled_offset(opcode, memory.number))
        opcode |= SCALED_OFFSET | field(memory.number >> arm64_access_size_log2(opcode), 12, 10);
    else
        opcode |= field(memory.number, 9, 12);
    arm64_encode(code, opcode, reg, memory.base, 0);
}

bool arm64_try_pair(CodeBuffer *code, Opcode opcode, unsigned reg, Operand memory)
{
    enum { PAIR = 0x29000000, OFFSET_AND_REGISTER = 0x3ffc1f };
    uint8_t *at = code->bytes.items + code->bytes.count - INSTRUCTION_SIZE;
    Opcode last = read_word(at);
    unsigned size_log2 = arm64_access_size_log2(opcode), other = last & 31;
    if (size_log2 < 2 || memory.index != NO_INDEX || !has_scaled_offset(opcode, memory.number) ||
        (last & ~OFFSET_AND_REGISTER) != (opcode | SCALED_OFFSET | field(memory.base, 5, 5)))
        return false;
    int32_t place = memory.number >> size_log2, other_place = (int32_t)(last >> 10 & 0xfff);
    bool depends =
        opcode & IS_LOAD && (other == (reg & 31) || (!(opcode & IS_FLOAT) && other == memory.base));
    if (depends || abs(place - other_place) != 1 || !fits_signed(MIN(place, other_place), 7))
        return false;
    Opcode size = SIZE_FIELD(opcode & IS_FLOAT ? size_log2 - 2 : 2 * (size_log2 - 2));
    code->bytes.count -= INSTRUCTION_SIZE;
    arm64_encode(code,
                 PAIR | size | (opcode & (IS_FLOAT | IS_LOAD)) | field(MIN(place, other_place), 7, 15) |
                     third_register(place < other_place ? other : reg),
                 place < other_place ? reg : other, memory.base, 0);
    return true;
}

// ---- Jumps and padding ----

static Opcode conditional_jump(MachineCondition condition, int32_t distance)
{
    enum { B_IF = 0x54000000, CBZ = 0x34000000, TBZ = 0x36000000 };
    unsigned kind = condition >> CONDITION_KIND_SHIFT, bit = condition >> 6 & 63;
    Opcode test = field(condition, 1, 24) | field(condition >> 1, 5, 0);
    if (kind == ON_BIT)
        return TBZ | field(bit >> 5, 1, 31) | field(bit, 5, 19) | field(distance / 4, 14, 5) | test;
    return field(distance / 4, 19, 5) |
           (kind == ON_FLAGS ? B_IF | condition : CBZ | (kind == ON_LONG ? WIDE : 0) | test);
}

// A test of a bit reaches only 32 KB. Beyond that, the opposite test skips a plain jump.
uint8_t target_jump_size(const MachineCondition *condition, int32_t distance)
{
    bool is_far = condition && *condition >> CONDITION_KIND_SHIFT == ON_BIT && !fits_signed(distance / 4, 14);
    return is_far ? 2 * INSTRUCTION_SIZE : INSTRUCTION_SIZE;
}

void target_write_jump(uint8_t *at, uint8_t size, const MachineCondition *condition, int32_t distance)
{
    if (size > INSTRUCTION_SIZE) {
        write_word(at, conditional_jump(*condition ^ 1, size));
        target_write_jump(at + INSTRUCTION_SIZE, INSTRUCTION_SIZE, NULL, distance - INSTRUCTION_SIZE);
    } else {
        write_word(at, condition ? conditional_jump(*condition, distance) : A_B | field(distance / 4, 26, 0));
    }
}

// An adr and a literal load have the same field.
void target_write_distance(uint8_t *at, int32_t distance)
{
    write_word(at, read_word(at) | field(distance / 4, 19, 5));
}

void target_write_padding(uint8_t *at, uint32_t size)
{
    for (uint32_t done = 0; done < size; done += INSTRUCTION_SIZE)
        write_word(at + done, A_NOP);
}
