// From bytecode to optimized SSA in one pass. builder.h explains how.
#pragma once

#include "compiler/compilation.h"

// Fills the compilation's graph, which is empty, or sets its failure.
void frontend_build_graph(Compilation *compilation);
