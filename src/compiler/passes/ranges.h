// The values that an int or a long can have, judging by the few operations that lead to it.
#pragma once

#include "compiler/ir/ir.h"

typedef struct Interval {
    int64_t min, max;
} Interval;

Interval interval_of(const IrGraph *graph, IrRef value);

// Whether an ADD or a SUB is known not to wrap.
bool interval_is_exact(const IrGraph *graph, IrRef value);

static inline bool interval_is_within(Interval interval, int64_t min, int64_t max)
{
    return interval.min >= min && interval.max <= max;
}

static inline Interval interval_union(Interval a, Interval b)
{
    return (Interval){MIN(a.min, b.min), MAX(a.max, b.max)};
}
