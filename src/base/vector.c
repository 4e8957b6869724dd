#include "base/vector.h"

void *vector_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size)
{
    size_t old_size = *capacity * item_size;
    size_t doubled = MAX((size_t)*capacity * 2, 4);
    CHECK(MAX(doubled, needed) <= UINT32_MAX);
    *capacity = (uint32_t)MAX(doubled, needed);
    if (!arena)
        return must_reallocate(items, *capacity * item_size);
    void *moved = arena_take(arena, *capacity * item_size);
    return old_size ? memcpy(moved, items, old_size) : moved;
}

void *bytes_append(ByteVector *bytes, const void *data, size_t size)
{
    VECTOR_RESERVE(NULL, *bytes, size);
    void *start = bytes->items + bytes->count;
    bytes->count += (uint32_t)size;
    return data ? memcpy(start, data, size) : memset(start, 0, size);
}
