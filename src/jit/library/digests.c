// The compression functions of MD5 (RFC 1321), SHA-1, SHA-256 and SHA-512 (FIPS 180-4). Padding and
// the choice of the initial state stay in Java, so these serve SHA-224, SHA-384 and the like as well.
#include "jit/library/target.h"
#include "runtime/class.h"
#include "runtime/release.h"

// Hides a sum from the C compiler, which would otherwise reorder it so that more waits for the last round.
#define SETTLE(value) __asm__("" : "+r"(value))

// ---- MD5 ----

// The integer parts of 2^32 |sin n|.
static const uint32_t md5_constants[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};

WITH_VECTORS static void md5(void *state_ints, const uint8_t *block, size_t count)
{
    static const uint8_t rotations[4][4] = {
        {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    static const uint8_t first_word[4] = {0, 1, 5, 0}, word_step[4] = {1, 5, 3, 7};
    uint32_t *state = state_ints;
    for (; count; count--, block += 64) {
        uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
#pragma GCC unroll 64
        for (unsigned i = 0; i < 64; i++) {
            unsigned round = i / 16, rotation = rotations[round][i % 4];
            // All that does not need b, the newest value, comes first.
            uint32_t early = round == 0 || round == 2 ? c ^ d : round == 1 ? d : ~d;
            a += md5_constants[i] +
                 ((const UnalignedInt *)block)[(first_word[round] + word_step[round] * i) % 16];
            a += round == 1 ? c & ~d : 0;
            SETTLE(a);
            SETTLE(early);
            a += round == 0   ? (b & early) ^ d
                 : round == 1 ? b & early
                 : round == 2 ? b ^ early
                              : (b | early) ^ c;
            uint32_t rotated = a << rotation | a >> (32 - rotation);
            SETTLE(rotated);
            uint32_t newest = b + rotated;
            a = d, d = c, c = b, b = newest;
        }
        state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    }
}

// ---- SHA-256, which like SHA-1 is left to the target's instructions ----

// The fractions of the cube roots of the first primes, here and for SHA-512.
const uint32_t sha256_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

// ---- SHA-512 ----

typedef uint64_t TwoWords __attribute__((vector_size(16)));

const uint64_t sha512_constants[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc, 0x3956c25bf348b538,
    0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118, 0xd807aa98a3030242, 0x12835b0145706fbe,
    0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2, 0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235,
    0xc19bf174cf692694, 0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5, 0x983e5152ee66dfab,
    0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4, 0xc6e00bf33da88fc2, 0xd5a79147930aa725,
    0x06ca6351e003826f, 0x142929670a0e6e70, 0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed,
    0x53380d139d95b3df, 0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30, 0xd192e819d6ef5218,
    0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8, 0x19a4c116b8d2d0c8, 0x1e376c085141ab53,
    0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8, 0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373,
    0x682e6ff3d6b2b8a3, 0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b, 0xca273eceea26619c,
    0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178, 0x06f067aa72176fba, 0x0a637dc5a2c898a6,
    0x113f9804bef90dae, 0x1b710b35131c471b, 0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc,
    0x431d67c49c100d4c, 0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817};

#define ROTATE_RIGHT(value, count) ((value) >> (count) | (value) << (64 - (count)))

// The vector unit extends the message two words at a time, while the integer unit runs the rounds.
WITH_VECTORS ALWAYS_INLINE TwoWords sha512_next_words(const TwoWords *w, unsigned i)
{
    TwoWords x = (TwoWords)middle_of((Block)w[i], (Block)w[(i + 1) % 8]), y = w[(i + 7) % 8];
    return w[i] + (TwoWords)middle_of((Block)w[(i + 4) % 8], (Block)w[(i + 5) % 8]) +
           (ROTATE_RIGHT(x, 1) ^ ROTATE_RIGHT(x, 8) ^ x >> 7) +
           (ROTATE_RIGHT(y, 19) ^ ROTATE_RIGHT(y, 61) ^ y >> 6);
}

// The variables stay where they are, and their roles move.
WITH_VECTORS ALWAYS_INLINE void sha512_round(uint64_t *v, unsigned round, uint64_t word)
{
    uint64_t a = v[-round % 8], b = v[(1 - round) % 8], c = v[(2 - round) % 8];
    uint64_t e = v[(4 - round) % 8], f = v[(5 - round) % 8], g = v[(6 - round) % 8];
    uint64_t sum = v[(7 - round) % 8] + word;
    SETTLE(sum);
    sum += (e & (f ^ g)) ^ g;
    SETTLE(sum);
    sum += ROTATE_RIGHT(e, 14) ^ ROTATE_RIGHT(e, 18) ^ ROTATE_RIGHT(e, 41);
    v[(3 - round) % 8] += sum;
    sum += ((a ^ b) & (b ^ c)) ^ b;
    SETTLE(sum);
    v[(7 - round) % 8] = sum + (ROTATE_RIGHT(a, 28) ^ ROTATE_RIGHT(a, 34) ^ ROTATE_RIGHT(a, 39));
}

WITH_VECTORS ALWAYS_INLINE void sha512_16_rounds(uint64_t *v, TwoWords *w, const uint64_t *constants,
                                                 bool extends)
{
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; i++) {
        uint64_t words[2];
        store_16(words, (Block)w[i] + load_16(constants + 2 * (size_t)i));
        __asm__("" : "+m"(words)); // Through memory is cheaper than out of a vector.
        if (extends)
            w[i] = sha512_next_words(w, i);
        sha512_round(v, 2 * i, words[0]);
        sha512_round(v, 2 * i + 1, words[1]);
    }
}

WITH_VECTORS static void sha512(void *state_words, const uint8_t *block, size_t count)
{
    uint64_t *state = state_words;
    for (; count; count--, block += 128) {
        uint64_t v[8];
        TwoWords w[8];
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            v[i] = state[i];
            w[i] = (TwoWords)swap_halves(reverse_16_bytes(load_16(block + 16 * i)));
        }
#pragma GCC unroll 1
        for (size_t round = 0; round < 64; round += 16)
            sha512_16_rounds(v, w, sha512_constants + round, true);
        sha512_16_rounds(v, w, sha512_constants + 64, false);
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++)
            state[i] += v[i];
    }
}

