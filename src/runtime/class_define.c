// From the bytes of a class file to a published class (JVMS 5.3.5).

#include "base/options.h"
#include "base/os.h"
#include "base/scoped_lock.h"
#include "runtime/access.h"
#include "runtime/class_build.h"
#include "runtime/dormant.h"
#include "runtime/exception.h"
#include "runtime/hooks.h"
#include "runtime/identity.h"
#include "runtime/invoke.h"
#include "runtime/read_ahead.h"
#include "runtime/redefine.h"

#include <stdio.h>

enum { MAJOR_VERSION_OF_RELEASE_0 = 44 };

// The classes whose supertypes this thread is loading. To meet one again is a cycle.
typedef struct Deriving {
    const Class *draft;
    const struct Deriving *outer;
} Deriving;

static _Thread_local const Deriving *deriving;

static int64_t start_nanos;

// ---- Parsing ----

ParseOptions class_parse_options(const Name *name, bool is_trusted, bool is_privileged)
{
    return (ParseOptions){
        .expected_name = name ? name->text : NULL,
        .newest_version = (uint16_t)(jdk_release + MAJOR_VERSION_OF_RELEASE_0),
        .preview = options.enable_preview,
        .trusted = is_trusted,
        .privileged = is_privileged,
    };
}

ParsedFile class_parse_into(Thread *thread, Space *space, Bytes bytes, const ParseOptions *how)
{
    ClassError error;
    pthread_mutex_lock(&space->lock);
    ParsedFile parsed = {.before = space->arena};
    parsed.file = classfile_parse(&space->arena, boot_path_copy(&space->arena, bytes), how, &error);
    if (parsed.file)
        parsed.end = space->arena.next;
    else
        arena_rewind(&space->arena, parsed.before);
    pthread_mutex_unlock(&space->lock);
    if (!parsed.file)
        throw_class_error(thread, &error);
    return parsed;
}

// Programs probe again and again for a class that cannot load. Its file is freed unless something lies behind
// it.
static void discard(Space *space, const ParsedFile *parsed)
{
    SCOPED_LOCK(&space->lock);
    if (parsed->end && parsed->end == space->arena.next)
        arena_rewind(&space->arena, parsed->before);
}

static ParsedFile parse(Thread *thread, const ClassDefinition *definition, Space *space, bool is_mapped)
{
    bool is_trusted = options.verify != VERIFY_ALL && definition->loader == loader_boot() &&
                      (is_mapped || definition->reads_hints);
    ParseOptions how = class_parse_options(definition->name, is_trusted,
                                           definition->loader->is_privileged || definition->reads_hints);
    ParsedFile parsed = {.file = read_ahead_take(definition->name, definition->bytes, &how)};
    if (!parsed.file)
        parsed = class_parse_into(thread, space, definition->bytes, &how);
    if (parsed.file && hooks.cache_find && definition->source &&
        read_ahead_note(parsed.file, &how, space, name_of(definition->source)))
        parsed.end = NULL;
    return parsed;
}

static ParsedFile parse_transformed(Thread *thread, const ClassDefinition *definition, Space *space,
                                    Bytes bytes)
{
    ParseOptions how = class_parse_options(definition->name, false, definition->loader->is_privileged);
    return class_parse_into(thread, space, bytes, &how);
}

static bool check_name(Thread *thread, const ClassDefinition *definition, const ClassFile *file)
{
    if (definition->name && definition->name != file->name && !definition->is_hidden) {
        throw_new(thread, CLASS_NoClassDefFoundError, "%s (wrong name: %s)", definition->name->text,
                  file->name->text);
        return false;
    }
    if (!definition->loader->is_privileged && name_has_prefix(file->name, "java/")) {
        AUTO_FREE char *package = descriptor_format_class(package_name_of(file->name)->text);
        AUTO_FREE char *loader = loader_description(definition->loader);
        throw_new(thread, CLASS_SecurityException,
                  "Class loader (instance of): %s tried to load prohibited package name: %s", loader,
                  package);
        return false;
    }
    return true;
}

// ---- Supertypes ----

// Throws with a format that takes the two names.
#define REFUSE(thread, error, format, draft, super, ...)                                               \
    __extension__({                                                                                    \
        AUTO_FREE char *name_ = class_external_name(draft);                                            \
        AUTO_FREE char *super_name_ = class_external_name(super);                                      \
        throw_new(thread, error, format, name_, super_name_ __VA_OPT__(, ) __VA_ARGS__);               \
        false;                                                                                         \
    })

