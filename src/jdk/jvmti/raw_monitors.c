// Raw monitors. Their users are in safe regions, so they block as any C code does. Interrupts do not end a
// wait.

#include "base/os.h"
#include "jdk/jvmti/environment.h"
#include "runtime/blocking.h"

#include <limits.h>
#include <unistd.h>

typedef struct RawMonitor {
    pthread_mutex_t mutex;
    _Atomic pid_t owner;
    uint32_t depth;
    _Atomic uint32_t notifications; // A futex.
} RawMonitor;

// Declares `monitor`.
#define BEGIN_WITH_MONITOR(phases)          \
    JVMTI_BEGIN(phases);                    \
    RawMonitor *monitor = (RawMonitor *)id; \
    REQUIRE(monitor, INVALID_MONITOR)

#define BEGIN_AS_OWNER              \
    BEGIN_WITH_MONITOR(ANY_PHASE);  \
    REQUIRE(monitor->owner == gettid(), NOT_MONITOR_OWNER)

static void acquire(RawMonitor *monitor, uint32_t depth)
{
    pthread_mutex_lock(&monitor->mutex);
    monitor->owner = gettid();
    monitor->depth = depth;
}

static void release(RawMonitor *monitor)
{
    monitor->owner = 0;
    pthread_mutex_unlock(&monitor->mutex);
}

static jvmtiError create(jvmtiEnv *env, const char *name, jrawMonitorID *result)
{
    JVMTI_BEGIN(ONLOAD | LIVE);
    REQUIRE(name && result, NULL_POINTER);
    RawMonitor *monitor = must_allocate(sizeof *monitor);
    pthread_mutex_init(&monitor->mutex, NULL);
    *result = (jrawMonitorID)monitor;
    return JVMTI_ERROR_NONE;
}

static jvmtiError destroy(jvmtiEnv *env, jrawMonitorID id)
{
    BEGIN_WITH_MONITOR(ONLOAD | LIVE);
    if (monitor->owner == gettid())
        release(monitor);
    REQUIRE(!monitor->owner, NOT_MONITOR_OWNER);
    pthread_mutex_destroy(&monitor->mutex);
    free(monitor);
    return JVMTI_ERROR_NONE;
}

static jvmtiError enter(jvmtiEnv *env, jrawMonitorID id)
{
    BEGIN_WITH_MONITOR(ANY_PHASE);
    if (monitor->owner == gettid())
        monitor->depth++;
    else
        acquire(monitor, 1);
    return JVMTI_ERROR_NONE;
}

static jvmtiError leave(jvmtiEnv *env, jrawMonitorID id)
{
    BEGIN_AS_OWNER;
    if (--monitor->depth == 0)
        release(monitor);
    return JVMTI_ERROR_NONE;
}

static jvmtiError await(jvmtiEnv *env, jrawMonitorID id, jlong millis)
{
    BEGIN_AS_OWNER;
    int64_t deadline = millis > 0 ? deadline_after(millis, NANOS_PER_MILLI) : OS_NO_DEADLINE;
    uint32_t depth = monitor->depth, seen = monitor->notifications;
    release(monitor);
    while (monitor->notifications == seen && os_monotonic_nanos() < deadline)
        os_futex_wait(&monitor->notifications, seen, deadline);
    acquire(monitor, depth);
    return JVMTI_ERROR_NONE;
}

static jvmtiError wake(jvmtiEnv *env, jrawMonitorID id, int count)
{
    BEGIN_AS_OWNER;
    monitor->notifications++;
    os_futex_wake(&monitor->notifications, count);
    return JVMTI_ERROR_NONE;
}

static jvmtiError notify(jvmtiEnv *env, jrawMonitorID id)
{
    return wake(env, id, 1);
}

static jvmtiError notify_all(jvmtiEnv *env, jrawMonitorID id)
{
    return wake(env, id, INT_MAX);
}

void jvmti_add_raw_monitors(JvmtiTable *table)
{
    table->CreateRawMonitor = create;
    table->DestroyRawMonitor = destroy;
    table->RawMonitorEnter = enter;
    table->RawMonitorExit = leave;
    table->RawMonitorWait = await;
    table->RawMonitorNotify = notify;
    table->RawMonitorNotifyAll = notify_all;
}
