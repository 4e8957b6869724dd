// Threads, as far as the VM is concerned.
//
// A thread is either running or in a safe region. A running thread may touch the heap, and must
// come to a safepoint soon: it polls in loops and calls, and may stop in any allocation. In a
// safe region (native code, any blocking wait) it touches no object and no root, and the world
// can be stopped without its help.
#pragma once

#include "runtime/runtime.h"

// Roots that are released in the reverse order of their making.
typedef struct HandleStack {
    Ref *base, *top, *limit;
} HandleStack;

struct Thread {
    ThreadAbi abi;
    const void *jni_functions; // A JNIEnv * is the address of this field.

    Frame *frame;             // The innermost one; never NULL. See runtime/frame.h.
    Slot *slots_limit;        // Interpreted frames end below this, or the stack has overflowed.
    uintptr_t stack_overflow; // The same for the C stack: what abi.stack_limit is unless it polls.

    HandleStack handles;    // The VM's own.
    HandleStack jni_locals; // Local references of native code.
    uint32_t hash_seed;     // For identity hashes.
    Thread *next;           // In the list of all threads, which only changes while the world runs.
};

Thread *thread_current(void); // NULL in a thread that is not attached.

// Makes the calling OS thread a running VM thread, with no Java object yet, and the reverse.
// It finds the extent of its stack, and calls frames_init.
Thread *thread_attach(void);
void thread_detach(Thread *thread);

// Starts a thread of the VM itself, which Java code never sees. `run` starts out running.
void thread_start_internal(const char *name, void (*run)(Thread *thread));

// ---- Safepoints ----

void thread_enter_safe(Thread *thread);
void thread_leave_safe(Thread *thread); // Waits while the world is stopped.

static inline bool thread_must_poll(const Thread *thread)
{
    return atomic_load_explicit(&thread->abi.stack_limit, memory_order_relaxed) == STACK_LIMIT_POLL;
}

// Stops here if asked to. Never throws.
void safepoint_poll(Thread *thread);

// Stops all other threads. If another thread is first, this one is stopped before it gets its turn.
void world_stop(Thread *thread);
void world_resume(Thread *thread);
Thread *world_first_thread(void); // While it is stopped.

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
