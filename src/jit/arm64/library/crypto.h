// The CRC, AES and carry-less steps of jit/library/target.h, in AArch64's optional instructions.
#pragma once

#include "jit/arm64/library/vectors.h"

#include <arm_acle.h>

#define WITH_CRYPTO __attribute__((target("+crypto")))
#define WITH_CRC __attribute__((target("+crc")))

#define HAS_WIDE_BLOCKS false
#define HAS_SHA512 (library_features & CPU_SHA512)

WITH_CRYPTO ALWAYS_INLINE Block carryless_product(Block a, Block b, unsigned halves)
{
    if (halves == 0x01 || halves == 0x10)
        b = swap_halves(b);
    return (Block)vreinterpretq_u8_p128(halves & 1 ? vmull_high_p64((poly64x2_t)a, (poly64x2_t)b)
                                                   : vmull_p64((poly64_t)a[0], (poly64_t)b[0]));
}

#define CARRYLESS_PRODUCT carryless_product

WITH_CRC ALWAYS_INLINE uint32_t crc_word(uint32_t crc, uint64_t word, bool is_castagnoli)
{
    return is_castagnoli ? __crc32cd(crc, word) : __crc32d(crc, word);
}

// Some processors have the CRC instructions and no carry-less multiplication.
ALWAYS_INLINE bool crc_folding_pays(size_t size, UNUSED bool is_castagnoli)
{
    return size >= 256 && library_features & CPU_CRYPTO;
}

ALWAYS_INLINE Block aes_begin(Block state, UNUSED Block key)
{
    return state;
}

WITH_CRYPTO ALWAYS_INLINE Block aes_last_round(Block state, Block key_before, Block key, bool decrypts)
{
    return key ^ (Block)(decrypts ? vaesdq_u8((Lanes)state, (Lanes)key_before)
                                  : vaeseq_u8((Lanes)state, (Lanes)key_before));
}

// Processors fuse the two instructions.
WITH_CRYPTO ALWAYS_INLINE Block aes_round(Block state, Block key_before, UNUSED Block key, bool decrypts)
{
    Lanes unmixed = (Lanes)aes_last_round(state, key_before, block_of(0, 0), decrypts);
    return (Block)(decrypts ? vaesimcq_u8(unmixed) : vaesmcq_u8(unmixed));
}
