// Java's types as descriptors spell them (JVMS 4.3).
#pragma once

#include "base/name.h"

// Numbered as the operand of newarray numbers them.
//    name     number  letter  keyword    log2 of the size in a field
#define BASIC_TYPES(X)                     \
    X(BOOLEAN,  4,     'Z',    "boolean", 0) \
    X(CHAR,     5,     'C',    "char",    1) \
    X(FLOAT,    6,     'F',    "float",   2) \
    X(DOUBLE,   7,     'D',    "double",  3) \
    X(BYTE,     8,     'B',    "byte",    0) \
    X(SHORT,    9,     'S',    "short",   1) \
    X(INT,      10,    'I',    "int",     2) \
    X(LONG,     11,    'J',    "long",    3) \
    X(REF,      12,    'L',    "object",  2) \
    X(VOID,     13,    'V',    "void",    0)

typedef enum __attribute__((packed)) {
#define X(name, number, ...) TYPE_##name = number,
    BASIC_TYPES(X)
#undef X
        TYPE_LIMIT
} BasicType;

char type_letter(BasicType type);
const char *type_keyword(BasicType type);

// '[' is a reference too.
static inline BasicType type_from_letter(char letter)
{
#define X(name, number, letter, ...) [letter] = TYPE_##name,
    static const BasicType by_letter[256] = {['['] = TYPE_REF, BASIC_TYPES(X)};
#undef X
    return by_letter[(uint8_t)letter];
}

static inline unsigned type_size_log2(BasicType type)
{
#define X(name, number, letter, keyword, size_log2) [number] = (size_log2),
    static const uint8_t sizes[TYPE_LIMIT] = {BASIC_TYPES(X)};
#undef X
    return sizes[type];
}

static inline bool type_is_float(BasicType type)
{
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

// How many locals or operand stack slots a value takes.
static inline unsigned type_slot_count(BasicType type)
{
    return type == TYPE_VOID ? 0 : type == TYPE_LONG || type == TYPE_DOUBLE ? 2 : 1;
}

// A method descriptor without its class names. The receiver is not counted.
typedef struct Signature {
    uint8_t parameter_count;
    uint8_t parameter_slots;
    bool is_within_java; // Every class that it names is in a package under java/.
    BasicType result;
    BasicType parameters[];
} Signature;

// Parses a method descriptor, once per name. Returns NULL if it is malformed. Thread-safe.
const Signature *descriptor_signature(const Name *descriptor);

// Returns the end of the well-formed field type, or "V", that starts at `type`.
const char *descriptor_skip_type(const char *type);

// The next class type in a descriptor that is not in a package under java/, or NULL.
const char *descriptor_next_outside_java(const char *at);

// The result type of a well-formed method descriptor.
const char *descriptor_result_type(const char *descriptor);

// The class that the reference type at `type` names: "java/lang/String", or "[I" as it is.
const Name *descriptor_class_name(const char *type);

// As in source code and HotSpot's messages. The caller frees the result.
char *descriptor_format_class(const char *internal_name);   // java.lang.String, [Ljava.lang.String;
char *descriptor_format_type(const char *type);             // int[], java.lang.String
char *descriptor_format_parameters(const char *descriptor); // int, long[]
char *descriptor_format_method(const char *class_name, const char *name,
                               const char *descriptor); // void a.B.run(int, long[])
