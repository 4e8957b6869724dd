// The life of a VM thread, and its memory.
//
//   the C stack, growing down     | guard | STACK_RESERVE | stack_size, for Java |
//   one mapping, touched lazily   | signal stack | JNI locals | handles | slots | FRAME_RESERVE |
#include "runtime/thread.h"

#include "base/errand.h"
#include "base/options.h"
#include "base/os.h"
#include "runtime/bias.h"
#include "runtime/collect.h"
#include "runtime/frame.h"
#include "runtime/hooks.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEFAULT_STACK_SIZE (1 * MB)
#define MIN_STACK_SIZE (64 * KB)
#define MAX_STACK_SIZE (1024 * GB)
#define ATTACHED_STACK_LIMIT (64 * MB) // The first thread of a process may report an unlimited stack.
#define STACK_RESERVE (192 * KB)       // For the VM, native code and one compiled frame.
#define STACK_OVERHEAD (32 * KB)       // What libc takes from the top of a new stack.
#define SIGNAL_STACK_SIZE (128 * KB)
#define JNI_LOCALS_SIZE (16 * MB)
#define SPARE_HANDLES_SIZE (4 * MB)
#define LAUNCH_THREAD_COUNT 3

// The references that JNI stubs push unchecked take at most this share of their frames.
#define STACK_PER_ARGUMENT_BYTE 8

// The initial-exec model makes this one load, and safe in a signal handler.
static _Thread_local Thread *current __attribute__((tls_model("initial-exec")));

static Thread *unused_threads; // Under the world's lock.

Thread *thread_current(void)
{
    return current;
}

static HandleStack carve_handles(char **memory, size_t size)
{
    Ref *base = (Ref *)*memory;
    *memory += size;
    return (HandleStack){base, base, (Ref *)*memory};
}

static Thread *take_unused_thread(void)
{
    Thread *thread = unused_threads;
    if (!thread)
        return must_allocate(sizeof *thread);
    unused_threads = thread->next;
    return thread;
}

Thread *thread_create(Thread *creator, size_t stack_size)
{
    stack_size = stack_size ? stack_size : options.stack_size ? options.stack_size : DEFAULT_STACK_SIZE;
    stack_size = align_up(MIN(MAX(stack_size, MIN_STACK_SIZE), MAX_STACK_SIZE), (size_t)getpagesize());
    size_t handles_size = stack_size + SPARE_HANDLES_SIZE;
    size_t slots_size = 2 * stack_size + FRAME_RESERVE;
    size_t locals_size = JNI_LOCALS_SIZE + align_up(stack_size / STACK_PER_ARGUMENT_BYTE, 4 * KB);
    size_t size = SIGNAL_STACK_SIZE + locals_size + handles_size + slots_size;
    char *memory = os_reserve(size);
    if (!memory)
        return NULL;
    madvise(memory, size, MADV_NOHUGEPAGE); // Most threads touch a few pages of it.

    world_lock(creator);
    Thread *thread = take_unused_thread();
    *thread = (Thread){
        .is_safe = true,
        .stack_size = stack_size,
        .memory = memory,
        .memory_size = size,
    };
    memory += SIGNAL_STACK_SIZE;
    thread->jni_locals = carve_handles(&memory, locals_size);
    thread->jni_locals.limit = thread->jni_locals.base + JNI_LOCALS_SIZE / sizeof(Ref);
    thread->handles = carve_handles(&memory, handles_size);
    frames_init(thread, memory, slots_size);
    bias_begin_thread(thread);
    world_add_thread(thread);
    world_unlock();
    return thread;
}

static void dispose(Thread *caller, Thread *thread)
{
    void *memory = thread->memory;
    size_t size = thread->memory_size;
    world_lock(caller);
    world_remove_thread(thread);
    thread->next = unused_threads;
    unused_threads = thread;
    world_unlock();
    os_release(memory, size);
}

