// Which of the compiler's guesses have proved wrong, by instruction.
#pragma once

#include "code/site.h"
#include "runtime/runtime.h"

void failure_remember(Method *method, uint32_t bci, TrapReason reason);
bool failure_is_known(const Method *method, uint32_t bci, TrapReason reason);
