// A waiter reads its count of wake-ups before it tests its conditions, and a waker changes a
// condition before it adds to that count. So the futex never sleeps through a change.
#include "runtime/blocking.h"

#include "runtime/exception.h"

#include <sched.h>

enum { PERMIT_NONE, PERMIT_GIVEN, PERMIT_AWAITED };
enum { SPIN_BEFORE_PARKING = 96 }; // A fraction of what it costs to sleep and be woken.

bool threads_time_contention;

static _Atomic int32_t *status_field(const Thread *thread)
{
    return &THREAD_FIELD(_Atomic int32_t, thread->abi.object, threadStatus);
}

bool thread_has_status(Ref object)
{
    return object && (jdk_release < 21 || GET(Ref, object, Thread, holder));
}

Contention thread_contention(const Thread *thread)
{
    Contention contention = thread->contention;
    int64_t now = threads_time_contention ? os_monotonic_nanos() : 0;
    int64_t elapsed = now && contention.since ? now - contention.since : 0;
    contention.blocked_nanos += *status_field(thread) == THREAD_BLOCKED ? elapsed : 0;
    contention.waited_nanos += *status_field(thread) & THREAD_WAITING_BIT ? elapsed : 0;
    contention.since = now;
    return contention;
}

void thread_reset_contention_times(Thread *thread)
{
    thread->contention.blocked_nanos = thread->contention.waited_nanos = 0;
    thread->contention.since = os_monotonic_nanos();
}

void thread_set_status(Thread *thread, ThreadStatus status)
{
    if (!thread_has_status(thread->abi.object))
        return;
    if (UNLIKELY(threads_time_contention))
        thread->contention = thread_contention(thread);
    thread->contention.blocked_count += status == THREAD_BLOCKED && *status_field(thread) != THREAD_BLOCKED;
    thread->contention.waited_count += (status & THREAD_WAITING_BIT) != 0;
    atomic_store_explicit(status_field(thread), status, memory_order_release);
}

Thread *thread_of_object(Ref object)
{
    return GET(Thread * _Atomic, object, Thread, eetop);
}

int64_t deadline_after(int64_t count, int64_t nanos_each)
{
    int64_t now = os_monotonic_nanos();
    return count < (OS_NO_DEADLINE - now) / nanos_each ? now + count * nanos_each : OS_NO_DEADLINE;
}

static bool is_interrupted(const Thread *thread)
{
    return thread->abi.object && GET(_Atomic bool, thread->abi.object, Thread, interrupted);
}

bool thread_throw_if_interrupted(Thread *thread, const char *message)
{
    if (!is_interrupted(thread))
        return false;
    GET(_Atomic bool, thread->abi.object, Thread, interrupted) = false;
    throw_new(thread, CLASS_InterruptedException, message ? "%s" : NULL, message);
    return true;
}

static void wait_safely(Thread *thread, _Atomic uint32_t *word, uint32_t expected, int64_t deadline)
{
    thread_enter_safe(thread);
    os_futex_wait(word, expected, deadline);
    thread_leave_safe(thread);
}

void thread_await(Thread *thread, const _Atomic bool *done, int64_t deadline)
{
    for (;;) {
        uint32_t seen = thread->wakeups;
        if ((done && *done) || is_interrupted(thread))
            return;
        if (deadline != OS_NO_DEADLINE && os_monotonic_nanos() >= deadline)
            return;
        wait_safely(thread, &thread->wakeups, seen, deadline);
    }
}

void thread_wake(Thread *thread)
{
    thread->wakeups++;
    os_futex_wake(&thread->wakeups, 1);
}

void thread_sleep(Thread *thread, int64_t count, int64_t nanos_each)
{
    if (count < 0) {
        throw_new(thread, CLASS_IllegalArgumentException, "timeout value is negative");
        return;
    }
    if (count == 0) {
        thread_enter_safe(thread);
        sched_yield();
        thread_leave_safe(thread);
    } else {
        thread_set_status(thread, THREAD_SLEEPING);
        thread_await(thread, NULL, deadline_after(count, nanos_each));
        thread_set_status(thread, THREAD_RUNNABLE);
    }
    thread_throw_if_interrupted(thread, "sleep interrupted");
}

void thread_park(Thread *thread, ThreadStatus status, int64_t deadline)
{
    // A permit that comes meanwhile saves each thread a system call, and a lock's owner goes on undisturbed.
    if (atomic_load_explicit(&thread->permit, memory_order_relaxed) != PERMIT_GIVEN)
        os_spin(SPIN_BEFORE_PARKING);
    if (atomic_exchange(&thread->permit, PERMIT_AWAITED) != PERMIT_GIVEN && !is_interrupted(thread)) {
        thread_set_status(thread, status);
        wait_safely(thread, &thread->permit, PERMIT_AWAITED, deadline);
        thread_set_status(thread, THREAD_RUNNABLE);
    }
    // An exchange, so that whoever gave the permit that this takes happens before the return.
    atomic_exchange(&thread->permit, PERMIT_NONE);
}

void thread_unpark(Thread *thread)
{
    if (atomic_exchange(&thread->permit, PERMIT_GIVEN) == PERMIT_AWAITED)
        os_futex_wake(&thread->permit, 1);
}

void thread_interrupt(Thread *thread)
{
    thread_unpark(thread);
    thread_wake(thread);
}
