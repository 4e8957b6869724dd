// The build compiles this file for AVX2, with which xxHash is quicker over large inputs, such as the boot
// image.
#include "base/x64/hash_avx2.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

Digest hash_with_avx2(const void *data, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(data, size);
    return (Digest){hash.low64, hash.high64};
}
