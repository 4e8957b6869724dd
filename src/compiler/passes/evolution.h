// Scalar evolution: values that change by a constant in each iteration, and how long tests of them hold.
//
// All arithmetic here is exact, while the program's wraps. So an Affine only stands for a number that is
// congruent to the value. Wherever that number is shown to be in the range of the value's kind, it is the
// value; the margins of a test include that.
#pragma once

#include "compiler/passes/cursor.h"
#include "compiler/passes/ranges.h"

enum { AFFINE_TERM_LIMIT = 6 };

typedef struct Term {
    IrRef value; // Invariant.
    int32_t factor;
} Term;

// In iteration k, counted from 0: the terms + constant + k * step.
typedef struct Affine {
    Term terms[AFFINE_TERM_LIMIT];
    int64_t constant;
    int32_t step;
    uint8_t count;
    bool is_valid;
} Affine;

typedef struct Induction {
    IrRef phi;
    int32_t step;
} Induction;

typedef struct Evolution {
    Flow *flow;
    Loop *loop; // Regular.
    VECTOR(Induction) inductions;
} Evolution;

// A test, as low + gap <= high.
typedef struct Ordering {
    Affine low, high;
    int gap;
    Kind kind;
    Condition condition; // As it was written.
} Ordering;

// Numbers that must not be negative. None follows from another.
typedef struct Margins {
    VECTOR(Affine) list;
    VECTOR(IrRef) long_terms; // These must be small, lest anything overflow.
} Margins;

Affine affine_constant(int64_t constant);
Affine affine_term(IrRef value);
Affine affine_add(Affine a, int64_t factor, Affine b); // a + factor * b
Affine affine_offset(Affine a, int64_t constant);
Affine affine_at(Affine a, Affine iteration);
Interval affine_interval(const IrGraph *graph, Affine a); // In the first iteration.

static inline bool affine_is_constant(Affine a)
{
    return a.is_valid && !a.count && !a.step;
}

// These emit code for the first iteration: its value as a long, and whether that is not negative.
IrRef affine_emit(Cursor at, Affine a);
Relation affine_emit_test(Cursor at, Affine a);

// The last iteration in which a falling margin holds. It is negative if there is none.
Affine affine_emit_last(Cursor at, Affine margin);

void evolution_analyze(Evolution *evolution, Flow *flow, Loop *loop);
const Induction *evolution_induction(const Evolution *evolution, IrRef phi); // Or NULL.
Affine evolution_of(const Evolution *evolution, IrRef value);

// The same for a long that may have widened ints in it. It holds as long as the margins that are added do.
Affine evolution_of_widened(const Evolution *evolution, IrRef value, Margins *margins);

// Of a CHECK, or of a BRANCH that leaves the loop: what lets the iteration go on. Returns false for any
// other node, and unless the operands are affine and one changes.
bool evolution_ordering(const Evolution *evolution, IrRef test, Ordering *ordering);

// The same where the operands may have widened ints in them, as evolution_of_widened has it.
bool evolution_ordering_widened(const Evolution *evolution, IrRef test, Ordering *ordering,
                                Margins *widenings);

// The test holds in each iteration where these three do. The first is the distance of its operands.
enum { MARGINS_PER_TEST = 3 };
void ordering_margins(const Ordering *ordering, Affine margins[MARGINS_PER_TEST]);

// Whether it is sure to hold, or sure to fail at once.
bool margin_holds(const IrGraph *graph, Affine margin);
bool margin_fails(const IrGraph *graph, Affine margin);

void margins_add(Flow *flow, Margins *margins, Affine margin);
void margins_note_terms(Flow *flow, Margins *margins, Affine operand); // For terms that cancel out.
Relation margins_emit_smallness(Cursor at, IrRef long_term);
