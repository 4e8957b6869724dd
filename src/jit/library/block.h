// Blocks of 16 bytes, which every target holds in a register, and what C alone can say of them.
#pragma once

#include "compiler/machine.h"
#include "jit/library.h"

typedef long long Block __attribute__((vector_size(16)));
typedef Block UnalignedBlock __attribute__((aligned(1)));
typedef uint32_t UnalignedInt __attribute__((aligned(1)));
typedef uint64_t UnalignedWord __attribute__((aligned(1)));

typedef uint64_t Limb; // Of a big number.
enum { ROW_STEP = 4 };

typedef enum { UNSIGNED_BYTES, SIGNED_BYTES, CHARS, INTS } Elements;

ALWAYS_INLINE Block block_of(uint64_t low, uint64_t high)
{
    return (Block){(long long)low, (long long)high};
}

ALWAYS_INLINE Block load_16(const void *address)
{
    return *(const UnalignedBlock *)address;
}

ALWAYS_INLINE void store_16(void *address, Block value)
{
    *(UnalignedBlock *)address = value;
}

// The high half of `a`, then the low half of `b`.
ALWAYS_INLINE Block middle_of(Block a, Block b)
{
    return __builtin_shufflevector(a, b, 1, 2);
}

ALWAYS_INLINE Block swap_halves(Block value)
{
    return middle_of(value, value);
}
