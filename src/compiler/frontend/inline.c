// Which calls to inline. A call that runs more often may bring in more bytecode, until the unit's
// budget is spent. Methods that are no larger than a call, and those that the JDK marks, always come.
#include "base/options.h"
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

// Whether the caller knows more of an object that it passes than the callee could by itself.
static bool passes_known_object(const Builder *builder, const Call *call)
{
    for (uint32_t i = 0; i < call->count; i++) {
        const IrNode *argument = node_of(builder, call->arguments[i]);
        if (argument->kind == KIND_REF && builder->types.items[call->arguments[i]].type.is_exact)
            return true;
    }
    return false;
}

static uint32_t recursion_depth(const Scope *scope, SymbolId method)
{
    uint32_t depth = 0;
    for (; scope; scope = scope->caller)
        depth += scope->method == method;
    return depth;
}

static const char *objection_by_benefit(const Builder *builder, const Call *call, const Callee *callee)
{
    const char *objection = objection_by_cost(builder, callee);
    float frequency = current_frequency(builder);
    if (!objection || frequency < RARE_FREQUENCY || builder->scope->block->ends_in_throw)
        return objection;
    bool unlocks = passes_known_object(builder, call);
    if (recursion_depth(builder->scope, callee->symbol) > (unlocks ? 6 : 0))
        return "recursive";
    if (callee->description->info->code_length > (unlocks || frequency >= WARM_FREQUENCY ? 325 : WARM_SIZE))
        return "too large";
    if (builder->scope->chosen_depth >= (unlocks ? 40 : 15))
        return "too deep";
    return builder->graph->nodes.count > (unlocks ? 8000 : 2500) ? "the unit's budget is spent" : NULL;
}

// NULL if there is none.
static const char *find_objection(Builder *builder, const Call *call, Callee *callee)
{
    const MethodDescription *method = callee->description;
    if (method->body != BODY_BYTECODE)
        return "no bytecode";
    if (method->info->hints & HINT_DONT_INLINE)
        return "kept out of line by an annotation";
    const char *pattern = builder->compilation->request->no_inline_pattern;
    if (pattern && pattern_matches(pattern, method->file->name->text, method->info->name->text))
        return "kept out of line by --no-inline";
    if (!is_enabled(builder->compilation, PASS_INLINE))
        return "inlining is disabled";
    if (builder->scope->depth >= DEPTH_LIMIT || builder->graph->nodes.count > NODE_LIMIT)
        return "the unit is too large";
    const char *objection = is_full_effort(builder->compilation) ? objection_by_benefit(builder, call, callee)
                                                                 : objection_by_cost(builder, callee);
    if (objection)
        return objection;

    if (!callee->shape)
        callee->shape = shape_find(builder->arena, method->info, 0);
    return !callee->shape || callee->shape->has_subroutines ? "has subroutines" : NULL;
}

bool call_inline(Builder *builder, Call *call, Callee *callee)
{
    const char *objection = find_objection(builder, call, callee);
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
