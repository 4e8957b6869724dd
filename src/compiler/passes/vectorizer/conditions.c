// What must hold for a plan's stages to run: indices in bounds, arrays apart, and invariants that fit lanes.
#include "compiler/passes/vectorizer/plan.h"

// The loop's own, if it is among the margins, so that they can be compared.
static IrRef find_length(const Stages *stages, IrRef array)
{
    VECTOR_EACH (margin, stages->margins.list) {
        for (const Term *term = margin->terms; term < margin->terms + margin->count; term++) {
            if (flow_node(stages->flow, term->value)->op == IR_LENGTH &&
                flow_operand(stages->flow, term->value, 0) == array)
                return term->value;
        }
    }
    return cursor_length(stages->at, array);
}

static void keep_in_bounds(Stages *stages, const Access *access)
{
    stages_require(stages,
                   (Relation){access->elements.object, cursor_constant(stages->at, KIND_REF, 0), IF_NE});
    int64_t size = access->is_untyped ? 1 << type_size_log2(access->elements.type) : 1;
    Affine room = affine_offset(
        affine_add(affine_term(find_length(stages, access->elements.object)), -size, access->elements.index),
        -size);
    if (!room.is_valid)
        room = affine_constant(-1);
    margins_add(stages->flow, &stages->margins, access->elements.index);
    margins_add(stages->flow, &stages->margins, room);
}

IrRef access_first_address(Cursor at, const Access *access)
{
    Element element = stages_first_element(at, &access->elements);
    return cursor_with(at, IR_ADD, element.address, element.offset);
}

// Of all that the stages would access: the lowest address, and that past the highest.
static void find_extent(const Stages *stages, const Access *access, IrRef ends[2])
{
    Cursor at = stages->at;
    int64_t size = 1 << type_size_log2(access->elements.type), pitch = size * access->elements.index.step;
    IrRef first = access_first_address(at, access),
          last = cursor_binary(at, IR_ADD, first,
                               cursor_with(at, IR_MUL, cursor_with(at, IR_SUB, stages->count, 1), pitch));
    ends[0] = pitch < 0 ? last : first;
    ends[1] = cursor_with(at, IR_ADD, pitch < 0 ? first : last, size);
}

static void require_disjoint(Stages *stages, const Access *a, const Access *b)
{
    Cursor at = stages->at;
    IrRef x[2], y[2];
    find_extent(stages, a, x);
    find_extent(stages, b, y);
    IrRef gap =
        cursor_minimum(at, cursor_binary(at, IR_SUB, x[1], y[0]), cursor_binary(at, IR_SUB, y[1], x[0]));
    stages_prefer(stages, (Relation){gap, cursor_constant(at, KIND_LONG, 0), IF_LE});
}

static void require_apart(const Plan *plan, const Overlap *overlap)
{
    Stages *stages = plan->stages;
    Cursor at = stages->at;
    const Access *store = overlap->store, *other = overlap->other;
    if (overlap->compares_extents) {
        require_disjoint(stages, store, other);
        return;
    }
    if (!overlap->compares_indices) {
        stages_prefer(stages, (Relation){store->elements.object, other->elements.object, IF_NE});
        return;
    }
    const Access *ahead = store->elements.index.step > 0 ? store : other,
                 *behind = ahead == store ? other : store;
    IrRef front = cursor_convert(at, affine_emit(at, ahead->elements.index), KIND_INT),
          back = cursor_convert(at, affine_emit(at, behind->elements.index), KIND_INT);
    IrRef distance = cursor_with(at, IR_SUB, cursor_binary(at, IR_SUB, front, back), overlap->may_coincide);
    IrRef far =
        cursor_constant(at, KIND_INT,
                        (int64_t)plan->lane_count * plan->copy_count * abs(store->elements.index.step) -
                            overlap->may_coincide);
    distance = cursor_add(at, (IrNode){.op = IR_SELECT, .kind = KIND_INT, .detail = IF_EQ},
                          OPERANDS(store->elements.object, other->elements.object, distance, far));
    stages_prefer(stages, (Relation){distance, far, IF_ABOVE_OR_EQUAL});
}

void plan_emit_conditions(Plan *plan)
{
    Stages *stages = plan->stages;
    stages_open(stages);
    VECTOR_EACH (access, plan->accesses) {
        if ((*access)->is_speculative)
            keep_in_bounds(stages, *access);
    }
    VECTOR_EACH (term, plan->margins.long_terms)
        margins_note_terms(plan->flow, &stages->margins, affine_term(*term));
    VECTOR_EACH (margin, plan->margins.list)
        margins_add(plan->flow, &stages->margins, *margin);
    stages_begin(stages);
    if (plan->spared_iterations)
        stages->count = cursor_with(stages->at, IR_SUB, stages->count, plan->spared_iterations);
    VECTOR_EACH (overlap, plan->overlaps)
        require_apart(plan, overlap);
    VECTOR_EACH (assumption, plan->assumptions) {
        Interval interval = assumption->interval;
        IrRef largest = cursor_constant(stages->at, KIND_INT, interval.max - interval.min);
        stages_prefer(stages, (Relation){cursor_with(stages->at, IR_SUB, assumption->value, interval.min),
                                         largest, IF_BELOW_OR_EQUAL});
    }
}
