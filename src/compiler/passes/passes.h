// The passes over a whole graph. None changes its blocks or edges. A pass removes a node by making
// it a NOP, which the removal of dead code then unlinks.
#pragma once

#include "compiler/compilation.h"

void pass_simplify_phis(Compilation *compilation);
void pass_remove_range_checks(Compilation *compilation);
void pass_remove_dead_code(Compilation *compilation);
