// Comparing, hashing and searching strings and arrays.
//
// Most strings are short. So each routine starts with one whole vector, whatever the length, and
// disregards what it finds past the end: that takes no branch which depends on the length.
#include "base/fault_guard.h"
#include "jit/jit.h"
#include "jit/library/target.h"

_Static_assert(HEAP_READ_SLACK >= 128, "four vectors, or 32 ints, are read at a time");

// Long inputs are tested a run of vectors at a time.
enum { RUN_SIZE = 4 * VECTOR_SIZE };

#define EACH_LATER_VECTOR(offset) \
    _Pragma("GCC unroll 3") for (size_t offset = VECTOR_SIZE; offset < RUN_SIZE; offset += VECTOR_SIZE)

// ---- Comparing ----

WITH_VECTORS ALWAYS_INLINE Lanes equal_bytes(const char *x, const char *y)
{
    return equal_lanes(load_vector(x), load_vector(y), 0);
}

// Where two runs first differ, which is at or past `size` if they do not before. Reads whole vectors.
WITH_VECTORS ALWAYS_INLINE size_t common_prefix(const char *x, const char *y, size_t size)
{
    size_t at = 0;
    Marks different = ~marks_of(equal_bytes(x, y));
    if (LIKELY(different || size <= VECTOR_SIZE))
        return first_mark(different);
    for (at = VECTOR_SIZE; at + RUN_SIZE <= size; at += RUN_SIZE) {
        Lanes same = equal_bytes(x + at, y + at);
        EACH_LATER_VECTOR (i)
            same &= equal_bytes(x + at + i, y + at + i);
        if (~marks_of(same))
            break;
    }
    for (; at < size; at += VECTOR_SIZE) {
        if ((different = ~marks_of(equal_bytes(x + at, y + at))))
            return at + first_mark(different);
    }
    return size;
}

// Of the same length.
WITH_VECTORS int32_t leaf_bytes_equal(Ref a, Ref b)
{
    size_t size = (size_t)array_length(a);
    return common_prefix(ELEMENTS(char, a), ELEMENTS(char, b), size) >= size;
}

WITH_VECTORS int32_t leaf_latin1_compare(Ref a, Ref b)
{
    size_t size = (size_t)MIN(array_length(a), array_length(b));
    size_t at = common_prefix(ELEMENTS(char, a), ELEMENTS(char, b), size);
    return at < size ? ELEMENTS(uint8_t, a)[at] - ELEMENTS(uint8_t, b)[at]
                     : array_length(a) - array_length(b);
}

WITH_VECTORS int32_t leaf_utf16_compare(Ref a, Ref b)
{
    size_t size = (size_t)MIN(array_length(a), array_length(b));
    size_t at = common_prefix(ELEMENTS(char, a), ELEMENTS(char, b), size);
    return at < size ? ELEMENTS(uint16_t, a)[at / 2] - ELEMENTS(uint16_t, b)[at / 2]
                     : (array_length(a) - array_length(b)) / 2;
}

// As common_prefix, in chars.
WITH_VECTORS ALWAYS_INLINE size_t mixed_common_prefix(const uint8_t *bytes, const uint16_t *chars,
                                                      size_t count)
{
    for (size_t at = 0; at < count; at += VECTOR_SIZE / 2) {
        Marks different = ~marks_of(equal_lanes(load_as_chars(bytes + at), load_vector(chars + at), 1));
        if (different)
            return at + first_mark(different) / 2;
    }
    return count;
}

WITH_VECTORS int32_t leaf_mixed_compare(Ref latin1, Ref utf16)
{
    const uint8_t *bytes = ELEMENTS(uint8_t, latin1);
    const uint16_t *chars = ELEMENTS(uint16_t, utf16);
    size_t count = (size_t)MIN(array_length(latin1), array_length(utf16) / 2);
    size_t at = mixed_common_prefix(bytes, chars, count);
    return at < count ? bytes[at] - chars[at] : array_length(latin1) - array_length(utf16) / 2;
}

// As common_prefix, but reads nothing past the end.
WITH_VECTORS static NOINLINE size_t exact_common_prefix(const char *x, const char *y, size_t size)
{
    size_t whole = align_down(size, VECTOR_SIZE), at = whole ? common_prefix(x, y, whole) : 0;
    while (at >= whole && at < size && x[at] == y[at])
        at++;
    return at;
}

// Memory outside the heap may be of a mapped file that has shrunk.
static NOINLINE bool try_common_prefix(const char *x, const char *y, size_t size, size_t *at)
{
    RETURN_WHETHER_UNFAULTED(*at = exact_common_prefix(x, y, size));
}

static NOINLINE int32_t mismatch_outside_heap(const char *x, const char *y, size_t size, int32_t size_log2)
{
    size_t at = 0;
    if (!try_common_prefix(x, y, size, &at))
        jit_defer_memory_fault();
    return at < size ? (int32_t)(at >> size_log2) : ~0;
}

