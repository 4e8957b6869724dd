// Where control flow forks and meets: branches, phis, loop headers, and diamonds that need no branch.
#include "compiler/frontend/virtual.h"

#define FREQUENCY_LIMIT 1e6f

static Edge *new_edge(Builder *builder, IrBlockId block)
{
    Edge *edge = arena_take(builder->arena, sizeof *edge);
    *edge = (Edge){.block = block, .memory = builder->memory};
    return edge;
}

Edge *edge_leave(Builder *builder)
{
    Edge *edge = new_edge(builder, builder->block);
    builder->block = IR_NONE;
    return edge;
}

static void enter_edge(Builder *builder, Edge *edge)
{
    block_enter(builder, edge->block);
    if (edge->test.left)
        assume_test(builder, edge->test);
    edge->test.left = IR_NONE;
}

bool edge_resume(Builder *builder, Edge *edge)
{
    if (!edge)
        return false;
    enter_edge(builder, edge);
    builder->memory = edge->memory;
    return true;
}

Edge *edge_fork_off(Builder *builder, float share)
{
    IrBlockId block = block_add(builder, builder->block, current_frequency(builder) * share);
    ir_add_edge(builder->graph, builder->block, block);
    return new_edge(builder, block);
}

Fork build_undecided_fork(Builder *builder, Test test, float yes_share, float no_share)
{
    Fork fork = {.yes = edge_fork_off(builder, yes_share)};
    fork.no = edge_fork_off(builder, no_share);
    fork.yes->test = test;
    fork.no->test = test_negate(builder, test);
    IrNode node = test_node(IR_BRANCH, KIND_VOID, test);
    node.immediate = builder->compilation->wants_remarks ? scope_position(builder, builder->scope) : 0;
    build_exit(builder, node, OPERANDS(test.left, test.right));
    return fork;
}

Fork build_fork(Builder *builder, Test test, float yes_share, float no_share)
{
    switch (infer_test(builder, &test)) {
    case ALWAYS: return (Fork){.yes = edge_leave(builder)};
    case NEVER: return (Fork){.no = edge_leave(builder)};
    default: return build_undecided_fork(builder, test, yes_share, no_share);
    }
}

void join_add(Join *join, Edge *edge, const IrRef *values, uint32_t count)
{
    ASSERT(!join->edge_count || join->value_count == count);
    edge->values = values;
    edge->next = NULL;
    *(join->edge_count++ ? &join->last->next : &join->first) = edge;
    join->last = edge;
    join->value_count = count;
}

static void jump(Builder *builder, IrBlockId from, IrBlockId to)
{
    ir_append(builder->graph, from, build_detached(builder, (IrNode){.op = IR_JUMP}, NO_OPERANDS));
    ir_add_edge(builder->graph, from, to);
}

// ---- Merging ----

enum { TWIN_SEARCH_LIMIT = 16 };

static IrBlockId common_dominator(const Builder *builder, const Join *join)
{
    IrBlockId dominator = join->first->block;
    for (const Edge *edge = join->first->next; edge; edge = edge->next)
        dominator = block_common_dominator(builder, dominator, edge->block);
    return dominator;
}

typedef struct Difference {
    uint32_t slot;
    uint32_t twin; // An earlier slot with the same value on each edge, or `slot`.
    Kind kind;
    bool has_type;
    bool may_be_null;
    Type type;
} Difference;

// Clears the values that are not on all edges with one kind, and lists those that differ.
static uint32_t find_differences(const Builder *builder, const Join *join, IrRef *values,
                                 Difference *differences)
{
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < join->value_count; slot++) {
        IrRef value = values[slot];
        bool differs = false;
        for (const Edge *edge = join->first->next; edge && value; edge = edge->next) {
            if (edge->values[slot] == value)
                continue;
            differs = true;
            if (node_of(builder, edge->values[slot])->kind != node_of(builder, value)->kind)
                value = values[slot] = IR_NONE;
        }
        if (differs && value)
            differences[count++] =
                (Difference){.slot = slot, .twin = slot, .kind = node_of(builder, value)->kind};
    }
    return count;
}

static bool are_twins(const Join *join, uint32_t a, uint32_t b)
{
    for (const Edge *edge = join->first; edge; edge = edge->next)
        if (edge->values[a] != edge->values[b])
            return false;
    return true;
}

// Moves those that need no phi of their own to the end, and returns the number of the others.
static uint32_t set_twins_aside(const Join *join, Difference *differences, uint32_t count)
{
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < count; i++) {
        Difference difference = differences[i];
        for (uint32_t j = 0; j < MIN(distinct, TWIN_SEARCH_LIMIT) && difference.twin == difference.slot; j++)
            difference.twin =
                are_twins(join, differences[j].slot, difference.slot) ? differences[j].slot : difference.slot;
        differences[i] = difference;
        if (difference.twin == difference.slot) {
            differences[i] = differences[distinct];
            differences[distinct++] = difference;
        }
    }
    return distinct;
}

