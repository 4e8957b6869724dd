// Deoptimization: a compiled frame becomes the interpreted frames that it stands for.
#pragma once

#include "runtime/frame.h"

// Finishes the call of the exit's innermost frame in the interpreter, throwing any pending
// exception in it first. Afterwards the exit leads to that frame's caller, and the saved result
// registers hold the result.
void deoptimize(Thread *thread, CompiledExit *exit);
