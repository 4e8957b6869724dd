#include "base/name.h"

#include "base/arena.h"
#include "base/imaged.h"
#include "base/low_memory.h"

#include <pthread.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// The hash is kept beside the pointer, so that a probe touches no other name.
typedef struct Entry {
    uint32_t hash;
    LowPointer name;
} Entry;

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static IMAGED Arena names = {.low = true};
static IMAGED Entry *entries;
static IMAGED uint32_t count, capacity;

static void grow(void)
{
    Entry *old = entries;
    uint32_t old_capacity = capacity;
    capacity = MAX(capacity * 2, 32 * 1024);
    entries = low_allocate(capacity * sizeof(Entry));
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (!old[i].name)
            continue;
        uint32_t at = old[i].hash & (capacity - 1);
        while (entries[at].name)
            at = (at + 1) & (capacity - 1);
        entries[at] = old[i];
    }
    if (old)
        low_free(old, old_capacity * sizeof(Entry));
}

static const Name *find_or_add(const void *text, size_t length, uint32_t hash)
{
    if (count >= capacity / 4 * 3)
        grow();
    uint32_t at = hash & (capacity - 1);
    for (; entries[at].name; at = (at + 1) & (capacity - 1)) {
        const Name *name = low_address(entries[at].name);
        if (entries[at].hash == hash && name->length == length && memcmp(name->text, text, length) == 0)
            return name;
    }
    Name *name = arena_take(&names, sizeof(Name) + length + 1);
    *name = (Name){.hash = hash, .length = (uint32_t)length};
    memcpy(name->text, text, length);
    name->text[length] = '\0';
    entries[at] = (Entry){hash, low_pointer(name)};
    count++;
    return name;
}

const Name *name_intern(const void *text, size_t length)
{
    uint32_t hash = (uint32_t)XXH3_64bits(text, length);
    pthread_mutex_lock(&lock);
    const Name *name = find_or_add(text, length, hash);
    pthread_mutex_unlock(&lock);
    return name;
}

const Name *name_of(const char *text)
{
    return name_intern(text, strlen(text));
}

const Name *name_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = must_format_list(format, arguments);
    va_end(arguments);
    return name_of(text);
}
