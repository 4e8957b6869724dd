// A method that keeps running while it waits keeps asking, and each request moves it to the front.
// So what is hot now goes first, without any sorting. Each effort has a queue and threads of its own, so
// that a long compilation keeps nothing in the interpreter.

#include "jit/queue.h"

#include "base/large_block.h"
#include "base/options.h"
#include "base/os.h"
#include "compiler/compiler.h"
#include "jit/bind.h"
#include "jit/install.h"
#include "jit/jit.h"
#include "jit/observer.h"
#include "jit/oracle.h"
#include "jit/saved.h"
#include "jit/stats.h"
#include "runtime/loader.h"
#include "runtime/thread.h"

#include <sys/queue.h>

#define MOST_COMPILER_THREADS 4
#define PROCESSORS_PER_COMPILER_THREAD 3

// Code that keeps being replaced is compiled whole from this generation on.
static const int pruning_generations[EFFORT_COUNT] = {[EFFORT_QUICK] = 2, [EFFORT_FULL] = 5};

// A method whose compilations come to nothing this often is left as it is.
#define FAILURE_LIMIT 8

typedef struct Task {
    LIST_ENTRY(Task) in_queue;
    Method *method;
    uint32_t entry_bci;
    Effort effort;
    const Code *replaces; // Only to compare with.
    bool has_started;
} Task;

typedef struct Queue {
    LIST_HEAD(, Task) tasks;
    int thread_count, idle_count;
    _Atomic uint32_t arrivals; // A futex, as is `completions`.
} Queue;

static Queue queues[EFFORT_COUNT];
static _Atomic uint32_t completions;
static _Thread_local const Method *compiling __attribute__((tls_model("initial-exec")));

const Method *jit_current_method(void)
{
    return compiling;
}

static Task **task_of(Method *method, uint32_t entry_bci)
{
    return &method_record(method)->tasks[entry_bci != BCI_METHOD_ENTRY];
}

// Lets go of the lock until the futex changes.
static void wait_unlocked(Thread *thread, _Atomic uint32_t *futex)
{
    uint32_t seen = *futex;
    pthread_mutex_unlock(&jit_lock);
    thread_enter_safe(thread);
    os_futex_wait(futex, seen, OS_NO_DEADLINE);
    thread_leave_safe(thread);
    pthread_mutex_lock(&jit_lock);
}

static bool compiles_in_foreground(void)
{
    return options.batch || options.mode == MODE_COMPILE;
}

// Returns NULL, or why there is no unit.
static const char *make_unit(Thread *thread, Arena *arena, Oracle *oracle, const Task *task, bool prune,
                             Unit *unit)
{
    const Method *method = task->method;
    AUTO_FREE char *ir = NULL;
    size_t ir_size;
    bool prints = options.ir_pattern &&
                  pattern_matches(options.ir_pattern, method->holder->name->text, method->info->name->text);
    CompileRequest request = {
        .oracle = oracle,
        .machine = {heap_shift, machine_detect_features()},
        .entry_bci = task->entry_bci,
        .effort = task->effort,
        .disabled = options.disabled,
        .prune_unreached = prune,
        .check = options.stress & STRESS_IR,
        .stress_deopt = options.stress & STRESS_DEOPT,
        .ir_output = prints ? open_memstream(&ir, &ir_size) : NULL, // Whole, as threads share stderr.
        .wants_notes = observer && observer->wants_remarks(method),
        .no_inline_pattern = options.no_inline_pattern,
    };
    thread_enter_safe(thread);
    const char *failure = compile_method(arena, &request, unit);
    if (request.ir_output) {
        fclose(request.ir_output);
        fputs(ir, stderr);
    }
    thread_leave_safe(thread);
    if (failure && observer)
        observer->gave_up(method, failure);
    return failure;
}

// Returns what to add to the method's failures.
static int compile_and_install(Thread *thread, Arena *arena, const Task *task, bool prune)
{
    HANDLE_SCOPE(thread);
    EffortStats *stats = &jit_stats.efforts[task->effort];
    Unit unit = {0};
    bool withholds = saved_is_on() && !(task->effort == EFFORT_FULL && task->method->jit->wants_constants);
    Oracle *oracle = oracle_new(thread, arena, task->method, withholds);
    if (make_unit(thread, arena, oracle, task, prune, &unit)) {
        stats->failures++;
        return FAILURE_LIMIT;
    }
    stats->methods++;
    stats->loops += task->entry_bci != BCI_METHOD_ENTRY;
    stats->bytecode_bytes += unit.bytecode_size;
    stats->code_bytes += unit.code.length;
    stats->note_bytes += unit.notes.length;

    void **bound = oracle_choices(oracle);
    InstallResult result = INSTALL_IS_STALE;
    if (bind_unit(thread, &unit, task->method, bound, &(Obstacle){0})) {
        Version *version = saved_add(task->method, &unit);
        result = install_unit(&unit, bound, version);
    }
    switch (result) {
    case INSTALL_IS_STALE: stats->stale_units++; return 1;
    case INSTALL_HAS_NO_ROOM: stats->failures++; return FAILURE_LIMIT / 2;
    default: return 0;
    }
}

