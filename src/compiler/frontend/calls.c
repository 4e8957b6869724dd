// Invoke instructions: finding what they call, and going on after them.
#include "compiler/frontend/builder.h"
#include "compiler/frontend/intrinsics.h"

Callee *callee_of(Builder *builder, SymbolId method)
{
    Callee *callee = map_get(&builder->callees, (uintptr_t)method + 1);
    if (!callee) {
        const MethodDescription *description = oracle_method(builder->oracle, method);
        callee = arena_take(builder->lasting, sizeof *callee);
        *callee = (Callee){description, intrinsic_find(description), NULL, method, 0, false};
        map_put(&builder->callees, (uintptr_t)method + 1, callee);
    }
    return callee;
}

// ---- Ways to complete a call ----

void call_return(Builder *builder, Call *call, IrRef value)
{
    join_add(&call->results, edge_leave(builder), arena_copy(builder->arena, &value, sizeof value), 1);
}

void call_out_of_line(Builder *builder, Call *call, IrRef target)
{
    IrNode node = {.op = IR_CALL,
                   .kind = kind_of_type(call->result),
                   .state = state_during_call(builder, builder->scope)};
    call->arguments[-1] = target;
    IrRef value = build_node(builder, node, call->arguments - 1, call->count + 1);
    with_type(builder, value, type_of_member(builder, call->result));
    memory_clobber(builder);
    builder->has_calls = true;
    build_landing_pad(builder);
    call_return(builder, call, call->result == TYPE_VOID ? IR_NONE : value);
}

// An intrinsic deoptimizes where the method throws.
static bool leaves_to_callee(const Builder *builder, const Callee *callee)
{
    return throws_often(builder) && callee->description->info->name != NAME("<init>");
}

void call_directly(Builder *builder, Call *call, SymbolId method)
{
    Callee *callee = callee_of(builder, method);
    if (callee->description->body >= BODY_INVOKE_BASIC)
        call_handle_primitive(builder, call, callee);
    else if (!(callee->intrinsic && !leaves_to_callee(builder, callee) &&
               call_intrinsic(builder, call, callee)) &&
             !call_inline(builder, call, callee))
        call_out_of_line(builder, call, build_symbol(builder, method));
}

IrRef build_leaf_call(Builder *builder, Routine routine, LeafWrites writes, Kind result,
                      const IrRef *operands, uint32_t count)
{
    IrNode node = {.op = IR_CALL_LEAF, .kind = result, .detail = writes, .immediate = routine};
    IrRef value = build_node(builder, node, operands, count);
    if (writes == WRITES_ANYTHING)
        memory_clobber(builder);
    else if (writes == WRITES_ELEMENTS)
        memory_clobber_elements(builder);
    return value;
}

// ---- The instruction ----

// Lets each path that returns a constant take the branch that follows the call by itself, so that the
// branch folds. A return that follows passes the paths on to the next caller.
static void thread_results(Builder *builder, Call *call)
{
    Scope *scope = builder->scope;
    uint32_t next = scope->bci + bytecode_length(scope->code, scope->bci);
    if (next == scope->block->end)
        return;
    Opcode opcode = scope->code[next];
    bool is_branch = opcode == BC_IFEQ || opcode == BC_IFNE || opcode == BC_IFNULL || opcode == BC_IFNONNULL;
    IrRef *top = scope->top;
    Edge *edge = call->results.first;
    call->results.edge_count = 0;
    for (Edge *following; edge; edge = following) {
        following = edge->next;
        if (is_branch ? !is_constant(builder, edge->values[0])
                      : !scope_returns_freely(builder, next, edge->values[0])) {
            join_add(&call->results, edge, edge->values, 1);
            continue;
        }
        edge_resume(builder, edge);
        push_value(builder, edge->values[0]);
        build_instructions(builder, next);
        scope->top = top;
    }
}

void call_finish(Builder *builder, Call *call)
{
    const Scope *scope = builder->scope;
    uint32_t next = scope->bci + bytecode_length(scope->code, scope->bci);
    if (call->results.edge_count > 1 && call->result != TYPE_VOID)
        thread_results(builder, call);
    join_resume_call(builder, call, next);
}

static Call pop_arguments(Builder *builder, const MethodDescription *method, IrRef appendix)
{
    uint32_t count = method->signature->parameter_count + !(method->info->access & ACC_STATIC);
    IrRef *arguments = (IrRef *)arena_take(builder->arena, (1 + count) * sizeof(IrRef)) + 1;
    Call call = {arguments, count, method->signature->result, {0}};
    if (appendix)
        arguments[--count] = appendix;
    while (count)
        arguments[--count] = pop_value(builder);
    return call;
}

void build_invoke(Builder *builder)
{
    Scope *scope = builder->scope;
    Answer callee = oracle_ask(builder->oracle, ASK_CALLEE, scope->method, scope->bci);
    if (!callee.is_known) {
        build_trap(builder, TRAP_UNRESOLVED);
        return;
    }
    const MethodDescription *method = oracle_method(builder->oracle, callee.symbol);
    IrRef appendix = IR_NONE;
    if (callee.number & CALLEE_HAS_APPENDIX)
        appendix = build_object(builder, ask_symbol(builder, ASK_APPENDIX, scope->method, scope->bci));
    Call call = pop_arguments(builder, method, appendix);

    if (!(method->info->access & ACC_STATIC))
        build_null_check(builder, call.arguments[0], 0);
    else if (scope->code[scope->bci] == BC_INVOKESTATIC && method->body < BODY_INVOKE_BASIC)
        build_initialize(builder, ask_symbol(builder, ASK_HOLDER, callee.symbol, 0));
    if (callee.number & CALLEE_CHECKS_RECEIVER)
        build_cast(builder, call.arguments[0],
                   ask_symbol(builder, ASK_RECEIVER_CLASS, scope->method, scope->bci),
                   operand_slots(builder));

    if (callee.number & CALLEE_INTERFACE)
        call_dispatched(builder, &call, callee.symbol,
                        ask_symbol(builder, ASK_SELECTOR, scope->method, scope->bci), true);
    else if (callee.number & CALLEE_VIRTUAL)
        call_dispatched(builder, &call, callee.symbol, SYMBOL_NONE, true);
    else
        call_directly(builder, &call, callee.symbol);
    call_finish(builder, &call);
}
