// The checker of graphs: the shape of blocks, the kinds of operands, and that every value dominates
// its uses. It finds dominators for itself (Cooper, Harvey and Kennedy, "A Simple, Fast Dominance
// Algorithm"), and so shares no logic with the front end, which tracks them as it builds.
#include "compiler/ir/ir.h"

static const int8_t operand_counts[IR_OP_COUNT] = {
#define X(name, text, operands, properties) operands,
    IR_OPS(X)
#undef X
};

// The kinds of operands: i, l, r and v for int, long, reference and vector; = for the node's own kind; < for
// that of the operand before; t for that of the BasicType in `detail`; and . for any.
static const char *const operand_kinds[IR_OP_COUNT] = {
    [IR_HOLD] = "=",
    [IR_ADD] = "==",
    [IR_SUB] = "==",
    [IR_MUL] = "==",
    [IR_MUL_HIGH] = "ll",
    [IR_DIV] = "==",
    [IR_REM] = "==",
    [IR_NEG] = "=",
    [IR_AND] = "==",
    [IR_OR] = "==",
    [IR_XOR] = "==",
    [IR_SHL] = "=i",
    [IR_SHR] = "=i",
    [IR_USHR] = "=i",
    [IR_ROTATE_LEFT] = "=i",
    [IR_REVERSE_BYTES] = "=",
    [IR_ABS] = "=",
    [IR_SQRT] = "=",
    [IR_ROUND] = "=",
    [IR_FLOAT_MIN] = "==",
    [IR_FLOAT_MAX] = "==",
    [IR_FMA] = "===",
    [IR_OVERFLOWS] = ".<",
    [IR_NARROW] = "i",
    [IR_COMPARE] = ".<",
    [IR_TEST] = ".<",
    [IR_SELECT] = ".<==",
    [IR_LOAD] = "r",
    [IR_STORE] = "rt",
    [IR_LOAD_ELEMENT] = "..",
    [IR_STORE_ELEMENT] = "..t",
    [IR_ADDRESS] = "r",
    [IR_VECTOR_CONVERT] = "v",
    [IR_VECTOR_REDUCE] = "v",
    [IR_VECTOR_BITS] = "v",
    [IR_VECTOR] = "v",
    [IR_VECTOR_LOAD] = "ll",
    [IR_VECTOR_STORE] = "llv",
    [IR_VECTOR_STORE_IF] = "llvv",
    [IR_LOAD_RAW] = "rl",
    [IR_STORE_RAW] = "rlt",
    [IR_EXCHANGE_IF] = "rl==",
    [IR_EXCHANGE] = "rl=",
    [IR_FETCH_ADD] = "rl=",
    [IR_STORE_THREAD] = "t",
    [IR_LOAD_METADATA] = "i",
    [IR_LENGTH] = "r",
    [IR_CLASS_OF] = "r",
    [IR_IS_SUBTYPE] = "ii",
    [IR_IS_INSTANCE] = "ri",
    [IR_FIND_METHOD] = "ii",
    [IR_CHECK_NULL] = "r",
    [IR_CHECK] = ".<",
    [IR_CHECK_CAST] = "ri",
    [IR_CHECK_STORE] = "rr",
    [IR_INITIALIZE] = "i",
    [IR_NEW] = "i",
    [IR_NEW_ARRAY] = "ii",
    [IR_LOCK] = "r",
    [IR_UNLOCK] = "r",
    [IR_CALL] = "i",
    [IR_BRANCH] = ".<",
    [IR_SWITCH] = "i",
    [IR_THROW] = "r",
};

typedef struct Verifier {
    const IrGraph *graph;
    const char *after;
    uint32_t *rank; // Of each block in postorder, from 1; 0 if it is unreachable.
    IrBlockId *by_rank;
    IrBlockId *dominator;
    uint32_t *place; // Of each node in its block, from 1; 0 if it is in none.
    uint32_t block_count;
    IrBlockId block; // Being checked, as is the next.
    IrRef ref;
} Verifier;

static void require(const Verifier *verifier, bool condition, const char *rule)
{
    if (condition)
        return;
    ir_print(stderr, verifier->graph, NULL);
    fatal("bad IR after %s, at v%u in b%u: %s", verifier->after, verifier->ref, verifier->block, rule);
}

