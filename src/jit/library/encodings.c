// Conversions between Latin-1 and UTF-16, and Base64.
//
// Nothing is written past the end, so a run ends with a step that overlaps the one before it.
#include "jit/library/target.h"
#include "runtime/array_copy.h"
#include "runtime/release.h"

// Chars may be held by a char array or by a byte array.
ALWAYS_INLINE uint16_t *char_span(Ref array, int32_t start, int32_t count)
{
    return array ? span_of(array, object_layout(array)->element_size_log2, start, count, 1) : NULL;
}

WITH_VECTORS int32_t leaf_inflate(Ref source, int32_t source_start, Ref target, int32_t target_start,
                                  int32_t count)
{
    const uint8_t *from = SPAN(uint8_t, source, source_start, count);
    uint16_t *to = char_span(target, target_start, count);
    if (!from || !to)
        return LEAF_DECLINED;
    size_t size = (size_t)count;
    if (size > 16) {
#pragma GCC unroll 2
        for (size_t at = 0; at < size - 16; at += 16)
            widen(to + at, from + at, 16);
        widen(to + size - 16, from + size - 16, 16);
    } else if (size >= 8) {
        widen(to, from, 8);
        widen(to + size - 8, from + size - 8, 8);
    } else if (size >= 4) {
        widen(to, from, 4);
        widen(to + size - 4, from + size - 4, 4);
    } else if (size) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    }
    return 0;
}

// Copies chars to bytes up to the first that has one of the `forbidden` bits, and returns their number.
WITH_VECTORS ALWAYS_INLINE int32_t narrow(Ref source, int32_t source_start, Ref target, int32_t target_start,
                                          int32_t count, uint16_t forbidden)
{
    const uint16_t *from = char_span(source, source_start, count);
    uint8_t *to = SPAN(uint8_t, target, target_start, count);
    if (!from || !to)
        return LEAF_DECLINED;
    size_t size = (size_t)count, at = 0;
    if (size > 16) {
        while (size - at > 32 && narrow_twice(to + at, from + at, 16, 16, forbidden))
            at += 32;
        size_t last = MIN(at, size - 16);
        if (size - at <= 32 && narrow_twice(to + last, from + last, 16, size - 16 - last, forbidden))
            return count;
    } else if (size >= 8 ? narrow_twice(to, from, 8, size - 8, forbidden)
                         : size >= 4 && narrow_twice(to, from, 4, size - 4, forbidden)) {
        return count;
    }
#pragma GCC unroll 1
    for (; at < size; at++) {
        if (from[at] & forbidden)
            break;
        to[at] = (uint8_t)from[at];
    }
    return (int32_t)at;
}

WITH_VECTORS int32_t leaf_compress(Ref source, int32_t source_start, Ref target, int32_t target_start,
                                   int32_t count)
{
    int32_t done = narrow(source, source_start, target, target_start, count, 0xff00);
    if (LIKELY(done == count) || done == LEAF_DECLINED)
        return done;
    // Of a char that does not fit, the Java code returns 0 in 17 and the index from 22 on.
    return jdk_release == 17 ? 0 : jdk_release >= 22 ? done : LEAF_DECLINED;
}

WITH_VECTORS int32_t leaf_encode_latin1(Ref source, int32_t source_start, Ref target, int32_t target_start,
                                        int32_t count)
{
    return narrow(source, source_start, target, target_start, count, 0xff00);
}

WITH_VECTORS int32_t leaf_encode_ascii(Ref source, int32_t source_start, Ref target, int32_t target_start,
                                       int32_t count)
{
    return narrow(source, source_start, target, target_start, count, 0xff80);
}

int32_t leaf_copy_chars(Ref source, int32_t source_start, Ref target, int32_t target_start, int32_t count)
{
    const uint16_t *from = char_span(source, source_start, count);
    uint16_t *to = char_span(target, target_start, count);
    if (!from || !to)
        return LEAF_DECLINED;
    bytes_move(to, from, 2 * (size_t)count);
    return 0;
}

// ---- Base64 ----

const char base64_digits[2][65] = {"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
                                   "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"};

const int8_t base64_values[2][128] = {
    {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
     -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 62, -1, -1, -1, 63, 52, 53, 54, 55,
     56, 57, 58, 59, 60, 61, -1, -1, -1, -1, -1, -1, -1, 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12,
     13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, -1, -1, -1, -1, -1, -1, 26, 27, 28, 29, 30, 31, 32,
     33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, -1, -1, -1, -1, -1},
    {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
     -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 62, -1, -1, 52, 53, 54, 55,
     56, 57, 58, 59, 60, 61, -1, -1, -1, -1, -1, -1, -1, 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12,
     13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, -1, -1, -1, -1, 63, -1, 26, 27, 28, 29, 30, 31, 32,
     33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, -1, -1, -1, -1, -1}};

int32_t leaf_base64_encode(Ref source, int32_t start, int32_t end, Ref target, int32_t target_start,
                           int32_t is_url)
{
    const uint8_t *from = SPAN(uint8_t, source, start, end - start);
    int32_t size = (end - start) / 3 * 4;
    uint8_t *to = SPAN(uint8_t, target, target_start, size);
    if (!from || !to || (end - start) % 3 || source == target)
        return LEAF_DECLINED;
    return base64_encode_groups(to, from, (size_t)size, is_url);
}

// The bytes of a group that ends in one or two '=', or none if it is anything else.
static int32_t decode_padded(uint8_t *to, size_t room, const uint8_t *group, bool is_url)
{
    size_t size = group[2] == '=' ? 1 : 2;
    if (group[3] != '=' || (group[0] | group[1] | group[2]) > INT8_MAX || size > room)
        return 0;
    const int8_t *values = base64_values[is_url];
    int32_t bits = values[group[0]] * 4096 | values[group[1]] * 64 | (size == 2 ? values[group[2]] : 0);
    if (bits < 0)
        return 0;
    to[size - 1] = (uint8_t)(bits >> 2);
    to[0] = (uint8_t)(bits >> 10);
    return (int32_t)size;
}

// Decodes up to the first group of four that has something other than a digit, and returns the bytes made.
// The caller allows for that group to be decoded too, if it is padded and the last.
int32_t leaf_base64_decode(Ref source, int32_t start, int32_t end, Ref target, int32_t target_start,
                           int32_t is_url)
{
    const uint8_t *from = SPAN(uint8_t, source, start, end - start);
    uint8_t *to = SPAN(uint8_t, target, target_start, 0);
    if (!from || !to || source == target)
        return LEAF_DECLINED;
    size_t room = (size_t)(array_length(target) - target_start), count = (size_t)(end - start);
    int32_t made = base64_decode_groups(to, room, from, count, is_url);
    if (made >= 0 && (size_t)made / 3 * 4 + 4 == count)
        made += decode_padded(to + made, room - (size_t)made, from + count - 4, is_url);
    return made;
}
