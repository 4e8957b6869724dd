// A unit's notes: its remarks, and the source line of each stretch of its code. Only reports read them.
#pragma once

#include "compiler/remark.h"

// Whether the text is part of this build, and so at the same offset in every run of it.
bool notes_is_literal(const char *text);

// After the back end. The bytes live in the compilation's arena.
Bytes notes_write(const Compilation *compilation, uint32_t symbol_count);

typedef struct Notes {
    VECTOR(Remark) remarks;
    IrOrigins lines; // By offset in the code.
    float work;      // Operations per run of the unit, by the profile.
} Notes;

// `names` has that of each symbol. The result may point into them and into the bytes.
Notes notes_read(Arena *arena, Bytes bytes, const char *const *names);
