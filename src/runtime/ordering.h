// The fences that C code owes to Java's memory model, beyond those that C11 names. On x86-64 they only hold
// back the C compiler.
#pragma once

#include "base/base.h"

#ifdef __aarch64__
#define IS_WEAKLY_ORDERED true
#else
#define IS_WEAKLY_ORDERED false
#endif

// After an object's header or final fields are written. A thread that gets the object through a data race
// must still see them; its loads are ordered by their dependence on the reference.
static inline void fence_before_publishing(void)
{
#ifdef __aarch64__
    __asm__ volatile("dmb ishst" ::: "memory");
#else
    atomic_signal_fence(memory_order_release);
#endif
}

// Before a plain load of a volatile field. Compiled code ends a volatile store with no fence on AArch64,
// since its own volatile loads wait for such stores.
static inline void fence_before_volatile_load(void)
{
    if (IS_WEAKLY_ORDERED)
        atomic_thread_fence(memory_order_seq_cst);
}
