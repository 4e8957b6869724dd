// Virtual and interface calls.
//
// One becomes direct if the receiver's class is exact, or if the loaded classes leave only one method that it
// can run. Failing that, the methods that the profile has seen it run are each called behind a test. Other
// receivers go through their class's table, or deoptimize if there has never been one.
#include "code/abi.h"
#include "compiler/frontend/guesses.h"

// A method gets a test of its own if it has this share of the receivers that earlier tests have left,
#define TESTED_SHARE 0.3f
#define QUICK_TESTED_SHARE 0.15f

// or this share of all of them, if it is small and such tests leave few to the table.
#define SMALL_TESTED_SHARE 0.02f
#define COVERED_SHARE 0.75f

// Runs per run of the unit, below which a second test does not pay for its code.
#define TESTED_FREQUENCY 0.02f
#define HOT_FREQUENCY 4.0f

enum { QUICK_TEST_LIMIT = 2, SMALL_METHOD_SIZE = 40, HOT_METHOD_SIZE = 200 };

// What a virtual or interface call asks for.
typedef struct Message {
    SymbolId method;
    SymbolId selector; // SYMBOL_NONE for a virtual call.
} Message;

static bool uses_vtable(Message message)
{
    return message.selector == SYMBOL_NONE;
}

static SymbolId select_in(const Builder *builder, SymbolId class, Message message)
{
    SymbolId method = uses_vtable(message)
                          ? ask_symbol(builder, ASK_SELECT_VIRTUAL, class, message.method)
                          : ask_symbol(builder, ASK_SELECT_INTERFACE, class, message.selector);
    bool is_usable = method != SYMBOL_NONE && oracle_method(builder->oracle, method)->body != BODY_ABSTRACT;
    return is_usable ? method : SYMBOL_NONE;
}

#define REMARK_DISPATCH(builder, is_done, method, ...) \
    REMARK_HERE(builder, PASS_DEVIRTUALIZE, is_done, oracle_symbol_name((builder)->oracle, method), __VA_ARGS__)

static void narrow_receiver(Builder *builder, IrRef receiver, SymbolId class)
{
    if (infer_instance(builder, receiver, class) != ALWAYS)
        refine_class(builder, receiver, class, false);
}

// ---- Without a test ----

// NULL, or why no class can select another method than this one, which some class of the receiver selects.
static const char *why_not_overridden(const Builder *builder, SymbolId method)
{
    if (method == SYMBOL_NONE)
        return NULL;
    const MethodDescription *description = oracle_method(builder->oracle, method);
    if (description->is_default || description->body == BODY_ABSTRACT)
        return NULL;
    if (description->is_final)
        return "the method is final";
    return ask_whether(builder, ASK_NOT_OVERRIDDEN, method, 0) ? "no loaded class overrides it" : NULL;
}

// The method that all instances of the class run, or SYMBOL_NONE.
static SymbolId select_in_all(const Builder *builder, SymbolId class, Message message)
{
    SymbolId method = select_in(builder, class, message);
    return method != SYMBOL_NONE && (why_not_overridden(builder, method) || assume_leaf(builder, class))
               ? method
               : SYMBOL_NONE;
}

static SymbolId select_in_sole_class(Builder *builder, IrRef receiver, SymbolId type, Message message)
{
    if (type == SYMBOL_NONE && uses_vtable(message))
        type = ask_symbol(builder, ASK_HOLDER, message.method, 0);
    SymbolId class = type == SYMBOL_NONE ? type : find_sole_class(builder, type);
    SymbolId method = class == type ? SYMBOL_NONE : select_in_all(builder, class, message);
    if (method == SYMBOL_NONE || !assume_sole_class(builder, type, class))
        return SYMBOL_NONE;
    narrow_receiver(builder, receiver, class);
    REMARK_DISPATCH(builder, true, method, "the only loaded implementation of %s",
                    oracle_symbol_name(builder->oracle, type));
    return method;
}

// The one method that the call can run, or SYMBOL_NONE.
static SymbolId devirtualize(Builder *builder, IrRef receiver, Message message)
{
    SymbolId method = message.method;
    const char *reason = uses_vtable(message) && !infer_type(builder, receiver).is_exact
                             ? why_not_overridden(builder, method)
                             : NULL;
    if (!reason) {
        InferredClass class = infer_class(builder, receiver);
        method = select_in(builder, class.symbol, message);
        reason = class.is_exact && method != SYMBOL_NONE ? "the receiver's class is known"
                                                         : why_not_overridden(builder, method);
        if (!reason && method != SYMBOL_NONE && assume_leaf(builder, class.symbol)) {
            refine_class(builder, receiver, class.symbol, true);
            reason = "no loaded class extends the receiver's";
        }
        if (!reason)
            return is_full_effort(builder->compilation)
                       ? select_in_sole_class(builder, receiver, class.symbol, message)
                       : SYMBOL_NONE;
    }
    REMARK_DISPATCH(builder, true, method, "%s", reason);
    return method;
}

