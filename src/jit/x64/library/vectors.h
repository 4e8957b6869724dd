// What the library's routines share. The VM is built for any x86-64, so each function names the
// instructions that it may use.
#pragma once

#include "compiler/machine.h"
#include "jit/library.h"

#include <immintrin.h>

#define AVX2_TARGETS "avx2,bmi,bmi2,lzcnt,popcnt"
#define CRYPTO_TARGETS AVX2_TARGETS ",aes,pclmul"

#define WITH_AVX2 __attribute__((target(AVX2_TARGETS)))
#define WITH_CRYPTO __attribute__((target(CRYPTO_TARGETS)))
#define WITH_AVX512 __attribute__((target(CRYPTO_TARGETS ",avx512f,avx512bw,avx512vl,avx512vbmi,vaes,vpclmulqdq")))

typedef uint32_t UnalignedInt __attribute__((aligned(1)));
typedef uint64_t UnalignedWord __attribute__((aligned(1)));

ALWAYS_INLINE __m128i load_8(const void *address)
{
    return _mm_loadu_si64(address);
}

ALWAYS_INLINE __m128i load_16(const void *address)
{
    return _mm_loadu_si128(address);
}

ALWAYS_INLINE void store_16(void *address, __m128i value)
{
    _mm_storeu_si128(address, value);
}

WITH_AVX2 ALWAYS_INLINE __m256i load_32(const void *address)
{
    return _mm256_loadu_si256(address);
}

WITH_AVX2 ALWAYS_INLINE void store_32(void *address, __m256i value)
{
    _mm256_storeu_si256(address, value);
}

WITH_AVX2 ALWAYS_INLINE __m128i reverse_16_bytes(__m128i value)
{
    return _mm_shuffle_epi8(value, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

WITH_AVX2 ALWAYS_INLINE __m128i reverse_bytes_of_ints(__m128i value)
{
    return _mm_shuffle_epi8(value, _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
}

WITH_AVX2 ALWAYS_INLINE uint32_t sum_ints(__m256i ints)
{
    __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(ints), _mm256_extracti128_si256(ints, 1));
    sum = _mm_add_epi32(sum, _mm_unpackhi_epi64(sum, sum));
    return (uint32_t)_mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_srli_epi64(sum, 32)));
}