// Starts and ends with the lock held.
static void run_task(Thread *thread, Arena *arena, Task *task)
{
    MethodRecord *record = task->method->jit;
    const Code *old = installed_code(record, task->entry_bci);
    int generation = next_generation(old, task->effort);
    bool prune = options.mode != MODE_COMPILE && generation < pruning_generations[task->effort];
    EffortStats *stats = &jit_stats.efforts[task->effort];
    bool is_overtaken = old && old != task->replaces && old->effort >= task->effort; // By the cache.
    stats->recompilations += generation > 0 && !is_overtaken;
    task->has_started = true;
    pthread_mutex_unlock(&jit_lock);

    int64_t start = options.stats ? os_thread_cpu_nanos() : 0;
    compiling = task->method;
    int failures = is_overtaken ? 0 : compile_and_install(thread, arena, task, prune);
    compiling = NULL;
    arena_reset(arena);
    if (options.stats)
        stats->cpu_nanos += os_thread_cpu_nanos() - start;

    pthread_mutex_lock(&jit_lock);
    uint8_t *total = &record->failures[task->effort];
    *total = failures ? (uint8_t)MIN(*total + failures, FAILURE_LIMIT) : 0;
    *task_of(task->method, task->entry_bci) = NULL;
    free(task);
    completions++;
    if (compiles_in_foreground())
        os_futex_wake(&completions, INT32_MAX);
}

static int busy_thread_count(void)
{
    int count = 0;
    for (const Queue *queue = queues; queue < queues + EFFORT_COUNT; queue++)
        count += queue->thread_count - queue->idle_count;
    return count;
}

static void work_through(Thread *thread, Queue *queue)
{
    Arena arena = {0};
    pthread_mutex_lock(&jit_lock);
    for (bool has_worked = false;;) {
        Task *task = LIST_FIRST(&queue->tasks);
        if (task) {
            LIST_REMOVE(task, in_queue);
            run_task(thread, &arena, task);
            has_worked = true;
        } else if (has_worked && busy_thread_count() == 1) {
            has_worked = false;
            pthread_mutex_unlock(&jit_lock);
            large_blocks_unmap_spares();
            pthread_mutex_lock(&jit_lock);
        } else {
            queue->idle_count++;
            wait_unlocked(thread, &queue->arrivals);
            queue->idle_count--;
        }
    }
}

static void run_quick_compiler(Thread *thread)
{
    work_through(thread, &queues[EFFORT_QUICK]);
}

static void run_full_compiler(Thread *thread)
{
    work_through(thread, &queues[EFFORT_FULL]);
}

static bool needs_another_thread(const Queue *queue)
{
    int wanted = MIN(MAX(options.processor_count / PROCESSORS_PER_COMPILER_THREAD, 1), MOST_COMPILER_THREADS);
    return queue->idle_count == 0 && queue->thread_count < wanted;
}

// Returns whether it is new. A task that waits is never replaced by one of less effort.
static bool add_task(Task **slot, Task wanted)
{
    Task *task = *slot;
    if (task && (task->has_started || task->effort > wanted.effort))
        return false;
    bool is_new = !task || task->effort != wanted.effort;
    if (task)
        LIST_REMOVE(task, in_queue);
    else
        task = *slot = must_allocate(sizeof *task);
    *task = wanted;
    LIST_INSERT_HEAD(&queues[task->effort].tasks, task, in_queue);
    return is_new;
}

void queue_compile(Thread *thread, Method *method, uint32_t entry_bci, Effort effort)
{
    if (options.trace_pattern &&
        pattern_matches(options.trace_pattern, method->holder->name->text, method->info->name->text))
        return;
    Queue *queue = &queues[effort];
    pthread_mutex_lock(&jit_lock);
    Task **slot = task_of(method, entry_bci);
    Task wanted = {.method = method,
                   .entry_bci = entry_bci,
                   .effort = effort,
                   .replaces = installed_code(method->jit, entry_bci)};
    bool is_new = method->jit->failures[effort] < FAILURE_LIMIT && add_task(slot, wanted);
    bool wakes = is_new && queue->idle_count > 0;
    bool starts_thread = is_new && needs_another_thread(queue);
    queue->arrivals += is_new;
    queue->thread_count += starts_thread;
    pthread_mutex_unlock(&jit_lock);

    if (wakes)
        os_futex_wake(&queue->arrivals, 1);
    if (starts_thread && effort == EFFORT_QUICK)
        thread_start_internal("Hearth quick", run_quick_compiler);
    else if (starts_thread)
        thread_start_internal("Hearth full", run_full_compiler);
    if (!compiles_in_foreground())
        return;
    pthread_mutex_lock(&jit_lock);
    while (*slot)
        wait_unlocked(thread, &completions);
    pthread_mutex_unlock(&jit_lock);
}

void queue_forget_dead_methods(void)
{
    for (Queue *queue = queues; queue < queues + EFFORT_COUNT; queue++) {
        for (Task *task = LIST_FIRST(&queue->tasks), *next; task; task = next) {
            next = LIST_NEXT(task, in_queue);
            if (task->method->holder->space->roots.dead) {
                LIST_REMOVE(task, in_queue);
                free(task);
            }
        }
    }
}
