// Root sets. Their roots lie in chunks that never move, so that code may hold their addresses.
#include "base/imaged.h"
#include "base/scoped_lock.h"
#include "heap/collector.h"

#define FIRST_CHUNK_SIZE 32 // Most sets belong to one hidden class.
#define MAX_CHUNK_SIZE (4 * KB)

typedef struct RootChunk {
    struct RootChunk *next;
    uint32_t size; // In bytes, with this header.
    uint32_t count;
    Ref roots[];
} RootChunk;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Among running threads. A collection needs none.
static IMAGED RootSet *live_sets;

void root_set_register(RootSet *set, bool permanent)
{
    SCOPED_LOCK(&lock);
    *set = (RootSet){.next = live_sets, .reached = true, .permanent = permanent};
    live_sets = set;
}

void root_set_release(RootSet *set)
{
    ASSERT(set->dead);
    while (set->chunks) {
        RootChunk *chunk = set->chunks;
        set->chunks = chunk->next;
        low_free(chunk, chunk->size);
    }
}

Handle root_set_add(RootSet *set, Ref value)
{
    SCOPED_LOCK(&lock);
    RootChunk *chunk = set->chunks;
    if (!chunk || sizeof(RootChunk) + chunk->count * sizeof(Ref) == chunk->size) {
        size_t size = chunk ? MIN(2 * (size_t)chunk->size, MAX_CHUNK_SIZE) : FIRST_CHUNK_SIZE;
        chunk = low_allocate(size);
        chunk->next = set->chunks;
        chunk->size = (uint32_t)size;
        set->chunks = chunk;
    }
    Handle root = &chunk->roots[chunk->count++];
    *root = value;
    return root;
}

void root_set_visit(RootSet *set, RefVisitor *visitor)
{
    for (RootChunk *chunk = set->chunks; chunk; chunk = chunk->next)
        visitor->visit(visitor, chunk->roots, chunk->count);
}

void root_sets_visit(RefVisitor *visitor)
{
    for (RootSet *set = live_sets; set; set = set->next)
        root_set_visit(set, visitor);
}

void root_sets_begin_marking(RefVisitor *visitor)
{
    for (RootSet *set = live_sets; set; set = set->next) {
        set->reached = set->permanent;
        if (set->permanent)
            root_set_visit(set, visitor);
    }
}

void root_sets_end_marking(void)
{
    for (RootSet **link = &live_sets; *link;) {
        RootSet *set = *link;
        set->dead = !set->reached;
        if (set->dead)
            *link = set->next;
        else
            link = &set->next;
    }
}
