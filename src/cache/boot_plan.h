// The plan of a boot image: the classes of java.base that launches have loaded, and the instructions that
// ran.
#pragma once

#include "base/vector.h"
#include "runtime/runtime.h"

// Of what has been loaded so far, and of the classes that are still dormant. Returns how many
// classes it has. The world is stopped.
size_t boot_plan_write(ByteVector *out);

// Makes the plan's dormant classes.
void boot_plan_carry_out(Bytes plan);
