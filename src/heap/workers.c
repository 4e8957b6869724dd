#include "heap/workers.h"

#include "base/options.h"
#include "base/os.h"

#include <pthread.h>
#include <sched.h>

#define SOLO_NANOS 200000 // Several times what it costs to wake a thread.
#define HELPER_STACK_SIZE (256 * KB)

Worker workers[MAX_WORKERS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static WorkStep *open_phase;        // Under the lock. NULL when helpers may not join.
static VECTOR(Task) offered;        // Under the lock.
static _Atomic bool has_offer;      // Changes under the lock.
static _Atomic uint32_t busy_count; // Changes under the lock. Workers that may yet make tasks.
static _Atomic uint32_t member_count;
static _Atomic uint32_t phase_number; // Helpers sleep on it.
static int helper_count;

static void offer_tasks(Worker *worker)
{
    uint32_t given = worker->tasks.count / 2;
    pthread_mutex_lock(&lock);
    VECTOR_RESERVE(NULL, offered, given);
    memcpy(offered.items + offered.count, worker->tasks.items, given * sizeof(Task));
    offered.count += given;
    has_offer = true;
    pthread_mutex_unlock(&lock);
    worker->tasks.count -= given;
    memmove(worker->tasks.items, worker->tasks.items + given, worker->tasks.count * sizeof(Task));
}

// Waits for tasks. Returns false once there can be none.
static bool await_tasks(Worker *worker)
{
    pthread_mutex_lock(&lock);
    busy_count--;
    while (!has_offer && busy_count) {
        pthread_mutex_unlock(&lock);
        while (!has_offer && busy_count)
            sched_yield();
        pthread_mutex_lock(&lock);
    }
    bool found = has_offer;
    if (found) {
        VECTOR_RESERVE(NULL, worker->tasks, offered.count);
        memcpy(worker->tasks.items, offered.items, offered.count * sizeof(Task));
        worker->tasks.count = offered.count;
        offered.count = 0;
        busy_count++;
        has_offer = false;
    } else {
        open_phase = NULL;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

// The caller has been counted as a member, and as busy.
static void take_part(Worker *worker, WorkStep *step)
{
    do {
        while (step(worker, true)) {
            if (busy_count < member_count && !has_offer && worker->tasks.count > 1)
                offer_tasks(worker);
        }
    } while (await_tasks(worker));
    member_count--;
}

static void *run_helper(void *worker)
{
    pthread_setname_np(pthread_self(), "Collector");
    for (;;) {
        pthread_mutex_lock(&lock);
        uint32_t seen = phase_number;
        WorkStep *step = open_phase;
        if (step) {
            member_count++;
            busy_count++;
        }
        pthread_mutex_unlock(&lock);
        if (step)
            take_part(worker, step);
        os_futex_wait(&phase_number, seen, OS_NO_DEADLINE);
    }
    return NULL;
}

// If the system refuses a thread, collections make do with fewer.
static void start_helpers(void)
{
    static int wanted;
    if (!wanted)
        wanted = options.processor_count ? options.processor_count : os_processor_count();
    while (helper_count + 1 < MIN(wanted, MAX_WORKERS) &&
           os_start_thread(run_helper, &workers[helper_count + 1], HELPER_STACK_SIZE))
        helper_count++;
}

static void complete_together(WorkStep *step)
{
    pthread_mutex_lock(&lock);
    open_phase = step;
    member_count = busy_count = 1;
    phase_number++;
    pthread_mutex_unlock(&lock);
    os_futex_wake(&phase_number, helper_count);
    take_part(&workers[0], step);
    while (member_count)
        sched_yield();
}

void workers_complete(WorkStep *step)
{
    int64_t deadline = os_monotonic_nanos() + SOLO_NANOS;
    while (step(&workers[0], false)) {
        if (deadline == OS_NO_DEADLINE || os_monotonic_nanos() < deadline)
            continue;
        start_helpers();
        if (helper_count) {
            complete_together(step);
            return;
        }
        deadline = OS_NO_DEADLINE;
    }
}
