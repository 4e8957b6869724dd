// Vector instructions: what the three vector*.c share.
//
// v28 to v31 are the temporaries. The vectorizer has left only steps that NEON has, or nearly so; see
// passes/vectorizer/halves.c.
#pragma once

#include "compiler/arm64/neon.h"
#include "compiler/arm64/select.h"
#include "compiler/ir/vector.h"

// A node, as lanes of one type.
typedef struct Lanes {
    Generator *gen;
    VectorForm form;
    BasicType type;
} Lanes;

static inline Lanes lanes_of_node(Generator *gen, const IrNode *node)
{
    return (Lanes){gen, {.bits = node->immediate}, node->detail};
}

static inline Lanes lanes_as(Lanes lanes, BasicType type)
{
    lanes.type = type;
    return lanes;
}

static inline unsigned lane_log2(Lanes lanes)
{
    return type_size_log2(lanes.type);
}

static inline unsigned lane_count(Lanes lanes)
{
    return lanes.form.size >> lane_log2(lanes);
}

// No instruction works on a single long.
static inline Opcode fullness(Lanes lanes)
{
    return lanes.form.size > NEON_SIZE / 2 || lane_log2(lanes) == 3 ? FULL : 0;
}

static inline Opcode sign_of(Lanes lanes)
{
    return lanes.form.is_unsigned ? UNSIGNED : 0;
}

// The fields of an instruction that keeps the width.
static inline Opcode arrangement(Lanes lanes)
{
    return fullness(lanes) | lanes_of_size(lane_log2(lanes) - (type_is_float(lanes.type) ? 2 : 0));
}

static inline void vector_copy(Generator *gen, unsigned to, unsigned from)
{
    if (to != from)
        emit(gen, N_ORR | FULL, to, from, from);
}

// ---- vector.c ----

void vector_load_literal(Generator *gen, unsigned to, const uint8_t bytes[VECTOR_SIZE_LIMIT]);

// Four bits for each byte of a mask, and zeros past its end.
void vector_mask_bits(Lanes lanes, unsigned to, unsigned mask);

// For conversions, and operations whose operands are wider.
void select_resizing(Lanes lanes, IrRef ref, const IrNode *node);

// ---- vector_accesses.c ----

void select_vector_load(Lanes lanes, IrRef ref, const IrNode *node);
void select_vector_store(Lanes lanes, const IrNode *node);
void select_masked_store(Lanes lanes, const IrNode *node);

// Before the value gets its register: if a store will want it in a run of them, hints at one.
void vector_prepare_for_store(Generator *gen, IrRef ref);

// ---- vector_lanes.c ----

// Whether the next node is a sum or a difference that can do this one's work.
bool lanes_can_accumulate(Lanes lanes, IrRef ref, const IrNode *node);

void select_lane_operation(Lanes lanes, IrRef ref, const IrNode *node);
void select_reduction(Lanes lanes, IrRef ref, const IrNode *node);
