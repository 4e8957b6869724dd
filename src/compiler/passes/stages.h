// Fast loops that run before a counted loop, and leave it only its last few iterations.
//
//     count = the number of iterations that are sure to pass the limits;  done = 0
//     stage:  while (done + width <= count) { `width` iterations at once;  done += width }
//     more stages, each narrower
//     the loop as it was, from iteration `done`
//
// A limit is an exit or a check that compares affine values, so stages leave them out. The loop itself
// still ends the run, or throws, at the exact iteration. A stage counts in a long, and has no safepoint,
// so it may hold addresses and vectors. The first one runs in strips, with a poll between two of them.
#pragma once

#include "compiler/passes/copy.h"
#include "compiler/passes/evolution.h"

// In iterations. The second is for a loop that calls a routine which may go through a whole array.
enum { STRIP_LENGTH = 1 << 15, CALLING_STRIP_LENGTH = 128 };

typedef enum { STAGE_STRIPS, STAGE_LOOP, STAGE_ONCE } Repetition;

// Edges on their way to one block. Each brings `done`, and then other values.
typedef struct Confluence {
    IrBlockId block;
    VECTOR(IrRef) values; // Edge after edge.
} Confluence;

typedef struct Stages {
    Evolution evolution;
    Flow *flow;
    Loop *loop;
    VECTOR(IrRef) limits;
    Margins margins;
    VECTOR(IrRef) carried;  // The header's phis that are no induction variables.
    VECTOR(IrRef) deferred; // Stores of fields that stages leave out; see stages_can_defer.
    IrRef *values;          // At the cursor: `done`, and then those of the carried phis.
    Cursor at;
    IrRef count;
    uint32_t strip_length;
    bool is_short; // One strip is enough for any count.
    float frequency;
    Confluence fallback, finish;
} Stages;

// An element's place, as operands of an access.
typedef struct Element {
    IrRef address, index;
    int32_t offset;
} Element;

// Elements, one for each iteration. Those of a raw access start `base` bytes into the object, which may be
// null.
typedef struct Sequence {
    IrRef object;
    Affine index; // If the access is raw, it has no terms.
    Affine base;  // Valid only if the access is raw.
    BasicType type;
    bool is_exact; // The index is as its Affine says, be it valid or not.
} Sequence;

typedef struct Stage {
    Stages *stages;
    Repetition repetition;
    uint32_t width;
    Cursor setup;    // Runs before the stage's loop, and stays open.
    Cursor at;       // The end of the body so far; after stage_close_body, of the code that follows it.
    IrBlockId head;  // Of the body.
    IrRef done;      // In the body.
    IrRef stop;      // The last `done` with which the body may start.
    IrRef *values;   // As in Stages: on entry, and then for the caller to update.
    IrRef *entering; // The same, as phis of a strip.
    Confluence after, skipped; // After the body, and after the whole stage.
    float outer_frequency;
    bool may_break;
} Stage;

// Finds the limits. Returns NULL, or the reason why the loop cannot have stages.
const char *stages_plan(Stages *stages, Flow *flow, Loop *loop);
bool stages_is_limit(const Stages *stages, IrRef test);
bool stages_is_exact(const Stages *stages, IrRef value);

// Whether each iteration gives this field the next value of a variable. Stages may then leave the store out,
// if they do not read the field: it is made once they have ended.
bool stages_can_defer(const Stages *stages, IrRef store);

// Before stages_begin: more margins may be added, and code at the cursor, after stages_open.
void stages_open(Stages *stages);
void stages_begin(Stages *stages);
void stages_require(Stages *stages, Relation relation); // Or else the loop does all the work.
void stages_prefer(Stages *stages, Relation relation);  // Or else the stages after stages_fall_back do.
void stages_fall_back(Stages *stages);
void stages_end(Stages *stages);

// The value of an induction variable, `ahead` iterations after `done`.
IrRef stages_induction(const Stages *stages, Cursor at, const Induction *induction, IrRef done,
                       int64_t ahead);

// `condition` is a further one for the stage to run, or NULL.
void stage_begin(Stage *stage, Stages *stages, Repetition repetition, uint32_t width,
                 const Relation *condition);

// A value that goes around the stage's loop. stage_carry gives it its next value, in the last block of the
// body.
IrRef stage_phi(Stage *stage, IrRef initial);
void stage_carry(Stage *stage, IrRef phi, IrRef next);

// The index must be exact, or valid in each iteration of the stage.
Element stage_element(Stage *stage, const Sequence *sequence, int64_t ahead);
Element stages_first_element(Cursor at, const Sequence *sequence); // It has no index.

// As stage_element, given the first, but with the index added to the address.
Element stage_pointer(Stage *stage, const Sequence *sequence, Element first, int64_t ahead);

// Goes on in a new block if the relation holds. Returns the open block where it does not.
Cursor stage_fork(Stage *stage, Relation relation);

// Leaves the body for good, from a block of stage_fork: to the code after it, or straight to the loop.
void stage_break(Stage *stage, Cursor from, const IrRef *results, uint32_t count);
void stage_abandon(Stage *stage, Cursor from, IrRef done);

// Ends the body. The results are then those that hold after it, merged with those of any break.
void stage_close_body(Stage *stage, IrRef *results, uint32_t count);
void stage_end(Stage *stage);

// Each returns false, and leaves a remark, if it declines.
bool stages_vectorize(Stages *stages);
bool stages_unroll(Stages *stages);

// Adds the one stage of stages_unroll, unless the loop is too large.
void stages_add_unrolled(Stages *stages);
