// JVMTI's functions for the VM as a whole: memory, errors, properties and search paths.

#include "base/os.h"
#include "jdk/jvm_arguments.h"
#include "jdk/jvm_loader.h"
#include "jdk/jvmti/environment.h"
#include "runtime/boot_path.h"
#include "runtime/collect.h"
#include "runtime/invoke.h"

static jvmtiError allocate(jvmtiEnv *env, jlong size, unsigned char **result)
{
    JVMTI_BEGIN(ANY_PHASE);
    REQUIRE(result, NULL_POINTER);
    REQUIRE(size >= 0, ILLEGAL_ARGUMENT);
    *result = size ? malloc((size_t)size) : NULL;
    return *result || !size ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

static jvmtiError deallocate(jvmtiEnv *env, unsigned char *memory)
{
    JVMTI_BEGIN(ANY_PHASE);
    free(memory);
    return JVMTI_ERROR_NONE;
}

static jvmtiPhase official_phase(void)
{
    static const jvmtiPhase phases[] = {[ONLOAD] = JVMTI_PHASE_ONLOAD,
                                        [PRIMORDIAL] = JVMTI_PHASE_PRIMORDIAL,
                                        [START] = JVMTI_PHASE_START,
                                        [LIVE] = JVMTI_PHASE_LIVE,
                                        [DEAD] = JVMTI_PHASE_DEAD};
    return phases[jvmti_phase];
}

#define VM_PROPERTY(function, Type, value)                  \
    static jvmtiError function(jvmtiEnv *env, Type *result) \
    {                                                       \
        JVMTI_BEGIN(ANY_PHASE);                             \
        REQUIRE(result, NULL_POINTER);                      \
        *result = value;                                    \
        return JVMTI_ERROR_NONE;                            \
    }

VM_PROPERTY(get_phase, jvmtiPhase, official_phase())
VM_PROPERTY(get_version_number, jint,
            JVMTI_VERSION_INTERFACE_JVMTI | jdk_release << JVMTI_VERSION_SHIFT_MAJOR)
VM_PROPERTY(get_jlocation_format, jvmtiJlocationFormat, JVMTI_JLOCATION_JVMBCI)
VM_PROPERTY(get_time, jlong, os_monotonic_nanos())
VM_PROPERTY(get_available_processors, jint, options.processor_count)

static jvmtiError list_no_extensions(jvmtiEnv *env, jint *count, void **result)
{
    JVMTI_BEGIN(ONLOAD | LIVE);
    REQUIRE(count && result, NULL_POINTER);
    *count = 0;
    *result = NULL;
    return JVMTI_ERROR_NONE;
}

static jvmtiError force_garbage_collection(jvmtiEnv *env)
{
    JVMTI_ENTER(LIVE);
    collect_full(thread);
    return JVMTI_ERROR_NONE;
}

// ---- Errors ----

#define ERRORS(X) \
    X(NONE) X(INVALID_THREAD) X(INVALID_THREAD_GROUP) X(INVALID_PRIORITY) X(THREAD_NOT_SUSPENDED) X(THREAD_SUSPENDED) \
    X(THREAD_NOT_ALIVE) X(INVALID_OBJECT) X(INVALID_CLASS) X(CLASS_NOT_PREPARED) X(INVALID_METHODID) \
    X(INVALID_LOCATION) X(INVALID_FIELDID) X(INVALID_MODULE) X(NO_MORE_FRAMES) X(OPAQUE_FRAME) X(TYPE_MISMATCH) \
    X(INVALID_SLOT) X(DUPLICATE) X(NOT_FOUND) X(INVALID_MONITOR) X(NOT_MONITOR_OWNER) X(INTERRUPT) \
    X(INVALID_CLASS_FORMAT) X(CIRCULAR_CLASS_DEFINITION) X(FAILS_VERIFICATION) X(INVALID_TYPESTATE) \
    X(UNSUPPORTED_VERSION) X(NAMES_DONT_MATCH) X(UNSUPPORTED_REDEFINITION_METHOD_ADDED) \
    X(UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED) X(UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED) \
    X(UNSUPPORTED_REDEFINITION_METHOD_DELETED) X(UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED) \
    X(UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED) X(UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED) \
    X(UNMODIFIABLE_CLASS) X(UNMODIFIABLE_MODULE) X(NOT_AVAILABLE) X(MUST_POSSESS_CAPABILITY) X(NULL_POINTER) \
    X(ABSENT_INFORMATION) X(INVALID_EVENT_TYPE) X(ILLEGAL_ARGUMENT) X(NATIVE_METHOD) X(CLASS_LOADER_UNSUPPORTED) \
    X(OUT_OF_MEMORY) X(ACCESS_DENIED) X(WRONG_PHASE) X(INTERNAL) X(UNATTACHED_THREAD) X(INVALID_ENVIRONMENT)

static const char *error_name(jvmtiError error)
{
    switch (error) {
#define X(name) \
    case JVMTI_ERROR_##name: return "JVMTI_ERROR_" #name;
        ERRORS(X)
#undef X
    }
    return NULL;
}

static jvmtiError get_error_name(jvmtiEnv *env, jvmtiError error, char **result)
{
    JVMTI_BEGIN(ANY_PHASE);
    REQUIRE(result, NULL_POINTER);
    *result = jvmti_text(error_name(error));
    return *result ? JVMTI_ERROR_NONE : JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

// ---- Properties ----

static jvmtiError get_system_property(jvmtiEnv *env, const char *name, char **result)
{
    JVMTI_BEGIN(ONLOAD | LIVE);
    REQUIRE(name && result, NULL_POINTER);
    *result = vm_property(name);
    return *result ? JVMTI_ERROR_NONE : JVMTI_ERROR_NOT_AVAILABLE;
}

// As on HotSpot, only a property that the VM has already.
static jvmtiError set_system_property(jvmtiEnv *env, const char *name, const char *value)
{
    AUTO_FREE char *old = NULL;
    REQUIRE(jvmti_phase == ONLOAD, WRONG_PHASE);
    jvmtiError error = get_system_property(env, name, &old);
    if (!error && value)
        VECTOR_PUSH(NULL, options.properties, (Property){jvmti_text(name), jvmti_text(value)});
    return error;
}

// ---- Search paths. Once the VM runs, they take only jars. ----

static char *joined(const char *paths, const char *path)
{
    return paths && *paths ? must_format("%s:%s", paths, path) : jvmti_text(path);
}

static jvmtiError add_to_bootstrap_search(jvmtiEnv *env, const char *path)
{
    JVMTI_BEGIN(ONLOAD | LIVE);
    REQUIRE(path, NULL_POINTER);
    REQUIRE(jvmti_phase == ONLOAD || boot_path_is_jar(path), ILLEGAL_ARGUMENT);
    if (jvmti_phase == ONLOAD)
        options.boot_class_path = joined(options.boot_class_path, path);
    boot_path_append(path);
    return JVMTI_ERROR_NONE;
}

static jvmtiError append_to_system_loader(Thread *thread, jstring path)
{
    Ref loader = system_class_loader();
    Method *append = class_lookup_method(object_class(loader), NAME("appendToClassPathForInstrumentation"),
                                         NAME("(Ljava/lang/String;)V"));
    REQUIRE(append && !method_is(append, ACC_STATIC), CLASS_LOADER_UNSUPPORTED);
    if (path)
        INVOKE(thread, append, {.ref = loader}, {.ref = jni_ref(path)});
    return exception_take(thread) ? JVMTI_ERROR_INTERNAL : JVMTI_ERROR_NONE;
}

static jvmtiError add_to_system_search(jvmtiEnv *env, const char *path)
{
    JVMTI_BEGIN(ONLOAD | LIVE);
    REQUIRE(path, NULL_POINTER);
    if (jvmti_phase == ONLOAD) {
        VECTOR_PUSH(NULL, options.properties,
                    (Property){"java.class.path", joined(options_property("java.class.path"), path)});
        return JVMTI_ERROR_NONE;
    }
    REQUIRE(thread_current(), UNATTACHED_THREAD);
    REQUIRE(boot_path_is_jar(path), ILLEGAL_ARGUMENT);
    jstring text = new_platform_string(thread_env(thread_current()), path);
    VM_ENTER(thread_env(thread_current()));
    return append_to_system_loader(thread, text);
}

void jvmti_add_system(JvmtiTable *table)
{
    table->Allocate = allocate;
    table->Deallocate = deallocate;
    table->GetPhase = get_phase;
    table->GetVersionNumber = get_version_number;
    table->GetJLocationFormat = get_jlocation_format;
    table->GetTime = get_time;
    table->GetAvailableProcessors = get_available_processors;
    table->GetExtensionFunctions = (void *)list_no_extensions;
    table->GetExtensionEvents = (void *)list_no_extensions;
    table->ForceGarbageCollection = force_garbage_collection;
    table->GetErrorName = get_error_name;
    table->GetSystemProperty = get_system_property;
    table->SetSystemProperty = set_system_property;
    table->AddToBootstrapClassLoaderSearch = add_to_bootstrap_search;
    table->AddToSystemClassLoaderSearch = add_to_system_search;
}
