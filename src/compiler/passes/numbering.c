// Global value numbering, for what the loop passes have moved, copied and added.
//
// It folds constants, merges equal computations and loads, drops checks that have been made, and decides
// branches by those that dominate them. Blocks are visited in preorder of the tree of dominators, so one
// entry for each key is enough: an entry is replaced only when the walk has left the code that it dominates.
#include "compiler/passes/flow.h"
#include "compiler/passes/passes.h"

enum { KEY_OPERANDS = 4 };

typedef struct Key {
    uint32_t tag; // 0 in a free entry.
    uint32_t epoch;
    IrRef operands[KEY_OPERANDS];
    int64_t immediate;
} Key;

typedef struct Entry {
    Key key;
    IrRef value; // Of a test: whether it holds.
    IrBlockId block;
} Entry;

typedef struct Numbering {
    Flow flow;
    IrGraph *graph;
    VECTOR(IrRef) replacements; // By node. A constant has one as soon as it is seen, which may be itself.
    Entry *entries;
    uint32_t entry_count, mask;
    IrBlockId block;
    uint32_t epoch, last_epoch; // Memory is the same throughout an epoch.
    uint32_t *final_epochs;     // By block.
} Numbering;

// ---- The table ----

static Entry *probe(Entry *entries, uint32_t mask, const Key *key)
{
    uint64_t words[sizeof *key / 8], hash = 0;
    memcpy(words, key, sizeof *key);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        hash = (hash + words[i]) * 0x9e3779b97f4a7c15u;
    for (uint32_t index = (uint32_t)(hash >> 40);; index++) {
        Entry *entry = &entries[index & mask];
        if (!entry->key.tag || memcmp(&entry->key, key, sizeof *key) == 0)
            return entry;
    }
}

static void resize_table(Numbering *numbering, uint32_t capacity)
{
    Entry *entries = ARENA_ARRAY(numbering->flow.arena, Entry, capacity);
    for (uint32_t i = 0; numbering->entries && i <= numbering->mask; i++) {
        if (numbering->entries[i].key.tag)
            *probe(entries, capacity - 1, &numbering->entries[i].key) = numbering->entries[i];
    }
    numbering->entries = entries;
    numbering->mask = capacity - 1;
}

// The entry is valid until the next call. Its block is none unless it holds here.
static Entry *find_entry(Numbering *numbering, Key key)
{
    if (numbering->entry_count > numbering->mask - numbering->mask / 4)
        resize_table(numbering, 4 * (numbering->mask + 1));
    Entry *entry = probe(numbering->entries, numbering->mask, &key);
    numbering->entry_count += !entry->key.tag;
    entry->key = key;
    if (!flow_dominates(&numbering->flow, entry->block, numbering->block))
        entry->block = IR_NONE;
    return entry;
}

static Key key_of(const IrGraph *graph, const IrNode *node)
{
    unsigned flags = node->flags & ~(IR_NO_WRAP | IR_NON_NULL);
    Key key = {.tag = node->op | node->kind << 8 | node->detail << 16 | flags << 24,
               .immediate = node->immediate};
    for (uint32_t i = 0; i < node->operand_count; i++)
        key.operands[i] = ir_operand(graph, node, i);
    return key;
}

// Returns an equal node that dominates, which may be this one.
static IrRef number(Numbering *numbering, IrRef ref, uint32_t epoch)
{
    const IrNode *node = ir_node(numbering->graph, ref);
    Key key = key_of(numbering->graph, node);
    key.epoch = epoch;
    Entry *entry = find_entry(numbering, key);
    if (!entry->block)
        *entry = (Entry){key, ref, ir_has(node, OP_FLOATS) ? IR_ENTRY_BLOCK : numbering->block};
    return entry->value;
}

static IrRef resolve(Numbering *numbering, IrRef ref)
{
    while (ref >= numbering->replacements.count)
        VECTOR_PUSH(numbering->flow.arena, numbering->replacements, IR_NONE);
    if (!numbering->replacements.items[ref] && ir_node(numbering->graph, ref)->op == IR_CONSTANT)
        numbering->replacements.items[ref] = number(numbering, ref, 0);
    return numbering->replacements.items[ref] ? numbering->replacements.items[ref] : ref;
}

static IrRef constant(Numbering *numbering, Kind kind, int64_t value)
{
    return resolve(numbering,
                   ir_add_constant(numbering->graph, kind, kind == KIND_INT ? (int32_t)value : value));
}

// ---- Tests ----

typedef enum { FAILS, HOLDS, UNDECIDED } Truth;

