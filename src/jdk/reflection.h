// Fields and methods as the objects of java.lang.reflect, whose `slot` is the member's index in its class.
#pragma once

#include "runtime/class.h"

// A new Field; a new Method, or Constructor for an initializer. They load the types that the member names.
Ref reflect_field(Thread *thread, const Field *field);
Ref reflect_method(Thread *thread, const Method *method);

// The reverse. No safepoint.
Field *reflected_field(Ref field);
Method *reflected_method(Ref method_or_constructor);

// ---- For the natives of reflection ----

// A byte[] with the contents of an attribute, or null if there is none of that name.
Ref reflect_attribute(Thread *thread, const Class *class, const uint8_t *attributes, const char *name);

// The Signature attribute as a String, or null.
Ref reflect_generic_signature(Thread *thread, const Class *class, const uint8_t *attributes);

// A Class[] of the classes that a table of pool indices names. The table starts with its count.
Ref reflect_class_table(Thread *thread, Class *class, const uint8_t *table);
