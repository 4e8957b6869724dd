#include "base/low_memory.h"

#include "base/errand.h"
#include "base/imaged.h"
#include "base/os.h"

#include <pthread.h>

#define ALIGNMENT 16
#define SIZES_PER_DOUBLING 4

typedef struct FreeBlock {
    struct FreeBlock *next;
} FreeBlock;

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static IMAGED FreeBlock *free_blocks[64][SIZES_PER_DOUBLING];
static IMAGED char *untouched;
static IMAGED _Atomic size_t bytes_in_use;

// Rounds the size up to that of a block, and returns the list of such blocks.
static FreeBlock **free_list(size_t *size)
{
    unsigned log2 = log2_ceiling(MAX(*size, ALIGNMENT));
    size_t limit = (size_t)1 << log2, step = MAX(limit / 2 / SIZES_PER_DOUBLING, ALIGNMENT);
    *size = align_up(MAX(*size, 1), step);
    return &free_blocks[log2][(limit - *size) / step];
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
    FreeBlock **list = free_list(&size);
    pthread_mutex_lock(&lock);
    FreeBlock *reused = *list;
    if (reused)
        *list = reused->next;
    void *memory = reused ? reused : take_untouched(size);
    bytes_in_use += size;
    pthread_mutex_unlock(&lock);
    return reused ? memset(memory, 0, size) : memory;
}

void low_free(void *memory, size_t size)
{
    FreeBlock **list = free_list(&size);
    FreeBlock *block = memory;
    pthread_mutex_lock(&lock);
    block->next = *list;
    *list = block;
    bytes_in_use -= size;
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
