// Dormant classes: those of java.base that were parsed, laid out and resolved before the program asked.
//
// Nothing but the boot loader's search can find one, and it has no part in the heap or in the class
// hierarchy. It wakes at the moment when it would have been loaded, so programs and the compiler see no
// difference.
#pragma once

#include "runtime/class.h"

// Whether another run could have this class dormant. Its bytes are then those of the JDK's image.
bool dormant_can_be(const Class *class);

// A quick upper bound on the loaded classes that could be dormant in another run, and were not in this one.
uint32_t dormant_count_candidates(void);

// These two make them, before any class has loaded. Between them the classes can be resolved against each
// other with a NULL thread. A class's supertypes come before it.
void dormant_define(const Name *name);
void dormant_put_to_sleep(void);

// The class of this name that was made so, awake or not; or NULL.
Class *dormant_find(const Name *name);

// Loads it, unless another thread has. Returns NULL only if it threw.
Class *dormant_wake(Thread *thread, Class *class);

// Of any class that its loader has just recorded: whether the caller is to announce it. Several threads may
// be waking one class, and only the first is told so.
bool dormant_claim(Class *class);

// For agents, which must see each class as it loads, and change all code. Afterwards none is dormant: those
// that were will load as any other. `forget` is called, with the world stopped, for the methods that may name
// them.
bool dormant_discard(Thread *thread, void (*forget)(Method *method));

void dormant_for_each(void (*visit)(Class *class, void *context), void *context); // Those still asleep.

typedef struct DormantCounts {
    uint32_t all, woken;
} DormantCounts;

DormantCounts dormant_counts(void);