static void rank_blocks(Verifier *verifier, Arena *arena)
{
    const IrGraph *graph = verifier->graph;
    IrBlockId *stack = ARENA_ARRAY(arena, IrBlockId, graph->blocks.count);
    uint32_t *visits = ARENA_ARRAY(arena, uint32_t, graph->blocks.count);
    uint32_t depth = 0;
    stack[depth++] = IR_ENTRY_BLOCK;
    while (depth) {
        IrBlockId id = stack[depth - 1];
        const IrBlock *block = ir_block(graph, id);
        uint32_t next = visits[id]++;
        if (next == block->successors.count) {
            verifier->rank[id] = ++verifier->block_count;
            verifier->by_rank[verifier->block_count] = id;
            depth--;
        } else if (!visits[block->successors.items[next]]) {
            stack[depth++] = block->successors.items[next];
        }
    }
}

static IrBlockId common_dominator(const Verifier *verifier, IrBlockId a, IrBlockId b)
{
    while (a != b) {
        if (verifier->rank[a] < verifier->rank[b])
            a = verifier->dominator[a];
        else
            b = verifier->dominator[b];
    }
    return a;
}

static void find_dominators(Verifier *verifier)
{
    verifier->dominator[IR_ENTRY_BLOCK] = IR_ENTRY_BLOCK;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t rank = verifier->block_count - 1; rank > 0; rank--) {
            IrBlockId id = verifier->by_rank[rank], dominator = IR_NONE;
            VECTOR_EACH (from, ir_block(verifier->graph, id)->predecessors)
                if (verifier->dominator[*from])
                    dominator = dominator ? common_dominator(verifier, dominator, *from) : *from;
            changed |= dominator != verifier->dominator[id];
            verifier->dominator[id] = dominator;
        }
    }
}

// The use is before the node at `place` in `block`.
static void check_use(const Verifier *verifier, IrRef value, IrBlockId block, uint32_t place)
{
    require(verifier, value && value < verifier->graph->nodes.count, "an input exists");
    const IrNode *node = ir_node(verifier->graph, value);
    require(verifier, node->kind != KIND_VOID, "an input has a value");
    if (ir_has(node, OP_FLOATS))
        return;
    require(verifier, verifier->place[value], "an input is in a block");
    require(verifier,
            node->block == block ? verifier->place[value] < place
                                 : common_dominator(verifier, node->block, block) == node->block,
            "a value dominates its uses");
}

static void check_kinds(const Verifier *verifier, const IrNode *node)
{
    const char *letters = operand_kinds[node->op];
    Kind previous = KIND_VOID;
    for (uint32_t i = 0; letters && letters[i]; i++) {
        Kind kind = ir_node(verifier->graph, ir_operand(verifier->graph, node, i))->kind;
        Kind wanted = kind;
        switch (letters[i]) {
        case 'i': wanted = KIND_INT; break;
        case 'l': wanted = KIND_LONG; break;
        case 'r': wanted = KIND_REF; break;
        case 'v': wanted = KIND_VECTOR; break;
        case '=': wanted = node->kind; break;
        case '<': wanted = previous; break;
        case 't': wanted = kind_of_type(node->detail); break;
        }
        require(verifier, kind == wanted, "operands are of the right kinds");
        previous = kind;
    }
}

static void check_state(const Verifier *verifier, const IrNode *node)
{
    const IrGraph *graph = verifier->graph;
    require(verifier, ir_has(node, OP_STATE) == (node->state != IR_NONE),
            "a node has a state if it needs one");
    for (IrStateId id = node->state; id; id = graph->states.items[id].outer) {
        const IrState *state = &graph->states.items[id];
        require(verifier, state->position < graph->positions.count, "a state has a position");
        if (state->outer && !state->holds_objects)
            require(verifier,
                    graph->states.items[state->outer].position ==
                        graph->positions.items[state->position].caller,
                    "an outer state is at the call");
        for (uint32_t i = 0; i < state->value_count; i++)
            check_use(verifier, graph->state_values.items[state->values + i].value, verifier->block,
                      verifier->place[verifier->ref]);
    }
}

static void check_phi(const Verifier *verifier, const IrNode *phi)
{
    const IrBlock *block = ir_block(verifier->graph, verifier->block);
    require(verifier, phi->operand_count == block->predecessors.count,
            "a phi has an operand per predecessor");
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        IrRef input = ir_operand(verifier->graph, phi, i);
        check_use(verifier, input, block->predecessors.items[i], UINT32_MAX);
        require(verifier, ir_node(verifier->graph, input)->kind == phi->kind, "a phi merges one kind");
        require(verifier, ir_node(verifier->graph, input)->op != IR_VIRTUAL, "a phi merges nothing virtual");
    }
}

