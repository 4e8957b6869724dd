// Base64 in AVX2 and AVX-512.
//
// Multiplications move the bit fields (Muła and Lemire, "Faster Base64 Encoding and Decoding Using AVX2
// Instructions", 2018). The last step of a run works on a copy.
#include "jit/library/target.h"
#include "runtime/array_copy.h"

WITH_VECTORS ALWAYS_INLINE __m256i twice(__m128i half)
{
    return _mm256_broadcastsi128_si256(half);
}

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
    __m512i alphabet = _mm512_loadu_si512(base64_digits[is_url]),
            fields = _mm512_set1_epi64(0x3036242a1016040a);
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
WITH_VECTORS ALWAYS_INLINE __m256i encode_24(const uint8_t *from, __m256i offsets)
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

WITH_VECTORS int32_t base64_encode_groups(uint8_t *to, const uint8_t *from, size_t size, bool is_url)
{
    if (library_features & CPU_AVX512)
        return encode_wide(to, from, size, is_url);
    const char digit = '0' - 52;
    __m256i offsets = twice(_mm_setr_epi8('A', 'a' - 26, digit, digit, digit, digit, digit, digit, digit,
                                          digit, digit, digit, (char)((is_url ? '-' : '+') - 62),
                                          (char)((is_url ? '_' : '/') - 63), 0, 0));
    for (; size > 32; size -= 32, from += 24, to += 32)
        store_vector(to, encode_24(from, offsets));
    __m256i last = encode_24(from, offsets);
    bytes_move(to, &last, MIN(size, sizeof last));
    return 0;
}

WITH_VECTORS ALWAYS_INLINE __m256i in_range(__m256i bytes, char first, int count)
{
    return _mm256_cmpgt_epi8(_mm256_set1_epi8((char)(INT8_MIN + count)),
                             _mm256_sub_epi8(bytes, _mm256_set1_epi8((char)(first + INT8_MIN))));
}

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
    __m512i table[2] = {_mm512_loadu_si512(base64_values[is_url]),
                        _mm512_loadu_si512(base64_values[is_url] + 64)};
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
        store_vector(to, _mm512_castsi512_si256(bytes));
        store_16(to + 32, _mm512_extracti32x4_epi32(bytes, 2));
    }
}

WITH_VECTORS static int32_t decode_narrow(uint8_t *first, size_t room, const uint8_t *from, size_t left,
                                          bool is_url)
{
    __m256i digit_62 = _mm256_set1_epi8(is_url ? '-' : '+'), digit_63 = _mm256_set1_epi8(is_url ? '_' : '/');
    // By the high half of a letter or a decimal digit; the place of 0x2 serves the digit 62.
    __m256i offsets = twice(_mm_setr_epi8(0, 0, (char)(62 - (is_url ? '-' : '+')), 52 - '0', -'A', -'A',
                                          26 - 'a', 26 - 'a', 0, 0, 0, 0, 0, 0, 0, 0));
    for (uint8_t *to = first;; left -= 32, from += 32, room -= 24, to += 24) {
        __m256i text = load_vector(from), is_63 = _mm256_cmpeq_epi8(text, digit_63);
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
                return LEAF_DECLINED;
            uint8_t last[32];
            store_vector(last, bytes);
            bytes_move(to, last, MIN(size, sizeof last));
            return (int32_t)(to + size - first);
        }
        store_16(to, _mm256_castsi256_si128(bytes));
        _mm_storeu_si64(to + 16, _mm256_extracti128_si256(bytes, 1));
    }
}

int32_t base64_decode_groups(uint8_t *first, size_t room, const uint8_t *from, size_t left, bool is_url)
{
    return library_features & CPU_AVX512 ? decode_wide(first, room, from, left, is_url)
                                         : decode_narrow(first, room, from, left, is_url);
}
