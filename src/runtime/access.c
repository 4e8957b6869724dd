#include "runtime/access.h"

#include "runtime/allocate.h"
#include "runtime/exception.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"
#include "runtime/module.h"
#include "runtime/resolve.h"

// ---- Classes ----

bool class_can_access(const Class *from, const Class *class)
{
    class = class_innermost_element(class);
    if (from->package == class->package || from->is_accessor || class->type != TYPE_REF)
        return true;
    const Module *module = from->package->module;
    return class->access & ACC_PUBLIC && module_reads(module, class->package->module) &&
           package_is_exported(class->package, module);
}

static char *module_label(Thread *thread, const Module *module)
{
    if (module->name)
        return must_format("module %s", module->name->text);
    return must_format("unnamed module @0x%x",
                       *module->object ? object_identity_hash(thread, *module->object) : 0);
}

char *access_describe_module_denial(Thread *thread, const Class *from, const Class *class)
{
    if (!(class->access & ACC_PUBLIC))
        return NULL;
    AUTO_FREE char *from_name = class_external_name(from);
    AUTO_FREE char *name = class_external_name(class);
    AUTO_FREE char *from_module = module_label(thread, from->package->module);
    AUTO_FREE char *module = module_label(thread, class->package->module);
    AUTO_FREE char *package = descriptor_format_class(class->package->name->text);
    AUTO_FREE char *reason = module_reads(from->package->module, class->package->module)
                                 ? must_format("%s does not export %s to %s", module, package, from_module)
                                 : must_format("%s does not read %s", from_module, module);
    return must_format("class %s (in %s) cannot access class %s (in %s) because %s", from_name, from_module,
                       name, module, reason);
}

static void throw_class_denied(Thread *thread, const Class *from, const Class *class)
{
    AUTO_FREE char *denial = access_describe_module_denial(thread, from, class);
    if (denial) {
        throw_new(thread, CLASS_IllegalAccessError, "%s", denial);
        return;
    }
    AUTO_FREE char *name = class_external_name(class);
    AUTO_FREE char *from_name = class_external_name(from);
    AUTO_FREE char *places = class_describe_places(class, from);
    throw_new(thread, CLASS_IllegalAccessError, "failed to access class %s from class %s (%s)", name,
              from_name, places);
}

bool access_check_class(Thread *thread, const Class *from, const Class *class)
{
    if (class_can_access(from, class))
        return true;
    if (thread)
        throw_class_denied(thread, from, class_innermost_element(class));
    return false;
}

// ---- Nests ----

bool class_attribute_lists(const Class *class, Bytes attribute, const Name *name)
{
    for (uint32_t at = 2; at < attribute.length; at += 2)
        if (pool_class_name(&class->file->pool, read_u16(attribute.data + at)) == name)
            return true;
    return false;
}

static bool hosts(const Class *host, const Class *member)
{
    return host->file && host->package == member->package &&
           class_attribute_lists(host, classfile_attribute(host->file, host->file->attributes, "NestMembers"),
                                 member->name);
}

static Class *find_nest_host(Thread *thread, Class *class)
{
    Bytes attribute =
        class->file ? classfile_attribute(class->file, class->file->attributes, "NestHost") : (Bytes){0};
    if (!attribute.data)
        return class;
    Class *host = resolve_class(thread, &class->edition, read_u16(attribute.data));
    if (host)
        return hosts(host, class) ? host : class;
    if (!thread || object_is(thread->abi.exception, CLASS_VirtualMachineError))
        return NULL;
    exception_take(thread);
    return class;
}

Class *class_nest_host(Thread *thread, Class *class)
{
    Class *host = class->nest_host;
    if (host)
        return host;
    Class *found = find_nest_host(thread, class);
    return !found || atomic_compare_exchange_strong(&class->nest_host, &host, found) ? found : host;
}

// ---- Members ----

static bool are_nestmates(Thread *thread, Class *first, Class *second)
{
    const Class *host = class_nest_host(thread, first);
    return host && host == class_nest_host(thread, second);
}

