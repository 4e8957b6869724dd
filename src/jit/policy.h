// When to compile, and at which effort.
#pragma once

#include "runtime/code_heap.h"

// A frame of `code` has just been deoptimized at this position. May reach a safepoint.
void policy_note_trap(Thread *thread, Code *code, uint32_t position, TrapReason reason);

// The sampler has caught the thread at this return address. Returns whether that frame should leave
// its code for better. May reach a safepoint.
bool policy_note_sample(Thread *thread, uintptr_t *return_address);
