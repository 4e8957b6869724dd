// Attributes (JVMS 4.7). Few are kept in a parsed form, but all that the VM reads later are checked
// here, so that those reads need no checks of their own.
#include "base/vector.h"
#include "classfile/parser.h"

// ---- Walking a table of attributes ----

// While an attribute is current the parser's input ends where the attribute does.
typedef struct AttributeWalk {
    Parser *parser;
    const uint8_t *outer_end;
    const char *outer_name;
    uint32_t seen; // A bit for each kind.
    uint16_t remaining;
    uint8_t place;
    AttributeKind kind; // Of the current attribute.
} AttributeWalk;

_Static_assert(ATTRIBUTE_LIMIT <= 32, "a kind is a bit of a word");

static AttributeWalk walk_start(Parser *parser, uint8_t place)
{
    return (AttributeWalk){parser, parser->end, parser->attribute_name, .remaining = parser_u16(parser),
                           .place = place};
}

static bool walk_saw(const AttributeWalk *walk, AttributeKind kind)
{
    return walk->seen >> kind & 1;
}

static AttributeKind kind_named(Parser *parser, uint16_t name)
{
    TextNote *note = &parser->notes[name];
    if (note->attribute == ATTRIBUTE_NONE) {
        AttributeKind kind = attribute_kind(pool_utf8(parser->pool, name));
        note->attribute = parser->version >= attribute_info[kind].first_version ? kind : ATTRIBUTE_UNKNOWN;
    }
    return note->attribute;
}

// Leaves the current attribute, which must have been read to its end, and enters the next that has a
// meaning here. Returns false at the end of the table, or after an error.
static bool walk_next(AttributeWalk *walk)
{
    Parser *parser = walk->parser;
    if (walk->kind != ATTRIBUTE_NONE && parser->at != parser->end)
        parser_fail_length(parser);
    parser->end = walk->outer_end;
    parser->attribute_name = walk->outer_name;

    while (walk->remaining && parser_ok(parser)) {
        walk->remaining--;
        uint16_t name = parser_u16(parser);
        const uint8_t *contents = parser_take(parser, parser_u32(parser));
        if (!parser_ok(parser) || !parser_check_index(parser, name, CONSTANT_UTF8, "attribute name"))
            return false;
        walk->kind = kind_named(parser, name);
        const AttributeInfo *info = &attribute_info[walk->kind];
        if (!(info->places & walk->place))
            continue;
        if (walk_saw(walk, walk->kind) && !info->may_repeat)
            return parser_fail(parser, "Multiple %s attributes%s", info->name,
                               !(info->places & ON_CLASS) ? ""
                               : walk->place & ON_METHOD  ? " for method"
                               : walk->place & ON_FIELD   ? " for field"
                                                          : "");
        walk->seen |= 1U << walk->kind;
        parser->end = parser->at;
        parser->at = contents;
        parser->attribute_name = info->name;
        return true;
    }
    return false;
}

static Bytes take_rest(Parser *parser)
{
    Bytes rest = {parser->at, (uint32_t)(parser->end - parser->at)};
    parser->at = parser->end;
    return rest;
}

// Reads a count and that many entries of one size. The result is empty if they are not all there.
static Bytes take_table(Parser *parser, uint32_t entry_size)
{
    uint32_t size = parser_u16(parser) * entry_size;
    const uint8_t *entries = parser_take(parser, size);
    return entries ? (Bytes){entries, size} : (Bytes){parser->at, 0};
}

#define EACH_ENTRY(entry, table, size) \
    for (const uint8_t *entry = (table).data; entry < (table).data + (table).length; entry += (size))

static bool check_index(Parser *parser, uint16_t index, ConstantTag tag)
{
    return parser_check_index(parser, index, tag, parser->attribute_name);
}

static bool check_optional_index(Parser *parser, uint16_t index, ConstantTag tag)
{
    return index == 0 || check_index(parser, index, tag);
}

static void check_class_index(Parser *parser, uint16_t index, const char *role)
{
    if (pool_tag(parser->pool, index) != CONSTANT_CLASS)
        parser_fail(parser, "%s class_info_index %u has bad constant type", role, index);
}

static void parse_class_list(Parser *parser, const char *role)
{
    Bytes table = take_table(parser, 2);
    EACH_ENTRY (entry, table, 2)
        check_class_index(parser, read_u16(entry), role);
}

