// Exceptions that are caught inside the unit: from calls, by a landing pad, and from athrow, by a jump.
//
// Only handlers that the profile has reached are compiled. For any other handler, and to leave a
// synchronized method, the exception is thrown with a state that needs unwinding: the runtime then
// hands the frames to the interpreter, which searches their handlers again from the start.
#include "compiler/frontend/builder.h"

static uint32_t handler_count(const ShapeBlock *block)
{
    return block->successor_count - block->normal_count;
}

static ShapeBlock *handler_at(const ShapeBlock *block, uint32_t index)
{
    return block->successors[block->normal_count + index];
}

static bool may_catch_here(const Builder *builder)
{
    for (const Scope *scope = builder->scope; scope && scope_unwinds(scope); scope = scope->caller) {
        for (uint32_t i = 0; i < handler_count(scope->block); i++) {
            if (scope_may_reach(builder, scope, handler_at(scope->block, i)))
                return true;
            if (!scope->block->catch_types[i])
                return false;
        }
        if (scope->is_synchronized)
            return false;
    }
    return false;
}

static void throw_out(Builder *builder, IrRef exception, bool unwinds)
{
    build_exit(builder, (IrNode){.op = IR_THROW, .state = state_for_throw(builder, unwinds)},
               OPERANDS(exception));
}

static void throw_to(Builder *builder, IrRef exception, Scope *scope, ShapeBlock *handler)
{
    if (!scope_may_reach(builder, scope, handler)) {
        throw_out(builder, exception, true);
        return;
    }
    uint32_t count = (uint32_t)(scope->stack - scope->slots);
    IrRef *values = arena_copy(builder->arena, scope->slots, (count + 1) * sizeof(IrRef));
    values[count] = exception;
    scope_send(scope, edge_leave(builder), handler, values, count + 1);
}

// Returns whether the exception may get past the scope's handlers.
static bool try_handlers(Builder *builder, IrRef exception, Scope *scope)
{
    for (uint32_t i = 0; i < handler_count(scope->block); i++) {
        IrRef matches = build_int(builder, 1);
        if (scope->block->catch_types[i]) {
            SymbolId class = ask_symbol(builder, ASK_POOL_CLASS, scope->method, scope->block->catch_types[i]);
            if (class == SYMBOL_NONE) {
                throw_out(builder, exception, true);
                return false;
            }
            matches = build_is_instance(builder, exception, class);
        }
        Fork fork = build_fork(builder, test_against_zero(builder, IF_NE, matches), 0.5f, 0.5f);
        if (edge_resume(builder, fork.yes))
            throw_to(builder, exception, scope, handler_at(scope->block, i));
        if (!edge_resume(builder, fork.no))
            return false;
    }
    return true;
}

void build_throw(Builder *builder, IrRef exception)
{
    if (!may_catch_here(builder)) {
        throw_out(builder, exception, scope_unwinds(builder->scope));
        return;
    }
    Scope *scope = builder->scope;
    for (; scope; scope = scope->caller) {
        if (!try_handlers(builder, exception, scope))
            return;
        if (scope->is_synchronized)
            break;
    }
    throw_out(builder, exception, scope != NULL);
}

void build_landing_pad(Builder *builder)
{
    if (!may_catch_here(builder))
        return;
    Edge *returned = edge_fork_off(builder, 1);
    Edge *thrown = edge_fork_off(builder, 0);
    build_exit(builder, (IrNode){.op = IR_TRY}, NO_OPERANDS);

    edge_resume(builder, thrown);
    IrRef exception = build_node(builder, (IrNode){.op = IR_CATCH, .kind = KIND_REF}, NO_OPERANDS);
    build_throw(builder, with_type(builder, exception, (Type){.is_non_null = true}));
    edge_resume(builder, returned);
}

// ---- Checks that fail often ----

#define FAILING_SHARE 0.1f

bool throws_often(const Builder *builder)
{
    return oracle_has_failed(builder->oracle, builder->scope->method, builder->scope->bci, TRAP_EXCEPTION);
}

// Only the boot loader defines classes with these names.
static bool catches_failure(const Name *type, FailedCheck failure)
{
    const Name *const thrown[] = {
        [FAILED_NULL] = NAME("java/lang/NullPointerException"),
        [FAILED_DIVISOR] = NAME("java/lang/ArithmeticException"),
        [FAILED_INDEX] = NAME("java/lang/ArrayIndexOutOfBoundsException"),
        [FAILED_CAST] = NAME("java/lang/ClassCastException"),
        [FAILED_STORE] = NAME("java/lang/ArrayStoreException"),
    };
    return type == thrown[failure] ||
           (failure == FAILED_INDEX && type == NAME("java/lang/IndexOutOfBoundsException")) ||
           type == NAME("java/lang/RuntimeException") || type == NAME("java/lang/Exception") ||
           type == NAME("java/lang/Throwable");
}

