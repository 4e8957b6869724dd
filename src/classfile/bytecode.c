#include "classfile/bytecode.h"

const BytecodeInfo bytecode_info[BYTECODE_COUNT] = {BYTECODES(BYTECODE_INFO)};

Switch bytecode_switch(const uint8_t *code, uint32_t bci)
{
    const uint8_t *operands = code + align_up(bci + 1, 4);
    Switch result = {
        .bci = bci, .default_target = bci + read_u32(operands), .is_table = code[bci] == BC_TABLESWITCH};
    if (result.is_table) {
        result.low = (int32_t)read_u32(operands + 4);
        result.count = read_u32(operands + 8) - (uint32_t)result.low + 1;
        result.cases = operands + 12;
    } else {
        result.count = read_u32(operands + 4);
        result.cases = operands + 8;
    }
    return result;
}

uint32_t bytecode_varying_length(const uint8_t *code, uint32_t bci)
{
    if (code[bci] == BC_WIDE)
        return code[bci + 1] == BC_IINC ? 6 : 4;
    Switch cases = bytecode_switch(code, bci);
    return (uint32_t)(cases.cases - code) + cases.count * (cases.is_table ? 4 : 8) - bci;
}

uint32_t bytecode_apply_shuffle(Opcode opcode, uint32_t *stack, uint32_t depth)
{
    Shuffle shuffle = bytecode_shuffle(opcode);
    if (opcode <= BC_POP2)
        return depth - shuffle.top;
    uint32_t *first = stack + depth - shuffle.top - shuffle.under;
    if (opcode == BC_SWAP) {
        uint32_t lower = first[0];
        first[0] = first[1];
        first[1] = lower;
        return depth;
    }
    for (unsigned i = shuffle.top + shuffle.under; i--;)
        first[i + shuffle.top] = first[i];
    for (unsigned i = 0; i < shuffle.top; i++)
        first[i] = stack[depth + i];
    return depth + shuffle.top;
}
