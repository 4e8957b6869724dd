// How Java threads sleep, park and are woken. Deadlines are in os_monotonic_nanos.
#pragma once

#include "base/os.h"
#include "runtime/thread.h"

// The values of Thread.threadStatus, which are made of JVMTI's state bits.
//    name                  value  as a thread dump shows it
#define THREAD_STATUSES(X)                                              \
    X(NEW,                  0x000, "NEW")                               \
    X(RUNNABLE,             0x005, "RUNNABLE")                          \
    X(SLEEPING,             0x0e1, "TIMED_WAITING (sleeping)")          \
    X(IN_OBJECT_WAIT,       0x191, "WAITING (on object monitor)")       \
    X(IN_OBJECT_WAIT_TIMED, 0x1a1, "TIMED_WAITING (on object monitor)") \
    X(PARKED,               0x291, "WAITING (parking)")                 \
    X(PARKED_TIMED,         0x2a1, "TIMED_WAITING (parking)")           \
    X(BLOCKED,              0x401, "BLOCKED (on object monitor)")       \
    X(TERMINATED,           0x002, "TERMINATED")

typedef enum {
#define X(name, value, text) THREAD_##name = value,
    THREAD_STATUSES(X)
#undef X
} ThreadStatus;

enum { THREAD_WAITING_BIT = 0x80 };

// Of a java.lang.Thread. False for null, and until it is constructed far enough.
bool thread_has_status(Ref object);

// Any running thread may set another's. Does nothing to a thread without an object. No safepoint.
void thread_set_status(Thread *thread, ThreadStatus status);

extern bool threads_time_contention; // Off at first, since it reads the clock at each change of status.

// Up to this moment. The thread has an object.
Contention thread_contention(const Thread *thread);
void thread_reset_contention_times(Thread *thread);

// The VM thread of a java.lang.Thread, or NULL if it is not alive.
Thread *thread_of_object(Ref object);

#define NANOS_PER_MILLI 1000000

// Saturates at OS_NO_DEADLINE. `count` is not negative.
int64_t deadline_after(int64_t count, int64_t nanos_each);

// Throws InterruptedException, and clears the interrupt, if there is one.
bool thread_throw_if_interrupted(Thread *thread, const char *message);

// Returns when the thread is interrupted, at the deadline, or when it is woken with *done set.
void thread_await(Thread *thread, const _Atomic bool *done, int64_t deadline);
void thread_wake(Thread *thread);

void thread_sleep(Thread *thread, int64_t count, int64_t nanos_each);

// As LockSupport defines them: park may return for no reason.
void thread_park(Thread *thread, ThreadStatus status, int64_t deadline);
void thread_unpark(Thread *thread);

// Ends whatever wait the thread is in, after Java has set its `interrupted` field.
void thread_interrupt(Thread *thread);
