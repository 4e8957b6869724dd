// Class loaders: what each has loaded, and asking one for a class (JVMS 5.3.1 to 5.3.3).

#include "base/imaged.h"
#include "base/scoped_lock.h"
#include "runtime/class_build.h"
#include "runtime/constraint.h"
#include "runtime/dormant.h"
#include "runtime/edition.h"
#include "runtime/exception.h"
#include "runtime/invoke.h"
#include "runtime/java_string.h"
#include "runtime/monitor.h"

pthread_mutex_t loading_lock = PTHREAD_MUTEX_INITIALIZER;

static IMAGED Loader *boot_loader;

static Loader *new_loader(Ref object, Ref unnamed_module)
{
    Loader *loader = low_allocate(sizeof(Loader));
    space_init(&loader->space, loader);
    loader->object = root_set_add(&loader->space.roots, object);
    loader->resolver = loader;
    loader->unnamed_module.loader = loader;
    loader->unnamed_module.object = root_set_add(&loader->space.roots, unnamed_module);
    return loader;
}

void loader_bootstrap(void)
{
    boot_loader = new_loader(0, 0);
    boot_loader->is_privileged = true;
    boot_loader->is_builtin = true;
    boot_loader->is_parallel = true;

    // The boot image holds these tables. An arena is not thread-safe, so each lock has its own.
    boot_loader->space.selectors.arena = &boot_loader->space.arena;
    Arena *tables = boot_loader->packages.arena = low_allocate(sizeof(Arena));
    tables->low = true;
}

Loader *loader_boot(void)
{
    return boot_loader;
}

static _Atomic LowPointer *loader_field(Ref object)
{
    return &GET(_Atomic LowPointer, object, ClassLoader, vm_loader);
}

static Loader *adopt(Ref object)
{
    bool delegates = object_is(object, CLASS_DelegatingClassLoader);
    Loader *parent = delegates ? loader_of(GET(Ref, object, ClassLoader, parent)) : NULL;

    SCOPED_LOCK(&loading_lock);
    if (*loader_field(object))
        return low_address(*loader_field(object));
    Loader *loader = new_loader(object, GET(Ref, object, ClassLoader, unnamedModule));
    loader->is_privileged = object_is(object, CLASS_PlatformClassLoader);
    loader->is_builtin = loader->is_privileged || object_is(object, CLASS_AppClassLoader);
    loader->is_parallel = GET(Ref, object, ClassLoader, parallelLockMap) != 0;
    if (parent)
        loader->resolver = parent;
    if (!loader->is_builtin)
        space_allow_unloading(&loader->space);
    *loader_field(object) = low_pointer(loader);
    return loader;
}

Loader *loader_of(Ref class_loader)
{
    if (!class_loader)
        return boot_loader;
    Loader *loader = low_address(*loader_field(class_loader));
    return LIKELY(loader) ? loader : adopt(class_loader);
}

char *loader_description(const Loader *loader)
{
    Ref object = *loader->object;
    if (!object)
        return must_format("'bootstrap'");
    char *description = string_to_utf8(GET(Ref, object, ClassLoader, nameAndId));
    return description ? description : class_external_name(object_class(object));
}

void loader_lock(Thread *thread, const Loader *loader)
{
    if (!loader->is_parallel)
        monitor_enter(thread, *loader->object);
}

void loader_unlock(Thread *thread, const Loader *loader)
{
    if (!loader->is_parallel)
        monitor_exit(thread, *loader->object);
}

// ---- The record of loaded classes ----

static void keep_alive(Loader *loader, Loader *other)
{
    if (other == loader || other->space.roots.permanent || map_get(&loader->kept_loaders, (uintptr_t)other))
        return;
    map_put(&loader->kept_loaders, (uintptr_t)other, root_set_add(&loader->space.roots, *other->object));
}

static void throw_load_violation(Thread *thread, const Loader *loader, const Class *class,
                                 const Class *demanded)
{
    AUTO_FREE char *description = loader_description(loader);
    AUTO_FREE char *name = class_external_name(class);
    AUTO_FREE char *other_loader = loader_description(demanded->loader);
    AUTO_FREE char *place = class_describe_place(demanded, true);
    throw_new(
        thread, CLASS_LinkageError,
        "loader constraint violation: loader %s wants to load %s %s. A different %s with the same name was "
        "previously loaded by %s. (%s)",
        description, class_kind_name(class), name, class_kind_name(demanded), other_loader, place);
}

Class *loader_record(Thread *thread, Loader *loader, Class *class, KnownClass known)
{
    const Class *demanded;
    {
        SCOPED_LOCK(&loading_lock);
        Class *existing = map_get(&loader->classes, (uintptr_t)class->name);
        if (existing)
            return existing;
        demanded = constraint_settle(loader, class);
        if (!demanded) {
            map_put(&loader->classes, (uintptr_t)class->name, class);
            keep_alive(loader, class->loader);
            if (known != NOT_KNOWN)
                known_classes[known] = class;
            return class;
        }
    }
    throw_load_violation(thread, loader, class, demanded);
    return NULL;
}

static Class *find_recorded(Loader *loader, const Name *name)
{
    SCOPED_LOCK(&loading_lock);
    return map_get(&loader->classes, (uintptr_t)name);
}

// ---- Loading ----

