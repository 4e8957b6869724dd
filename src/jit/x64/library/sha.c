// The compression functions of SHA-1 and SHA-256, by the processor's own instructions.
#include "jit/library/target.h"

#define WITH_SHA __attribute__((target(AVX2_TARGETS ",sha")))

WITH_SHA ALWAYS_INLINE __m128i sha1_rounds(__m128i abcd, __m128i words, unsigned stage)
{
    switch (stage) {
    case 0: return _mm_sha1rnds4_epu32(abcd, words, 0);
    case 1: return _mm_sha1rnds4_epu32(abcd, words, 1);
    case 2: return _mm_sha1rnds4_epu32(abcd, words, 2);
    default: return _mm_sha1rnds4_epu32(abcd, words, 3);
    }
}

WITH_SHA void sha1_blocks(void *state_ints, const uint8_t *block, size_t count)
{
    int32_t *state = state_ints;
    __m128i abcd = _mm_shuffle_epi32(load_16(state), 0x1b), e = _mm_set_epi32(state[4], 0, 0, 0);
    for (; count; count--, block += 64) {
        __m128i w[4], first_abcd = abcd, previous = abcd;
#pragma GCC unroll 20
        for (unsigned i = 0; i < 20; i++) {
            w[i % 4] = i < 4
                           ? (__m128i)reverse_16_bytes(load_16(block + 16 * (size_t)i))
                           : _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(w[i % 4], w[(i + 1) % 4]) ^ w[(i + 2) % 4],
                                                w[(i + 3) % 4]);
            __m128i words = i ? _mm_sha1nexte_epu32(previous, w[i % 4]) : _mm_add_epi32(e, w[0]);
            previous = abcd;
            abcd = sha1_rounds(abcd, words, i / 5);
        }
        e = _mm_sha1nexte_epu32(previous, e);
        abcd = _mm_add_epi32(abcd, first_abcd);
    }
    store_16(state, _mm_shuffle_epi32(abcd, 0x1b));
    state[4] = _mm_extract_epi32(e, 3);
}

WITH_SHA void sha256_blocks(void *state_ints, const uint8_t *block, size_t count)
{
    uint32_t *state = state_ints;
    __m128i dcba = _mm_shuffle_epi32(load_16(state), 0x1b),
            hgfe = _mm_shuffle_epi32(load_16(state + 4), 0x1b);
    __m128i abef = _mm_unpackhi_epi64(hgfe, dcba), cdgh = _mm_unpacklo_epi64(hgfe, dcba);
    for (; count; count--, block += 64) {
        __m128i w[4], first_abef = abef, first_cdgh = cdgh;
#pragma GCC unroll 16
        for (size_t i = 0; i < 16; i++) {
            if (i < 4) {
                w[i] = reverse_bytes_of_ints(load_16(block + 16 * i));
            } else {
                __m128i seventh_last = _mm_alignr_epi8(w[(i + 3) % 4], w[(i + 2) % 4], 4);
                __m128i partial = _mm_add_epi32(_mm_sha256msg1_epu32(w[i % 4], w[(i + 1) % 4]), seventh_last);
                w[i % 4] = _mm_sha256msg2_epu32(partial, w[(i + 3) % 4]);
            }
            __m128i words = _mm_add_epi32(w[i % 4], load_16(sha256_constants + 4 * i));
            cdgh = _mm_sha256rnds2_epu32(cdgh, abef, words);
            abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(words, words));
        }
        abef = _mm_add_epi32(abef, first_abef);
        cdgh = _mm_add_epi32(cdgh, first_cdgh);
    }
    store_16(state, _mm_shuffle_epi32(_mm_unpackhi_epi64(cdgh, abef), 0x1b));
    store_16(state + 4, _mm_shuffle_epi32(_mm_unpacklo_epi64(cdgh, abef), 0x1b));
}
