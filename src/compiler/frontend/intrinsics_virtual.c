// Intrinsics that let objects stay virtual.
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/virtual.h"

IrRef intrinsic_box(Builder *builder, Call *call, const Callee *callee)
{
    if (!builder->virtuals)
        return DECLINED;
    IrRef box = virtual_box(builder, ask_symbol(builder, ASK_HOLDER, callee->symbol, 0),
                            callee->description->signature->parameters[0], call->arguments[0]);
    return box ? box : DECLINED;
}

static void keep_if_real(Builder *builder, IrRef value)
{
    const IrNode *node = node_of(builder, value = resolve(builder, value));
    if (node->kind == KIND_REF && !ir_has(node, OP_FLOATS))
        build_node(builder, (IrNode){.op = IR_KEEP_ALIVE}, OPERANDS(value));
}

// Nothing can wait for a virtual object to die, but something may for those that it refers to.
IrRef intrinsic_keep_alive(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    keep_if_real(builder, call->arguments[0]);
    if (!is_virtual(builder, call->arguments[0]))
        return IR_NONE;
    reach_start(builder);
    reach(builder, call->arguments[0]);
    VECTOR_EACH (binding, builder->virtuals->reached)
        for (uint32_t i = 0; i < binding->part_count; i++)
            keep_if_real(builder, binding->parts[i].value);
    return IR_NONE;
}
