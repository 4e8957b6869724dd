// Removal of phis that merge one value with themselves.
//
// The front end must give a loop its phis before it has seen the body, so it makes one for every
// local that the body's bytecode assigns, also on paths that then fold away. Removing one phi can
// make another trivial; a round takes them in order of making, so it is rare to need a third.
#include "compiler/passes/passes.h"

static IrRef resolve(const IrRef *replacements, IrRef ref)
{
    while (replacements[ref])
        ref = replacements[ref];
    return ref;
}

// The one value that a phi merges, or none.
static IrRef only_input(const IrGraph *graph, const IrRef *replacements, IrRef phi)
{
    const IrNode *node = ir_node(graph, phi);
    IrRef only = IR_NONE;
    for (uint32_t i = 0; i < node->operand_count; i++) {
        IrRef input = resolve(replacements, ir_operand(graph, node, i));
        if (input == phi || input == only)
            continue;
        if (only)
            return IR_NONE;
        only = input;
    }
    return only;
}

static bool replace_trivial_phis(IrGraph *graph, IrRef *replacements)
{
    bool changed = false;
    for (IrBlockId block = IR_ENTRY_BLOCK; block < graph->blocks.count; block++) {
        IR_EACH_NODE (graph, ref, block) {
            IrNode *node = ir_node(graph, ref);
            if (node->op != IR_PHI && node->op != IR_NOP)
                break;
            if (node->op == IR_PHI && (replacements[ref] = only_input(graph, replacements, ref))) {
                ir_erase(node);
                changed = true;
            }
        }
    }
    return changed;
}

void pass_simplify_phis(Compilation *compilation)
{
    if (!compilation->has_loops)
        return;
    IrGraph *graph = &compilation->graph;
    IrRef *replacements = ARENA_ARRAY(compilation->arena, IrRef, graph->nodes.count);
    if (!replace_trivial_phis(graph, replacements))
        return;
    while (replace_trivial_phis(graph, replacements))
        continue;

    VECTOR_EACH (operand, graph->operands)
        *operand = resolve(replacements, *operand);
    VECTOR_EACH (entry, graph->state_values)
        entry->value = resolve(replacements, entry->value);
}
