// Gives symbols to what the compiler asks about, records the answers, and checks them again when
// a unit is installed.
//
// Descriptions and profiles are read without leaving the safe region: they are not in the heap,
// and a handle keeps each symbol's class loaded.
#include "jit/oracle.h"

#include "base/vector.h"
#include "classfile/bytecode.h"
#include "interpreter/profile.h"
#include "jit/answers.h"
#include "jit/failures.h"
#include "runtime/dispatch.h"
#include "runtime/loader.h"
#include "runtime/thread.h"

_Static_assert((int)RECEIVER_ROWS == (int)TYPE_PROFILE_ROWS, "the compiler sees every row");
_Static_assert((int)BODY_LINK_TO_INTERFACE == (int)METHOD_LINK_TO_INTERFACE, "a Body is a MethodKind");

typedef enum { ARGUMENT_NONE, ARGUMENT_NUMBER, ARGUMENT_SYMBOL, ARGUMENT_SITE } ArgumentKind;

// As a kind of answer, beside the SymbolKinds.
enum { SYMBOL_NUMBER = SYMBOL_OBJECT + 1 };

static const struct {
    uint8_t argument, answer;
} forms[QUESTION_COUNT] = {
#define X(name, function, argument, answer) {ARGUMENT_##argument, SYMBOL_##answer},
    QUESTIONS(X)
#undef X
};

typedef struct Symbol {
    void *thing; // A Class, a Method, a Selector or a Handle.
    SymbolId id;
    SymbolKind kind;
    union {
        ClassDescription class;
        MethodDescription method;
    };
} Symbol;

struct Oracle {
    Thread *thread;
    Arena *arena;
    VECTOR(Symbol *) symbols;
    VECTOR(Fact) facts;
    Map answers;          // By question_key.
    Map things;           // Symbols by address.
    Map objects;          // Symbols by Ref,
    uint64_t collections; // as the objects lay after this many collections.
};

// ---- Symbols ----

static ClassDescription describe_class(const Class *class)
{
    const Class *bottom = class;
    while (class_is_array(bottom))
        bottom = class_element(bottom);
    bool is_concrete = class->file && class->abi.layout.kind == LAYOUT_INSTANCE &&
                       !(class->access & (ACC_ABSTRACT | ACC_INTERFACE));
    return (ClassDescription){
        .instance_size = is_concrete ? class->abi.layout.size : 0,
        .depth = class->abi.depth,
        .hash = class->abi.hash,
        .element_type = class_is_array(class) ? class_element(class)->type : TYPE_VOID,
        .is_interface = class_is_interface(class),
        .is_primitive = class->type != TYPE_REF,
        .is_leaf = bottom->type != TYPE_REF || (bottom->access & ACC_FINAL),
        .has_finalizer = class->abi.has_finalizer,
    };
}

static MethodDescription describe_method(const Method *method)
{
    return (MethodDescription){
        .file = method->holder->file,
        .info = method->info,
        .signature = method->signature,
        .vtable_index = method->vtable_index,
        .body = (Body)method->kind,
        .is_final = method_is(method, ACC_FINAL | ACC_PRIVATE) || (method->holder->access & ACC_FINAL),
        .is_default = class_is_interface(method->holder),
        .is_boot = method->holder->loader == loader_boot(),
    };
}

static Symbol *add_symbol(Oracle *oracle, SymbolKind kind, void *thing)
{
    Symbol *symbol = arena_take(oracle->arena, sizeof *symbol);
    *symbol = (Symbol){.thing = thing, .id = oracle->symbols.count, .kind = kind};
    VECTOR_PUSH(oracle->arena, oracle->symbols, symbol);
    return symbol;
}

static SymbolId symbol_of_thing(Oracle *oracle, SymbolKind kind, void *thing)
{
    Symbol *symbol = map_get(&oracle->things, (uintptr_t)thing);
    if (symbol)
        return symbol->id;
    symbol = add_symbol(oracle, kind, thing);
    map_put(&oracle->things, (uintptr_t)thing, symbol);

    const Class *owner = thing;
    if (kind == SYMBOL_CLASS) {
        symbol->class = describe_class(thing);
    } else if (kind == SYMBOL_METHOD) {
        symbol->method = describe_method(thing);
        owner = ((Method *)thing)->holder;
    } else {
        owner = ((Selector *)thing)->named;
    }
    if (owner->abi.layout.owner)
        handle_new(oracle->thread, class_mirror(owner));
    return symbol->id;
}

