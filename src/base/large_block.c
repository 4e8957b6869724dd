#include "base/large_block.h"

#include "base/os.h"
#include "base/scoped_lock.h"

typedef struct Spare {
    struct Spare *next;
} Spare;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Spare *spares;

static void *take_spare(void)
{
    SCOPED_LOCK(&lock);
    Spare *spare = spares;
    if (spare)
        spares = spare->next;
    return spare;
}

void *large_block_take(size_t size)
{
    void *block = size == LARGE_BLOCK_SIZE ? take_spare() : NULL;
    return block ? block : must_have(os_reserve(size));
}

void large_block_give_back(void *block, size_t size)
{
    if (size != LARGE_BLOCK_SIZE) {
        os_release(block, size);
        return;
    }
    SCOPED_LOCK(&lock);
    *(Spare *)block = (Spare){spares};
    spares = block;
}

void large_blocks_unmap_spares(void)
{
    for (void *block; (block = take_spare());)
        os_release(block, LARGE_BLOCK_SIZE);
}
