// The vectors of jit/library/target.h, in NEON, which every AArch64 processor has.
#pragma once

#include "jit/library/block.h"

#include <arm_neon.h>

#define WITH_VECTORS
#define WITH_FMA

enum { VECTOR_SIZE = 16, MARK_BITS = 4 };

typedef uint8x16_t Lanes;
typedef uint32x4_t Ints;
typedef uint64_t Marks;

ALWAYS_INLINE Lanes load_vector(const void *address)
{
    return vld1q_u8(address);
}

ALWAYS_INLINE void store_vector(void *address, Lanes value)
{
    vst1q_u8(address, value);
}

ALWAYS_INLINE Lanes load_as_chars(const uint8_t *bytes)
{
    return (Lanes)vmovl_u8(vld1_u8(bytes));
}

ALWAYS_INLINE Ints load_as_ints(const char *first, size_t index, Elements elements)
{
    switch (elements) {
    case UNSIGNED_BYTES: return vmovl_u16(vget_low_u16(vmovl_u8(vld1_u8((const uint8_t *)first + index))));
    case SIGNED_BYTES: return (Ints)vmovl_s16(vget_low_s16(vmovl_s8(vld1_s8((const int8_t *)first + index))));
    case CHARS: return vmovl_u16(vld1_u16((const uint16_t *)first + index));
    default: return (Ints)load_vector(first + 4 * index);
    }
}

ALWAYS_INLINE Lanes repeat_unit(int32_t unit, unsigned unit_log2)
{
    return unit_log2 ? (Lanes)vdupq_n_u16((uint16_t)unit) : vdupq_n_u8((uint8_t)unit);
}

ALWAYS_INLINE Lanes equal_lanes(Lanes a, Lanes b, unsigned unit_log2)
{
    return unit_log2 ? (Lanes)vceqq_u16((uint16x8_t)a, (uint16x8_t)b) : vceqq_u8(a, b);
}

// No instruction gathers a bit of each byte, but a narrowing shift gathers half of each.
ALWAYS_INLINE Marks marks_of(Lanes mask)
{
    return vget_lane_u64((uint64x1_t)vshrn_n_u16((uint16x8_t)mask, 4), 0);
}

ALWAYS_INLINE Marks signs_of(Lanes bytes)
{
    return marks_of(vcltzq_s8((int8x16_t)bytes));
}

ALWAYS_INLINE size_t first_mark(Marks marks)
{
    return (marks ? (size_t)__builtin_ctzll(marks) : 64) / MARK_BITS;
}

ALWAYS_INLINE uint32_t sum_ints(Ints ints)
{
    return vaddvq_u32(ints);
}

ALWAYS_INLINE Ints sum_bytes(Lanes bytes)
{
    return vpaddlq_u16(vpaddlq_u8(bytes));
}

ALWAYS_INLINE Ints sum_products(Lanes bytes, Lanes weights)
{
    return vpaddlq_u16(vmlal_high_u8(vmull_u8(vget_low_u8(bytes), vget_low_u8(weights)), bytes, weights));
}

ALWAYS_INLINE void widen(uint16_t *to, const uint8_t *from, size_t count)
{
    if (count == 16)
        vst2q_u8((uint8_t *)to, ((uint8x16x2_t){{load_vector(from), vdupq_n_u8(0)}}));
    else if (count == 8)
        store_vector(to, load_as_chars(from));
    else
        vst1_u8((uint8_t *)to, vget_low_u8(load_as_chars(from)));
}

ALWAYS_INLINE bool narrow_twice(uint8_t *to, const uint16_t *from, size_t count, size_t second,
                                uint16_t forbidden)
{
    uint16x8_t bits = vdupq_n_u16(forbidden), a = vld1q_u16(from), b = vld1q_u16(from + second);
    if (count == 16) {
        uint16x8_t after_a = vld1q_u16(from + 8), after_b = vld1q_u16(from + second + 8);
        if (marks_of((Lanes)vtstq_u16(a | after_a | b | after_b, bits)))
            return false;
        store_vector(to, vuzp1q_u8((Lanes)a, (Lanes)after_a));
        store_vector(to + second, vuzp1q_u8((Lanes)b, (Lanes)after_b));
        return true;
    }
    if (first_mark(marks_of((Lanes)vtstq_u16(a | b, bits))) < 2 * count)
        return false;
    uint8x8_t low = vmovn_u16(a), high = vmovn_u16(b);
    memcpy(to, &low, count);
    memcpy(to + second, &high, count);
    return true;
}

ALWAYS_INLINE Block reverse_16_bytes(Block value)
{
    return swap_halves((Block)vrev64q_u8((Lanes)value));
}

ALWAYS_INLINE Block reverse_bytes_of_ints(Block value)
{
    return (Block)vrev32q_u8((Lanes)value);
}
