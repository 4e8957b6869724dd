// What makes a class the same from one run to the next.
//
// A class's identity is a digest of its bytes and of its supertypes' identities, so classes of one identity
// have one shape: layout, method table and code. They need not be one class, nor resolve a name alike.
#pragma once

#include "runtime/class.h"

// Sets the identity of a draft whose supertypes, or whose element class, are known.
void identity_compute(Class *draft);

// Gives the class its ordinal, and lets identity_find see it.
void identity_register(Class *class);

// Tells a class from the others of its loader. Zero stands for none.
typedef struct ClassKey {
    uint64_t identity; // The low half.
    uint32_t ordinal;
} ClassKey;

// A loaded class with this key, or NULL. If several loaders have one, that of `near` or else the newest.
// Reaches no safepoint, and nothing keeps the class loaded past one.
Class *identity_find(ClassKey key, const Loader *near);

// The world is stopped, and the classes of the dead spaces are about to be freed.
void identities_forget_dead(void);
