// Stopping the world.
//
// A thread writes whether it is safe and then reads its requests. A stopper writes those and then reads
// whether the thread is safe. With a fence in each, at least one sees the other: so a thread that is seen to
// be safe cannot leave, and one that is not will acknowledge. Transitions are far more common than stops, so
// the stopper has the kernel run the fence in all threads. Where the kernel cannot, a standing request sends
// each transition to its slow path, which has one.
#include "base/os.h"
#include "runtime/thread.h"

#include <limits.h>
#include <pthread.h>

static struct {
    pthread_mutex_t lock; // Held from stop to resume. It is only waited for in a safe region.
    Thread *threads;
    unsigned stop_depth;
    bool has_begun, can_fence_others;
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
    if (!world.has_begun)
        world.can_fence_others = os_prepare_fences() || os_fence_all_threads();
    world.has_begun = true;
    // The thread that stopped the world may be starting another.
    thread->requests = (world.stop_depth ? REQUEST_STOP : 0) | (world.can_fence_others ? 0 : REQUEST_FENCE);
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

static bool is_asked_to_stop(const Thread *thread)
{
    atomic_thread_fence(memory_order_seq_cst);
    return thread->requests & REQUEST_STOP;
}

void safepoint_acknowledge(Thread *thread)
{
    if (is_asked_to_stop(thread))
        os_futex_wake(&thread->is_safe, 1);
}

void safepoint_await_resume(Thread *thread)
{
    while (is_asked_to_stop(thread)) {
        thread_enter_safe(thread);
        for (uint32_t seen = world.resumptions; thread->requests & REQUEST_STOP; seen = world.resumptions)
            os_futex_wait(&world.resumptions, seen, OS_NO_DEADLINE);
        thread_set_safe(thread, false);
    }
}

// A stopper sets the request and then the limit, and this does the reverse, so no request is lost.
bool safepoint_poll(Thread *thread)
{
    if (!thread_must_poll(thread))
        return false;
    if (LIKELY(!thread_has_deferred(thread)))
        thread->abi.stack_limit = thread->stack_overflow;
    if (!(thread->requests & REQUEST_STOP))
        return true;
    safepoint_await_resume(thread);
    return false;
}

void world_stop(Thread *thread)
{
    world_lock(thread);
    if (world.stop_depth++)
        return;

    for (Thread *other = world.threads; other; other = other->next)
        if (other != thread)
            other->requests |= REQUEST_STOP;
    if (world.can_fence_others)
        CHECK(os_fence_all_threads());
    for (Thread *other = world.threads; other; other = other->next)
        if (other != thread && !other->is_safe)
            other->abi.stack_limit = STACK_LIMIT_POLL;
    for (Thread *other = world.threads; other; other = other->next)
        while (other != thread && !other->is_safe)
            os_futex_wait(&other->is_safe, false, OS_NO_DEADLINE);
}

void world_resume(UNUSED Thread *thread)
{
    if (--world.stop_depth == 0) {
        for (Thread *other = world.threads; other; other = other->next) {
            if (thread_must_poll(other) && !thread_has_deferred(other))
                atomic_store_explicit(&other->abi.stack_limit, other->stack_overflow, memory_order_relaxed);
            other->requests &= ~(uint32_t)REQUEST_STOP;
        }
        world.resumptions++;
        os_futex_wake(&world.resumptions, INT_MAX);
    }
    world_unlock();
}
