// Locking beyond what code/abi.h describes.
//
// An object on a lock stack is owned by that thread, once for each entry. Locking and unlocking out
// of order just edit the middle of the stack. An object is inflated when a second thread wants it,
// when its owner waits on it, or when it is the oldest on a full stack.
//
// A contender inflates without the owner's help, and leaves the monitor held by nobody in
// particular. The owner learns of it when it fails to swap the lock bits back, and then claims the
// monitor by moving its entries there. The monitor's lock is the three-state futex of Drepper's
// "Futexes Are Tricky". Once contention has passed, an owner deflates the monitor again.
//
// An owner that takes the lock again and again in less time than it takes to move to another processor gets
// more done alone. A contender that sees this stands back for a while, and has the monitor deflated
// meanwhile.
//
// A virtual thread that leaves its carrier takes its lock stack along, which the header does not notice. One
// that leaves to get a lock stands in a queue beside the futex, and an unlocking thread wakes one of each
// kind.
#include "runtime/monitor.h"

#include "runtime/bias.h"
#include "runtime/blocking.h"
#include "runtime/exception.h"
#include "runtime/hooks.h"
#include "runtime/monitor_table.h"
#include "runtime/virtual_thread.h"

#include <sched.h>

// Each round is twice as long as the last. Together they take a few microseconds, which is about what it
// costs to sleep and be woken.
enum { SPIN_ROUNDS = 5, FIRST_SPIN = 4, HANDOVER_SPIN = 2, STANDING_BACK_SPIN = 512 };

static void link_remove(WaitLink *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    *link = (WaitLink){link, link};
}

static void link_append(WaitLink *list, WaitLink *link)
{
    *link = (WaitLink){list, list->previous};
    list->previous->next = link;
    list->previous = link;
}

// `offset` is that of the link in a Waiter.
static Waiter *take_first(WaitLink *list, size_t offset)
{
    WaitLink *first = list->next;
    if (first == list)
        return NULL;
    link_remove(first);
    return (Waiter *)((char *)first - offset);
}

// ---- The lock stack ----

// The entries of one object. They are adjacent unless it is biased.
typedef struct LockRun {
    uint32_t start, count;
} LockRun;

static LockRun find_run(const ThreadAbi *abi, Ref object)
{
    LockRun run = {0};
    for (uint32_t i = abi->lock_count; i--;)
        if (abi->locks[i] == object)
            run = (LockRun){i, run.count + 1};
    return run;
}

static void resize_run(ThreadAbi *abi, LockRun run, uint32_t count)
{
    Ref *first = &abi->locks[run.start];
    Ref object = *first;
    memmove(first + count, first + run.count, (abi->lock_count - run.start - run.count) * sizeof(Ref));
    for (uint32_t i = 0; i < count; i++)
        first[i] = object;
    abi->lock_count += count - run.count;
}

// ---- Inflated monitors ----

static bool owns(const Thread *thread, const Monitor *monitor)
{
    return monitor && atomic_load_explicit(&monitor->owner, memory_order_relaxed) == thread;
}

static void become_owner(Thread *thread, Monitor *monitor, uint64_t depth)
{
    atomic_store_explicit(&monitor->owner, thread, memory_order_relaxed);
    monitor->depth = depth;
    monitor->next_owned = thread->owned;
    thread->owned = monitor;
}

// Moves an object from the thread's lock stack to its monitor.
static Monitor *claim(Thread *thread, Ref object)
{
    bias_give_up(thread, object);
    Monitor *monitor = monitor_inflate(thread, object);
    LockRun run = find_run(&thread->abi, object);
    resize_run(&thread->abi, run, 0);
    become_owner(thread, monitor, run.count);
    return monitor;
}

static bool try_acquire(Monitor *monitor)
{
    uint32_t seen = atomic_load_explicit(&monitor->lock, memory_order_relaxed);
    return seen == MONITOR_FREE && atomic_compare_exchange_strong(&monitor->lock, &seen, MONITOR_HELD);
}

static bool acquire_by_spinning(Monitor *monitor)
{
    for (int round = 0; round < SPIN_ROUNDS && !(monitor->users & MONITOR_DORMANT); round++) {
        int turns = FIRST_SPIN << round;
        int32_t calm = monitor_calm(monitor);
        os_spin(turns);
        if (monitor_calm(monitor) - calm >= turns / HANDOVER_SPIN) {
            monitor->is_left_alone = true;
            os_spin(STANDING_BACK_SPIN);
        }
        if (try_acquire(monitor))
            return true;
    }
    return false;
}

