// Fields and methods as the objects of java.lang.reflect, whose `slot` is the member's index in its class.
#pragma once

#include "runtime/edition.h"

// A new Field; a new Method, or Constructor for an initializer. They load the types that the member names.
Ref reflect_field(Thread *thread, const Field *field);
Ref reflect_method(Thread *thread, const Method *method);

// The reverse. No safepoint.
Field *reflected_field(Ref field);
Method *reflected_method(Ref method_or_constructor);

// ---- For the natives of reflection ----

// A new array of what `make` gives for each index. `make` may throw.
typedef Ref ElementMaker(Thread *thread, void *context, int32_t index);
Ref reflect_array(Thread *thread, KnownClass element, int32_t length, ElementMaker *make, void *context);

// A String[] of the interned names.
Ref reflect_names(Thread *thread, const Name **names, int32_t count);

// Initializes the class, and makes an instance that no constructor has seen. Throws if it can have none.
Ref reflect_instantiate(Thread *thread, Class *class);

// As class_is_subtype, but for primitive types too.
static inline bool reflect_is_assignable(const Class *sub, const Class *super)
{
    return sub == super || (sub->type == TYPE_REF && super->type == TYPE_REF && class_is_subtype(sub, super));
}

// The interned text of a UTF-8 entry of the edition's pool, or null for index 0.
Ref reflect_pool_text(Thread *thread, const Edition *edition, uint32_t index);

// Checks an index that no one has checked before. Throws IllegalArgumentException unless its
// tag is among `tags`, which has a bit for each.
bool reflect_check_pool_index(Thread *thread, const Edition *edition, int32_t index, uint32_t tags);

// As Class.getName gives it.
Ref reflect_class_name(Thread *thread, const Class *class);

// As Class.getModifiers and Member.getModifiers give them. No safepoint.
int32_t reflect_class_modifiers(const Class *class);

static inline int32_t reflect_field_modifiers(const Field *field)
{
    return field->info->access & (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL |
                                  ACC_VOLATILE | ACC_TRANSIENT | ACC_SYNTHETIC | ACC_ENUM);
}

static inline int32_t reflect_method_modifiers(const Method *method)
{
    return method_current(method)->info->access & ~(ACC_INTERFACE | ACC_ANNOTATION | ACC_ENUM | ACC_MODULE);
}

bool reflect_is_record(const Class *class);

// Whether not even setAccessible lets the field be written.
bool reflect_is_trusted_final(const Field *field);

// An attribute of the class itself. Arrays and primitives have none.
static inline Bytes edition_attribute(const Edition *edition, const char *name)
{
    return edition->file ? classfile_attribute(edition->file, edition->file->attributes, name) : (Bytes){0};
}

static inline bool method_is_constructor(const Method *method)
{
    return method->info->name == NAME("<init>");
}

// Converts a box for a parameter or element of this primitive type, or throws IllegalArgumentException.
bool reflect_unbox(Thread *thread, Ref box, BasicType type, Value *value);
bool reflect_widen(Thread *thread, Value *value, BasicType from, BasicType to);
