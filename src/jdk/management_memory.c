// The beans of memory pools and collectors.
//
// The heap's pools have the names of those of HotSpot's serial collector, which monitoring tools know.
// Thresholds are tested, and listeners told of collections, by a thread that starts with the first sensor or
// listener and wakes after collections.

#include "base/os.h"
#include "jdk/boot.h"
#include "jdk/java_thread.h"
#include "jdk/management.h"
#include "jdk/reflection.h"
#include "runtime/blocking.h"
#include "runtime/code_heap.h"
#include "runtime/collect.h"
#include "runtime/construct.h"
#include "runtime/invoke.h"
#include "runtime/loader.h"

// The first pools are the HeapParts.
typedef enum { POOL_OLD = HEAP_OLD, POOL_METADATA, POOL_CODE, POOL_COUNT } Pool;

// A manager is a CollectionKind, or that of one of the other pools.
enum { MANAGER_OF_METADATA = COLLECTION_KIND_COUNT, MANAGER_OF_CODE, MANAGER_COUNT };

static const char *const pool_names[POOL_COUNT] = {"Eden Space", "Survivor Space", "Tenured Gen", "Metaspace",
                                                   "CodeCache"};
static const char *const manager_names[MANAGER_COUNT] = {"Young Generation", "Old Generation",
                                                         "Metaspace Manager", "CodeCacheManager"};

static _Atomic(Handle) pool_beans[POOL_COUNT], manager_beans[MANAGER_COUNT];

static bool is_of_heap(Pool pool)
{
    return pool <= POOL_OLD;
}

// ---- Beans, each made once ----

static Ref publish(_Atomic(Handle) *slot, Ref bean)
{
    Handle none = NULL, fresh = bean ? global_handle_new(bean, false) : NULL;
    if (fresh && !atomic_compare_exchange_strong(slot, &none, fresh))
        global_handle_free(fresh);
    return fresh ? **slot : 0;
}

static Ref pool_bean(Thread *thread, void *first, int32_t index)
{
    Pool pool = *(Pool *)first + index;
    if (pool_beans[pool])
        return *pool_beans[pool];
    HANDLE_SCOPE(thread);
    Handle name = handle_new(thread, string_from_utf8(thread, pool_names[pool]));
    if (!*name)
        return 0;
    // -1 says that it can have none.
    int64_t threshold = pool >= POOL_OLD ? 0 : -1, collection_threshold = is_of_heap(pool) ? 0 : -1;
    Value bean = INVOKE_KNOWN(thread, METHOD_ManagementFactoryHelper_createPool, {.ref = *name},
                              {.i = is_of_heap(pool)}, {.j = threshold}, {.j = collection_threshold});
    return publish(&pool_beans[pool], bean.ref);
}

static KnownMethod manager_factory(Thread *thread, int manager)
{
    if (manager >= MANAGER_OF_METADATA)
        return METHOD_ManagementFactoryHelper_createManager;
    bool has_extensions = loader_try_boot(thread, known_class_name(CLASS_GarbageCollectorExtImpl));
    return has_extensions ? METHOD_GarbageCollectorExtImpl_create
                          : METHOD_ManagementFactoryHelper_createCollector;
}

static Ref manager_bean(Thread *thread, void *first, int32_t index)
{
    int manager = *(int *)first + index;
    if (manager_beans[manager])
        return *manager_beans[manager];
    HANDLE_SCOPE(thread);
    Handle name = handle_new(thread, string_from_utf8(thread, manager_names[manager]));
    KnownMethod factory = manager_factory(thread, manager);
    if (thread_has_exception(thread))
        return 0;
    return publish(&manager_beans[manager], INVOKE_KNOWN(thread, factory, {.ref = *name}, {0}).ref);
}

static int find_bean(_Atomic(Handle) *beans, int count, Ref bean)
{
    int index = 0;
    while (index < count - 1 && handle_ref(beans[index]) != bean)
        index++;
    return index;
}