// ---- Through the table ----

static IrRef build_virtual_target(Builder *builder, IrRef receiver, Message message)
{
    uint32_t index = (uint32_t)oracle_method(builder->oracle, message.method)->vtable_index;
    return build_metadata(builder, build_class_of(builder, receiver), vtable_offset(index), TYPE_INT);
}

static void call_through_table(Builder *builder, Call *call, Message message)
{
    if (!uses_vtable(message)) {
        // The table grows, so an earlier search is not reused.
        IrNode node = {.op = IR_FIND_METHOD,
                       .kind = KIND_INT,
                       .immediate = oracle_selector_hash(builder->oracle, message.selector)};
        IrRef class = build_class_of(builder, call->arguments[0]);
        call_out_of_line(builder, call,
                         build_node(builder, node, OPERANDS(class, build_symbol(builder, message.selector))));
        return;
    }
    const Callee *callee = callee_of(builder, message.method);
    IrRef target = build_virtual_target(builder, call->arguments[0], message);
    if (callee->intrinsic && callee->description->body == BODY_NATIVE && current_frequency(builder) > 0) {
        // Such as Object.hashCode, which many classes inherit and which is slow to call.
        Fork fork = build_fork(builder, (Test){target, build_symbol(builder, message.method), IF_EQ, false},
                               0.5f, 0.5f);
        if (edge_resume(builder, fork.yes))
            call_directly(builder, call, message.method);
        if (!edge_resume(builder, fork.no))
            return;
    }
    call_out_of_line(builder, call, target);
}

// ---- Behind tests ----

// A method, and the classes of the profile that select it.
typedef struct Target {
    SymbolId method;
    uint32_t count;
    uint32_t class_count;
    Guess classes[RECEIVER_ROWS];
} Target;

typedef struct Dispatch {
    Call *call;
    Message message;
    Target targets[RECEIVER_ROWS]; // The commonest first.
    uint32_t target_count;
    uint32_t total, remaining; // Counts of all receivers, and of those that no test has taken yet.
    bool may_trap;
} Dispatch;

static void add_guess(Dispatch *self, SymbolId method, Guess guess)
{
    Target *target = self->targets;
    while (target < self->targets + self->target_count && target->method != method)
        target++;
    if (target == self->targets + self->target_count) {
        target->method = method;
        target->count = target->class_count = 0;
        self->target_count++;
    }
    target->count += guess.count;
    target->classes[target->class_count++] = guess;
    for (; target > self->targets && target->count > target[-1].count; target--) {
        Target overtaken = target[-1];
        target[-1] = *target;
        *target = overtaken;
    }
}

static void find_targets(const Builder *builder, Dispatch *self)
{
    IrRef receiver = self->call->arguments[0];
    Guesses guesses = is_full_effort(builder->compilation)
                          ? guess_classes(builder, receiver, RECEIVER_ROWS, 0)
                          : guess_classes(builder, receiver, QUICK_TEST_LIMIT, QUICK_TESTED_SHARE);
    self->target_count = 0;
    self->total = self->remaining = guesses.total;
    self->may_trap = guesses.is_complete;
    for (const Guess *guess = guesses.rows; guess < guesses.rows + guesses.row_count; guess++) {
        SymbolId method = select_in(builder, guess->class, self->message);
        if (method != SYMBOL_NONE)
            add_guess(self, method, *guess);
    }
}

// Adds the way on which the test holds to `matched`, and goes on where it does not. Returns whether there
// is such a place.
static bool take_receivers(Builder *builder, Dispatch *self, Join *matched, Test test, uint32_t count)
{
    float share = (float)count / (float)self->remaining;
    self->remaining -= count;
    if (!self->remaining && self->may_trap) {
        build_speculation(builder, test, TRAP_TYPE_GUESS);
        join_add(matched, edge_leave(builder), NULL, 0);
        return false;
    }
    Fork fork = build_fork(builder, test, share, self->remaining ? 1 - share : 0);
    if (fork.yes)
        join_add(matched, fork.yes, NULL, 0);
    return edge_resume(builder, fork.no);
}

static Test test_instance_of(Builder *builder, IrRef object, SymbolId class)
{
    return test_against_zero(builder, IF_NE, build_is_instance(builder, object, class));
}

// Several classes take one test where that can be, which then also serves their kin that were never seen.
static void test_for_target(Builder *builder, Dispatch *self, Join *matched, const Target *target)
{
    IrRef receiver = self->call->arguments[0];
    if (target->class_count > 1 && uses_vtable(self->message)) {
        Test test = {build_virtual_target(builder, receiver, self->message),
                     build_symbol(builder, target->method), IF_EQ, false};
        take_receivers(builder, self, matched, test, target->count);
        return;
    }
    SymbolId holder =
        target->class_count > 1 ? ask_symbol(builder, ASK_HOLDER, target->method, 0) : SYMBOL_NONE;
    if (holder != SYMBOL_NONE && select_in_all(builder, holder, self->message) == target->method) {
        take_receivers(builder, self, matched, test_instance_of(builder, receiver, holder), target->count);
        return;
    }
    for (const Guess *guess = target->classes; guess < target->classes + target->class_count; guess++)
        if (!take_receivers(builder, self, matched, test_class_is(builder, receiver, guess->class),
                            guess->count))
            return;
}

