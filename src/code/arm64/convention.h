// The registers of code/convention.h on AArch64. They are numbered as the hardware does, with v0 as 32.
//
// A prologue stores the link register just below its caller's frame, where x86-64 has the return address. So
// frames are walked alike on both.
#pragma once

#include "base/base.h"

typedef uint64_t RegisterSet;

enum {
    REGISTER_COUNT = 64,
    FIRST_FLOAT_REGISTER = 32,
    RESULT_REGISTER = 0,
    FLOAT_RESULT_REGISTER = FIRST_FLOAT_REGISTER,
    METHOD_REGISTER = 8,
    SCRATCH_REGISTER = 16,
    CARDS_REGISTER = 27, // The card table's address plus CARD_DIRTY, so its low byte is what marks a card.
    THREAD_REGISTER = 28,
    LINK_REGISTER = 30,
    STACK_REGISTER = 31,

    INTEGER_ARGUMENT_COUNT = 8,
    FLOAT_ARGUMENT_COUNT = 8,

    PATCH_SIZE = 4,
};

#define INTEGER_ARGUMENT_REGISTERS {0, 1, 2, 3, 4, 5, 6, 7}
