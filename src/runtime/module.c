// The VM's copy of the module graph, which java.lang.Module keeps up to date.

#include "base/imaged.h"
#include "base/scoped_lock.h"
#include "runtime/exception.h"
#include "runtime/loader.h"

static IMAGED Module *java_base;
static _Atomic bool java_base_defined;

// Both who reads whom and what is exported to whom. The key is the reading module or the exported
// package, above the other module; the value is the first one's loader. Under loading_lock.
static Map edges;

static Module *new_module(const Module *prototype)
{
    Loader *loader = prototype->loader;
    Module *module = memcpy(space_allocate(&loader->space, sizeof(Module)), prototype, sizeof(Module));
    module->object = root_set_add(&loader->space.roots, 0);
    return module;
}

void modules_bootstrap(void)
{
    java_base = new_module(&(Module){.name = name_of("java.base"), .loader = loader_boot()});
}

Module *module_java_base(void)
{
    return java_base;
}

bool modules_are_defined(void)
{
    return java_base_defined;
}

Module *module_of(Ref module)
{
    if (GET(Ref, module, Module, name))
        return low_address(GET(LowPointer, module, Module, vm_module));
    return &loader_of(GET(Ref, module, Module, loader))->unnamed_module;
}

// ---- Packages ----

const Name *package_name_of(const Name *class_name)
{
    const char *slash = memrchr(class_name->text, '/', class_name->length);
    return name_intern(class_name->text, slash ? (size_t)(slash - class_name->text) : 0);
}

static Package *new_package(const Name *name, Module *module)
{
    Package *package = space_allocate(&module->loader->space, sizeof(Package));
    package->name = name;
    package->module = module;
    map_put(&module->loader->packages, (uintptr_t)name, package);
    return package;
}

Package *package_find(Loader *loader, const Name *name)
{
    SCOPED_LOCK(&loading_lock);
    return map_get(&loader->packages, (uintptr_t)name);
}

Package *package_of(Loader *loader, const Name *name)
{
    SCOPED_LOCK(&loading_lock);
    Package *package = map_get(&loader->packages, (uintptr_t)name);
    if (package)
        return package;
    return new_package(name,
                       loader == loader_boot() && !java_base_defined ? java_base : &loader->unnamed_module);
}

// ---- Defining ----

static void set_module_of_mirror(Class *class, void *module)
{
    if (class->package->module == module)
        SET_REF(class_mirror(class), Class, module, *class->package->module->object);
}

// The boot loader's first classes are older than the objects of their modules.
static void adopt_early_classes(Thread *thread, Module *module)
{
    world_stop(thread);
    classes_for_each(set_module_of_mirror, module);
    world_resume(thread);
}

// Returns why the module cannot be defined, or NULL.
static char *find_conflict(const Module *prototype, const Name **packages, uint32_t count)
{
    const Loader *loader = prototype->loader;
    const char *name = prototype->name->text;
    if (map_get(&loader->modules, (uintptr_t)prototype->name))
        return must_format("Module %s is already defined", name);
    for (uint32_t i = 0; i < count; i++) {
        const Package *package = map_get(&loader->packages, (uintptr_t)packages[i]);
        if (!package || package->module->name == prototype->name)
            continue;
        if (package->module->name)
            return must_format(
                "Package %s for module %s is already in another module, %s, defined to the class loader",
                packages[i]->text, name, package->module->name->text);
        return must_format(
            "Package %s for module %s is already in the unnamed module defined to the class loader",
            packages[i]->text, name);
    }
    return NULL;
}

static void add_module(Ref object, const Module *prototype, const Name **packages, uint32_t count)
{
    Module *module = prototype->name == java_base->name ? java_base : new_module(prototype);
    module->version = prototype->version;
    module->location = prototype->location;
    *module->object = object;
    GET(LowPointer, object, Module, vm_module) = low_pointer(module);
    map_put(&module->loader->modules, (uintptr_t)module->name, module);
    for (uint32_t i = 0; i < count; i++)
        if (!map_get(&module->loader->packages, (uintptr_t)packages[i]))
            new_package(packages[i], module);
    if (module == java_base)
        java_base_defined = true;
}

