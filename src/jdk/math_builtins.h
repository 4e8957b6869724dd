// The methods of Math that the VM supplies in place of their bytecode.
#pragma once

#include "runtime/runtime.h"

// Makes builtins of some methods of Math that have bytecode. It must come before any Java code runs.
void math_init(Thread *thread);
