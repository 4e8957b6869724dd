#include "heap/areas.h"

#include "base/errand.h"
#include "base/os.h"

#define MAX_EDEN_BYTES (512 * MB)
#define PROMOTION_SLACK_BYTES (4 * MB) // For the unused ends of the workers' buffers.
#define MAX_FILLER_BYTES GB

unsigned heap_shift = 3;
Heap heap;

static Layout *unit_filler;
static Layout *array_filler;

static uintptr_t place_area(Area *area, uintptr_t address, size_t bytes)
{
    area->start = area->top = area->limit = area->touched = area->prepared = bytes_to_units(address);
    area->end = bytes_to_units(address + bytes);
    return address + bytes;
}

void areas_reserve(size_t max_bytes)
{
    size_t eden = align_up(MIN(max_bytes / 3, MAX_EDEN_BYTES), OS_HUGE_PAGE_SIZE);
    size_t survivor = align_up(eden / 4, OS_HUGE_PAGE_SIZE);
    size_t old = align_up(max_bytes + (eden + survivor) * 5 / 4 + PROMOTION_SLACK_BYTES, OS_HUGE_PAGE_SIZE);
    size_t total = old + eden + 2 * survivor;
    heap_shift = MAX(3, (int)log2_ceiling(LOW_MEMORY_END + total + OS_HUGE_PAGE_SIZE) - 32);

    os_prefer_huge_pages(os_reserve_at(LOW_MEMORY_END, total + HEAP_READ_SLACK, false, "object heap"), total);
    os_reserve_at(LOW_CARDS_START, LOW_CARDS_SIZE, false, "the card table");
    uintptr_t address = place_area(&heap.old, LOW_MEMORY_END, old);
    address = place_area(&heap.survivors[0], address, survivor);
    address = place_area(&heap.eden, address, eden);
    place_area(&heap.survivors[1], address, survivor);

    heap.from = &heap.survivors[0];
    heap.to = &heap.survivors[1];
    heap.young_start = heap.old.end;
    heap.end = heap.survivors[1].end;
    heap.max_bytes = max_bytes;
    heap.covering_objects = areas_reserve_table(CARD_UNITS_LOG2, sizeof(Ref));

    unit_filler = low_allocate(sizeof(Layout));
    *unit_filler = (Layout){.kind = LAYOUT_INSTANCE, .size = (uint32_t)units_to_bytes(1)};
    array_filler = low_allocate(sizeof(Layout));
    *array_filler = (Layout){.kind = LAYOUT_PRIMITIVE_ARRAY};
}

void *areas_reserve_table(unsigned units_log2, size_t entry_size)
{
    void *table = os_reserve((((size_t)heap.end >> units_log2) + 1) * entry_size);
    if (!table)
        exit_with_error(
            "Error occurred during initialization of VM\nCould not reserve the collector's tables");
    return table;
}

Ref area_take(Area *area, Ref units)
{
    Ref top = atomic_load_explicit(&area->top, memory_order_relaxed);
    do {
        if ((size_t)top + units > area->limit)
            return 0;
    } while (!atomic_compare_exchange_weak(&area->top, &top, top + units));
    return top;
}

void area_prepare(Area *area, size_t bytes)
{
    Ref page_units = bytes_to_units(OS_HUGE_PAGE_SIZE), top = area->top, prepared = area->prepared;
    Ref end = (Ref)MIN((size_t)top + bytes_to_units(bytes), area->limit);
    if (end <= prepared ||
        !atomic_compare_exchange_strong(&area->prepared, &prepared, (Ref)align_up(end, page_units)))
        return;
    for (size_t page = align_up(MAX(MAX(top, area->touched), prepared), page_units); page < end;
         page += page_units)
        prefault_page(ref_address((Ref)page));
}

void area_truncate(Area *area, Ref top)
{
    area->touched = MAX(area->touched, area->top);
    area->top = top;
}

void area_resize(Area *area, size_t capacity_bytes)
{
    area->limit = area->start + bytes_to_units(MIN(capacity_bytes, units_to_bytes(area->end - area->start)));
    Ref kept = (Ref)align_up(MAX(area->limit, area->top), bytes_to_units(OS_HUGE_PAGE_SIZE));
    if (kept < area->touched) {
        os_discard(ref_address(kept), align_up(units_to_bytes(area->touched - kept), OS_HUGE_PAGE_SIZE));
        area->touched = area->prepared = kept;
    }
}

void old_fill_gap(Ref start, Ref end)
{
    while (start < end) {
        Ref units = MIN(end - start, bytes_to_units(MAX_FILLER_BYTES));
        *object_header(start) =
            (ObjectHeader){.class_id = low_pointer(units == 1 ? unit_filler : array_filler)};
        if (units > 1)
            FIELD(uint32_t, start, ARRAY_LENGTH_OFFSET) =
                (uint32_t)units_to_bytes(units) - ARRAY_ELEMENTS_OFFSET;
        old_record_object(start, units);
        start += units;
    }
}
