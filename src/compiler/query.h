// The compiler's only view of the running VM.
//
// It names things by symbol, and learns of them in three ways:
//   descriptions  follow from a class's bytes and those of its supertypes, so they need no record
//   questions     are binding: each answer that the code relies on becomes a Fact of the unit
//   heuristics    only choose between codes that are all correct
#pragma once

#include "code/unit.h"

typedef struct Oracle Oracle;

// Name, what the argument is, what the answer is.
#define QUESTIONS(X) \
    X(NOT_OVERRIDDEN, NUMBER, NUMBER) /* Of a method. The one answer that a later class can revoke. */

typedef enum {
#define X(name, ...) ASK_##name,
    QUESTIONS(X)
#undef X
        QUESTION_COUNT
} Question;
