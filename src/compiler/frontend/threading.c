// Jump threading. Inlining leaves many branches that test what the paths before them have just chosen: a
// result that is null on one path, a comparison that gave -1, 0 or 1, an object that is absent.
//
// If nothing has happened since those paths met, the merge is taken back. Each path that decides the branch
// goes straight to its side, and the others meet again and take the branch. No code is copied, and since
// nothing has been built on the merge yet, its phis are only in the slots and in virtual objects, and are
// easily replaced.
//
// Virtual objects of different classes cannot be merged, as when a method returns a Success or a Failure.
// What comes next mostly tells them apart, so the rest of a short block is built once for each path.
#include "compiler/frontend/virtual.h"

enum { EDGE_LIMIT = 8, NODE_LIMIT = 24, DEPTH_LIMIT = 3 };

// What a path carries: the scope's slots, and then the two operands of the test.
typedef struct Threader {
    Builder *builder;
    Test test;
    uint32_t slot_count;
    Join undecided;
} Threader;

static Test test_of(const Threader *self, const IrRef *values)
{
    return (Test){values[self->slot_count], values[self->slot_count + 1], self->test.condition,
                  self->test.if_unordered};
}

// ---- Which merges can be taken back ----

static bool is_idle_merge(const Builder *builder, IrBlockId block)
{
    if (!builder->dominance.items[block].is_merge ||
        ir_block(builder->graph, block)->predecessors.count > EDGE_LIMIT)
        return false;
    uint32_t count = 0;
    IR_EACH_NODE (builder->graph, ref, block)
        if (ir_has(node_of(builder, ref), OP_EFFECT) || ++count > NODE_LIMIT)
            return false;
    return true;
}

static bool is_computed_in(const Builder *builder, IrRef value, IrBlockId block)
{
    return node_of(builder, value)->block == block && node_of(builder, value)->op != IR_PHI;
}

// Whether all that is live exists on the edges into the current block. The slots of callers cannot be
// rewritten.
static bool is_known_on_edges(const Threader *self, const IrRef *values)
{
    const Builder *builder = self->builder;
    for (uint32_t i = 0; i < self->slot_count + 2; i++)
        if (is_computed_in(builder, values[i], builder->block))
            return false;
    for (const Scope *scope = builder->scope->caller; scope; scope = scope->caller)
        for (const IrRef *slot = scope->slots; slot < scope->top; slot++)
            if (node_of(builder, *slot)->block == builder->block)
                return false;
    const Bindings *bindings = builder->memory.objects;
    for (uint32_t i = 0; bindings && i < bindings->count; i++)
        for (uint32_t j = 0; j < bindings->items[i].part_count; j++)
            if (is_computed_in(builder, bindings->items[i].parts[j].value, builder->block))
                return false;
    return true;
}

static IrRef on_edge(const Builder *builder, IrRef value, IrBlockId block, uint32_t index)
{
    return node_of(builder, value)->block == block ? operand_of(builder, value, index) : value;
}

// Leaves another block current.
static bool is_decided_on_some_edge(Builder *builder, IrBlockId block, Test test, int depth)
{
    if (depth == DEPTH_LIMIT || !is_idle_merge(builder, block) || is_computed_in(builder, test.left, block) ||
        is_computed_in(builder, test.right, block))
        return false;
    for (uint32_t i = 0; i < ir_block(builder->graph, block)->predecessors.count; i++) {
        IrBlockId from = ir_block(builder->graph, block)->predecessors.items[i];
        Test before = test, simplified;
        before.left = on_edge(builder, test.left, block, i);
        before.right = on_edge(builder, test.right, block, i);
        simplified = before;
        block_enter(builder, from);
        if (infer_test(builder, &simplified) != SOMETIMES ||
            is_decided_on_some_edge(builder, from, before, depth + 1))
            return true;
    }
    return false;
}

static bool is_worth_taking_back(const Threader *self, const IrRef *values, int depth)
{
    Builder *builder = self->builder;
    IrBlockId block = builder->block;
    bool is_decided = is_decided_on_some_edge(builder, block, test_of(self, values), depth);
    block_enter(builder, block);
    return is_decided && is_known_on_edges(self, values);
}

// ---- Taking them back ----

static const Bindings *objects_on_edge(Builder *builder, const Bindings *merged, IrBlockId block,
                                       uint32_t index)
{
    if (!merged)
        return NULL;
    Binding *items = arena_copy(builder->arena, merged->items, merged->count * sizeof *items);
    for (uint32_t i = 0; i < merged->count; i++) {
        items[i].real = on_edge(builder, items[i].real, block, index);
        for (uint32_t j = 0; j < merged->items[i].part_count; j++) {
            Part part = merged->items[i].parts[j];
            part.value = on_edge(builder, part.value, block, index);
            if (part.value != merged->items[i].parts[j].value)
                items[i] = binding_with_part(builder, items[i], part);
        }
    }
    return bindings_of(builder, items, merged->count);
}

static void follow(Threader *self, const IrRef *values, int depth);

