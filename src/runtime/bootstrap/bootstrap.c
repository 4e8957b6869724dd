// Recognizes the call sites that the VM links itself, and defines the classes that are written for them.
#include "runtime/bootstrap/bootstrap.h"

#include "base/options.h"
#include "base/scoped_lock.h"
#include "runtime/construct.h"
#include "runtime/invoke.h"
#include "runtime/loader.h"

#define LOOKUP_AND_NAME "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;"
#define METHOD_TYPE "Ljava/lang/invoke/MethodType;"
#define METHOD_HANDLE "Ljava/lang/invoke/MethodHandle;"
#define RETURNS_SITE ")Ljava/lang/invoke/CallSite;"

typedef struct Bootstrap {
    const char *class, *name, *descriptor;
    bool (*link)(DynamicSite *site, LinkedCall *result);
} Bootstrap;

static const Bootstrap bootstraps[] = {
    {"java/lang/invoke/LambdaMetafactory", "metafactory",
     LOOKUP_AND_NAME METHOD_TYPE METHOD_TYPE METHOD_HANDLE METHOD_TYPE RETURNS_SITE, link_lambda},
    {"java/lang/invoke/LambdaMetafactory", "altMetafactory",
     LOOKUP_AND_NAME METHOD_TYPE "[Ljava/lang/Object;" RETURNS_SITE, link_lambda_with_flags},
    {"java/lang/invoke/StringConcatFactory", "makeConcatWithConstants",
     LOOKUP_AND_NAME METHOD_TYPE "Ljava/lang/String;[Ljava/lang/Object;" RETURNS_SITE, link_concatenation},
    {"java/lang/runtime/ObjectMethods", "bootstrap",
     LOOKUP_AND_NAME "Ljava/lang/invoke/TypeDescriptor;Ljava/lang/Class;Ljava/lang/String;[" METHOD_HANDLE
                     ")Ljava/lang/Object;",
     link_record_method},
};

// An agent that changes a bootstrap method expects it to run.
static bool is_instrumented(const Bootstrap *bootstrap)
{
    const Class *class =
        jdk_is_instrumented ? loader_find_loaded(loader_boot(), name_of(bootstrap->class)) : NULL;
    return class && class->revisions;
}

// Only the JDK defines classes in java.*, so the name settles it. A program's own loader may still refuse it.
static const Bootstrap *recognize(Thread *thread, const Edition *from, const uint8_t *handle)
{
    const ConstantPool *pool = &from->file->pool;
    if (handle[0] != REF_INVOKE_STATIC || pool_tag(pool, read_u16(handle + 1)) != CONSTANT_METHOD)
        return NULL;
    PoolMember member = pool_member(pool, read_u16(handle + 1));
    for (const Bootstrap *row = bootstraps; row < bootstraps + COUNT_OF(bootstraps); row++)
        if (strcmp(member.name->text, row->name) == 0 &&
            strcmp(member.descriptor->text, row->descriptor) == 0 &&
            strcmp(pool_class_name(pool, member.owner)->text, row->class) == 0)
            return !is_instrumented(row) &&
                           (from->class->loader->is_builtin || resolve_class(thread, from, member.owner))
                       ? row
                       : NULL;
    return NULL;
}

bool bootstrap_link(Thread *thread, const Edition *from, uint32_t index, LinkedCall *result)
{
    const ConstantPool *pool = &from->file->pool;
    PoolMember member = pool_member(pool, index);
    const uint8_t *entry = from->file->bootstrap_methods[member.owner];
    const Bootstrap *bootstrap = recognize(thread, from, pool_entry(pool, read_u16(entry)));
    if (!bootstrap)
        return false;

    HANDLE_SCOPE(thread);
    Arena arena = {0};
    DynamicSite site = {.thread = thread,
                        .from = from->class,
                        .edition = from,
                        .arena = &arena,
                        .name = member.name,
                        .arguments = entry + 4,
                        .argument_count = read_u16(entry + 2)};
    bool is_linked =
        site_resolve_type(&site, member.descriptor, &site.type) && bootstrap->link(&site, result);
    arena_free(&arena);
    return is_linked;
}

