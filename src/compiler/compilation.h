// What the passes of one compilation share.
#pragma once

#include "compiler/compiler.h"
#include "compiler/ir/ir.h"
#include "compiler/query.h"

typedef struct Compilation {
    const CompileRequest *request;
    Arena *arena;
    Oracle *oracle;
    IrGraph graph;
    VECTOR(struct Remark) remarks;
    uint32_t printed_remarks;
    bool wants_remarks;
    bool has_loops;
    uint32_t bytecode_size; // Of the method and of all that was inlined.
    const char *failure;    // Why the compiler gives up, or NULL.
} Compilation;

static inline bool is_full_effort(const Compilation *compilation)
{
    return compilation->request->effort == EFFORT_FULL;
}

static inline bool is_enabled(const Compilation *compilation, Optimization pass)
{
    return !(compilation->request->disabled >> pass & 1);
}
