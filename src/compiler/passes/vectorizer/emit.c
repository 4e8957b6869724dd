// From a plan to stages: several vectors at a time, then one, then halves and quarters of one.
//
// Vectors and accumulators begin and end within a stage, or within a strip of it.
//
// A stage has some copies of the steps, each for as many iterations as the widest step has lanes. On a
// machine that works in halves a narrower step fills its register too, so one vector spans several copies.
#include "compiler/passes/vectorizer/plan.h"

enum { FEWEST_LANES = 4, FEWEST_BYTES = 8, ACCUMULATOR_LIMIT = 8, PART_COUNT = 2, ALIGNED_VECTORS = 48 };

enum { STORED_VECTOR_LIMIT = 16 }; // Of one node. They must all be in registers.

#define FALLBACK_TRIPS 32.0f // A shorter loop is left as it is where the stages cannot run.

typedef struct Emitter {
    Plan *plan;
    Stage stage;
    uint32_t lanes, copy_count;
    IrRef *values[PLAN_COPY_LIMIT]; // By step. Those that are uniform are with the first copy.

    // For each carried value and each part: some accumulators, or the last vector. As phis, and as they are
    // now.
    uint32_t accumulator_count;
    IrRef *phis, *sums;
    uint32_t sum_count;
} Emitter;

static IrRef emit_step(Emitter *emitter, StepId id, uint32_t copy);

// ---- Nodes ----

// The copies that one vector serves.
static uint32_t span_of(const Emitter *emitter, unsigned width_log2)
{
    uint32_t room = machine_vector_size(emitter->plan->machine) / (emitter->lanes << width_log2);
    return machine_vector_style.works_in_halves ? MAX(MIN(room, emitter->copy_count), 1u) : 1;
}

static uint32_t step_span(const Emitter *emitter, StepId id)
{
    return span_of(emitter, plan_step(emitter->plan, id)->width_log2);
}

static VectorForm form_of(const Emitter *emitter, unsigned width_log2)
{
    return (VectorForm){.size = (uint8_t)(emitter->lanes * span_of(emitter, width_log2) << width_log2)};
}

static IrRef add_vector(Cursor at, IrOp op, BasicType type, VectorForm form, const IrRef *operands,
                        uint32_t count)
{
    Kind kind = op == IR_VECTOR_REDUCE ? kind_of_type(type)
                : op == IR_VECTOR_BITS ? (machine_vector_style.mask_bits_log2 ? KIND_LONG : KIND_INT)
                : ir_op_properties[op] & OP_EFFECT ? KIND_VOID
                                                   : KIND_VECTOR;
    return cursor_add(at, (IrNode){.op = op, .kind = kind, .detail = type, .immediate = form.bits}, operands,
                      count);
}

static IrRef operate(Cursor at, LaneOperation operation, BasicType type, VectorForm form,
                     const IrRef *operands, uint32_t count)
{
    form.operation = operation;
    return add_vector(at, IR_VECTOR, type, form, operands, count);
}

// Its lanes, from the last one down, are first, first * factor + addend, and so on.
static IrRef add_series(const Emitter *emitter, Cursor at, BasicType type, VectorForm form, int64_t first,
                        int64_t factor, int64_t addend)
{
    IrGraph *graph = emitter->plan->flow->graph;
    uint8_t *bytes = ARENA_ARRAY(graph->arena, uint8_t, VECTOR_SIZE_LIMIT);
    for (int size = 1 << type_size_log2(type), offset = form.size - size; offset >= 0;
         offset -= size, first = first * factor + addend)
        memcpy(bytes + offset, &first, (size_t)size);
    VECTOR_PUSH(graph->arena, graph->vector_constants, bytes);
    form.number = (int32_t)graph->vector_constants.count - 1;
    return add_vector(at, IR_VECTOR_CONSTANT, type, form, NULL, 0);
}

static IrRef add_constant(const Emitter *emitter, BasicType type, VectorForm form, int64_t lane)
{
    return add_series(emitter, emitter->stage.setup, type, form, lane, 1, 0);
}

static IrRef splat(Cursor at, BasicType type, VectorForm form, IrRef scalar)
{
    return add_vector(at, IR_VECTOR_SPLAT, type, form, OPERANDS(scalar));
}

static void end_vectors(Cursor at)
{
    cursor_add(at, (IrNode){.op = IR_VECTOR_END}, NO_OPERANDS);
}

