// A remark's cost is an estimate. The samples tell how much time its unit took, and the profile which part of
// the unit's operations the remark is about. Calls and loops also have samples of their own, which then count
// for half.
#include "explain/findings.h"

#include "base/text.h"

#include <math.h>

// What one run of an instruction costs without the optimization, in plain operations.
static const float prices[PASS_COUNT] = {
    [PASS_INLINE] = 10,   [PASS_DEVIRTUALIZE] = 14, [PASS_TYPECHECK] = 3, [PASS_STORECHECK] = 6,
    [PASS_ESCAPE] = 16,   [PASS_LOCK] = 12,         [PASS_BRANCH] = 1,    [PASS_LOAD] = 1,
    [PASS_HOIST] = 1,     [PASS_BOUNDS] = 1.5f,     [PASS_WIDEN] = 1,     [PASS_UNROLL] = 1,
    [PASS_VECTORIZE] = 4,
};

#define OPERATIONS_BETWEEN_POLLS 30.0f
#define LARGEST_SHARE 0.5f
#define TRAPS_PER_SAMPLE 500.0f

// For what happens in code that is inlined into a selected method.
#define NOTABLE_FREQUENCY 0.1f
#define NOTABLE_PERCENT 0.2f

// ---- Places ----

SourcePlace place_of(const Entry *entry, Position position)
{
    Procedure *procedure = entry_procedure(entry, position.method);
    uint32_t bci = position.bci == BCI_METHOD_ENTRY ? 0 : position.bci;
    int line = method_info_line(procedure->file, procedure->info, bci);
    return (SourcePlace){procedure, bci, MAX(line, 0)};
}

static void add(Findings *findings, Finding finding)
{
    const Entry *entry = finding.entry;
    finding.place = place_of(entry, finding.position);
    for (Position at = finding.position;; at = entry->unit.sites.positions[at.caller]) {
        const Procedure *procedure = entry_procedure(entry, at.method);
        if (procedure->is_selected && !procedure->is_hidden)
            finding.shown = at.caller == finding.position.caller ? finding.place : place_of(entry, at);
        if (finding.shown.procedure || at.caller == POSITION_NONE)
            break;
    }
    VECTOR_PUSH(&journal.arena, *findings, finding);
}

// ---- Remarks ----

float entry_time(const Entry *entry)
{
    float total = 0;
    for (const Entry *other = entry->root->entries; other; other = other->older)
        total += other->is_final ? other->samples + 1 : 0;
    return entry->is_final ? entry->root->samples * (entry->samples + 1) / total : entry->samples;
}

// Most loops are nothing like one that could be vectorized or unrolled, so they lose nothing.
static bool is_out_of_reach(unsigned pass, const char *reason)
{
    static const char *const reasons[] = {
        "it makes a call",       "it calls, allocates or locks", "or keeps references",
        "only a few iterations", "it does not count to a limit", "it has nothing to do",
        "it has seldom run",     "vectors would be no faster"};
    for (size_t i = 0; i < COUNT_OF(reasons) && (pass == PASS_VECTORIZE || pass == PASS_UNROLL); i++)
        if (strstr(reason, reasons[i]))
            return true;
    return false;
}

static float cost_of(const Entry *entry, const Remark *remark, float time, float work)
{
    Optimization pass = remark->pass;
    float estimate = time * fminf(remark->frequency * prices[pass] / work, LARGEST_SHARE);
    bool is_sampled = pass == PASS_INLINE || pass == PASS_DEVIRTUALIZE || pass == PASS_VECTORIZE;
    if (!is_sampled || remark->is_done || !entry->samples_at)
        return estimate;
    float own_time = time * entry->samples_at[remark->position] / entry->samples;
    return (estimate + own_time * prices[pass] / (prices[pass] + OPERATIONS_BETWEEN_POLLS)) / 2;
}

static const Remark *with_names(const Entry *entry, NotedRemark *noted)
{
    Remark *remark = &noted->remark;
    if (!remark->subject)
        remark->subject = entry_name(entry, noted->subject);
    for (unsigned i = 0; i < remark->conversions.count; i++)
        if (remark->conversions.texts >> i & 1 && !remark->arguments[i].text)
            remark->arguments[i].text = entry_name(entry, noted->arguments[i]);
    return remark;
}