// Handles what classes, members and record components have in common. Returns the hints it finds.
static uint16_t parse_common_attribute(Parser *parser, AttributeKind kind, uint16_t *access)
{
    if (kind == ATTRIBUTE_SIGNATURE) {
        check_index(parser, parser_u16(parser), CONSTANT_UTF8);
    } else if (kind == ATTRIBUTE_SYNTHETIC) {
        *access |= ACC_SYNTHETIC;
    } else if (kind != ATTRIBUTE_DEPRECATED) {
        Bytes contents = take_rest(parser);
        if (kind == ATTRIBUTE_ANNOTATIONS || kind == ATTRIBUTE_INVISIBLE_ANNOTATIONS)
            return hints_from_annotations(parser->pool, contents, parser->options->privileged);
    }
    return 0;
}

// ---- Fields ----

static ConstantTag tag_of_constant_for(const Name *descriptor)
{
    switch (type_from_letter(descriptor->text[0])) {
    case TYPE_LONG: return CONSTANT_LONG;
    case TYPE_FLOAT: return CONSTANT_FLOAT;
    case TYPE_DOUBLE: return CONSTANT_DOUBLE;
    case TYPE_REF: return descriptor == NAME("Ljava/lang/String;") ? CONSTANT_STRING : CONSTANT_UNUSABLE;
    default: return CONSTANT_INTEGER;
    }
}

bool parse_field_attributes(Parser *parser, FieldInfo *field)
{
    field->attributes = parser->at;
    AttributeWalk walk =
        walk_start(parser, field->access & ACC_STATIC ? ON_FIELD | ON_STATIC_FIELD : ON_FIELD);
    while (walk_next(&walk)) {
        if (walk.kind == ATTRIBUTE_CONSTANT_VALUE) {
            field->constant_value = parser_u16(parser);
            ConstantTag tag = pool_tag(parser->pool, field->constant_value);
            if (tag == CONSTANT_UNUSABLE || tag != tag_of_constant_for(field->descriptor))
                parser_fail(parser, "Inconsistent constant value type");
        } else {
            field->hints |= parse_common_attribute(parser, walk.kind, &field->access);
        }
    }
    return parser_ok(parser);
}

// ---- Code ----

static void check_handlers(Parser *parser, const MethodInfo *method)
{
    for (unsigned i = 0; i < method->handler_count; i++) {
        ExceptionHandler handler = method_info_handler(method, i);
        if (handler.start >= handler.end || handler.end > method->code_length)
            parser_fail(parser, "Illegal exception table range");
        else if (handler.target >= method->code_length)
            parser_fail(parser, "Illegal exception table handler");
        else if (handler.catch_type && pool_tag(parser->pool, handler.catch_type) != CONSTANT_CLASS)
            parser_fail(parser, "Catch type in exception table has bad constant type");
    }
}

static void parse_line_numbers(Parser *parser, const MethodInfo *method)
{
    Bytes table = take_table(parser, 4);
    if (!parser->strict)
        return;
    EACH_ENTRY (entry, table, 4) {
        if (read_u16(entry) >= method->code_length)
            parser_fail(parser, "Invalid pc in LineNumberTable");
    }
}

// An entry of either table of locals is: start, length, name, type, slot.
enum { LOCAL_ENTRY_SIZE = 10 };

// What identifies a local: all but its type.
static uint64_t local_key(const uint8_t *entry)
{
    return (uint64_t)read_u32(entry) << 32 | (uint32_t)read_u16(entry + 4) << 16 | read_u16(entry + 8);
}

static const char *local_name(const Parser *parser, const uint8_t *entry)
{
    return pool_name(parser->pool, read_u16(entry + 4))->text;
}

static bool check_local(Parser *parser, const MethodInfo *method, const uint8_t *entry, bool has_descriptor)
{
    uint16_t start = read_u16(entry), length = read_u16(entry + 2), name = read_u16(entry + 4),
             type = read_u16(entry + 6), slot = read_u16(entry + 8);
    if (start >= method->code_length)
        return parser_fail(parser, "Invalid start_pc %u in %s", start, parser->attribute_name);
    if (start + length > method->code_length)
        return parser_fail(parser, "Invalid length %u in %s", length, parser->attribute_name);
    if (!check_index(parser, name, CONSTANT_UTF8) || !check_index(parser, type, CONSTANT_UTF8))
        return false;
    if (!(has_descriptor ? parser_check_field(parser, name, type)
                         : parser_check_text(parser, name, TEXT_FIELD_NAME)))
        return false;
    Bytes text = pool_utf8(parser->pool, type);
    bool wide = has_descriptor && (text_starts_with(text, 'J') || text_starts_with(text, 'D'));
    return slot + wide < method->max_locals ||
           parser_fail(parser, "Invalid index %u in %s", slot, parser->attribute_name);
}

typedef struct Locals {
    Map declared;
    VECTOR(const uint8_t *) generic; // Entries of LocalVariableTypeTable.
} Locals;

