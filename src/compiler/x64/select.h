// Instruction selection for x86-64: what its parts share.
//
// Patterns are found between neighbors. A node whose only use is the next one may leave its work to
// that one, as Generator.folded; a null check may leave its work to the access that follows.
//
// r11 holds addresses and other things that last for a few instructions. An Operand that is in
// memory may rest on it, so a node asks for one at most, and uses it before anything else needs r11.
#pragma once

#include "classfile/descriptor.h"
#include "code/abi.h"
#include "compiler/backend/generator.h"
#include "compiler/x64/assembler.h"

static inline Opcode width_of(Kind kind)
{
    return kind == KIND_LONG ? WIDE : 0;
}

static inline Opcode scalar_prefix(Kind kind)
{
    return kind == KIND_FLOAT ? PREFIX_F3 : PREFIX_F2;
}

static inline Kind kind_of(const Generator *gen, IrRef ref)
{
    return value_of(gen, ref)->kind;
}

static inline bool is_number(const Generator *gen, IrRef ref, int64_t number)
{
    return node_of(gen, ref)->op == IR_CONSTANT && node_of(gen, ref)->immediate == number;
}

#define THREAD_FIELD(field) x64_memory(THREAD_REGISTER, (int32_t)offsetof(ThreadAbi, field))

// ---- operands.c ----

// Adds the site of the null check that the operand stands for, if it does. An access must follow.
void note_access(Generator *gen, Operand operand);

// An instruction, with such a site if it needs one.
void emit(Generator *gen, Opcode opcode, unsigned reg, Operand rm);
void emit_arithmetic(Generator *gen, Extension operation, Opcode width, Operand to, Operand from);

void emit_load(Generator *gen, Kind kind, unsigned reg, Operand from);

// Stores a register or an immediate as a value of `type`.
void emit_store(Generator *gen, BasicType type, Operand to, Operand from);

// How well the result of a two-address instruction would do to start as this value. More is better.
unsigned overwrite_rank(const Generator *gen, IrRef ref);

bool is_immediate(const Generator *gen, IrRef ref);

// A value as an operand of any form; as a register or memory; and as a register or an immediate.
Operand use_any(Generator *gen, IrRef ref);
Operand use_register_or_memory(Generator *gen, IrRef ref);
Operand use_register_or_immediate(Generator *gen, IrRef ref);

Operand literal_operand(Generator *gen, uint64_t bits);
Operand field_operand(Generator *gen, unsigned object, int32_t offset);

// The element `index`, a long or an int that is not negative, from an address.
Operand indexed_operand(Generator *gen, unsigned address, IrRef index, unsigned size_log2, int32_t offset);

// A field of a class or method, whose address is in a register or an immediate.
Operand metadata_operand(Operand address, size_t offset);

// What a load or store accesses, and as which type.
Operand access_operand(Generator *gen, const IrNode *node);
BasicType access_type(const IrNode *node);

// ---- compare.c ----

// Whether the comparison `user` can do the work of its operand `ref`.
bool comparison_can_fold(const Generator *gen, const IrNode *user, IrRef ref);

// Emits the comparison of a BRANCH or CHECK, and closes the fragment.
void select_branch(Generator *gen, const IrNode *node, Label yes, Label no);
void select_test(Generator *gen, IrRef ref, const IrNode *node);
void select_select(Generator *gen, IrRef ref, const IrNode *node);
void select_compare(Generator *gen, IrRef ref, const IrNode *node);

// ---- arithmetic.c ----

void select_arithmetic(Generator *gen, IrRef ref, const IrNode *node);

// ---- memory.c ----

void select_load(Generator *gen, IrRef ref, const IrNode *node);
void select_address(Generator *gen, IrRef ref, const IrNode *node);
void select_store(Generator *gen, const IrNode *node);
void select_atomic(Generator *gen, IrRef ref, const IrNode *node);

// ---- vector.c ----

bool select_vector(Generator *gen, IrRef ref, const IrNode *node); // Returns as target_emit_node does.
void emit_vector_move(Generator *gen, Operand to, Operand from);

// ---- types.c: these close the fragment ----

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
