#include "compiler/passes/stages.h"

#include "compiler/passes/loops.h"
#include "heap/object.h"

enum { MARGIN_LIMIT = 12, DONE = 0, INDEX_BIAS = 1 << 15 };

#define REMAINDER_TRIPS 3.0f
#define UNLIKELY_SHARE 0.1f
#define REMAINDER_SHARE 0.6f
#define FEWEST_TRIPS 3.5f

// ---- Merging ----

static uint32_t value_count(const Stages *stages)
{
    return 1 + stages->carried.count;
}

static Cursor new_block(const Stages *stages, float share)
{
    return cursor_new_block(stages->flow, stages->loop, share * stages->frequency);
}

// The caller adds the edge itself. Returns where it leads.
static IrBlockId confluence_add(const Stages *stages, Confluence *confluence, IrRef done, const IrRef *others,
                                uint32_t count)
{
    if (!confluence->block)
        confluence->block = new_block(stages, 1).block;
    VECTOR_PUSH(stages->flow->arena, confluence->values, done);
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(stages->flow->arena, confluence->values, others[i]);
    return confluence->block;
}

static IrBlockId confluence_add_all(const Stages *stages, Confluence *confluence, const IrRef *values)
{
    return confluence_add(stages, confluence, values[DONE], values + 1, stages->carried.count);
}

// Leaves the confluence empty.
static Cursor confluence_merge(const Stages *stages, Confluence *confluence, IrRef *done, IrRef *others)
{
    Cursor at = {stages->flow, confluence->block};
    uint32_t edges = ir_block(at.flow->graph, at.block)->predecessors.count,
             count = confluence->values.count / edges;
    IrRef *inputs = arena_take(at.flow->arena, edges * sizeof(IrRef));
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t edge = 0; edge < edges; edge++)
            inputs[edge] = confluence->values.items[edge * count + i];
        *(i ? &others[i - 1] : done) = cursor_phi(at, inputs, edges);
    }
    *confluence = (Confluence){0};
    return at;
}

// ---- Planning ----

static void consider_limit(Stages *stages, IrRef test)
{
    Flow *flow = stages->flow;
    Ordering ordering;
    Affine margins[MARGINS_PER_TEST];
    if (stages->margins.list.count >= MARGIN_LIMIT ||
        !evolution_ordering(&stages->evolution, test, &ordering))
        return;
    ordering_margins(&ordering, margins);
    for (unsigned i = 0; i < MARGINS_PER_TEST; i++) {
        if (margin_fails(flow->graph, margins[i]))
            return;
    }
    margins_note_terms(flow, &stages->margins, ordering.low);
    margins_note_terms(flow, &stages->margins, ordering.high);
    for (unsigned i = 0; i < MARGINS_PER_TEST; i++)
        margins_add(flow, &stages->margins, margins[i]);
    VECTOR_PUSH(flow->arena, stages->limits, test);
}

// Those that give a floating-point number take a bounded time.
static bool calls_long_routine(const Flow *flow, const Loop *loop)
{
    VECTOR_EACH (id, loop->blocks) {
        IR_EACH_NODE (flow->graph, ref, *id) {
            const IrNode *node = flow_node(flow, ref);
            if (node->op == IR_CALL_LEAF && !kind_is_floating(node->kind) &&
                !ir_block(flow->graph, *id)->is_cold)
                return true;
        }
    }
    return false;
}

const char *stages_plan(Stages *stages, Flow *flow, Loop *loop)
{
    *stages = (Stages){.flow = flow, .loop = loop, .frequency = flow_frequency(flow, loop->preheader)};
    if (loop->may_collect)
        return "it calls, allocates or locks";
    if (loop_usual_trips(flow, loop) < FEWEST_TRIPS)
        return "it has had only a few iterations at a time";
    stages->strip_length = calls_long_routine(flow, loop) ? CALLING_STRIP_LENGTH : STRIP_LENGTH;
    evolution_analyze(&stages->evolution, flow, loop);
    VECTOR_EACH (id, loop->blocks) {
        if (!loop_always_runs(flow, loop, *id))
            continue;
        IR_EACH_NODE (flow->graph, ref, *id)
            consider_limit(stages, ref);
    }
    FLOW_EACH_PHI (flow->graph, phi, loop->header) {
        if (!evolution_induction(&stages->evolution, phi))
            VECTOR_PUSH(flow->arena, stages->carried, phi);
    }
    VECTOR_EACH (margin, stages->margins.list) {
        if (margin->step < 0)
            return NULL;
    }
    return "it does not count to a limit in constant steps";
}

