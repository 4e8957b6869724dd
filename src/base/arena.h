// Bump allocation for things that die together. An arena is not thread-safe.
#pragma once

#include "base/base.h"

// A zeroed Arena is empty and ready. Set `low` to take its memory from low memory.
typedef struct Arena {
    char *next;
    char *end;
    struct ArenaChunk *chunks;
    size_t size; // Of all chunks.
    bool low;
} Arena;

void *arena_grow(Arena *arena, size_t size);

// Uninitialized memory, aligned to 8 bytes.
static inline void *arena_take(Arena *arena, size_t size)
{
    size = align_up(size, 8);
    if (UNLIKELY(size >= (uintptr_t)arena->end - (uintptr_t)arena->next))
        return arena_grow(arena, size);
    arena->next += size;
    return arena->next - size;
}

// Zeroed memory, aligned to 8 bytes.
static inline void *arena_allocate(Arena *arena, size_t size)
{
    return memset(arena_take(arena, size), 0, size);
}

#define ARENA_NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))

void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

// Forgets all allocations but keeps the newest chunk, so that reuse touches no fresh memory.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

// Frees what was allocated since the arena was copied to `earlier`.
void arena_rewind(Arena *arena, Arena earlier);

// Makes the other arena's allocations last as long as this one's, and leaves it empty.
void arena_adopt(Arena *arena, Arena *other);