static bool permits(const Class *super, const Class *draft)
{
    Bytes permitted = classfile_attribute(super->file, super->file->attributes, "PermittedSubclasses");
    return !permitted.data || (super->package->module == draft->package->module &&
                               (draft->access & ACC_PUBLIC || super->package == draft->package) &&
                               class_attribute_lists(super, permitted, draft->name));
}

static bool check_accessible(Thread *thread, const Class *draft, const Class *super)
{
    if (class_can_access(draft, super))
        return true;
    AUTO_FREE char *denial = access_describe_module_denial(thread, draft, super);
    if (denial) {
        throw_new(thread, CLASS_IllegalAccessError, "%s check failed: %s",
                  class_is_interface(super) ? "superinterface" : "superclass access", denial);
        return false;
    }
    AUTO_FREE char *name = class_external_name(draft);
    AUTO_FREE char *super_name = class_external_name(super);
    AUTO_FREE char *places = class_describe_places(draft, super);
    const char *role = class_is_interface(super)      ? "superinterface"
                       : super->access & ACC_ABSTRACT ? "abstract superclass"
                                                      : "superclass";
    throw_new(thread, CLASS_IllegalAccessError, "class %s cannot access its %s %s (%s)", name, role,
              super_name, places);
    return false;
}

static bool check_superclass(Thread *thread, const Class *draft, const Class *super)
{
    KnownClass error = CLASS_IncompatibleClassChangeError;
    if (class_is_interface(super))
        return REFUSE(thread, error, "class %s has interface %s as super class", draft, super);
    if (super->access & ACC_FINAL)
        return REFUSE(thread, error, "class %s cannot inherit from final class %s", draft, super);
    if (!permits(super, draft))
        return REFUSE(thread, error, "class %s cannot inherit from sealed class %s", draft, super);
    if (super->is_accessor && draft->loader != loader_boot() && draft->loader->resolver == draft->loader) {
        AUTO_FREE char *name = class_external_name(draft);
        AUTO_FREE char *loader = loader_description(draft->loader);
        AUTO_FREE char *super_name = class_external_name(super);
        throw_new(thread, CLASS_IllegalAccessError,
                  "class %s loaded by %s cannot access jdk/internal/reflect superclass %s", name, loader,
                  super_name);
        return false;
    }
    return check_accessible(thread, draft, super);
}

static bool check_interface(Thread *thread, const Class *draft, const Class *super)
{
    KnownClass error = CLASS_IncompatibleClassChangeError;
    if (!class_is_interface(super)) {
        AUTO_FREE char *place = class_describe_place(super, false);
        return REFUSE(thread, error, "class %s can not implement %s, because it is not an interface (%s)",
                      draft, super, place);
    }
    if (!permits(super, draft))
        return class_is_interface(draft)
                   ? REFUSE(thread, error, "class %s cannot extend sealed interface %s", draft, super)
                   : REFUSE(thread, error, "class %s cannot implement sealed interface %s", draft, super);
    return check_accessible(thread, draft, super);
}

// Loaders see the interfaces asked for before the superclass, as they do on HotSpot.
static bool resolve_supertypes(Thread *thread, Class *draft)
{
    const ClassFile *file = draft->file;
    for (uint32_t i = 0; i < file->interface_count; i++)
        if (!(draft->interfaces[i] = loader_resolve(thread, draft->loader, file->interface_names[i])))
            return false;
    return !file->super_name || (draft->super = loader_resolve(thread, draft->loader, file->super_name));
}

static bool load_supertypes(Thread *thread, Class *draft)
{
    for (const Deriving *other = deriving; other; other = other->outer) {
        if (other->draft->name == draft->name && other->draft->loader == draft->loader) {
            throw_new(thread, CLASS_ClassCircularityError, "%s", draft->name->text);
            return false;
        }
    }
    Deriving self = {draft, deriving};
    deriving = &self;
    bool loaded = resolve_supertypes(thread, draft);
    deriving = self.outer;
    if (!loaded)
        return false;

    draft->is_accessor = draft->super && draft->super->is_accessor;
    if (draft->super && !check_superclass(thread, draft, draft->super))
        return false;
    for (uint32_t i = 0; i < draft->interface_count; i++)
        if (!check_interface(thread, draft, draft->interfaces[i]))
            return false;
    return true;
}

// ---- Building ----

static bool has_finalizer(const Class *class)
{
    const Method *method = class_declared_method(class, NAME("finalize"), NAME("()V"));
    if (!method || method_is(method, ACC_STATIC) || class_is_interface(class))
        return class->super && class->super->abi.has_finalizer;
    return method->info->code_length != 1; // A lone return does nothing.
}

