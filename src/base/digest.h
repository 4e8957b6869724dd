// 128-bit hashes that stand for content. They guard against chance, not against an adversary.
#pragma once

#include "base/base.h"

typedef struct Digest {
    uint64_t low, high;
} Digest;

// The digest of what `before` stands for, followed by these bytes. Start with (Digest){0}.
Digest digest_add(Digest before, const void *data, size_t size);

static inline Digest digest_add_number(Digest before, uint64_t number)
{
    return digest_add(before, &number, sizeof number);
}

static inline Digest digest_add_text(Digest before, const char *text) // It may be NULL.
{
    return digest_add(before, text ? text : "", text ? strlen(text) + 1 : 0);
}

static inline bool digest_equals(Digest a, Digest b)
{
    return a.low == b.low && a.high == b.high;
}
