// Installed machine code.
#pragma once

#include "code/unit.h"
#include "runtime/runtime.h"

typedef struct Code Code;

// The code that contains `address`, or NULL. Safe in a signal handler.
Code *code_containing(uintptr_t address);

// If `pc` is a memory access that stands for a null check, returns where the thread is to
// continue as if the instruction at pc + 1 had called it. Else 0. Safe in a signal handler.
uintptr_t code_null_check_handler(uintptr_t pc);

// The objects that code refers to. Code that loses one is discarded.
void code_visit_weak_roots(RefVisitor *visitor);
