// The VM's side of compiler/query.h.
#pragma once

#include "base/arena.h"
#include "code/unit.h"
#include "runtime/runtime.h"

typedef struct Oracle Oracle;

// For one compilation of `root`, by a thread that is in a safe region while the compiler runs: the
// oracle leaves it for each query. It makes handles in the caller's scope, which keep every
// symbol loaded. The thread is running when it calls this function and the next.
Oracle *oracle_new(Thread *thread, Arena *arena, Method *root);

// Asks a unit's questions again, of this VM. Returns false if an answer differs. Otherwise
// `bound` has for each symbol its Class, Method or Selector, or a Handle in the caller's scope.
// Reaches no safepoint.
bool oracle_bind(Thread *thread, const Unit *unit, Method *root, void **bound);
