// Resolution of symbolic references (JVMS 5.4.3), with access checks and loader constraints.
// Results are remembered, and so are linkage errors. Nothing here initializes a class.
//
// With a NULL thread these succeed only if that takes no loading, no Java code and no
// allocation in the heap. They then reach no safepoint and record no failure.
#pragma once

#include "classfile/bytecode.h"
#include "runtime/dispatch.h"
#include "runtime/edition.h"

Class *resolve_class(Thread *thread, const Edition *from, uint32_t index);

// For the field instruction at `bci`. Checks static against instance, and writes to finals.
Field *resolve_field(Thread *thread, Method *from, uint32_t bci);

// For ldc of anything but a number: a root that holds the object for as long as `from` lives.
// A dynamic constant may be null, and is boxed if its type is primitive.
Handle resolve_constant(Thread *thread, const Edition *from, uint32_t index);

typedef enum {
    CALL_DIRECT,    // `method` runs. Also for calls of private and final methods, and in final classes.
    CALL_VIRTUAL,   // By method->vtable_index.
    CALL_INTERFACE, // By `selector`. Also for a virtual call that resolves to a method of an interface.
} CallKind;

typedef struct CallTarget {
    CallKind kind;
    Method *method;
    Selector *selector;
    Class *receiver_class; // If not NULL, a direct call checks that the receiver is one, or throws
                           // IncompatibleClassChangeError: invokeinterface of a private or final method.
    Handle appendix;       // If not NULL, an extra last argument. `method` is then a static adapter, for
                           // invokedynamic or a signature-polymorphic call.
} CallTarget;

// For the invoke instruction at `bci`.
bool resolve_call(Thread *thread, Method *from, uint32_t bci, CallTarget *target);

// The same resolution for method handles, which name a member directly. A NULL `from` skips
// access checks and constraints. `opcode` is the instruction that the handle behaves as.
// Of the signature-polymorphic methods it finds only the primitives, such as invokeBasic.
bool resolve_named_call(Thread *thread, Class *from, Class *named, const Name *name, const Name *descriptor,
                        Opcode opcode, CallTarget *target);

// For classes that are about to become dormant. The first resolves what it can of an instruction that names a
// pool entry, and returns the Class, Field or Method, or NULL. After the second, each entry wakes the class
// that it names.
void *resolve_ahead(Method *from, uint32_t bci);
void resolve_suspend(Class *class);

// Whether a pool entry was resolved ahead to a class that is still dormant, or a member of one; and undoing
// that.
bool resolve_names_dormant(const Class *class, uint32_t index);
void resolve_forget_dormant(Class *class);
