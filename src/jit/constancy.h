// Which fields the compiler may read ahead of the program, when it knows their object.
#pragma once

#include "runtime/class.h"

// Whether compiled code must read it anew each time.
bool field_is_volatile(const Field *field);

// It is final, and no bytecode writes it but that of its initializers.
bool field_is_set_once(const Field *field);

// It never changes once its object or class is initialized.
bool field_is_constant(const Field *field);

// Something is about to write the field, or has the means to. If it is a static constant, it is one no more,
// and the code that took it for one is invalidated. May stop the world.
void field_expect_writes(Thread *thread, const Field *field);

// Once it is not zero, it is only ever replaced by an equivalent.
bool field_is_stable(const Field *field);

// It hardly ever changes, so code may guess that it stays as it is.
bool field_is_settled(const Field *field);

// Whether the JDK will replace this value of a stable field with a faster one.
bool object_is_provisional(Ref object);
