// What the JIT tells a report of its work. Without a report, each event costs one test of `observer`.
#pragma once

#include "runtime/code_heap.h"

// Any running thread may call these, with or without the JIT's lock. They reach no safepoint.
typedef struct Observer {
    bool (*wants_remarks)(const Method *root); // All of them, even of quick code.
    void (*gave_up)(const Method *root, const char *why);
    void (*installed)(const Code *code, const Unit *unit, bool is_from_cache); // Before anything can run it.
    void (*sampled)(uintptr_t *return_address);

    // The thread's innermost frame is the interpreted one that takes over.
    void (*trapped)(const Thread *thread, const Code *code, uint32_t position, TrapReason reason);

    // The newcomer overrides the method or, if that is NULL, is a further heir of the type. With no newcomer,
    // the method was redefined.
    void (*invalidated)(const Code *code, const Class *newcomer, const Class *type, const Method *method);

    void (*classes_unloading)(void);
} Observer;

extern const Observer *observer; // NULL, or set before anything is compiled.
