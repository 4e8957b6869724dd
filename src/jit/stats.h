// What the JIT reports about itself: the counts behind --stats, and the file behind --perf-map.
#pragma once

#include "runtime/code_heap.h"

typedef struct JitStats {
    _Atomic uint64_t methods, loops, recompilations, failures, stale_units, invalidations;
    _Atomic uint64_t bytecode_bytes, code_bytes, table_bytes;
    _Atomic int64_t cpu_nanos;
    _Atomic uint64_t traps[TRAP_REASON_COUNT];
} JitStats;

extern JitStats jit_stats;

// The caller holds the JIT's lock.
void perf_map_add(const Code *code);
