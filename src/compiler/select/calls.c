// Calls, and the operations whose rare cases call a routine: polls, allocation and locking.
//
// A slow routine preserves the registers, so these operations cost their fast paths no spill.
#include "compiler/select/select.h"

void begin_out_of_line(Generator *gen, Label slow, Label done)
{
    if (gen->code.open)
        code_jump(&gen->code, done);
    code_switch_chains(&gen->code);
    code_bind(&gen->code, slow);
}

void end_out_of_line(Generator *gen, Label done)
{
    if (gen->code.open)
        code_jump(&gen->code, done);
    code_switch_chains(&gen->code);
    code_bind(&gen->code, done);
}

// ---- Calls ----

void select_call(Generator *gen, const IrNode *node)
{
    CodeBuffer *code = &gen->code;
    registers_prepare_call(gen, node, node->op == IR_CALL_LEAF ? LEAF_PRESERVED_REGISTERS : 0);
    if (node->op == IR_CALL_LEAF) {
        emit_direct_call(gen, RELOCATE_ROUTINE, (uint32_t)node->immediate);
        if (node->kind == KIND_INT || node->kind == KIND_REF) // C leaves the upper half open.
            emit_load(gen, node->kind, RESULT_REGISTER, operand_register(RESULT_REGISTER));
    } else if (node_of(gen, operand_of(gen, node, 0))->op == IR_SYMBOL) {
        emit_direct_call(gen, RELOCATE_CALL, (SymbolId)node_of(gen, operand_of(gen, node, 0))->immediate);
        sites_add(gen, node, SITE_CALL);
        code_fragment(code, code->open)->ends_patchable = true;
        code_bind(code, code_new_label(code));
    } else {
        emit_indirect_call(gen);
        sites_add(gen, node, SITE_CALL);
    }
    if (node->kind != KIND_VOID)
        registers_define_as(gen, kind_is_float(node->kind) ? FLOAT_RESULT_REGISTER : RESULT_REGISTER);
}

// ---- Routines ----

static Operand routine_value(unsigned index)
{
    return operand_memory(THREAD_REGISTER,
                          (int32_t)(offsetof(ThreadAbi, routine_values) + index * sizeof(Value)));
}

// An immediate is sign-extended, so it must not be a negative int.
static void pass_to_routine(Generator *gen, unsigned index, Operand value)
{
    emit_store(gen, TYPE_LONG, routine_value(index), value);
}

void emit_routine_call(Generator *gen, const IrNode *node, Routine routine, SiteKind kind)
{
    bool holds_floats = gen->allocation.occupied & TARGET_FLOAT_REGISTERS;
    emit_direct_call(gen, RELOCATE_ROUTINE, holds_floats ? routine : routine + WITHOUT_FLOATS);
    sites_add(gen, node, kind);
    if (kind == SITE_TRAP)
        code_stop(&gen->code);
}

static void pass_operands(Generator *gen, const IrNode *node)
{
    CHECK(node->operand_count <= ROUTINE_VALUE_COUNT);
    for (uint32_t i = 0; i < node->operand_count; i++)
        pass_to_routine(gen, i, operand_register(registers_use(gen, operand_of(gen, node, i))));
}

static void call_with_operands(Generator *gen, IrRef ref, const IrNode *node, Routine routine)
{
    pass_operands(gen, node);
    unsigned result = node->kind == KIND_VOID ? NO_REGISTER : registers_define(gen, ref);
    emit_routine_call(gen, node, routine, SITE_ROUTINE);
    if (result != NO_REGISTER)
        emit_load(gen, node->kind, result, routine_value(0));
}

void select_routine(Generator *gen, IrRef ref, const IrNode *node)
{
    call_with_operands(gen, ref, node, (Routine)node->immediate);
}

void select_throw(Generator *gen, const IrNode *node)
{
    pass_operands(gen, node);
    emit_routine_call(gen, node, ROUTINE_THROW, SITE_TRAP);
}

typedef struct SlowPath {
    Label start, done;
    Routine routine;
    Operand arguments[2];
    unsigned argument_count;
} SlowPath;

static SlowPath new_slow_path(Generator *gen, Routine routine)
{
    Label start = code_new_label(&gen->code);
    return (SlowPath){.start = start, .done = code_new_label(&gen->code), .routine = routine};
}

static Operand add_argument(SlowPath *path, Operand argument)
{
    return path->arguments[path->argument_count++] = argument;
}

// Ends the fast path too.
static void emit_slow_path(Generator *gen, const IrNode *node, const SlowPath *path)
{
    begin_out_of_line(gen, path->start, path->done);
    for (unsigned i = 0; i < path->argument_count; i++)
        pass_to_routine(gen, i, path->arguments[i]);
    emit_routine_call(gen, node, path->routine, SITE_ROUTINE);
    if (gen->result != NO_REGISTER)
        emit_load(gen, node->kind, gen->result, routine_value(0));
    end_out_of_line(gen, path->done);
}

