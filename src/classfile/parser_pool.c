// The constant pool (JVMS 4.4). One pass finds the entries; for a file that is not trusted, two more
// check what they refer to, and the text that they name.
#include "classfile/parser.h"

// The size of each kind of entry, apart from its text, and the version that introduced it.
static const struct {
    uint8_t size;
    uint8_t first_version;
} layouts[256] = {
    [CONSTANT_UTF8] = {2, VERSION_OLDEST},           [CONSTANT_INTEGER] = {4, VERSION_OLDEST},
    [CONSTANT_FLOAT] = {4, VERSION_OLDEST},          [CONSTANT_LONG] = {8, VERSION_OLDEST},
    [CONSTANT_DOUBLE] = {8, VERSION_OLDEST},         [CONSTANT_CLASS] = {2, VERSION_OLDEST},
    [CONSTANT_STRING] = {2, VERSION_OLDEST},         [CONSTANT_FIELD] = {4, VERSION_OLDEST},
    [CONSTANT_METHOD] = {4, VERSION_OLDEST},         [CONSTANT_INTERFACE_METHOD] = {4, VERSION_OLDEST},
    [CONSTANT_NAME_AND_TYPE] = {4, VERSION_OLDEST},  [CONSTANT_METHOD_HANDLE] = {3, VERSION_JAVA_7},
    [CONSTANT_METHOD_TYPE] = {2, VERSION_JAVA_7},    [CONSTANT_DYNAMIC] = {4, VERSION_JAVA_11},
    [CONSTANT_INVOKE_DYNAMIC] = {4, VERSION_JAVA_7}, [CONSTANT_MODULE] = {2, VERSION_JAVA_9},
    [CONSTANT_PACKAGE] = {2, VERSION_JAVA_9},
};

static bool check_rare_tag(Parser *parser, uint8_t tag)
{
    bool of_module = tag == CONSTANT_MODULE || tag == CONSTANT_PACKAGE;
    bool too_new = parser->version < layouts[tag].first_version;
    if (!layouts[tag].size || (of_module && too_new))
        return parser_fail(parser, "Unknown constant tag %u", tag);
    if (of_module)
        parser->module_tag = tag;
    return !too_new || parser_fail(parser, "Class file version does not support constant tag %u", tag);
}

// The hottest loop of class loading: it has no branch on the tag of a common entry.
static bool find_entries(Parser *parser, ConstantPool pool)
{
    const uint8_t *at = parser->at, *end = parser->end;
    for (unsigned index = 1; index < pool.count; index++) {
        if (UNLIKELY(end - at < 3))
            return parser_fail_length(parser);
        uint8_t tag = *at++;
        size_t size = layouts[tag].size;
        if (UNLIKELY(layouts[tag].first_version != VERSION_OLDEST) && !check_rare_tag(parser, tag))
            return false;
        pool.tags[index] = tag;
        pool.offsets[index] = (uint32_t)(at - pool.file);
        if (UNLIKELY(size == 8) && ++index == pool.count)
            return parser_fail(parser, "Invalid constant pool entry %u", index - 1);
        size += read_u16(at) & -(unsigned)(tag == CONSTANT_UTF8);
        if (UNLIKELY(size > (size_t)(end - at)))
            return parser_fail_length(parser);
        at += size;
    }
    parser->at = at;
    return true;
}

// ---- Text ----

static bool fits_role(Parser *parser, uint16_t index, TextRole role)
{
    TextNote *note = &parser->notes[index];
    if (note->valid_roles & role)
        return true;
    Bytes text = pool_utf8(parser->pool, index);
    bool fits;
    if (role == TEXT_METHOD_DESCRIPTOR) {
        int slots = syntax_parameter_slots(text, parser->version);
        note->parameter_slots = (uint8_t)slots;
        fits = slots >= 0 && (slots <= MAX_PARAMETER_SLOTS ||
                              parser_fail(parser, "Too many arguments in method signature"));
    } else {
        fits = role == TEXT_METHOD_NAME  ? syntax_is_method_name(text, parser->version)
               : role == TEXT_FIELD_NAME ? syntax_is_field_name(text, parser->version)
               : role == TEXT_CLASS_NAME ? syntax_is_class_name(text, parser->version)
                                         : syntax_is_field_descriptor(text, parser->version);
    }
    note->valid_roles |= fits ? role : 0;
    return fits;
}

