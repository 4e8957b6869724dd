// Verification by type checking (JVMS 4.9, 4.10.1), for class files of version 50 and later.
//
// The verifier sees classes as names. What it needs to know about them it asks, each question at most
// once, so its verdict is a function of the file's bytes and of the answers.
#pragma once

#include "classfile/classfile.h"

typedef enum {
    ANSWER_NO,
    ANSWER_YES,
    ANSWER_FAILED, // A class could not be loaded. Verification stops.
} Answer;

typedef struct VerifierQuestions {
    void *context;

    // Whether `from`, a class or array type, may stand for the class or interface `to`. Any class may
    // stand for an interface. The names differ, and `to` is not java.lang.Object.
    Answer (*is_assignable)(void *context, const Name *from, const Name *to);

    // Whether `owner` names a superclass of the class being verified, in which the field or method
    // resolves to a protected member of another run-time package.
    Answer (*is_foreign_protected)(void *context, const Name *owner, const Name *name,
                                   const Name *descriptor);

    // What the class is called in questions, or NULL for the name in its file. With another, the
    // file's name still means this class in a class constant, but not in a descriptor.
    const Name *own_name;
} VerifierQuestions;

// Verifies all methods of a file that was parsed without `trusted`. On failure `error` holds a
// VerifyError or ClassFormatError, or no class name if an answer failed.
bool classfile_verify(const ClassFile *file, const VerifierQuestions *questions, ClassError *error);
