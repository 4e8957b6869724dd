// The names by which users know the compiler's work, in options and in remarks.
#pragma once

#include "base/base.h"

// Quick code gets a method out of the interpreter. Full code is for where the time goes.
typedef enum __attribute__((packed)) { EFFORT_QUICK, EFFORT_FULL, EFFORT_COUNT } Effort;

#define OPTIMIZATIONS(X)            \
    X(INLINE, "inline")             \
    X(DEVIRTUALIZE, "devirtualize") \
    X(TYPECHECK, "typecheck")       \
    X(STORECHECK, "storecheck")     \
    X(ESCAPE, "escape")             \
    X(LOCK, "lock")                 \
    X(BRANCH, "branch")             \
    X(LOAD, "load")                 \
    X(HOIST, "hoist")               \
    X(BOUNDS, "bounds")             \
    X(WIDEN, "widen")               \
    X(UNROLL, "unroll")             \
    X(VECTORIZE, "vectorize")

typedef enum {
#define X(name, text) PASS_##name,
    OPTIMIZATIONS(X)
#undef X
        PASS_COUNT
} Optimization;

static inline const char *optimization_name(Optimization pass)
{
#define X(name, text) text,
    static const char *const names[] = {OPTIMIZATIONS(X)};
#undef X
    return names[pass];
}
