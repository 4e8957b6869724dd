// When to compile.
#pragma once

#include "runtime/code_heap.h"

// A frame of `code` has just been deoptimized at this position. May reach a safepoint.
void policy_note_trap(Thread *thread, Code *code, uint32_t position, TrapReason reason);
