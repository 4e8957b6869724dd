// Which constants may reach the cache. Code that is saved holds none of the program's data: only truth
// values, nullness, classes, and numbers that follow from class files or from the VM's layout. Objects are
// never saved, but found again by the binder, so this is only about the numbers that are read from them.
#pragma once

#include "jit/answers.h"

// Whether the answer to this question about the object may be the program's data.
bool privacy_covers_number(Question question, Ref object, uint32_t argument);

// Whether `answer`, which the question gave, is known to hold none of it.
bool privacy_spares_object(Question question, void *subject, bool is_subject_public, uint32_t argument,
                           Ref answer);