// The thread is one of the monitor's users.
static void acquire_by_blocking(Thread *thread, Monitor *monitor)
{
    thread->awaited = monitor;
    thread_set_status(thread, THREAD_BLOCKED);
    thread_enter_safe(thread);
    monitor->sleepers++;
    while (atomic_exchange(&monitor->lock, MONITOR_CONTENDED) != MONITOR_FREE)
        os_futex_wait(&monitor->lock, MONITOR_CONTENDED, OS_NO_DEADLINE);
    monitor->sleepers--;
    thread_leave_safe(thread);
}

// For a user that has got the lock.
static void take_over(Thread *thread, Monitor *monitor)
{
    become_owner(thread, monitor, 1);
    monitor_set_calm(monitor, 0);
    monitor->users--;
}

static void end_blocking(Thread *thread)
{
    thread->awaited = NULL;
    thread_set_status(thread, THREAD_RUNNABLE);
}

static void wake_contenders(Monitor *monitor)
{
    if (monitor->sleepers)
        os_futex_wake(&monitor->lock, 1);
    if (!hooks.unmount)
        return;
    pthread_mutex_lock(&monitor->queue_lock);
    const Waiter *first = take_first(&monitor->queue, offsetof(Waiter, queued));
    if (first)
        virtual_thread_unblock(*first->virtual_thread);
    pthread_mutex_unlock(&monitor->queue_lock);
}

static bool is_time_to_deflate(Monitor *monitor)
{
    int32_t calm = monitor_calm(monitor) + 1;
    monitor_set_calm(monitor, calm);
    return calm >= monitor->patience || monitor->is_left_alone;
}

// Notified threads are woken here, where they can get the lock, and one at a time: each wakes the
// next when it releases the monitor in its turn.
static void release(Thread *thread, Monitor *monitor)
{
    Monitor **owned = &thread->owned;
    while (*owned != monitor)
        owned = &(*owned)->next_owned;
    *owned = monitor->next_owned;
    atomic_store_explicit(&monitor->owner, NULL, memory_order_relaxed);
    Waiter *waiter = take_first(&monitor->notified, offsetof(Waiter, link));
    if (!waiter && is_time_to_deflate(monitor) && monitor_deflate(monitor))
        return;

    Thread *successor = waiter ? waiter->thread : NULL;
    Ref unmounted_successor = waiter ? handle_ref(waiter->virtual_thread) : 0;
    if (waiter)
        waiter->is_woken = true;
    if (atomic_exchange(&monitor->lock, MONITOR_FREE) == MONITOR_CONTENDED)
        wake_contenders(monitor);
    if (successor)
        thread_wake(successor);
    if (unmounted_successor)
        virtual_thread_unblock(unmounted_successor);
}

// ---- Entering and leaving ----

// Succeeds unless the object is inflated or another thread keeps it locked.
static bool enter_without_monitor(Thread *thread, Ref object)
{
    ThreadAbi *abi = &thread->abi;
    if (abi->lock_count == LOCK_STACK_CAPACITY)
        claim(thread, abi->locks[0]);
    LockRun run = find_run(abi, object);
    if (run.count && lock_bits(object) != STATUS_BIASED) {
        resize_run(abi, run, run.count + 1);
        return true;
    }
    for (int round = 0; round < SPIN_ROUNDS && !monitor_find(object); round++) {
        if (lock_bits(object) == abi->lock_bias || swap_lock_bits(object, STATUS_UNLOCKED, abi->lock_taken)) {
            abi->locks[abi->lock_count++] = object;
            return true;
        }
        if (monitor_find_even_dormant(object))
            break; // Inflating costs little then, and shows how busy the owner is.
        os_spin(FIRST_SPIN << round);
    }
    return false;
}

static bool join(Monitor *monitor)
{
    uint32_t users = monitor->users;
    while (!(users & MONITOR_DORMANT))
        if (atomic_compare_exchange_weak(&monitor->users, &users, users + 1))
            return true;
    return false;
}

bool monitor_try_enter_inflated(Thread *thread, Ref object)
{
    Monitor *monitor = monitor_find(object);
    if (!monitor || !try_acquire(monitor))
        return false;
    become_owner(thread, monitor, 1);
    return true;
}

bool monitor_try_exit_inflated(Thread *thread, Ref object)
{
    Monitor *monitor = thread->owned;
    if (!monitor || monitor->object != object)
        return false;
    if (--monitor->depth == 0)
        release(thread, monitor);
    return true;
}

