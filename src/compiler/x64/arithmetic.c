// Arithmetic and conversions, with Java's results where the machine's differ.
#include "compiler/x64/select.h"

// Puts on the left the operand that the result had best replace, and on the right one that folds.
static void order_operands(const Generator *gen, const IrNode *node, IrRef *left, IrRef *right)
{
    IrRef a = operand_of(gen, node, 0), b = operand_of(gen, node, 1);
    bool swap = false;
    if (ir_has(node, OP_COMMUTES) && b != gen->folded &&
        !(a == gen->folded && value_of(gen, b)->is_constant)) {
        if (a == gen->folded || value_of(gen, a)->is_constant)
            swap = true;
        else if (!value_of(gen, b)->is_constant)
            swap = overwrite_rank(gen, b) > overwrite_rank(gen, a);
    }
    *left = swap ? b : a;
    *right = swap ? a : b;
}

// An addition into a third register needs no move.
static bool try_three_address_add(Generator *gen, IrRef ref, IrRef left, Operand right)
{
    if (right.form == FORM_MEMORY || right.is_relocated || value_of(gen, left)->reg == NO_REGISTER)
        return false;
    Opcode width = width_of(kind_of(gen, ref));
    unsigned a = registers_use(gen, left), reg = registers_define_last(gen, ref);
    if (reg == a)
        emit_arithmetic(gen, ALU_ADD, width, operand_register(reg), right);
    else if (right.form == FORM_IMMEDIATE)
        emit(gen, X64_LEA | width, reg, operand_memory(a, right.number));
    else if (reg == right.base)
        emit_arithmetic(gen, ALU_ADD, width, right, operand_register(a));
    else
        emit(gen, X64_LEA | width, reg, operand_indexed(a, right.base, 0, 0));
    return true;
}

static bool try_mask(Generator *gen, IrRef ref, IrRef left, IrRef mask)
{
    Opcode opcode = is_number(gen, mask, 0xff)         ? X64_MOVZX_BYTE
                    : is_number(gen, mask, 0xffff)     ? X64_MOVZX_SHORT
                    : is_number(gen, mask, 0xffffffff) ? X64_LOAD
                                                       : 0;
    if (opcode) {
        Operand from = use_register_or_memory(gen, left);
        emit(gen, opcode, registers_define_last(gen, ref), from);
    }
    return opcode != 0;
}

static void select_integer_binary(Generator *gen, IrRef ref, const IrNode *node, Extension operation)
{
    if (operation == ALU_AND && try_mask(gen, ref, operand_of(gen, node, 0), operand_of(gen, node, 1)))
        return;
    IrRef left, right;
    order_operands(gen, node, &left, &right);
    Operand from = use_any(gen, right);
    if (operation == ALU_SUB && from.form == FORM_IMMEDIATE && from.number != INT32_MIN &&
        !from.is_relocated) {
        operation = ALU_ADD;
        from.number = -from.number;
    }
    if (operation == ALU_ADD && try_three_address_add(gen, ref, left, from))
        return;
    Operand to = operand_register(registers_define_from(gen, ref, left));
    if (operation == ALU_XOR && is_number(gen, right, -1))
        emit(gen, X64_UNARY | width_of(node->kind), UNARY_NOT, to);
    else
        emit_arithmetic(gen, operation, width_of(node->kind), to, from);
}

static void select_multiply(Generator *gen, IrRef ref, const IrNode *node)
{
    IrRef left, right;
    order_operands(gen, node, &left, &right);
    Opcode width = width_of(node->kind);
    Operand factor = use_any(gen, right);
    if (factor.form != FORM_IMMEDIATE) {
        emit(gen, X64_IMUL | width, registers_define_from(gen, ref, left), factor);
    } else if (factor.number == 3 || factor.number == 5 || factor.number == 9) {
        unsigned a = registers_use(gen, left), scale_log2 = log2_ceiling((size_t)factor.number - 1);
        emit(gen, X64_LEA | width, registers_define_last(gen, ref), operand_indexed(a, a, scale_log2, 0));
    } else {
        Operand from = use_register_or_memory(gen, left);
        bool is_short = fits_8_bits(factor.number);
        emit(gen, (is_short ? X64_IMUL_IMMEDIATE_8 : X64_IMUL_IMMEDIATE) | width,
             registers_define_last(gen, ref), from);
        x64_encode_immediate(&gen->code, factor, is_short ? 1 : 4);
    }
}

