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

typedef enum { ARGUMENT_NONE, ARGUMENT_NUMBER, ARGUMENT_SYMBOL, ARGUMENT_SITE } ArgumentKind;

// As kinds of answer, beside the SymbolKinds.
enum { SYMBOL_NUMBER = SYMBOL_OBJECT + 1, SYMBOL_CHOICE };

typedef struct QuestionForm {
    const char *name;
    uint8_t argument, answer;
} QuestionForm;

extern const QuestionForm question_forms[QUESTION_COUNT];

// The calling thread is running. Reaches no safepoint.
Reply answer_question(Question question, void *subject, Argument argument);
