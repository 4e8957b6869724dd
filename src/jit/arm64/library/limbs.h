// The arithmetic on limbs of jit/library/target.h.
#pragma once

#include "jit/library/block.h"

// There is one carry flag, so each step makes two passes: the products join up, and then join the sum.
ALWAYS_INLINE Limb add_row(Limb *sum, const Limb *number, size_t count, Limb factor)
{
    Limb carry = 0;
#pragma GCC unroll 1
    for (const Limb *end = number + count; number < end; number += ROW_STEP, sum += ROW_STEP) {
        Limb low[ROW_STEP], high[ROW_STEP];
#pragma GCC unroll 4
        for (size_t i = 0; i < ROW_STEP; i++) {
            unsigned __int128 product = (unsigned __int128)number[i] * factor;
            low[i] = (Limb)product, high[i] = (Limb)(product >> 64);
        }
        __asm__("adds %0, %0, %5\n\t"
                "adcs %1, %1, %6\n\t"
                "adcs %2, %2, %7\n\t"
                "adcs %3, %3, %8\n\t"
                "adc %4, %4, xzr\n\t"
                "adds %0, %0, %9\n\t"
                "adcs %1, %1, %10\n\t"
                "adcs %2, %2, %11\n\t"
                "adcs %3, %3, %12\n\t"
                "adc %4, %4, xzr"
                : "+&r"(low[0]), "+&r"(low[1]), "+&r"(low[2]), "+&r"(low[3]), "+&r"(high[3])
                : "r"(sum[0]), "r"(sum[1]), "r"(sum[2]), "r"(sum[3]), "r"(carry), "r"(high[0]), "r"(high[1]),
                  "r"(high[2])
                : "cc");
        sum[0] = low[0], sum[1] = low[1], sum[2] = low[2], sum[3] = low[3];
        carry = high[3];
    }
    return carry;
}

ALWAYS_INLINE uint8_t add_with_carry(uint8_t carry, Limb a, Limb b, Limb *sum)
{
    unsigned __int128 whole = (unsigned __int128)a + b + carry;
    *sum = (Limb)whole;
    return (uint8_t)(whole >> 64);
}

ALWAYS_INLINE uint8_t subtract_with_borrow(uint8_t borrow, Limb a, Limb b, Limb *difference)
{
    return !add_with_carry(!borrow, a, ~b, difference);
}
