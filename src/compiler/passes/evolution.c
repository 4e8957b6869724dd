// Factors, constants and long terms are bounded so that no sum can leave 64 bits.
#include "compiler/passes/evolution.h"

enum { STEP_LIMIT = 48, FACTOR_BITS = 20, LONG_TERM_BITS = 36, CONSTANT_BITS = 56 };

static const Affine INVALID = {0};

static bool fits(__int128 number, unsigned bits)
{
    return number >= -((int64_t)1 << bits) && number <= (int64_t)1 << bits;
}

// ---- Algebra ----

Affine affine_constant(int64_t constant)
{
    return (Affine){.constant = constant, .is_valid = fits(constant, CONSTANT_BITS)};
}

Affine affine_term(IrRef value)
{
    return (Affine){.terms = {{value, 1}}, .count = 1, .is_valid = true};
}

static bool add_term(Affine *sum, IrRef value, int64_t factor)
{
    uint32_t i = 0;
    while (i < sum->count && sum->terms[i].value != value)
        i++;
    if (i == AFFINE_TERM_LIMIT)
        return false;
    factor += i < sum->count ? sum->terms[i].factor : 0;
    sum->count += i == sum->count;
    sum->terms[i] = (Term){value, (int32_t)factor};
    if (!factor)
        sum->terms[i] = sum->terms[--sum->count];
    return fits(factor, FACTOR_BITS);
}

Affine affine_add(Affine a, int64_t factor, Affine b)
{
    __int128 constant = a.constant + (__int128)factor * b.constant, step = a.step + (__int128)factor * b.step;
    if (!a.is_valid || !b.is_valid || !fits(factor, FACTOR_BITS) || !fits(constant, CONSTANT_BITS) ||
        !fits(step, FACTOR_BITS))
        return INVALID;
    a.constant = (int64_t)constant;
    a.step = (int32_t)step;
    for (uint32_t i = 0; i < b.count; i++) {
        if (!add_term(&a, b.terms[i].value, factor * b.terms[i].factor))
            return INVALID;
    }
    return a;
}

Affine affine_offset(Affine a, int64_t constant)
{
    return affine_add(a, 1, affine_constant(constant));
}

Affine affine_at(Affine a, Affine iteration)
{
    int32_t step = a.step;
    a.step = 0;
    return affine_add(a, step, iteration);
}

static bool is_small(const IrGraph *graph, IrRef term)
{
    Interval interval = interval_of(graph, term);
    return fits(interval.min, LONG_TERM_BITS) && fits(interval.max, LONG_TERM_BITS);
}

Interval affine_interval(const IrGraph *graph, Affine a)
{
    const int64_t limit = (int64_t)1 << LONG_TERM_BITS;
    Interval sum = {a.constant, a.constant};
    for (const Term *term = a.terms; term < a.terms + a.count; term++) {
        Interval value = interval_of(graph, term->value);
        value = (Interval){MIN(MAX(value.min, -limit), limit), MAX(MIN(value.max, limit), -limit)};
        sum.min += term->factor * (term->factor > 0 ? value.min : value.max);
        sum.max += term->factor * (term->factor > 0 ? value.max : value.min);
    }
    return sum;
}

// ---- Code ----

IrRef affine_emit(Cursor at, Affine a)
{
    IrRef sum = cursor_constant(at, KIND_LONG, 0);
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (const Term *term = a.terms; term < a.terms + a.count; term++) {
            if (term->factor * sign < 0)
                continue;
            IrRef product = cursor_with(at, IR_MUL, cursor_convert(at, term->value, KIND_LONG),
                                        (int64_t)term->factor * sign);
            sum = cursor_binary(at, sign > 0 ? IR_ADD : IR_SUB, sum, product);
        }
    }
    return cursor_with(at, IR_ADD, sum, a.constant);
}

Relation affine_emit_test(Cursor at, Affine a)
{
    const Term *first = &a.terms[0], *second = &a.terms[1];
    bool is_plain = a.count && a.count <= 2 && fits(a.constant, 30);
    for (uint32_t i = 0; i < a.count; i++)
        is_plain &= abs(a.terms[i].factor) == 1 && flow_node(at.flow, a.terms[i].value)->kind == KIND_INT;
    if (is_plain && a.count == 1)
        return (Relation){first->value, cursor_constant(at, KIND_INT, -first->factor * a.constant),
                          first->factor > 0 ? IF_GE : IF_LE};
    if (is_plain && first->factor != second->factor && (a.constant == 0 || a.constant == -1)) {
        Condition condition = a.constant ? IF_GT : IF_GE;
        return (Relation){first->value, second->value,
                          first->factor > 0 ? condition : condition_swap(condition)};
    }
    IrRef bound = cursor_constant(at, KIND_LONG, -a.constant);
    a.constant = 0;
    return (Relation){affine_emit(at, a), bound, IF_GE};
}

