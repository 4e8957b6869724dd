// Lambdas and method references, as LambdaMetafactory links them.
//
// The class that is written here is not verified, so the checks below are what makes it safe. They accept
// a subset of what the factory's specification allows.
#include "runtime/bootstrap/lambda.h"

#include "base/options.h"
#include "base/text.h"
#include "runtime/access.h"
#include "runtime/allocate.h"
#include "runtime/box.h"
#include "runtime/loader.h"
#include "runtime/resolve_member.h"

enum { FLAG_SERIALIZABLE = 1, FLAG_MARKERS = 2, FLAG_BRIDGES = 4 };

// The JDK's method handles take a few slots for themselves.
enum { MAX_SLOTS = 250 };

static bool take_method_type(DynamicSite *site, MethodType *type)
{
    const uint8_t *entry = site_take(site, CONSTANT_METHOD_TYPE);
    return entry && site_resolve_type(site, pool_name(&site->edition->file->pool, read_u16(entry)), type);
}

static bool take_method(Lambda *self)
{
    MethodType type;
    if (!take_method_type(self->site, &type))
        return false;
    VECTOR_PUSH(self->site->arena, self->methods, type);
    return true;
}

static int32_t take_count(DynamicSite *site) // Negative if there is none.
{
    const uint8_t *entry = site_take(site, CONSTANT_INTEGER);
    return entry ? (int32_t)read_u32(entry) : -1;
}

static void add_interface(Lambda *self, Class *interface)
{
    VECTOR_EACH (other, self->interfaces)
        if (*other == interface)
            return;
    VECTOR_PUSH(self->site->arena, self->interfaces, interface);
}

// ---- The target ----

// The JDK insists that the target's loader finds the same class, where the VM would only record a constraint.
static bool is_visible_to_target(const Lambda *self, const Class *class)
{
    class = class_innermost_element(class);
    Loader *loader = self->target->holder->loader;
    return class->type != TYPE_REF || class->loader == loader ||
           (class->loader == loader_boot() && name_has_prefix(class->name, "java/")) ||
           loader_load(self->site->thread, loader, class->name) == class;
}

// Whether the lambda's class can call it with an instruction, and with no effect on what the target sees.
static bool can_call_target(const Lambda *self)
{
    const Class *from = self->site->from;
    const Method *target = self->target;
    if (target->kind > METHOD_ABSTRACT || method_is_polymorphic(target) ||
        target->info->hints & HINT_CALLER_SENSITIVE || !class_can_access(from, target->holder))
        return false;
    if (method_is(target, ACC_STATIC) != (self->kind == REF_INVOKE_STATIC) ||
        (target->info->name->text[0] == '<') != (self->kind == REF_NEW_INVOKE_SPECIAL))
        return false;
    if (method_is(target, ACC_PRIVATE) && target->holder != self->named)
        return false;
    if (self->kind == REF_INVOKE_SPECIAL)
        return target->holder == from && method_is(target, ACC_PRIVATE);
    return !method_is(target, ACC_PROTECTED) || target->holder->package == from->package;
}

static void complete_target_type(Lambda *self)
{
    MethodType *type = &self->target_type;
    if (self->kind == REF_NEW_INVOKE_SPECIAL) {
        type->result = self->named;
    } else if (self->kind != REF_INVOKE_STATIC) {
        Class **parameters = ARENA_ARRAY(self->site->arena, Class *, type->count + 1);
        parameters[0] = self->named;
        memcpy(parameters + 1, type->parameters, type->count++ * sizeof(Class *));
        type->parameters = parameters;
    }
}

static bool take_target(Lambda *self)
{
    DynamicSite *site = self->site;
    const ConstantPool *pool = &site->edition->file->pool;
    const uint8_t *handle = site_take(site, CONSTANT_METHOD_HANDLE);
    if (!handle || handle[0] < REF_INVOKE_VIRTUAL)
        return false;
    self->kind = handle[0];
    PoolMember member = pool_member(pool, read_u16(handle + 1));
    bool in_interface = pool_tag(pool, read_u16(handle + 1)) == CONSTANT_INTERFACE_METHOD;
    self->named = resolve_class(site->thread, site->edition, member.owner);
    if (!self->named || class_is_array(self->named) || class_is_interface(self->named) != in_interface ||
        !site_resolve_type(site, member.descriptor, &self->target_type))
        return false;

    MemberReference reference = {site->from, self->named, member.name, member.descriptor};
    if (!class_link(site->thread, self->named) ||
        !(self->target = member_find_method(site->thread, &reference, in_interface)) ||
        !can_call_target(self))
        return site_decline(site);
    const MethodType *type = &self->target_type;
    for (uint32_t i = 0; i <= type->count; i++)
        if (!is_visible_to_target(self, i < type->count ? type->parameters[i] : type->result))
            return site_decline(site);
    complete_target_type(self);
    return true;
}

// ---- Types ----

static bool is_assignable(const Class *from, const Class *to)
{
    return from == to || (from->type == TYPE_REF && to->type == TYPE_REF && class_is_subtype(from, to));
}

