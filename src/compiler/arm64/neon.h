// The encoding of NEON instructions. Registers are in the places of assembler.h, and most have:
//
//   | 0 | full: 1 | unsigned: 1 | opcode: 5 | lane size: 2 | opcode, m ... | n: 5 | d: 5 |
#pragma once

#include "base/base.h"

enum { NEON_SIZE = 16 };

enum {
    FULL = 1 << 30,     // On 16 bytes rather than 8. Where the width changes: with the upper narrow half.
    UNSIGNED = 1 << 29, // Of an instruction whose name begins with an s for signed.
    N_LOADS = 1 << 22,  // Of a store.
};

// Each row has the instruction as it is with all its fields zero, which a test compares with an assembler's.
#define NEON_INSTRUCTIONS(X)                                 \
    X(ADD,    0x0e208400, "add v0.8b, v0.8b, v0.8b")         \
    X(SUB,    0x2e208400, "sub v0.8b, v0.8b, v0.8b")         \
    X(MUL,    0x0e209c00, "mul v0.8b, v0.8b, v0.8b")         \
    X(MLA,    0x0e209400, "mla v0.8b, v0.8b, v0.8b")         \
    X(MLS,    0x2e209400, "mls v0.8b, v0.8b, v0.8b")         \
    X(CMEQ,   0x2e208c00, "cmeq v0.8b, v0.8b, v0.8b")        \
    X(CMGT,   0x0e203400, "cmgt v0.8b, v0.8b, v0.8b")        \
    X(CMHI,   0x2e203400, "cmhi v0.8b, v0.8b, v0.8b")        \
    X(SMAX,   0x0e206400, "smax v0.8b, v0.8b, v0.8b")        \
    X(SMIN,   0x0e206c00, "smin v0.8b, v0.8b, v0.8b")        \
    X(SABD,   0x0e207400, "sabd v0.8b, v0.8b, v0.8b")        \
    X(SSHL,   0x0e204400, "sshl v0.8b, v0.8b, v0.8b")        \
    X(ADDP,   0x0e20bc00, "addp v0.8b, v0.8b, v0.8b")        \
    X(SDOT,   0x0e809400, "sdot v0.2s, v0.8b, v0.8b")        \
    X(AND,    0x0e201c00, "and v0.8b, v0.8b, v0.8b")         \
    X(BIC,    0x0e601c00, "bic v0.8b, v0.8b, v0.8b")         \
    X(ORR,    0x0ea01c00, "orr v0.8b, v0.8b, v0.8b")         \
    X(EOR,    0x2e201c00, "eor v0.8b, v0.8b, v0.8b")         \
    X(BSL,    0x2e601c00, "bsl v0.8b, v0.8b, v0.8b")         \
    X(BIT,    0x2ea01c00, "bit v0.8b, v0.8b, v0.8b")         \
    X(BIF,    0x2ee01c00, "bif v0.8b, v0.8b, v0.8b")         \
    X(ABS,    0x0e20b800, "abs v0.8b, v0.8b")                \
    X(CLZ,    0x2e204800, "clz v0.8b, v0.8b")                \
    X(CNT,    0x0e205800, "cnt v0.8b, v0.8b")                \
    X(CMEQ_0, 0x0e209800, "cmeq v0.8b, v0.8b, #0")           \
    X(REV16,  0x0e201800, "rev16 v0.8b, v0.8b")              \
    X(REV32,  0x2e200800, "rev32 v0.8b, v0.8b")              \
    X(REV64,  0x0e200800, "rev64 v0.8b, v0.8b")              \
    X(SADDLP, 0x0e202800, "saddlp v0.4h, v0.8b")             \
    X(SADALP, 0x0e206800, "sadalp v0.4h, v0.8b")             \
    X(ADDV,   0x0e31b800, "addv b0, v0.8b")                  \
    X(SMAXV,  0x0e30a800, "smaxv b0, v0.8b")                 \
    X(SMINV,  0x0e31a800, "sminv b0, v0.8b")                 \
    X(SADDL,  0x0e200000, "saddl v0.8h, v0.8b, v0.8b")       \
    X(SADDW,  0x0e201000, "saddw v0.8h, v0.8h, v0.8b")       \
    X(SSUBL,  0x0e202000, "ssubl v0.8h, v0.8b, v0.8b")       \
    X(SSUBW,  0x0e203000, "ssubw v0.8h, v0.8h, v0.8b")       \
    X(SMULL,  0x0e20c000, "smull v0.8h, v0.8b, v0.8b")       \
    X(SMLAL,  0x0e208000, "smlal v0.8h, v0.8b, v0.8b")       \
    X(SMLSL,  0x0e20a000, "smlsl v0.8h, v0.8b, v0.8b")       \
    X(SHLL,   0x2e213800, "shll v0.8h, v0.8b, #8")           \
    X(XTN,    0x0e212800, "xtn v0.8b, v0.8h")                \
    X(SQXTN,  0x0e214800, "sqxtn v0.8b, v0.8h")              \
    X(SQXTUN, 0x2e212800, "sqxtun v0.8b, v0.8h")             \
    X(UZP1,   0x0e001800, "uzp1 v0.8b, v0.8b, v0.8b")        \
    X(UZP2,   0x0e005800, "uzp2 v0.8b, v0.8b, v0.8b")        \
    X(EXT,    0x2e000000, "ext v0.8b, v0.8b, v0.8b, #0")     \
    X(TBL,    0x0e000000, "tbl v0.8b, {v0.16b}, v0.8b")      \
    X(FADD,   0x0e20d400, "fadd v0.2s, v0.2s, v0.2s")        \
    X(FSUB,   0x0ea0d400, "fsub v0.2s, v0.2s, v0.2s")        \
    X(FMUL,   0x2e20dc00, "fmul v0.2s, v0.2s, v0.2s")        \
    X(FDIV,   0x2e20fc00, "fdiv v0.2s, v0.2s, v0.2s")        \
    X(FMAX,   0x0e20f400, "fmax v0.2s, v0.2s, v0.2s")        \
    X(FMIN,   0x0ea0f400, "fmin v0.2s, v0.2s, v0.2s")        \
    X(FMLA,   0x0e20cc00, "fmla v0.2s, v0.2s, v0.2s")        \
    X(FCMEQ,  0x0e20e400, "fcmeq v0.2s, v0.2s, v0.2s")       \
    X(FCMGE,  0x2e20e400, "fcmge v0.2s, v0.2s, v0.2s")       \
    X(FCMGT,  0x2ea0e400, "fcmgt v0.2s, v0.2s, v0.2s")       \
    X(FSQRT,  0x2ea1f800, "fsqrt v0.2s, v0.2s")              \
    X(FRINTN, 0x0e218800, "frintn v0.2s, v0.2s")             \
    X(FRINTM, 0x0e219800, "frintm v0.2s, v0.2s")             \
    X(FRINTP, 0x0ea18800, "frintp v0.2s, v0.2s")             \
    X(SCVTF,  0x0e21d800, "scvtf v0.2s, v0.2s")              \
    X(FCVTZS, 0x0ea1b800, "fcvtzs v0.2s, v0.2s")             \
    X(FCVTL,  0x0e617800, "fcvtl v0.2d, v0.2s")              \
    X(FCVTN,  0x0e616800, "fcvtn v0.2s, v0.2d")

