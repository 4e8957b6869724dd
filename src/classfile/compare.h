// Comparing two files of one class by what they say, wherever their constant pools keep it.
#pragma once

#include "classfile/classfile.h"

// What keeps one file from taking the place of another in a running program.
typedef enum {
    MISMATCH_NONE,
    MISMATCH_NAME,
    MISMATCH_HIERARCHY,
    MISMATCH_CLASS_ATTRIBUTE, // The nest, the components of a record or the permitted subclasses.
    MISMATCH_CLASS_MODIFIERS,
    MISMATCH_FIELDS,
    MISMATCH_METHOD_MODIFIERS,
    MISMATCH_METHOD_ADDED,
    MISMATCH_METHOD_DELETED,
} Mismatch;

// The first in the order above, which is HotSpot's. Methods may change their order, and become native or stop
// being so. If the flag says so, private ones that are static or final may come and go.
Mismatch classfile_mismatch(const ClassFile *old, const ClassFile *new, bool may_add_and_delete);

// The method of that name and descriptor, or NULL. It is looked for first at `likely_index`.
const MethodInfo *classfile_find_method(const ClassFile *file, const MethodInfo *like, uint32_t likely_index);

typedef struct FilePair {
    const ClassFile *old, *new;
} FilePair;

// These may answer no for things that are equal, if those are dynamic constants nested deeply.
bool constants_are_equal(FilePair files, uint32_t old_index, uint32_t new_index);

// Whether two methods do the same, with each instruction in the same place.
bool code_is_equal(FilePair files, const MethodInfo *old, const MethodInfo *new);

// Whether two methods of equal code also have the same source file, lines and names of locals.
bool source_is_equal(FilePair files, const MethodInfo *old, const MethodInfo *new);
