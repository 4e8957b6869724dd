// What marking tells compaction. The tables are indexed by Ref, and are zero between full collections.
#pragma once

#include "heap/areas.h"

#define MARK_WORD_LOG2 6
#define MARK_WORD_UNITS ((Ref)1 << MARK_WORD_LOG2)

// Workers compact the heap a chunk at a time. Areas begin on chunk boundaries.
#define CHUNK_UNITS_LOG2 14
#define CHUNK_UNITS ((Ref)1 << CHUNK_UNITS_LOG2)

typedef struct Marks {
    uint64_t *words;      // A bit for every unit of every live object.
    Ref *entering_object; // For each chunk, the live object that reaches into it from below, or 0.
} Marks;

extern Marks marks __attribute__((visibility("hidden")));

static inline uint64_t mark_bit(Ref unit)
{
    return (uint64_t)1 << unit % MARK_WORD_UNITS;
}

static inline bool is_marked(Ref unit)
{
    return __atomic_load_n(&marks.words[unit >> MARK_WORD_LOG2], __ATOMIC_RELAXED) & mark_bit(unit);
}
