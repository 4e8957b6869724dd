// The outline of a class file: version, flags, supertypes, fields and methods (JVMS 4.1, 4.5, 4.6).
//
// Where HotSpot accepts more than the specification does, so does this parser, because class files
// in the wild rely on it.
#include "classfile/parser.h"

#include "base/low_memory.h"

#define MAGIC 0xCAFEBABE
#define PREVIEW_MINOR_VERSION 0xFFFF
#define VERSION_ERROR "java/lang/UnsupportedClassVersionError"

// Flags that the specification does not assign are dropped.
enum {
    VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED,
    CLASS_FLAGS = ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC |
                  ACC_ANNOTATION | ACC_ENUM,
    FIELD_FLAGS =
        VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_VOLATILE | ACC_TRANSIENT | ACC_SYNTHETIC | ACC_ENUM,
    METHOD_FLAGS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_BRIDGE | ACC_VARARGS |
                   ACC_NATIVE | ACC_ABSTRACT | ACC_STRICT | ACC_SYNTHETIC,
};

// ---- Errors ----

bool parser_raise(Parser *parser, const char *error_class, const char *format, ...)
{
    if (parser_ok(parser)) {
        va_list arguments;
        va_start(arguments, format);
        *parser->error = (ClassError){error_class, must_format_list(format, arguments)};
        va_end(arguments);
    }
    parser->at = parser->end;
    return false;
}

bool parser_fail(Parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *problem = must_format_list(format, arguments);
    va_end(arguments);
    return parser_raise(parser, CLASS_FORMAT_ERROR, "%s in class file %s", problem, parser->class_name);
}

bool parser_fail_length(Parser *parser)
{
    if (parser->attribute_name)
        return parser_fail(parser, "Wrong %s attribute length", parser->attribute_name);
    return parser_raise(parser, CLASS_FORMAT_ERROR, "Truncated class file");
}

bool parser_add_unique(Parser *parser, Map *set, uint64_t key)
{
    uint32_t count = set->count;
    set->arena = &parser->scratch;
    map_put(set, key, set);
    return set->count > count;
}

// ---- The header ----

static bool check_preview_version(Parser *parser)
{
    const char *name = parser->class_name;
    unsigned major = parser->version, minor = parser->file->minor_version,
             newest = parser->options->newest_version;
    if (minor != PREVIEW_MINOR_VERSION)
        return parser_raise(
            parser, VERSION_ERROR,
            "%s (class file version %u.%u) was compiled with an invalid non-zero minor version", name, major,
            minor);
    if (major != newest)
        return parser_raise(
            parser, VERSION_ERROR,
            "%s (class file version %u.%u) was compiled with preview features that are unsupported. "
            "This version of the Java Runtime only recognizes preview features for class file version %u.%u",
            name, major, minor, newest, minor);
    return parser->options->preview || parser_raise(parser, VERSION_ERROR,
                                                    "Preview features are not enabled for %s (class file "
                                                    "version %u.%u). Try running with '--enable-preview'",
                                                    name, major, minor);
}

static bool parse_version(Parser *parser)
{
    const uint8_t *header = parser_take(parser, 8);
    if (!header)
        return false;
    if (read_u32(header) != MAGIC)
        return parser_fail(parser, "Incompatible magic value %u", read_u32(header));

    unsigned minor = parser->file->minor_version = read_u16(header + 4);
    unsigned major = parser->file->major_version = parser->version = read_u16(header + 6);
    if (major < VERSION_OLDEST)
        return parser_raise(parser, VERSION_ERROR,
                            "%s (class file version %u.%u) was compiled with an invalid major version",
                            parser->class_name, major, minor);
    if (major > parser->options->newest_version)
        return parser_raise(
            parser, VERSION_ERROR,
            "%s has been compiled by a more recent version of the Java Runtime (class file version %u.%u), "
            "this version of the Java Runtime only recognizes class file versions up to %u.0",
            parser->class_name, major, minor, parser->options->newest_version);
    return major < VERSION_JAVA_12 || minor == 0 || check_preview_version(parser);
}

// ---- Access flags ----

// `flags` if the file is at least of `version`, else none.
static unsigned since(const Parser *parser, unsigned version, unsigned flags)
{
    return parser->version >= version ? flags : 0;
}

static bool has_all(unsigned access, unsigned flags)
{
    return (access & flags) == flags;
}

static bool has_one_visibility_at_most(unsigned access)
{
    unsigned visibility = access & VISIBILITY;
    return (visibility & (visibility - 1)) == 0;
}

bool parser_check_class_flags(Parser *parser, uint16_t *access)
{
    if (*access & since(parser, VERSION_JAVA_9, ACC_MODULE))
        return parser_raise(parser, "java/lang/NoClassDefFoundError",
                            "%s is not a class because access_flag ACC_MODULE is set", parser->class_name);
    if (*access & ACC_INTERFACE && parser->version < VERSION_JAVA_6)
        *access |= ACC_ABSTRACT;

    bool legal =
        *access & ACC_INTERFACE
            ? *access & ACC_ABSTRACT && !(*access & since(parser, VERSION_JAVA_5, ACC_SUPER | ACC_ENUM))
            : !(*access & since(parser, VERSION_JAVA_5, ACC_ANNOTATION));
    return (legal && !has_all(*access, ACC_ABSTRACT | ACC_FINAL)) || !parser->strict ||
           parser_raise(parser, CLASS_FORMAT_ERROR, "Illegal class modifiers in class %s: 0x%X",
                        parser->class_name, *access);
}

