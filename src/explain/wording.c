#include "explain/wording.h"

#include "base/options.h"
#include "interpreter/interpreter.h"
#include "jit/record.h"

#include <ctype.h>
#include <inttypes.h>

#define FORMAT(...) arena_format(&journal.arena, __VA_ARGS__)

// ---- Names ----

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80);
}

// Packages start in lower case by convention, and classes do not. Other names stay as they are.
static const char *skip_packages(const char *name)
{
    for (const char *part = name; islower((unsigned char)*part);) {
        while (is_in_name(*part))
            part++;
        if (*part++ != '.')
            break;
        if (is_in_name(*part) && !islower((unsigned char)*part))
            return part;
    }
    return name;
}

// Copies the name that starts at `at`, and returns its end.
static const char *shorten_name(const char *at, char **out)
{
    size_t dimensions = strspn(at, "[");
    BasicType element = dimensions ? type_from_letter(at[dimensions]) : TYPE_REF;
    at += dimensions ? dimensions + 1 : 0;
    if (element != TYPE_REF)
        *out = stpcpy(*out, type_keyword(element));
    for (at = skip_packages(at);
         element == TYPE_REF && (is_in_name(*at) || *at == '.' || strncmp(at, "/0x", 3) == 0);) {
        if (*at == '/') // The address that tells hidden classes apart.
            at += 3 + strspn(at + 3, "0123456789abcdef");
        else
            *(*out)++ = *at++;
    }
    at += dimensions && *at == ';';
    while (dimensions--)
        *out = stpcpy(*out, "[]");
    return at;
}

const char *without_packages(const char *text)
{
    char *result = arena_take(&journal.arena, strlen(text) * sizeof "boolean[]" / 2 + 1), *out = result;
    while (*text) {
        if (is_in_name(*text) || (*text == '[' && type_from_letter(text[strspn(text, "[")])))
            text = shorten_name(text, &out);
        else
            *out++ = *text++;
    }
    *out = 0;
    return result;
}

const char *place_text(SourcePlace place)
{
    return place.line && *procedure_source(place.procedure)
               ? FORMAT("%s:%d", procedure_source(place.procedure), place.line)
               : FORMAT("%s@%u", without_packages(procedure_name(place.procedure)), place.bci);
}

// ---- Findings ----

// What comes before and after the subject, if the optimization was missed and if it was done.
static const char *const phrases[PASS_COUNT][2][2] = {
    [PASS_INLINE] = {{"did not inline ", ""}, {"inlined ", ""}},
    [PASS_DEVIRTUALIZE] = {{"did not devirtualize ", ""}, {"devirtualized ", ""}},
    [PASS_TYPECHECK] = {{"full type test for ", ""}, {"fast type test for ", ""}},
    [PASS_STORECHECK] = {{"full store check for ", ""}, {"fast store check for ", ""}},
    [PASS_ESCAPE] = {{"", " escapes"}, {"kept ", " off the heap"}},
    [PASS_LOCK] = {{"kept ", ""}, {"elided ", ""}},
    [PASS_BRANCH] = {{"no ", ""}, {"", ""}},
    [PASS_LOAD] = {{"kept an access to ", ""}, {"removed an access to ", ""}},
    [PASS_HOIST] = {{"did not hoist from ", ""}, {"hoisted from ", ""}},
    [PASS_BOUNDS] = {{"kept ", ""}, {"removed ", ""}},
    [PASS_WIDEN] = {{"did not widen ", ""}, {"widened ", ""}},
    [PASS_UNROLL] = {{"did not unroll ", ""}, {"unrolled ", ""}},
    [PASS_VECTORIZE] = {{"did not vectorize ", ""}, {"vectorized ", ""}},
};

// A pass that is off gives the reason of its general case, which is then beside the point.
static bool is_disabled(const Finding *finding)
{
    return !finding->is_done && options.disabled >> finding->pass & 1;
}

const char *finding_sentence(const Finding *finding)
{
    const char *reason =
        is_disabled(finding) ? "--disable turns the pass off" : without_packages(finding->reason);
    if (finding->pass != PASS_DEOPT) {
        const char *const *phrase = phrases[finding->pass][finding->is_done];
        return FORMAT("%s%s%s: %s", phrase[0], without_packages(finding->subject), phrase[1], reason);
    }
    bool is_final = finding->entry->is_final;
    if (strcmp(finding->subject, "discarded") == 0)
        return FORMAT("discarded %s code: %s", is_final ? "the" : "earlier", reason);
    return FORMAT("deoptimized%s%s: %s",
                  finding->count > 1 ? FORMAT(" %" PRIu64 " times", finding->count) : "",
                  is_final ? "" : " in earlier code", reason);
}

typedef struct Advice {
    unsigned pass;
    const char *reason; // A part of it. A test checks that the sources still have each.
    const char *text;
} Advice;

// clang-format off
static const Advice advice[] = {
#include "explain/advice.inc"
};
// clang-format on

const char *finding_advice(const Finding *finding)
{
    bool can_be_changed =
        finding_is_miss(finding) && !is_disabled(finding) &&
        (finding->shown.procedure == finding->place.procedure || finding->pass == PASS_LOCK);
    for (const Advice *row = advice; can_be_changed && row < advice + COUNT_OF(advice); row++)
        if (row->pass == finding->pass && strstr(finding->reason, row->reason))
            return row->text;
    return NULL;
}

// ---- Code ----

const char *entry_title(const Entry *entry)
{
    uint32_t bci = entry->unit.entry_bci;
    const char *loop = bci == BCI_METHOD_ENTRY
                           ? ""
                           : FORMAT(" for the loop at %s",
                                    place_text(place_of(entry, (Position){SYMBOL_ROOT, bci, POSITION_NONE})));
    return FORMAT("%s code%s%s%s", entry->unit.effort == EFFORT_FULL ? "optimized" : "quick", loop,
                  entry->is_from_cache ? ", from the cache" : "",
                  entry->invalidation ? ", later discarded"
                  : entry->is_final   ? ""
                                      : ", later replaced");
}

const char *why_not_optimized(const Procedure *procedure)
{
    const Method *method = procedure->method;
    if (!procedure->info->code)
        return procedure->info->access & ACC_NATIVE ? "it is native" : "it is abstract";
    if (method && !method->cells && !procedure->entries)
        return "it never ran";
    if (procedure->failure)
        return FORMAT("the compiler gave up: %s", procedure->failure);
    if (options.mode == MODE_INTERPRET)
        return "-Xint turns the compiler off";
    if (options.trace_pattern && procedure_matches(procedure, options.trace_pattern))
        return "--trace keeps it in the interpreter";
    if (options.only_quick)
        return "--effort=quick turns the optimizer off";
    if (method && method->jit && (method->jit->is_hot || method->jit->tasks[0] || method->jit->tasks[1]))
        return "the program ended while it waited for the compiler";
    if (procedure->entries)
        return "it ran as quick code, and too few samples landed in it to earn more";
    uint32_t ticks = method ? interpreter_ticks(method) : 1;
    return FORMAT("it ran only in the interpreter, for at most %u calls or %u loop iterations",
                  ticks * TICK_CALLS, ticks * TICK_TRIPS);
}
