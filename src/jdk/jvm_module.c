// The JVM_* functions by which java.lang.Module tells the VM of the module graph.
// That class is their only caller, and it has checked for null. Package names arrive with dots.

#include "base/options.h"
#include "jdk/jni_functions.h"
#include "runtime/boot_path.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"

static const Name *optional_name(jstring string)
{
    return string ? string_to_name(jni_ref(string)) : NULL;
}

static bool is_reserved_package(const Name *name)
{
    return strcmp(name->text, "java") == 0 || name_has_prefix(name, "java/");
}

static void throw_reserved_package(Thread *thread, const Loader *loader, const Name *package)
{
    AUTO_FREE char *description = loader_description(loader);
    AUTO_FREE char *name = descriptor_format_class(package->text);
    throw_new(thread, CLASS_IllegalArgumentException,
              "Class loader (instance of): %s tried to define prohibited package name: %s", description,
              name);
}

JNIEXPORT void JVM_DefineModule(JNIEnv *env, jobject module, jboolean is_open, jstring version,
                                jstring location, jobjectArray packages)
{
    VM_ENTER(env);
    Ref object = jni_ref(module);
    Module prototype = {
        .name = string_to_name(GET(Ref, object, Module, name)),
        .version = optional_name(version),
        .location = optional_name(location),
        .loader = loader_of(GET(Ref, object, Module, loader)),
        .is_open = is_open,
    };
    if (prototype.name == module_java_base()->name && prototype.loader != loader_boot()) {
        throw_new(thread, CLASS_IllegalArgumentException, "Class loader must be the boot class loader");
        return;
    }
    uint32_t count = packages ? (uint32_t)array_length(jni_ref(packages)) : 0;
    AUTO_FREE const Name **names = must_allocate((count + 1) * sizeof *names);
    for (uint32_t i = 0; i < count; i++) {
        names[i] = string_to_class_name(ELEMENTS(Ref, jni_ref(packages))[i]);
        if (!prototype.loader->is_privileged && is_reserved_package(names[i])) {
            throw_reserved_package(thread, prototype.loader, names[i]);
            return;
        }
    }
    module_define(thread, object, &prototype, names, count);
}

JNIEXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv *env, jobject module)
{
    VM_ENTER(env);
    module_set_boot_unnamed(thread, jni_ref(module));
}

// `role` is the parameter's name, for the message.
static Module *defined_module(Thread *thread, jobject object, const char *role)
{
    Module *module = module_of(jni_ref(object));
    if (!module)
        throw_new(thread, CLASS_IllegalArgumentException, "%s is invalid", role);
    return module;
}

// A null `to` stands for all unnamed modules.
JNIEXPORT void JVM_AddReadsModule(JNIEnv *env, jobject from, jobject to)
{
    VM_ENTER(env);
    Module *reader = defined_module(thread, from, "from_module");
    Module *read = reader && to ? defined_module(thread, to, "to_module") : NULL;
    if (read)
        module_add_reads(reader, read);
    else if (reader && !to)
        reader->reads_all_unnamed = true;
}

// NULL, with nothing thrown, if the module exports everything anyway.
static Package *package_to_export(Thread *thread, jobject from, jstring package_name)
{
    const Module *module = defined_module(thread, from, "from_module");
    if (!module || !module->name || module->is_open)
        return NULL;
    const Name *name = string_to_class_name(jni_ref(package_name));
    Package *package = package_find(module->loader, name);
    if (package && package->module == module)
        return package;
    throw_new(thread, CLASS_IllegalArgumentException, "Package %s not found in from_module %s", name->text,
              module->name->text);
    return NULL;
}

JNIEXPORT void JVM_AddModuleExports(JNIEnv *env, jobject from, jstring package_name, jobject to)
{
    VM_ENTER(env);
    Package *package = package_to_export(thread, from, package_name);
    Module *target = package ? defined_module(thread, to, "to_module") : NULL;
    if (target)
        package_add_export(package, target);
}

JNIEXPORT void JVM_AddModuleExportsToAll(JNIEnv *env, jobject from, jstring package_name)
{
    VM_ENTER(env);
    Package *package = package_to_export(thread, from, package_name);
    if (package)
        package->exported_to_all = true;
}

JNIEXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv *env, jobject from, jstring package_name)
{
    VM_ENTER(env);
    Package *package = package_to_export(thread, from, package_name);
    if (package)
        package->exported_to_unnamed = true;
}

// The JDK's own reader shares the VM's mapping, as a second one would count twice in the process's memory.
BUILTIN(native_image_map, "jdk/internal/jimage/NativeImageBuffer", "getNativeMap", NULL)
{
    AUTO_FREE char *path = string_to_utf8(arguments[0].ref);
    AUTO_FREE char *own = must_format("%s/lib/modules", options.java_home);
    Bytes image = boot_path_image();
    bool is_own = path && image.length && strcmp(path, own) == 0;
    return (Value){.ref = is_own ? direct_buffer_new(thread, (void *)image.data, (int32_t)image.length) : 0};
}
