// The passes over a whole graph. A pass removes a node by making it a NOP, which the removal of dead code
// then unlinks.
#pragma once

#include "compiler/compilation.h"

void pass_flatten_diamonds(Compilation *compilation);
void pass_simplify_phis(Compilation *compilation);
void pass_remove_range_checks(Compilation *compilation);
void pass_optimize_loops(Compilation *compilation);
void pass_number_values(Compilation *compilation);
void pass_hold_constants(Compilation *compilation);
void pass_remove_dead_code(Compilation *compilation);
