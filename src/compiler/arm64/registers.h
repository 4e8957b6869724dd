// The registers of AArch64, and what the register allocator may do with them.
//
//   x0 to x11            allocated; arguments in x0 to x7, and the method in x8
//   x12 to x15           the addresses that were worked out last; see addresses.c
//   x16                  SCRATCH_REGISTER
//   x17, x18             for operands that no instruction can hold as they are
//   x19 to x26, x29      allocated, and preserved by C
//   x27, x28             the card table and the thread
//   v0 to v27            allocated
//   v28 to v31           scratch, and consecutive, as ld4 and st4 need them
#pragma once

#include "code/convention.h"

enum {
    FIRST_ADDRESS_REGISTER = 12,
    ADDRESS_REGISTER_COUNT = 4,
    X16 = SCRATCH_REGISTER,
    X17,
    X18,
    ZR = 31, // Or the stack pointer, by the instruction.
    V0 = FIRST_FLOAT_REGISTER,
    V28 = V0 + 28,
    V29,
    V30,
    V31,
};

#define LEAF_PRESERVED_REGISTERS ((RegisterSet)0xff << 19 | (RegisterSet)1 << 29)
#define TARGET_INTEGER_REGISTERS ((RegisterSet)0xfff | LEAF_PRESERVED_REGISTERS)
#define TARGET_FLOAT_REGISTERS ((RegisterSet)0xfffffff << V0)
#define TARGET_FLOAT_SCRATCH V31

// Handed out first: no argument wants them.
#define TARGET_PREFERRED_REGISTERS ((RegisterSet)7 << 9 | (RegisterSet)0xfffff << (V0 + 8))

// Between a frame and its stack arguments.
#define TARGET_RETURN_ADDRESS_WORDS 1

#define TARGET_EPILOGUE_SIZE 12          // At most, but for huge frames.
#define TARGET_CODE_SIZE_LIMIT (1 << 20) // The reach of a conditional branch and of a literal load.
