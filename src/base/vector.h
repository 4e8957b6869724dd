// Growable arrays. A zeroed vector is empty.
//
// Its items live in the arena that each call passes; with a NULL arena they live in malloc's
// memory, and the owner frees `items`. Growing moves the items.
#pragma once

#include "base/arena.h"

#define VECTOR(Type) struct { Type *items; uint32_t count, capacity; }

typedef VECTOR(uint8_t) ByteVector;

void *vector_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size);

// Makes room for `more` items past the count.
#define VECTOR_RESERVE(arena, vector, more)                                                      \
    (UNLIKELY((vector).capacity - (vector).count < (more))                                       \
         ? (void)((vector).items = vector_grow(arena, (vector).items, &(vector).capacity,        \
                                               (size_t)(vector).count + (more), sizeof *(vector).items)) \
         : (void)0)

#define VECTOR_PUSH(arena, vector, ...)                       \
    do {                                                      \
        __typeof__(*(vector).items) pushed_ = __VA_ARGS__;    \
        VECTOR_RESERVE(arena, vector, 1);                     \
        (vector).items[(vector).count++] = pushed_;           \
    } while (0)

#define VECTOR_POP(vector) ((vector).items[--(vector).count])
#define VECTOR_LAST(vector) ((vector).items[(vector).count - 1])

// Declares `item` as a pointer to each item in turn. The body must not grow the vector.
#define VECTOR_EACH(item, vector) \
    for (__typeof__(&*(vector).items) item = (vector).items; (vector).count && item < (vector).items + (vector).count; item++)

// Appends `size` bytes in malloc's memory: a copy of `data`, or zeros if that is NULL. Returns where they
// lie.
void *bytes_append(ByteVector *bytes, const void *data, size_t size);

// `AUTO_BYTES bytes = {0}` declares a ByteVector whose items are freed at the end of the scope.
#define AUTO_BYTES __attribute__((cleanup(free_indirect))) ByteVector
