// The table of functions behind java.lang.management, and the plain numbers and switches among them.

#include "base/options.h"
#include "base/os.h"
#include "jdk/boot.h"
#include "jdk/heap_dump.h"
#include "jdk/java_thread.h"
#include "jdk/management.h"
#include "jit/stats.h"
#include "runtime/blocking.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"

#include <unistd.h>

enum { VERSION_3 = 0x20030000, VERSION_4 = 0x20040000 };

// A bit for each of: memory thresholds, compilation time, contention times, the CPU time of this and of other
// threads, held monitors, held synchronizers, allocation by thread. The next would be diagnostic commands.
enum { SUPPORTED_FEATURES = 0xff };

enum { STATISTIC_PEAK_THREADS = 801, STATISTIC_CONTENTION_TIME = 803, STATISTIC_PEAK_USAGE = 805 };

// Stands for any function of the table: each takes the JNIEnv first, and returns a word or nothing.
static jlong unsupported(JNIEnv *env)
{
    VM_ENTER(env);
    throw_new(thread, CLASS_UnsupportedOperationException,
              "Hearth has no diagnostic commands, nor HotSpot's internal counters");
    return 0;
}

static jint get_version(UNUSED JNIEnv *env)
{
    return jdk_release < 21 ? VERSION_3 : VERSION_4;
}

static jint get_features(UNUSED JNIEnv *env, uint32_t *feature_bits)
{
    *feature_bits = SUPPORTED_FEATURES;
    return 0;
}

static jlong compilation_millis(void)
{
    int64_t nanos = 0;
    for (int effort = 0; effort < EFFORT_COUNT; effort++)
        nanos += jit_stats.efforts[effort].cpu_nanos;
    return nanos / NANOS_PER_MILLI;
}

static jlong collector_total(JNIEnv *env, jobject collector, ManagementAttribute attribute)
{
    VM_ENTER(env);
    return management_collector_total(jni_ref(collector), attribute);
}

static jlong get_number(JNIEnv *env, jobject bean, ManagementAttribute attribute)
{
    switch (attribute) {
    case ATTRIBUTE_CLASSES_LOADED: return (jlong)classes_loaded_count();
    case ATTRIBUTE_CLASSES_UNLOADED: return (jlong)classes_unloaded_count();
    case ATTRIBUTE_THREADS_STARTED: return thread_counts.started;
    case ATTRIBUTE_THREADS_LIVE: return thread_counts.live;
    case ATTRIBUTE_THREADS_PEAK: return thread_counts.peak;
    case ATTRIBUTE_THREADS_DAEMON: return thread_counts.daemons;
    case ATTRIBUTE_START_TIME: return boot_start_millis();
    case ATTRIBUTE_COMPILATION_TIME: return compilation_millis();
    case ATTRIBUTE_COLLECTION_TIME:
    case ATTRIBUTE_COLLECTION_COUNT: return collector_total(env, bean, attribute);
    case ATTRIBUTE_UPTIME: return boot_uptime_nanos() / NANOS_PER_MILLI;
    case ATTRIBUTE_FLAG_COUNT: return management_flag_count();
    case ATTRIBUTE_PROCESS_ID: return getpid();
    case ATTRIBUTE_PHYSICAL_MEMORY: return (jlong)os_physical_memory();
    case ATTRIBUTE_COLLECTOR_EXTRA_COUNT: return COLLECTOR_EXTRA_COUNT;
    default: return unsupported(env);
    }
}

// CPU time and allocation cost nothing to keep, so their switches only matter to the library.
static bool *find_switch(ManagementAttribute attribute)
{
    static bool times_threads = true, counts_allocation = true;
    switch (attribute) {
    case ATTRIBUTE_VERBOSE_GC: return &options.verbose_gc;
    case ATTRIBUTE_VERBOSE_CLASS: return &options.verbose_class;
    case ATTRIBUTE_TIMES_CONTENTION: return &threads_time_contention;
    case ATTRIBUTE_TIMES_THREADS: return &times_threads;
    default: return &counts_allocation;
    }
}

static jboolean get_switch(UNUSED JNIEnv *env, ManagementAttribute attribute)
{
    return *find_switch(attribute);
}

static jboolean set_switch(UNUSED JNIEnv *env, ManagementAttribute attribute, jboolean value)
{
    bool before = *find_switch(attribute);
    *find_switch(attribute) = value;
    return before;
}

static jboolean reset_statistic(JNIEnv *env, jvalue subject, int statistic)
{
    VM_ENTER(env);
    switch (statistic) {
    case STATISTIC_PEAK_THREADS: thread_counts.peak = thread_counts.live; return true;
    case STATISTIC_CONTENTION_TIME: management_reset_contention_times(thread, subject.j); return true;
    case STATISTIC_PEAK_USAGE: management_reset_peak(jni_ref(subject.l)); return true;
    default: return false;
    }
}

// Only live objects are written, whatever the caller asks for.
static jint dump_heap(JNIEnv *env, jstring file, UNUSED jboolean only_live)
{
    VM_ENTER(env);
    AUTO_FREE char *path = string_to_utf8(jni_ref(file));
    int error = path ? heap_dump(thread, path) : 0;
    if (!path || error)
        throw_new(thread, path ? CLASS_IOException : CLASS_NullPointerException, "%s",
                  path ? strerror(error) : "Output file name cannot be null.");
    return thread_has_exception(thread) ? -1 : 0;
}

// The library calls none of the slots that are left out.
static void *const table[] = {
    [2] = (void *)get_version,
    [3] = (void *)get_features,
    [4] = (void *)management_thread_info,
    [5] = (void *)management_pools,
    [6] = (void *)management_managers,
    [7] = (void *)management_pool_usage,
    [8] = (void *)management_pool_peak,
    [9] = (void *)management_allocated_by,
    [10] = (void *)management_allocated_by_each,
    [11] = (void *)management_memory_usage,
    [12] = (void *)get_number,
    [13] = (void *)get_switch,
    [14] = (void *)set_switch,
    [16] = (void *)management_find_monitor_deadlocks,
    [18] = (void *)management_flag_names,
    [19] = (void *)management_flags,
    [20] = (void *)unsupported, // The times of internal threads.
    [21] = (void *)reset_statistic,
    [22] = (void *)management_set_sensor,
    [23] = (void *)management_set_threshold,
    [24] = (void *)management_pool_after_collection,
    [25] = (void *)management_collector_extras,
    [26] = (void *)management_last_collection,
    [27] = (void *)management_cpu_time,
    [28] = (void *)management_cpu_times,
    [29] = (void *)dump_heap,
    [30] = (void *)management_find_deadlocks,
    [31] = (void *)management_set_flag,
    [32] = (void *)management_allocated_by_all,
    [33] = (void *)management_dump_threads,
    [34] = (void *)management_notify_of_collections,
    [35 ... 39] = (void *)unsupported, // Diagnostic commands.
};

// Version 4 has one function in a new slot, and all later ones a slot higher.
JNIEXPORT const void *JVM_GetManagement(jint version)
{
    enum { OLD_SLOT = 32, NEW_SLOT = 9 };
    static void *reordered[COUNT_OF(table) + 1];
    if (version != VERSION_4)
        return version == VERSION_3 ? table : NULL;
    for (size_t slot = 0; slot < COUNT_OF(table); slot++)
        reordered[slot + (slot >= NEW_SLOT)] = table[slot];
    reordered[NEW_SLOT] = table[OLD_SLOT];
    return reordered;
}
