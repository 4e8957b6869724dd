// The CRC, AES and carry-less steps of jit/library/target.h, in AES-NI and PCLMULQDQ.
#pragma once

#include "jit/x64/library/vectors.h"

#define CRYPTO_TARGETS AVX2_TARGETS ",aes,pclmul"

#define WITH_CRYPTO __attribute__((target(CRYPTO_TARGETS)))
#define WITH_CRC WITH_CRYPTO
#define WITH_AVX512 __attribute__((target(CRYPTO_TARGETS ",avx512f,avx512bw,avx512vl,avx512vbmi,vaes,vpclmulqdq")))

#define HAS_WIDE_BLOCKS (library_features & CPU_AVX512)
#define HAS_SHA512 false

#define CARRYLESS_PRODUCT _mm_clmulepi64_si128

// The processor has an instruction for CRC-32C. For CRC-32 this is a Barrett reduction.
WITH_CRC ALWAYS_INLINE uint32_t crc_word(uint32_t crc, uint64_t word, bool is_castagnoli)
{
    if (is_castagnoli)
        return (uint32_t)_mm_crc32_u64(crc, word);
    Block inverse_and_polynomial = block_of(0xb4e5b025f7011641, 0x1db710641);
    Block quotient = CARRYLESS_PRODUCT(block_of(word ^ crc, 0), inverse_and_polynomial, 0x00);
    return (uint32_t)_mm_extract_epi32(CARRYLESS_PRODUCT(quotient, inverse_and_polynomial, 0x10), 2);
}

ALWAYS_INLINE bool crc_folding_pays(size_t size, bool is_castagnoli)
{
    return size >= (is_castagnoli ? 256 : 32);
}

// Macros, so that they serve vectors of several blocks too.
#define AES_STEP(prefix, suffix, state, key_before, key, decrypts) \
    ((void)(key_before), (decrypts) ? prefix##_aesdec##suffix(state, key) : prefix##_aesenc##suffix(state, key))

#define aes_begin(state, key) ((state) ^ (key))
#define aes_round(...) AES_STEP(_mm, _si128, __VA_ARGS__)
#define aes_last_round(...) AES_STEP(_mm, last_si128, __VA_ARGS__)
