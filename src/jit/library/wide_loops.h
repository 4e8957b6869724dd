// The loops that wide.h declares. Whoever includes this defines the vector type Wide, its instructions, and:
//
//   WIDE_REPEAT(block)             the block in each place
//   WIDE_EXTEND(block)             the block in the first place, and zeros
//   WIDE_BLOCK(vector, index)      the block in that place, or the only one
//   WIDE_SHIFT_IN(vector, before)  each block's predecessor, the first being the last of `before`
//   WIDE_REVERSE(vector)           the bytes of each block in reverse
//   WIDE_SWAP(vector)              the halves of each block swapped
//   WIDE_INDICES                   0, 1, ... as 128-bit numbers

enum { BLOCKS = sizeof(Wide) / 16 };

// ---- CRC ----

#define FOLD(CLMUL, rest, factors) (CLMUL(rest, factors, 0x00) ^ CLMUL(rest, factors, 0x11))

WITH_WIDE Block WIDE_NAME(crc_fold)(const CrcFolds *folds, Block first, const uint8_t *next, size_t blocks)
{
    const uint8_t *end = next + 16 * blocks;
    Wide by_one = WIDE_REPEAT(load_16(BLOCKS == 1 ? folds->by_16 : folds->by_64));
    Wide by_four = WIDE_REPEAT(load_16(BLOCKS == 1 ? folds->by_64 : folds->by_256));
    Wide rest = WIDE_LOAD(next) ^ WIDE_EXTEND(first);
    next += sizeof(Wide);
    if (blocks >= 8 * (size_t)BLOCKS) {
        Wide rests[4] = {rest, WIDE_LOAD(next), WIDE_LOAD(next + sizeof(Wide)),
                         WIDE_LOAD(next + 2 * sizeof(Wide))};
        for (next += 3 * sizeof(Wide); (size_t)(end - next) >= sizeof rests; next += sizeof rests) {
#pragma GCC unroll 4
            for (size_t i = 0; i < 4; i++)
                rests[i] = FOLD(WIDE_CLMUL, rests[i], by_four) ^ WIDE_LOAD(next + i * sizeof(Wide));
        }
        rest = rests[0];
#pragma GCC unroll 3
        for (size_t i = 1; i < 4; i++)
            rest = FOLD(WIDE_CLMUL, rest, by_one) ^ rests[i];
    }
    for (; (size_t)(end - next) >= sizeof(Wide); next += sizeof(Wide))
        rest = FOLD(WIDE_CLMUL, rest, by_one) ^ WIDE_LOAD(next);

    Block by_16 = load_16(folds->by_16), last = WIDE_BLOCK(rest, 0);
    if (BLOCKS > 1) {
        last = FOLD(CARRYLESS_PRODUCT, last, by_16) ^ WIDE_BLOCK(rest, 1);
        last = FOLD(CARRYLESS_PRODUCT, last, by_16) ^ WIDE_BLOCK(rest, 2);
        last = FOLD(CARRYLESS_PRODUCT, last, by_16) ^ WIDE_BLOCK(rest, 3);
        for (; next < end; next += 16)
            last = FOLD(CARRYLESS_PRODUCT, last, by_16) ^ load_16(next);
    }
    return last;
}

// ---- AES ----

enum { AES_BATCH = BLOCKS == 1 ? 8 : 4 }; // Vectors in flight: enough to hide an instruction's latency.

// Reads all of its `count` vectors before it writes any, and returns the new chain.
WITH_WIDE ALWAYS_INLINE Wide aes_batch(const AesJob *job, AesMode mode, Wide chain, const uint8_t *source,
                                       uint8_t *target, size_t count)
{
    bool decrypts = mode == AES_ECB_DECRYPT || mode == AES_CBC_DECRYPT;
    Wide states[AES_BATCH], key = WIDE_REPEAT(job->keys[0]);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        states[i] =
            aes_begin(mode == AES_COUNTER ? WIDE_REVERSE(chain) : WIDE_LOAD(source + i * sizeof(Wide)), key);
        if (mode == AES_COUNTER)
            chain += WIDE_REPEAT(block_of(BLOCKS, 0));
    }
