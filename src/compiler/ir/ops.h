// Every IR operation. The enum, the printer and the verifier all expand this table.
//
//   PURE      depends on its operands alone: may be merged with an equal one that dominates it, or dropped
//   COMMUTES  its two operands may be swapped
//   FLOATS    belongs to no block; the back end makes it wherever it is used
//   READS     reads memory that can change: may be dropped, but not moved across a write
//   EFFECT    is kept even if nothing uses it
//   STATE     has a frame state, and so a Site
//   MAY_GC    is a safepoint
//   ENDS      is the last node of its block
//
// Arithmetic is Java's, on the node's kind. Classes, methods and selectors are ints: their low
// addresses. A memory access has the BasicType in `detail`; a narrow load widens, a narrow store
// truncates, and a store of a reference marks the card unless it has IR_NO_BARRIER.
#pragma once

#include <stdbool.h>

enum {
    OP_PURE = 1 << 0,
    OP_COMMUTES = 1 << 1,
    OP_FLOATS = 1 << 2,
    OP_READS = 1 << 3,
    OP_EFFECT = 1 << 4,
    OP_STATE = 1 << 5,
    OP_MAY_GC = 1 << 6,
    OP_ENDS = 1 << 7,

    OP_CHECKS = OP_EFFECT | OP_STATE, // Deoptimizes if it fails.
    OP_SLOW = OP_EFFECT | OP_STATE | OP_MAY_GC,
};

#define IR_ANY_COUNT (-1)

