// Unrolling: a stage whose body is the loop's, several times over, without its limits and its poll.
//
// Its accesses are widened: each array is decoded once, with the invariant part of its index added, and
// the stage's own counter is the only index. Induction variables remain only where their values are used.
#include "compiler/passes/loops.h"
#include "compiler/passes/stages.h"
#include "heap/object.h"

// In nodes. A larger body gains too little from losing its poll.
enum { UNROLLED_SIZE = 96, BODY_SIZE_LIMIT = 96, UNROLL_LIMIT = 4 };

// A back end that sums an address and an index by itself forgets the sum at a merge.
static bool has_merges(const Flow *flow, const Loop *loop)
{
    bool found = false;
    VECTOR_EACH (id, loop->blocks)
        found |= *id != loop->header && ir_block(flow->graph, *id)->predecessors.count > 1;
    return found;
}

// Returns whether it could.
static bool widen_access(Stage *stage, const Copy *copy, IrRef original, int64_t ahead)
{
    Flow *flow = copy->flow;
    IrNode node = *flow_node(flow, original);
    if (node.op != IR_LOAD_ELEMENT && node.op != IR_STORE_ELEMENT)
        return false;
    IrRef array = flow_operand(flow, original, 0), access = copy_value(copy, original);
    if (!loop_is_invariant(flow, copy->loop, array) || flow_node(flow, array)->kind != KIND_REF)
        return false;

    IrRef index = flow_operand(flow, original, 1);
    Sequence elements = {.object = array,
                         .index = evolution_of(&stage->stages->evolution, index),
                         .type = node.detail,
                         .is_exact = stages_is_exact(stage->stages, index)};
    Element element = {.index = flow_operand(flow, access, 1), .offset = ARRAY_ELEMENTS_OFFSET};
    if (!elements.index.is_valid || !elements.index.step ||
        !(elements.is_exact || loop_always_runs(flow, copy->loop, node.block))) {
        element.address =
            cursor_add(stage->setup, (IrNode){.op = IR_ADDRESS, .kind = KIND_LONG}, OPERANDS(array));
        if (!machine_adds_index_and_offset) {
            element.address = cursor_with(stage->setup, IR_ADD, element.address, element.offset);
            element.offset = 0;
        }
    } else if (!machine_adds_index_and_offset && has_merges(flow, copy->loop)) {
        element = stage_pointer(stage, &elements, stages_first_element(stage->setup, &elements), ahead);
    } else {
        element = stage_element(stage, &elements, ahead);
    }
    ir_operands(flow->graph, flow_node(flow, access))[0] = element.address;
    ir_operands(flow->graph, flow_node(flow, access))[1] = element.index;
    flow_node(flow, access)->immediate = element.offset;
    return true;
}

// An inner loop that has never repeated leaves its poll behind. No address may live across one.
static void omit_polls(Copy *copy)
{
    VECTOR_EACH (id, copy->loop->blocks) {
        IR_EACH_NODE (copy->flow->graph, ref, *id) {
            if (flow_node(copy->flow, ref)->op == IR_POLL)
                copy_omit(copy, ref);
        }
    }
}

// `values` are those of the carried phis. Returns the number of accesses that it widened.
static uint32_t add_iteration(Stage *stage, IrRef *values, int64_t ahead)
{
    const Stages *stages = stage->stages;
    Flow *flow = stages->flow;
    const Loop *loop = stages->loop;
    Copy *copy = copy_create(flow, loop);
    VECTOR_EACH (induction, stages->evolution.inductions)
        copy_set(copy, induction->phi, stages_induction(stages, stage->at, induction, stage->done, ahead));
    for (uint32_t i = 0; i < stages->carried.count; i++)
        copy_set(copy, stages->carried.items[i], values[i]);
    omit_polls(copy);
    VECTOR_EACH (limit, stages->limits)
        copy_omit(copy, *limit);

    Cursor start = cursor_new_block(flow, loop, flow_frequency(flow, stage->head));
    Cursor end = copy_blocks(copy, start, loop->blocks.count,
                             flow_frequency(flow, stage->head) / flow_frequency(flow, loop->header));
    uint32_t widened = 0;
    for (uint32_t i = 0; is_enabled(flow->compilation, PASS_WIDEN) && i < loop->blocks.count; i++) {
        IR_EACH_NODE (flow->graph, ref, loop->blocks.items[i])
            widened += widen_access(stage, copy, ref, ahead);
    }
    cursor_jump(stage->at, start.block);
    stage->at = end;
    for (uint32_t i = 0; i < stages->carried.count; i++)
        values[i] = copy_value(copy, flow_operand(flow, stages->carried.items[i], FROM_LATCH));
    return widened;
}

static uint32_t choose_factor(const Stages *stages)
{
    uint32_t factor = is_enabled(stages->flow->compilation, PASS_UNROLL) ? UNROLL_LIMIT : 1;
    while (factor > 1 && (factor * stages->loop->size > UNROLLED_SIZE ||
                          (float)factor > loop_usual_trips(stages->flow, stages->loop)))
        factor /= 2;
    return factor;
}

// Returns the number of accesses that it widened in each iteration.
static uint32_t add_stage(Stages *stages, uint32_t factor)
{
    Stage stage;
    stage_begin(&stage, stages, STAGE_STRIPS, factor, NULL);
    uint32_t count = stages->carried.count, widened = 0;
    IrRef *phis = ARENA_ARRAY(stages->flow->arena, IrRef, count), *values = stage.values + 1;
    for (uint32_t i = 0; i < count; i++)
        phis[i] = values[i] = stage_phi(&stage, values[i]);
    for (uint32_t i = 0; i < factor; i++)
        widened = add_iteration(&stage, values, i);
    for (uint32_t i = 0; i < count; i++)
        stage_carry(&stage, phis[i], values[i]);
    stage_close_body(&stage, values, count);
    stage_end(&stage);
    return widened;
}

void stages_add_unrolled(Stages *stages)
{
    if (stages->loop->size <= BODY_SIZE_LIMIT)
        add_stage(stages, choose_factor(stages));
}

bool stages_unroll(Stages *stages)
{
    Flow *flow = stages->flow;
    const Loop *loop = stages->loop;
    if (!is_enabled(flow->compilation, PASS_UNROLL) && !is_enabled(flow->compilation, PASS_WIDEN))
        return false;
    if (loop->size > BODY_SIZE_LIMIT) {
        LOOP_REMARK(flow, loop, PASS_UNROLL, false, "its body is too large");
        return false;
    }
    stages_open(stages);
    stages_begin(stages);
    uint32_t factor = choose_factor(stages), widened = add_stage(stages, factor);
    stages_end(stages);

    if (factor > 1)
        LOOP_REMARK(flow, loop, PASS_UNROLL, true, "%u times, with a safepoint every %u iterations", factor,
                    stages->strip_length);
    if (widened)
        LOOP_REMARK(flow, loop, PASS_WIDEN, true,
                    "its array accesses (%u) add a 64-bit index to an address from before the loop", widened);
    return true;
}
