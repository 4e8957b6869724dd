// The compression functions of SHA-1, SHA-256 and SHA-512, by the processor's own instructions.
#include "jit/library/target.h"

#define WITH_SHA512 __attribute__((target("arch=armv8.2-a+sha3")))

ALWAYS_INLINE Ints load_big_endian(const uint8_t *address)
{
    return (Ints)reverse_bytes_of_ints(load_16(address));
}

WITH_CRYPTO void sha1_blocks(void *state_ints, const uint8_t *block, size_t count)
{
    static const uint32_t constants[4] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
    uint32_t *state = state_ints, e = state[4];
    Ints abcd = vld1q_u32(state);
    for (; count; count--, block += 64) {
        Ints w[4], first_abcd = abcd;
        uint32_t first_e = e;
#pragma GCC unroll 20
        for (size_t i = 0; i < 20; i++) {
            w[i % 4] = i < 4 ? load_big_endian(block + 16 * i)
                             : vsha1su1q_u32(vsha1su0q_u32(w[i % 4], w[(i + 1) % 4], w[(i + 2) % 4]),
                                             w[(i + 3) % 4]);
            Ints words = w[i % 4] + constants[i / 5];
            uint32_t next_e = vsha1h_u32(abcd[0]);
            abcd = i / 5 == 0   ? vsha1cq_u32(abcd, e, words)
                   : i / 5 == 2 ? vsha1mq_u32(abcd, e, words)
                                : vsha1pq_u32(abcd, e, words);
            e = next_e;
        }
        abcd += first_abcd;
        e += first_e;
    }
    vst1q_u32(state, abcd);
    state[4] = e;
}

WITH_CRYPTO void sha256_blocks(void *state_ints, const uint8_t *block, size_t count)
{
    uint32_t *state = state_ints;
    Ints abcd = vld1q_u32(state), efgh = vld1q_u32(state + 4);
    for (; count; count--, block += 64) {
        Ints w[4], first_abcd = abcd, first_efgh = efgh;
#pragma GCC unroll 16
        for (size_t i = 0; i < 16; i++) {
            w[i % 4] = i < 4 ? load_big_endian(block + 16 * i)
                             : vsha256su1q_u32(vsha256su0q_u32(w[i % 4], w[(i + 1) % 4]), w[(i + 2) % 4],
                                               w[(i + 3) % 4]);
            Ints words = w[i % 4] + vld1q_u32(sha256_constants + 4 * i), previous = abcd;
            abcd = vsha256hq_u32(abcd, efgh, words);
            efgh = vsha256h2q_u32(efgh, previous, words);
        }
        abcd += first_abcd;
        efgh += first_efgh;
    }
    vst1q_u32(state, abcd);
    vst1q_u32(state + 4, efgh);
}

// Two rounds at a time. The four pairs of variables stay where they are, and their roles move.
WITH_SHA512 void sha512_blocks(void *state_words, const uint8_t *block, size_t count)
{
    uint64_t *state = state_words;
    for (; count; count--, block += 128) {
        uint64x2x4_t first = vld1q_u64_x4(state);
        uint64x2_t w[8], v[4] = {first.val[0], first.val[1], first.val[2], first.val[3]};
#pragma GCC unroll 40
        for (size_t i = 0; i < 40; i++) {
            w[i % 8] = i < 8 ? (uint64x2_t)vrev64q_u8(vld1q_u8(block + 16 * i))
                             : vsha512su1q_u64(vsha512su0q_u64(w[i % 8], w[(i + 1) % 8]), w[(i + 7) % 8],
                                               vextq_u64(w[(i + 4) % 8], w[(i + 5) % 8], 1));
            uint64x2_t ab = v[-i % 4], cd = v[(1 - i) % 4], ef = v[(2 - i) % 4], gh = v[(3 - i) % 4];
            uint64x2_t words = w[i % 8] + vld1q_u64(sha512_constants + 2 * i);
            uint64x2_t sum =
                vsha512hq_u64(vextq_u64(words, words, 1) + gh, vextq_u64(ef, gh, 1), vextq_u64(cd, ef, 1));
            v[(3 - i) % 4] = vsha512h2q_u64(sum, cd, ab);
            v[(1 - i) % 4] = cd + sum;
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            vst1q_u64(state + 2 * i, first.val[i] + v[i]);
    }
}
