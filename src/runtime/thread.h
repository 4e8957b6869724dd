// Threads, as far as the VM is concerned.
//
// A thread is either running or in a safe region. A running thread may touch the heap, and must
// come to a safepoint soon: it polls in loops and calls, and may stop in any allocation. In a
// safe region (native code, any blocking wait) it touches no object and no root, and the world
// can be stopped without its help.
#pragma once

#include "runtime/runtime.h"

#include <time.h>

// Roots that are released in the reverse order of their making.
typedef struct HandleStack {
    Ref *base, *top, *limit;
} HandleStack;

// How often and how long a thread was blocked on a monitor, and waiting in any way.
typedef struct Contention {
    int64_t blocked_count, waited_count;
    int64_t blocked_nanos, waited_nanos;
    int64_t since; // When its status last changed, or 0 if that was not timed.
} Contention;

// Its memory is only ever reused for another Thread, so waking one that has just ended is harmless.
struct Thread {
    ThreadAbi abi;
    const void *jni_functions; // A JNIEnv * is the address of this field.

    Frame *frame;                   // The innermost one; never NULL. See runtime/frame.h.
    struct LocalFrame *local_frame; // The innermost frame of JNI's local references, or NULL.
    uint32_t critical_depth;   // Inside a critical region of JNI it stays running, so that nothing moves.
    _Atomic uint32_t is_safe;  // Only the thread itself writes this, a futex,
    _Atomic uint32_t requests; // and only others this.
    HandleStack jni_locals;    // Local references of native code.

    Slot *slots_limit;        // Interpreted frames end below this, or the stack has overflowed.
    uintptr_t stack_overflow; // The same for the C stack: what abi.stack_limit is unless it polls.

    HandleStack handles;  // The VM's own.
    uint32_t burst_calls; // How many more calls the interpreter keeps from compiled code, to profile them.
    uint16_t count_cut;   // How far below UINT16_MAX the interpreter's counts stop now.
    uint32_t round_trips; // How many calls from the interpreter to compiled code are under way.
    uint32_t hash_seed;   // For identity hashes.
    Thread *next;         // In the list of all threads, which only changes while the world runs.
    Thread *previous;

    _Atomic uint32_t wakeups; // The futex of sleep and wait; see runtime/blocking.h.
    _Atomic uint32_t permit;  // The futex of park.
    bool is_daemon;
    struct Monitor *owned;  // The inflated monitor that it got last, or NULL. That leads to its others.
    struct Monitor *wanted; // One that it has joined, and awaits as soon as its frame is interpreted.

    struct ContinuationEntry *continuation; // The innermost one that it runs, or NULL.
    Frame *carrier_frame; // Its own innermost frame while it carries a virtual thread, or NULL.
    uint32_t upcalls;     // Calls from C into Java that have not returned.

    // What it is to throw at its next poll that can; see thread_throw_deferred.
    Ref deferred_exception;
    bool has_deferred_fault;
    _Atomic uint32_t is_suspended; // A futex. It waits at that same poll.

    // For java.lang.management. Other threads read them while the world is stopped.
    struct Monitor *awaited; // The monitor that it blocks on or waits in, or NULL.
    Contention contention;
    uint64_t taken_bytes; // Of the heap, with what is left in its buffer.
    clockid_t cpu_clock;  // 0 until it runs.

    void (*run)(Thread *thread); // NULL in an attached thread.
    const char *name;            // Of an internal thread.
    size_t stack_size;           // The part of the C stack that Java may use.
    void *stack_guard;           // A page of the C stack that the VM protected, or NULL.
    void *memory;                // One mapping for the handles, the slots and the signal stack.
    size_t memory_size;
};

Thread *thread_current(void); // NULL in a thread that is not attached.

// Makes the calling OS thread a running VM thread, with no Java object yet, and the reverse.
// It finds the extent of its stack, and calls frames_init.
Thread *thread_attach(void);
void thread_detach(Thread *thread);

// Starts a thread of the VM itself, which Java code never sees. `run` starts out running.
// The caller, if attached, is running and may reach a safepoint.
void thread_start_internal(const char *name, void (*run)(Thread *thread));

