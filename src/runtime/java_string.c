// A String keeps its characters in a byte[]: one byte each if all are Latin-1, else two, in the
// machine's order. Each text has exactly one such form, so comparing strings is comparing bytes.
#include "runtime/java_string.h"

#include "runtime/allocate.h"
#include "runtime/exception.h"
#include "runtime/ordering.h"
#include "runtime/string_table.h"

enum { SHORT_TEXT = 256 };

// Whether each byte is a character that is the same in Latin-1 and in modified UTF-8.
static bool is_plain_ascii(const uint8_t *bytes, size_t size)
{
    uint8_t seen = 0;
    for (size_t i = 0; i < size; i++) // With no early exit, it is vectorized.
        seen |= bytes[i] | (uint8_t)(bytes[i] - 1);
    return seen < 0x80;
}

static uint16_t char_at(StringValue value, size_t index)
{
    return value.coder == CODER_LATIN1 ? value.bytes[index] : ((const uint16_t *)value.bytes)[index];
}

// ---- Making strings ----

// `value` does not lie in the heap.
static Ref string_from_value(Thread *thread, StringValue value)
{
    if (value.size > INT32_MAX) {
        throw_new(thread, CLASS_OutOfMemoryError, "Requested array size exceeds VM limit");
        return 0;
    }
    HANDLE_SCOPE(thread);
    Class *class = known_class(thread, CLASS_String);
    Handle bytes =
        handle_new(thread, allocate_array(thread, class_primitive_array(TYPE_BYTE), (int32_t)value.size));
    Ref string = *bytes ? allocate_instance(thread, class) : 0;
    if (string) {
        if (value.size)
            memcpy(ELEMENTS(uint8_t, *bytes), value.bytes, value.size);
        SET_REF(string, String, value, *bytes);
        GET(uint8_t, string, String, coder) = value.coder;
        fence_before_publishing();
    }
    return string;
}

// Narrows into `latin1`, which may be the same memory as `chars`, if all characters allow it.
static StringValue compact(const uint16_t *chars, size_t length, uint8_t *latin1)
{
    uint16_t seen = 0;
    for (size_t i = 0; i < length; i++)
        seen |= chars[i];
    if (seen > 0xff)
        return (StringValue){(const uint8_t *)chars, 2 * length, CODER_UTF16};
    for (size_t i = 0; i < length; i++)
        latin1[i] = (uint8_t)chars[i];
    return (StringValue){latin1, length, CODER_LATIN1};
}

// Returns the length of the sequence at `at`. A byte that starts none stands for itself.
static size_t decode_char(const uint8_t *at, size_t available, uint32_t *code)
{
    size_t size = *at >= 0xf8 ? 1 : *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc0 ? 2 : 1;
    uint32_t bits = *at & (0x7f >> size);
    size_t taken = 1;
    while (taken < MIN(size, available) && (at[taken] & 0xc0) == 0x80)
        bits = bits << 6 | (at[taken++] & 0x3f);
    bool is_sequence = size > 1 && taken == size && bits <= 0x10ffff;
    *code = is_sequence ? bits : *at;
    return is_sequence ? size : 1;
}

// The caller frees *scratch once it is done with the result.
static StringValue decode(Bytes utf8, uint16_t **scratch)
{
    if (is_plain_ascii(utf8.data, utf8.length))
        return (StringValue){utf8.data, utf8.length, CODER_LATIN1};
    uint16_t *chars = *scratch = must_reallocate(NULL, utf8.length * sizeof *chars);
    size_t length = 0;
    for (size_t at = 0; at < utf8.length;) {
        uint32_t code;
        at += decode_char(utf8.data + at, utf8.length - at, &code);
        if (code > 0xffff) {
            chars[length++] = (uint16_t)(0xd800 | (code - 0x10000) >> 10);
            code = 0xdc00 | (code & 0x3ff);
        }
        chars[length++] = (uint16_t)code;
    }
    return compact(chars, length, (uint8_t *)chars);
}

