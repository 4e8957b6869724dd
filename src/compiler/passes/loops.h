// The steps of the loop pass. Each treats one regular loop, and returns whether it changed the graph.
#pragma once

#include "compiler/passes/flow.h"

// These copy code, as passes/copy.h describes.
bool loop_unroll_fully(Flow *flow, Loop *loop);
bool loop_test_on_entry(Flow *flow, Loop *loop);
bool loop_unswitch_or_peel(Flow *flow, Loop *loop);
bool loop_vectorize_or_unroll(Flow *flow, Loop *loop);

// These leave the blocks as they are.
bool loop_hoist(Flow *flow, Loop *loop);
bool loop_guard(Flow *flow, Loop *loop);
