// instanceof, checkcast and the check of a store into an array, made cheaper by the profile and the
// hierarchy.
//
// A test for a class is one or two loads and a compare, which no guess improves on. A test for an interface
// searches a table: it becomes one for the interface's only implementation, or follows a compare with the
// commonest class. A store's check is a cast, which mostly folds, once the array's class is known or guessed.
#include "code/abi.h"
#include "compiler/frontend/guesses.h"

// The least share of the objects for which a class gets a compare of its own.
#define COMPARED_SHARE 0.6f

#define REMARK_CLASS(builder, pass, is_done, class, ...) \
    REMARK_HERE(builder, pass, is_done, oracle_symbol_name((builder)->oracle, class), __VA_ARGS__)

static bool optimizes(const Builder *builder, Optimization pass)
{
    return is_full_effort(builder->compilation) && is_enabled(builder->compilation, pass) &&
           current_frequency(builder) > 0;
}

static bool needs_search(const Builder *builder, SymbolId class)
{
    const ClassDescription *description = oracle_class(builder->oracle, class);
    return description->depth >= DISPLAY_SIZE && !description->is_leaf;
}

// The class, or one with the same instances that is cheaper to test for.
static SymbolId simplify_class(Builder *builder, SymbolId class)
{
    SymbolId sole = needs_search(builder, class) ? find_sole_class(builder, class) : class;
    if (sole == class || !assume_sole_class(builder, class, sole))
        return class;
    REMARK_CLASS(builder, PASS_TYPECHECK, true, class, "tests for its only loaded implementation, %s",
                 oracle_symbol_name(builder->oracle, sole));
    return sole;
}

// Completes the instruction on the current path.
static void finish_test(Builder *builder, Call *outcome, IrRef object, SymbolId class)
{
    bool is_cast = outcome->result == TYPE_REF;
    if (is_cast)
        build_cast(builder, object, class, 1);
    call_return(builder, outcome, is_cast ? object : build_is_instance(builder, object, class));
}

// Returns whether other objects remain.
static bool finish_if(Builder *builder, Call *outcome, Test test, float share, IrRef object, SymbolId class)
{
    Fork fork = build_fork(builder, test, share, 1 - share);
    if (edge_resume(builder, fork.yes))
        finish_test(builder, outcome, object, class);
    return edge_resume(builder, fork.no);
}

static bool test_by_profile(Builder *builder, Opcode opcode, IrRef object, SymbolId class)
{
    Guesses guesses = guess_classes(builder, object, 1, COMPARED_SHARE);
    SymbolId likely = guesses.rows[0].class;
    if (!guesses.row_count ||
        (opcode == BC_CHECKCAST && !ask_whether(builder, ASK_IS_SUBTYPE, likely, class)))
        return false;
    REMARK_CLASS(builder, PASS_TYPECHECK, true, class, "%s %s",
                 guesses.is_complete ? "a guard for the only class in the profile," : "first a compare with",
                 oracle_symbol_name(builder->oracle, likely));

    Call outcome = {.result = opcode == BC_CHECKCAST ? TYPE_REF : TYPE_BOOLEAN};
    Fork fork = build_fork(builder, test_against_zero(builder, IF_NE, object), 0.99f, 0.01f);
    if (edge_resume(builder, fork.no))
        call_return(builder, &outcome, opcode == BC_CHECKCAST ? object : build_int(builder, 0));
    if (edge_resume(builder, fork.yes)) {
        Test test = test_class_is(builder, object, likely);
        if (guesses.is_complete)
            build_speculation(builder, test, TRAP_TYPE_GUESS);
        if (guesses.is_complete ||
            finish_if(builder, &outcome, test, (float)guesses.rows[0].count / (float)guesses.total, object,
                      class))
            finish_test(builder, &outcome, object, class);
    }
    call_finish(builder, &outcome);
    if (opcode == BC_CHECKCAST)
        refine_class(builder, object, guesses.is_complete ? likely : class, guesses.is_complete);
    return true;
}

