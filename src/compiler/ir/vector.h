// What the vector operations of ops.h do.
//
// A vector is only bits: each operation says as which lanes it sees them, by a BasicType in `detail`. A
// vector may be smaller than a register, whose other bits then mean nothing. A mask has all ones or zero in
// each lane.
//
// Where the machine `works_in_halves`, conversions, SATURATE, ADD, SUB, MUL and constant shifts may have
// operands of an `other` type that is half or twice as wide. Narrower operands are extended first, from the
// lower or the upper half of their register. Of wider ones there may be two, which fill the result in turn.
#pragma once

#include "classfile/descriptor.h"

enum { VECTOR_SIZE_LIMIT = 32 };

#define LANE_OPERATIONS(X)                                                                            \
    X(ADD,            "add")                                                                          \
    X(SUB,            "sub")                                                                          \
    X(MUL,            "mul")                                                                          \
    X(DIV,            "div")            /* Floating point only. */                                    \
    X(AND,            "and")                                                                          \
    X(OR,             "or")                                                                           \
    X(XOR,            "xor")                                                                          \
    X(AND_NOT,        "and.not")        /* ~a & b */                                                  \
    X(MIN,            "min")            /* As in Math. */                                           \
    X(MAX,            "max")                                                                          \
    X(ABS,            "abs")            /* Integers only. */                                        \
    X(DISTANCE,       "distance")       /* |a - b|, without a sign. */                                \
    X(SATURATE,       "saturate")       /* Narrows signed lanes to the nearest value that fits. */    \
    X(FMA,            "fma")                                                                          \
    X(SQRT,           "sqrt")                                                                         \
    X(ROUND,          "round")          /* number: a Rounding */                                      \
    X(SHL,            "shl")            /* By `number`, by an int or lane by lane. It is not masked. */ \
    X(SHR,            "shr")                                                                          \
    X(USHR,           "ushr")                                                                         \
    X(SHIFT,          "shift")          /* Left by each lane of b, or right if that is negative. */   \
    X(ABOVE,          "above")          /* GREATER without a sign. */                                 \
    X(EQUAL,          "equal")          /* These four give masks, which are zero for NaN. */          \
    X(GREATER,        "greater")                                                                      \
    X(AT_LEAST,       "at.least")       /* Floating point only, as is the next. */                    \
    X(UNEQUAL,        "unequal")                                                                      \
    X(BLEND,          "blend")          /* (mask, if true, if false) */                               \
    X(BIT_COUNT,      "bit.count")                                                                    \
    X(LEADING_ZEROS,  "leading.zeros")                                                                \
    X(REVERSE_BYTES,  "reverse.bytes")                                                                \
    X(MUL_HIGH,       "mul.high")       /* Of ints, or of unsigned shorts. */                         \
    X(MUL_HALVES,     "mul.halves")     /* Of longs: the product of their low ints. */                \
    X(DOT,            "dot")            /* These two give ints with the same total as the  */          \
    X(SUM,            "sum")            /* products of bytes or shorts, or as the lanes. */           \
    X(REVERSE,        "reverse")        /* The order of the lanes. */                                 \
    X(SLIDE,          "slide")          /* The last lane of a, then all but the last of b. */         \
    X(RUNNING_SUM,    "running.sum")    /* Of ints or longs: each lane plus those before it. */       \
    X(SPREAD,         "spread")         /* Of the same: the last lane in all. */                      \
    X(ADD_IN_ORDER,   "add.in.order")   /* A reduction that adds lane after lane to a number. */      \
    X(LAST,           "last")           /* For a reduction only. */

typedef enum __attribute__((packed)) {
#define X(name, text) LANE_##name,
    LANE_OPERATIONS(X)
#undef X
        LANE_OPERATION_COUNT
} LaneOperation;

// The `immediate` of a vector operation.
typedef union VectorForm {
    struct {
        int32_t number; // Of an access: the offset of element 0.
        LaneOperation operation;
        BasicType other;         // The type in memory, or that of the operands if it differs.
        uint8_t size;            // In bytes, of the lanes as `detail` has them.
        uint8_t stride : 3;      // Of an access: the elements from one lane to the next.
        uint8_t part : 2;        // Of a load: it may read whole strides that start so many elements before.
        uint8_t is_upper : 1;    // Of narrower operands.
        uint8_t is_unsigned : 1; // Of extremes, products, sums and shifts, and of whatever changes width.
    };
    int64_t bits;
} VectorForm;

_Static_assert(sizeof(VectorForm) == 8, "it has no padding");

enum { VECTOR_STRIDE_LIMIT = 4 };
