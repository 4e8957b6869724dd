// The functions through which java.lang.management queries the VM. The JDK ships no header for them,
// so the numbers and structures here are those that its libmanagement is compiled with.
#pragma once

#include "jdk/entry.h"

typedef enum {
    ATTRIBUTE_CLASSES_LOADED = 1,
    ATTRIBUTE_CLASSES_UNLOADED,
    ATTRIBUTE_THREADS_STARTED,
    ATTRIBUTE_THREADS_LIVE,
    ATTRIBUTE_THREADS_PEAK,
    ATTRIBUTE_THREADS_DAEMON,
    ATTRIBUTE_START_TIME,
    ATTRIBUTE_COMPILATION_TIME,
    ATTRIBUTE_COLLECTION_TIME,
    ATTRIBUTE_COLLECTION_COUNT,
    ATTRIBUTE_UPTIME,
    ATTRIBUTE_VERBOSE_GC = 21,
    ATTRIBUTE_VERBOSE_CLASS,
    ATTRIBUTE_TIMES_CONTENTION,
    ATTRIBUTE_TIMES_THREADS,
    ATTRIBUTE_COUNTS_ALLOCATION,
    ATTRIBUTE_FLAG_COUNT = 104,
    ATTRIBUTE_PROCESS_ID = 201,
    ATTRIBUTE_PHYSICAL_MEMORY,
    ATTRIBUTE_COLLECTOR_EXTRA_COUNT = 401,
} ManagementAttribute;

// ---- management_threads.c. A thread id of 0 means the calling thread. ----

jint management_thread_info(JNIEnv *env, jlongArray ids, jint max_depth, jobjectArray infos);
jobjectArray management_dump_threads(JNIEnv *env, jlongArray ids, jboolean with_monitors,
                                     jboolean with_synchronizers, jint max_depth);
jobjectArray management_find_deadlocks(JNIEnv *env, jboolean monitors_only);
jobjectArray management_find_monitor_deadlocks(JNIEnv *env);
jlong management_cpu_time(JNIEnv *env, jlong id, jboolean with_system);
void management_cpu_times(JNIEnv *env, jlongArray ids, jlongArray times, jboolean with_system);
jlong management_allocated_by(JNIEnv *env, jlong id);
void management_allocated_by_each(JNIEnv *env, jlongArray ids, jlongArray sizes);
jlong management_allocated_by_all(JNIEnv *env);
void management_reset_contention_times(Thread *thread, jlong id); // Here 0 means every thread.

// ---- management_memory.c ----

typedef struct CollectorExtra {
    const char *name;
    char type;
    const char *description;
} CollectorExtra;

// The caller supplies the arrays, which have an element for each pool or extra.
typedef struct CollectionReport {
    jlong number, start_millis, end_millis;
    jobjectArray before, after;
    jint extra_capacity;
    jvalue *extras;
    jint extra_count;
} CollectionReport;

enum { COLLECTOR_EXTRA_COUNT = 1 };

jobjectArray management_pools(JNIEnv *env, jobject manager);
jobjectArray management_managers(JNIEnv *env, jobject pool);
jobject management_pool_usage(JNIEnv *env, jobject pool);
jobject management_pool_peak(JNIEnv *env, jobject bean);
jobject management_pool_after_collection(JNIEnv *env, jobject pool);
jobject management_memory_usage(JNIEnv *env, jboolean of_heap);
void management_set_sensor(JNIEnv *env, jobject pool, int threshold, jobject sensor);
jlong management_set_threshold(JNIEnv *env, jobject pool, int threshold, jlong bytes);
jint management_collector_extras(JNIEnv *env, jobject collector, CollectorExtra *extras, jint count);
void management_last_collection(JNIEnv *env, jobject collector, CollectionReport *report);
void management_notify_of_collections(JNIEnv *env, jobject collector, jboolean enabled);
jlong management_collector_total(Ref collector, ManagementAttribute attribute);
void management_reset_peak(Ref pool);

// ---- management_flags.c ----

typedef struct FlagReport {
    jstring name; // NULL if there is no such flag.
    jvalue value;
    enum { FLAG_BOOLEAN = 1, FLAG_TEXT, FLAG_LONG } type;
    enum { FLAG_ERGONOMIC = 6 } origin;
    unsigned is_writable : 1, is_external : 1;
    void *reserved[2];
} FlagReport;

jint management_flag_count(void);
void management_print_flags(void);
void management_set_flag(JNIEnv *env, jstring name, jvalue value);
jobjectArray management_flag_names(JNIEnv *env);
jint management_flags(JNIEnv *env, jobjectArray names, FlagReport *reports, jint count);

// Calls a static method of jdk.internal.agent.Agent that takes this string, or nothing if it is NULL.
void management_call_agent(Thread *thread, const char *name, const char *argument);
