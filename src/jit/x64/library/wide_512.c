// The loops of wide_loops.h, four blocks to a vector.
#include "jit/library/wide.h"

typedef __m512i Wide;

#define WITH_WIDE WITH_AVX512
#define WIDE_NAME(name) name##_512
#define WIDE_CLMUL _mm512_clmulepi64_epi128
#define WIDE_AES_ROUND(...) AES_STEP(_mm512, _epi128, __VA_ARGS__)
#define WIDE_AES_LAST_ROUND(...) AES_STEP(_mm512, last_epi128, __VA_ARGS__)
#define WIDE_LOAD _mm512_loadu_si512
#define WIDE_STORE _mm512_storeu_si512

#define WIDE_REPEAT _mm512_broadcast_i32x4
#define WIDE_EXTEND _mm512_zextsi128_si512
#define WIDE_BLOCK _mm512_extracti32x4_epi32
#define WIDE_SHIFT_IN(vector, before) _mm512_alignr_epi64(vector, before, 6)
#define WIDE_REVERSE(vector) _mm512_shuffle_epi8(vector, WIDE_REPEAT(BYTES_BACKWARD))
#define WIDE_SWAP(vector) _mm512_alignr_epi8(vector, vector, 8)
#define WIDE_INDICES _mm512_set_epi64(0, 3, 0, 2, 0, 1, 0, 0)

#include "jit/library/wide_loops.h"