static int64_t power(int64_t base, uint32_t exponent)
{
    int64_t result = 1;
    while (exponent-- > 0)
        result *= base;
    return result;
}

// ---- Accesses ----

// Of some copies, counted in iterations from the stage's first.
static int64_t lowest_iteration(const Emitter *emitter, const Access *access, uint32_t copy, uint32_t count)
{
    return access->elements.index.step < 0 ? (copy + count) * emitter->lanes - 1 : copy * emitter->lanes;
}

// An access of several vectors has no offset either, so its address is that of the first of them.
static Element lowest_element(Emitter *emitter, const Access *access, uint32_t copy, uint32_t count)
{
    Stage *stage = &emitter->stage;
    int64_t iteration = lowest_iteration(emitter, access, copy, count);
    if (!machine_vector_style.groups_accesses)
        return stage_element(stage, &access->elements, iteration);
    unsigned size_log2 = type_size_log2(access->elements.type);
    int64_t size = 1 << size_log2, pitch = size * access->elements.index.step, start = 0;
    Element first = stages_first_element(stage->setup, &access->elements);
    if (emitter->copy_count > span_of(emitter, size_log2) || abs(access->elements.index.step) > 1)
        start = first.offset + lowest_iteration(emitter, access, 0, emitter->copy_count) * pitch -
                access->part * size;
    first.address = cursor_with(stage->setup, IR_ADD, first.address, start);
    first.offset -= (int32_t)start;
    return stage_pointer(stage, &access->elements, first, iteration);
}

static VectorForm access_form(const Emitter *emitter, const Access *access, BasicType type, Element element)
{
    VectorForm form = form_of(emitter, type_size_log2(type));
    form.number = element.offset;
    form.other = access->elements.type;
    form.stride = (uint8_t)abs(access->elements.index.step) & 7;
    return form;
}

// From the order of memory to that of the lanes, or back.
static IrRef orient(const Emitter *emitter, const Access *access, BasicType type, IrRef vector)
{
    if ((access->elements.index.step < 0) == emitter->plan->descends)
        return vector;
    return operate(emitter->stage.at, LANE_REVERSE, type, form_of(emitter, type_size_log2(type)),
                   OPERANDS(vector));
}

static IrRef emit_uniform_load(Emitter *emitter, const Step *step, const Access *access)
{
    Cursor at = emitter->stage.setup;
    IrRef index = cursor_convert(at, affine_emit(at, access->elements.index), KIND_INT);
    BasicType type = !step->is_unsigned                   ? access->elements.type
                     : access->elements.type == TYPE_BYTE ? TYPE_BOOLEAN
                                                          : TYPE_CHAR;
    IrNode load = {.op = IR_LOAD_ELEMENT, .kind = kind_of_type(type), .detail = type, .flags = IR_UNTYPED};
    return splat(at, step->type, form_of(emitter, step->width_log2),
                 cursor_add(at, load, OPERANDS(access->elements.object, index)));
}

static IrRef emit_load(Emitter *emitter, const Step *step, uint32_t copy)
{
    const Access *access = emitter->plan->accesses.items[step->number];
    if (step->is_uniform)
        return emit_uniform_load(emitter, step, access);
    Element element = lowest_element(emitter, access, copy, span_of(emitter, step->width_log2));
    VectorForm form = access_form(emitter, access, step->type, element);
    form.is_unsigned = step->is_unsigned;
    form.part = access->part & 3;
    return orient(emitter, access, step->type,
                  add_vector(emitter->stage.at, IR_VECTOR_LOAD, step->type, form,
                             OPERANDS(element.address, element.index)));
}

// For some copies from `first` on.
static void emit_store(Emitter *emitter, const Access *store, uint32_t first, uint32_t copy_count)
{
    BasicType type = integer_type(plan_step(emitter->plan, store->value)->width_log2);
    Element element = lowest_element(emitter, store, first, copy_count);
    IrRef operands[2 + STORED_VECTOR_LIMIT] = {element.address, element.index};
    uint32_t count = 2;
    for (uint32_t i = 0; i < copy_count; i += step_span(emitter, store->value)) {
        uint32_t copy = first + (store->elements.index.step < 0 ? copy_count - 1 - i : i);
        for (const Access *part = store; part; part = part->next_part)
            operands[count++] = orient(emitter, store, type, emit_step(emitter, part->value, copy));
    }
    if (store->mask.step)
        operands[count++] = orient(emitter, store, type, emit_step(emitter, store->mask.step, first));
    add_vector(emitter->stage.at, store->mask.step ? IR_VECTOR_STORE_IF : IR_VECTOR_STORE, type,
               access_form(emitter, store, type, element), operands, count);
}