static Pool find_pool(Ref bean)
{
    return (Pool)find_bean(pool_beans, POOL_COUNT, bean);
}

static CollectionKind find_collector(Ref bean)
{
    return (CollectionKind)find_bean(manager_beans, COLLECTION_KIND_COUNT, bean);
}

jobjectArray management_pools(JNIEnv *env, jobject manager)
{
    VM_ENTER(env);
    int found = manager ? find_bean(manager_beans, MANAGER_COUNT, jni_ref(manager)) : 0;
    Pool first = found < MANAGER_OF_METADATA ? 0 : (Pool)(POOL_METADATA + found - MANAGER_OF_METADATA);
    int32_t count = !manager ? POOL_COUNT : is_of_heap(first) ? HEAP_PART_COUNT : 1;
    return jni_local(thread, reflect_array(thread, CLASS_MemoryPoolMXBean, count, pool_bean, &first));
}

jobjectArray management_managers(JNIEnv *env, jobject pool)
{
    VM_ENTER(env);
    Pool found = pool ? find_pool(jni_ref(pool)) : 0;
    int first = is_of_heap(found) ? 0 : MANAGER_OF_METADATA + (int)(found - POOL_METADATA);
    int32_t count = !pool ? MANAGER_COUNT : is_of_heap(found) ? COLLECTION_KIND_COUNT : 1;
    return jni_local(thread, reflect_array(thread, CLASS_MemoryManagerMXBean, count, manager_bean, &first));
}

// ---- Usage ----

// The heap's peaks are kept by collections too. The other pools hardly ever shrink, and are only sampled.
static HeapUsage *peak_of(Pool pool)
{
    static HeapUsage peaks[POOL_COUNT];
    return is_of_heap(pool) ? &heap_history.peak[pool] : &peaks[pool];
}

static HeapUsage pool_usage(Pool pool)
{
    size_t used = pool == POOL_CODE ? code_heap_bytes_in_use() : low_bytes_in_use();
    HeapUsage usage =
        is_of_heap(pool)
            ? heap_part_usage((HeapPart)pool)
            : (HeapUsage){used, used, pool == POOL_CODE ? code_heap_capacity() : LOW_METADATA_SIZE};
    usage_raise_peak(peak_of(pool), usage);
    return usage;
}

static Ref describe_usage(Thread *thread, HeapUsage usage)
{
    HANDLE_SCOPE(thread);
    Handle object = construct_instance(thread, CLASS_MemoryUsage);
    if (object)
        INVOKE_KNOWN(thread, METHOD_MemoryUsage_init, {.ref = *object}, {.j = 0}, {.j = (int64_t)usage.used},
                     {.j = (int64_t)usage.committed}, {.j = (int64_t)usage.limit});
    return handle_ref(object);
}

// Only the old pool shows the heap's limit, because tools add up those of all.
static Ref describe_pool(Thread *thread, Pool pool, HeapUsage usage)
{
    usage.limit = pool < POOL_OLD ? SIZE_MAX : usage.limit;
    return describe_usage(thread, usage);
}

jobject management_pool_usage(JNIEnv *env, jobject pool)
{
    VM_ENTER(env);
    Pool found = find_pool(jni_ref(pool));
    return jni_local(thread, describe_pool(thread, found, pool_usage(found)));
}

jobject management_pool_peak(JNIEnv *env, jobject bean)
{
    VM_ENTER(env);
    Pool pool = find_pool(jni_ref(bean));
    pool_usage(pool);
    return jni_local(thread, describe_pool(thread, pool, *peak_of(pool)));
}

void management_reset_peak(Ref pool)
{
    *peak_of(find_pool(pool)) = pool_usage(find_pool(pool));
}