static void parse_locals(Parser *parser, const MethodInfo *method, Locals *locals, bool generic)
{
    Bytes table = take_table(parser, LOCAL_ENTRY_SIZE);
    if (!parser->strict)
        return;
    EACH_ENTRY (entry, table, LOCAL_ENTRY_SIZE) {
        if (!check_local(parser, method, entry, !generic))
            return;
        if (generic)
            VECTOR_PUSH(&parser->scratch, locals->generic, entry);
        else if (parser->version >= VERSION_JAVA_5 &&
                 !parser_add_unique(parser, &locals->declared, local_key(entry)))
            parser_fail(parser, "Duplicated LocalVariableTable attribute entry for '%s'",
                        local_name(parser, entry));
    }
}

static void check_generic_locals(Parser *parser, Locals *locals)
{
    Map seen = {0};
    VECTOR_EACH (entry, locals->generic) {
        if (!map_get(&locals->declared, local_key(*entry)))
            parser_raise(parser, CLASS_FORMAT_ERROR,
                         "LVTT entry for '%s' in class file %s does not match any LVT entry",
                         local_name(parser, *entry), parser->class_name);
        else if (!parser_add_unique(parser, &seen, local_key(*entry)))
            parser_fail(parser, "Duplicated LocalVariableTypeTable attribute entry for '%s'",
                        local_name(parser, *entry));
    }
}

static void parse_code_attributes(Parser *parser, const MethodInfo *method)
{
    Locals locals = {0};
    AttributeWalk walk = walk_start(parser, ON_CODE);
    while (walk_next(&walk)) {
        if (walk.kind == ATTRIBUTE_LINE_NUMBERS)
            parse_line_numbers(parser, method);
        else if (walk.kind == ATTRIBUTE_STACK_MAP)
            take_rest(parser); // The verifier checks it.
        else
            parse_locals(parser, method, &locals, walk.kind == ATTRIBUTE_LOCAL_VARIABLE_TYPES);
    }
    if (locals.declared.count)
        check_generic_locals(parser, &locals);
}

static bool parse_code(Parser *parser, MethodInfo *method)
{
    if (method->access & (ACC_NATIVE | ACC_ABSTRACT))
        return parser_fail(parser, "Code attribute in native or abstract methods");
    method->max_stack = parser_u16(parser);
    method->max_locals = parser_u16(parser);
    uint32_t length = parser_u32(parser);
    if (length == 0 || length > UINT16_MAX)
        return parser_fail(parser, "Invalid method Code length %u", length);
    method->code_length = (uint16_t)length;
    method->code = parser_take(parser, length);
    method->handler_count = (uint16_t)(take_table(parser, 8).length / 8);
    check_handlers(parser, method);
    parse_code_attributes(parser, method);
    return parser_ok(parser);
}

bool parse_method_attributes(Parser *parser, MethodInfo *method)
{
    method->attributes = parser->at;
    AttributeWalk walk = walk_start(parser, ON_METHOD);
    while (walk_next(&walk)) {
        if (walk.kind == ATTRIBUTE_CODE)
            parse_code(parser, method);
        else if (walk.kind == ATTRIBUTE_EXCEPTIONS)
            parse_class_list(parser, "Exception");
        else if (walk.kind == ATTRIBUTE_METHOD_PARAMETERS)
            parser_take(parser, 4 * (size_t)parser_u8(parser)); // Reflection reports bad names.
        else
            method->hints |= parse_common_attribute(parser, walk.kind, &method->access);
    }
    if (!method->code && !(method->access & (ACC_NATIVE | ACC_ABSTRACT)))
        return parser_fail(parser, "Absent Code attribute in method that is not native or abstract");
    return parser_ok(parser);
}

// ---- Classes ----

static bool check_inner_class(Parser *parser, const uint8_t *entry)
{
    uint16_t inner = read_u16(entry), outer = read_u16(entry + 2), access = read_u16(entry + 6);
    if (!check_index(parser, inner, CONSTANT_CLASS) || !check_optional_index(parser, outer, CONSTANT_CLASS) ||
        !check_optional_index(parser, read_u16(entry + 4), CONSTANT_UTF8))
        return false;
    if (inner == outer)
        return parser_fail(parser, "Class is both outer and inner class");
    if (outer && text_starts_with(pool_utf8(parser->pool, read_u16(pool_entry(parser->pool, outer))), '['))
        return parser_fail(parser, "Outer class is an array class in InnerClasses attribute");
    return parser_check_class_flags(parser, &access);
}