// A test is remembered with its operands in order, and with the even one of a condition and its negation.
static Entry *find_test(Numbering *numbering, const IrNode *test, bool *is_negated)
{
    IrRef left = ir_operand(numbering->graph, test, 0);
    Kind kind = ir_node(numbering->graph, left)->kind;
    Condition condition = test->op == IR_CHECK_NULL ? IF_NE : (Condition)test->detail;
    bool if_unordered = test->flags & IR_IF_UNORDERED;
    IrRef right =
        test->op == IR_CHECK_NULL ? constant(numbering, KIND_REF, 0) : ir_operand(numbering->graph, test, 1);
    if (left > right)
        condition = condition_swap(condition);
    *is_negated = condition & 1;
    if_unordered ^= *is_negated && kind_is_floating(kind);
    Key key = {.tag = IR_BRANCH | (condition & ~1u) << 16 | (unsigned)if_unordered << 24,
               .operands = {MIN(left, right), MAX(left, right)}};
    return find_entry(numbering, key);
}

static void assume(Numbering *numbering, IrNode test, bool holds)
{
    bool is_negated;
    Entry *entry = find_test(numbering, &test, &is_negated);
    entry->value = holds != is_negated;
    entry->block = numbering->block;
}

static Truth decide(Numbering *numbering, IrNode test)
{
    const IrGraph *graph = numbering->graph;
    const IrNode *left = ir_node(graph, ir_operand(graph, &test, 0));
    if (test.op != IR_CHECK_NULL && !kind_is_floating(left->kind)) {
        const IrNode *right = ir_node(graph, ir_operand(graph, &test, 1));
        if (left == right || (left->op == IR_CONSTANT && right->op == IR_CONSTANT))
            return condition_holds(test.detail, left->immediate, right->immediate) ? HOLDS : FAILS;
    }
    bool is_negated;
    const Entry *entry = find_test(numbering, &test, &is_negated);
    return !entry->block ? UNDECIDED : entry->value != is_negated ? HOLDS : FAILS;
}

static void visit_branch(Numbering *numbering, IrRef ref)
{
    IrGraph *graph = numbering->graph;
    Truth truth = decide(numbering, *ir_node(graph, ref));
    if (truth == UNDECIDED)
        return;
    IrBlock *block = ir_block(graph, numbering->block);
    IrBlockId dropped = block->successors.items[truth == HOLDS];
    flow_remove_predecessor(graph, dropped, flow_predecessor_index(graph, numbering->block, dropped));
    block->successors.items[0] = block->successors.items[truth == FAILS];
    block->successors.count = 1;
    ir_erase(ir_node(graph, ref));
    ir_node(graph, ref)->op = IR_JUMP;
}

// ---- Arithmetic ----

static void rewrite(Numbering *numbering, IrRef ref, IrOp op, IrRef left, IrRef right)
{
    IrNode *node = ir_node(numbering->graph, ref);
    node->op = op;
    node->flags = 0;
    node->operand_count = right ? 2 : 1;
    ir_operands(numbering->graph, node)[0] = left;
    ir_operands(numbering->graph, node)[1] = right;
}

static IrRef fold_with_constant(Numbering *numbering, IrRef ref, IrRef left, int64_t right)
{
    const IrGraph *graph = numbering->graph;
    const IrNode node = *ir_node(graph, ref), inner = *ir_node(graph, left);
    if (node.op == IR_SUB || node.op == IR_ADD) {
        int64_t sum = node.op == IR_SUB ? -right : right;
        bool is_nested = inner.op == IR_ADD && inner.block == node.block &&
                         ir_node(graph, ir_operand(graph, &inner, 1))->op == IR_CONSTANT;
        if (is_nested) {
            sum += ir_node(graph, ir_operand(graph, &inner, 1))->immediate;
            left = ir_operand(graph, &inner, 0);
        }
        if (sum && (is_nested || node.op == IR_SUB))
            rewrite(numbering, ref, IR_ADD, left, constant(numbering, node.kind, sum));
        return sum ? ref : left;
    }
    if (node.op == IR_MUL && right == -1)
        rewrite(numbering, ref, IR_NEG, left, IR_NONE);
    else if (node.op == IR_MUL && right > 1 && !(right & (right - 1)))
        rewrite(numbering, ref, IR_SHL, left,
                constant(numbering, KIND_INT, __builtin_ctzll((uint64_t)right)));
    else if (node.op == IR_MUL || node.op == IR_AND)
        return right == (node.op == IR_MUL ? 1 : -1) ? left : right ? ref : constant(numbering, node.kind, 0);
    else if (!right && node.op != IR_MUL_HIGH)
        return left;
    return ref;
}

