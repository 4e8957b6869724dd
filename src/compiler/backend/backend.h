// From IR to machine code: block order, register allocation, instruction selection, site tables.
#pragma once

#include "compiler/ir/ir.h"
#include "compiler/machine.h"

// Fills in the unit's code, frame size, sites and relocations, in the graph's arena.
//
// The graph is in SSA form with no dead nodes in its blocks. It may have irreducible loops,
// critical edges, and blocks that the entry does not reach, if those are no predecessors of any
// that it does. The back end may change it. Returns NULL, or the reason why it gave up.
const char *backend_compile(IrGraph *graph, const Machine *machine, bool check, Unit *unit);
