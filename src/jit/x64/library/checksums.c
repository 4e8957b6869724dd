// CRC-32, CRC-32C and Adler-32. The data may lie outside the heap, so nothing is read past its end.
//
// A long CRC is folded by carry-less multiplication (Gopal and others, "Fast CRC Computation for Generic
// Polynomials Using PCLMULQDQ Instruction", 2009) down to 16 bytes that have the same remainder.
#include "jit/x64/library/wide.h"

// To fold over n bits takes x^(n + 31) and x^(n - 33), modulo the polynomial and reflected.
static const CrcFolds crc32_folds = {
    {0xae689191, 0xccaa009e}, {0x8f352d95, 0x1d9513d7}, {0xce3371cb, 0xe95c1271}};
static const CrcFolds crc32c_folds = {
    {0xf20c0dfe, 0x493c7d27}, {0x740eef02, 0x9e4addf8}, {0xdcb17aa4, 0xb9e02b86}};

// The processor has an instruction for CRC-32C. For CRC-32 this is a Barrett reduction.
WITH_CRYPTO ALWAYS_INLINE uint32_t crc_word(uint32_t crc, uint64_t word, bool is_castagnoli)
{
    if (is_castagnoli)
        return (uint32_t)_mm_crc32_u64(crc, word);
    __m128i polynomial_and_inverse = _mm_set_epi64x(0x1db710641, (int64_t)0xb4e5b025f7011641);
    __m128i quotient =
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)(word ^ crc)), polynomial_and_inverse, 0x00);
    return (uint32_t)_mm_extract_epi32(_mm_clmulepi64_si128(quotient, polynomial_and_inverse, 0x10), 2);
}

// Of the low 1 to 7 bytes of a word. Leading zeros do not change a remainder of zero.
WITH_CRYPTO ALWAYS_INLINE uint32_t crc_part(uint32_t crc, uint64_t word, size_t size, bool is_castagnoli)
{
    return crc_word(0, (word ^ crc) << (64 - 8 * size), is_castagnoli) ^
           (uint32_t)((uint64_t)crc >> 8 * size);
}

WITH_CRYPTO ALWAYS_INLINE uint32_t crc_bytes(uint32_t crc, const uint8_t *next, size_t size,
                                             bool is_castagnoli)
{
    const CrcFolds *folds = is_castagnoli ? &crc32c_folds : &crc32_folds;
    const uint8_t *end = next + size;
    if (size >= (is_castagnoli ? 256 : 32)) {
        __m128i rest = _mm_cvtsi32_si128((int)crc);
        rest = size >= 256 && library_features & CPU_AVX512 ? crc_fold_512(folds, rest, next, size / 16)
                                                            : crc_fold_128(folds, rest, next, size / 16);
        next += align_down(size, 16);
        crc = crc_word(0, (uint64_t)_mm_cvtsi128_si64(rest), is_castagnoli);
        crc = crc_word(crc, (uint64_t)_mm_extract_epi64(rest, 1), is_castagnoli);
    }
    for (; end - next >= 8; next += 8)
        crc = crc_word(crc, *(const UnalignedWord *)next, is_castagnoli);
    size_t left = (size_t)(end - next);
    if (!left)
        return crc;
    uint64_t word = size >= 8 ? *(const UnalignedWord *)(end - 8) >> (64 - 8 * left) : 0;
    for (size_t i = 0; size < 8 && i < left; i++)
        word |= (uint64_t)next[i] << 8 * i;
    return crc_part(crc, word, left, is_castagnoli);
}

WITH_CRYPTO int32_t leaf_crc32_byte(int32_t crc, int32_t byte)
{
    return (int32_t)~crc_part(~(uint32_t)crc, (uint8_t)byte, 1, false);
}

WITH_CRYPTO int32_t leaf_crc32_memory(int32_t crc, int64_t address, int32_t start, int32_t count)
{
    return (int32_t)~crc_bytes(~(uint32_t)crc, (const uint8_t *)address + start, (size_t)count, false);
}

WITH_CRYPTO int32_t leaf_crc32c_memory(int32_t crc, int64_t address, int32_t start, int32_t end)
{
    return (int32_t)crc_bytes((uint32_t)crc, (const uint8_t *)address + start, (size_t)(end - start), true);
}

// ---- Adler-32 ----

enum { ADLER_MODULUS = 65521, ADLER_RUN = 5504 }; // The sums of a run fit 32 bits.

// Within 32 bytes, each counts toward the second sum by its distance from the end. What came before them
// counts 32 times.
WITH_AVX2 ALWAYS_INLINE void adler_vectors(uint32_t *first, uint32_t *second, const uint8_t *next,
                                           size_t size)
{
    const __m256i weights = _mm256_set_epi8(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19,
                                            20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32);
    __m256i zero = _mm256_setzero_si256(), sums = zero, earlier = zero, weighted = zero;
#pragma GCC unroll 2
    for (size_t at = 0; at < size; at += 32) {
        __m256i bytes = load_32(next + at);
        earlier = _mm256_add_epi32(earlier, sums);
        sums = _mm256_add_epi32(sums, _mm256_sad_epu8(bytes, zero));
        weighted = _mm256_add_epi32(
            weighted, _mm256_madd_epi16(_mm256_maddubs_epi16(bytes, weights), _mm256_set1_epi16(1)));
    }
    *second += *first * (uint32_t)size + sum_ints(_mm256_add_epi32(weighted, _mm256_slli_epi32(earlier, 5)));
    *first += sum_ints(sums);
}

WITH_AVX2 int32_t leaf_adler32_memory(int32_t adler, int64_t address, int32_t start, int32_t count)
{
    uint32_t first = (uint16_t)adler, second = (uint32_t)adler >> 16;
    for (const uint8_t *next = (const uint8_t *)address + start, *end = next + count; next < end;) {
        size_t run = MIN((size_t)(end - next), (size_t)ADLER_RUN), whole = align_down(run, 32);
        if (whole)
            adler_vectors(&first, &second, next, whole);
        for (size_t at = whole; at < run; at++)
            second += first += next[at];
        first %= ADLER_MODULUS;
        second %= ADLER_MODULUS;
        next += run;
    }
    return (int32_t)(second << 16 | first);
}

// ---- Arrays ----

int32_t leaf_crc32_array(int32_t crc, Ref array, int32_t start, int32_t count)
{
    return leaf_crc32_memory(crc, (int64_t)ELEMENTS(uint8_t, array), start, count);
}

int32_t leaf_crc32c_array(int32_t crc, Ref array, int32_t start, int32_t end)
{
    return leaf_crc32c_memory(crc, (int64_t)ELEMENTS(uint8_t, array), start, end);
}

int32_t leaf_adler32_array(int32_t adler, Ref array, int32_t start, int32_t count)
{
    return leaf_adler32_memory(adler, (int64_t)ELEMENTS(uint8_t, array), start, count);
}
