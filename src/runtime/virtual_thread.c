#include "runtime/virtual_thread.h"

#include "base/os.h"
#include "runtime/class.h"
#include "runtime/thread.h"

#include <pthread.h>

// Of VirtualThread.state.
enum {
    RUNNING = 2,
    BLOCKING = 12,
    BLOCKED = 13,
    WAITING = 15,
    WAIT = 16,
    TIMED_WAITING = 17,
    TIMED_WAIT = 18
};

// Scheduling runs Java code, which a thread that unlocks cannot. So a thread of the JDK does it from this
// list.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Handle first_unblocked;
static _Atomic uint32_t has_unblocked; // A futex.

static _Atomic int32_t *state_of(Ref object)
{
    return &GET(_Atomic int32_t, object, VirtualThread, state);
}

bool virtual_thread_is_running(Ref object)
{
    return object_is(object, CLASS_VirtualThread) && *state_of(object) == RUNNING;
}

void virtual_thread_begin_blocking(Ref object, bool may_retry)
{
    *state_of(object) = BLOCKING;
    if (may_retry)
        GET(_Atomic bool, object, VirtualThread, blockPermit) = true;
}

void virtual_thread_begin_waiting(Ref object, int64_t millis)
{
    GET(_Atomic bool, object, VirtualThread, notified) = false;
    GET(int64_t, object, VirtualThread, timeout) = millis;
    *state_of(object) = millis ? TIMED_WAITING : WAITING;
}

// The JDK sets the state and then reads the flag.
void virtual_thread_notify(Ref object)
{
    GET(_Atomic bool, object, VirtualThread, notified) = true;
    int32_t state = *state_of(object);
    if (state == WAIT || state == TIMED_WAIT)
        atomic_compare_exchange_strong(state_of(object), &state, BLOCKED);
}

void virtual_thread_unblock(Ref object)
{
    if (atomic_exchange(&GET(_Atomic bool, object, VirtualThread, onWaitingList), true))
        return;
    pthread_mutex_lock(&lock);
    if (!first_unblocked)
        first_unblocked = global_handle_new(0, false);
    SET_REF(object, VirtualThread, next, *first_unblocked);
    *first_unblocked = object;
    bool is_first = !atomic_exchange(&has_unblocked, true);
    pthread_mutex_unlock(&lock);
    if (is_first)
        os_futex_wake(&has_unblocked, 1);
}

Ref virtual_threads_take_unblocked(Thread *thread)
{
    thread_enter_safe(thread);
    while (!has_unblocked)
        os_futex_wait(&has_unblocked, false, OS_NO_DEADLINE);
    thread_leave_safe(thread);
    pthread_mutex_lock(&lock);
    Ref first = *first_unblocked;
    *first_unblocked = 0;
    has_unblocked = false;
    pthread_mutex_unlock(&lock);
    return first;
}
