// The shape of a method's bytecode: its blocks, its loops and its live locals. It is found once per
// compilation, however often the method is inlined.
#pragma once

#include "base/vector.h"
#include "classfile/classfile.h"
#include "code/site.h"

typedef struct LocalAccess {
    uint16_t bci;
    uint16_t local;
    Kind read; // KIND_VOID if it only writes.
    bool writes;
} LocalAccess;

typedef enum __attribute__((packed)) { REACH_UNASKED, REACH_NEVER, REACH_SOMETIMES } Reach;

// A block lies wholly inside or outside the range of each handler. A subroutine (jsr) has a copy of
// its blocks for each chain of calls that leads to it.
typedef struct ShapeBlock {
    // First the normal ones: the target of a branch and then the next block, or the default of a switch
    // and then each case. After those the handlers that cover the block, in the order they are tried.
    struct ShapeBlock **successors;
    uint32_t normal_count;
    uint32_t successor_count;
    uint16_t *catch_types; // Of those handlers.

    uint32_t start, end;
    uint32_t order; // In Shape.blocks.
    uint32_t first_access, access_count;
    uint64_t *live;                // The locals that are live at its start.
    uint64_t *assigned;            // Of a loop's header: the locals that the loop writes. Else NULL.
    bool *is_last_use;             // By bci - start: the local that this instruction names is dead after it.
    float trips;                   // Of a loop's header, once the builder has needed them.
    struct ShapeBlock *loop;       // The header of the innermost loop that it is in, or NULL.
    struct ShapeBlock *outer_loop; // Of a header: the same for the loop as a whole.
    uint32_t loop_end;             // Of a header: past the order of all its loop's blocks.
    uint16_t loop_depth;
    bool ends_in_throw;
    Reach reach; // What the profile says; the builder fills it in.

    struct Subroutine *subroutine;
    uint32_t visits; // For walks over the blocks.
} ShapeBlock;

typedef struct Shape {
    const MethodInfo *method;
    ShapeBlock **blocks; // In reverse postorder, so only a loop's edges lead back.
    uint32_t block_count;
    uint32_t set_words; // Of a set of locals.
    VECTOR(LocalAccess) accesses;
    bool has_loops;
    bool has_subroutines;
    bool is_irreducible; // Some loop has several entries. `assigned` then only marks where edges lead back.
    bool writes_first_local;
} Shape;

// Covers what can be reached from `entry_bci`. Returns NULL if subroutines are too tangled to copy.
Shape *shape_find(Arena *arena, const MethodInfo *method, uint32_t entry_bci);

// A step of shape_find: fills in `live` and `is_last_use`.
void shape_find_liveness(Arena *arena, Shape *shape);

// The kind of each local at the entry, or KIND_VOID if it is dead.
Kind *shape_find_entry_kinds(Arena *arena, Shape *shape);

static inline bool set_has(const uint64_t *set, uint32_t local)
{
    return set[local / 64] >> (local % 64) & 1;
}

static inline void set_add(uint64_t *set, uint32_t local)
{
    set[local / 64] |= (uint64_t)1 << (local % 64);
}

static inline bool shape_loop_contains(const ShapeBlock *header, const ShapeBlock *block)
{
    const ShapeBlock *loop = block->loop;
    while (loop && loop->order > header->order)
        loop = loop->outer_loop;
    return loop == header;
}

static inline bool shape_block_has_handlers(const ShapeBlock *block)
{
    return block->successor_count > block->normal_count;
}
