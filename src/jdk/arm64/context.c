#include "jdk/context.h"

#include "code/convention.h"

uintptr_t context_pc(const mcontext_t *context)
{
    return context->pc;
}

void context_call(mcontext_t *context, uintptr_t target, uintptr_t return_address)
{
    context->regs[LINK_REGISTER] = return_address;
    context->pc = target;
}

void context_skip(mcontext_t *context, SkippedAccess access)
{
    context->pc = (uintptr_t)access.next;
    if (access.loaded_register >= 0)
        context->regs[access.loaded_register] = 0;
}

void context_print(int file, const mcontext_t *context)
{
    for (size_t i = 0; i < COUNT_OF(context->regs); i++)
        dprintf(file, "%*s%zu=%016llx%s", i < 10 ? 4 : 3, "x", i, context->regs[i], i % 4 == 3 ? "\n" : "");
    dprintf(file, "%5s=%016llx\n", "sp", context->sp);
}
