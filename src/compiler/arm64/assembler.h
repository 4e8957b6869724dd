// The encoding of AArch64 instructions. Each is one word, and most have their registers in the same places:
//
//   | opcode ... | m: 5 | more opcode, or a: 5 | n: 5 | d: 5 |
#pragma once

#include "compiler/arm64/registers.h"
#include "compiler/backend/fragments.h"
#include "compiler/select/operand.h"

// An instruction whose fields are zero. The integer ones work on 32 bits, and the others on floats.
typedef uint32_t Opcode;

#define WIDE (1u << 31) // On 64 bits.
#define SIZE_FIELD(size_log2) ((Opcode)(size_log2) << 30)

enum {
    SETS_FLAGS = 1 << 29, // Of ADD and SUB.
    INVERTED = 1 << 21,   // Of the logical operations: the second operand is.
    DOUBLE = 1 << 22,

    // d = n op m. These may shift or extend m, and take an immediate by the functions below.
    A_ADD = 0x0b000000,
    A_SUB = 0x4b000000,
    A_AND = 0x0a000000,
    A_ORR = 0x2a000000,
    A_EOR = 0x4a000000,
    A_ANDS = 0x6a000000,

    A_SDIV = 0x1ac00c00,
    A_SHIFT = 0x1ac02000, // Plus a Shift, times 1 << 10.
    A_MADD = 0x1b000000,  // d = a + n * m
    A_MSUB = 0x1b008000,
    A_SMADDL = 0x1b200000, // These two only exist with WIDE.
    A_SMULH = 0x1b407c00,
    A_CSEL = 0x1a800000, // d = the condition ? n : m, m + 1, ~m or -m
    A_CSINC = 0x1a800400,
    A_CSINV = 0x5a800000,
    A_CSNEG = 0x5a800400,
    A_SBFM = 0x13000000,
    A_UBFM = 0x53000000,
    A_EXTR = 0x13800000,
    A_RBIT = 0x5ac00000,
    A_REV = 0x5ac00800, // With WIDE, plus 1 << 10.
    A_CLZ = 0x5ac01000,
    A_MOVN = 0x12800000,
    A_MOVZ = 0x52800000,
    A_MOVK = 0x72800000,
    A_ADR = 0x10000000, // With WIDE it is adrp.

    F_MUL = 0x1e200800,
    F_DIV = 0x1e201800,
    F_ADD = 0x1e202800,
    F_SUB = 0x1e203800,
    F_MAX = 0x1e204800,
    F_MIN = 0x1e205800,
    F_MADD = 0x1f000000,
    F_CMP = 0x1e202000,
    F_CMP_ZERO = 0x1e202008,
    F_CCMP = 0x1e200400, // Compares if the condition holds, and else sets the flags to d.
    F_ABS = 0x1e20c000,
    F_NEG = 0x1e214000,
    F_SQRT = 0x1e21c000,
    F_TO_DOUBLE = 0x1e22c000,
    F_TO_FLOAT = 0x1e624000,
    F_ROUND_NEAREST = 0x1e244000,
    F_ROUND_UP = 0x1e24c000,
    F_ROUND_DOWN = 0x1e254000,
    F_FROM_INTEGER = 0x1e220000, // In these four, WIDE is about the integer.
    F_TRUNCATE = 0x1e380000,
    F_BITS_TO_INTEGER = 0x1e260000,
    F_BITS_FROM_INTEGER = 0x1e270000,
    F_IMMEDIATE = 0x1e201000,
    F_ZERO = 0x6f00e400,         // movi, of the whole register
    F_COPY = 0x4ea01c00,         // orr, likewise
    F_COUNT_BITS = 0x0e205800,   // Of eight bytes,
    F_SUM_BYTES = 0x0e31b800,    // as is this.
    F_LOAD_LITERAL = 0x1c000000, // Plus a SIZE_FIELD of 0, 1 or 2, for 4, 8 or 16 bytes.

    // Plus a SIZE_FIELD.
    A_STORE = 0x38000000,
    A_LOAD = 0x38400000,
    A_LOAD_SIGNED = 0x38c00000, // To 32 bits.
    F_STORE = 0x3c000000,
    F_LOAD = 0x3c400000,
    A_LDAR = 0x08dffc00, // The rest have the address in n alone.
    A_STLR = 0x089ffc00,
    A_LDAXR = 0x085ffc00,
    A_STLXR = 0x0800fc00, // m receives 0 if it succeeds.
    A_CAS = 0x08a07c00,   // m is what is expected, and receives what was there.
    A_SWPAL = 0x38e08000, // m is the operand, and d receives what was there.
    A_LDADDAL = 0x38e00000,
    CAS_ACQUIRES = 1 << 22,
    CAS_RELEASES = 1 << 15,

