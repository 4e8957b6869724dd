#include "base/errand.h"

#include "base/options.h"
#include "base/os.h"
#include "base/scoped_lock.h"

#include <pthread.h>

enum { QUEUE_CAPACITY = 16, STACK_SIZE = 256 * KB };

typedef struct Errand {
    void (*run)(void *argument);
    void *argument;
} Errand;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Errand queue[QUEUE_CAPACITY];
static _Atomic uint32_t requested; // The thread sleeps on it.
static _Atomic uint32_t served;

static void *serve(UNUSED void *argument)
{
    pthread_setname_np(pthread_self(), "Errands");
    for (;; served++) {
        while (requested == served)
            os_futex_wait(&requested, served, OS_NO_DEADLINE);
        Errand errand = queue[served % QUEUE_CAPACITY];
        errand.run(errand.argument);
    }
    return NULL;
}

bool errand_request(void (*run)(void *argument), void *argument)
{
    static bool has_tried, has_thread;
    {
        SCOPED_LOCK(&lock);
        if (!has_tried)
            has_thread = options.processor_count > 1 && os_start_thread(serve, NULL, STACK_SIZE);
        has_tried = true;
        if (!has_thread || requested - served == QUEUE_CAPACITY)
            return false;
        queue[requested % QUEUE_CAPACITY] = (Errand){run, argument};
        requested++;
    }
    os_futex_wake(&requested, 1);
    return true;
}

// MADV_POPULATE_WRITE would hold the lock of the address space, and so stall every mmap meanwhile.
static void touch(void *address)
{
    uint8_t zero = 0;
    atomic_compare_exchange_strong((volatile _Atomic uint8_t *)address, &zero, 0);
}

void prefault_page(void *address)
{
    errand_request(touch, address);
}
