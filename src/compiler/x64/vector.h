// Vector instructions: what vector.c and vector_lanes.c share.
//
// All are written in the three-address form of AVX. For SSE that becomes a copy and an instruction, by way of
// xmm15 where need be. A few operations have a shorter form with AVX-512, which is only used on 128 and 256
// bits.
#pragma once

#include "compiler/ir/vector.h"
#include "compiler/x64/select.h"

#define PACKED(byte) (PREFIX_66 | MAP_0F | (byte))
#define PACKED_38(byte) (PREFIX_66 | MAP_0F38 | (byte))
#define PACKED_3A(byte) (PREFIX_66 | MAP_0F3A | (byte))

enum {
    V_LOAD = PREFIX_F3 | MAP_0F | 0x6f,
    V_STORE = PREFIX_F3 | MAP_0F | 0x7f,
    V_AND = PACKED(0xdb),
    V_AND_NOT = PACKED(0xdf),
    V_OR = PACKED(0xeb),
    V_XOR = PACKED(0xef),
    V_SHUFFLE_BYTES = PACKED_38(0x00),
    V_SHUFFLE_INTS = PACKED(0x70),
    V_PERMUTE_LONGS = PACKED_3A(0x00) | WIDE,
    V_PERMUTE_HALVES = PACKED_3A(0x46),
    V_EXTRACT_HALF = PACKED_3A(0x39),
    V_COMPARE_FLOATS = MAP_0F | 0xc2,
};

enum { HALF_SIZE = 16, SHUFFLE_ZERO = 0x80, NO_IMMEDIATE = -1 };

// The predicates of V_COMPARE_FLOATS.
enum { FLOATS_EQUAL, FLOATS_LESS, FLOATS_AT_MOST, FLOATS_ORDERED = 7 };

// The node being emitted, as lanes of one type and one size of register.
typedef struct Lanes {
    Generator *gen;
    VectorForm form;
    BasicType type;
    bool is_long_register;
    uint8_t *temporaries; // Three registers, or NO_REGISTER until they are needed.
} Lanes;

static inline bool has_feature(Lanes lanes, unsigned feature)
{
    return lanes.gen->machine.cpu_features & feature;
}

static inline Lanes lanes_as(Lanes lanes, BasicType type)
{
    lanes.type = type;
    return lanes;
}

static inline Lanes lanes_halved(Lanes lanes)
{
    lanes.is_long_register = false;
    return lanes;
}

// ---- vector.c ----

// to = a op b, and to = op b, where the instruction only writes `to`. Either may have an immediate.
void vector_binary(Lanes lanes, Opcode opcode, unsigned to, unsigned a, Operand b, int immediate);
void vector_unary(Lanes lanes, Opcode opcode, unsigned to, Operand b, int immediate);
void vector_shift(Lanes lanes, Opcode opcode, unsigned extension, unsigned to, unsigned from, unsigned count);

unsigned vector_temporary(Lanes lanes, unsigned index);
Operand vector_literal(Lanes lanes, const uint8_t bytes[VECTOR_SIZE_LIMIT]);
Operand vector_repeated(Lanes lanes, uint64_t lane);
Operand vector_operand(Lanes lanes, IrRef ref); // A register or memory.

// ---- vector_lanes.c ----

// Only the last instruction writes `to`.
void lanes_binary(Lanes lanes, LaneOperation operation, unsigned to, unsigned a, Operand b);
void lanes_shift(Lanes lanes, LaneOperation operation, unsigned to, unsigned from, unsigned count);
bool lanes_take_memory_operand(const IrNode *node);

void select_lane_operation(Lanes lanes, IrRef ref, const IrNode *node);
void select_reduction(Lanes lanes, IrRef ref, const IrNode *node);