enum {
#define X(name, opcode, text) N_##name = opcode,
    NEON_INSTRUCTIONS(X)
#undef X

    // Plus left_by or right_by.
    N_SHL = 0x0f005400,
    N_SSHLL = 0x0f00a400,
    N_SSHR = 0x0f000400,
    N_SSRA = 0x0f001400,
    N_SHRN = 0x0f008400,

    // Plus lane_at.
    N_DUP_LANE = 0x0e000400,
    N_DUP_INTEGER = 0x0e000c00,
    N_UMOV = 0x0e003c00, // With FULL for a long.
    N_INS = 0x6e000400,  // From the first lane of n.

    // Plus whole_vectors or one_lane. Each may advance n past what it has accessed.
    N_STORE = 0x0c000000,
    N_ADVANCES = 1 << 23 | 31 << 16,
};

// ---- Fields, to be added to an opcode. Where the width changes, the size is that of the narrow lanes. ----

static inline uint32_t lanes_of_size(unsigned size_log2)
{
    return size_log2 << 22;
}

static inline uint32_t left_by(unsigned size_log2, unsigned count)
{
    return ((8u << size_log2) + count) << 16;
}

static inline uint32_t right_by(unsigned size_log2, unsigned count)
{
    return ((16u << size_log2) - count) << 16;
}

static inline uint32_t lane_at(unsigned size_log2, unsigned index)
{
    return (2 * index + 1) << size_log2 << 16;
}

// For EXT.
static inline uint32_t from_byte(unsigned index)
{
    return index << 11;
}

// Of `count` consecutive registers: st1, or if they are interleaved st2 to st4.
static inline uint32_t whole_vectors(unsigned size_log2, unsigned count, bool are_interleaved)
{
    static const uint8_t layouts[2][4] = {{7, 10, 6, 2}, {7, 8, 4, 0}};
    return (uint32_t)layouts[are_interleaved][count - 1] << 12 | size_log2 << 10;
}

static inline uint32_t one_lane(unsigned size_log2, unsigned count, unsigned index)
{
    unsigned place = index << size_log2 | (size_log2 == 3);
    return 1 << 24 | (place & 8 ? FULL : 0) | (count - 1) % 2 << 21 | MIN(size_log2, 2u) << 14 |
           (count - 1) / 2 << 13 | place % 8 << 10;
}