bool parser_check_text(Parser *parser, uint16_t index, TextRole role)
{
    if (LIKELY(fits_role(parser, index, role)))
        return true;
    const char *text = pool_name(parser->pool, index)->text;
    if (role == TEXT_FIELD_NAME || role == TEXT_METHOD_NAME)
        return parser_raise(parser, CLASS_FORMAT_ERROR, "Illegal %s name \"%s\" in class %s",
                            role == TEXT_FIELD_NAME ? "field" : "method", text, parser->class_name);
    return parser_fail(parser, "Illegal %s \"%s\"", role == TEXT_CLASS_NAME ? "class name" : "signature",
                       text);
}

static bool fail_descriptor(Parser *parser, const char *kind, uint16_t name, uint16_t descriptor)
{
    if (syntax_names_bad_class(pool_utf8(parser->pool, descriptor), parser->version))
        return parser_fail(parser, "Class name is empty or contains illegal character in descriptor");
    return parser_raise(parser, CLASS_FORMAT_ERROR, "%s \"%s\" in class %s has illegal signature \"%s\"",
                        kind, pool_name(parser->pool, name)->text, parser->class_name,
                        pool_name(parser->pool, descriptor)->text);
}

bool parser_check_field(Parser *parser, uint16_t name, uint16_t descriptor)
{
    return parser_check_text(parser, name, TEXT_FIELD_NAME) &&
           (fits_role(parser, descriptor, TEXT_FIELD_DESCRIPTOR) ||
            fail_descriptor(parser, "Field", name, descriptor));
}

// Initializers return void, and since Java 7 a class's takes no parameters.
static bool suits_method_name(const Parser *parser, Bytes name, Bytes descriptor)
{
    if (!text_starts_with(name, '<'))
        return true;
    if (parser->version >= VERSION_JAVA_7 && text_equals(name, "<clinit>"))
        return text_equals(descriptor, "()V");
    return descriptor.data[descriptor.length - 1] == 'V';
}

bool parser_check_method(Parser *parser, uint16_t name, uint16_t descriptor)
{
    if (!parser_check_text(parser, name, TEXT_METHOD_NAME))
        return false;
    return (fits_role(parser, descriptor, TEXT_METHOD_DESCRIPTOR) &&
            suits_method_name(parser, pool_utf8(parser->pool, name), pool_utf8(parser->pool, descriptor))) ||
           fail_descriptor(parser, "Method", name, descriptor);
}

// ---- References between entries ----

static bool check_link(Parser *parser, const uint8_t *link, ConstantTag tag)
{
    return pool_tag(parser->pool, read_u16(link)) == tag ||
           parser_fail(parser, "Invalid constant pool index %u", read_u16(link));
}

static bool check_handle_link(Parser *parser, unsigned index, const uint8_t *entry)
{
    ReferenceKind kind = entry[0];
    if (kind < REF_GET_FIELD || kind > REF_INVOKE_INTERFACE)
        return parser_fail(parser, "Bad method handle kind at constant pool index %u", index);
    bool may_be_in_interface =
        (kind == REF_INVOKE_STATIC || kind == REF_INVOKE_SPECIAL) && parser->version >= VERSION_JAVA_8;
    if (may_be_in_interface && pool_tag(parser->pool, read_u16(entry + 1)) == CONSTANT_INTERFACE_METHOD)
        return true;
    return check_link(parser, entry + 1,
                      kind <= REF_PUT_STATIC         ? CONSTANT_FIELD
                      : kind == REF_INVOKE_INTERFACE ? CONSTANT_INTERFACE_METHOD
                                                     : CONSTANT_METHOD);
}

// Checks an entry's own text, or the tags of the entries that it refers to.
static bool check_entry(Parser *parser, unsigned index)
{
    ConstantTag tag = parser->pool->tags[index];
    const uint8_t *entry = pool_entry(parser->pool, index);
    if (tag == CONSTANT_UTF8)
        return syntax_is_utf8(pool_utf8(parser->pool, index), parser->version) ||
               parser_fail(parser, "Illegal UTF8 string in constant pool");
    if (tag == CONSTANT_NAME_AND_TYPE)
        return check_link(parser, entry, CONSTANT_UTF8) && check_link(parser, entry + 2, CONSTANT_UTF8);
    if (tag >= CONSTANT_FIELD && tag <= CONSTANT_INTERFACE_METHOD)
        return check_link(parser, entry, CONSTANT_CLASS) &&
               check_link(parser, entry + 2, CONSTANT_NAME_AND_TYPE);
    if (tag == CONSTANT_CLASS || tag == CONSTANT_STRING || tag == CONSTANT_METHOD_TYPE)
        return check_link(parser, entry, CONSTANT_UTF8);
    if (tag == CONSTANT_DYNAMIC || tag == CONSTANT_INVOKE_DYNAMIC) {
        parser->bootstrap_methods_needed = MAX(parser->bootstrap_methods_needed, read_u16(entry) + 1U);
        return check_link(parser, entry + 2, CONSTANT_NAME_AND_TYPE);
    }
    return tag != CONSTANT_METHOD_HANDLE || check_handle_link(parser, index, entry);
}

