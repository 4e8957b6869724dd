// Loader constraints (JVMS 5.3.4): sets of loaders that must agree on what a name means.
#pragma once

#include "runtime/class.h"

// Constrains both loaders for each class in a field or method descriptor. Returns the name of
// one on which they already disagree, or NULL. No safepoint.
//
// If it `is_early`, the program may never come to need the constraints, and must not be refused a class for
// their sake. Then a class on which they might yet disagree is returned too.
const Name *constraints_add(const Name *descriptor, Loader *first, Loader *second, bool is_early);

// The loader is about to record `class`. Returns the other class that its constraints demand,
// or NULL if all is well. The caller holds loading_lock.
Class *constraint_settle(Loader *loader, Class *class);

// The world is stopped. Called for every loader, dead or alive, before any space is freed.
void constraints_purge(Loader *loader);

// Two classes whose loaders disagree, as messages show them.
typedef struct Disagreement {
    struct {
        char *name, *loader, *place;
    } first, second;
    char *type;
} Disagreement;

Disagreement disagreement_describe(const Name *type, const Class *first, const Class *second);
void disagreement_free(Disagreement *disagreement);