bool stages_is_limit(const Stages *stages, IrRef test)
{
    VECTOR_EACH (limit, stages->limits) {
        if (*limit == test)
            return true;
    }
    return false;
}

bool stages_is_exact(const Stages *stages, IrRef value)
{
    bool is_exact = false;
    VECTOR_EACH (known, stages->loop->exact_values)
        is_exact |= *known == value;
    VECTOR_EACH (limit, stages->limits)
        is_exact |= flow_operand(stages->flow, *limit, 0) == value;
    return is_exact;
}

static IrRef find_stored_phi(const Stages *stages, IrRef store)
{
    FLOW_EACH_PHI (stages->flow->graph, phi, stages->loop->header) {
        if (flow_operand(stages->flow, phi, FROM_LATCH) == flow_operand(stages->flow, store, 1))
            return phi;
    }
    return IR_NONE;
}

bool stages_can_defer(const Stages *stages, IrRef store)
{
    const Flow *flow = stages->flow;
    const IrNode *node = flow_node(flow, store);
    return node->op == IR_STORE && !(node->flags & IR_UNTYPED) &&
           loop_always_runs(flow, stages->loop, node->block) &&
           loop_is_invariant(flow, stages->loop, flow_operand(flow, store, 0)) &&
           find_stored_phi(stages, store);
}

// ---- Before and after all stages ----

void stages_open(Stages *stages)
{
    stages->at = cursor_before_loop(stages->flow, stages->loop);
    stages->values = arena_take(stages->flow->arena, value_count(stages) * sizeof(IrRef));
    stages->values[DONE] = cursor_constant(stages->at, KIND_LONG, 0);
    for (uint32_t i = 0; i < stages->carried.count; i++)
        stages->values[1 + i] = flow_operand(stages->flow, stages->carried.items[i], FROM_PREHEADER);
}

static void go_on_if(Stages *stages, Relation relation, Confluence *otherwise)
{
    Cursor yes = new_block(stages, 1), no = new_block(stages, UNLIKELY_SHARE);
    cursor_branch(stages->at, relation, yes.block, no.block);
    cursor_jump(no, confluence_add_all(stages, otherwise, stages->values));
    stages->at = yes;
}

void stages_require(Stages *stages, Relation relation)
{
    go_on_if(stages, relation, &stages->finish);
}

void stages_prefer(Stages *stages, Relation relation)
{
    go_on_if(stages, relation, &stages->fallback);
}

void stages_fall_back(Stages *stages)
{
    cursor_jump(stages->at, confluence_add_all(stages, &stages->finish, stages->values));
    stages->at = confluence_merge(stages, &stages->fallback, &stages->values[DONE], stages->values + 1);
    stages->frequency *= UNLIKELY_SHARE;
    cursor_set_frequency(stages->at, stages->frequency);
}

void stages_begin(Stages *stages)
{
    VECTOR_EACH (term, stages->margins.long_terms)
        stages_require(stages, margins_emit_smallness(stages->at, *term));
    VECTOR_EACH (margin, stages->margins.list) {
        if (margin->step >= 0) {
            stages_require(stages, affine_emit_test(stages->at, *margin));
            continue;
        }
        IrRef count = cursor_with(stages->at, IR_ADD,
                                  affine_emit(stages->at, affine_emit_last(stages->at, *margin)), 1);
        stages->is_short |= affine_interval(stages->flow->graph, *margin).max < stages->strip_length;
        stages->count = stages->count ? cursor_minimum(stages->at, stages->count, count) : count;
    }
}