Affine affine_emit_last(Cursor at, Affine margin)
{
    int64_t size = -(int64_t)margin.step;
    margin.step = 0;
    bool divides = true;
    for (uint32_t i = 0; i < margin.count; i++)
        divides &= margin.terms[i].factor % size == 0;
    if (divides) {
        for (uint32_t i = 0; i < margin.count; i++)
            margin.terms[i].factor /= (int32_t)size;
        margin.constant = (margin.constant - (margin.constant < 0 ? size - 1 : 0)) / size;
        return margin;
    }
    // The reciprocal is rounded up, which is exact for every margin that an array can have.
    IrRef value = affine_emit(at, margin);
    return affine_term(size & (size - 1)
                           ? cursor_with(at, IR_MUL_HIGH, value, (int64_t)(UINT64_MAX / (uint64_t)size + 1))
                           : cursor_with(at, IR_SHR, value, __builtin_ctzll((uint64_t)size)));
}

// ---- Following values ----

typedef struct Search {
    const Evolution *evolution;
    IrRef candidate; // A phi that stands for itself.
    uint32_t steps;
    Margins *margins; // Or NULL, if nothing may be assumed.
} Search;

static Affine follow(Search *search, IrRef value);

static Affine follow_operand(Search *search, IrRef value, uint32_t index)
{
    return follow(search, flow_operand(search->evolution->flow, value, index));
}

static Affine follow_sum(Search *search, IrRef value, IrOp op)
{
    return affine_add(follow_operand(search, value, 0), op == IR_ADD ? 1 : -1,
                      follow_operand(search, value, 1));
}

// An invariant is only taken apart where that is exact, so its Affine is its very value.
static Affine follow_invariant(Search *search, IrRef value)
{
    const Flow *flow = search->evolution->flow;
    const IrNode *node = flow_node(flow, value);
    Affine parts = INVALID;
    if (node->op == IR_CONVERT && node->kind == KIND_LONG &&
        flow_node(flow, flow_operand(flow, value, 0))->kind == KIND_INT)
        parts = follow_operand(search, value, 0);
    else if ((node->op == IR_ADD || node->op == IR_SUB) &&
             (node->flags & IR_NO_WRAP || interval_is_exact(flow->graph, value)))
        parts = follow_sum(search, value, node->op);
    return parts.is_valid && parts.count <= 2 ? parts : affine_term(value);
}

static Affine follow_widened(Search *search, IrRef value)
{
    Affine narrow = search->margins ? follow_operand(search, value, 0) : INVALID;
    Affine below = affine_offset(narrow, -(int64_t)INT32_MIN),
           above = affine_add(affine_constant(INT32_MAX), -1, narrow);
    if (!below.is_valid || !above.is_valid)
        return INVALID;
    margins_add(search->evolution->flow, search->margins, below);
    margins_add(search->evolution->flow, search->margins, above);
    return narrow;
}

static Affine follow_phi(Search *search, IrRef phi)
{
    const Evolution *evolution = search->evolution;
    const IrNode *node = flow_node(evolution->flow, phi);
    if (phi == search->candidate)
        return affine_term(phi);
    if (node->block == evolution->loop->header) {
        const Induction *induction = evolution_induction(evolution, phi);
        if (!induction)
            return INVALID;
        Affine start = follow_operand(search, phi, FROM_PREHEADER);
        start.step = induction->step;
        return start;
    }
    Affine first = follow_operand(search, phi, 0);
    for (uint32_t i = 1; first.is_valid && i < node->operand_count; i++) {
        Affine difference = affine_add(first, -1, follow_operand(search, phi, i));
        first.is_valid = affine_is_constant(difference) && !difference.constant;
    }
    return first;
}

static Affine follow(Search *search, IrRef value)
{
    const Flow *flow = search->evolution->flow;
    const IrNode *node = flow_node(flow, value);
    if ((node->kind != KIND_INT && node->kind != KIND_LONG) || node->op == IR_SYMBOL ||
        ++search->steps > STEP_LIMIT)
        return INVALID;
    if (node->op == IR_CONSTANT)
        return affine_constant(node->immediate);
    if (loop_is_invariant(flow, search->evolution->loop, value))
        return follow_invariant(search, value);

    switch (node->op) {
    case IR_PHI: return follow_phi(search, value);
    case IR_ADD:
    case IR_SUB: return follow_sum(search, value, node->op);
    case IR_NEG: return affine_add(affine_constant(0), -1, follow_operand(search, value, 0));
    case IR_CONVERT:
        return node->kind == KIND_INT ? follow_operand(search, value, 0) : follow_widened(search, value);
    case IR_MUL:
    case IR_SHL: {
        const IrNode *by = flow_node(flow, flow_operand(flow, value, 1));
        if (by->op != IR_CONSTANT || (node->op == IR_SHL && (uint64_t)by->immediate > FACTOR_BITS))
            return INVALID;
        return affine_add(affine_constant(0), node->op == IR_MUL ? by->immediate : 1 << by->immediate,
                          follow_operand(search, value, 0));
    }
    default: return INVALID;
    }
}

Affine evolution_of(const Evolution *evolution, IrRef value)
{
    return follow(&(Search){.evolution = evolution}, value);
}

