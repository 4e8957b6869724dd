// Collections as the runtime sees them: stop the world, show the heap every root, clean up.
//
// Strong roots:  threads_visit_roots, global_handles_visit, monitors_visit_roots, frames_visit_pinned,
//                the RootSets
// Weak roots:    global_handles_visit, strings_visit_weak_roots, code_visit_weak_roots
// Before:        monitors_deflate_idle, frames_pin_running_code
// After:         hooks.collection_ended, then spaces_unload_dead if the collection was full
#pragma once

#include "runtime/runtime.h"

// Reserves the heap as the options say. Called before the first thread attaches.
void collector_init(void);

void collect_full(Thread *thread);

// Before a thread detaches.
void collector_retire_buffer(Thread *thread);

// The slow path of allocation: zeroed memory, after as many collections as it takes. Returns 0, and
// throws nothing, if the heap is exhausted.
Ref collector_allocate(Thread *thread, size_t size);

// Blocks until a collection has left references for the library to enqueue. Call it in a safe region.
void collector_await_pending_references(void);
