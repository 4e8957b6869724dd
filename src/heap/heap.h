// The Java heap, as the runtime drives it. The heap knows no threads: the runtime gives each
// one an allocation buffer, stops them all, and then asks for a collection.
#pragma once

#include "heap/roots.h"

// A thread's private run of zeroed memory, in the units of a Ref. Allocation advances `top`.
// `top` plus ALLOCATION_INLINE_LIMIT bytes never overflows. A zeroed buffer is empty.
typedef struct AllocationBuffer {
    Ref top;
    Ref end;
} AllocationBuffer;

#define ALLOCATION_INLINE_LIMIT (64 * KB)

// Returns zeroed memory for an object, or 0 if the buffer is too small. `size` is aligned.
// Stores into an object that was allocated since the last safepoint still need the barrier,
// unless it is at most ALLOCATION_INLINE_LIMIT bytes: those are always young.
static inline Ref buffer_allocate(AllocationBuffer *buffer, size_t size)
{
    size_t units = size >> heap_shift;
    if (UNLIKELY(units > buffer->end - buffer->top))
        return 0;
    buffer->top += (Ref)units;
    return buffer->top - (Ref)units;
}