static bool can_access_member(Thread *thread, Class *from, const Class *named, Class *holder, unsigned access)
{
    if (access & ACC_PUBLIC || from == holder || from->is_accessor)
        return true;
    if (access & ACC_PRIVATE)
        return (thread || from->package == holder->package) && are_nestmates(thread, from, holder);
    if (from->package == holder->package)
        return true;
    return access & ACC_PROTECTED && class_is_subtype(from, holder) &&
           (access & ACC_STATIC || class_is_subtype(from, named) || class_is_subtype(named, from));
}

// Why a class is not in the nest that it claims, to be added to a message. Empty if it is.
static char *describe_nest_fault(Thread *thread, Class *class)
{
    Bytes claim = classfile_attribute(class->file, class->file->attributes, "NestHost");
    if (!claim.data || class->nest_host != class || class->is_hidden)
        return must_format("%s", "");
    AUTO_FREE char *name = class_external_name(class);
    const Class *host = resolve_class(thread, &class->edition, read_u16(claim.data));
    if (!host) {
        Ref error = exception_take(thread);
        AUTO_FREE char *claimed =
            descriptor_format_class(pool_class_name(&class->file->pool, read_u16(claim.data))->text);
        AUTO_FREE char *kind = class_external_name(object_class(error));
        AUTO_FREE char *text = string_to_utf8(GET(Ref, error, Throwable, detailMessage));
        return must_format(", (Nest host resolution of %s with host %s failed: %s: %s)", name, claimed, kind,
                           text ? text : "null");
    }
    AUTO_FREE char *host_name = class_external_name(host);
    AUTO_FREE char *loader = loader_description(class->loader);
    AUTO_FREE char *host_loader = loader_description(host->loader);
    return must_format(", (Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s)", name,
                       loader, host_name, host_loader,
                       !host->file                       ? "host is not an instance class"
                       : host->package == class->package ? "current type is not listed as a nest member"
                                                         : "types are in different packages");
}

static void throw_member_denied(Thread *thread, Class *from, Class *holder, unsigned access,
                                const char *member)
{
    AUTO_FREE char *holder_fault = access & ACC_PRIVATE ? describe_nest_fault(thread, holder) : NULL;
    AUTO_FREE char *own_fault = access & ACC_PRIVATE ? describe_nest_fault(thread, from) : NULL;
    AUTO_FREE char *from_name = class_external_name(from);
    AUTO_FREE char *places = class_describe_places(from, holder);
    throw_new(thread, CLASS_IllegalAccessError, "class %s tried to access %s%s%s%s (%s)%s%s", from_name,
              access & ACC_ABSTRACT ? "abstract " : "", access & ACC_PROTECTED ? "protected " : "",
              access & ACC_PRIVATE ? "private " : "", member, places, holder_fault ? holder_fault : "",
              own_fault ? own_fault : "");
}

bool access_check_field(Thread *thread, Class *from, const Class *named, const Field *field)
{
    if (can_access_member(thread, from, named, field->holder, field->info->access))
        return true;
    if (thread && !thread_has_exception(thread)) {
        AUTO_FREE char *holder = class_external_name(field->holder);
        AUTO_FREE char *member = must_format("field %s.%s", holder, field->info->name->text);
        throw_member_denied(thread, from, field->holder, field->info->access, member);
    }
    return false;
}

bool access_check_method(Thread *thread, Class *from, const Class *named, const Method *method)
{
    bool is_array_clone = class_is_array(named) && method->info->name == NAME("clone"); // Public by JLS 10.7.
    if (is_array_clone || can_access_member(thread, from, named, method->holder, method->info->access))
        return true;
    if (thread && !thread_has_exception(thread)) {
        AUTO_FREE char *name = method_external_name(method);
        AUTO_FREE char *member = must_format("method '%s'", name);
        throw_member_denied(thread, from, method->holder, method->info->access, member);
    }
    return false;
}
