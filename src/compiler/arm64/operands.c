// Operands of any form in instructions that take few, and moves.
#include "compiler/arm64/select.h"

Selection *selection_of(Generator *gen)
{
    if (!gen->selection)
        gen->selection = ARENA_NEW(gen->arena, Selection);
    return gen->selection;
}

// ---- Immediates ----

// As two additions can add it.
static bool fits_24_bits(int64_t value)
{
    return value > -(1 << 24) && value < 1 << 24;
}

static bool is_sum(Opcode opcode)
{
    return opcode & (A_ADD ^ A_AND);
}

void emit_with_immediate(Generator *gen, Opcode opcode, unsigned d, unsigned n, int64_t immediate)
{
    CodeBuffer *code = &gen->code;
    if (is_sum(opcode) ? arm64_try_add(code, opcode, d, n, immediate)
                       : arm64_try_logical(code, opcode, d, n, (uint64_t)immediate))
        return;
    if (is_sum(opcode) && !(opcode & SETS_FLAGS) && fits_24_bits(immediate)) {
        arm64_try_add(code, opcode, d, n, immediate - immediate % 4096);
        arm64_try_add(code, opcode, d, d, immediate % 4096);
    } else {
        arm64_load_constant(code, X18, opcode & WIDE ? (uint64_t)immediate : (uint32_t)immediate);
        emit(gen, opcode, d, n, X18);
    }
}

// The installer puts the two halves of the address in these.
static void load_symbol(Generator *gen, unsigned reg, Operand symbol)
{
    enum { UPPER_HALF = 1 << 21 };
    code_relocate(&gen->code, symbol.relocation, symbol.target);
    emit(gen, A_MOVZ, reg, 0, 0);
    emit(gen, A_MOVK | UPPER_HALF, reg, 0, 0);
}

// And the root's page and its offset there in these.
static void load_root(Generator *gen, unsigned reg, Operand root)
{
    code_relocate(&gen->code, RELOCATE_OBJECT, root.target);
    emit(gen, A_ADR | WIDE, reg, 0, 0);
    arm64_access(&gen->code, A_LOAD | SIZE_FIELD(2), reg, operand_memory(reg, 0));
}

void emit_literal_load(Generator *gen, unsigned reg, unsigned size_log2, Label literal)
{
    code_relocate(&gen->code, RELOCATE_NEAR, literal);
    emit(gen, F_LOAD_LITERAL | SIZE_FIELD(size_log2 - 2), reg, 0, 0);
}

unsigned use_register_or_zero(Generator *gen, IrRef ref)
{
    return is_number(gen, ref, 0) && !kind_is_float(kind_of(gen, ref)) ? ZR : registers_use(gen, ref);
}

// ---- Memory ----

// It leaves x18 alone, which may hold what is to be stored.
void emit_address(Generator *gen, Kind kind, unsigned reg, Operand memory)
{
    Opcode width = width_of(kind);
    unsigned base = memory.base;
    int32_t offset = memory.number;
    if (memory.is_relocated) {
        ASSERT(fits_24_bits(offset));
        load_symbol(gen, base = X17, memory);
    } else if (!fits_24_bits(offset) || (base == NO_BASE && memory.index == NO_INDEX)) {
        arm64_load_constant(&gen->code, X17, (uint64_t)(int64_t)offset);
        if (base != NO_BASE)
            emit(gen, A_ADD | width, X17, base, X17);
        base = X17;
        offset = 0;
    }
    if (memory.index != NO_INDEX) {
        emit(gen, A_ADD | width | shifted(SHIFT_LSL, memory.scale_log2), reg, base == NO_BASE ? ZR : base,
             memory.index);
        base = reg;
    }
    if (offset || base != reg)
        emit_with_immediate(gen, A_ADD | width, reg, base, offset);
}

unsigned address_in_register(Generator *gen, Operand memory, unsigned spare)
{
    if (memory.base != NO_BASE && memory.index == NO_INDEX && !memory.number)
        return memory.base;
    emit_address(gen, KIND_LONG, spare, memory);
    return spare;
}

// These instructions know neither offsets, nor signs, nor floating-point registers.
static void emit_ordered_access(Generator *gen, Opcode opcode, unsigned reg, Operand memory)
{
    unsigned size_log2 = arm64_access_size_log2(opcode), integer = reg < V0 ? reg : X18;
    unsigned address = address_in_register(gen, memory, X17);
    Kind kind = size_log2 == 3 ? KIND_LONG : KIND_INT;
    bool is_load = (opcode & A_LOAD) == A_LOAD;
    if (!is_load && integer != reg)
        emit_load(gen, kind, integer, operand_register(reg));
    note_access(gen, memory);
    emit(gen, (is_load ? A_LDAR : A_STLR) | SIZE_FIELD(size_log2), integer, address, 0);
    if (is_load && integer != reg)
        emit_load(gen, kind, reg, operand_register(integer));
    if ((opcode & A_LOAD_SIGNED) == A_LOAD_SIGNED)
        emit(gen, A_SBFM | bit_field(0, 0, (8u << size_log2) - 1), reg, reg, 0);
}

static Operand make_addressable(Generator *gen, Opcode opcode, Operand memory)
{
    int32_t kept = arm64_is_addressable(opcode, operand_memory(X17, memory.number)) ? memory.number : 0;
    memory.number -= kept;
    emit_address(gen, KIND_LONG, X17, memory);
    return operand_memory(X17, kept);
}