Ref string_from_bytes(Thread *thread, Bytes utf8)
{
    AUTO_FREE uint16_t *scratch = NULL;
    return string_from_value(thread, decode(utf8, &scratch));
}

Ref string_from_utf8(Thread *thread, const char *text)
{
    return text ? string_from_bytes(thread, (Bytes){(const uint8_t *)text, (uint32_t)strlen(text)}) : 0;
}

Ref string_from_utf16(Thread *thread, const uint16_t *chars, int32_t length)
{
    if (length < 0) {
        throw_new(thread, CLASS_NegativeArraySizeException, "%d", length);
        return 0;
    }
    uint8_t small[SHORT_TEXT];
    AUTO_FREE uint8_t *large = length > SHORT_TEXT ? must_reallocate(NULL, (size_t)length) : NULL;
    return string_from_value(thread, compact(chars, (size_t)length, large ? large : small));
}

Ref string_intern(Ref string)
{
    return string ? string_table_intern(string_value(string), string) : 0;
}

Ref string_intern_bytes(Thread *thread, Bytes utf8)
{
    AUTO_FREE uint16_t *scratch = NULL;
    StringValue value = decode(utf8, &scratch);
    Ref known = string_table_intern(value, 0);
    return known ? known : string_intern(string_from_value(thread, value));
}

// ---- Reading strings ----

int32_t string_length(Ref string)
{
    StringValue value = string_value(string);
    return (int32_t)(value.size >> value.coder);
}

static StringValue slice(Ref string, int32_t start, int32_t count)
{
    StringValue value = string_value(string);
    return (StringValue){value.bytes + ((size_t)start << value.coder), (size_t)count << value.coder,
                         value.coder};
}

static bool is_own_utf8(StringValue value)
{
    return value.coder == CODER_LATIN1 && is_plain_ascii(value.bytes, value.size);
}

void string_get_chars(Ref string, int32_t start, int32_t count, uint16_t *chars)
{
    StringValue value = slice(string, start, count);
    for (size_t i = 0; i < (size_t)count; i++)
        chars[i] = char_at(value, i);
}

static size_t encoded_size(uint16_t c)
{
    return c && c < 0x80 ? 1 : c < 0x800 ? 2 : 3;
}

size_t string_utf8_size(Ref string, int32_t start, int32_t count)
{
    StringValue value = slice(string, start, count);
    if (is_own_utf8(value))
        return value.size;
    size_t size = 0;
    for (size_t i = 0; i < (size_t)count; i++)
        size += encoded_size(char_at(value, i));
    return size;
}

static char *encode_char(char *text, uint16_t c)
{
    static const uint8_t lead_bits[] = {0, 0xc0, 0xe0};
    size_t trailing = encoded_size(c) - 1;
    *text++ = (char)(lead_bits[trailing] | c >> 6 * trailing);
    while (trailing--)
        *text++ = (char)(0x80 | (c >> 6 * trailing & 0x3f));
    return text;
}

void string_get_utf8(Ref string, int32_t start, int32_t count, char *text)
{
    StringValue value = slice(string, start, count);
    if (is_own_utf8(value))
        text = mempcpy(text, value.bytes, value.size);
    else
        for (size_t i = 0; i < (size_t)count; i++)
            text = encode_char(text, char_at(value, i));
    *text = '\0';
}

char *string_to_utf8(Ref string)
{
    if (!string)
        return NULL;
    int32_t length = string_length(string);
    char *text = must_reallocate(NULL, string_utf8_size(string, 0, length) + 1);
    string_get_utf8(string, 0, length, text);
    return text;
}

const Name *string_to_name(Ref string)
{
    StringValue value = string_value(string);
    if (is_own_utf8(value))
        return name_intern(value.bytes, value.size);
    AUTO_FREE char *text = string_to_utf8(string);
    return name_of(text);
}

const Name *string_to_class_name(Ref string)
{
    AUTO_FREE char *text = string_to_utf8(string);
    for (char *dot = text; (dot = strchr(dot, '.'));)
        *dot = '/';
    return name_of(text);
}
