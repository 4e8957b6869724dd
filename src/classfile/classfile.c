// Reading a class file that has been parsed. The parser has checked all that is read here.
#include "classfile/classfile.h"

#include "base/low_memory.h"
#include "classfile/attribute.h"

Digest classfile_digest(const ClassFile *file)
{
    if (!file->digest.low)
        ((ClassFile *)file)->digest = digest_add((Digest){0}, file->bytes.data, file->bytes.length);
    return file->digest;
}

Bytes pool_utf8(const ConstantPool *pool, uint32_t index)
{
    ASSERT(pool_tag(pool, index) == CONSTANT_UTF8);
    const uint8_t *entry = pool_entry(pool, index);
    return (Bytes){entry + 2, read_u16(entry)};
}

const Name *pool_name(const ConstantPool *pool, uint32_t index)
{
    LowPointer known = atomic_load_explicit(&pool->meanings[index], memory_order_acquire);
    if (known)
        return low_address(known);
    Bytes text = pool_utf8(pool, index);
    const Name *name = name_intern(text.data, text.length);
    atomic_store_explicit(&pool->meanings[index], low_pointer(name), memory_order_release);
    return name;
}

const Name *pool_class_name(const ConstantPool *pool, uint32_t index)
{
    ASSERT(pool_tag(pool, index) == CONSTANT_CLASS);
    return pool_name(pool, read_u16(pool_entry(pool, index)));
}

uint64_t pool_number_bits(const ConstantPool *pool, uint32_t index)
{
    const uint8_t *entry = pool_entry(pool, index);
    bool wide = pool->tags[index] == CONSTANT_LONG || pool->tags[index] == CONSTANT_DOUBLE;
    return wide ? (uint64_t)read_u32(entry) << 32 | read_u32(entry + 4) : read_u32(entry);
}

PoolMember pool_member(const ConstantPool *pool, uint32_t index)
{
    const uint8_t *entry = pool_entry(pool, index);
    const uint8_t *name_and_type = pool_entry(pool, read_u16(entry + 2));
    return (PoolMember){read_u16(entry), pool_name(pool, read_u16(name_and_type)),
                        pool_name(pool, read_u16(name_and_type + 2))};
}

const AttributeInfo attribute_info[ATTRIBUTE_LIMIT] = {
#define X(name, text, version, places, may_repeat) [ATTRIBUTE_##name] = {text, sizeof(text) - 1, version, places, may_repeat},
    ATTRIBUTES(X)
#undef X
};

AttributeKind attribute_kind(Bytes name)
{
    for (unsigned kind = ATTRIBUTE_UNKNOWN + 1; kind < ATTRIBUTE_LIMIT; kind++) {
        const AttributeInfo *info = &attribute_info[kind];
        if (info->name_length == name.length && memcmp(info->name, name.data, name.length) == 0)
            return kind;
    }
    return ATTRIBUTE_UNKNOWN;
}

Bytes classfile_next_attribute(const ClassFile *file, AttributeCursor *cursor, const char *name)
{
    while (cursor->remaining) {
        Bytes found = pool_utf8(&file->pool, read_u16(cursor->next));
        Bytes contents = {cursor->next + 6, read_u32(cursor->next + 2)};
        cursor->next = contents.data + contents.length;
        cursor->remaining--;
        if (text_equals(found, name) &&
            file->major_version >= attribute_info[attribute_kind(found)].first_version)
            return contents;
    }
    return (Bytes){0};
}

Bytes classfile_attribute(const ClassFile *file, const uint8_t *attributes, const char *name)
{
    AttributeCursor cursor = attribute_cursor(attributes);
    return classfile_next_attribute(file, &cursor, name);
}

const Name *classfile_source_file(const ClassFile *file)
{
    Bytes attribute = classfile_attribute(file, file->attributes, "SourceFile");
    return attribute.data ? pool_name(&file->pool, read_u16(attribute.data)) : NULL;
}

int method_info_line(const ClassFile *file, const MethodInfo *method, uint32_t bci)
{
    if (!method->code)
        return -1;
    int line = -1;
    uint32_t nearest = 0;
    AttributeCursor cursor = attribute_cursor(method_info_code_attributes(method));
    for (Bytes table; (table = classfile_next_attribute(file, &cursor, "LineNumberTable")).data;) {
        for (const uint8_t *entry = table.data + 2; entry < table.data + table.length; entry += 4) {
            uint32_t start = read_u16(entry);
            if (start == bci)
                return read_u16(entry + 2);
            if (start < bci && start >= nearest) {
                nearest = start;
                line = read_u16(entry + 2);
            }
        }
    }
    return line;
}

const Name *method_info_local_name(const ClassFile *file, const MethodInfo *method, uint32_t slot,
                                   uint32_t bci)
{
    AttributeCursor cursor = attribute_cursor(method_info_code_attributes(method));
    for (Bytes table; (table = classfile_next_attribute(file, &cursor, "LocalVariableTable")).data;) {
        for (const uint8_t *entry = table.data + 2; entry < table.data + table.length; entry += 10) {
            if (read_u16(entry + 8) == slot && bci - read_u16(entry) <= read_u16(entry + 2))
                return pool_name(&file->pool, read_u16(entry + 4));
        }
    }
    return NULL;
}
