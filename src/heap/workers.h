// Parallel work for the collector.
//
// A phase is a function that does one short step. The thread that asked for the collection is
// worker 0 and starts alone, free of atomic operations; helpers are woken only once the phase has
// proved long. Each worker keeps tasks on a private stack, and between steps gives the older half
// to whoever has run dry. A helper that wakes late is not waited for.
#pragma once

#include "base/vector.h"
#include "heap/object.h"

#define MAX_WORKERS 32
#define TASKS_PER_STEP 512
#define PREFETCH_DISTANCE 4 // Young pauses on trees fall by 30%; 8 gains no more.

// What a task means is up to the phase.
typedef uint64_t Task;

// Part of an area that one worker copies objects into.
typedef struct CopyBuffer {
    Ref top;
    Ref end;
} CopyBuffer;

typedef struct Worker {
    _Alignas(128) VECTOR(Task) tasks;
    CopyBuffer survivor_buffer;
    CopyBuffer old_buffer;
    bool survivors_full;
    VECTOR(Ref) discovered[STRENGTH_PHANTOM + 1]; // Reference objects whose referents were not followed.
} Worker;

extern Worker workers[MAX_WORKERS] __attribute__((visibility("hidden")));

// Returns false if the worker has no task and the phase has nothing left to claim.
// `shared` says whether other workers may be running.
typedef bool WorkStep(Worker *worker, bool shared);

// Steps until no worker has anything to do.
void workers_complete(WorkStep *step);

static inline void worker_push(Worker *worker, Task task)
{
    VECTOR_PUSH(NULL, worker->tasks, task);
}

typedef void TaskAction(Worker *worker, Task task, bool shared);

// Runs a step's worth of tasks. Each waits in a short queue after `prefetch`, so that the cache
// misses of several overlap.
ALWAYS_INLINE void worker_run_tasks(Worker *worker, bool shared, void (*prefetch)(Task), TaskAction *run)
{
    Task queue[PREFETCH_DISTANCE];
    for (uint32_t started = 0, done = 0;; done++) {
        while (started - done < PREFETCH_DISTANCE && started < TASKS_PER_STEP && worker->tasks.count)
            prefetch(queue[started++ % PREFETCH_DISTANCE] = VECTOR_POP(worker->tasks));
        if (started == done)
            return;
        run(worker, queue[done % PREFETCH_DISTANCE], shared);
    }
}
