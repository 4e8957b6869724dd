// Constants, what loads and stores access, and stores with their write barrier.
#include "compiler/select/select.h"

Operand use_register_or_immediate(Generator *gen, IrRef ref)
{
    return is_immediate(gen, ref) ? immediate_operand(node_of(gen, ref))
                                  : operand_register(registers_use(gen, ref));
}

void emit_constant(Generator *gen, unsigned reg, IrRef constant)
{
    const IrNode *node = node_of(gen, constant);
    if (node->op == IR_SYMBOL)
        emit_load(gen, KIND_INT, reg, immediate_operand(node));
    else if (node->op == IR_OBJECT)
        emit_load(gen, KIND_REF, reg, root_operand(node));
    else
        emit_number(gen, node->kind, reg,
                    kind_is_wide(node->kind) ? (uint64_t)node->immediate : (uint32_t)node->immediate);
}

Operand metadata_operand(Operand address, size_t offset)
{
    if (address.form == FORM_REGISTER)
        return operand_memory(address.base, (int32_t)offset);
    Operand operand = operand_memory(NO_BASE, address.number + (int32_t)offset);
    return address.is_relocated ? operand_relocated(operand, address.relocation, address.target) : operand;
}

static Operand checked_field_operand(Generator *gen, const IrNode *node, int32_t offset)
{
    Operand operand = member_operand(gen, operand_of(gen, node, 0), offset);
    operand.checks_null = gen->null_check != IR_NONE;
    return operand;
}

Operand element_operand(Generator *gen, IrRef base, IrRef index, unsigned size_log2, int32_t offset)
{
    const IrNode *node = node_of(gen, index);
    if (node->op == IR_CONSTANT && fits_32_bits(node->immediate)) {
        int64_t total = offset + node->immediate * (1 << size_log2);
        if (fits_32_bits(total))
            return member_operand(gen, base, (int32_t)total);
    }
    return indexed_operand(gen, base, index, size_log2, offset);
}

static Operand array_operand(Generator *gen, const IrNode *node)
{
    IrRef array = operand_of(gen, node, 0);
    int32_t offset = kind_of(gen, array) == KIND_LONG ? (int32_t)node->immediate : ARRAY_ELEMENTS_OFFSET;
    return element_operand(gen, array, operand_of(gen, node, 1), type_size_log2(node->detail), offset);
}

static Operand raw_operand(Generator *gen, const IrNode *node)
{
    IrRef object = operand_of(gen, node, 0), offset = operand_of(gen, node, 1);
    Operand operand = is_number(gen, object, 0) ? member_operand(gen, offset, 0)
                                                : element_operand(gen, object, offset, 0, 0);
    operand.mode = ACCESS_ALONE;
    return operand;
}

Operand access_operand(Generator *gen, const IrNode *node)
{
    switch (node->op) {
    case IR_LOAD:
    case IR_STORE: return checked_field_operand(gen, node, (int32_t)node->immediate);
    case IR_LENGTH: return checked_field_operand(gen, node, ARRAY_LENGTH_OFFSET);
    case IR_CLASS_OF: return checked_field_operand(gen, node, offsetof(ObjectHeader, class_id));
    case IR_LOAD_ELEMENT:
    case IR_STORE_ELEMENT: return array_operand(gen, node);
    case IR_LOAD_THREAD:
    case IR_STORE_THREAD: return operand_memory(THREAD_REGISTER, (int32_t)node->immediate);
    case IR_LOAD_METADATA:
        return metadata_operand(use_register_or_immediate(gen, operand_of(gen, node, 0)),
                                (size_t)node->immediate);
    default: return raw_operand(gen, node);
    }
}

void emit_barrier(Generator *gen, const IrNode *node, Operand field)
{
    if (node->detail == TYPE_REF && node->op != IR_STORE_THREAD && !(node->flags & IR_NO_BARRIER) &&
        !is_number(gen, operand_of(gen, node, node->operand_count - 1), 0))
        emit_card_mark(gen, field);
}

void select_store(Generator *gen, const IrNode *node)
{
    Operand from = use_register_or_immediate(gen, operand_of(gen, node, node->operand_count - 1));
    Operand to = access_operand(gen, node);
    if (node->flags & (IR_VOLATILE | IR_RELEASES))
        to.mode = ACCESS_ORDERED;
    emit_store(gen, node->detail, to, from);
    emit_barrier(gen, node, to);
}