static IrRef fold_binary(Numbering *numbering, IrRef ref)
{
    const IrGraph *graph = numbering->graph;
    const IrNode *node = ir_node(graph, ref);
    IrRef left = ir_operand(graph, node, 0), right = ir_operand(graph, node, 1);
    const IrNode *a = ir_node(graph, left), *b = ir_node(graph, right);
    if (a->op == IR_CONSTANT && b->op == IR_CONSTANT)
        return constant(numbering, node->kind, ir_evaluate(node->op, node->kind, a->immediate, b->immediate));
    if (a->op == IR_CONSTANT && ir_has(node, OP_COMMUTES)) {
        rewrite(numbering, ref, node->op, right, left);
        return fold_binary(numbering, ref);
    }
    return b->op == IR_CONSTANT ? fold_with_constant(numbering, ref, left, b->immediate) : ref;
}

static IrRef fold_conversion(Numbering *numbering, IrRef ref)
{
    const IrGraph *graph = numbering->graph;
    const IrNode *node = ir_node(graph, ref), *from = ir_node(graph, ir_operand(graph, node, 0));
    if (from->kind != KIND_INT && from->kind != KIND_LONG)
        return ref;
    if (from->op == IR_CONSTANT)
        return constant(numbering, node->kind, node->op == IR_NEG ? -from->immediate : from->immediate);
    bool is_round_trip = node->op == IR_CONVERT && from->op == IR_CONVERT && node->kind == KIND_INT &&
                         ir_node(graph, ir_operand(graph, from, 0))->kind == KIND_INT;
    return is_round_trip ? ir_operand(graph, from, 0) : ref;
}

// Returns a simpler value, or the node, which it may have changed.
static IrRef fold(Numbering *numbering, IrRef ref)
{
    const IrNode node = *ir_node(numbering->graph, ref);
    if (node.op == IR_TEST || node.op == IR_SELECT) {
        Truth truth = decide(numbering, node);
        return truth == UNDECIDED   ? ref
               : node.op == IR_TEST ? constant(numbering, KIND_INT, truth == HOLDS)
                                    : ir_operand(numbering->graph, &node, truth == HOLDS ? 2 : 3);
    }
    if (node.kind != KIND_INT && node.kind != KIND_LONG)
        return ref;
    switch (node.op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_MUL_HIGH:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHL:
    case IR_SHR:
    case IR_USHR: return fold_binary(numbering, ref);
    case IR_NEG:
    case IR_CONVERT: return fold_conversion(numbering, ref);
    default: return ref;
    }
}

// ---- The walk ----

static IrRef only_input(const IrGraph *graph, const IrNode *phi)
{
    for (uint32_t i = 1; i < phi->operand_count; i++) {
        if (ir_operand(graph, phi, i) != ir_operand(graph, phi, 0))
            return IR_NONE;
    }
    return ir_operand(graph, phi, 0);
}

static bool is_repeatable_load(const IrNode *node)
{
    return (node->op == IR_LOAD || node->op == IR_LOAD_ELEMENT || node->op == IR_LOAD_METADATA ||
            node->op == IR_ADDRESS) &&
           !(node->flags & IR_UNTYPED);
}

static void visit_node(Numbering *numbering, IrRef ref)
{
    IrGraph *graph = numbering->graph;
    const IrNode node = *ir_node(graph, ref);
    for (uint32_t i = 0; i < node.operand_count; i++)
        ir_operands(graph, &node)[i] = resolve(numbering, ir_operand(graph, &node, i));

    IrRef same = ref;
    if (node.op == IR_PHI) {
        same = only_input(graph, &node) ? only_input(graph, &node) : ref;
    } else if (node.op == IR_BRANCH) {
        visit_branch(numbering, ref);
    } else if (node.op == IR_CHECK || node.op == IR_CHECK_NULL) {
        if (decide(numbering, node) == HOLDS)
            same = IR_NONE;
        else
            assume(numbering, node, true);
    } else if (ir_has(&node, OP_PURE) && node.operand_count <= KEY_OPERANDS) {
        same = fold(numbering, ref);
        same = same == ref ? number(numbering, ref, 0) : same;
    } else if (is_repeatable_load(&node)) {
        same = number(numbering, ref, numbering->epoch);
    } else if (node.op == IR_CHECK_CAST || node.op == IR_CHECK_STORE || node.op == IR_INITIALIZE) {
        same = number(numbering, ref, 0);
    }

    if (same != ref) {
        resolve(numbering, ref); // Makes room.
        numbering->replacements.items[ref] = same;
        ir_erase(ir_node(graph, ref));
    } else if (ir_has(&node, OP_EFFECT) && !ir_is_check(&node)) {
        numbering->epoch = ++numbering->last_epoch;
    }
}

