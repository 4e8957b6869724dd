// Reflection can write the final instance fields of all classes but records and hidden ones. It cannot reach
// into java.base unless an option opens that, so some of the JDK's classes are trusted too.
#include "jit/constancy.h"

#include "runtime/loader.h"

static bool is_of_jdk(const Class *class)
{
    return class->loader == loader_boot();
}

static bool is_box(const Class *class)
{
    const Name *name = class->name;
    return name == NAME("java/lang/Boolean") || name == NAME("java/lang/Character") ||
           (class->file->super_name == NAME("java/lang/Number") && name_has_prefix(name, "java/lang/"));
}

static bool trusts_final_fields(const Class *class)
{
    if (class->is_hidden || class->file->super_name == NAME("java/lang/Record"))
        return true;
    if (!is_of_jdk(class) || class == known_classes[CLASS_CallSite])
        return false;
    const Name *name = class->name;
    return class == known_classes[CLASS_String] || name == NAME("java/lang/ThreadLocal") ||
           name == NAME("java/lang/Enum") || is_box(class) || name_has_prefix(name, "java/lang/invoke/") ||
           name_has_prefix(name, "jdk/internal/reflect/") || name_has_prefix(name, "java/util/stream/") ||
           name_has_prefix(name, "jdk/internal/foreign/") || name_has_prefix(name, "java/lang/foreign/") ||
           name_has_prefix(name, "java/util/Optional") || strstr(name->text, "FieldUpdater$");
}

static bool is_reflected_member(const Class *class)
{
    return class == known_classes[CLASS_Method] || class == known_classes[CLASS_Constructor] ||
           class == known_classes[CLASS_Field];
}

bool field_is_constant(const Field *field)
{
    const Name *name = field->info->name;
    if (is_reflected_member(field->holder) && (name == NAME("clazz") || name == NAME("modifiers")))
        return true;
    if (!field_is(field, ACC_FINAL))
        return false;
    if (!field_is(field, ACC_STATIC))
        return trusts_final_fields(field->holder);

    // System.setOut and its kin write final fields (JLS 17.5.4).
    return field->holder != known_classes[CLASS_System] || field->type != TYPE_REF;
}

bool field_is_stable(const Field *field)
{
    const Class *holder = field->holder;
    const Name *name = field->info->name;
    if (is_reflected_member(holder))
        return name == NAME("methodAccessor") || name == NAME("constructorAccessor") ||
               name == NAME("fieldAccessor") || name == NAME("overrideFieldAccessor");
    if (name == NAME("delegate") && is_of_jdk(holder) &&
        name_has_prefix(holder->name, "jdk/internal/reflect/Delegating"))
        return true;
    return field->info->hints & HINT_STABLE;
}

// What setAccessible writes.
bool field_is_settled(const Field *field)
{
    return field->info->name == NAME("override") &&
           field->holder->name == NAME("java/lang/reflect/AccessibleObject");
}

bool object_is_provisional(Ref object)
{
    const Class *class = object_class(object);
    return is_of_jdk(class) && name_has_prefix(class->name, "jdk/internal/reflect/Native");
}
