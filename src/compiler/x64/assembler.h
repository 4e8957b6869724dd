// The encoding of x86-64 instructions. Nearly all have one shape, which x64_encode writes:
//
//   [lock] [prefix] [REX] [escape] opcode ModRM [SIB] [displacement] [immediate]
#pragma once

#include "compiler/backend/fragments.h"
#include "compiler/select/operand.h"
#include "compiler/x64/registers.h"

// An opcode is its last byte, with these bits above it.
typedef uint32_t Opcode;

enum {
    MAP_0F = 1 << 8,
    MAP_0F38 = 2 << 8,
    MAP_0F3A = 3 << 8,
    PREFIX_66 = 1 << 10, // The maps and prefixes are numbered as in a VEX prefix.
    PREFIX_F3 = 2 << 10,
    PREFIX_F2 = 3 << 10,
    WIDE = 1 << 12, // 64-bit operands.
    LOCKED = 1 << 13,
    BYTE_REG = 1 << 14,    // The register is used as a byte,
    BYTE_RM = 1 << 15,     // or the other operand is.
    LONG_VECTOR = 1 << 16, // 256 bits.
    EVEX = 1 << 17,        // It has no other encoding.
};

// Those that take an Extension in place of a register name it in their comments.
enum {
    X64_TEST = 0x85,
    X64_XCHG = 0x87,
    X64_STORE_BYTE = 0x88 | BYTE_REG,
    X64_STORE = 0x89,
    X64_LOAD = 0x8b,
    X64_LEA = 0x8d,
    X64_MOVSXD = 0x63 | WIDE,
    X64_IMUL_IMMEDIATE = 0x69,
    X64_IMUL_IMMEDIATE_8 = 0x6b,
    X64_ARITHMETIC_BYTE = 0x80 | BYTE_RM, // ALU_ with an 8-bit immediate.
    X64_SHIFT_IMMEDIATE = 0xc1,           // SHIFT_
    X64_STORE_IMMEDIATE_BYTE = 0xc6,
    X64_STORE_IMMEDIATE = 0xc7,
    X64_SHIFT_BY_ONE = 0xd1, // SHIFT_
    X64_SHIFT_BY_CL = 0xd3,  // SHIFT_
    X64_TEST_IMMEDIATE_BYTE = 0xf6 | BYTE_RM,
    X64_UNARY = 0xf7,                  // UNARY_
    X64_STEP = 0xff,                   // STEP_
    X64_CMOV = MAP_0F | 0x40,          // Plus a condition.
    X64_SET = MAP_0F | 0x90 | BYTE_RM, // Likewise.
    X64_IMUL = MAP_0F | 0xaf,
    X64_CMPXCHG = MAP_0F | 0xb1,
    X64_MOVZX_BYTE = MAP_0F | 0xb6 | BYTE_RM,
    X64_MOVZX_SHORT = MAP_0F | 0xb7,
    X64_MOVSX_BYTE = MAP_0F | 0xbe | BYTE_RM,
    X64_MOVSX_SHORT = MAP_0F | 0xbf,
    X64_XADD = MAP_0F | 0xc1,
    X64_BSWAP = MAP_0F | 0xc8, // Plus a register, as is the next.
    X64_MOV_IMMEDIATE = 0xb8,
    X64_POPCNT = PREFIX_F3 | MAP_0F | 0xb8,
    X64_TZCNT = PREFIX_F3 | MAP_0F | 0xbc,
    X64_LZCNT = PREFIX_F3 | MAP_0F | 0xbd,
    X64_SHLX = PREFIX_66 | MAP_0F38 | 0xf7, // These four have a VEX prefix.
    X64_SARX = PREFIX_F3 | MAP_0F38 | 0xf7,
    X64_SHRX = PREFIX_F2 | MAP_0F38 | 0xf7,
    X64_RORX = PREFIX_F2 | MAP_0F3A | 0xf0,
    X64_FMADD213 = PREFIX_66 | MAP_0F38 | 0xa9, // As have these two: on a float, or with WIDE on a double.
    X64_FMADD231 = PREFIX_66 | MAP_0F38 | 0xb9,

    X64_SIGN_EXTEND_RAX = 0x99, // These have no operands.
    X64_NOP = 0x90,
    X64_RET = 0xc3,
    X64_CALL = 0xe8,

