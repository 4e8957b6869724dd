// Instruction selection: the part that is the same for all targets, and what that needs of a target.
//
// Patterns are found between neighbors. A node whose only use is the next one may leave its work to
// that one, as Generator.folded; a null check may leave its work to the access that follows.
//
// SCRATCH_REGISTER holds addresses and other things that last for a few instructions. An Operand that is in
// memory may rest on it, so a node asks for one at most, and uses it before anything else needs that
// register.
#pragma once

#include "classfile/descriptor.h"
#include "code/abi.h"
#include "compiler/backend/generator.h"
#include "compiler/select/operand.h"

static inline Kind kind_of(const Generator *gen, IrRef ref)
{
    return value_of(gen, ref)->kind;
}

static inline bool is_number(const Generator *gen, IrRef ref, int64_t number)
{
    return node_of(gen, ref)->op == IR_CONSTANT && node_of(gen, ref)->immediate == number;
}

static inline bool is_comparison(const IrNode *node)
{
    return node->op == IR_BRANCH || node->op == IR_CHECK || node->op == IR_TEST;
}

static inline bool tests_for_zero(const Generator *gen, const IrNode *comparison)
{
    return comparison->detail <= IF_NE && is_number(gen, operand_of(gen, comparison, 1), 0);
}

static inline bool is_immediate(const Generator *gen, IrRef ref)
{
    const IrNode *node = node_of(gen, ref);
    return node->op == IR_SYMBOL ||
           (node->op == IR_CONSTANT && (!kind_is_wide(node->kind) || fits_32_bits(node->immediate)));
}

static inline Operand immediate_operand(const IrNode *node)
{
    if (node->op == IR_SYMBOL)
        return operand_relocated(operand_immediate(0), RELOCATE_ADDRESS, (SymbolId)node->immediate);
    return operand_immediate((int32_t)node->immediate);
}

static inline Operand root_operand(const IrNode *object)
{
    return operand_relocated(operand_memory(NO_BASE, 0), RELOCATE_OBJECT, (SymbolId)object->immediate);
}

static inline Operand location_operand(Location location)
{
    return location_is_register(location)
               ? operand_register(location)
               : operand_memory(STACK_REGISTER, (int32_t)(8 * location_word(location)));
}

static inline BasicType access_type(const IrNode *node)
{
    return node->op == IR_LENGTH || node->op == IR_CLASS_OF ? TYPE_INT : (BasicType)node->detail;
}

// Adds the site of the null check that the operand stands for, if it does. The access must follow.
static inline void note_access(Generator *gen, Operand operand)
{
    if (operand.checks_null && gen->null_check) {
        sites_add(gen, node_of(gen, gen->null_check), SITE_FAULT);
        gen->null_check = IR_NONE;
    }
}

#define THREAD_FIELD(field) operand_memory(THREAD_REGISTER, (int32_t)offsetof(ThreadAbi, field))

// ---- nodes.c ----

// Leaves the node to its only user, if that comes next and can do its work.
bool try_to_fold(Generator *gen, IrRef ref, const IrNode *node);

// Whether the user is the AND that makes a signed narrow load an unsigned one.
bool masks_narrow_load(const Generator *gen, const IrNode *user, IrRef load);

// ---- accesses.c ----

Operand use_register_or_immediate(Generator *gen, IrRef ref);

// Makes a CONSTANT, a SYMBOL or an OBJECT in a register. It may change the flags.
void emit_constant(Generator *gen, unsigned reg, IrRef constant);

// A field of a class or method, whose address is in a register or an immediate.
Operand metadata_operand(Operand address, size_t offset);

// As indexed_operand, but a constant index joins the offset. The index is a long, or an int that is not
// negative.
Operand element_operand(Generator *gen, IrRef base, IrRef index, unsigned size_log2, int32_t offset);

// What a load, a store or an atomic operation accesses.
Operand access_operand(Generator *gen, const IrNode *node);

// The write barrier, if the node that has stored to `field` needs it.
void emit_barrier(Generator *gen, const IrNode *node, Operand field);
void select_store(Generator *gen, const IrNode *node);

// ---- types.c: the first two close the fragment ----

void branch_on_type(Generator *gen, const IrNode *node, Label yes, Label no);
void branch_on_store_check(Generator *gen, const IrNode *node, Label yes, Label no);

void select_type_test(Generator *gen, IrRef ref, const IrNode *node);
void select_find_method(Generator *gen, IrRef ref, const IrNode *node);

// ---- calls.c ----

// Ends the open fragment, if any, with a jump to `done`, and starts the out-of-line code `slow`.
// The end goes on at `done`, where the code in line resumes.
void begin_out_of_line(Generator *gen, Label slow, Label done);
void end_out_of_line(Generator *gen, Label done);

