// References from outside the heap.
#pragma once

#include "heap/object.h"

// What the collector hands to those who know where roots are. Embed it to carry state.
typedef struct RefVisitor {
    // Updates `count` adjacent roots, any of which may be null. A weak root whose object died is cleared.
    void (*visit)(struct RefVisitor *self, Ref *roots, size_t count);
} RefVisitor;

static inline void visit_root(RefVisitor *visitor, Ref *root)
{
    if (*root)
        visitor->visit(visitor, root, 1);
}

// The roots of classes that are unloaded together: mirrors, resolved constants and the loader.
//
// A young collection treats every set as strong. A full collection follows a set only if it
// is permanent or some live object owns it (see Layout), and otherwise declares it dead.
typedef struct RootSet {
    struct RootSet *next;
    struct RootChunk *chunks;
    _Atomic bool reached;
    bool permanent;
    bool dead; // Its roots are stale. Its creator must now call root_set_release.
} RootSet;

// The set must lie in low memory. These are thread-safe, but must not run during a collection.
void root_set_register(RootSet *set, bool permanent);
void root_set_release(RootSet *set);

// Returns a new root in low memory, which lives as long as the set.
Handle root_set_add(RootSet *set, Ref value);
