// HotSpotDiagnosticMXBean's options: those that libraries read to learn how objects are laid out and how
// much memory they may use. Any other name is refused as one that does not exist, which they expect too.

#include "base/options.h"
#include "heap/heap.h"
#include "jdk/management.h"
#include "jdk/reflection.h"
#include "runtime/java_string.h"

typedef struct Flag {
    const char *name;
    bool is_boolean;
    jlong value;
} Flag;

// The name is NULL past the last.
static Flag flag_at(int32_t index)
{
    const Flag flags[] = {
        {"CompactStrings", true, true},
        {"DisableExplicitGC", true, options.ignores_explicit_gc},
        {"ExitOnOutOfMemoryError", true, options.exits_when_out_of_memory},
        {"HeapDumpOnOutOfMemoryError", true, false},
        {"InitialHeapSize", false, (jlong)options.initial_heap},
        {"MaxDirectMemorySize", false, (jlong)options.max_direct_memory},
        {"MaxHeapSize", false, (jlong)heap_usage().limit},
        {"ObjectAlignmentInBytes", false, 1 << heap_shift},
        {"ThreadStackSize", false, (jlong)((options.stack_size ? options.stack_size : MB) / KB)},
        {"UseCompressedClassPointers", true, true},
        {"UseCompressedOops", true, true},
        {"UseG1GC", true, false},
        {"UseParallelGC", true, false},
        {"UseSerialGC", true, false},
        {"UseShenandoahGC", true, false},
        {"UseZGC", true, false},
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

// Without `names`, reports all. Returns how many it found.
jint management_flags(JNIEnv *env, jobjectArray names, FlagReport *reports, jint count)
{
    VM_ENTER(env);
    jint found = 0;
    count = MIN(count, names ? array_length(jni_ref(names)) : management_flag_count());
    for (int32_t i = 0; i < count && !thread_has_exception(thread); i++) {
        AUTO_FREE char *name = names ? string_to_utf8(ELEMENTS(Ref, jni_ref(names))[i]) : NULL;
        Flag flag = flag_at(names ? find_flag(name) : i);
        reports[i] =
            (FlagReport){.name = jni_local(thread, string_from_utf8(thread, flag.name)),
                         .value = flag.is_boolean ? (jvalue){.z = flag.value} : (jvalue){.j = flag.value},
                         .type = flag.is_boolean ? FLAG_BOOLEAN : FLAG_LONG,
                         .origin = FLAG_ERGONOMIC,
                         .is_external = true};
        found += reports[i].name != NULL;
    }
    return thread_has_exception(thread) ? 0 : found;
}