// Takes out a block that nothing reaches, so that the merges after it lose their operands in time.
static void remove_block(IrGraph *graph, IrBlockId id)
{
    IrBlock *block = ir_block(graph, id);
    VECTOR_EACH (to, block->successors) {
        if (ir_block(graph, *to)->first)
            flow_remove_predecessor(graph, *to, flow_predecessor_index(graph, id, *to));
    }
    IR_EACH_NODE (graph, ref, id)
        ir_erase(ir_node(graph, ref));
    *block = (IrBlock){0};
}

static bool is_cut_off(const Numbering *numbering, IrBlockId id)
{
    VECTOR_EACH (from, ir_block(numbering->graph, id)->predecessors) {
        if (!flow_dominates(&numbering->flow, id, *from))
            return false;
    }
    return id != IR_ENTRY_BLOCK;
}

static void visit_block(Numbering *numbering, IrBlockId id)
{
    IrGraph *graph = numbering->graph;
    if (is_cut_off(numbering, id)) {
        remove_block(graph, id);
        return;
    }
    numbering->block = id;
    numbering->epoch = ++numbering->last_epoch;
    const IrBlock *block = ir_block(graph, id);
    if (block->predecessors.count == 1 && numbering->final_epochs[block->predecessors.items[0]]) {
        const IrBlock *from = ir_block(graph, block->predecessors.items[0]);
        numbering->epoch = numbering->final_epochs[block->predecessors.items[0]];
        if (ir_node(graph, from->last)->op == IR_BRANCH)
            assume(numbering, *ir_node(graph, from->last), from->successors.items[0] == id);
    }
    IR_EACH_NODE (graph, ref, id)
        visit_node(numbering, ref);
    numbering->final_epochs[id] = numbering->epoch;
}

// A replacement may have been replaced itself, if it came by a back edge.
static IrRef resolve_fully(Numbering *numbering, IrRef ref)
{
    for (IrRef next; (next = resolve(numbering, ref)) != ref;)
        ref = next;
    return ref;
}

// Joins each block with a successor that has no other predecessor, which lets neighbors be selected together.
static void join_blocks(IrGraph *graph, IrBlockId id)
{
    IrBlock *block = ir_block(graph, id);
    while (block->last && ir_node(graph, block->last)->op == IR_JUMP) {
        IrBlockId next_id = block->successors.items[0];
        IrBlock *next = ir_block(graph, next_id);
        if (next->predecessors.count != 1 || next->is_cold != block->is_cold ||
            flow_next_phi(graph, next->first))
            return;
        IR_EACH_NODE (graph, ref, next_id)
            ir_node(graph, ref)->block = id;
        VECTOR_EACH (to, next->successors)
            ir_block(graph, *to)->predecessors.items[flow_predecessor_index(graph, next_id, *to)] = id;
        ir_erase(ir_node(graph, block->last));
        ir_node(graph, block->last)->next = next->first;
        block->last = next->last;
        block->successors = next->successors;
        *next = (IrBlock){0};
    }
}

void pass_number_values(Compilation *compilation)
{
    IrGraph *graph = &compilation->graph;
    Numbering numbering = {.graph = graph,
                           .final_epochs = ARENA_ARRAY(compilation->arena, uint32_t, graph->blocks.count)};
    Flow *flow = &numbering.flow;
    if (!flow_analyze(flow, compilation))
        return;
    resize_table(&numbering, 1u << log2_ceiling(graph->nodes.count / 2 + 64));
    IrBlockId *preorder = ARENA_ARRAY(flow->arena, IrBlockId, flow->order.count);
    VECTOR_EACH (id, flow->order)
        preorder[flow_block(flow, *id)->first - 1] = *id;
    for (uint32_t i = 0; i < flow->order.count; i++)
        visit_block(&numbering, preorder[i]);

    VECTOR_EACH (operand, graph->operands)
        *operand = resolve_fully(&numbering, *operand);
    VECTOR_EACH (entry, graph->state_values)
        entry->value = resolve_fully(&numbering, entry->value);
    VECTOR_EACH (id, flow->order)
        join_blocks(graph, *id);
}
