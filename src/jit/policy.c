// A method is compiled once the interpreter has spent on it about what compiling it will cost.
//
// Code leaves out what has not been resolved or run yet. A frame that gets there is finished by
// the interpreter, which learns the missing part, while the code stays in use. Only when that has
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
#include "jit/stats.h"
#include "jit/stubs.h"
#include "runtime/hooks.h"
#include "runtime/stubs.h"

#define COMPILE_TICKS 6

// A loop gets code of its own only if it goes on while its method is being compiled.
#define LOOP_TICKS 12

#define RECOMPILE_TRAPS 16
#define LAST_DOUBLING 20

static uintptr_t loop_entry(Method *method, uint32_t bci)
{
    pthread_mutex_lock(&jit_lock);
    const Code *code = installed_code(method_record(method), bci);
    pthread_mutex_unlock(&jit_lock);
    return code ? (uintptr_t)code->start : 0;
}

static uintptr_t tick(Thread *thread, Method *method, uint32_t bci, uint32_t ticks)
{
    bool is_eager = options.mode == MODE_COMPILE;
    if (ticks < COMPILE_TICKS && !is_eager)
        return 0;
    if (method->abi.entry == stub_interpreter_entry)
        queue_compile(thread, method, BCI_METHOD_ENTRY);
    if (bci == BCI_METHOD_ENTRY)
        return 0;
    uintptr_t entry = loop_entry(method, bci);
    MethodRecord *record = method->jit;
    if (entry || (++record->loop_ticks < LOOP_TICKS && !is_eager))
        return entry;
    record->loop_ticks = 0;
    queue_compile(thread, method, bci);
    return loop_entry(method, bci);
}

void policy_note_trap(Thread *thread, Code *code, uint32_t position, TrapReason reason)
{
#define X(name, text, helps) helps,
    static const bool recompiling_helps[] = {TRAP_REASONS(X)};
#undef X
    jit_stats.traps[reason]++;
    if (reason != TRAP_STRESS && reason != TRAP_INVALIDATED)
        failure_remember(code_method_at(code, position), code->sites.positions[position].bci, reason);
    uint32_t patience = (options.mode == MODE_COMPILE ? 1U : RECOMPILE_TRAPS)
                        << MIN(code->generation, LAST_DOUBLING);
    if (!recompiling_helps[reason] || code->is_retired || ++code->trap_count < patience)
        return;
    code->trap_count = 0;
    queue_compile(thread, code->method, code->entry_bci);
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
