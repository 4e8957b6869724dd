// Which locals are live where. Frame states hold only those, and only those get phis.
//
// What a handler reads is live throughout each block that it covers. A long or a double counts as
// its first local alone.
#include "compiler/frontend/shape.h"

#define ANY_KIND KIND_VOID

typedef struct Solver {
    Shape *shape;
    Kind counted;   // Reads of other kinds count as writes.
    uint64_t *live; // Scratch, as is the next.
    uint64_t *caught;
} Solver;

// Returns whether more is live at its start than before.
static bool update_block(const Solver *solver, ShapeBlock *block)
{
    uint64_t *live = solver->live;
    for (uint32_t word = 0; word < solver->shape->set_words; word++) {
        uint64_t normal = 0, caught = 0;
        for (uint32_t i = 0; i < block->normal_count; i++)
            normal |= block->successors[i]->live[word];
        for (uint32_t i = block->normal_count; i < block->successor_count; i++)
            caught |= block->successors[i]->live[word];
        live[word] = normal | caught;
        solver->caught[word] = caught;
    }

    const LocalAccess *first = solver->shape->accesses.items + block->first_access;
    for (const LocalAccess *access = first + block->access_count; access-- != first;) {
        uint32_t word = access->local / 64;
        uint64_t bit = (uint64_t)1 << (access->local % 64);
        bool reads =
            solver->counted == ANY_KIND ? access->read != KIND_VOID : access->read == solver->counted;
        block->is_last_use[access->bci - block->start] = !(live[word] & bit);
        live[word] = reads ? live[word] | bit : (live[word] & ~bit) | solver->caught[word];
    }

    bool changed = false;
    for (uint32_t word = 0; word < solver->shape->set_words; word++) {
        changed |= block->live[word] != live[word];
        block->live[word] = live[word];
    }
    return changed;
}

static void solve(Arena *arena, Shape *shape, Kind counted)
{
    uint32_t words = shape->set_words;
    uint64_t *sets = ARENA_ARRAY(arena, uint64_t, (size_t)(shape->block_count + 2) * words);
    Solver solver = {shape, counted, sets, sets + words};
    for (uint32_t i = 0; i < shape->block_count; i++)
        shape->blocks[i]->live = sets + (size_t)(i + 2) * words;

    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = shape->block_count; i-- > 0;)
            changed |= update_block(&solver, shape->blocks[i]) && shape->blocks[i]->assigned;
    }
}

void shape_find_liveness(Arena *arena, Shape *shape)
{
    for (uint32_t i = 0; i < shape->block_count; i++)
        shape->blocks[i]->is_last_use = arena_take(arena, shape->blocks[i]->end - shape->blocks[i]->start);
    solve(arena, shape, ANY_KIND);
}

// In verified code, all the reads that a value reaches agree on its kind.
Kind *shape_find_entry_kinds(Arena *arena, Shape *shape)
{
    Kind *kinds = ARENA_ARRAY(arena, Kind, shape->method->max_locals);
    for (int kind = KIND_INT; kind <= KIND_REF; kind++) {
        solve(arena, shape, kind);
        for (uint32_t local = 0; local < shape->method->max_locals; local++)
            if (set_has(shape->blocks[0]->live, local))
                kinds[local] = kind;
    }
    solve(arena, shape, ANY_KIND);
    return kinds;
}
