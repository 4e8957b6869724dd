// What disassembly.c and the decoder of a target share.
#pragma once

#include "explain/disassembly.h"

#include <capstone/capstone.h>

#define FORMAT(...) arena_format(&journal.arena, __VA_ARGS__)

enum { FIELD_SIZE = 4 };

typedef struct Disassembly {
    const Entry *entry;
    const Unit *unit;
    uint8_t *code;       // A copy.
    uint32_t relocation; // The first that is not behind.
    uint32_t data_start; // Of the literals, as far as is known yet.
    IrOrigins origins;
} Disassembly;

// ---- disassembly.c ----

// Leaves the text NULL if Capstone does not know the instruction.
Instruction disassembly_ask_capstone(const Disassembly *self, uint32_t offset);

// Whether the next relocation is in this range.
bool disassembly_is_relocated(const Disassembly *self, uint32_t start, uint32_t end);

const char *disassembly_name(const Disassembly *self, Relocation relocation, int32_t addend);
const char *disassembly_replace(const char *text, const char *part, const char *by);
void disassembly_note_literal(Disassembly *self, Instruction *instruction, uint32_t offset);

// ---- The target ----

typedef struct Decoder {
    cs_arch architecture;
    cs_mode mode;
    const char *thread; // How an operand starts that is a field of the thread,
    const char *plus;   // and what comes before the offset.
} Decoder;

extern const Decoder decoder;

// May change the copy of the code.
void decoder_begin(Disassembly *self);

// The text has names in place of what the installer would fill in.
Instruction decoder_decode(Disassembly *self, uint32_t offset);
