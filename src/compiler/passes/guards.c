// Removal of the checks that follow an induction variable: range checks, and the tests that strings,
// buffers, memory segments and lists make of an index.
//
// An exit that each iteration passes tells which iteration is the last. A check holds throughout if its
// margins do in the first and the last one. What cannot be proved of that becomes a guard before the loop.
#include "compiler/passes/loops.h"
#include "compiler/passes/strides.h"

enum { GUARD_LIMIT = 24, TABLE_SIZE_LIMIT = 256, ENDING_MARGIN_LIMIT = 9, WIDENING_LIMIT = 4 };

typedef struct Guards {
    Evolution evolution;
    Cursor before;
    IrRef exit;  // Or none.
    Affine last; // The last iteration that gets past the exit, provided that these hold:
    Affine ending[ENDING_MARGIN_LIMIT];
    uint32_t ending_count;
    Ordering ordering;
    Margins margins[2]; // The second are bold.
} Guards;

static TrapReason reason_of(bool is_bold)
{
    return is_bold ? TRAP_BOLD_GUESS : TRAP_BOUND_GUESS;
}

static void add_guard(const Guards *guards, Relation relation, TrapReason reason)
{
    cursor_guard(guards->before, guards->evolution.loop, relation, reason);
}

// ---- The last iteration ----

static bool can_end_loop(const Guards *guards, IrRef test, Ordering *ordering)
{
    if (flow_node(guards->evolution.flow, test)->op == IR_CHECK &&
        flow_node(guards->evolution.flow, test)->reason != TRAP_UNREACHED)
        return false;
    if (!evolution_ordering(&guards->evolution, test, ordering) || ordering->condition >= IF_BELOW)
        return false;
    int32_t closing = ordering->low.step - ordering->high.step;
    return ordering->condition == IF_NE ? closing == 1 : closing > 0;
}

// A branch if there is one. Where the profile has never seen the loop end, its exit is a check.
static void find_exit(Guards *guards)
{
    const Flow *flow = guards->evolution.flow;
    const Loop *loop = guards->evolution.loop;
    VECTOR_EACH (id, loop->blocks) {
        if (flow_block(flow, *id)->loop != loop || !loop_always_runs(flow, loop, *id))
            continue;
        IR_EACH_NODE (flow->graph, ref, *id) {
            Ordering ordering;
            bool is_branch = flow_node(flow, ref)->op == IR_BRANCH;
            if ((guards->exit && !is_branch) || !can_end_loop(guards, ref, &ordering))
                continue;
            guards->exit = ref;
            guards->ordering = ordering;
            if (is_branch)
                return;
        }
    }
}

// The loop ends for sure if neither operand of its exit wraps before then.
static void find_last_iteration(Guards *guards)
{
    const Ordering *ordering = &guards->ordering;
    Affine margins[MARGINS_PER_TEST];
    ordering_margins(ordering, margins);
    guards->last = affine_emit_last(guards->before, margins[0]);
    if (ordering->condition == IF_NE)
        guards->ending[guards->ending_count++] = affine_offset(guards->last, 1);
    for (unsigned i = 0; ordering->kind == KIND_INT && i < 4; i++) {
        Affine operand = affine_at(i & 1 ? ordering->low : ordering->high,
                                   i & 2 ? affine_offset(guards->last, 1) : affine_constant(0));
        guards->ending[guards->ending_count++] = affine_offset(operand, -(int64_t)INT32_MIN);
        guards->ending[guards->ending_count++] = affine_add(affine_constant(INT32_MAX), -1, operand);
    }
}

// ---- Checks ----

static bool follows_exit(const Guards *guards, IrRef check)
{
    const Flow *flow = guards->evolution.flow;
    IrBlockId block = flow_node(flow, check)->block, exit = flow_node(flow, guards->exit)->block;
    if (block != exit)
        return flow_dominates(flow, exit, block);
    IrRef ref = ir_block(flow->graph, block)->first;
    while (ref != check && ref != guards->exit)
        ref = flow_node(flow, ref)->next;
    return ref == guards->exit;
}

