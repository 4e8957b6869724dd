// Invoke instructions: finding what they call, and going on after them.
//
// A virtual or interface call becomes a direct one if the receiver's class is exact, or if no loaded
// class overrides the method that its known class selects. Failing that, the classes that the profile
// has seen are tested for one by one, and all others go through the class's table.
#include "code/abi.h"
#include "compiler/frontend/builder.h"
#include "compiler/frontend/intrinsics.h"

// The least share of a call's receivers for which a class gets a test of its own.
#define GUARDED_SHARE 0.15f

Callee *callee_of(Builder *builder, SymbolId method)
{
    Callee *callee = map_get(&builder->callees, (uintptr_t)method + 1);
    if (!callee) {
        const MethodDescription *description = oracle_method(builder->oracle, method);
        callee = arena_take(builder->arena, sizeof *callee);
        *callee = (Callee){description, intrinsic_find(description), NULL, method};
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

void call_directly(Builder *builder, Call *call, SymbolId method)
{
    Callee *callee = callee_of(builder, method);
    if (callee->description->body >= BODY_INVOKE_BASIC)
        call_handle_primitive(builder, call, callee);
    else if (!(callee->intrinsic && call_intrinsic(builder, call, callee)) &&
             !call_inline(builder, call, callee))
        call_out_of_line(builder, call, build_symbol(builder, method));
}

IrRef build_leaf_call(Builder *builder, Routine routine, Kind result, const IrRef *operands, uint32_t count)
{
    return build_node(builder, (IrNode){.op = IR_CALL_LEAF, .kind = result, .immediate = routine}, operands,
                      count);
}

// ---- Dispatch ----

// What a virtual or interface call asks for.
typedef struct Message {
    SymbolId method;
    SymbolId selector; // SYMBOL_NONE for a virtual call.
} Message;

static SymbolId select_in(const Builder *builder, SymbolId class, Message message)
{
    if (class == SYMBOL_NONE)
        return SYMBOL_NONE;
    SymbolId method = message.selector == SYMBOL_NONE
                          ? ask_symbol(builder, ASK_SELECT_VIRTUAL, class, message.method)
                          : ask_symbol(builder, ASK_SELECT_INTERFACE, class, message.selector);
    bool is_usable = method != SYMBOL_NONE && oracle_method(builder->oracle, method)->body != BODY_ABSTRACT;
    return is_usable ? method : SYMBOL_NONE;
}

static void remark_dispatch(Builder *builder, bool is_done, SymbolId subject, const char *reason)
{
    REMARK(builder->compilation, scope_position(builder, builder->scope), PASS_DEVIRTUALIZE, is_done,
           oracle_symbol_name(builder->oracle, subject), "%s", reason);
}

// NULL, or why no class can select another method than this one, which some class of the receiver selects.
static const char *why_not_overridden(const Builder *builder, SymbolId method)
{
    const MethodDescription *description = oracle_method(builder->oracle, method);
    if (description->is_default || description->body == BODY_ABSTRACT)
        return NULL;
    if (description->is_final)
        return "the method is final";
    return ask_whether(builder, ASK_NOT_OVERRIDDEN, method, 0) ? "no loaded class overrides it" : NULL;
}

// The one method that the call can run, or SYMBOL_NONE.
static SymbolId devirtualize(Builder *builder, IrRef receiver, Message message)
{
    SymbolId method = message.method;
    bool is_virtual = message.selector == SYMBOL_NONE;
    const char *reason =
        is_virtual && !infer_type(builder, receiver).is_exact ? why_not_overridden(builder, method) : NULL;
    if (!reason) {
        InferredClass class = infer_class(builder, receiver);
        method = select_in(builder, class.symbol, message);
        if (method == SYMBOL_NONE)
            return SYMBOL_NONE;
        reason = class.is_exact ? "the receiver's class is known" : why_not_overridden(builder, method);
    }
    if (!reason)
        return SYMBOL_NONE;
    remark_dispatch(builder, true, method, reason);
    return method;
}

static void call_through_table(Builder *builder, Call *call, Message message)
{
    remark_dispatch(builder, false, message.method, "the receiver may be of other classes");
    IrRef class = build_class_of(builder, call->arguments[0]);
    if (message.selector != SYMBOL_NONE) {
        // The table grows, so an earlier search is not reused.
        IrNode node = {.op = IR_FIND_METHOD,
                       .kind = KIND_INT,
                       .immediate = oracle_selector_hash(builder->oracle, message.selector)};
        call_out_of_line(builder, call,
                         build_node(builder, node, OPERANDS(class, build_symbol(builder, message.selector))));
        return;
    }
    const Callee *callee = callee_of(builder, message.method);
    IrRef target =
        build_metadata(builder, class, vtable_offset((uint32_t)callee->description->vtable_index), TYPE_INT);
    if (callee->intrinsic && callee->description->body == BODY_NATIVE && current_frequency(builder) > 0) {
        // Such as Object.hashCode, which many classes inherit and which is slow to call.
        Fork fork = build_fork(builder, (Test){target, build_symbol(builder, message.method), IF_EQ, false},
                               0.5f, 0.5f);
        if (edge_resume(builder, fork.yes))
            call_directly(builder, call, message.method);
        if (!edge_resume(builder, fork.no))
            return;
    }
    call_out_of_line(builder, call, target);
}

// A shared method's profile is of all its callers, and this one may rule some classes out.
static bool may_be_exactly(const Builder *builder, IrRef object, SymbolId class)
{
    SymbolId known = infer_class(builder, object).symbol;
    return known == SYMBOL_NONE || known == class || ask_whether(builder, ASK_IS_SUBTYPE, class, known);
}

// Returns whether other receivers remain.
static bool call_profiled_receivers(Builder *builder, Call *call, Message message)
{
    const Scope *scope = builder->scope;
    ReceiverCounts counts = oracle_receiver_counts(builder->oracle, scope->method, scope->bci);
    uint32_t remaining = counts.total, first = counts.rows[1] > counts.rows[0];
    for (uint32_t i = 0; i < RECEIVER_ROWS; i++) {
        uint32_t row = first ^ i, count = counts.rows[row];
        if (!count || (float)count < GUARDED_SHARE * (float)remaining)
            break;
        SymbolId class =
            ask_symbol(builder, ASK_PROFILED_CLASS, scope->method, scope->bci * RECEIVER_ROWS + row);
        SymbolId method = select_in(builder, class, message);
        if (method == SYMBOL_NONE || !may_be_exactly(builder, call->arguments[0], class))
            continue;

        float share = (float)count / (float)remaining;
        remaining -= count;
        Test test = {build_class_of(builder, call->arguments[0]), build_symbol(builder, class), IF_EQ, false};
        Fork fork = build_fork(builder, test, share, remaining ? 1 - share : 0);
        if (edge_resume(builder, fork.yes)) {
            remark_dispatch(builder, true, method, "behind a test for a class that the profile has seen");
            call_directly(builder, call, method);
        }
        if (!edge_resume(builder, fork.no))
            return false;
    }
    return true;
}

void call_dispatched(Builder *builder, Call *call, SymbolId method, SymbolId selector, bool is_profiled)
{
    Message message = {method, selector};
    if (!is_enabled(builder->compilation, PASS_DEVIRTUALIZE)) {
        call_through_table(builder, call, message);
        return;
    }
    SymbolId target = devirtualize(builder, call->arguments[0], message);
    if (target != SYMBOL_NONE)
        call_directly(builder, call, target);
    else if (!is_profiled || current_frequency(builder) == 0 ||
             call_profiled_receivers(builder, call, message))
        call_through_table(builder, call, message);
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
    if (!is_branch && !scope_returns_freely(scope, next))
        return;

    IrRef *top = scope->top;
    Edge *edge = call->results.first;
    call->results.edge_count = 0;
    for (Edge *following; edge; edge = following) {
        following = edge->next;
        if (is_branch && !is_constant(builder, edge->values[0])) {
            join_add(&call->results, edge, edge->values, 1);
            continue;
        }
        edge_resume(builder, edge);
        push_value(builder, edge->values[0]);
        build_instructions(builder, next);
        scope->top = top;
    }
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

    if (call.results.edge_count > 1 && call.result != TYPE_VOID)
        thread_results(builder, &call);
    IrRef value;
    if (join_resume(builder, &call.results, &value, NULL, 0) && call.result != TYPE_VOID)
        push_value(builder, value);
}