// The index of the first element that differs, or the complement of how many were left unchecked.
WITH_VECTORS int32_t leaf_mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset, int32_t count,
                                   int32_t size_log2)
{
    const char *x = (const char *)((uintptr_t)ref_address(a) + (uintptr_t)a_offset);
    const char *y = (const char *)((uintptr_t)ref_address(b) + (uintptr_t)b_offset);
    size_t size = (size_t)count << size_log2;
    if (UNLIKELY(!a || !b))
        return mismatch_outside_heap(x, y, size, size_log2);
    size_t at = common_prefix(x, y, size);
    return at < size ? (int32_t)(at >> size_log2) : ~0;
}

// ---- Hashing ----

enum { HASH_GROUP = 32, INT_LANES = VECTOR_SIZE / 4 };

// 31 to the 32nd down to the 0th. The zeros cancel whatever is read past the end.
static const uint32_t powers_of_31[1 + 2 * HASH_GROUP] = {
    0x7dd7bc01, 0x88303fdf, 0x14e8c841, 0x00acab9f, 0x294fe481, 0xf0d1075f, 0x395110c1,
    0x01d9531f, 0x84304d01, 0xfc018edf, 0x4a319941, 0x8685ba9f, 0x0c98f581, 0xe7a1d65f,
    0xcdaa61c1, 0xc491e21f, 0x50a9de01, 0xe191dddf, 0x59db6a41, 0xe1ddc99f, 0xee830681,
    0x07b1a55f, 0x94e4b2c1, 0xf449711f, 0x94446f01, 0x67e12cdf, 0x34e63b41, 0x01b4d89f,
    0x000e1781, 0x0000745f, 0x000003c1, 0x0000001f, 0x00000001};

// Of `count` elements from `start`, at most a group of them.
WITH_VECTORS ALWAYS_INLINE uint32_t hash_few(const char *first, size_t start, size_t count, Elements elements)
{
    const uint32_t *weights = powers_of_31 + 1 + HASH_GROUP - count;
    Ints sum = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < HASH_GROUP; i += INT_LANES) {
        if (i && i % (2 * (size_t)INT_LANES) == 0 && count <= i)
            break;
        sum += load_as_ints(first, start + i, elements) * (Ints)load_vector(weights + i);
    }
    return sum_ints(sum);
}

// Each lane of the sums runs Horner's rule over its own place in the groups.
WITH_VECTORS ALWAYS_INLINE int32_t hash(uint32_t seed, Ref array, size_t count, Elements elements)
{
    enum { SUM_COUNT = HASH_GROUP / INT_LANES };
    const char *first = ELEMENTS(char, array);
    size_t at = 0;
    if (UNLIKELY(count > HASH_GROUP)) {
        Ints sums[SUM_COUNT] = {0}, total = {0};
        sums[SUM_COUNT - 1][INT_LANES - 1] = seed;
        for (; count - at > HASH_GROUP; at += HASH_GROUP) {
#pragma GCC unroll 8
            for (size_t i = 0; i < SUM_COUNT; i++)
                sums[i] = sums[i] * powers_of_31[0] + load_as_ints(first, at + INT_LANES * i, elements);
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < SUM_COUNT; i++)
            total += sums[i] * (Ints)load_vector(powers_of_31 + 1 + INT_LANES * i);
        seed = sum_ints(total);
    }
    return (int32_t)(seed * powers_of_31[HASH_GROUP - (count - at)] +
                     hash_few(first, at, count - at, elements));
}

WITH_VECTORS int32_t leaf_latin1_hash(Ref array)
{
    return hash(0, array, (size_t)array_length(array), UNSIGNED_BYTES);
}

WITH_VECTORS int32_t leaf_utf16_hash(Ref array)
{
    return hash(0, array, (size_t)array_length(array) / 2, CHARS);
}

WITH_VECTORS int32_t leaf_bytes_hash(Ref array)
{
    return array ? hash(1, array, (size_t)array_length(array), SIGNED_BYTES) : 0;
}

WITH_VECTORS int32_t leaf_chars_hash(Ref array)
{
    return array ? hash(1, array, (size_t)array_length(array), CHARS) : 0;
}

WITH_VECTORS int32_t leaf_ints_hash(Ref array)
{
    return array ? hash(1, array, (size_t)array_length(array), INTS) : 0;
}

// ---- Searching ----

WITH_VECTORS ALWAYS_INLINE Lanes equal_units(const char *text, Lanes wanted, unsigned unit_log2)
{
    return equal_lanes(load_vector(text), wanted, unit_log2);
}

WITH_VECTORS ALWAYS_INLINE int32_t find_unit(Ref array, int32_t unit, int32_t start, int32_t end,
                                             unsigned unit_log2)
{
    const char *text = span_of(array, 0, start, end - start, unit_log2);
    if (!text)
        return LEAF_DECLINED;
    Lanes wanted = repeat_unit(unit, unit_log2);
    size_t size = (size_t)(end - start) << unit_log2, at = 0;
    Marks found = marks_of(equal_units(text, wanted, unit_log2));
    if (UNLIKELY(!found && size > VECTOR_SIZE)) {
        for (at = VECTOR_SIZE; at + RUN_SIZE < size; at += RUN_SIZE) {
            Lanes any = equal_units(text + at, wanted, unit_log2);
            EACH_LATER_VECTOR (i)
                any |= equal_units(text + at + i, wanted, unit_log2);
            if (marks_of(any))
                break;
        }
        while (!(found = marks_of(equal_units(text + at, wanted, unit_log2))) && at + VECTOR_SIZE < size)
            at += VECTOR_SIZE;
    }
    at += first_mark(found);
    return at < size ? start + (int32_t)(at >> unit_log2) : -1;
}

