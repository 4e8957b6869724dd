// What the compiler must know of the machine and the VM that its code will run on.
#pragma once

#include "base/base.h"

enum {
    CPU_BIT_COUNTS = 1 << 0,  // popcnt, lzcnt and tzcnt
    CPU_ROUNDING = 1 << 1,    // SSE 4.1
    CPU_FREE_SHIFTS = 1 << 2, // BMI 2
    CPU_AVX2 = 1 << 3,
    CPU_FMA = 1 << 4,
    CPU_CRYPTO = 1 << 5, // AES and carry-less multiplication
    CPU_SHA = 1 << 6,
    CPU_TWO_CARRIES = 1 << 7, // ADX
    CPU_AVX512 = 1 << 8,      // With its AES, carry-less multiplication and byte permutes
};

typedef struct Machine {
    unsigned heap_shift;
    unsigned cpu_features;
} Machine;

unsigned machine_detect_features(void);
