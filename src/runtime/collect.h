// Collections as the runtime sees them: stop the world, show the heap every root, clean up.
//
// Strong roots:  threads_visit_roots, global_handles_visit, monitors_visit_roots, frames_visit_pinned,
//                the RootSets
// Weak roots:    global_handles_visit, strings_visit_weak_roots, code_visit_weak_roots
// Before:        monitors_deflate_idle, frames_pin_running_code
// After:         hooks.collection_ended, then spaces_unload_dead if the collection was full
#pragma once

#include "runtime/runtime.h"

void collect_full(Thread *thread);

// Before a thread detaches.
void collector_retire_buffer(Thread *thread);

// The slow path of allocation: zeroed memory, after as many collections as it takes. Returns 0, and
// throws nothing, if the heap is exhausted.
Ref collector_allocate(Thread *thread, size_t size);

// All that the thread has allocated. It is the calling one, or the world is stopped.
uint64_t collector_allocated_bytes(const Thread *thread);

// Makes a full collection, and leaves the world stopped.
void collect_and_stop(Thread *thread);

// Blocks while the count of collections is `count_seen`, and returns the new one.
uint32_t collector_await_collection(Thread *thread, uint32_t count_seen);

typedef struct CollectionRecord {
    HeapUsage before[HEAP_PART_COUNT], after[HEAP_PART_COUNT];
    int64_t began, ended; // By os_monotonic_nanos.
    bool is_explicit;
} CollectionRecord;

// Collections keep this up to date.
typedef struct HeapHistory {
    HeapUsage peak[HEAP_PART_COUNT];
    CollectionRecord last[COLLECTION_KIND_COUNT];
} HeapHistory;

extern HeapHistory heap_history;

static inline void usage_raise_peak(HeapUsage *peak, HeapUsage now)
{
    *peak = (HeapUsage){MAX(peak->used, now.used), MAX(peak->committed, now.committed), now.limit};
}

// Blocks until a collection has left references for the library to enqueue. Call it in a safe region.
void collector_await_pending_references(void);
