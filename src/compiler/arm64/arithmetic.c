// Arithmetic and conversions. The machine divides, truncates and takes extremes just as Java does.
#include "compiler/arm64/select.h"

// ---- Operands that an instruction works on before it uses them ----

static bool has_constant(const Generator *gen, const IrNode *node)
{
    return node_of(gen, operand_of(gen, node, 1))->op == IR_CONSTANT;
}

static int64_t constant_of(const Generator *gen, const IrNode *node)
{
    return node_of(gen, operand_of(gen, node, 1))->immediate;
}

static unsigned bits_of(Kind kind)
{
    return kind_is_wide(kind) ? 64 : 32;
}

static Shift shift_of(IrOp op)
{
    return op == IR_SHL ? SHIFT_LSL : op == IR_SHR ? SHIFT_ASR : op == IR_USHR ? SHIFT_LSR : SHIFT_ROR;
}

static unsigned count_of(const Generator *gen, const IrNode *shift)
{
    unsigned count = (unsigned)constant_of(gen, shift);
    return (shift->op == IR_ROTATE_LEFT ? -count : count) & (bits_of(shift->kind) - 1);
}

static bool is_constant_shift(const Generator *gen, const IrNode *node)
{
    return (node->op == IR_SHL || node->op == IR_SHR || node->op == IR_USHR) && has_constant(gen, node);
}

static bool widens_int(const Generator *gen, const IrNode *node)
{
    return node->op == IR_CONVERT && node->kind == KIND_LONG &&
           kind_of(gen, operand_of(gen, node, 0)) == KIND_INT;
}

static bool is_inversion(const Generator *gen, const IrNode *node)
{
    return node->op == IR_XOR && is_number(gen, operand_of(gen, node, 1), -1);
}

// How many low bits an AND keeps, if it keeps just those. Else 0.
static unsigned low_bits_kept(const Generator *gen, const IrNode *node)
{
    int64_t mask = node->op == IR_AND && has_constant(gen, node) ? constant_of(gen, node) : 0;
    return mask > 0 && !(mask & (mask + 1)) ? (unsigned)__builtin_popcountll((uint64_t)mask) : 0;
}

bool is_flexible_in_sum(const Generator *gen, IrRef ref)
{
    const IrNode *node = node_of(gen, ref);
    unsigned kept = low_bits_kept(gen, node);
    return is_constant_shift(gen, node) || widens_int(gen, node) || kept == 8 || kept == 16 || kept == 32;
}

static bool is_flexible_in_logic(const Generator *gen, const IrNode *node)
{
    return is_constant_shift(gen, node) || is_inversion(gen, node) ||
           (node->op == IR_ROTATE_LEFT && has_constant(gen, node));
}

static Opcode modifier_of(const Generator *gen, const IrNode *node)
{
    switch (node->op) {
    case IR_XOR: return INVERTED;
    case IR_CONVERT: return extended(EXTEND_SXTW, 0);
    case IR_AND: return extended((Extend)(EXTEND_UXTB + low_bits_kept(gen, node) / 16), 0);
    default: return shifted(shift_of(node->op), count_of(gen, node));
    }
}

Flexible use_flexible(Generator *gen, IrRef ref)
{
    const IrNode *node = node_of(gen, ref);
    if (node->op == IR_CONSTANT)
        return (Flexible){.immediate = node->immediate, .reg = NO_REGISTER};
    if (ref != gen->folded)
        return (Flexible){.reg = registers_use(gen, ref)};
    return (Flexible){.modifier = modifier_of(gen, node),
                      .reg = registers_use(gen, operand_of(gen, node, 0))};
}

void emit_flexible(Generator *gen, Opcode opcode, unsigned d, unsigned n, Flexible m)
{
    if (m.reg == NO_REGISTER)
        emit_with_immediate(gen, opcode, d, n, m.immediate);
    else
        emit(gen, opcode | m.modifier, d, n, m.reg);
}

// Whether the AND takes a run of bits out of what `node` starts from.
static bool extracts_bits(const Generator *gen, const IrNode *and, const IrNode *node)
{
    unsigned kept = low_bits_kept(gen, and);
    if (widens_int(gen, node))
        return kept && kept <= 32;
    return kept && is_constant_shift(gen, node) && node->op != IR_SHL &&
           count_of(gen, node) + kept <= bits_of(node->kind);
}

bool arithmetic_can_fold(const Generator *gen, const IrNode *user, IrRef ref)
{
    bool is_sum = user->op == IR_ADD || user->op == IR_SUB;
    if (kind_is_float(user->kind) ||
        !(is_sum || user->op == IR_AND || user->op == IR_OR || user->op == IR_XOR))
        return false;
    const IrNode *node = node_of(gen, ref);
    bool is_first = operand_of(gen, user, 0) == ref;
    if (is_first && has_constant(gen, user))
        return extracts_bits(gen, user, node);
    if (is_first ? user->op == IR_SUB : operand_of(gen, user, 1) != ref)
        return false;
    return is_sum ? node->op == IR_MUL || is_flexible_in_sum(gen, ref) : is_flexible_in_logic(gen, node);
}

