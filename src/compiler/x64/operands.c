// Values and addresses as the operands of instructions, and moves between them.
#include "compiler/x64/select.h"

enum { LARGEST_SCALE_LOG2 = 3 };

void emit(Generator *gen, Opcode opcode, unsigned reg, Operand rm)
{
    note_access(gen, rm);
    x64_encode(&gen->code, opcode, reg, rm);
}

void emit_arithmetic(Generator *gen, Extension operation, Opcode width, Operand to, Operand from)
{
    note_access(gen, to);
    note_access(gen, from);
    x64_arithmetic(&gen->code, operation, width, to, from);
}

void emit_address(Generator *gen, Kind kind, unsigned reg, Operand memory)
{
    x64_encode(&gen->code, X64_LEA | width_of(kind), reg, memory);
}

void emit_operation(Generator *gen, IrOp op, Kind kind, unsigned reg, Operand other)
{
    if (op == IR_USHR)
        x64_shift(&gen->code, SHIFT_SHR, width_of(kind), reg, (unsigned)other.number);
    else if (op == IR_ADD && other.form == FORM_IMMEDIATE && abs(other.number) == 1)
        emit(gen, X64_STEP | width_of(kind), other.number > 0 ? STEP_INC : STEP_DEC, operand_register(reg));
    else
        emit_arithmetic(gen,
                        op == IR_ADD   ? ALU_ADD
                        : op == IR_AND ? ALU_AND
                                       : ALU_OR,
                        width_of(kind), operand_register(reg), other);
}

// ---- Moves ----

void emit_load(Generator *gen, Kind kind, unsigned reg, Operand from)
{
    if (from.form == FORM_IMMEDIATE && from.is_relocated) {
        x64_encode_short(&gen->code, X64_MOV_IMMEDIATE, reg);
        x64_encode_immediate(&gen->code, from, 4);
    } else if (from.form == FORM_IMMEDIATE) {
        x64_load_constant(&gen->code, reg,
                          kind_is_wide(kind) ? (uint64_t)from.number : (uint32_t)from.number);
    } else if (from.form == FORM_MEMORY) {
        Opcode width = kind_is_wide(kind) ? WIDE : 0;
        emit(gen, reg >= XMM0 ? SSE_LOAD | (width ? PREFIX_F2 : PREFIX_F3) : X64_LOAD | width, reg, from);
    } else if (reg >= XMM0 && from.base >= XMM0) {
        emit(gen, SSE_MOVAPS, reg, from);
    } else if (from.base >= XMM0) {
        emit(gen, SSE_MOVD_FROM_XMM | (kind_is_wide(kind) ? WIDE : 0), from.base, operand_register(reg));
    } else {
        emit(gen, (reg >= XMM0 ? SSE_MOVD_TO_XMM : X64_LOAD) | (kind_is_wide(kind) ? WIDE : 0), reg, from);
    }
}

void emit_store(Generator *gen, BasicType type, Operand to, Operand from)
{
    static const Opcode widths[] = {0, PREFIX_66, 0, WIDE};
    unsigned size_log2 = type_size_log2(type);
    if (from.form == FORM_IMMEDIATE) {
        emit(gen, size_log2 ? X64_STORE_IMMEDIATE | widths[size_log2] : X64_STORE_IMMEDIATE_BYTE, 0, to);
        x64_encode_immediate(&gen->code, from, MIN(1u << size_log2, 4u));
    } else if (from.base >= XMM0) {
        emit(gen, SSE_STORE | (size_log2 == 3 ? PREFIX_F2 : PREFIX_F3), from.base, to);
    } else {
        emit(gen, size_log2 ? X64_STORE | widths[size_log2] : X64_STORE_BYTE, from.base, to);
    }
}

Operand literal_operand(Generator *gen, uint64_t bits)
{
    return operand_relocated(operand_memory(NO_BASE, 0), RELOCATE_SELF, literal_label(gen, bits));
}

void emit_number(Generator *gen, Kind kind, unsigned reg, uint64_t bits)
{
    if (reg >= XMM0 && bits)
        emit_load(gen, kind, reg, literal_operand(gen, bits));
    else if (reg >= XMM0)
        emit(gen, SSE_XORPS, reg, operand_register(reg));
    else if (bits)
        x64_load_constant(&gen->code, reg, bits);
    else
        emit_arithmetic(gen, ALU_XOR, 0, operand_register(reg), operand_register(reg));
}

