// The registers of code/convention.h on x86-64. They are numbered as the hardware does, with xmm0 as 16.
#pragma once

#include "base/base.h"

typedef uint32_t RegisterSet;

enum {
    REGISTER_COUNT = 32,
    FIRST_FLOAT_REGISTER = 16,
    RESULT_REGISTER = 0, // rax
    FLOAT_RESULT_REGISTER = FIRST_FLOAT_REGISTER,
    METHOD_REGISTER = 0,
    STACK_REGISTER = 4,
    SCRATCH_REGISTER = 11,
    THREAD_REGISTER = 15,

    INTEGER_ARGUMENT_COUNT = 6,
    FLOAT_ARGUMENT_COUNT = 8,

    PATCH_SIZE = 5,
};

#define INTEGER_ARGUMENT_REGISTERS {7, 6, 2, 1, 8, 9} // rdi, rsi, rdx, rcx, r8 and r9
