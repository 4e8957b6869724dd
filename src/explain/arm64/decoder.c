// What Capstone makes of an instruction, or else what is known of those that are newer than its version 4.
#include "explain/decoder.h"

#include "compiler/arm64/assembler.h"

const Decoder decoder = {CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, "[x28", ", #"};

void decoder_begin(UNUSED Disassembly *self)
{
}

static const char *register_name(Opcode word, unsigned position)
{
    char prefix = word >> 30 == 3 ? 'x' : 'w';
    unsigned number = word >> position & 31;
    return number == ZR ? FORMAT("%czr", prefix) : FORMAT("%c%u", prefix, number);
}

static const char *describe_newer(Opcode word)
{
    enum { SIZE_AND_REGISTERS = (int)0xc01f03ff };
    static const struct {
        Opcode opcode;
        const char *name;
    } atomics[] = {
        {A_CAS | CAS_ACQUIRES, "casa"},
        {A_CAS | CAS_RELEASES, "casl"},
        {A_CAS | CAS_ACQUIRES | CAS_RELEASES, "casal"},
        {A_SWPAL, "swpal"},
        {A_LDADDAL, "ldaddal"},
    };
    for (size_t i = 0; i < COUNT_OF(atomics); i++) {
        if ((word & ~(Opcode)SIZE_AND_REGISTERS) == atomics[i].opcode)
            return FORMAT("%s %s, %s, [x%u]", atomics[i].name, register_name(word, 16),
                          register_name(word, 0), word >> 5 & 31);
    }
    return FORMAT(".inst %#x", word);
}

Instruction decoder_decode(Disassembly *self, uint32_t offset)
{
    enum { LITERAL_MASK = 0x3f000000 };
    Opcode word;
    memcpy(&word, self->code + offset, sizeof word);
    Instruction instruction = disassembly_ask_capstone(self, offset);
    if (!instruction.text)
        return (Instruction){offset, sizeof word, .text = describe_newer(word)};
    if ((word & LITERAL_MASK) == F_LOAD_LITERAL)
        disassembly_note_literal(self, &instruction, offset + 4 * (word >> 5 & 0x7ffff));
    if (disassembly_is_relocated(self, offset, offset + 1))
        instruction.text = FORMAT("%.*s%s", (int)strcspn(instruction.text, "#"), instruction.text,
                                  disassembly_name(self, self->unit->relocations[self->relocation], 0));
    return instruction;
}
