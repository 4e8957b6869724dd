// A register, an immediate or a place in memory. A target makes do with several instructions where it has no
// such addressing mode.
#pragma once

#include "code/convention.h"
#include "code/unit.h"

typedef enum __attribute__((packed)) { FORM_REGISTER, FORM_MEMORY, FORM_IMMEDIATE } Form;

// In Operand.base and Operand.index. No machine can index by the stack pointer.
enum { NO_BASE = 0xff, NO_INDEX = STACK_REGISTER };

typedef enum __attribute__((packed)) {
    ACCESS_PLAIN,
    ACCESS_ALONE,   // It may meet a bus error, and must be an instruction of its own to be skipped.
    ACCESS_ORDERED, // A load acquires, and a store releases.
} AccessMode;

typedef struct Operand {
    int32_t number;  // The displacement, or the immediate.
    uint32_t target; // Of the relocation of `number`.
    Form form;
    uint8_t base; // Or the register itself.
    uint8_t index;
    uint8_t scale_log2;
    bool is_relocated;
    RelocationKind relocation;
    AccessMode mode;
    bool checks_null; // The access stands for a null check.
} Operand;

static inline Operand operand_register(unsigned reg)
{
    return (Operand){.form = FORM_REGISTER, .base = (uint8_t)reg};
}

static inline Operand operand_immediate(int32_t value)
{
    return (Operand){.form = FORM_IMMEDIATE, .number = value};
}

static inline Operand operand_indexed(unsigned base, unsigned index, unsigned scale_log2,
                                      int32_t displacement)
{
    return (Operand){.form = FORM_MEMORY,
                     .base = (uint8_t)base,
                     .index = (uint8_t)index,
                     .scale_log2 = (uint8_t)scale_log2,
                     .number = displacement};
}

static inline Operand operand_memory(unsigned base, int32_t displacement)
{
    return operand_indexed(base, NO_INDEX, 0, displacement);
}

static inline Operand operand_relocated(Operand operand, RelocationKind kind, uint32_t target)
{
    operand.is_relocated = true;
    operand.relocation = kind;
    operand.target = target;
    return operand;
}

static inline bool fits_8_bits(int64_t value)
{
    return value == (int8_t)value;
}

static inline bool fits_32_bits(int64_t value)
{
    return value == (int32_t)value;
}