IrRef stages_induction(const Stages *stages, Cursor at, const Induction *induction, IrRef done, int64_t ahead)
{
    IrRef start = flow_operand(stages->flow, induction->phi, FROM_PREHEADER);
    IrRef distance = cursor_with(at, IR_MUL, cursor_convert(at, done, flow_node(stages->flow, start)->kind),
                                 abs(induction->step));
    return cursor_with(at, IR_ADD, cursor_binary(at, induction->step < 0 ? IR_SUB : IR_ADD, start, distance),
                       ahead * induction->step);
}

// Maps the header's phis to their values after `done` iterations.
static Copy *describe_iteration(const Stages *stages, Cursor at, const IrRef *values)
{
    Copy *copy = copy_create(stages->flow, stages->loop);
    VECTOR_EACH (induction, stages->evolution.inductions)
        copy_set(copy, induction->phi, stages_induction(stages, at, induction, values[DONE], 0));
    for (uint32_t i = 0; i < stages->carried.count; i++)
        copy_set(copy, stages->carried.items[i], values[1 + i]);
    return copy;
}

static void make_deferred_stores(const Stages *stages, Cursor at, const Copy *iteration)
{
    VECTOR_EACH (store, stages->deferred) {
        IrRef object = flow_operand(at.flow, *store, 0),
              value = copy_value(iteration, find_stored_phi(stages, *store));
        cursor_add(at, *flow_node(at.flow, *store), OPERANDS(object, value));
    }
}

void stages_end(Stages *stages)
{
    Flow *flow = stages->flow;
    Loop *loop = stages->loop;
    cursor_jump(stages->at, confluence_add_all(stages, &stages->finish, stages->values));
    stages->frequency = flow_frequency(flow, loop->preheader);
    Cursor at = confluence_merge(stages, &stages->finish, &stages->values[DONE], stages->values + 1);
    const Copy *rest = describe_iteration(stages, at, stages->values);
    FLOW_EACH_PHI (flow->graph, phi, loop->header)
        ir_operands(flow->graph, flow_node(flow, phi))[FROM_PREHEADER] = copy_value(rest, phi);
    if (stages->deferred.count) {
        Cursor some = new_block(stages, 1), merge = new_block(stages, 1);
        cursor_branch(at, (Relation){stages->values[DONE], cursor_constant(at, KIND_LONG, 0), IF_NE},
                      some.block, merge.block);
        make_deferred_stores(stages, some, rest);
        cursor_jump(some, merge.block);
        at = merge;
    }
    cursor_enter_loop(at, loop);
    float scale = MIN(REMAINDER_TRIPS * stages->frequency / flow_frequency(flow, loop->header), 1);
    VECTOR_EACH (id, loop->blocks)
        ir_block(flow->graph, *id)->frequency *= scale;
}

// ---- One stage ----

static Relation has_room(const Stage *stage, Cursor at, IrRef done)
{
    return (Relation){cursor_with(at, IR_ADD, done, stage->width), stage->stages->count, IF_LE};
}

static IrRef add_phi(Cursor at, IrRef initial)
{
    return cursor_add(at, (IrNode){.op = IR_PHI, .kind = flow_node(at.flow, initial)->kind},
                      OPERANDS(initial));
}

// The profile says which way the code and its registers should favor.
static void skip_unless(Stage *stage, Relation relation)
{
    Stages *stages = stage->stages;
    float share = loop_usual_trips(stages->flow, stages->loop) + 1 < (float)stage->width ? UNLIKELY_SHARE
                  : stage->repetition == STAGE_STRIPS                                    ? 1 - UNLIKELY_SHARE
                                                                                         : REMAINDER_SHARE;
    Cursor yes = new_block(stages, share), no = new_block(stages, 1 - share);
    cursor_branch(stages->at, relation, yes.block, no.block);
    cursor_jump(no, confluence_add_all(stages, &stage->skipped, stages->values));
    stages->at = yes;
    stages->frequency *= share;
}

