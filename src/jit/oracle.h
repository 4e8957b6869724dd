// The VM's side of compiler/query.h.
#pragma once

#include "base/arena.h"
#include "code/unit.h"
#include "runtime/runtime.h"

typedef struct Oracle Oracle;

// For one compilation of `root`, by a thread that is in a safe region while the compiler runs: the
// oracle leaves it for each query. It makes handles in the caller's scope, which keep every
// symbol loaded. The thread is running when it calls this function and the next.
// If it `withholds`, the compiler learns none of the program's data; see jit/privacy.h.
Oracle *oracle_new(Thread *thread, Arena *arena, Method *root, bool withholds);

// For each symbol, the class if it was a CHOICE, or else NULL. In the compilation's arena.
void **oracle_choices(const Oracle *oracle);
