// Tests: simplifying them, deciding them from what is known, learning from them, and the checks that
// deoptimize when one fails.
//
// What a test teaches goes into the types of its operands, and the test itself into the table of
// values, where a later one finds it.
#include "compiler/frontend/virtual.h"

static bool is_floating(const Builder *builder, IrRef value)
{
    return kind_is_floating(node_of(builder, value)->kind);
}

static Verdict verdict_of(bool holds)
{
    return holds ? ALWAYS : NEVER;
}

static Verdict verdict_negate(Verdict verdict)
{
    return verdict == SOMETIMES ? SOMETIMES : verdict_of(verdict == NEVER);
}

Test test_against_zero(Builder *builder, Condition condition, IrRef value)
{
    return (Test){value, build_constant(builder, node_of(builder, value)->kind, 0), condition, false};
}

Test test_negate(const Builder *builder, Test test)
{
    test.condition = condition_negate(test.condition);
    test.if_unordered = !test.if_unordered && is_floating(builder, test.left);
    return test;
}

static Test test_swap(Test test)
{
    return (Test){test.right, test.left, condition_swap(test.condition), test.if_unordered};
}

// Looks through a value that only holds the outcome of another test.
static bool fuse(const Builder *builder, Test *test)
{
    const IrNode *node = node_of(builder, test->left);
    if ((node->op != IR_TEST && node->op != IR_COMPARE) || !is_constant(builder, test->right))
        return false;
    int64_t constant = node_of(builder, test->right)->immediate;
    Test inner = {operand_of(builder, test->left, 0), operand_of(builder, test->left, 1), test->condition,
                  false};
    if (node->op == IR_COMPARE) {
        if (constant != 0 || test->condition > IF_LE)
            return false;
        inner.if_unordered =
            is_floating(builder, inner.left) && condition_holds(test->condition, node->immediate, 0);
        *test = inner;
        return true;
    }
    bool if_true = condition_holds(test->condition, 1, constant);
    if (if_true == condition_holds(test->condition, 0, constant))
        return false;
    inner.condition = node->detail;
    inner.if_unordered = node->flags & IR_IF_UNORDERED;
    *test = if_true ? inner : test_negate(builder, inner);
    return true;
}

// Two mirrors are the same if their classes are.
static void compare_classes_of_mirrors(Builder *builder, Test *test)
{
    if (node_of(builder, test->left)->op != IR_LOAD_METADATA)
        return;
    IrRef left = find_mirrored_class(builder, test->left), right = find_mirrored_class(builder, test->right);
    if (left && right)
        *test = (Test){left, right, test->condition, false};
}

static bool is_one_less(const Builder *builder, IrRef value, IrRef other)
{
    return node_of(builder, value)->op == IR_ADD && operand_of(builder, value, 0) == other &&
           is_constant(builder, operand_of(builder, value, 1)) &&
           node_of(builder, operand_of(builder, value, 1))->immediate == -1;
}

// A hash table's index, hash & (n - 1), is below any n but 0. A single bit is either 0 or itself.
static void simplify_masked(Builder *builder, Test *test)
{
    IrRef a = operand_of(builder, test->left, 0), b = operand_of(builder, test->left, 1);
    uint64_t bits = (uint64_t)node_of(builder, b)->immediate;
    if (test->condition == IF_BELOW &&
        (is_one_less(builder, a, test->right) || is_one_less(builder, b, test->right)))
        *test = test_against_zero(builder, IF_NE, test->right);
    else if (test->condition <= IF_NE && b == test->right && is_constant(builder, b) && bits &&
             !(bits & (bits - 1)))
        *test = test_against_zero(builder, condition_negate(test->condition), test->left);
}

static void simplify(Builder *builder, Test *test)
{
    do {
        if (ir_has(node_of(builder, test->left), OP_FLOATS) && !is_constant(builder, test->right))
            *test = test_swap(*test);
    } while (fuse(builder, test));
    if (node_of(builder, test->left)->kind == KIND_REF)
        compare_classes_of_mirrors(builder, test);
    else if (node_of(builder, test->left)->op == IR_AND)
        simplify_masked(builder, test);
}

// A test is remembered as a < b, a below b or a == b, with whether that holds.
static Memo *relation_memo(Builder *builder, Test test, bool *is_negated)
{
    Condition even = test.condition & ~1;
    if (even == IF_GT || even == IF_ABOVE)
        test = test_swap(test);
    *is_negated = test.condition & 1;
    return memo_find(builder,
                     (MemoKey){memo_tag(IR_BRANCH, 0, test.condition & ~1), test.left, test.right, 0});
}