// ---- Reading a site ----

// The pool index, or 0.
static uint32_t take_index(DynamicSite *site, ConstantTag tag)
{
    uint32_t index = site->argument_count ? read_u16(site->arguments) : 0;
    if (pool_tag(&site->edition->file->pool, index) != tag)
        return 0;
    site->arguments += 2;
    site->argument_count--;
    return index;
}

const uint8_t *site_take(DynamicSite *site, ConstantTag tag)
{
    uint32_t index = take_index(site, tag);
    return index ? pool_entry(&site->edition->file->pool, index) : NULL;
}

Class *site_take_class(DynamicSite *site)
{
    uint32_t index = take_index(site, CONSTANT_CLASS);
    return index ? resolve_class(site->thread, site->edition, index) : NULL;
}

bool site_resolve_type(DynamicSite *site, const Name *descriptor, MethodType *type)
{
    uint32_t count = descriptor_signature(descriptor)->parameter_count;
    Class **classes = ARENA_ARRAY(site->arena, Class *, count + 1);
    bool is_resolved = resolve_descriptor(site->thread, site->from, descriptor, classes);
    *type = (MethodType){descriptor, classes, classes[count], count};
    return is_resolved;
}

bool site_decline(DynamicSite *site)
{
    exception_take(site->thread);
    return false;
}

// ---- Defining classes ----

// An interface's initializer runs only once, so its failure is reported here, in the JDK's form.
static void throw_internal_error(Thread *thread)
{
    Handle cause = handle_new(thread, exception_take(thread));
    Handle error = construct_instance(thread, CLASS_InternalError);
    if (error)
        INVOKE_KNOWN(thread, METHOD_InternalError_init, {.ref = *error}, {.ref = *cause});
    if (!thread_has_exception(thread))
        thread->abi.exception = handle_ref(error);
}

Class *site_define(DynamicSite *site, ClassWriter *writer, Class *host, bool is_nestmate)
{
    Thread *thread = site->thread;
    AUTO_FREE char *source = options.verbose_class ? class_external_name(host) : NULL;
    ClassDefinition definition = {
        .loader = host->loader,
        .name = writer->name,
        .bytes = writer_close(writer),
        .protection_domain = handle_new(thread, GET(Ref, class_mirror(host), Class, protection_domain)),
        .source = source,
        .lookup = host,
        .is_hidden = true,
        .is_nestmate = is_nestmate,
        .is_strong = true,
    };
    Class *class = definition.bytes.data ? loader_define(thread, &definition) : NULL;
    if (class) {
        class->is_generated = true;
        class->is_accessor = !is_nestmate;
    }
    if (!class || !class_link(thread, class)) {
        site_decline(site);
        return NULL;
    }
    if (class_initialize(thread, class))
        return class;
    throw_internal_error(thread);
    return NULL;
}

// Returns the adapter of that name, after making `offered` the one if there was none.
static Method *offer_adapter(const Name *name, Method *offered)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Map adapters;
    SCOPED_LOCK(&lock);
    Method *first = map_get(&adapters, (uintptr_t)name);
    if (!first && offered)
        map_put(&adapters, (uintptr_t)name, offered);
    return first ? first : offered;
}

Method *site_shared_adapter(DynamicSite *site, const Name *name,
                            void (*write)(DynamicSite *site, ClassWriter *writer))
{
    Method *adapter = offer_adapter(name, NULL);
    if (adapter)
        return adapter;
    ClassWriter writer;
    writer_open(&writer, site->arena, name, ACC_FINAL | ACC_SYNTHETIC);
    write(site, &writer);
    Class *class = site_define(site, &writer, known_classes[CLASS_Object], false);
    return class ? offer_adapter(name, &class->methods[0]) : NULL;
}

void method_force_inline(Method *method)
{
    ((MethodInfo *)method->info)->hints |= HINT_FORCE_INLINE; // No other thread knows the class yet.
}
