// The first half of a full collection: finds the live objects of all areas, and the live root sets.
//
// A task is an object, in the upper half of the word, that was unmarked when someone referred to it.
// It is marked when the task runs, so that its header has had time to be prefetched.
#include "heap/collector.h"
#include "heap/fields.h"
#include "heap/marks.h"
#include "heap/references.h"

Marks marks;

static bool clearing_soft;

typedef struct MarkVisitor {
    RefVisitor visitor;
    Worker *worker;
} MarkVisitor;

ALWAYS_INLINE void push_target(Worker *worker, Ref *field)
{
    Ref object = *field;
    if (object && !is_marked(object))
        worker_push(worker, (Task)object << 32);
}

static void push_roots(UNUSED RefVisitor *visitor, Ref *roots, size_t count)
{
    run_each_field(&workers[0], roots, count, ALL_FIELDS, push_target);
}

static void push_owned_roots(RefVisitor *visitor, Ref *roots, size_t count)
{
    run_each_field(((MarkVisitor *)visitor)->worker, roots, count, ALL_FIELDS, push_target);
}

ALWAYS_INLINE void reach_root_set(Worker *worker, RootSet *set)
{
    if (set && !atomic_load_explicit(&set->reached, memory_order_relaxed) &&
        !atomic_exchange(&set->reached, true))
        root_set_visit(set, &(MarkVisitor){{push_owned_roots}, worker}.visitor);
}

// Returns the bits that were set before.
ALWAYS_INLINE uint64_t set_bits(size_t word, uint64_t bits, bool shared)
{
    if (shared)
        return __atomic_fetch_or(&marks.words[word], bits, __ATOMIC_RELAXED);
    uint64_t before = marks.words[word];
    marks.words[word] = before | bits;
    return before;
}

// Returns false if another worker was first.
ALWAYS_INLINE bool mark_units(Ref object, Ref units, bool shared)
{
    Ref last = object + units - 1;
    size_t word = object >> MARK_WORD_LOG2;
    size_t last_word = last >> MARK_WORD_LOG2;
    uint64_t from_first = -mark_bit(object);
    uint64_t up_to_last = mark_bit(last) * 2 - 1;
    if (set_bits(word, word == last_word ? from_first & up_to_last : from_first, shared) & mark_bit(object))
        return false;
    if (word == last_word)
        return true;
    while (++word < last_word)
        __atomic_store_n(&marks.words[word], UINT64_MAX, __ATOMIC_RELAXED);
    set_bits(last_word, up_to_last, shared);
    for (size_t chunk = (object >> CHUNK_UNITS_LOG2) + 1; chunk <= last >> CHUNK_UNITS_LOG2; chunk++)
        marks.entering_object[chunk] = object;
    return true;
}

ALWAYS_INLINE void mark_object(Worker *worker, Ref object, bool shared)
{
    if (is_marked(object) || !mark_units(object, object_units(object), shared))
        return;
    const Layout *layout = object_layout(object);
    reach_root_set(worker, layout->owner);
    if (UNLIKELY(layout->owner_offset))
        reach_root_set(worker, low_address(FIELD(LowPointer, object, layout->owner_offset)));

    if (UNLIKELY(layout->strength != STRENGTH_STRONG)) {
        FieldFilter filter = {.skipped = references_discover(worker, object, clearing_soft)};
        object_each_field(worker, ref_address(object), layout, filter, push_target);
    } else if (UNLIKELY(needs_slicing(object, layout))) {
        worker_push(worker, slice_task(object, 0));
    } else {
        object_each_field(worker, ref_address(object), layout, ALL_FIELDS, push_target);
    }
}

ALWAYS_INLINE void prefetch_task(Task task)
{
    __builtin_prefetch(ref_address((Ref)(task >> 32)));
}

ALWAYS_INLINE void run_task(Worker *worker, Task task, bool shared)
{
    if (UNLIKELY(task_is_slice(task)))
        slice_each_field(worker, task, push_target);
    else
        mark_object(worker, (Ref)(task >> 32), shared);
}

static bool mark_step(Worker *worker, bool shared)
{
    worker_run_tasks(worker, shared, prefetch_task, run_task);
    return worker->tasks.count != 0;
}

static Ref find_survivor(Ref object)
{
    return is_marked(object) ? object : 0;
}

void mark_live_objects(const HeapRoots *roots, bool clear_soft)
{
    if (!marks.words) {
        marks.words = areas_reserve_table(MARK_WORD_LOG2, sizeof *marks.words);
        marks.entering_object = areas_reserve_table(CHUNK_UNITS_LOG2, sizeof *marks.entering_object);
    }
    clearing_soft = clear_soft;
    Tracer tracer = {{push_roots}, mark_step, find_survivor};
    root_sets_begin_marking(&tracer.strong);
    references_trace(&tracer, roots);
    root_sets_end_marking();
}
