// AES in the modes ECB, CBC and CTR, and the hash of GCM. Keys are expanded in Java.
#include "jit/library/wide.h"
#include "runtime/class.h"
#include "runtime/release.h"

enum { BLOCK_SIZE = 16, WIDE_BLOCKS = 4 };

// The JDK keeps round keys as big-endian ints, and those for decryption with the last one first.
WITH_CRYPTO ALWAYS_INLINE Block round_key(Ref keys, size_t round, size_t rounds, bool decrypts)
{
    size_t index = !decrypts ? round : round < rounds ? round + 1 : 0;
    return reverse_bytes_of_ints(load_16(ELEMENTS(int32_t, keys) + 4 * index));
}

// 0 if there is no key yet.
static size_t round_count(Ref keys)
{
    size_t count = keys ? (size_t)array_length(keys) / 4 - 1 : 0;
    return count <= AES_MAX_ROUNDS ? count : 0;
}

WITH_CRYPTO ALWAYS_INLINE int32_t crypt_block(Ref aes, Ref source, int32_t source_start, Ref target,
                                              int32_t target_start, bool decrypts)
{
    Ref keys = GET(Ref, aes, AESCrypt, K);
    size_t rounds = round_count(keys);
    const uint8_t *from = SPAN(uint8_t, source, source_start, BLOCK_SIZE);
    uint8_t *to = SPAN(uint8_t, target, target_start, BLOCK_SIZE);
    if (!rounds || !from || !to)
        return LEAF_DECLINED;
    Block key = round_key(keys, 0, rounds, decrypts), state = aes_begin(load_16(from), key);
    for (size_t round = 1; round < rounds; round++) {
        Block key_before = key;
        key = round_key(keys, round, rounds, decrypts);
        state = aes_round(state, key_before, key, decrypts);
    }
    store_16(to, aes_last_round(state, key, round_key(keys, rounds, rounds, decrypts), decrypts));
    return 0;
}

WITH_CRYPTO int32_t leaf_aes_encrypt(Ref aes, Ref source, int32_t source_start, Ref target,
                                     int32_t target_start)
{
    return crypt_block(aes, source, source_start, target, target_start, false);
}

WITH_CRYPTO int32_t leaf_aes_decrypt(Ref aes, Ref source, int32_t source_start, Ref target,
                                     int32_t target_start)
{
    return crypt_block(aes, source, source_start, target, target_start, true);
}

// ---- Modes ----

// The arguments that all modes take.
typedef struct Request {
    Ref mode, source;
    int32_t source_start, size;
    Ref target;
    int32_t target_start;
} Request;

// False for another cipher, and if the output would overwrite input that is still to be read.
WITH_CRYPTO ALWAYS_INLINE bool begin_job(AesJob *job, Request request, bool decrypts)
{
    Ref cipher = GET(Ref, request.mode, FeedbackCipher, embeddedCipher);
    if (object_class(cipher) != known_classes[CLASS_AESCrypt] || request.size > LEAF_WORK_LIMIT)
        return false;
    Ref keys = GET(Ref, cipher, AESCrypt, K);
    job->rounds = round_count(keys);
    job->source = SPAN(uint8_t, request.source, request.source_start, request.size);
    job->target = SPAN(uint8_t, request.target, request.target_start, request.size);
    if (!job->rounds || !job->source || !job->target ||
        (job->target > job->source && job->target < job->source + request.size))
        return false;
    // Always the most that there can be, which takes no loop.
#pragma GCC unroll 14
    for (size_t round = 0; round < AES_MAX_ROUNDS; round++)
        job->keys[round] = round_key(keys, round, AES_MAX_ROUNDS, decrypts);
    job->keys[job->rounds] = round_key(keys, job->rounds, job->rounds, decrypts);
    return true;
}

ALWAYS_INLINE void run_job(AesJob *job, AesMode mode, size_t blocks)
{
    size_t wide = HAS_WIDE_BLOCKS ? align_down(blocks, WIDE_BLOCKS) : 0;
    if (wide)
        aes_run_512(job, mode, wide);
    if (blocks > wide)
        aes_run_128(job, mode, blocks - wide);
}

WITH_CRYPTO ALWAYS_INLINE Block encrypt(const AesJob *job, Block block)
{
    block = aes_begin(block, job->keys[0]);
    for (size_t round = 1; round < job->rounds; round++)
        block = aes_round(block, job->keys[round - 1], job->keys[round], false);
    return aes_last_round(block, job->keys[job->rounds - 1], job->keys[job->rounds], false);
}

WITH_CRYPTO ALWAYS_INLINE int32_t crypt_codebook(Request request, AesMode mode)
{
    AesJob job;
    job.chain = block_of(0, 0);
    if (!begin_job(&job, request, mode == AES_ECB_DECRYPT))
        return LEAF_DECLINED;
    run_job(&job, mode, (size_t)request.size / BLOCK_SIZE);
    return request.size;
}

