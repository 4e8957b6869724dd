// The JVM_* functions that define and find classes.

#include "jdk/jvm_loader.h"

#include "base/scoped_lock.h"
#include "jdk/jni_functions.h"
#include "jdk/reflection.h"
#include "runtime/invoke.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"

// The flags of Lookup.defineClass, from MethodHandleNatives.Constants.
enum { NESTMATE_CLASS = 1, HIDDEN_CLASS = 2, STRONG_LOADER_LINK = 4, ACCESS_VM_ANNOTATIONS = 8 };

enum { MAX_NAME_LENGTH = UINT16_MAX };

Ref system_class_loader(void)
{
    return GET(Ref, class_mirror(known_classes[CLASS_ClassLoader]), ClassLoader, scl);
}

bool system_module_load(Thread *thread, const char *name)
{
    HANDLE_SCOPE(thread);
    Handle text = handle_new(thread, string_from_utf8(thread, name));
    if (*text)
        INVOKE_KNOWN(thread, METHOD_Modules_loadModule, {.ref = *text});
    return !thread_has_exception(thread);
}

static jclass local_mirror(Thread *thread, const Class *class)
{
    return class ? jni_local(thread, class_mirror(class)) : NULL;
}

// Throws `error` if no class can have the name.
static const Name *checked_name(Thread *thread, const char *name, KnownClass error)
{
    if (name && strlen(name) <= MAX_NAME_LENGTH)
        return name_of(name);
    if (name)
        throw_new(thread, error, "Class name exceeds maximum length of %d: %s", MAX_NAME_LENGTH, name);
    else
        throw_new(thread, error, "No class name given");
    return NULL;
}

static Class *define(Thread *thread, ClassDefinition *definition, const char *name, const jbyte *bytes,
                     jsize length)
{
    if (name && !(definition->name = checked_name(thread, name, CLASS_NoClassDefFoundError)))
        return NULL;
    definition->bytes = (Bytes){(const uint8_t *)bytes, (uint32_t)MAX(length, 0)};
    return loader_define(thread, definition);
}

JNIEXPORT jclass JVM_DefineClassWithSource(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                                           jsize length, jobject protection_domain, const char *source)
{
    VM_ENTER(env);
    SET_EXCEPTION_ASIDE(thread);
    ClassDefinition definition = {
        .loader = loader_of(jni_ref(loader)),
        .protection_domain = (Handle)protection_domain,
        .source = source,
    };
    return local_mirror(thread, define(thread, &definition, name, bytes, length));
}

JNIEXPORT jclass JVM_DefineClass(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                                 jsize length, jobject protection_domain)
{
    return JVM_DefineClassWithSource(env, name, loader, bytes, length, protection_domain, NULL);
}

jclass jni_DefineClass(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes, jsize length)
{
    return JVM_DefineClass(env, name, loader, bytes, length, NULL);
}

JNIEXPORT jclass JVM_LookupDefineClass(JNIEnv *env, jclass lookup, const char *name, const jbyte *bytes,
                                       jsize length, jobject protection_domain, jboolean initialize,
                                       int flags, jobject class_data)
{
    VM_ENTER(env);
    if (!lookup) {
        throw_new(thread, CLASS_IllegalArgumentException, "Lookup class is null");
        return NULL;
    }
    Class *host = jni_class(lookup);
    ClassDefinition definition = {
        .loader = host->loader,
        .protection_domain = (Handle)protection_domain,
        .source = "__JVM_LookupDefineClass__",
        .lookup = host,
        .class_data = (Handle)class_data,
        .is_hidden = flags & HIDDEN_CLASS,
        .is_nestmate = flags & NESTMATE_CLASS,
        .is_strong = flags & STRONG_LOADER_LINK,
        .reads_hints = flags & ACCESS_VM_ANNOTATIONS,
    };
    Class *class = define(thread, &definition, name, bytes, length);
    if (!class)
        return NULL;
    Handle mirror = handle_new(thread, class_mirror(class)); // Nothing else holds a weak hidden class.
    if ((!class->is_hidden || definition.is_nestmate) && class->package != host->package) {
        throw_new(thread, CLASS_IllegalArgumentException,
                  "Lookup class and defined class are in different packages");
        return NULL;
    }
    return (initialize ? class_initialize : class_link)(thread, class) ? jni_local(thread, *mirror) : NULL;
}

JNIEXPORT jclass JVM_FindLoadedClass(JNIEnv *env, jobject loader, jstring name)
{
    VM_ENTER(env);
    if (!name || string_length(jni_ref(name)) > MAX_NAME_LENGTH)
        return NULL;
    return local_mirror(thread,
                        loader_find_loaded(loader_of(jni_ref(loader)), string_to_class_name(jni_ref(name))));
}

JNIEXPORT jclass JVM_FindClassFromBootLoader(JNIEnv *env, const char *name)
{
    VM_ENTER(env);
    return name && strlen(name) <= MAX_NAME_LENGTH
               ? local_mirror(thread, loader_try_boot(thread, name_of(name)))
               : NULL;
}

static jclass found_class(Thread *thread, Class *class, bool initialize)
{
    return class && (!initialize || class_initialize(thread, class)) ? local_mirror(thread, class) : NULL;
}

JNIEXPORT jclass JVM_FindClassFromCaller(JNIEnv *env, const char *name, jboolean initialize, jobject loader,
                                         UNUSED jclass caller)
{
    VM_ENTER(env);
    const Name *checked = checked_name(thread, name, CLASS_ClassNotFoundException);
    return checked ? found_class(thread, loader_load(thread, loader_of(jni_ref(loader)), checked), initialize)
                   : NULL;
}

JNIEXPORT jclass JVM_FindPrimitiveClass(JNIEnv *env, const char *name)
{
    VM_ENTER(env);
    for (int type = TYPE_BOOLEAN; type < TYPE_LIMIT; type++)
        if (type != TYPE_REF && strcmp(type_keyword(type), name) == 0)
            return local_mirror(thread, class_primitive(type));
    throw_new(thread, CLASS_ClassNotFoundException, "%s", name);
    return NULL;
}

// Where the boot loader found the package's classes, or null if it has loaded none.
JNIEXPORT jstring JVM_GetSystemPackage(JNIEnv *env, jstring name)
{
    VM_ENTER(env);
    const Package *package = package_find(loader_boot(), string_to_name(jni_ref(name)));
    if (!package || !package->boot_source)
        return NULL;
    const Name *location = package->module->location;
    return jni_local(thread, string_from_utf8(thread, location ? location->text : package->boot_source));
}

// The caller frees the result.
static const Name **list_loaded_boot_packages(int32_t *count)
{
    SCOPED_LOCK(&loading_lock);
    const Name **names = must_allocate((loader_boot()->packages.count + 1) * sizeof *names);
    *count = 0;
    MAP_EACH (entry, loader_boot()->packages) {
        const Package *package = entry->value;
        if (package->boot_source && package->name->length)
            names[(*count)++] = package->name;
    }
    return names;
}

JNIEXPORT jobjectArray JVM_GetSystemPackages(JNIEnv *env)
{
    VM_ENTER(env);
    int32_t count;
    AUTO_FREE const Name **names = list_loaded_boot_packages(&count);
    return jni_local(thread, reflect_names(thread, names, count));
}