static Class *load_from_boot_path(Thread *thread, const Name *name)
{
    Class *prepared = dormant_find(name);
    if (prepared)
        return dormant_wake(thread, prepared);
    const Package *package = package_find(boot_loader, package_name_of(name));
    const Module *module = package                 ? package->module
                           : modules_are_defined() ? &boot_loader->unnamed_module
                                                   : module_java_base();
    BootFile file = boot_path_find(thread, module->name, name);
    if (!file.bytes.data)
        return NULL;
    Class *class = class_derive_from_boot_path(thread, name, file);
    if (file.source)
        free((void *)file.bytes.data);
    return class ? class_publish_from_boot_path(thread, class, file) : NULL;
}

static Class *call_load_class(Thread *thread, Loader *loader, const Name *name)
{
    HANDLE_SCOPE(thread);
    AUTO_FREE char *dotted = descriptor_format_class(name->text);
    Handle string = handle_new(thread, string_from_utf8(thread, dotted));
    if (!*string)
        return NULL;
    Ref mirror =
        INVOKE_KNOWN(thread, METHOD_ClassLoader_loadClass, {.ref = *loader->object}, {.ref = *string}).ref;
    if (thread_has_exception(thread) || !mirror)
        return NULL;
    Class *class = mirror_class(mirror);
    if (class->name != name || !class->file || class->is_hidden)
        return NULL;
    return loader_record(thread, loader, class, NOT_KNOWN);
}

static Class *ask_loader(Thread *thread, Loader *loader, const Name *name)
{
    HANDLE_SCOPE(thread);
    handle_new(thread, *loader->object);
    loader_lock(thread, loader);
    Class *class = find_recorded(loader, name);
    if (!class)
        class = call_load_class(thread, loader, name);
    loader_unlock(thread, loader);
    return class;
}

static Class *load(Thread *thread, Loader *loader, const Name *name);

// The JDK's own loaders hand each package of the boot loader's modules straight to it, unless a security
// manager objects or an agent watches, so they need not be asked. Modules made for proxies are not among
// those, and have no location.
static Class *load_by_delegation(Thread *thread, Loader *loader, const Name *name)
{
    if (jdk_has_security_manager() || (thread && jdk_is_instrumented))
        return NULL;
    if (!thread) // This leaves no record, so it is only for names that no constraint can touch.
        return name_has_prefix(name, "java/") ? find_recorded(boot_loader, name) : NULL;
    const Package *package = package_find(boot_loader, package_name_of(name));
    if (!package || !package->module->location)
        return NULL;
    Class *class = load(thread, boot_loader, name);
    return class ? loader_record(thread, loader, class, NOT_KNOWN) : NULL;
}

static Class *load_array(Thread *thread, Loader *loader, const Name *name)
{
    if (!syntax_is_field_descriptor((Bytes){(const uint8_t *)name->text, name->length}, VERSION_JAVA_17))
        return NULL;
    size_t dimensions = strspn(name->text, "[");
    const char *element = name->text + dimensions;
    Class *class = *element == 'L' ? load(thread, loader, descriptor_class_name(element))
                                   : class_primitive(type_from_letter(*element));
    while (class && dimensions-- > 0)
        class = class_array_of(thread, class);
    return class;
}

// Throws only what the loader or the definition threw. With a NULL thread, loads nothing.
static Class *load(Thread *thread, Loader *loader, const Name *name)
{
    if (name->text[0] == '[')
        return load_array(thread, loader, name);
    Class *class = find_recorded(loader, name);
    if (class)
        return class;
    if (loader->resolver != loader)
        return load(thread, loader->resolver, name);
    if (loader == boot_loader)
        return thread ? load_from_boot_path(thread, name) : NULL;
    if (loader->is_builtin)
        class = load_by_delegation(thread, loader, name);
    return class || !thread || thread_has_exception(thread) ? class : ask_loader(thread, loader, name);
}

bool jdk_has_security_manager(void)
{
    return jdk_release < 25 && GET(Ref, class_mirror(known_classes[CLASS_System]), System, security) != 0;
}

Class *loader_find_loaded(Loader *loader, const Name *name)
{
    return name->text[0] == '[' ? load_array(NULL, loader, name) : find_recorded(loader, name);
}

Class *loader_try_boot(Thread *thread, const Name *name)
{
    return load(thread, boot_loader, name);
}

Class *loader_load(Thread *thread, Loader *loader, const Name *name)
{
    Class *class = load(thread, loader, name);
    if (!class && thread && !thread_has_exception(thread))
        throw_new(thread, CLASS_ClassNotFoundException, "%s", name->text);
    return class;
}

Class *loader_resolve(Thread *thread, Loader *loader, const Name *name)
{
    Class *class = load(thread, loader, name);
    if (class || !thread)
        return class;
    if (!thread_has_exception(thread) || object_is(thread->abi.exception, CLASS_ClassNotFoundException))
        throw_with_cause(thread, CLASS_NoClassDefFoundError, exception_take(thread), "%s", name->text);
    return NULL;
}

Class *loader_resolve_type(Thread *thread, Loader *loader, const char *type)
{
    BasicType basic = type_from_letter(*type);
    return basic == TYPE_REF ? loader_resolve(thread, loader, descriptor_class_name(type))
                             : class_primitive(basic);
}