typedef struct Needs {
    Affine margins[2 * (MARGINS_PER_TEST + WIDENING_LIMIT) + ENDING_MARGIN_LIMIT];
    uint32_t count;
    bool needs_exit;
} Needs;

static Needs list_needs(const Guards *guards, IrRef check, const Ordering *ordering, const Margins *widenings)
{
    Needs needs = {0};
    Affine margins[MARGINS_PER_TEST + WIDENING_LIMIT];
    ordering_margins(ordering, margins);
    uint32_t count = MARGINS_PER_TEST;
    VECTOR_EACH (margin, widenings->list)
        margins[count++] = *margin;
    for (unsigned i = 0; i < count; i++) {
        bool falls = margins[i].step < 0, follows = falls && guards->exit && follows_exit(guards, check);
        if (!follows)
            needs.margins[needs.count++] = affine_at(margins[i], affine_constant(0));
        if (falls)
            needs.margins[needs.count++] = affine_at(margins[i], affine_offset(guards->last, !follows));
        needs.needs_exit |= falls;
    }
    for (uint32_t i = 0; needs.needs_exit && i < guards->ending_count; i++)
        needs.margins[needs.count++] = guards->ending[i];
    return needs;
}

typedef struct Outcome {
    bool is_removed;
    const char *reason;
} Outcome;

static const Outcome GUARDED = {true, "replaced by a guard before the loop"};

static Outcome guard_ordering(Guards *guards, IrRef check, const Ordering *ordering, const Margins *widenings)
{
    Flow *flow = guards->evolution.flow;
    const Loop *loop = guards->evolution.loop;
    Needs needs = list_needs(guards, check, ordering, widenings);
    if (needs.needs_exit && !guards->exit)
        return (Outcome){false, "the loop has no fixed number of iterations"};

    Margins own = {0};
    VECTOR_EACH (term, widenings->long_terms)
        margins_note_terms(flow, &own, affine_term(*term));
    Affine operands[] = {ordering->low, ordering->high, guards->ordering.low, guards->ordering.high};
    for (unsigned i = 0; i < (needs.needs_exit ? 4 : 2); i++)
        margins_note_terms(flow, &own, operands[i]);
    for (uint32_t i = 0; i < needs.count; i++) {
        if (margin_fails(flow->graph, needs.margins[i]))
            return (Outcome){false, "the index is out of range in the first or the last iteration"};
        margins_add(flow, &own, needs.margins[i]);
    }
    if (!own.list.count && !own.long_terms.count)
        return (Outcome){true, "the loop's limits keep the index in range"};

    bool is_bold = !loop_always_runs(flow, loop, flow_node(flow, check)->block);
    Margins *margins = &guards->margins[is_bold];
    const char *obstacle = loop_guess_obstacle(flow, loop, reason_of(is_bold));
    if (obstacle)
        return (Outcome){false, obstacle};
    if (margins->list.count >= GUARD_LIMIT)
        return (Outcome){false, "the loop has too many guards"};
    VECTOR_EACH (margin, own.list)
        margins_add(flow, margins, *margin);
    VECTOR_EACH (term, own.long_terms)
        margins_note_terms(flow, margins, affine_term(*term));
    return GUARDED;
}