void stage_begin(Stage *stage, Stages *stages, Repetition repetition, uint32_t width,
                 const Relation *condition)
{
    size_t size = value_count(stages) * sizeof(IrRef);
    *stage = (Stage){.stages = stages, .repetition = repetition, .width = width};
    stage->values = arena_copy(stages->flow->arena, stages->values, size);
    stage->outer_frequency = stages->frequency;
    if (condition)
        skip_unless(stage, *condition);
    skip_unless(stage, has_room(stage, stages->at, stages->values[DONE]));
    stage->setup = new_block(stages, 1);
    cursor_jump(stages->at, stage->setup.block);

    stage->stop = cursor_with(stage->setup, IR_SUB, stages->count, width);
    if (repetition == STAGE_STRIPS && !stages->is_short) {
        for (uint32_t i = 0; i < value_count(stages); i++)
            stage->values[i] = add_phi(stage->setup, stage->values[i]);
        stage->entering = arena_copy(stages->flow->arena, stage->values, size);
        stage->stop = cursor_minimum(
            stage->setup, stage->stop,
            cursor_with(stage->setup, IR_ADD, stage->values[DONE], stages->strip_length - width));
    }
    stage->at = new_block(
        stages, repetition == STAGE_ONCE ? 1
                : repetition == STAGE_LOOP
                    ? REMAINDER_TRIPS
                    : MAX(loop_usual_trips(stages->flow, stages->loop) / (float)width, REMAINDER_TRIPS));
    stage->head = stage->at.block;
    ir_add_edge(stages->flow->graph, stage->setup.block, stage->head);
    stage->done = stage_phi(stage, stage->values[DONE]);
}

IrRef stage_phi(Stage *stage, IrRef initial)
{
    return stage->repetition == STAGE_ONCE ? initial
                                           : add_phi((Cursor){stage->at.flow, stage->head}, initial);
}

void stage_carry(Stage *stage, IrRef phi, IrRef next)
{
    if (stage->repetition != STAGE_ONCE)
        flow_add_phi_operand(stage->at.flow->graph, phi, next);
}

// The Affine is only congruent to the index. But the index is valid, so without its low bits, and with a
// bias, it is an unsigned int. Neighbors share that part, and differ in their offsets.
Element stages_first_element(Cursor at, const Sequence *sequence)
{
    Affine index = sequence->index;
    int64_t size = 1 << type_size_log2(sequence->type), near = (int16_t)index.constant;
    index.constant -= near;
    IrRef start = affine_emit(at, index);
    if (!sequence->base.is_valid && !sequence->is_exact &&
        !interval_is_within(affine_interval(at.flow->graph, index), 0, INT32_MAX)) {
        start = cursor_with(at, IR_AND, cursor_with(at, IR_ADD, start, INDEX_BIAS), UINT32_MAX);
        near -= INDEX_BIAS;
    }
    bool is_null = flow_node(at.flow, sequence->object)->op == IR_CONSTANT;
    IrRef address =
        is_null ? cursor_constant(at, KIND_LONG, 0)
                : cursor_add(at, (IrNode){.op = IR_ADDRESS, .kind = KIND_LONG}, OPERANDS(sequence->object));
    if (sequence->base.is_valid)
        address = cursor_binary(at, IR_ADD, address, affine_emit(at, sequence->base));
    return (Element){
        .address = cursor_binary(at, IR_ADD, address, cursor_with(at, IR_MUL, start, size)),
        .offset = (int32_t)((sequence->base.is_valid ? 0 : ARRAY_ELEMENTS_OFFSET) + near * size),
    };
}

Element stage_element(Stage *stage, const Sequence *sequence, int64_t ahead)
{
    Element element = stages_first_element(stage->setup, sequence);
    element.index = cursor_with(stage->at, IR_MUL, stage->done, sequence->index.step);
    element.offset += (int32_t)(ahead * sequence->index.step * (1 << type_size_log2(sequence->type)));
    return element;
}

