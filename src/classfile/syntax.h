// The grammar of the text in a class file: modified UTF-8, names and descriptors (JVMS 4.2, 4.3, 4.4.7).
//
// Each function takes the file's major version, because the rules changed: before version 49 a
// name had to be a Java identifier, and before version 48 a character could be encoded overlong.
#pragma once

#include "base/base.h"

// The major versions in which the format changed.
enum {
    VERSION_OLDEST = 45,
    VERSION_JAVA_4 = 48,
    VERSION_JAVA_5 = 49,
    VERSION_JAVA_6 = 50,
    VERSION_JAVA_7 = 51,
    VERSION_JAVA_8 = 52,
    VERSION_JAVA_9 = 53,
    VERSION_JAVA_11 = 55,
    VERSION_JAVA_12 = 56,
    VERSION_JAVA_16 = 60,
    VERSION_JAVA_17 = 61,
};

enum { MAX_ARRAY_DIMENSIONS = 255, MAX_PARAMETER_SLOTS = 255 };

static inline bool text_equals(Bytes text, const char *other)
{
    return text.length == strlen(other) && memcmp(text.data, other, text.length) == 0;
}

static inline bool text_starts_with(Bytes text, char first)
{
    return text.length && text.data[0] == (uint8_t)first;
}

bool syntax_is_utf8(Bytes text, unsigned version);
bool syntax_is_class_name(Bytes text, unsigned version); // In internal form, or an array type.
bool syntax_is_field_name(Bytes text, unsigned version);
bool syntax_is_method_name(Bytes text, unsigned version);
bool syntax_is_field_descriptor(Bytes text, unsigned version);

// For messages: whether a malformed descriptor has a malformed class name in it.
bool syntax_names_bad_class(Bytes descriptor, unsigned version);

// The slots that a method descriptor's parameters take, or -1 if it is malformed.
int syntax_parameter_slots(Bytes text, unsigned version);
