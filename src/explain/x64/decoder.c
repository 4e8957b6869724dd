// Each field that the installer would fill gets a marker, whose digits are then replaced by the name in the
// text.
#include "explain/decoder.h"

#include "jit/jit.h"

const Decoder decoder = {CS_ARCH_X86, CS_MODE_64, "[r15", " + "};

static uint32_t marker_of(uint32_t relocation)
{
    return 0x5ad15a00 | (relocation & 0xff);
}

void decoder_begin(Disassembly *self)
{
    for (uint32_t i = 0; i < self->unit->relocation_count; i++)
        memcpy(self->code + self->unit->relocations[i].offset, &(uint32_t){marker_of(i)}, FIELD_SIZE);
}

static void name_fields(Disassembly *self, Instruction *instruction)
{
    const Unit *unit = self->unit;
    for (uint32_t i = self->relocation;
         i < unit->relocation_count && unit->relocations[i].offset < instruction->offset + instruction->size;
         i++) {
        Relocation relocation = unit->relocations[i];
        int32_t addend;
        memcpy(&addend, unit->code.data + relocation.offset, sizeof addend);
        bool is_relative = relocation.kind == RELOCATE_CALL || relocation.kind == RELOCATE_ROUTINE;
        uint32_t shown = marker_of(i) + (is_relative ? relocation.offset + FIELD_SIZE : 0);
        instruction->text = disassembly_replace(instruction->text, FORMAT("%#x", shown),
                                                disassembly_name(self, relocation, addend));
        if (relocation.kind == RELOCATE_SELF &&
            !strchr(instruction->text, '*')) // Else it is a switch's table.
            disassembly_note_literal(self, instruction, (uint32_t)addend);
    }
}

Instruction decoder_decode(Disassembly *self, uint32_t offset)
{
    Instruction instruction = disassembly_ask_capstone(self, offset);
    if (!instruction.text) {
        enum { EVEX_PREFIX = 0x62 }; // Capstone 4 knows only a part of AVX-512.
        const uint8_t *at = self->code + offset;
        if (*at == EVEX_PREFIX)
            return (Instruction){offset, (uint32_t)(jit_skip_access(at).next - at), .text = "(AVX-512)"};
        return (Instruction){offset, 1, .is_data = true, .text = "(unknown)"};
    }
    name_fields(self, &instruction);
    return instruction;
}
