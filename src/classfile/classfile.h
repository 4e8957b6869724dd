// A parsed class file (JVMS 4).
//
// Parsing checks the whole format but copies little: the result points into the file's bytes,
// which must outlive it. Strings are interned, and rare attributes decoded, when first asked
// for. Everything here is safe to read from several threads.
#pragma once

#include "base/arena.h"
#include "base/digest.h"
#include "classfile/descriptor.h"
#include "classfile/syntax.h"

enum {
    ACC_PUBLIC = 0x0001,
    ACC_PRIVATE = 0x0002,
    ACC_PROTECTED = 0x0004,
    ACC_STATIC = 0x0008,
    ACC_FINAL = 0x0010,
    ACC_SUPER = 0x0020,
    ACC_SYNCHRONIZED = 0x0020,
    ACC_VOLATILE = 0x0040,
    ACC_BRIDGE = 0x0040,
    ACC_TRANSIENT = 0x0080,
    ACC_VARARGS = 0x0080,
    ACC_NATIVE = 0x0100,
    ACC_INTERFACE = 0x0200,
    ACC_ABSTRACT = 0x0400,
    ACC_STRICT = 0x0800,
    ACC_SYNTHETIC = 0x1000,
    ACC_ANNOTATION = 0x2000,
    ACC_ENUM = 0x4000,
    ACC_MODULE = 0x8000,
};

// Annotations by which the JDK's own classes speak to the VM.
enum {
    HINT_HIDDEN = 1 << 0,
    HINT_FORCE_INLINE = 1 << 1,
    HINT_DONT_INLINE = 1 << 2,
    HINT_CALLER_SENSITIVE = 1 << 3,
    HINT_LAMBDA_FORM = 1 << 4, // LambdaForm.Compiled
    HINT_STABLE = 1 << 5,
    HINT_INTRINSIC = 1 << 6, // IntrinsicCandidate
    HINT_RESERVED_STACK = 1 << 7,
    HINT_CONTENDED = 1 << 8, // Found in any class.
};

typedef enum __attribute__((packed)) {
    CONSTANT_UNUSABLE = 0,
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT = 4,
    CONSTANT_LONG = 5,
    CONSTANT_DOUBLE = 6,
    CONSTANT_CLASS = 7,
    CONSTANT_STRING = 8,
    CONSTANT_FIELD = 9,
    CONSTANT_METHOD = 10,
    CONSTANT_INTERFACE_METHOD = 11,
    CONSTANT_NAME_AND_TYPE = 12,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE = 16,
    CONSTANT_DYNAMIC = 17,
    CONSTANT_INVOKE_DYNAMIC = 18,
    CONSTANT_MODULE = 19,
    CONSTANT_PACKAGE = 20,
} ConstantTag;

// The kinds of method handle (JVMS 5.4.3.5).
typedef enum {
    REF_GET_FIELD = 1,
    REF_GET_STATIC,
    REF_PUT_FIELD,
    REF_PUT_STATIC,
    REF_INVOKE_VIRTUAL,
    REF_INVOKE_STATIC,
    REF_INVOKE_SPECIAL,
    REF_NEW_INVOKE_SPECIAL,
    REF_INVOKE_INTERFACE,
} ReferenceKind;

typedef struct ConstantPool {
    const uint8_t *file;
    uint32_t *offsets; // Of each entry's contents in the file, past its tag.

    // LowPointers, 0 at first. A UTF-8 entry's is its Name. The rest are for the one class that the file
    // defines.
    _Atomic uint32_t *meanings;
    ConstantTag *tags;
    uint16_t count;
} ConstantPool;

// Each `attributes` points at the count that precedes a table of attributes in the file.
typedef struct FieldInfo {
    const Name *name;
    const Name *descriptor;
    const uint8_t *attributes;
    uint16_t access;
    uint16_t constant_value; // The pool index of a static field's ConstantValue, or 0.
    uint16_t hints;
} FieldInfo;

typedef struct MethodInfo {
    const Name *name;
    const Name *descriptor;
    const uint8_t *attributes;
    const uint8_t *code; // NULL if abstract or native. Handlers and code attributes follow it.
    uint16_t code_length;
    uint16_t max_stack;
    uint16_t max_locals;
    uint16_t handler_count;
    uint16_t access;
    uint16_t hints;
} MethodInfo;

