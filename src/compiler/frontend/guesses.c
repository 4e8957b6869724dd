// A class from the profile or the hierarchy is only a choice. What makes code for it correct is a test of the
// object, or an assumption that loading another class revokes.
#include "compiler/frontend/guesses.h"

// Fewer objects than this say too little about those to come.
enum { LEAST_SAMPLE = 8 };

bool may_speculate(const Builder *builder, TrapReason reason)
{
    const Scope *scope = builder->scope;
    return is_full_effort(builder->compilation) && builder->compilation->request->prune_unreached &&
           !oracle_has_failed(builder->oracle, scope->method, scope->bci, reason);
}

// A shared method's profile is of all its callers, and this one may rule some classes out.
static bool may_be_exactly(const Builder *builder, IrRef object, SymbolId class)
{
    SymbolId known = infer_class(builder, object).symbol;
    return known == SYMBOL_NONE || known == class || ask_whether(builder, ASK_IS_SUBTYPE, class, known);
}

static uint32_t commonest_row(const ReceiverCounts *counts)
{
    uint32_t best = 0;
    for (uint32_t row = 1; row < RECEIVER_ROWS; row++)
        best = counts->rows[row] > counts->rows[best] ? row : best;
    return best;
}

Guesses guess_classes(const Builder *builder, IrRef object, uint32_t limit, float least_share)
{
    const Scope *scope = builder->scope;
    ReceiverCounts counts = oracle_receiver_counts(builder->oracle, scope->method, scope->bci);
    Guesses guesses = {.total = counts.total};
    uint32_t covered = 0;
    while (guesses.row_count < limit) {
        uint32_t row = commonest_row(&counts), count = counts.rows[row];
        if (!count || (float)count < least_share * (float)guesses.total)
            break;
        counts.rows[row] = 0;
        SymbolId class =
            ask_symbol(builder, ASK_PROFILED_CLASS, scope->method, scope->bci * RECEIVER_ROWS + row);
        if (class == SYMBOL_NONE)
            break;
        if (may_be_exactly(builder, object, class)) {
            guesses.rows[guesses.row_count++] = (Guess){class, count};
            covered += count;
        } else {
            guesses.total -= count;
        }
    }
    guesses.is_complete =
        covered == guesses.total && covered >= LEAST_SAMPLE && may_speculate(builder, TRAP_TYPE_GUESS);
    return guesses;
}

Test test_class_is(Builder *builder, IrRef object, SymbolId class)
{
    return (Test){build_class_of(builder, object), build_symbol(builder, class), IF_EQ, false};
}

SymbolId find_sole_class(const Builder *builder, SymbolId type)
{
    while (is_full_effort(builder->compilation) && oracle_has_one_heir(builder->oracle, type)) {
        SymbolId heir = ask_symbol(builder, ASK_FIRST_HEIR, type, 0);
        if (heir == SYMBOL_NONE)
            break;
        type = heir;
    }
    return type;
}

bool assume_sole_class(const Builder *builder, SymbolId type, SymbolId class)
{
    while (type != class) {
        SymbolId heir = ask_symbol(builder, ASK_FIRST_HEIR, type, 0);
        if (!ask_whether(builder, ASK_IS_SOLE_HEIR, type, heir))
            return false;
        type = heir;
    }
    return true;
}

bool assume_leaf(const Builder *builder, SymbolId class)
{
    const ClassDescription *description = oracle_class(builder->oracle, class);
    if (description->is_leaf)
        return true;
    if (!is_full_effort(builder->compilation) || !is_enabled(builder->compilation, PASS_TYPECHECK) ||
        current_frequency(builder) == 0)
        return false;
    if (description->element_type == TYPE_REF)
        return assume_leaf(builder, ask_symbol(builder, ASK_ELEMENT_CLASS, class, 0));
    return description->instance_size && ask_whether(builder, ASK_HAS_NO_HEIR, class, 0);
}
