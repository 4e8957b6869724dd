// The arithmetic on limbs of jit/library/target.h, in BMI2 and ADX.
#pragma once

#include "jit/x64/library/vectors.h"

// Two chains of carries run side by side, so nothing in the loop may touch the flags.
ALWAYS_INLINE Limb add_row(Limb *sum, const Limb *number, size_t count, Limb factor)
{
#define ADD_LIMB(offset, carry_in, carry_out)               \
    "mulx " offset "(%[number]), %[low], " carry_out "\n\t" \
    "adcx " carry_in ", %[low]\n\t"                         \
    "adox " offset "(%[sum]), %[low]\n\t"                   \
    "mov %[low], " offset "(%[sum])\n\t"

    Limb carry, low, high;
    size_t steps = count / ROW_STEP;
    // clang-format off
    __asm__ volatile("xor %k[carry], %k[carry]\n"
                     "1:\n\t"
                     ADD_LIMB("0", "%[carry]", "%[high]")
                     ADD_LIMB("8", "%[high]", "%[carry]")
                     ADD_LIMB("16", "%[carry]", "%[high]")
                     ADD_LIMB("24", "%[high]", "%[carry]")
                     "lea 32(%[number]), %[number]\n\t"
                     "lea 32(%[sum]), %[sum]\n\t"
                     "lea -1(%[steps]), %[steps]\n\t"
                     "jrcxz 2f\n\t"
                     "jmp 1b\n"
                     "2:\n\t"
                     "adcx %[steps], %[carry]\n\t"
                     "adox %[steps], %[carry]"
                     : [carry] "=&r"(carry), [low] "=&r"(low), [high] "=&r"(high), [sum] "+r"(sum),
                       [number] "+r"(number), [steps] "+c"(steps)
                     : "d"(factor)
                     : "cc", "memory");
    // clang-format on
    return carry;
}

ALWAYS_INLINE uint8_t add_with_carry(uint8_t carry, Limb a, Limb b, Limb *sum)
{
    return _addcarry_u64(carry, a, b, (unsigned long long *)sum);
}

ALWAYS_INLINE uint8_t subtract_with_borrow(uint8_t borrow, Limb a, Limb b, Limb *difference)
{
    return _subborrow_u64(borrow, a, b, (unsigned long long *)difference);
}
