// Copying an iteration of a loop, and mending the uses after the loop, which copies can now reach.
#pragma once

#include "base/map.h"
#include "compiler/passes/cursor.h"

typedef struct Copy {
    Flow *flow;
    const Loop *loop;
    Map values, states, blocks; // From the original to its copy.
} Copy;

Copy *copy_create(Flow *flow, const Loop *loop);

// Whatever has no copy stands for itself.
IrRef copy_value(const Copy *copy, IrRef original);
IrStateId copy_state(Copy *copy, IrStateId original);
void copy_set(Copy *copy, IrRef original, IrRef value);

// Leaves out a poll, a check that is known to pass, or an exit that is known not to be taken.
void copy_omit(Copy *copy, IrRef node);

// Gives the header's phis the values that they have on entry, or after the iteration `before`.
void copy_start(Copy *copy, const Copy *before);

// Copies the first `count` blocks of the loop after `at`, without the header's phis, and scales their
// frequencies. Returns the open block that stands for the way on: to the next iteration, or else to the
// one block that follows in the loop.
Cursor copy_blocks(Copy *copy, Cursor at, uint32_t count, float scale);

// The same for all that can follow `first` in an iteration of an innermost loop. Its phis must have been set.
Cursor copy_rest(Copy *copy, Cursor at, IrBlockId first);

// The state of a header's poll, as it is on the edge from one predecessor.
IrStateId copy_poll_state(Flow *flow, IrRef poll, uint32_t predecessor);

// After all copying: merges values with their copies wherever they are used outside their loop.
void copies_merge(Flow *flow);
