// The operating system as the class library asks the VM for it: clocks, libraries, processors
// and printing. Also the natives that are one machine instruction.

#include "base/options.h"
#include "base/os.h"
#include "jdk/jni_functions.h"

#include <dlfcn.h>
#include <math.h>
#include <unistd.h>

// ---- Time ----

#define NANOS_PER_SECOND INT64_C(1000000000)

JNIEXPORT jlong JVM_CurrentTimeMillis(UNUSED JNIEnv *env, UNUSED jclass unused)
{
    return os_wall_nanos() / 1000000;
}

JNIEXPORT jlong JVM_NanoTime(UNUSED JNIEnv *env, UNUSED jclass unused)
{
    return os_monotonic_nanos();
}

// The time in nanoseconds since `epoch_second`, or -1 if that is 2^32 seconds away or more.
JNIEXPORT jlong JVM_GetNanoTimeAdjustment(UNUSED JNIEnv *env, UNUSED jclass unused, jlong epoch_second)
{
    const int64_t limit = INT64_C(1) << 32;
    int64_t now = os_wall_nanos();
    int64_t seconds = now / NANOS_PER_SECOND - epoch_second;
    return seconds > -limit && seconds < limit ? seconds * NANOS_PER_SECOND + now % NANOS_PER_SECOND : -1;
}

BUILTIN(system_current_time_millis, "java/lang/System", "currentTimeMillis", NULL)
{
    return (Value){.j = JVM_CurrentTimeMillis(NULL, NULL)};
}

BUILTIN(system_nano_time, "java/lang/System", "nanoTime", NULL)
{
    return (Value){.j = os_monotonic_nanos()};
}

// ---- Arithmetic ----

BUILTIN(float_to_bits, "java/lang/Float", "floatToRawIntBits", NULL)
{
    return (Value){.bits = arguments[0].word};
}

BUILTIN_ALIAS(float_to_bits, "java/lang/Float", "intBitsToFloat");

BUILTIN(double_to_bits, "java/lang/Double", "doubleToRawLongBits", NULL)
{
    return (Value){.j = slots_long(arguments)};
}

BUILTIN_ALIAS(double_to_bits, "java/lang/Double", "longBitsToDouble");

BUILTIN(strict_math_sqrt, "java/lang/StrictMath", "sqrt", NULL)
{
    return (Value){.d = sqrt((Value){.j = slots_long(arguments)}.d)};
}

// ---- Libraries ----

JNIEXPORT void *JVM_LoadLibrary(const char *path, jboolean throw_on_failure)
{
    void *library = dlopen(path, RTLD_LAZY);
    if (!library && throw_on_failure) {
        AUTO_FREE char *reason = must_format("%s", dlerror());
        VM_ENTER(thread_env(thread_current()));
        throw_new(thread, CLASS_UnsatisfiedLinkError, "%s: %s", path, reason);
    }
    return library;
}

JNIEXPORT void JVM_UnloadLibrary(void *library)
{
    dlclose(library);
}

JNIEXPORT void *JVM_FindLibraryEntry(void *library, const char *name)
{
    return dlsym(library, name);
}

JNIEXPORT jboolean JVM_IsSupportedJNIVersion(jint version)
{
    return jni_supports_version(version);
}

// ---- The machine ----

JNIEXPORT jint JVM_ActiveProcessorCount(void)
{
    return options.processor_count;
}

JNIEXPORT jboolean JVM_IsPreviewEnabled(void)
{
    return options.enable_preview;
}

JNIEXPORT jboolean JVM_IsStaticallyLinked(void)
{
    return false;
}

// Whether a cgroup gives the process less than the machine has.
JNIEXPORT jboolean JVM_IsContainerized(void)
{
    return os_processor_count() < sysconf(_SC_NPROCESSORS_ONLN) ||
           os_physical_memory() < (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

JNIEXPORT void *JVM_LoadZipLibrary(void)
{
    AUTO_FREE char *path = must_format("%s/lib/libzip.so", options.java_home);
    return dlopen(path, RTLD_LAZY);
}

JNIEXPORT jboolean JVM_IsUseContainerSupport(void)
{
    return !options.ignores_containers;
}

// Whether a long can be compared and swapped without a lock.
JNIEXPORT jboolean JVM_SupportsCX8(void)
{
    return true;
}

// Where tools look for a VM's files, whatever java.io.tmpdir is.
JNIEXPORT jstring JVM_GetTemporaryDirectory(JNIEnv *env)
{
    return jni_NewStringUTF(env, P_tmpdir);
}

// Only Windows has to rewrite a path.
JNIEXPORT char *JVM_NativePath(char *path)
{
    return path;
}

// ---- Printing ----

// Unlike vsnprintf, returns -1 if the text does not fit.
JNIEXPORT int jio_vsnprintf(char *buffer, size_t size, const char *format, va_list arguments)
{
    if ((intptr_t)size <= 0)
        return -1;
    int length = vsnprintf(buffer, size, format, arguments);
    return length >= 0 && (size_t)length < size ? length : -1;
}

JNIEXPORT int jio_snprintf(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}

JNIEXPORT int jio_vfprintf(FILE *stream, const char *format, va_list arguments)
{
    return vfprintf(stream, format, arguments);
}

JNIEXPORT int jio_fprintf(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vfprintf(stream, format, arguments);
    va_end(arguments);
    return length;
}