static bool are_legal_field_flags(const Parser *parser, unsigned access)
{
    if (!has_one_visibility_at_most(access) || has_all(access, ACC_FINAL | ACC_VOLATILE))
        return false;
    return !(parser->file->access & ACC_INTERFACE) ||
           (has_all(access, ACC_PUBLIC | ACC_STATIC | ACC_FINAL) &&
            !(access & (ACC_TRANSIENT | since(parser, VERSION_JAVA_5, ACC_ENUM))));
}

static bool are_legal_method_flags(const Parser *parser, unsigned access, const Name *name)
{
    unsigned barred = 0;
    if (access & ACC_ABSTRACT) {
        unsigned strict = parser->version < VERSION_JAVA_17 ? ACC_STRICT : 0;
        barred =
            ACC_FINAL | ACC_NATIVE | ACC_STATIC | since(parser, VERSION_JAVA_5, ACC_SYNCHRONIZED | strict);
    }
    if (parser->file->access & ACC_INTERFACE) {
        if (parser->version < VERSION_JAVA_8)
            return has_all(access, ACC_PUBLIC | ACC_ABSTRACT) &&
                   !(access & (barred | since(parser, VERSION_JAVA_5, ACC_PRIVATE | ACC_PROTECTED)));
        if (!(access & VISIBILITY))
            return false;
        barred |= ACC_PROTECTED | ACC_FINAL | ACC_NATIVE | ACC_SYNCHRONIZED;
    } else if (name == NAME("<init>")) {
        barred = ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT |
                 since(parser, VERSION_JAVA_5, ACC_BRIDGE);
    }
    return has_one_visibility_at_most(access) && !has_all(access, ACC_ABSTRACT | ACC_PRIVATE) &&
           !(access & barred);
}

static bool check_method_flags(Parser *parser, MethodInfo *method)
{
    if (method->name == NAME("<clinit>")) {
        if (parser->version >= VERSION_JAVA_7 && !(method->access & ACC_STATIC))
            return parser_fail(parser, "Method <clinit> is not static");
        method->access = ACC_STATIC;
        return true;
    }
    if (parser->strict && !are_legal_method_flags(parser, method->access, method->name))
        return parser_raise(parser, CLASS_FORMAT_ERROR, "Method %s in class %s has illegal modifiers: 0x%X",
                            method->name->text, parser->class_name, method->access);
    return true;
}

// ---- The class and its supertypes ----

// Returns NULL, with an error, unless `index` names a class that is not an array.
static const Name *declared_class_name(Parser *parser, uint16_t index, const char *what)
{
    const ConstantPool *pool = parser->pool;
    if (pool_tag(pool, index) != CONSTANT_CLASS ||
        pool_tag(pool, read_u16(pool_entry(pool, index))) != CONSTANT_UTF8) {
        parser_fail(parser, "Invalid %s index %u in constant pool", what, index);
        return NULL;
    }
    const Name *name = pool_class_name(pool, index);
    if (name->text[0] == '[') {
        parser_fail(parser, "Bad %s name", what);
        return NULL;
    }
    return name;
}

static bool parse_this_class(Parser *parser)
{
    ClassFile *file = parser->file;
    file->access = parser_u16(parser) & (CLASS_FLAGS | since(parser, VERSION_JAVA_9, ACC_MODULE));
    if (!parser_check_class_flags(parser, &file->access))
        return false;
    // Reported this late so that a module descriptor gets the error above.
    if (parser->module_tag)
        return parser_fail(parser, "Unknown constant tag %u", parser->module_tag);

    file->this_index = parser_u16(parser);
    file->name = declared_class_name(parser, file->this_index, "this class");
    if (file->name)
        parser->class_name = file->name->text;
    return file->name;
}

static bool parse_supertypes(Parser *parser)
{
    ClassFile *file = parser->file;
    uint16_t super_index = parser_u16(parser);
    if (super_index || file->name != NAME("java/lang/Object"))
        file->super_name = declared_class_name(parser, super_index, "superclass");
    if (file->access & ACC_INTERFACE && file->super_name != NAME("java/lang/Object"))
        return parser_fail(parser, "Interfaces must have java.lang.Object as superclass");

    file->interface_count = parser_u16(parser);
    file->interface_names = ARENA_ARRAY(parser->arena, const Name *, file->interface_count);
    Map seen = {0};
    for (unsigned i = 0; i < file->interface_count; i++) {
        const Name *name = file->interface_names[i] =
            declared_class_name(parser, parser_u16(parser), "interface");
        if (!name)
            return false;
        if (parser->strict && !parser_add_unique(parser, &seen, (uintptr_t)name))
            return parser_fail(parser, "Duplicate interface name \"%s\"", name->text);
    }
    return parser_ok(parser);
}

