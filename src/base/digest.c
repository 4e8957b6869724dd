#include "base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

Digest digest_add(Digest before, const void *data, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(data, size);
    uint64_t both[] = {before.low, before.high, hash.low64, hash.high64};
    hash = XXH3_128bits(both, sizeof both);
    return (Digest){hash.low64, hash.high64};
}
