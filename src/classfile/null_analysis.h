// The helpful message of a NullPointerException (JEP 358), in HotSpot's words.
#pragma once

#include "classfile/classfile.h"

// Says what the instruction at `bci` of verified code could not do, and which expression was null.
// Returns NULL if that instruction does not dereference anything. The caller frees the result.
char *null_analysis_describe(const ClassFile *file, const MethodInfo *method, uint32_t bci);
