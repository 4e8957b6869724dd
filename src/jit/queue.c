// A method that keeps running while it waits keeps asking, and each request moves it to the front.
// So what is hot now goes first, without any sorting.

#include "jit/queue.h"

#include "base/options.h"
#include "base/os.h"
#include "compiler/compiler.h"
#include "jit/install.h"
#include "jit/jit.h"
#include "jit/oracle.h"
#include "jit/stats.h"
#include "runtime/loader.h"
#include "runtime/thread.h"

#include <sys/queue.h>

#define MOST_COMPILER_THREADS 4
#define PROCESSORS_PER_COMPILER_THREAD 3

// Code that keeps being replaced is compiled whole from this generation on.
#define PRUNING_GENERATIONS 2

// A method whose compilations come to nothing this often stays interpreted.
#define FAILURE_LIMIT 8

typedef struct Task {
    LIST_ENTRY(Task) in_queue;
    Method *method;
    uint32_t entry_bci;
    bool has_started;
} Task;

static LIST_HEAD(, Task) queue;
static int thread_count, idle_count;
static _Atomic uint32_t arrivals, completions; // Futexes.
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
static const char *make_unit(Thread *thread, Arena *arena, const Task *task, bool prune, Unit *unit)
{
    const Method *method = task->method;
    AUTO_FREE char *ir = NULL;
    size_t ir_size;
    bool prints = options.ir_pattern &&
                  pattern_matches(options.ir_pattern, method->holder->name->text, method->info->name->text);
    CompileRequest request = {
        .oracle = oracle_new(thread, arena, task->method),
        .machine = {heap_shift, machine_detect_features()},
        .entry_bci = task->entry_bci,
        .effort = options.only_full ? EFFORT_FULL : EFFORT_QUICK,
        .disabled = options.disabled,
        .prune_unreached = prune,
        .check = options.stress & STRESS_IR,
        .stress_deopt = options.stress & STRESS_DEOPT,
        .ir_output = prints ? open_memstream(&ir, &ir_size) : NULL, // Whole, as threads share stderr.
    };
    thread_enter_safe(thread);
    const char *failure = compile_method(arena, &request, unit);
    if (request.ir_output) {
        fclose(request.ir_output);
        fputs(ir, stderr);
    }
    thread_leave_safe(thread);
    return failure;
}

// Returns what to add to the method's failures.
static int compile_and_install(Thread *thread, Arena *arena, const Task *task, bool prune)
{
    HANDLE_SCOPE(thread);
    Unit unit = {0};
    if (make_unit(thread, arena, task, prune, &unit)) {
        jit_stats.failures++;
        return FAILURE_LIMIT;
    }
    *(task->entry_bci == BCI_METHOD_ENTRY ? &jit_stats.methods : &jit_stats.loops) += 1;
    jit_stats.bytecode_bytes += unit.bytecode_size;
    jit_stats.code_bytes += unit.code.length;
    switch (install_unit(thread, &unit, task->method)) {
    case INSTALL_IS_STALE: jit_stats.stale_units++; return 1;
    case INSTALL_HAS_NO_ROOM: jit_stats.failures++; return FAILURE_LIMIT / 2;
    default: return 0;
    }
}

// Starts and ends with the lock held.
static void run_task(Thread *thread, Arena *arena, Task *task)
{
    MethodRecord *record = task->method->jit;
    const Code *old = installed_code(record, task->entry_bci);
    bool prune = options.mode != MODE_COMPILE && (old ? old->generation + 1 : 0) < PRUNING_GENERATIONS;
    jit_stats.recompilations += old != NULL;
    task->has_started = true;
    pthread_mutex_unlock(&jit_lock);

    int64_t start = options.stats ? os_thread_cpu_nanos() : 0;
    compiling = task->method;
    int failures = compile_and_install(thread, arena, task, prune);
    compiling = NULL;
    arena_reset(arena);
    if (options.stats)
        jit_stats.cpu_nanos += os_thread_cpu_nanos() - start;

    pthread_mutex_lock(&jit_lock);
    record->failures = failures ? (uint8_t)MIN(record->failures + failures, FAILURE_LIMIT) : 0;
    *task_of(task->method, task->entry_bci) = NULL;
    free(task);
    completions++;
    if (compiles_in_foreground())
        os_futex_wake(&completions, INT32_MAX);
}

static void run_compiler_thread(Thread *thread)
{
    Arena arena = {0};
    pthread_mutex_lock(&jit_lock);
    for (;;) {
        Task *task = LIST_FIRST(&queue);
        if (task) {
            LIST_REMOVE(task, in_queue);
            run_task(thread, &arena, task);
        } else {
            idle_count++;
            wait_unlocked(thread, &arrivals);
            idle_count--;
        }
    }
}

static bool needs_another_thread(void)
{
    int wanted = MIN(MAX(options.processor_count / PROCESSORS_PER_COMPILER_THREAD, 1), MOST_COMPILER_THREADS);
    return idle_count == 0 && thread_count < wanted;
}

void queue_compile(Thread *thread, Method *method, uint32_t entry_bci)
{
    pthread_mutex_lock(&jit_lock);
    Task **slot = task_of(method, entry_bci);
    bool is_new = !*slot && method->jit->failures < FAILURE_LIMIT;
    if (is_new) {
        *slot = must_allocate(sizeof(Task));
        **slot = (Task){.method = method, .entry_bci = entry_bci};
        arrivals++;
    }
    if (*slot && !(*slot)->has_started) {
        if (!is_new)
            LIST_REMOVE(*slot, in_queue);
        LIST_INSERT_HEAD(&queue, *slot, in_queue);
    }
    bool wakes = is_new && idle_count > 0;
    bool starts_thread = is_new && needs_another_thread();
    thread_count += starts_thread;
    pthread_mutex_unlock(&jit_lock);

    if (wakes)
        os_futex_wake(&arrivals, 1);
    if (starts_thread)
        thread_start_internal("Hearth compiler", run_compiler_thread);
    if (!compiles_in_foreground())
        return;
    pthread_mutex_lock(&jit_lock);
    while (*slot)
        wait_unlocked(thread, &completions);
    pthread_mutex_unlock(&jit_lock);
}

void queue_forget_dead_methods(void)
{
    for (Task *task = LIST_FIRST(&queue), *next; task; task = next) {
        next = LIST_NEXT(task, in_queue);
        if (task->method->holder->space->roots.dead) {
            LIST_REMOVE(task, in_queue);
            free(task);
        }
    }
}
