// Writes the small class files that the VM generates. The same calls give the same bytes.
//
//   ClassWriter writer;
//   writer_open(&writer, arena, name, ACC_FINAL);
//   writer_begin_method(&writer, ACC_STATIC, NAME("answer"), NAME("()I"));
//   put_int(&writer, 42);
//   put_return(&writer, TYPE_INT);
//   writer_end_method(&writer, 1, 0);
//   Bytes file = writer_close(&writer);
//
// The superclass is Object. There are no stack maps, so a method with a branch cannot be verified.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "classfile/bytecode.h"
#include "classfile/classfile.h"

// A table of a class file, without the count that precedes it.
typedef struct WriterTable {
    VECTOR(uint8_t) bytes;
    uint32_t count;
} WriterTable;

typedef struct ClassWriter {
    Arena *arena;
    const Name *name;
    WriterTable pool, interfaces, fields, methods;
    Map pool_indices; // By content.
    uint32_t code_start;
    uint16_t access;
    bool is_too_large;
} ClassWriter;

void writer_open(ClassWriter *writer, Arena *arena, const Name *name, uint16_t access);
void writer_add_interface(ClassWriter *writer, const Name *name);
void writer_add_field(ClassWriter *writer, uint16_t access, const Name *name, const Name *descriptor);
void writer_begin_method(ClassWriter *writer, uint16_t access, const Name *name, const Name *descriptor);
void writer_end_method(ClassWriter *writer, unsigned max_stack, unsigned max_locals);
void writer_declare_thrown(ClassWriter *writer, const Name *exception); // Of the method that just ended.

// The file, in the arena. Its data is NULL if it would pass a limit of the format.
Bytes writer_close(ClassWriter *writer);

// ---- The instructions of the method that is being written ----

void put_opcode(ClassWriter *writer, Opcode opcode);
void put_int(ClassWriter *writer, int16_t value);
void put_string(ClassWriter *writer, const Name *text);
void put_load(ClassWriter *writer, BasicType type, unsigned local);
void put_store(ClassWriter *writer, BasicType type, unsigned local);
void put_return(ClassWriter *writer, BasicType type);
void put_widening(ClassWriter *writer, BasicType from, BasicType to); // JLS 5.1.2, or none.

// ldc_w, new, anewarray, checkcast or instanceof.
void put_with_class(ClassWriter *writer, Opcode opcode, const Name *class);

// A field instruction, or a call of a method of a class.
void put_with_member(ClassWriter *writer, Opcode opcode, const Name *class, const Name *name,
                     const Name *descriptor);
void put_interface_call(ClassWriter *writer, Opcode opcode, const Name *interface, const Name *name,
                        const Name *descriptor);

// A forward branch, which leads to where put_branch_target is called with the result.
uint32_t put_branch(ClassWriter *writer, Opcode opcode);
void put_branch_target(ClassWriter *writer, uint32_t branch);

// The same as put_with_member, for literals.
#define PUT_WITH_MEMBER(writer, opcode, class, name, descriptor) \
    put_with_member(writer, opcode, NAME(class), NAME(name), NAME(descriptor))