void select_poll(Generator *gen, const IrNode *node)
{
    SlowPath slow = new_slow_path(gen, ROUTINE_POLL);
    code_branch(&gen->code,
                emit_comparison(gen, KIND_LONG, operand_register(STACK_REGISTER), IF_BELOW,
                                THREAD_FIELD(stack_limit)),
                slow.start, slow.done);
    emit_slow_path(gen, node, &slow);
}

void select_initialize(Generator *gen, const IrNode *node)
{
    SlowPath slow = new_slow_path(gen, ROUTINE_INITIALIZE);
    Operand class = add_argument(&slow, use_register_or_immediate(gen, operand_of(gen, node, 0)));
    Operand state = metadata_operand(class, offsetof(ClassAbi, state));
    state.mode = ACCESS_ORDERED; // The static fields are written before it.
    branch_if(gen, state, IF_NE, operand_immediate(CLASS_INITIALIZED), slow.start, slow.done);
    emit_slow_path(gen, node, &slow);
}

// ---- Allocation ----

// The new object is at the buffer's top, and the scratch register is where it ends. Returns its first word.
static Operand take_from_buffer(Generator *gen, unsigned object, const SlowPath *slow)
{
    jump_if(gen, operand_register(SCRATCH_REGISTER), IF_ABOVE, THREAD_FIELD(buffer.end), slow->start);
    emit_store(gen, TYPE_INT, THREAD_FIELD(buffer.top), operand_register(SCRATCH_REGISTER));
    Operand start = field_operand(gen, object, offsetof(ObjectHeader, class_id));
    emit_store(gen, TYPE_INT, start, slow->arguments[0]);
    return start;
}

static Operand allocate_bytes(Generator *gen, unsigned object, uint64_t size, const SlowPath *slow)
{
    unsigned shift = gen->machine.heap_shift;
    emit_load(gen, KIND_REF, object, THREAD_FIELD(buffer.top));
    emit_address(gen, KIND_INT, SCRATCH_REGISTER,
                 operand_memory(object, (int32_t)(align_up(size, (size_t)1 << shift) >> shift)));
    return take_from_buffer(gen, object, slow);
}

void select_new(Generator *gen, IrRef ref, const IrNode *node)
{
    if ((size_t)node->immediate > ALLOCATION_INLINE_LIMIT) {
        call_with_operands(gen, ref, node, ROUTINE_NEW_INSTANCE);
        return;
    }
    SlowPath slow = new_slow_path(gen, ROUTINE_NEW_INSTANCE);
    add_argument(&slow, use_register_or_immediate(gen, operand_of(gen, node, 0)));
    allocate_bytes(gen, registers_define(gen, ref), (uint64_t)node->immediate, &slow);
    emit_slow_path(gen, node, &slow);
}

void select_new_array(Generator *gen, IrRef ref, const IrNode *node)
{
    unsigned size_log2 = type_size_log2(node->detail), shift = gen->machine.heap_shift;
    uint32_t length_limit = (uint32_t)(ALLOCATION_INLINE_LIMIT - ARRAY_ELEMENTS_OFFSET) >> size_log2;
    const IrNode *length_node = node_of(gen, operand_of(gen, node, 1));
    if (length_node->op == IR_CONSTANT && (uint64_t)length_node->immediate > length_limit) {
        call_with_operands(gen, ref, node, ROUTINE_NEW_ARRAY);
        return;
    }
    SlowPath slow = new_slow_path(gen, ROUTINE_NEW_ARRAY);
    add_argument(&slow, use_register_or_immediate(gen, operand_of(gen, node, 0)));
    Operand length = add_argument(&slow, use_register_or_immediate(gen, operand_of(gen, node, 1)));
    unsigned array = registers_define(gen, ref);
    Operand field;
    if (length.form == FORM_IMMEDIATE) {
        field =
            allocate_bytes(gen, array, ARRAY_ELEMENTS_OFFSET + ((uint64_t)length.number << size_log2), &slow);
    } else {
        jump_if(gen, length, IF_ABOVE, operand_immediate((int32_t)length_limit), slow.start);
        emit_load(gen, KIND_REF, array, THREAD_FIELD(buffer.top));
        emit_address(
            gen, KIND_INT, SCRATCH_REGISTER,
            operand_indexed(NO_BASE, length.base, size_log2, ARRAY_ELEMENTS_OFFSET + (1 << shift) - 1));
        emit_operation(gen, IR_USHR, KIND_INT, SCRATCH_REGISTER, operand_immediate((int32_t)shift));
        emit_operation(gen, IR_ADD, KIND_INT, SCRATCH_REGISTER, operand_register(array));
        field = take_from_buffer(gen, array, &slow);
    }
    field.number += ARRAY_LENGTH_OFFSET;
    emit_store(gen, TYPE_INT, field, length);
    emit_slow_path(gen, node, &slow);
}

