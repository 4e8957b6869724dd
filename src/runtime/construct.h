// Building the JDK's objects field by field, without running their constructors.
//
// Making a field's value may move the object, so the fill functions take its handle and read it
// only after their arguments are evaluated. They return false if that evaluation threw:
//
//   Handle field = construct_instance(thread, CLASS_Field);
//   bool filled = field && FILL(field, Field, name, interned_name(thread, name)) && ...
#pragma once

#include "runtime/allocate.h"
#include "runtime/exception.h"
#include "runtime/java_string.h"

// Both return a handle in the caller's scope. An instance's class is initialized first.
static inline Handle construct_instance(Thread *thread, KnownClass known)
{
    Class *class = known_class(thread, known);
    Ref object = class && class_initialize(thread, class) ? allocate_instance(thread, class) : 0;
    return object ? handle_new(thread, object) : NULL;
}

static inline Handle construct_array(Thread *thread, KnownClass known_element, int32_t length)
{
    Class *element = known_class(thread, known_element);
    Class *class = element ? class_array_of(thread, element) : NULL;
    Ref array = class ? allocate_array(thread, class, length) : 0;
    return array ? handle_new(thread, array) : NULL;
}

static inline bool fill_field(Thread *thread, Handle object, size_t offset, Ref value)
{
    object_store_ref(*object, offset, value);
    return !thread_has_exception(thread);
}

#define FILL(object, class, name, value) fill_field(thread, object, OFFSET(class, name), value)

static inline bool fill_element(Thread *thread, Handle array, int32_t index, Ref value)
{
    return fill_field(thread, array, ARRAY_ELEMENTS_OFFSET + (size_t)index * sizeof(Ref), value);
}

// The values that are most often filled in. Each gives null for NULL.

static inline Ref mirror_or_null(const Class *class)
{
    return class ? class_mirror(class) : 0;
}

static inline Ref interned_name(Thread *thread, const Name *name)
{
    return name ? string_intern_bytes(thread, (Bytes){(const uint8_t *)name->text, name->length}) : 0;
}

// A Class[]. The classes must stay loaded by other means.
static inline Ref construct_class_array(Thread *thread, Class *const *classes, uint32_t count)
{
    HANDLE_SCOPE(thread);
    Handle array = construct_array(thread, CLASS_Class, count);
    for (uint32_t i = 0; array && i < count; i++)
        array_store_ref(*array, i, class_mirror(classes[i]));
    return handle_ref(array);
}