// ---- Fields and methods ----

static bool check_unique_member(Parser *parser, Map *seen, const char *kind, const Name *name,
                                const Name *descriptor)
{
    return !parser->strict ||
           parser_add_unique(parser, seen, (uint64_t)low_pointer(name) << 32 | low_pointer(descriptor)) ||
           parser_fail(parser, "Duplicate %s name \"%s\" with signature \"%s\"", kind, name->text,
                       descriptor->text);
}

static bool parse_field(Parser *parser, FieldInfo *field)
{
    field->access = parser_u16(parser) & FIELD_FLAGS;
    uint16_t name = parser_u16(parser);
    uint16_t descriptor = parser_u16(parser);
    if (parser->strict && !are_legal_field_flags(parser, field->access))
        return parser_raise(parser, CLASS_FORMAT_ERROR, "Illegal field modifiers in class %s: 0x%X",
                            parser->class_name, field->access);
    if (!parser_check_index(parser, name, CONSTANT_UTF8, "field name") ||
        !parser_check_index(parser, descriptor, CONSTANT_UTF8, "field signature") ||
        (parser->strict && !parser_check_field(parser, name, descriptor)))
        return false;
    field->name = pool_name(parser->pool, name);
    field->descriptor = pool_name(parser->pool, descriptor);
    return parse_field_attributes(parser, field);
}

static bool check_parameter_slots(Parser *parser, const MethodInfo *method, uint16_t descriptor)
{
    unsigned slots = parser->notes[descriptor].parameter_slots + !(method->access & ACC_STATIC);
    if (slots > MAX_PARAMETER_SLOTS)
        return parser_fail(parser, "Too many arguments in method signature");
    return !method->code || slots <= method->max_locals ||
           parser_fail(parser, "Arguments can't fit into locals");
}

static bool parse_method(Parser *parser, MethodInfo *method)
{
    method->access = parser_u16(parser) & METHOD_FLAGS;
    uint16_t name = parser_u16(parser);
    uint16_t descriptor = parser_u16(parser);
    if (!parser_check_index(parser, name, CONSTANT_UTF8, "method name") ||
        !parser_check_index(parser, descriptor, CONSTANT_UTF8, "method signature"))
        return false;
    method->name = pool_name(parser->pool, name);
    if (parser->file->access & ACC_INTERFACE && method->name == NAME("<init>"))
        return parser_fail(parser, "Interface cannot have a method named <init>");
    if (parser->strict && !parser_check_method(parser, name, descriptor))
        return false;
    method->descriptor = pool_name(parser->pool, descriptor);
    return check_method_flags(parser, method) && parse_method_attributes(parser, method) &&
           check_parameter_slots(parser, method, descriptor);
}

// A count of members, which must not cost memory unless the file is long enough to hold them.
static uint16_t parse_member_count(Parser *parser)
{
    uint16_t count = parser_u16(parser);
    return count <= (parser->end - parser->at) / 8 ? count : parser_fail_length(parser);
}

static bool parse_fields(Parser *parser)
{
    ClassFile *file = parser->file;
    file->field_count = parse_member_count(parser);
    file->fields = ARENA_ARRAY(parser->arena, FieldInfo, file->field_count);
    Map seen = {0};
    for (FieldInfo *field = file->fields; field < file->fields + file->field_count; field++) {
        if (!parse_field(parser, field) ||
            !check_unique_member(parser, &seen, "field", field->name, field->descriptor))
            return false;
    }
    return parser_ok(parser);
}

static bool parse_methods(Parser *parser)
{
    ClassFile *file = parser->file;
    file->method_count = parse_member_count(parser);
    file->methods = ARENA_ARRAY(parser->arena, MethodInfo, file->method_count);
    Map seen = {0};
    for (MethodInfo *method = file->methods; method < file->methods + file->method_count; method++) {
        if (!parse_method(parser, method) ||
            !check_unique_member(parser, &seen, "method", method->name, method->descriptor))
            return false;
    }
    return parser_ok(parser);
}

ClassFile *classfile_parse(Arena *arena, Bytes bytes, const ParseOptions *options, ClassError *error)
{
    ClassFile *file = ARENA_NEW(arena, ClassFile);
    file->bytes = bytes;
    *error = (ClassError){0};
    Parser parser = {
        .at = bytes.data,
        .end = bytes.data + bytes.length,
        .file = file,
        .pool = &file->pool,
        .options = options,
        .error = error,
        .class_name = options->expected_name ? options->expected_name : "<Unknown>",
        .arena = arena,
        .strict = !options->trusted,
    };
    if (parse_version(&parser) && parse_constant_pool(&parser) && parse_this_class(&parser) &&
        parse_supertypes(&parser) && parse_fields(&parser) && parse_methods(&parser) &&
        parse_class_attributes(&parser) && parser.at != parser.end)
        parser_raise(&parser, CLASS_FORMAT_ERROR, "Extra bytes at the end of class file %s",
                     parser.class_name);
    arena_free(&parser.scratch);
    return parser_ok(&parser) ? file : NULL;
}