static Verdict recall_relation(Builder *builder, Test test)
{
    bool is_negated;
    const Memo *memo = relation_memo(builder, test, &is_negated);
    return memo_holds(builder, memo) ? verdict_of(memo->value != is_negated) : SOMETIMES;
}

static Verdict ranges_less(Type a, Type b)
{
    return a.max < b.min ? ALWAYS : a.min >= b.max ? NEVER : SOMETIMES;
}

static Verdict compare_ranges(Condition condition, Type a, Type b)
{
    if (condition >= IF_BELOW && (a.min < 0 || b.min < 0))
        return SOMETIMES;
    Verdict verdict;
    switch (condition & ~1) {
    case IF_EQ:
        verdict = a.max < b.min || b.max < a.min     ? NEVER
                  : a.min == b.max && a.max == b.min ? ALWAYS
                                                     : SOMETIMES;
        break;
    case IF_LT:
    case IF_BELOW: verdict = ranges_less(a, b); break;
    default: verdict = ranges_less(b, a);
    }
    return condition & 1 ? verdict_negate(verdict) : verdict;
}

static Verdict are_same_objects(const Builder *builder, IrRef left, IrRef right)
{
    if (is_constant(builder, right))
        return infer_type(builder, left).is_non_null ? NEVER : SOMETIMES;
    SymbolId a = symbol_in(builder, left, IR_OBJECT), b = symbol_in(builder, right, IR_OBJECT);
    if (a != SYMBOL_NONE && b != SYMBOL_NONE)
        return verdict_of(ask_whether(builder, ASK_SAME_OBJECT, a, b));
    return SOMETIMES;
}

static Verdict are_same_symbols(const Builder *builder, IrRef left, IrRef right)
{
    SymbolId a = symbol_in(builder, left, IR_SYMBOL);
    if (a == SYMBOL_NONE)
        return SOMETIMES;
    return verdict_of(ask_whether(builder, ASK_SAME_CLASS, a, symbol_in(builder, right, IR_SYMBOL)));
}

Verdict infer_test(Builder *builder, Test *test)
{
    if (builder->has_virtuals && node_of(builder, test->left)->kind == KIND_REF)
        virtual_rewrite_test(builder, test);
    simplify(builder, test);
    const IrNode *left = node_of(builder, test->left), *right = node_of(builder, test->right);
    if (is_floating(builder, test->left))
        return SOMETIMES;
    if (test->left == test->right)
        return verdict_of(condition_holds(test->condition, 0, 0));
    if (left->op == IR_CONSTANT && right->op == IR_CONSTANT)
        return verdict_of(condition_holds(test->condition, left->immediate, right->immediate));

    Verdict verdict = SOMETIMES;
    if (left->kind == KIND_REF || right->op == IR_SYMBOL) {
        verdict =
            (left->kind == KIND_REF ? are_same_objects : are_same_symbols)(builder, test->left, test->right);
        verdict = test->condition == IF_EQ ? verdict : verdict_negate(verdict);
    } else if (left->kind == KIND_INT) {
        Type a = infer_type(builder, test->left), b = infer_type(builder, test->right);
        verdict = compare_ranges(test->condition, a, b);
        if (verdict == SOMETIMES && test->condition == IF_BELOW && a.min >= 0 &&
            recall_relation(builder, (Test){test->left, test->right, IF_LT, false}) == ALWAYS)
            return ALWAYS;
    }
    return verdict == SOMETIMES ? recall_relation(builder, *test) : verdict;
}

static void assume_ranges(Builder *builder, Test test)
{
    if (test.condition == IF_GT || test.condition == IF_GE || test.condition == IF_ABOVE ||
        test.condition == IF_ABOVE_OR_EQUAL)
        test = test_swap(test);
    Type a = infer_type(builder, test.left), b = infer_type(builder, test.right);
    int64_t gap = test.condition == IF_LT || test.condition == IF_BELOW;
    if (test.condition == IF_EQ) {
        refine_range(builder, test.left, b.min, b.max);
    } else if (test.condition == IF_NE) {
        if (b.min == b.max)
            refine_range(builder, test.left, (int64_t)a.min + (a.min == b.min),
                         (int64_t)a.max - (a.max == b.min));
    } else if (test.condition < IF_BELOW) {
        refine_range(builder, test.left, INT32_MIN, b.max - gap);
        refine_range(builder, test.right, a.min + gap, INT32_MAX);
    } else if (b.min >= 0) {
        refine_range(builder, test.left, 0, b.max - gap);
        refine_range(builder, test.right, MAX(a.min, 0) + gap, INT32_MAX);
    }
}

