#include "base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#if defined(__x86_64__)
#include "base/x64/hash_avx2.h"

#include <sys/platform/x86.h>
#endif

static Digest hash_of(const void *data, size_t size)
{
#if defined(__x86_64__)
    if (size > XXH3_MIDSIZE_MAX && CPU_FEATURE_ACTIVE(AVX2))
        return hash_with_avx2(data, size);
#endif
    XXH128_hash_t hash = XXH3_128bits(data, size);
    return (Digest){hash.low64, hash.high64};
}

Digest digest_add(Digest before, const void *data, size_t size)
{
    Digest both[] = {before, hash_of(data, size)};
    return hash_of(both, sizeof both);
}
