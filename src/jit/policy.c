// A method climbs three steps, each when it has cost about as much as the next one will.
//
//   interpreted   it counts calls and loop trips, and gathers a first profile
//   quick code    it counts nothing; the sampler finds out whether it matters
//   full code     but first it goes back to the interpreter for a moment, callees and all, because a
//                 profile from the start of a program says little about its hot phase
//
// Code leaves out what has not run yet, and full code makes guesses. A frame that goes wrong is
// finished by the interpreter, which learns from it, while the code stays in use. Only when that has
// cost as much as compiling is the code replaced, and each generation waits twice as long as the
// last. So no method is compiled in a loop, whatever it does.
//
// Code that earlier runs saved lets a method skip steps. It is tried wherever a step would be counted: at
// each interpreted call, at a trap and at a sample. Those runs have left the compiler little to do, so it
// is then given methods sooner, and the next run starts warmer still.

#include "jit/policy.h"

#include "base/options.h"
#include "interpreter/interpreter.h"
#include "interpreter/profile.h"
#include "jit/failures.h"
#include "jit/install.h"
#include "jit/jit.h"
#include "jit/observer.h"
#include "jit/queue.h"
#include "jit/sampler.h"
#include "jit/saved.h"
#include "jit/stats.h"
#include "jit/stubs.h"
#include "runtime/hooks.h"
#include "runtime/stubs.h"

const Observer *observer;

typedef struct Thresholds {
    uint32_t compile_ticks;
    uint32_t loop_ticks; // A loop gets code of its own only if it goes on while its method is compiled.
    uint32_t full_heat;
    uint32_t recompile_traps;
} Thresholds;

static const Thresholds cold_run = {6, 12, 10, 16}, warm_run = {1, 6, 7, 4}, only_run = {1, 3, 4, 2};

static const Thresholds *thresholds = &cold_run;

#define PROFILE_TICKS 4

// A sample warms the frame that it lands in most. Its callers get some heat too, because the one that
// builds a pipeline or passes a lambda is where compiling pays, though it spends no time itself.
static const uint8_t sample_heat[] = {4, 3, 2, 2, 1, 1, 1, 1};

// Saved full code that cannot be used yet is given this many times as long.
#define SAVED_CODE_PATIENCE 4

// Full code with this many samples is made anew: with the constants that it was refused for the sake of the
// cache, or from a profile of this run. So the cache never caps a program's speed.
#define CONSTANTS_SAMPLES 12
#define RENEWAL_SAMPLES 400

// A frame that collects this much more is in a long loop, and has no use for new code at the entry.
#define LINGERING_HEAT 10

// A check that is known to fail becomes a branch in all code that includes it, so a few failures do not
// count.
#define IGNORED_EXCEPTIONS 64

#define LAST_DOUBLING 20

static Effort first_effort(void)
{
    return options.only_full ? EFFORT_FULL : EFFORT_QUICK;
}

static void start_sampling(void)
{
    if (!options.only_quick && !options.only_full)
        sampler_start();
}

// ---- In the interpreter ----

static uintptr_t loop_entry(Method *method, uint32_t bci)
{
    pthread_mutex_lock(&jit_lock);
    const Code *code = installed_code(method_record(method), bci);
    pthread_mutex_unlock(&jit_lock);
    return code ? (uintptr_t)code->start : 0;
}

static uintptr_t tick_in_loop(Thread *thread, Method *method, uint32_t bci)
{
    saved_install(thread, method, bci);
    uintptr_t entry = loop_entry(method, bci);
    MethodRecord *record = method->jit;
    if (entry || (++record->loop_ticks < thresholds->loop_ticks && options.mode != MODE_COMPILE))
        return entry;
    record->loop_ticks = 0;
    queue_compile(thread, method, bci,
                  record->is_hot && !record->failures[EFFORT_FULL] ? EFFORT_FULL : first_effort());
    return loop_entry(method, bci);
}

// Racing threads may miscount, which only changes how long it takes.
static void tick_while_profiling(Thread *thread, Method *method, MethodRecord *record)
{
    if (--record->profile_ticks > 0)
        return;
    interpreter_profile_callees(method, false);
    divert_to_interpreter(method, false);
    queue_compile(thread, method, BCI_METHOD_ENTRY, EFFORT_FULL);
}

// Returns whether there is some that cannot be used yet.
static bool look_for_saved_code(Thread *thread, Method *method)
{
    SavedCode found = saved_install(thread, method, BCI_METHOD_ENTRY);
    if (found.is_installed)
        start_sampling();
    interpreter_await_code(method, found.is_waiting && method->abi.entry == stub_interpreter_entry);
    return found.is_waiting;
}

static uintptr_t tick(Thread *thread, Method *method, uint32_t bci, uint32_t ticks)
{
    MethodRecord *record = method->jit;
    if (record && record->is_diverted) {
        tick_while_profiling(thread, method, record);
    } else if (!method->is_replaced) { // Then only the loops of its last frames are worth compiling.
        // What the launch calls a few times is worth neither binding nor a compiler's thread, in any run.
        bool may_have_code = record || ticks == 1 || (ticks == 0 && !hooks.launched);
        bool awaits_code = saved_is_on() && may_have_code && look_for_saved_code(thread, method);
        const Thresholds *now = hooks.launched ? &cold_run : thresholds;
        if (ticks < now->compile_ticks && options.mode != MODE_COMPILE)
            return 0;
        // A loop says nothing of whether there will be another call before the saved code is ready.
        if (method->abi.entry == stub_interpreter_entry && !(awaits_code && bci != BCI_METHOD_ENTRY)) {
            queue_compile(thread, method, BCI_METHOD_ENTRY, first_effort());
            start_sampling();
        }
    }
    return bci == BCI_METHOD_ENTRY ? 0 : tick_in_loop(thread, method, bci);
}

