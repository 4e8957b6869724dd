// Loads and stores of elements, and what could go wrong when several iterations make theirs together.
//
// A stage makes all the loads of its iterations first, and then one store after the other. That differs from
// the loop only where a store meets an access of a later iteration, or a later load of its own.
#include "compiler/passes/vectorizer/plan.h"

enum { OVERLAP_LIMIT = 32 };

// A masked store holds up loads of at least so many bytes, whichever of them it writes.
enum { MASKED_STORE_SIZE = 16 };

// A machine that does not group accesses reads at least so many bytes to pick elements from.
enum { SHUFFLE_SIZE = 16 };

BasicType element_lane_type(const IrNode *access)
{
    return type_is_float(access->detail) ? (BasicType)access->detail
                                         : integer_type(type_size_log2(access->detail));
}

static bool is_raw(const Access *access)
{
    return access->elements.base.is_valid;
}

// Whether their indices count the same elements, if they are of one object.
static bool are_comparable(const Access *a, const Access *b)
{
    Affine difference = affine_add(a->elements.base, -1, b->elements.base);
    bool has_same_base = is_raw(a) || is_raw(b) ? a->elements.object == b->elements.object &&
                                                      affine_is_constant(difference) && !difference.constant
                                                : true;
    return a->elements.type == b->elements.type && has_same_base;
}

static bool has_same_terms(const Access *a, const Access *b, int64_t *distance)
{
    Affine difference = affine_add(a->elements.index, -1, b->elements.index);
    *distance = is_raw(a) ? difference.constant : (int32_t)difference.constant;
    return are_comparable(a, b) && affine_is_constant(difference);
}

static bool is_same_element(const Access *a, const Access *b, int64_t distance)
{
    int64_t found;
    return a->elements.object == b->elements.object && a->is_store == b->is_store &&
           has_same_terms(a, b, &found) && found == distance;
}

static Sequence find_elements(Plan *plan, IrRef access)
{
    const Flow *flow = plan->flow;
    const IrNode *node = flow_node(flow, access);
    Sequence elements = {.object = flow_operand(flow, access, 0), .type = element_lane_type(node)};
    if (node->op == IR_LOAD_ELEMENT || node->op == IR_STORE_ELEMENT) {
        elements.index = evolution_of(&plan->stages->evolution, flow_operand(flow, access, 1));
        elements.is_exact = stages_is_exact(plan->stages, flow_operand(flow, access, 1));
        return elements;
    }
    Affine bytes =
        evolution_of_widened(&plan->stages->evolution, flow_operand(flow, access, 1), &plan->margins);
    int32_t size = 1 << type_size_log2(elements.type);
    elements.index = (Affine){.constant = bytes.constant >> type_size_log2(elements.type),
                              .step = bytes.step / size,
                              .is_valid = bytes.is_valid && bytes.step && bytes.step % size == 0};
    elements.base = bytes;
    elements.base.constant &= size - 1;
    elements.base.step = 0;
    return elements;
}

static Access *describe(Plan *plan, IrRef ref)
{
    const Flow *flow = plan->flow;
    const IrNode *node = flow_node(flow, ref);
    Access *access = ARENA_NEW(flow->arena, Access);
    *access = (Access){
        .elements = find_elements(plan, ref),
        .order = plan_facts(plan, ref)->order,
        .is_store = ir_has(node, OP_EFFECT),
        .is_untyped = node->flags & IR_UNTYPED,
        .is_speculative = plan->has_exits || !loop_always_runs(flow, plan->loop, node->block),
    };
    if (node->detail == TYPE_REF &&
        (is_raw(access) ||
         (access->is_store && flow_node(flow, flow_operand(flow, ref, 2))->op != IR_CONSTANT)))
        plan_fail(plan, HAS_REFERENCES); // Only null needs no barrier.
    else if (!loop_is_invariant(flow, plan->loop, access->elements.object))
        plan_fail(plan, "an array changes from one iteration to the next");
    else if (!access->elements.index.is_valid || access->elements.index.count >= AFFINE_TERM_LIMIT ||
             (!is_raw(access) && margin_fails(flow->graph, access->elements.index)))
        plan_fail(plan, "an index does not change by a constant step");
    else if (is_raw(access) && access->is_speculative)
        plan_fail(plan, "a buffer is not accessed in each iteration");
    else if (abs(access->elements.index.step) > VECTOR_STRIDE_LIMIT)
        plan_fail(plan, "an index changes by more than four");
    else if (access->is_store && !access->elements.index.step)
        plan_fail(plan, "it writes one element again and again");
    else if (type_size_log2(access->elements.type) >
             type_size_log2(lane_type(plan, kind_of_type(node->detail))))
        plan_fail(plan, NEEDS_WIDER_LANES);
    return access;
}