static void follow_moved_objects(Oracle *oracle)
{
    uint64_t collections =
        heap_collection_totals(COLLECTION_YOUNG).count + heap_collection_totals(COLLECTION_FULL).count;
    if (collections == oracle->collections)
        return;
    oracle->collections = collections;
    oracle->objects = (Map){.arena = oracle->arena};
    VECTOR_EACH (symbol, oracle->symbols)
        if ((*symbol)->kind == SYMBOL_OBJECT)
            map_put(&oracle->objects, *(Handle)(*symbol)->thing, *symbol);
}

static SymbolId symbol_of_object(Oracle *oracle, Ref object)
{
    if (!object)
        return SYMBOL_NONE;
    follow_moved_objects(oracle);
    Symbol *symbol = map_get(&oracle->objects, object);
    if (!symbol) {
        symbol = add_symbol(oracle, SYMBOL_OBJECT, handle_new(oracle->thread, object));
        map_put(&oracle->objects, object, symbol);
    }
    return symbol->id;
}

Oracle *oracle_new(Thread *thread, Arena *arena, Method *root)
{
    Oracle *oracle = arena_take(arena, sizeof *oracle);
    *oracle = (Oracle){.thread = thread,
                       .arena = arena,
                       .answers.arena = arena,
                       .things.arena = arena,
                       .objects.arena = arena};
    VECTOR_RESERVE(arena, oracle->symbols, 64);
    VECTOR_RESERVE(arena, oracle->facts, 128);
    symbol_of_thing(oracle, SYMBOL_METHOD, root);
    return oracle;
}

static void *thing_of(const Oracle *oracle, SymbolId symbol)
{
    return oracle->symbols.items[symbol]->thing;
}

const ClassDescription *oracle_class(const Oracle *oracle, SymbolId class)
{
    ASSERT(oracle->symbols.items[class]->kind == SYMBOL_CLASS);
    return &oracle->symbols.items[class]->class;
}

const MethodDescription *oracle_method(const Oracle *oracle, SymbolId method)
{
    ASSERT(oracle->symbols.items[method]->kind == SYMBOL_METHOD);
    return &oracle->symbols.items[method]->method;
}

uint32_t oracle_selector_hash(const Oracle *oracle, SymbolId selector)
{
    return ((const Selector *)thing_of(oracle, selector))->hash;
}

static const char *qualified_name(Arena *arena, const char *prefix, const Class *class, const Method *method)
{
    AUTO_FREE char *name = class_external_name(class);
    return arena_format(arena, "%s%s%s%s", prefix, name, method ? "." : "",
                        method ? method->info->name->text : "");
}

const char *oracle_symbol_name(Oracle *oracle, SymbolId symbol)
{
    void *thing = thing_of(oracle, symbol);
    switch (oracle->symbols.items[symbol]->kind) {
    case SYMBOL_CLASS: return qualified_name(oracle->arena, "", thing, NULL);
    case SYMBOL_METHOD: return qualified_name(oracle->arena, "", ((Method *)thing)->holder, thing);
    case SYMBOL_SELECTOR:
        return qualified_name(oracle->arena, "", ((Selector *)thing)->named, ((Selector *)thing)->method);
    default: break;
    }
    thread_leave_safe(oracle->thread);
    Ref object = *(Handle)thing;
    const char *name = object_is(object, CLASS_Class)
                           ? qualified_name(oracle->arena, "class ", mirror_class(object), NULL)
                           : qualified_name(oracle->arena, "a ", object_class(object), NULL);
    thread_enter_safe(oracle->thread);
    return name;
}

// ---- Questions ----

// Instructions that do the same to the same member share a key. Each invokedynamic is linked apart.
static uintptr_t question_key(const Oracle *oracle, Question question, SymbolId subject, uint32_t argument)
{
    if (forms[question].argument == ARGUMENT_SITE) {
        const uint8_t *code = oracle_method(oracle, subject)->info->code + argument;
        if (code[0] != BC_INVOKEDYNAMIC)
            argument = (uint32_t)code[0] << 16 | read_u16(code + 1);
    }
    return (uintptr_t)(question + 1) << 56 | (uintptr_t)subject << 32 | argument;
}

