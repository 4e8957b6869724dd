#include "jit/bind.h"

#include "runtime/dispatch.h"
#include "runtime/edition.h"
#include "runtime/loader.h"
#include "runtime/thread.h"

#define GOLDEN_RATIO 0x9E3779B97F4A7C15U

typedef struct Binding {
    Thread *thread;
    const Unit *unit;
    const Method *root;
    void **bound;
} Binding;

const Class *symbol_owner(SymbolKind kind, const void *thing)
{
    return kind == SYMBOL_CLASS    ? thing
           : kind == SYMBOL_METHOD ? ((const Method *)thing)->holder
                                   : ((const Selector *)thing)->named;
}

// The primitives of method handles are made for each descriptor, and are not among their holder's methods.
static uint64_t method_fingerprint(const Method *method)
{
    if (UNLIKELY(method->is_replacement))
        return ((const Replacement *)method)->fingerprint;
    const Class *holder = method->holder;
    uint64_t which = method->kind < METHOD_INVOKE_BASIC
                         ? (uint64_t)(method - holder->methods)
                         : (uint64_t)method->info->descriptor->hash << 16 | method->kind;
    return holder->identity.low + (which + 1) * GOLDEN_RATIO;
}

uint64_t symbol_fingerprint(SymbolKind kind, const void *thing)
{
    if (kind == SYMBOL_METHOD)
        return method_fingerprint(thing);
    if (kind == SYMBOL_CLASS)
        return ((const Class *)thing)->identity.low;
    const Selector *selector = thing;
    return selector->named->identity.high + method_fingerprint(selector->method) + selector->hash;
}

// ---- One fact ----

static bool bind_thing(const Binding *binding, SymbolId symbol, void *thing)
{
    if (binding->bound[symbol])
        return binding->bound[symbol] == thing;
    binding->bound[symbol] = thing;
    return symbol_fingerprint(binding->unit->symbols[symbol], thing) == binding->unit->fingerprints[symbol];
}

static bool bind_object(const Binding *binding, SymbolId symbol, Ref object)
{
    if (symbol == SYMBOL_NONE || !object)
        return symbol == SYMBOL_NONE && !object;
    if (!binding->bound[symbol])
        binding->bound[symbol] = handle_new(binding->thread, object);
    return *(Handle)binding->bound[symbol] == object;
}

static bool bind_answer(const Binding *binding, const Fact *fact, Reply reply)
{
    unsigned kind = question_forms[fact->question].answer;
    if (kind == SYMBOL_NUMBER)
        return reply.number == fact->answer;
    if (reply.number != fact->answer >> 32)
        return false;
    return kind == SYMBOL_OBJECT ? bind_object(binding, (SymbolId)fact->answer, reply.object)
                                 : bind_thing(binding, (SymbolId)fact->answer, reply.thing);
}

static bool outlives_root(const Binding *binding, SymbolId symbol)
{
    SymbolKind kind = binding->unit->symbols[symbol];
    if (kind == SYMBOL_OBJECT)
        return false;
    const Space *space = symbol_owner(kind, binding->bound[symbol])->space;
    const Class *holder = binding->root->holder;
    return space->roots.permanent || space == holder->space || space == &holder->loader->space;
}

static bool bind_choice(const Binding *binding, const Fact *fact, Obstacle *obstacle)
{
    SymbolId symbol = (SymbolId)fact->answer;
    if (binding->bound[symbol])
        return true;
    ClassKey key = {binding->unit->fingerprints[symbol], fact->argument};
    Class *class = binding->bound[symbol] = identity_find(key, binding->root->holder->loader);
    if (!class)
        *obstacle = (Obstacle){.question = fact->question, .can_be_seen = true, .choice = key};
    return class;
}

static bool bind_fact(const Binding *binding, const Fact *fact, Obstacle *obstacle)
{
    const QuestionForm *form = &question_forms[fact->question];
    if (form->answer == SYMBOL_CHOICE)
        return bind_choice(binding, fact, obstacle);

    void *subject = binding->bound[fact->subject];
    Argument argument = {.number = fact->argument};
    if (form->argument == ARGUMENT_SYMBOL)
        argument.thing = binding->bound[fact->argument];
    Reply reply = answer_question(fact->question, subject, argument);
    if (LIKELY(reply.is_known && bind_answer(binding, fact, reply)))
        return true;

    *obstacle = (Obstacle){
        .question = fact->question,
        .is_final = reply.is_known && fact->question != ASK_HANDLE_ENTRY, // A hot handle gets its own code.
        .can_be_seen = outlives_root(binding, fact->subject) &&
                       (form->argument != ARGUMENT_SYMBOL || outlives_root(binding, fact->argument)),
        .subject = subject,
        .argument = argument,
    };
    return false;
}

// ---- The whole unit ----

// The compiler may take two symbols for two things. Refs and low addresses both fit in 32 bits.
static bool are_all_distinct(const Binding *binding)
{
    const Unit *unit = binding->unit;
    uint32_t mask = (2U << log2_ceiling(unit->symbol_count)) - 1;
    AUTO_FREE uint64_t *seen = must_allocate((mask + 1) * sizeof *seen);
    for (SymbolId id = 0; id < unit->symbol_count; id++) {
        void *thing = binding->bound[id];
        uint64_t key =
            unit->symbols[id] == SYMBOL_OBJECT ? (uint64_t)1 << 32 | *(Handle)thing : low_pointer(thing);
        uint32_t at = (uint32_t)(key * GOLDEN_RATIO >> 32) & mask;
        for (; seen[at]; at = (at + 1) & mask)
            if (seen[at] == key)
                return false;
        seen[at] = key;
    }
    return true;
}

bool bind_unit(Thread *thread, const Unit *unit, Method *root, void **bound, Obstacle *obstacle)
{
    Binding binding = {thread, unit, root, bound};
    bound[SYMBOL_ROOT] = root;
    for (const Fact *fact = unit->facts; fact < unit->facts + unit->fact_count; fact++)
        if (!bind_fact(&binding, fact, obstacle))
            return false;
    *obstacle = (Obstacle){.question = ASK_SAME_OBJECT, .is_final = true};
    return are_all_distinct(&binding);
}

bool obstacle_remains(const Obstacle *obstacle, const Method *root)
{
    if (question_forms[obstacle->question].answer == SYMBOL_CHOICE)
        return !identity_find(obstacle->choice, root->holder->loader);
    return !answer_question(obstacle->question, obstacle->subject, obstacle->argument).is_known;
}
