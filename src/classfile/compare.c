#include "classfile/compare.h"

#include "classfile/bytecode.h"

// Dynamic constants can be among their own arguments.
enum { MAX_DYNAMIC_DEPTH = 2 };

static bool bytes_are_equal(Bytes old, Bytes new)
{
    return old.length == new.length && (!old.length || memcmp(old.data, new.data, old.length) == 0);
}

// ---- Constants ----

static bool entries_are_equal(FilePair files, uint32_t old_index, uint32_t new_index, int depth);

static bool index_lists_are_equal(FilePair files, const uint8_t *old, const uint8_t *new, size_t count,
                                  int depth)
{
    for (size_t i = 0; i < count; i++)
        if (!entries_are_equal(files, read_u16(old + 2 * i), read_u16(new + 2 * i), depth))
            return false;
    return true;
}

// Each is a method handle, a count and that many arguments.
static bool bootstraps_are_equal(FilePair files, const uint8_t *old, const uint8_t *new, int depth)
{
    return depth <= MAX_DYNAMIC_DEPTH && index_lists_are_equal(files, old, new, 1, depth) &&
           read_u16(old + 2) == read_u16(new + 2) &&
           index_lists_are_equal(files, old + 4, new + 4, read_u16(old + 2), depth);
}

static bool entries_are_equal(FilePair files, uint32_t old_index, uint32_t new_index, int depth)
{
    const ConstantPool *old_pool = &files.old->pool, *new_pool = &files.new->pool;
    ConstantTag tag = pool_tag(old_pool, old_index);
    if (tag != pool_tag(new_pool, new_index) || tag == CONSTANT_UNUSABLE)
        return !old_index && !new_index;
    const uint8_t *old = pool_entry(old_pool, old_index), *new = pool_entry(new_pool, new_index);
    switch (tag) {
    case CONSTANT_UTF8:
        return bytes_are_equal(pool_utf8(old_pool, old_index), pool_utf8(new_pool, new_index));
    case CONSTANT_INTEGER ... CONSTANT_DOUBLE:
        return pool_number_bits(old_pool, old_index) == pool_number_bits(new_pool, new_index);
    case CONSTANT_FIELD ... CONSTANT_NAME_AND_TYPE: return index_lists_are_equal(files, old, new, 2, depth);
    case CONSTANT_METHOD_HANDLE:
        return *old == *new && index_lists_are_equal(files, old + 1, new + 1, 1, depth);
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        return index_lists_are_equal(files, old + 2, new + 2, 1, depth) &&
               bootstraps_are_equal(files, files.old->bootstrap_methods[read_u16(old)],
                                    files.new->bootstrap_methods[read_u16(new)], depth + 1);
    default: return index_lists_are_equal(files, old, new, 1, depth);
    }
}

bool constants_are_equal(FilePair files, uint32_t old_index, uint32_t new_index)
{
    return entries_are_equal(files, old_index, new_index, 0);
}

// ---- Code ----

// How many bytes after the opcode are an index into the pool.
static uint32_t pool_index_size(Opcode opcode)
{
    switch (opcode) {
    case BC_LDC: return 1;
    case BC_LDC_W:
    case BC_LDC2_W:
    case BC_GETSTATIC ... BC_NEW:
    case BC_ANEWARRAY:
    case BC_CHECKCAST:
    case BC_INSTANCEOF:
    case BC_MULTIANEWARRAY: return 2;
    default: return 0;
    }
}

// Only the old code need be well formed.
static bool instructions_are_equal(FilePair files, const uint8_t *old, const uint8_t *new, uint32_t length)
{
    for (uint32_t bci = 0, next; bci < length; bci = next) {
        next = bci + bytecode_length(old, bci);
        uint32_t index_size = pool_index_size(old[bci]), rest = bci + 1 + index_size;
        if (old[bci] != new[bci] || memcmp(old + rest, new + rest, next - rest) != 0 ||
            (index_size &&
             !constants_are_equal(files, bytecode_pool_index(old, bci), bytecode_pool_index(new, bci))))
            return false;
    }
    return true;
}

static bool handlers_are_equal(FilePair files, ExceptionHandler old, ExceptionHandler new)
{
    return old.start == new.start && old.end == new.end && old.target == new.target &&
           constants_are_equal(files, old.catch_type, new.catch_type);
}

bool code_is_equal(FilePair files, const MethodInfo *old, const MethodInfo *new)
{
    if (old->code_length != new->code_length || old->handler_count != new->handler_count ||
        !instructions_are_equal(files, old->code, new->code, old->code_length))
        return false;
    for (uint32_t i = 0; i < old->handler_count; i++)
        if (!handlers_are_equal(files, method_info_handler(old, i), method_info_handler(new, i)))
            return false;
    return true;
}

// After the count, each entry is a start, a length, a name, a descriptor and a slot.
static bool locals_are_equal(FilePair files, Bytes old, Bytes new)
{
    if (old.length != new.length)
        return false;
    for (uint32_t at = 2; at < old.length; at += 10)
        if (read_u32(old.data + at) != read_u32(new.data + at) ||
            read_u16(old.data + at + 8) != read_u16(new.data + at + 8) ||
            !index_lists_are_equal(files, old.data + at + 4, new.data + at + 4, 2, 0))
            return false;
    return true;
}

static bool lines_are_equal(UNUSED FilePair files, Bytes old, Bytes new)
{
    return bytes_are_equal(old, new);
}

