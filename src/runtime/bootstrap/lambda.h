// A lambda or method reference: what lambda.c reads and checks, and lambda_class.c writes a class for.
#pragma once

#include "runtime/bootstrap/bootstrap.h"

// The site's own type takes the captured values and returns the functional interface.
typedef struct Lambda {
    DynamicSite *site;
    VECTOR(Class *) interfaces;
    VECTOR(MethodType) methods; // The erased type of the interface's method, then those of its bridges.
    MethodType dynamic_type;    // What the arguments are checked against.
    bool is_serializable;

    // What it calls, as a method handle: the type takes the receiver first, and returns what is constructed.
    ReferenceKind kind;
    Class *named;
    Method *target;
    MethodType target_type;
} Lambda;

// The constructor is the first method. If values are captured, the second is a static one of the site's type.
void lambda_write_class(const Lambda *lambda, ClassWriter *writer);

static inline bool lambda_has_serializable_interface(const Lambda *lambda)
{
    VECTOR_EACH (interface, lambda->interfaces)
        if (class_is_subtype(*interface, known_classes[CLASS_Serializable]))
            return true;
    return false;
}
