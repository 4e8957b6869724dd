// The stream of remarks: those of each compilation, and one for each deoptimization.
#pragma once

#include "compiler/compiler.h"
#include "runtime/code_heap.h"

// NULL, or set before anything is compiled. Any thread may call it.
extern RemarkListener *remark_listener;

void remark_deoptimization(const Code *code, uint32_t position, TrapReason reason);