// ---- Steps ----

static uint32_t sum_index(const Emitter *emitter, uint32_t carried, uint32_t part, uint32_t accumulator)
{
    return (carried * PART_COUNT + part) * emitter->accumulator_count + accumulator;
}

static IrRef emit_test(const Emitter *emitter, const Step *step, VectorForm form)
{
    Cursor at = emitter->stage.setup;
    const IrNode *test = flow_node(at.flow, step->scalar);
    IrNode node = {
        .op = IR_TEST, .kind = KIND_INT, .detail = test->detail, .flags = test->flags & IR_IF_UNORDERED};
    IrRef holds = cursor_add(
        at, node, OPERANDS(flow_operand(at.flow, step->scalar, 0), flow_operand(at.flow, step->scalar, 1)));
    return splat(at, step->type, form, cursor_with(at, IR_MUL, holds, -1));
}

static IrRef emit_induction(const Emitter *emitter, const Step *step, VectorForm form, uint32_t copy)
{
    const Stage *stage = &emitter->stage;
    const Induction *induction = evolution_induction(&stage->stages->evolution, step->scalar);
    int64_t by = induction->step, first = by * copy * emitter->lanes;
    bool descends = emitter->plan->descends;
    IrRef offsets = add_series(emitter, stage->setup, step->type, form,
                               descends ? first : first + by * ((form.size >> step->width_log2) - 1), 1,
                               descends ? by : -by);
    IrRef base = splat(stage->at, step->type, form,
                       stages_induction(stage->stages, stage->at, induction, stage->done, 0));
    return operate(stage->at, LANE_ADD, step->type, form, OPERANDS(base, offsets));
}

// The step's input has another width, so a vector of the one may be two of the other.
static void match_halves(Emitter *emitter, const Step *step, uint32_t copy, VectorForm *form, IrRef *operands,
                         uint32_t *count)
{
    uint32_t own = span_of(emitter, step->width_log2), other = step_span(emitter, step->inputs[0]);
    bool descends = emitter->plan->descends;
    form->other = step->from;
    form->is_upper = other > own && (copy / own % 2 == 1) != descends;
    if (other < own) {
        operands[descends] = operands[0];
        operands[!descends] = emit_step(emitter, step->inputs[0], copy + other);
        *count = 2;
    }
}

static IrRef emit_operation(Emitter *emitter, const Step *step, VectorForm form, uint32_t copy)
{
    IrRef operands[COUNT_OF(step->inputs)];
    uint32_t count = 0;
    for (; count < COUNT_OF(operands) && step->inputs[count]; count++)
        operands[count] = emit_step(emitter, step->inputs[count], copy);
    if (step->scalar)
        operands[count++] =
            cursor_with(emitter->stage.setup, IR_AND, step->scalar, step->type == TYPE_LONG ? 63 : 31);
    Cursor at = step->is_uniform ? emitter->stage.setup : emitter->stage.at;
    form.is_unsigned = step->is_unsigned;
    if (step->from)
        match_halves(emitter, step, copy, &form, operands, &count);
    if (step->kind == STEP_CONVERT)
        return add_vector(at, IR_VECTOR_CONVERT, step->type, form, operands, count);
    form.number = (int32_t)step->number;
    return operate(at, step->operation, step->type, form, operands, count);
}

// The vector that a carried value has had for the lanes before.
static IrRef emit_before(Emitter *emitter, const Step *step, uint32_t copy)
{
    return copy ? emit_step(emitter, emitter->plan->carried[step->number].parts[0], copy - 1)
                : emitter->phis[sum_index(emitter, (uint32_t)step->number, 0, 0)];
}

