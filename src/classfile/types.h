// The types in a method's locals and on its operand stack before each instruction, for people to read.
//
// Where paths meet, the stack map has the last word. A file without one gets the types that all paths agree
// on, and Object for two different classes, as no class is loaded to find a better one.
#pragma once

#include "classfile/classfile.h"

typedef struct SlotType {
    BasicType basic;  // TYPE_VOID if the slot is unusable, or the second half of a long or a double.
    const char *name; // Without its package.
} SlotType;

typedef struct MethodTypes {
    // By bci; NULL where they are unknown. NULL itself if the code cannot be decoded.
    struct TypeFrame **frames;
    const char *problem; // Why the code is not valid, or NULL.
} MethodTypes;

// Takes any code that the parser has accepted.
MethodTypes method_types_infer(Arena *arena, const ClassFile *file, const MethodInfo *method);

// Before an instruction whose frame is known.
uint32_t method_types_count(const MethodTypes *types, uint32_t bci, bool of_locals);
SlotType method_types_slot(Arena *arena, const MethodTypes *types, uint32_t bci, bool is_local,
                           uint32_t index);
