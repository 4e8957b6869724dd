// The parts of the collector, as heap.c drives them.
#pragma once

#include "heap/areas.h"

// young.c: empties eden into the other survivor area and old.
void young_collect(const HeapRoots *roots);

// mark.c, then compact.c: a full collection, which leaves every live object in old.
// Unless `tightly`, a little garbage may stay where removing it would move much.
void mark_live_objects(const HeapRoots *roots, bool clear_soft);
void compact_live_objects(const HeapRoots *roots, bool tightly);

// Of the collection that has just ended.
typedef struct Outcome {
    int64_t pause_nanos;  // Both include the wait for threads to stop. The second counts the rest in the CPU
    int64_t cost_nanos;   // time of the thread that led it, which other processes do not inflate.
    int64_t period_nanos; // Since the last one of its kind ended.
    size_t old_bytes_before, survivor_bytes_before;
    size_t request; // The size of an object about to be allocated.
} Outcome;

// sizing.c: sets the limits of the areas.
void sizing_initialize(void);
void sizing_after_young(const Outcome *outcome);
void sizing_after_full(const Outcome *outcome);

// Whether so little would be free after the request that the program would do nothing but collect.
bool sizing_is_exhausted(size_t request);

// check.c: aborts unless the heap is sound.
void heap_check(const HeapRoots *roots);

// roots.c
void root_set_visit(RootSet *set, RefVisitor *visitor);
void root_sets_visit(RefVisitor *visitor); // All that are not dead.

// At the beginning only the permanent ones count as reached, and are visited. At the end the unreached are
// dead.
void root_sets_begin_marking(RefVisitor *visitor);
void root_sets_end_marking(void);
