// Unsafe's view of classes and threads.
#include "jdk/unsafe.h"

#include "jdk/reflection.h"
#include "jit/constancy.h"
#include "runtime/blocking.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"

BUILTIN_ALIAS(builtin_do_nothing, "jdk/internal/misc/Unsafe", "registerNatives");
BUILTIN_ALIAS(builtin_do_nothing, "jdk/internal/misc/ScopedMemoryAccess", "registerNatives");

// ---- Layout ----

static Field *field_argument(Thread *thread, const Slot *arguments, bool is_static)
{
    Field *field = reflected_field(arguments[1].ref);
    if (field_is(field, ACC_STATIC) == is_static)
        return field;
    throw_new(thread, CLASS_IllegalArgumentException, NULL);
    return NULL;
}

UNSAFE(objectFieldOffset0)
{
    Field *field = field_argument(thread, arguments, false);
    return (Value){.j = field ? field->offset : 0};
}

// Reflection takes the offset of a final field just to read it, unless the program has taken `final` off its
// copy of the field. Anyone else may write there.
static bool only_reads(Thread *thread, Ref field)
{
    FrameWalk walk = walk_start(thread);
    while (walk_next(&walk))
        if (walk.method->holder->name != NAME("jdk/internal/misc/Unsafe"))
            return GET(int32_t, field, Field, modifiers) & ACC_FINAL &&
                   name_has_prefix(walk.method->holder->name, "jdk/internal/reflect/");
    return false;
}

UNSAFE(staticFieldOffset0)
{
    Field *field = field_argument(thread, arguments, true);
    if (field && !only_reads(thread, arguments[1].ref))
        field_expect_writes(thread, field);
    return (Value){.j = field ? field->offset : 0};
}

UNSAFE(staticFieldBase0)
{
    Field *field = field_argument(thread, arguments, true);
    return (Value){.bits = field ? class_mirror(field->holder) : 0};
}

UNSAFE(objectFieldOffset1)
{
    const Class *class = mirror_class(arguments[1].ref);
    const Name *name = string_to_name(arguments[2].ref);
    for (uint32_t i = 0; i < class->field_count; i++)
        if (class->fields[i].info->name == name)
            return (Value){.j = class->fields[i].offset};
    throw_new(thread, CLASS_InternalError, "%s", name->text);
    return (Value){0};
}

static Class *array_class_argument(Thread *thread, const Slot *arguments)
{
    Class *class = mirror_class(arguments[1].ref);
    if (class_is_array(class))
        return class;
    throw_new(thread, CLASS_IllegalArgumentException, "not an array class");
    return NULL;
}

UNSAFE(arrayBaseOffset0)
{
    return (Value){.bits = array_class_argument(thread, arguments) ? ARRAY_ELEMENTS_OFFSET : 0};
}

UNSAFE(arrayIndexScale0)
{
    Class *class = array_class_argument(thread, arguments);
    return (Value){.bits = class ? 1u << class->abi.layout.element_size_log2 : 0};
}

// ---- Classes ----

UNSAFE(shouldBeInitialized0)
{
    const Class *class = mirror_class(arguments[1].ref);
    return (Value){.bits = class->file && !class_is_initialized(class)};
}

UNSAFE(ensureClassInitialized0)
{
    Class *class = mirror_class(arguments[1].ref);
    if (class->file)
        class_initialize(thread, class);
    return (Value){0};
}

UNSAFE(allocateInstance)
{
    if (!arguments[1].ref) {
        throw_new(thread, CLASS_NullPointerException, NULL);
        return (Value){0};
    }
    return (Value){.bits = reflect_instantiate(thread, mirror_class(arguments[1].ref))};
}

UNSAFE(defineClass0)
{
    Ref name = arguments[1].ref, array = arguments[2].ref;
    int32_t start = (int32_t)arguments[3].word, length = (int32_t)arguments[4].word;
    if (start < 0 || length < 0 || length > array_length(array) - start) {
        throw_new(thread, CLASS_ArrayIndexOutOfBoundsException,
                  "Array region %d..%ld out of bounds for length %d", start, (long)start + length,
                  array_length(array));
        return (Value){0};
    }
    AUTO_FREE uint8_t *bytes =
        memcpy(must_allocate((size_t)length), ELEMENTS(uint8_t, array) + start, (size_t)length);
    ClassDefinition definition = {
        .name = name ? string_to_class_name(name) : NULL,
        .bytes = {bytes, (uint32_t)length},
        .protection_domain = &arguments[6].ref,
    };
    definition.loader = loader_of(arguments[5].ref);
    Class *class = definition.loader ? loader_define(thread, &definition) : NULL;
    return (Value){.bits = class ? class_mirror(class) : 0};
}

UNSAFE(throwException)
{
    if (arguments[1].ref)
        thread->abi.exception = arguments[1].ref;
    else
        throw_new(thread, CLASS_NullPointerException, NULL);
    return (Value){0};
}

// ---- Threads ----

// The time is in milliseconds since the epoch if it is absolute, else in nanoseconds, with 0 for no limit.
UNSAFE(park)
{
    bool is_absolute = arguments[1].word;
    int64_t time = slots_long(arguments + 2);
    if (!is_absolute && time == 0) {
        thread_park(thread, THREAD_PARKED, OS_NO_DEADLINE);
    } else {
        int64_t left = is_absolute && time > 0 ? time - os_wall_nanos() / NANOS_PER_MILLI : time;
        thread_park(thread, THREAD_PARKED_TIMED,
                    left > 0 ? deadline_after(left, is_absolute ? NANOS_PER_MILLI : 1) : 0);
    }
    return (Value){0};
}

UNSAFE(unpark)
{
    Thread *target = object_is(arguments[1].ref, CLASS_Thread) ? thread_of_object(arguments[1].ref) : NULL;
    if (target)
        thread_unpark(target);
    return (Value){0};
}

UNSAFE(getLoadAverage0)
{
    return (Value){.bits = (uint32_t)getloadavg(ELEMENTS(double, arguments[1].ref), (int)arguments[2].word)};
}