// ---- Locking, as code/abi.h lays down ----

typedef struct Locking {
    SlowPath slow;
    unsigned object, count, expected, replacement;
} Locking;

static Locking begin_locking(Generator *gen, const IrNode *node, Routine routine)
{
    Locking locking = {.slow = new_slow_path(gen, routine)};
    locking.expected = take_expected_register(gen);
    locking.object = registers_use(gen, operand_of(gen, node, 0));
    locking.count = registers_take_temporary(gen, KIND_INT);
    locking.replacement = registers_take_temporary(gen, KIND_INT);
    add_argument(&locking.slow, operand_register(locking.object));
    emit_load(gen, KIND_INT, locking.count, THREAD_FIELD(lock_count));
    return locking;
}

// The entry of the lock stack that is `depth` below the first free one.
static Operand lock_entry(const Locking *locking, unsigned depth)
{
    return operand_indexed(THREAD_REGISTER, locking->count, 2,
                           (int32_t)(offsetof(ThreadAbi, locks) - depth * sizeof(Ref)));
}

// Goes on if the object's lock bits are `bias`. If not, it flips them from `expected`, unless the lock stack
// has the object at `depth` as well. Beside an atomic instruction, two more jumps cost little.
static void flip_unless_biased(Generator *gen, const Locking *locking, Operand bias, unsigned depth,
                               int32_t expected)
{
    _Static_assert(STATUS_UNLOCKED == 0, "clearing the lock bits unlocks");
    CodeBuffer *code = &gen->code;
    Label unbiased = code_new_label(code), done = code_new_label(code);
    emit_load(gen, KIND_INT, locking->expected, field_operand(gen, locking->object, OBJECT_STATUS_OFFSET));
    emit_operation(gen, IR_AND, KIND_INT, locking->expected, operand_immediate(STATUS_LOCK_MASK));
    branch_if(gen, operand_register(locking->expected), IF_NE, bias, unbiased, done);

    begin_out_of_line(gen, unbiased, done);
    jump_if(gen, operand_register(locking->object), IF_EQ, lock_entry(locking, depth), done);
    // An atomic instruction costs as much when it fails, and takes the cache line from the lock's owner.
    jump_if(gen, operand_register(locking->expected), IF_NE, operand_immediate(expected),
            locking->slow.start);
    bool is_entering = expected == STATUS_UNLOCKED;
    unsigned unlocked = is_entering ? locking->expected : locking->replacement,
             locked = is_entering ? locking->replacement : locking->expected;
    Operand status = field_operand(gen, locking->object, OBJECT_STATUS_OFFSET);
    emit_load(gen, KIND_INT, unlocked, status);
    emit_operation(gen, IR_AND, KIND_INT, unlocked, operand_immediate(~STATUS_LOCK_MASK));
    emit_load(gen, KIND_INT, locked,
              is_entering ? THREAD_FIELD(lock_taken) : operand_immediate(STATUS_LOCKED));
    emit_operation(gen, IR_OR, KIND_INT, locked, operand_register(unlocked));
    code_branch(code,
                emit_swap_if(gen, status, locking->expected, locking->replacement,
                             is_entering ? FENCE_ACQUIRE : FENCE_RELEASE),
                done, locking->slow.start);
    end_out_of_line(gen, done);
}

static void step_lock_count(Generator *gen, const Locking *locking, int32_t step)
{
    emit_operation(gen, IR_ADD, KIND_INT, locking->count, operand_immediate(step));
    emit_store(gen, TYPE_INT, THREAD_FIELD(lock_count), operand_register(locking->count));
}

void select_lock(Generator *gen, const IrNode *node)
{
    Locking locking = begin_locking(gen, node, ROUTINE_LOCK);
    jump_if(gen, operand_register(locking.count), IF_ABOVE_OR_EQUAL, operand_immediate(LOCK_STACK_CAPACITY),
            locking.slow.start);
    flip_unless_biased(gen, &locking, THREAD_FIELD(lock_bias), 1, STATUS_UNLOCKED);
    emit_store(gen, TYPE_REF, lock_entry(&locking, 0), operand_register(locking.object));
    step_lock_count(gen, &locking, 1);
    emit_slow_path(gen, node, &locking.slow);
}

void select_unlock(Generator *gen, const IrNode *node)
{
    Locking locking = begin_locking(gen, node, ROUTINE_UNLOCK);
    jump_if(gen, operand_register(locking.object), IF_NE, lock_entry(&locking, 1), locking.slow.start);
    flip_unless_biased(gen, &locking, operand_immediate(STATUS_BIASED), 2, STATUS_LOCKED);
    step_lock_count(gen, &locking, -1);
    emit_slow_path(gen, node, &locking.slow);
}
