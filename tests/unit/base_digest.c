// Whichever instructions compute a digest, it is the same. A package's code is read on other processors.
#include "base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <setjmp.h>

#include <cmocka.h>

static void equals_the_portable_hash(UNUSED void **state)
{
    static uint8_t data[5000];
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (uint8_t)(i * i >> 3);
    for (size_t size = 0; size < sizeof data; size += 7) {
        XXH128_hash_t inner = XXH3_128bits(data + 1, size);
        uint64_t both[] = {1, 2, inner.low64, inner.high64};
        XXH128_hash_t outer = XXH3_128bits(both, sizeof both);
        assert_true(
            digest_equals(digest_add((Digest){1, 2}, data + 1, size), (Digest){outer.low64, outer.high64}));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(equals_the_portable_hash)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
