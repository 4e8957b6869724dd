// The heap's address ranges, for the collector's own files. Positions and sizes are in the units
// of a Ref unless a name says bytes.
//
//   LOW_MEMORY_END
//   | old ...                       | survivor 0 | eden | survivor 1 |
//
// Eden lies between the survivor areas, so what a young collection evacuates is one range. Old
// lies lowest, so a full collection slides everything into it. Each area reserves more addresses
// than the policy lets it use: old has room for -Xmx plus all that is young, so promotion cannot fail.
#pragma once

#include "heap/heap.h"

#define CARD_UNITS ((Ref)1 << CARD_UNITS_LOG2)

typedef struct Area {
    Ref start;
    _Atomic Ref top;
    Ref limit;            // Allocation stops here. In old, passing it calls for a full collection.
    Ref touched;          // Memory past both this and `top` is zero, and costs nothing.
    _Atomic Ref prepared; // Pages below this have been used or asked for.
    Ref end;              // Of the reservation.
} Area;

typedef struct Heap {
    Area old;
    Area eden;
    Area survivors[2];
    Area *from; // The survivor area that holds objects.
    Area *to;
    Ref young_start;
    Ref end;
    size_t max_bytes;
    unsigned promotion_age; // An object that has survived this many collections moves to old.
    Ref *covering_objects;  // For each card of old, the object that its first unit belongs to.
} Heap;

extern Heap heap __attribute__((visibility("hidden")));

static inline size_t units_to_bytes(size_t units)
{
    return units << heap_shift;
}

static inline Ref bytes_to_units(size_t bytes)
{
    return (Ref)(bytes >> heap_shift);
}

static inline Ref object_units(Ref object)
{
    return bytes_to_units(object_size(object));
}

static inline size_t area_used_bytes(const Area *area)
{
    return units_to_bytes(area->top - area->start);
}

static inline size_t area_capacity_bytes(const Area *area)
{
    return units_to_bytes(area->limit - area->start);
}

static inline bool area_holds(const Area *area, Ref object)
{
    return object >= area->start && object < area->top;
}

// Every object in old is recorded, so that a scan can begin at any card.
static inline void old_record_object(Ref object, Ref units)
{
    for (size_t at = align_up(object, CARD_UNITS); at < object + units; at += CARD_UNITS)
        heap.covering_objects[at >> CARD_UNITS_LOG2] = object;
}

// Covers a gap in old with objects that hold no references, so that it can be walked.
void old_fill_gap(Ref start, Ref end);

void areas_reserve(size_t max_bytes);

// Takes `units` from the area, or returns 0 if that would pass its limit. Thread-safe.
Ref area_take(Area *area, Ref units);

// Has the pages that the next `bytes` will need brought in meanwhile, as far as the limit. Thread-safe.
void area_prepare(Area *area, size_t bytes);

// Declares everything from `top` on free.
void area_truncate(Area *area, Ref top);

// Sets the limit, and gives the free memory past it back to the system.
void area_resize(Area *area, size_t capacity_bytes);

// A zeroed table with `entry_size` bytes for every 2^`units_log2` units, indexed by Ref >> units_log2.
void *areas_reserve_table(unsigned units_log2, size_t entry_size);
