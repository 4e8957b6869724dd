// What monitors tell a java.lang.VirtualThread, from JDK 25 on. Its own code schedules it by that.
// Only the last function reaches a safepoint.
#pragma once

#include "runtime/runtime.h"

// Whether the object is one, and is not about to yield already.
bool virtual_thread_is_running(Ref object);

// For one that is leaving its carrier. If it `may_retry`, it is scheduled again at once.
void virtual_thread_begin_blocking(Ref object, bool may_retry);
void virtual_thread_begin_waiting(Ref object, int64_t millis);

// One that was waiting then counts as blocked.
void virtual_thread_notify(Ref object);

// Has one that is blocked, or is about to be, try again. It may come to one that no longer needs it.
void virtual_thread_unblock(Ref object);

// Waits for some of those, and returns the first. The others follow through its field `next`.
Ref virtual_threads_take_unblocked(Thread *thread);
