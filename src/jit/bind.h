// Binding: asking a unit's questions again, of this VM. It finds what the symbols stand for, and proves that
// the compiler would have been told the same here. Fresh units are bound just as cached ones are.
#pragma once

#include "jit/answers.h"
#include "runtime/identity.h"

// The class with which a class, a method or a selector is unloaded.
const Class *symbol_owner(SymbolKind kind, const void *thing);

// Equal for two things, even of different runs, only if their descriptions are.
uint64_t symbol_fingerprint(SymbolKind kind, const void *thing);

// Why a unit could not be bound.
typedef struct Obstacle {
    Question question : 8;
    bool is_final;    // The answer differs. Otherwise there is none yet.
    bool can_be_seen; // What follows outlives the unit's method, so the question can be asked alone.
    union {
        ClassKey choice;
        struct {
            void *subject;
            Argument argument;
        };
    };
} Obstacle;

// `bound` has an entry for each symbol: NULL, or the class for a CHOICE. On success each is a Class, a
// Method, a Selector, or a Handle in the caller's scope. Does nothing that a program could notice, and
// reaches no safepoint.
bool bind_unit(Thread *thread, const Unit *unit, Method *root, void **bound, Obstacle *obstacle);

// Whether the question that can be seen still has no answer. Reaches no safepoint.
bool obstacle_remains(const Obstacle *obstacle, const Method *root);