// What a young collection leaves of the old objects includes dead ones, which would set off false alarms.
static HeapUsage usage_after_collection(Pool pool)
{
    const CollectionRecord *young = &heap_history.last[COLLECTION_YOUNG],
                           *full = &heap_history.last[COLLECTION_FULL];
    HeapUsage usage = (pool == POOL_OLD || full->ended > young->ended ? full : young)->after[pool];
    usage.limit = heap_usage().limit;
    return usage;
}

jobject management_pool_after_collection(JNIEnv *env, jobject pool)
{
    VM_ENTER(env);
    Pool found = find_pool(jni_ref(pool));
    return is_of_heap(found) ? jni_local(thread, describe_pool(thread, found, usage_after_collection(found)))
                             : NULL;
}

jobject management_memory_usage(JNIEnv *env, jboolean of_heap)
{
    VM_ENTER(env);
    HeapUsage usage = of_heap ? heap_usage() : pool_usage(POOL_METADATA);
    if (!of_heap) {
        HeapUsage code = pool_usage(POOL_CODE);
        usage =
            (HeapUsage){usage.used + code.used, usage.committed + code.committed, usage.limit + code.limit};
    }
    return jni_local(thread, describe_usage(thread, usage));
}

// ---- Collections ----

jlong management_collector_total(Ref collector, ManagementAttribute attribute)
{
    CollectionTotals totals = heap_collection_totals(find_collector(collector));
    return attribute == ATTRIBUTE_COLLECTION_COUNT ? (jlong)totals.count : totals.nanos / NANOS_PER_MILLI;
}

// The library insists on at least one.
jint management_collector_extras(UNUSED JNIEnv *env, UNUSED jobject collector, CollectorExtra *extras,
                                 UNUSED jint count)
{
    extras[0] = (CollectorExtra){"PauseNanos", 'J', "How long the collection took, in nanoseconds"};
    return COLLECTOR_EXTRA_COUNT;
}

static jlong uptime_millis_at(int64_t monotonic_nanos)
{
    return (boot_uptime_nanos() - (os_monotonic_nanos() - monotonic_nanos)) / NANOS_PER_MILLI;
}

static bool fill_usages(Thread *thread, jobjectArray usages, const HeapUsage *of_heap)
{
    for (Pool pool = 0; pool < POOL_COUNT; pool++)
        if (!fill_element(thread, (Handle)usages, pool,
                          describe_pool(thread, pool, is_of_heap(pool) ? of_heap[pool] : pool_usage(pool))))
            return false;
    return true;
}

void management_last_collection(JNIEnv *env, jobject collector, CollectionReport *report)
{
    VM_ENTER(env);
    CollectionKind kind = find_collector(jni_ref(collector));
    CollectionRecord last = heap_history.last[kind];
    report->number = (jlong)heap_collection_totals(kind).count;
    report->start_millis = uptime_millis_at(last.began);
    report->end_millis = report->start_millis + (last.ended - last.began) / NANOS_PER_MILLI;
    report->extras[0].j = last.ended - last.began;
    report->extra_count = COLLECTOR_EXTRA_COUNT;
    if (!fill_usages(thread, report->before, last.before) || !fill_usages(thread, report->after, last.after))
        report->number = 0;
}

// ---- Notifications ----

// The library sets a high and a low mark to the same value.
enum { THRESHOLD_AFTER_COLLECTION_HIGH = 903 };

typedef struct Gauge {
    _Atomic(Handle) sensor;
    _Atomic int64_t threshold;
    bool is_over;
} Gauge;

static Gauge usage_gauges[POOL_COUNT], collection_gauges[POOL_COUNT];
static _Atomic bool has_listeners[COLLECTION_KIND_COUNT];
static _Atomic uint64_t reported_counts[COLLECTION_KIND_COUNT];

static Gauge *find_gauge(Ref pool, int threshold)
{
    return &(threshold < THRESHOLD_AFTER_COLLECTION_HIGH ? usage_gauges : collection_gauges)[find_pool(pool)];
}

