// What the two verifiers share. The entry point is class_verify, in runtime/class.h.
#pragma once

#include "runtime/class.h"

#include <stdio.h>

// The class that `name` means in the code of `from`, with no access check. Throws as resolution does.
Class *verification_find_class(Thread *thread, Class *from, const Name *name);

void verification_print_stats(FILE *out);