static IrRef make_step(Emitter *emitter, const Step *step, uint32_t copy)
{
    VectorForm form = form_of(emitter, step->width_log2);
    switch (step->kind) {
    case STEP_CONSTANT: return add_constant(emitter, step->type, form, step->number);
    case STEP_INVARIANT: return splat(emitter->stage.setup, step->type, form, step->scalar);
    case STEP_TEST: return emit_test(emitter, step, form);
    case STEP_INDUCTION: return emit_induction(emitter, step, form, copy);
    case STEP_LOAD: return emit_load(emitter, step, copy);
    case STEP_TOTAL: return emit_before(emitter, step, copy);
    case STEP_PREVIOUS: {
        IrRef before = emit_before(emitter, step, copy);
        IrRef current = emit_step(emitter, step->inputs[0], copy);
        return operate(emitter->stage.at, LANE_SLIDE, step->type, form, OPERANDS(before, current));
    }
    default: return emit_operation(emitter, step, form, copy);
    }
}

static IrRef emit_step(Emitter *emitter, StepId id, uint32_t copy)
{
    const Step *step = plan_step(emitter->plan, id);
    copy = step->is_uniform ? 0 : copy - copy % span_of(emitter, step->width_log2);
    IrRef *value = &emitter->values[copy][id];
    if (!*value)
        *value = make_step(emitter, step, copy);
    return *value;
}

// ---- Carried values ----

static VectorForm carried_form(const Emitter *emitter, const Carried *carried)
{
    VectorForm form = form_of(emitter, plan_step(emitter->plan, carried->parts[0])->width_log2);
    form.is_unsigned = carried->is_unsigned;
    return form;
}

static uint32_t accumulators_of(const Emitter *emitter, const Carried *carried, uint32_t part)
{
    return !carried->parts[part] ? 0
           : carried->operation == LANE_LAST || carried->operation == LANE_ADD_IN_ORDER
               ? 1
               : MIN(emitter->accumulator_count,
                     emitter->copy_count / step_span(emitter, carried->parts[part]));
}

// What a hash code is multiplied by over so many of its vectors.
static int64_t factor_over(const Emitter *emitter, const Carried *carried, uint32_t vectors)
{
    return power(carried->factor, vectors * emitter->lanes * step_span(emitter, carried->parts[0]));
}

// A hash code starts in the lane of the latest iteration, as if that had just added it.
static IrRef initial_vector(const Emitter *emitter, uint32_t index, uint32_t accumulator)
{
    const Carried *carried = &emitter->plan->carried[index];
    Cursor at = emitter->stage.setup;
    VectorForm form = carried_form(emitter, carried);
    if (carried->operation == LANE_ADD_IN_ORDER)
        return emitter->stage.values[1 + index];
    if (carried->operation != LANE_LAST &&
        (carried->factor == 1 || accumulator + 1 < accumulators_of(emitter, carried, 0)))
        return add_constant(emitter, carried->type, form, carried_identity(carried));
    IrRef start = splat(at, carried->type, form, emitter->stage.values[1 + index]);
    if (carried->operation == LANE_LAST)
        return start;
    return operate(at, LANE_AND, carried->type, form,
                   OPERANDS(start, add_series(emitter, at, carried->type, form, -1, 0, 0)));
}

static void begin_carried(Emitter *emitter)
{
    const Plan *plan = emitter->plan;
    uint32_t count = plan->stages->carried.count, parts = 0;
    for (uint32_t i = 0; i < count; i++)
        parts += plan->carried[i].parts[1] ? 2 : 1;
    emitter->accumulator_count = emitter->copy_count;
    while (emitter->accumulator_count > 1 && parts * emitter->accumulator_count > ACCUMULATOR_LIMIT)
        emitter->accumulator_count /= 2;
    emitter->sum_count = sum_index(emitter, count, 0, 0);
    emitter->phis = ARENA_ARRAY(plan->flow->arena, IrRef, emitter->sum_count);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t part = 0; part < PART_COUNT; part++) {
            for (uint32_t k = 0; k < accumulators_of(emitter, &plan->carried[i], part); k++)
                emitter->phis[sum_index(emitter, i, part, k)] =
                    stage_phi(&emitter->stage, initial_vector(emitter, i, k));
        }
    }
    emitter->sums = arena_copy(plan->flow->arena, emitter->phis, emitter->sum_count * sizeof(IrRef));
}

