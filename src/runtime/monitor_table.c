// A hash table from inflated objects to their monitors, by identity hash, which survives moves.
//
// Readers take no lock unless they miss. That is safe because monitors and outgrown tables are only
// freed while the world is stopped.
//
// A monitor that is deflated while the world runs stays in the table, dormant, for its object's next
// inflation. A thread that found it earlier can neither get its lock nor become its user, and so starts
// again.
#include "runtime/monitor_table.h"

#include "base/scoped_lock.h"
#include "base/vector.h"
#include "runtime/allocate.h"
#include "runtime/bias.h"

// Each inflation makes a monitor wait longer, so one that is in demand is not deflated again and again.
enum { FIRST_PATIENCE = 64, PATIENCE_FACTOR = 4, LAST_PATIENCE = 1 << 16 };

typedef struct MonitorTable {
    struct MonitorTable *outgrown;
    uint32_t mask;
    Monitor *_Atomic entries[];
} MonitorTable;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static MonitorTable *_Atomic table;
static VECTOR(Monitor *) monitors;
static uint32_t hash_seed = 0x2545f491;

static void insert(MonitorTable *into, Monitor *monitor)
{
    uint32_t index = object_header(monitor->object)->status >> STATUS_HASH_SHIFT;
    while (into->entries[index & into->mask])
        index++;
    atomic_store_explicit(&into->entries[index & into->mask], monitor, memory_order_release);
}

// Publishes a table that holds all monitors and is at most a quarter full.
static void rebuild(void)
{
    size_t capacity = (size_t)4 << log2_ceiling(MAX(monitors.count, 16));
    MonitorTable *fresh = must_allocate(sizeof *fresh + capacity * sizeof fresh->entries[0]);
    fresh->outgrown = table;
    fresh->mask = (uint32_t)capacity - 1;
    VECTOR_EACH (monitor, monitors)
        insert(fresh, *monitor);
    table = fresh;
}

static Monitor *search(Ref object, uint32_t hash)
{
    MonitorTable *current = atomic_load_explicit(&table, memory_order_acquire);
    for (uint32_t index = hash; current; index++) {
        Monitor *monitor =
            atomic_load_explicit(&current->entries[index & current->mask], memory_order_acquire);
        if (!monitor || monitor->object == object)
            return monitor;
    }
    return NULL;
}

Monitor *monitor_find(Ref object)
{
    uint32_t status = atomic_load_explicit(&object_header(object)->status, memory_order_acquire);
    if ((status & STATUS_LOCK_MASK) != STATUS_INFLATED)
        return NULL;
    Monitor *monitor = search(object, status >> STATUS_HASH_SHIFT);
    if (monitor)
        return monitor;
    SCOPED_LOCK(&lock); // Whoever has inflated it is about to list it.
    return search(object, status >> STATUS_HASH_SHIFT);
}

Monitor *monitor_find_even_dormant(Ref object)
{
    return search(object, object_header(object)->status >> STATUS_HASH_SHIFT);
}

// Contention is a matter of timing, so it must not advance the thread's own sequence of hashes.
static void assign_hash(Thread *thread, Ref object)
{
    uint32_t own_seed = thread->hash_seed;
    thread->hash_seed = hash_seed;
    object_identity_hash(thread, object);
    hash_seed = thread->hash_seed;
    thread->hash_seed = own_seed;
}

static Monitor *create(Ref object)
{
    Monitor *monitor = must_allocate_aligned(_Alignof(Monitor), sizeof *monitor);
    *monitor = (Monitor){.lock = MONITOR_HELD, .object = object, .patience = FIRST_PATIENCE};
    monitor->waiting = (WaitLink){&monitor->waiting, &monitor->waiting};
    monitor->notified = (WaitLink){&monitor->notified, &monitor->notified};
    monitor->queue = (WaitLink){&monitor->queue, &monitor->queue};
    pthread_mutex_init(&monitor->queue_lock, NULL);
    VECTOR_PUSH(NULL, monitors, monitor);
    if (!table || monitors.count > table->mask / 2)
        rebuild();
    else
        insert(table, monitor);
    return monitor;
}

Monitor *monitor_inflate(Thread *thread, Ref object)
{
    Monitor *monitor = monitor_find(object);
    if (monitor)
        return monitor;
    SCOPED_LOCK(&lock);
    assign_hash(thread, object);
    monitor = monitor_find_even_dormant(object);
    if (!swap_lock_bits(object, STATUS_LOCKED, STATUS_INFLATED))
        return lock_bits(object) == STATUS_INFLATED ? monitor : NULL;
    if (!monitor)
        return create(object);
    monitor->users -= MONITOR_DORMANT;
    return monitor;
}

bool monitor_deflate(Monitor *monitor)
{
    uint32_t none = 0;
    monitor_set_calm(monitor, 0);
    monitor->is_left_alone = false;
    if (!atomic_compare_exchange_strong(&monitor->users, &none, MONITOR_DORMANT))
        return false;
    monitor->patience = MIN(monitor->patience * PATIENCE_FACTOR, LAST_PATIENCE);
    swap_lock_bits(monitor->object, STATUS_INFLATED, STATUS_UNLOCKED);
    return true;
}

Ref monitor_awaited_by(const Thread *thread)
{
    return thread->awaited ? thread->awaited->object : 0;
}

void monitors_visit_owners(void (*visit)(void *context, Ref object, Thread *owner), void *context)
{
    for (Thread *thread = world_first_thread(); thread; thread = thread->next)
        for (uint32_t i = 0; i < thread->abi.lock_count; i++)
            if (!i || thread->abi.locks[i] != thread->abi.locks[i - 1])
                visit(context, thread->abi.locks[i], thread);
    VECTOR_EACH (monitor, monitors)
        if ((*monitor)->owner)
            visit(context, (*monitor)->object, (*monitor)->owner);
}

void monitors_deflate_idle(void)
{
    uint32_t kept = 0;
    VECTOR_EACH (entry, monitors) {
        Monitor *monitor = *entry;
        bool is_dormant = monitor->users == MONITOR_DORMANT;
        if (monitor->waiter_count || (!is_dormant && (monitor->users || monitor->lock != MONITOR_FREE))) {
            monitors.items[kept++] = monitor;
            continue;
        }
        if (!is_dormant)
            object_header(monitor->object)->status &= ~(uint32_t)STATUS_LOCK_MASK;
        free(monitor);
    }
    if (kept == monitors.count)
        return;
    monitors.count = kept;
    while (table) {
        MonitorTable *stale = table;
        table = stale->outgrown;
        free(stale);
    }
    rebuild();
}

void monitors_visit_roots(RefVisitor *visitor)
{
    VECTOR_EACH (monitor, monitors)
        visit_root(visitor, &(*monitor)->object);
}
