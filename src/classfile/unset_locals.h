// Which locals have gone out of use, judged as HotSpot's interpreter judges it: those that hold no
// reference on some path to an instruction. Valid code cannot read them again before it writes them.
#pragma once

#include "classfile/classfile.h"

enum { UNSET_LOCALS_LIMIT = 64 };

// A bit for each such local below the limit. None for a method with subroutines.
uint64_t unset_locals_at(const MethodInfo *method, uint32_t argument_slots, uint32_t bci);
