// Locks without atomic instructions, for the one thread that does most of the work.
#pragma once

#include "runtime/thread.h"

static inline uint32_t lock_bits(Ref object)
{
    return atomic_load_explicit(&object_header(object)->status, memory_order_relaxed) & STATUS_LOCK_MASK;
}

ALWAYS_INLINE bool swap_lock_bits(Ref object, uint32_t from, uint32_t to)
{
    _Atomic uint32_t *status = &object_header(object)->status;
    uint32_t seen = atomic_load_explicit(status, memory_order_relaxed);
    while ((seen & STATUS_LOCK_MASK) == from)
        if (atomic_compare_exchange_weak(status, &seen, seen ^ from ^ to))
            return true;
    return false;
}

// The first thread starts out favored.
void bias_begin_thread(Thread *thread);
void bias_end_thread(Thread *thread);

// Makes an ordinary lock of one that is biased toward this thread. No safepoint.
void bias_give_up(Thread *thread, Ref object);

void bias_give_up_held(Thread *thread); // All that it has locked.

// The same for one that is biased toward another. May stop the world, so it returns the object.
Ref bias_revoke(Thread *thread, Ref object);

// The world is stopped because `thread` has filled eden, and the allocation buffers are not retired yet.
void bias_reconsider(Thread *thread);