static void accumulate(Emitter *emitter, uint32_t index, uint32_t part, uint32_t copy)
{
    const Carried *carried = &emitter->plan->carried[index];
    VectorForm form = carried_form(emitter, carried);
    uint32_t count = accumulators_of(emitter, carried, part), span = step_span(emitter, carried->parts[part]);
    if (!count || copy % span)
        return;
    IrRef *sum = &emitter->sums[sum_index(emitter, index, part, copy / span % count)];
    if (carried->factor != 1) {
        IrRef factor = add_constant(emitter, carried->type, form, factor_over(emitter, carried, count));
        *sum = operate(emitter->stage.at, LANE_MUL, carried->type, form, OPERANDS(*sum, factor));
    }
    IrRef added = emit_step(emitter, carried->parts[part], copy);
    if (carried->operation == LANE_ADD_IN_ORDER) {
        form.operation = LANE_ADD_IN_ORDER;
        *sum = add_vector(emitter->stage.at, IR_VECTOR_REDUCE, carried->type, form, OPERANDS(added, *sum));
        return;
    }
    bool is_all =
        carried->operation == LANE_LAST || (emitter->stage.repetition == STAGE_ONCE && carried->factor == 1);
    *sum = is_all
               ? added
               : operate(emitter->stage.at, carried->operation, carried->type, form, OPERANDS(*sum, added));
}

static IrRef reduce(const Emitter *emitter, uint32_t index, uint32_t part)
{
    const Carried *carried = &emitter->plan->carried[index];
    Cursor at = emitter->stage.at;
    VectorForm form = carried_form(emitter, carried);
    uint32_t count = accumulators_of(emitter, carried, part);
    IrRef *sums = &emitter->sums[sum_index(emitter, index, part, 0)];
    for (uint32_t k = 0; k < count && carried->factor != 1; k++) {
        IrRef weights = add_series(emitter, at, carried->type, form,
                                   factor_over(emitter, carried, count - 1 - k), carried->factor, 0);
        sums[k] = operate(at, LANE_MUL, carried->type, form, OPERANDS(sums[k], weights));
    }
    for (uint32_t half = count / 2; half > 0; half /= 2) {
        for (uint32_t k = 0; k < half; k++)
            sums[k] = operate(at, carried->operation, carried->type, form, OPERANDS(sums[k], sums[k + half]));
    }
    form.operation = carried->operation;
    IrRef result = add_vector(at, IR_VECTOR_REDUCE, carried->type, form, OPERANDS(sums[0]));
    if (type_size_log2(carried->type) >= 2)
        return result;
    if (carried->is_unsigned)
        return cursor_with(at, IR_AND, result, carried->type == TYPE_BYTE ? UINT8_MAX : UINT16_MAX);
    return cursor_add(at, (IrNode){.op = IR_NARROW, .kind = KIND_INT, .detail = carried->type},
                      OPERANDS(result));
}

static IrRef finish_carried(const Emitter *emitter, uint32_t index)
{
    static const IrOp ops[] = {[LANE_ADD] = IR_ADD,
                               [LANE_MUL] = IR_MUL,
                               [LANE_AND] = IR_AND,
                               [LANE_OR] = IR_OR,
                               [LANE_XOR] = IR_XOR};
    const Carried *carried = &emitter->plan->carried[index];
    Cursor at = emitter->stage.at;
    if (carried->operation == LANE_ADD_IN_ORDER)
        return emitter->sums[sum_index(emitter, index, 0, 0)];
    IrRef before = emitter->stage.values[1 + index], result = reduce(emitter, index, 0);
    Kind kind = flow_node(at.flow, before)->kind;
    if (carried->parts[1]) {
        // The sum of the lower halves fits an int, so it follows from the two that were made.
        IrRef upper = reduce(emitter, index, 1),
              lower = cursor_binary(at, IR_SUB, result, cursor_with(at, IR_SHL, upper, 16));
        upper = cursor_with(at, IR_SHL, cursor_convert(at, upper, kind), 16);
        result = cursor_binary(at, IR_ADD, upper, cursor_convert(at, lower, kind));
    }
    result = cursor_convert(at, result, kind);
    if (type_is_float(carried->type) && carried->operation != LANE_LAST) {
        result =
            cursor_binary(at, carried->operation == LANE_MIN ? IR_FLOAT_MIN : IR_FLOAT_MAX, before, result);
    } else if (carried->operation == LANE_MIN || carried->operation == LANE_MAX) {
        IrNode select = {
            .op = IR_SELECT, .kind = kind, .detail = carried->operation == LANE_MIN ? IF_LT : IF_GT};
        result = cursor_add(at, select, OPERANDS(before, result, before, result));
    } else if (carried->operation != LANE_LAST && carried->factor == 1) {
        result = cursor_binary(at, ops[carried->operation], before, result);
    }
    if (!carried->wrapper)
        return result;
    IrNode wrapper = *flow_node(at.flow, carried->wrapper);
    return cursor_add(
        at, wrapper,
        (IrRef[]){result, wrapper.op == IR_AND ? flow_operand(at.flow, carried->wrapper, 1) : IR_NONE},
        wrapper.operand_count);
}

