// Stepping over a memory access that cannot complete. It is never one of a pair.
#include "compiler/arm64/assembler.h"
#include "jit/jit.h"

// A store-exclusive then reports success, so that its loop ends.
static int written_register(Opcode access)
{
    enum {
        CLASS_MASK = 0x3f000000,
        EXCLUSIVE = 0x08000000,
        IS_LOAD = 1 << 22,
        IS_ORDERED_ONLY = 1 << 23,
        IS_CAS = 1 << 21
    };
    int d = access & 31, m = access >> 16 & 31;
    if (access & (A_STORE ^ F_STORE))
        return ZR;
    if ((access & CLASS_MASK) != EXCLUSIVE)
        return access & IS_LOAD ? d : ZR;
    return access & IS_CAS ? m : access & IS_LOAD ? d : access & IS_ORDERED_ONLY ? ZR : m;
}

SkippedAccess jit_skip_access(const uint8_t *at)
{
    int reg = written_register(*(const Opcode *)at);
    return (SkippedAccess){at + sizeof(Opcode), reg == ZR ? -1 : reg};
}
