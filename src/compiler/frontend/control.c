// Jumps, branches, switches and returns, and the pruning of those ways that the profile has never seen taken.
#include "compiler/frontend/virtual.h"

#define SETUP_SAMPLE 100
#define SETUP_FREQUENCY 50.0f

static uint32_t slot_count(const Scope *scope)
{
    return (uint32_t)(scope->top - scope->slots);
}

// With room for two more.
static IrRef *copy_slots(Builder *builder)
{
    size_t size = slot_count(builder->scope) * sizeof(IrRef);
    return memcpy(arena_take(builder->arena, size + 2 * sizeof(IrRef)), builder->scope->slots, size);
}

static bool prunes(const Builder *builder)
{
    return builder->compilation->request->prune_unreached && is_enabled(builder->compilation, PASS_BRANCH);
}

bool scope_returns_freely(const Builder *builder, uint32_t bci, IrRef top)
{
    const Scope *scope = builder->scope;
    return scope->caller && !scope->is_synchronized &&
           (scope->code[bci] == BC_IRETURN || (scope->code[bci] == BC_ARETURN && is_name(builder, top)));
}

// A jump to a return is a return. That keeps `return a < b` in two constants for the caller to branch on.
void build_goto(Builder *builder, const ShapeBlock *target)
{
    Scope *scope = builder->scope;
    if (scope_returns_freely(builder, target->start, scope->top[-1]))
        build_return(builder);
    else
        scope_send(scope, edge_leave(builder), target, copy_slots(builder), slot_count(scope));
}

// ---- Branches ----

static Test pop_test(Builder *builder, Opcode opcode)
{
    IrRef top = pop_value(builder);
    if (opcode >= BC_IFNULL)
        return test_against_zero(builder, opcode - BC_IFNULL, top);
    if (opcode <= BC_IFLE)
        return test_against_zero(builder, opcode - BC_IFEQ, top);
    return (Test){pop_value(builder), top, opcode - (opcode >= BC_IF_ACMPEQ ? BC_IF_ACMPEQ : BC_IF_ICMPEQ),
                  false};
}

// The interpreter executes the branch again, so that the profile learns of it. Constants that send it the
// right way stand in for the real operands, which may be the outcome of a test that was never computed.
static IrStateId state_of_pruned_side(Builder *builder, Test test, bool is_taken)
{
    static const int8_t holding[] = {[IF_EQ] = 0, [IF_NE] = 1, [IF_LT] = -1,
                                     [IF_GE] = 0, [IF_GT] = 1, [IF_LE] = 0};
    Scope *scope = builder->scope;
    const ShapeBlock *target = scope->block->successors[!is_taken];
    IrRef *slots = scope->slots;
    size_t size = (size_t)(scope->top_before - slots) * sizeof(IrRef);
    const IrRef *saved = arena_copy(builder->arena, slots, size);

    if (node_of(builder, test.left)->kind == KIND_INT) {
        scope->top_before[-1] = build_int(builder, 0);
        scope->top[0] =
            build_int(builder, holding[is_taken ? test.condition : condition_negate(test.condition)]);
    } else if (node_of(builder, test.right)->op == IR_OBJECT) {
        scope->top[0] =
            is_taken == (test.condition == IF_EQ) ? test.right : build_object(builder, SYMBOL_NONE);
    }
    for (uint32_t local = 0; local < scope->description->info->max_locals; local++)
        slots[local] = set_has(target->live, local) ? slots[local] : IR_NONE;
    IrStateId state = state_before(builder);
    memcpy(slots, saved, size);
    return state;
}

// A way that was taken just once in a hot loop has most likely set something up. Leaving it out takes its
// calls and stores out of the loop.
static bool was_only_for_setup(const Builder *builder, BranchCounts counts)
{
    const Scope *scope = builder->scope;
    const ShapeBlock *rare = scope->block->successors[counts.taken > counts.not_taken];
    return MIN(counts.taken, counts.not_taken) == 1 && MAX(counts.taken, counts.not_taken) >= SETUP_SAMPLE &&
           current_frequency(builder) >= SETUP_FREQUENCY && rare->loop_depth >= scope->block->loop_depth &&
           may_speculate(builder, TRAP_VALUE_GUESS) && may_speculate(builder, TRAP_UNREACHED);
}