static NOINLINE Monitor *enter_slowly(Thread *thread, Ref object)
{
    for (;; sched_yield()) { // Another thread is in the middle of inflating or deflating.
        if (monitor_try_enter_inflated(thread, object))
            return NULL;
        Monitor *monitor = monitor_find(object);
        while (!monitor) {
            object = bias_revoke(thread, object);
            if (enter_without_monitor(thread, object))
                return NULL;
            monitor = monitor_inflate(thread, object);
        }
        if (find_run(&thread->abi, object).count)
            claim(thread, object);
        if (owns(thread, monitor)) {
            monitor->depth++;
            return NULL;
        }
        if (acquire_by_spinning(monitor)) {
            become_owner(thread, monitor, 1);
            monitor_set_calm(monitor, 0);
            return NULL;
        }
        if (join(monitor))
            return monitor;
    }
}

void monitor_await(Thread *thread, Monitor *monitor, ResumePoint resume_point)
{
    if (resume_point != RESUME_NEVER && hooks.unmount)
        hooks.unmount(thread, &(Waiter){.monitor = monitor, .is_user = true}, resume_point);
    acquire_by_blocking(thread, monitor);
    take_over(thread, monitor);
    end_blocking(thread);
}

Monitor *monitor_enter_or_join(Thread *thread, Ref object)
{
    ThreadAbi *abi = &thread->abi;
    uint32_t count = abi->lock_count;
    if (LIKELY(count < LOCK_STACK_CAPACITY) &&
        (lock_bits(object) == abi->lock_bias || (count && abi->locks[count - 1] == object) ||
         swap_lock_bits(object, STATUS_UNLOCKED, abi->lock_taken))) {
        abi->locks[count] = object;
        abi->lock_count = count + 1;
        return NULL;
    }
    return enter_slowly(thread, object);
}

static NOINLINE bool exit_slowly(Thread *thread, Ref object)
{
    if (lock_bits(object) == STATUS_BIASED)
        bias_give_up(thread, object);
    LockRun run = find_run(&thread->abi, object);
    if (run.count > 1 || (run.count && swap_lock_bits(object, STATUS_LOCKED, STATUS_UNLOCKED))) {
        resize_run(&thread->abi, run, run.count - 1);
        return true;
    }
    Monitor *monitor = run.count ? claim(thread, object) : monitor_find(object);
    if (!owns(thread, monitor))
        return false;
    if (--monitor->depth == 0)
        release(thread, monitor);
    return true;
}

bool monitor_exit(Thread *thread, Ref object)
{
    ThreadAbi *abi = &thread->abi;
    uint32_t count = abi->lock_count;
    if (LIKELY(count && abi->locks[count - 1] == object) &&
        (lock_bits(object) == STATUS_BIASED || (count > 1 && abi->locks[count - 2] == object) ||
         swap_lock_bits(object, STATUS_LOCKED, STATUS_UNLOCKED))) {
        abi->lock_count = count - 1;
        return true;
    }
    return exit_slowly(thread, object);
}

bool monitor_is_held(Thread *thread, Ref object)
{
    return find_run(&thread->abi, object).count || owns(thread, monitor_find(object));
}

void monitors_release_all(Thread *thread)
{
    while (thread->abi.lock_count)
        monitor_exit(thread, thread->abi.locks[thread->abi.lock_count - 1]);
    while (thread->owned)
        release(thread, thread->owned);
}

// ---- Waiting ----

static bool require_owner(Thread *thread, Ref object)
{
    if (monitor_is_held(thread, object))
        return true;
    throw_new(thread, CLASS_IllegalMonitorStateException, "current thread is not owner");
    return false;
}

// The thread has locked the object.
static Monitor *own_monitor(Thread *thread, Ref object)
{
    return find_run(&thread->abi, object).count ? claim(thread, object) : monitor_find(object);
}

// For a waiter that has locked the object again, once.
static void end_waiting(Thread *thread, Waiter *waiter)
{
    Monitor *monitor = own_monitor(thread, waiter->monitor->object);
    monitor->depth = waiter->depth;
    monitor->waiter_count--;
    link_remove(&waiter->link);
}

void monitor_wait(Thread *thread, Ref object, int64_t millis)
{
    if (millis < 0) {
        throw_new(thread, CLASS_IllegalArgumentException, "timeout value is negative");
        return;
    }
    if (!require_owner(thread, object) || thread_throw_if_interrupted(thread, NULL))
        return;

    Monitor *monitor = own_monitor(thread, object);
    Waiter waiter = {.monitor = monitor, .depth = monitor->depth, .millis = millis, .is_in_wait = true};
    monitor->waiter_count++;
    monitor_set_calm(monitor, 0);
    if (hooks.unmount)
        hooks.unmount(thread, &waiter, RESUME_IN_CALLER);

    waiter.thread = thread;
    link_append(&monitor->waiting, &waiter.link);
    thread->awaited = monitor;
    thread_set_status(thread, millis ? THREAD_IN_OBJECT_WAIT_TIMED : THREAD_IN_OBJECT_WAIT);
    release(thread, monitor);

    thread_await(thread, &waiter.is_woken, millis ? deadline_after(millis, NANOS_PER_MILLI) : OS_NO_DEADLINE);

    monitor_enter(thread, monitor->object);
    end_blocking(thread);
    end_waiting(thread, &waiter);
    // A notification must not be lost to an interrupt (JLS 17.2.4), so then the interrupt stays pending.
    if (!waiter.is_notified)
        thread_throw_if_interrupted(thread, NULL);
}

