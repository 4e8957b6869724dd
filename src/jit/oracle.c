// Gives symbols to what the compiler asks about, and records the answers.
//
// Descriptions and profiles are read without leaving the safe region: they are not in the heap,
// and a handle keeps each symbol's class loaded.
#include "jit/oracle.h"

#include "base/vector.h"
#include "classfile/bytecode.h"
#include "jit/answers.h"
#include "jit/bind.h"
#include "jit/history.h"
#include "jit/privacy.h"
#include "jit/saved.h"
#include "runtime/dispatch.h"
#include "runtime/edition.h"
#include "runtime/loader.h"
#include "runtime/thread.h"

_Static_assert((int)RECEIVER_ROWS == (int)TYPE_PROFILE_ROWS, "the compiler sees every row");
_Static_assert((int)BODY_LINK_TO_INTERFACE == (int)METHOD_LINK_TO_INTERFACE, "a Body is a MethodKind");

typedef struct Symbol {
    void *thing;      // A Class, a Method, a Selector or a Handle.
    const char *name; // Or NULL, until it is asked for.
    SymbolId id;
    SymbolKind kind;
    bool is_chosen;    // A class that was a CHOICE.
    bool is_consulted; // A method whose history was.
    bool is_public;    // An object that holds nothing of the program's.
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
    Map names;            // Symbols by the address of their name.
    Map objects;          // Symbols by Ref,
    uint64_t collections; // as the objects lay after this many collections.
    bool withholds, has_withheld, has_disclosed;
};

// ---- Symbols ----

static ClassDescription describe_class(const Class *class)
{
    const Class *bottom = class_innermost_element(class);
    bool is_concrete = class->file && class->abi.layout.kind == LAYOUT_INSTANCE &&
                       !(class->access & (ACC_ABSTRACT | ACC_INTERFACE));
    return (ClassDescription){
        .instance_size = is_concrete ? class->abi.layout.size : 0,
        .depth = class->abi.depth,
        .hash = class->abi.hash,
        .element_type = class_is_array(class) ? class_element(class)->type : TYPE_VOID,
        .is_interface = class_is_interface(class),
        .is_hidden = class->is_hidden,
        .is_primitive = class->type != TYPE_REF,
        .is_leaf = bottom->type != TYPE_REF || (bottom->access & ACC_FINAL),
        .has_finalizer = class->abi.has_finalizer,
        .is_watched = class->abi.layout.strength != STRENGTH_STRONG ||
                      class->name == NAME("java/security/AccessControlContext"),
    };
}