// ---- Integers ----

static void select_unary(Generator *gen, IrRef ref, IrRef operand, Opcode opcode)
{
    unsigned from = registers_use(gen, operand);
    emit(gen, opcode, registers_define_last(gen, ref), from, 0);
}

static void select_binary(Generator *gen, IrRef ref, const IrNode *node, Opcode opcode)
{
    unsigned left = registers_use(gen, operand_of(gen, node, 0)),
             right = registers_use(gen, operand_of(gen, node, 1));
    emit(gen, opcode, registers_define_last(gen, ref), left, right);
}

static void select_flexible(Generator *gen, IrRef ref, const IrNode *node, Opcode opcode)
{
    IrRef a = operand_of(gen, node, 0), b = operand_of(gen, node, 1);
    bool swap = a == gen->folded ||
                (ir_has(node, OP_COMMUTES) && node_of(gen, a)->op == IR_CONSTANT && b != gen->folded);
    unsigned left = registers_use(gen, swap ? b : a);
    const IrNode *folded = node_of(gen, gen->folded);
    if (folded->op == IR_MUL) {
        select_binary(gen, ref, folded,
                      (opcode == A_ADD ? A_MADD : A_MSUB) | width_of(node->kind) | third_register(left));
        return;
    }
    Flexible right = use_flexible(gen, swap ? a : b);
    emit_flexible(gen, opcode | width_of(node->kind), registers_define_last(gen, ref), left, right);
}

static void select_and(Generator *gen, IrRef ref, const IrNode *node)
{
    const IrNode *folded = node_of(gen, gen->folded);
    if (!gen->folded || !has_constant(gen, node)) {
        select_flexible(gen, ref, node, A_AND);
    } else if (ir_has(folded, OP_READS)) {
        Operand from = access_operand(gen, folded);
        emit_access(gen, A_LOAD | SIZE_FIELD(type_size_log2(folded->detail)), registers_define_last(gen, ref),
                    from);
    } else {
        unsigned first = folded->op == IR_CONVERT ? 0 : count_of(gen, folded);
        select_unary(gen, ref, operand_of(gen, folded, 0),
                     A_UBFM | bit_field(width_of(node->kind), first, first + low_bits_kept(gen, node) - 1));
    }
}

// zero `opcode` operand
static void select_from_zero(Generator *gen, IrRef ref, const IrNode *node, Opcode opcode)
{
    unsigned from = registers_use(gen, operand_of(gen, node, 0));
    emit(gen, opcode | width_of(node->kind), registers_define_last(gen, ref), ZR, from);
}

static void select_multiply(Generator *gen, IrRef ref, const IrNode *node)
{
    Opcode width = width_of(node->kind);
    int64_t factor = has_constant(gen, node) ? constant_of(gen, node) : 0;
    if (!is_sum_with_shift(factor)) {
        select_binary(gen, ref, node, A_MADD | width | third_register(ZR));
        return;
    }
    unsigned from = registers_use(gen, operand_of(gen, node, 0));
    emit(gen, A_ADD | width | shifted(SHIFT_LSL, log2_ceiling((size_t)factor - 1)),
         registers_define_last(gen, ref), from, from);
}

static void select_remainder(Generator *gen, IrRef ref, const IrNode *node)
{
    unsigned dividend = registers_use(gen, operand_of(gen, node, 0)),
             divisor = registers_use(gen, operand_of(gen, node, 1));
    unsigned result = registers_define_last(gen, ref);
    emit(gen, A_SDIV | width_of(node->kind), X16, dividend, divisor);
    emit(gen, A_MSUB | width_of(node->kind) | third_register(dividend), result, X16, divisor);
}

static void select_shift(Generator *gen, IrRef ref, const IrNode *node)
{
    Shift shift = shift_of(node->op);
    unsigned from = registers_use(gen, operand_of(gen, node, 0));
    if (has_constant(gen, node)) {
        arm64_shift(&gen->code, shift, width_of(node->kind), registers_define_last(gen, ref), from,
                    count_of(gen, node));
        return;
    }
    unsigned count = registers_use(gen, operand_of(gen, node, 1)), result = registers_define_last(gen, ref);
    if (shift == SHIFT_ROR) {
        emit(gen, A_SUB, X16, ZR, count);
        count = X16;
    }
    emit(gen, A_SHIFT | (Opcode)shift << 10 | width_of(node->kind), result, from, count);
}

// Only the vector unit counts ones.
static void select_bit_count(Generator *gen, IrRef ref, const IrNode *node)
{
    Kind kind = kind_of(gen, operand_of(gen, node, 0));
    unsigned from = registers_use(gen, operand_of(gen, node, 0)), result = registers_define_last(gen, ref);
    if (node->op == IR_TRAILING_ZEROS) {
        emit(gen, A_RBIT | width_of(kind), result, from, 0);
        emit(gen, A_CLZ | width_of(kind), result, result, 0);
        return;
    }
    emit_load(gen, kind, V31, operand_register(from));
    emit(gen, F_COUNT_BITS, V31, V31, 0);
    emit(gen, F_SUM_BYTES, V31, V31, 0);
    emit_load(gen, KIND_INT, result, operand_register(V31));
}