static void select_multiply_high(Generator *gen, const IrNode *node)
{
    IrRef a = operand_of(gen, node, 0), b = operand_of(gen, node, 1);
    bool swap = value_of(gen, b)->is_constant;
    registers_claim(gen, register_bit(RAX) | register_bit(RDX));
    Operand factor = use_register_or_memory(gen, swap ? a : b);
    registers_copy(gen, RAX, swap ? b : a);
    emit(gen, X64_UNARY | WIDE, UNARY_IMUL, factor);
    registers_define_as(gen, RDX);
}

// The machine traps when it divides the least integer by -1; Java wraps.
static void select_integer_divide(Generator *gen, const IrNode *node)
{
    CodeBuffer *code = &gen->code;
    Opcode width = width_of(node->kind);
    IrRef divisor = operand_of(gen, node, 1);
    registers_claim(gen, register_bit(RAX) | register_bit(RDX));
    Operand by = use_register_or_memory(gen, divisor);
    registers_copy(gen, RAX, operand_of(gen, node, 0));
    registers_define_as(gen, node->op == IR_DIV ? RAX : RDX);

    Label minus_one = 0;
    if (!value_of(gen, divisor)->is_constant || is_number(gen, divisor, -1)) {
        minus_one = code_new_label(code);
        emit_arithmetic(gen, ALU_CMP, width, by, operand_immediate(-1));
        code_jump_if(code, CC_E, minus_one);
    }
    x64_encode_short(code, X64_SIGN_EXTEND_RAX | width, RAX);
    emit(gen, X64_UNARY | width, UNARY_IDIV, by);
    if (!minus_one)
        return;
    Label done = code_new_label(code);
    begin_out_of_line(gen, minus_one, done);
    if (node->op == IR_DIV)
        emit(gen, X64_UNARY | width, UNARY_NEG, operand_register(RAX));
    else
        emit_number(gen, KIND_INT, RDX, 0);
    end_out_of_line(gen, done);
}

static void select_constant_shift(Generator *gen, IrRef ref, const IrNode *node, Extension operation)
{
    IrRef value = operand_of(gen, node, 0);
    Opcode width = width_of(node->kind);
    unsigned mask = width ? 63 : 31,
             count = (unsigned)node_of(gen, operand_of(gen, node, 1))->immediate & mask;
    if (operation == SHIFT_ROL && gen->machine.cpu_features & CPU_FREE_SHIFTS) {
        Operand from = use_register_or_memory(gen, value);
        x64_encode_vex(&gen->code, X64_RORX | width, registers_define_last(gen, ref), 0, from);
        x64_encode_immediate(&gen->code, operand_immediate((int32_t)(-count & mask)), 1);
    } else if (operation == SHIFT_SHL && count == 1) {
        unsigned a = registers_use(gen, value);
        emit(gen, X64_LEA | width, registers_define_last(gen, ref), operand_indexed(a, a, 0, 0));
    } else {
        x64_shift(&gen->code, operation, width, registers_define_from(gen, ref, value), count);
    }
}

// `free_form` is the instruction that takes its count in any register, or 0.
static void select_shift(Generator *gen, IrRef ref, const IrNode *node, Extension operation, Opcode free_form)
{
    IrRef value = operand_of(gen, node, 0), count = operand_of(gen, node, 1);
    Opcode width = width_of(node->kind);
    if (node_of(gen, count)->op == IR_CONSTANT) {
        select_constant_shift(gen, ref, node, operation);
    } else if (free_form && gen->machine.cpu_features & CPU_FREE_SHIFTS) {
        unsigned by = registers_use(gen, count);
        Operand from = use_register_or_memory(gen, value);
        x64_encode_vex(&gen->code, free_form | width, registers_define_last(gen, ref), by, from);
    } else {
        registers_claim(gen, register_bit(RCX));
        registers_copy(gen, RCX, count);
        emit(gen, X64_SHIFT_BY_CL | width, operation,
             operand_register(registers_define_from(gen, ref, value)));
    }
}

static void select_unary(Generator *gen, IrRef ref, IrRef operand, Opcode opcode)
{
    Operand from = use_register_or_memory(gen, operand);
    emit(gen, opcode, registers_define_last(gen, ref), from);
}

// ---- Floating point ----

static void select_float_binary(Generator *gen, IrRef ref, const IrNode *node, Opcode opcode)
{
    IrRef left, right;
    order_operands(gen, node, &left, &right);
    Operand from = use_register_or_memory(gen, right);
    emit(gen, opcode | scalar_prefix(node->kind), registers_define_from(gen, ref, left), from);
}

