// A hash map from non-zero words, usually addresses, to non-null pointers. Not thread-safe.
#pragma once

#include "base/arena.h"

typedef struct MapEntry {
    uintptr_t key; // 0 in a free entry.
    void *value;
} MapEntry;

// A zeroed Map is empty and uses malloc. Set `arena` before the first put to use that instead.
typedef struct Map {
    MapEntry *entries;
    uint32_t count;
    uint32_t capacity;
    Arena *arena;
} Map;

// Declares `entry` as a pointer to each entry in use. The body must not put or remove.
#define MAP_EACH(entry, map)                                                                               \
    for (MapEntry *entry = (map).entries; (map).count && entry < (map).entries + (map).capacity; entry++) \
        if (entry->key)

void *map_get(const Map *map, uintptr_t key); // NULL if absent.
void map_put(Map *map, uintptr_t key, void *value);
void map_remove(Map *map, uintptr_t key);
void map_remove_if(Map *map, bool (*condition)(MapEntry entry));
void map_free(Map *map);