static void parse_inner_classes(Parser *parser)
{
    Bytes table = take_table(parser, 8);
    if (parser->version < VERSION_JAVA_5)
        take_rest(parser); // Some old compilers overstated the length.
    if (!parser->strict)
        return;
    Map seen = {0};
    EACH_ENTRY (entry, table, 8) {
        if (!check_inner_class(parser, entry))
            return;
        if (parser->version >= VERSION_JAVA_5 &&
            !parser_add_unique(parser, &seen, (uint64_t)read_u32(entry) << 32 | read_u32(entry + 4)))
            parser_fail(parser, "Duplicate entry in InnerClasses attribute");
    }
}

static bool is_loadable(ConstantTag tag)
{
    return (tag >= CONSTANT_INTEGER && tag <= CONSTANT_STRING) ||
           (tag >= CONSTANT_METHOD_HANDLE && tag <= CONSTANT_DYNAMIC);
}

static void parse_bootstrap_methods(Parser *parser)
{
    ClassFile *file = parser->file;
    file->bootstrap_method_count = parser_u16(parser);
    file->bootstrap_methods = ARENA_ARRAY(parser->arena, const uint8_t *, file->bootstrap_method_count);
    for (unsigned i = 0; i < file->bootstrap_method_count && parser_ok(parser); i++) {
        file->bootstrap_methods[i] = parser->at;
        check_index(parser, parser_u16(parser), CONSTANT_METHOD_HANDLE);
        Bytes arguments = take_table(parser, 2);
        EACH_ENTRY (argument, arguments, 2) {
            if (!is_loadable(pool_tag(parser->pool, read_u16(argument))))
                parser_fail(parser, "argument_index %u has bad constant type", read_u16(argument));
        }
    }
}

static void parse_record(Parser *parser)
{
    for (unsigned count = parser_u16(parser); count && parser_ok(parser); count--) {
        uint16_t name = parser_u16(parser);
        uint16_t descriptor = parser_u16(parser);
        if (parser_check_index(parser, name, CONSTANT_UTF8, "name in Record attribute") &&
            parser_check_index(parser, descriptor, CONSTANT_UTF8, "descriptor in Record attribute"))
            parser_check_field(parser, name, descriptor);
        uint16_t access = 0;
        AttributeWalk walk = walk_start(parser, ON_COMPONENT);
        while (walk_next(&walk))
            parse_common_attribute(parser, walk.kind, &access);
    }
}

static void parse_class_attribute(Parser *parser, AttributeKind kind)
{
    switch (kind) {
    case ATTRIBUTE_SOURCE_FILE: check_index(parser, parser_u16(parser), CONSTANT_UTF8); break;
    case ATTRIBUTE_INNER_CLASSES: parse_inner_classes(parser); break;
    case ATTRIBUTE_BOOTSTRAP_METHODS: parse_bootstrap_methods(parser); break;
    case ATTRIBUTE_NEST_HOST:
        if (parser->end - parser->at != 2)
            parser_fail_length(parser);
        check_class_index(parser, parser_u16(parser), "Nest-host");
        break;
    case ATTRIBUTE_NEST_MEMBERS: parse_class_list(parser, "Nest member"); break;
    case ATTRIBUTE_PERMITTED_SUBCLASSES: parse_class_list(parser, "Permitted subclass"); break;
    case ATTRIBUTE_RECORD: parse_record(parser); break;
    case ATTRIBUTE_ENCLOSING_METHOD:
        check_index(parser, parser_u16(parser), CONSTANT_CLASS);
        check_optional_index(parser, parser_u16(parser), CONSTANT_NAME_AND_TYPE);
        break;
    default: parser->file->hints |= parse_common_attribute(parser, kind, &parser->file->access);
    }
}

bool parse_class_attributes(Parser *parser)
{
    ClassFile *file = parser->file;
    file->attributes = parser->at;
    AttributeWalk walk = walk_start(parser, ON_CLASS);
    while (walk_next(&walk)) {
        if (walk_saw(&walk, ATTRIBUTE_NEST_HOST) && walk_saw(&walk, ATTRIBUTE_NEST_MEMBERS))
            return parser_fail(parser, "Conflicting %s and %s attributes",
                               walk.kind == ATTRIBUTE_NEST_HOST ? "NestMembers" : "NestHost",
                               parser->attribute_name);
        parse_class_attribute(parser, walk.kind);
    }
    if (walk_saw(&walk, ATTRIBUTE_PERMITTED_SUBCLASSES) && file->access & ACC_FINAL)
        return parser_fail(parser, "PermittedSubclasses attribute in final class");
    if (parser->bootstrap_methods_needed > file->bootstrap_method_count)
        return parser_fail(parser, file->bootstrap_methods ? "Short length on BootstrapMethods"
                                                           : "Missing BootstrapMethods attribute");
    return parser_ok(parser);
}