// Binds a created thread to the calling OS thread, and lets it run.
static void begin(Thread *thread, uintptr_t stack_overflow)
{
    current = thread;
    thread->stack_overflow = stack_overflow;
    atomic_store_explicit(&thread->abi.stack_limit, stack_overflow, memory_order_relaxed);
    sigaltstack(&(stack_t){.ss_sp = thread->memory, .ss_size = SIGNAL_STACK_SIZE}, NULL);
    thread_leave_safe(thread);
    pthread_getcpuclockid(pthread_self(), &thread->cpu_clock);
}

Thread *thread_attach(void)
{
    pthread_attr_t attributes;
    void *bottom;
    size_t size, guard_size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        exit_with_error("Error: cannot find the stack of a thread that attaches to the VM");
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_getguardsize(&attributes, &guard_size);
    pthread_attr_destroy(&attributes);

    size_t usable = MIN(size - MIN(STACK_RESERVE, size / 2), MAX(options.stack_size, ATTACHED_STACK_LIMIT));
    Thread *thread = thread_create(NULL, usable);
    if (!thread)
        exit_with_error("Error: there is not enough native memory to attach a thread to the VM");

    // The JDK's launcher makes the main thread without a guard. The kernel guards a process's first one.
    if (!guard_size && gettid() != getpid() && mprotect(bottom, (size_t)getpagesize(), PROT_NONE) == 0)
        thread->stack_guard = bottom;
    begin(thread, (uintptr_t)bottom + size - usable);
    return thread;
}

void thread_detach(Thread *thread)
{
    collector_retire_buffer(thread);
    bias_end_thread(thread);
    if (thread->stack_guard)
        mprotect(thread->stack_guard, (size_t)getpagesize(), PROT_READ | PROT_WRITE);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    current = NULL;
    dispose(thread, thread);
}

static void *thread_main(void *argument)
{
    Thread *thread = argument;
    if (thread->name)
        pthread_setname_np(pthread_self(), thread->name);
    begin(thread, (uintptr_t)__builtin_frame_address(0) - thread->stack_size);
    thread->run(thread);
    thread_detach(thread);
    return NULL;
}

static bool create_os_thread(Thread *created)
{
    pthread_attr_t attributes;
    pthread_t id;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_RESERVE + created->stack_size + STACK_OVERHEAD);
    bool launched = pthread_create(&id, &attributes, thread_main, created) == 0;
    pthread_attr_destroy(&attributes);
    return launched;
}

static void create_or_exit(void *created)
{
    if (!create_os_thread(created))
        exit_with_error("Error: cannot start a thread that the JDK needs");
}

// The JDK's threads for references, finalizers and cleaners only go to sleep, so a launch need not wait for
// them.
static bool leave_to_errand(Thread *created)
{
    static _Atomic int64_t left = LAUNCH_THREAD_COUNT;
    return hooks.launched && !created->name && left-- > 0 && errand_request(create_or_exit, created);
}

bool thread_launch(Thread *creator, Thread *created, void (*run)(Thread *thread))
{
    created->run = run;
    bool launched = leave_to_errand(created) || create_os_thread(created);
    if (!launched)
        dispose(creator, created);
    return launched;
}

void thread_start_internal(const char *name, void (*run)(Thread *thread))
{
    Thread *thread = thread_create(current, 8 * DEFAULT_STACK_SIZE);
    if (thread)
        thread->name = name;
    if (!thread || !thread_launch(current, thread, run))
        exit_with_error("Error: cannot start the VM's thread \"%s\"", name);
}

static void visit_range(RefVisitor *visitor, Ref *start, const Ref *end)
{
    if (start < end)
        visitor->visit(visitor, start, (size_t)(end - start));
}

void threads_visit_roots(RefVisitor *visitor)
{
    for (Thread *thread = world_first_thread(); thread; thread = thread->next) {
        visit_root(visitor, &thread->abi.object);
        visit_root(visitor, &thread->abi.current);
        visit_root(visitor, &thread->abi.scoped_values);
        visit_root(visitor, &thread->abi.exception);
        visit_root(visitor, &thread->deferred_exception);
        visit_range(visitor, thread->abi.locks, thread->abi.locks + thread->abi.lock_count);
        visit_range(visitor, thread->handles.base, thread->handles.top);
        visit_range(visitor, thread->jni_locals.base, thread->jni_locals.top);
        frames_visit_roots(thread, visitor);
    }
}
