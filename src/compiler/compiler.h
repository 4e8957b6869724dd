// The compiler's one entry point.
#pragma once

#include "base/arena.h"
#include "base/optimization.h"
#include "classfile/classfile.h"
#include "code/unit.h"
#include "compiler/machine.h"

#include <stdio.h>

typedef struct CompileRequest {
    struct Oracle *oracle; // Answers all questions about the VM; see compiler/query.h.
    Machine machine;
    uint32_t entry_bci;
    Effort effort;
    unsigned disabled;    // A bit for each Optimization.
    bool prune_unreached; // Code that the interpreter has never run may become a trap.
    bool check;           // Verifies the IR after each pass, and the register allocation.
    bool stress_deopt;    // Adds checks, between bytecodes, that fail from time to time.
    bool wants_notes;     // Even at the quick effort, and with the most routine remarks.
    FILE *ir_output;      // Or NULL, as for the next.
    const char *no_inline_pattern;
} CompileRequest;

// Returns NULL, or the reason why it gave up. The unit's memory is the arena's.
const char *compile_method(Arena *arena, const CompileRequest *request, Unit *unit);
