// The lattice of types: a range for an int; a class, exactness and nullness for a reference.
//
// A value's own type holds wherever the value does. What a check or a branch adds is a refinement,
// which holds only where its block dominates. Each includes what was known before it, so the newest
// one that dominates is the best.
//
// A class here is certain. An interface gets in only by a check, never by a declaration.
#include "compiler/frontend/builder.h"

// Those that are older still are forgotten, which at worst repeats a check.
enum { REFINEMENT_SEARCH_LIMIT = 8 };

Type type_of_basic(BasicType type)
{
    switch (type) {
    case TYPE_BOOLEAN: return type_range(0, 1);
    case TYPE_BYTE: return type_range(INT8_MIN, INT8_MAX);
    case TYPE_CHAR: return type_range(0, UINT16_MAX);
    case TYPE_SHORT: return type_range(INT16_MIN, INT16_MAX);
    case TYPE_INT: return type_range(INT32_MIN, INT32_MAX);
    default: return (Type){0};
    }
}

Type type_of_member(const Builder *builder, BasicType type)
{
    const Scope *scope = builder->scope;
    if (type != TYPE_REF)
        return type_of_basic(type);
    return (Type){
        .symbol = scope->method, .index = read_u16(scope->code + scope->bci + 1), .origin = ORIGIN_MEMBER};
}

Type type_meet(Kind kind, Type a, Type b)
{
    if (kind == KIND_INT)
        return type_range(MIN(a.min, b.min), MAX(a.max, b.max));
    Type type = {0};
    if (a.origin == b.origin && a.symbol == b.symbol && a.index == b.index)
        type = (Type){
            .symbol = a.symbol, .index = a.index, .origin = a.origin, .is_exact = a.is_exact && b.is_exact};
    type.is_non_null = a.is_non_null && b.is_non_null;
    return type;
}

Type infer_type(const Builder *builder, IrRef value)
{
    const Refinement *own = &builder->types.items[value];
    uint32_t next = own->next;
    for (int steps = 0; next && steps < REFINEMENT_SEARCH_LIMIT; steps++) {
        if (dominates_here(builder, builder->refined_in.items[next]))
            return builder->refinements.items[next].type;
        next = builder->refinements.items[next].next;
    }
    return own->type;
}

static SymbolId class_from_origin(const Builder *builder, Type type)
{
    switch (type.origin) {
    case ORIGIN_CLASS: return type.symbol;
    case ORIGIN_OBJECT: return ask_symbol(builder, ASK_CLASS_OF, type.symbol, 0);
    case ORIGIN_MEMBER: return ask_symbol(builder, ASK_MEMBER_CLASS, type.symbol, type.index);
    case ORIGIN_PARAMETER: return ask_symbol(builder, ASK_PARAMETER_CLASS, type.symbol, type.index);
    case ORIGIN_HOLDER: return ask_symbol(builder, ASK_HOLDER, type.symbol, 0);
    case ORIGIN_ELEMENT:
        return ask_symbol(builder, ASK_ELEMENT_CLASS, infer_class(builder, type.index).symbol, 0);
    default: return SYMBOL_NONE;
    }
}

InferredClass infer_class(const Builder *builder, IrRef object)
{
    Type type = infer_type(builder, object);
    SymbolId class = class_from_origin(builder, type);
    if (class == SYMBOL_NONE)
        return (InferredClass){SYMBOL_NONE, false};
    return (InferredClass){class, type.is_exact || oracle_class(builder->oracle, class)->is_leaf};
}

BasicType infer_element(const Builder *builder, IrRef object)
{
    SymbolId class = infer_class(builder, object).symbol;
    return class == SYMBOL_NONE ? TYPE_VOID : oracle_class(builder->oracle, class)->element_type;
}

// Two such classes have instances in common only if one extends the other.
static bool is_in_class_tree(const ClassDescription *class)
{
    return !class->is_interface && class->element_type != TYPE_REF;
}

Verdict infer_instance(const Builder *builder, IrRef object, SymbolId class)
{
    const ClassDescription *wanted = oracle_class(builder->oracle, class);
    if (wanted->is_primitive)
        return NEVER;
    if (wanted->depth == 0)
        return ALWAYS;
    InferredClass known = infer_class(builder, object);
    if (known.symbol == SYMBOL_NONE)
        return SOMETIMES;
    const ClassDescription *actual = oracle_class(builder->oracle, known.symbol);
    if (actual->depth == 0 && !known.is_exact)
        return SOMETIMES;
    if (known.symbol == class || ask_whether(builder, ASK_IS_SUBTYPE, known.symbol, class))
        return ALWAYS;
    if (known.is_exact)
        return NEVER;
    bool are_apart = is_in_class_tree(actual) && is_in_class_tree(wanted) &&
                     !ask_whether(builder, ASK_IS_SUBTYPE, class, known.symbol);
    return are_apart ? NEVER : SOMETIMES;
}

void refine_type(Builder *builder, IrRef value, Type type)
{
    if (ir_has(node_of(builder, value), OP_FLOATS))
        return;
    uint32_t *newest = &builder->types.items[value].next;
    if (builder->refined_in.items[*newest] == builder->block) {
        builder->refinements.items[*newest].type = type;
        return;
    }
    VECTOR_PUSH(builder->arena, builder->refinements, (Refinement){type, *newest});
    VECTOR_PUSH(builder->arena, builder->refined_in, builder->block);
    *newest = builder->refinements.count - 1;
}

// An empty range belongs to code that never runs, so it does not matter what is known there.
void refine_range(Builder *builder, IrRef value, int64_t min, int64_t max)
{
    Type known = infer_type(builder, value);
    min = MAX(min, known.min);
    max = MIN(max, known.max);
    if (min <= max && (min > known.min || max < known.max))
        refine_type(builder, value, type_range((int32_t)min, (int32_t)max));
}

void refine_declared(Builder *builder, IrRef object, Type declared)
{
    Type known = infer_type(builder, object);
    declared.is_non_null = known.is_non_null;
    if (known.origin == ORIGIN_UNKNOWN)
        refine_type(builder, object, declared);
}

void refine_non_null(Builder *builder, IrRef object)
{
    Type type = infer_type(builder, object);
    if (!type.is_non_null) {
        type.is_non_null = true;
        refine_type(builder, object, type);
    }
}

void refine_class(Builder *builder, IrRef object, SymbolId class, bool is_exact)
{
    Type known = infer_type(builder, object);
    bool is_interface = oracle_class(builder->oracle, class)->is_interface;
    if (known.is_exact || (is_interface && known.origin == ORIGIN_CLASS))
        return;
    refine_type(
        builder, object,
        (Type){
            .symbol = class, .origin = ORIGIN_CLASS, .is_non_null = known.is_non_null, .is_exact = is_exact});
}
