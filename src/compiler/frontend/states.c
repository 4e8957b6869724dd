// Frame states: what the interpreter needs to take over. Slots hold only live values, so a state is
// a copy of those that are not empty.
//
// Most states belong to checks that can only fail by throwing. Unless something in the unit would
// catch that or has a lock to release, all its frames are about to be popped, so such a state holds no
// more than it takes to make the instruction throw the right exception. It then keeps no value alive.
#include "compiler/frontend/builder.h"

static uint32_t add_position(Builder *builder, Scope *scope, uint32_t bci)
{
    uint32_t caller = scope->caller ? scope_position(builder, scope->caller) : POSITION_NONE;
    if (builder->compilation->wants_remarks) {
        builder->graph->frequencies.count =
            MIN(builder->graph->frequencies.count, builder->graph->positions.count);
        VECTOR_PUSH(builder->arena, builder->graph->frequencies, current_frequency(builder));
    }
    VECTOR_PUSH(builder->arena, builder->graph->positions, (Position){scope->method, bci, caller});
    return builder->graph->positions.count - 1;
}

uint32_t scope_position(Builder *builder, Scope *scope)
{
    if (!scope->made.position)
        scope->made.position = 1 + add_position(builder, scope, scope->bci);
    return scope->made.position - 1;
}

uint32_t scope_position_at(Builder *builder, uint32_t bci)
{
    return add_position(builder, builder->scope, bci);
}

// With the slots from `first` up to `top`.
static IrStateId add_state(Builder *builder, const Scope *scope, IrState state, const IrRef *first,
                           const IrRef *top)
{
    IrGraph *graph = builder->graph;
    VECTOR_RESERVE(builder->arena, graph->state_values, (uint32_t)(top - first));
    IrStateValue *values = graph->state_values.items + graph->state_values.count;
    uint32_t count = 0;
    for (uint32_t slot = (uint32_t)(first - scope->slots), end = (uint32_t)(top - scope->slots); slot < end;
         slot++) {
        values[count] = (IrStateValue){slot, scope->slots[slot]};
        count += scope->slots[slot] != IR_NONE;
    }
    state.values = graph->state_values.count;
    state.value_count = count;
    state.stack_depth = (uint16_t)(top - scope->stack);
    graph->state_values.count += count;
    VECTOR_PUSH(builder->arena, graph->states, state);
    return graph->states.count - 1;
}

static IrStateId add_full_state(Builder *builder, Scope *scope, uint32_t position, const IrRef *top)
{
    IrState state = {
        .position = position,
        .outer = scope->caller ? state_during_call(builder, scope->caller) : IR_NONE,
        .needs_unwinding = scope_unwinds(scope),
    };
    return add_state(builder, scope, state, scope->slots, top);
}

IrStateId state_before(Builder *builder)
{
    Scope *scope = builder->scope;
    if (!scope->made.before)
        scope->made.before =
            add_full_state(builder, scope, scope_position(builder, scope), scope->top_before);
    return scope->made.before;
}

IrStateId state_after(Builder *builder)
{
    Scope *scope = builder->scope;
    uint32_t next = scope->bci + bytecode_length(scope->code, scope->bci);
    return add_full_state(builder, scope, add_position(builder, scope, next), scope->top);
}

IrStateId state_at(Builder *builder, uint32_t bci, IrRef *slots, uint32_t count)
{
    Scope frame = *builder->scope;
    frame.stack = slots + (frame.stack - frame.slots);
    frame.slots = slots;
    return add_full_state(builder, &frame, scope_position_at(builder, bci), slots + count);
}

IrStateId state_during_call(Builder *builder, Scope *scope)
{
    if (!scope->made.during)
        scope->made.during = add_full_state(builder, scope, scope_position(builder, scope), scope->top);
    return scope->made.during;
}

IrStateId state_for_failure(Builder *builder, uint32_t needed_slots)
{
    Scope *scope = builder->scope;
    if (scope_unwinds(scope))
        return state_before(builder);
    const IrRef *top = scope->top_before;
    IrState state = {.position = scope_position(builder, scope)};
    return add_state(builder, scope, state, top - needed_slots, top);
}

IrStateId state_for_throw(Builder *builder, bool unwinds)
{
    Scope *scope = builder->scope;
    uint32_t position = scope_position(builder, scope);
    return unwinds ? add_full_state(builder, scope, position, scope->stack)
                   : add_state(builder, scope, (IrState){.position = position}, scope->stack, scope->stack);
}
