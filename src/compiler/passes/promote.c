// Keeping a field or an element that a loop reads and writes in a variable. The stores stay, so memory is
// right at each exit and each check; but no load waits for them, and the variable may turn out to count or to
// sum.
#include "base/map.h"
#include "compiler/passes/evolution.h"
#include "compiler/passes/loops.h"

enum { FORWARDING_SIZE_LIMIT = 100 };

bool accesses_coincide(const Flow *flow, IrRef a, IrRef b)
{
    const IrNode *x = flow_node(flow, a), *y = flow_node(flow, b);
    bool is_field = x->op == IR_LOAD || x->op == IR_STORE;
    if (is_field ? y->op != IR_LOAD && y->op != IR_STORE
                 : y->op != IR_LOAD_ELEMENT && y->op != IR_STORE_ELEMENT)
        return false;
    return x->detail == y->detail && x->immediate == y->immediate && !((x->flags | y->flags) & IR_UNTYPED) &&
           flow_operand(flow, a, 0) == flow_operand(flow, b, 0) &&
           (is_field || flow_operand(flow, a, 1) == flow_operand(flow, b, 1));
}

// A select that value numbering will fold stands in for it, so that its uses need not be found.
static void replace_load(Flow *flow, IrRef load, IrRef value)
{
    IrRef zero = ir_add_constant(flow->graph, KIND_INT, 0);
    IrRef stand_in =
        ir_add_node(flow->graph, (IrNode){.operand_count = 4}, (IrRef[]){zero, zero, value, value});
    IrNode *node = flow_node(flow, load);
    *node = (IrNode){.op = IR_SELECT,
                     .kind = node->kind,
                     .detail = IF_EQ,
                     .operand_count = 4,
                     .operands = flow_node(flow, stand_in)->operands,
                     .next = node->next,
                     .block = node->block};
}

// Or none, unless each predecessor has a value.
static IrRef merge_values(Flow *flow, const Map *at_end, IrBlockId id)
{
    const IrBlock *block = ir_block(flow->graph, id);
    IrRef *inputs = ARENA_ARRAY(flow->arena, IrRef, block->predecessors.count);
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        inputs[i] = (IrRef)(uintptr_t)map_get(at_end, block->predecessors.items[i]);
        if (!inputs[i])
            return IR_NONE;
    }
    return cursor_phi((Cursor){flow, id}, inputs, block->predecessors.count);
}

void loop_promote(Flow *flow, const Loop *loop, IrRef initial)
{
    Map at_end = {.arena = flow->arena};
    IrRef phi = cursor_add((Cursor){flow, loop->header},
                           (IrNode){.op = IR_PHI, .kind = flow_node(flow, initial)->kind}, OPERANDS(initial));
    VECTOR_EACH (id, loop->blocks) {
        IrRef value = *id == loop->header ? phi : merge_values(flow, &at_end, *id);
        IR_EACH_NODE (flow->graph, ref, *id) {
            if (!accesses_coincide(flow, initial, ref))
                continue;
            if (ir_has(flow_node(flow, ref), OP_READS))
                replace_load(flow, ref, value);
            else
                value = flow_operand(flow, ref, flow_node(flow, ref)->operand_count - 1u);
        }
        map_put(&at_end, *id, (void *)(uintptr_t)value);
    }
    flow_add_phi_operand(flow->graph, phi, (IrRef)(uintptr_t)map_get(&at_end, loop->latch));
}

// ---- The element before ----

static bool is_harmless(const IrNode *node, const IrNode *load)
{
    if (node->op == IR_STORE || node->op == IR_STORE_ELEMENT)
        return !(node->flags & IR_UNTYPED) &&
               (node->op == IR_STORE || type_size_log2(node->detail) != type_size_log2(load->detail));
    return !ir_has(node, OP_EFFECT) || node->op == IR_KEEP_ALIVE || node->op == IR_POLL || ir_is_check(node);
}

