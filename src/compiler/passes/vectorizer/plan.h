// The vectorizer first makes a plan: an iteration of the loop as steps on lanes, for any number of lanes. If
// that succeeds, emit.c makes stages of several widths from it.
//
// Steps are made on demand, from the stores, the exits and the carried values. Whatever cannot be done sets
// the obstacle, and planning just goes on with step 0. Branches become masks, and exits are taken as not
// happening: a stage breaks off before any store if one might.
//
// All ints of a plan have lanes of one size, the smallest that works. A lane holds the low bits of its int.
// Few operations look at the others, and those need the int's interval to fit the lane.
#pragma once

#include "compiler/ir/vector.h"
#include "compiler/passes/stages.h"

typedef uint16_t StepId;

#define NEEDS_WIDER_LANES "it needs wider lanes"
#define HAS_REFERENCES "it follows, stores or keeps references"

enum { PLAN_BLOCK_LIMIT = 32, PLAN_CARRIED_LIMIT = 8, PLAN_COPY_LIMIT = 8 };

typedef enum __attribute__((packed)) {
    STEP_CONSTANT,  // number
    STEP_INVARIANT, // scalar
    STEP_TEST,      // The mask of the invariant test `scalar`.
    STEP_INDUCTION, // scalar
    STEP_LOAD,      // number: an index among the accesses
    STEP_PREVIOUS,  // The input, as it was one iteration ago. number: an index among the carried values
    STEP_TOTAL,     // In all lanes: the running sum `number` before the first of them.
    STEP_CONVERT,
    STEP_OPERATE, // number: as in a VectorForm. A shift may be by the invariant `scalar`.
} StepKind;

typedef struct Step {
    int64_t number;
    IrRef scalar;
    StepId inputs[3];
    StepKind kind;
    LaneOperation operation;
    BasicType type;     // As which the operation sees the lanes.
    BasicType from;     // Of the inputs, if the step converts them.
    uint8_t width_log2; // Of the bytes for each iteration.
    bool is_unsigned;
    bool is_uniform; // It is the same in all iterations.
} Step;

// Of the iterations for which something holds. Step 0 stands for all.
typedef struct Mask {
    StepId step;
    bool is_negated;
} Mask;

// Two values and a test, be it a SELECT or a branch and a phi.
typedef struct Choice {
    IrRef test; // The node that has the condition.
    IrRef if_true, if_false;
} Choice;

typedef struct Access {
    Sequence elements; // Its type is that of a lane that is as wide as an element.
    uint32_t order;    // In the iteration.
    bool is_store;
    bool is_untyped;
    bool is_speculative; // Not each iteration of a stage would get to it.

    // A store stands for all those of one element in an iteration.
    StepId value;
    Mask mask;
    uint32_t blocks; // A bit for each block that has one of them.
    uint8_t part;    // Its place among interleaved accesses.
    struct Access *next_part;
} Access;

// The stages only run if two accesses are of different arrays, or if the first is not shortly ahead of the
// second.
typedef struct Overlap {
    const Access *store, *other;
    bool compares_indices;
    bool may_coincide;
    bool compares_extents; // In place of the above: nothing that the one accesses lies among that of the
                           // other.
} Overlap;

// The stages only run if an invariant fits the lanes.
typedef struct Assumption {
    IrRef value;
    Interval interval;
} Assumption;

// A value that goes from one iteration to the next.
typedef struct Carried {
    IrRef phi;
    LaneOperation operation; // That reduces it, or LAST if each iteration makes it anew.
    BasicType type;
    bool is_unsigned;
    StepId parts[2]; // What an iteration adds. The second is the upper half of an int that is summed into a
                     // long.
    int64_t factor;  // A sum is multiplied by this first, as a hash code is.
    IrRef wrapper;   // A NARROW or an AND that it goes through last, or none.
    bool is_sum;     // Nothing but additions lead to its next value.
    StepId added;    // Set if the loop uses the sum as it runs. It is then no reduction.
} Carried;

typedef struct NodeFacts {
    uint32_t order;
    uint8_t carried; // A bit for each carried value that it is computed from.
    bool is_open;    // Its step is being made.
    StepId step;
} NodeFacts;

