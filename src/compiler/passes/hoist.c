// Moving invariant computations, loads and checks before their loop.
//
// A check that moves becomes a guess: if it fails, the interpreter runs the loop from its start, and
// throws at the right iteration or not at all.
//
// The IR does not say which tests a load relies on. So each test that stays in the loop pins the objects
// that it looks at, and nothing is read from those. What is known of a number is not followed at all: an
// element or a quotient that moves gets a guard of its own, which is most often the one that is there.
#include "base/map.h"
#include "compiler/passes/cursor.h"
#include "compiler/passes/loops.h"

#define WORTHWHILE_SHARE 0.15f // Of the iterations.

enum { FIELD_BITS = 64 * 4, PROMOTION_LIMIT = 8, ORIGIN_DEPTH_LIMIT = 6 };

// What a loop may write.
typedef struct Writes {
    const char *anything; // The reason, or NULL.
    bool any_element;
    bool elements[TYPE_LIMIT];
    uint16_t fields[FIELD_BITS]; // By a hash of the offset: a bit for each type.
    VECTOR(IrRef) stores;
} Writes;

typedef struct Hoister {
    Flow *flow;
    Loop *loop;
    Cursor before;
    Writes writes;
    Map pinned;      // To the hoister if a test looks at the value, else to the loop.
    bool is_blocked; // All objects are pinned.
    uint32_t computations, loads, checks, promotions;
    const char *obstacle; // To the first load or check that stayed.
} Hoister;

// ---- Aliases ----

// One instruction accesses bytes and booleans.
static BasicType element_class(const IrNode *access)
{
    return access->detail == TYPE_BOOLEAN ? TYPE_BYTE : (BasicType)access->detail;
}

static void note_write(Hoister *hoister, IrRef ref)
{
    const Flow *flow = hoister->flow;
    const IrNode *node = flow_node(flow, ref);
    Writes *writes = &hoister->writes;
    switch (node->op) {
    case IR_STORE:
    case IR_STORE_ELEMENT: {
        IrRef object = flow_operand(flow, ref, 0);
        IrOp origin = flow_node(flow, object)->op;
        if ((origin == IR_NEW || origin == IR_NEW_ARRAY) && !loop_is_invariant(flow, hoister->loop, object))
            break;
        VECTOR_PUSH(flow->arena, writes->stores, ref);
        if (node->op == IR_STORE_ELEMENT) {
            writes->elements[element_class(node)] = true;
            writes->any_element |= node->flags & IR_UNTYPED;
        } else if (node->flags & IR_UNTYPED) {
            writes->anything = "it writes through Unsafe";
        } else {
            writes->fields[node->immediate % FIELD_BITS] |= (uint16_t)(1 << node->detail);
        }
        break;
    }
    case IR_STORE_RAW:
        writes->any_element = true;
        if (node->flags & IR_UNTYPED)
            writes->anything = "it writes through Unsafe";
        break;
    case IR_FENCE:
        if (fence_orders_later_loads(node->detail))
            writes->anything = "it has a volatile access";
        break;
    case IR_CALL_LEAF:
        writes->any_element |= node->detail == WRITES_ELEMENTS;
        if (node->detail == WRITES_ANYTHING)
            writes->anything = "it makes a call";
        break;
    case IR_STORE_THREAD:
        if (node->detail == TYPE_REF)
            writes->anything = "it changes the current thread";
        break;
    case IR_LOCK: writes->anything = "it takes a lock"; break;
    case IR_POLL:
    case IR_NEW:
    case IR_NEW_ARRAY:
    case IR_UNLOCK:
    case IR_KEEP_ALIVE: break;
    default:
        if (ir_has(node, OP_EFFECT) && !ir_is_check(node))
            writes->anything = ir_has(node, OP_STATE) ? "it makes a call" : "it writes through Unsafe";
    }
}

// The reason why what a node reads may change, or NULL.
static const char *find_conflict(const Writes *writes, const IrNode *load)
{
    if (writes->anything)
        return writes->anything;
    if (load->op == IR_LOAD && writes->fields[load->immediate % FIELD_BITS] >> load->detail & 1)
        return "it writes what may be the same field";
    if (load->op == IR_LOAD_ELEMENT && (writes->any_element || writes->elements[element_class(load)]))
        return "it writes what may be the same array";
    return NULL;
}

