// Surviving a bus error in C code that touches memory for Java, such as a mapped file that has shrunk.
#pragma once

#include "base/base.h"

// Where the signal handler goes on, by __builtin_longjmp, or NULL.
extern _Thread_local void **volatile fault_guard
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

// False if `access` faulted. The jump only abandons the access itself: it crosses no Java frame and no scope.
bool fault_guard_try(void (*access)(void *context), void *context);

// The same as the body of a function that returns bool, for those that cannot afford an indirect call.
#define RETURN_WHETHER_UNFAULTED(access)           \
    void *resumption_[5];                          \
    if (__builtin_setjmp(resumption_)) {           \
        fault_guard = NULL;                        \
        return false;                              \
    }                                              \
    fault_guard = resumption_;                     \
    atomic_signal_fence(memory_order_seq_cst);     \
    access;                                        \
    atomic_signal_fence(memory_order_seq_cst);     \
    fault_guard = NULL;                            \
    return true
