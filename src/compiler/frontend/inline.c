// Which calls to inline. Methods that are no larger than a call, and those that the JDK marks, always come.
//
// Quick code takes small callees until a small budget is spent. Full code weighs each callee's size, without
// the code that has never run, against what inlining gains: a call that runs more often may bring in more,
// and so may one that passes a lambda, a new object or a constant, which the callee's code can then fold.
// Calls are decided in the order they are met, so the allowance shrinks as the unit grows and never just runs
// out: a hot call late in a method still wins over a lukewarm one.
#include "base/options.h"
#include "compiler/frontend/virtual.h"

#include <math.h>

// Sizes are bytes of bytecode in the callee, budgets are nodes in the graph, and frequencies are runs of the
// call per run of the unit.
enum { TRIVIAL_SIZE = 8, NODE_LIMIT = 16000, DEPTH_LIMIT = 80 };

typedef struct Decision {
    const char *objection; // Or NULL.
    const char *gain;      // Or NULL.
    uint32_t size, allowance;
} Decision;

static uint32_t recursion_depth(const Scope *scope, SymbolId method)
{
    uint32_t depth = 0;
    for (; scope; scope = scope->caller)
        depth += scope->method == method;
    return depth;
}

static const Shape *shape_of(Builder *builder, Callee *callee)
{
    if (!callee->shape)
        callee->shape = shape_find(builder->lasting, callee->description->info, 0);
    return callee->shape && !callee->shape->has_subroutines ? callee->shape : NULL;
}

// ---- Quick code ----

enum {
    QUICK_SMALL_SIZE = 35,
    QUICK_WARM_SIZE = 60,
    QUICK_HOT_SIZE = 120,
    QUICK_BUDGET = 1200,
    QUICK_DEPTH = 9
};

#define QUICK_RARE_FREQUENCY 0.05f
#define QUICK_WARM_FREQUENCY 0.6f
#define QUICK_HOT_FREQUENCY 3.0f

static const char *weigh_quickly(const Builder *builder, const Callee *callee, Decision *decision)
{
    float frequency = current_frequency(builder);
    if (recursion_depth(builder->scope, callee->symbol))
        return "recursive";
    if (decision->size <= TRIVIAL_SIZE)
        return NULL;
    if (frequency < QUICK_RARE_FREQUENCY)
        return "the call is rare";
    decision->allowance = frequency >= QUICK_HOT_FREQUENCY    ? QUICK_HOT_SIZE
                          : frequency >= QUICK_WARM_FREQUENCY ? QUICK_WARM_SIZE
                                                              : QUICK_SMALL_SIZE;
    if (decision->size > decision->allowance)
        return "too large for quick code";
    if (builder->scope->chosen_depth >= QUICK_DEPTH)
        return "too deep for quick code";
    return builder->graph->nodes.count > QUICK_BUDGET ? "the budget of quick code is spent" : NULL;
}

// ---- Full code ----

// The allowance of a call that runs once per run of the unit. It grows with the root of the frequency.
#define PLAIN_ALLOWANCE 130.0f
#define LARGEST_ALLOWANCE 350.0f
#define SMALL_ALLOWANCE 24.0f // A large unit still takes these, which cost little more than their calls.
#define BUDGET 1500.0f
#define HIGHEST_FREQUENCY 64.0f // Nested loops would otherwise outweigh any budget.
#define ESCAPE_WEIGHT 16.0f

// Frequencies multiply shares from small samples. Whatever they say, a callee that has had few calls is rare.
#define COLD_FREQUENCY 0.02f

// A callee with a loop of more trips gains little from inlining, unless it is this small or gets objects to
// take apart.
#define LONG_LOOP_TRIPS 10.0f
enum { LOOPING_SIZE = 60 };

// However much of it is left out, a larger method is not even looked at.
enum { LARGEST_SIZE = 2000 };

enum { CALL_SITE_SIZE = 40 };

// What the callee can make of an argument.
typedef struct Gain {
    const char *text;
    float allowance, budget; // Factors.
    uint32_t depth, recursions;
} Gain;

typedef enum { GAIN_NONE, GAIN_CONSTANT, GAIN_KNOWN_OBJECT, GAIN_NEW_OBJECT, GAIN_LAMBDA } GainKind;

