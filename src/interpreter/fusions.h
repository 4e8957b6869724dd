// Operations that do the work of several instructions for the price of one dispatch.
//
// X(A, B) defines A__B: it runs A and, if A falls through, B. A may itself be fused. Each part
// reads its own cells and leaves the pc at the next part, so the others never notice.
//
// These are the commonest runs in what javac emits. They save close to half of all dispatches.
#pragma once

#define THEN_LOAD(X, first) X(first, LOAD_1) X(first, LOAD_2)
#define THEN_STORE(X, first) X(first, STORE_1) X(first, STORE_2)
#define THEN_CONSTANT(X, first) X(first, CONSTANT_1) X(first, CONSTANT_2)
#define THEN_GET(X, first) X(first, GET_FIELD_REF) X(first, GET_FIELD_INT)
#define THEN_PUT(X, first) X(first, PUT_FIELD_REF) X(first, PUT_FIELD_INT)
#define THEN_RETURN(X, first) X(first, RETURN_REF) X(first, RETURN_INT)
#define THEN_TEST_INT(X, first) X(first, IFEQ) X(first, IFNE)
#define THEN_TEST_REF(X, first) X(first, IFNULL) X(first, IFNONNULL)
#define THEN_COMPARE(X, first) X(first, IF_ICMPNE) X(first, IF_ICMPGE)
#define THEN_CALL(X, first) X(first, CALL_STATIC) X(first, CALL_DIRECT) X(first, CALL_VIRTUAL) X(first, CALL_INTERFACE)

#define RUNS_FROM_LOAD(X, load)                                                                    \
    THEN_LOAD(X, load) THEN_CONSTANT(X, load) THEN_GET(X, load) THEN_RETURN(X, load)               \
    THEN_TEST_INT(X, load) THEN_TEST_REF(X, load) THEN_COMPARE(X, load) THEN_CALL(X, load)         \
    X(load, IADD) X(load, ISUB) X(load, GET_ELEMENT_REF) X(load, ARRAYLENGTH) X(load, CHECK_CAST)  \
    THEN_COMPARE(X, load##__LOAD_1) THEN_COMPARE(X, load##__LOAD_2)                                \
    THEN_LOAD(X, load##__LOAD_1) THEN_CALL(X, load##__LOAD_1) THEN_GET(X, load##__LOAD_1)          \
    X(load##__CONSTANT_1, IADD) X(load##__CONSTANT_1, IF_ICMPNE) X(load##__CONSTANT_2, IF_ICMPNE)

// Most of these start with aload_0.
#define RUNS_FROM_THIS(X)                                                                          \
    THEN_LOAD(X, LOAD_1__GET_FIELD_REF) THEN_GET(X, LOAD_1__GET_FIELD_REF)                         \
    THEN_TEST_REF(X, LOAD_1__GET_FIELD_REF) THEN_CALL(X, LOAD_1__GET_FIELD_REF)                    \
    THEN_GET(X, LOAD_1__GET_FIELD_REF__LOAD_1) THEN_CALL(X, LOAD_1__GET_FIELD_REF__LOAD_1)         \
    X(LOAD_1__GET_FIELD_REF, ARRAYLENGTH) X(LOAD_1__GET_FIELD_REF, RETURN_REF)                     \
    X(LOAD_1__GET_FIELD_INT, LOAD_1) X(LOAD_1__GET_FIELD_INT, RETURN_INT)                          \
    X(LOAD_1__GET_FIELD_INT__LOAD_1, GET_FIELD_INT)                                                \
    X(LOAD_1, GET_FIELD_BOOLEAN) X(LOAD_1, GET_FIELD_BYTE) X(LOAD_1, GET_FIELD_LONG)               \
    THEN_TEST_INT(X, LOAD_1__GET_FIELD_BOOLEAN)                                                    \
    THEN_PUT(X, LOAD_1__LOAD_1) THEN_PUT(X, LOAD_1__CONSTANT_1)                                    \
    X(LOAD_1, DUP) X(LOAD_1__DUP, GET_FIELD_INT) X(LOAD_1, CONSTRUCT_OBJECT)                       \
    X(LOAD_1, INSTANCE_OF) X(LOAD_1__INSTANCE_OF, IFEQ) X(LOAD_1, GET_STATIC_REF)

#define RUNS_FROM_STORE(X, store)                                                                  \
    THEN_LOAD(X, store) X(store, GOTO)                                                             \
    X(store##__LOAD_1, LOAD_1) X(store##__LOAD_1, GET_FIELD_REF) X(store##__LOAD_2, LOAD_2)

#define FUSED_OPERATIONS(X)                                                                        \
    RUNS_FROM_LOAD(X, LOAD_1) RUNS_FROM_LOAD(X, LOAD_2) RUNS_FROM_THIS(X)                          \
    RUNS_FROM_STORE(X, STORE_1) RUNS_FROM_STORE(X, STORE_2)                                        \
    THEN_LOAD(X, CONSTANT_1) THEN_STORE(X, CONSTANT_1) THEN_RETURN(X, CONSTANT_1)                  \
    X(CONSTANT_1, RETURN_BOOLEAN) X(CONSTANT_1, GOTO) X(CONSTANT_1, IF_ICMPNE)                     \
    X(CONSTANT_1, ISUB) X(CONSTANT_1, IADD) X(CONSTANT_1__IADD, PUT_FIELD_INT)                     \
    X(CONSTANT_2, IAND) X(CONSTANT_3, IAND) X(CONSTANT_2, IF_ICMPNE)                               \
    X(GET_STATIC_BOOLEAN, IFNE) X(GET_STATIC_REF, LOAD_1) X(GET_STATIC_REF, IF_ACMPNE)             \
    X(PUT_FIELD_REF, LOAD_1) X(PUT_FIELD_INT, LOAD_1)                                              \
    X(PUT_FIELD_REF, RETURN_VOID) X(PUT_FIELD_INT, RETURN_VOID)                                    \
    THEN_STORE(X, DUP) THEN_STORE(X, CHECK_CAST) X(CHECK_CAST, RETURN_REF)                         \
    X(NEW, DUP) X(NEW__DUP, LOAD_1) X(NEW__DUP, CALL_DIRECT)                                       \
    X(INCREMENT_3, GOTO) X(ARRAYLENGTH, IF_ICMPGE) X(INSTANCE_OF, IFEQ) X(IAND, IFEQ)              \
    X(POP, LOAD_1) X(POP, GOTO) X(IFEQ, LOAD_1) X(IF_ICMPGE, LOAD_1)
