#include "classfile/writer.h"

// From the count of a method's attributes to its code: that count, then Code's name, length, max_stack,
// max_locals and code_length.
enum { CODE_HEADER_SIZE = 2 + 2 + 4 + 2 + 2 + 4 };

static void put_bytes(ClassWriter *writer, WriterTable *table, const void *data, uint32_t length)
{
    if (!length)
        return;
    VECTOR_RESERVE(writer->arena, table->bytes, length);
    memcpy(table->bytes.items + table->bytes.count, data, length);
    table->bytes.count += length;
}

static void put_u8(ClassWriter *writer, WriterTable *table, uint32_t value)
{
    writer->is_too_large |= value > UINT8_MAX;
    VECTOR_PUSH(writer->arena, table->bytes, (uint8_t)value);
}

static void set_u16(ClassWriter *writer, uint8_t *at, uint32_t value)
{
    writer->is_too_large |= value > UINT16_MAX;
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
}

static void put_u16(ClassWriter *writer, WriterTable *table, uint32_t value)
{
    VECTOR_RESERVE(writer->arena, table->bytes, 2);
    set_u16(writer, table->bytes.items + table->bytes.count, value);
    table->bytes.count += 2;
}

// ---- The constant pool ----

static uint32_t find_entry(const ClassWriter *writer, uintptr_t key)
{
    return (uint32_t)(uintptr_t)map_get(&writer->pool_indices, key);
}

static uint32_t begin_entry(ClassWriter *writer, uintptr_t key, ConstantTag tag)
{
    uint32_t index = writer->pool.count++;
    map_put(&writer->pool_indices, key, (void *)(uintptr_t)index);
    put_u8(writer, &writer->pool, tag);
    return index;
}

static uint32_t text_entry(ClassWriter *writer, const Name *text)
{
    uint32_t index = find_entry(writer, (uintptr_t)text);
    if (index)
        return index;
    index = begin_entry(writer, (uintptr_t)text, CONSTANT_UTF8);
    put_u16(writer, &writer->pool, text->length);
    put_bytes(writer, &writer->pool, text->text, text->length);
    return index;
}

// An entry that holds the indices of one or two others. Its key lies above every address.
static uint32_t compound_entry(ClassWriter *writer, ConstantTag tag, uint32_t first, uint32_t second)
{
    uintptr_t key = (uintptr_t)tag << 56 | (uintptr_t)first << 28 | second;
    uint32_t index = find_entry(writer, key);
    if (index)
        return index;
    index = begin_entry(writer, key, tag);
    put_u16(writer, &writer->pool, first);
    if (second)
        put_u16(writer, &writer->pool, second);
    return index;
}

static uint32_t class_entry(ClassWriter *writer, const Name *name)
{
    return compound_entry(writer, CONSTANT_CLASS, text_entry(writer, name), 0);
}

static uint32_t member_entry(ClassWriter *writer, ConstantTag tag, const Name *class, const Name *name,
                             const Name *descriptor)
{
    uint32_t class_index = class_entry(writer, class);
    uint32_t name_index = text_entry(writer, name);
    uint32_t descriptor_index = text_entry(writer, descriptor);
    return compound_entry(writer, tag, class_index,
                          compound_entry(writer, CONSTANT_NAME_AND_TYPE, name_index, descriptor_index));
}

// ---- The class ----

void writer_open(ClassWriter *writer, Arena *arena, const Name *name, uint16_t access)
{
    *writer = (ClassWriter){
        .arena = arena, .name = name, .pool.count = 1, .pool_indices.arena = arena, .access = access};
    class_entry(writer, name);
    class_entry(writer, NAME("java/lang/Object"));
}

void writer_add_interface(ClassWriter *writer, const Name *name)
{
    writer->interfaces.count++;
    put_u16(writer, &writer->interfaces, class_entry(writer, name));
}

static void begin_member(ClassWriter *writer, WriterTable *table, uint16_t access, const Name *name,
                         const Name *descriptor)
{
    table->count++;
    put_u16(writer, table, access);
    put_u16(writer, table, text_entry(writer, name));
    put_u16(writer, table, text_entry(writer, descriptor));
}

void writer_add_field(ClassWriter *writer, uint16_t access, const Name *name, const Name *descriptor)
{
    begin_member(writer, &writer->fields, access, name, descriptor);
    put_u16(writer, &writer->fields, 0);
}

void writer_begin_method(ClassWriter *writer, uint16_t access, const Name *name, const Name *descriptor)
{
    begin_member(writer, &writer->methods, access, name, descriptor);
    put_bytes(writer, &writer->methods, (uint8_t[CODE_HEADER_SIZE]){0}, CODE_HEADER_SIZE);
    writer->code_start = writer->methods.bytes.count;
}

static uint8_t *code_header(const ClassWriter *writer)
{
    return writer->methods.bytes.items + writer->code_start - CODE_HEADER_SIZE;
}

void writer_end_method(ClassWriter *writer, unsigned max_stack, unsigned max_locals)
{
    uint32_t length = writer->methods.bytes.count - writer->code_start;
    put_u16(writer, &writer->methods, 0); // Handlers.
    put_u16(writer, &writer->methods, 0); // Attributes.
    uint32_t header[] = {1,     text_entry(writer, NAME("Code")), 0, 12 + length, max_stack, max_locals, 0,
                         length};
    _Static_assert(COUNT_OF(header) * 2 == CODE_HEADER_SIZE, "the header is filled in halves of words");
    for (size_t i = 0; i < COUNT_OF(header); i++)
        set_u16(writer, code_header(writer) + 2 * i, header[i]);
}

