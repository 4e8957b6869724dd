// Surviving a bus error in C code that touches memory for Java, such as a mapped file that has shrunk.
#pragma once

#include "base/base.h"

// The built-in functions save less, but clang has none for AArch64.
#if defined(__x86_64__)
typedef void *Resumption[5];
#define RESUMPTION_SET(resumption) __builtin_setjmp(resumption)
#define RESUMPTION_JUMP(pointer) __builtin_longjmp(*(pointer), 1)
#else
#include <setjmp.h>
typedef jmp_buf Resumption;
#define RESUMPTION_SET(resumption) _setjmp(resumption)
#define RESUMPTION_JUMP(pointer) _longjmp(*(pointer), 1)
#endif

// Where the signal handler goes on, or NULL.
extern _Thread_local Resumption *volatile fault_guard
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

// False if `access` faulted. The jump only abandons the access itself: it crosses no Java frame and no scope.
bool fault_guard_try(void (*access)(void *context), void *context);

// The same as the body of a function that returns bool, for those that cannot afford an indirect call.
#define RETURN_WHETHER_UNFAULTED(access)           \
    Resumption resumption_;                        \
    if (RESUMPTION_SET(resumption_)) {             \
        fault_guard = NULL;                        \
        return false;                              \
    }                                              \
    fault_guard = &resumption_;                    \
    atomic_signal_fence(memory_order_seq_cst);     \
    access;                                        \
    atomic_signal_fence(memory_order_seq_cst);     \
    fault_guard = NULL;                            \
    return true
