#include "compiler/passes/strides.h"

#include "compiler/passes/loops.h"

enum { DEPTH_LIMIT = 5 };

#define DIVISION_TRIPS 12.0f // Fewer iterations do not repay a division.

// Of a header's phi that goes up or down by an invariant, or none.
static IrRef find_increment(const Flow *flow, const Loop *loop, IrRef phi, bool *subtracts)
{
    const IrNode *node = flow_node(flow, phi);
    if (node->op != IR_PHI || node->block != loop->header || node->kind != KIND_INT)
        return IR_NONE;
    IrRef next = flow_operand(flow, phi, FROM_LATCH);
    *subtracts = flow_node(flow, next)->op == IR_SUB;
    for (uint32_t i = 0; i < (*subtracts ? 1u : flow_node(flow, next)->op == IR_ADD ? 2u : 0u); i++) {
        if (flow_operand(flow, next, i) == phi && loop_is_invariant(flow, loop, flow_operand(flow, next, !i)))
            return flow_operand(flow, next, !i);
    }
    return IR_NONE;
}

static bool follow(const Evolution *evolution, Cursor at, IrRef value, Stride *stride, uint32_t depth)
{
    const Flow *flow = at.flow;
    const Loop *loop = evolution->loop;
    if (loop_is_invariant(flow, loop, value)) {
        *stride = (Stride){value, cursor_constant(at, KIND_INT, 0)};
        return true;
    }
    bool subtracts;
    const Induction *induction =
        flow_node(flow, value)->kind == KIND_INT ? evolution_induction(evolution, value) : NULL;
    IrRef increment = induction ? cursor_constant(at, KIND_INT, induction->step)
                                : find_increment(flow, loop, value, &subtracts);
    if (increment) {
        *stride = (Stride){flow_operand(flow, value, FROM_PREHEADER),
                           !induction && subtracts ? cursor_with(at, IR_MUL, increment, -1) : increment};
        return true;
    }

    IrOp op = flow_node(flow, value)->op;
    if (depth == DEPTH_LIMIT || (op != IR_ADD && op != IR_SUB && op != IR_MUL && op != IR_SHL))
        return false;
    IrRef left = flow_operand(flow, value, 0), right = flow_operand(flow, value, 1);
    bool swaps = op == IR_MUL && loop_is_invariant(flow, loop, left), scales = op == IR_MUL || op == IR_SHL;
    Stride a, b;
    if ((scales && !swaps && !loop_is_invariant(flow, loop, right)) ||
        !follow(evolution, at, swaps ? right : left, &a, depth + 1) ||
        !follow(evolution, at, swaps ? left : right, &b, depth + 1))
        return false;
    stride->start = cursor_binary(at, op, a.start, b.start);
    stride->step = cursor_binary(at, op, a.step, scales ? b.start : b.step);
    return true;
}

bool stride_emit(const Evolution *evolution, Cursor at, IrRef value, Stride *stride)
{
    return follow(evolution, at, value, stride, 0);
}

// Gives `for (i = a; i < b; i += c)` a counter that steps by one, and makes the exit test that.
bool loop_count_iterations(Flow *flow, Loop *loop)
{
    uint32_t stay;
    IrRef exit = ir_block(flow->graph, loop->header)->last;
    if (!loop->is_innermost || loop->may_collect || !loop_exits_at(flow, loop, loop->header, &stay))
        return false;
    bool subtracts;
    IrRef phi = flow_operand(flow, exit, 0), limit = flow_operand(flow, exit, 1),
          increment = find_increment(flow, loop, phi, &subtracts);
    Condition condition =
        stay ? condition_negate(flow_node(flow, exit)->detail) : flow_node(flow, exit)->detail;
    bool approaches = increment && (subtracts ? condition == IF_GT || condition == IF_GE
                                              : condition == IF_LT || condition == IF_LE);
    if (!approaches || flow_node(flow, increment)->op == IR_CONSTANT ||
        !loop_is_invariant(flow, loop, limit) || loop_usual_trips(flow, loop) < DIVISION_TRIPS ||
        loop_guess_obstacle(flow, loop, TRAP_BOLD_GUESS))
        return false;

    Cursor at = cursor_before_loop(flow, loop);
    IrRef step = cursor_convert(at, increment, KIND_LONG), end = cursor_convert(at, limit, KIND_LONG),
          start = cursor_convert(at, flow_operand(flow, phi, FROM_PREHEADER), KIND_LONG);
    IrRef beyond = cursor_binary(at, subtracts ? IR_SUB : IR_ADD, end, step),
          zero = cursor_constant(at, KIND_LONG, 0);
    cursor_guard(at, loop, (Relation){step, zero, IF_GT}, TRAP_BOLD_GUESS);
    cursor_guard(
        at, loop,
        (Relation){beyond, cursor_convert(at, cursor_convert(at, beyond, KIND_INT), KIND_LONG), IF_EQ},
        TRAP_BOLD_GUESS);
    IrRef distance = cursor_binary(at, IR_SUB, subtracts ? start : beyond, subtracts ? beyond : start);
    IrRef count =
        cursor_binary(at, IR_DIV, cursor_with(at, IR_SUB, distance, !condition_holds(condition, 0, 0)), step);
    cursor_enter_loop(at, loop);

    IrRef counter =
        cursor_add((Cursor){flow, loop->header}, (IrNode){.op = IR_PHI, .kind = KIND_LONG}, OPERANDS(zero));
    Cursor latch = {flow, loop->latch};
    ir_erase(flow_node(flow, ir_block(flow->graph, loop->latch)->last));
    flow_add_phi_operand(flow->graph, counter, cursor_with(latch, IR_ADD, counter, 1));
    cursor_add(latch, (IrNode){.op = IR_JUMP}, NO_OPERANDS);
    IrNode *test = flow_node(flow, exit);
    test->detail = stay ? IF_GE : IF_LT;
    ir_operands(flow->graph, test)[0] = counter;
    ir_operands(flow->graph, test)[1] = count;
    return true;
}