static const Gain gains[] = {
    [GAIN_NONE] = {NULL, 1, 1, 16, 1},
    [GAIN_CONSTANT] = {"it is passed a constant", 1.25f, 1, 16, 1},
    [GAIN_KNOWN_OBJECT] = {"it is passed an object of a known class", 1.25f, 1.25f, 24, 1},
    [GAIN_NEW_OBJECT] = {"it is passed an object that is not on the heap", 3, 1.75f, 40, 8},
    [GAIN_LAMBDA] = {"it is passed a lambda", 4, 2.5f, 40, 8},
};

static GainKind gain_of_argument(const Builder *builder, IrRef argument)
{
    const IrNode *node = node_of(builder, argument);
    if (node->kind != KIND_REF || !builder->types.items[argument].type.is_exact)
        return node->op == IR_CONSTANT ? GAIN_CONSTANT : GAIN_NONE;
    if (oracle_class(builder->oracle, infer_class(builder, argument).symbol)->is_hidden)
        return GAIN_LAMBDA;
    return is_virtual(builder, argument) ? GAIN_NEW_OBJECT
           : node->op == IR_OBJECT       ? GAIN_CONSTANT
                                         : GAIN_KNOWN_OBJECT;
}

// What a recursion only hands down gains nothing: the call that ends the inlining would get it all the same.
static const Gain *find_gain(const Builder *builder, const Call *call, const Callee *callee)
{
    const Scope *outer = builder->scope;
    while (outer && outer->method != callee->symbol)
        outer = outer->caller;
    GainKind best = GAIN_NONE;
    for (uint32_t i = 0; i < call->count; i++) {
        if (outer && outer->call && outer->call->arguments[i] == call->arguments[i])
            continue;
        GainKind kind = gain_of_argument(builder, call->arguments[i]);
        best = MAX(best, kind);
    }
    return &gains[best];
}

// An object that escapes at a lukewarm call is allocated there, but is then real wherever that path leads.
static float effective_frequency(const Builder *builder, const Call *call)
{
    float frequency = current_frequency(builder), most = frequency * ESCAPE_WEIGHT;
    for (uint32_t i = 0; i < call->count; i++)
        if (is_virtual(builder, call->arguments[i]))
            frequency =
                MAX(frequency, allocation_of(builder, resolve(builder, call->arguments[i]))->frequency);
    return MIN(frequency, most);
}

// In the code of a dynamic language, each of these unfolds into a tree of method handles.
static uint32_t size_of_call_sites(const Scope *scope, const ShapeBlock *block)
{
    uint32_t size = 0;
    for (uint32_t bci = block->start; bci < block->end; bci += bytecode_length(scope->code, bci))
        size += scope->code[bci] == BC_INVOKEDYNAMIC ? CALL_SITE_SIZE : 0;
    return size;
}

// Finds its live size, and whether it spends its time in a loop.
static void survey(Builder *builder, Callee *callee)
{
    if (callee->live_size || !shape_of(builder, callee))
        return;
    Scope *caller = builder->scope;
    Scope scope = {.method = callee->symbol,
                   .code = callee->description->info->code,
                   .shape = callee->shape,
                   .has_profile = oracle_has_profile(builder->oracle, callee->symbol)};
    builder->scope = &scope;
    for (uint32_t i = 0; i < callee->shape->block_count; i++) {
        ShapeBlock *block = callee->shape->blocks[i];
        if (!scope_may_reach(builder, &scope, block))
            continue;
        callee->live_size += block->end - block->start;
        if (builder->has_guessed_site)
            callee->live_size += size_of_call_sites(&scope, block);
        callee->has_long_loop |= block->assigned && loop_trips(builder, block) > LONG_LOOP_TRIPS;
    }
    builder->scope = caller;
}

