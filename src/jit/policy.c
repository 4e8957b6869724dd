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

#include "jit/policy.h"

#include "base/options.h"
#include "interpreter/interpreter.h"
#include "interpreter/profile.h"
#include "jit/failures.h"
#include "jit/install.h"
#include "jit/jit.h"
#include "jit/queue.h"
#include "jit/remarks.h"
#include "jit/sampler.h"
#include "jit/stats.h"
#include "jit/stubs.h"
#include "runtime/hooks.h"
#include "runtime/stubs.h"

// In ticks of the interpreter. A loop gets code of its own only if it goes on while its method is compiled.
#define COMPILE_TICKS 6
#define LOOP_TICKS 12
#define PROFILE_TICKS 4

// A sample warms the frame that it lands in most. Its callers get some heat too, because the one that
// builds a pipeline or passes a lambda is where compiling pays, though it spends no time itself.
static const uint8_t sample_heat[] = {4, 3, 2, 2, 1, 1, 1, 1};
#define FULL_HEAT 10

// A frame that collects this much more is in a long loop, and has no use for new code at the entry.
#define LINGERING_HEAT 10

#define RECOMPILE_TRAPS 16
#define LAST_DOUBLING 20

static Effort first_effort(void)
{
    return options.only_full ? EFFORT_FULL : EFFORT_QUICK;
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
    uintptr_t entry = loop_entry(method, bci);
    MethodRecord *record = method->jit;
    if (entry || (++record->loop_ticks < LOOP_TICKS && options.mode != MODE_COMPILE))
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

static uintptr_t tick(Thread *thread, Method *method, uint32_t bci, uint32_t ticks)
{
    MethodRecord *record = method->jit;
    if (record && record->is_diverted) {
        tick_while_profiling(thread, method, record);
    } else if (ticks < COMPILE_TICKS && options.mode != MODE_COMPILE) {
        return 0;
    } else if (method->abi.entry == stub_interpreter_entry) {
        queue_compile(thread, method, BCI_METHOD_ENTRY, first_effort());
        if (!options.only_quick && !options.only_full)
            sampler_start();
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

static void warm(Thread *thread, Code *code, unsigned heat)
{
    bool was_hot = code->heat >= FULL_HEAT;
    code->heat = (uint8_t)MIN(code->heat + heat, UINT8_MAX);
    if (was_hot || code->heat < FULL_HEAT || code->effort == EFFORT_FULL || code->is_retired)
        return;
    if (code->entry_bci == BCI_METHOD_ENTRY)
        start_profiling(code->method);
    else
        queue_compile(thread, code->method, code->entry_bci, EFFORT_FULL);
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
    jit_stats.efforts[top->effort].samples++;
    for (size_t depth = 0; depth < COUNT_OF(sample_heat); depth++) {
        Code *code = code_containing(*return_address);
        if (!code)
            break;
        warm(thread, code, sample_heat[depth]);
        return_address = code_caller(code, return_address);
    }
    return lingers(top);
}

void policy_note_trap(Thread *thread, Code *code, uint32_t position, TrapReason reason)
{
#define X(name, text, helps) helps,
    static const bool recompiling_helps[] = {TRAP_REASONS(X)};
#undef X
    jit_stats.traps[reason]++;
    if (remark_listener)
        remark_deoptimization(code, position, reason);
    if (reason < TRAP_INVALIDATED)
        failure_remember(code_method_at(code, position), code->sites.positions[position].bci, reason);
    uint32_t patience = (options.mode == MODE_COMPILE ? 1U : RECOMPILE_TRAPS)
                        << MIN(code->generation, LAST_DOUBLING);
    if (!recompiling_helps[reason] || code->is_retired || ++code->trap_count < patience)
        return;
    code->trap_count = 0;
    queue_compile(thread, code->method, code->entry_bci, code->effort);
}

static void classes_unloading(void)
{
    queue_forget_dead_methods();
    profiles_forget_dead_classes();
}

void jit_init(void)
{
    stubs_init(code_heap_init(), CODE_STUBS_SIZE);
    interpreter_init(options.mode == MODE_INTERPRET ? NULL : tick);
    hooks.method_overridden = invalidate_dependents;
    hooks.classes_unloading = classes_unloading;
    hooks.collection_ended = reclaim_code;
}
