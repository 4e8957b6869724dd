// The answers to the compiler's binding questions. Compiling and installing both get them here.
#pragma once

#include "compiler/query.h"
#include "runtime/runtime.h"

typedef struct Reply {
    bool is_known;
    union {
        void *thing; // A Class, a Method or a Selector.
        Ref object;
    };
    uint64_t number;
} Reply;

// A subject, and an argument that is a symbol, is a Class, a Method, a Selector or a Handle.
typedef union Argument {
    void *thing;
    uint32_t number;
} Argument;

// The calling thread is running. Reaches no safepoint.
Reply answer_question(Question question, void *subject, Argument argument);
