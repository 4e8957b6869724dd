// The InnerClasses attribute (JVMS 4.7.6), and the modifiers that it gives a class. No safepoint.
#pragma once

#include "runtime/class.h"

// Pool indices, of which `outer` is 0 unless the class is a member, and `name` if it is anonymous.
typedef struct InnerClass {
    uint16_t inner, outer, name, access;
} InnerClass;

typedef struct InnerClasses {
    const uint8_t *next;
    uint32_t left;
    InnerClass entry;
} InnerClasses;

InnerClasses inner_classes_of(const Edition *edition);
bool inner_classes_next(InnerClasses *list);

// Whether an index of one of the edition's entries names this class.
bool inner_class_names(const Edition *from, uint32_t index, const Name *name);

// What the class says of itself. All zero for a top-level class.
InnerClass inner_class_entry(const Edition *edition);

uint16_t class_modifiers(const Class *class); // As Class.getModifiers gives them.
