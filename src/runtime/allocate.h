// Making objects. These collect when they must, and throw OutOfMemoryError.
#pragma once

#include "runtime/class.h"

Ref allocate_instance(Thread *thread, Class *class);                    // Does not initialize the class.
Ref allocate_array(Thread *thread, Class *array_class, int32_t length); // Throws if the length is negative.
Ref allocate_multi_array(Thread *thread, Class *array_class, const int32_t *lengths, int count);

// A small instance or array that the program believes it has already. Never throws: if the heap is exhausted,
// it uses the room that is kept back then.
Ref allocate_from_reserve(Thread *thread, Class *class, int32_t length);

// An instance of java.lang.Class, `size` bytes long with its static fields.
Ref allocate_mirror(Thread *thread, uint32_t size, uint32_t static_ref_count);

Ref object_clone(Thread *thread, Ref object);

// The common case of that, with no safepoint. Returns 0 for any other.
Ref object_try_clone(Thread *thread, Ref object);

// For Object's constructor, if the class has a finalizer.
void object_register_finalizer(Thread *thread, Ref object);

// Assigns it on first use. No safepoint.
int32_t object_identity_hash(Thread *thread, Ref object);

// Seeds a new thread's hashes from its creator's, so that they do not depend on when other threads started.
void identity_hashes_inherit(Thread *created, Thread *creator);

// Makes the OutOfMemoryErrors for when there is no room for one. Called once, during boot.
bool allocation_reserve_errors(Thread *thread);
