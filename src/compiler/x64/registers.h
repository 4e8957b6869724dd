// The registers of x86-64, and what the register allocator may do with them.
#pragma once

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15, XMM0, XMM15 = 31 };

#define TARGET_INTEGER_REGISTERS (0xffffu & ~(1u << RSP | 1u << R11 | 1u << R15))
#define TARGET_FLOAT_REGISTERS (0x7fffu << XMM0)
#define TARGET_FLOAT_SCRATCH XMM15

// Handed out first: they need no REX prefix, and no argument wants them.
#define TARGET_PREFERRED_REGISTERS (1u << RAX | 1u << RBX | 1u << RBP)

// Between a frame and its stack arguments.
#define TARGET_RETURN_ADDRESS_WORDS 1

#define TARGET_EPILOGUE_SIZE 8 // At most.
#define TARGET_CODE_SIZE_LIMIT INT32_MAX

// What a C function preserves.
#define LEAF_PRESERVED_REGISTERS (1u << RBX | 1u << RBP | 1u << R12 | 1u << R13 | 1u << R14)
