// The loops of wide_loops.h, a block to a vector.
#include "jit/x64/library/wide.h"

typedef __m128i Wide;

#define WITH_WIDE WITH_CRYPTO
#define WIDE_NAME(name) name##_128
#define WIDE(operation) _mm_##operation
#define WIDE_CLMUL _mm_clmulepi64_si128
#define WIDE_AES(step) _mm_aes##step##_si128
#define WIDE_LOAD load_16
#define WIDE_STORE store_16

#define WIDE_REPEAT(block) (block)
#define WIDE_EXTEND(block) (block)
#define WIDE_BLOCK(vector, index) (vector)
#define WIDE_SHIFT_IN(vector, before) (before)
#define WIDE_INDICES _mm_setzero_si128()

#include "jit/x64/library/wide_loops.h"