// A hidden class's name gets a suffix that no other live class has.
static const Name *hidden_name(const Name *name, const ClassFile *file)
{
    return name_format("%s+0x%016x", name->text, low_pointer(file));
}

static KnownClass identify(const Loader *loader, const Name *name)
{
    return loader == loader_boot() ? release_identify(name) : NOT_KNOWN;
}

static void throw_duplicate(Thread *thread, const Loader *loader, const Class *existing)
{
    AUTO_FREE char *description = loader_description(loader);
    AUTO_FREE char *name = class_external_name(existing);
    AUTO_FREE char *place = class_describe_place(existing, true);
    throw_new(thread, CLASS_LinkageError, "loader %s attempted duplicate %s definition for %s. (%s)",
              description, class_kind_name(existing), name, place);
}

// Only the boot loader's threads may race to define one class.
static bool check_first_definition(Thread *thread, const Class *draft)
{
    bool is_checked = !draft->is_hidden && draft->loader != loader_boot();
    const Class *existing = is_checked ? loader_find_loaded(draft->loader, draft->name) : NULL;
    if (existing)
        throw_duplicate(thread, draft->loader, existing);
    return !existing;
}

// Makes the part of a class that lies outside the heap, and changes no other class.
static Class *derive_from(Thread *thread, const ClassDefinition *definition, Space *space,
                          const ClassFile *file, bool is_transformed)
{
    if (!check_name(thread, definition, file))
        return NULL;
    const Name *name = definition->name ? definition->name : file->name;
    size_t interfaces_size = file->interface_count * sizeof(Class *);
    AUTO_FREE Class **interfaces =
        must_allocate(interfaces_size + 1); // A failure leaves nothing in the space.
    Class draft = {
        .name = definition->is_hidden ? hidden_name(name, file) : name,
        .file = file,
        .interfaces = interfaces,
        .interface_count = file->interface_count,
        .loader = definition->loader,
        .space = space,
        .package = package_of(definition->loader, package_name_of(name)),
        .access = file->access,
        .type = TYPE_REF,
        .is_hidden = definition->is_hidden,
        .is_transformed = is_transformed,
    };
    if (!load_supertypes(thread, &draft) || !check_first_definition(thread, &draft))
        return NULL;
    draft.interfaces = memcpy(space_allocate(space, interfaces_size), interfaces, interfaces_size);
    identity_compute(&draft);
    class_make_members(&draft);
    Class *class = class_place(thread, &draft);
    if (!class)
        return NULL;

    KnownClass known = identify(class->loader, class->name);
    class_set_supertypes(class, class->super, class->interfaces, class->interface_count,
                         class_is_interface(class));
    class_lay_out_instances(class, known);
    bool unloads = space != &class->loader->space || !space->roots.permanent;
    class->abi.layout.owner = unloads ? &space->roots : NULL;
    class->abi.has_finalizer = !options.ignores_finalizers && has_finalizer(class);
    class->is_accessor |= known == CLASS_MagicAccessorImpl;
    class->edition = (Edition){class, file, .resolved = file->pool.meanings};
    return class;
}

static Class *derive(Thread *thread, const ClassDefinition *definition, Space *space, bool is_mapped)
{
    Transformed changed = UNLIKELY(hooks.transform_class) && !definition->is_hidden
                              ? hooks.transform_class(thread, definition)
                              : (Transformed){0};
    bool is_transformed = changed.bytes.data != NULL;
    ParsedFile parsed = is_transformed ? parse_transformed(thread, definition, space, changed.bytes)
                                       : parse(thread, definition, space, is_mapped);
    Class *class = parsed.file ? derive_from(thread, definition, space, parsed.file, is_transformed) : NULL;
    if (!class)
        discard(space, &parsed);
    else if (is_transformed)
        class_note_transformed(class, definition->bytes, changed.base);
    transformed_free(&changed);
    return class;
}

// Makes it whole, though nobody else can find it yet.
static bool complete(Thread *thread, Class *class)
{
    class_join_hierarchy(thread, class);
    if (known_classes[CLASS_Class] && !class_make_mirror(thread, class))
        return false;
    release_record_offsets(identify(class->loader, class->name), class);
    return true;
}

static Class *build(Thread *thread, const ClassDefinition *definition, Space *space)
{
    Class *class = derive(thread, definition, space, false);
    if (!class || !complete(thread, class))
        return NULL;
    SET_REF(class_mirror(class), Class, protection_domain, handle_ref(definition->protection_domain));
    SET_REF(class_mirror(class), Class, classData, handle_ref(definition->class_data));
    return class;
}

