// Roots that are made and freed in any order. They lie in aligned chunks, so a handle's address
// leads to its pool. Free ones hold null, so the collector visits whole chunks.
#include "base/scoped_lock.h"
#include "base/vector.h"
#include "runtime/thread.h"

#define CHUNK_SIZE (2 * KB)

typedef struct HandleChunk {
    struct HandlePool *pool;
    struct HandleChunk *next;
    Ref roots[(CHUNK_SIZE - 2 * sizeof(void *)) / sizeof(Ref)];
} HandleChunk;

_Static_assert(sizeof(HandleChunk) == CHUNK_SIZE, "a chunk fills its alignment");

typedef struct HandlePool {
    HandleChunk *chunks;
    VECTOR(Handle) free;
} HandlePool;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HandlePool pools[2]; // Strong, then weak.

static HandleChunk *chunk_of(const void *address)
{
    return (HandleChunk *)align_down((uintptr_t)address, CHUNK_SIZE);
}

static void grow(HandlePool *pool)
{
    HandleChunk *chunk = must_allocate_aligned(CHUNK_SIZE, CHUNK_SIZE);
    *chunk = (HandleChunk){.pool = pool, .next = pool->chunks};
    pool->chunks = chunk;
    for (size_t i = COUNT_OF(chunk->roots); i--;)
        VECTOR_PUSH(NULL, pool->free, &chunk->roots[i]);
}

Handle global_handle_new(Ref ref, bool weak)
{
    HandlePool *pool = &pools[weak];
    SCOPED_LOCK(&lock);
    if (!pool->free.count)
        grow(pool);
    Handle handle = VECTOR_POP(pool->free);
    *handle = ref;
    return handle;
}

void global_handle_free(Handle handle)
{
    if (!handle)
        return;
    SCOPED_LOCK(&lock);
    *handle = 0;
    VECTOR_PUSH(NULL, chunk_of(handle)->pool->free, handle);
}

bool global_handles_contain(const void *address, bool weak)
{
    SCOPED_LOCK(&lock);
    const HandleChunk *chunk = pools[weak].chunks;
    while (chunk && chunk != chunk_of(address))
        chunk = chunk->next;
    return chunk != NULL;
}

void global_handles_visit(RefVisitor *visitor, bool weak)
{
    for (HandleChunk *chunk = pools[weak].chunks; chunk; chunk = chunk->next)
        visitor->visit(visitor, chunk->roots, COUNT_OF(chunk->roots));
}