static void check_node(const Verifier *verifier, const IrNode *node, IrOp previous)
{
    require(verifier, node->block == verifier->block && !ir_has(node, OP_FLOATS),
            "a node belongs to its block");
    require(verifier, ir_has(node, OP_ENDS) == !node->next, "a block ends once");
    require(verifier, node->op != IR_TRY || previous == IR_CALL, "a try follows a call");
    require(verifier, node->op != IR_CATCH || previous == IR_NOP, "a catch opens its block");
    if (node->op == IR_PHI || node->op == IR_PARAMETER)
        require(verifier, previous == IR_NOP || previous == node->op, "phis and parameters come first");
    if (node->op == IR_PHI) {
        check_phi(verifier, node);
        return;
    }
    int count = operand_counts[node->op];
    require(verifier, count == IR_ANY_COUNT || count == node->operand_count,
            "the number of operands is right");
    for (uint32_t i = 0; i < node->operand_count; i++)
        check_use(verifier, ir_operand(verifier->graph, node, i), verifier->block,
                  verifier->place[verifier->ref]);
    for (uint32_t i = 0; i < node->operand_count; i++)
        require(verifier, ir_node(verifier->graph, ir_operand(verifier->graph, node, i))->op != IR_VIRTUAL,
                "operands are not virtual");
    check_kinds(verifier, node);
    check_state(verifier, node);
}

static void check_edges(const Verifier *verifier, const IrBlock *block)
{
    const IrGraph *graph = verifier->graph;
    IrOp end = ir_node(graph, block->last)->op;
    uint32_t wanted = end == IR_JUMP ? 1 : end == IR_BRANCH || end == IR_TRY ? 2 : 0;
    require(verifier, end == IR_SWITCH || block->successors.count == wanted,
            "the successors suit the last node");
    VECTOR_EACH (from, block->predecessors)
        require(verifier, verifier->rank[*from], "predecessors are reachable");
    VECTOR_EACH (to, block->successors) {
        uint32_t count = 0;
        VECTOR_EACH (from, ir_block(graph, *to)->predecessors)
            count += *from == verifier->block;
        require(verifier, count == 1, "an edge is listed once at both ends");
    }
    if (end == IR_TRY) {
        const IrBlock *pad = ir_block(graph, block->successors.items[1]);
        const IrNode *first = ir_node(graph, pad->first);
        while (first->op == IR_NOP && first->next)
            first = ir_node(graph, first->next);
        require(verifier, pad->predecessors.count == 1 && first->op == IR_CATCH,
                "a try has a landing pad of its own");
    }
}

static void check_block(Verifier *verifier)
{
    const IrGraph *graph = verifier->graph;
    IrOp previous = IR_NOP;
    verifier->ref = IR_NONE;
    IR_EACH_NODE (graph, ref, verifier->block) {
        const IrNode *node = ir_node(graph, ref);
        verifier->ref = ref;
        check_node(verifier, node, previous);
        if (node->op != IR_NOP)
            previous = node->op;
    }
    const IrBlock *block = ir_block(graph, verifier->block);
    require(verifier, verifier->ref && verifier->ref == block->last, "a block knows its last node");
    check_edges(verifier, block);
}

void ir_verify(const IrGraph *graph, const char *after)
{
    Arena arena = {0};
    Verifier verifier = {
        .graph = graph,
        .after = after,
        .rank = ARENA_ARRAY(&arena, uint32_t, graph->blocks.count),
        .by_rank = ARENA_ARRAY(&arena, IrBlockId, graph->blocks.count),
        .dominator = ARENA_ARRAY(&arena, IrBlockId, graph->blocks.count),
        .place = ARENA_ARRAY(&arena, uint32_t, graph->nodes.count),
    };
    require(&verifier, !ir_block(graph, IR_ENTRY_BLOCK)->predecessors.count, "the entry has no predecessors");
    rank_blocks(&verifier, &arena);
    find_dominators(&verifier);
    for (uint32_t rank = verifier.block_count; rank > 0; rank--) {
        uint32_t place = 0;
        IR_EACH_NODE (graph, ref, verifier.by_rank[rank])
            verifier.place[ref] = ++place;
    }
    for (uint32_t rank = verifier.block_count; rank > 0; rank--) {
        verifier.block = verifier.by_rank[rank];
        check_block(&verifier);
    }
    arena_free(&arena);
}
