// Interned strings, held weakly.
//
// The references lie in one dense array, which a collection visits in a single call without
// touching the hash index. A string that died leaves a null there until the index is next rebuilt.
#include "runtime/string_table.h"

#include "base/scoped_lock.h"
#include "base/vector.h"
#include "runtime/java_string.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MIN_CAPACITY = 2048 };

typedef struct Entry {
    uint32_t hash;
    uint32_t number; // 1 + the index in `strings`, or 0 in a free entry.
} Entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(Ref) strings;
static Entry *entries;
static uint32_t capacity;

static void add(uint32_t hash, Ref string)
{
    uint32_t at = hash;
    while (entries[at & (capacity - 1)].number)
        at++;
    VECTOR_PUSH(NULL, strings, string);
    entries[at & (capacity - 1)] = (Entry){hash, strings.count};
}

// Drops the dead, and leaves the index less than half full.
static void rebuild(void)
{
    uint32_t live = 0;
    VECTOR_EACH (string, strings)
        live += *string != 0;

    AUTO_FREE Entry *old_entries = entries;
    AUTO_FREE Ref *old_strings = strings.items;
    uint32_t old_capacity = capacity;
    capacity = 1u << log2_ceiling(MAX(2 * live + 1, MIN_CAPACITY));
    entries = must_allocate(capacity * sizeof *entries);
    memset(&strings, 0, sizeof strings);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old_entries[i].number && old_strings[old_entries[i].number - 1])
            add(old_entries[i].hash, old_strings[old_entries[i].number - 1]);
}

static bool has_value(Ref string, StringValue wanted)
{
    StringValue value = string_value(string);
    return value.size == wanted.size && value.coder == wanted.coder &&
           memcmp(value.bytes, wanted.bytes, value.size) == 0;
}

static Ref find(uint32_t hash, StringValue value)
{
    for (uint32_t at = hash;; at++) {
        Entry entry = entries[at & (capacity - 1)];
        if (!entry.number)
            return 0;
        Ref string = entry.hash == hash ? strings.items[entry.number - 1] : 0;
        if (string && has_value(string, value))
            return string;
    }
}

Ref string_table_intern(StringValue value, Ref candidate)
{
    uint32_t hash = (uint32_t)XXH3_64bits(value.bytes, value.size);
    SCOPED_LOCK(&lock);
    if (strings.count >= capacity / 4 * 3)
        rebuild();
    Ref string = find(hash, value);
    if (!string && candidate)
        add(hash, string = candidate);
    return string;
}

void strings_visit_weak_roots(RefVisitor *visitor)
{
    if (strings.count)
        visitor->visit(visitor, strings.items, strings.count);
}
