// Reflection can write the final instance fields of all classes but records and hidden ones. It cannot reach
// into java.base unless an option opens that, so some of the JDK's classes are trusted too.
#include "jit/constancy.h"

#include "classfile/bytecode.h"
#include "jit/install.h"
#include "runtime/loader.h"
#include "runtime/thread.h"

// The bits of a field's `constancy`.
enum { WRITES_SOUGHT = 1 << 0, WRITES_EXPECTED = 1 << 1 };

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
    if (!is_of_jdk(class))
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

// The code may not be verified yet, so this searches its bytes. At worst it takes an operand for a store.
static void find_stores(const Class *class, const MethodInfo *method, Opcode store)
{
    enum { STORE_LENGTH = 3 };
    const ConstantPool *pool = &class->file->pool;
    const uint8_t *end = method->code + method->code_length;
    for (const uint8_t *at = method->code;
         (at = memchr(at, store, (size_t)(end - at))) && end - at >= STORE_LENGTH; at++) {
        if (pool_tag(pool, read_u16(at + 1)) != CONSTANT_FIELD)
            continue;
        const Name *name = pool_member(pool, read_u16(at + 1)).name;
        for (Field *field = class->fields; field < class->fields + class->field_count; field++)
            if (field_is(field, ACC_FINAL) && field->info->name == name)
                field->constancy |= WRITES_EXPECTED;
    }
}

// Before Java 9, any method of a class may write its final fields.
static void seek_late_stores(const Class *class)
{
    const ClassFile *file = class->file;
    for (const MethodInfo *method = file->methods; method < file->methods + file->method_count; method++) {
        if (method->code && method->name != NAME("<clinit>"))
            find_stores(class, method, BC_PUTSTATIC);
        if (method->code && method->name != NAME("<init>"))
            find_stores(class, method, BC_PUTFIELD);
    }
    for (uint32_t i = 0; i < class->field_count; i++)
        class->fields[i].constancy |= WRITES_SOUGHT;
}

static bool is_call_site_target(const Field *field)
{
    return field->holder == known_classes[CLASS_CallSite] && field->info->name == NAME("target");
}

// MutableCallSite.syncAll promises that every thread sees a new target, and leaves that to the VM.
bool field_is_volatile(const Field *field)
{
    return field_is(field, ACC_VOLATILE) || is_call_site_target(field);
}

bool field_is_set_once(const Field *field)
{
    if (!field_is(field, ACC_FINAL) || is_call_site_target(field))
        return false;
    if (!(field->constancy & WRITES_SOUGHT) && field->holder->file->major_version < VERSION_JAVA_9)
        seek_late_stores(field->holder);
    return !(field->constancy & WRITES_EXPECTED);
}

bool field_is_constant(const Field *field)
{
    const Name *name = field->info->name;
    if (is_reflected_member(field->holder) && (name == NAME("clazz") || name == NAME("modifiers")))
        return true;
    if (!field_is_set_once(field))
        return false;
    if (!field_is(field, ACC_STATIC))
        return trusts_final_fields(field->holder);

    // System.setOut and its kin write final fields (JLS 17.5.4).
    return field->holder != known_classes[CLASS_System] || field->type != TYPE_REF;
}

void field_expect_writes(Thread *thread, const Field *field)
{
    if (LIKELY(!field_is(field, ACC_FINAL)) || !field_is(field, ACC_STATIC) || !field_is_constant(field))
        return;
    world_stop(thread);
    ((Field *)field)->constancy |= WRITES_EXPECTED;
    invalidate_users_of_class(field->holder);
    world_resume(thread);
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
