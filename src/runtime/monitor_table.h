// The monitors of inflated objects. Only runtime/monitor.c needs them.
#pragma once

#include "runtime/monitor.h"
#include "runtime/thread.h"

#include <pthread.h>

// A link of a circular list. An unlinked one points at itself.
typedef struct WaitLink {
    struct WaitLink *next, *previous;
} WaitLink;

enum { MONITOR_FREE, MONITOR_HELD, MONITOR_CONTENDED };

// Among a monitor's users: its object is not inflated now. Its lock then stays held.
#define MONITOR_DORMANT 0x80000000U

// All that locking and unlocking write is in one cache line, which must move with the lock.
struct Monitor {
    _Alignas(64) _Atomic uint32_t lock; // A futex.
    Ref object;
    Thread
        *_Atomic owner; // NULL if it is free, the object is still on a lock stack, or the owner is unmounted.
    _Atomic uint32_t users;     // Threads that block on it. They keep it from being deflated.
    _Atomic uint32_t sleepers;  // Those of them that may be asleep on the futex.
    _Atomic bool is_left_alone; // A contender stands back, so it may as well be deflated.

    // These belong to the owner.
    uint32_t waiter_count; // Until they own it again. They keep it in the table, if only dormant.
    uint64_t depth;
    Monitor *next_owned;
    _Atomic int32_t calm; // How often it has been got without a contest. Contenders read it.
    int32_t patience;     // It is deflated when `calm` reaches this.
    WaitLink waiting;
    WaitLink notified; // Not woken yet.

    pthread_mutex_t queue_lock;
    WaitLink queue; // The unmounted threads that want the lock.
};

static inline int32_t monitor_calm(const Monitor *monitor)
{
    return atomic_load_explicit(&monitor->calm, memory_order_relaxed);
}

static inline void monitor_set_calm(Monitor *monitor, int32_t calm)
{
    atomic_store_explicit(&monitor->calm, calm, memory_order_relaxed);
}

// A thread in Object.wait, or an unmounted one that wants a lock.
struct Waiter {
    WaitLink link;   // In `waiting` or `notified`.
    WaitLink queued; // In `queue`.
    Monitor *monitor;
    uint64_t depth;
    int64_t millis;
    Thread *thread;        // NULL if it is unmounted,
    Handle virtual_thread; // and then this is a global handle.
    bool is_in_wait, is_notified;
    bool is_user;
    _Atomic bool is_woken;
};

// A monitor is valid until the next safepoint, and beyond it for its owner, users and waiters.
// None of these reaches a safepoint.

// NULL unless the object is inflated.
Monitor *monitor_find(Ref object);

// The same, but finds a dormant one too. It may miss one that has never had an owner.
Monitor *monitor_find_even_dormant(Ref object);

// Finds or makes it. If the object was not inflated, the monitor is held, but has no owner yet.
// NULL if the object is unlocked or biased.
Monitor *monitor_inflate(Thread *thread, Ref object);

// For its last owner, in place of freeing its lock: unlocks the object, unless the monitor has users.
bool monitor_deflate(Monitor *monitor);
