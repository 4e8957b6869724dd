// XXH3's 128 bits, for a processor that has AVX2.
#pragma once

#include "base/digest.h"

Digest hash_with_avx2(const void *data, size_t size);
