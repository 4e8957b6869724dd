// The registers of a thread that a signal has interrupted.
#pragma once

#include "jit/jit.h"

#include <ucontext.h>

uintptr_t context_pc(const mcontext_t *context);

// The thread goes on at `target`, as if called from compiled code that has a frame.
void context_call(mcontext_t *context, uintptr_t target, uintptr_t return_address);

// The thread goes on after the access, which has loaded 0.
void context_skip(mcontext_t *context, SkippedAccess access);

void context_print(int file, const mcontext_t *context);