// Lists the objects that are the same on all edges, but of which something has been learned since they
// parted.
static uint32_t find_refined(const Builder *builder, const Join *join, const IrRef *values,
                             Difference *refined)
{
    IrBlockId dominator = common_dominator(builder, join);
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < join->value_count; slot++) {
        IrRef value = values[slot];
        if (node_of(builder, value)->kind != KIND_REF ||
            builder->refined_in.items[builder->types.items[value].next] <= dominator)
            continue;
        const Edge *edge = join->first;
        while (edge && edge->values[slot] == value)
            edge = edge->next;
        if (!edge)
            refined[count++] = (Difference){.slot = slot, .kind = KIND_REF};
    }
    return count;
}

static void keep_refinements(Builder *builder, const IrRef *values, const Difference *refined, uint32_t count)
{
    for (const Difference *met = refined; met < refined + count; met++) {
        Type known = infer_type(builder, values[met->slot]), type = met->type.origin ? met->type : known;
        type.is_non_null = known.is_non_null || met->type.is_non_null;
        refine_type(builder, values[met->slot], type);
    }
}

// Null has no class to spoil that of the others.
static void meet_types(Builder *builder, const Join *join, Difference *differences, uint32_t count)
{
    for (Edge *edge = join->first; edge && count; edge = edge->next) {
        enter_edge(builder, edge);
        for (Difference *difference = differences; difference < differences + count; difference++) {
            IrRef value = edge->values[difference->slot];
            if (difference->kind == KIND_REF && is_constant(builder, value)) {
                difference->may_be_null = true;
            } else {
                Type type = infer_type(builder, value);
                difference->type =
                    difference->has_type ? type_meet(difference->kind, difference->type, type) : type;
                difference->has_type = true;
            }
            difference->type.is_non_null &= !difference->may_be_null;
            difference->type.is_stable = false;
        }
    }
}

// The block whose branch has the two edges as its sides, with nothing on them; or none.
static IrBlockId find_empty_diamond(const Builder *builder, const Join *join)
{
    const IrBlock *a = ir_block(builder->graph, join->first->block),
                  *b = ir_block(builder->graph, join->last->block);
    if (join->edge_count != 2 || a->first || b->first || a->predecessors.count != 1 ||
        b->predecessors.count != 1)
        return IR_NONE;
    IrBlockId top = a->predecessors.items[0];
    bool is_diamond = top == b->predecessors.items[0] &&
                      node_of(builder, ir_block(builder->graph, top)->last)->op == IR_BRANCH;
    return is_diamond ? top : IR_NONE;
}

static bool is_truth_value(const Difference *difference, const Builder *builder, const Join *join)
{
    return difference->kind == KIND_INT && difference->type.min == 0 && difference->type.max == 1 &&
           is_constant(builder, join->first->values[difference->slot]) &&
           is_constant(builder, join->last->values[difference->slot]);
}

static bool is_worth_selecting(const Builder *builder, const Join *join, const Difference *difference,
                               IrBlockId top)
{
    const IrBlock *block = ir_block(builder->graph, top);
    Kind compared = node_of(builder, operand_of(builder, block->last, 0))->kind;
    if (!is_enabled(builder->compilation, PASS_BRANCH) || kind_is_floating(compared) ||
        kind_is_floating(difference->kind))
        return false;
    float rarer = MIN(ir_block(builder->graph, join->first->block)->frequency,
                      ir_block(builder->graph, join->last->block)->frequency);
    return rarer >= UNPREDICTABLE_SHARE * block->frequency;
}