// ---- In compiled code ----

static void start_profiling(Method *method)
{
    MethodRecord *record = method->jit;
    record->is_hot = true;
    record->profile_ticks = PROFILE_TICKS;
    interpreter_profile_callees(method, true);
    divert_to_interpreter(method, true);
}

static void compile_from_new_profile(Thread *thread, Code *code)
{
    if (code->entry_bci == BCI_METHOD_ENTRY)
        start_profiling(code->method);
    else
        queue_compile(thread, code->method, code->entry_bci, EFFORT_FULL);
}

static void warm(Thread *thread, Code *code, unsigned heat)
{
    if (code->is_retired || code->heat == UINT8_MAX)
        return;
    SavedCode found = saved_install(thread, code->method, code->entry_bci);
    if (found.is_installed || code->effort == EFFORT_FULL)
        return;
    code->heat += heat;
    if (code->heat >= thresholds->full_heat * (found.is_full_waiting ? SAVED_CODE_PATIENCE : 1)) {
        code->heat = UINT8_MAX;
        compile_from_new_profile(thread, code);
    }
}

static void count_sample(Thread *thread, Code *code)
{
    jit_stats.efforts[code->effort].samples++;
    uint32_t samples = ++code->samples;
    if (code->effort != EFFORT_FULL || code->is_retired)
        return;
    if (samples == CONSTANTS_SAMPLES && code->lacks_constants) {
        code->method->jit->wants_constants = true;
        queue_compile(thread, code->method, code->entry_bci, EFFORT_FULL);
    } else if (samples == RENEWAL_SAMPLES && saved_is_from_cache(code->version)) {
        compile_from_new_profile(thread, code);
    }
}

// Whether the frame runs code that has been, or at its next call would be, replaced.
static bool lingers(Code *code)
{
    const MethodRecord *record = code->method->jit;
    if (!code->is_retired && !(record->is_diverted && record->code == code))
        return false;
    code->lingering = (uint8_t)MIN(code->lingering + sample_heat[0], LINGERING_HEAT);
    return code->lingering == LINGERING_HEAT;
}

bool policy_note_sample(Thread *thread, uintptr_t *return_address)
{
    Code *top = code_containing(*return_address);
    if (observer)
        observer->sampled(return_address);
    count_sample(thread, top);
    for (size_t depth = 0; depth < COUNT_OF(sample_heat); depth++) {
        Code *code = code_containing(*return_address);
        if (!code)
            break;
        warm(thread, code, sample_heat[depth]);
        return_address = code_caller(code, return_address);
    }
    return lingers(top);
}

static bool throws_often(Code *code)
{
    code->exception_count += code->exception_count < UINT32_MAX;
    return code->exception_count >> MIN(code->generation, LAST_DOUBLING) > IGNORED_EXCEPTIONS;
}

// Traps tell that something happens, but not how often. So full code is profiled again first, once.
static void replace_code(Thread *thread, Code *code)
{
    if (code->effort == EFFORT_FULL && code->heat != UINT8_MAX && options.mode != MODE_COMPILE) {
        code->heat = UINT8_MAX;
        compile_from_new_profile(thread, code);
    } else if (!code->method->jit->is_diverted) {
        queue_compile(thread, code->method, code->entry_bci, code->effort);
    }
}

void policy_note_trap(Thread *thread, Code *code, uint32_t position, TrapReason reason)
{
#define X(name, text, helps) helps,
    static const bool recompiling_helps[] = {TRAP_REASONS(X)};
#undef X
    jit_stats.traps[reason]++;
    if (observer)
        observer->trapped(thread, code, position, reason);
    if (reason == TRAP_EXCEPTION && !throws_often(code))
        return;
    if (reason < TRAP_INVALIDATED)
        failure_remember(code_method_at(code, position), code->sites.positions[position].bci, reason);
    uint32_t patience = (options.mode == MODE_COMPILE ? 1U : thresholds->recompile_traps)
                        << MIN(code->generation, LAST_DOUBLING);
    if (!recompiling_helps[reason] || code->is_retired ||
        saved_install(thread, code->method, code->entry_bci).is_installed || ++code->trap_count < patience)
        return;
    code->trap_count = 0;
    replace_code(thread, code);
}

static void classes_unloading(void)
{
    if (observer)
        observer->classes_unloading();
    queue_forget_dead_methods();
    saved_forget_dead_methods();
    profiles_forget_dead_classes();
}

void jit_expect_warm_run(void)
{
    thresholds = &warm_run;
}

// In the foreground, code is made as early in the run as it is wanted, so it needs no more than is ready
// then.
void jit_expect_no_other_run(void)
{
    thresholds = &only_run;
    options.batch = true;
}

void jit_init(void)
{
    stubs_init(code_heap_init(), CODE_STUBS_SIZE);
    interpreter_init(options.mode == MODE_INTERPRET ? NULL : tick);
    hooks.method_overridden = invalidate_dependents;
    hooks.heir_added = invalidate_dependents_of_type;
    hooks.methods_replaced = invalidate_replaced;
    hooks.classes_unloading = classes_unloading;
    hooks.collection_ended = reclaim_code;
}
