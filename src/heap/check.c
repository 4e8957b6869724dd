// The heap checker, for --stress=heap. It walks old, which must be a gapless row of recorded objects
// whose young references lie on dirty cards, and traces everything that the roots can reach. It keeps
// its own tables, so it shares nothing with the collections but the description of objects.
#include "heap/collector.h"
#include "heap/fields.h"
#include "heap/references.h"

static uint8_t *old_starts; // A bit for each unit, in both.
static uint8_t *seen;
static Worker tracer;

static bool bit_is_set(const uint8_t *bits, Ref unit)
{
    return bits[unit / 8] >> unit % 8 & 1;
}

static void set_bit(uint8_t *bits, Ref unit)
{
    bits[unit / 8] |= (uint8_t)(1 << unit % 8);
}

static void clear_bits(uint8_t *bits, const Area *area)
{
    memset(bits + area->start / 8, 0, (area->top - area->start) / 8 + 1);
}

static const Area *area_of(Ref object)
{
    if (area_holds(&heap.old, object))
        return &heap.old;
    if (area_holds(&heap.eden, object))
        return &heap.eden;
    return area_holds(heap.from, object) ? heap.from : NULL;
}

// What is wrong with an object, or NULL.
static const char *find_fault(Ref object)
{
    const Area *area = area_of(object);
    if (!area)
        return "lies in no area";
    if (area == &heap.old && !bit_is_set(old_starts, object))
        return "lies inside another object";
    LowPointer class_id = object_header(object)->class_id;
    if (class_id % 8 || class_id < LOW_METADATA_START || class_id >= LOW_METADATA_START + LOW_METADATA_SIZE)
        return "has no class";
    const Layout *layout = object_layout(object);
    size_t size = object_size(object);
    if (layout->kind > LAYOUT_PRIMITIVE_ARRAY || !size || size != units_to_bytes(bytes_to_units(size)) ||
        size > units_to_bytes(area->top - object))
        return "has an impossible size";
    return layout->owner && layout->owner->dead ? "is of an unloaded class" : NULL;
}

static void check_card(UNUSED Worker *worker, Ref *field)
{
    if (*field >= heap.young_start && *card_of(field) != CARD_DIRTY)
        fatal("heap check: the old field at %p refers to young %#x from a clean card", (void *)field, *field);
}

static void check_old(void)
{
    for (Ref object = heap.old.start; object < heap.old.top; object += object_units(object)) {
        set_bit(old_starts, object);
        const char *fault = find_fault(object);
        if (fault)
            fatal("heap check: the old object %#x %s", object, fault);
        for (size_t at = align_up(object, CARD_UNITS); at < object + object_units(object); at += CARD_UNITS)
            CHECK(heap.covering_objects[at / CARD_UNITS] == object);
        object_each_field(NULL, ref_address(object), object_layout(object), ALL_FIELDS, check_card);
    }
}

static void check_field(Worker *worker, Ref *field)
{
    Ref object = *field;
    if (!object || (area_of(object) && bit_is_set(seen, object)))
        return;
    const char *fault = find_fault(object);
    if (fault)
        fatal("heap check: %#x, referred to from %p, %s", object, (void *)field, fault);
    set_bit(seen, object);
    worker_push(worker, object);
}

static void check_roots(UNUSED RefVisitor *visitor, Ref *roots, size_t count)
{
    run_each_field(&tracer, roots, count, ALL_FIELDS, check_field);
}

void heap_check(const HeapRoots *roots)
{
    if (!seen) {
        old_starts = areas_reserve_table(3, 1);
        seen = areas_reserve_table(3, 1);
    }
    check_old();
    RefVisitor visitor = {check_roots};
    root_sets_visit(&visitor);
    references_visit_strong_roots(roots, &visitor);
    roots->visit_weak(&visitor);
    while (tracer.tasks.count) {
        Ref object = (Ref)VECTOR_POP(tracer.tasks);
        object_each_field(&tracer, ref_address(object), object_layout(object), ALL_FIELDS, check_field);
    }
    clear_bits(old_starts, &heap.old);
    clear_bits(seen, &heap.old);
    clear_bits(seen, &heap.eden);
    clear_bits(seen, heap.from);
}
