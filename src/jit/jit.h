// The execution engine as the rest of the VM starts and reports on it.
#pragma once

#include "runtime/runtime.h"

#include <stdio.h>

// Makes the code heap and sets the hooks of the interpreter and the JIT. Called before the first
// class loads. Compiler threads start when there is first work for them.
void jit_init(void);

// Earlier runs of this program have saved most of the code that it needs.
void jit_expect_warm_run(void);

// This run makes a package. It must find and compile what the cache would gather over several.
void jit_expect_no_other_run(void);

// At the end of that run, compiles what has shown itself worth it since. The thread is in a safe region.
void jit_complete_code(Thread *thread);

// For --stress=compile. The thread is in a safe region.
void jit_compile_everything(Thread *thread);

// The lines of --stats about compilation and deoptimization.
void jit_print_stats(FILE *out);

// The method that the calling thread is compiling, or NULL. Safe in a signal handler.
const Method *jit_current_method(void);

typedef struct SkippedAccess {
    const uint8_t *next;
    int loaded_register; // The general register that it would have loaded, or -1.
} SkippedAccess;

// Decodes an instruction of compiled code that accesses memory. Safe in a signal handler.
SkippedAccess jit_skip_access(const uint8_t *at);

// Compiled code or a leaf routine has met a bus error, and goes on. The calling thread throws at its next
// poll. Safe in a signal handler.
void jit_defer_memory_fault(void);
