// Allocation, and the choice of collection. docs/collector.md has the overview.
#include "base/options.h"
#include "base/os.h"
#include "heap/collector.h"

#include <inttypes.h>

#define MIN_HEAP_BYTES (2 * MB)
#define MAX_HEAP_BYTES (256 * GB)

// A refill is zeroed just before it is used, and is small enough to be still in the cache then.
#define MIN_REFILL_BYTES KB
#define MAX_REFILL_BYTES (32 * KB)

#define POISON 0xde // Neither a class id, nor a forwarding mark, nor a valid Ref in a small heap.

static const char *const kind_names[COLLECTION_KIND_COUNT] = {"Young", "Full"};

static CollectionTotals totals[COLLECTION_KIND_COUNT];
static int64_t start_time, stopping_nanos;
static size_t peak_committed_bytes;

void heap_initialize(void)
{
    size_t default_bytes = options_default_heap();
    size_t max_bytes = options.max_heap ? options.max_heap : MIN(default_bytes, MAX_HEAP_BYTES);
    const char *problem = NULL;
    if (max_bytes < MIN_HEAP_BYTES)
        problem = "Too small maximum heap";
    else if (max_bytes > MAX_HEAP_BYTES)
        problem = "Too large maximum heap: the limit is 256 GB";
    else if (options.initial_heap > max_bytes)
        problem = "Initial heap size set to a larger value than the maximum heap size";
    if (problem)
        exit_with_error("Error occurred during initialization of VM\n%s", problem);

    areas_reserve(align_up(max_bytes, OS_HUGE_PAGE_SIZE));
    sizing_initialize();
    area_prepare(&heap.eden, OS_HUGE_PAGE_SIZE);
    start_time = totals[COLLECTION_YOUNG].last_end = totals[COLLECTION_FULL].last_end = os_monotonic_nanos();
}

static bool is_large(size_t size)
{
    return size > MAX(ALLOCATION_INLINE_LIMIT, area_capacity_bytes(&heap.eden) / 2);
}

static Ref take_zeroed(Area *area, size_t size)
{
    Ref start = area_take(area, bytes_to_units(size));
    if (start && start < area->touched)
        memset(ref_address(start), 0, MIN(size, units_to_bytes(area->touched - start)));
    return start;
}

// The more fresh memory a program has used, the likelier it is to use more, and then to collect.
static void prepare_ahead(void)
{
    size_t used = area_used_bytes(&heap.eden);
    area_prepare(&heap.eden, MIN(used / 2, 2 * OS_HUGE_PAGE_SIZE));
    if (used > area_capacity_bytes(&heap.eden) / 4 * 3)
        area_prepare(heap.to, OS_HUGE_PAGE_SIZE);
}

static bool refill(AllocationBuffer *buffer, size_t size)
{
    Ref start = take_zeroed(&heap.eden, size);
    if (!start)
        return false;
    if (start >= heap.eden.touched)
        prepare_ahead();
    if (start != buffer->end)
        buffer->top = start;
    buffer->end = start + bytes_to_units(size);
    return true;
}

Ref heap_allocate(AllocationBuffer *buffer, size_t size)
{
    Ref object = buffer_allocate(buffer, size);
    if (object)
        return object;
    if (is_large(size)) {
        object = take_zeroed(&heap.old, size);
        if (object)
            old_record_object(object, bytes_to_units(size));
        return object;
    }
    size_t max_refill = options.stress & STRESS_COLLECT ? MIN_REFILL_BYTES : MAX_REFILL_BYTES;
    buffer->refill_size = (uint32_t)MAX(MIN_REFILL_BYTES, MIN(2 * (size_t)buffer->refill_size, max_refill));
    if (size <= buffer->refill_size / 4 && refill(buffer, buffer->refill_size))
        return buffer_allocate(buffer, size);
    return take_zeroed(&heap.eden, size);
}

void heap_visit_old_objects(void (*visit)(void *context, Ref object), void *context)
{
    for (Ref object = heap.old.start; object < heap.old.top; object += object_units(object))
        visit(context, object);
}

HeapUsage heap_usage(void)
{
    size_t old = area_used_bytes(&heap.old);
    size_t used = old + area_used_bytes(heap.from) + area_used_bytes(&heap.eden);
    size_t committed = MAX(old, area_capacity_bytes(&heap.old)) + area_capacity_bytes(&heap.eden) +
                       area_capacity_bytes(heap.to);
    return (HeapUsage){MIN(used, heap.max_bytes), MIN(MAX(used, committed), heap.max_bytes), heap.max_bytes};
}

HeapUsage heap_part_usage(HeapPart part)
{
    const Area *area = part == HEAP_EDEN ? &heap.eden : part == HEAP_OLD ? &heap.old : heap.from;
    size_t used = MIN(area_used_bytes(area), heap.max_bytes);
    return (HeapUsage){used, MIN(MAX(used, area_capacity_bytes(area)), heap.max_bytes), heap.max_bytes};
}