typedef struct Plan {
    Stages *stages;
    Flow *flow;
    const Loop *loop;
    const Machine *machine;
    BasicType int_type;
    const char *obstacle;

    Map facts;
    Mask block_masks[PLAN_BLOCK_LIMIT];
    uint32_t known_masks;

    VECTOR(Step) steps;
    uint32_t step_limit;
    VECTOR(Access *) accesses;
    VECTOR(Overlap) overlaps;
    VECTOR(Assumption) assumptions;
    Margins margins; // More than the loop's own.
    Carried carried[PLAN_CARRIED_LIMIT];
    bool has_exits, has_stores;
    uint32_t spared_iterations; // The last ones, into whose elements a stage may read.
    Mask exits;
    bool descends;       // Lane 0 has the last iteration.
    uint32_t lane_count; // Of a whole register.
    uint32_t copy_count; // Of the steps, in the widest stage.
} Plan;

static inline const Step *plan_step(const Plan *plan, StepId id)
{
    return &plan->steps.items[id];
}

static inline NodeFacts *plan_facts(const Plan *plan, IrRef node_in_loop)
{
    return map_get(&plan->facts, node_in_loop);
}

static inline StepId plan_fail(Plan *plan, const char *obstacle)
{
    if (!plan->obstacle)
        plan->obstacle = obstacle;
    return 0;
}

static inline BasicType integer_type(unsigned size_log2)
{
    return (BasicType)(TYPE_BYTE + size_log2);
}

static inline unsigned lane_bits(BasicType type)
{
    return 8u << type_size_log2(type);
}

// ---- steps.c ----

StepId step_add(Plan *plan, Step step);
StepId step_constant(Plan *plan, BasicType type, int64_t bits);
bool step_is_constant(const Plan *plan, StepId id, int64_t bits);
StepId step_operate(Plan *plan, LaneOperation operation, BasicType type, StepId a, StepId b);
StepId step_refined(Plan *plan, Step operation, StepId a, StepId b); // With a number, a scalar or no sign.
StepId step_convert(Plan *plan, StepId value, BasicType type, bool is_unsigned);
StepId step_blend(Plan *plan, Mask mask, StepId if_true, StepId if_false);

Mask mask_not(Mask mask);
Mask mask_and(Plan *plan, Mask a, Mask b);
Mask mask_or(Plan *plan, Mask a, Mask b);
StepId mask_lanes(Plan *plan, Mask mask, unsigned width_log2);

uint32_t plan_block_index(const Plan *plan, IrBlockId block);
Mask mask_of_test(Plan *plan, IrRef test);
Mask mask_of_block(Plan *plan, IrBlockId block);
Mask mask_of_edge(Plan *plan, IrBlockId from, IrBlockId to);

// ---- values.c ----

BasicType lane_type(const Plan *plan, Kind kind);
bool lanes_hold(BasicType type, Interval interval, bool is_unsigned);

// For values in the interval, whose high bits matter: whether their lanes are to be read without a sign.
bool lanes_are_unsigned(Plan *plan, BasicType type, Interval interval);

StepId lanes_of(Plan *plan, IrRef value);

bool choice_find(const Plan *plan, IrRef value, Choice *choice);

// Whether it takes the lesser or the greater of the two integers that it compares.
bool choice_is_extreme(const Plan *plan, Choice choice, LaneOperation *operation);

// ---- accesses.c ----

BasicType element_lane_type(const IrNode *access);
StepId plan_load(Plan *plan, IrRef load, bool is_unsigned);
void plan_store(Plan *plan, IrRef store);
void plan_interleaving(Plan *plan); // After all stores.
void plan_overlaps(Plan *plan);     // Once the widths are known.

// ---- carried.c ----

void plan_carried(Plan *plan, Carried *carried);

// Of the phi or the next value of a sum that has been planned. Returns 0 for any other value.
StepId plan_running_sum(Plan *plan, IrRef value);
int64_t carried_identity(const Carried *carried);

// ---- halves.c ----

void plan_in_halves(Plan *plan); // After plan_interleaving.

// ---- conditions.c ----

IrRef access_first_address(Cursor at, const Access *access);
void plan_emit_conditions(Plan *plan); // Opens and begins the stages.

// ---- emit.c ----

void plan_emit(Plan *plan);