// Whether all that may write what the load reads is sure to, so that the loop can keep track of the value.
static bool is_promotable(const Hoister *hoister, IrRef ref)
{
    const Flow *flow = hoister->flow;
    const IrNode *load = flow_node(flow, ref);
    const Writes *writes = &hoister->writes;
    if ((load->op != IR_LOAD && load->op != IR_LOAD_ELEMENT) || type_size_log2(load->detail) < 2 ||
        (load->op == IR_LOAD_ELEMENT && writes->any_element) || writes->anything ||
        !find_conflict(writes, load) || !hoister->loop->is_innermost ||
        hoister->promotions == PROMOTION_LIMIT)
        return false;
    VECTOR_EACH (each, writes->stores) {
        const IrNode *store = flow_node(flow, *each);
        bool may_alias = (store->op == IR_STORE) == (load->op == IR_LOAD) &&
                         store->immediate == load->immediate &&
                         (store->detail == load->detail || store->flags & IR_UNTYPED);
        if (may_alias && !accesses_coincide(flow, ref, *each))
            return false;
    }
    return true;
}

// ---- Pinning ----

// A test of an object also tells of a choice that may be it, of its class, and of the class of its elements,
// even if those are made before the loop.
static bool has_pinned_origin(const Hoister *hoister, IrRef value, uint32_t depth)
{
    const Flow *flow = hoister->flow;
    const IrNode *node = flow_node(flow, value);
    if (depth == ORIGIN_DEPTH_LIMIT || map_get(&hoister->pinned, value))
        return true;
    if (node->op == IR_SELECT && node->kind == KIND_REF)
        return has_pinned_origin(hoister, flow_operand(flow, value, 2), depth + 1) ||
               has_pinned_origin(hoister, flow_operand(flow, value, 3), depth + 1);
    return (node->op == IR_CLASS_OF || node->op == IR_LOAD_METADATA ||
            (node->op == IR_LOAD_ELEMENT && node->kind == KIND_REF)) &&
           has_pinned_origin(hoister, flow_operand(flow, value, 0), depth + 1);
}

static bool is_pinned(const Hoister *hoister, IrRef value)
{
    return hoister->is_blocked || has_pinned_origin(hoister, value, 0);
}

// After such a check, anything may have been built.
static bool is_sure_to_fail(const Flow *flow, IrRef ref)
{
    return flow_node(flow, ref)->op == IR_CHECK &&
           ir_has(flow_node(flow, flow_operand(flow, ref, 0)), OP_FLOATS) &&
           ir_has(flow_node(flow, flow_operand(flow, ref, 1)), OP_FLOATS);
}

// The class of an array tells that of each value that was read from it or stored in it, whatever node that
// is.
static bool tests_class_of_elements(const Flow *flow, IrRef ref)
{
    const IrNode *node = flow_node(flow, ref);
    bool tests_class = node->op == IR_CHECK_CAST || node->op == IR_IS_INSTANCE ||
                       (node->operand_count == 2 && node->op != IR_FIND_METHOD &&
                        flow_node(flow, flow_operand(flow, ref, 0))->op == IR_CLASS_OF);
    if (!tests_class || flow_node(flow, flow_operand(flow, ref, 1))->op != IR_SYMBOL)
        return false;
    Oracle *oracle = flow->compilation->oracle;
    SymbolId class = (SymbolId)flow_node(flow, flow_operand(flow, ref, 1))->immediate;
    return oracle_class(oracle, class)->element_type == TYPE_REF &&
           oracle_class(oracle, oracle_ask(oracle, ASK_ELEMENT_CLASS, class, 0).symbol)->depth > 0;
}

