// The message of a NullPointerException that the VM threw (JEP 358).
#pragma once

#include "runtime/class.h"

// NULL if the instruction at `bci` cannot have thrown one, or is in a native or hidden method.
// The caller frees the result. No safepoint.
char *null_message(const Method *method, uint32_t bci);
