// The calling convention of compiled code.
//
// Arguments and results travel as in C, and what finds no register goes in 8-byte stack slots in order. The
// upper half of a register that holds an int or a reference is zero. Besides that:
//
//   METHOD_REGISTER    on entry, the method being called
//   THREAD_REGISTER    the current thread
//   SCRATCH_REGISTER   never allocated, and clobbered by every stub
//
// A call preserves no other register, so unwinding and deoptimization restore none.
//
//   | the caller's frame     |
//   | stack arguments        |   in no map: the callee copies them before any safepoint
//   | return address         |
//   | spill slots            |   \  frame_size bytes, an odd number of words,
//   | outgoing arguments     |   /  so that calls see an aligned stack
//   sp ->
//
// To invalidate running code, a call is written over each return address in it. So return addresses are at
// least PATCH_SIZE bytes from each other, and from the end of the code.
//
// A prologue lowers sp and then compares it with ThreadAbi.stack_limit.
#pragma once

#include "base/base.h"

#if defined(__x86_64__)
#include "code/x64/convention.h"
#elif defined(__aarch64__)
#include "code/arm64/convention.h"
#else
#error "Hearth runs on x86-64 and AArch64."
#endif

// The largest frame. The stack keeps more than this in reserve below its limit.
enum { FRAME_SIZE_LIMIT = 48 * 1024 };

// Deals out the places of a call's arguments, in order. Starts zeroed.
typedef struct ArgumentCursor {
    uint32_t integers, floats, stack_words;
} ArgumentCursor;

typedef struct ArgumentPlace {
    bool on_stack;
    uint32_t index; // Among the stack words, the integer or the float argument registers.
} ArgumentPlace;

static inline ArgumentPlace argument_next(ArgumentCursor *cursor, bool is_float)
{
    if (is_float && cursor->floats < FLOAT_ARGUMENT_COUNT)
        return (ArgumentPlace){false, cursor->floats++};
    if (!is_float && cursor->integers < INTEGER_ARGUMENT_COUNT)
        return (ArgumentPlace){false, cursor->integers++};
    return (ArgumentPlace){true, cursor->stack_words++};
}