static void select_sign_change(Generator *gen, IrRef ref, const IrNode *node)
{
    uint64_t sign = node->kind == KIND_FLOAT ? (uint64_t)1 << 31 : (uint64_t)1 << 63;
    unsigned reg = registers_define_from(gen, ref, operand_of(gen, node, 0));
    emit_load(gen, node->kind, XMM15, literal_operand(gen, node->op == IR_NEG ? sign : ~sign));
    emit(gen, node->op == IR_NEG ? SSE_XORPS : SSE_ANDPS, reg, operand_register(XMM15));
}

// These instructions keep the upper part of their destination, and so wait for it. In place, that costs
// nothing.
static void select_in_place(Generator *gen, IrRef ref, IrRef operand, Opcode opcode)
{
    unsigned reg = registers_define_from(gen, ref, operand);
    emit(gen, opcode, reg, operand_register(reg));
}

// The machine's instructions are right unless the operands are equal, as zeros of two signs are, or
// unordered.
static void select_float_extreme(Generator *gen, IrRef ref, const IrNode *node)
{
    CodeBuffer *code = &gen->code;
    bool is_min = node->op == IR_FLOAT_MIN;
    Operand other = operand_register(registers_use(gen, operand_of(gen, node, 1)));
    unsigned reg = registers_define_from(gen, ref, operand_of(gen, node, 0));
    Label special = code_new_label(code), unordered = code_new_label(code), done = code_new_label(code);
    emit(gen, float_comparison(node->kind), reg, other);
    code_jump_if(code, CC_E, special);
    emit(gen, (is_min ? SSE_MIN : SSE_MAX) | scalar_prefix(node->kind), reg, other);

    begin_out_of_line(gen, special, done);
    code_jump_if(code, CC_P, unordered);
    emit(gen, is_min ? SSE_ORPS : SSE_ANDPS, reg, other);
    code_jump(code, done);
    code_bind(code, unordered);
    emit(gen, SSE_ADD | scalar_prefix(node->kind), reg, other);
    end_out_of_line(gen, done);
}

// The result replaces the addend, or else the first factor.
static void select_fused_multiply_add(Generator *gen, IrRef ref, const IrNode *node)
{
    IrRef a = operand_of(gen, node, 0), c = operand_of(gen, node, 2);
    bool replaces_addend = overwrite_rank(gen, c) >= overwrite_rank(gen, a);
    unsigned factor = registers_use(gen, operand_of(gen, node, 1));
    Operand third = use_register_or_memory(gen, replaces_addend ? a : c);
    unsigned reg = registers_define_from(gen, ref, replaces_addend ? c : a);
    Opcode opcode = (replaces_addend ? X64_FMADD231 : X64_FMADD213) | (node->kind == KIND_DOUBLE ? WIDE : 0);
    x64_encode_vex(&gen->code, opcode, reg, factor, third);
}

// The machine gives the least integer for whatever is out of range; Java saturates, and makes NaN 0.
static void select_truncation(Generator *gen, IrRef ref, IrRef operand)
{
    CodeBuffer *code = &gen->code;
    Opcode width = width_of(kind_of(gen, ref));
    Kind source = kind_of(gen, operand);
    unsigned from = registers_use(gen, operand);
    Operand result = operand_register(registers_define(gen, ref));
    Label out_of_range = code_new_label(code), not_a_number = code_new_label(code),
          done = code_new_label(code);
    emit(gen, SSE_TRUNCATE | scalar_prefix(source) | width, result.base, operand_register(from));
    emit_arithmetic(gen, ALU_CMP, width, result, operand_immediate(1));
    code_branch(code, CC_O, out_of_range, done);

    begin_out_of_line(gen, out_of_range, done);
    emit_number(gen, source, XMM15, 0);
    emit(gen, float_comparison(source), from, operand_register(XMM15));
    code_jump_if(code, CC_P, not_a_number);
    code_jump_if(code, CC_B, done);
    emit(gen, X64_UNARY | width, UNARY_NOT, result);
    code_jump(code, done);
    code_bind(code, not_a_number);
    emit_number(gen, KIND_INT, result.base, 0);
    end_out_of_line(gen, done);
}

static void select_conversion(Generator *gen, IrRef ref, const IrNode *node)
{
    IrRef operand = operand_of(gen, node, 0);
    Kind from = kind_of(gen, operand), to = node->kind;
    if (kind_is_float(from) && kind_is_float(to)) {
        select_in_place(gen, ref, operand, SSE_TO_OTHER_SIZE | scalar_prefix(from));
    } else if (kind_is_float(from)) {
        select_truncation(gen, ref, operand);
    } else if (kind_is_float(to)) {
        Operand integer = use_register_or_memory(gen, operand);
        unsigned reg = registers_define(gen, ref);
        emit_number(gen, to, reg, 0); // Or the conversion would wait for its upper part.
        emit(gen, SSE_FROM_INTEGER | scalar_prefix(to) | width_of(from), reg, integer);
    } else {
        select_unary(gen, ref, operand, to == KIND_LONG ? X64_MOVSXD : X64_LOAD);
    }
}

