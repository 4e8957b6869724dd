// Comparing, hashing and searching strings and arrays.
//
// Most strings are short. So each routine starts with one whole vector, whatever the length, and
// disregards what it finds past the end: that takes no branch which depends on the length.
#include "jit/x64/library/vectors.h"

_Static_assert(HEAP_READ_SLACK >= 128, "four vectors are read at a time");

// A bit for each byte.
WITH_AVX2 ALWAYS_INLINE uint32_t byte_bits(__m256i bytes)
{
    return (uint32_t)_mm256_movemask_epi8(bytes);
}

// ---- Comparing ----

WITH_AVX2 ALWAYS_INLINE __m256i equal_bytes(const char *x, const char *y)
{
    return _mm256_cmpeq_epi8(load_32(x), load_32(y));
}

// Where two runs first differ, which is at or past `size` if they do not before. Reads whole vectors.
WITH_AVX2 ALWAYS_INLINE size_t common_prefix(const char *x, const char *y, size_t size)
{
    size_t at = 0;
    uint32_t different = ~byte_bits(equal_bytes(x, y));
    if (LIKELY(different || size <= 32))
        return _tzcnt_u32(different);
    for (at = 32; at + 128 <= size; at += 128) {
        __m256i low = equal_bytes(x + at, y + at) & equal_bytes(x + at + 32, y + at + 32);
        if (~byte_bits(low & equal_bytes(x + at + 64, y + at + 64) & equal_bytes(x + at + 96, y + at + 96)))
            break;
    }
    for (; at < size; at += 32) {
        if ((different = ~byte_bits(equal_bytes(x + at, y + at))))
            return at + _tzcnt_u32(different);
    }
    return size;
}

// Of the same length.
WITH_AVX2 int32_t leaf_bytes_equal(Ref a, Ref b)
{
    size_t size = (size_t)array_length(a);
    return common_prefix(ELEMENTS(char, a), ELEMENTS(char, b), size) >= size;
}

WITH_AVX2 int32_t leaf_latin1_compare(Ref a, Ref b)
{
    size_t size = (size_t)MIN(array_length(a), array_length(b));
    size_t at = common_prefix(ELEMENTS(char, a), ELEMENTS(char, b), size);
    return at < size ? ELEMENTS(uint8_t, a)[at] - ELEMENTS(uint8_t, b)[at]
                     : array_length(a) - array_length(b);
}

WITH_AVX2 int32_t leaf_utf16_compare(Ref a, Ref b)
{
    size_t size = (size_t)MIN(array_length(a), array_length(b));
    size_t at = common_prefix(ELEMENTS(char, a), ELEMENTS(char, b), size);
    return at < size ? ELEMENTS(uint16_t, a)[at / 2] - ELEMENTS(uint16_t, b)[at / 2]
                     : (array_length(a) - array_length(b)) / 2;
}

// As common_prefix, in chars.
WITH_AVX2 ALWAYS_INLINE size_t mixed_common_prefix(const uint8_t *bytes, const uint16_t *chars, size_t count)
{
    for (size_t at = 0; at < count; at += 16) {
        uint32_t different =
            ~byte_bits(_mm256_cmpeq_epi16(_mm256_cvtepu8_epi16(load_16(bytes + at)), load_32(chars + at)));
        if (different)
            return at + _tzcnt_u32(different) / 2;
    }
    return count;
}

WITH_AVX2 int32_t leaf_mixed_compare(Ref latin1, Ref utf16)
{
    const uint8_t *bytes = ELEMENTS(uint8_t, latin1);
    const uint16_t *chars = ELEMENTS(uint16_t, utf16);
    size_t count = (size_t)MIN(array_length(latin1), array_length(utf16) / 2);
    size_t at = mixed_common_prefix(bytes, chars, count);
    return at < count ? bytes[at] - chars[at] : array_length(latin1) - array_length(utf16) / 2;
}

// The index of the first element that differs, or the complement of how many were left unchecked.
WITH_AVX2 int32_t leaf_mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset, int32_t count,
                                int32_t size_log2)
{
    const char *x = (const char *)((uintptr_t)ref_address(a) + (uintptr_t)a_offset);
    const char *y = (const char *)((uintptr_t)ref_address(b) + (uintptr_t)b_offset);
    size_t size = (size_t)count << size_log2;
    size_t readable =
        a && b ? size : align_down(size, 32); // Outside the heap nothing may be read past the end.
    size_t at = readable ? common_prefix(x, y, readable) : 0;
    while (UNLIKELY(at >= readable && at < size) && x[at] == y[at])
        at++;
    return at < size ? (int32_t)(at >> size_log2) : ~0;
}

// ---- Hashing ----

enum { HASH_GROUP = 32 };