WITH_CRYPTO ALWAYS_INLINE int32_t crypt_chained(Request request, bool decrypts)
{
    AesJob job;
    uint8_t *chain = SPAN(uint8_t, GET(Ref, request.mode, CipherBlockChaining, r), 0, BLOCK_SIZE);
    if (!chain || request.size % BLOCK_SIZE || !begin_job(&job, request, decrypts))
        return LEAF_DECLINED;
    Block last = job.chain = load_16(chain);
    if (decrypts) {
        run_job(&job, AES_CBC_DECRYPT, (size_t)request.size / BLOCK_SIZE);
        last = job.chain;
    }
    for (int32_t at = 0; !decrypts && at < request.size; at += BLOCK_SIZE) {
        last = encrypt(&job, last ^ load_16(job.source + at));
        store_16(job.target + at, last);
    }
    store_16(chain, last);
    return request.size;
}

// Spends what is left of the last block of the key stream, up to `size` bytes, and returns how many.
static int32_t use_key_stream(AesJob *job, const uint8_t *stream, int32_t *used, int32_t size)
{
    int32_t count = MIN(BLOCK_SIZE - *used, size);
    for (int32_t i = 0; i < count; i++)
        job->target[i] = job->source[i] ^ stream[*used + i];
    job->source += count;
    job->target += count;
    *used += count;
    return count;
}

WITH_CRYPTO ALWAYS_INLINE int32_t crypt_counted(Request request)
{
    AesJob job;
    uint8_t *counter = SPAN(uint8_t, GET(Ref, request.mode, CounterMode, counter), 0, BLOCK_SIZE);
    uint8_t *stream = SPAN(uint8_t, GET(Ref, request.mode, CounterMode, encryptedCounter), 0, BLOCK_SIZE);
    int32_t used = GET(int32_t, request.mode, CounterMode, used);
    if (!counter || !stream || (uint32_t)used > BLOCK_SIZE || !begin_job(&job, request, false))
        return LEAF_DECLINED;
    job.chain = reverse_16_bytes(load_16(counter));
    if ((uint64_t)job.chain[0] > UINT64_MAX - (uint64_t)request.size)
        return LEAF_DECLINED;

    int32_t left = request.size - use_key_stream(&job, stream, &used, request.size);
    run_job(&job, AES_COUNTER, (size_t)left / BLOCK_SIZE);
    if (left % BLOCK_SIZE) {
        store_16(stream, encrypt(&job, reverse_16_bytes(job.chain)));
        job.chain += block_of(1, 0);
        used = 0;
        use_key_stream(&job, stream, &used, left % BLOCK_SIZE);
    }
    store_16(counter, reverse_16_bytes(job.chain));
    GET(int32_t, request.mode, CounterMode, used) = used;
    return request.size;
}

#define MODE_ROUTINE(name, call)                                                                               \
    WITH_CRYPTO int32_t name(Ref mode, Ref source, int32_t source_start, int32_t size, Ref target, int32_t target_start) \
    {                                                                                                          \
        Request request = {mode, source, source_start, size, target, target_start};                           \
        return call;                                                                                           \
    }

MODE_ROUTINE(leaf_ecb_encrypt, crypt_codebook(request, AES_ECB_ENCRYPT))
MODE_ROUTINE(leaf_ecb_decrypt, crypt_codebook(request, AES_ECB_DECRYPT))
MODE_ROUTINE(leaf_cbc_encrypt, crypt_chained(request, false))
MODE_ROUTINE(leaf_cbc_decrypt, crypt_chained(request, true))
MODE_ROUTINE(leaf_counter_crypt, crypt_counted(request))

// ---- GHASH, computed as POLYVAL (RFC 8452, appendix A) ----

// The JDK leaves room for the powers after the key. The highest is written last, so it tells whether they
// are there. The first is the key times x.
WITH_CRYPTO static void ghash_prepare(const uint64_t *key, UnalignedBlock *powers, bool needs_all)
{
    static const uint8_t no_data[BLOCK_SIZE];
    uint64_t carry = key[0] >> 63;
    uint64_t high = (key[0] << 1 | key[1] >> 63) ^ (-carry & 0xc200000000000000), low = key[1] << 1 ^ carry;
    powers[GHASH_POWERS - 1] = block_of(low, high);
    for (size_t i = GHASH_POWERS - 1; needs_all && i-- > 0;)
        powers[i] = ghash_run_128(powers, powers[i + 1], no_data, 1);
}

WITH_CRYPTO int32_t leaf_ghash(Ref array, int32_t start, int32_t block_count, Ref state_array, Ref keys)
{
    uint64_t *state = SPAN(uint64_t, state_array, 0, 2), *key = SPAN(uint64_t, keys, 0, 2 + 2 * GHASH_POWERS);
    int32_t size = block_count * BLOCK_SIZE;
    const uint8_t *next = SPAN(uint8_t, array, start, size);
    if (!state || !key || !next || (uint32_t)block_count > INT32_MAX / BLOCK_SIZE)
        return LEAF_DECLINED;
    size_t blocks = (size_t)block_count;
    UnalignedBlock *powers = (UnalignedBlock *)(key + 2);
    if (!key[2] && !key[3])
        ghash_prepare(key, powers, blocks >= GHASH_POWERS);
    size_t wide = HAS_WIDE_BLOCKS && blocks >= GHASH_POWERS ? align_down(blocks, WIDE_BLOCKS) : 0;
    Block hash = swap_halves(load_16(state)); // The JDK has the high long first.
    if (wide)
        hash = ghash_run_512(powers, hash, next, wide);
    store_16(state, swap_halves(ghash_run_128(powers, hash, next + wide * BLOCK_SIZE, blocks - wide)));
    return 0;
}
