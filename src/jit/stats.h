// What the JIT reports about itself: the counts behind --stats, and the file behind --perf-map.
#pragma once

#include "runtime/code_heap.h"

typedef struct EffortStats {
    _Atomic uint64_t methods, loops, recompilations, failures, stale_units;
    _Atomic uint64_t bytecode_bytes, note_bytes, code_bytes;
    _Atomic int64_t cpu_nanos;
    _Atomic uint64_t samples;
} EffortStats;

typedef struct JitStats {
    EffortStats efforts[EFFORT_COUNT];
    _Atomic uint64_t invalidations, table_bytes;
    _Atomic uint64_t traps[TRAP_REASON_COUNT];
} JitStats;

extern JitStats jit_stats;

// The caller holds the JIT's lock.
void perf_map_add(const Code *code);
