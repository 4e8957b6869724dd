// Bytecode as text. The instructions must be known to decode; their operands need not be valid.
#pragma once

#include "classfile/types.h"

#include <stdio.h>

// The mnemonic and its operands, such as "invokevirtual Cart.total()I". The caller frees it.
char *listing_instruction(const ClassFile *file, const MethodInfo *method, uint32_t bci);

typedef void SlotPrinter(FILE *out, const void *context, bool is_local, uint32_t index, SlotType type);

// A line with the instruction, and the locals and the operand stack before it.
void listing_print_row(FILE *out, const ClassFile *file, const MethodInfo *method, uint32_t bci,
                       const MethodTypes *types, SlotPrinter *print_slot, const void *context);

// Takes any method that the parser has accepted.
void listing_print_method(FILE *out, const ClassFile *file, const MethodInfo *method);