// 31 to the 32nd down to the 0th. The zeros cancel whatever is read past the end.
static const uint32_t powers_of_31[1 + 2 * HASH_GROUP] = {
    0x7dd7bc01, 0x88303fdf, 0x14e8c841, 0x00acab9f, 0x294fe481, 0xf0d1075f, 0x395110c1,
    0x01d9531f, 0x84304d01, 0xfc018edf, 0x4a319941, 0x8685ba9f, 0x0c98f581, 0xe7a1d65f,
    0xcdaa61c1, 0xc491e21f, 0x50a9de01, 0xe191dddf, 0x59db6a41, 0xe1ddc99f, 0xee830681,
    0x07b1a55f, 0x94e4b2c1, 0xf449711f, 0x94446f01, 0x67e12cdf, 0x34e63b41, 0x01b4d89f,
    0x000e1781, 0x0000745f, 0x000003c1, 0x0000001f, 0x00000001};

typedef enum { UNSIGNED_BYTES, SIGNED_BYTES, CHARS, INTS } Elements;

WITH_AVX2 ALWAYS_INLINE __m256i load_as_ints(Ref array, size_t index, Elements elements)
{
    switch (elements) {
    case UNSIGNED_BYTES: return _mm256_cvtepu8_epi32(load_8(ELEMENTS(uint8_t, array) + index));
    case SIGNED_BYTES: return _mm256_cvtepi8_epi32(load_8(ELEMENTS(int8_t, array) + index));
    case CHARS: return _mm256_cvtepu16_epi32(load_16(ELEMENTS(uint16_t, array) + index));
    default: return load_32(ELEMENTS(int32_t, array) + index);
    }
}

WITH_AVX2 ALWAYS_INLINE __m256i multiply_add(__m256i a, __m256i b, __m256i addend)
{
    return _mm256_add_epi32(_mm256_mullo_epi32(a, b), addend);
}

// Of `count` elements from `start`, at most a group of them.
WITH_AVX2 ALWAYS_INLINE uint32_t hash_few(Ref array, size_t start, size_t count, Elements elements)
{
    const uint32_t *weights = powers_of_31 + 1 + HASH_GROUP - count;
    __m256i sum = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (size_t i = 0; i < HASH_GROUP; i += 8) {
        if (i == 16 && count <= 16)
            break;
        sum = multiply_add(load_as_ints(array, start + i, elements), load_32(weights + i), sum);
    }
    return sum_ints(sum);
}

