// What stands between a constant Method, Constructor or Field and its target. Their own fields fold
// (jit/constancy.c), and the accessors that the JDK generates for them are inlined like any other code.
#include "compiler/frontend/intrinsics.h"

// Reflection and method handles call on behalf of whoever called them.
static bool only_forwards_calls(const MethodDescription *method)
{
    return (method->info->hints & HINT_LAMBDA_FORM) ||
           method->file->super_name == NAME("jdk/internal/reflect/MethodAccessorImpl") ||
           (method->file->name == NAME("java/lang/reflect/Method") && method->info->name == NAME("invoke"));
}

IrRef intrinsic_caller_class(Builder *builder, UNUSED Call *call, UNUSED const Callee *callee)
{
    const Scope *caller = builder->scope->caller;
    while (caller && only_forwards_calls(caller->description))
        caller = caller->caller;
    if (!caller || !(builder->scope->description->info->hints & HINT_CALLER_SENSITIVE))
        return DECLINED;
    return build_mirror(builder, build_symbol(builder, ask_symbol(builder, ASK_HOLDER, caller->method, 0)));
}

// Only says yes, where that needs neither the receiver's class nor anything that a program can change later.
IrRef intrinsic_verify_access(Builder *builder, Call *call, UNUSED const Callee *callee)
{
    enum { CALLER = 1, HOLDER, RECEIVER, MODIFIERS };
    SymbolId caller = constant_class(builder, call->arguments[CALLER]),
             holder = constant_class(builder, call->arguments[HOLDER]);
    if (caller == SYMBOL_NONE || holder == SYMBOL_NONE || !is_constant(builder, call->arguments[MODIFIERS]))
        return DECLINED;
    int64_t modifiers = node_of(builder, call->arguments[MODIFIERS])->immediate;
    Closeness needed = modifiers & ACC_PUBLIC    ? CLOSENESS_EXPORTED
                       : modifiers & ACC_PRIVATE ? CLOSENESS_NEST
                                                 : CLOSENESS_PACKAGE;
    return oracle_ask(builder->oracle, ASK_CLOSENESS, caller, holder).number >= needed ? build_int(builder, 1)
                                                                                       : DECLINED;
}

IrRef intrinsic_class_modifiers(Builder *builder, Call *call, const Callee *callee)
{
    SymbolId class = constant_class(builder, call->arguments[0]);
    Answer known = class == SYMBOL_NONE ? (Answer){0} : oracle_ask(builder->oracle, ASK_MODIFIERS, class, 0);
    if (known.is_known)
        return build_int(builder, (int32_t)known.number);
    IrRef cached = build_vm_load(builder, call->arguments[0], OFFSET_MIRROR_MODIFIERS, TYPE_INT);
    if (!call_really_unless(builder, call, callee, test_against_zero(builder, IF_NE, cached)))
        return IR_NONE;
    return build_narrow(builder, cached, TYPE_CHAR);
}