static void remark_plain_test(Builder *builder, IrRef object, SymbolId class)
{
    if (is_constant(builder, object) || infer_instance(builder, object, class) != SOMETIMES)
        REMARK_CLASS(builder, PASS_TYPECHECK, true, class, "the outcome is known");
    else if (oracle_class(builder->oracle, class)->is_leaf)
        REMARK_CLASS(builder, PASS_TYPECHECK, true, class, "one compare, as the class is final");
    else if (assume_leaf(builder, class))
        REMARK_CLASS(builder, PASS_TYPECHECK, true, class, "one compare, as no loaded class extends it");
    else
        REMARK_CLASS(builder, PASS_TYPECHECK, false, class, "%s",
                     needs_search(builder, class) ? "searches the object's interfaces, as no class prevails"
                                                  : "a load and a compare, as other classes extend it");
}

void build_type_test(Builder *builder, Opcode opcode, IrRef object, SymbolId class)
{
    if (optimizes(builder, PASS_TYPECHECK) && needs_search(builder, class) && !is_constant(builder, object) &&
        infer_instance(builder, object, class) == SOMETIMES) {
        if (opcode != BC_CHECKCAST || !throws_often(builder)) // The exception's message names the class.
            class = simplify_class(builder, class);
        if (needs_search(builder, class) && test_by_profile(builder, opcode, object, class))
            return;
    }
    if (builder->compilation->wants_remarks)
        remark_plain_test(builder, object, class);
    if (opcode == BC_CHECKCAST)
        build_cast(builder, object, class, 1);
    push_value(builder, opcode == BC_CHECKCAST ? object : build_is_instance(builder, object, class));
}

// ---- Stores ----

// Makes the array's class exact if it can, and then says how.
static const char *guess_array_class(Builder *builder, IrRef array)
{
    if (!optimizes(builder, PASS_STORECHECK))
        return NULL;
    SymbolId declared = infer_class(builder, array).symbol;
    if (declared != SYMBOL_NONE && assume_leaf(builder, declared)) {
        refine_class(builder, array, declared, true);
        return "no loaded class extends it";
    }
    Guesses guesses = guess_classes(builder, array, 1, 1);
    if (!guesses.is_complete)
        return NULL;
    build_speculation(builder, test_class_is(builder, array, guesses.rows[0].class), TRAP_TYPE_GUESS);
    return "a guard for the only class of array in the profile";
}

void build_store_check(Builder *builder, IrRef array, IrRef value)
{
    Type type = infer_type(builder, value);
    bool is_on = is_enabled(builder->compilation, PASS_STORECHECK);
    if (is_on && (is_constant(builder, value) || (type.origin == ORIGIN_ELEMENT && type.index == array))) {
        REMARK_HERE(builder, PASS_STORECHECK, true, "the element",
                    "the value is null or comes from the same array");
        return;
    }
    const char *reason = is_on && infer_class(builder, array).is_exact ? "the array's class is known"
                                                                       : guess_array_class(builder, array);
    SymbolId element =
        reason ? ask_symbol(builder, ASK_ELEMENT_CLASS, infer_class(builder, array).symbol, 0) : SYMBOL_NONE;
    if (element != SYMBOL_NONE) {
        REMARK_CLASS(builder, PASS_STORECHECK, true, element, "%s", reason);
        build_cast(builder, value, element, operand_slots(builder));
        return;
    }
    REMARK_HERE(builder, PASS_STORECHECK, false, "the element", "the array may be of several classes");
    if (throws_often(builder)) {
        IrRef class =
            build_metadata(builder, build_class_of(builder, array), offsetof(ClassAbi, element), TYPE_INT);
        build_throwing_cast(builder, value, class);
        return;
    }
    IrNode node = {.op = IR_CHECK_STORE,
                   .reason = TRAP_EXCEPTION,
                   .state = state_for_failure(builder, operand_slots(builder))};
    build_node(builder, node, OPERANDS(array, value));
}
