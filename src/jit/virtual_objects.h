// Making the objects that a compiled frame has kept off the heap, when it deoptimizes.
//
// First all that the frame holds is read, and the interpreted frames are built with null in the objects'
// places. Only then is anything allocated, so the collector never meets a frame that is half gone.
#pragma once

#include "base/vector.h"
#include "runtime/frame.h"

// A zeroed one has no objects.
typedef struct VirtualObjects {
    Arena arena;
    HandleScope handles;
    VECTOR(struct VirtualObject) objects;
    VECTOR(struct VirtualField) fields;
    VECTOR(struct VirtualUse) uses;
} VirtualObjects;

// Reads them from the start of a site's state, and advances the cursor. No safepoint.
void virtual_objects_read(VirtualObjects *self, Thread *thread, const struct Code *code,
                          const CompiledExit *exit, const uint8_t **cursor);
void virtual_objects_add_use(VirtualObjects *self, uint32_t name, Slot *slot);

// Allocates, fills and locks them, writes them to their uses, and frees `self`. Leaves a pending exception as
// it is.
void virtual_objects_make(VirtualObjects *self, Thread *thread);