    V_STORE = 0x3c800000, // Of 16 bytes.
    V_LOAD = 0x3cc00000,

    A_B = 0x14000000,
};

#define A_BL 0x94000000u
#define A_BR 0xd61f0000u // These two go to n.
#define A_BLR 0xd63f0000u
#define A_RET 0xd65f03c0u
#define A_NOP 0xd503201fu
#define A_DMB_ALL 0xd5033bbfu
#define A_DMB_LOADS 0xd50339bfu  // Before all that follows.
#define A_DMB_STORES 0xd5033abfu // Before the stores that follow.

typedef enum { SHIFT_LSL, SHIFT_LSR, SHIFT_ASR, SHIFT_ROR } Shift;
typedef enum {
    EXTEND_UXTB,
    EXTEND_UXTH,
    EXTEND_UXTW,
    EXTEND_UXTX,
    EXTEND_SXTB,
    EXTEND_SXTH,
    EXTEND_SXTW
} Extend;

enum { CC_EQ, CC_NE, CC_HS, CC_LO, CC_MI, CC_PL, CC_VS, CC_VC, CC_HI, CC_LS, CC_GE, CC_LT, CC_GT, CC_LE };

// A branch can also test a register without the flags:  | kind: 2 | bit: 6 | register: 5 | is not zero: 1 |
enum { ON_FLAGS, ON_INT, ON_LONG, ON_BIT, CONDITION_KIND_SHIFT = 12 };

static inline MachineCondition if_zero(unsigned reg, Opcode width)
{
    return (MachineCondition)((width ? ON_LONG : ON_INT) << CONDITION_KIND_SHIFT | reg << 1);
}

static inline MachineCondition if_bit_is_clear(unsigned reg, unsigned bit)
{
    return (MachineCondition)(ON_BIT << CONDITION_KIND_SHIFT | bit << 6 | reg << 1);
}

// ---- Fields, to be added to an opcode ----

static inline Opcode shifted(Shift shift, unsigned count)
{
    return (Opcode)shift << 22 | count << 10;
}

// For ADD and SUB, in which n is then the stack pointer rather than zero. The count is at most 4.
static inline Opcode extended(Extend extend, unsigned count)
{
    return 1 << 21 | (Opcode)extend << 13 | count << 10;
}

static inline Opcode third_register(unsigned a)
{
    return (a & 31) << 10;
}

static inline Opcode provided(MachineCondition condition)
{
    return (Opcode)condition << 12;
}

// For SBFM and UBFM, which rotate right and keep the bits up to `last`; and for EXTR, with a rotation of 0.
static inline Opcode bit_field(Opcode width, unsigned rotation, unsigned last)
{
    return width | width >> 9 | rotation << 16 | last << 10;
}

// ---- Instructions ----

// Registers are of either kind. Pass 0 for one that the instruction lacks.
void arm64_encode(CodeBuffer *code, Opcode opcode, unsigned d, unsigned n, unsigned m);

bool arm64_is_sum_immediate(int64_t immediate);
bool arm64_is_logical_immediate(Opcode width, uint64_t immediate);

// These return false, and emit nothing, if no instruction holds the immediate. Without flags, d may be
// the stack pointer; so may n in the first. `opcode` includes the width.
bool arm64_try_add(CodeBuffer *code, Opcode opcode, unsigned d, unsigned n, int64_t immediate);
bool arm64_try_logical(CodeBuffer *code, Opcode opcode, unsigned d, unsigned n, uint64_t immediate);
bool arm64_try_float_constant(CodeBuffer *code, Opcode precision, unsigned d, uint64_t bits);

void arm64_load_constant(CodeBuffer *code, unsigned d, uint64_t bits);
void arm64_shift(CodeBuffer *code, Shift shift, Opcode width, unsigned d, unsigned n, unsigned count);

// Of a load or store that takes an Operand.
unsigned arm64_access_size_log2(Opcode opcode);

// Whether one instruction can access it: a base with a small offset, or with an index and no offset.
bool arm64_is_addressable(Opcode opcode, Operand memory);
void arm64_access(CodeBuffer *code, Opcode opcode, unsigned reg, Operand memory);

// Turns the last instruction, which arm64_access has emitted, into an ldp or stp that does this access too.
bool arm64_try_pair(CodeBuffer *code, Opcode opcode, unsigned reg, Operand memory);
