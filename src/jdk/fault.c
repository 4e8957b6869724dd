// The handler of synchronous signals. It runs on the thread's signal stack, so it can report an
// overflow of the C stack too.
#include "jdk/fault.h"

#include "base/fault_guard.h"
#include "jdk/context.h"
#include "jdk/thread_dump.h"
#include "jit/jit.h"
#include "runtime/code_heap.h"
#include "runtime/exception.h"

#include <execinfo.h>
#include <signal.h>
#include <unistd.h>

enum { C_FRAME_LIMIT = 48, JAVA_FRAME_LIMIT = 64, CODE_SHOWN = 48, REPORT_SECONDS = 10 };

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};

void fault_guard_access(Thread *thread, void (*access)(void *context), void *context)
{
    if (!fault_guard_try(access, context))
        throw_memory_fault(thread);
}

// Makes the faulting instruction look like a call to the code that raises the exception.
static bool resume_at_null_check(mcontext_t *machine)
{
    uintptr_t pc = context_pc(machine), handler = code_null_check_handler(pc);
    if (handler)
        context_call(machine, handler, pc + 1);
    return handler != 0;
}

// Unsafe's accesses have no frame state, which would slow them all. So, as on HotSpot, the access is
// skipped and the error comes at the next poll. A skipped load gives 0, which every type can hold.
static bool resume_after_access(mcontext_t *machine)
{
    if (!code_containing(context_pc(machine)))
        return false;
    context_skip(machine, jit_skip_access((const uint8_t *)context_pc(machine)));
    jit_defer_memory_fault();
    return true;
}

// In a form that llvm-mc --disassemble reads.
static void print_code_around(uintptr_t pc)
{
    const Code *code = code_containing(pc);
    const uint8_t *at = (const uint8_t *)MAX(pc - CODE_SHOWN, (uintptr_t)code->start);
    dprintf(STDERR_FILENO, "\nCode from %p:", (const void *)at);
    for (size_t i = 0; i < 2 * (size_t)CODE_SHOWN && at + i < code->start + code->size; i++)
        dprintf(STDERR_FILENO, "%s0x%02x", i % 16 ? " " : "\n", at[i]);
    dprintf(STDERR_FILENO, "\n");
}

// The parts that read the most memory come last, since any of it may be damaged.
static void print_report(int number, const siginfo_t *info, const mcontext_t *machine)
{
    uintptr_t pc = context_pc(machine);
    dprintf(STDERR_FILENO, "\nHearth " HEARTH_VERSION " crashed: SIG%s at pc %p%s", sigabbrev_np(number),
            (void *)pc, code_containing(pc) ? " in compiled code" : "");
    if (info->si_code > 0)
        dprintf(STDERR_FILENO, ", address %p", info->si_addr);
    dprintf(STDERR_FILENO, "\n\n");
    context_print(STDERR_FILENO, machine);
    if (code_containing(pc))
        print_code_around(pc);

    const Method *method = jit_current_method();
    if (method)
        dprintf(STDERR_FILENO, "\nWhile compiling %s.%s%s\n", method->holder->name->text,
                method->info->name->text, method->info->descriptor->text);

    void *frames[C_FRAME_LIMIT];
    dprintf(STDERR_FILENO, "\nC frames:\n");
    backtrace_symbols_fd(frames, backtrace(frames, C_FRAME_LIMIT), STDERR_FILENO);
}

static _Noreturn void die_by(int number)
{
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number);
}

// A fault within the report comes here again, and goes on with the report's next part.
static _Noreturn void crash(int number, const siginfo_t *info, const mcontext_t *machine)
{
    static _Atomic pid_t reporter;
    static volatile sig_atomic_t first_signal, parts_begun;
    pid_t other = 0;
    if (atomic_compare_exchange_strong(&reporter, &other, gettid())) {
        first_signal = number;
        alarm(REPORT_SECONDS); // The crash may have left a lock held that the report needs.
    } else if (other != gettid()) {
        for (;;)
            pause();
    }

    if (parts_begun < 1) {
        parts_begun = 1;
        print_report(number, info, machine);
    }
    if (parts_begun < 2 && thread_current()) {
        parts_begun = 2;
        dprintf(STDERR_FILENO, "\nJava frames:\n");
        thread_dump(STDERR_FILENO, thread_current(), JAVA_FRAME_LIMIT);
    }
    die_by(first_signal);
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    bool by_hardware = info->si_code > 0;
    if (by_hardware && number == SIGSEGV && resume_at_null_check(machine))
        return;
    if (by_hardware && number == SIGBUS && fault_guard)
        RESUMPTION_JUMP(fault_guard);
    if (by_hardware && number == SIGBUS && resume_after_access(machine))
        return;
    crash(number, info, machine);
}

void faults_install_handlers(void)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigset_t needed;
    sigemptyset(&needed);
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++) {
        sigaction(fault_signals[i], &action, NULL);
        sigaddset(&needed, fault_signals[i]);
    }
    pthread_sigmask(SIG_UNBLOCK, &needed, NULL);
}

bool fault_signal_is_reserved(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
}