static void pin_operands(Hoister *hoister, IrRef user)
{
    const Flow *flow = hoister->flow;
    hoister->is_blocked |= tests_class_of_elements(flow, user);
    for (uint32_t i = 0; i < flow_node(flow, user)->operand_count; i++) {
        IrRef value = flow_operand(flow, user, i);
        const IrNode *node = flow_node(flow, value);
        if (node->op == IR_SYMBOL || (node->op == IR_CONSTANT && node->kind != KIND_REF) ||
            map_get(&hoister->pinned, value) == hoister)
            continue;
        map_put(&hoister->pinned, value, hoister);
        if (node->op == IR_TEST || node->op == IR_CLASS_OF || node->op == IR_IS_INSTANCE ||
            node->op == IR_IS_SUBTYPE || node->op == IR_FIND_METHOD || node->op == IR_LOAD_METADATA)
            pin_operands(hoister, value);
    }
}

// ---- Moving ----

static bool loads_from_thread(const IrNode *node)
{
    return node->op == IR_LOAD_THREAD && node->kind == KIND_REF;
}

static bool has_invariant_operands(const Hoister *hoister, IrRef ref)
{
    for (uint32_t i = 0; i < flow_node(hoister->flow, ref)->operand_count; i++) {
        if (!loop_is_invariant(hoister->flow, hoister->loop, flow_operand(hoister->flow, ref, i)))
            return false;
    }
    return true;
}

static bool reads_object(const IrNode *node)
{
    return ir_has(node, OP_READS) || node->op == IR_LENGTH || node->op == IR_CLASS_OF ||
           node->op == IR_IS_SUBTYPE || node->op == IR_FIND_METHOD || node->op == IR_CHECK_STORE;
}

static bool reads_pinned(const Hoister *hoister, IrRef ref)
{
    const Flow *flow = hoister->flow;
    const IrNode *node = flow_node(flow, ref);
    return reads_object(node) &&
           (is_pinned(hoister, flow_operand(flow, ref, 0)) ||
            (node->op == IR_IS_SUBTYPE && is_pinned(hoister, flow_operand(flow, ref, 1))));
}

static bool divides(const IrNode *node)
{
    return (node->op == IR_DIV || node->op == IR_REM) && (node->kind == KIND_INT || node->kind == KIND_LONG);
}

// Whether an invariant node may move. `guess` is the reason that a check would then have.
static bool may_move(Hoister *hoister, IrRef ref, TrapReason guess)
{
    const Flow *flow = hoister->flow;
    const IrNode *node = flow_node(flow, ref);
    if (loads_from_thread(node)) // A call may move a virtual thread to another carrier.
        return !hoister->writes.anything;
    bool is_load = node->op == IR_LOAD || node->op == IR_LOAD_ELEMENT || node->op == IR_LOAD_METADATA;
    if (is_load ? node->flags & IR_UNTYPED : !ir_has(node, OP_PURE) && !ir_is_check(node))
        return false;
    if (ir_is_check(node) && node->reason == TRAP_STRESS)
        return false;

    const char *obstacle =
        is_load && !is_promotable(hoister, ref) ? find_conflict(&hoister->writes, node) : NULL;
    if (!obstacle && (ir_is_check(node) || divides(node) || node->op == IR_LOAD_ELEMENT))
        obstacle = loop_guess_obstacle(flow, hoister->loop, guess);
    if (!obstacle && reads_pinned(hoister, ref))
        obstacle = "it tests the object first";
    if (!hoister->obstacle)
        hoister->obstacle = obstacle;
    return !obstacle;
}

