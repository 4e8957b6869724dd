// Primitive values as objects (Integer and its kin), and the widening conversions between them.
#pragma once

#include "runtime/class.h"

// A new box. A reference is returned as it is, and void gives null.
Ref box_new(Thread *thread, BasicType type, Value value);

// None of the rest reaches a safepoint.

// The primitive type that this object boxes, or TYPE_REF for null and for all other objects.
BasicType box_type(Ref object);
BasicType box_class_type(const Class *class); // The same for its instances.

const Name *box_class_name(BasicType type);

// The value in a box of exactly this type. For TYPE_REF, the reference itself.
Value box_value(Ref box, BasicType type);

// Converts between primitive types as JLS 5.1.2 allows, or to the same type. Otherwise returns false.
bool value_widen(Value *value, BasicType from, BasicType to);

// The value of a field or element at this address. Neither is for references.
Value value_load(const void *address, BasicType type);
void value_store(void *address, BasicType type, Value value);