// The index changes by an invariant. In longs, which do not wrap, it lies between its first and its last
// value.
static Outcome guard_stride(Guards *guards, IrRef check, Stride stride)
{
    Flow *flow = guards->evolution.flow;
    Cursor at = guards->before;
    const char *obstacle = loop_guess_obstacle(flow, guards->evolution.loop, TRAP_BOLD_GUESS);
    if (obstacle)
        return (Outcome){false, obstacle};
    for (uint32_t i = 0; i < guards->ending_count; i++) {
        if (margin_fails(flow->graph, guards->ending[i]))
            return (Outcome){false, "the loop's counter may overflow"};
    }
    Margins *margins = &guards->margins[true];
    margins_note_terms(flow, margins, guards->ordering.low);
    margins_note_terms(flow, margins, guards->ordering.high);
    for (uint32_t i = 0; i < guards->ending_count; i++)
        margins_add(flow, margins, guards->ending[i]);

    IrRef length = flow_operand(flow, check, 1), last = affine_emit(at, guards->last);
    IrRef distance = cursor_binary(at, IR_MUL, last, cursor_convert(at, stride.step, KIND_LONG));
    Relation relations[] = {
        {last, cursor_constant(at, KIND_LONG, INT32_MAX), IF_LE},
        {length, cursor_constant(at, KIND_INT, 0), IF_GE},
        {stride.start, length, IF_BELOW},
        {cursor_binary(at, IR_ADD, cursor_convert(at, stride.start, KIND_LONG), distance),
         cursor_convert(at, length, KIND_LONG), IF_BELOW},
    };
    for (size_t i = 0; i < COUNT_OF(relations); i++)
        add_guard(guards, relations[i], TRAP_BOLD_GUESS);
    return GUARDED;
}

static bool has_stride(const Guards *guards, IrRef check, Stride *stride)
{
    const Flow *flow = guards->evolution.flow;
    const Loop *loop = guards->evolution.loop;
    return guards->exit && guards->last.is_valid && follows_exit(guards, check) &&
           loop_always_runs(flow, loop, flow_node(flow, check)->block) &&
           loop_is_invariant(flow, loop, flow_operand(flow, check, 1)) &&
           stride_emit(&guards->evolution, guards->before, flow_operand(flow, check, 0), stride);
}

// An index that is masked, or small by its type, is likely to be meant for a table that is large enough.
static Outcome guard_table(Guards *guards, IrRef check)
{
    Flow *flow = guards->evolution.flow;
    const Loop *loop = guards->evolution.loop;
    IrRef index = flow_operand(flow, check, 0), length = flow_operand(flow, check, 1), largest = IR_NONE;
    if (!loop_is_invariant(flow, loop, length))
        return (Outcome){false, "the array may change in the loop"};
    Interval interval = interval_of(flow->graph, index);
    if (interval_is_within(interval, 0, TABLE_SIZE_LIMIT - 1))
        largest = cursor_constant(guards->before, KIND_INT, interval.max);
    for (uint32_t i = 0; !largest && flow_node(flow, index)->op == IR_AND && i < 2; i++)
        largest = loop_is_invariant(flow, loop, flow_operand(flow, index, i)) ? flow_operand(flow, index, i)
                                                                              : IR_NONE;

    const IrNode *mask = flow_node(flow, largest), *size = flow_node(flow, length);
    if (!largest || (mask->op == IR_CONSTANT &&
                     (mask->immediate < 0 || (size->op == IR_CONSTANT ? mask->immediate >= size->immediate
                                                                      : mask->immediate > UINT16_MAX))))
        return (Outcome){false, "the index does not change by a fixed step"};
    const char *obstacle = loop_guess_obstacle(flow, loop, TRAP_BOLD_GUESS);
    if (obstacle)
        return (Outcome){false, obstacle};
    add_guard(guards, (Relation){largest, length, IF_BELOW}, TRAP_BOLD_GUESS);
    return (Outcome){true, "replaced by a guard that the array is large enough for any such index"};
}

