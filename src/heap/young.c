// The young collection: copies what is reachable in eden and one survivor area, depth first, so
// that objects end up beside those they refer to.
//
// Its roots are the runtime's, every root set, and the fields of old on dirty cards. A task is the
// address of a field that refers to a condemned object. Afterwards every field of old that refers
// to a survivor is on a dirty card again.
//
// A copied object's header becomes  | FORWARDED | new Ref |.  Workers that race for an object each
// copy it, and the one whose header swap fails takes its copy back.
#include "heap/collector.h"
#include "heap/fields.h"
#include "heap/references.h"

#define FORWARDED 1 // No class id is odd.
#define HEADER_AGE_SHIFT (32 + STATUS_AGE_SHIFT)
#define HEADER_AGE_MASK ((uint64_t)STATUS_AGE_MASK << 32)
#define COPY_BUFFER_BYTES (32 * KB)
#define MAX_BUFFERED_BYTES (COPY_BUFFER_BYTES / 8) // Bounds what the end of a buffer wastes.
#define MAX_WORDWISE_BYTES 128
#define USUAL_OBJECT_BYTES 40
#define STRIPE_CARDS 1024

static Ref condemned_start;
static Ref condemned_units;
static size_t card_end; // Old ended here when the collection began.
static _Atomic size_t next_stripe;

static inline bool is_condemned(Ref object)
{
    return object - condemned_start < condemned_units;
}

static void retire_old_buffer(CopyBuffer *buffer)
{
    Ref end = buffer->end;
    if (!atomic_compare_exchange_strong(&heap.old.top, &end, buffer->top))
        old_fill_gap(buffer->top, buffer->end);
    *buffer = (CopyBuffer){0};
}

static Ref take_survivor_room(Worker *worker, Ref units)
{
    if (units_to_bytes(units) > MAX_BUFFERED_BYTES)
        return area_take(heap.to, units);
    Ref start = area_take(heap.to, bytes_to_units(COPY_BUFFER_BYTES));
    if (start)
        worker->survivor_buffer = (CopyBuffer){start + units, start + bytes_to_units(COPY_BUFFER_BYTES)};
    else
        worker->survivors_full = true;
    return start;
}

static Ref take_old_room(Worker *worker, Ref units)
{
    CopyBuffer *buffer = &worker->old_buffer;
    if (units > buffer->end - buffer->top) {
        if (units_to_bytes(units) > MAX_BUFFERED_BYTES)
            return atomic_fetch_add(&heap.old.top, units);
        old_fill_gap(buffer->top, buffer->end);
        buffer->top = atomic_fetch_add(&heap.old.top, bytes_to_units(COPY_BUFFER_BYTES));
        buffer->end = buffer->top + bytes_to_units(COPY_BUFFER_BYTES);
    }
    buffer->top += units;
    return buffer->top - units;
}

static NOINLINE Ref take_room(Worker *worker, Ref units, bool promote)
{
    Ref room = promote ? 0 : take_survivor_room(worker, units);
    return room ? room : take_old_room(worker, units);
}

static NOINLINE void return_room(Worker *worker, Ref room, Ref units)
{
    bool old = room < heap.young_start;
    CopyBuffer *buffer = old ? &worker->old_buffer : &worker->survivor_buffer;
    if (buffer->top == room + units)
        buffer->top = room;
    else if (old)
        old_fill_gap(room, room + units);
}

// Most of a collection is spent waiting for headers, so each is asked for as early as can be.
ALWAYS_INLINE void push_field(Worker *worker, Ref *field)
{
    if (is_condemned(*field)) {
        __builtin_prefetch(ref_address(*field), 1);
        worker_push(worker, (uintptr_t)field);
    }
}

// Handles Reference objects too, and pays for it.
static NOINLINE void push_fields_within(Worker *worker, Ref object, Ref *low, Ref *high)
{
    const Layout *layout = object_layout(object);
    FieldFilter filter = {low, high, NULL};
    if (layout->strength != STRENGTH_STRONG) {
        Ref *referent = referent_field(object);
        if (referent >= low && referent < high && is_condemned(*referent))
            filter.skipped = references_discover(worker, object, false);
    }
    object_each_field(worker, ref_address(object), layout, filter, push_field);
}

// Copies all but the header. Most objects are a few words, for which a call costs more than the copy.
ALWAYS_INLINE void copy_body(char *to, const char *from, size_t size)
{
    if (UNLIKELY(size > MAX_WORDWISE_BYTES)) {
        memcpy(to + OBJECT_HEADER_SIZE, from + OBJECT_HEADER_SIZE, size - OBJECT_HEADER_SIZE);
    } else if (size > 16) {
        for (size_t at = OBJECT_HEADER_SIZE; at + 16 < size; at += 16) {
            memcpy(to + at, from + at, 16);
            __asm__(""); // Keeps the compiler from turning the loop back into a call.
        }
        memcpy(to + size - 16, from + size - 16, 16);
    } else {
        memcpy(to + size - 8, from + size - 8, 8);
    }
}

