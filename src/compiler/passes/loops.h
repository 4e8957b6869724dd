// The steps of the loop pass. Each treats one regular loop, and returns whether it changed the graph.
#pragma once

#include "compiler/passes/flow.h"

// These copy code, as passes/copy.h describes.
bool loop_unroll_fully(Flow *flow, Loop *loop);
bool loop_split_off_rare_paths(Flow *flow, Loop *loop);
bool loop_test_on_entry(Flow *flow, Loop *loop);
bool loop_unswitch_or_peel(Flow *flow, Loop *loop);
bool loop_vectorize_or_unroll(Flow *flow, Loop *loop);

// These leave the blocks as they are.
bool loop_hoist(Flow *flow, Loop *loop);
bool loop_forward_stores(Flow *flow, Loop *loop);
bool loop_count_iterations(Flow *flow, Loop *loop);
bool loop_guard(Flow *flow, Loop *loop);

// Whether two loads or stores are sure to be of one field or element.
bool accesses_coincide(const Flow *flow, IrRef a, IrRef b);

// Replaces the loads in an innermost loop that coincide with `initial`, a load before it. No other store may
// alias them.
void loop_promote(Flow *flow, const Loop *loop, IrRef initial);