StepId plan_load(Plan *plan, IrRef load, bool is_unsigned)
{
    Access *access = describe(plan, load);
    BasicType type = lane_type(plan, flow_node(plan->flow, load)->kind);
    uint32_t index = 0;
    while (index < plan->accesses.count && !is_same_element(access, plan->accesses.items[index], 0))
        index++;
    if (index == plan->accesses.count)
        VECTOR_PUSH(plan->flow->arena, plan->accesses, access);
    Access *known = plan->accesses.items[index];
    known->order = MAX(known->order, access->order);
    known->is_speculative &= access->is_speculative;
    return step_add(plan, (Step){.kind = STEP_LOAD,
                                 .type = type,
                                 .number = index,
                                 .is_unsigned = is_unsigned && type != access->elements.type,
                                 .is_uniform = !access->elements.index.step});
}

// ---- Stores ----

void plan_store(Plan *plan, IrRef store)
{
    Access *access = describe(plan, store);
    IrBlockId block = flow_node(plan->flow, store)->block;
    IrRef value = flow_operand(plan->flow, store, 2);
    const IrNode *node = flow_node(plan->flow, value);
    if (node->op == IR_NARROW && type_size_log2(node->detail) >= type_size_log2(access->elements.type))
        value = flow_operand(plan->flow, value, 0);
    access->value = lanes_of(plan, value);
    access->mask = mask_of_block(plan, block);
    access->blocks = 1u << plan_block_index(plan, block);
    plan->has_stores = true;

    VECTOR_EACH (known, plan->accesses) {
        if (is_same_element(access, *known, 0)) {
            (*known)->value = step_blend(plan, access->mask, access->value, (*known)->value);
            (*known)->mask = mask_or(plan, (*known)->mask, access->mask);
            (*known)->blocks |= access->blocks;
            return;
        }
    }
    VECTOR_PUSH(plan->flow->arena, plan->accesses, access);
}

static bool is_on_every_path(const Plan *plan, uint32_t blocks)
{
    const Loop *loop = plan->loop;
    for (uint32_t i = 1; i < loop->blocks.count; i++) {
        bool is_passed = true;
        VECTOR_EACH (from, ir_block(plan->flow->graph, loop->blocks.items[i])->predecessors)
            is_passed &= blocks >> plan_block_index(plan, *from) & 1;
        blocks |= (uint32_t)is_passed << i;
    }
    return blocks >> plan_block_index(plan, loop->latch) & 1;
}

// Writing back an element that is to stay as it is could undo another thread's write.
static void finish_store(Plan *plan, Access *store)
{
    unsigned size_log2 = type_size_log2(store->elements.type);
    if (is_on_every_path(plan, store->blocks))
        store->mask = (Mask){0};
    else if (abs(store->elements.index.step) > 1 ||
             !machine_masks_stores(plan->machine, store->elements.type))
        plan_fail(plan, "it stores under a condition, which the processor cannot do with such vectors");
    else
        store->mask = (Mask){mask_lanes(plan, store->mask, size_log2), false};
    if (abs(store->elements.index.step) == 1 || machine_vector_style.works_in_halves)
        store->value = step_convert(plan, store->value, integer_type(size_log2), false);
}

static Access *find_part(const Plan *plan, const Access *store, int64_t distance)
{
    VECTOR_EACH (other, plan->accesses) {
        if (is_same_element(*other, store, distance))
            return *other;
    }
    return NULL;
}

// Loads of neighbors share one instruction, which reads whole strides. Returns whether the loop reads the
// last element of this one's too.
static bool group_load(Plan *plan, Access *load)
{
    int32_t stride = abs(load->elements.index.step), distance = 0;
    for (int32_t next = 1; next < distance + stride; next++)
        distance = find_part(plan, load, -next) ? next : distance;
    load->part = (uint8_t)(distance % stride);
    return find_part(plan, load, stride - 1 - load->part);
}

