// The Java heap, as the runtime drives it. The heap knows no threads: the runtime gives each
// one an allocation buffer, stops them all, and then asks for a collection.
#pragma once

#include "heap/roots.h"

#include <stdio.h>

// Reserves the heap that `options` asks for and sets heap_shift. Exits if it cannot be had.
// Called before the first thread attaches.
void heap_initialize(void);

// A thread's private run of zeroed memory, in the units of a Ref. Allocation advances `top`.
// `top` plus ALLOCATION_INLINE_LIMIT bytes never overflows. A zeroed buffer is empty.
typedef struct AllocationBuffer {
    Ref top;
    Ref end;
    uint32_t refill_size; // In bytes. It grows with use, so that quiet threads hold little.
} AllocationBuffer;

#define ALLOCATION_INLINE_LIMIT (64 * KB)

// This much may be read past the end of any object.
#define HEAP_READ_SLACK (4 * KB)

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

// The same, but refills the buffer or goes around it. Returns 0 if a collection must come first.
// The caller writes the header, and the length of an array, before the next safepoint.
Ref heap_allocate(AllocationBuffer *buffer, size_t size);

// What the runtime supplies to a collection. Either function may be called several times, and
// must visit each root exactly once per call. It may look into a root's object only after the visit.
// Root sets are the heap's own business.
typedef struct HeapRoots {
    void (*visit_strong)(RefVisitor *visitor);
    void (*visit_weak)(RefVisitor *visitor); // Cleared when phantom references are.
} HeapRoots;

typedef enum { COLLECTION_YOUNG, COLLECTION_FULL, COLLECTION_KIND_COUNT } CollectionKind;

// Collects at least as thoroughly as `kind`, and harder if that is what it takes to make room for
// an object of `request` bytes, which may be 0. Returns false if there is no such room even without
// soft references. Every thread must have stopped, and every allocation buffer been zeroed.
bool heap_collect(const HeapRoots *roots, CollectionKind kind, size_t request);

// How long the threads took to stop for the next collection. With many of them that is most of its cost.
void heap_note_stopping_time(int64_t nanos);

// The offsets of the fields of java.lang.ref.Reference. Set them before the first one is allocated.
typedef struct ReferenceFields {
    uint32_t referent;
    uint32_t next;
    uint32_t discovered;
    uint32_t timestamp; // Of a SoftReference: when it was last used.
} ReferenceFields;

extern ReferenceFields heap_reference_fields;

// Soft references with an earlier timestamp are cleared even if memory is not short.
extern int64_t heap_soft_expiry;

// References that collections have cleared or found finalizable, linked through `discovered`.
bool heap_has_pending_references(void);
Ref heap_take_pending_references(void);

// The world is stopped. Right after a full collection, these are all objects.
void heap_visit_old_objects(void (*visit)(void *context, Ref object), void *context);

// In bytes: used <= committed <= limit.
typedef struct HeapUsage {
    size_t used;
    size_t committed;
    size_t limit;
} HeapUsage;

HeapUsage heap_usage(void);

// The parts share one limit, so each is given all of it.
typedef enum { HEAP_EDEN, HEAP_SURVIVORS, HEAP_OLD, HEAP_PART_COUNT } HeapPart;
HeapUsage heap_part_usage(HeapPart part);

typedef struct CollectionTotals {
    uint64_t count;
    int64_t nanos;
    int64_t longest_nanos;
    int64_t last_end; // By os_monotonic_nanos; at first, when the heap was made.
} CollectionTotals;

CollectionTotals heap_collection_totals(CollectionKind kind);
void heap_print_statistics(FILE *out);