// The same in steps. A new thread is listed, and safe until it is launched, so its creator can give it
// roots. A `stack_size` of 0 is the default. Both fail, without throwing, if the OS refuses;
// a failed launch disposes of `created`.
Thread *thread_create(Thread *creator, size_t stack_size);
bool thread_launch(Thread *creator, Thread *created, void (*run)(Thread *thread));

// ---- Safepoints ----

enum { REQUEST_STOP = 1, REQUEST_FENCE = 2 };

// The slow paths of the two transitions.
void safepoint_acknowledge(Thread *thread);
void safepoint_await_resume(Thread *thread);

// Returns whether there is a request. runtime/safepoint.c says why this needs no fence.
static inline bool thread_set_safe(Thread *thread, bool is_safe)
{
    atomic_store_explicit(&thread->is_safe, is_safe, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    return atomic_load_explicit(&thread->requests, memory_order_acquire);
}

static inline bool thread_is_safe(const Thread *thread)
{
    return atomic_load_explicit(&thread->is_safe, memory_order_acquire);
}

static inline void thread_enter_safe(Thread *thread)
{
    ASSERT(!thread_is_safe(thread));
    if (UNLIKELY(thread_set_safe(thread, true)))
        safepoint_acknowledge(thread);
}

// Waits while the world is stopped.
static inline void thread_leave_safe(Thread *thread)
{
    if (UNLIKELY(thread_set_safe(thread, false)))
        safepoint_await_resume(thread);
}

static inline bool thread_must_poll(const Thread *thread)
{
    return atomic_load_explicit(&thread->abi.stack_limit, memory_order_relaxed) == STACK_LIMIT_POLL;
}

// While this holds, the thread keeps having to poll.
static inline bool thread_has_deferred(const Thread *thread)
{
    return thread->deferred_exception || thread->has_deferred_fault || thread->is_suspended;
}

// Stops here if asked to. Never throws. Returns true if the thread had to poll, but not to stop.
bool safepoint_poll(Thread *thread);

// Stops all other threads. If another thread is first, this one is stopped before it gets its turn.
// Stops nest. To stop the world for good, do not resume it; the caller may still detach.
void world_stop(Thread *thread);
void world_resume(Thread *thread);
Thread *world_first_thread(void); // While it is stopped or locked.

// Keeps the list of threads as it is, and others from stopping the world, while they all run on.
// Taking the lock may reach a safepoint. `thread` is NULL if the caller is not attached.
void world_lock(Thread *thread);
void world_unlock(void);

// These change the list, under that lock.
void world_add_thread(Thread *thread);
void world_remove_thread(Thread *thread);

// All of each thread's roots: its fields, handles, locks and frames.
void threads_visit_roots(RefVisitor *visitor);

// ---- Stack overflow ----

// Whether the C stack has reached its limit. Checked by whatever can recurse through Java.
static inline bool thread_stack_is_full(const Thread *thread)
{
    return (uintptr_t)__builtin_frame_address(0) < thread->stack_overflow;
}

// ---- Handles ----

static inline Handle handle_new(Thread *thread, Ref ref)
{
    CHECK(thread->handles.top < thread->handles.limit);
    *thread->handles.top = ref;
    return thread->handles.top++;
}

typedef struct HandleScope {
    Thread *thread;
    Ref *top;
} HandleScope;

static inline void handle_scope_end(HandleScope *scope)
{
    scope->thread->handles.top = scope->top;
}

// Releases the handles made after it when the enclosing block ends.
#define HANDLE_SCOPE(thread) \
    UNUSED __attribute__((cleanup(handle_scope_end))) HandleScope handle_scope_ = {thread, (thread)->handles.top}

// Roots with a lifetime of their own. A weak one is cleared when its object dies. Thread-safe; no safepoint.
Handle global_handle_new(Ref ref, bool weak);
void global_handle_free(Handle handle);
void global_handles_visit(RefVisitor *visitor, bool weak);
bool global_handles_contain(const void *address, bool weak); // For any address, so it searches.