static void select_float_arithmetic(Generator *gen, IrRef ref, const IrNode *node)
{
    switch (node->op) {
    case IR_ADD: select_float_binary(gen, ref, node, SSE_ADD); break;
    case IR_SUB: select_float_binary(gen, ref, node, SSE_SUB); break;
    case IR_MUL: select_float_binary(gen, ref, node, SSE_MUL); break;
    case IR_DIV: select_float_binary(gen, ref, node, SSE_DIV); break;
    case IR_NEG:
    case IR_ABS: select_sign_change(gen, ref, node); break;
    case IR_SQRT:
        select_in_place(gen, ref, operand_of(gen, node, 0), SSE_SQRT | scalar_prefix(node->kind));
        break;
    case IR_FLOAT_MIN:
    case IR_FLOAT_MAX: select_float_extreme(gen, ref, node); break;
    case IR_FMA: select_fused_multiply_add(gen, ref, node); break;
    case IR_ROUND:
        select_in_place(gen, ref, operand_of(gen, node, 0),
                        node->kind == KIND_FLOAT ? SSE_ROUNDSS : SSE_ROUNDSD);
        x64_encode_immediate(&gen->code, operand_immediate(node->detail | SUPPRESS_INEXACT), 1);
        break;
    default: UNREACHABLE();
    }
}

static void select_integer_arithmetic(Generator *gen, IrRef ref, const IrNode *node)
{
    IrRef first = operand_of(gen, node, 0);
    Opcode width = width_of(kind_of(gen, first));
    switch (node->op) {
    case IR_ADD: select_integer_binary(gen, ref, node, ALU_ADD); break;
    case IR_SUB: select_integer_binary(gen, ref, node, ALU_SUB); break;
    case IR_AND: select_integer_binary(gen, ref, node, ALU_AND); break;
    case IR_OR: select_integer_binary(gen, ref, node, ALU_OR); break;
    case IR_XOR: select_integer_binary(gen, ref, node, ALU_XOR); break;
    case IR_MUL: select_multiply(gen, ref, node); break;
    case IR_MUL_HIGH: select_multiply_high(gen, node); break;
    case IR_DIV:
    case IR_REM: select_integer_divide(gen, node); break;
    case IR_NEG:
        emit(gen, X64_UNARY | width, UNARY_NEG, operand_register(registers_define_from(gen, ref, first)));
        break;
    case IR_SHL: select_shift(gen, ref, node, SHIFT_SHL, X64_SHLX); break;
    case IR_SHR: select_shift(gen, ref, node, SHIFT_SAR, X64_SARX); break;
    case IR_USHR: select_shift(gen, ref, node, SHIFT_SHR, X64_SHRX); break;
    case IR_ROTATE_LEFT: select_shift(gen, ref, node, SHIFT_ROL, 0); break;
    case IR_LEADING_ZEROS: select_unary(gen, ref, first, X64_LZCNT | width); break;
    case IR_TRAILING_ZEROS: select_unary(gen, ref, first, X64_TZCNT | width); break;
    case IR_BIT_COUNT: select_unary(gen, ref, first, X64_POPCNT | width); break;
    case IR_REVERSE_BYTES:
        x64_encode_short(&gen->code, X64_BSWAP | width, registers_define_from(gen, ref, first));
        break;
    case IR_NARROW:
        select_unary(gen, ref, first,
                     node->detail == TYPE_BYTE   ? X64_MOVSX_BYTE
                     : node->detail == TYPE_CHAR ? X64_MOVZX_SHORT
                                                 : X64_MOVSX_SHORT);
        break;
    default: UNREACHABLE();
    }
}

bool select_arithmetic(Generator *gen, IrRef ref, const IrNode *node)
{
    if (node->op == IR_AND && try_to_fold(gen, ref, node))
        return false;
    if (node->op == IR_CONVERT) {
        select_conversion(gen, ref, node);
    } else if (node->op == IR_REINTERPRET) {
        Operand from = use_register_or_memory(gen, operand_of(gen, node, 0));
        emit_load(gen, node->kind, registers_define_last(gen, ref), from);
    } else if (kind_is_float(node->kind)) {
        select_float_arithmetic(gen, ref, node);
    } else {
        select_integer_arithmetic(gen, ref, node);
    }
    return true;
}
