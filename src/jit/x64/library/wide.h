// Loops over 16-byte blocks that are written once, in wide_loops.h, and built for vectors of one block
// and of four.
#pragma once

#include "jit/x64/library/vectors.h"

// The factors that move a CRC's remainder on by 16, 64 and 256 bytes.
typedef struct CrcFolds {
    uint64_t by_16[2], by_64[2], by_256[2];
} CrcFolds;

enum { AES_MAX_ROUNDS = 14, GHASH_POWERS = 8 };

typedef enum { AES_ECB_ENCRYPT, AES_ECB_DECRYPT, AES_CBC_DECRYPT, AES_COUNTER } AesMode;

typedef struct AesJob {
    __m128i keys[AES_MAX_ROUNDS + 1]; // In the order of use.
    __m128i chain; // The block before `source`, or the counter as a number. Its low half must not wrap.
    size_t rounds;
    const uint8_t *source;
    uint8_t *target;
} AesJob;

// crc_fold adds `first` to the first block and needs at least a vector's worth of them. aes_run advances
// the job. It and ghash_run take whole vectors; `powers` runs from the highest down to the first.
#define DECLARE_WIDE_LOOPS(bits)                                                                        \
    __m128i crc_fold_##bits(const CrcFolds *folds, __m128i first, const uint8_t *next, size_t blocks); \
    void aes_run_##bits(AesJob *job, AesMode mode, size_t blocks);                                      \
    __m128i ghash_run_##bits(const __m128i_u *powers, __m128i state, const uint8_t *next, size_t blocks)

DECLARE_WIDE_LOOPS(128);
DECLARE_WIDE_LOOPS(512);
