// Building a method block by block, whether it is the root or inlined, and the ways into the root.
#include "code/abi.h"
#include "compiler/frontend/frontend.h"
#include "compiler/frontend/virtual.h"

// Without calls, a method with fewer nodes is too brief and its frame too small to need a poll at its entry.
// Quick code needs one sooner, as only there can a sample find that it is hot.
enum { UNPOLLED_NODE_LIMIT = 200, UNPOLLED_QUICK_NODE_LIMIT = 30 };

// Of the graphs that are thrown away before one is built without guesses.
enum { ATTEMPT_LIMIT = 12, SPENT_NODE_LIMIT = 16000 };

static uint32_t local_count(const Scope *scope)
{
    return scope->description->info->max_locals;
}

void scope_open(Builder *builder, Scope *scope, const Callee *callee, Call *call)
{
    const MethodInfo *info = callee->description->info;
    Scope *caller = builder->scope;
    bool is_synchronized = info->access & ACC_SYNCHRONIZED;

    // A push clears the slot above its value, and swap goes one slot higher too.
    IrRef *slots = ARENA_ARRAY(builder->arena, IrRef, info->max_locals + 1 + info->max_stack + 1);
    *scope = (Scope){
        .caller = caller,
        .call = call,
        .method = callee->symbol,
        .description = callee->description,
        .code = info->code,
        .shape = callee->shape,
        .blocks = ARENA_ARRAY(builder->arena, BlockState, callee->shape->block_count),
        .key = key_mix(caller ? key_mix(caller->key, caller->bci) : 0, callee->symbol),
        .depth = caller ? caller->depth + 1 : 0,
        .chosen_depth = caller ? caller->chosen_depth + !(info->hints & HINT_FORCE_INLINE) : 0,
        .is_synchronized = is_synchronized,
        .outer_unwinds = is_synchronized || (caller && scope_unwinds(caller)),
        .has_profile = oracle_has_profile(builder->oracle, callee->symbol),
        .slots = slots,
        .stack = slots + info->max_locals + 1,
        .top = slots + info->max_locals + 1,
        .block = callee->shape->blocks[0],
    };
    scope_start_instruction(scope, scope->block->start);
    builder->scope = scope;
    builder->compilation->bytecode_size += info->code_length;
}

// Also takes the lock of a synchronized method.
void scope_take_arguments(Builder *builder, const IrRef *arguments, uint32_t count)
{
    Scope *scope = builder->scope;
    for (uint32_t i = 0, local = 0; i < count; i++) {
        scope->slots[local] = set_has(scope->block->live, local) ? arguments[i] : IR_NONE;
        local += 1 + kind_is_wide(node_of(builder, arguments[i])->kind);
    }
    if (!scope->is_synchronized)
        return;
    IrRef *locked = &scope->slots[local_count(scope)];
    if (scope->description->info->access & ACC_STATIC)
        *locked =
            build_mirror(builder, build_symbol(builder, ask_symbol(builder, ASK_HOLDER, scope->method, 0)));
    else
        *locked = arguments[0];
    if (is_name(builder, *locked) && !virtual_can_lock(builder, *locked)) {
        // The callee has no state in which it does not hold the lock.
        builder->scope = scope->caller;
        build_real_at(builder, *locked, state_before(builder), "locked");
        builder->scope = scope;
    }
    build_lock(builder, *locked, state_before(builder));
}

// The profile knows for sure of the first instruction that does more than move values.
static bool was_reached(const Builder *builder, const Scope *scope, const ShapeBlock *block)
{
    for (uint32_t bci = block->start; bci < block->end; bci += bytecode_length(scope->code, bci)) {
        if (!oracle_was_reached(builder->oracle, scope->method, bci))
            return false;
        if (bytecode_info[scope->code[bci]].properties & BC_THROWS)
            break;
    }
    return true;
}

bool scope_may_reach(const Builder *builder, const Scope *scope, ShapeBlock *block)
{
    if (block->reach == REACH_UNASKED)
        block->reach =
            !scope->has_profile || was_reached(builder, scope, block) ? REACH_SOMETIMES : REACH_NEVER;
    return block->reach == REACH_SOMETIMES;
}

void scope_send(Scope *scope, Edge *edge, const ShapeBlock *target, const IrRef *values, uint32_t count)
{
    BlockState *state = &scope->blocks[target->order];
    ASSERT(!state->is_built || state->header);
    join_add(&state->join, edge, values, count);
    if (!state->is_built)
        scope->next_block = MIN(scope->next_block, target->order);
}

