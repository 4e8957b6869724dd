// What the JIT keeps of a method from run to run: its history and a few versions of its code.
//
// Nothing is loaded or initialized for a saved unit's sake, so it can be installed only when the program has
// come as far as it had when the unit was compiled. That is why there are several: an early one with few
// needs, and later ones that know more. The best that can be bound runs, and the better ones wait.
#pragma once

#include "base/digest.h"
#include "code/unit.h"
#include "runtime/runtime.h"

#include <stdio.h>

typedef struct Version Version;

// Turns saving on, and the use of hooks.cache_find. `when_due` is called from time to time in a long run,
// by a thread in a safe region. It is NULL if nothing will be written.
void saved_init(void (*when_due)(Thread *thread));
bool saved_is_on(void);

// ---- For the rest of the JIT. The caller is running, and does not hold the lock. ----

typedef struct SavedCode {
    bool is_installed;
    bool is_waiting;      // A version that is better than what is now installed,
    bool is_full_waiting; // and of the full effort.
} SavedCode;

// Installs the best version that is better than the code for this entry, and can be bound. No safepoint.
SavedCode saved_install(Thread *thread, Method *method, uint32_t entry_bci);

bool saved_is_from_cache(const Version *version); // It may be NULL.

// Makes the method's history count, and has it saved if this run adds to it. Reaches no safepoint.
void saved_consult(Method *method);

// Keeps a unit that is about to be installed, and makes `unit` the kept copy; or returns NULL. No safepoint.
Version *saved_add(Method *method, Unit *unit);

void saved_keep_time(Thread *thread);  // From the sampler, in a safe region.
void saved_reconsider(Method *method); // Its stale versions, after a redefinition. The world is stopped.
void saved_forget_dead_methods(void);  // The world is stopped.

// ---- For the cache ----

// A program has its own records. All programs share those that concern the JDK alone.
typedef enum { SHELF_PROGRAM, SHELF_JDK, SHELF_COUNT } Shelf;

// The bytes of code that the shelf has not been given yet.
size_t saved_news(Shelf shelf);

typedef void RecordSink(void *context, Digest key, Bytes record);

// Gives `add` each record that has changed. The thread is in a safe region, also while `add` runs.
void saved_write(Thread *thread, Shelf shelf, RecordSink *add, void *context);

void saved_print_stats(FILE *out);
