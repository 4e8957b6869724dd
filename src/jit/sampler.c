#include "jit/sampler.h"

#include "base/errand.h"
#include "base/os.h"
#include "jit/saved.h"
#include "runtime/thread.h"

#define PERIOD_NANOS 500000

// A program that is only waiting is woken ever more rarely.
#define IDLE_PERIOD_NANOS 100000000

// Looking at very many threads takes no more than this share of a processor.
#define DUTY_DIVISOR 50

// Returns whether any thread of the program was running.
static bool request_samples(void)
{
    bool found = false;
    world_lock(NULL);
    for (Thread *thread = world_first_thread(); thread; thread = thread->next) {
        if (!thread->name && !thread_is_safe(thread)) {
            atomic_store_explicit(&thread->abi.stack_limit, STACK_LIMIT_POLL, memory_order_relaxed);
            found = true;
        }
    }
    world_unlock();
    return found;
}

static void run_sampler(Thread *thread)
{
    thread_enter_safe(thread);
    _Atomic uint32_t never_woken = 0;
    int64_t period = PERIOD_NANOS;
    for (int64_t cpu = os_thread_cpu_nanos();;) {
        os_futex_wait(&never_woken, 0, os_monotonic_nanos() + period);
        period = request_samples() ? PERIOD_NANOS : MIN(period + period / 4, IDLE_PERIOD_NANOS);
        saved_keep_time(thread);
        int64_t before = cpu;
        cpu = os_thread_cpu_nanos();
        period = MAX(period, MIN((cpu - before) * DUTY_DIVISOR, IDLE_PERIOD_NANOS));
    }
}

static void start_thread(UNUSED void *argument)
{
    thread_start_internal("Hearth sampler", run_sampler);
}

void sampler_start(void)
{
    static atomic_flag started = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&started) && !errand_request(start_thread, NULL))
        start_thread(NULL);
}
