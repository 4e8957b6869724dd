// Open addressing with linear probing. Removal shifts later entries back, so there are no tombstones.

#include "base/map.h"

// A product's middle bits owe nothing to the key's highest, so those are folded in first.
static uint32_t home_of(const Map *map, uintptr_t key)
{
    return (uint32_t)(((key ^ key >> 32) * 0x9E3779B97F4A7C15U) >> 32) & (map->capacity - 1);
}

// The entry that holds `key`, or the free one that would.
static MapEntry *find(const Map *map, uintptr_t key)
{
    uint32_t at = home_of(map, key);
    while (map->entries[at].key && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static void grow(Map *map)
{
    Map old = *map;
    map->capacity = MAX(old.capacity * 2, 16);
    size_t size = map->capacity * sizeof(MapEntry);
    map->entries = map->arena ? arena_allocate(map->arena, size) : must_allocate(size);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(map, old.entries[i].key) = old.entries[i];
    map_free(&old);
}

void *map_get(const Map *map, uintptr_t key)
{
    return map->count ? find(map, key)->value : NULL;
}

void map_put(Map *map, uintptr_t key, void *value)
{
    ASSERT(key && value);
    if (map->count * 2 >= map->capacity)
        grow(map);
    MapEntry *entry = find(map, key);
    map->count += !entry->key;
    *entry = (MapEntry){key, value};
}

void map_remove(Map *map, uintptr_t key)
{
    if (!map_get(map, key))
        return;
    uint32_t mask = map->capacity - 1;
    uint32_t hole = (uint32_t)(find(map, key) - map->entries);
    for (uint32_t at = (hole + 1) & mask; map->entries[at].key; at = (at + 1) & mask) {
        uint32_t displacement = (at - home_of(map, map->entries[at].key)) & mask;
        if (displacement >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole] = (MapEntry){0};
    map->count--;
}

void map_remove_if(Map *map, bool (*condition)(MapEntry entry))
{
    // A removal may shift another entry into the same place.
    for (uint32_t i = 0; i < map->capacity; i++)
        while (map->entries[i].key && condition(map->entries[i]))
            map_remove(map, map->entries[i].key);
}

void map_free(Map *map)
{
    if (!map->arena)
        free(map->entries);
    *map = (Map){.arena = map->arena};
}
