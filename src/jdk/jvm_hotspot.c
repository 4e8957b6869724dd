// Services of HotSpot that the class library calls and Hearth does not have: class data sharing,
// shared performance counters, JDK 17's incubating linker and the Vector API's intrinsics. Where HotSpot can
// turn a service off, each answers as it does then.

#include "jdk/boot.h"
#include "jdk/jni_functions.h"
#include "runtime/java_string.h"

// ---- Class data sharing ----

JNIEXPORT jboolean JVM_IsSharingEnabled(UNUSED JNIEnv *env)
{
    return false;
}

JNIEXPORT jboolean JVM_IsCDSDumpingEnabled(UNUSED JNIEnv *env)
{
    return false;
}

JNIEXPORT jboolean JVM_IsDumpingClassList(UNUSED JNIEnv *env)
{
    return false;
}

JNIEXPORT jint JVM_GetCDSConfigStatus(void)
{
    return 0;
}

// Decides the order of Set.of and Map.of, which with 0 would come from the clock. That order may shape
// generated classes, and those are only found in the cache if they are the same in each run.
JNIEXPORT jlong JVM_GetRandomSeedForDumping(void)
{
    return 0x48656172; // Any other would do.
}

// The class finds its archived fields still null, and computes them.
JNIEXPORT void JVM_InitializeFromArchive(UNUSED JNIEnv *env, UNUSED jclass mirror)
{
}

// The library calls these only after one of the queries above said yes, or for jcmd.
#define NEEDS_ARCHIVE(name)                                                                           \
    JNIEXPORT jobject name(JNIEnv *env)                                                               \
    {                                                                                                 \
        VM_ENTER(env);                                                                                \
        throw_new(thread, CLASS_UnsupportedOperationException, "Hearth has no class data archive");   \
        return NULL;                                                                                  \
    }

NEEDS_ARCHIVE(JVM_DefineArchivedModules)
NEEDS_ARCHIVE(JVM_DumpClassListToFile)
NEEDS_ARCHIVE(JVM_DumpDynamicArchive)
NEEDS_ARCHIVE(JVM_LogLambdaFormInvoker)
NEEDS_ARCHIVE(JVM_LookupLambdaProxyClassFromArchive)
NEEDS_ARCHIVE(JVM_NeedsClassInitBarrierForCDS)
NEEDS_ARCHIVE(JVM_RegisterLambdaProxyClassForArchiving)

// ---- Performance counters, in memory that no other process sees ----

#define PERF "jdk/internal/perf/Perf"

BUILTIN_ALIAS(builtin_do_nothing, PERF, "registerNatives");

// (this, name, variability, units, value)
BUILTIN(perf_create_long, PERF, "createLong", NULL)
{
    int64_t *counter = must_allocate(sizeof *counter);
    *counter = slots_long(&arguments[4]);
    return (Value){.ref = direct_buffer_new(thread, counter, sizeof *counter)};
}

// (this, name, variability, units, value, capacity)
BUILTIN(perf_create_byte_array, PERF, "createByteArray", NULL)
{
    Ref value = arguments[4].ref;
    int32_t capacity = (int32_t)arguments[5].word;
    if (!value || capacity < 0) {
        throw_new(thread, value ? CLASS_IllegalArgumentException : CLASS_NullPointerException, NULL);
        return (Value){0};
    }
    char *bytes = must_allocate((size_t)capacity);
    memcpy(bytes, ELEMENTS(char, value), (size_t)MIN(array_length(value), capacity));
    return (Value){.ref = direct_buffer_new(thread, bytes, capacity)};
}

BUILTIN(perf_attach, PERF, "attach", NULL)
{
    throw_new(thread, CLASS_IllegalArgumentException, "Hearth cannot read a VM's performance counters");
    return (Value){0};
}

BUILTIN_ALIAS(perf_attach, PERF, "attach0");

BUILTIN(perf_counter, PERF, "highResCounter", NULL)
{
    return (Value){.j = boot_uptime_nanos()};
}

BUILTIN(perf_frequency, PERF, "highResFrequency", NULL)
{
    return (Value){.j = 1000000000};
}

// ---- Events for JVMTI and Flight Recorder, to which nobody listens ----

#define UNHEARD(name) JNIEXPORT void name(void) {}

// clang-format off
UNHEARD(JVM_ReportFinalizationComplete)
UNHEARD(JVM_VirtualThreadStart)
UNHEARD(JVM_VirtualThreadEnd)
UNHEARD(JVM_VirtualThreadMount)
UNHEARD(JVM_VirtualThreadUnmount)
UNHEARD(JVM_VirtualThreadHideFrames)
UNHEARD(JVM_VirtualThreadDisableSuspend)
UNHEARD(JVM_VirtualThreadPinnedEvent)
// clang-format on

// ---- The incubating linker of JDK 17 ----

#define NEEDS_LINKER(function, class_name)                                                                 \
    BUILTIN(function, "jdk/internal/foreign/abi/" class_name, "registerNatives", NULL)                     \
    {                                                                                                      \
        throw_new(thread, CLASS_UnsupportedOperationException,                                             \
                  "Hearth does not link through jdk.incubator.foreign; use java.lang.foreign on JDK 21 or 25"); \
        return (Value){0};                                                                                 \
    }

NEEDS_LINKER(downcalls_register_natives, "ProgrammableInvoker")
NEEDS_LINKER(upcalls_register_natives, "ProgrammableUpcallHandler")

// ---- The Vector API, which then runs as plain Java ----

BUILTIN_ALIAS(builtin_do_nothing, "jdk/internal/vm/vector/VectorSupport", "registerNatives");

BUILTIN(vector_max_lane_count, "jdk/internal/vm/vector/VectorSupport", "getMaxLaneCount", NULL)
{
    return (Value){.i = -1};
}

BUILTIN(vector_cpu_features, "jdk/internal/vm/vector/VectorSupport", "getCPUFeatures", NULL)
{
    return (Value){.ref = string_from_utf8(thread, "")};
}