static void add_remarks(Findings *findings, const Entry *entry, float least_percent)
{
    float time = entry_time(entry);
    NotesReader notes = notes_open(&journal.arena, entry->unit.notes);
    for (NotedRemark noted; notes_next_remark(&notes, &noted);) {
        float cost = cost_of(entry, &noted.remark, time, notes.work);
        if (share_of_time(cost) < least_percent)
            continue;
        const Remark *remark = with_names(entry, &noted);
        const char *reason = remark_reason(&journal.arena, remark);
        add(findings, (Finding){.entry = entry,
                                .position = entry->unit.sites.positions[remark->position],
                                .pass = remark->pass,
                                .is_done = remark->is_done,
                                .subject = remark->subject,
                                .reason = reason,
                                .frequency = remark->frequency,
                                .cost = is_out_of_reach(remark->pass, reason) ? 0 : cost});
    }
}

// ---- Deoptimizations ----

static const char *cause_of(const Entry *entry, const Trap *trap)
{
    if (trap->culprit)
        return arena_format(&journal.arena, "it met %s, a class that the profile had not seen",
                            trap->culprit);
    switch (trap->reason) {
    case TRAP_EXCEPTION: return "the instruction threw";
    case TRAP_RARE_CASE: return "the instruction met a case that compiled code leaves to the interpreter";
    case TRAP_UNRESOLVED: return "the instruction had never run when the method was compiled";
    case TRAP_UNREACHED: return "the branch to this line had never been taken when the method was compiled";
    case TRAP_HANDLER: return "an exception needed a handler that had never run";
    case TRAP_TYPE_GUESS: return "an object was of a class that the profile had not seen";
    case TRAP_VALUE_GUESS: return "a value was not one that the profile had seen";
    case TRAP_LOOP_GUESS:
    case TRAP_BOLD_GUESS: return "a check that was moved out of the loop failed";
    case TRAP_BOUND_GUESS: return "the loop's bounds were not those that it was compiled for";
    case TRAP_INVALIDATED:
        return entry->invalidation ? entry->invalidation : "the code was discarded while it ran";
    case TRAP_ESCAPE: return "an object that was kept off the heap was needed there";
    case TRAP_RETARGETED: return "a call site got a new target, or a switch point was invalidated";
    case TRAP_BLOCKED: return "a virtual thread left its carrier to wait for this lock";
    case TRAP_ARENA_CLOSED:
        return "another thread closed a shared arena, so this code had to check its own again";
    case TRAP_OUTDATED: return "a long loop moves to better code";
    case TRAP_STRESS: return "asked for by --stress";
    default: return "a guess of the compiler's was wrong";
    }
}

// It belongs to each line that relied on the assumption.
static void add_invalidation(Findings *findings, const Entry *entry)
{
    Finding finding = {.entry = entry,
                       .position = {SYMBOL_ROOT, 0, POSITION_NONE},
                       .pass = PASS_DEOPT,
                       .is_done = true,
                       .subject = "discarded",
                       .reason = entry->invalidation,
                       .frequency = 1,
                       .count = 1};
    uint32_t before = findings->count;
    NotesReader notes = notes_open(&journal.arena, entry->unit.notes);
    for (NotedRemark noted; notes_next_remark(&notes, &noted);) {
        const Remark *remark = &noted.remark;
        if (!remark->is_done || (remark->pass != PASS_DEVIRTUALIZE && remark->pass != PASS_TYPECHECK))
            continue;
        with_names(entry, &noted);
        if (!has_suffix(remark->subject, entry->assumed) &&
            !has_suffix(remark_reason(&journal.arena, remark), entry->assumed))
            continue;
        finding.position = entry->unit.sites.positions[remark->position];
        add(findings, finding);
    }
    if (findings->count == before)
        add(findings, finding);
}

static void add_deoptimizations(Findings *findings, const Entry *entry)
{
#define X(name, text, ...) text,
    static const char *const reason_names[] = {TRAP_REASONS(X)};
#undef X
    VECTOR_EACH (trap, entry->traps)
        add(findings, (Finding){.entry = entry,
                                .position = entry->unit.sites.positions[trap->position],
                                .pass = PASS_DEOPT,
                                .is_done = true,
                                .subject = reason_names[trap->reason],
                                .reason = cause_of(entry, trap),
                                .frequency = trap->reason != TRAP_OUTDATED,
                                .cost = (float)trap->count / TRAPS_PER_SAMPLE,
                                .count = trap->count});
    if (entry->invalidation)
        add_invalidation(findings, entry);
}

void findings_add(Findings *findings, const Entry *entry)
{
    add_remarks(findings, entry, 0);
    add_deoptimizations(findings, entry);
}

void findings_add_lasting(Findings *findings, const Procedure *root, float least_percent)
{
    for (const Entry *entry = root->entries; entry; entry = entry->older) {
        if (entry->is_final && entry->unit.effort == EFFORT_FULL)
            add_remarks(findings, entry, least_percent);
        add_deoptimizations(findings, entry);
    }
}

// ---- Choosing and ordering ----

