// Parallel moves: copies that all read before any writes, put into an order that has that effect.
#pragma once

#include "code/convention.h"
#include "compiler/ir/ir.h"

// A register, or a word of the frame.
typedef uint32_t Location;

#define LOCATION_CONSTANT UINT32_MAX

static inline Location location_of_word(uint32_t word)
{
    return REGISTER_COUNT + word;
}

static inline uint32_t location_word(Location location)
{
    return location - REGISTER_COUNT;
}

static inline bool location_is_register(Location location)
{
    return location < REGISTER_COUNT;
}

// Whether it is held in the floating-point registers.
static inline bool kind_is_float(Kind kind)
{
    return 1 << kind & (1 << KIND_FLOAT | 1 << KIND_DOUBLE | 1 << KIND_VECTOR);
}

static inline bool kind_is_wide(Kind kind)
{
    return kind == KIND_LONG || kind == KIND_DOUBLE;
}

typedef struct Move {
    Location to;
    Location from; // Or LOCATION_CONSTANT, if the value is made afresh.
    IrRef value;
    Kind kind;
} Move;

typedef struct LocationUse {
    uint32_t readers; // Pending moves.
    uint32_t writer;  // 1 + the index of the pending move, or 0.
} LocationUse;

// A zeroed set with an arena is empty. It is meant to be used again and again.
typedef struct MoveSet {
    Arena *arena;
    VECTOR(Move) pending;
    VECTOR(Move) ordered;
    VECTOR(LocationUse) uses; // By location.
} MoveSet;

// No two moves may have the same destination, and none may name a scratch register.
void moves_add(MoveSet *set, Move move);

// Replaces `ordered` by the pending moves, in linear time. Cycles go through the scratch registers.
// Copies from word to word, and constants, may use the integer one.
void moves_order(MoveSet *set);
