// See the Intel Software Developer's Manual, volume 2, chapter 2.
#include "compiler/x64/assembler.h"

#include "compiler/backend/target.h"

enum { INSTRUCTION_ROOM = 32, REX = 0x40, HAS_SIB = 4, SIB_NO_BASE = 5 };

// Makes room for a whole instruction, with its immediate.
ALWAYS_INLINE uint8_t *begin(CodeBuffer *code)
{
    VECTOR_RESERVE(code->arena, code->bytes, INSTRUCTION_ROOM);
    return code->bytes.items + code->bytes.count;
}

ALWAYS_INLINE void end(CodeBuffer *code, const uint8_t *at)
{
    code->bytes.count = (uint32_t)(at - code->bytes.items);
}

// The R, X and B bits, which hold the fourth bit of each register.
ALWAYS_INLINE unsigned extension_bits(unsigned reg, Operand rm)
{
    return (reg & 8) >> 1 | (rm.index & 8) >> 2 | (rm.base != NO_BASE ? (rm.base & 8) >> 3 : 0);
}

ALWAYS_INLINE uint8_t *write_opcode(uint8_t *at, Opcode opcode, unsigned rex)
{
    static const uint8_t prefixes[] = {0, 0x66, 0xf3, 0xf2};
    if (UNLIKELY(opcode & (LOCKED | PREFIX_F2))) {
        if (opcode & LOCKED)
            *at++ = 0xf0;
        if (opcode & PREFIX_F2)
            *at++ = prefixes[opcode >> 10 & 3];
    }
    rex |= opcode & WIDE ? 8 : 0;
    *at = (uint8_t)(REX | rex);
    at += rex != 0;
    *at = 0x0f;
    at += (opcode & MAP_0F3A) != 0;
    if (UNLIKELY(opcode & MAP_0F38))
        *at++ = opcode & MAP_0F ? 0x3a : 0x38;
    *at++ = (uint8_t)opcode;
    return at;
}

ALWAYS_INLINE void write_number(CodeBuffer *code, uint8_t *at, Operand operand, unsigned size)
{
    if (operand.is_relocated) {
        end(code, at);
        code_relocate(code, operand.relocation, operand.target);
    }
    memcpy(at, &operand.number, sizeof operand.number);
    end(code, at + size);
}

ALWAYS_INLINE void write_operands(CodeBuffer *code, uint8_t *at, unsigned reg, Operand rm)
{
    unsigned middle = (reg & 7) << 3, base = rm.base & 7;
    if (rm.form == FORM_REGISTER) {
        *at++ = (uint8_t)(0xc0 | middle | base);
        end(code, at);
        return;
    }
    ASSERT(rm.form == FORM_MEMORY);
    unsigned mode = 0, size = 4;
    if (rm.base == NO_BASE) {
        base = SIB_NO_BASE;
    } else if (rm.is_relocated || !fits_8_bits(rm.number)) {
        mode = 0x80;
    } else {
        size = rm.number || base == SIB_NO_BASE;
        mode = size << 6;
    }
    if (rm.base == NO_BASE || rm.index != NO_INDEX || base == HAS_SIB) {
        *at++ = (uint8_t)(mode | middle | HAS_SIB);
        *at++ = (uint8_t)(rm.scale_log2 << 6 | (rm.index & 7) << 3 | base);
    } else {
        *at++ = (uint8_t)(mode | middle | base);
    }
    write_number(code, at, rm, size);
}

void x64_encode(CodeBuffer *code, Opcode opcode, unsigned reg, Operand rm)
{
    unsigned rex = extension_bits(reg, rm);
    // Without a REX prefix, the numbers of sil and its neighbors mean dh and its neighbors.
    if (UNLIKELY(opcode & (BYTE_REG | BYTE_RM)) &&
        ((opcode & BYTE_REG && reg >= RSP) ||
         (opcode & BYTE_RM && rm.form == FORM_REGISTER && rm.base >= RSP)))
        rex |= REX;
    write_operands(code, write_opcode(begin(code), opcode, rex), reg, rm);
}

void x64_encode_vex(CodeBuffer *code, Opcode opcode, unsigned reg, unsigned second, Operand rm)
{
    uint8_t *at = begin(code);
    unsigned extensions = extension_bits(reg, rm), map = opcode >> 8 & 3;
    unsigned last = (~second & 15) << 3 | (opcode & LONG_VECTOR ? 4 : 0) | (opcode >> 10 & 3);
    if (map == 1 && !(extensions & 3) && !(opcode & WIDE)) {
        *at++ = 0xc5;
        *at++ = (uint8_t)((~extensions & 4) << 5 | last);
    } else {
        *at++ = 0xc4;
        *at++ = (uint8_t)(~extensions << 5 | map);
        *at++ = (uint8_t)((opcode & WIDE ? 0x80 : 0) | last);
    }
    *at++ = (uint8_t)opcode;
    write_operands(code, at, reg, rm);
}