bool module_define(Thread *thread, Ref object, const Module *prototype, const Name **packages, uint32_t count)
{
    pthread_mutex_lock(&loading_lock);
    AUTO_FREE char *conflict = find_conflict(prototype, packages, count);
    if (!conflict)
        add_module(object, prototype, packages, count);
    pthread_mutex_unlock(&loading_lock);

    if (conflict)
        throw_new(thread, CLASS_IllegalStateException, "%s", conflict);
    else if (prototype->name == java_base->name)
        adopt_early_classes(thread, java_base);
    return !conflict;
}

void module_set_boot_unnamed(Thread *thread, Ref object)
{
    Module *unnamed = &loader_boot()->unnamed_module;
    *unnamed->object = object;
    if (java_base_defined)
        adopt_early_classes(thread, unnamed);
}

// ---- Reads and exports ----

static uintptr_t edge_key(const void *from, const Module *to)
{
    return (uintptr_t)low_pointer(from) << 32 | low_pointer(to);
}

static void add_edge(const void *from, Loader *from_loader, const Module *to)
{
    SCOPED_LOCK(&loading_lock);
    map_put(&edges, edge_key(from, to), from_loader);
}

static bool has_edge(const void *from, const Module *to)
{
    SCOPED_LOCK(&loading_lock);
    return map_get(&edges, edge_key(from, to)) != NULL;
}

void module_add_reads(Module *from, Module *to)
{
    add_edge(from, from->loader, to);
}

void package_add_export(Package *package, Module *to)
{
    add_edge(package, package->module->loader, to);
}

bool module_reads(const Module *from, const Module *to)
{
    return from == to || !from->name || to == java_base || (!to->name && from->reads_all_unnamed) ||
           has_edge(from, to);
}

bool package_is_exported(const Package *package, const Module *to)
{
    const Module *module = package->module;
    return module == to || package->exported_to_all || !module->name || module->is_open ||
           (!to->name && package->exported_to_unnamed) || has_edge(package, to);
}

static bool edge_is_dead(MapEntry edge)
{
    const Loader *from_loader = edge.value;
    const Module *to = low_address((LowPointer)edge.key);
    return from_loader->space.roots.dead || to->loader->space.roots.dead;
}

void modules_purge(void)
{
    map_remove_if(&edges, edge_is_dead);
}

// ---- Messages ----

static bool starts_with(const Name *name, const char *prefix)
{
    return name && name_has_prefix(name, prefix);
}

// The JDK's own modules are named without their version.
static bool shows_version(const Module *module)
{
    return module->version && !starts_with(module->location, "jrt:/java.") &&
           !(module->loader->is_privileged && starts_with(module->location, "jrt:/jdk."));
}

static char *describe_module(const Module *module)
{
    AUTO_FREE char *loader = loader_description(module->loader);
    if (!module->name)
        return must_format("unnamed module of loader %s", loader);
    if (shows_version(module))
        return must_format("module %s@%s of loader %s", module->name->text, module->version->text, loader);
    return must_format("module %s of loader %s", module->name->text, loader);
}

char *class_describe_place(const Class *class, bool with_parent_loader)
{
    AUTO_FREE char *name = class_external_name(class);
    AUTO_FREE char *module = describe_module(class->package->module);
    if (!with_parent_loader || class->loader->space.roots.permanent)
        return must_format("%s is in %s", name, module);
    AUTO_FREE char *parent =
        loader_description(loader_of(GET(Ref, *class->loader->object, ClassLoader, parent)));
    return must_format("%s is in %s, parent loader %s", name, module, parent);
}

char *class_describe_places(const Class *first, const Class *second)
{
    if (first->package->module != second->package->module) {
        AUTO_FREE char *first_place = class_describe_place(first, false);
        AUTO_FREE char *second_place = class_describe_place(second, false);
        return must_format("%s; %s", first_place, second_place);
    }
    AUTO_FREE char *first_name = class_external_name(first);
    AUTO_FREE char *second_name = class_external_name(second);
    AUTO_FREE char *module = describe_module(first->package->module);
    return must_format("%s and %s are in %s", first_name, second_name, module);
}