// Returns whether other receivers remain.
static bool call_if_matched(Builder *builder, Call *call, Join *matched, SymbolId method, bool narrows)
{
    Edge *others = builder->block ? edge_leave(builder) : NULL;
    if (join_resume(builder, matched, NULL)) {
        if (narrows && !oracle_method(builder->oracle, method)->is_default)
            narrow_receiver(builder, call->arguments[0], ask_symbol(builder, ASK_HOLDER, method, 0));
        call_directly(builder, call, method);
    }
    return edge_resume(builder, others);
}

// The hotter the call, the larger a method that is likely to be inlined.
static bool is_small(const Builder *builder, const Dispatch *self, const Target *target)
{
    float frequency = current_frequency(builder) * (float)target->count / (float)self->remaining;
    return oracle_method(builder->oracle, target->method)->info->code_length <=
           (frequency < HOT_FREQUENCY ? SMALL_METHOD_SIZE : HOT_METHOD_SIZE);
}

static bool is_worth_testing(const Builder *builder, const Dispatch *self, const Target *target)
{
    if (!is_full_effort(builder->compilation))
        return true;
    float share = (float)target->count / (float)self->remaining;
    if (target->count == self->remaining && self->may_trap)
        return true;
    if (target > self->targets && current_frequency(builder) * share < TESTED_FREQUENCY)
        return false;
    uint32_t covered = self->total - self->remaining;
    for (const Target *next = target;
         next < self->targets + self->target_count && is_small(builder, self, next); next++)
        covered += next->count;
    return share >= TESTED_SHARE ||
           (is_small(builder, self, target) && (float)covered >= COVERED_SHARE * (float)self->total &&
            (float)target->count >= SMALL_TESTED_SHARE * (float)self->total);
}

// An interface's only implementation needs a test too: the verifier lets any object pass for an interface.
static bool call_sole_implementation(Builder *builder, Dispatch *self)
{
    SymbolId type = ask_symbol(builder, ASK_HOLDER, self->message.method, 0),
             class = find_sole_class(builder, type);
    SymbolId method = class == type ? SYMBOL_NONE : select_in_all(builder, class, self->message);
    if (method == SYMBOL_NONE)
        return true;
    REMARK_DISPATCH(builder, true, method, "the only loaded implementation of %s",
                    oracle_symbol_name(builder->oracle, type));
    Join matched = {0};
    self->remaining = 1;
    self->may_trap = may_speculate(builder, TRAP_TYPE_GUESS);
    take_receivers(builder, self, &matched, test_instance_of(builder, self->call->arguments[0], class), 1);
    return call_if_matched(builder, self->call, &matched, method, false);
}

// Returns whether other receivers remain.
static bool call_likely_targets(Builder *builder, Call *call, Message message)
{
    Dispatch self;
    self.call = call;
    self.message = message;
    find_targets(builder, &self);
    if (!self.target_count && !uses_vtable(message) && is_full_effort(builder->compilation))
        return call_sole_implementation(builder, &self);

    for (const Target *target = self.targets;
         target < self.targets + self.target_count && is_worth_testing(builder, &self, target); target++) {
        Join matched = {0};
        test_for_target(builder, &self, &matched, target);
        REMARK_DISPATCH(builder, true, target->method, "%s, for %u%% of the receivers in the profile",
                        builder->block ? "behind a test" : "behind a guard",
                        100 * target->count / self.total);
        remark_narrow(builder->compilation, (float)target->count / (float)self.total);
        if (!call_if_matched(builder, call, &matched, target->method, target->class_count > 1))
            return false;
    }
    return true;
}

void call_dispatched(Builder *builder, Call *call, SymbolId method, SymbolId selector, bool is_profiled)
{
    Message message = {method, selector};
    const char *reason = "the receiver may be of other classes";
    float frequency = current_frequency(builder);
    if (!is_enabled(builder->compilation, PASS_DEVIRTUALIZE)) {
        reason = "devirtualization is disabled";
    } else if ((method = devirtualize(builder, call->arguments[0], message)) != SYMBOL_NONE) {
        call_directly(builder, call, method);
        return;
    } else if (frequency == 0) {
        reason = "the call never ran";
    } else if (is_profiled && !call_likely_targets(builder, call, message)) {
        return;
    }
    float share = current_frequency(builder) < frequency ? current_frequency(builder) / frequency : 1;
    if (share < 1)
        REMARK_DISPATCH(builder, false, message.method, "%s, in %u%% of the calls", reason,
                        (unsigned)(100 * share));
    else
        REMARK_DISPATCH(builder, false, message.method, "%s", reason);
    remark_narrow(builder->compilation, share);
    call_through_table(builder, call, message);
}
