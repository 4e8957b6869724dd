#include "base/prefault.h"

#include "base/options.h"
#include "base/os.h"
#include "base/scoped_lock.h"

#include <pthread.h>

enum { QUEUE_CAPACITY = 16, STACK_SIZE = 64 * KB };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *queue[QUEUE_CAPACITY];
static _Atomic uint32_t requested; // The thread sleeps on it.
static _Atomic uint32_t served;

// MADV_POPULATE_WRITE would hold the lock of the address space, and so stall every mmap meanwhile.
static void *serve(UNUSED void *argument)
{
    pthread_setname_np(pthread_self(), "Prefault");
    for (;; served++) {
        while (requested == served)
            os_futex_wait(&requested, served, OS_NO_DEADLINE);
        uint8_t zero = 0;
        atomic_compare_exchange_strong((volatile _Atomic uint8_t *)queue[served % QUEUE_CAPACITY], &zero, 0);
    }
    return NULL;
}

void prefault_page(void *address)
{
    static bool has_tried, has_thread;
    {
        SCOPED_LOCK(&lock);
        if (!has_tried)
            has_thread = options.processor_count > 1 && os_start_thread(serve, NULL, STACK_SIZE);
        has_tried = true;
        if (!has_thread || requested - served == QUEUE_CAPACITY)
            return;
        queue[requested % QUEUE_CAPACITY] = address;
        requested++;
    }
    os_futex_wake(&requested, 1);
}
