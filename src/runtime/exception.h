// Throwing from C. Nothing unwinds C frames: the exception waits in the thread while they return.
#pragma once

#include "code/routine.h"
#include "runtime/class.h"
#include "runtime/thread.h"

static inline bool thread_has_exception(const Thread *thread)
{
    return thread->abi.exception != 0;
}

// Clears the exception and returns it.
static inline Ref exception_take(Thread *thread)
{
    Ref exception = thread->abi.exception;
    thread->abi.exception = 0;
    return exception;
}

// All of these replace a pending exception, and do nothing if `thread` is NULL. A NULL format
// gives no message. If making the exception throws, that is what is thrown.
void throw_new(Thread *thread, KnownClass class, const char *format, ...) PRINTF_LIKE(3);
void throw_with_cause(Thread *thread, KnownClass class, Ref cause, const char *format, ...) PRINTF_LIKE(4);
void throw_of_class(Thread *thread, Class *class, const char *message);
void throw_class_error(Thread *thread, ClassError *error); // Frees its message.

// What an instruction throws when its check fails.
void throw_failure(Thread *thread, FailedCheck failure, int32_t first, int32_t second);

// Until this is called, throwing reports that the VM cannot start, and exits. It runs Java code.
bool exceptions_enable(Thread *thread);

// Runs no Java code, so it needs next to no stack.
void throw_stack_overflow(Thread *thread);

// Throws that, and returns true, if the C stack has reached its limit.
static inline bool throw_if_stack_is_full(Thread *thread)
{
    bool is_full = thread_stack_is_full(thread);
    if (UNLIKELY(is_full))
        throw_stack_overflow(thread);
    return is_full;
}

// Of an access to a mapped file past its end.
void throw_memory_fault(Thread *thread);

// Throws what Thread.stop, or such a fault in compiled code, left for the thread, if anything.
// The polls of loops and of compiled methods call it, as do returns from native methods. A suspended thread
// waits in it.
bool thread_throw_deferred(Thread *thread);

// Fills in the backtrace and depth of a Throwable from this thread's frames. Never throws.
void backtrace_fill(Thread *thread, Ref throwable);
