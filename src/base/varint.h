// Numbers in seven bits a byte, lowest first. The top bit says that another byte follows.
#pragma once

#include "base/base.h"

enum { VARINT_SIZE_LIMIT = 10 };

ALWAYS_INLINE uint8_t *write_varint(uint8_t *at, uint64_t value)
{
    for (; UNLIKELY(value >= 0x80); value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

ALWAYS_INLINE uint64_t read_varint(const uint8_t **cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*cursor)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (LIKELY(byte < 0x80))
            return value;
    }
}
