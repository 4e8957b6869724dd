// The primitives of method handles. With a constant handle or member each is a direct call, which can be
// inlined; that is how lambdas, string concatenation and VarHandles dissolve. Otherwise it is a few loads
// and an indirect call.
#include "compiler/frontend/builder.h"
#include "compiler/frontend/intrinsics.h"

// Code that can never run may pair a constant with a call that does not suit it.
static bool suits(const Builder *builder, const Call *call, SymbolId target)
{
    if (target == SYMBOL_NONE)
        return false;
    const MethodDescription *method = oracle_method(builder->oracle, target);
    const Signature *signature = method->signature;
    uint32_t first = !(method->info->access & ACC_STATIC);
    if (call->count != first + signature->parameter_count ||
        kind_of_type(signature->result) != kind_of_type(call->result))
        return false;
    for (uint32_t i = 0; i < call->count; i++) {
        Kind kind = i < first ? KIND_REF : kind_of_type(signature->parameters[i - first]);
        if (node_of(builder, call->arguments[i])->kind != kind)
            return false;
    }
    return true;
}

static void invoke_basic(Builder *builder, Call *call)
{
    IrRef handle = call->arguments[0];
    SymbolId target = ask_symbol(builder, ASK_HANDLE_ENTRY, symbol_in(builder, handle, IR_OBJECT), 0);
    if (suits(builder, call, target)) {
        call_directly(builder, call, target);
        return;
    }
    IrRef form = build_vm_load(builder, handle, OFFSET_HANDLE_FORM, TYPE_REF);
    IrRef member = build_vm_load(builder, form, OFFSET_FORM_ENTRY, TYPE_REF);
    call_out_of_line(builder, call, build_vm_load(builder, member, OFFSET_MEMBER_TARGET, TYPE_INT));
}

static bool link_to_constant(Builder *builder, Call *call, Body body, SymbolId target)
{
    if (!suits(builder, call, target))
        return false;
    const MethodDescription *method = oracle_method(builder->oracle, target);
    if (body == BODY_LINK_TO_STATIC || body == BODY_LINK_TO_SPECIAL || method->is_final) {
        call_directly(builder, call, target);
    } else if (method->is_default) {
        call_dispatched(builder, call, target, ask_symbol(builder, ASK_OWN_SELECTOR, target, 0), false);
    } else if (method->vtable_index >= 0) {
        call_dispatched(builder, call, target, SYMBOL_NONE, false);
    } else {
        return false;
    }
    return true;
}

// The member is the last argument, and is not passed on.
static void link_to(Builder *builder, Call *call, const Callee *primitive)
{
    Body body = primitive->description->body;
    IrRef member = call->arguments[--call->count];
    if (body != BODY_LINK_TO_STATIC)
        build_null_check(builder, call->arguments[0], operand_slots(builder));
    if (link_to_constant(builder, call, body,
                         ask_symbol(builder, ASK_MEMBER_TARGET, symbol_in(builder, member, IR_OBJECT), 0)))
        return;

    IrRef target = build_vm_load(builder, member, OFFSET_MEMBER_TARGET, TYPE_INT);
    if (body == BODY_LINK_TO_VIRTUAL || body == BODY_LINK_TO_INTERFACE) {
        target = build_leaf_call(builder, ROUTINE_SELECT_METHOD, WRITES_NOTHING, KIND_INT,
                                 OPERANDS(call->arguments[0], target));
        build_check(builder, test_against_zero(builder, IF_NE, target), operand_slots(builder));
    }
    call_out_of_line(builder, call, target);
}

// The code that asks is shared by all call sites, so a wrong guess is not remembered there. The unit is
// compiled again with the new target, until it has been replaced too often to guess at all.
IrRef intrinsic_site_target(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    if (!may_speculate(builder, TRAP_VALUE_GUESS))
        return DECLINED;
    IrRef site = call->arguments[0];
    SymbolId target = ask_symbol(builder, ASK_SITE_TARGET, symbol_in(builder, site, IR_OBJECT), 0);
    if (target == SYMBOL_NONE)
        return DECLINED;
    IrRef guess = build_object(builder, target),
          now = build_vm_load(builder, site, OFFSET_SITE_TARGET, TYPE_REF);
    build_speculation(builder, (Test){now, guess, IF_EQ, false}, TRAP_RETARGETED);
    builder->has_guessed_site = true;
    return guess;
}

void call_handle_primitive(Builder *builder, Call *call, const Callee *callee)
{
    if (callee->description->body == BODY_INVOKE_BASIC) {
        invoke_basic(builder, call);
    } else {
        link_to(builder, call, callee);
        call->count++;
    }
}