#define IR_OPS(X)                                                                                          \
    /* name          text              operands  properties */                                             \
    X(NOP,           "nop",            0, 0)                                                               \
    X(CONSTANT,      "constant",       0, OP_PURE | OP_FLOATS) /* immediate: the bits; an int's sign-extended */ \
    X(SYMBOL,        "symbol",         0, OP_PURE | OP_FLOATS) /* immediate: a class, method or selector */ \
    X(OBJECT,        "object",         0, OP_PURE | OP_FLOATS) /* immediate: an object symbol */           \
    X(VIRTUAL,       "virtual",        0, OP_PURE | OP_FLOATS) /* Names an object in states; see IrState. */ \
    X(HOLD,          "hold",           1, OP_PURE)    /* A constant, as a value that may keep a register. */ \
    X(PARAMETER,     "parameter",      0, OP_EFFECT)  /* All of them open the first block, in order. */    \
    X(PHI,           "phi",            IR_ANY_COUNT, 0) /* Opens its block; an operand per predecessor. */ \
    \
    X(ADD,           "add",            2, OP_PURE | OP_COMMUTES)                                           \
    X(SUB,           "sub",            2, OP_PURE)                                                         \
    X(MUL,           "mul",            2, OP_PURE | OP_COMMUTES)                                           \
    X(MUL_HIGH,      "mul.high",       2, OP_PURE | OP_COMMUTES) /* Of signed longs. */                    \
    X(DIV,           "div",            2, OP_PURE) /* An integer divisor is not 0, but may be -1. */       \
    X(REM,           "rem",            2, OP_PURE) /* Integers only. */                                    \
    X(NEG,           "neg",            1, OP_PURE)                                                         \
    X(AND,           "and",            2, OP_PURE | OP_COMMUTES)                                           \
    X(OR,            "or",             2, OP_PURE | OP_COMMUTES)                                           \
    X(XOR,           "xor",            2, OP_PURE | OP_COMMUTES)                                           \
    X(SHL,           "shl",            2, OP_PURE) /* The count is an int, and is masked. */               \
    X(SHR,           "shr",            2, OP_PURE)                                                         \
    X(USHR,          "ushr",           2, OP_PURE)                                                         \
    X(ROTATE_LEFT,   "rotate.left",    2, OP_PURE)                                                         \
    X(LEADING_ZEROS, "leading.zeros",  1, OP_PURE) /* These three give an int for an int or a long, */     \
    X(TRAILING_ZEROS,"trailing.zeros", 1, OP_PURE) /* and need CPU_BIT_COUNTS. */                          \
    X(BIT_COUNT,     "bit.count",      1, OP_PURE)                                                         \
    X(REVERSE_BYTES, "reverse.bytes",  1, OP_PURE)                                                         \
    X(ABS,           "abs",            1, OP_PURE) /* Floating point only, as is the next. */              \
    X(SQRT,          "sqrt",           1, OP_PURE)                                                         \
    X(FLOAT_MIN,     "float.min",      2, OP_PURE) /* These two as Math has them, NaN and -0.0 included. */ \
    X(FLOAT_MAX,     "float.max",      2, OP_PURE)                                                         \
    X(FMA,           "fma",            3, OP_PURE) /* a * b + c, rounded once. Needs CPU_FMA. */           \
    X(ROUND,         "round",          1, OP_PURE) /* detail: a Rounding. Needs CPU_ROUNDING. */           \
    X(CONVERT,       "convert",        1, OP_PURE) /* From the operand's kind, as a cast does. */          \
    X(NARROW,        "narrow",         1, OP_PURE) /* An int to the byte, short or char in `detail`. */    \
    X(REINTERPRET,   "reinterpret",    1, OP_PURE) /* The same bits: int and float, long and double. */    \
    X(COMPARE,       "compare",        2, OP_PURE) /* -1, 0 or 1; `immediate` if unordered. */             \
    X(TEST,          "test",           2, OP_PURE) /* 1 if the Condition in `detail` holds, else 0. */     \
    X(OVERFLOWS,     "overflows",      2, OP_PURE) /* 1 if the ADD, SUB or MUL in `detail` would wrap, else 0. */ \
    X(SELECT,        "select",         4, OP_PURE) /* (a, b, if true, if false); no floating point. */     \
    \
    X(LOAD,          "load",           1, OP_READS)  /* (object); immediate: the offset */                 \
    X(STORE,         "store",          2, OP_EFFECT) /* (object, value) */                                 \
    X(LOAD_ELEMENT,  "load.element",   2, OP_READS)  /* (array, index); the index is not negative */       \
    X(STORE_ELEMENT, "store.element",  3, OP_EFFECT) /* (array, index, value) */                           \
    /* (object or null) -> a long, good until the next safepoint. It may stand for the array in the two */  \
    /* above. `immediate` is then the offset of element 0, and the index may be any long. */               \
    X(ADDRESS,       "address",        1, OP_READS)                                                        \
    X(LOAD_RAW,      "load.raw",       2, OP_READS)  /* (object or null, long offset), as in Unsafe */     \
    X(STORE_RAW,     "store.raw",      3, OP_EFFECT) /* (object or null, offset, value) */                 \
    X(EXCHANGE_IF,   "exchange.if",    4, OP_EFFECT) /* (object, offset, expected, value) -> what was there */ \
    X(EXCHANGE,      "exchange",       3, OP_EFFECT) /* (object, offset, value) -> likewise */             \
    X(FETCH_ADD,     "fetch.add",      3, OP_EFFECT) /* These three: int, long or reference; full fences. */ \
    X(FENCE,         "fence",          0, OP_EFFECT) /* detail: a Fence */                                 \
    X(KEEP_ALIVE,    "keep.alive",     1, OP_EFFECT) /* (object): it is reachable until here. */            \
    X(LOAD_THREAD,   "load.thread",    0, OP_READS)  /* immediate: an offset in ThreadAbi */               \
    X(STORE_THREAD,  "store.thread",   1, OP_EFFECT)                                                       \
    X(LOAD_METADATA, "load.metadata",  1, OP_READS)  /* (low address); immediate: an offset */             \
    X(LENGTH,        "length",         1, OP_PURE)                                                         \
    X(CLASS_OF,      "class.of",       1, OP_PURE)                                                         \
    \
    /* `detail` is the type of the lanes, and `immediate` a VectorForm; see vector.h. */                   \
    X(VECTOR_CONSTANT, "vector.constant", 0, OP_PURE) /* number: its index in IrGraph.vector_constants */  \
    X(VECTOR_SPLAT,  "vector.splat",   1, OP_PURE)   /* The value in each lane. */                         \
    X(VECTOR,        "vector",         IR_ANY_COUNT, OP_PURE)                                              \
    X(VECTOR_CONVERT,"vector.convert", IR_ANY_COUNT, OP_PURE) /* As a cast does. */                        \
    X(VECTOR_REDUCE, "vector.reduce",  IR_ANY_COUNT, OP_PURE) /* Bits beyond a lane mean nothing. */ \
    X(VECTOR_BITS,   "vector.bits",    1, OP_PURE)   /* An integer with bits for each byte of a mask. */   \
    X(VECTOR_LOAD,   "vector.load",    2, OP_READS)  /* (address, index); it may widen */                  \
    /* (address, index, a vector for each element of a stride). Only interleaving may narrow. */           \
    /* Where the machine `groups_accesses`, further such groups may follow, as they do in memory. */       \
    X(VECTOR_STORE,  "vector.store",   IR_ANY_COUNT, OP_EFFECT)                                            \
    X(VECTOR_STORE_IF, "vector.store.if", 4, OP_EFFECT) /* (address, index, vector, mask) */               \
    X(VECTOR_END,    "vector.end",     0, OP_EFFECT) /* No vector lives on after it. */                    \
    \
    /* (class, super) -> 0 or 1. If the super is a SYMBOL, `detail` is its depth and `immediate` its hash. */ \
    X(IS_SUBTYPE,    "is.subtype",     2, OP_PURE)                                                         \
    /* The same for (object or null, SYMBOL). IR_EXACT: the class has no subtypes. IR_NON_NULL: the object. */ \
    X(IS_INSTANCE,   "is.instance",    2, OP_PURE)                                                         \
    /* (class, SYMBOL of a selector) -> the method, or else the selector; immediate: its hash */           \
    X(FIND_METHOD,   "find.method",    2, OP_PURE)                                                         \
    \
    /* Checks give no value: what depends on one stays behind it. `reason` is the TrapReason. */           \
    X(CHECK_NULL,    "check.null",     1, OP_CHECKS)                                                       \
    X(CHECK,         "check",          2, OP_CHECKS) /* The Condition in `detail` must hold. */            \
    X(CHECK_CAST,    "check.cast",     2, OP_CHECKS) /* As IS_INSTANCE, but null passes. */                \
    X(CHECK_STORE,   "check.store",    2, OP_CHECKS) /* (array, value or null) */                          \
    \
    /* The state of these resumes at the bytecode. That of LOCK is the one in which the lock is held. */   \
    X(POLL,          "poll",           0, OP_SLOW)   /* Checks the stack's limit too. */                   \
    X(INITIALIZE,    "initialize",     1, OP_SLOW)   /* (class), unless it is initialized */               \
    X(NEW,           "new",            1, OP_SLOW)   /* (class); immediate: the size */                    \
    X(NEW_ARRAY,     "new.array",      2, OP_SLOW)   /* (array class, any length); detail: the element type */ \
    X(LOCK,          "lock",           1, OP_SLOW)                                                         \
    X(UNLOCK,        "unlock",         1, OP_SLOW)                                                         \
    X(CALL_ROUTINE,  "call.routine",   IR_ANY_COUNT, OP_SLOW)   /* immediate: a slow Routine */            \
    X(CALL_LEAF,     "call.leaf",      IR_ANY_COUNT, OP_EFFECT) /* immediate: a leaf Routine; detail: LeafWrites */ \
    /* (method, arguments ...): direct if the method is a SYMBOL. Its state lacks the arguments. */        \
    X(CALL,          "call",           IR_ANY_COUNT, OP_SLOW)                                              \
    X(CATCH,         "catch",          0, OP_EFFECT) /* Opens a landing pad: takes the thread's exception. */ \
    \
    X(JUMP,          "jump",           0, OP_ENDS)                                                         \
    /* immediate: its position, if remarks are wanted */                                                   \
    X(BRANCH,        "branch",         2, OP_ENDS)   /* To successor 0 if the Condition in `detail` holds. */ \
    /* (key): by the IrSwitch at `immediate`. No block is a successor twice, here or in a BRANCH. */       \
    X(SWITCH,        "switch",         1, OP_ENDS)                                                         \
    /* Directly follows a CALL. Successor 1 is its landing pad, which has no other predecessor. */         \
    X(TRY,           "try",            0, OP_ENDS)                                                         \
    X(RETURN,        "return",         IR_ANY_COUNT, OP_ENDS)                                              \
    X(THROW,         "throw",          1, OP_ENDS | OP_STATE | OP_MAY_GC) /* (exception, not null) */      \
    X(TRAP,          "trap",           0, OP_ENDS | OP_STATE) /* Deoptimizes. */