// Returns where a condemned object lives from now on, and copies it there if no one has.
ALWAYS_INLINE Ref evacuate(Worker *worker, Ref object, bool shared)
{
    uint64_t *from = ref_address(object);
    uint64_t header = __atomic_load_n(from, __ATOMIC_RELAXED);
    if (header & FORWARDED)
        return (Ref)(header >> 32);

    const Layout *layout = low_address((LowPointer)header);
    size_t size = object_size_with_layout(object, layout);
    Ref units = bytes_to_units(size);
    bool promote =
        (header & HEADER_AGE_MASK) >> HEADER_AGE_SHIFT >= heap.promotion_age || worker->survivors_full;
    CopyBuffer *buffer = promote ? &worker->old_buffer : &worker->survivor_buffer;
    Ref copy = buffer->top;
    if (LIKELY(units <= buffer->end - copy))
        buffer->top = copy + units;
    else
        copy = take_room(worker, units, promote);

    uint64_t *to = ref_address(copy);
    copy_body((char *)to, (const char *)from, size);
    *to = header + ((uint64_t)!promote << HEADER_AGE_SHIFT);

    // Only the winner reads its copy during the collection, so the swap needs no ordering.
    uint64_t forwarding = (uint64_t)copy << 32 | FORWARDED;
    if (!shared) {
        *from = forwarding;
    } else if (!__atomic_compare_exchange_n(from, &header, forwarding, false, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED)) {
        return_room(worker, copy, units);
        return (Ref)(header >> 32);
    }

    if (copy < heap.young_start)
        old_record_object(copy, units);
    if (UNLIKELY(layout->strength != STRENGTH_STRONG))
        push_fields_within(worker, copy, (Ref *)to, ref_address(copy + units));
    else if (UNLIKELY(needs_slicing(copy, layout)))
        worker_push(worker, slice_task(copy, 0));
    else
        object_each_field(worker, to, layout, ALL_FIELDS, push_field);
    return copy;
}

static void scan_cards(Worker *worker, size_t first_card, size_t end_card)
{
    Ref start = (Ref)(first_card << CARD_UNITS_LOG2);
    Ref end = (Ref)(end_card << CARD_UNITS_LOG2);
    for (Ref object = heap.covering_objects[first_card]; object < end; object += object_units(object))
        push_fields_within(worker, object, ref_address(start), ref_address(end));
}

// Cleans the dirty cards of the next stripe and makes tasks of their fields. Returns false if none is left.
static bool claim_stripe(Worker *worker)
{
    uint8_t *cards = (uint8_t *)LOW_CARDS_START;
    size_t card = atomic_fetch_add(&next_stripe, STRIPE_CARDS);
    if (card >= card_end)
        return false;
    size_t end = MIN(card + STRIPE_CARDS, card_end);
    for (uint8_t *dirty; (dirty = memchr(cards + card, CARD_DIRTY, end - card));) {
        for (card = (size_t)(dirty - cards); card < end && cards[card] == CARD_DIRTY; card++)
            cards[card] = CARD_CLEAN;
        scan_cards(worker, (size_t)(dirty - cards), card);
    }
    return true;
}

ALWAYS_INLINE void prefetch_task(Task task)
{
    if (UNLIKELY(task_is_slice(task)))
        return;
    const char *object = ref_address(*(Ref *)task);
    __builtin_prefetch(object, 1);
    __builtin_prefetch(object + USUAL_OBJECT_BYTES, 1);
}

ALWAYS_INLINE void run_task(Worker *worker, Task task, bool shared)
{
    if (UNLIKELY(task_is_slice(task))) {
        slice_each_field(worker, task, push_field);
        return;
    }
    Ref *field = (Ref *)task;
    Ref copy = evacuate(worker, *field, shared);
    *field = copy;
    if (copy >= heap.young_start && ref_from_address(field) < heap.young_start)
        *card_of(field) = CARD_DIRTY;
}

static bool copy_step(Worker *worker, bool shared)
{
    if (!worker->tasks.count)
        return claim_stripe(worker);
    if (shared)
        worker_run_tasks(worker, true, prefetch_task, run_task);
    else
        worker_run_tasks(worker, false, prefetch_task, run_task);
    return true;
}

static void evacuate_roots(UNUSED RefVisitor *visitor, Ref *roots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (is_condemned(roots[i]))
            roots[i] = evacuate(&workers[0], roots[i], false);
    }
}

static Ref find_survivor(Ref object)
{
    if (!is_condemned(object))
        return object;
    const ObjectHeader *header = object_header(object);
    return header->class_id == FORWARDED ? header->status : 0;
}

void young_collect(const HeapRoots *roots)
{
    condemned_start = MIN(heap.eden.start, heap.from->start);
    condemned_units = MAX(heap.eden.end, heap.from->end) - condemned_start;

    // Promotion starts on a card of its own, which no scan will clean.
    Ref old_end = (Ref)align_up(heap.old.top, CARD_UNITS);
    old_fill_gap(heap.old.top, old_end);
    heap.old.top = old_end;
    next_stripe = heap.old.start >> CARD_UNITS_LOG2;
    card_end = old_end >> CARD_UNITS_LOG2;

    Tracer tracer = {{evacuate_roots}, copy_step, find_survivor};
    root_sets_visit(&tracer.strong);
    references_trace(&tracer, roots);

    // A copy that was taken back may have left its bytes above the final top.
    heap.old.touched = MAX(heap.old.touched, heap.old.top);
    for (Worker *worker = workers; worker < workers + MAX_WORKERS; worker++) {
        if (worker->old_buffer.end)
            retire_old_buffer(&worker->old_buffer);
        worker->survivor_buffer = (CopyBuffer){0};
        worker->survivors_full = false;
    }
    Area *emptied = heap.from;
    heap.from = heap.to;
    heap.to = emptied;
}
