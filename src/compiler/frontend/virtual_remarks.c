// What became of each allocation. That is known only when the graph is finished, so each escape is noted
// on the way, with its cause and its line.
#include "compiler/frontend/virtual.h"

// An object that is allocated in a smaller share of the cases counts as kept off the heap.
#define RARE_ESCAPE_SHARE 0.5f

// Of the line where an object escapes, if that line is inlined.
enum { SHOWN_CALLERS = 2 };

static const char *subject_of(Builder *builder, SymbolId class)
{
    return arena_format(builder->arena, "new %s", oracle_symbol_name(builder->oracle, class));
}

static bool has_lines(const MethodDescription *method, uint32_t bci)
{
    return !(method->info->hints & HINT_HIDDEN) && method_info_line(method->file, method->info, bci) >= 0;
}

// Generated code, such as that which makes a lambda, counts as the line that calls it.
static uint32_t position_in_source(const Builder *builder, uint32_t index)
{
    for (;;) {
        Position position = builder->graph->positions.items[index];
        if (position.caller == POSITION_NONE ||
            has_lines(oracle_method(builder->oracle, position.method), position.bci))
            return index;
        index = position.caller;
    }
}

uint32_t allocation_position(Builder *builder)
{
    return position_in_source(builder, scope_position(builder, builder->scope));
}

void virtual_remark_kept_real(Builder *builder, SymbolId class, const char *reason)
{
    REMARK(builder->compilation, allocation_position(builder), PASS_ESCAPE, false, subject_of(builder, class),
           "%s", reason);
}

// As Class.member, for the instruction that names it.
static const char *member_name(Builder *builder)
{
    const Scope *scope = builder->scope;
    const ConstantPool *pool = &scope->description->file->pool;
    uint32_t index = bytecode_pool_index(scope->code, scope->bci);
    const char *owner = pool_class_name(pool, pool_member(pool, index).owner)->text,
               *slash = strrchr(owner, '/');
    return arena_format(builder->arena, "%s.%s", slash ? slash + 1 : owner,
                        pool_member(pool, index).name->text);
}

static const char *blame_instruction(Builder *builder)
{
    Arena *arena = builder->arena;
    switch (builder->scope->code[builder->scope->bci]) {
    case BC_PUTSTATIC: return arena_format(arena, "stored in static field %s", member_name(builder));
    case BC_PUTFIELD: return arena_format(arena, "stored in field %s", member_name(builder));
    case BC_GETFIELD:
        return arena_format(arena, "merged with an object that is on the heap, and then read for field %s",
                            member_name(builder));
    case BC_INVOKEVIRTUAL ... BC_INVOKEINTERFACE:
        return arena_format(arena, "passed to %s, which is not inlined,", member_name(builder));
    case BC_INVOKEDYNAMIC: return "passed to an invokedynamic call that is not inlined,";
    case BC_AASTORE: return "used in a store to an array on the heap, or by an index that is not a constant,";
    case BC_IALOAD ... BC_SALOAD:
    case BC_IASTORE ... BC_DASTORE:
    case BC_BASTORE ... BC_SASTORE: return "accessed by an index that is not a constant";
    case BC_ARETURN: return "returned";
    case BC_ATHROW: return "thrown";
    case BC_MONITORENTER:
    case BC_MONITOREXIT: return "locked";
    default: return "needed on the heap";
    }
}

const char *virtual_describe_escape(Builder *builder, IrStateId state, const char *cause)
{
    // A lesson from an earlier attempt may have its line already.
    if (cause && strchr(cause, ':'))
        return cause;
    uint32_t index = position_in_source(builder, builder->graph->states.items[state].position);
    const char *text = arena_format(builder->arena, "%s at %s", cause ? cause : blame_instruction(builder),
                                    remark_place(builder->compilation, index));
    const Position *positions = builder->graph->positions.items;
    for (unsigned shown = 0; positions[index].caller != POSITION_NONE && shown < SHOWN_CALLERS; shown++) {
        index = position_in_source(builder, positions[index].caller);
        text =
            arena_format(builder->arena, "%s, called at %s", text, remark_place(builder->compilation, index));
    }
    return text;
}

static void note(Builder *builder, IrRef name, const char *description, uint32_t visit)
{
    Allocation *allocation = allocation_of(builder, name);
    if (allocation->visit == visit)
        return;
    allocation->visit = visit;
    float frequency = current_frequency(builder);
    allocation->escape_frequency += frequency;
    if (!allocation->cause || frequency > allocation->cause_frequency) {
        allocation->cause = description;
        allocation->cause_frequency = frequency;
    }
    for (uint32_t i = 0; i < allocation->merged_count; i++)
        if (is_name(builder, allocation->merged[i]))
            note(builder, allocation->merged[i], description, visit);
}

void virtual_note_escape(Builder *builder, IrRef name, IrRef holder, const char *description)
{
    if (holder && description)
        description = arena_format(
            builder->arena, "held by a %s from %s that escapes: %s",
            subject_of(builder, allocation_of(builder, holder)->class),
            remark_place(builder->compilation, allocation_of(builder, holder)->position), description);
    note(builder, name, description, ++builder->virtuals->visit);
}

void virtual_remark_all(Builder *builder)
{
    VECTOR_EACH (allocation, builder->virtuals->allocations) {
        if (allocation->is_merged)
            continue;
        bool is_rare = allocation->escape_frequency < RARE_ESCAPE_SHARE * allocation->frequency;
        REMARK(builder->compilation, allocation->position, PASS_ESCAPE, is_rare,
               subject_of(builder, allocation->class), "%s%s",
               !allocation->cause ? "never allocated"
               : is_rare          ? "allocated only where it is "
                                  : "",
               allocation->cause ? allocation->cause : "");
    }
}