Affine evolution_of_widened(const Evolution *evolution, IrRef value, Margins *margins)
{
    return follow(&(Search){.evolution = evolution, .margins = margins}, value);
}

const Induction *evolution_induction(const Evolution *evolution, IrRef phi)
{
    VECTOR_EACH (induction, evolution->inductions) {
        if (induction->phi == phi)
            return induction;
    }
    return NULL;
}

void evolution_analyze(Evolution *evolution, Flow *flow, Loop *loop)
{
    *evolution = (Evolution){.flow = flow, .loop = loop};
    FLOW_EACH_PHI (flow->graph, phi, loop->header) {
        Affine next = follow_operand(&(Search){evolution, phi, 0, NULL}, phi, FROM_LATCH);
        Affine step = affine_add(next, -1, affine_term(phi));
        if (affine_is_constant(step) && fits(step.constant, FACTOR_BITS))
            VECTOR_PUSH(flow->arena, evolution->inductions, (Induction){phi, (int32_t)step.constant});
    }
}

// ---- Tests ----

bool evolution_ordering(const Evolution *evolution, IrRef test, Ordering *ordering)
{
    return evolution_ordering_widened(evolution, test, ordering, NULL);
}

bool evolution_ordering_widened(const Evolution *evolution, IrRef test, Ordering *ordering,
                                Margins *widenings)
{
    const Flow *flow = evolution->flow;
    const IrNode *node = flow_node(flow, test);
    uint32_t stay = 0;
    if (node->op != IR_CHECK &&
        (node->op != IR_BRANCH || !loop_exits_at(flow, evolution->loop, node->block, &stay)))
        return false;
    Condition condition = stay ? condition_negate(node->detail) : node->detail;
    Affine left = evolution_of_widened(evolution, flow_operand(flow, test, 0), widenings),
           right = evolution_of_widened(evolution, flow_operand(flow, test, 1), widenings);
    if (!left.is_valid || !right.is_valid || condition == IF_EQ || (!left.step && !right.step))
        return false;

    bool descends = condition == IF_GT || condition == IF_GE || condition == IF_ABOVE ||
                    condition == IF_ABOVE_OR_EQUAL || (condition == IF_NE && left.step < right.step);
    *ordering = (Ordering){
        .low = descends ? right : left,
        .high = descends ? left : right,
        .gap = !condition_holds(condition, 0, 0),
        .kind = flow_node(flow, flow_operand(flow, test, 0))->kind,
        .condition = condition,
    };
    Affine margins[MARGINS_PER_TEST];
    ordering_margins(ordering, margins);
    return margins[0].is_valid && margins[1].is_valid && margins[2].is_valid;
}

void ordering_margins(const Ordering *ordering, Affine margins[MARGINS_PER_TEST])
{
    bool is_int = ordering->kind == KIND_INT;
    margins[0] = affine_offset(affine_add(ordering->high, -1, ordering->low), -ordering->gap);
    margins[1] = ordering->condition >= IF_BELOW ? ordering->low
                 : is_int                        ? affine_offset(ordering->low, -(int64_t)INT32_MIN)
                                                 : affine_constant(0);
    margins[2] = is_int ? affine_add(affine_constant(INT32_MAX), -1, ordering->high) : affine_constant(0);
}

bool margin_holds(const IrGraph *graph, Affine margin)
{
    return margin.is_valid && margin.step >= 0 && affine_interval(graph, margin).min >= 0;
}

bool margin_fails(const IrGraph *graph, Affine margin)
{
    return !margin.is_valid || affine_interval(graph, margin).max < 0;
}

void margins_note_terms(Flow *flow, Margins *margins, Affine operand)
{
    for (const Term *term = operand.terms; term < operand.terms + operand.count; term++) {
        bool is_known = flow_node(flow, term->value)->kind == KIND_INT || is_small(flow->graph, term->value);
        VECTOR_EACH (known, margins->long_terms)
            is_known |= *known == term->value;
        if (!is_known)
            VECTOR_PUSH(flow->arena, margins->long_terms, term->value);
    }
}

void margins_add(Flow *flow, Margins *margins, Affine margin)
{
    ASSERT(margin.is_valid);
    margins_note_terms(flow, margins, margin);
    if (margin_holds(flow->graph, margin))
        return;
    VECTOR_EACH (known, margins->list) {
        if (margin_holds(flow->graph, affine_add(margin, -1, *known)))
            return;
    }
    uint32_t kept = 0;
    VECTOR_EACH (known, margins->list) {
        if (!margin_holds(flow->graph, affine_add(*known, -1, margin)))
            margins->list.items[kept++] = *known;
    }
    margins->list.count = kept;
    VECTOR_PUSH(flow->arena, margins->list, margin);
}

Relation margins_emit_smallness(Cursor at, IrRef long_term)
{
    IrRef high = cursor_with(at, IR_ADD, cursor_with(at, IR_SHR, long_term, LONG_TERM_BITS), 1);
    return (Relation){high, cursor_constant(at, KIND_LONG, 2), IF_BELOW};
}