void writer_declare_thrown(ClassWriter *writer, const Name *exception)
{
    set_u16(writer, code_header(writer), 2);
    put_u16(writer, &writer->methods, text_entry(writer, NAME("Exceptions")));
    put_bytes(writer, &writer->methods, (uint8_t[]){0, 0, 0, 4, 0, 1}, 6); // The length, and a count of one.
    put_u16(writer, &writer->methods, class_entry(writer, exception));
}

static void put_table(ClassWriter *writer, WriterTable *file, const WriterTable *table)
{
    put_u16(writer, file, table->count);
    put_bytes(writer, file, table->bytes.items, table->bytes.count);
}

Bytes writer_close(ClassWriter *writer)
{
    WriterTable file = {0};
    put_bytes(writer, &file, (uint8_t[]){0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0, VERSION_JAVA_17}, 8);
    put_table(writer, &file, &writer->pool);
    put_u16(writer, &file, writer->access | ACC_SUPER);
    put_u16(writer, &file, class_entry(writer, writer->name));
    put_u16(writer, &file, class_entry(writer, NAME("java/lang/Object")));
    put_table(writer, &file, &writer->interfaces);
    put_table(writer, &file, &writer->fields);
    put_table(writer, &file, &writer->methods);
    put_u16(writer, &file, 0);
    return writer->is_too_large ? (Bytes){0} : (Bytes){file.bytes.items, file.bytes.count};
}

// ---- Instructions ----

void put_opcode(ClassWriter *writer, Opcode opcode)
{
    put_u8(writer, &writer->methods, opcode);
}

static void put_with_u16(ClassWriter *writer, Opcode opcode, uint32_t operand)
{
    put_opcode(writer, opcode);
    put_u16(writer, &writer->methods, operand);
}

void put_int(ClassWriter *writer, int16_t value)
{
    if (value >= -1 && value <= 5)
        put_opcode(writer, BC_ICONST_0 + value);
    else
        put_with_u16(writer, BC_SIPUSH, (uint16_t)value);
}

void put_string(ClassWriter *writer, const Name *text)
{
    put_with_u16(writer, BC_LDC_W, compound_entry(writer, CONSTANT_STRING, text_entry(writer, text), 0));
}

// Each family of instructions comes in the order int, long, float, double, reference.
static unsigned family_member(BasicType type)
{
    static const uint8_t members[TYPE_LIMIT] = {
        [TYPE_LONG] = 1, [TYPE_FLOAT] = 2, [TYPE_DOUBLE] = 3, [TYPE_REF] = 4, [TYPE_VOID] = 5};
    return members[type];
}

static void put_with_local(ClassWriter *writer, Opcode general, Opcode short_form, BasicType type,
                           unsigned local)
{
    if (local < 4) {
        put_opcode(writer, short_form + 4 * family_member(type) + local);
    } else {
        put_opcode(writer, general + family_member(type));
        put_u8(writer, &writer->methods, local);
    }
}

void put_load(ClassWriter *writer, BasicType type, unsigned local)
{
    put_with_local(writer, BC_ILOAD, BC_ILOAD_0, type, local);
}

void put_store(ClassWriter *writer, BasicType type, unsigned local)
{
    put_with_local(writer, BC_ISTORE, BC_ISTORE_0, type, local);
}

void put_return(ClassWriter *writer, BasicType type)
{
    put_opcode(writer, BC_IRETURN + family_member(type));
}

void put_widening(ClassWriter *writer, BasicType from, BasicType to)
{
    if (family_member(from) < family_member(to))
        put_opcode(writer, BC_I2L + 3 * family_member(from) + family_member(to) - 1);
}

void put_with_class(ClassWriter *writer, Opcode opcode, const Name *class)
{
    put_with_u16(writer, opcode, class_entry(writer, class));
}

void put_with_member(ClassWriter *writer, Opcode opcode, const Name *class, const Name *name,
                     const Name *descriptor)
{
    ConstantTag tag = opcode < BC_INVOKEVIRTUAL ? CONSTANT_FIELD : CONSTANT_METHOD;
    put_with_u16(writer, opcode, member_entry(writer, tag, class, name, descriptor));
}

void put_interface_call(ClassWriter *writer, Opcode opcode, const Name *interface, const Name *name,
                        const Name *descriptor)
{
    put_with_u16(writer, opcode,
                 member_entry(writer, CONSTANT_INTERFACE_METHOD, interface, name, descriptor));
    if (opcode == BC_INVOKEINTERFACE) {
        put_u8(writer, &writer->methods, 1U + descriptor_signature(descriptor)->parameter_slots);
        put_u8(writer, &writer->methods, 0);
    }
}

uint32_t put_branch(ClassWriter *writer, Opcode opcode)
{
    uint32_t branch = writer->methods.bytes.count;
    put_with_u16(writer, opcode, 0);
    return branch;
}

void put_branch_target(ClassWriter *writer, uint32_t branch)
{
    uint32_t distance = writer->methods.bytes.count - branch;
    writer->is_too_large |= distance > INT16_MAX;
    set_u16(writer, writer->methods.bytes.items + branch + 1, distance);
}
