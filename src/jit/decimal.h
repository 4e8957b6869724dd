// Numbers as StringBuilder appends them.
#pragma once

#include "base/base.h"

static inline uint64_t decimal_magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static inline int32_t decimal_size(int64_t number)
{
    uint64_t magnitude = decimal_magnitude(number);
    int32_t size = 1 + (number < 0);
    for (; magnitude >= 10000; magnitude /= 10000)
        size += 4;
    return size + (magnitude >= 10) + (magnitude >= 100) + (magnitude >= 1000);
}

static inline void decimal_write(uint8_t *end, int64_t number)
{
    uint64_t magnitude = decimal_magnitude(number);
    for (; magnitude >= 100; magnitude /= 100) {
        unsigned pair = (unsigned)(magnitude % 100);
        *--end = (uint8_t)('0' + pair % 10);
        *--end = (uint8_t)('0' + pair / 10);
    }
    *--end = (uint8_t)('0' + (unsigned)magnitude % 10);
    if (magnitude >= 10)
        *--end = (uint8_t)('0' + (unsigned)magnitude / 10);
    if (number < 0)
        *--end = '-';
}
