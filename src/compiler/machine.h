// What the compiler must know of the machine and the VM that its code will run on.
#pragma once

#include "compiler/ir/vector.h"

enum {
    CPU_BIT_COUNTS = 1 << 0,  // popcnt, lzcnt and tzcnt
    CPU_ROUNDING = 1 << 1,    // SSE 4.1
    CPU_FREE_SHIFTS = 1 << 2, // BMI 2
    CPU_AVX2 = 1 << 3,
    CPU_FMA = 1 << 4,
    CPU_CRYPTO = 1 << 5, // AES and carry-less multiplication
    CPU_SHA = 1 << 6,
    CPU_BIG_NUMBERS = 1 << 7, // ADX
    CPU_AVX512 = 1 << 8,      // With its AES, carry-less multiplication, byte permutes and bit counts
    CPU_SSE4 = 1 << 9,        // SSE 4.2
    CPU_LIBRARY = 1 << 10,    // What every routine of jit/library.h needs: AVX2 and BMI, or NEON
    CPU_CRC = 1 << 11,
    CPU_SHA512 = 1 << 12,
    CPU_DOT_PRODUCT = 1 << 13, // Of bytes, in NEON
    CPU_ATOMICS = 1 << 14,     // LSE
};

typedef struct Machine {
    unsigned heap_shift;
    unsigned cpu_features;
} Machine;

// Those that the processor has, and that --cpu leaves.
unsigned machine_detect_features(void);

// Whether one instruction can access an address plus an index plus an offset.
extern const bool machine_adds_index_and_offset;

// Whether nearly every constant fits an instruction, or can be a memory operand of it.
extern const bool machine_has_wide_immediates;

// Whether the node's operand, a constant or a symbol, takes instructions of its own, and could as well be a
// value.
struct IrGraph;
struct IrNode;
bool machine_loads_constant(const struct IrGraph *graph, const struct IrNode *node, uint32_t index);

// ---- Vectors. A machine that has any can do all of ir/vector.h, but for what these deny. ----

// What the target's instructions favor.
typedef struct VectorStyle {
    bool works_in_halves; // They change the width of lanes one level at a time, and compute as they do.
    bool groups_accesses; // They load and store several vectors, adjacent or interleaved, and take no index.
    bool has_java_extremes; // Of floating point: MIN and MAX are one instruction.
    uint8_t mask_bits_log2; // Of VECTOR_BITS, for each byte.
    uint8_t masked_store_cost;
    uint8_t unrolled_cost; // The most that the copies of a loop's body may have together.
} VectorStyle;

extern const VectorStyle machine_vector_style;

// Roughly in instructions, for one whole vector.
unsigned machine_lane_cost(LaneOperation operation, BasicType type);

unsigned machine_vector_size(const Machine *machine); // In bytes, or 0.
bool machine_operates_on_lanes(const Machine *machine, LaneOperation operation, BasicType type);
bool machine_converts_lanes(const Machine *machine, BasicType from, BasicType to);
bool machine_masks_stores(const Machine *machine, BasicType type);

// By a count that is no constant.
bool machine_shifts_lanes(const Machine *machine, LaneOperation operation, BasicType type,
                          bool each_by_its_own);