// Under stress a stale Ref leads to poison, and eden is used round-robin so that it stays poison for long.
static void empty_area(Area *area)
{
    static Ref eden_poison_end;
    Ref top = area->start;
    if (options.stress & (STRESS_COLLECT | STRESS_HEAP)) {
        bool rotating = area == &heap.eden && options.stress & STRESS_COLLECT;
        Ref from = rotating ? MAX(eden_poison_end, area->start) : area->start;
        memset(ref_address(from), POISON, units_to_bytes(area->top - from));
        if (rotating && area_used_bytes(area) < MIN(area_capacity_bytes(area) / 8, MB / 4))
            top = area->top;
        if (rotating)
            eden_poison_end = top;
    }
    area_truncate(area, top);
}

static void record_collection(CollectionKind kind, int64_t began, int64_t ended, HeapUsage before)
{
    if (options.verbose_gc) {
        HeapUsage after = heap_usage();
        fprintf(stderr, "[%.3fs][info][gc] GC(%" PRIu64 ") Pause %s %zuM->%zuM(%zuM) %.3fms\n",
                (double)(ended - start_time) / 1e9,
                totals[COLLECTION_YOUNG].count + totals[COLLECTION_FULL].count, kind_names[kind],
                before.used / MB, after.used / MB, after.committed / MB, (double)(ended - began) / 1e6);
    }
    totals[kind].count++;
    totals[kind].nanos += ended - began;
    totals[kind].longest_nanos = MAX(totals[kind].longest_nanos, ended - began);
    totals[kind].last_end = ended;
    peak_committed_bytes = MAX(peak_committed_bytes, before.committed);
}

static void collect(const HeapRoots *roots, CollectionKind kind, size_t request, bool last_resort)
{
    if (options.stress & STRESS_HEAP)
        heap_check(roots);
    HeapUsage before = heap_usage();
    int64_t began = os_monotonic_nanos(), cpu_before = os_thread_cpu_nanos();
    size_t old_before = area_used_bytes(&heap.old), survivors_before = area_used_bytes(heap.from);
    if (kind == COLLECTION_YOUNG) {
        young_collect(roots);
    } else {
        mark_live_objects(roots, last_resort);
        compact_live_objects(roots, last_resort);
    }
    empty_area(&heap.eden);
    empty_area(kind == COLLECTION_YOUNG ? heap.to : heap.from);
    int64_t ended = os_monotonic_nanos();

    Outcome outcome = {
        .pause_nanos = ended - began + stopping_nanos,
        .cost_nanos = os_thread_cpu_nanos() - cpu_before + stopping_nanos,
        .period_nanos = ended - totals[kind].last_end,
        .old_bytes_before = old_before,
        .survivor_bytes_before = survivors_before,
        .request = request,
    };
    stopping_nanos = 0;
    if (kind == COLLECTION_YOUNG)
        sizing_after_young(&outcome);
    else
        sizing_after_full(&outcome);
    record_collection(kind, began, ended, before);
    if (options.stress & STRESS_HEAP)
        heap_check(roots);
}

static bool has_room(const Area *area, size_t size)
{
    return area_used_bytes(area) + size <= area_capacity_bytes(area);
}

static bool can_allocate(size_t size)
{
    return has_room(is_large(size) ? &heap.old : &heap.eden, size);
}

void heap_note_stopping_time(int64_t nanos)
{
    stopping_nanos = nanos;
}

bool heap_collect(const HeapRoots *roots, CollectionKind kind, size_t request)
{
    if (kind == COLLECTION_YOUNG && has_room(&heap.old, is_large(request) ? request : 0)) {
        collect(roots, COLLECTION_YOUNG, request, false);
        if (!request || can_allocate(request))
            return true;
    }
    collect(roots, COLLECTION_FULL, request, false);
    if (request && sizing_is_exhausted(request))
        collect(roots, COLLECTION_FULL, request, true);
    return !request || !sizing_is_exhausted(request);
}

CollectionTotals heap_collection_totals(CollectionKind kind)
{
    return totals[kind];
}

void heap_print_statistics(FILE *out)
{
    for (int kind = 0; kind < COLLECTION_KIND_COUNT; kind++) {
        fprintf(out, "%s collections: %" PRIu64 " in %.1f ms, the longest %.1f ms\n", kind_names[kind],
                totals[kind].count, (double)totals[kind].nanos / 1e6,
                (double)totals[kind].longest_nanos / 1e6);
    }
    HeapUsage usage = heap_usage();
    fprintf(out, "Heap: %zu MB used, sized at up to %zu MB of %zu MB\n", usage.used / MB,
            MAX(peak_committed_bytes, usage.committed) / MB, usage.limit / MB);
}
