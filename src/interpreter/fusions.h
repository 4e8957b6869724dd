// Operations that do the work of several instructions for the price of one dispatch.
//
// X(A, B) defines A__B: it runs A and, if A falls through, B. A may itself be fused. Each part
// reads its own cells and leaves the pc at the next part, so the others never notice.
#pragma once

#define AFTER_A_LOAD(X, load)                                                                           \
    X(load, LOAD_1) X(load, LOAD_2) X(load, CONSTANT_1) X(load, CONSTANT_2)                             \
    X(load, GET_FIELD_REF) X(load, GET_FIELD_INT) X(load, ARRAYLENGTH) X(load, CHECK_CAST)              \
    X(load, IFEQ) X(load, IFNE) X(load, IFNULL) X(load, IFNONNULL)                                      \
    X(load, CALL_STATIC) X(load, CALL_DIRECT) X(load, CALL_VIRTUAL) X(load, CALL_INTERFACE)             \
    X(load, RETURN_REF) X(load, RETURN_INT)

#define FUSED_OPERATIONS(X) AFTER_A_LOAD(X, LOAD_1) AFTER_A_LOAD(X, LOAD_2)
