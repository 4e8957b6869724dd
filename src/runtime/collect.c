#include "runtime/collect.h"

#include "base/options.h"
#include "base/os.h"
#include "runtime/bias.h"
#include "runtime/blocking.h"
#include "runtime/boot_path.h"
#include "runtime/code_heap.h"
#include "runtime/frame.h"
#include "runtime/hooks.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"
#include "runtime/monitor.h"
#include "runtime/thread.h"

// Only a full collection unloads classes, so those that could go call for one even if the heap does not. They
// may double first, or grow by this much, or by this share of the heap that the collection would have to
// trace.
#define MIN_UNLOADABLE_GROWTH (16 * MB)
#define HEAP_BYTES_PER_UNLOADABLE_BYTE 4

// Under --stress=gc every refill collects at first. The gaps then widen, so that long programs still end.
#define STRESS_COLLECTIONS_PER_WIDENING 256
#define STRESS_COLLECTIONS_PER_FULL 32

// Threads that run out of memory together queue here, in a safe region, and only the first collects.
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint32_t collection_count;
static _Atomic uint32_t pending_signal; // A futex that changes when references become pending.
static _Atomic bool is_watched;         // Someone waits for `collection_count` to change.
static size_t unloadable_bytes_kept;    // By the last full collection.

HeapHistory heap_history;

static size_t buffer_bytes_left(const Thread *thread)
{
    return (size_t)(thread->abi.buffer.end - thread->abi.buffer.top) << heap_shift;
}

uint64_t collector_allocated_bytes(const Thread *thread)
{
    return thread->taken_bytes - buffer_bytes_left(thread);
}

void collector_retire_buffer(Thread *thread)
{
    thread->taken_bytes = collector_allocated_bytes(thread);
    thread->abi.buffer = (AllocationBuffer){0};
}

static void visit_strong_roots(RefVisitor *visitor)
{
    threads_visit_roots(visitor);
    global_handles_visit(visitor, false);
    monitors_visit_roots(visitor);
    frames_visit_pinned(visitor);
}

static void visit_weak_roots(RefVisitor *visitor)
{
    global_handles_visit(visitor, true);
    strings_visit_weak_roots(visitor);
    code_visit_weak_roots(visitor);
}

// SoftReference.get stamps a reference with a clock that only collections advance. As on HotSpot, one
// lasts unused for a time that is in proportion to the free part of the heap.
static void advance_soft_clock(HeapUsage usage, int64_t now_nanos)
{
    const Class *class = known_classes[CLASS_SoftReference];
    if (!class)
        return;
    static int64_t epoch_nanos;
    epoch_nanos = epoch_nanos ? epoch_nanos : now_nanos;
    int64_t clock = (now_nanos - epoch_nanos) / NANOS_PER_MILLI;
    GET(int64_t, class_mirror(class), SoftReference, clock) = clock;
    heap_soft_expiry =
        clock - (int64_t)((usage.limit - usage.used) / MB * MIN(options.soft_millis_per_mb, INT32_MAX));
}

static void note_usage(HeapUsage *usages)
{
    for (HeapPart part = 0; part < HEAP_PART_COUNT; part++) {
        usages[part] = heap_part_usage(part);
        usage_raise_peak(&heap_history.peak[part], usages[part]);
    }
}

static bool has_classes_to_unload(void)
{
    size_t traced = heap_part_usage(HEAP_OLD).used;
    size_t allowed =
        MAX(MAX(MIN_UNLOADABLE_GROWTH, unloadable_bytes_kept), traced / HEAP_BYTES_PER_UNLOADABLE_BYTE);
    return spaces_unloadable_bytes() >
           unloadable_bytes_kept + MIN(allowed, LOW_METADATA_SIZE - low_bytes_in_use());
}

// Finding the locals that are out of scope takes too long for a young collection, unless that fails.
static bool collect_heap(CollectionKind kind, size_t request)
{
    static const HeapRoots roots = {visit_strong_roots, visit_weak_roots};
    if (kind == COLLECTION_YOUNG && heap_collect(&roots, kind, request))
        return true;
    return (frames_clear_unset_locals() || kind == COLLECTION_FULL) &&
           heap_collect(&roots, COLLECTION_FULL, request);
}