// A result may also take a cast.
static bool is_adaptable(const Lambda *self, const Class *from, const Class *to, bool is_result)
{
    if (from->type == TYPE_VOID || to->type == TYPE_VOID)
        return to->type == TYPE_VOID;
    if (to->type == TYPE_REF && from->type == TYPE_REF)
        return is_result || is_assignable(from, to);
    if (to->type == TYPE_REF) {
        const Class *box = loader_try_boot(self->site->thread, box_class_name(from->type));
        return box && is_assignable(box, to);
    }
    BasicType primitive = from->type == TYPE_REF ? box_class_type(from) : from->type;
    if (primitive == TYPE_REF)
        return is_result && from->name != NAME("java/lang/Void");
    return value_widen(&(Value){0}, primitive, to->type);
}

static bool fits_target(const Lambda *self)
{
    const MethodType *captured = &self->site->type, *passed = &self->dynamic_type,
                     *target = &self->target_type;
    if (captured->count + passed->count != target->count || self->target->argument_slots > MAX_SLOTS)
        return false;
    bool has_receiver = self->kind != REF_INVOKE_STATIC && self->kind != REF_NEW_INVOKE_SPECIAL;
    for (uint32_t i = 0; i < target->count; i++) {
        const Class *from =
            i < captured->count ? captured->parameters[i] : passed->parameters[i - captured->count];
        const Class *to = target->parameters[i];
        bool fits = i == 0 && has_receiver ? is_assignable(from, to)
                    : i < captured->count  ? from == to
                                           : is_adaptable(self, from, to, false);
        if (!fits)
            return false;
    }
    return is_adaptable(self, target->result, passed->result, true);
}

static bool specializes(const MethodType *type, const MethodType *erased)
{
    if (type->count != erased->count)
        return false;
    for (uint32_t i = 0; i < type->count; i++)
        if (!is_assignable(type->parameters[i], erased->parameters[i]))
            return false;
    return is_assignable(type->result, erased->result);
}

// The factory's debugging switches and a security manager's checks are the JDK's to serve.
static bool is_jdk_needed(void)
{
    VECTOR_EACH (property, options.properties)
        if (text_after(property->name, "jdk.internal.lambda."))
            return true;
    return jdk_has_security_manager();
}

static bool is_usual(const Lambda *self)
{
    const DynamicSite *site = self->site;
    if (site->argument_count || site->from->is_hidden || strpbrk(site->name->text, "<>") || is_jdk_needed())
        return false;
    VECTOR_EACH (interface, self->interfaces)
        if (!class_is_interface(*interface))
            return false;
    VECTOR_EACH (method, self->methods)
        if (!specializes(&self->dynamic_type, method))
            return false;

    // The serialized form names the target's class, which the JDK picks in its own way if it is inherited.
    return fits_target(self) && (!self->is_serializable || self->target->holder == self->named);
}

// ---- Linking ----

static void write_constant_adapter(UNUSED DynamicSite *site, ClassWriter *writer)
{
    writer_begin_method(writer, ACC_STATIC, NAME("get"), NAME("(Ljava/lang/Object;)Ljava/lang/Object;"));
    put_load(writer, TYPE_REF, 0);
    put_return(writer, TYPE_REF);
    writer_end_method(writer, 1, 1);
}

static bool link(Lambda *self, LinkedCall *result)
{
    static _Atomic unsigned counter;
    DynamicSite *site = self->site;
    if (!is_usual(self))
        return false;
    ClassWriter writer;
    writer_open(
        &writer, site->arena,
        name_format(jdk_release < 21 ? "%s$$Lambda$%u" : "%s$$Lambda", site->from->name->text, ++counter),
        ACC_FINAL | ACC_SYNTHETIC);
    lambda_write_class(self, &writer);
    Class *class = site_define(site, &writer, site->from, true);
    if (!class)
        return false;
    if (site->type.count) {
        method_force_inline(&class->methods[0]);
        method_force_inline(&class->methods[1]);
        *result = (LinkedCall){.adapter = &class->methods[1]};
        return true;
    }

    // One that captures nothing has a single instance, which is the site's appendix.
    Method *adapter = site_shared_adapter(site, NAME("java/lang/Object$$Constant"), write_constant_adapter);
    *result = (LinkedCall){adapter, .appendix = adapter ? allocate_instance(site->thread, class) : 0};
    return result->appendix != 0;
}

static bool take_common_arguments(Lambda *self)
{
    add_interface(self, self->site->type.result);
    return take_method(self) && take_target(self) && take_method_type(self->site, &self->dynamic_type);
}

bool link_lambda(DynamicSite *site, LinkedCall *result)
{
    Lambda self = {.site = site};
    return take_common_arguments(&self) && link(&self, result);
}

static bool take_marker(Lambda *self)
{
    Class *marker = site_take_class(self->site);
    if (marker)
        add_interface(self, marker);
    return marker != NULL;
}

static bool take_list(Lambda *self, bool (*take)(Lambda *self))
{
    int32_t count = take_count(self->site);
    while (count > 0 && take(self))
        count--;
    return count == 0;
}

bool link_lambda_with_flags(DynamicSite *site, LinkedCall *result)
{
    Lambda self = {.site = site};
    int32_t flags = take_common_arguments(&self) ? take_count(site) : -1;
    if (flags < 0 || (flags & FLAG_MARKERS && !take_list(&self, take_marker)) ||
        (flags & FLAG_BRIDGES && !take_list(&self, take_method)))
        return false;
    self.is_serializable = flags & FLAG_SERIALIZABLE;
    if (self.is_serializable && !lambda_has_serializable_interface(&self))
        add_interface(&self, known_classes[CLASS_Serializable]);
    return link(&self, result);
}
