// The lock of every object. code/abi.h describes the case without contention.
#pragma once

#include "runtime/runtime.h"

// May block or stop the world, but never throws.
void monitor_enter(Thread *thread, Ref object);

// Returns false, and throws nothing, if the thread does not own the lock. No safepoint.
bool monitor_exit(Thread *thread, Ref object);

bool monitor_is_held(Thread *thread, Ref object);

// For a thread that ends while it owns locks, which JNI allows. No safepoint.
void monitors_release_all(Thread *thread);

// As Object.wait, notify and notifyAll, with their exceptions. A `millis` of 0 is no limit.
void monitor_wait(Thread *thread, Ref object, int64_t millis);
void monitor_notify(Thread *thread, Ref object, bool all);

// The world is stopped. The object that a thread blocks on or waits in, or null.
Ref monitor_awaited_by(const Thread *thread);

// The world is stopped. Calls `visit` for each object that is locked, perhaps more than once.
void monitors_visit_owners(void (*visit)(void *context, Ref object, Thread *owner), void *context);

// The world is stopped. Idle monitors are dropped before a collection; the others keep their objects alive.
void monitors_deflate_idle(void);
void monitors_visit_roots(RefVisitor *visitor);
