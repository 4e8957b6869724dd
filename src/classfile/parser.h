// What the parts of the class file parser share.
//
// The first error sticks. After it, as after the end of the input, reads give zero, which no
// pool index accepts; so code reads freely and tests only before it follows an index.
#pragma once

#include "base/map.h"
#include "classfile/attribute.h"
#include "classfile/classfile.h"

// What a UTF-8 entry is used as.
typedef enum {
    TEXT_CLASS_NAME = 1 << 0,
    TEXT_FIELD_NAME = 1 << 1,
    TEXT_METHOD_NAME = 1 << 2,
    TEXT_FIELD_DESCRIPTOR = 1 << 3,
    TEXT_METHOD_DESCRIPTOR = 1 << 4,
} TextRole;

// What is known of a UTF-8 entry, so that its text is examined once however often it is used.
typedef struct TextNote {
    uint8_t valid_roles;
    uint8_t parameter_slots;
    AttributeKind attribute;
} TextNote;

typedef struct Parser {
    const uint8_t *at;
    const uint8_t *end; // Of the file, or of the attribute being read.
    ClassFile *file;
    const ConstantPool *pool;
    const ParseOptions *options;
    ClassError *error;
    const char *class_name;     // For messages.
    const char *attribute_name; // Of the attribute being read, or NULL.
    Arena *arena;
    Arena scratch;
    TextNote *notes;
    uint32_t bootstrap_methods_needed;
    uint16_t version;
    uint8_t module_tag; // A Module or Package tag that the pool holds, or 0.
    bool strict;        // Not trusted.
} Parser;

static inline bool parser_ok(const Parser *parser)
{
    return !parser->error->class_name;
}

// These record an error and return false. The second makes a ClassFormatError, and adds
// " in class file NAME" to the message.
bool parser_raise(Parser *parser, const char *error_class, const char *format, ...) PRINTF_LIKE(3)
    __attribute__((cold));
bool parser_fail(Parser *parser, const char *format, ...) PRINTF_LIKE(2) __attribute__((cold));
bool parser_fail_length(Parser *parser) __attribute__((cold));

#define CLASS_FORMAT_ERROR "java/lang/ClassFormatError"

// Consumes `size` bytes. Returns NULL if there are fewer.
static inline const uint8_t *parser_take(Parser *parser, size_t size)
{
    if (UNLIKELY(size > (size_t)(parser->end - parser->at))) {
        parser_fail_length(parser);
        return NULL;
    }
    parser->at += size;
    return parser->at - size;
}

static inline uint8_t parser_u8(Parser *parser)
{
    const uint8_t *at = parser_take(parser, 1);
    return at ? *at : 0;
}

static inline uint16_t parser_u16(Parser *parser)
{
    const uint8_t *at = parser_take(parser, 2);
    return at ? read_u16(at) : 0;
}

static inline uint32_t parser_u32(Parser *parser)
{
    const uint8_t *at = parser_take(parser, 4);
    return at ? read_u32(at) : 0;
}

// Checks that the pool has a `tag` entry at `index`. `what` names the use in the message.
static inline bool parser_check_index(Parser *parser, uint32_t index, ConstantTag tag, const char *what)
{
    return LIKELY(pool_tag(parser->pool, index) == tag) ||
           parser_fail(parser, "Invalid constant pool index %u for %s", index, what);
}

// Adds a key to a set in scratch memory. Returns false if it was there.
bool parser_add_unique(Parser *parser, Map *set, uint64_t key);

// parser.c
bool parser_check_class_flags(Parser *parser, uint16_t *access);

// parser_pool.c. The checks take the indices of UTF-8 entries.
bool parse_constant_pool(Parser *parser);
bool parser_check_field(Parser *parser, uint16_t name, uint16_t descriptor);
bool parser_check_method(Parser *parser, uint16_t name, uint16_t descriptor);
bool parser_check_text(Parser *parser, uint16_t index, TextRole role);

// parser_attributes.c
bool parse_field_attributes(Parser *parser, FieldInfo *field);
bool parse_method_attributes(Parser *parser, MethodInfo *method);
bool parse_class_attributes(Parser *parser);

// hints.c: the hints among the contents of an attribute of annotations.
uint16_t hints_from_annotations(const ConstantPool *pool, Bytes annotations, bool is_privileged);
