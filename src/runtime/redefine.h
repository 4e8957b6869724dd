// Changing classes for agents: before they are defined, and afterwards. runtime/edition.h has the result.
#pragma once

#include "runtime/edition.h"

// What agents have made of a class file. Both parts are in malloc's memory, or empty.
typedef struct Transformed {
    Bytes bytes; // Empty if they left it as it was.
    Bytes base;  // What the first agent that can retransform was given, if one of those changed it.
} Transformed;

void transformed_free(Transformed *transformed);

// For a class that was made from other bytes than its loader gave, and is not published yet. No safepoint.
void class_note_transformed(Class *class, Bytes untransformed, Bytes base);

static inline bool class_is_modifiable(const Class *class)
{
    return class->file && !class->is_hidden;
}

// ---- Redefining: claim, parse, check with classfile/compare.h, verify, commit, release ----

typedef struct Redefinition {
    Class *class;
    Bytes base;             // As in Transformed.
    const Edition *edition; // The new one, once it is parsed.
    bool has_claim;
} Redefinition;

// Waits until no other thread is redefining any of the classes. A transformer may itself redefine them.
void redefinitions_claim(Thread *thread, Redefinition *list, size_t count);
void redefinitions_release(Redefinition *list, size_t count);

// What a retransformation starts from. It lasts as long as the class.
Bytes class_base_bytes(const Class *class);

// Copies the bytes and the base, and sets the edition.
bool redefinition_parse(Thread *thread, Redefinition *redefinition, Bytes bytes, Bytes base);

// Stops the world, and makes all the editions their classes' latest at once. Never throws.
void redefinitions_commit(Thread *thread, const Redefinition *list, size_t count);