static const uint8_t *name_and_type_of(const ConstantPool *pool, unsigned member)
{
    return pool_entry(pool, read_u16(pool_entry(pool, member) + 2));
}

static bool check_member_text(Parser *parser, unsigned index, ConstantTag tag)
{
    const uint8_t *name_and_type = name_and_type_of(parser->pool, index);
    uint16_t name = read_u16(name_and_type), descriptor = read_u16(name_and_type + 2);
    if (tag == CONSTANT_FIELD || tag == CONSTANT_DYNAMIC)
        return parser_check_field(parser, name, descriptor);
    if (tag == CONSTANT_METHOD && text_equals(pool_utf8(parser->pool, name), "<clinit>"))
        return parser_fail(parser, "Bad method name at constant pool index %u", name);
    return parser_check_method(parser, name, descriptor);
}

static bool check_handle_text(Parser *parser, const uint8_t *entry)
{
    uint16_t name = read_u16(name_and_type_of(parser->pool, read_u16(entry + 1)));
    Bytes text = pool_utf8(parser->pool, name);
    if (entry[0] == REF_NEW_INVOKE_SPECIAL)
        return text_equals(text, "<init>") ||
               parser_fail(parser, "Bad constructor name at constant pool index %u", name);
    return entry[0] <= REF_PUT_STATIC || !text_starts_with(text, '<') ||
           parser_fail(parser, "Bad method name at constant pool index %u", name);
}

// Checks that the text which an entry names suits it. All links are known to be sound.
static bool check_named_text(Parser *parser, unsigned index)
{
    ConstantTag tag = parser->pool->tags[index];
    const uint8_t *entry = pool_entry(parser->pool, index);
    if (tag < CONSTANT_CLASS || tag == CONSTANT_STRING || tag >= CONSTANT_MODULE)
        return true;
    if (tag == CONSTANT_NAME_AND_TYPE) {
        uint16_t name = read_u16(entry), descriptor = read_u16(entry + 2);
        return text_starts_with(pool_utf8(parser->pool, descriptor), '(')
                   ? parser_check_method(parser, name, descriptor)
                   : parser_check_field(parser, name, descriptor);
    }
    if (tag == CONSTANT_CLASS || tag == CONSTANT_METHOD_TYPE)
        return parser_check_text(parser, read_u16(entry),
                                 tag == CONSTANT_CLASS ? TEXT_CLASS_NAME : TEXT_METHOD_DESCRIPTOR);
    return tag == CONSTANT_METHOD_HANDLE ? check_handle_text(parser, entry)
                                         : check_member_text(parser, index, tag);
}

static bool check_entries(Parser *parser)
{
    for (unsigned index = 1; index < parser->pool->count; index++) {
        if (!check_entry(parser, index))
            return false;
    }
    for (unsigned index = 1; index < parser->pool->count; index++) {
        if (!check_named_text(parser, index))
            return false;
    }
    return true;
}

bool parse_constant_pool(Parser *parser)
{
    uint16_t count = parser_u16(parser);
    if (count == 0)
        return parser_fail(parser, "Illegal constant pool size 0");
    parser->file->pool = (ConstantPool){
        .file = parser->file->bytes.data,
        .offsets = ARENA_ARRAY(parser->arena, uint32_t, count),
        .meanings = ARENA_ARRAY(parser->arena, _Atomic uint32_t, count),
        .tags = ARENA_ARRAY(parser->arena, ConstantTag, count),
        .count = count,
    };
    parser->notes = ARENA_ARRAY(&parser->scratch, TextNote, count);
    return find_entries(parser, *parser->pool) && (!parser->strict || check_entries(parser));
}
