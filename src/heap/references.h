// Soft, weak, final and phantom references, for both kinds of collection.
#pragma once

#include "heap/heap.h"
#include "heap/workers.h"

// How a collection traces.
typedef struct Tracer {
    RefVisitor strong;           // Keeps roots alive. What they lead to is left as tasks for worker 0.
    WorkStep *step;              // Works those tasks off.
    Ref (*survivor)(Ref object); // Where the object is now, or 0 if it has not been reached.
} Tracer;

static inline Ref *referent_field(Ref reference)
{
    return &FIELD(Ref, reference, heap_reference_fields.referent);
}

// Called once for each Reference object that a trace meets. Returns the referent field if the
// trace must not follow it, else NULL.
Ref *references_discover(Worker *worker, Ref reference, bool clear_soft);

// Traces from the strong roots, then settles the discovered references and the weak roots.
void references_trace(Tracer *tracer, const HeapRoots *roots);

// The runtime's strong roots and the pending list.
void references_visit_strong_roots(const HeapRoots *roots, RefVisitor *visitor);
