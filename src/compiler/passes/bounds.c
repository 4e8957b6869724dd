// Removal of range checks in loops that count upward.
//
// In `for (int i = 0; i < a.length; i++)` the front end sees that i is less than the length, and
// that i + 1 cannot wrap, but not yet what the back edge brings. This pass finishes the proof by
// induction: a phi is never negative if, on that assumption, none of its operands is.
#include "compiler/passes/passes.h"
#include "compiler/remark.h"

enum { PROOF_STEP_LIMIT = 24 };

typedef struct Proof {
    const IrGraph *graph;
    IrRef assumed[PROOF_STEP_LIMIT];
    uint32_t assumed_count;
    uint32_t steps;
} Proof;

static bool is_never_negative(Proof *proof, IrRef ref)
{
    const IrNode *node = ir_node(proof->graph, ref);
    if (node->op == IR_CONSTANT)
        return node->immediate >= 0;
    for (uint32_t i = 0; i < proof->assumed_count; i++)
        if (proof->assumed[i] == ref)
            return true;

    bool follows_operands = node->op == IR_PHI || (node->op == IR_ADD && (node->flags & IR_NO_WRAP));
    if (!follows_operands || proof->steps++ == PROOF_STEP_LIMIT)
        return false;
    if (node->op == IR_PHI)
        proof->assumed[proof->assumed_count++] = ref;
    for (uint32_t i = node->flags & IR_STARTS_NOT_NEGATIVE ? 1 : 0; i < node->operand_count; i++)
        if (!is_never_negative(proof, ir_operand(proof->graph, node, i)))
            return false;
    return true;
}

void pass_remove_range_checks(Compilation *compilation)
{
    if (!compilation->has_loops || !is_enabled(compilation, PASS_BOUNDS))
        return;
    IrGraph *graph = &compilation->graph;
    VECTOR_EACH (node, graph->nodes) {
        if (!(node->flags & IR_ONLY_IF_NEGATIVE))
            continue;
        Proof proof = {.graph = graph};
        if (!is_never_negative(&proof, ir_operand(graph, node, 0)))
            continue;
        REMARK(compilation, graph->states.items[node->state].position, PASS_BOUNDS, true, "range check",
               "the index counts up to the length");
        ir_erase(node);
    }
}