static void load_location(Generator *gen, unsigned reg, Move move)
{
    if (move.from == LOCATION_CONSTANT)
        emit_constant(gen, reg, move.value);
    else
        emit_load(gen, move.kind, reg, location_operand(move.from));
}

void target_emit_move(Generator *gen, Move move)
{
    if (UNLIKELY(move.kind == KIND_VECTOR)) {
        emit_vector_move(gen, location_operand(move.to), location_operand(move.from));
        return;
    }
    if (location_is_register(move.to)) {
        load_location(gen, move.to, move);
        return;
    }
    // An argument fills its whole word, as it would fill a register.
    bool is_argument = location_word(move.to) < gen->outgoing_words;
    BasicType type = kind_is_wide(move.kind) || is_argument ? TYPE_LONG : TYPE_INT;
    Operand from = operand_register(R11);
    if (location_is_register(move.from))
        from = operand_register(move.from);
    else if (move.from == LOCATION_CONSTANT && !is_argument && is_immediate(gen, move.value))
        from = immediate_operand(node_of(gen, move.value));
    else
        load_location(gen, R11, move);
    emit_store(gen, type, location_operand(move.to), from);
}

// ---- Values ----

// A phi's register is likely to be where its next value is wanted.
unsigned overwrite_rank(const Generator *gen, IrRef ref)
{
    const LiveValue *value = value_of(gen, ref);
    if (value->reg == NO_REGISTER)
        return 1;
    return !value->is_dying ? 0 : node_of(gen, ref)->op == IR_PHI ? 3 : 2;
}

Operand use_register_or_memory(Generator *gen, IrRef ref)
{
    const IrNode *node = node_of(gen, ref);
    if (ref == gen->folded)
        return access_operand(gen, node);
    if (node->op == IR_OBJECT)
        return root_operand(node);
    if (node->op == IR_CONSTANT && kind_is_float(node->kind) && node->immediate)
        return literal_operand(gen, (uint64_t)node->immediate);
    return location_operand(registers_use_anywhere(gen, ref));
}

Operand use_any(Generator *gen, IrRef ref)
{
    if (is_immediate(gen, ref) && !kind_is_float(kind_of(gen, ref)))
        return immediate_operand(node_of(gen, ref));
    return use_register_or_memory(gen, ref);
}

// ---- Addresses ----

// The object's address, plus a register or NO_BASE, plus a displacement.
static Operand object_operand(Generator *gen, unsigned object, unsigned addend, int32_t displacement)
{
    unsigned shift = gen->machine.heap_shift;
    if (shift <= LARGEST_SCALE_LOG2)
        return operand_indexed(addend, object, shift, displacement);
    emit_load(gen, KIND_REF, R11, operand_register(object));
    x64_shift(&gen->code, SHIFT_SHL, WIDE, R11, shift);
    return operand_indexed(R11, addend == NO_BASE ? NO_INDEX : addend, 0, displacement);
}

Operand field_operand(Generator *gen, unsigned object, int32_t offset)
{
    return object_operand(gen, object, NO_BASE, offset);
}

void emit_decode(Generator *gen, unsigned to, unsigned object)
{
    emit_address(gen, KIND_LONG, to, field_operand(gen, object, 0));
}

Operand member_operand(Generator *gen, IrRef base, int32_t offset)
{
    unsigned start = registers_use(gen, base);
    return kind_of(gen, base) == KIND_LONG ? operand_memory(start, offset)
                                           : field_operand(gen, start, offset);
}

// An addressing mode scales one register, which is the reference where the index needs no scale.
Operand indexed_operand(Generator *gen, IrRef base, IrRef index, unsigned size_log2, int32_t offset)
{
    unsigned start = registers_use(gen, base), steps = registers_use(gen, index);
    if (kind_of(gen, base) == KIND_LONG)
        return operand_indexed(start, steps, size_log2, offset);
    if (!size_log2)
        return object_operand(gen, start, steps, offset);
    Operand object = field_operand(gen, start, 0);
    if (object.base != R11)
        emit_address(gen, KIND_LONG, R11, object);
    return operand_indexed(R11, steps, size_log2, offset);
}
