#include "jdk/context.h"

uintptr_t context_pc(const mcontext_t *context)
{
    return (uintptr_t)context->gregs[REG_RIP];
}

void context_call(mcontext_t *context, uintptr_t target, uintptr_t return_address)
{
    greg_t *registers = context->gregs;
    registers[REG_RSP] -= (greg_t)sizeof(greg_t);
    *(uintptr_t *)registers[REG_RSP] = return_address;
    registers[REG_RIP] = (greg_t)target;
}

void context_skip(mcontext_t *context, SkippedAccess access)
{
    static const int by_number[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    context->gregs[REG_RIP] = (greg_t)access.next;
    if (access.loaded_register >= 0)
        context->gregs[by_number[access.loaded_register]] = 0;
}

void context_print(int file, const mcontext_t *context)
{
    static const char *const names[] = {"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                                        "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp"};
    _Static_assert(REG_R8 == 0 && REG_RSP == COUNT_OF(names) - 1, "the names are in the kernel's order");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        dprintf(file, "%5s=%016llx%s", names[i], context->gregs[i], i % 4 == 3 ? "\n" : "");
}
