// Turns a branch that goes both ways often into conditional moves, if its sides only compute a few cheap
// values and meet again. Both sides then always run, which costs far less than one misprediction.
//
// Inner diamonds come later in the graph and are done first, so a chain of them can collapse.
#include "compiler/passes/flow.h"
#include "compiler/passes/passes.h"

enum { MOST_MOVED_NODES = 4, MOST_SELECTS = 3 };

typedef struct Diamond {
    IrBlockId top, sides[2], bottom;
    uint32_t inputs[2]; // The sides' places among the bottom's predecessors.
} Diamond;

static bool is_integral(const IrNode *node)
{
    return !kind_is_floating(node->kind);
}

static bool is_cheap(const IrNode *node)
{
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_NEG:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHL:
    case IR_SHR:
    case IR_USHR:
    case IR_ROTATE_LEFT:
    case IR_NARROW:
    case IR_SELECT:
    case IR_CONVERT: return is_integral(node);
    default: return false;
    }
}

static bool find_diamond(const IrGraph *graph, IrBlockId top, Diamond *diamond)
{
    const IrBlock *block = ir_block(graph, top);
    if (!block->last || block->is_cold || ir_node(graph, block->last)->op != IR_BRANCH)
        return false;
    *diamond = (Diamond){.top = top};
    for (uint32_t i = 0; i < 2; i++) {
        const IrBlock *side = ir_block(graph, diamond->sides[i] = block->successors.items[i]);
        if (side->predecessors.count != 1 || ir_node(graph, side->last)->op != IR_JUMP ||
            (i && side->successors.items[0] != diamond->bottom))
            return false;
        diamond->bottom = side->successors.items[0];
        diamond->inputs[i] = flow_predecessor_index(graph, diamond->sides[i], diamond->bottom);
    }
    return true;
}

// NULL if there is none.
static const char *find_objection(const IrGraph *graph, const Diamond *diamond)
{
    const IrBlock *top = ir_block(graph, diamond->top);
    uint32_t moved = 0, selects = 0;
    for (uint32_t i = 0; i < 2; i++) {
        if (ir_block(graph, diamond->sides[i])->frequency < UNPREDICTABLE_SHARE * top->frequency)
            return "it mostly goes one way";
        IR_EACH_NODE (graph, ref, diamond->sides[i]) {
            const IrNode *node = ir_node(graph, ref);
            if (node->op == IR_JUMP || node->op == IR_NOP)
                continue;
            if (!is_cheap(node) || !is_integral(ir_node(graph, ir_operand(graph, node, 0))))
                return "a side does more than integer arithmetic";
            moved++;
        }
    }
    FLOW_EACH_PHI (graph, ref, diamond->bottom) {
        const IrNode *phi = ir_node(graph, ref);
        if (ir_operand(graph, phi, diamond->inputs[0]) != ir_operand(graph, phi, diamond->inputs[1]))
            selects += is_integral(phi) ? 1 : MOST_SELECTS + 1;
    }
    if (!is_integral(ir_node(graph, ir_operand(graph, ir_node(graph, top->last), 0))))
        return "it compares floating-point numbers";
    return moved > MOST_MOVED_NODES || selects > MOST_SELECTS ? "its sides do too much" : NULL;
}

// What was proved of a node on its side does not hold above the branch.
static void empty_side(IrGraph *graph, IrBlockId side, IrBlockId top)
{
    IrBlock *block = ir_block(graph, side);
    for (IrRef ref = block->first, next; ref != block->last; ref = next) {
        IrNode *node = ir_node(graph, ref);
        next = node->next;
        node->next = IR_NONE;
        node->flags &= (uint8_t)~IR_NO_WRAP;
        ir_append(graph, top, ref);
    }
    block->first = block->last = IR_NONE;
    block->predecessors.count = block->successors.count = 0;
}

static void flatten(IrGraph *graph, const Diamond *diamond)
{
    IrNode *branch = ir_node(graph, ir_block(graph, diamond->top)->last);
    IrNode select = {.op = IR_SELECT, .detail = branch->detail, .operand_count = 4};
    IrRef operands[4] = {ir_operand(graph, branch, 0), ir_operand(graph, branch, 1)};
    ir_erase(branch);
    empty_side(graph, diamond->sides[0], diamond->top);
    empty_side(graph, diamond->sides[1], diamond->top);

    uint32_t kept = MIN(diamond->inputs[0], diamond->inputs[1]),
             dropped = MAX(diamond->inputs[0], diamond->inputs[1]);
    FLOW_EACH_PHI (graph, phi, diamond->bottom) {
        operands[2] = ir_operand(graph, ir_node(graph, phi), diamond->inputs[0]);
        operands[3] = ir_operand(graph, ir_node(graph, phi), diamond->inputs[1]);
        IrRef value = operands[2];
        if (operands[2] != operands[3]) {
            select.kind = ir_node(graph, phi)->kind;
            ir_append(graph, diamond->top, value = ir_add_node(graph, select, operands));
        }
        ir_operands(graph, ir_node(graph, phi))[kept] = value;
    }
    ir_append(graph, diamond->top, ir_add_node(graph, (IrNode){.op = IR_JUMP}, NULL));
    IrBlock *top = ir_block(graph, diamond->top), *bottom = ir_block(graph, diamond->bottom);
    top->successors.count = 1;
    top->successors.items[0] = diamond->bottom;
    bottom->predecessors.items[kept] = diamond->top;
    flow_remove_predecessor(graph, diamond->bottom, dropped);
}

void pass_flatten_diamonds(Compilation *compilation)
{
    IrGraph *graph = &compilation->graph;
    if (!is_full_effort(compilation) || !is_enabled(compilation, PASS_BRANCH))
        return;
    for (IrBlockId top = graph->blocks.count - 1; top >= IR_ENTRY_BLOCK; top--) {
        Diamond diamond;
        if (!find_diamond(graph, top, &diamond))
            continue;
        const char *objection = find_objection(graph, &diamond);
        REMARK(compilation, (uint32_t)ir_node(graph, ir_block(graph, top)->last)->immediate, PASS_BRANCH,
               !objection, "conditional move", "%s",
               objection ? objection : "the branch goes both ways often");
        if (!objection)
            flatten(graph, &diamond);
    }
}