// Takes back a branch that only chooses one value, or none, and goes on in its block.
static bool flatten_diamond(Builder *builder, const Join *join, IrRef *values, const Difference *difference)
{
    IrBlockId top = find_empty_diamond(builder, join);
    if (!top)
        return false;
    bool is_truth = difference && is_truth_value(difference, builder, join);
    if (difference && !is_truth && !is_worth_selecting(builder, join, difference, top))
        return false;

    IrBlock *block = ir_block(builder->graph, top);
    IrNode *branch = node_of(builder, block->last);
    Test test = {operand_of(builder, block->last, 0), operand_of(builder, block->last, 1), branch->detail,
                 branch->flags & IR_IF_UNORDERED};
    if (block->successors.items[0] != join->first->block)
        test = test_negate(builder, test);
    if (difference)
        REMARK(builder->compilation, (uint32_t)branch->immediate, PASS_BRANCH, true, "conditional move",
               "the branch only chooses a value");
    ir_erase(branch);
    block->successors.count = 0;
    ir_block(builder->graph, join->first->block)->predecessors.count = 0;
    ir_block(builder->graph, join->last->block)->predecessors.count = 0;
    block_enter(builder, top);
    if (!difference)
        return true;

    IrRef first = join->first->values[difference->slot], last = join->last->values[difference->slot];
    if (is_truth) {
        values[difference->slot] =
            build_test(builder, is_zero(builder, first) ? test_negate(builder, test) : test);
    } else {
        IrRef value = build_node(builder, test_node(IR_SELECT, difference->kind, test),
                                 OPERANDS(test.left, test.right, first, last));
        values[difference->slot] = with_type(builder, value, difference->type);
    }
    return true;
}

static void merge_blocks(Builder *builder, const Join *join)
{
    IrBlockId dominator = common_dominator(builder, join);
    float frequency = 0;
    for (const Edge *edge = join->first; edge; edge = edge->next)
        frequency += ir_block(builder->graph, edge->block)->frequency;
    IrBlockId block =
        block_add(builder, dominator, MIN(frequency, ir_block(builder->graph, dominator)->frequency));
    builder->dominance.items[block].is_merge = true;
    for (const Edge *edge = join->first; edge; edge = edge->next)
        jump(builder, edge->block, block);
    block_enter(builder, block);
}

static void add_phis(Builder *builder, const Join *join, IrRef *values, const Difference *differences,
                     uint32_t count)
{
    IrRef *inputs = arena_take(builder->arena, join->edge_count * sizeof(IrRef));
    for (const Difference *difference = differences; difference < differences + count; difference++) {
        uint32_t index = 0;
        for (const Edge *edge = join->first; edge; edge = edge->next)
            inputs[index++] = edge->values[difference->slot];
        IrRef phi = build_node(builder, (IrNode){.op = IR_PHI, .kind = difference->kind}, inputs, index);
        values[difference->slot] = with_type(builder, phi, difference->type);
    }
}

static void merge(Builder *builder, const Join *join, IrRef *values)
{
    Difference few[16];
    Difference *differences = join->value_count <= COUNT_OF(few)
                                  ? few
                                  : arena_take(builder->arena, join->value_count * sizeof *few);
    uint32_t count = find_differences(builder, join, values, differences), distinct = count, refined = 0;
    if (is_full_effort(builder->compilation)) {
        distinct = set_twins_aside(join, differences, count);
        for (Edge *edge = join->first; edge; edge = edge->next)
            enter_edge(builder, edge);
        refined = find_refined(builder, join, values, differences + count);
    }
    meet_types(builder, join, differences, count + refined);

    builder->memory = join->first->memory;
    for (const Edge *edge = join->first->next; edge; edge = edge->next)
        memory_merge(builder, &edge->memory);
    if (distinct > 1 || !flatten_diamond(builder, join, values, distinct ? differences : NULL)) {
        merge_blocks(builder, join);
        add_phis(builder, join, values, differences, distinct);
        keep_refinements(builder, values, differences + count, refined);
    }
    for (uint32_t i = distinct; i < count; i++)
        values[differences[i].slot] = values[differences[i].twin];
}

void join_merge(Builder *builder, const Join *join, IrRef *values)
{
    if (join->edge_count == 1)
        edge_resume(builder, join->first);
    else
        merge(builder, join, values);
}

// Values past those that `live` covers are all live.
static bool resume(Builder *builder, Meeting meeting, const uint64_t *live, uint32_t covered)
{
    Join *join = meeting.join;
    if (!join->edge_count)
        return false;
    const IrRef *first = join->first->values;
    for (uint32_t slot = 0; slot < covered; slot++)
        meeting.values[slot] = set_has(live, slot) ? first[slot] : IR_NONE;
    for (uint32_t slot = covered; slot < join->value_count; slot++)
        meeting.values[slot] = first[slot];

    if (builder->has_virtuals)
        virtual_meet(builder, &meeting);
    else
        join_merge(builder, join, meeting.values);
    join->edge_count = 0;
    return true;
}

bool join_resume(Builder *builder, Join *join, IrRef *values)
{
    return resume(builder, (Meeting){join, values, BCI_WITHIN_INSTRUCTION}, NULL, 0);
}

bool join_resume_block(Builder *builder, ShapeBlock *block)
{
    Scope *scope = builder->scope;
    Join *join = &scope->blocks[block->order].join;
    scope->block = block;
    if (keep_paths_apart(builder, join, block->start) ||
        !resume(builder, (Meeting){join, scope->slots, block->start}, block->live,
                scope->description->info->max_locals))
        return false;
    scope->top = scope->slots + join->value_count;
    virtual_tidy_frame(builder);
    return true;
}

