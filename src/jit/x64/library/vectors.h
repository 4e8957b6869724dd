// The vectors of jit/library/target.h, in AVX2.
#pragma once

#include "jit/library/block.h"

#include <immintrin.h>

#define AVX2_TARGETS "avx2,bmi,bmi2,lzcnt,popcnt"

#define WITH_VECTORS __attribute__((target(AVX2_TARGETS)))
#define WITH_FMA __attribute__((target("fma")))

enum { VECTOR_SIZE = 32, MARK_BITS = 1 };

typedef __m256i Lanes;
typedef uint32_t Ints __attribute__((vector_size(VECTOR_SIZE)));
typedef uint32_t Marks;

WITH_VECTORS ALWAYS_INLINE Lanes load_vector(const void *address)
{
    return _mm256_loadu_si256(address);
}

WITH_VECTORS ALWAYS_INLINE void store_vector(void *address, Lanes value)
{
    _mm256_storeu_si256(address, value);
}

WITH_VECTORS ALWAYS_INLINE Lanes load_as_chars(const uint8_t *bytes)
{
    return _mm256_cvtepu8_epi16(load_16(bytes));
}

WITH_VECTORS ALWAYS_INLINE Ints load_as_ints(const char *first, size_t index, Elements elements)
{
    switch (elements) {
    case UNSIGNED_BYTES: return (Ints)_mm256_cvtepu8_epi32(_mm_loadu_si64(first + index));
    case SIGNED_BYTES: return (Ints)_mm256_cvtepi8_epi32(_mm_loadu_si64(first + index));
    case CHARS: return (Ints)_mm256_cvtepu16_epi32(load_16(first + 2 * index));
    default: return (Ints)load_vector(first + 4 * index);
    }
}

WITH_VECTORS ALWAYS_INLINE Lanes repeat_unit(int32_t unit, unsigned unit_log2)
{
    return unit_log2 ? _mm256_set1_epi16((short)unit) : _mm256_set1_epi8((char)unit);
}

WITH_VECTORS ALWAYS_INLINE Lanes equal_lanes(Lanes a, Lanes b, unsigned unit_log2)
{
    return unit_log2 ? _mm256_cmpeq_epi16(a, b) : _mm256_cmpeq_epi8(a, b);
}

WITH_VECTORS ALWAYS_INLINE Marks signs_of(Lanes bytes)
{
    return (Marks)_mm256_movemask_epi8(bytes);
}

#define marks_of signs_of

WITH_VECTORS ALWAYS_INLINE size_t first_mark(Marks marks)
{
    return _tzcnt_u32(marks);
}

WITH_VECTORS ALWAYS_INLINE uint32_t sum_ints(Ints ints)
{
    Block sum = _mm_add_epi32(_mm256_castsi256_si128((Lanes)ints), _mm256_extracti128_si256((Lanes)ints, 1));
    sum = _mm_add_epi32(sum, _mm_unpackhi_epi64(sum, sum));
    return (uint32_t)_mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_srli_epi64(sum, 32)));
}

WITH_VECTORS ALWAYS_INLINE Ints sum_bytes(Lanes bytes)
{
    return (Ints)_mm256_sad_epu8(bytes, _mm256_setzero_si256());
}

WITH_VECTORS ALWAYS_INLINE Ints sum_products(Lanes bytes, Lanes weights)
{
    return (Ints)_mm256_madd_epi16(_mm256_maddubs_epi16(bytes, weights), _mm256_set1_epi16(1));
}

WITH_VECTORS ALWAYS_INLINE void widen(uint16_t *to, const uint8_t *from, size_t count)
{
    if (count == 16)
        store_vector(to, load_as_chars(from));
    else if (count == 8)
        store_16(to, _mm_cvtepu8_epi16(_mm_loadu_si64(from)));
    else
        _mm_storeu_si64(to, _mm_cvtepu8_epi16(_mm_loadu_si32(from)));
}

WITH_VECTORS ALWAYS_INLINE bool narrow_twice(uint8_t *to, const uint16_t *from, size_t count, size_t second,
                                             uint16_t forbidden)
{
    if (count == 16) {
        Lanes a = load_vector(from), b = load_vector(from + second);
        if (!_mm256_testz_si256(a | b, repeat_unit(forbidden, 1)))
            return false;
        Lanes bytes = _mm256_permute4x64_epi64(_mm256_packus_epi16(a, b), 0xd8);
        if (second == 16)
            store_vector(to, bytes);
        else
            _mm256_storeu2_m128i((__m128i_u *)(to + second), (__m128i_u *)to, bytes);
        return true;
    }
    Block a = count == 8 ? load_16(from) : (Block)_mm_loadu_si64(from);
    Block b = count == 8 ? load_16(from + second) : (Block)_mm_loadu_si64(from + second);
    if (!_mm_testz_si128(a | b, _mm_set1_epi16((short)forbidden)))
        return false;
    a = _mm_packus_epi16(a, a), b = _mm_packus_epi16(b, b);
    memcpy(to, &a, count);
    memcpy(to + second, &b, count);
    return true;
}

#define BYTES_BACKWARD _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

WITH_VECTORS ALWAYS_INLINE Block reverse_16_bytes(Block value)
{
    return _mm_shuffle_epi8(value, BYTES_BACKWARD);
}

WITH_VECTORS ALWAYS_INLINE Block reverse_bytes_of_ints(Block value)
{
    return _mm_shuffle_epi8(value, _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
}
