// The options of HotSpotDiagnosticMXBean and -XX:+PrintFlagsFinal: those that libraries read to learn how
// objects are laid out and how much memory they may use. Any other name is refused as one that does not
// exist, which they expect too.

#include "base/options.h"
#include "base/text.h"
#include "heap/heap.h"
#include "jdk/management.h"
#include "jdk/reflection.h"
#include "runtime/java_string.h"

#include <stdio.h>

typedef struct Flag {
    const char *name;
    bool is_boolean;
    jlong value;
    const char *text; // In place of the value, or NULL.
} Flag;

// The two that may be set while the program runs.
static bool is_writable(const char *name)
{
    return name && IS_ONE_OF(name, "HeapDumpOnOutOfMemoryError", "HeapDumpPath");
}

// The name is NULL past the last.
static Flag flag_at(int32_t index)
{
    const Flag flags[] = {
        {"ActiveProcessorCount", false, options.processor_count, NULL},
        {"CompactStrings", true, true, NULL},
        {"DisableExplicitGC", true, options.ignores_explicit_gc, NULL},
        {"ExitOnOutOfMemoryError", true, options.exits_when_out_of_memory, NULL},
        {"HeapDumpOnOutOfMemoryError", true, options.dumps_when_out_of_memory, NULL},
        {"HeapDumpPath", false, 0, options.heap_dump_path ? options.heap_dump_path : ""},
        {"InitialHeapSize", false, (jlong)options.initial_heap, NULL},
        {"MaxDirectMemorySize", false, (jlong)options.max_direct_memory, NULL},
        {"MaxHeapSize", false, (jlong)heap_usage().limit, NULL},
        {"ObjectAlignmentInBytes", false, 1 << heap_shift, NULL},
        {"ThreadStackSize", false, (jlong)((options.stack_size ? options.stack_size : MB) / KB), NULL},
        {"UseCompressedClassPointers", true, true, NULL},
        {"UseCompressedOops", true, true, NULL},
        {"UseContainerSupport", true, !options.ignores_containers, NULL},
        {"UseG1GC", true, false, NULL},
        {"UseParallelGC", true, false, NULL},
        {"UseSerialGC", true, false, NULL},
        {"UseShenandoahGC", true, false, NULL},
        {"UseZGC", true, false, NULL},
        {0},
    };
    return flags[index];
}

// For NULL, or a name that no flag has, gives the count.
static int32_t find_flag(const char *name)
{
    int32_t index = 0;
    while (flag_at(index).name && !(name && strcmp(flag_at(index).name, name) == 0))
        index++;
    return index;
}

jint management_flag_count(void)
{
    return find_flag(NULL);
}

static Ref flag_name(Thread *thread, UNUSED void *context, int32_t index)
{
    return string_from_utf8(thread, flag_at(index).name);
}

jobjectArray management_flag_names(JNIEnv *env)
{
    VM_ENTER(env);
    return jni_local(thread, reflect_array(thread, CLASS_String, management_flag_count(), flag_name, NULL));
}

static jvalue flag_value(Thread *thread, Flag flag)
{
    if (flag.text)
        return (jvalue){.l = jni_local(thread, string_from_utf8(thread, flag.text))};
    return flag.is_boolean ? (jvalue){.z = flag.value} : (jvalue){.j = flag.value};
}

// Without `names`, reports all. Returns how many it found.
jint management_flags(JNIEnv *env, jobjectArray names, FlagReport *reports, jint count)
{
    VM_ENTER(env);
    jint found = 0;
    count = MIN(count, names ? array_length(jni_ref(names)) : management_flag_count());
    for (int32_t i = 0; i < count && !thread_has_exception(thread); i++) {
        AUTO_FREE char *name = names ? string_to_utf8(ELEMENTS(Ref, jni_ref(names))[i]) : NULL;
        Flag flag = flag_at(names ? find_flag(name) : i);
        reports[i] = (FlagReport){.name = jni_local(thread, string_from_utf8(thread, flag.name)),
                                  .value = flag_value(thread, flag),
                                  .type = flag.is_boolean ? FLAG_BOOLEAN
                                          : flag.text     ? FLAG_TEXT
                                                          : FLAG_LONG,
                                  .origin = FLAG_ERGONOMIC,
                                  .is_writable = is_writable(flag.name),
                                  .is_external = true};
        found += reports[i].name != NULL;
    }
    return thread_has_exception(thread) ? 0 : found;
}

// The library has checked that it is writable. An old path is not freed, as a dump may be reading it.
void management_set_flag(JNIEnv *env, jstring name, jvalue value)
{
    VM_ENTER(env);
    AUTO_FREE char *text = string_to_utf8(jni_ref(name));
    if (flag_at(find_flag(text)).is_boolean)
        options.dumps_when_out_of_memory = value.z;
    else
        options.heap_dump_path = string_to_utf8(jni_ref(value.l));
}

void management_print_flags(void)
{
    puts("[Global flags]");
    for (int32_t i = 0; flag_at(i).name; i++) {
        Flag flag = flag_at(i);
        AUTO_FREE char *number = must_format("%lld", (long long)flag.value);
        printf("%9s %-40s = %-30s %20s {ergonomic}\n",
               flag.is_boolean ? "bool"
               : flag.text     ? "ccstr"
                               : "size_t",
               flag.name,
               flag.is_boolean ? flag.value ? "true" : "false"
               : flag.text     ? flag.text
                               : number,
               is_writable(flag.name) ? "{manageable}" : "{product}");
    }
    fflush(stdout);
}