// An object that has to become real on an edge needs a whole frame there.
static void resume_with_frames(Builder *builder, Call *call, uint32_t next_bci)
{
    Scope *scope = builder->scope;
    Join *join = &call->results;
    uint32_t below = (uint32_t)(scope->top - scope->slots);
    join->value_count = below + type_slot_count(call->result);
    for (Edge *edge = join->first; edge; edge = edge->next) {
        IrRef *slots = ARENA_ARRAY(builder->arena, IrRef, below + 2);
        memcpy(slots, scope->slots, below * sizeof *slots);
        slots[below] = edge->values[0];
        edge->values = slots;
    }
    if (keep_paths_apart(builder, join, next_bci))
        return;
    resume(builder, (Meeting){join, scope->slots, next_bci}, NULL, 0);
    scope->top = scope->slots + join->value_count;
    virtual_tidy_frame(builder);
}

void join_resume_call(Builder *builder, Call *call, uint32_t next_bci)
{
    IrRef value;
    if (call->results.edge_count > 1 && builder->has_virtuals) {
        resume_with_frames(builder, call, next_bci);
    } else if (join_resume(builder, &call->results, &value)) {
        if (call->result != TYPE_VOID)
            push_value(builder, value);
        virtual_tidy_frame(builder);
    }
}

// ---- Loops ----

IrRef loop_add_phi(Builder *builder, const BlockState *state, IrRef first_value)
{
    IrNode node = {.op = IR_PHI, .kind = node_of(builder, first_value)->kind};
    if (node.kind == KIND_INT && infer_type(builder, first_value).min >= 0)
        node.flags = IR_STARTS_NOT_NEGATIVE;
    IrRef phi = build_detached(builder, node, OPERANDS(first_value));
    ir_append(builder->graph, state->header, phi);
    return phi;
}

// Where loops have several entries, any block may get more edges after it is built. So every block
// is made a header, with a phi for each value and no dominator but the method's entry.
void loop_open(Builder *builder, BlockState *state)
{
    Scope *scope = builder->scope;
    bool is_irreducible = scope->shape->is_irreducible;
    float frequency =
        current_frequency(builder) * (scope->block->assigned ? loop_trips(builder, scope->block) : 1);
    state->header =
        block_add(builder, is_irreducible ? scope->entry : builder->block, MIN(frequency, FREQUENCY_LIMIT));

    uint32_t local_count = scope->description->info->max_locals,
             count = (uint32_t)(scope->top - scope->slots);
    for (uint32_t slot = 0; slot < count; slot++) {
        IrRef value = scope->slots[slot];
        if (!value || slot == local_count)
            continue;
        if (!is_irreducible && slot < local_count && !set_has(scope->block->assigned, slot))
            continue;
        if (!is_name(builder, value))
            scope->slots[slot] = loop_add_phi(builder, state, value);
    }
    if (builder->has_virtuals)
        virtual_open_loop(builder, state);
    state->header_slots = arena_copy(builder->arena, scope->slots, count * sizeof(IrRef));

    jump(builder, builder->block, state->header);
    block_enter(builder, state->header);
    memory_clobber(builder);
    builder->compilation->has_loops = true;
}

void loop_close(Builder *builder, ShapeBlock *header)
{
    IrGraph *graph = builder->graph;
    BlockState *state = &builder->scope->blocks[header->order];
    const Join *join = &state->join;
    if (!join->edge_count)
        return;
    builder->scope->block = header;
    if (builder->has_virtuals)
        virtual_close_loop(builder, state);
    for (const Edge *edge = join->first; edge; edge = edge->next)
        jump(builder, edge->block, state->header);

    for (uint32_t slot = 0; slot < join->value_count; slot++) {
        IrRef phi = state->header_slots[slot];
        if (!loop_has_phi(builder, state, phi))
            continue;
        uint32_t start = graph->operands.count;
        VECTOR_PUSH(builder->arena, graph->operands, operand_of(builder, phi, 0));
        for (const Edge *edge = join->first; edge; edge = edge->next) {
            if (node_of(builder, edge->values[slot])->kind != node_of(builder, phi)->kind)
                builder->compilation->failure = "a loop changes the kind of a live value";
            VECTOR_PUSH(builder->arena, graph->operands, edge->values[slot]);
        }
        node_of(builder, phi)->operands = start;
        node_of(builder, phi)->operand_count = (uint16_t)(1 + join->edge_count);
    }
}
