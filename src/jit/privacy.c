#include "jit/privacy.h"

#include "runtime/box.h"
#include "runtime/edition.h"
#include "runtime/loader.h"

// The JDK's own static constants that are this small are offsets, shifts, sizes and flags.
#define SMALL_CONSTANT_LIMIT 4096

// The machinery of method handles holds offsets and modes, except where a program has bound its values.
static bool is_handle_machinery(const Class *class)
{
    return class->loader == loader_boot() && !class->is_hidden &&
           name_has_prefix(class->name, "java/lang/invoke/") &&
           !name_has_prefix(class->name, "java/lang/invoke/BoundMethodHandle");
}

// These hold only offsets, modifiers and ordinals.
static bool describes_members(Ref object, Content content)
{
    const Class *class = object_class(object);
    if (class->loader == loader_boot() &&
        (name_has_prefix(class->name, "java/lang/reflect/") ||
         name_has_prefix(class->name, "jdk/internal/reflect/") || strstr(class->name->text, "FieldUpdater$")))
        return true;
    while (class && class->name != NAME("java/lang/Enum"))
        class = class->super;
    return class && content.offset < class->fields_end;
}

// Those of a stream's stages are worked out from masks in these constants.
static bool is_stream_flag(const Class *class)
{
    return class->loader == loader_boot() && class->name == NAME("java/util/stream/StreamOpFlag");
}

static bool holds_jdk_statics(Ref object)
{
    return object_is(object, CLASS_Class) && mirror_class(object)->loader == loader_boot();
}

static bool is_small_integer(Ref object, Content content)
{
    if (type_is_float(content.type))
        return false;
    Value value = value_load(&FIELD(char, object, content.offset), content.type);
    int64_t number = content.type == TYPE_LONG ? value.j : value.i;
    return number > -SMALL_CONSTANT_LIMIT && number < SMALL_CONSTANT_LIMIT;
}

bool privacy_covers_number(Question question, Ref object, uint32_t argument)
{
    if (question == ASK_SAME_OBJECT)
        return false;
    if (question != ASK_CONTENT_BITS)
        return true;
    Content content = {.bits = argument};
    return content.type != TYPE_BOOLEAN && !is_handle_machinery(object_class(object)) &&
           !is_stream_flag(object_class(object)) && !describes_members(object, content) &&
           !(holds_jdk_statics(object) && is_small_integer(object, content));
}

bool privacy_spares_object(Question question, void *subject, bool is_subject_public, uint32_t argument,
                           Ref answer)
{
    if (question == ASK_POOL_OBJECT)
        return pool_tag(&method_file(subject)->pool, argument) == CONSTANT_STRING;
    if (question != ASK_CONTENT_OBJECT || !class_is_array(object_class(answer)))
        return false;

    // The bytes of a literal, the tables of method handles, and the length of one of the JDK's own tables.
    Ref holder = *(Handle)subject;
    if (object_is(holder, CLASS_String))
        return is_subject_public;
    return is_handle_machinery(object_class(holder)) || holds_jdk_statics(holder);
}