static void select_integer_arithmetic(Generator *gen, IrRef ref, const IrNode *node)
{
    IrRef first = operand_of(gen, node, 0);
    Opcode width = width_of(kind_of(gen, first));
    switch (node->op) {
    case IR_ADD: select_flexible(gen, ref, node, A_ADD); break;
    case IR_SUB: select_flexible(gen, ref, node, A_SUB); break;
    case IR_AND: select_and(gen, ref, node); break;
    case IR_OR: select_flexible(gen, ref, node, A_ORR); break;
    case IR_XOR:
        if (is_inversion(gen, node))
            select_from_zero(gen, ref, node, A_ORR | INVERTED);
        else
            select_flexible(gen, ref, node, A_EOR);
        break;
    case IR_MUL: select_multiply(gen, ref, node); break;
    case IR_MUL_HIGH: select_binary(gen, ref, node, A_SMULH | WIDE); break;
    case IR_DIV: select_binary(gen, ref, node, A_SDIV | width); break;
    case IR_REM: select_remainder(gen, ref, node); break;
    case IR_NEG: select_from_zero(gen, ref, node, A_SUB); break;
    case IR_SHL:
    case IR_SHR:
    case IR_USHR:
    case IR_ROTATE_LEFT: select_shift(gen, ref, node); break;
    case IR_LEADING_ZEROS: select_unary(gen, ref, first, A_CLZ | width); break;
    case IR_TRAILING_ZEROS:
    case IR_BIT_COUNT: select_bit_count(gen, ref, node); break;
    case IR_REVERSE_BYTES: select_unary(gen, ref, first, width ? A_REV | WIDE | 1 << 10 : A_REV); break;
    case IR_NARROW:
        select_unary(gen, ref, first,
                     (node->detail == TYPE_CHAR ? A_UBFM : A_SBFM) |
                         bit_field(0, 0, node->detail == TYPE_BYTE ? 7 : 15));
        break;
    default: UNREACHABLE();
    }
}

// ---- Floating point ----

static Opcode float_opcode(const IrNode *node)
{
    static const Opcode roundings[] = {
        [ROUND_NEAREST] = F_ROUND_NEAREST, [ROUND_DOWN] = F_ROUND_DOWN, [ROUND_UP] = F_ROUND_UP};
    switch (node->op) {
    case IR_ADD: return F_ADD;
    case IR_SUB: return F_SUB;
    case IR_MUL: return F_MUL;
    case IR_DIV: return F_DIV;
    case IR_NEG: return F_NEG;
    case IR_ABS: return F_ABS;
    case IR_SQRT: return F_SQRT;
    case IR_FLOAT_MIN: return F_MIN;
    case IR_FLOAT_MAX: return F_MAX;
    case IR_FMA: return F_MADD;
    case IR_ROUND: return roundings[node->detail];
    default: UNREACHABLE();
    }
}

static void select_float_arithmetic(Generator *gen, IrRef ref, const IrNode *node)
{
    Opcode opcode = float_opcode(node) | precision_of(node->kind);
    if (node->op == IR_FMA)
        opcode |= third_register(registers_use(gen, operand_of(gen, node, 2)));
    if (node->operand_count == 1)
        select_unary(gen, ref, operand_of(gen, node, 0), opcode);
    else
        select_binary(gen, ref, node, opcode);
}

static Opcode conversion_opcode(Kind from, Kind to)
{
    if (kind_is_float(from) && kind_is_float(to))
        return to == KIND_DOUBLE ? F_TO_DOUBLE : F_TO_FLOAT;
    if (kind_is_float(from))
        return F_TRUNCATE | precision_of(from) | width_of(to);
    if (kind_is_float(to))
        return F_FROM_INTEGER | precision_of(to) | width_of(from);
    return (to == KIND_LONG ? A_SBFM : A_UBFM) | bit_field(width_of(to), 0, 31);
}

bool select_arithmetic(Generator *gen, IrRef ref, const IrNode *node)
{
    IrRef first = operand_of(gen, node, 0);
    if (try_to_fold(gen, ref, node))
        return false;
    if (node->op == IR_CONVERT) {
        select_unary(gen, ref, first, conversion_opcode(kind_of(gen, first), node->kind));
    } else if (node->op == IR_REINTERPRET) {
        Operand from = operand_register(registers_use(gen, first));
        emit_load(gen, node->kind, registers_define_last(gen, ref), from);
    } else if (kind_is_float(node->kind)) {
        select_float_arithmetic(gen, ref, node);
    } else {
        select_integer_arithmetic(gen, ref, node);
    }
    return true;
}