typedef struct ClassFile {
    Bytes bytes;
    Digest digest; // Zero until classfile_digest is called.
    ConstantPool pool;
    const Name *name;
    const Name *super_name; // NULL for java.lang.Object.
    const Name **interface_names;
    FieldInfo *fields;
    MethodInfo *methods;
    const uint8_t *attributes;
    const uint8_t **bootstrap_methods; // Each entry of the BootstrapMethods attribute.
    uint16_t interface_count;
    uint16_t field_count;
    uint16_t method_count;
    uint16_t bootstrap_method_count;
    uint16_t major_version;
    uint16_t minor_version;
    uint16_t access;
    uint16_t this_index;
    uint16_t hints;
} ClassFile;

typedef struct ParseOptions {
    const char *expected_name; // For messages, or NULL.
    uint16_t newest_version;   // The major version of the running JDK.
    bool preview;              // --enable-preview
    bool trusted;              // Skips the checks of names and text, as for the JDK's own classes.
    bool privileged;           // Reads hints.
} ParseOptions;

// The pool index of the name that a field's @Contended gives its group, or 0 for a group of its own.
uint16_t field_contention_group(const ClassFile *file, const FieldInfo *field);

// The Java error to raise for a bad class.
typedef struct ClassError {
    const char *class_name; // Such as "java/lang/ClassFormatError".
    char *message;          // The receiver frees it.
} ClassError;

// Returns NULL and fills `error` if the file is bad.
ClassFile *classfile_parse(Arena *arena, Bytes bytes, const ParseOptions *options, ClassError *error);

// Of the bytes. The first call comes before other threads know the file.
Digest classfile_digest(const ClassFile *file);

// ---- The constant pool. Each accessor needs an index whose tag suits it. ----

static inline ConstantTag pool_tag(const ConstantPool *pool, uint32_t index)
{
    return index < pool->count ? pool->tags[index] : CONSTANT_UNUSABLE;
}

static inline const uint8_t *pool_entry(const ConstantPool *pool, uint32_t index)
{
    return pool->file + pool->offsets[index];
}

Bytes pool_utf8(const ConstantPool *pool, uint32_t index);
const Name *pool_name(const ConstantPool *pool, uint32_t index);       // Of a UTF-8 entry.
const Name *pool_class_name(const ConstantPool *pool, uint32_t index); // Of a class entry.
uint64_t pool_number_bits(const ConstantPool *pool, uint32_t index);   // Zero-extended if 32 bits.

// A field, method, dynamic constant or call site.
typedef struct PoolMember {
    uint16_t owner; // The pool index of the class, or the index of the bootstrap method.
    const Name *name;
    const Name *descriptor;
} PoolMember;

PoolMember pool_member(const ConstantPool *pool, uint32_t index);

// ---- Attributes ----

// The contents of the first attribute called `name`; `data` is NULL if there is none, or if the
// file's version is older than the attribute. Parsing has checked the lengths and pool indices of the
// standard attributes, except those in annotations, stack maps and the names of MethodParameters.
Bytes classfile_attribute(const ClassFile *file, const uint8_t *attributes, const char *name);

// Walks a table of attributes, for those that may occur more than once.
typedef struct AttributeCursor {
    const uint8_t *next;
    uint16_t remaining;
} AttributeCursor;

static inline AttributeCursor attribute_cursor(const uint8_t *attributes)
{
    return (AttributeCursor){attributes + 2, read_u16(attributes)};
}

static inline const uint8_t *attributes_end(const uint8_t *attributes)
{
    const uint8_t *at = attributes + 2;
    for (uint32_t left = read_u16(attributes); left; left--)
        at += 6 + read_u32(at + 2);
    return at;
}

// Like classfile_attribute, from the cursor on.
Bytes classfile_next_attribute(const ClassFile *file, AttributeCursor *cursor, const char *name);

const Name *classfile_source_file(const ClassFile *file); // Or NULL.

typedef struct ExceptionHandler {
    uint16_t start, end, target;
    uint16_t catch_type; // A pool index, or 0 for any.
} ExceptionHandler;

static inline ExceptionHandler method_info_handler(const MethodInfo *method, uint32_t index)
{
    const uint8_t *at = method->code + method->code_length + 2 + 8 * (size_t)index;
    return (ExceptionHandler){read_u16(at), read_u16(at + 2), read_u16(at + 4), read_u16(at + 6)};
}

static inline const uint8_t *method_info_code_attributes(const MethodInfo *method)
{
    return method->code + method->code_length + 2 + 8 * (size_t)method->handler_count;
}

// The source line of an instruction, or -1.
int method_info_line(const ClassFile *file, const MethodInfo *method, uint32_t bci);

// The name of the local in `slot` at an instruction, or NULL.
const Name *method_info_local_name(const ClassFile *file, const MethodInfo *method, uint32_t slot,
                                   uint32_t bci);
