// The editions of a class that agents have redefined.
//
// A redefinition changes nothing that exists. A class keeps its first file, and its first methods go on
// standing for it in tables, pools, method handles and JNI. Each new file is a further edition with its own
// constant pool, and each method that it changes gets a replacement, to which calls are passed on. So a
// method and a bci, or an edition and a pool index, mean the same for ever: in a frame, a backtrace, a
// compilation or half a resolution.
#pragma once

#include "runtime/class.h"

typedef struct Replacement {
    Method method;
    Method *original; // Of the first edition. It alone knows whether the method is overridden.
    const Edition *edition;
    uint64_t fingerprint; // Stands for its class's identity, its file and its place there.
    struct Replacement *older;
} Replacement;

typedef struct EditionEntry {
    const Edition *edition;
    uint32_t index; // In its pool.
} EditionEntry;

// What agents have done to a class. The first four change only while the world is stopped.
typedef struct Revisions {
    const Edition *latest;
    Method **current; // What each method of the first edition runs now, or NULL if none was replaced.
    Replacement *replacements; // All that were ever made.
    Bytes base;                // What a retransformation starts from. Empty for the latest file.

    const Edition *newest;       // Of all that were parsed. The redefiner's.
    _Atomic uint32_t redefiner;  // The id of the OS thread that is redefining it, or 0. A futex.
    VECTOR(EditionEntry) extras; // Under the space's lock; see jdk/annotation_pool.h.
} Revisions;

// Whether any class of the boot loader has revisions. The VM's shortcuts past the JDK's code must then take
// care.
extern atomic_bool jdk_is_instrumented;

// None of these reaches a safepoint.

Revisions *class_revisions(Class *class); // Makes them on first use.

static inline const Edition *class_latest(const Class *class)
{
    const Revisions *revisions = class->revisions;
    return UNLIKELY(revisions) ? revisions->latest : &class->edition;
}

// Whose pool the method's code refers to.
static inline const Edition *method_edition(const Method *method)
{
    return UNLIKELY(method->is_replacement) ? ((const Replacement *)method)->edition
                                            : &method->holder->edition;
}

static inline const ClassFile *method_file(const Method *method)
{
    return method_edition(method)->file;
}

static inline Method *method_original(const Method *method)
{
    return UNLIKELY(method->is_replacement) ? ((const Replacement *)method)->original : (Method *)method;
}

// What a call of it runs.
static inline Method *method_current(Method *method)
{
    const Class *holder = method->holder;
    return UNLIKELY(method->is_replaced)
               ? holder->revisions->current[method_original(method) - holder->methods]
               : method;
}

// How an edition of its class declares the method.
const MethodInfo *edition_method_info(const Edition *edition, const Method *method);

// Calls `visit` for the methods of all editions of all classes. The world must be stopped.
void methods_for_each(void (*visit)(Method *method));