static bool tables_are_equal(FilePair files, const MethodInfo *old, const MethodInfo *new, const char *name,
                             bool (*are_equal)(FilePair files, Bytes old, Bytes new))
{
    AttributeCursor old_cursor = attribute_cursor(method_info_code_attributes(old));
    AttributeCursor new_cursor = attribute_cursor(method_info_code_attributes(new));
    for (;;) {
        Bytes old_table = classfile_next_attribute(files.old, &old_cursor, name);
        if (!are_equal(files, old_table, classfile_next_attribute(files.new, &new_cursor, name)))
            return false;
        if (!old_table.data)
            return true;
    }
}

bool source_is_equal(FilePair files, const MethodInfo *old, const MethodInfo *new)
{
    return classfile_source_file(files.old) == classfile_source_file(files.new) &&
           tables_are_equal(files, old, new, "LineNumberTable", lines_are_equal) &&
           tables_are_equal(files, old, new, "LocalVariableTable", locals_are_equal);
}

// ---- The shape of a class ----

static bool supertypes_are_equal(const ClassFile *old, const ClassFile *new)
{
    if (old->super_name != new->super_name || old->interface_count != new->interface_count)
        return false;
    for (uint32_t i = 0; i < old->interface_count; i++)
        if (old->interface_names[i] != new->interface_names[i])
            return false;
    return true;
}

static Bytes class_attribute(const ClassFile *file, const char *name)
{
    return classfile_attribute(file, file->attributes, name);
}

static uint32_t count_mentions(const ClassFile *file, Bytes list, uint32_t start, const Name *name)
{
    uint32_t count = 0;
    for (uint32_t at = start; at < list.length; at += 2)
        count += pool_class_name(&file->pool, read_u16(list.data + at)) == name;
    return count;
}

// Whether an attribute names the same classes in any order, from the offset `start` on.
static bool class_lists_are_equal(FilePair files, const char *attribute, uint32_t start)
{
    Bytes old = class_attribute(files.old, attribute), new = class_attribute(files.new, attribute);
    if (old.length != new.length)
        return old.length <= start && new.length <= start;
    for (uint32_t at = start; at < old.length; at += 2) {
        const Name *name = pool_class_name(&files.old->pool, read_u16(old.data + at));
        if (count_mentions(files.old, old, start, name) != count_mentions(files.new, new, start, name))
            return false;
    }
    return true;
}

static uint32_t signature_index(const ClassFile *file, const uint8_t *attributes)
{
    Bytes signature = classfile_attribute(file, attributes, "Signature");
    return signature.data ? read_u16(signature.data) : 0;
}

// After the count, each component is a name, a descriptor and attributes.
static bool records_are_equal(FilePair files)
{
    const uint8_t *old = class_attribute(files.old, "Record").data,
                  *new = class_attribute(files.new, "Record").data;
    if (!old || !new || read_u16(old) != read_u16(new))
        return !old && !new;
    uint32_t left = read_u16(old);
    for (old += 2, new += 2; left > 0; left--, old = attributes_end(old + 4), new = attributes_end(new + 4))
        if (!index_lists_are_equal(files, old, new, 2, 0) ||
            !constants_are_equal(files, signature_index(files.old, old + 4),
                                 signature_index(files.new, new + 4)))
            return false;
    return true;
}

static bool fields_are_equal(const ClassFile *old, const ClassFile *new)
{
    if (old->field_count != new->field_count)
        return false;
    for (uint32_t i = 0; i < old->field_count; i++)
        if (old->fields[i].name != new->fields[i].name ||
            old->fields[i].descriptor != new->fields[i].descriptor ||
            old->fields[i].access != new->fields[i].access)
            return false;
    return true;
}

const MethodInfo *classfile_find_method(const ClassFile *file, const MethodInfo *like, uint32_t likely_index)
{
    for (uint32_t i = 0; i < file->method_count; i++) {
        const MethodInfo *method = &file->methods[(likely_index + i) % file->method_count];
        if (method->name == like->name && method->descriptor == like->descriptor)
            return method;
    }
    return NULL;
}

static bool may_come_and_go(const MethodInfo *method)
{
    return method->access & ACC_PRIVATE && method->access & (ACC_STATIC | ACC_FINAL);
}

static Mismatch method_mismatch(const ClassFile *old, const ClassFile *new, bool may_add_and_delete)
{
    for (uint32_t i = 0; i < new->method_count; i++) {
        const MethodInfo *method = &new->methods[i], *before = classfile_find_method(old, method, i);
        if (!before && !(may_add_and_delete && may_come_and_go(method)))
            return MISMATCH_METHOD_ADDED;
        if (before && (before->access ^ method->access) & ~ACC_NATIVE)
            return MISMATCH_METHOD_MODIFIERS;
    }
    for (uint32_t i = 0; i < old->method_count; i++)
        if (!classfile_find_method(new, &old->methods[i], i) &&
            !(may_add_and_delete && may_come_and_go(&old->methods[i])))
            return MISMATCH_METHOD_DELETED;
    return MISMATCH_NONE;
}

Mismatch classfile_mismatch(const ClassFile *old, const ClassFile *new, bool may_add_and_delete)
{
    FilePair files = {old, new};
    if (old->name != new->name)
        return MISMATCH_NAME;
    if (!supertypes_are_equal(old, new))
        return MISMATCH_HIERARCHY;
    if (!class_lists_are_equal(files, "NestHost", 0) || !class_lists_are_equal(files, "NestMembers", 2) ||
        !records_are_equal(files) || !class_lists_are_equal(files, "PermittedSubclasses", 2))
        return MISMATCH_CLASS_ATTRIBUTE;
    if (old->access != new->access)
        return MISMATCH_CLASS_MODIFIERS;
    return fields_are_equal(old, new) ? method_mismatch(old, new, may_add_and_delete) : MISMATCH_FIELDS;
}