static IrRef build_poll(Builder *builder)
{
    return build_node(builder, (IrNode){.op = IR_POLL, .state = state_before(builder)}, NO_OPERANDS);
}

static bool is_abandoned(const Builder *builder)
{
    return builder->virtuals && builder->virtuals->is_abandoned;
}

// The slots hold the values at the start of the block.
static void build_block(Builder *builder, ShapeBlock *block)
{
    Scope *scope = builder->scope;
    BlockState *state = &scope->blocks[block->order];
    bool is_header = block->assigned || scope->shape->is_irreducible;
    if (is_header && builder->virtuals) {
        if (virtual_peel_loop(builder))
            return;
        scope_start_instruction(scope, block->start);
        virtual_enter_loop(builder);
    }
    if (block->order == 0)
        scope->entry = builder->block;
    state->is_built = true;
    if (is_header)
        loop_open(builder, state);
    if (block->assigned) {
        scope_start_instruction(scope, block->start);
        build_poll(builder);
    }
    build_instructions(builder, block->start);
}

static void build_if_reached(Builder *builder, ShapeBlock *block)
{
    if (!builder->scope->blocks[block->order].is_built && !is_abandoned(builder) &&
        join_resume_block(builder, block))
        build_block(builder, block);
}

bool scope_build_trip(Builder *builder, ShapeBlock *header)
{
    Scope *scope = builder->scope;
    ShapeBlock **first = scope->shape->blocks + header->order + 1,
               **end = scope->shape->blocks + header->loop_end;
    build_instructions(builder, header->start);
    for (ShapeBlock **block = first; block < end; block++)
        if (shape_loop_contains(header, *block))
            build_if_reached(builder, *block);
    if (is_abandoned(builder))
        return false;
    for (ShapeBlock **block = first; block < end; block++) {
        if (shape_loop_contains(header, *block)) {
            loop_close(builder, *block);
            scope->blocks[(*block)->order] = (BlockState){0};
        }
    }
    return join_resume_block(builder, header);
}

void scope_build(Builder *builder)
{
    Scope *scope = builder->scope;
    const Shape *shape = scope->shape;
    scope->next_block = shape->block_count;
    build_block(builder, shape->blocks[0]);
    while (scope->next_block < shape->block_count)
        build_if_reached(builder, shape->blocks[scope->next_block++]);
    for (uint32_t i = 0; shape->has_loops && i < shape->block_count && !is_abandoned(builder); i++)
        loop_close(builder, shape->blocks[i]);
    builder->scope = scope->caller;
}

// ---- The root ----

static IrRef build_parameter(Builder *builder, Kind kind)
{
    return build_node(builder, (IrNode){.op = IR_PARAMETER, .kind = kind}, NO_OPERANDS);
}

// The verifier does not ensure that the receiver of an interface's method implements it.
static Type type_of_receiver(const Scope *scope)
{
    Origin origin = scope->description->is_default ? ORIGIN_UNKNOWN : ORIGIN_HOLDER;
    return (Type){.symbol = SYMBOL_ROOT, .origin = origin, .is_non_null = true};
}

// Returns its poll.
static IrRef enter_at_start(Builder *builder)
{
    Scope *scope = builder->scope;
    const MethodDescription *method = scope->description;
    IrRef *arguments = ARENA_ARRAY(builder->arena, IrRef, 1 + method->signature->parameter_count);
    uint32_t count = 0;
    if (!(method->info->access & ACC_STATIC))
        arguments[count++] = with_type(builder, build_parameter(builder, KIND_REF), type_of_receiver(scope));
    for (uint32_t i = 0; i < method->signature->parameter_count; i++) {
        BasicType type = method->signature->parameters[i];
        IrRef parameter = arguments[count++] = build_parameter(builder, kind_of_type(type));
        if (type == TYPE_REF)
            with_type(builder, parameter,
                      (Type){.symbol = SYMBOL_ROOT, .index = i, .origin = ORIGIN_PARAMETER});
    }
    scope_take_arguments(builder, arguments, count);
    return build_poll(builder);
}

static IrRef load_slot_part(Builder *builder, IrRef locals, size_t offset, BasicType type)
{
    IrRef address = build_with_constant(builder, IR_ADD, locals, (int64_t)offset);
    IrNode node = {.op = IR_LOAD_RAW, .kind = kind_of_type(type), .detail = type};
    return build_node(builder, node, OPERANDS(build_object(builder, SYMBOL_NONE), address));
}