// It may read on past its last element. After an array that does no harm. Outside the heap the stages stop
// early enough to stay among the elements that the loop reads.
static void plan_strided_load(Plan *plan, Access *load)
{
    uint32_t pitch = (uint32_t)abs(load->elements.index.step) << type_size_log2(load->elements.type);
    uint32_t ahead =
        machine_vector_style.groups_accesses ? !group_load(plan, load) : (SHUFFLE_SIZE - 1) / pitch + 1;
    if (!ahead || !is_raw(load))
        return;
    plan->spared_iterations = MAX(plan->spared_iterations, ahead);
    if (load->elements.index.step < 0)
        plan_fail(plan, "it reads a buffer backward in strides");
}

void plan_interleaving(Plan *plan)
{
    VECTOR_EACH (each, plan->accesses) {
        Access *store = *each;
        if (!store->is_store && abs(store->elements.index.step) > 1)
            plan_strided_load(plan, *each);
        if (!store->is_store)
            continue;
        finish_store(plan, store);
        int32_t stride = abs(store->elements.index.step);
        if (stride == 1)
            continue;
        while (find_part(plan, store, -1 - store->part))
            store->part++;
        store->next_part = find_part(plan, store, 1);
        if (store->part >= stride || (store->part < stride - 1 && !store->next_part))
            plan_fail(plan, "its stores leave gaps between elements");
    }
}

// ---- Overlaps ----

static bool may_share_array(const Plan *plan, const Access *a, const Access *b)
{
    bool are_fresh = flow_node(plan->flow, a->elements.object)->op == IR_NEW_ARRAY &&
                     flow_node(plan->flow, b->elements.object)->op == IR_NEW_ARRAY;
    return a->elements.object == b->elements.object ||
           (!are_fresh && (a->elements.type == b->elements.type || a->is_untyped || b->is_untyped ||
                           is_raw(a) || is_raw(b)));
}

// Accesses that come towards each other are safe until they meet.
static bool keep_apart(Plan *plan, Access *a, Access *b)
{
    const Access *falling = a->elements.index.step < 0 ? a : b, *rising = falling == a ? b : a;
    Affine gap = affine_offset(affine_add(falling->elements.index, -1, rising->elements.index), -1);
    if (!are_comparable(a, b) || is_raw(a) || falling->elements.index.step >= 0 ||
        rising->elements.index.step <= 0 || margin_fails(plan->flow->graph, gap))
        return false;
    a->is_speculative = b->is_speculative = true; // That makes their indices exact.
    margins_add(plan->flow, &plan->margins, gap);
    return true;
}

static void consider_pair(Plan *plan, Access *store, Access *other)
{
    int64_t step = store->elements.index.step, distance;
    bool is_same_object = store->elements.object == other->elements.object;
    if (is_same_object && store->mask.step &&
        plan->lane_count << type_size_log2(store->elements.type) < MASKED_STORE_SIZE)
        plan_fail(plan, "each load would wait for the store before it, which is under a condition");
    Overlap overlap = {
        .store = store,
        .other = other,
        .compares_indices = are_comparable(store, other) && step == other->elements.index.step,
        .may_coincide = !other->is_store && other->order < store->order,
    };
    if (overlap.compares_indices && has_same_terms(store, other, &distance)) {
        int64_t ahead = distance / step;
        if (distance % step || ahead < 0 || (!ahead && overlap.may_coincide) ||
            ahead >= (int64_t)plan->lane_count * plan->copy_count)
            return;
        if (is_same_object)
            plan_fail(plan, "an iteration may use an element that one shortly before it writes");
        overlap.compares_indices = false;
    }
    overlap.compares_extents =
        is_raw(store) || is_raw(other) || (is_same_object && !overlap.compares_indices);
    if (!is_same_object || !keep_apart(plan, store, other))
        VECTOR_PUSH(plan->flow->arena, plan->overlaps, overlap);
}

// Stores of one element have been merged, so those of an iteration may change their order. That is why two
// stores are considered both ways round, and must not coincide.
void plan_overlaps(Plan *plan)
{
    VECTOR_EACH (store, plan->accesses) {
        VECTOR_EACH (other, plan->accesses) {
            if ((*store)->is_store && store != other && may_share_array(plan, *store, *other))
                consider_pair(plan, *store, *other);
        }
    }
    if (plan->overlaps.count > OVERLAP_LIMIT)
        plan_fail(plan, "too many of its arrays may be the same");
}
