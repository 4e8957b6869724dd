// The C functions that compiled code calls without leaving Java: most stand for a method of the JDK, and
// take its arguments. Each returns an int, even for a boolean.
//
// Strings are mostly short, so these work a word or a vector at a time with no setup. An array is padded
// to a multiple of 8 bytes, so a word that starts inside one at such a multiple may be read whole.
#include "jit/stubs.h"
#include "runtime/array_copy.h"
#include "runtime/dispatch.h"

#include <math.h>

typedef uint64_t UnalignedWord __attribute__((aligned(1)));
typedef uint8_t EightBytes __attribute__((vector_size(8), aligned(1)));
typedef uint16_t EightChars __attribute__((vector_size(16), aligned(1)));

static uint64_t word_at(const void *address)
{
    return *(const UnalignedWord *)address;
}

static float leaf_float_remainder(float dividend, float divisor)
{
    return fmodf(dividend, divisor);
}

static double leaf_double_remainder(double dividend, double divisor)
{
    return fmod(dividend, divisor);
}

// 0 if the call must throw.
static LowPointer leaf_select_method(Ref receiver, LowPointer method)
{
    return low_pointer(dispatch(NULL, object_class(receiver), low_address(method)));
}

static int32_t leaf_array_copy(Ref source, int32_t source_index, Ref target, int32_t target_index,
                               int32_t count)
{
    return array_try_copy(source, source_index, target, target_index, count);
}

// ---- Comparing ----

static size_t first_different_byte(uint64_t difference)
{
    return (size_t)__builtin_ctzll(difference) / 8;
}

// Where two arrays first differ, which may be past `size` if they do not before.
static size_t common_prefix(Ref a, Ref b, size_t size)
{
    const uint8_t *x = ELEMENTS(uint8_t, a), *y = ELEMENTS(uint8_t, b);
    for (size_t at = 0; at < size; at += 8) {
        uint64_t difference = word_at(x + at) ^ word_at(y + at);
        if (difference)
            return at + first_different_byte(difference);
    }
    return size;
}

// Of the same length.
static int32_t leaf_bytes_equal(Ref a, Ref b)
{
    enum { LONG_ENOUGH_FOR_LIBC = 48 };
    size_t size = (size_t)array_length(a);
    if (size >= LONG_ENOUGH_FOR_LIBC)
        return memcmp(ELEMENTS(char, a), ELEMENTS(char, b), size) == 0;
    return common_prefix(a, b, size) >= size;
}

static int32_t leaf_latin1_compare(Ref a, Ref b)
{
    size_t size = (size_t)MIN(array_length(a), array_length(b)), at = common_prefix(a, b, size);
    return at < size ? ELEMENTS(uint8_t, a)[at] - ELEMENTS(uint8_t, b)[at]
                     : array_length(a) - array_length(b);
}

// The index of the first element that differs, or the complement of how many were left unchecked.
static int32_t leaf_mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset, int32_t count,
                             int32_t size_log2)
{
    const char *x = (const char *)((uintptr_t)ref_address(a) + (uintptr_t)a_offset);
    const char *y = (const char *)((uintptr_t)ref_address(b) + (uintptr_t)b_offset);
    size_t size = (size_t)count << size_log2, at = 0;
    for (; at + 8 <= size; at += 8) {
        uint64_t difference = word_at(x + at) ^ word_at(y + at);
        if (difference)
            return (int32_t)((at + first_different_byte(difference)) >> size_log2);
    }
    for (; at < size; at++)
        if (x[at] != y[at])
            return (int32_t)(at >> size_log2);
    return ~0;
}

static int32_t leaf_latin1_hash(Ref array)
{
    const uint8_t *next = ELEMENTS(uint8_t, array), *end = next + array_length(array);
    uint32_t hash = 0;
    for (; end - next >= 4; next += 4)
        hash = hash * (31 * 31 * 31 * 31) +
               (next[0] * (31 * 31 * 31) + next[1] * (31 * 31) + next[2] * 31 + next[3]);
    for (; next < end; next++)
        hash = hash * 31 + *next;
    return (int32_t)hash;
}

// ---- Searching ----

