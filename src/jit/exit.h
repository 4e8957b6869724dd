// How C code that a stub has entered joins the chain of frames, and gives control back to compiled code.
#pragma once

#include "jit/stubs.h"
#include "runtime/exception.h"
#include "runtime/frame.h"

static inline void exit_push(Thread *thread, CompiledExit *exit, uintptr_t *return_address,
                             uint64_t *registers)
{
    exit->frame.caller = thread->frame;
    exit->frame.method = NULL;
    exit->frame.locals = NULL;
    exit->frame.top = thread->frame->top;
    exit->return_address = return_address;
    exit->registers = registers;
    thread->frame = &exit->frame;
}

// Has the stub resume where the pending exception leads.
void exit_unwind(Thread *thread, uintptr_t *return_address);

// What a call returns to its stub, once the exit is out of the chain.
static inline CallOutcome exit_outcome(Thread *thread, uintptr_t *return_address, Value result)
{
    if (LIKELY(!thread_has_exception(thread)))
        return (CallOutcome){result.bits, false};
    exit_unwind(thread, return_address);
    return (CallOutcome){0, true};
}