void assume_test(Builder *builder, Test test)
{
    const IrNode *left = node_of(builder, test.left);
    if (is_floating(builder, test.left))
        return;
    bool is_not_zero = test.condition == IF_NE && is_zero(builder, test.right);
    if (left->kind == KIND_REF && is_not_zero) {
        refine_non_null(builder, test.left);
        return;
    }

    bool is_negated;
    Memo *memo = relation_memo(builder, test, &is_negated);
    memo_set(builder, memo, !is_negated);
    SymbolId class = symbol_in(builder, test.right, IR_SYMBOL);
    if (class != SYMBOL_NONE) {
        if (left->op == IR_CLASS_OF && test.condition == IF_EQ)
            refine_class(builder, operand_of(builder, test.left, 0), class, true);
    } else if (left->kind == KIND_INT) {
        assume_ranges(builder, test);
    }
    if (left->op == IR_IS_INSTANCE && is_not_zero) {
        IrRef object = operand_of(builder, test.left, 0);
        refine_non_null(builder, object);
        refine_class(builder, object, symbol_in(builder, operand_of(builder, test.left, 1), IR_SYMBOL),
                     left->flags & IR_EXACT);
    }
}

// ---- Nodes ----

IrNode test_node(IrOp op, Kind kind, Test test)
{
    return (IrNode){
        .op = op, .kind = kind, .detail = test.condition, .flags = test.if_unordered ? IR_IF_UNORDERED : 0};
}

IrRef build_test(Builder *builder, Test test)
{
    Verdict verdict = infer_test(builder, &test);
    if (verdict != SOMETIMES)
        return build_int(builder, verdict == ALWAYS);
    if (test.condition == IF_NE && is_zero(builder, test.right) &&
        node_of(builder, test.left)->kind == KIND_INT) {
        Type type = infer_type(builder, test.left);
        if (type.min == 0 && type.max == 1)
            return test.left;
    }
    IrRef value = build_numbered(builder, test_node(IR_TEST, KIND_INT, test), test.left, test.right);
    return with_type(builder, value, type_of_basic(TYPE_BOOLEAN));
}

IrRef build_select(Builder *builder, Test test, IrRef if_true, IrRef if_false)
{
    Verdict verdict = infer_test(builder, &test);
    if (verdict != SOMETIMES || if_true == if_false)
        return verdict == ALWAYS ? if_true : if_false;
    Kind kind = node_of(builder, if_true)->kind;
    Type type = type_meet(kind, infer_type(builder, if_true), infer_type(builder, if_false));
    IrNode node = test_node(IR_SELECT, kind, test);
    return with_type(builder, build_node(builder, node, OPERANDS(test.left, test.right, if_true, if_false)),
                     type);
}

void build_guard(Builder *builder, Test test, TrapReason reason, IrStateId state)
{
    IrNode node = test_node(IR_CHECK, KIND_VOID, test);
    node.reason = reason;
    node.state = state;
    if (test.condition == IF_BELOW && node_of(builder, test.left)->kind == KIND_INT &&
        recall_relation(builder, (Test){test.left, test.right, IF_LT, false}) == ALWAYS)
        node.flags |= IR_ONLY_IF_NEGATIVE;
    build_node(builder, node, OPERANDS(test.left, test.right));
    assume_test(builder, test);
}

// A check that is sure to fail is built like any other, so that callers always have a block to go on in.
void build_check(Builder *builder, Test test, uint32_t needed_slots)
{
    if (throws_often(builder) && build_throwing_check(builder, test))
        return;
    if (infer_test(builder, &test) != ALWAYS)
        build_guard(builder, test, TRAP_EXCEPTION, state_for_failure(builder, needed_slots));
}

void build_speculation(Builder *builder, Test test, TrapReason reason)
{
    if (infer_test(builder, &test) != ALWAYS)
        build_guard(builder, test, reason, state_before(builder));
}

void build_null_check(Builder *builder, IrRef object, uint32_t needed_slots)
{
    object = resolve(builder, object);
    if (infer_type(builder, object).is_non_null)
        return;
    if (is_name(builder, object)) {
        build_check(builder, test_against_zero(builder, IF_NE, object), needed_slots);
        return;
    }
    if (throws_often(builder) && build_throwing_check(builder, test_against_zero(builder, IF_NE, object)))
        return;
    IrNode node = {
        .op = IR_CHECK_NULL, .reason = TRAP_EXCEPTION, .state = state_for_failure(builder, needed_slots)};
    build_node(builder, node, OPERANDS(object));
    refine_non_null(builder, object);
}

void build_trap(Builder *builder, TrapReason reason)
{
    build_exit(builder, (IrNode){.op = IR_TRAP, .reason = reason, .state = state_before(builder)},
               NO_OPERANDS);
}
