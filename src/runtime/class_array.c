// The classes that have no file: primitives and arrays.
//
// Arrays are covariant, so an array class's supertypes are the arrays of its element's supertypes.
// They are all made with it, and then the ordinary subtype test serves arrays too.

#include "runtime/class_build.h"
#include "runtime/exception.h"
#include "runtime/identity.h"

static Class *primitives[TYPE_LIMIT];
static Class *array_interfaces[2];

Class *class_primitive(BasicType type)
{
    return primitives[type];
}

Class *class_primitive_array(BasicType type)
{
    return low_address(primitives[type]->abi.array_class);
}

static const Name *array_name(const Class *element)
{
    AUTO_FREE char *text = element->type != TYPE_REF ? must_format("[%c", type_letter(element->type))
                           : class_is_array(element) ? must_format("[%s", element->name->text)
                                                     : must_format("[L%s;", element->name->text);
    return name_of(text);
}

// The supertype whose display a type extends: Number[] for Integer[], Object for Object[] and int[].
static Class *parent_of(const Class *class)
{
    if (!class_is_array(class))
        return class->super;
    Class *element_parent = parent_of(class_element(class));
    return element_parent ? low_address(element_parent->abi.array_class) : known_classes[CLASS_Object];
}

static bool set_array_supertypes(Thread *thread, Class *array)
{
    Class *element = class_element(array);
    Class *element_parent = parent_of(element);
    if (element_parent && !class_array_of(thread, element_parent))
        return false;

    AUTO_FREE Class **others =
        must_allocate(sizeof array_interfaces + element->secondary_count * sizeof *others);
    memcpy(others, array_interfaces, sizeof array_interfaces);
    uint32_t count = COUNT_OF(array_interfaces);
    for (uint32_t i = 0; i < element->secondary_count; i++) {
        Class *secondary = low_address(element->secondaries[i]);
        if (secondary != element && !(others[count++] = class_array_of(thread, secondary)))
            return false;
    }
    class_set_supertypes(array, parent_of(array), others, count, element->abi.depth == DISPLAY_SIZE);
    return true;
}

static Class *make_array(Thread *thread, Class *element)
{
    Layout layout = {
        .size = ARRAY_ELEMENTS_OFFSET,
        .kind = element->type == TYPE_REF ? LAYOUT_REF_ARRAY : LAYOUT_PRIMITIVE_ARRAY,
        .element_size_log2 = (uint8_t)type_size_log2(element->type),
        .owner = element->abi.layout.owner,
    };
    Class draft = {
        .abi = {.layout = layout, .element = low_pointer(element), .state = CLASS_INITIALIZED},
        .name = array_name(element),
        .super = known_classes[CLASS_Object],
        .interfaces = array_interfaces,
        .interface_count = COUNT_OF(array_interfaces),
        .loader = element->loader,
        .space = element->space,
        .package = element->package,
        .access = (element->access & ACC_PUBLIC) | ACC_ABSTRACT | ACC_FINAL,
        .type = TYPE_REF,
    };
    identity_compute(&draft);
    Class *array = class_place(thread, &draft);
    class_join_hierarchy(thread, array);
    return set_array_supertypes(thread, array) && class_make_mirror(thread, array) ? array : NULL;
}

Class *class_array_of(Thread *thread, Class *element)
{
    LowPointer existing = atomic_load_explicit(&element->abi.array_class, memory_order_acquire);
    if (LIKELY(existing) || !thread)
        return low_address(existing);
    if (element->type == TYPE_VOID || strspn(element->name->text, "[") >= MAX_ARRAY_DIMENSIONS) {
        throw_new(thread, CLASS_IllegalArgumentException, NULL);
        return NULL;
    }
    Class *array = class_check_stack(thread, element) ? make_array(thread, element) : NULL;
    if (!array)
        return NULL;
    if (!atomic_compare_exchange_strong(&element->abi.array_class, &existing, low_pointer(array)))
        return low_address(existing);
    space_add_class(array);
    return array;
}

static Class *make_primitive(Thread *thread, BasicType type)
{
    const Class *object = known_classes[CLASS_Object];
    const Name *name = name_of(type_keyword(type));
    Class draft = {
        .abi = {.state = CLASS_INITIALIZED},
        .name = name,
        .loader = object->loader,
        .space = object->space,
        .package = object->package,
        .access = ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL,
        .type = type,
    };
    identity_compute(&draft);
    Class *class = class_place(thread, &draft);
    class_set_supertypes(class, NULL, NULL, 0, false);
    CHECK(class_make_mirror(thread, class));
    space_add_class(class);
    return class;
}

void arrays_bootstrap(Thread *thread)
{
    array_interfaces[0] = known_class(thread, CLASS_Cloneable);
    array_interfaces[1] = known_class(thread, CLASS_Serializable);
    for (int type = TYPE_BOOLEAN; type < TYPE_LIMIT; type++) {
        if (type == TYPE_REF)
            continue;
        primitives[type] = make_primitive(thread, type);
        if (type != TYPE_VOID)
            CHECK(class_array_of(thread, primitives[type]));
    }
}