void build_branch(Builder *builder, Opcode opcode)
{
    Scope *scope = builder->scope;
    ShapeBlock *const *sides = scope->block->successors;
    Test written = pop_test(builder, opcode), test = written;
    Verdict verdict = infer_test(builder, &test);
    if (scope->peeling)
        virtual_note_branch(scope, verdict);
    if (verdict != SOMETIMES) {
        REMARK_HERE(builder, PASS_BRANCH, true, "branch", "its outcome is known");
        build_goto(builder, sides[verdict == NEVER]);
        return;
    }

    BranchCounts counts = oracle_branch_counts(builder->oracle, scope->method, scope->bci);
    bool is_one_way = !counts.taken != !counts.not_taken;
    if (prunes(builder) && (is_one_way || was_only_for_setup(builder, counts))) {
        bool is_taken = counts.taken > counts.not_taken;
        REMARK_HERE(builder, PASS_BRANCH, true, "branch", "it has %s gone one way, so the other is left out",
                    is_one_way ? "always" : "all but once");
        build_guard(builder, is_taken ? test : test_negate(builder, test),
                    is_one_way ? TRAP_UNREACHED : TRAP_VALUE_GUESS,
                    state_of_pruned_side(builder, written, !is_taken));
        build_goto(builder, sides[!is_taken]);
        return;
    }

    Shares shares = branch_shares(builder, scope->block, counts);
    IrRef *values = copy_slots(builder);
    if (!thread_branch(builder, &test, values, slot_count(scope)))
        return;
    Fork fork = build_undecided_fork(builder, test, shares.of_side[0], shares.of_side[1]);
    scope_send(scope, fork.no, sides[1], values, slot_count(scope));
    scope_send(scope, fork.yes, sides[0], values, slot_count(scope));
}

// ---- Switches ----

typedef struct SwitchBuilder {
    const IrRef *values;
    const float *shares; // By the block's successors.
    uint32_t successor_count;
    uint32_t trap_successor; // 1 + its index, as in BlockState.
    Edge *trap;
} SwitchBuilder;

// The index of the successor that leads to the target of a case, or for 0 of the default.
static uint32_t switch_successor(Builder *builder, SwitchBuilder *self, uint32_t index)
{
    Scope *scope = builder->scope;
    ShapeBlock *target = scope->block->successors[index];
    uint32_t *successor = &scope->blocks[target->order].switch_successor;
    if (*successor) {
        IrBlock *shared = ir_block(
            builder->graph, ir_block(builder->graph, builder->block)->successors.items[*successor - 1]);
        if (!shared->is_cold && is_full_effort(builder->compilation))
            shared->frequency += current_frequency(builder) * self->shares[index];
        return *successor - 1;
    }

    bool is_reached = scope_may_reach(builder, scope, target);
    if (is_reached || !prunes(builder)) {
        Edge *edge = edge_fork_off(builder, is_reached ? self->shares[index] : 0);
        scope_send(scope, edge, target, self->values, slot_count(scope));
        *successor = ++self->successor_count;
    } else {
        if (!self->trap) {
            self->trap = edge_fork_off(builder, 0);
            self->trap_successor = ++self->successor_count;
        }
        *successor = self->trap_successor;
    }
    return *successor - 1;
}

static const ShapeBlock *switch_target_of(const Scope *scope, const Switch *table, int32_t key)
{
    for (uint32_t i = 0; i < table->count; i++)
        if (switch_key(table, i) == key)
            return scope->block->successors[1 + i];
    return scope->block->successors[0];
}

void build_switch(Builder *builder)
{
    Scope *scope = builder->scope;
    ShapeBlock *const *targets = scope->block->successors;
    Switch table = bytecode_switch(scope->code, scope->bci);
    IrRef key = pop_value(builder);
    Type range = infer_type(builder, key);
    if (range.min == range.max) {
        build_goto(builder, switch_target_of(scope, &table, range.min));
        return;
    }

    SwitchBuilder self = {.values = copy_slots(builder),
                          .shares = switch_shares(builder, scope->block, scope->bci)};
    switch_successor(builder, &self, 0);
    IrCase *cases = arena_take(builder->arena, table.count * sizeof(IrCase));
    uint32_t count = 0;
    for (uint32_t i = 0; i < table.count; i++) {
        int32_t value = switch_key(&table, i);
        uint32_t successor =
            value < range.min || value > range.max ? 0 : switch_successor(builder, &self, 1 + i);
        if (successor)
            cases[count++] = (IrCase){value, successor};
    }
    for (uint32_t i = 0; i <= table.count; i++)
        scope->blocks[targets[i]->order].switch_successor = 0;

    if (count) {
        VECTOR_PUSH(builder->arena, builder->graph->switches, (IrSwitch){cases, count});
        build_exit(builder, (IrNode){.op = IR_SWITCH, .immediate = builder->graph->switches.count - 1},
                   OPERANDS(key));
    } else {
        build_exit(builder, (IrNode){.op = IR_JUMP}, NO_OPERANDS);
    }
    if (edge_resume(builder, self.trap))
        build_trap(builder, TRAP_UNREACHED);
}

// ---- Returns ----

void build_return(Builder *builder)
{
    Scope *scope = builder->scope;
    BasicType type = scope->description->signature->result;
    IrRef value = type == TYPE_VOID ? IR_NONE : build_narrow(builder, pop_value(builder), type);
    if (!scope->call)
        value = build_real(builder, value); // While the state still holds the method's lock.

    // Whoever sees the object must see its final fields (JLS 17.5).
    if (scope->wrote_final)
        build_fence(builder, FENCE_PUBLISH);
    if (scope->is_synchronized)
        build_unlock(builder, scope->stack[-1]);

    if (scope->call)
        call_return(builder, scope->call, value);
    else
        build_exit(builder, (IrNode){.op = IR_RETURN}, &value, value != IR_NONE);
}