bool monitor_has_waiters(Ref object)
{
    const Monitor *monitor = monitor_find_even_dormant(object);
    return monitor && monitor->waiting.next != &monitor->waiting;
}

void monitor_notify(Thread *thread, Ref object, bool all)
{
    if (!require_owner(thread, object) || !monitor_has_waiters(object))
        return;
    Monitor *monitor = own_monitor(thread, object);
    for (Waiter *waiter; (waiter = take_first(&monitor->waiting, offsetof(Waiter, link)));) {
        waiter->is_notified = true;
        link_append(&monitor->notified, &waiter->link);
        if (waiter->thread)
            thread_set_status(waiter->thread, THREAD_BLOCKED);
        else
            virtual_thread_notify(*waiter->virtual_thread);
        if (!all)
            break;
    }
}

// ---- Virtual threads ----

static void set_queued(Waiter *waiter, bool is_queued)
{
    Monitor *monitor = waiter->monitor;
    pthread_mutex_lock(&monitor->queue_lock);
    link_remove(&waiter->queued);
    if (is_queued)
        link_append(&monitor->queue, &waiter->queued);
    pthread_mutex_unlock(&monitor->queue_lock);
}

static void queue(Waiter *waiter)
{
    set_queued(waiter, true);
    uint32_t seen = MONITOR_HELD;
    atomic_compare_exchange_strong(&waiter->monitor->lock, &seen, MONITOR_CONTENDED);
    virtual_thread_begin_blocking(*waiter->virtual_thread, seen == MONITOR_FREE);
}

Waiter *monitor_queue_unmounted(Thread *thread, const Waiter *waiter)
{
    Waiter *lasting = must_allocate(sizeof *lasting);
    *lasting = *waiter;
    lasting->virtual_thread = global_handle_new(thread->abi.current, false);
    lasting->link = (WaitLink){&lasting->link, &lasting->link};
    lasting->queued = (WaitLink){&lasting->queued, &lasting->queued};
    if (!waiter->is_in_wait) {
        queue(lasting);
        return lasting;
    }
    virtual_thread_begin_waiting(thread->abi.current, waiter->millis);
    link_append(&waiter->monitor->waiting, &lasting->link);
    release(thread, waiter->monitor);
    return lasting;
}

bool monitor_retry_unmounted(Thread *thread, Waiter *waiter, bool *is_unnotified)
{
    if (!waiter->is_user)
        waiter->is_user = monitor_enter_or_join(thread, waiter->monitor->object);
    if (waiter->is_user) {
        if (atomic_exchange(&waiter->monitor->lock, MONITOR_CONTENDED) != MONITOR_FREE) {
            queue(waiter);
            return false;
        }
        set_queued(waiter, false);
        take_over(thread, waiter->monitor);
    }
    if (waiter->is_in_wait)
        end_waiting(thread, waiter);
    *is_unnotified = waiter->is_in_wait && !waiter->is_notified;
    global_handle_free(waiter->virtual_thread);
    free(waiter);
    return true;
}

Monitor *monitors_unmount(Thread *thread)
{
    Monitor *owned = thread->owned;
    for (Monitor *monitor = owned; monitor; monitor = monitor->next_owned)
        atomic_store_explicit(&monitor->owner, NULL, memory_order_relaxed);
    thread->owned = NULL;
    thread->abi.lock_count = 0;
    return owned;
}

void monitors_mount(Thread *thread, Monitor *owned, const Ref *locks, uint32_t lock_count)
{
    ThreadAbi *abi = &thread->abi;
    while (abi->lock_count + lock_count > LOCK_STACK_CAPACITY)
        claim(thread, abi->locks[0]);
    memcpy(abi->locks + abi->lock_count, locks, lock_count * sizeof *locks);
    abi->lock_count += lock_count;
    Monitor **end = &owned;
    for (; *end; end = &(*end)->next_owned)
        atomic_store_explicit(&(*end)->owner, thread, memory_order_relaxed);
    *end = thread->owned;
    thread->owned = owned;
}