    // With PREFIX_F3 these work on a float, and with PREFIX_F2 on a double.
    SSE_LOAD = MAP_0F | 0x10,
    SSE_STORE = MAP_0F | 0x11,
    SSE_FROM_INTEGER = MAP_0F | 0x2a,
    SSE_TRUNCATE = MAP_0F | 0x2c,
    SSE_SQRT = MAP_0F | 0x51,
    SSE_ADD = MAP_0F | 0x58,
    SSE_MUL = MAP_0F | 0x59,
    SSE_TO_OTHER_SIZE = MAP_0F | 0x5a,
    SSE_SUB = MAP_0F | 0x5c,
    SSE_MIN = MAP_0F | 0x5d,
    SSE_DIV = MAP_0F | 0x5e,
    SSE_MAX = MAP_0F | 0x5f,

    SSE_MOVAPS = MAP_0F | 0x28,
    SSE_UCOMISS = MAP_0F | 0x2e,
    SSE_UCOMISD = PREFIX_66 | MAP_0F | 0x2e,
    SSE_ANDPS = MAP_0F | 0x54,
    SSE_ORPS = MAP_0F | 0x56,
    SSE_XORPS = MAP_0F | 0x57,
    SSE_MOVD_TO_XMM = PREFIX_66 | MAP_0F | 0x6e,
    SSE_MOVD_FROM_XMM = PREFIX_66 | MAP_0F | 0x7e,
    SSE_ROUNDSS = PREFIX_66 | MAP_0F3A | 0x0a,
    SSE_ROUNDSD = PREFIX_66 | MAP_0F3A | 0x0b,
};

typedef enum {
    ALU_ADD = 0,
    ALU_OR = 1,
    ALU_SBB = 3,
    ALU_AND = 4,
    ALU_SUB = 5,
    ALU_XOR = 6,
    ALU_CMP = 7,
    SHIFT_ROL = 0,
    SHIFT_SHL = 4,
    SHIFT_SHR = 5,
    SHIFT_SAR = 7,
    UNARY_TEST = 0,
    UNARY_NOT = 2,
    UNARY_NEG = 3,
    UNARY_IMUL = 5,
    UNARY_IDIV = 7,
    STEP_INC = 0,
    STEP_DEC = 1,
    STEP_CALL = 2,
    STEP_JMP = 4,
} Extension;

enum {
    CC_O,
    CC_NO,
    CC_B,
    CC_AE,
    CC_E,
    CC_NE,
    CC_BE,
    CC_A,
    CC_S,
    CC_NS,
    CC_P,
    CC_NP,
    CC_L,
    CC_GE,
    CC_LE,
    CC_G
};

enum { SUPPRESS_INEXACT = 8 }; // Plus a Rounding, the immediate of an instruction that rounds.

// `reg` is a register of either kind, or an Extension.
void x64_encode(CodeBuffer *code, Opcode opcode, unsigned reg, Operand rm);
void x64_encode_vex(CodeBuffer *code, Opcode opcode, unsigned reg, unsigned second, Operand rm);

// Memory must have no displacement. `mask` is a mask register, or 0 for none.
void x64_encode_evex(CodeBuffer *code, Opcode opcode, unsigned reg, unsigned second, Operand rm,
                     unsigned mask);

// An instruction without ModRM. A register is added to its opcode; pass RAX for none.
void x64_encode_short(CodeBuffer *code, Opcode opcode, unsigned reg);

// Appends `size` bytes to the last instruction.
void x64_encode_immediate(CodeBuffer *code, Operand immediate, unsigned size);

// The shortest forms of these. `width` is WIDE or 0. At most one operand is in memory.
void x64_arithmetic(CodeBuffer *code, Extension operation, Opcode width, Operand to, Operand from);
void x64_shift(CodeBuffer *code, Extension operation, Opcode width, unsigned reg, unsigned count);

// Leaves the flags alone.
void x64_load_constant(CodeBuffer *code, unsigned reg, uint64_t bits);

// `kind` is RELOCATE_CALL or RELOCATE_ROUTINE.
void x64_call(CodeBuffer *code, RelocationKind kind, uint32_t target);
