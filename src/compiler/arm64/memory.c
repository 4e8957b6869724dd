// Loads, atomic operations, fences and the write barrier, on a machine that reorders all accesses.
//
// A volatile load is ldar and a volatile store stlr. The machine keeps those in order with each other, so
// neither needs a fence, as long as the VM's C code uses the same instructions.
#include "compiler/arm64/select.h"

void select_load(Generator *gen, IrRef ref, const IrNode *node)
{
    BasicType type = access_type(node);
    Operand from = access_operand(gen, node);
    if (node->flags & IR_VOLATILE)
        from.mode = ACCESS_ORDERED;
    Opcode opcode = type_is_float(type)                       ? F_LOAD
                    : type == TYPE_BYTE || type == TYPE_SHORT ? A_LOAD_SIGNED
                                                              : A_LOAD;
    emit_access(gen, opcode | SIZE_FIELD(type_size_log2(type)), registers_define_last(gen, ref), from);
}

// Cards are read only while the world is stopped, so the mark need not be ordered.
void emit_card_mark(Generator *gen, Operand field)
{
    unsigned address = address_in_register(gen, field, X16);
    emit(gen, A_ADD | WIDE | shifted(SHIFT_LSR, gen->machine.heap_shift + CARD_UNITS_LOG2), X16,
         CARDS_REGISTER, address);
    emit_access(gen, A_STORE, CARDS_REGISTER, operand_memory(X16, -CARD_DIRTY));
}

// ---- Atomic operations ----

typedef struct Atomic {
    IrOp op;
    Kind kind;
    Fence order;
    unsigned old, address, expected, value; // Registers. The first is none of the others.
} Atomic;

static void emit_single_instruction(Generator *gen, Atomic atomic, Opcode size)
{
    if (atomic.op != IR_EXCHANGE_IF) {
        emit(gen, (atomic.op == IR_EXCHANGE ? A_SWPAL : A_LDADDAL) | size, atomic.old, atomic.address,
             atomic.value);
        return;
    }
    Opcode order = (atomic.order == FENCE_RELEASE ? 0 : CAS_ACQUIRES) |
                   (atomic.order == FENCE_ACQUIRE ? 0 : CAS_RELEASES);
    emit_load(gen, atomic.kind, atomic.old, operand_register(atomic.expected));
    emit(gen, A_CAS | order | size, atomic.value, atomic.address, atomic.old);
}

// Unlike the instructions of LSE, this pair lets a later load pass an earlier store.
static void emit_exclusive_loop(Generator *gen, Atomic atomic, Opcode size)
{
    CodeBuffer *code = &gen->code;
    Label again = code_new_label(code), done = code_new_label(code);
    code_bind(code, again);
    emit(gen, A_LDAXR | size, atomic.old, atomic.address, 0);
    if (atomic.op == IR_EXCHANGE_IF) {
        emit(gen, A_SUB | SETS_FLAGS | width_of(atomic.kind), ZR, atomic.old, atomic.expected);
        code_jump_if(code, CC_NE, done);
    } else if (atomic.op == IR_FETCH_ADD) {
        emit(gen, A_ADD | width_of(atomic.kind), X18, atomic.old, atomic.value);
    }
    emit(gen, A_STLXR | size, atomic.op == IR_FETCH_ADD ? X18 : atomic.value, atomic.address, X16);
    code_branch(code, if_zero(X16, 0), done, again);
    code_bind(code, done);
    if (atomic.order == FENCE_FULL)
        emit(gen, A_DMB_ALL, 0, 0, 0);
}

static void emit_atomic(Generator *gen, Atomic atomic)
{
    Opcode size = SIZE_FIELD(kind_is_wide(atomic.kind) ? 3 : 2);
    if (gen->machine.cpu_features & CPU_ATOMICS)
        emit_single_instruction(gen, atomic, size);
    else
        emit_exclusive_loop(gen, atomic, size);
}