static IrRef load_interpreted_local(Builder *builder, IrRef locals, uint32_t local, Kind kind)
{
    size_t offset = local * sizeof(Slot);
    if (kind == KIND_REF)
        return load_slot_part(builder, locals, offset + offsetof(Slot, ref), TYPE_REF);
    if (!kind_is_wide(kind))
        return load_slot_part(builder, locals, offset, kind == KIND_INT ? TYPE_INT : TYPE_FLOAT);
    IrRef low = load_slot_part(builder, locals, offset, TYPE_LONG);
    IrRef high = load_slot_part(builder, locals, offset + sizeof(Slot), TYPE_LONG);
    IrRef bits = build_binary(builder, IR_OR, low, build_with_constant(builder, IR_SHL, high, 32));
    return kind == KIND_LONG
               ? bits
               : build_numbered(builder, (IrNode){.op = IR_REINTERPRET, .kind = kind}, bits, IR_NONE);
}

static void enter_at_loop(Builder *builder)
{
    Scope *scope = builder->scope;
    const Kind *kinds = shape_find_entry_kinds(builder->arena, scope->shape);
    IrRef locals = build_parameter(builder, KIND_LONG);
    for (uint32_t local = 0; local < local_count(scope); local++)
        if (kinds[local] != KIND_VOID)
            scope->slots[local] = load_interpreted_local(builder, locals, local, kinds[local]);
    if (scope->is_synchronized)
        scope->stack[-1] = load_interpreted_local(builder, locals, local_count(scope), KIND_REF);

    bool has_receiver = !(scope->description->info->access & ACC_STATIC) && !scope->shape->writes_first_local;
    if (has_receiver && scope->slots[0])
        with_type(builder, scope->slots[0], type_of_receiver(scope));
    if (!scope->block->assigned)
        build_poll(builder);
}

static void build_root(Builder *builder, const Callee *root)
{
    Scope scope;
    scope_open(builder, &scope, root, NULL);
    IrRef poll = IR_NONE;
    if (builder->compilation->request->entry_bci == BCI_METHOD_ENTRY)
        poll = enter_at_start(builder);
    else
        enter_at_loop(builder);
    scope_build(builder);
    if (poll && !builder->has_calls &&
        builder->graph->nodes.count <
            (is_full_effort(builder->compilation) ? UNPOLLED_NODE_LIMIT : UNPOLLED_QUICK_NODE_LIMIT))
        ir_erase(node_of(builder, poll));
}

// Escape analysis guesses at loop headers, and may have to try again.
void frontend_build_graph(Compilation *compilation)
{
    // A recursive call that is inlined needs the shape from the start, so this one is not shared.
    uint32_t entry_bci = compilation->request->entry_bci;
    Callee root = {.description = oracle_method(compilation->oracle, SYMBOL_ROOT), .symbol = SYMBOL_ROOT};
    root.shape =
        shape_find(compilation->arena, root.description->info, entry_bci == BCI_METHOD_ENTRY ? 0 : entry_bci);
    if (!root.shape) {
        compilation->failure = "its subroutines are too tangled";
        return;
    }

    const Compilation untouched = *compilation;
    Lessons lessons = {.by_key.arena = compilation->arena};
    Map callees = {.arena = compilation->arena};
    Arena scratch = {0}; // Of each attempt after the first, so that those that fail leave nothing.
    for (uint32_t attempts = 1, spent = 0;; attempts++) {
        Builder builder;
        Virtuals virtuals = {.lessons = &lessons, .met_phis.arena = compilation->arena};
        builder_init(&builder, compilation);
        builder.lasting = untouched.arena;
        builder.callees = callees;
        if (is_full_effort(compilation) && is_enabled(compilation, PASS_ESCAPE))
            builder.virtuals = &virtuals;
        build_root(&builder, &root);
        if (!virtuals.has_failed || lessons.is_cautious) {
            if (builder.has_virtuals)
                virtual_remark_all(&builder);
            if (virtuals.has_failed)
                compilation->failure = "its objects do not settle in a loop";
            arena_adopt(untouched.arena, &scratch);
            compilation->arena = compilation->graph.arena = untouched.arena;
            return;
        }
        spent += compilation->graph.nodes.count;
        lessons.is_cautious = attempts == ATTEMPT_LIMIT || spent > SPENT_NODE_LIMIT;
        callees = builder.callees;
        *compilation = untouched;
        arena_reset(&scratch);
        compilation->arena = &scratch;
        ir_init(&compilation->graph, &scratch);
    }
}
