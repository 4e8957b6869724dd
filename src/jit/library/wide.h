// Loops over 16-byte blocks that are written once, in wide_loops.h, and built for vectors of one block
// and, where the target has them, of four.
#pragma once

#include "jit/library/target.h"

// The factors that move a CRC's remainder on by 16, 64 and 256 bytes.
typedef struct CrcFolds {
    uint64_t by_16[2], by_64[2], by_256[2];
} CrcFolds;

enum { AES_MAX_ROUNDS = 14, GHASH_POWERS = 8 };

typedef enum { AES_ECB_ENCRYPT, AES_ECB_DECRYPT, AES_CBC_DECRYPT, AES_COUNTER } AesMode;

typedef struct AesJob {
    Block keys[AES_MAX_ROUNDS + 1]; // In the order of use.
    Block chain; // The block before `source`, or the counter as a number. Its low half must not wrap.
    size_t rounds;
    const uint8_t *source;
    uint8_t *target;
} AesJob;

// crc_fold adds `first` to the first block and needs at least a vector's worth of them. aes_run advances
// the job. It and ghash_run take whole vectors; `powers` runs from the highest down to the first.
#define DECLARE_WIDE_LOOPS(bits)                                                                        \
    Block crc_fold_##bits(const CrcFolds *folds, Block first, const uint8_t *next, size_t blocks); \
    void aes_run_##bits(AesJob *job, AesMode mode, size_t blocks);                                      \
    Block ghash_run_##bits(const UnalignedBlock *powers, Block state, const uint8_t *next, size_t blocks)

DECLARE_WIDE_LOOPS(128);
DECLARE_WIDE_LOOPS(512);
