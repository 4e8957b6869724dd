// Ints that change by an invariant in each iteration, such as the index of a matrix's column.
#pragma once

#include "compiler/passes/evolution.h"

// Values before the loop. They wrap as the program's do.
typedef struct Stride {
    IrRef start, step;
} Stride;

// Returns false if the value is no such int.
bool stride_emit(const Evolution *evolution, Cursor at, IrRef value, Stride *stride);
