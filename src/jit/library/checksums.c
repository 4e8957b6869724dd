// CRC-32, CRC-32C and Adler-32. The data may lie outside the heap, so nothing is read past its end.
//
// A long CRC is folded by carry-less multiplication (Gopal and others, "Fast CRC Computation for Generic
// Polynomials Using PCLMULQDQ Instruction", 2009) down to 16 bytes that have the same remainder.
#include "jit/library/wide.h"

// To fold over n bits takes x^(n + 31) and x^(n - 33), modulo the polynomial and reflected.
static const CrcFolds crc32_folds = {
    {0xae689191, 0xccaa009e}, {0x8f352d95, 0x1d9513d7}, {0xce3371cb, 0xe95c1271}};
static const CrcFolds crc32c_folds = {
    {0xf20c0dfe, 0x493c7d27}, {0x740eef02, 0x9e4addf8}, {0xdcb17aa4, 0xb9e02b86}};

// Of the low 1 to 7 bytes of a word. Leading zeros do not change a remainder of zero.
WITH_CRC ALWAYS_INLINE uint32_t crc_part(uint32_t crc, uint64_t word, size_t size, bool is_castagnoli)
{
    return crc_word(0, (word ^ crc) << (64 - 8 * size), is_castagnoli) ^
           (uint32_t)((uint64_t)crc >> 8 * size);
}

WITH_CRC ALWAYS_INLINE uint32_t crc_bytes(uint32_t crc, const uint8_t *next, size_t size, bool is_castagnoli)
{
    const CrcFolds *folds = is_castagnoli ? &crc32c_folds : &crc32_folds;
    const uint8_t *end = next + size;
    if (crc_folding_pays(size, is_castagnoli)) {
        Block rest = size >= 256 && HAS_WIDE_BLOCKS ? crc_fold_512(folds, block_of(crc, 0), next, size / 16)
                                                    : crc_fold_128(folds, block_of(crc, 0), next, size / 16);
        next += align_down(size, 16);
        crc = crc_word(crc_word(0, (uint64_t)rest[0], is_castagnoli), (uint64_t)rest[1], is_castagnoli);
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

WITH_CRC int32_t leaf_crc32_byte(int32_t crc, int32_t byte)
{
    return (int32_t)~crc_part(~(uint32_t)crc, (uint8_t)byte, 1, false);
}

WITH_CRC int32_t leaf_crc32_memory(int32_t crc, int64_t address, int32_t start, int32_t count)
{
    return (int32_t)~crc_bytes(~(uint32_t)crc, (const uint8_t *)address + start, (size_t)count, false);
}

WITH_CRC int32_t leaf_crc32c_memory(int32_t crc, int64_t address, int32_t start, int32_t end)
{
    return (int32_t)crc_bytes((uint32_t)crc, (const uint8_t *)address + start, (size_t)(end - start), true);
}

// ---- Adler-32 ----

enum { ADLER_MODULUS = 65521, ADLER_RUN = 5504 }; // The sums of a run fit 32 bits.

// Within a vector, each byte counts toward the second sum by its distance from the end. What came before it
// counts VECTOR_SIZE times.
WITH_VECTORS ALWAYS_INLINE void adler_vectors(uint32_t *first, uint32_t *second, const uint8_t *next,
                                              size_t size)
{
    static const uint8_t distances[] = {32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17,
                                        16, 15, 14, 13, 12, 11, 10, 9,  8,  7,  6,  5,  4,  3,  2,  1};
    Lanes weights = load_vector(distances + sizeof distances - VECTOR_SIZE);
    Ints sums = {0}, earlier = {0}, weighted = {0};
#pragma GCC unroll 2
    for (size_t at = 0; at < size; at += VECTOR_SIZE) {
        Lanes bytes = load_vector(next + at);
        earlier += sums;
        sums += sum_bytes(bytes);
        weighted += sum_products(bytes, weights);
    }
    *second += *first * (uint32_t)size + sum_ints(weighted + earlier * (uint32_t)VECTOR_SIZE);
    *first += sum_ints(sums);
}

WITH_VECTORS int32_t leaf_adler32_memory(int32_t adler, int64_t address, int32_t start, int32_t count)
{
    uint32_t first = (uint16_t)adler, second = (uint32_t)adler >> 16;
    for (const uint8_t *next = (const uint8_t *)address + start, *end = next + count; next < end;) {
        size_t run = MIN((size_t)(end - next), (size_t)ADLER_RUN), whole = align_down(run, VECTOR_SIZE);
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