// A check that the low bits of an address are zero holds throughout if it does at first, and each step leaves
// those bits alone. They are the same whatever wraps, so the margins do not matter.
static bool guard_alignment(Guards *guards, IrRef check)
{
    Flow *flow = guards->evolution.flow;
    const Loop *loop = guards->evolution.loop;
    IrRef bits = flow_operand(flow, check, 0);
    const IrNode *zero = flow_node(flow, flow_operand(flow, check, 1));
    if (flow_node(flow, check)->detail != IF_EQ || zero->op != IR_CONSTANT || zero->immediate ||
        flow_node(flow, bits)->op != IR_AND ||
        flow_node(flow, flow_operand(flow, bits, 1))->op != IR_CONSTANT)
        return false;
    int64_t mask = flow_node(flow, flow_operand(flow, bits, 1))->immediate;
    IrRef value = flow_operand(flow, bits, 0);
    if (flow_node(flow, value)->op == IR_OR) { // A segment on the heap adds its array's alignment.
        const IrNode *added = flow_node(flow, flow_operand(flow, value, 1));
        value = added->op == IR_CONSTANT && !(added->immediate & mask) ? flow_operand(flow, value, 0) : value;
    }
    Affine address = evolution_of_widened(&guards->evolution, value, &(Margins){0});
    if (mask < 0 || mask > UINT16_MAX || mask & (mask + 1) || !address.is_valid || !address.step ||
        address.step & mask)
        return false;

    TrapReason reason = reason_of(!loop_always_runs(flow, loop, flow_node(flow, check)->block));
    const char *obstacle = loop_guess_obstacle(flow, loop, reason);
    REMARK(flow->compilation, flow_position(flow, check), PASS_BOUNDS, !obstacle, "alignment check", "%s",
           obstacle ? obstacle : GUARDED.reason);
    if (obstacle)
        return false;
    Cursor at = guards->before;
    IrRef first = cursor_with(at, IR_AND, affine_emit(at, address), mask);
    add_guard(guards, (Relation){first, cursor_constant(at, KIND_LONG, 0), IF_EQ}, reason);
    ir_erase(flow_node(flow, check));
    return true;
}

static bool treat_check(Guards *guards, IrRef check)
{
    Flow *flow = guards->evolution.flow;
    const IrNode *node = flow_node(flow, check);
    if (node->op != IR_CHECK || check == guards->exit)
        return false;
    bool is_range_check =
        node->detail == IF_BELOW && flow_node(flow, flow_operand(flow, check, 0))->kind == KIND_INT;
    Ordering ordering;
    Stride stride;
    Outcome outcome;
    Margins widenings = {0};
    bool is_affine = evolution_ordering_widened(&guards->evolution, check, &ordering, &widenings) &&
                     ordering.condition != IF_NE && widenings.list.count <= WIDENING_LIMIT;
    if (is_affine)
        outcome = guard_ordering(guards, check, &ordering, &widenings);
    else if (is_range_check && has_stride(guards, check, &stride))
        outcome = guard_stride(guards, check, stride);
    else if (is_range_check)
        outcome = guard_table(guards, check);
    else
        return guard_alignment(guards, check);
    REMARK(flow->compilation, flow_position(flow, check), PASS_BOUNDS, outcome.is_removed, "range check",
           "%s", outcome.reason);
    if (!outcome.is_removed)
        return false;
    if (is_affine)
        VECTOR_PUSH(flow->arena, guards->evolution.loop->exact_values, flow_operand(flow, check, 0));
    ir_erase(flow_node(flow, check));
    return true;
}

bool loop_guard(Flow *flow, Loop *loop)
{
    Guards guards = {0};
    evolution_analyze(&guards.evolution, flow, loop);
    find_exit(&guards);
    Cursor at = guards.before = cursor_before_loop(flow, loop);
    if (guards.exit)
        find_last_iteration(&guards);

    uint32_t removed = 0;
    VECTOR_EACH (id, loop->blocks) {
        if (flow_block(flow, *id)->loop != loop || ir_block(flow->graph, *id)->is_cold)
            continue;
        IR_EACH_NODE (flow->graph, ref, *id)
            removed += treat_check(&guards, ref);
    }
    for (unsigned is_bold = 0; is_bold < 2; is_bold++) {
        VECTOR_EACH (term, guards.margins[is_bold].long_terms)
            add_guard(&guards, margins_emit_smallness(at, *term), reason_of(is_bold));
        VECTOR_EACH (margin, guards.margins[is_bold].list)
            add_guard(&guards, affine_emit_test(at, *margin), reason_of(is_bold));
    }
    cursor_enter_loop(at, loop);
    loop->size -= removed;
    return removed;
}