bool finding_is_routine(const Finding *finding)
{
    if (finding->pass == PASS_DEOPT)
        return finding->frequency == 0;
    if (finding->is_done)
        return finding->pass == PASS_BRANCH || finding->pass == PASS_LOAD ||
               strcmp(finding->subject, "java.lang.Object.<init>") == 0 ||
               strcmp(finding->subject, "java.lang.Record.<init>") == 0;
    return finding->pass == PASS_BRANCH || finding->pass == PASS_LOAD ||
           strstr(finding->reason, "the call never ran") ||
           (finding->pass == PASS_UNROLL && is_out_of_reach(PASS_UNROLL, finding->reason));
}

bool finding_is_notable(const Finding *finding)
{
    if (!finding->shown.procedure || finding_is_routine(finding))
        return false;
    if (finding->shown.procedure == finding->place.procedure)
        return true;
    unsigned pass = finding->pass;
    bool is_major = pass == PASS_ESCAPE || pass == PASS_LOCK || pass == PASS_DEOPT ||
                    (pass == PASS_VECTORIZE && finding->is_done);
    return (is_major && finding->frequency >= NOTABLE_FREQUENCY) ||
           (!finding->is_done && share_of_time(finding->cost) >= NOTABLE_PERCENT);
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

// Without making them, as most are never shown.
static int compare_names(const Procedure *a, const Procedure *b)
{
    int order = a->file == b->file ? 0 : strcmp(a->file->name->text, b->file->name->text);
    return order ? order : strcmp(a->info->name->text, b->info->name->text);
}

static int compare_places(SourcePlace a, SourcePlace b)
{
    int order = a.procedure == b.procedure ? 0 : compare_names(a.procedure, b.procedure);
    order = order ? order : ORDER((uintptr_t)a.procedure, (uintptr_t)b.procedure);
    return order ? order : a.line ? ORDER(a.line, b.line) : ORDER(a.bci, b.bci);
}

int finding_compare(const Finding *a, const Finding *b)
{
    // A call is bound to its target before it can be inlined.
    unsigned first = a->pass ^ (a->pass <= PASS_DEVIRTUALIZE),
             second = b->pass ^ (b->pass <= PASS_DEVIRTUALIZE);
    int order = compare_places(a->shown, b->shown);
    order = order ? order : ORDER(first, second);
    order = order ? order : strcmp(a->subject, b->subject);
    order = order ? order : ORDER(b->is_done, a->is_done);
    return order ? order : compare_places(a->place, b->place);
}

static int by_line_and_cost(const void *a, const void *b)
{
    int order = finding_compare(a, b);
    return order ? order : ORDER(((const Finding *)b)->cost, ((const Finding *)a)->cost);
}

static int by_cost(const void *left, const void *right)
{
    const Finding *a = left, *b = right;
    return a->cost != b->cost             ? ORDER(b->cost, a->cost)
           : a->frequency != b->frequency ? ORDER(b->frequency, a->frequency)
                                          : finding_compare(a, b);
}

void findings_rank(Findings *findings)
{
    if (!findings->count)
        return;
    qsort(findings->items, findings->count, sizeof(Finding), by_line_and_cost);
    Finding *last = findings->items;
    for (const Finding *next = last + 1; next < findings->items + findings->count; next++) {
        if (finding_compare(last, next) == 0) {
            last->cost += next->cost;
            last->count += next->count;
        } else {
            *++last = *next;
        }
    }
    findings->count = (uint32_t)(last + 1 - findings->items);
    qsort(findings->items, findings->count, sizeof(Finding), by_cost);
}

static int by_samples(const void *left, const void *right)
{
    const Procedure *a = *(Procedure *const *)left, *b = *(Procedure *const *)right;
    return a->samples != b->samples ? ORDER(b->samples, a->samples) : compare_names(a, b);
}

Procedures hottest_roots(uint32_t limit)
{
    Procedures roots = {0};
    VECTOR_EACH (procedure, journal.procedures)
        if ((*procedure)->entries)
            VECTOR_PUSH(&journal.arena, roots, *procedure);
    if (roots.count)
        qsort((void *)roots.items, roots.count, sizeof *roots.items, by_samples);
    uint32_t count = 0;
    for (uint32_t i = 0; i < roots.count && count < limit; i++) {
        const Entry *entry = roots.items[i]->entries;
        while (entry && !(entry->is_final && entry_includes_selected(entry)))
            entry = entry->older;
        if (entry)
            roots.items[count++] = roots.items[i];
    }
    roots.count = count;
    return roots;
}

float share_of_time(float samples)
{
    return 100 * samples / fmaxf(journal.samples[EFFORT_QUICK] + journal.samples[EFFORT_FULL], 1);
}
