// Machine code as text, with names in the place of addresses.
#pragma once

#include "explain/journal.h"

typedef struct Instruction {
    uint32_t offset, size;
    Position origin;
    bool is_data;
    const char *bytes; // In hexadecimal, with dots for those that the installer fills in.
    const char *text;
    const char *comment; // Or NULL.
} Instruction;

typedef VECTOR(Instruction) Instructions;

// Loads Capstone. Returns NULL, or why there can be no disassembly.
const char *disassembler_start(void);

// The entry must have its code.
Instructions disassemble(const Entry *entry);
