// The one walk over an object's reference fields. It is inlined, action and all, into each phase.
#pragma once

#include "heap/heap.h"
#include "heap/workers.h"

// Longer reference arrays are traced a slice at a time, which bounds task stacks and lets workers share them.
#define SLICE_LENGTH 512

typedef void FieldAction(Worker *worker, Ref *field);

// Narrows a walk to the fields in [low, high), other than `skipped`. A NULL `high` means no bounds.
typedef struct FieldFilter {
    Ref *low;
    Ref *high;
    Ref *skipped;
} FieldFilter;

#define ALL_FIELDS ((FieldFilter){0})

ALWAYS_INLINE void run_each_field(Worker *worker, Ref *field, size_t count, FieldFilter filter,
                                  FieldAction *action)
{
    Ref *end = field + count;
    if (filter.high) {
        field = MAX(field, filter.low);
        end = MIN(end, filter.high);
    }
    for (; field < end; field++) {
        if (!filter.skipped || field != filter.skipped)
            action(worker, field);
    }
}

ALWAYS_INLINE void object_each_field(Worker *worker, void *object, const Layout *layout, FieldFilter filter,
                                     FieldAction *action)
{
    char *base = object;
    if (layout->kind == LAYOUT_PRIMITIVE_ARRAY)
        return;
    if (layout->kind == LAYOUT_REF_ARRAY) {
        uint32_t length = *(uint32_t *)(base + ARRAY_LENGTH_OFFSET);
        run_each_field(worker, (Ref *)(base + ARRAY_ELEMENTS_OFFSET), length, filter, action);
        return;
    }
    const RefRun *runs = layout->runs;
    for (uint32_t i = 0, count = layout->run_count; i < count; i++)
        run_each_field(worker, (Ref *)(base + runs[i].offset), runs[i].count, filter, action);
    if (UNLIKELY(layout->kind == LAYOUT_MIRROR)) {
        uint32_t count = *(uint32_t *)(base + MIRROR_REF_COUNT_OFFSET);
        run_each_field(worker, (Ref *)(base + layout->size), count, filter, action);
    }
}

static inline bool needs_slicing(Ref object, const Layout *layout)
{
    return layout->kind == LAYOUT_REF_ARRAY && array_length(object) > SLICE_LENGTH;
}

// Slices are the odd tasks:  | array: 32 | first slice: 31 | 1 |
// One stands for the largest aligned power-of-two run of slices that begins at its first.
static inline Task slice_task(Ref array, uint32_t first_slice)
{
    return (Task)array << 32 | first_slice << 1 | 1;
}

static inline bool task_is_slice(Task task)
{
    return task & 1;
}

// Walks the task's first slice, and leaves the rest as tasks of halving size: the oldest, which is
// the first to be given away, is the largest.
ALWAYS_INLINE void slice_each_field(Worker *worker, Task task, FieldAction *action)
{
    Ref array = (Ref)(task >> 32);
    uint32_t slice = (uint32_t)task >> 1;
    size_t length = (size_t)array_length(array);
    uint32_t span = slice ? slice & -slice : 1U << log2_ceiling((length + SLICE_LENGTH - 1) / SLICE_LENGTH);
    for (span /= 2; span; span /= 2) {
        if ((size_t)(slice + span) * SLICE_LENGTH < length)
            worker_push(worker, slice_task(array, slice + span));
    }
    size_t first = (size_t)slice * SLICE_LENGTH;
    run_each_field(worker, ELEMENTS(Ref, array) + first, MIN(length - first, SLICE_LENGTH), ALL_FIELDS,
                   action);
}
