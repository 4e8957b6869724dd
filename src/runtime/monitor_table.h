// The monitors of inflated objects. Only runtime/monitor.c needs them.
#pragma once

#include "runtime/thread.h"

// A link of a circular list. An unlinked one points at itself.
typedef struct WaitLink {
    struct WaitLink *next, *previous;
} WaitLink;

enum { MONITOR_FREE, MONITOR_HELD, MONITOR_CONTENDED };

typedef struct Monitor {
    _Atomic uint32_t lock; // A futex.
    Ref object;
    Thread *_Atomic owner;  // NULL if it is free, or if the object is still on its owner's lock stack.
    _Atomic uint32_t users; // Threads that block on it or wait in it. They keep it from being deflated.

    // These belong to the owner.
    uint64_t depth;
    WaitLink waiting;
    WaitLink notified; // Not woken yet.
} Monitor;

// A monitor is valid until the next safepoint, and beyond it for its owner and its users.
// None of these reaches a safepoint.

// NULL unless the object is inflated.
Monitor *monitor_find(Ref object);

// Finds or makes it. If the object was locked, the monitor is held, but has no owner yet.
// NULL if the object is biased.
Monitor *monitor_inflate(Thread *thread, Ref object);

// Any inflated monitor that the thread owns.
Monitor *monitor_find_owned(const Thread *thread);