#pragma GCC unroll 1
    for (size_t round = 1; round < job->rounds; round++) {
        Wide key_before = key;
        key = WIDE_REPEAT(job->keys[round]);
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            states[i] = WIDE_AES_ROUND(states[i], key_before, key, decrypts);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        Wide input = WIDE_LOAD(source + i * sizeof(Wide));
        Wide last_key = WIDE_REPEAT(job->keys[job->rounds]);
        if (mode == AES_COUNTER) {
            last_key ^= input;
        } else if (mode == AES_CBC_DECRYPT) {
            last_key ^= WIDE_SHIFT_IN(input, chain);
            chain = input;
        }
        states[i] = WIDE_AES_LAST_ROUND(states[i], key, last_key, decrypts);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        WIDE_STORE(target + i * sizeof(Wide), states[i]);
    return chain;
}

WITH_WIDE ALWAYS_INLINE void aes_batches(AesJob *job, AesMode mode, size_t blocks)
{
    const uint8_t *source = job->source;
    uint8_t *target = job->target;
    size_t size = 16 * blocks, at = 0;
    Wide chain = WIDE_REPEAT(job->chain);
    if (mode == AES_COUNTER)
        chain += WIDE_INDICES;
    for (; size - at >= AES_BATCH * sizeof(Wide); at += AES_BATCH * sizeof(Wide))
        chain = aes_batch(job, mode, chain, source + at, target + at, AES_BATCH);
    for (; at < size; at += sizeof(Wide))
        chain = aes_batch(job, mode, chain, source + at, target + at, 1);
    job->chain = WIDE_BLOCK(chain, 0);
    if (mode == AES_CBC_DECRYPT)
        job->chain = WIDE_BLOCK(chain, 3);
    job->source += size;
    job->target += size;
}

WITH_WIDE void WIDE_NAME(aes_run)(AesJob *job, AesMode mode, size_t blocks)
{
    if (mode == AES_COUNTER)
        aes_batches(job, AES_COUNTER, blocks);
    else if (mode == AES_CBC_DECRYPT)
        aes_batches(job, AES_CBC_DECRYPT, blocks);
    else if (mode == AES_ECB_DECRYPT)
        aes_batches(job, AES_ECB_DECRYPT, blocks);
    else
        aes_batches(job, AES_ECB_ENCRYPT, blocks);
}

// ---- GHASH ----

// One step of a Montgomery reduction: 64 bits fewer.
WITH_WIDE ALWAYS_INLINE Wide ghash_reduce(Wide low)
{
    Wide polynomial = WIDE_REPEAT(block_of(0xc200000000000000, 0));
    return WIDE_SWAP(low) ^ WIDE_CLMUL(low, polynomial, 0x00);
}

// Multiplies each of `count` vectors by its powers and reduces once. The state joins last, since it is
// the only thing that waits for the previous group.
WITH_WIDE ALWAYS_INLINE Block ghash_group(const UnalignedBlock *powers, Block state, const uint8_t *next,
                                          size_t count)
{
    Wide low = {0}, middle = {0}, high = {0};
#pragma GCC unroll 8
    for (size_t left = count; left > 0; left--) {
        Wide data = WIDE_REVERSE(WIDE_LOAD(next + (left - 1) * sizeof(Wide)));
        Wide power = WIDE_LOAD(powers + GHASH_POWERS - (count - left + 1) * BLOCKS);
        if (left == 1)
            data ^= WIDE_EXTEND(state);
        low ^= WIDE_CLMUL(data, power, 0x00);
        middle ^= WIDE_CLMUL(data, power, 0x01) ^ WIDE_CLMUL(data, power, 0x10);
        high ^= WIDE_CLMUL(data, power, 0x11);
    }
    high ^= ghash_reduce(middle ^ ghash_reduce(low));
    if (BLOCKS == 1)
        return WIDE_BLOCK(high, 0);
    Block sum = WIDE_BLOCK(high, 0);
    sum ^= WIDE_BLOCK(high, 1);
    sum ^= WIDE_BLOCK(high, 2);
    return sum ^ WIDE_BLOCK(high, 3);
}

WITH_WIDE Block WIDE_NAME(ghash_run)(const UnalignedBlock *powers, Block state, const uint8_t *next,
                                     size_t blocks)
{
    for (; blocks >= GHASH_POWERS; blocks -= GHASH_POWERS, next += 16 * (size_t)GHASH_POWERS)
        state = ghash_group(powers, state, next, GHASH_POWERS / BLOCKS);
    for (; blocks; blocks -= BLOCKS, next += sizeof(Wide))
        state = ghash_group(powers, state, next, 1);
    return state;
}
