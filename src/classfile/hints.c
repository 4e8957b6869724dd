// Finds the annotations by which the JDK's classes speak to the VM (JVMS 4.7.16). Any class may keep a
// method out of line, with an annotation of any package that is named NoInline or DontInline.
//
// A malformed annotation is not a format error: only reflection may report it. Here it ends the search.
#include "classfile/parser.h"

#define MAX_NESTING 64

static const struct {
    const char *type;
    uint8_t hint;
} hints[] = {
    {"Ljdk/internal/vm/annotation/ForceInline;", HINT_FORCE_INLINE},
    {"Ljdk/internal/vm/annotation/IntrinsicCandidate;", HINT_INTRINSIC},
    {"Ljdk/internal/vm/annotation/Hidden;", HINT_HIDDEN},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", HINT_LAMBDA_FORM},
    {"Ljdk/internal/vm/annotation/Stable;", HINT_STABLE},
    {"Ljdk/internal/reflect/CallerSensitive;", HINT_CALLER_SENSITIVE},
    {"Ljdk/internal/vm/annotation/ReservedStackAccess;", HINT_RESERVED_STACK},
};

static bool has_simple_name(Bytes type, const char *name)
{
    size_t length = strlen(name);
    if (type.length <= length || memcmp(type.data + type.length - length, name, length) != 0)
        return false;
    uint8_t before = type.data[type.length - length - 1];
    return before == '/' || before == '$' || type.length == length + 1;
}

static uint16_t hint_of_type(const ConstantPool *pool, uint16_t type, bool is_privileged)
{
    if (pool_tag(pool, type) != CONSTANT_UTF8)
        return 0;
    Bytes text = pool_utf8(pool, type);
    if (has_simple_name(text, "NoInline;") || has_simple_name(text, "DontInline;"))
        return HINT_DONT_INLINE;
    if (text_equals(text, "Ljdk/internal/vm/annotation/Contended;"))
        return HINT_CONTENDED;
    for (size_t i = 0; is_privileged && i < COUNT_OF(hints); i++) {
        if (text_equals(text, hints[i].type))
            return hints[i].hint;
    }
    return 0;
}

// Skips a count and that many element values, each after a name if `named`. Returns NULL if they are
// malformed.
static const uint8_t *skip_values(const uint8_t *at, const uint8_t *end, bool named, unsigned depth)
{
    if (end - at < 2 || depth > MAX_NESTING)
        return NULL;
    unsigned count = read_u16(at);
    for (at += 2; at && count; count--) {
        if (end - at < (named ? 5 : 3))
            return NULL;
        at += named ? 2 : 0;
        uint8_t tag = *at++;
        if (tag == '[')
            at = skip_values(at, end, false, depth + 1);
        else if (tag == '@')
            at = skip_values(at + 2, end, true, depth + 1);
        else if (tag == 'e')
            at = end - at >= 4 ? at + 4 : NULL;
        else
            at += 2;
    }
    return at;
}

// Also finds the last annotation that is a @Contended.
static uint16_t scan(const ConstantPool *pool, Bytes annotations, bool is_privileged, Bytes *contended)
{
    if (annotations.length < 2)
        return 0;
    uint16_t found = 0;
    const uint8_t *at = annotations.data + 2, *end = annotations.data + annotations.length;
    for (unsigned count = read_u16(annotations.data); count && at && end - at >= 2; count--) {
        uint16_t hint = hint_of_type(pool, read_u16(at), is_privileged);
        if (hint == HINT_CONTENDED)
            *contended = (Bytes){at, (uint32_t)(end - at)};
        found |= hint;
        at = skip_values(at + 2, end, true, 0);
    }
    return found;
}

uint16_t hints_from_annotations(const ConstantPool *pool, Bytes annotations, bool is_privileged)
{
    return scan(pool, annotations, is_privileged, &(Bytes){0});
}

uint16_t field_contention_group(const ClassFile *file, const FieldInfo *field)
{
    enum { COUNT = 2, TAG = 6, TEXT = 7, SIZE = 9 }; // In an annotation with one value.
    Bytes found = {0};
    scan(&file->pool, classfile_attribute(file, field->attributes, "RuntimeVisibleAnnotations"), false,
         &found);
    if (found.length < SIZE || read_u16(found.data + COUNT) != 1 || found.data[TAG] != 's')
        return 0;
    uint16_t name = read_u16(found.data + TEXT);
    return pool_tag(&file->pool, name) == CONSTANT_UTF8 && pool_utf8(&file->pool, name).length ? name : 0;
}
