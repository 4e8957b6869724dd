// The characters of strings as they are stored, and the table of interned strings.
#pragma once

#include "runtime/release.h"

enum { CODER_LATIN1, CODER_UTF16 }; // Also the log2 of a character's size.

typedef struct StringValue {
    const uint8_t *bytes;
    size_t size;
    uint8_t coder;
} StringValue;

// Valid until the next safepoint.
static inline StringValue string_value(Ref string)
{
    Ref bytes = GET(Ref, string, String, value);
    return (StringValue){ELEMENTS(uint8_t, bytes), (size_t)array_length(bytes),
                         GET(uint8_t, string, String, coder)};
}

// The interned string with this value. If there is none, adds and returns `candidate`, which may be null.
// Thread-safe; no safepoint.
Ref string_table_intern(StringValue value, Ref candidate);
