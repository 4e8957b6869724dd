// Fusing instructions (interpreter/fusions.h). It waits until a method is warm, so code that runs
// once never pays for it. Every instruction starts the longest run that it can, as any may be jumped to.

#include "classfile/bytecode.h"
#include "interpreter/cells.h"

// The operation that a cell held before it was fused.
static Operation first_part(Operation operation)
{
    static const uint16_t firsts[OPERATION_COUNT] = {
#define X(first, second) [OP_##first##__##second] = OP_##first,
        FUSED_OPERATIONS(X)
#undef X
    };
    while (firsts[operation])
        operation = firsts[operation];
    return operation;
}

// UNDECODED if there is no such operation.
static Operation fusion_of(Operation first, Operation second)
{
    switch (first * OPERATION_COUNT + second) {
#define X(first, second) case OP_##first * OPERATION_COUNT + OP_##second: return OP_##first##__##second;
        FUSED_OPERATIONS(X)
#undef X
    default: return OP_UNDECODED;
    }
}

static void fuse_from(const MethodInfo *info, uint32_t *cells, uint32_t start)
{
    Operation run = first_part(cell_operation(cells + start));
    uint32_t bci = start + bytecode_length(info->code, start);
    for (; bci < info->code_length; bci += bytecode_length(info->code, bci)) {
        run = fusion_of(run, first_part(cell_operation(cells + bci)));
        if (run == OP_UNDECODED)
            return;
        cell_set_operation(cells + start, run);
    }
}

void fuse_instructions(Method *method)
{
    uint32_t *cells = method->cells;
    if (!body_of(cells)->has_unfused)
        return;
    body_of(cells)->has_unfused = false;
    EACH_INSTRUCTION (bci, method)
        if (cell_operation(cells + bci) != OP_UNDECODED)
            fuse_from(method->info, cells, bci);
}

void unfuse_instructions(Method *method)
{
    uint32_t *cells = method->cells;
    EACH_INSTRUCTION (bci, method)
        cell_set_operation(cells + bci, first_part(cell_operation(cells + bci)));
    body_of(cells)->has_unfused = true;
}