typedef enum __attribute__((packed)) {
#define X(name, ...) IR_##name,
    IR_OPS(X)
#undef X
        IR_OP_COUNT
} IrOp;

// Of two values of one kind. The first six are in the order of ifeq to ifle, and a condition and
// its negation differ in the lowest bit. Floating-point values only have those six: with a NaN
// the condition holds if the node has IR_IF_UNORDERED, whichever it is.
typedef enum __attribute__((packed)) {
    IF_EQ,
    IF_NE,
    IF_LT,
    IF_GE,
    IF_GT,
    IF_LE,
    IF_BELOW, // These four are unsigned.
    IF_ABOVE_OR_EQUAL,
    IF_ABOVE,
    IF_BELOW_OR_EQUAL,
} Condition;

typedef enum __attribute__((packed)) { ROUND_NEAREST, ROUND_DOWN, ROUND_UP } Rounding;

typedef enum __attribute__((packed)) { WRITES_ANYTHING, WRITES_ELEMENTS, WRITES_NOTHING } LeafWrites;

// A volatile load is a load and then ACQUIRE. A volatile store is RELEASE, the store, and FULL. The access
// has IR_VOLATILE, so that a target can do all in one instruction. PUBLISH keeps earlier stores before later
// stores of references.
typedef enum __attribute__((packed)) { FENCE_PUBLISH, FENCE_RELEASE, FENCE_ACQUIRE, FENCE_FULL } Fence;

static inline bool fence_orders_later_loads(Fence fence)
{
    return fence >= FENCE_ACQUIRE;
}
