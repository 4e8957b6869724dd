// What the two verifiers share. The entry point is class_verify, in runtime/class.h.
#pragma once

#include "runtime/class.h"

#include <stdio.h>

// What a verifier calls the class. No loader knows a hidden class, so in a descriptor the name in its file
// means another class, and only in a class constant this one.
const Name *verification_own_name(const Class *class);

// The class that a verifier of `from` means by `name`, with no access check. Throws as resolution does.
Class *verification_find_class(Thread *thread, Class *from, const Name *name);

void verification_print_stats(FILE *out);
