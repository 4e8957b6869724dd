// The second half of a full collection: slides the live objects of all areas to the bottom of old.
//
// An object's new place follows from the mark bits alone (Kermany and Petrank, "The Compressor"):
// the destination of its mark word, plus the live units before it in that word. Headers are never
// overwritten, so hashes and locks survive. Workers update all references in parallel; then the
// runs of live objects move, in address order.
//
// The dense prefix is the bottom of old where garbage is too rare to be worth closing up. Its
// objects stay put, and its gaps are filled, since their classes may be about to unload.
#include "base/os.h"
#include "heap/collector.h"
#include "heap/fields.h"
#include "heap/marks.h"
#include "heap/references.h"

#define PREFIX_UNITS_PER_DEAD_UNIT 32
#define AREA_COUNT 3

static Area *areas[AREA_COUNT]; // Those that hold objects, in address order.
static Ref *destinations;       // For each mark word, where its first live unit goes.
static Ref prefix_end;
static _Atomic size_t next_chunk; // Counts through all the areas.

// The first unit in [from, end) that is live, or is dead, as asked. Returns `end` if there is none.
static inline Ref find_unit(Ref from, Ref end, bool live)
{
    while (from < end) {
        uint64_t word = marks.words[from >> MARK_WORD_LOG2];
        uint64_t candidates = (live ? word : ~word) >> from % MARK_WORD_UNITS;
        if (candidates)
            return MIN(from + (Ref)__builtin_ctzll(candidates), end);
        from = (Ref)align_up((size_t)from + 1, MARK_WORD_UNITS);
    }
    return end;
}

static inline Ref live_units_in_word(Ref unit)
{
    return (Ref)__builtin_popcountll(marks.words[unit >> MARK_WORD_LOG2]);
}

static inline Ref live_units_before(Ref unit)
{
    return (Ref)__builtin_popcountll(marks.words[unit >> MARK_WORD_LOG2] & (mark_bit(unit) - 1));
}

static inline Ref destination_of(Ref object)
{
    return object < prefix_end ? object : destinations[object >> MARK_WORD_LOG2] + live_units_before(object);
}

// The dead units in the prefix are also a small part of what could be freed, or a heap that is
// nearly full would gain nothing from the collection.
static Ref choose_prefix_end(bool tightly)
{
    Ref end = heap.old.start;
    size_t dead = 0;
    size_t headroom = bytes_to_units(heap.max_bytes - MIN(heap.max_bytes, area_used_bytes(&heap.old)));
    size_t max_dead = tightly ? 0 : headroom / 4;
    for (Ref unit = heap.old.start; unit + MARK_WORD_UNITS <= heap.old.top; unit += MARK_WORD_UNITS) {
        Ref live = live_units_in_word(unit);
        dead += MARK_WORD_UNITS - live;
        if (dead > max_dead)
            break;
        if (live && dead * PREFIX_UNITS_PER_DEAD_UNIT <= unit - heap.old.start)
            end = unit + MARK_WORD_UNITS;
    }
    return find_unit(end, heap.old.top, false);
}

// Returns the new top of old.
static Ref plan_destinations(void)
{
    Ref next = prefix_end - live_units_before(prefix_end);
    for (int i = 0; i < AREA_COUNT; i++) {
        Ref unit = i == 0 ? (Ref)align_down(prefix_end, MARK_WORD_UNITS) : areas[i]->start;
        for (Ref top = areas[i]->top; unit < top; unit += MARK_WORD_UNITS) {
            destinations[unit >> MARK_WORD_LOG2] = next;
            next += live_units_in_word(unit);
        }
    }
    return next;
}

ALWAYS_INLINE void update_field(UNUSED Worker *worker, Ref *field)
{
    if (*field >= prefix_end)
        *field = destination_of(*field);
}

static void update_roots(UNUSED RefVisitor *visitor, Ref *roots, size_t count)
{
    run_each_field(NULL, roots, count, ALL_FIELDS, update_field);
}

// Updates the fields that lie in the chunk, and records the objects that begin there.
static void update_chunk(Ref start, Ref end)
{
    FieldFilter filter = {ref_address(start), ref_address(end), NULL};
    Ref entering = marks.entering_object[start >> CHUNK_UNITS_LOG2];
    marks.entering_object[start >> CHUNK_UNITS_LOG2] = 0;
    for (Ref object = entering ? entering : find_unit(start, end, true); object < end;) {
        Ref units = object_units(object);
        object_each_field(NULL, ref_address(object), object_layout(object), filter, update_field);
        if (object >= start && object >= prefix_end)
            old_record_object(destination_of(object), units);
        object = find_unit(object + units, end, true);
    }
}

static bool update_step(UNUSED Worker *worker, UNUSED bool shared)
{
    size_t offset = atomic_fetch_add(&next_chunk, 1) << CHUNK_UNITS_LOG2;
    for (int i = 0; i < AREA_COUNT; i++) {
        size_t extent = align_up(areas[i]->top - areas[i]->start, CHUNK_UNITS);
        if (offset < extent) {
            Ref start = areas[i]->start + (Ref)offset;
            update_chunk(start, start + CHUNK_UNITS);
            return true;
        }
        offset -= extent;
    }
    return false;
}

static void fill_prefix_gaps(void)
{
    for (Ref unit = heap.old.start; unit < prefix_end;) {
        Ref gap = find_unit(unit, prefix_end, false);
        unit = find_unit(gap, prefix_end, true);
        old_fill_gap(gap, unit);
    }
}

static void move_objects(const Area *area)
{
    Ref top = area->top;
    for (Ref run = find_unit(MAX(area->start, prefix_end), top, true); run < top;) {
        Ref run_end = find_unit(run, top, false);
        memmove(ref_address(destination_of(run)), ref_address(run), units_to_bytes(run_end - run));
        run = find_unit(run_end, top, true);
    }
}

static void discard_table(void *table, size_t entry_size)
{
    os_discard(table, ((size_t)heap.end >> MARK_WORD_LOG2) * entry_size);
}

void compact_live_objects(const HeapRoots *roots, bool tightly)
{
    if (!destinations)
        destinations = areas_reserve_table(MARK_WORD_LOG2, sizeof *destinations);
    bool eden_first = heap.eden.start < heap.from->start;
    areas[0] = &heap.old;
    areas[1] = eden_first ? &heap.eden : heap.from;
    areas[2] = eden_first ? heap.from : &heap.eden;
    prefix_end = choose_prefix_end(tightly);
    Ref new_top = plan_destinations();

    next_chunk = 0;
    workers_complete(update_step);

    fill_prefix_gaps();
    for (int i = 0; i < AREA_COUNT; i++)
        move_objects(areas[i]);

    RefVisitor updater = {update_roots};
    root_sets_visit(&updater);
    references_visit_strong_roots(roots, &updater);
    roots->visit_weak(&updater);

    uint8_t *cards = card_of(ref_address(heap.old.start));
    memset(cards, CARD_CLEAN, (size_t)(card_of(ref_address(heap.old.top)) - cards) + 1);
    discard_table(marks.words, sizeof *marks.words);
    discard_table(destinations, sizeof *destinations);
    area_truncate(&heap.old, new_top);
}