static bool drops_exception(const Scope *scope, const ShapeBlock *handler)
{
    Opcode opcode = scope->code[handler->start];
    return opcode == BC_POP || ((opcode == BC_ASTORE || (opcode >= BC_ASTORE_0 && opcode <= BC_ASTORE_3)) &&
                                handler->is_last_use[0]);
}

// If the handler of the failure is in the unit and never looks at the exception, goes there without one.
static bool jump_to_handler(Builder *builder, FailedCheck failure)
{
    for (Scope *scope = builder->scope; scope; scope = scope->is_synchronized ? NULL : scope->caller) {
        for (uint32_t i = 0; i < handler_count(scope->block); i++) {
            uint32_t type = scope->block->catch_types[i];
            if (type && ask_symbol(builder, ASK_POOL_CLASS, scope->method, type) == SYMBOL_NONE)
                return false;
            if (type && !catches_failure(pool_class_name(&scope->description->file->pool, type), failure))
                continue;
            ShapeBlock *handler = handler_at(scope->block, i);
            if (!drops_exception(scope, handler) || !scope_may_reach(builder, scope, handler))
                return false;
            throw_to(builder, build_object(builder, SYMBOL_NONE), scope, handler);
            return true;
        }
    }
    return false;
}

static void fail_check(Builder *builder, FailedCheck failure, IrRef first, IrRef second)
{
    if (is_enabled(builder->compilation, PASS_ESCAPE) && jump_to_handler(builder, failure)) {
        REMARK_HERE(builder, PASS_ESCAPE, true, "exception", "its handler never looks at it");
        return;
    }
    REMARK_HERE(builder, PASS_ESCAPE, false, "exception",
                "its handler uses it or is not in this compiled method, so it needs a stack trace");
    IrNode node = {.op = IR_CALL_ROUTINE,
                   .kind = KIND_REF,
                   .state = state_before(builder),
                   .immediate = ROUTINE_NEW_EXCEPTION};
    IrRef exception = build_node(builder, node, OPERANDS(build_int(builder, failure), first, second));
    memory_clobber(builder);
    build_throw(builder, with_type(builder, exception, (Type){.is_non_null = true}));
}

// Even a test that is sure to fail leaves a block to go on in.
static void throw_unless(Builder *builder, Test test, FailedCheck failure, IrRef first, IrRef second)
{
    if (infer_test(builder, &test) == ALWAYS)
        return;
    REMARK_HERE(builder, PASS_BRANCH, true, "check",
                "it has often failed, so it throws without deoptimizing");
    Fork fork = build_undecided_fork(builder, test, 1 - FAILING_SHARE, FAILING_SHARE);
    edge_resume(builder, fork.no);
    fail_check(builder, failure, first, second);
    edge_resume(builder, fork.yes);
}

bool build_throwing_check(Builder *builder, Test test)
{
    Opcode opcode = builder->scope->code[builder->scope->bci];
    IrRef zero = build_int(builder, 0);
    if (node_of(builder, test.left)->kind == KIND_REF)
        throw_unless(builder, test, FAILED_NULL, zero, zero);
    else if (opcode >= BC_IDIV && opcode <= BC_LREM)
        throw_unless(builder, test, FAILED_DIVISOR, zero, zero);
    else if (opcode >= BC_IALOAD && opcode <= BC_SASTORE)
        throw_unless(builder, test, FAILED_INDEX, test.left, test.right);
    else
        return false;
    return true;
}

bool build_throwing_cast(Builder *builder, IrRef object, IrRef class)
{
    Opcode opcode = builder->scope->code[builder->scope->bci];
    if (opcode != BC_CHECKCAST && opcode != BC_AASTORE)
        return false;
    Join passed = {0};
    Fork fork = build_fork(builder, test_against_zero(builder, IF_EQ, object), 0.01f, 0.99f);
    if (fork.yes)
        join_add(&passed, fork.yes, NULL, 0);
    if (edge_resume(builder, fork.no)) {
        IrRef actual = build_class_of(builder, object);
        throw_unless(builder, test_against_zero(builder, IF_NE, build_is_subtype(builder, actual, class)),
                     opcode == BC_CHECKCAST ? FAILED_CAST : FAILED_STORE, actual, class);
        join_add(&passed, edge_leave(builder), NULL, 0);
    }
    join_resume(builder, &passed, NULL);
    return true;
}