void emit_routine_call(Generator *gen, const IrNode *node, Routine routine, SiteKind kind);

void select_call(Generator *gen, const IrNode *node);
void select_routine(Generator *gen, IrRef ref, const IrNode *node);
void select_throw(Generator *gen, const IrNode *node);
void select_poll(Generator *gen, const IrNode *node);
void select_initialize(Generator *gen, const IrNode *node);
void select_new(Generator *gen, IrRef ref, const IrNode *node);
void select_new_array(Generator *gen, IrRef ref, const IrNode *node);
void select_lock(Generator *gen, const IrNode *node);
void select_unlock(Generator *gen, const IrNode *node);

// ---- switch.c ----

void select_switch(Generator *gen, const IrNode *node);

// ---- What a target supplies: instructions. They take no register from the allocator. ----

void emit_load(Generator *gen, Kind kind, unsigned reg, Operand from);

// Stores a register or an immediate as a value of `type`.
void emit_store(Generator *gen, BasicType type, Operand to, Operand from);

// Puts the address of `memory` in a register. It may come between a comparison with memory and its branch.
void emit_address(Generator *gen, Kind kind, unsigned reg, Operand memory);

// reg = reg `op` other, for ADD, AND, OR, and USHR by an immediate.
void emit_operation(Generator *gen, IrOp op, Kind kind, unsigned reg, Operand other);

// Puts a number's bits in a register of either kind. It may change the flags.
void emit_number(Generator *gen, Kind kind, unsigned reg, uint64_t bits);

// Returns what the branch that follows is to test. At most one operand is in memory, and only `b` may be an
// immediate. `a` may be the stack pointer. After any but IF_EQ and IF_NE, further branches may test a
// target_condition.
MachineCondition emit_comparison(Generator *gen, Kind kind, Operand a, Condition condition, Operand b);
MachineCondition target_condition(Condition condition);

// Through a table of 32-bit addresses.
void emit_table_jump(Generator *gen, unsigned key, int32_t first_key, Label table);

// Replaces an int atomically if it is as expected, with the order of a FENCE_ACQUIRE or FENCE_RELEASE.
// Returns the condition of success. `expected` is the register that take_expected_register gave, before all
// others.
MachineCondition emit_swap_if(Generator *gen, Operand field, unsigned expected, unsigned replacement,
                              Fence order);
unsigned take_expected_register(Generator *gen);

void emit_card_mark(Generator *gen, Operand field);

// `kind` is RELOCATE_CALL or RELOCATE_ROUTINE. The indirect call is of the method in METHOD_REGISTER.
void emit_direct_call(Generator *gen, RelocationKind kind, uint32_t target);
void emit_indirect_call(Generator *gen);

// Puts the address of an object in a register.
void emit_decode(Generator *gen, unsigned to, unsigned object);
Operand field_operand(Generator *gen, unsigned object, int32_t offset);

// ---- What a target supplies: nodes ----

// Places at an offset from `base`, which is a reference or a long that is an address already.
Operand member_operand(Generator *gen, IrRef base, int32_t offset);
Operand indexed_operand(Generator *gen, IrRef base, IrRef index, unsigned size_log2, int32_t offset);

// Whether `user` can do the work of its operand `ref`. A type test is not asked about.
bool user_can_fold(const Generator *gen, const IrNode *user, IrRef ref);

// Compares as a BRANCH or CHECK does, and returns what the branch is to test.
MachineCondition select_condition(Generator *gen, const IrNode *node);
void select_test(Generator *gen, IrRef ref, const IrNode *node);
void select_select(Generator *gen, IrRef ref, const IrNode *node);
void select_compare(Generator *gen, IrRef ref, const IrNode *node);

void select_load(Generator *gen, IrRef ref, const IrNode *node);
void select_atomic(Generator *gen, IrRef ref, const IrNode *node);

// For a FENCE, and after an allocation, whose header no thread may see unwritten.
void select_fence(Generator *gen, IrRef ref, Fence fence);

// These return as select_node does.
bool select_arithmetic(Generator *gen, IrRef ref, const IrNode *node);
bool select_vector(Generator *gen, IrRef ref, const IrNode *node);

// ---- Branches on ints ----

static inline void branch_if(Generator *gen, Operand a, Condition condition, Operand b, Label yes, Label no)
{
    code_branch(&gen->code, emit_comparison(gen, KIND_INT, a, condition, b), yes, no);
}

static inline void jump_if(Generator *gen, Operand a, Condition condition, Operand b, Label yes)
{
    code_jump_if(&gen->code, emit_comparison(gen, KIND_INT, a, condition, b), yes);
}