Element stage_pointer(Stage *stage, const Sequence *sequence, Element first, int64_t ahead)
{
    int64_t pitch = (int64_t)sequence->index.step * (1 << type_size_log2(sequence->type));
    IrRef distance = cursor_with(stage->at, IR_MUL, stage->done, llabs(pitch));
    return (Element){cursor_binary(stage->at, pitch < 0 ? IR_SUB : IR_ADD, first.address, distance),
                     cursor_constant(stage->at, KIND_LONG, 0), (int32_t)(first.offset + ahead * pitch)};
}

Cursor stage_fork(Stage *stage, Relation relation)
{
    Cursor yes = new_block(stage->stages, 1), no = new_block(stage->stages, 0.5f);
    cursor_set_frequency(yes, flow_frequency(yes.flow, stage->head));
    cursor_branch(stage->at, relation, yes.block, no.block);
    stage->at = yes;
    return no;
}

void stage_break(Stage *stage, Cursor from, const IrRef *results, uint32_t count)
{
    cursor_jump(from, confluence_add(stage->stages, &stage->after, stage->done, results, count));
    stage->may_break = true;
}

void stage_abandon(Stage *stage, Cursor from, IrRef done)
{
    Stages *stages = stage->stages;
    cursor_jump(from,
                confluence_add(stages, &stages->finish, done, stage->values + 1, stages->carried.count));
}

void stage_close_body(Stage *stage, IrRef *results, uint32_t count)
{
    IrRef next = cursor_with(stage->at, IR_ADD, stage->done, stage->width);
    stage_carry(stage, stage->done, next);
    IrBlockId after = confluence_add(stage->stages, &stage->after, next, results, count);
    if (stage->repetition == STAGE_ONCE)
        cursor_jump(stage->at, after);
    else
        cursor_branch(stage->at, (Relation){next, stage->stop, IF_LE}, stage->head, after);
    stage->at = confluence_merge(stage->stages, &stage->after, &stage->values[DONE], results);
}

// After a break, `done` has not passed the strip's stop.
static void start_next_strip(Stage *stage)
{
    Stages *stages = stage->stages;
    IrRef done = stage->values[DONE];
    Relation conditions[] = {has_room(stage, stage->at, done), {done, stage->stop, IF_GT}};
    for (unsigned i = 0; i < 1u + stage->may_break; i++) {
        Cursor yes = new_block(stages, i || !stage->may_break ? 0 : 0.5f);
        cursor_branch(stage->at, conditions[i], yes.block,
                      confluence_add_all(stages, &stage->skipped, stage->values));
        stage->at = yes;
    }
    Copy *iteration = describe_iteration(stages, stage->at, stage->values);
    make_deferred_stores(stages, stage->at, iteration);
    IrStateId state = copy_state(iteration, flow_node(stages->flow, stages->loop->poll)->state);
    cursor_add(stage->at, (IrNode){.op = IR_POLL, .state = state}, NO_OPERANDS);
    cursor_jump(stage->at, stage->setup.block);
    for (uint32_t i = 0; i < value_count(stages); i++)
        flow_add_phi_operand(stages->flow->graph, stage->entering[i], stage->values[i]);
}

void stage_end(Stage *stage)
{
    Stages *stages = stage->stages;
    cursor_add(stage->setup, (IrNode){.op = IR_JUMP}, NO_OPERANDS);
    if (stage->entering)
        start_next_strip(stage);
    else
        cursor_jump(stage->at, confluence_add_all(stages, &stage->skipped, stage->values));
    stages->frequency = stage->outer_frequency;
    stages->at = confluence_merge(stages, &stage->skipped, &stages->values[DONE], stages->values + 1);
}

bool loop_vectorize_or_unroll(Flow *flow, Loop *loop)
{
    if (!loop->is_innermost)
        return false;
    Stages stages;
    const char *obstacle = stages_plan(&stages, flow, loop);
    if (obstacle) {
        LOOP_REMARK(flow, loop, PASS_VECTORIZE, false, "%s", obstacle);
        LOOP_REMARK(flow, loop, PASS_UNROLL, false, "%s", obstacle);
        return false;
    }
    return (is_enabled(flow->compilation, PASS_VECTORIZE) && stages_vectorize(&stages)) ||
           stages_unroll(&stages);
}
