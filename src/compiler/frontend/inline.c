// Which calls to inline. A call that runs more often may bring in more bytecode, until the unit's
// budget is spent. Methods that are no larger than a call, and those that the JDK marks, always come.
#include "compiler/frontend/builder.h"

enum {
    // Bytes of bytecode in the callee.
    TRIVIAL_SIZE = 8,
    SMALL_SIZE = 35,
    WARM_SIZE = 60,
    HOT_SIZE = 120,

    // Nodes in the graph.
    NODE_BUDGET = 1200,
    NODE_LIMIT = 12000,

    CHOSEN_DEPTH_LIMIT = 9,
    DEPTH_LIMIT = 60,
};

// Runs of the call per run of the unit.
#define RARE_FREQUENCY 0.05f
#define WARM_FREQUENCY 0.6f
#define HOT_FREQUENCY 3.0f

static bool is_being_built(const Scope *scope, SymbolId method)
{
    for (; scope; scope = scope->caller)
        if (scope->method == method)
            return true;
    return false;
}

static uint32_t size_allowed(const Builder *builder)
{
    float frequency = current_frequency(builder);
    return frequency >= HOT_FREQUENCY ? HOT_SIZE : frequency >= WARM_FREQUENCY ? WARM_SIZE : SMALL_SIZE;
}

static const char *objection_by_cost(const Builder *builder, const Callee *callee)
{
    const Scope *scope = builder->scope;
    const MethodInfo *info = callee->description->info;
    if (info->hints & HINT_FORCE_INLINE)
        return current_frequency(builder) > 0 ? NULL : "the call never ran";
    if (is_being_built(scope, callee->symbol))
        return "recursive";
    if (scope->block->ends_in_throw && info->name == NAME("<init>"))
        return "makes an exception";
    if (info->code_length <= TRIVIAL_SIZE && current_frequency(builder) > 0)
        return NULL;
    if (current_frequency(builder) < RARE_FREQUENCY)
        return "the call is rare";
    if (info->code_length > size_allowed(builder))
        return "too large";
    if (scope->chosen_depth >= CHOSEN_DEPTH_LIMIT)
        return "too deep";
    return builder->graph->nodes.count > NODE_BUDGET ? "the unit's budget is spent" : NULL;
}

// NULL if there is none.
static const char *find_objection(Builder *builder, Callee *callee)
{
    const MethodDescription *method = callee->description;
    if (method->body != BODY_BYTECODE)
        return "no bytecode";
    if (method->info->hints & HINT_DONT_INLINE)
        return "marked DontInline";
    if (builder->scope->depth >= DEPTH_LIMIT || builder->graph->nodes.count > NODE_LIMIT)
        return "the unit is too large";
    const char *objection = objection_by_cost(builder, callee);
    if (objection)
        return objection;

    if (!callee->shape)
        callee->shape = shape_find(builder->arena, method->info, 0);
    return !callee->shape || callee->shape->has_subroutines ? "has subroutines" : NULL;
}

bool call_inline(Builder *builder, Call *call, Callee *callee)
{
    const char *objection = find_objection(builder, callee);
    REMARK(builder->compilation, scope_position(builder, builder->scope), PASS_INLINE, !objection,
           oracle_symbol_name(builder->oracle, callee->symbol), "%s%s%u bytes", objection ? objection : "",
           objection ? ", " : "", callee->description->info->code_length);
    if (objection)
        return false;

    Scope scope;
    scope_open(builder, &scope, callee, call);
    scope_take_arguments(builder, call->arguments, call->count);
    scope_build(builder);
    return true;
}
