// Which bytecode each stretch of machine code comes from. Origins are noted as bytes are emitted, and follow
// their fragments to the final offsets.
#include "compiler/backend/generator.h"

void origins_begin_node(Generator *gen, IrRef ref)
{
    const IrGraph *graph = gen->graph;
    const IrNode *node = node_of(gen, ref);
    if (node->op == IR_NOP || node->op == IR_PHI || node->op == IR_JUMP || value_of(gen, ref)->is_constant)
        return;
    Position position = node->state ? graph->positions.items[graph->states.items[node->state].position]
                                    : ir_origin_at(&graph->origins, ref);
    if (position.method != SYMBOL_NONE)
        ir_note_origin(gen->arena, &gen->origins, gen->code.bytes.count, position);
}

void origins_begin_frame_code(Generator *gen)
{
    ir_note_origin(gen->arena, &gen->origins, gen->code.bytes.count,
                   (Position){SYMBOL_NONE, 0, POSITION_NONE});
}

// Code without an origin, such as a return, goes on with whatever lies before it.
void origins_finish(Generator *gen, Label first, uint32_t entry_bci)
{
    IrOrigins *placed = &gen->graph->code_origins;
    ir_note_origin(gen->arena, placed, 0,
                   (Position){SYMBOL_ROOT, entry_bci == BCI_METHOD_ENTRY ? 0 : entry_bci, POSITION_NONE});
    for (Label label = first; label; label = code_fragment(&gen->code, label)->next) {
        const Fragment *fragment = code_fragment(&gen->code, label);
        if (fragment->start == fragment->end)
            continue;
        uint32_t index = ir_origins_up_to(&gen->origins, fragment->start);
        for (index -= index > 0;
             index < gen->origins.count && gen->origins.items[index].start < fragment->end; index++) {
            IrOrigin origin = gen->origins.items[index];
            if (origin.position.method != SYMBOL_NONE)
                ir_note_origin(gen->arena, placed,
                               fragment->offset + MAX(origin.start, fragment->start) - fragment->start,
                               origin.position);
        }
    }
}