void x64_encode_evex(CodeBuffer *code, Opcode opcode, unsigned reg, unsigned second, Operand rm,
                     unsigned mask)
{
    ASSERT(rm.form == FORM_REGISTER || !rm.number);
    uint8_t *at = begin(code);
    *at++ = 0x62;
    *at++ = (uint8_t)(~extension_bits(reg, rm) << 5 | 0x10 | (opcode >> 8 & 3));
    *at++ = (uint8_t)((opcode & WIDE ? 0x80 : 0) | (~second & 15) << 3 | 4 | (opcode >> 10 & 3));
    *at++ = (uint8_t)((opcode & LONG_VECTOR ? 0x20 : 0) | 8 | mask);
    *at++ = (uint8_t)opcode;
    write_operands(code, at, reg, rm);
}

void x64_encode_short(CodeBuffer *code, Opcode opcode, unsigned reg)
{
    end(code, write_opcode(begin(code), opcode + (reg & 7), reg >> 3));
}

void x64_encode_immediate(CodeBuffer *code, Operand immediate, unsigned size)
{
    write_number(code, code->bytes.items + code->bytes.count, immediate, size);
}

void x64_arithmetic(CodeBuffer *code, Extension operation, Opcode width, Operand to, Operand from)
{
    if (from.form == FORM_IMMEDIATE) {
        bool is_short = !from.is_relocated && fits_8_bits(from.number);
        if (!is_short && to.form == FORM_REGISTER && to.base == RAX)
            x64_encode_short(code, width | operation << 3 | 5, RAX);
        else
            x64_encode(code, width | (is_short ? 0x83 : 0x81), operation, to);
        x64_encode_immediate(code, from, is_short ? 1 : 4);
    } else if (to.form == FORM_REGISTER) {
        x64_encode(code, width | operation << 3 | 3, to.base, from);
    } else {
        x64_encode(code, width | operation << 3 | 1, from.base, to);
    }
}

void x64_shift(CodeBuffer *code, Extension operation, Opcode width, unsigned reg, unsigned count)
{
    if (!count)
        return;
    x64_encode(code, width | (count == 1 ? X64_SHIFT_BY_ONE : X64_SHIFT_IMMEDIATE), operation,
               operand_register(reg));
    if (count > 1)
        x64_encode_immediate(code, operand_immediate((int32_t)count), 1);
}

void x64_load_constant(CodeBuffer *code, unsigned reg, uint64_t bits)
{
    bool is_wide = bits > UINT32_MAX, is_long = is_wide && !fits_32_bits((int64_t)bits);
    if (is_wide && !is_long)
        x64_encode(code, WIDE | X64_STORE_IMMEDIATE, 0, operand_register(reg));
    else
        x64_encode_short(code, (is_wide ? WIDE : 0) | X64_MOV_IMMEDIATE, reg);
    x64_encode_immediate(code, operand_immediate((int32_t)bits), 4);
    if (is_long)
        x64_encode_immediate(code, operand_immediate((int32_t)(bits >> 32)), 4);
}

void x64_call(CodeBuffer *code, RelocationKind kind, uint32_t target)
{
    x64_encode_short(code, X64_CALL, RAX);
    x64_encode_immediate(code, operand_relocated(operand_immediate(0), kind, target), 4);
}

// ---- Jumps and padding ----

enum { SHORT_JUMP_SIZE = 2 };

uint8_t target_jump_size(const MachineCondition *condition, int32_t distance)
{
    if (fits_8_bits((int64_t)distance - SHORT_JUMP_SIZE))
        return SHORT_JUMP_SIZE;
    return condition ? 6 : 5;
}

void target_write_jump(uint8_t *at, uint8_t size, const MachineCondition *condition, int32_t distance)
{
    distance -= size;
    if (size == SHORT_JUMP_SIZE) {
        ASSERT(fits_8_bits(distance));
        at[0] = condition ? 0x70 | *condition : 0xeb;
        at[1] = (uint8_t)distance;
        return;
    }
    at = write_opcode(at, condition ? MAP_0F | 0x80 | *condition : 0xe9, 0);
    memcpy(at, &distance, sizeof distance);
}

// Code lies in low memory, so it names its own data by address.
void target_write_distance(UNUSED uint8_t *at, UNUSED int32_t distance)
{
    UNREACHABLE();
}

void target_write_padding(uint8_t *at, uint32_t size)
{
    static const uint8_t nops[8][8] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0x00},
        {0x0f, 0x1f, 0x40, 0x00},
        {0x0f, 0x1f, 0x44, 0x00, 0x00},
        {0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00},
        {0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00},
        {0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00},
    };
    while (size) {
        uint32_t step = MIN(size, (uint32_t)COUNT_OF(nops));
        at = mempcpy(at, nops[step - 1], step);
        size -= step;
    }
}