WITH_VECTORS int32_t leaf_latin1_find_char(Ref array, int32_t wanted, int32_t start, int32_t end)
{
    return find_unit(array, wanted, start, end, 0);
}

WITH_VECTORS int32_t leaf_utf16_find_char(Ref array, int32_t wanted, int32_t start, int32_t end)
{
    return (uint32_t)wanted <= UINT16_MAX ? find_unit(array, wanted, start, end, 1) : LEAF_DECLINED;
}

// Looks closer only where the first and the last unit are both in place. The worst case is quadratic, as
// it is in Java, so a search that has compared too much is left to the Java code. `is_short` promises that
// the text fits a vector, which spares most of the loops and registers.
WITH_VECTORS ALWAYS_INLINE int32_t find_text(Ref array, int32_t end, Ref wanted_array, int32_t count,
                                             int32_t start, unsigned unit_log2, unsigned wanted_log2,
                                             bool is_short)
{
    const char *text = span_of(array, 0, start, end - start, unit_log2);
    const void *wanted = span_of(wanted_array, 0, 0, count, wanted_log2);
    if (!text || !wanted || !count)
        return LEAF_DECLINED;
    const uint8_t *bytes = wanted;
    const uint16_t *chars = wanted;
    Lanes first = repeat_unit(wanted_log2 ? chars[0] : bytes[0], unit_log2);
    Lanes last = repeat_unit(wanted_log2 ? chars[count - 1] : bytes[count - 1], unit_log2);
    ptrdiff_t distance = (ptrdiff_t)(count - 1) << unit_log2;
    ptrdiff_t places = ((ptrdiff_t)(end - start) << unit_log2) - distance;
    size_t size = (size_t)count << wanted_log2, work = 0;
    const Marks one_mark_per_unit = ~(Marks)0 / ((1u << (MARK_BITS << unit_log2)) - 1);
    for (ptrdiff_t at = 0; at < places && !(is_short && at); at += VECTOR_SIZE) {
        Marks found = marks_of(equal_units(text + at, first, unit_log2) &
                               equal_units(text + at + distance, last, unit_log2));
        if (LIKELY(!found))
            continue;
        for (found &= one_mark_per_unit; found; found &= found - 1) {
            ptrdiff_t place = at + (ptrdiff_t)first_mark(found);
            if (place >= places)
                return -1;
            size_t same = unit_log2 == wanted_log2
                              ? common_prefix(text + place, wanted, is_short ? VECTOR_SIZE : size)
                              : mixed_common_prefix(bytes, (const uint16_t *)(text + place),
                                                    is_short ? VECTOR_SIZE / 2 : size);
            if (same >= size)
                return start + (int32_t)(place >> unit_log2);
            if (!is_short && (work += same) > 16 * (size_t)LEAF_WORK_LIMIT)
                return LEAF_DECLINED;
        }
    }
    return -1;
}

#define FIND_ROUTINE(name, unit_log2, wanted_log2)                                                           \
    WITH_VECTORS static NOINLINE int32_t name##_in_long(Ref array, int32_t end, Ref wanted, int32_t count, int32_t start) \
    {                                                                                                        \
        return find_text(array, end, wanted, count, start, unit_log2, wanted_log2, false);                   \
    }                                                                                                        \
    WITH_VECTORS int32_t name(Ref array, int32_t end, Ref wanted, int32_t count, int32_t start)                 \
    {                                                                                                        \
        if (end - start > VECTOR_SIZE >> (unit_log2))                                                                 \
            return name##_in_long(array, end, wanted, count, start);                                         \
        return find_text(array, end, wanted, count, start, unit_log2, wanted_log2, true);                    \
    }

FIND_ROUTINE(leaf_latin1_find, 0, 0)
FIND_ROUTINE(leaf_utf16_find, 1, 1)
FIND_ROUTINE(leaf_mixed_find, 1, 0)

WITH_VECTORS int32_t leaf_has_negatives(Ref array, int32_t start, int32_t count)
{
    const char *next = SPAN(char, array, start, count);
    if (!next)
        return LEAF_DECLINED;
    for (; UNLIKELY(count > RUN_SIZE); count -= RUN_SIZE, next += RUN_SIZE) {
        Lanes any = load_vector(next);
        EACH_LATER_VECTOR (i)
            any |= load_vector(next + i);
        if (signs_of(any))
            return true;
    }
    for (; count > VECTOR_SIZE; count -= VECTOR_SIZE, next += VECTOR_SIZE) {
        if (signs_of(load_vector(next)))
            return true;
    }
    return first_mark(signs_of(load_vector(next))) < (size_t)count;
}