static const char *weigh_fully(Builder *builder, const Call *call, Callee *callee, Decision *decision)
{
    const Scope *scope = builder->scope;
    uint32_t recursions = recursion_depth(scope, callee->symbol);
    if (decision->size <= TRIVIAL_SIZE && !recursions)
        return NULL;
    const Gain *gain = find_gain(builder, call, callee);
    if (recursions > gain->recursions)
        return "recursive";
    if (scope->chosen_depth >= gain->depth)
        return "too deep";

    float frequency = oracle_is_warm(builder->oracle, callee->symbol)
                          ? effective_frequency(builder, call)
                          : MIN(current_frequency(builder), COLD_FREQUENCY);
    float unhindered = PLAIN_ALLOWANCE * sqrtf(MIN(frequency, HIGHEST_FREQUENCY));
    float room = MIN(BUDGET * gain->budget / (float)builder->graph->nodes.count, 1);
    decision->gain = gain->text;
    float allowance =
        MAX(MIN(unhindered * room * room * room, LARGEST_ALLOWANCE), MIN(unhindered * room, SMALL_ALLOWANCE));
    decision->allowance = MAX((uint32_t)(allowance * gain->allowance), TRIVIAL_SIZE);
    if (decision->size <= MIN(8 * decision->allowance, LARGEST_SIZE)) {
        survey(builder, callee);
        decision->size = callee->live_size;
    }
    if (callee->has_long_loop && decision->size > LOOPING_SIZE && gain < &gains[GAIN_NEW_OBJECT])
        return "its loop takes far longer than a call";
    if (decision->size <= decision->allowance)
        return NULL;
    if (frequency < current_frequency(builder))
        return "it has hardly ever run";
    return room < 1 && (float)decision->size <= MIN(unhindered, LARGEST_ALLOWANCE) * gain->allowance
               ? "the unit has grown too large"
               : "too large for how often it is called";
}

// ---- Both ----

static const char *find_objection(Builder *builder, const Call *call, Callee *callee, Decision *decision)
{
    const MethodDescription *method = callee->description;
    const MethodInfo *info = method->info;
    if (method->body != BODY_BYTECODE)
        return "no bytecode";
    if (info->hints & HINT_DONT_INLINE)
        return "kept out of line by an annotation";
    const char *pattern = builder->compilation->request->no_inline_pattern;
    if (pattern && pattern_matches(pattern, method->file->name->text, info->name->text))
        return "kept out of line by --no-inline";
    if (!is_enabled(builder->compilation, PASS_INLINE))
        return "inlining is disabled";
    if (builder->scope->depth >= DEPTH_LIMIT || builder->graph->nodes.count > NODE_LIMIT)
        return "the unit is too large";
    if (current_frequency(builder) == 0)
        return "the call never ran";

    const char *objection = NULL;
    if (info->hints & HINT_FORCE_INLINE)
        decision->gain = "the JDK asks for it";
    else if (builder->scope->block->ends_in_throw && info->name == NAME("<init>"))
        objection = "makes an exception";
    else if (is_full_effort(builder->compilation))
        objection = weigh_fully(builder, call, callee, decision);
    else
        objection = weigh_quickly(builder, callee, decision);
    return objection || shape_of(builder, callee) ? objection : "has subroutines";
}

static void remark_decision(Builder *builder, const Callee *callee, Decision decision)
{
    const char *why = decision.objection ? decision.objection : decision.gain;
    const char *name = oracle_symbol_name(builder->oracle, callee->symbol), *comma = why ? ", " : "";
    why = why ? why : "";
    if (decision.allowance)
        REMARK_HERE(builder, PASS_INLINE, !decision.objection, name, "%s%s%u bytes of %u allowed", why, comma,
                    decision.size, decision.allowance);
    else
        REMARK_HERE(builder, PASS_INLINE, !decision.objection, name, "%s%s%u bytes", why, comma,
                    decision.size);
}

// A loop's trips come from all the method's callers, while this one may have folded some of its exits. That
// must not make the code after the call look hotter or colder than the call.
static void restore_frequency(Builder *builder, const Edge *first, float frequency)
{
    float total = 0;
    for (const Edge *edge = first; edge; edge = edge->next)
        total += ir_block(builder->graph, edge->block)->frequency;
    for (const Edge *edge = first; edge && total > 0; edge = edge->next)
        ir_block(builder->graph, edge->block)->frequency *= frequency / total;
}

bool call_inline(Builder *builder, Call *call, Callee *callee)
{
    Decision decision = {.size = callee->description->info->code_length};
    decision.objection = find_objection(builder, call, callee, &decision);
    if (builder->compilation->wants_remarks)
        remark_decision(builder, callee, decision);
    if (decision.objection)
        return false;

    float frequency = current_frequency(builder);
    const Edge *earlier = call->results.edge_count ? call->results.last : NULL;
    Scope scope;
    scope_open(builder, &scope, callee, call);
    scope_take_arguments(builder, call->arguments, call->count);
    scope_build(builder);
    if (callee->shape->has_loops && call->results.edge_count && is_full_effort(builder->compilation))
        restore_frequency(builder, earlier ? earlier->next : call->results.first, frequency);
    return true;
}
