// Parses an input as the VM parses a program's class.
#pragma once

#include "classfile/classfile.h"

enum { NEWEST_VERSION = 69 }; // That of JDK 25.

// Returns NULL if it is malformed.
static inline const ClassFile *parse_input(Arena *arena, Bytes input)
{
    ParseOptions options = {
        .newest_version = NEWEST_VERSION, .preview = true, .privileged = input.length % 2};
    ClassError error;
    const ClassFile *file = classfile_parse(arena, input, &options, &error);
    if (!file) {
        CHECK(error.class_name && error.message);
        free(error.message);
    }
    return file;
}
