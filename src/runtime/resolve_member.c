// Resolution of fields and methods by name (JVMS 5.4.3.2 to 5.4.3.4), and the linking checks of
// the instructions that use them.

#include "runtime/resolve_member.h"

#include "runtime/access.h"
#include "runtime/constraint.h"
#include "runtime/exception.h"
#include "runtime/method_handle.h"

// ---- Fields ----

static void throw_field_violation(Thread *thread, const Class *from, const Field *field, const Name *type)
{
    Disagreement text = disagreement_describe(type, from, field->holder);
    throw_new(thread, CLASS_LinkageError,
              "loader constraint violation: when resolving field \"%s\" of type %s, the class loader %s of "
              "the current class, %s, and the class loader %s for the field's defining %s, %s, have "
              "different Class objects for type %s (%s; %s)",
              field->info->name->text, text.type, text.first.loader, text.first.name, text.second.loader,
              class_kind_name(field->holder), text.second.name, text.type, text.first.place,
              text.second.place);
    disagreement_free(&text);
}

Field *member_find_field(Thread *thread, const MemberReference *reference)
{
    Class *from = reference->from;
    Field *field = class_lookup_field(reference->named, reference->name, reference->descriptor);
    if (!field)
        throw_new(thread, CLASS_NoSuchFieldError, "%s", reference->name->text);
    if (!field || !from)
        return field;
    if (!access_check_field(thread, from, reference->named, field))
        return NULL;
    const Name *type = constraints_add(reference->descriptor, from->loader, field->holder->loader, !thread);
    if (type && thread)
        throw_field_violation(thread, from, field, type);
    return type ? NULL : field;
}

bool member_check_field_use(Thread *thread, const Field *field, Opcode opcode)
{
    bool wants_static = opcode == BC_GETSTATIC || opcode == BC_PUTSTATIC;
    if (LIKELY(field_is(field, ACC_STATIC) == wants_static))
        return true;
    AUTO_FREE char *holder = class_external_name(field->holder);
    throw_new(thread, CLASS_IncompatibleClassChangeError, "Expected %s field %s.%s",
              wants_static ? "static" : "non-static", holder, field->info->name->text);
    return false;
}

// ---- Finding methods ----

static bool has_polymorphic_methods(const Class *class)
{
    return class == known_classes[CLASS_MethodHandle] || class == known_classes[CLASS_VarHandle];
}

bool method_is_polymorphic(const Method *method)
{
    return method->kind == METHOD_NATIVE && method_is(method, ACC_VARARGS) &&
           has_polymorphic_methods(method->holder);
}

static Method *lookup_method(const MemberReference *reference)
{
    Class *named = reference->named;
    if (has_polymorphic_methods(named))
        for (uint32_t i = 0; i < named->method_count; i++)
            if (named->methods[i].info->name == reference->name && method_is_polymorphic(&named->methods[i]))
                return &named->methods[i];
    return class_lookup_method(named, reference->name, reference->descriptor);
}

static bool superclass_declares(const Class *class, const Name *name, const Name *descriptor)
{
    while ((class = class->super))
        if (class_declared_method(class, name, descriptor))
            return true;
    return false;
}

static void throw_no_such_method(Thread *thread, const MemberReference *reference)
{
    const Name *name = reference->name, *descriptor = reference->descriptor;
    if (name == NAME("<init>") && superclass_declares(reference->named, name, descriptor)) {
        AUTO_FREE char *class = class_external_name(reference->named);
        AUTO_FREE char *signature = method_external_signature(name, descriptor);
        throw_new(thread, CLASS_NoSuchMethodError, "%s: method '%s' not found", class, signature);
    } else {
        AUTO_FREE char *method =
            descriptor_format_method(reference->named->name->text, name->text, descriptor->text);
        throw_new(thread, CLASS_NoSuchMethodError, "'%s'", method);
    }
}

static void throw_method_violation(Thread *thread, const MemberReference *reference, const Method *method,
                                   const Name *type)
{
    AUTO_FREE char *name = descriptor_format_method(reference->named->name->text, reference->name->text,
                                                    reference->descriptor->text);
    Disagreement text = disagreement_describe(type, reference->from, method->holder);
    throw_new(thread, CLASS_LinkageError,
              "loader constraint violation: when resolving %s '%s' the class loader %s of the current class, "
              "%s, and the class loader %s for the method's defining class, %s, have different Class objects "
              "for the type %s used in the signature (%s; %s)",
              class_is_interface(reference->named) ? "interface method" : "method", name, text.first.loader,
              reference->from->name->text, text.second.loader, method->holder->name->text, type->text,
              text.first.place, text.second.place);
    disagreement_free(&text);
}

