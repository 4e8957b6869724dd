// Locking beyond what code/abi.h describes.
//
// An object on a lock stack is owned by that thread, once for each entry. Locking and unlocking out
// of order just edit the middle of the stack. An object is inflated when a second thread wants it,
// when its owner waits on it, or when it is the oldest on a full stack.
//
// A contender inflates without the owner's help, and leaves the monitor held by nobody in
// particular. The owner learns of it when it fails to swap the lock bits back, and then claims the
// monitor by moving its entries there. The monitor's lock is the three-state futex of Drepper's
// "Futexes Are Tricky".
#include "runtime/monitor.h"

#include "runtime/bias.h"
#include "runtime/blocking.h"
#include "runtime/exception.h"
#include "runtime/monitor_table.h"

// A few microseconds in all, which is about what it costs to sleep and be woken.
enum { SPIN_ROUNDS = 7 };

// On the C stack of a thread in Object.wait, which owns the monitor again before it returns.
typedef struct Waiter {
    WaitLink link;
    Thread *thread;
    bool notified;
    _Atomic bool woken;
} Waiter;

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

static Waiter *take_first_waiter(WaitLink *list)
{
    WaitLink *first = list->next;
    if (first == list)
        return NULL;
    link_remove(first);
    return (Waiter *)first;
}

// Each round is twice as long as the last, which leaves the owner its cache line.
static void spin(unsigned round)
{
    for (unsigned i = 0; i < 1u << round; i++)
        os_spin_once();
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
    thread->monitor_count++;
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

static void acquire_contended(Thread *thread, Monitor *monitor)
{
    for (unsigned round = 0; round < SPIN_ROUNDS; round++) {
        spin(round);
        if (try_acquire(monitor))
            return;
    }
    monitor->users++;
    thread->awaited = monitor;
    thread_set_status(thread, THREAD_BLOCKED);
    thread_enter_safe(thread);
    while (atomic_exchange(&monitor->lock, MONITOR_CONTENDED) != MONITOR_FREE)
        os_futex_wait(&monitor->lock, MONITOR_CONTENDED, OS_NO_DEADLINE);
    thread_leave_safe(thread);
    thread_set_status(thread, THREAD_RUNNABLE);
    thread->awaited = NULL;
    monitor->users--;
}

static void acquire(Thread *thread, Monitor *monitor, uint64_t depth)
{
    if (!try_acquire(monitor))
        acquire_contended(thread, monitor);
    become_owner(thread, monitor, depth);
}

// Notified threads are woken here, where they can get the lock, and one at a time: each wakes the
// next when it releases the monitor in its turn.
static void release(Thread *thread, Monitor *monitor)
{
    Waiter *waiter = take_first_waiter(&monitor->notified);
    Thread *successor = NULL;
    if (waiter) {
        successor = waiter->thread;
        waiter->woken = true;
    }
    thread->monitor_count--;
    atomic_store_explicit(&monitor->owner, NULL, memory_order_relaxed);
    if (atomic_exchange(&monitor->lock, MONITOR_FREE) == MONITOR_CONTENDED)
        os_futex_wake(&monitor->lock, 1);
    if (successor)
        thread_wake(successor);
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
    for (unsigned round = 0; round < SPIN_ROUNDS && !monitor_find(object); round++) {
        if (lock_bits(object) == abi->lock_bias || swap_lock_bits(object, STATUS_UNLOCKED, abi->lock_taken)) {
            abi->locks[abi->lock_count++] = object;
            return true;
        }
        spin(round);
    }
    return false;
}

static NOINLINE void enter_slowly(Thread *thread, Ref object)
{
    Monitor *monitor = monitor_find(object);
    if (monitor && try_acquire(monitor)) {
        become_owner(thread, monitor, 1);
        return;
    }
    while (!monitor) {
        object = bias_revoke(thread, object);
        if (enter_without_monitor(thread, object))
            return;
        monitor = monitor_inflate(thread, object);
    }
    if (find_run(&thread->abi, object).count)
        claim(thread, object);
    if (owns(thread, monitor))
        monitor->depth++;
    else
        acquire(thread, monitor, 1);
}

void monitor_enter(Thread *thread, Ref object)
{
    ThreadAbi *abi = &thread->abi;
    uint32_t count = abi->lock_count;
    if (LIKELY(count < LOCK_STACK_CAPACITY) &&
        (lock_bits(object) == abi->lock_bias || (count && abi->locks[count - 1] == object) ||
         swap_lock_bits(object, STATUS_UNLOCKED, abi->lock_taken))) {
        abi->locks[count] = object;
        abi->lock_count = count + 1;
    } else {
        enter_slowly(thread, object);
    }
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
    while (thread->monitor_count)
        release(thread, monitor_find_owned(thread));
}

// ---- Waiting ----

static bool require_owner(Thread *thread, Ref object)
{
    if (monitor_is_held(thread, object))
        return true;
    throw_new(thread, CLASS_IllegalMonitorStateException, "current thread is not owner");
    return false;
}

void monitor_wait(Thread *thread, Ref object, int64_t millis)
{
    if (millis < 0) {
        throw_new(thread, CLASS_IllegalArgumentException, "timeout value is negative");
        return;
    }
    if (!require_owner(thread, object) || thread_throw_if_interrupted(thread, NULL))
        return;

    Monitor *monitor = find_run(&thread->abi, object).count ? claim(thread, object) : monitor_find(object);
    uint64_t depth = monitor->depth;
    Waiter waiter = {.thread = thread};
    link_append(&monitor->waiting, &waiter.link);
    monitor->users++;
    thread->awaited = monitor;
    thread_set_status(thread, millis ? THREAD_IN_OBJECT_WAIT_TIMED : THREAD_IN_OBJECT_WAIT);
    release(thread, monitor);

    thread_await(thread, &waiter.woken, millis ? deadline_after(millis, NANOS_PER_MILLI) : OS_NO_DEADLINE);

    acquire(thread, monitor, depth);
    thread_set_status(thread, THREAD_RUNNABLE);
    thread->awaited = NULL;
    monitor->users--;
    link_remove(&waiter.link);
    // A notification must not be lost to an interrupt (JLS 17.2.4), so then the interrupt stays pending.
    if (!waiter.notified)
        thread_throw_if_interrupted(thread, NULL);
}

void monitor_notify(Thread *thread, Ref object, bool all)
{
    if (!require_owner(thread, object))
        return;
    Monitor *monitor = monitor_find(object);
    for (Waiter *waiter; monitor && (waiter = take_first_waiter(&monitor->waiting));) {
        waiter->notified = true;
        link_append(&monitor->notified, &waiter->link);
        thread_set_status(waiter->thread, THREAD_BLOCKED);
        if (!all)
            break;
    }
}