static void move(Hoister *hoister, IrRef ref, TrapReason guess)
{
    Flow *flow = hoister->flow;
    Cursor at = hoister->before;
    if (flow_node(flow, ref)->op == IR_LOAD_ELEMENT) {
        IrRef first = flow_operand(flow, ref, 0);
        cursor_guard(at, hoister->loop,
                     (Relation){flow_operand(flow, ref, 1), cursor_length(at, first), IF_BELOW}, guess);
    } else if (divides(flow_node(flow, ref))) {
        IrRef zero = cursor_constant(at, flow_node(flow, ref)->kind, 0);
        cursor_guard(at, hoister->loop, (Relation){flow_operand(flow, ref, 1), zero, IF_NE}, guess);
    }

    IrNode *node = flow_node(flow, ref);
    node->flags &= (uint8_t)~(IR_NO_WRAP | IR_ONLY_IF_NEGATIVE);
    for (uint32_t i = 0; i < node->operand_count && !reads_object(node); i++) {
        if (!is_pinned(hoister, flow_operand(flow, ref, i)))
            continue;
        node->flags &= (uint8_t)~IR_NON_NULL;
        map_put(&hoister->pinned, ref, hoister->loop);
    }
    if (ir_is_check(node)) {
        node->reason = guess;
        node->state = loop_entry_state(flow, hoister->loop);
    }
    ++*(ir_is_check(node) ? &hoister->checks : reads_object(node) ? &hoister->loads : &hoister->computations);
    node->next = IR_NONE;
    ir_append(flow->graph, at.block, ref);
}

static void promote(Hoister *hoister, IrRef load, TrapReason guess)
{
    Flow *flow = hoister->flow;
    IrNode node = *flow_node(flow, load);
    IrRef initial = ir_add_node(
        flow->graph, node,
        (IrRef[]){flow_operand(flow, load, 0), flow_operand(flow, load, node.operand_count - 1u)});
    move(hoister, initial, guess);
    loop_promote(flow, hoister->loop, initial);
    hoister->promotions++;
}

static void visit_block(Hoister *hoister, IrBlockId id)
{
    Flow *flow = hoister->flow;
    const Loop *loop = hoister->loop;
    bool is_worthwhile = flow_block(flow, id)->loop == loop &&
                         flow_frequency(flow, id) >= WORTHWHILE_SHARE * flow_frequency(flow, loop->header);
    TrapReason guess = loop_always_runs(flow, loop, id) ? TRAP_LOOP_GUESS : TRAP_BOLD_GUESS;
    for (IrRef previous = IR_NONE, ref = ir_block(flow->graph, id)->first, next; ref; ref = next) {
        const IrNode *node = flow_node(flow, ref);
        next = node->next;
        bool is_invariant =
            (node->operand_count || loads_from_thread(node)) && has_invariant_operands(hoister, ref);
        if (is_worthwhile && is_invariant && may_move(hoister, ref, guess)) {
            if (is_promotable(hoister, ref)) {
                promote(hoister, previous = ref, guess);
                continue;
            }
            *(previous ? &flow_node(flow, previous)->next : &ir_block(flow->graph, id)->first) = next;
            move(hoister, ref, guess);
            continue;
        }
        previous = ref;
        if (node->op == IR_CHECK_STORE) // The value may be read back, as one of the element's class.
            map_put(&hoister->pinned, flow_operand(flow, ref, 1), hoister);
        else if (ir_has(node, OP_ENDS) || ir_is_check(node))
            pin_operands(hoister, ref);
        hoister->is_blocked |= is_worthwhile && is_sure_to_fail(flow, ref);
    }
}

bool loop_hoist(Flow *flow, Loop *loop)
{
    Hoister hoister = {.flow = flow, .loop = loop, .pinned.arena = flow->arena};
    VECTOR_EACH (id, loop->blocks) {
        IR_EACH_NODE (flow->graph, ref, *id)
            note_write(&hoister, ref);
    }
    hoister.before = cursor_before_loop(flow, loop);
    VECTOR_EACH (id, loop->blocks)
        visit_block(&hoister, *id);
    cursor_enter_loop(hoister.before, loop);

    uint32_t moved = hoister.computations + hoister.loads + hoister.checks;
    loop->size -= moved;
    if (moved)
        LOOP_REMARK(flow, loop, PASS_HOIST, true, "loads %u, checks %u, computations %u", hoister.loads,
                    hoister.checks, hoister.computations);
    if (hoister.promotions)
        LOOP_REMARK(flow, loop, PASS_HOIST, true, "fields or elements that it writes are not read again: %u",
                    hoister.promotions);
    if (hoister.obstacle)
        LOOP_REMARK(flow, loop, PASS_HOIST, false, "a load or check stays inside, because %s",
                    hoister.obstacle);
    return moved;
}
