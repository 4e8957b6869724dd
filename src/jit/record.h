// What the JIT keeps about a method. One lock guards all records, all installed code and the queue.
#pragma once

#include "runtime/code_heap.h"

#include <pthread.h>

// Only running threads take it, and they reach no safepoint meanwhile. So it is free whenever the
// world is stopped.
extern pthread_mutex_t jit_lock;

// A tie from some code to a method that it calls directly, or to a method or class that it assumes to have no
// further override or heir.
typedef struct Link {
    LowPointer next;
    LowPointer previous; // The LowPointer that leads here.
    LowPointer code;
    LowPointer call; // The call's displacement, or 0.
} Link;

typedef struct MethodRecord {
    Code *code;
    Code *loops;
    struct Task *tasks[2]; // Waiting or in progress: for its entry, and for a loop.
    LowPointer callers;    // Lists of Links.
    LowPointer dependents;
    const struct Failure *_Atomic failed_guesses;
    struct SavedMethod *_Atomic saved; // NULL until the cache is asked.
    const struct History *history;     // Of earlier runs, or NULL.
    uint16_t loop_ticks;
    int8_t profile_ticks; // Left, while it is diverted.
    bool is_diverted;     // Its calls go to the interpreter although it has code.
    bool is_hot;
    bool wants_constants; // It is so hot that its full code may hold the program's data, and go unsaved.
    uint8_t failures[EFFORT_COUNT]; // Compilations that came to nothing.
} MethodRecord;

// Makes it on first use. The caller holds the lock.
MethodRecord *method_record(Method *method);
