// System.arraycopy.
#pragma once

#include "runtime/class.h"

// Checks everything, and throws with HotSpot's messages. Reaches a safepoint only to throw.
void array_copy(Thread *thread, Ref source, int32_t source_index, Ref target, int32_t target_index,
                int32_t count);

// The same, but returns false where that throws.
bool array_try_copy(Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t count);

// memmove for references, with the write barrier. Unlike memmove it never tears one that another thread is
// writing.
void refs_move(Ref *to, const Ref *from, size_t count);
