// The lock of every object. code/abi.h describes the case without contention.
#pragma once

#include "runtime/runtime.h"

typedef struct Monitor Monitor;
typedef struct Waiter Waiter;

// How the innermost frame goes on if a virtual thread leaves its carrier and comes back.
typedef enum __attribute__((packed)) {
    RESUME_NEVER, // It must not leave.
    RESUME_AT_INSTRUCTION,
    RESUME_AFTER_INSTRUCTION,
    RESUME_IN_CALLER, // The frame is that of a native method. It returns nothing, or 0.
} ResumePoint;

// Entering in two steps, which may stop the world but never throw. The first does not block. Unless it
// returns NULL, having got the lock, the second must follow.
Monitor *monitor_enter_or_join(Thread *thread, Ref object);
void monitor_await(Thread *thread, Monitor *monitor, ResumePoint resume_point);

static inline void monitor_enter_resumably(Thread *thread, Ref object, ResumePoint resume_point)
{
    Monitor *monitor = monitor_enter_or_join(thread, object);
    if (UNLIKELY(monitor))
        monitor_await(thread, monitor, resume_point);
}

static inline void monitor_enter(Thread *thread, Ref object)
{
    monitor_enter_resumably(thread, object, RESUME_NEVER);
}

// Returns false, and throws nothing, if the thread does not own the lock. No safepoint.
bool monitor_exit(Thread *thread, Ref object);

// The usual cases of an inflated object. They do nothing and return false in any other. No safepoint.
bool monitor_try_enter_inflated(Thread *thread, Ref object);
bool monitor_try_exit_inflated(Thread *thread, Ref object);

bool monitor_is_held(Thread *thread, Ref object);

// For a thread that ends while it owns locks, which JNI allows. No safepoint.
void monitors_release_all(Thread *thread);

// As Object.wait, notify and notifyAll, with their exceptions. A `millis` of 0 is no limit.
// The innermost frame is that of the native method.
void monitor_wait(Thread *thread, Ref object, int64_t millis);
void monitor_notify(Thread *thread, Ref object, bool all);

bool monitor_has_waiters(Ref object); // Who are not notified yet. The thread has locked it. No safepoint.

// ---- For a virtual thread that leaves its carrier, and comes back to any ----

// Once its frames are stored: makes a lasting copy of the waiter that hooks.unmount was given, and queues
// that.
Waiter *monitor_queue_unmounted(Thread *thread, const Waiter *waiter);

// Gets the waiter's monitor, frees the waiter and returns true, or else queues it again. Sets `is_unnotified`
// if that ends a wait without a notification. Only this one of them may reach a safepoint.
bool monitor_retry_unmounted(Thread *thread, Waiter *waiter, bool *is_unnotified);

// All the thread's locks go with it. The caller has given up their bias and copied the lock stack.
Monitor *monitors_unmount(Thread *thread);
void monitors_mount(Thread *thread, Monitor *owned, const Ref *locks, uint32_t lock_count);

// ---- For the collector and for management ----

// The world is stopped. The object that a thread blocks on or waits in, or null.
Ref monitor_awaited_by(const Thread *thread);

// The world is stopped. Calls `visit` for each object that is locked, perhaps more than once.
void monitors_visit_owners(void (*visit)(void *context, Ref object, Thread *owner), void *context);

// The world is stopped. Idle monitors are dropped before a collection; the others keep their objects alive.
void monitors_deflate_idle(void);
void monitors_visit_roots(RefVisitor *visitor);