static void take_back(Threader *self, const IrRef *values, int depth)
{
    Builder *builder = self->builder;
    IrBlockId block = builder->block;
    Memory memory = builder->memory;
    for (uint32_t i = 0; i < ir_block(builder->graph, block)->predecessors.count; i++) {
        IrBlockId from = ir_block(builder->graph, block)->predecessors.items[i];
        ir_erase(node_of(builder, ir_block(builder->graph, from)->last));
        ir_block(builder->graph, from)->successors.count = 0;

        IrRef *before = arena_take(builder->arena, (self->slot_count + 2) * sizeof *before);
        for (uint32_t slot = 0; slot < self->slot_count + 2; slot++)
            before[slot] = on_edge(builder, values[slot], block, i);
        block_enter(builder, from);
        builder->memory = memory;
        builder->memory.objects = objects_on_edge(builder, memory.objects, block, i);
        follow(self, before, depth + 1);
    }
    IR_EACH_NODE (builder->graph, ref, block)
        ir_erase(node_of(builder, ref));
    IrBlock *merge = ir_block(builder->graph, block);
    merge->first = merge->last = IR_NONE;
    merge->predecessors.count = 0;
}

static void follow(Threader *self, const IrRef *values, int depth)
{
    Builder *builder = self->builder;
    Scope *scope = builder->scope;
    Test test = test_of(self, values);
    Verdict verdict = infer_test(builder, &test);
    if (verdict != SOMETIMES)
        scope_send(scope, edge_leave(builder), scope->block->successors[verdict == NEVER], values,
                   self->slot_count);
    else if (is_worth_taking_back(self, values, depth))
        take_back(self, values, depth);
    else
        join_add(&self->undecided, edge_leave(builder), values, self->slot_count + 2);
}

bool thread_branch(Builder *builder, Test *test, IrRef *values, uint32_t slot_count)
{
    if (!is_full_effort(builder->compilation) || !is_enabled(builder->compilation, PASS_BRANCH) ||
        builder->scope->shape->is_irreducible)
        return true;
    Threader self = {builder, *test, slot_count, {0}};
    values[slot_count] = test->left;
    values[slot_count + 1] = test->right;
    if (!is_worth_taking_back(&self, values, 0))
        return true;
    REMARK_HERE(builder, PASS_BRANCH, true, "branch",
                "its outcome is known on some of the paths to it, which skip it");
    take_back(&self, values, 0);
    if (!join_resume(builder, &self.undecided, values))
        return false;
    *test = test_of(&self, values);
    Verdict verdict = infer_test(builder, test);
    if (verdict != SOMETIMES)
        follow(&self, values, DEPTH_LIMIT);
    return verdict == SOMETIMES;
}

// ---- Keeping paths apart ----

enum { APART_EDGE_LIMIT = 4, APART_BYTECODE_LIMIT = 24, APART_NODE_LIMIT = 4000 };

// Whether the slot holds virtual objects of several classes, and otherwise only null.
static bool has_unlike_objects(const Builder *builder, const Join *join, uint32_t slot)
{
    IrRef model = IR_NONE;
    bool are_unlike = false;
    for (const Edge *edge = join->first; edge; edge = edge->next) {
        IrRef value = resolve_in(builder, edge->memory.objects, edge->values[slot]);
        if (is_constant(builder, value))
            continue;
        if (!is_name(builder, value) || allocation_of(builder, value)->element != TYPE_VOID)
            return false;
        are_unlike |= model && !are_alike(builder, model, value);
        model = value;
    }
    return are_unlike;
}

static bool is_live_at(const Scope *scope, uint32_t slot, uint32_t bci)
{
    return bci != scope->block->start || slot >= scope->description->info->max_locals ||
           set_has(scope->block->live, slot);
}

static bool had_better_not_meet(const Builder *builder, const Join *join, uint32_t bci)
{
    const Scope *scope = builder->scope;
    if (!builder->has_virtuals || join->edge_count < 2 || join->edge_count > APART_EDGE_LIMIT ||
        scope->block->end - bci > APART_BYTECODE_LIMIT || builder->graph->nodes.count > APART_NODE_LIMIT ||
        scope->shape->is_irreducible || (scope->block->assigned && bci == scope->block->start))
        return false;
    for (uint32_t slot = 0; slot < join->value_count; slot++)
        if (is_live_at(scope, slot, bci) && has_unlike_objects(builder, join, slot))
            return true;
    return false;
}

bool keep_paths_apart(Builder *builder, Join *join, uint32_t bci)
{
    if (!had_better_not_meet(builder, join, bci))
        return false;
    Scope *scope = builder->scope;
    join->edge_count = 0;
    for (Edge *edge = join->first; edge; edge = edge->next) {
        edge_resume(builder, edge);
        for (uint32_t slot = 0; slot < join->value_count; slot++)
            scope->slots[slot] = is_live_at(scope, slot, bci) ? edge->values[slot] : IR_NONE;
        scope->top = scope->slots + join->value_count;
        build_instructions(builder, bci);
    }
    return true;
}