// The address of `count` units from `start`, or NULL unless they are all in the array. A byte array may
// hold chars.
static void *span(Ref array, int32_t start, int32_t count, unsigned unit_log2)
{
    if (!array || (start | count) < 0)
        return NULL;
    size_t size = (size_t)array_length(array) << object_layout(array)->element_size_log2;
    bool fits = ((size_t)start + (size_t)count) << unit_log2 <= size;
    return fits ? ELEMENTS(char, array) + ((size_t)start << unit_log2) : NULL;
}

static int32_t index_in(Ref array, const char *found)
{
    return found ? (int32_t)(found - ELEMENTS(char, array)) : -1;
}

static int32_t leaf_latin1_find_char(Ref array, int32_t wanted, int32_t start, int32_t end)
{
    const char *text = span(array, start, end - start, 0);
    return text ? index_in(array, memchr(text, wanted, (size_t)(end - start))) : LEAF_DECLINED;
}

static int32_t leaf_latin1_find(Ref array, int32_t end, Ref wanted_array, int32_t wanted_size, int32_t start)
{
    const char *text = span(array, start, end - start, 0), *wanted = span(wanted_array, 0, wanted_size, 0);
    if (!text || !wanted || !wanted_size)
        return LEAF_DECLINED;
    const char *limit = text + (end - start) - wanted_size + 1;
    for (; text < limit && (text = memchr(text, wanted[0], (size_t)(limit - text))); text++)
        if (text[wanted_size - 1] == wanted[wanted_size - 1] &&
            memcmp(text, wanted, (size_t)wanted_size) == 0)
            return index_in(array, text);
    return -1;
}

static int32_t leaf_has_negatives(Ref array, int32_t start, int32_t count)
{
    const uint8_t *bytes = span(array, start, count, 0);
    if (!bytes)
        return LEAF_DECLINED;
    const uint64_t signs = 0x8080808080808080u;
    uint64_t seen = 0;
    int32_t i = 0;
    for (; count - i >= 16 && !(seen & signs); i += 16)
        seen = word_at(bytes + i) | word_at(bytes + i + 8);
    for (; i < count && !(seen & signs); i++)
        seen = bytes[i];
    return (seen & signs) != 0;
}

// ---- Converting ----

static int32_t leaf_inflate(Ref source, int32_t source_start, Ref target, int32_t target_start, int32_t count)
{
    const uint8_t *from = span(source, source_start, count, 0);
    uint16_t *to = span(target, target_start, count, 1);
    if (!from || !to)
        return LEAF_DECLINED;
    int32_t i = 0;
    for (; count - i >= 8; i += 8)
        *(EightChars *)(to + i) = __builtin_convertvector(*(const EightBytes *)(from + i), EightChars);
    for (; i < count; i++)
        to[i] = from[i];
    return 0;
}

// Copies chars to bytes up to the first that has one of the `forbidden` bits, and returns their number.
ALWAYS_INLINE int32_t narrow_chars(Ref source, int32_t source_start, Ref target, int32_t target_start,
                                   int32_t count, uint16_t forbidden)
{
    const uint16_t *from = span(source, source_start, count, 1);
    uint8_t *to = span(target, target_start, count, 0);
    if (!from || !to)
        return LEAF_DECLINED;
    int32_t i = 0;
    for (; count - i >= 8 && !((word_at(from + i) | word_at(from + i + 4)) & forbidden * 0x0001000100010001u);
         i += 8)
        *(EightBytes *)(to + i) = __builtin_convertvector(*(const EightChars *)(from + i), EightBytes);
    for (; i < count && !(from[i] & forbidden); i++)
        to[i] = (uint8_t)from[i];
    return i;
}

static int32_t leaf_compress(Ref source, int32_t source_start, Ref target, int32_t target_start,
                             int32_t count)
{
    int32_t done = narrow_chars(source, source_start, target, target_start, count, 0xff00);
    return done == count || done == LEAF_DECLINED ? done : 0;
}

static int32_t leaf_encode_ascii(Ref source, int32_t source_start, Ref target, int32_t target_start,
                                 int32_t count)
{
    return narrow_chars(source, source_start, target, target_start, count, 0xff80);
}

void (*const leaf_functions[ROUTINE_COUNT])(void) = {
#define X(name, function) [ROUTINE_##name] = (void (*)(void))leaf_##function,
    LEAF_ROUTINES(X)
#undef X
};