// ---- Publishing ----

static void announce(Thread *thread, Class *class, const char *source)
{
    space_add_class(class);
    if (UNLIKELY(hooks.class_defined))
        hooks.class_defined(thread, class);
    if (!options.verbose_class)
        return;
    AUTO_FREE char *name = class_external_name(class);
    dprintf(1, "[%.3fs][info][class,load] %s source: %s\n",
            (double)(os_monotonic_nanos() - start_nanos) / 1e9, name, source);
}

static const char *source_of(const ClassDefinition *definition)
{
    return definition->source ? definition->source : "__JVM_DefineClass__";
}

// Returns the class that holds the name, which is `class` unless another was first.
static Class *publish(Thread *thread, Class *class, const char *source)
{
    Loader *loader = class->loader;
    if (loader != loader_boot()) {
        INVOKE_KNOWN(thread, METHOD_ClassLoader_addClass, {.ref = *loader->object},
                     {.ref = class_mirror(class)});
        if (thread_has_exception(thread))
            return NULL;
    }
    Class *recorded = loader_record(thread, loader, class, identify(loader, class->name));
    if (recorded == class && dormant_claim(class))
        announce(thread, class, source);
    return recorded;
}

static Class *define_named(Thread *thread, const ClassDefinition *definition)
{
    Loader *loader = definition->loader;
    Class *class = build(thread, definition, &loader->space);
    Class *recorded = class ? publish(thread, class, source_of(definition)) : NULL;
    if (recorded && recorded != class && loader != loader_boot()) {
        throw_duplicate(thread, loader, recorded);
        return NULL;
    }
    return recorded;
}

static Class *define_hidden(Thread *thread, const ClassDefinition *definition)
{
    Class *host = definition->is_nestmate ? class_nest_host(thread, definition->lookup) : NULL;
    if (definition->is_nestmate && !host)
        return NULL;
    Space *space = &definition->loader->space;
    if (!definition->is_strong) {
        space = low_allocate(sizeof(Space));
        space_init(space, definition->loader);
    }
    Class *class = build(thread, definition, space);
    if (class) {
        class->nest_host = host ? host : class;
        if (host && host->is_hidden)
            root_set_add(&space->roots, class_mirror(host));
        announce(thread, class, source_of(definition));
    }
    if (!definition->is_strong)
        space_allow_unloading(space);
    return class;
}

Class *loader_define(Thread *thread, const ClassDefinition *definition)
{
    HANDLE_SCOPE(thread);
    handle_new(thread, *definition->loader->object);
    if (definition->is_hidden)
        return define_hidden(thread, definition);
    loader_lock(thread, definition->loader);
    Class *class = define_named(thread, definition);
    loader_unlock(thread, definition->loader);
    return class;
}

// As -verbose:class and the list of classes to read ahead name it.
static const char *source_of_boot_file(BootFile file)
{
    if (file.source)
        return file.source;
    return file.module == module_java_base()->name ? "jrt:/java.base"
                                                   : name_format("jrt:/%s", file.module->text)->text;
}

Class *class_derive_from_boot_path(Thread *thread, const Name *name, BootFile file)
{
    ClassDefinition definition = {
        .loader = loader_boot(), .name = name, .bytes = file.bytes, .source = source_of_boot_file(file)};
    return derive(thread, &definition, &loader_boot()->space, !file.source);
}

// Threads may race to load one class. Each makes its own, and all take the first that was recorded.
Class *class_publish_from_boot_path(Thread *thread, Class *class, BootFile file)
{
    if (!complete(thread, class))
        return NULL;
    if (!class->package->boot_source)
        class->package->boot_source = file.source ? file.source : "jrt:/";
    return publish(thread, class, source_of_boot_file(file));
}

// ---- Booting ----

void classes_open_jdk(void)
{
    start_nanos = os_monotonic_nanos();
    release_init();
    boot_path_open();
}

void classes_create_boot_loader(void)
{
    hierarchy_bootstrap();
    loader_bootstrap();
    release_bootstrap(&loader_boot()->space.arena);
    modules_bootstrap();
}

void classes_bootstrap(Thread *thread)
{
    read_ahead_start();

    // A mirror is an instance of Class, so Class and its supertypes get theirs afterwards.
    CHECK(known_class(thread, CLASS_Class));
    for (Class *class = loader_boot()->space.classes; class; class = class->next_in_space) {
        CHECK(class_make_mirror(thread, class));
        release_record_offsets(release_identify(class->name), class);
    }
    CHECK(known_class(thread, CLASS_String));
    arrays_bootstrap(thread);
}
