#include "classfile/syntax.h"

// What a byte rules out when it occurs in a name.
enum {
    BARS_ANY_NAME = 1 << 0,
    BARS_METHOD_NAME = 1 << 1,
    BARS_IDENTIFIER = 1 << 2,
};

// Every byte past ASCII counts as a letter: this layer has no Unicode tables.
static const uint8_t barred[256] = {
    [0 ... '#'] = BARS_IDENTIFIER,
    ['%' ... '-'] = BARS_IDENTIFIER,
    ['.'] = BARS_ANY_NAME,
    ['/'] = BARS_ANY_NAME,
    [':'] = BARS_IDENTIFIER,
    [';'] = BARS_ANY_NAME,
    ['<'] = BARS_IDENTIFIER | BARS_METHOD_NAME,
    ['='] = BARS_IDENTIFIER,
    ['>'] = BARS_IDENTIFIER | BARS_METHOD_NAME,
    ['?' ... '@'] = BARS_IDENTIFIER,
    ['['] = BARS_ANY_NAME,
    ['\\' ... '^'] = BARS_IDENTIFIER,
    ['`'] = BARS_IDENTIFIER,
    ['{' ... 127] = BARS_IDENTIFIER,
};

// Whether all eight bytes lie in 1..127.
static bool is_plain_word(const uint8_t *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return ((word | (word - 0x0101010101010101)) & 0x8080808080808080) == 0;
}

static bool is_continuation(const uint8_t *at, const uint8_t *end)
{
    return at < end && (*at & 0xC0) == 0x80;
}

// The length of the character at `at`, or 0 if it is malformed.
static unsigned character_length(const uint8_t *at, const uint8_t *end, bool allow_overlong)
{
    if (at[0] < 0x80)
        return at[0] != 0;
    if (at[0] < 0xC0 || at[0] >= 0xF0 || !is_continuation(at + 1, end))
        return 0;
    if (at[0] < 0xE0)
        return allow_overlong || at[0] >= 0xC2 || read_u16(at) == 0xC080 ? 2 : 0;
    return is_continuation(at + 2, end) && (allow_overlong || read_u16(at) >= 0xE0A0) ? 3 : 0;
}

bool syntax_is_utf8(Bytes text, unsigned version)
{
    const uint8_t *at = text.data, *end = at + text.length;
    if (text.length >= 8 && is_plain_word(end - 8)) {
        while (end - at > 8 && is_plain_word(at))
            at += 8;
        if (end - at <= 8)
            return true;
    }
    while (at < end) {
        unsigned length = character_length(at, end, version < VERSION_JAVA_4);
        if (!length)
            return false;
        at += length;
    }
    return true;
}

// The skip functions return the end of what starts at `at`, or NULL if it is malformed.

static const uint8_t *skip_simple_name(const uint8_t *at, const uint8_t *end, unsigned bars, unsigned version)
{
    const uint8_t *start = at;
    bars |= version < VERSION_JAVA_5 ? BARS_IDENTIFIER : 0;
    while (at < end && !(barred[*at] & bars))
        at++;
    return at > start ? at : NULL;
}

static bool starts_with_digit_too_early(const uint8_t *at, const uint8_t *end, unsigned version)
{
    return version < VERSION_JAVA_5 && at < end && *at >= '0' && *at <= '9';
}

static const uint8_t *skip_class_name(const uint8_t *at, const uint8_t *end, unsigned version)
{
    if (starts_with_digit_too_early(at, end, version))
        return NULL;
    for (;; at++) {
        at = skip_simple_name(at, end, BARS_ANY_NAME, version);
        if (!at || at == end || *at != '/')
            return at;
    }
}

static const uint8_t *skip_field_type(const uint8_t *at, const uint8_t *end, unsigned version)
{
    const uint8_t *start = at;
    while (at < end && *at == '[')
        at++;
    if (at == end || at - start > MAX_ARRAY_DIMENSIONS)
        return NULL;
    if (*at == 'L') {
        at = skip_class_name(at + 1, end, version);
        return at && at < end && *at == ';' ? at + 1 : NULL;
    }
    static const bool is_primitive[256] = {['B'] = 1, ['C'] = 1, ['D'] = 1, ['F'] = 1,
                                           ['I'] = 1, ['J'] = 1, ['S'] = 1, ['Z'] = 1};
    return is_primitive[*at] ? at + 1 : NULL;
}

static bool is_member_name(Bytes text, unsigned bars, unsigned version)
{
    const uint8_t *end = text.data + text.length;
    return !starts_with_digit_too_early(text.data, end, version) &&
           skip_simple_name(text.data, end, bars, version) == end;
}

bool syntax_is_class_name(Bytes text, unsigned version)
{
    const uint8_t *end = text.data + text.length;
    return text_starts_with(text, '[') ? syntax_is_field_descriptor(text, version)
                                       : skip_class_name(text.data, end, version) == end;
}

bool syntax_is_field_name(Bytes text, unsigned version)
{
    return is_member_name(text, BARS_ANY_NAME, version);
}

bool syntax_is_method_name(Bytes text, unsigned version)
{
    if (text_starts_with(text, '<'))
        return text_equals(text, "<init>") || text_equals(text, "<clinit>");
    return is_member_name(text, BARS_ANY_NAME | BARS_METHOD_NAME, version);
}

bool syntax_is_field_descriptor(Bytes text, unsigned version)
{
    const uint8_t *end = text.data + text.length;
    return skip_field_type(text.data, end, version) == end;
}

bool syntax_names_bad_class(Bytes descriptor, unsigned version)
{
    const uint8_t *at = descriptor.data, *end = at + descriptor.length;
    while ((at = memchr(at, 'L', (size_t)(end - at)))) {
        const uint8_t *name = at + 1;
        if (!(at = memchr(name, ';', (size_t)(end - name))))
            return false;
        if (skip_class_name(name, at, version) != at)
            return true;
    }
    return false;
}

int syntax_parameter_slots(Bytes text, unsigned version)
{
    if (!text_starts_with(text, '('))
        return -1;
    const uint8_t *at = text.data + 1, *end = text.data + text.length;
    int slots = 0;
    while (at && at < end && *at != ')') {
        slots += *at == 'J' || *at == 'D' ? 2 : 1;
        at = skip_field_type(at, end, version);
    }
    if (!at || end - at < 2)
        return -1;
    return (at[1] == 'V' ? at + 2 : skip_field_type(at + 1, end, version)) == end ? slots : -1;
}