// ---- Stages ----

// Leaves out the places that no accumulator has. Returns how many remain.
static uint32_t pack(const Emitter *emitter, const IrRef *sums, IrRef *packed)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < emitter->sum_count; i++) {
        if (sums[i])
            packed[count++] = sums[i];
    }
    return count;
}

// A plain search goes straight to the iteration that ends it. Anything else leaves that to the narrower
// stages.
static void emit_exits(Emitter *emitter, IrRef *scratch)
{
    const Plan *plan = emitter->plan;
    Stage *stage = &emitter->stage;
    unsigned width_log2 = plan_step(plan, plan->exits.step)->width_log2;
    VectorForm form = form_of(emitter, width_log2);
    IrRef mask = emit_step(emitter, plan->exits.step, 0);
    uint32_t span = span_of(emitter, width_log2);
    for (uint32_t copy = span; copy < emitter->copy_count; copy += span) {
        IrRef next = emit_step(emitter, plan->exits.step, copy);
        mask = operate(stage->at, plan->exits.is_negated ? LANE_AND : LANE_OR, TYPE_BYTE, form,
                       OPERANDS(mask, next));
    }
    IrRef bits = add_vector(stage->at, IR_VECTOR_BITS, TYPE_BYTE, form, OPERANDS(mask));
    unsigned bits_log2 = machine_vector_style.mask_bits_log2;
    uint64_t all = UINT64_MAX >> (64 - (form.size << bits_log2));
    IrRef none = cursor_constant(stage->at, flow_node(plan->flow, bits)->kind,
                                 plan->exits.is_negated ? (int64_t)all : 0);
    Cursor found = stage_fork(stage, (Relation){bits, none, IF_EQ});
    if (emitter->copy_count > 1 || plan->has_stores || emitter->sum_count) {
        stage_break(stage, found, scratch, pack(emitter, emitter->phis, scratch));
        return;
    }
    end_vectors(found);
    IrRef first = cursor_add(found, (IrNode){.op = IR_TRAILING_ZEROS, .kind = KIND_INT},
                             OPERANDS(cursor_binary(found, IR_XOR, bits, none)));
    stage_abandon(
        stage, found,
        cursor_binary(
            found, IR_ADD, stage->done,
            cursor_convert(found, cursor_with(found, IR_USHR, first, width_log2 + bits_log2), KIND_LONG)));
}

static void emit_copy(Emitter *emitter, uint32_t copy)
{
    const Plan *plan = emitter->plan;
    for (uint32_t i = 0; i < plan->stages->carried.count * PART_COUNT; i++)
        accumulate(emitter, i / PART_COUNT, i % PART_COUNT, copy);
    VECTOR_EACH (access, plan->accesses) {
        if ((*access)->mask.step)
            emit_step(emitter, (*access)->mask.step, copy);
        if ((*access)->is_store)
            emit_step(emitter, (*access)->value, copy);
    }
}

// The stores of some copies, once those have made all their loads.
static void emit_stores(Emitter *emitter, uint32_t first, uint32_t count)
{
    VECTOR_EACH (each, emitter->plan->accesses) {
        const Access *store = *each;
        uint32_t vectors =
            store->mask.step ? 1 : STORED_VECTOR_LIMIT / (store->next_part ? VECTOR_STRIDE_LIMIT : 1);
        uint32_t together = MIN(count, vectors * step_span(emitter, store->value));
        for (uint32_t copy = first; store->is_store && !store->part && copy < first + count; copy += together)
            emit_store(emitter, store, copy, together);
    }
}

