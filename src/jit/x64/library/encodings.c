// Conversions between Latin-1 and UTF-16, and Base64.
//
// Nothing is written past the end, so a run ends with a step that overlaps the one before it.
#include "jit/x64/library/vectors.h"
#include "runtime/array_copy.h"
#include "runtime/release.h"

// Chars may be held by a char array or by a byte array.
ALWAYS_INLINE uint16_t *char_span(Ref array, int32_t start, int32_t count)
{
    return array ? span_of(array, object_layout(array)->element_size_log2, start, count, 1) : NULL;
}

WITH_AVX2 int32_t leaf_inflate(Ref source, int32_t source_start, Ref target, int32_t target_start,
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
            store_32(to + at, _mm256_cvtepu8_epi16(load_16(from + at)));
        store_32(to + size - 16, _mm256_cvtepu8_epi16(load_16(from + size - 16)));
    } else if (size >= 8) {
        store_16(to, _mm_cvtepu8_epi16(load_8(from)));
        store_16(to + size - 8, _mm_cvtepu8_epi16(load_8(from + size - 8)));
    } else if (size >= 4) {
        _mm_storeu_si64(to, _mm_cvtepu8_epi16(_mm_loadu_si32(from)));
        _mm_storeu_si64(to + size - 4, _mm_cvtepu8_epi16(_mm_loadu_si32(from + size - 4)));
    } else if (size) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    }
    return 0;
}

// Each of these narrows two runs of chars, the second at `second`, unless one has a forbidden bit.
WITH_AVX2 ALWAYS_INLINE bool narrow_16_twice(uint8_t *to, const uint16_t *from, size_t second,
                                             __m256i forbidden)
{
    __m256i a = load_32(from), b = load_32(from + second);
    if (!_mm256_testz_si256(a | b, forbidden))
        return false;
    __m256i bytes = _mm256_permute4x64_epi64(_mm256_packus_epi16(a, b), 0xd8);
    if (second == 16)
        store_32(to, bytes);
    else
        _mm256_storeu2_m128i((__m128i_u *)(to + second), (__m128i_u *)to, bytes);
    return true;
}

WITH_AVX2 ALWAYS_INLINE bool narrow_8_twice(uint8_t *to, const uint16_t *from, size_t second,
                                            __m128i forbidden)
{
    __m128i a = load_16(from), b = load_16(from + second);
    if (!_mm_testz_si128(a | b, forbidden))
        return false;
    _mm_storeu_si64(to, _mm_packus_epi16(a, a));
    _mm_storeu_si64(to + second, _mm_packus_epi16(b, b));
    return true;
}

WITH_AVX2 ALWAYS_INLINE bool narrow_4_twice(uint8_t *to, const uint16_t *from, size_t second,
                                            __m128i forbidden)
{
    __m128i a = load_8(from), b = load_8(from + second);
    if (!_mm_testz_si128(a | b, forbidden))
        return false;
    _mm_storeu_si32(to, _mm_packus_epi16(a, a));
    _mm_storeu_si32(to + second, _mm_packus_epi16(b, b));
    return true;
}