static MethodDescription describe_method(const Method *method)
{
    return (MethodDescription){
        .file = method_file(method),
        .info = method->info,
        .signature = method->signature,
        .vtable_index = method->vtable_index,
        .body = (Body)method->kind,
        .is_final = method_is(method, ACC_FINAL | ACC_PRIVATE) || (method->holder->access & ACC_FINAL),
        .is_default = class_is_interface(method->holder),
        .is_boot = method->holder->loader == loader_boot(),
        .is_altered = method->is_altered,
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

    if (kind == SYMBOL_CLASS)
        symbol->class = describe_class(thing);
    else if (kind == SYMBOL_METHOD)
        symbol->method = describe_method(thing);
    const Class *owner = symbol_owner(kind, thing);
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

Oracle *oracle_new(Thread *thread, Arena *arena, Method *root, bool withholds)
{
    Oracle *oracle = arena_take(arena, sizeof *oracle);
    *oracle = (Oracle){.thread = thread,
                       .arena = arena,
                       .answers.arena = arena,
                       .things.arena = arena,
                       .names.arena = arena,
                       .objects.arena = arena,
                       .withholds = withholds};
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

static const char *make_name(Oracle *oracle, SymbolId symbol)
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

const char *oracle_symbol_name(Oracle *oracle, SymbolId id)
{
    Symbol *symbol = oracle->symbols.items[id];
    if (!symbol->name) {
        symbol->name = make_name(oracle, id);
        map_put(&oracle->names, (uintptr_t)symbol->name, symbol);
    }
    return symbol->name;
}

SymbolId oracle_symbol_named(const Oracle *oracle, const char *name)
{
    const Symbol *symbol = map_get(&oracle->names, (uintptr_t)name);
    return symbol ? symbol->id : SYMBOL_NONE;
}

// ---- Questions ----

// Instructions that do the same to the same member share a key. Each invokedynamic is linked apart.
static uintptr_t question_key(const Oracle *oracle, Question question, SymbolId subject, uint32_t argument)
{
    if (question_forms[question].argument == ARGUMENT_SITE) {
        const uint8_t *code = oracle_method(oracle, subject)->info->code + argument;
        if (code[0] != BC_INVOKEDYNAMIC)
            argument = (uint32_t)code[0] << 16 | read_u16(code + 1);
    }
    return (uintptr_t)(question + 1) << 56 | (uintptr_t)subject << 32 | argument;
}

static bool withholds(Oracle *oracle, Question question, const Symbol *subject, uint32_t argument)
{
    if (subject->kind != SYMBOL_OBJECT || subject->is_public ||
        !privacy_covers_number(question, *(Handle)subject->thing, argument))
        return false;
    *(oracle->withholds ? &oracle->has_withheld : &oracle->has_disclosed) = true;
    return oracle->withholds;
}

static Answer ask_the_vm(Oracle *oracle, Question question, SymbolId subject_id, uint32_t number)
{
    const Symbol *subject = oracle->symbols.items[subject_id];
    Argument argument = {.number = number};
    if (question_forms[question].argument == ARGUMENT_SYMBOL)
        argument.thing = thing_of(oracle, number);
    Reply reply = answer_question(question, subject->thing, argument);
    unsigned kind = question_forms[question].answer;
    if (!reply.is_known || (kind == SYMBOL_NUMBER && withholds(oracle, question, subject, number)))
        return (Answer){.symbol = SYMBOL_NONE};

    // A later run would have another target when it binds the code.
    oracle->has_disclosed |= question == ASK_SITE_TARGET;

    Answer answer = {true, SYMBOL_NONE, reply.number};
    if (kind == SYMBOL_OBJECT) {
        answer.symbol = symbol_of_object(oracle, reply.object);
        if (reply.object &&
            privacy_spares_object(question, subject->thing, subject->is_public, number, reply.object))
            oracle->symbols.items[answer.symbol]->is_public = true;
    } else if (kind == SYMBOL_CHOICE) {
        answer.symbol = symbol_of_thing(oracle, SYMBOL_CLASS, reply.thing);
        oracle->symbols.items[answer.symbol]->is_chosen = true;
        number = ((const Class *)reply.thing)->ordinal;
    } else if (kind != SYMBOL_NUMBER) {
        answer.symbol = symbol_of_thing(oracle, kind, reply.thing);
    }
    VECTOR_PUSH(oracle->arena, oracle->facts,
                (Fact){question, subject_id, number,
                       kind == SYMBOL_NUMBER ? reply.number : reply.number << 32 | answer.symbol});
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
    uint64_t *fingerprints = ARENA_ARRAY(oracle->arena, uint64_t, oracle->symbols.count);
    unit->is_of_jdk = true;
    for (SymbolId id = 0; id < oracle->symbols.count; id++) {
        const Symbol *symbol = oracle->symbols.items[id];
        kinds[id] = symbol->kind;
        if (symbol->kind == SYMBOL_OBJECT)
            continue;
        fingerprints[id] = symbol_fingerprint(symbol->kind, symbol->thing);
        const Class *owner = symbol_owner(symbol->kind, symbol->thing);
        unit->is_of_jdk &= owner->loader == loader_boot() && !owner->revisions;
    }
    unit->symbols = kinds;
    unit->fingerprints = fingerprints;
    unit->symbol_count = oracle->symbols.count;
    unit->facts = oracle->facts.items;
    unit->fact_count = oracle->facts.count;
    unit->lacks_constants = oracle->has_withheld;
    unit->holds_constants = oracle->has_disclosed;
}

void **oracle_choices(const Oracle *oracle)
{
    void **things = ARENA_ARRAY(oracle->arena, void *, oracle->symbols.count);
    VECTOR_EACH (symbol, oracle->symbols)
        things[(*symbol)->id] = (*symbol)->is_chosen ? (*symbol)->thing : NULL;
    return things;
}

// ---- Heuristics ----

// What a compilation has learned from, a later run's should have too.
static Method *consult(const Oracle *oracle, SymbolId method)
{
    Symbol *symbol = oracle->symbols.items[method];
    if (!symbol->is_consulted && saved_is_on()) {
        thread_leave_safe(oracle->thread);
        saved_consult(symbol->thing);
        thread_enter_safe(oracle->thread);
    }
    symbol->is_consulted = true;
    return symbol->thing;
}

bool oracle_has_profile(const Oracle *oracle, SymbolId method)
{
    return history_has_run(consult(oracle, method));
}

bool oracle_is_warm(const Oracle *oracle, SymbolId method)
{
    return history_is_warm(consult(oracle, method));
}

bool oracle_was_reached(const Oracle *oracle, SymbolId method, uint32_t bci)
{
    return history_reached(consult(oracle, method), bci);
}

bool oracle_has_failed(const Oracle *oracle, SymbolId method, uint32_t bci, TrapReason reason)
{
    return history_failed(consult(oracle, method), bci, reason);
}

BranchCounts oracle_branch_counts(const Oracle *oracle, SymbolId method, uint32_t bci)
{
    BranchProfile profile = history_branch(consult(oracle, method), bci);
    return (BranchCounts){profile.taken, profile.not_taken};
}

uint32_t oracle_case_count(const Oracle *oracle, SymbolId method, uint32_t bci, uint32_t index)
{
    return history_case(consult(oracle, method), bci, index);
}

bool oracle_has_one_heir(const Oracle *oracle, SymbolId class)
{
    const Class *type = thing_of(oracle, class);
    return (type->access & (ACC_ABSTRACT | ACC_INTERFACE)) && type->heirs.first && !type->heirs.are_many;
}

ReceiverCounts oracle_receiver_counts(const Oracle *oracle, SymbolId method, uint32_t bci)
{
    SeenTypes seen = history_types(consult(oracle, method), bci);
    ReceiverCounts counts = {.total = seen.others};
    for (uint32_t row = 0; row < RECEIVER_ROWS; row++) {
        counts.rows[row] = seen.counts[row];
        counts.total += counts.rows[row];
    }
    return counts;
}
