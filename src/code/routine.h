// The services that compiled code calls.
#pragma once

#include "base/base.h"

// Slow paths. The caller writes the arguments to ThreadAbi.routine_values, calls, and reads the
// result from routine_values[0]. All registers but the scratch one are preserved; the flags are
// not. The return address must have a Site, because a routine may reach a safepoint or throw.
#define SLOW_ROUTINES(X)                                                                         \
    X(POLL, poll)                       /* Stack overflow or a safepoint request. */             \
    X(DEOPTIMIZE, deoptimize)           /* Finishes this call in the interpreter; no return. */  \
    X(INVALIDATED, invalidated)         /* The same, from a call patched over a return address. */ \
    X(THROW, throw)                     /* (exception, not null); no return. */                  \
    X(NEW_INSTANCE, new_instance)       /* (class) -> object */                                  \
    X(NEW_ARRAY, new_array)             /* (array class, length) -> array; checks the length. */ \
    X(NEW_MULTI_ARRAY, new_multi_array) /* (array class, int[] of lengths) -> array */           \
    X(NEW_EXCEPTION, new_exception)     /* (FailedCheck, int, int) -> what that check throws */      \
    X(INITIALIZE, initialize)           /* (class) */                                            \
    X(LOCK, lock)                       /* (object); never throws. */                            \
    X(UNLOCK, unlock)                   /* (object); reaches a safepoint only if it throws. */

typedef enum {
    FAILED_NULL,
    FAILED_DIVISOR,
    FAILED_INDEX, // Comes with the index and the length,
    FAILED_CAST,  // and these with the object's class and the one that it should have had.
    FAILED_STORE,
} FailedCheck;

// Plain C functions: they take no thread, reach no safepoint and need no Site. References are
// passed as Refs. They preserve what C preserves. jit/leaves.c defines them.
#define LEAF_ROUTINES(X)                  \
    X(FLOAT_REMAINDER, float_remainder)   \
    X(DOUBLE_REMAINDER, double_remainder) \
    X(SELECT_METHOD, select_method)       \
    X(ARRAY_COPY, array_copy)             \
    X(MISMATCH, mismatch)                 \
    X(BYTES_EQUAL, bytes_equal)           \
    X(LATIN1_COMPARE, latin1_compare)     \
    X(LATIN1_HASH, latin1_hash)           \
    X(LATIN1_FIND_CHAR, latin1_find_char) \
    X(LATIN1_FIND, latin1_find)           \
    X(HAS_NEGATIVES, has_negatives)       \
    X(INFLATE, inflate)                   \
    X(COMPRESS, compress)                 \
    X(ENCODE_ASCII, encode_ascii)

// What a leaf that stands for a Java method returns, having done nothing, to have that method called.
#define LEAF_DECLINED INT32_MIN

typedef enum {
#define X(name, function) ROUTINE_##name,
    SLOW_ROUTINES(X) LEAF_ROUTINES(X)
#undef X
        ROUTINE_COUNT
} Routine;
