#include "base/low_memory.h"

#include "base/errand.h"
#include "base/imaged.h"
#include "base/os.h"

#include <pthread.h>

typedef struct FreeBlock {
    struct FreeBlock *next;
} FreeBlock;

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static IMAGED FreeBlock *free_blocks[64]; // By log2 of the size.
static IMAGED char *untouched;
static IMAGED _Atomic size_t bytes_in_use;

static unsigned size_class(size_t size)
{
    return log2_ceiling(MAX(size, 16));
}

static void reserve(void)
{
    if (untouched)
        return;
    untouched = os_reserve_at(LOW_METADATA_START, LOW_METADATA_SIZE, false, "class metadata");
    os_prefer_huge_pages(untouched, LOW_METADATA_SIZE);
}

// The caller is about to touch the first page itself.
void low_memory_prepare(void)
{
    reserve();
    prefault_page((void *)(LOW_METADATA_START + OS_HUGE_PAGE_SIZE));
}

static void *take_untouched(size_t size)
{
    reserve();
    if (size > LOW_METADATA_START + LOW_METADATA_SIZE - (uintptr_t)untouched)
        exit_with_error("Error: class metadata has reached its limit of %zu MB", LOW_METADATA_SIZE / MB);
    uintptr_t ahead = align_down((uintptr_t)untouched + size + OS_HUGE_PAGE_SIZE / 4, OS_HUGE_PAGE_SIZE);
    if (ahead > (uintptr_t)untouched + OS_HUGE_PAGE_SIZE / 4 &&
        ahead < LOW_METADATA_START + LOW_METADATA_SIZE)
        prefault_page((void *)ahead);
    untouched += size;
    return untouched - size;
}

void *low_allocate(size_t size)
{
    unsigned class = size_class(size);
    pthread_mutex_lock(&lock);
    FreeBlock *reused = free_blocks[class];
    if (reused)
        free_blocks[class] = reused->next;
    void *memory = reused ? reused : take_untouched((size_t)1 << class);
    bytes_in_use += (size_t)1 << class;
    pthread_mutex_unlock(&lock);
    return reused ? memset(memory, 0, size) : memory;
}

void low_free(void *memory, size_t size)
{
    unsigned class = size_class(size);
    FreeBlock *block = memory;
    pthread_mutex_lock(&lock);
    block->next = free_blocks[class];
    free_blocks[class] = block;
    bytes_in_use -= (size_t)1 << class;
    pthread_mutex_unlock(&lock);
}

uint8_t *low_memory_frontier(void)
{
    return (uint8_t *)untouched;
}

size_t low_bytes_in_use(void)
{
    return bytes_in_use;
}