Method *member_find_method(Thread *thread, const MemberReference *reference, bool in_interface)
{
    if (class_is_interface(reference->named) != in_interface) {
        AUTO_FREE char *name = class_external_name(reference->named);
        throw_new(thread, CLASS_IncompatibleClassChangeError, "Found %s %s, but %s was expected",
                  in_interface ? "class" : "interface", name, in_interface ? "interface" : "class");
        return NULL;
    }
    Method *method = lookup_method(reference);
    if (!method) {
        throw_no_such_method(thread, reference);
        return NULL;
    }
    if (reference->from && !access_check_method(thread, reference->from, reference->named, method))
        return NULL;
    if (method_is_polymorphic(method)) {
        Method *primitive = method_handle_primitive(reference->name, reference->descriptor);
        return primitive ? primitive : method;
    }
    const Name *type = reference->from ? constraints_add(reference->descriptor, reference->from->loader,
                                                         method->holder->loader, !thread)
                                       : NULL;
    if (type && thread)
        throw_method_violation(thread, reference, method, type);
    return type ? NULL : method;
}

// ---- Binding calls ----

static bool check_static(Thread *thread, const Method *method, Opcode opcode)
{
    if (LIKELY(method_is(method, ACC_STATIC) == (opcode == BC_INVOKESTATIC)))
        return true;
    const char *complaint = opcode == BC_INVOKESTATIC    ? "Expected static"
                            : opcode == BC_INVOKEVIRTUAL ? "Expecting non-static"
                                                         : "Expected instance not static";
    AUTO_FREE char *name = method_external_name(method);
    throw_new(thread, CLASS_IncompatibleClassChangeError, "%s method '%s'", complaint, name);
    return false;
}

static bool check_direct_superinterface(Thread *thread, const Class *from, const Class *named,
                                        const Method *method)
{
    if (from == named || from->is_accessor)
        return true;
    for (uint32_t i = 0; i < from->interface_count; i++)
        if (from->interfaces[i] == named)
            return true;
    AUTO_FREE char *name =
        descriptor_format_method(named->name->text, method->info->name->text, method->info->descriptor->text);
    AUTO_FREE char *from_name = class_external_name(from);
    throw_new(thread, CLASS_IncompatibleClassChangeError,
              "Interface method reference: '%s', is in an indirect superinterface of %s", name, from_name);
    return false;
}

// Passes over static methods. One that is not static lies at `start` or above.
static Method *lookup_instance_method(const Class *start, const Name *name, const Name *descriptor)
{
    Method *method = class_lookup_method(start, name, descriptor);
    while (method_is(method, ACC_STATIC))
        method = class_lookup_method(method->holder->super, name, descriptor);
    return method;
}

// What invokespecial runs, other than a constructor (JVMS 6.5).
static Method *select_special(Thread *thread, const Class *from, const Class *named, Method *resolved)
{
    const Name *name = resolved->info->name, *descriptor = resolved->info->descriptor;
    const Class *start = named;
    if (from && class_is_interface(named) && !check_direct_superinterface(thread, from, named, resolved))
        return NULL;
    if (from && !class_is_interface(named) && from != named && class_is_subtype(from, named))
        start = from->super;

    Method *selected = start == named ? resolved : lookup_instance_method(start, name, descriptor);
    bool is_inherited_default = selected->holder != start && class_is_interface(selected->holder);
    if (is_inherited_default && throw_if_defaults_conflict(thread, start, name, descriptor))
        return NULL;
    if (method_is(selected, ACC_ABSTRACT)) {
        AUTO_FREE char *text = descriptor_format_method(named->name->text, name->text, descriptor->text);
        throw_new(thread, CLASS_AbstractMethodError, "'%s'", text);
        return NULL;
    }
    return selected;
}

static void bind_dispatched(Class *named, Method *method, CallTarget *target)
{
    if (method_is(method, ACC_PRIVATE | ACC_FINAL) || method->kind >= METHOD_INVOKE_BASIC) {
        target->receiver_class = class_is_interface(named) ? named : NULL;
    } else if (class_is_interface(named) || class_is_interface(method->holder)) {
        target->kind = CALL_INTERFACE;
        target->selector = selector_of(named, method);
    } else if (!(named->access & ACC_FINAL)) {
        target->kind = CALL_VIRTUAL;
    }
}

bool member_bind_call(Thread *thread, Class *from, Class *named, Method *method, Opcode opcode,
                      CallTarget *target)
{
    if (!check_static(thread, method, opcode))
        return false;
    *target = (CallTarget){.kind = CALL_DIRECT, .method = method};
    if (opcode == BC_INVOKEVIRTUAL || opcode == BC_INVOKEINTERFACE)
        bind_dispatched(named, method, target);
    else if (opcode == BC_INVOKESPECIAL && method->info->name != NAME("<init>"))
        target->method = select_special(thread, from, named, method);
    return target->method != NULL;
}

bool resolve_named_call(Thread *thread, Class *from, Class *named, const Name *name, const Name *descriptor,
                        Opcode opcode, CallTarget *target)
{
    MemberReference reference = {from, named, name, descriptor};
    bool in_interface =
        opcode == BC_INVOKEINTERFACE || (opcode != BC_INVOKEVIRTUAL && class_is_interface(named));
    Method *method = member_find_method(thread, &reference, in_interface);
    if (method && method_is_polymorphic(method)) {
        throw_no_such_method(thread, &reference);
        return false;
    }
    return method && member_bind_call(thread, from, named, method, opcode, target);
}
