// java.lang.String from C. Text in C is modified UTF-8, which takes ordinary UTF-8 as input too.
#pragma once

#include "runtime/runtime.h"

Ref string_from_utf8(Thread *thread, const char *text); // Null for NULL.
Ref string_from_bytes(Thread *thread, Bytes utf8);
Ref string_from_utf16(Thread *thread, const uint16_t *chars, int32_t length);

Ref string_intern_bytes(Thread *thread, Bytes utf8);
void strings_visit_weak_roots(RefVisitor *visitor);

// None of the rest reaches a safepoint.
Ref string_intern(Ref string);
int32_t string_length(Ref string);
void string_get_chars(Ref string, int32_t start, int32_t count, uint16_t *chars);
size_t string_utf8_size(Ref string, int32_t start, int32_t count);          // Without the terminator.
void string_get_utf8(Ref string, int32_t start, int32_t count, char *text); // Writes a terminator.
char *string_to_utf8(Ref string); // The caller frees it. NULL for null.
const Name *string_to_name(Ref string);
const Name *string_to_class_name(Ref string); // With slashes for dots.