static void read_gauge(Thread *thread, Gauge *gauge, HeapUsage usage, bool repeats)
{
    bool was_over = gauge->is_over;
    gauge->is_over = gauge->sensor && gauge->threshold > 0 && (int64_t)usage.used >= gauge->threshold;
    HANDLE_SCOPE(thread);
    if (gauge->is_over && (repeats || !was_over)) {
        Handle described = handle_new(thread, describe_usage(thread, usage));
        if (!thread_has_exception(thread))
            INVOKE_KNOWN(thread, METHOD_Sensor_trigger, {.ref = *gauge->sensor}, {.i = 1},
                         {.ref = *described});
    } else if (was_over && !gauge->is_over) {
        INVOKE_KNOWN(thread, METHOD_Sensor_clear, {.ref = *gauge->sensor});
    }
    exception_take(thread);
}

static Handle text_unless_failed(Thread *thread, const char *text)
{
    return handle_new(thread, thread_has_exception(thread) ? 0 : string_from_utf8(thread, text));
}

static void tell_listeners(Thread *thread, CollectionKind kind)
{
    HANDLE_SCOPE(thread);
    Handle bean = manager_beans[kind];
    Handle info =
        handle_new(thread, INVOKE_KNOWN(thread, METHOD_GarbageCollectorExtImpl_last, {.ref = *bean}).ref);
    Handle name = text_unless_failed(thread, manager_names[kind]);
    Handle action =
        text_unless_failed(thread, kind == COLLECTION_FULL ? "end of major GC" : "end of minor GC");
    Handle cause = text_unless_failed(thread, heap_history.last[kind].is_explicit ? "System.gc()"
                                                                                  : "Allocation Failure");
    if (!thread_has_exception(thread))
        INVOKE_KNOWN(thread, METHOD_GarbageCollectorExtImpl_notify, {.ref = *bean},
                     {.j = boot_start_millis() + boot_uptime_nanos() / NANOS_PER_MILLI}, {.ref = *name},
                     {.ref = *action}, {.ref = *cause}, {.ref = *info});
    exception_take(thread);
}

static void run_notifier(Thread *thread)
{
    if (!java_thread_adopt(thread, "Notification Thread", java_thread_system_group(), true))
        return;
    for (uint32_t seen = 0;; seen = collector_await_collection(thread, seen)) {
        for (CollectionKind kind = 0; kind < COLLECTION_KIND_COUNT; kind++) {
            uint64_t count = heap_collection_totals(kind).count;
            if (atomic_exchange(&reported_counts[kind], count) == count)
                continue;
            for (Pool pool = 0; pool < POOL_OLD + (kind == COLLECTION_FULL); pool++)
                read_gauge(thread, &collection_gauges[pool], usage_after_collection(pool), true);
            if (has_listeners[kind])
                tell_listeners(thread, kind);
        }
        for (Pool pool = 0; pool < POOL_COUNT; pool++)
            read_gauge(thread, &usage_gauges[pool], pool_usage(pool), false);
    }
}

static void start_notifier(void)
{
    static atomic_flag started = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&started))
        return;
    for (CollectionKind kind = 0; kind < COLLECTION_KIND_COUNT; kind++)
        reported_counts[kind] = heap_collection_totals(kind).count;
    thread_start_internal("Notification", run_notifier);
}

void management_set_sensor(JNIEnv *env, jobject pool, int threshold, jobject sensor)
{
    VM_ENTER(env);
    publish(&find_gauge(jni_ref(pool), threshold)->sensor, jni_ref(sensor));
    start_notifier();
}

jlong management_set_threshold(JNIEnv *env, jobject pool, int threshold, jlong bytes)
{
    VM_ENTER(env);
    return atomic_exchange(&find_gauge(jni_ref(pool), threshold)->threshold, bytes);
}

void management_notify_of_collections(JNIEnv *env, jobject collector, jboolean enabled)
{
    VM_ENTER(env);
    has_listeners[find_collector(jni_ref(collector))] = enabled;
    start_notifier();
}
