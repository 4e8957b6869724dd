// The table of functions through which java.lang.management queries the VM.
//
// Hearth answers only the plain numbers: uptime, process id, counts of classes. Every other
// function throws UnsupportedOperationException. Having no table would be worse: ManagementFactory
// would then fail to initialize, with an Error that libraries which merely probe it do not catch.

#include "base/os.h"
#include "jdk/boot.h"
#include "jdk/entry.h"
#include "runtime/loader.h"

#include <pthread.h>
#include <unistd.h>

enum { MANAGEMENT_VERSION = 0x20030000 };

// The JDK ships no header for the table or for the attributes.
enum { SLOT_VERSION = 2, SLOT_OPTIONAL_SUPPORT = 3, SLOT_LONG_ATTRIBUTE = 12, SLOT_COUNT = 48 };

enum {
    ATTRIBUTE_CLASSES_LOADED = 1,
    ATTRIBUTE_CLASSES_UNLOADED = 2,
    ATTRIBUTE_START_TIME = 7,
    ATTRIBUTE_UPTIME = 11,
    ATTRIBUTE_PROCESS_ID = 201,
    ATTRIBUTE_PHYSICAL_MEMORY = 202,
};

// Stands for any function of the table: each takes the JNIEnv first, and returns a word or nothing.
static jlong unsupported(JNIEnv *env)
{
    VM_ENTER(env);
    throw_new(thread, CLASS_UnsupportedOperationException,
              "Hearth does not support this part of java.lang.management");
    return 0;
}

static jint get_version(UNUSED JNIEnv *env)
{
    return MANAGEMENT_VERSION;
}

static jint get_optional_support(UNUSED JNIEnv *env, uint32_t *feature_bits)
{
    *feature_bits = 0;
    return 0;
}

static jlong get_long_attribute(JNIEnv *env, UNUSED jobject bean, int attribute)
{
    switch (attribute) {
    case ATTRIBUTE_CLASSES_LOADED: return (jlong)classes_loaded_count();
    case ATTRIBUTE_CLASSES_UNLOADED: return (jlong)classes_unloaded_count();
    case ATTRIBUTE_START_TIME: return boot_start_millis();
    case ATTRIBUTE_UPTIME: return boot_uptime_nanos() / 1000000;
    case ATTRIBUTE_PROCESS_ID: return getpid();
    case ATTRIBUTE_PHYSICAL_MEMORY: return (jlong)os_physical_memory();
    default: return unsupported(env);
    }
}

static void *table[SLOT_COUNT];

static void fill_table(void)
{
    for (size_t i = 0; i < SLOT_COUNT; i++)
        table[i] = (void *)unsupported;
    table[SLOT_VERSION] = (void *)get_version;
    table[SLOT_OPTIONAL_SUPPORT] = (void *)get_optional_support;
    table[SLOT_LONG_ATTRIBUTE] = (void *)get_long_attribute;
}

JNIEXPORT void *JVM_GetManagement(jint version)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    return version == MANAGEMENT_VERSION ? table : NULL;
}
