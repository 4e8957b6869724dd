// Signals from outside. Their handler only counts them; a dispatcher thread does the rest. It stays a
// bare OS thread until the first signal comes, so that most programs never pay for its Java side.
#include "base/options.h"
#include "jdk/attach.h"
#include "jdk/entry.h"
#include "jdk/fault.h"
#include "jdk/java_thread.h"
#include "jdk/jvmti/agents.h"
#include "jdk/thread_dump.h"
#include "runtime/invoke.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

// How jdk.internal.misc.Signal spells handlers, besides SIG_DFL and SIG_IGN.
#define HANDLER_IN_JAVA ((void *)2)
#define HANDLER_REFUSED ((void *)-1)

#define DISPATCHER_STACK_SIZE (1 * MB)

static _Atomic uint32_t pending[NSIG];
static sem_t arrivals;

static void on_signal(int number)
{
    int saved = errno;
    pending[number]++;
    sem_post(&arrivals);
    errno = saved;
}

// Unlike SIG_IGN, a handler is not inherited by the programs that this one runs.
static void ignore_signal(UNUSED int number)
{
}

// Returns the handler that it replaces.
static void *install(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART}, replaced;
    return sigaction(number, &action, &replaced) == 0 ? (void *)replaced.sa_handler : HANDLER_REFUSED;
}

static int await_signal(void)
{
    for (;;) {
        for (int number = 1; number < NSIG; number++) {
            if (pending[number]) {
                pending[number]--;
                return number;
            }
        }
        sem_wait(&arrivals);
    }
}

static void dispatch_to_java(Thread *thread, int number)
{
    if (thread->abi.object ||
        java_thread_adopt(thread, "Signal Dispatcher", java_thread_system_group(), true))
        INVOKE_KNOWN(thread, METHOD_Signal_dispatch, {.i = number});
    Ref failure = exception_take(thread);
    if (failure) {
        AUTO_FREE char *name = class_external_name(object_class(failure));
        fprintf(stderr, "Hearth warning: %s while dispatching signal %d to its handler\n", name, number);
    }
}

static void answer_quit(Thread *thread)
{
    if (attach_answer_signal())
        return;
    threads_dump(thread, STDOUT_FILENO);
    agents_request_dump(thread);
}

static void *run_dispatcher(UNUSED void *argument)
{
    sigset_t none; // The process may have inherited blocked signals, and one thread must take them.
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);

    attach_remove_stale_socket();
    int number = await_signal();
    pthread_setname_np(pthread_self(), "Signal Dispatch");
    for (Thread *thread = thread_attach();;) {
        if (number == SIGQUIT)
            answer_quit(thread);
        else
            dispatch_to_java(thread, number);
        thread_enter_safe(thread);
        number = await_signal();
        thread_leave_safe(thread);
    }
    return NULL;
}

static void start_dispatcher(void)
{
    sem_init(&arrivals, 0, 0);
    pthread_attr_t attributes;
    pthread_t id;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, DISPATCHER_STACK_SIZE);
    if (pthread_create(&id, &attributes, run_dispatcher, NULL) != 0)
        exit_with_error("Error: cannot start the VM's thread \"Signal Dispatcher\"");
    pthread_attr_destroy(&attributes);
    if (!options.reduce_signals)
        install(SIGQUIT, on_signal);
}

void signals_init(void)
{
    faults_install_handlers();
    install(SIGPIPE, ignore_signal);
    install(SIGXFSZ, ignore_signal);
}

static bool asks_for_shutdown(int number)
{
    return number == SIGHUP || number == SIGINT || number == SIGTERM;
}

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

// The library registers the shutdown signals during boot, which starts the dispatcher.
JNIEXPORT void *JVM_RegisterSignal(jint number, void *handler)
{
    if (fault_signal_is_reserved(number) || number == SIGQUIT ||
        (asks_for_shutdown(number) && options.reduce_signals))
        return HANDLER_REFUSED;
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_dispatcher);
    if (asks_for_shutdown(number) && is_ignored(number)) // As under nohup.
        return (void *)SIG_IGN;

    void *replaced = install(number, handler == HANDLER_IN_JAVA ? on_signal : (void (*)(int))handler);
    return replaced == (void *)on_signal ? HANDLER_IN_JAVA : replaced;
}

JNIEXPORT jboolean JVM_RaiseSignal(jint number)
{
    bool refused = options.reduce_signals ? asks_for_shutdown(number) || number == SIGQUIT
                                          : asks_for_shutdown(number) && is_ignored(number);
    return !refused && raise(number) == 0;
}

JNIEXPORT jint JVM_FindSignal(const char *name)
{
    if (strcmp(name, "IO") == 0) // libc knows it only as POLL.
        return SIGIO;
    for (int number = 1; number < NSIG; number++)
        if (sigabbrev_np(number) && strcmp(name, sigabbrev_np(number)) == 0)
            return number;
    return -1;
}
