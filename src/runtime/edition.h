// The editions of a class that agents have redefined.
//
// A redefinition changes nothing that exists. A class keeps its first file, and its first methods go on
// standing for it in tables, pools, method handles and JNI. Each new file is a further edition with its own
// constant pool, and each method that it changes gets a replacement, to which calls are passed on. So a
// method and a bci, or an edition and a pool index, mean the same for ever: in a frame, a backtrace, a
// compilation or half a resolution.
#pragma once

#include "base/map.h"
#include "runtime/class.h"

typedef struct Replacement {
    Method method;
    Method *original; // It alone knows whether the method is overridden. An added method is its own.
    const Edition *edition;
    uint64_t fingerprint; // Stands for its class's identity, its file and its place there.
    uint32_t slot;
    bool is_deleted; // It only marks that, and counts as abstract.
} Replacement;

typedef struct EditionEntry {
    const Edition *edition;
    uint32_t index; // In its pool.
} EditionEntry;

// What agents have done to a class. The first group changes only while the world is stopped.
typedef struct Revisions {
    const Edition *latest;
    MethodList current;     // By slot: what an original that is replaced runs now.
    MethodList added;       // The originals whose slots follow those of the first edition.
    Map replacements;       // All that can run, each by the address of its MethodInfo or else its own.
    bool has_other_methods; // Some were added or deleted.
    Bytes base;             // What a retransformation starts from. Empty for the latest file.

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

// A slot is the index of a method in its class for reflection, and the same for all its replacements.
static inline uint32_t method_slot(const Method *method)
{
    return method->is_replacement ? ((const Replacement *)method)->slot
                                  : (uint32_t)(method - method->holder->methods);
}

uint32_t class_slot_count(const Class *class);
Method *class_method_in_slot(const Class *class, uint32_t slot); // The original.

// What a call of it runs.
static inline Method *method_current(const Method *method)
{
    return UNLIKELY(method->is_replaced) ? method->holder->revisions->current.items[method_slot(method)]
                                         : (Method *)method;
}

static inline bool method_is_deleted(const Method *method)
{
    method = method_current(method);
    return UNLIKELY(method->is_replacement) && ((const Replacement *)method)->is_deleted;
}

// As class_declared_method, for a class that has other methods than its first file.
Method *class_revised_method(const Class *class, const Name *name, const Name *descriptor);

// The newest word on a method, for reflection.
typedef struct Declaration {
    const Edition *edition;
    const MethodInfo *info;
} Declaration;

Declaration method_declaration(const Method *method);

// Calls `visit` for the methods of all editions of all classes. The world must be stopped.
void methods_for_each(void (*visit)(Method *method));
