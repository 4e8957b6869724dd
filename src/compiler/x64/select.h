// Instruction selection for x86-64: what its parts share. The scratch register is r11.
#pragma once

#include "compiler/select/select.h"
#include "compiler/x64/assembler.h"

static inline Opcode width_of(Kind kind)
{
    return kind == KIND_LONG ? WIDE : 0;
}

static inline Opcode scalar_prefix(Kind kind)
{
    return kind == KIND_FLOAT ? PREFIX_F3 : PREFIX_F2;
}

static inline Opcode float_comparison(Kind kind)
{
    return kind == KIND_FLOAT ? SSE_UCOMISS : SSE_UCOMISD;
}

// ---- operands.c ----

// An instruction, with the site of a null check if it needs one.
void emit(Generator *gen, Opcode opcode, unsigned reg, Operand rm);
void emit_arithmetic(Generator *gen, Extension operation, Opcode width, Operand to, Operand from);

// How well the result of a two-address instruction would do to start as this value. More is better.
unsigned overwrite_rank(const Generator *gen, IrRef ref);

// A value as an operand of any form, and as a register or memory.
Operand use_any(Generator *gen, IrRef ref);
Operand use_register_or_memory(Generator *gen, IrRef ref);

Operand literal_operand(Generator *gen, uint64_t bits);

// ---- compare.c ----

// Whether the comparison `user` can do the work of its operand `ref`.
bool comparison_can_fold(const Generator *gen, const IrNode *user, IrRef ref);

// ---- vector.c ----

void emit_vector_move(Generator *gen, Operand to, Operand from);
