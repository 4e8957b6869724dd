// The interpreter's operations: what instructions are decoded to. Each row gives the length of
// the instruction and the step (interpreter/steps.h) that does its work on the registers `r`.
#pragma once

#include "base/base.h"

#define LOCAL_OPERATIONS(X, n)                   \
    X(LOAD_##n, n, load(r, 1))                   \
    X(LOAD_PAIR_##n, n, load(r, 2))              \
    X(STORE_##n, n, store(r, 1))                 \
    X(STORE_PAIR_##n, n, store(r, 2))

// Floats move as ints and doubles as longs.
#define MEMORY_OPERATIONS(X, type)                               \
    X(GET_FIELD_##type, 3, get_field(r, TYPE_##type))            \
    X(PUT_FIELD_##type, 3, put_field(r, TYPE_##type))            \
    X(GET_STATIC_##type, 3, get_static(r, TYPE_##type))          \
    X(PUT_STATIC_##type, 3, put_static(r, TYPE_##type))          \
    X(GET_ELEMENT_##type, 1, get_element(r, TYPE_##type))        \
    X(PUT_ELEMENT_##type, 1, put_element(r, TYPE_##type))        \
    X(RETURN_##type, 1, return_value(r, TYPE_##type))

// In the order of their opcodes. The step is for that opcode.
#define COMPUTING_OPCODES(X, Y)                                                                    \
    Y(X, IADD) Y(X, LADD) Y(X, FADD) Y(X, DADD) Y(X, ISUB) Y(X, LSUB) Y(X, FSUB) Y(X, DSUB)        \
    Y(X, IMUL) Y(X, LMUL) Y(X, FMUL) Y(X, DMUL) Y(X, IDIV) Y(X, LDIV) Y(X, FDIV) Y(X, DDIV)        \
    Y(X, IREM) Y(X, LREM) Y(X, FREM) Y(X, DREM) Y(X, INEG) Y(X, LNEG) Y(X, FNEG) Y(X, DNEG)        \
    Y(X, ISHL) Y(X, LSHL) Y(X, ISHR) Y(X, LSHR) Y(X, IUSHR) Y(X, LUSHR)                            \
    Y(X, IAND) Y(X, LAND) Y(X, IOR) Y(X, LOR) Y(X, IXOR) Y(X, LXOR)                                \
    Y(X, I2L) Y(X, I2F) Y(X, I2D) Y(X, L2I) Y(X, L2F) Y(X, L2D) Y(X, F2I) Y(X, F2L) Y(X, F2D)      \
    Y(X, D2I) Y(X, D2L) Y(X, D2F) Y(X, I2B) Y(X, I2C) Y(X, I2S)                                    \
    Y(X, LCMP) Y(X, FCMPL) Y(X, FCMPG) Y(X, DCMPL) Y(X, DCMPG)
#define COMPUTING_OPERATION(X, name) X(name, 1, compute(r, BC_##name))

// Those that need nothing but their opcode, and are named after it.
#define STACK_OPERATIONS(X)                 \
    X(NOP, 1, drop(r, 0))                   \
    X(POP, 1, drop(r, 1))                   \
    X(POP2, 1, drop(r, 2))                  \
    X(DUP, 1, duplicate(r, 1, 0))           \
    X(DUP_X1, 1, duplicate(r, 1, 1))        \
    X(DUP_X2, 1, duplicate(r, 1, 2))        \
    X(DUP2, 1, duplicate(r, 2, 0))          \
    X(DUP2_X1, 1, duplicate(r, 2, 1))       \
    X(DUP2_X2, 1, duplicate(r, 2, 2))       \
    X(SWAP, 1, swap(r))                     \
    X(ARRAYLENGTH, 1, get_length(r))        \
    COMPUTING_OPCODES(X, COMPUTING_OPERATION)

// Likewise named after their opcodes.
#define BRANCH_OPERATIONS(X)                                            \
    X(IFEQ, 3, branch(r, 1, int_at(r, 1) == 0))                         \
    X(IFNE, 3, branch(r, 1, int_at(r, 1) != 0))                         \
    X(IFLT, 3, branch(r, 1, int_at(r, 1) < 0))                          \
    X(IFGE, 3, branch(r, 1, int_at(r, 1) >= 0))                         \
    X(IFGT, 3, branch(r, 1, int_at(r, 1) > 0))                          \
    X(IFLE, 3, branch(r, 1, int_at(r, 1) <= 0))                         \
    X(IF_ICMPEQ, 3, branch(r, 2, int_at(r, 2) == int_at(r, 1)))         \
    X(IF_ICMPNE, 3, branch(r, 2, int_at(r, 2) != int_at(r, 1)))         \
    X(IF_ICMPLT, 3, branch(r, 2, int_at(r, 2) < int_at(r, 1)))          \
    X(IF_ICMPGE, 3, branch(r, 2, int_at(r, 2) >= int_at(r, 1)))         \
    X(IF_ICMPGT, 3, branch(r, 2, int_at(r, 2) > int_at(r, 1)))          \
    X(IF_ICMPLE, 3, branch(r, 2, int_at(r, 2) <= int_at(r, 1)))         \
    X(IF_ACMPEQ, 3, branch(r, 2, ref_at(r, 2) == ref_at(r, 1)))         \
    X(IF_ACMPNE, 3, branch(r, 2, ref_at(r, 2) != ref_at(r, 1)))         \
    X(IFNULL, 3, branch(r, 1, ref_at(r, 1) == 0))                       \
    X(IFNONNULL, 3, branch(r, 1, ref_at(r, 1) != 0))

// A length of 0 marks those that always jump.
#define SINGLE_OPERATIONS(X)                                            \
    LOCAL_OPERATIONS(X, 1)                                              \
    LOCAL_OPERATIONS(X, 2)                                              \
    LOCAL_OPERATIONS(X, 4)                                              \
    X(INCREMENT_3, 3, increment(r))                                     \
    X(INCREMENT_6, 6, increment(r))                                     \
    X(CONSTANT_1, 1, push_word(r, constant(r)->small))                  \
    X(CONSTANT_2, 2, push_word(r, constant(r)->words[0]))               \
    X(CONSTANT_3, 3, push_word(r, constant(r)->words[0]))               \
    X(FLOAT_1, 1, push_word(r, top_bits(r)))                            \
    X(LONG_1, 1, push_words(r, constant(r)->small, 0))                  \
    X(DOUBLE_1, 1, push_words(r, 0, top_bits(r)))                       \
    X(LONG_3, 3, push_words(r, constant(r)->words[0], constant(r)->words[1])) \
    X(OBJECT_2, 2, push_object(r))                                      \
    X(OBJECT_3, 3, push_object(r))                                      \
    STACK_OPERATIONS(X)                                                 \
    MEMORY_OPERATIONS(X, BOOLEAN)                                       \
    MEMORY_OPERATIONS(X, BYTE)                                          \
    MEMORY_OPERATIONS(X, CHAR)                                          \
    MEMORY_OPERATIONS(X, SHORT)                                         \
    MEMORY_OPERATIONS(X, INT)                                           \
    MEMORY_OPERATIONS(X, LONG)                                          \
    MEMORY_OPERATIONS(X, REF)                                           \
    X(RETURN_VOID, 0, return_value(r, TYPE_VOID))                       \
    BRANCH_OPERATIONS(X)                                                \
    X(GOTO, 0, jump(r, ((BranchCells *)r->pc)->offset))                 \
    X(TABLE_SWITCH, 0, table_switch(r))                                 \
    X(LOOKUP_SWITCH, 0, lookup_switch(r))                               \
    X(NEW, 3, new_instance(r))                                          \
    X(NEW_ARRAY_2, 2, new_array(r))                                     \
    X(NEW_ARRAY_3, 3, new_array(r))                                     \
    X(CHECK_CAST, 3, check_cast(r))                                     \
    X(INSTANCE_OF, 3, instance_of(r))                                   \
    X(CONSTRUCT_OBJECT, 3, construct_object(r))                         \
    X(CALL_STATIC, 0, call_static(r))                                   \
    X(CALL_DIRECT, 0, call_direct(r))                                   \
    X(CALL_VIRTUAL, 0, call_virtual(r))                                 \
    X(CALL_INTERFACE, 0, call_interface(r))                             \
    X(CALL_WITH_APPENDIX, 0, call_with_appendix(r))

#include "interpreter/fusions.h"

typedef enum {
    OP_UNDECODED,
    OP_UNFINISHED, // Has started, but is decoded each time: it failed, or its class is not ready.
    OP_PREPARED,   // Of the boot image: what it names is known, but may be dormant or uninitialized.
    OP_SLOW,
    OP_EXIT,
#define X(name, ...) OP_##name,
    SINGLE_OPERATIONS(X)
#undef X
#define X(first, second) OP_##first##__##second,
        FUSED_OPERATIONS(X)
#undef X
            OPERATION_COUNT
} Operation;