static Answer ask_the_vm(Oracle *oracle, Question question, SymbolId subject, uint32_t number)
{
    Argument argument = {.number = number};
    if (forms[question].argument == ARGUMENT_SYMBOL)
        argument.thing = thing_of(oracle, number);
    Reply reply = answer_question(question, thing_of(oracle, subject), argument);
    Answer answer = {reply.is_known, SYMBOL_NONE, reply.number};
    if (!reply.is_known)
        return answer;

    Fact fact = {question, subject, number, reply.number};
    unsigned kind = forms[question].answer;
    if (kind != SYMBOL_NUMBER) {
        answer.symbol = kind == SYMBOL_OBJECT ? symbol_of_object(oracle, reply.object)
                                              : symbol_of_thing(oracle, kind, reply.thing);
        fact.answer = reply.number << 32 | answer.symbol;
    }
    VECTOR_PUSH(oracle->arena, oracle->facts, fact);
    return answer;
}

Answer oracle_ask(Oracle *oracle, Question question, SymbolId subject, uint32_t argument)
{
    uintptr_t key = question_key(oracle, question, subject, argument);
    Answer *answer = map_get(&oracle->answers, key);
    if (!answer) {
        answer = arena_take(oracle->arena, sizeof *answer);
        thread_leave_safe(oracle->thread);
        *answer = ask_the_vm(oracle, question, subject, argument);
        thread_enter_safe(oracle->thread);
        map_put(&oracle->answers, key, answer);
    }
    return *answer;
}

void oracle_finish(Oracle *oracle, Unit *unit)
{
    SymbolKind *kinds = ARENA_ARRAY(oracle->arena, SymbolKind, oracle->symbols.count);
    VECTOR_EACH (symbol, oracle->symbols)
        kinds[(*symbol)->id] = (*symbol)->kind;
    unit->symbols = kinds;
    unit->symbol_count = oracle->symbols.count;
    unit->facts = oracle->facts.items;
    unit->fact_count = oracle->facts.count;
}

// Binds the symbol that a fact answers with, or checks that it is bound to the same thing.
static bool bind_answer(Thread *thread, const Fact *fact, Reply reply, void **bound)
{
    unsigned kind = forms[fact->question].answer;
    if (kind == SYMBOL_NUMBER)
        return reply.number == fact->answer;
    if (reply.number != fact->answer >> 32)
        return false;

    SymbolId symbol = (SymbolId)fact->answer;
    if (kind != SYMBOL_OBJECT) {
        if (!bound[symbol])
            bound[symbol] = reply.thing;
        return bound[symbol] == reply.thing;
    }
    if (symbol == SYMBOL_NONE || !reply.object)
        return symbol == SYMBOL_NONE && !reply.object;
    if (!bound[symbol])
        bound[symbol] = handle_new(thread, reply.object);
    return *(Handle)bound[symbol] == reply.object;
}

bool oracle_bind(Thread *thread, const Unit *unit, Method *root, void **bound)
{
    memset(bound, 0, unit->symbol_count * sizeof *bound);
    bound[SYMBOL_ROOT] = root;
    for (const Fact *fact = unit->facts; fact < unit->facts + unit->fact_count; fact++) {
        Argument argument = {.number = (uint32_t)fact->argument};
        if (forms[fact->question].argument == ARGUMENT_SYMBOL)
            argument.thing = bound[fact->argument];
        Reply reply = answer_question(fact->question, bound[fact->subject], argument);
        if (!reply.is_known || !bind_answer(thread, fact, reply, bound))
            return false;
    }
    return true;
}

// ---- Heuristics ----

bool oracle_has_profile(const Oracle *oracle, SymbolId method)
{
    return ((const Method *)thing_of(oracle, method))->cells != NULL;
}

bool oracle_was_reached(const Oracle *oracle, SymbolId method, uint32_t bci)
{
    return profile_reached(thing_of(oracle, method), bci);
}

bool oracle_has_failed(const Oracle *oracle, SymbolId method, uint32_t bci, TrapReason reason)
{
    return failure_is_known(thing_of(oracle, method), bci, reason);
}

BranchCounts oracle_branch_counts(const Oracle *oracle, SymbolId method, uint32_t bci)
{
    BranchProfile profile = profile_branch(thing_of(oracle, method), bci);
    return (BranchCounts){profile.taken, profile.not_taken};
}

ReceiverCounts oracle_receiver_counts(const Oracle *oracle, SymbolId method, uint32_t bci)
{
    const TypeProfile *profile = profile_types(thing_of(oracle, method), bci);
    ReceiverCounts counts = {.total = profile ? profile->others : 0};
    for (uint32_t row = 0; profile && row < RECEIVER_ROWS; row++) {
        counts.rows[row] = profile->counts[row];
        counts.total += counts.rows[row];
    }
    return counts;
}