// ---- The routines ----

static bool is_a(Ref digest, KnownClass known)
{
    const Class *class = known_classes[known];
    return class && class_is_subtype(object_class(digest), class);
}

// Returns where the blocks end.
ALWAYS_INLINE int32_t compress(Compression *function, Ref state, int32_t block_size, Ref array, int32_t start,
                               int32_t last_start)
{
    if (start < 0 || last_start < start || last_start - start > LEAF_WORK_LIMIT)
        return LEAF_DECLINED;
    int32_t count = (last_start - start) / block_size + 1, size = count * block_size;
    const uint8_t *blocks = SPAN(uint8_t, array, start, size);
    if (!blocks)
        return LEAF_DECLINED;
    function(ELEMENTS(char, state), blocks, (size_t)count);
    return start + size;
}

int32_t leaf_digest_blocks(Ref digest, Ref array, int32_t start, int32_t last_start)
{
    if (library_features & CPU_SHA && is_a(digest, CLASS_SHA2))
        return compress(sha256_blocks, GET(Ref, digest, SHA2, state), 64, array, start, last_start);
    if (library_features & CPU_SHA && is_a(digest, CLASS_SHA))
        return compress(sha1_blocks, GET(Ref, digest, SHA, state), 64, array, start, last_start);
    if (is_a(digest, CLASS_MD5))
        return compress(md5, GET(Ref, digest, MD5, state), 64, array, start, last_start);
    if (is_a(digest, CLASS_SHA5))
        return compress(HAS_SHA512 ? sha512_blocks : sha512, GET(Ref, digest, SHA5, state), 128, array, start,
                        last_start);
    return LEAF_DECLINED;
}

int32_t leaf_digest_block(Ref digest, Ref array, int32_t start)
{
    return leaf_digest_blocks(digest, array, start, start);
}