// Copies chars to bytes up to the first that has one of the `forbidden` bits, and returns their number.
WITH_AVX2 ALWAYS_INLINE int32_t narrow(Ref source, int32_t source_start, Ref target, int32_t target_start,
                                       int32_t count, uint16_t forbidden)
{
    const uint16_t *from = char_span(source, source_start, count);
    uint8_t *to = SPAN(uint8_t, target, target_start, count);
    if (!from || !to)
        return LEAF_DECLINED;
    size_t size = (size_t)count, at = 0;
    if (size > 16) {
        __m256i bits = _mm256_set1_epi16((short)forbidden);
        while (size - at > 32 && narrow_16_twice(to + at, from + at, 16, bits))
            at += 32;
        size_t last = MIN(at, size - 16);
        if (size - at <= 32 && narrow_16_twice(to + last, from + last, size - 16 - last, bits))
            return count;
    } else if (size >= 8
                   ? narrow_8_twice(to, from, size - 8, _mm_set1_epi16((short)forbidden))
                   : size >= 4 && narrow_4_twice(to, from, size - 4, _mm_set1_epi16((short)forbidden))) {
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

WITH_AVX2 int32_t leaf_compress(Ref source, int32_t source_start, Ref target, int32_t target_start,
                                int32_t count)
{
    int32_t done = narrow(source, source_start, target, target_start, count, 0xff00);
    if (LIKELY(done == count) || done == LEAF_DECLINED)
        return done;
    // Of a char that does not fit, the Java code returns 0 in 17 and the index from 22 on.
    return jdk_release == 17 ? 0 : jdk_release >= 22 ? done : LEAF_DECLINED;
}

WITH_AVX2 int32_t leaf_encode_latin1(Ref source, int32_t source_start, Ref target, int32_t target_start,
                                     int32_t count)
{
    return narrow(source, source_start, target, target_start, count, 0xff00);
}

WITH_AVX2 int32_t leaf_encode_ascii(Ref source, int32_t source_start, Ref target, int32_t target_start,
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
//
// Multiplications move the bit fields (Muła and Lemire, "Faster Base64 Encoding and Decoding Using AVX2
// Instructions", 2018). The last step of a run works on a copy.

WITH_AVX2 ALWAYS_INLINE __m256i twice(__m128i half)
{
    return _mm256_broadcastsi128_si256(half);
}

static const char digits[2][65] = {"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
                                   "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"};

// A masked store can take hundreds of cycles near the end of a page.
WITH_AVX512 ALWAYS_INLINE void store_part(uint8_t *to, __m512i bytes, size_t size)
{
    if (LIKELY((uintptr_t)to % (4 * KB) <= 4 * KB - sizeof bytes))
        _mm512_mask_storeu_epi8(to, _bzhi_u64(UINT64_MAX, (unsigned)size), bytes);
    else
        bytes_move(to, &bytes, MIN(size, sizeof bytes));
}

// With AVX-512 a table of 64 or 128 bytes is one instruction. Each group of three bytes is spread to four as
// 1 0 2 1, where its digits are fields of six bits.
WITH_AVX512 static int32_t encode_wide(uint8_t *to, const uint8_t *from, size_t size, bool is_url)
{
    __m512i groups = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m512i spread = _mm512_add_epi32(_mm512_mullo_epi32(groups, _mm512_set1_epi32(0x03030303)),
                                      _mm512_set1_epi32(0x01020001));
    __m512i alphabet = _mm512_loadu_si512(digits[is_url]), fields = _mm512_set1_epi64(0x3036242a1016040a);
    for (;; size -= 64, from += 48, to += 64) {
        __m512i values =
            _mm512_multishift_epi64_epi8(fields, _mm512_permutexvar_epi8(spread, _mm512_loadu_si512(from)));
        __m512i text = _mm512_permutexvar_epi8(values, alphabet);
        if (size <= 64) {
            store_part(to, text, size);
            return 0;
        }
        _mm512_storeu_si512(to, text);
    }
}

// The 32 digits of 24 bytes.
WITH_AVX2 ALWAYS_INLINE __m256i encode_24(const uint8_t *from, __m256i offsets)
{
    __m256i bytes =
        _mm256_shuffle_epi8(_mm256_set_m128i(load_16(from + 12), load_16(from)),
                            twice(_mm_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10)));
    __m256i values =
        _mm256_mulhi_epu16(bytes & _mm256_set1_epi32(0x0fc0fc00), _mm256_set1_epi32(0x04000040)) |
        _mm256_mullo_epi16(bytes & _mm256_set1_epi32(0x003f03f0), _mm256_set1_epi32(0x01000010));
    // 0 for a capital, 1 for a small letter, and then a number for each of the other digits.
    __m256i range = _mm256_sub_epi8(_mm256_subs_epu8(values, _mm256_set1_epi8(51)),
                                    _mm256_cmpgt_epi8(values, _mm256_set1_epi8(25)));
    return _mm256_add_epi8(values, _mm256_shuffle_epi8(offsets, range));
}

WITH_AVX2 int32_t leaf_base64_encode(Ref source, int32_t start, int32_t end, Ref target, int32_t target_start,
                                     int32_t is_url)
{
    const uint8_t *from = SPAN(uint8_t, source, start, end - start);
    int32_t size = (end - start) / 3 * 4;
    uint8_t *to = SPAN(uint8_t, target, target_start, size);
    if (!from || !to || (end - start) % 3 || source == target)
        return LEAF_DECLINED;
    if (library_features & CPU_AVX512)
        return encode_wide(to, from, (size_t)size, is_url);
    const char digit = '0' - 52;
    __m256i offsets = twice(_mm_setr_epi8('A', 'a' - 26, digit, digit, digit, digit, digit, digit, digit,
                                          digit, digit, digit, (char)((is_url ? '-' : '+') - 62),
                                          (char)((is_url ? '_' : '/') - 63), 0, 0));
    for (; size > 32; size -= 32, from += 24, to += 32)
        store_32(to, encode_24(from, offsets));
    __m256i last = encode_24(from, offsets);
    bytes_move(to, &last, MIN((size_t)size, sizeof last));
    return 0;
}

WITH_AVX2 ALWAYS_INLINE __m256i in_range(__m256i bytes, char first, int count)
{
    return _mm256_cmpgt_epi8(_mm256_set1_epi8((char)(INT8_MIN + count)),
                             _mm256_sub_epi8(bytes, _mm256_set1_epi8((char)(first + INT8_MIN))));
}

static const int8_t digit_values[2][128] = {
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

static const uint8_t group_bytes[64] = {2,  1,  0,  6,  5,  4,  10, 9,  8,  14, 13, 12, 18, 17, 16, 22,
                                        21, 20, 26, 25, 24, 30, 29, 28, 34, 33, 32, 38, 37, 36, 42, 41,
                                        40, 46, 45, 44, 50, 49, 48, 54, 53, 52, 58, 57, 56, 62, 61, 60};

// The 48 bytes of 64 digits. Sets the sign bits of `others` where there is no digit.
WITH_AVX512 ALWAYS_INLINE __m512i decode_64(const uint8_t *from, const __m512i *table, __m512i *others)
{
    __m512i text = _mm512_loadu_si512(from), values = _mm512_permutex2var_epi8(table[0], text, table[1]);
    *others |= text | values;
    __m512i groups = _mm512_madd_epi16(_mm512_maddubs_epi16(values, _mm512_set1_epi16(0x0140)),
                                       _mm512_set1_epi32(0x00011000));
    return _mm512_permutexvar_epi8(_mm512_loadu_si512(group_bytes), groups);
}

WITH_AVX512 static int32_t decode_wide(uint8_t *first, size_t room, const uint8_t *from, size_t left,
                                       bool is_url)
{
    __m512i table[2] = {_mm512_loadu_si512(digit_values[is_url]),
                        _mm512_loadu_si512(digit_values[is_url] + 64)};
    uint8_t *to = first;
    for (; left > 256 && room >= 192; left -= 256, from += 256, room -= 192, to += 192) {
        __m512i others = _mm512_setzero_si512(), bytes[4];
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            bytes[i] = decode_64(from + 64 * i, table, &others);
        if (_mm512_movepi8_mask(others))
            break;
        _mm512_storeu_si512(to, _mm512_mask_shuffle_i64x2(bytes[0], 0xc0, bytes[1], bytes[1], 0x00));
        _mm512_storeu_si512(to + 64, _mm512_shuffle_i64x2(bytes[1], bytes[2], 0x49));
        _mm512_storeu_si512(to + 128,
                            _mm512_mask_shuffle_i64x2(_mm512_shuffle_i64x2(bytes[3], bytes[3], 0x90), 0x03,
                                                      bytes[2], bytes[2], 0x02));
    }
    for (;; left -= 64, from += 64, room -= 48, to += 48) {
        __m512i others = _mm512_setzero_si512(), bytes = decode_64(from, table, &others);
        size_t count = MIN(left, (size_t)_tzcnt_u64(_mm512_movepi8_mask(others))), size = count / 4 * 3;
        if (size > room)
            return LEAF_DECLINED;
        if (count < 64) {
            store_part(to, bytes, size);
            return (int32_t)(to + size - first);
        }
        store_32(to, _mm512_castsi512_si256(bytes));
        store_16(to + 32, _mm512_extracti32x4_epi32(bytes, 2));
    }
}

WITH_AVX2 static int32_t decode_narrow(uint8_t *first, size_t room, const uint8_t *from, size_t left,
                                       bool is_url)
{
    __m256i digit_62 = _mm256_set1_epi8(is_url ? '-' : '+'), digit_63 = _mm256_set1_epi8(is_url ? '_' : '/');
    // By the high half of a letter or a decimal digit; the place of 0x2 serves the digit 62.
    __m256i offsets = twice(_mm_setr_epi8(0, 0, (char)(62 - (is_url ? '-' : '+')), 52 - '0', -'A', -'A',
                                          26 - 'a', 26 - 'a', 0, 0, 0, 0, 0, 0, 0, 0));
    for (uint8_t *to = first;; left -= 32, from += 32, room -= 24, to += 24) {
        __m256i text = load_32(from), is_63 = _mm256_cmpeq_epi8(text, digit_63);
        __m256i is_digit = in_range(text | _mm256_set1_epi8('a' - 'A'), 'a', 26) | in_range(text, '0', 10) |
                           _mm256_cmpeq_epi8(text, digit_62) | is_63;
        __m256i values = _mm256_add_epi8(
            text, _mm256_shuffle_epi8(offsets, _mm256_srli_epi16(text, 4) & _mm256_set1_epi8(0x0f)));
        values = (values | is_63) & _mm256_set1_epi8(63);
        __m256i groups = _mm256_madd_epi16(_mm256_maddubs_epi16(values, _mm256_set1_epi16(0x0140)),
                                           _mm256_set1_epi32(0x00011000));
        __m256i bytes = _mm256_permutevar8x32_epi32(
            _mm256_shuffle_epi8(groups,
                                twice(_mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1))),
            _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 3, 7));

        uint32_t others = ~(uint32_t)_mm256_movemask_epi8(is_digit);
        if (UNLIKELY(others || left <= 32 || room < 24)) {
            size_t size = MIN(left, (size_t)_tzcnt_u32(others)) / 4 * 3;
            if (size > room)
                return LEAF_DECLINED; // The Java code writes the same bytes again, and then throws.
            uint8_t last[32];
            store_32(last, bytes);
            bytes_move(to, last, MIN(size, sizeof last));
            return (int32_t)(to + size - first);
        }
        store_16(to, _mm256_castsi256_si128(bytes));
        _mm_storeu_si64(to + 16, _mm256_extracti128_si256(bytes, 1));
    }
}

// The bytes of a group that ends in one or two '=', or none if it is anything else.
static int32_t decode_padded(uint8_t *to, size_t room, const uint8_t *group, bool is_url)
{
    size_t size = group[2] == '=' ? 1 : 2;
    if (group[3] != '=' || (group[0] | group[1] | group[2]) > INT8_MAX || size > room)
        return 0;
    const int8_t *values = digit_values[is_url];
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
    int32_t made = library_features & CPU_AVX512 ? decode_wide(to, room, from, count, is_url)
                                                 : decode_narrow(to, room, from, count, is_url);
    if (made >= 0 && (size_t)made / 3 * 4 + 4 == count)
        made += decode_padded(to + made, room - (size_t)made, from + count - 4, is_url);
    return made;
}