void select_atomic(Generator *gen, IrRef ref, const IrNode *node)
{
    Atomic atomic = {.op = node->op, .kind = node->kind, .order = FENCE_FULL};
    atomic.value = use_register_or_zero(gen, operand_of(gen, node, node->operand_count - 1));
    if (node->op == IR_EXCHANGE_IF)
        atomic.expected = use_register_or_zero(gen, operand_of(gen, node, 2));
    Operand field = access_operand(gen, node);
    atomic.old = registers_define(gen, ref);
    atomic.address = address_in_register(gen, field, X17);
    emit_atomic(gen, atomic);
    emit_barrier(gen, node, field);
}

unsigned take_expected_register(Generator *gen)
{
    return registers_take_temporary(gen, KIND_INT);
}

MachineCondition emit_swap_if(Generator *gen, Operand field, unsigned expected, unsigned replacement,
                              Fence order)
{
    emit_address(gen, KIND_LONG, X17, field);
    emit_atomic(gen, (Atomic){IR_EXCHANGE_IF, KIND_INT, order, X18, X17, expected, replacement});
    emit(gen, A_SUB | SETS_FLAGS, ZR, X18, expected);
    return CC_EQ;
}

// ---- Fences ----

// The nearest node before or after the current one, in its block. A block ends with no NOP.
static const IrNode *neighbor(const Generator *gen, int direction)
{
    uint32_t first = gen->blocks[gen->block].start / 2;
    for (uint32_t at = gen->position / 2; direction > 0 || at > first;) {
        const IrNode *node = node_of(gen, gen->schedule.items[at += (uint32_t)direction]);
        if (node->op != IR_NOP)
            return node;
    }
    return node_of(gen, IR_NONE);
}

static bool is_load_with(const IrNode *node, unsigned flags)
{
    return (node->op == IR_LOAD || node->op == IR_LOAD_RAW) && node->flags & flags;
}

static bool is_store_with(const IrNode *node, unsigned flags)
{
    return (node->op == IR_STORE || node->op == IR_STORE_RAW) && node->flags & flags;
}

static bool is_unpublished(const Generator *gen, IrRef object)
{
    VECTOR_EACH (allocation, gen->selection->unpublished) {
        if (*allocation == object)
            return true;
    }
    return false;
}

// A check that fails goes through a stub, which has a fence.
static bool may_publish(const Generator *gen, const IrNode *node)
{
    switch (node->op) {
    case IR_STORE:
    case IR_STORE_ELEMENT: return node->detail == TYPE_REF && !is_unpublished(gen, operand_of(gen, node, 0));
    case IR_CHECK:
    case IR_CHECK_NULL:
    case IR_CHECK_CAST:
    case IR_CHECK_STORE: return false;
    default: return ir_has(node, OP_EFFECT | OP_ENDS);
    }
}

// One fence serves a run of allocations and constructors.
static bool leaves_fence_to_later_node(Generator *gen, IrRef ref)
{
    enum { RUN_LIMIT = 16 };
    Selection *selection = selection_of(gen);
    VECTOR_PUSH(gen->arena, selection->unpublished, ref);
    const IrNode *node = node_of(gen, node_of(gen, ref)->next);
    while (!may_publish(gen, node))
        node = node_of(gen, node->next);
    bool has_fence = node->op == IR_NEW || node->op == IR_NEW_ARRAY ||
                     (node->op == IR_FENCE && node->detail == FENCE_PUBLISH);
    if (has_fence && selection->unpublished.count < RUN_LIMIT)
        return true;
    selection->unpublished.count = 0;
    return false;
}

static bool is_needless(Generator *gen, IrRef ref, Fence fence)
{
    switch (fence) {
    case FENCE_PUBLISH: return leaves_fence_to_later_node(gen, ref);
    case FENCE_RELEASE: return is_store_with(neighbor(gen, 1), IR_VOLATILE | IR_RELEASES);
    case FENCE_ACQUIRE: return is_load_with(neighbor(gen, -1), IR_VOLATILE);
    default: return is_store_with(neighbor(gen, -1), IR_VOLATILE);
    }
}

void select_fence(Generator *gen, IrRef ref, Fence fence)
{
    if (!is_needless(gen, ref, fence))
        emit(gen,
             fence == FENCE_PUBLISH   ? A_DMB_STORES
             : fence == FENCE_ACQUIRE ? A_DMB_LOADS
                                      : A_DMB_ALL,
             0, 0, 0);
}