// What the iteration leaves in the element that the load reads next, if it writes nothing else of that size.
static IrRef find_next_value(const Evolution *evolution, IrRef load, Affine index)
{
    Flow *flow = evolution->flow;
    const Loop *loop = evolution->loop;
    Map at_end = {.arena = flow->arena};
    VECTOR_EACH (id, loop->blocks) {
        IrRef value = *id == loop->header ? IR_NONE : merge_values(flow, &at_end, *id);
        IR_EACH_NODE (flow->graph, ref, *id) {
            const IrNode *node = flow_node(flow, ref);
            if (is_harmless(node, flow_node(flow, load)))
                continue;
            if (node->op != IR_STORE_ELEMENT || node->flags & IR_UNTYPED ||
                node->detail != flow_node(flow, load)->detail ||
                flow_operand(flow, ref, 0) != flow_operand(flow, load, 0))
                return IR_NONE;
            Affine distance = affine_add(evolution_of(evolution, flow_operand(flow, ref, 1)), -1, index);
            if (!affine_is_constant(distance) || distance.constant != index.step)
                return IR_NONE;
            value = flow_operand(flow, ref, 2);
        }
        if (value)
            map_put(&at_end, *id, (void *)(uintptr_t)value);
    }
    return (IrRef)(uintptr_t)map_get(&at_end, loop->latch);
}

static bool forward_to(const Evolution *evolution, IrRef load)
{
    Flow *flow = evolution->flow;
    Loop *loop = evolution->loop;
    IrNode node = *flow_node(flow, load);
    if (node.op != IR_LOAD_ELEMENT || node.flags & IR_UNTYPED || type_size_log2(node.detail) < 2 ||
        !loop_is_invariant(flow, loop, flow_operand(flow, load, 0)))
        return false;
    Affine index = evolution_of(evolution, flow_operand(flow, load, 1));
    if (!index.is_valid || !index.step || margin_fails(flow->graph, index))
        return false;
    IrRef array = flow_operand(flow, load, 0), next = find_next_value(evolution, load, index);
    if (!next)
        return false;

    Cursor at = cursor_before_loop(flow, loop);
    IrRef first = cursor_convert(at, affine_emit(at, index), KIND_INT);
    cursor_guard(at, loop, (Relation){array, cursor_constant(at, KIND_REF, 0), IF_NE}, TRAP_BOLD_GUESS);
    cursor_guard(at, loop, (Relation){first, cursor_length(at, array), IF_BELOW}, TRAP_BOLD_GUESS);
    IrRef initial = cursor_add(at, node, OPERANDS(array, first));
    cursor_enter_loop(at, loop);
    replace_load(flow, load,
                 cursor_add((Cursor){flow, loop->header}, (IrNode){.op = IR_PHI, .kind = node.kind},
                            OPERANDS(initial, next)));
    LOOP_REMARK(flow, loop, PASS_LOAD, true, "an element that the iteration before wrote is not read again");
    return true;
}

// With no test of a reference in the loop, what is an array inside is one, or null, before it.
static bool tests_references(const Flow *flow, const Loop *loop)
{
    VECTOR_EACH (id, loop->blocks) {
        IR_EACH_NODE (flow->graph, ref, *id) {
            const IrNode *node = flow_node(flow, ref);
            bool is_test = node->op == IR_CHECK || node->op == IR_BRANCH || node->op == IR_CHECK_CAST;
            if (is_test && loop_is_invariant(flow, loop, flow_operand(flow, ref, 0)) &&
                loop_is_invariant(flow, loop, flow_operand(flow, ref, 1)))
                return true;
            if (node->op == IR_CLASS_OF || node->op == IR_IS_INSTANCE || node->op == IR_IS_SUBTYPE ||
                node->op == IR_CHECK_STORE)
                return true;
        }
    }
    return false;
}

bool loop_forward_stores(Flow *flow, Loop *loop)
{
    if (!loop->is_innermost || loop->may_collect || loop->size > FORWARDING_SIZE_LIMIT ||
        tests_references(flow, loop) || loop_guess_obstacle(flow, loop, TRAP_BOLD_GUESS))
        return false;
    Evolution evolution;
    evolution_analyze(&evolution, flow, loop);
    bool changed = false;
    VECTOR_EACH (id, loop->blocks) {
        IR_EACH_NODE (flow->graph, ref, *id)
            changed |= forward_to(&evolution, ref);
    }
    return changed;
}
