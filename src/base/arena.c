#include "base/arena.h"

#include "base/large_block.h"
#include "base/low_memory.h"

#include <stdio.h>

// Chunks double, so that a loader of one small class stays small. Low chunks stop doubling
// early, because they live long and their unused tail lies in touched huge pages.
#define FIRST_CHUNK_SIZE (1 * KB)
#define LARGEST_LOW_CHUNK_SIZE (128 * KB)
#define LARGEST_CHUNK_SIZE LARGE_BLOCK_SIZE

typedef struct ArenaChunk {
    struct ArenaChunk *older;
    size_t size;
} ArenaChunk;

static bool is_large(size_t chunk_size)
{
#ifdef __SANITIZE_ADDRESS__
    chunk_size = 0;
#endif
    return chunk_size >= LARGE_BLOCK_SIZE;
}

static ArenaChunk *allocate_chunk(const Arena *arena, size_t size)
{
    if (arena->low)
        return low_allocate(size);
    return is_large(size) ? large_block_take(size) : must_reallocate(NULL, size);
}

static void start_chunk(Arena *arena, ArenaChunk *chunk)
{
    arena->chunks = chunk;
    arena->next = (char *)(chunk + 1);
    arena->end = (char *)chunk + chunk->size;
}

void *arena_grow(Arena *arena, size_t size)
{
    size_t largest = arena->low ? LARGEST_LOW_CHUNK_SIZE : LARGEST_CHUNK_SIZE;
    size_t usual = arena->chunks ? MIN(arena->chunks->size * 2, largest) : FIRST_CHUNK_SIZE;
    size_t chunk_size = MAX(usual, (size_t)1 << log2_ceiling(size + sizeof(ArenaChunk)));
#ifdef __SANITIZE_ADDRESS__
    if (!arena->low) // The sanitizer sees the ends of an allocation only if it has a chunk to itself.
        chunk_size = size + sizeof(ArenaChunk);
#endif
    ArenaChunk *chunk = allocate_chunk(arena, chunk_size);
    *chunk = (ArenaChunk){arena->chunks, chunk_size};
    start_chunk(arena, chunk);
    arena->size += chunk_size;
    arena->next += size;
    return chunk + 1;
}

void *arena_copy(Arena *arena, const void *data, size_t size)
{
    void *copy = arena_take(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    char usual[256];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(usual, sizeof usual, format, arguments);
    va_end(arguments);
    CHECK(length >= 0);
    if ((size_t)length < sizeof usual)
        return arena_copy(arena, usual, (size_t)length + 1);

    char *text = arena_take(arena, (size_t)length + 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

static void free_chunks(const Arena *arena, ArenaChunk *chunk, const ArenaChunk *kept)
{
    while (chunk != kept) {
        ArenaChunk *older = chunk->older;
        if (arena->low)
            low_free(chunk, chunk->size);
        else if (is_large(chunk->size))
            large_block_give_back(chunk, chunk->size);
        else
            free(chunk);
        chunk = older;
    }
}

void arena_reset(Arena *arena)
{
    if (!arena->chunks)
        return;
    free_chunks(arena, arena->chunks->older, NULL);
    arena->chunks->older = NULL;
    arena->size = arena->chunks->size;
    start_chunk(arena, arena->chunks);
}

void arena_rewind(Arena *arena, Arena earlier)
{
    free_chunks(arena, arena->chunks, earlier.chunks);
    *arena = earlier;
}

void arena_free(Arena *arena)
{
    arena_rewind(arena, (Arena){.low = arena->low});
}

void arena_adopt(Arena *arena, Arena *other)
{
    if (!other->chunks)
        return;
    ArenaChunk *oldest = other->chunks;
    while (oldest->older)
        oldest = oldest->older;
    oldest->older = arena->chunks;
    other->size += arena->size;
    *arena = *other;
    *other = (Arena){.low = other->low};
}
