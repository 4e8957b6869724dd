// The calling convention of compiled code on x86-64.
//
// Arguments travel as in C: integers and references in rdi, rsi, rdx, rcx, r8 and r9, floats in
// xmm0 to xmm7, the rest in 8-byte stack slots in order. Results come back in rax or xmm0. The
// upper half of a register that holds an int or a reference is zero. Besides that:
//
//   rax   on entry, the method being called
//   r15   the current thread
//   r11   scratch: never allocated, and clobbered by every stub
//
// A call preserves no other register, so unwinding and deoptimization restore none.
//
//   | the caller's frame     |
//   | stack arguments        |   the callee's: its maps cover them, the caller's do not
//   | return address         |
//   | spill slots            |   \  frame_size bytes, an odd number of words,
//   | outgoing arguments     |   /  so that calls see an aligned stack
//   sp ->
//
// A prologue lowers sp and then compares it with ThreadAbi.stack_limit.
#pragma once

#include "base/base.h"

enum {
    // Registers are numbered as the hardware does, with xmm0 as 16.
    REGISTER_COUNT = 32,
    FIRST_FLOAT_REGISTER = 16,
    RESULT_REGISTER = 0,
    FLOAT_RESULT_REGISTER = FIRST_FLOAT_REGISTER,
    METHOD_REGISTER = 0,
    SCRATCH_REGISTER = 11,
    THREAD_REGISTER = 15,

    INTEGER_ARGUMENT_COUNT = 6,
    FLOAT_ARGUMENT_COUNT = 8,

    // The largest frame. The stack keeps more than this in reserve below its limit.
    FRAME_SIZE_LIMIT = 48 * 1024,

    // To invalidate running code, a call is written over each return address in it. So return
    // addresses are at least this far from each other, and from the end of the code.
    PATCH_SIZE = 5,
};

#define INTEGER_ARGUMENT_REGISTERS {7, 6, 2, 1, 8, 9}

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