// Each lane of the sums runs Horner's rule over its own place in the groups.
WITH_AVX2 ALWAYS_INLINE int32_t hash(uint32_t seed, Ref array, size_t count, Elements elements)
{
    size_t at = 0;
    if (UNLIKELY(count > HASH_GROUP)) {
        __m256i step = _mm256_set1_epi32((int)powers_of_31[0]), total = _mm256_setzero_si256();
        __m256i sums[4] = {total, total, total, _mm256_set_epi32((int)seed, 0, 0, 0, 0, 0, 0, 0)};
        for (; count - at > HASH_GROUP; at += HASH_GROUP) {
#pragma GCC unroll 4
            for (size_t i = 0; i < 4; i++)
                sums[i] = multiply_add(sums[i], step, load_as_ints(array, at + 8 * i, elements));
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            total = multiply_add(sums[i], load_32(powers_of_31 + 1 + 8 * i), total);
        seed = sum_ints(total);
    }
    return (int32_t)(seed * powers_of_31[HASH_GROUP - (count - at)] +
                     hash_few(array, at, count - at, elements));
}

WITH_AVX2 int32_t leaf_latin1_hash(Ref array)
{
    return hash(0, array, (size_t)array_length(array), UNSIGNED_BYTES);
}

WITH_AVX2 int32_t leaf_utf16_hash(Ref array)
{
    return hash(0, array, (size_t)array_length(array) / 2, CHARS);
}

WITH_AVX2 int32_t leaf_bytes_hash(Ref array)
{
    return array ? hash(1, array, (size_t)array_length(array), SIGNED_BYTES) : 0;
}

WITH_AVX2 int32_t leaf_chars_hash(Ref array)
{
    return array ? hash(1, array, (size_t)array_length(array), CHARS) : 0;
}

WITH_AVX2 int32_t leaf_ints_hash(Ref array)
{
    return array ? hash(1, array, (size_t)array_length(array), INTS) : 0;
}

// ---- Searching ----

WITH_AVX2 ALWAYS_INLINE __m256i repeat_unit(int32_t unit, unsigned unit_log2)
{
    return unit_log2 ? _mm256_set1_epi16((short)unit) : _mm256_set1_epi8((char)unit);
}

WITH_AVX2 ALWAYS_INLINE __m256i equal_units(const char *text, __m256i wanted, unsigned unit_log2)
{
    return unit_log2 ? _mm256_cmpeq_epi16(load_32(text), wanted) : _mm256_cmpeq_epi8(load_32(text), wanted);
}

WITH_AVX2 ALWAYS_INLINE int32_t find_unit(Ref array, int32_t unit, int32_t start, int32_t end,
                                          unsigned unit_log2)
{
    const char *text = span_of(array, 0, start, end - start, unit_log2);
    if (!text)
        return LEAF_DECLINED;
    __m256i wanted = repeat_unit(unit, unit_log2);
    size_t size = (size_t)(end - start) << unit_log2, at = 0;
    uint32_t found = byte_bits(equal_units(text, wanted, unit_log2));
    if (UNLIKELY(!found && size > 32)) {
        for (at = 32; at + 128 < size; at += 128) {
            const char *next = text + at;
            if (byte_bits(equal_units(next, wanted, unit_log2) | equal_units(next + 32, wanted, unit_log2) |
                          equal_units(next + 64, wanted, unit_log2) |
                          equal_units(next + 96, wanted, unit_log2)))
                break;
        }
        while (!(found = byte_bits(equal_units(text + at, wanted, unit_log2))) && at + 32 < size)
            at += 32;
    }
    at += _tzcnt_u32(found);
    return at < size ? start + (int32_t)(at >> unit_log2) : -1;
}

WITH_AVX2 int32_t leaf_latin1_find_char(Ref array, int32_t wanted, int32_t start, int32_t end)
{
    return find_unit(array, wanted, start, end, 0);
}

WITH_AVX2 int32_t leaf_utf16_find_char(Ref array, int32_t wanted, int32_t start, int32_t end)
{
    return (uint32_t)wanted <= UINT16_MAX ? find_unit(array, wanted, start, end, 1) : LEAF_DECLINED;
}

// Looks closer only where the first and the last unit are both in place. The worst case is quadratic, as
// it is in Java, so a search that has compared too much is left to the Java code. `is_short` promises that
// the text fits a vector, which spares most of the loops and registers.
WITH_AVX2 ALWAYS_INLINE int32_t find_text(Ref array, int32_t end, Ref wanted_array, int32_t count,
                                          int32_t start, unsigned unit_log2, unsigned wanted_log2,
                                          bool is_short)
{
    const char *text = span_of(array, 0, start, end - start, unit_log2);
    const void *wanted = span_of(wanted_array, 0, 0, count, wanted_log2);
    if (!text || !wanted || !count)
        return LEAF_DECLINED;
    const uint8_t *bytes = wanted;
    const uint16_t *chars = wanted;
    __m256i first = repeat_unit(wanted_log2 ? chars[0] : bytes[0], unit_log2);
    __m256i last = repeat_unit(wanted_log2 ? chars[count - 1] : bytes[count - 1], unit_log2);
    ptrdiff_t distance = (ptrdiff_t)(count - 1) << unit_log2;
    ptrdiff_t places = ((ptrdiff_t)(end - start) << unit_log2) - distance;
    size_t size = (size_t)count << wanted_log2, work = 0;
    for (ptrdiff_t at = 0; at < places && !(is_short && at); at += 32) {
        uint32_t found = byte_bits(equal_units(text + at, first, unit_log2) &
                                   equal_units(text + at + distance, last, unit_log2));
        if (LIKELY(!found))
            continue;
        for (found &= unit_log2 ? 0x55555555 : UINT32_MAX; found; found &= found - 1) {
            ptrdiff_t place = at + _tzcnt_u32(found);
            if (place >= places)
                return -1;
            size_t same =
                unit_log2 == wanted_log2
                    ? common_prefix(text + place, wanted, is_short ? 32 : size)
                    : mixed_common_prefix(bytes, (const uint16_t *)(text + place), is_short ? 16 : size);
            if (same >= size)
                return start + (int32_t)(place >> unit_log2);
            if (!is_short && (work += same) > 16 * (size_t)LEAF_WORK_LIMIT)
                return LEAF_DECLINED;
        }
    }
    return -1;
}

#define FIND_ROUTINE(name, unit_log2, wanted_log2)                                                           \
    WITH_AVX2 static NOINLINE int32_t name##_in_long(Ref array, int32_t end, Ref wanted, int32_t count, int32_t start) \
    {                                                                                                        \
        return find_text(array, end, wanted, count, start, unit_log2, wanted_log2, false);                   \
    }                                                                                                        \
    WITH_AVX2 int32_t name(Ref array, int32_t end, Ref wanted, int32_t count, int32_t start)                 \
    {                                                                                                        \
        if (end - start > 32 >> (unit_log2))                                                                 \
            return name##_in_long(array, end, wanted, count, start);                                         \
        return find_text(array, end, wanted, count, start, unit_log2, wanted_log2, true);                    \
    }

FIND_ROUTINE(leaf_latin1_find, 0, 0)
FIND_ROUTINE(leaf_utf16_find, 1, 1)
FIND_ROUTINE(leaf_mixed_find, 1, 0)

WITH_AVX2 int32_t leaf_has_negatives(Ref array, int32_t start, int32_t count)
{
    const char *next = SPAN(char, array, start, count);
    if (!next)
        return LEAF_DECLINED;
    for (; UNLIKELY(count > 128); count -= 128, next += 128) {
        if (byte_bits(load_32(next) | load_32(next + 32) | load_32(next + 64) | load_32(next + 96)))
            return true;
    }
    for (; count > 32; count -= 32, next += 32) {
        if (byte_bits(load_32(next)))
            return true;
    }
    return _bzhi_u32(byte_bits(load_32(next)), (uint32_t)count) != 0;
}
