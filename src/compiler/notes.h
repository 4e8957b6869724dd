// A unit's notes: its remarks, and the source line of each stretch of its code. Only reports read them.
#pragma once

#include "compiler/remark.h"

// Whether the text is part of this build, and so at the same offset in every run of it.
bool notes_is_literal(const char *text);

// After the back end. The bytes live in the compilation's arena.
Bytes notes_write(const Compilation *compilation, uint32_t symbol_count);

// Reading makes no names, as most remarks are only looked at to see that they do not matter.
typedef struct NotedRemark {
    Remark remark;
    SymbolId subject, arguments[REMARK_ARGUMENT_LIMIT]; // Whose names its NULL texts stand for.
} NotedRemark;

typedef struct NotesReader {
    float work; // Operations per run of the unit, by the profile.
    uint32_t remarks_left;
    Arena *arena;
    const uint8_t *at, *end;
    VECTOR(const char *) texts;
} NotesReader;

// There may be no bytes. What is read points into them.
NotesReader notes_open(Arena *arena, Bytes bytes);
bool notes_next_remark(NotesReader *reader, NotedRemark *noted);

IrOrigins notes_lines(Arena *arena, Bytes bytes); // By offset in the code.