static void emit_stage(Plan *plan, Repetition repetition, uint32_t lanes, uint32_t copy_count,
                       const Relation *condition)
{
    Arena *arena = plan->flow->arena;
    Emitter emitter = {.plan = plan, .lanes = lanes, .copy_count = copy_count};
    Stage *stage = &emitter.stage;
    for (uint32_t copy = 0; copy < copy_count; copy++)
        emitter.values[copy] = ARENA_ARRAY(arena, IrRef, plan->steps.count);
    stage_begin(stage, plan->stages, repetition, lanes * copy_count, condition);
    begin_carried(&emitter);
    IrRef *packed = ARENA_ARRAY(arena, IrRef, emitter.sum_count);
    if (plan->has_exits)
        emit_exits(&emitter, packed);
    for (uint32_t copy = 0; copy < copy_count; copy++) {
        emit_copy(&emitter, copy);
        if (!machine_vector_style.groups_accesses)
            emit_stores(&emitter, copy, 1);
    }
    if (machine_vector_style.groups_accesses)
        emit_stores(&emitter, 0, copy_count);

    for (uint32_t i = 0; i < emitter.sum_count; i++) {
        if (emitter.phis[i])
            stage_carry(stage, emitter.phis[i], emitter.sums[i]);
    }
    stage_close_body(stage, packed, pack(&emitter, emitter.sums, packed));
    for (uint32_t i = 0; i < emitter.sum_count; i++)
        emitter.sums[i] = emitter.sums[i] ? *packed++ : IR_NONE;
    for (uint32_t i = 0; i < plan->stages->carried.count; i++)
        stage->values[1 + i] = finish_carried(&emitter, i);
    end_vectors(stage->at);
    stage_end(stage);
}

// ---- All stages ----

// The access that gains most from not crossing cache lines: one of whole registers, and if possible a store.
static const Access *access_to_align(const Plan *plan)
{
    const Access *best = NULL;
    VECTOR_EACH (each, plan->accesses) {
        const Access *access = *each;
        unsigned size = plan->lane_count << type_size_log2(access->elements.type);
        if (size < machine_vector_size(plan->machine) && plan->lane_count < 2 * FEWEST_LANES)
            return NULL; // The stages below would be too narrow for it.
        if (access->elements.index.step == 1 && size == machine_vector_size(plan->machine) &&
            (!best || access->is_store > best->is_store))
            best = access;
    }
    return best;
}

// Arrays start at a multiple of eight bytes. A stage for each higher bit of the address clears it.
static void align(Plan *plan)
{
    Stages *stages = plan->stages;
    unsigned whole = machine_vector_size(plan->machine);
    const Access *access = access_to_align(plan);
    if (!access || plan->has_exits ||
        loop_usual_trips(plan->flow, plan->loop) < (float)(ALIGNED_VECTORS * plan->lane_count) ||
        (plan->lane_count * FEWEST_BYTES == whole && stages->carried.count))
        return;
    int64_t element_size = whole / plan->lane_count;
    for (unsigned size = FEWEST_BYTES; size < whole; size *= 2) {
        Cursor at = stages->at;
        IrRef address = cursor_binary(at, IR_ADD, access_first_address(at, access),
                                      cursor_with(at, IR_MUL, stages->values[0], element_size));
        Relation is_off = {cursor_with(at, IR_AND, address, size), cursor_constant(at, KIND_LONG, 0), IF_NE};
        emit_stage(plan, STAGE_ONCE, (uint32_t)(size / element_size), 1, &is_off);
    }
}

void plan_emit(Plan *plan)
{
    Stages *stages = plan->stages;
    plan_emit_conditions(plan);
    align(plan);
    emit_stage(plan, STAGE_STRIPS, plan->lane_count, plan->copy_count, NULL);
    if (plan->copy_count > 1)
        emit_stage(plan, STAGE_LOOP, plan->lane_count, 1, NULL);
    uint32_t size = machine_vector_size(plan->machine);
    for (uint32_t lanes = plan->lane_count / 2; lanes >= FEWEST_LANES && (size /= 2) >= FEWEST_BYTES;
         lanes /= 2)
        emit_stage(plan, STAGE_ONCE, lanes, 1, NULL);
    if (plan->overlaps.count || plan->assumptions.count) {
        stages_fall_back(stages);
        if (loop_usual_trips(plan->flow, plan->loop) >= FALLBACK_TRIPS)
            stages_add_unrolled(stages);
    }
    stages_end(stages);
}
