// Instruction selection for AArch64: what its parts share.
//
// An Operand that no instruction can hold is built when it is used: an address in x17, a value in x18.
// Nothing here changes the flags unless it compares.
#pragma once

#include "compiler/arm64/assembler.h"
#include "compiler/select/select.h"

static inline Opcode width_of(Kind kind)
{
    return kind_is_wide(kind) ? WIDE : 0;
}

static inline Opcode precision_of(Kind kind)
{
    return kind_is_wide(kind) ? DOUBLE : 0;
}

static inline void emit(Generator *gen, Opcode opcode, unsigned d, unsigned n, unsigned m)
{
    arm64_encode(&gen->code, opcode, d, n, m);
}

// Whether to multiply by it is to add a shifted copy.
static inline bool is_sum_with_shift(int64_t factor)
{
    return factor >= 3 && !((factor - 1) & (factor - 2));
}

typedef struct Selection {
    struct KnownAddresses *addresses; // By block.
    uint32_t access_end;              // Of the last access that may become one of a pair.
    VECTOR(IrRef) unpublished; // Allocations whose fence is still to come, so no other thread has them.
} Selection;

Selection *selection_of(Generator *gen);

// ---- operands.c ----

// A load or store of any place, with the site of a null check if it needs one. Neighbors become ldp and stp.
void emit_access(Generator *gen, Opcode opcode, unsigned reg, Operand memory);

// The register that holds the address of `memory`: its base, or else `spare`.
unsigned address_in_register(Generator *gen, Operand memory, unsigned spare);

// d = n op immediate, for ADD, SUB and the logical operations. `opcode` includes the width.
void emit_with_immediate(Generator *gen, Opcode opcode, unsigned d, unsigned n, int64_t immediate);

// Loads 4, 8 or 16 bytes of read-only data into a floating-point register.
void emit_literal_load(Generator *gen, unsigned reg, unsigned size_log2, Label literal);

// As registers_use, but ZR for an integer 0.
unsigned use_register_or_zero(Generator *gen, IrRef ref);

// ---- addresses.c ----

// After a call or a safepoint.
void forget_addresses(Generator *gen);

// ---- arithmetic.c ----

// The second operand of an ADD, a SUB or a logical operation, as the instruction can hold it.
typedef struct Flexible {
    int64_t immediate;
    Opcode modifier; // shifted(), extended() or INVERTED.
    unsigned reg;    // NO_REGISTER if it is the immediate.
} Flexible;

bool is_flexible_in_sum(const Generator *gen, IrRef ref);
Flexible use_flexible(Generator *gen, IrRef ref);
void emit_flexible(Generator *gen, Opcode opcode, unsigned d, unsigned n, Flexible m);

// Whether `user` can do the work of its operand `ref`.
bool arithmetic_can_fold(const Generator *gen, const IrNode *user, IrRef ref);

// ---- compare.c ----

bool comparison_can_fold(const Generator *gen, const IrNode *user, IrRef ref);