static bool collect_in_stopped_world(CollectionKind kind, size_t request)
{
    heap_reference_fields =
        (ReferenceFields){OFFSET(Reference, referent), OFFSET(Reference, next), OFFSET(Reference, discovered),
                          OFFSET(SoftReference, timestamp)};
    for (Thread *thread = world_first_thread(); thread; thread = thread->next)
        collector_retire_buffer(thread);
    monitors_deflate_idle();
    frames_pin_running_code();

    CollectionRecord record = {.began = os_monotonic_nanos(), .is_explicit = !request};
    note_usage(record.before);
    uint64_t full_count = heap_collection_totals(COLLECTION_FULL).count;
    bool has_room = collect_heap(has_classes_to_unload() ? COLLECTION_FULL : kind, request);
    collection_count++;
    bool was_full = heap_collection_totals(COLLECTION_FULL).count != full_count;
    note_usage(record.after);
    record.ended = os_monotonic_nanos();
    advance_soft_clock(heap_usage(), record.ended);
    heap_history.last[was_full ? COLLECTION_FULL : COLLECTION_YOUNG] = record;

    boot_path_shed();
    if (hooks.collection_ended)
        hooks.collection_ended();
    if (was_full) {
        spaces_unload_dead();
        unloadable_bytes_kept = spaces_unloadable_bytes();
    }
    if (heap_has_pending_references()) {
        pending_signal++;
        os_futex_wake(&pending_signal, INT32_MAX);
    }
    if (is_watched)
        os_futex_wake(&collection_count, INT32_MAX);
    return has_room;
}

// A young collection is dropped if there has been any since `count_seen`. Returns false if the heap is
// exhausted.
static bool collect(Thread *thread, CollectionKind kind, size_t request, uint32_t count_seen)
{
    thread_enter_safe(thread);
    pthread_mutex_lock(&turn);
    thread_leave_safe(thread);
    bool has_room = true;
    if (kind == COLLECTION_FULL || collection_count == count_seen) {
        int64_t began = os_monotonic_nanos();
        world_stop(thread);
        heap_note_stopping_time(os_monotonic_nanos() - began);
        bias_reconsider(thread);
        has_room = collect_in_stopped_world(kind, request);
        world_resume(thread);
    }
    pthread_mutex_unlock(&turn);
    return has_room;
}

void collect_full(Thread *thread)
{
    collect(thread, COLLECTION_FULL, 0, collection_count);
}

void collect_and_stop(Thread *thread)
{
    world_stop(thread);
    collect_in_stopped_world(COLLECTION_FULL, 0);
}

uint32_t collector_await_collection(Thread *thread, uint32_t count_seen)
{
    is_watched = true;
    thread_enter_safe(thread);
    while (collection_count == count_seen)
        os_futex_wait(&collection_count, count_seen, OS_NO_DEADLINE);
    thread_leave_safe(thread);
    return collection_count;
}

static void collect_for_stress(Thread *thread)
{
    static _Atomic uint32_t refills;
    uint32_t count = collection_count;
    if (refills++ < count / STRESS_COLLECTIONS_PER_WIDENING)
        return;
    refills = 0;
    collect(thread, count % STRESS_COLLECTIONS_PER_FULL ? COLLECTION_YOUNG : COLLECTION_FULL, 0, count);
}

Ref collector_allocate(Thread *thread, size_t size)
{
    if (UNLIKELY(options.stress & STRESS_COLLECT))
        collect_for_stress(thread);
    // Other threads may use up the room that a collection made before this one gets to it.
    for (;;) {
        uint64_t allocated = collector_allocated_bytes(thread);
        Ref object = heap_allocate(&thread->abi.buffer, size);
        thread->taken_bytes = allocated + (object ? size : 0) + buffer_bytes_left(thread);
        if (object || !collect(thread, COLLECTION_YOUNG, size, collection_count))
            return object;
    }
}

void collector_await_pending_references(void)
{
    for (uint32_t seen = pending_signal; !heap_has_pending_references(); seen = pending_signal)
        os_futex_wait(&pending_signal, seen, OS_NO_DEADLINE);
}