void emit_access(Generator *gen, Opcode opcode, unsigned reg, Operand memory)
{
    if (memory.mode == ACCESS_ORDERED) {
        emit_ordered_access(gen, opcode, reg, memory);
        return;
    }
    CodeBuffer *code = &gen->code;
    Selection *selection = selection_of(gen);
    Operand place = arm64_is_addressable(opcode, memory) ? memory : make_addressable(gen, opcode, memory);

    // A pair that faults may have changed its registers.
    bool may_pair = memory.mode == ACCESS_PLAIN && !memory.checks_null;
    if (may_pair && selection->access_end == code->bytes.count && !code_is_empty(code) &&
        arm64_try_pair(code, opcode, reg, place))
        return;
    note_access(gen, memory);
    arm64_access(code, opcode, reg, place);
    selection->access_end = may_pair ? code->bytes.count : 0;
}

// ---- What compiler/select builds on ----

static void copy_register(Generator *gen, Kind kind, unsigned to, unsigned from)
{
    if (to >= V0 && from >= V0)
        emit(gen, F_COPY, to, from, from);
    else if (to < V0 && from < V0)
        emit(gen, A_ORR | width_of(kind), to, ZR, from);
    else
        emit(gen, (to < V0 ? F_BITS_TO_INTEGER : F_BITS_FROM_INTEGER) | width_of(kind) | precision_of(kind),
             to, from, 0);
}

void emit_load(Generator *gen, Kind kind, unsigned reg, Operand from)
{
    if (from.form == FORM_REGISTER)
        copy_register(gen, kind, reg, from.base);
    else if (from.is_relocated && from.relocation == RELOCATE_OBJECT)
        load_root(gen, reg, from);
    else if (from.form == FORM_MEMORY)
        emit_access(gen, (reg < V0 ? A_LOAD : F_LOAD) | SIZE_FIELD(kind_is_wide(kind) ? 3 : 2), reg, from);
    else if (from.is_relocated)
        load_symbol(gen, reg, from);
    else
        arm64_load_constant(&gen->code, reg,
                            kind_is_wide(kind) ? (uint64_t)from.number : (uint32_t)from.number);
}

static bool is_plain_number(Operand operand)
{
    return operand.form == FORM_IMMEDIATE && !operand.is_relocated;
}

static unsigned value_in_register(Generator *gen, Kind kind, Operand value, unsigned spare)
{
    if (value.form == FORM_REGISTER)
        return value.base;
    if (is_plain_number(value) && !value.number)
        return ZR;
    emit_load(gen, kind, spare, value);
    return spare;
}

void emit_store(Generator *gen, BasicType type, Operand to, Operand from)
{
    unsigned reg = value_in_register(gen, kind_of_type(type), from, X18);
    emit_access(gen, (reg < V0 ? A_STORE : F_STORE) | SIZE_FIELD(type_size_log2(type)), reg, to);
}

static void emit_with_operand(Generator *gen, Opcode opcode, Kind kind, unsigned d, unsigned n, Operand other)
{
    if (is_plain_number(other))
        emit_with_immediate(gen, opcode | width_of(kind), d, n, other.number);
    else
        emit(gen, opcode | width_of(kind), d, n, value_in_register(gen, kind, other, X18));
}

void emit_operation(Generator *gen, IrOp op, Kind kind, unsigned reg, Operand other)
{
    if (op == IR_USHR)
        arm64_shift(&gen->code, SHIFT_LSR, width_of(kind), reg, reg, (unsigned)other.number);
    else
        emit_with_operand(gen, op == IR_ADD ? A_ADD : op == IR_AND ? A_AND : A_ORR, kind, reg, reg, other);
}

void emit_number(Generator *gen, Kind kind, unsigned reg, uint64_t bits)
{
    if (reg < V0)
        arm64_load_constant(&gen->code, reg, bits);
    else if (!arm64_try_float_constant(&gen->code, precision_of(kind), reg, bits))
        emit_literal_load(gen, reg, kind_is_wide(kind) ? 3 : 2, literal_label(gen, bits));
}

MachineCondition emit_comparison(Generator *gen, Kind kind, Operand a, Condition condition, Operand b)
{
    unsigned left = value_in_register(gen, kind, a, X17);
    if (is_plain_number(b) && !b.number && condition <= IF_NE)
        return if_zero(left, width_of(kind)) ^ (condition == IF_NE);
    emit_with_operand(gen, A_SUB | SETS_FLAGS | (left == STACK_REGISTER ? extended(EXTEND_UXTX, 0) : 0), kind,
                      ZR, left, b);
    return target_condition(condition);
}

// ---- Moves ----

// A value fills its whole word, as it would fill a register. So any two neighbors can be a pair.
static void move_to_register(Generator *gen, unsigned reg, Move move)
{
    if (move.from == LOCATION_CONSTANT)
        emit_constant(gen, reg, move.value);
    else if (move.kind == KIND_VECTOR && !location_is_register(move.from))
        emit_access(gen, V_LOAD, reg, location_operand(move.from));
    else
        emit_load(gen, KIND_LONG, reg, location_operand(move.from));
}

void target_emit_move(Generator *gen, Move move)
{
    if (location_is_register(move.to)) {
        move_to_register(gen, move.to, move);
        return;
    }
    unsigned reg = move.from;
    if (move.from == LOCATION_CONSTANT && is_number(gen, move.value, 0))
        reg = ZR;
    else if (!location_is_register(move.from))
        move_to_register(gen, reg = move.kind == KIND_VECTOR ? V30 : X16, move);
    if (move.kind == KIND_VECTOR)
        emit_access(gen, V_STORE, reg, location_operand(move.to));
    else
        emit_store(gen, TYPE_LONG, location_operand(move.to), operand_register(reg));
}
