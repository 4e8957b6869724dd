// Stopping the world.
//
// All that a thread and a stopper tell each other goes through atomic updates of one word, the
// thread's state, so they agree on which came first. A thread that was safe when the request
// arrived cannot leave. One that was running is counted, is made to poll, and acknowledges when it
// next enters a safe region. The same updates order the two sides' accesses to the heap.
#include "base/os.h"
#include "runtime/thread.h"

#include <limits.h>
#include <pthread.h>

static struct {
    pthread_mutex_t lock; // Held from stop to resume. It is only waited for in a safe region.
    Thread *threads;
    unsigned stop_depth;
    _Atomic uint32_t unacknowledged;
    _Atomic uint32_t resumptions;
} world = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

void world_lock(Thread *thread)
{
    if (pthread_mutex_trylock(&world.lock) == 0)
        return;
    if (thread)
        thread_enter_safe(thread);
    pthread_mutex_lock(&world.lock);
    if (thread)
        thread_leave_safe(thread);
}

void world_unlock(void)
{
    pthread_mutex_unlock(&world.lock);
}

Thread *world_first_thread(void)
{
    return world.threads;
}

void world_add_thread(Thread *thread)
{
    if (world.stop_depth) // The thread that stopped the world is starting another.
        thread->state |= THREAD_STOP_REQUESTED;
    thread->next = world.threads;
    if (thread->next)
        thread->next->previous = thread;
    world.threads = thread;
}

void world_remove_thread(Thread *thread)
{
    *(thread->previous ? &thread->previous->next : &world.threads) = thread->next;
    if (thread->next)
        thread->next->previous = thread->previous;
}

void safepoint_acknowledge(void)
{
    if (atomic_fetch_sub(&world.unacknowledged, 1) == 1)
        os_futex_wake(&world.unacknowledged, 1);
}

void safepoint_await_resume(Thread *thread)
{
    ASSERT(thread->state & THREAD_SAFE);
    for (uint32_t seen = world.resumptions; !thread_try_leave_safe(thread); seen = world.resumptions)
        os_futex_wait(&world.resumptions, seen, OS_NO_DEADLINE);
}

// A stopper sets the state and then the limit, and this does the reverse, so no request is lost.
bool safepoint_poll(Thread *thread)
{
    if (!thread_must_poll(thread))
        return false;
    if (LIKELY(!thread_has_deferred(thread)))
        thread->abi.stack_limit = thread->stack_overflow;
    if (!(thread->state & THREAD_STOP_REQUESTED))
        return true;
    thread_enter_safe(thread);
    thread_leave_safe(thread);
    return false;
}

void world_stop(Thread *thread)
{
    world_lock(thread);
    if (world.stop_depth++)
        return;

    // Acknowledgements that come before the total is added take the counter below zero.
    uint32_t running = 0;
    for (Thread *other = world.threads; other; other = other->next) {
        if (other != thread && !(atomic_fetch_or(&other->state, THREAD_STOP_REQUESTED) & THREAD_SAFE)) {
            other->abi.stack_limit = STACK_LIMIT_POLL;
            running++;
        }
    }
    for (uint32_t left = world.unacknowledged += running; left; left = world.unacknowledged)
        os_futex_wait(&world.unacknowledged, left, OS_NO_DEADLINE);
}

void world_resume(UNUSED Thread *thread)
{
    if (--world.stop_depth == 0) {
        for (Thread *other = world.threads; other; other = other->next) {
            if (thread_must_poll(other) && !thread_has_deferred(other))
                atomic_store_explicit(&other->abi.stack_limit, other->stack_overflow, memory_order_relaxed);
            atomic_fetch_and(&other->state, ~(uint32_t)THREAD_STOP_REQUESTED);
        }
        world.resumptions++;
        os_futex_wake(&world.resumptions, INT_MAX);
    }
    world_unlock();
}
