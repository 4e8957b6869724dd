#include "runtime/collect.h"

#include "base/options.h"
#include "base/os.h"
#include "runtime/bias.h"
#include "runtime/code_heap.h"
#include "runtime/frame.h"
#include "runtime/hooks.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"
#include "runtime/monitor.h"
#include "runtime/thread.h"

// Only a full collection unloads classes, so growing metadata calls for one even if the heap does not.
#define FIRST_METADATA_LIMIT (96 * MB)

// Under --stress=gc every refill collects at first. The gaps then widen, so that long programs still end.
#define STRESS_COLLECTIONS_PER_WIDENING 256
#define STRESS_COLLECTIONS_PER_FULL 32

// Threads that run out of memory together queue here, in a safe region, and only the first collects.
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint32_t collection_count;
static _Atomic uint32_t pending_signal; // A futex that changes when references become pending.
static size_t metadata_limit = FIRST_METADATA_LIMIT;

void collector_init(void)
{
    heap_initialize();
}

void collector_retire_buffer(Thread *thread)
{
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

static bool collect_in_stopped_world(CollectionKind kind, size_t request)
{
    static const HeapRoots roots = {visit_strong_roots, visit_weak_roots};
    heap_reference_fields = (ReferenceFields){OFFSET(Reference, referent), OFFSET(Reference, next),
                                              OFFSET(Reference, discovered)};
    for (Thread *thread = world_first_thread(); thread; thread = thread->next)
        collector_retire_buffer(thread);
    monitors_deflate_idle();
    frames_pin_running_code();

    uint64_t full_count = heap_collection_totals(COLLECTION_FULL).count;
    bool has_room =
        heap_collect(&roots, low_bytes_in_use() > metadata_limit ? COLLECTION_FULL : kind, request);
    collection_count++;

    if (hooks.collection_ended)
        hooks.collection_ended();
    if (heap_collection_totals(COLLECTION_FULL).count != full_count) {
        spaces_unload_dead();
        size_t metadata = low_bytes_in_use();
        metadata_limit =
            MAX(FIRST_METADATA_LIMIT, metadata + MIN(metadata, (LOW_METADATA_SIZE - metadata) / 2));
    }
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
        world_stop(thread);
        bias_reconsider(thread);
        has_room = collect_in_stopped_world(kind, request);
        world_resume(thread);
        if (heap_has_pending_references()) {
            pending_signal++;
            os_futex_wake(&pending_signal, INT32_MAX);
        }
    }
    pthread_mutex_unlock(&turn);
    return has_room;
}

void collect_full(Thread *thread)
{
    collect(thread, COLLECTION_FULL, 0, collection_count);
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
        Ref object = heap_allocate(&thread->abi.buffer, size);
        if (object || !collect(thread, COLLECTION_YOUNG, size, collection_count))
            return object;
    }
}

void collector_await_pending_references(void)
{
    for (uint32_t seen = pending_signal; !heap_has_pending_references(); seen = pending_signal)
        os_futex_wait(&pending_signal, seen, OS_NO_DEADLINE);
}
