// The loops of wide_loops.h, a block to a vector.
#include "jit/library/wide.h"

typedef Block Wide;

#define WITH_WIDE WITH_CRYPTO
#define WIDE_NAME(name) name##_128
#define WIDE_CLMUL CARRYLESS_PRODUCT
#define WIDE_AES_ROUND aes_round
#define WIDE_AES_LAST_ROUND aes_last_round
#define WIDE_LOAD load_16
#define WIDE_STORE store_16

#define WIDE_REPEAT(block) (block)
#define WIDE_EXTEND(block) (block)
#define WIDE_BLOCK(vector, index) (vector)
#define WIDE_SHIFT_IN(vector, before) (before)
#define WIDE_REVERSE reverse_16_bytes
#define WIDE_SWAP swap_halves
#define WIDE_INDICES block_of(0, 0)

#include "jit/library/wide_loops.h"
