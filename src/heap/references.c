// A trace lists the Reference objects that it meets instead of following their referents. When it
// ends, they are settled in order of strength, as java.lang.ref specifies. The lists are the workers'
// own, so `discovered` only ever links the pending list, and is traced like any other field.
#include "heap/references.h"

ReferenceFields heap_reference_fields;
int64_t heap_soft_expiry = INT64_MIN;

static Ref pending_list;

bool heap_has_pending_references(void)
{
    return __atomic_load_n(&pending_list, __ATOMIC_ACQUIRE) != 0;
}

Ref heap_take_pending_references(void)
{
    return __atomic_exchange_n(&pending_list, 0, __ATOMIC_ACQ_REL);
}

void references_visit_strong_roots(const HeapRoots *roots, RefVisitor *visitor)
{
    visit_root(visitor, &pending_list);
    roots->visit_strong(visitor);
}

static bool has_expired(Ref soft_reference)
{
    return FIELD(int64_t, soft_reference, heap_reference_fields.timestamp) < heap_soft_expiry;
}

Ref *references_discover(Worker *worker, Ref reference, bool clear_soft)
{
    Strength strength = object_layout(reference)->strength;
    if (!*referent_field(reference) || (strength == STRENGTH_SOFT && !clear_soft && !has_expired(reference)))
        return NULL;
    // A final reference that has been found once holds its referent for the finalizer.
    if (strength == STRENGTH_FINAL && FIELD(Ref, reference, heap_reference_fields.next))
        return NULL;
    VECTOR_PUSH(NULL, worker->discovered[strength], reference);
    return referent_field(reference);
}

// Returns whether the referent was dead.
static bool settle_reference(const Tracer *tracer, Ref reference, Strength strength)
{
    Ref referent = tracer->survivor(*referent_field(reference));
    if (referent || strength != STRENGTH_FINAL)
        ref_store(referent_field(reference), referent);
    if (referent)
        return false;
    object_store_ref(reference, heap_reference_fields.discovered, pending_list);
    pending_list = reference;
    return true;
}

// Returns how many references joined the front of the pending list.
static size_t settle_all(const Tracer *tracer, Strength strength)
{
    size_t count = 0;
    for (Worker *worker = workers; worker < workers + MAX_WORKERS; worker++) {
        VECTOR_EACH (reference, worker->discovered[strength])
            count += settle_reference(tracer, *reference, strength);
        worker->discovered[strength].count = 0;
    }
    return count;
}

// Returns whether any object was revived for its finalizer.
static bool revive_finalizable(Tracer *tracer)
{
    size_t count = settle_all(tracer, STRENGTH_FINAL);
    Ref reference = pending_list;
    for (size_t i = 0; i < count; i++) {
        Ref referent = *referent_field(reference);
        visit_root(&tracer->strong, &referent);
        ref_store(referent_field(reference), referent);
        object_store_ref(reference, heap_reference_fields.next, reference);
        reference = FIELD(Ref, reference, heap_reference_fields.discovered);
    }
    return count != 0;
}

typedef struct WeakVisitor {
    RefVisitor visitor;
    const Tracer *tracer;
} WeakVisitor;

static void update_weak_roots(RefVisitor *visitor, Ref *roots, size_t count)
{
    const Tracer *tracer = ((WeakVisitor *)visitor)->tracer;
    for (size_t i = 0; i < count; i++) {
        if (roots[i])
            roots[i] = tracer->survivor(roots[i]);
    }
}

void references_trace(Tracer *tracer, const HeapRoots *roots)
{
    references_visit_strong_roots(roots, &tracer->strong);
    do {
        workers_complete(tracer->step);
        settle_all(tracer, STRENGTH_SOFT);
        settle_all(tracer, STRENGTH_WEAK);
    } while (revive_finalizable(tracer));
    settle_all(tracer, STRENGTH_PHANTOM);
    roots->visit_weak(&(WeakVisitor){{update_weak_roots}, tracer}.visitor);
}
