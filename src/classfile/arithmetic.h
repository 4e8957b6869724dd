// What the arithmetic, conversion and comparison instructions compute (JVMS 6.5).
//
// Values are their bits, zero-extended if they have 32. With a constant opcode each of these
// functions folds to the one case.
#pragma once

#include "classfile/bytecode.h"
#include "classfile/descriptor.h"

#include <math.h>

// The C library takes a step for each bit of the quotient. Scripting languages mostly ask about whole
// numbers, and the x87 unit is quick with the rest. Every way is exact.
static inline double double_remainder(double dividend, double divisor)
{
    if (fabs(dividend) < 0x1p62 && fabs(divisor) < 0x1p62 && divisor != 0) {
        int64_t a = (int64_t)dividend, b = (int64_t)divisor;
        if ((double)a == dividend && (double)b == divisor)
            return copysign((double)(a % b), dividend);
    }
    return (double)fmodl(dividend, divisor);
}

// A unary instruction has a void `right`.
typedef struct ArithmeticTypes {
    BasicType left, right, result;
} ArithmeticTypes;

ALWAYS_INLINE ArithmeticTypes arithmetic_types(Opcode opcode)
{
    static const BytecodeInfo table[] = {BYTECODES(BYTECODE_INFO)};
    const BytecodeInfo *info = &table[opcode];
    return (ArithmeticTypes){type_from_letter(info->pops[0]),
                             info->pops[1] ? type_from_letter(info->pops[1]) : TYPE_VOID,
                             type_from_letter(info->pushes[0])};
}

ALWAYS_INLINE bool arithmetic_throws(Opcode opcode, uint64_t right)
{
    return (opcode == BC_IDIV || opcode == BC_LDIV || opcode == BC_IREM || opcode == BC_LREM) && right == 0;
}

typedef union Number {
    uint64_t bits;
    uint32_t word;
    int32_t i;
    int64_t j;
    float f;
    double d;
} Number;

ALWAYS_INLINE uint64_t int_bits(int32_t value)
{
    return (uint32_t)value;
}

ALWAYS_INLINE uint64_t float_bits(float value)
{
    return (Number){.f = value}.word;
}

ALWAYS_INLINE uint64_t double_bits(double value)
{
    return (Number){.d = value}.bits;
}

// NaN becomes 0, and what is out of range the nearest end of it.
ALWAYS_INLINE int64_t saturate(double value, int64_t least, int64_t greatest)
{
    if (value > (double)least && value < (double)greatest)
        return (int64_t)value;
    return isnan(value) ? 0 : value < 0 ? least : greatest;
}

ALWAYS_INLINE uint64_t compare_reals(double left, double right, int if_unordered)
{
    return int_bits(isunordered(left, right) ? if_unordered : (left > right) - (left < right));
}

// Signed overflow wraps, as the build asks of the C compiler. Only division needs care.
ALWAYS_INLINE uint64_t arithmetic_compute(Opcode opcode, uint64_t left, uint64_t right)
{
    Number a = {left};
    Number b = {right};
    switch (opcode) {
    case BC_IADD: return int_bits(a.i + b.i);
    case BC_ISUB: return int_bits(a.i - b.i);
    case BC_IMUL: return int_bits(a.i * b.i);
    case BC_IDIV: return int_bits(b.i == -1 ? -a.i : a.i / b.i);
    case BC_IREM: return int_bits(b.i == -1 ? 0 : a.i % b.i);
    case BC_INEG: return int_bits(-a.i);
    case BC_ISHL: return a.word << (b.i & 31);
    case BC_ISHR: return int_bits(a.i >> (b.i & 31));
    case BC_IUSHR: return a.word >> (b.i & 31);

    case BC_LADD: return left + right;
    case BC_LSUB: return left - right;
    case BC_LMUL: return left * right;
    case BC_LDIV: return (uint64_t)(b.j == -1 ? -a.j : a.j / b.j);
    case BC_LREM: return (uint64_t)(b.j == -1 ? 0 : a.j % b.j);
    case BC_LNEG: return -left;
    case BC_LSHL: return left << (b.i & 63);
    case BC_LSHR: return (uint64_t)(a.j >> (b.i & 63));
    case BC_LUSHR: return left >> (b.i & 63);

    case BC_IAND:
    case BC_LAND: return left & right;
    case BC_IOR:
    case BC_LOR: return left | right;
    case BC_IXOR:
    case BC_LXOR: return left ^ right;

    case BC_FADD: return float_bits(a.f + b.f);
    case BC_FSUB: return float_bits(a.f - b.f);
    case BC_FMUL: return float_bits(a.f * b.f);
    case BC_FDIV: return float_bits(a.f / b.f);
    case BC_FREM: return float_bits((float)double_remainder(a.f, b.f));
    case BC_FNEG: return float_bits(-a.f);

    case BC_DADD: return double_bits(a.d + b.d);
    case BC_DSUB: return double_bits(a.d - b.d);
    case BC_DMUL: return double_bits(a.d * b.d);
    case BC_DDIV: return double_bits(a.d / b.d);
    case BC_DREM: return double_bits(double_remainder(a.d, b.d));
    case BC_DNEG: return double_bits(-a.d);

    case BC_I2L: return (uint64_t)(int64_t)a.i;
    case BC_I2F: return float_bits((float)a.i);
    case BC_I2D: return double_bits(a.i);
    case BC_L2I: return a.word;
    case BC_L2F: return float_bits((float)a.j);
    case BC_L2D: return double_bits((double)a.j);
    case BC_F2I: return int_bits((int32_t)saturate(a.f, INT32_MIN, INT32_MAX));
    case BC_F2L: return (uint64_t)saturate(a.f, INT64_MIN, INT64_MAX);
    case BC_F2D: return double_bits(a.f);
    case BC_D2I: return int_bits((int32_t)saturate(a.d, INT32_MIN, INT32_MAX));
    case BC_D2L: return (uint64_t)saturate(a.d, INT64_MIN, INT64_MAX);
    case BC_D2F: return float_bits((float)a.d);
    case BC_I2B: return int_bits((int8_t)a.i);
    case BC_I2C: return (uint16_t)a.i;
    case BC_I2S: return int_bits((int16_t)a.i);

    case BC_LCMP: return int_bits((a.j > b.j) - (a.j < b.j));
    case BC_FCMPL: return compare_reals(a.f, b.f, -1);
    case BC_FCMPG: return compare_reals(a.f, b.f, 1);
    case BC_DCMPL: return compare_reals(a.d, b.d, -1);
    case BC_DCMPG: return compare_reals(a.d, b.d, 1);
    default: UNREACHABLE();
    }
}
