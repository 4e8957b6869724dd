// The reports in text. Each finding is one line in the form of a compiler's messages, so editors can jump to
// it.
#include "base/text.h"

#include "base/options.h"
#include "explain/report.h"
#include "explain/wording.h"

#include <stdarg.h>

enum { SUMMARY_ROOTS = 24, SUMMARY_MISSES = 5, SUMMARY_GAINS = 3, SUMMARY_METHODS = 4, NAMES_IN_A_LIST = 3 };

// A miss that costs less of the time is not worth a place in the summary.
#define LEAST_PERCENT 0.05f

void report_line(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *line = NULL;
    CHECK(vasprintf(&line, format, arguments) >= 0);
    va_end(arguments);
    text_print(out, line);
    fputc('\n', out);
}

// As "A, B, C and 4 more".
static const char *list_of(Procedure *const *procedures, uint32_t count, uint32_t limit)
{
    const char *list = "";
    for (uint32_t i = 0; i < MIN(count, limit); i++)
        list = arena_format(&journal.arena, "%s%s%s", list,
                            !i               ? ""
                            : i + 1 == count ? " and "
                                             : ", ",
                            without_packages(procedure_name(procedures[i])));
    return count > limit ? arena_format(&journal.arena, "%s and %u more", list, count - limit) : list;
}

static void print_finding(FILE *out, const Finding *finding, const char *suffix)
{
    const char *inner = "";
    if (finding->place.procedure != finding->shown.procedure && !finding->place.procedure->is_hidden)
        inner = arena_format(&journal.arena, " (inlined from %s)", place_text(finding->place));
    report_line(out, "%s: %s%s%s", place_text(finding->shown), finding_sentence(finding), inner, suffix);
}

// Each piece of advice is given once in a list.
static void print_advice(FILE *out, const Finding *finding, Map *given)
{
    const char *advice = finding_advice(finding);
    if (!advice || map_get(given, (uintptr_t)advice))
        return;
    report_line(out, "    try: %s", advice);
    map_put(given, (uintptr_t)advice, given);
}

// ---- The summary ----

// Returns the method of the first, or NULL.
static const Procedure *print_ranked(FILE *out, const char *title, Findings findings, uint32_t limit)
{
    if (!findings.count)
        return NULL;
    findings_rank(&findings);
    Map given = {.arena = &journal.arena};
    uint32_t count = 0, passes_shown = 0;
    for (const Finding *finding = findings.items; count < limit && finding != findings.items + findings.count;
         finding++) {
        if (!finding_is_miss(finding) && passes_shown >> finding->pass & 1)
            continue; // One success of each kind says enough.
        passes_shown |= 1U << finding->pass;
        if (count++ == 0)
            report_line(out, "%s", title);
        bool has_cost = finding_is_miss(finding) && finding->cost > 0;
        print_finding(out, finding,
                      has_cost ? arena_format(&journal.arena, " [~%.1f%%]", share_of_time(finding->cost))
                               : "");
        print_advice(out, finding, &given);
    }
    return findings.items[0].shown.procedure;
}

static void print_hottest(FILE *out, Procedures roots)
{
    for (uint32_t i = 0; i < MIN(roots.count, SUMMARY_METHODS) && roots.items[i]->samples > 0; i++) {
        const Procedure *root = roots.items[i];
        if (i == 0)
            report_line(out, "Hottest methods, with what is inlined into them:");
        report_line(out, "%6.1f%%  %s%s", share_of_time(root->samples),
                    root->is_hidden ? without_packages(procedure_name(root)) : procedure_name(root),
                    procedure_is_optimized(root) ? "" : " (quick code)");
    }
}

void report_summary(FILE *out)
{
    Procedures roots = hottest_roots(SUMMARY_ROOTS);
    float samples = journal.samples[EFFORT_QUICK] + journal.samples[EFFORT_FULL];
    if (!roots.count) {
        report_line(out, "Hearth: nothing to explain, as %s.",
                    options.mode == MODE_INTERPRET
                        ? "-Xint turns the compiler off"
                        : "none of the program's own code ran for long enough to be optimized");
        return;
    }
    if (samples > 0)
        report_line(out, "Hearth: %.0f samples of compiled code, %.0f%% of them in optimized code.", samples,
                    share_of_time(journal.samples[EFFORT_FULL]));

    float least_percent = samples > 0 ? LEAST_PERCENT : 0;
    Findings all = {0}, misses = {0}, gains = {0};
    VECTOR_EACH (root, roots)
        findings_add_lasting(&all, *root, least_percent);
    VECTOR_EACH (finding, all) {
        if (!finding_is_notable(finding) || share_of_time(finding->cost) < least_percent)
            continue;
        if (finding_is_miss(finding))
            VECTOR_PUSH(&journal.arena, misses, *finding);
        else
            VECTOR_PUSH(&journal.arena, gains, *finding);
    }
    const Procedure *worst = print_ranked(
        out, "Costliest misses, with their estimated share of that time:", misses, SUMMARY_MISSES);
    if (!worst)
        report_line(out, "No miss of the optimizer costs much in the program's own code.");
    const Procedure *best = print_ranked(out, "Most valuable optimizations:", gains, SUMMARY_GAINS);
    print_hottest(out, roots);
    const Procedure *example = worst ? worst : best ? best : roots.items[0];
    const char *quote = strpbrk(procedure_name(example), "$<") ? "'" : "";
    report_line(out, "More: --explain=%s%s%s, or --explain-to=report.html", quote, procedure_name(example),
                quote);
}

// ---- The details ----

static bool lists(const Procedure *procedure, const Procedure *host)
{
    VECTOR_EACH (other, procedure->hosts)
        if (*other == host)
            return true;
    return false;
}

static void add_host(const Entry *entry, SymbolId method)
{
    Procedure *procedure = entry_procedure(entry, method);
    if (procedure->is_selected && procedure != entry->root && !lists(procedure, entry->root))
        VECTOR_PUSH(&journal.arena, procedure->hosts, entry->root);
}

static void find_hosts(const Entry *entry)
{
    for (uint32_t i = 0; i < entry->unit.sites.position_count; i++)
        add_host(entry, entry->unit.sites.positions[i].method);
    IrOrigins lines = notes_lines(&journal.arena, entry->unit.notes);
    VECTOR_EACH (line, lines)
        add_host(entry, line->position.method);
}

// Quick code is of interest only for methods that got no better.
static Findings gather_details(void)
{
    Findings all = {0}, notable = {0};
    Procedures roots = hottest_roots(UINT32_MAX);
    VECTOR_EACH (root, roots) {
        findings_add_lasting(&all, *root, 0);
        for (const Entry *entry = (*root)->entries; entry; entry = entry->older)
            if (entry->is_final && entry->unit.effort == EFFORT_FULL)
                find_hosts(entry);
    }
    VECTOR_EACH (root, roots) {
        Findings quick = {0};
        for (Entry *entry = (*root)->entries;
             entry && !procedure_is_optimized(*root) && !(*root)->hosts.count; entry = entry->older)
            if (entry->is_final && entry->unit.notes.length)
                findings_add(&quick, entry);
        VECTOR_EACH (finding, quick)
            if (finding->pass != PASS_DEOPT && finding->place.procedure == *root)
                VECTOR_PUSH(&journal.arena, all, *finding);
    }
    VECTOR_EACH (finding, all)
        if (finding_is_notable(finding))
            VECTOR_PUSH(&journal.arena, notable, *finding);
    return notable;
}

static int first_line(const Procedure *procedure)
{
    return method_info_line(procedure->file, procedure->info, 0);
}

static int by_source_order(const void *left, const void *right)
{
    const Procedure *a = *(Procedure *const *)left, *b = *(Procedure *const *)right;
    int order = strcmp(a->file->name->text, b->file->name->text);
    order = order ? order : first_line(a) - first_line(b);
    return order ? order : strcmp(a->info->name->text, b->info->name->text);
}

// Equal findings end up together, the one of the method's own code first and then the costliest.
static int by_line(const void *left, const void *right)
{
    const Finding *a = left, *b = right;
    int order = finding_compare(a, b);
    order = order ? order : (b->entry->root == b->shown.procedure) - (a->entry->root == a->shown.procedure);
    order = order ? order
                  : (a->entry->unit.entry_bci < b->entry->unit.entry_bci) -
                        (a->entry->unit.entry_bci > b->entry->unit.entry_bci);
    return order ? order : a->cost != b->cost ? (a->cost < b->cost ? 1 : -1) : strcmp(a->reason, b->reason);
}

static void print_heading(FILE *out, const Procedure *procedure)
{
    const char *hosts = list_of(procedure->hosts.items, procedure->hosts.count, NAMES_IN_A_LIST);
    AUTO_FREE char *parameters = descriptor_format_parameters(procedure->info->descriptor->text);
    const char *name =
        arena_format(&journal.arena, "%s(%s)", procedure_name(procedure), without_packages(parameters));
    if (!procedure_is_optimized(procedure)) {
        report_line(out, "%s: %s%s", name, *hosts ? "inlined into " : "not optimized: ",
                    *hosts ? hosts : why_not_optimized(procedure));
        return;
    }
    bool is_from_cache = true;
    for (const Entry *entry = procedure->entries; entry; entry = entry->older)
        is_from_cache &= entry->is_from_cache || !entry->is_final || entry->unit.effort != EFFORT_FULL;
    report_line(out, "%s: optimized%s%s%s%s", name, is_from_cache ? " in an earlier run" : "",
                procedure->samples > 0
                    ? arena_format(&journal.arena, ", %.1f%% of the time", share_of_time(procedure->samples))
                    : "",
                *hosts ? "; also inlined into " : "", hosts);
}

// A decision that holds only where the method is inlined says where.
static void print_findings(FILE *out, const Finding *first, const Finding *end)
{
    Map given = {.arena = &journal.arena};
    for (const Finding *next = first; first != end; first = next) {
        Finding joined = *first;
        Procedures roots = {0};
        joined.count = 0;
        for (; next < end && finding_compare(first, next) == 0; next++) {
            joined.count += next->count;
            bool is_new = true;
            VECTOR_EACH (root, roots)
                is_new &= *root != next->entry->root;
            if (is_new)
                VECTOR_PUSH(&journal.arena, roots, next->entry->root);
        }
        const Procedure *procedure = joined.shown.procedure;
        bool is_everywhere = roots.items[0] == procedure ||
                             (!procedure_is_optimized(procedure) && roots.count >= procedure->hosts.count);
        print_finding(out, &joined,
                      is_everywhere
                          ? ""
                          : arena_format(&journal.arena, " [in %s]", list_of(roots.items, roots.count, 1)));
        print_advice(out, &joined, &given);
    }
}

// Returns where the findings of each method start.
static Map sort_by_line(Findings findings)
{
    Map firsts = {.arena = &journal.arena};
    if (findings.count)
        qsort(findings.items, findings.count, sizeof(Finding), by_line);
    for (uint32_t i = findings.count; i-- > 0;)
        map_put(&firsts, (uintptr_t)findings.items[i].shown.procedure, &findings.items[i]);
    return firsts;
}

// A few methods get a line each. Many share one.
static void print_uncompiled(FILE *out, const char *title, Procedures procedures)
{
    if (procedures.count > NAMES_IN_A_LIST) {
        report_line(out, "%s: %s", title, list_of(procedures.items, procedures.count, 2 * NAMES_IN_A_LIST));
        return;
    }
    VECTOR_EACH (procedure, procedures)
        print_heading(out, *procedure);
}

void report_details(FILE *out)
{
    if (options.explain_pattern)
        report_add_matches(options.explain_pattern);
    Findings findings = gather_details();
    Map firsts = sort_by_line(findings);

    Procedures selected = {0}, interpreted = {0}, unused = {0};
    VECTOR_EACH (item, journal.procedures)
        if ((*item)->is_selected && !(*item)->is_hidden &&
            (options.explain_pattern || map_get(&firsts, (uintptr_t)*item)))
            VECTOR_PUSH(&journal.arena, selected, *item);
    if (selected.count)
        qsort((void *)selected.items, selected.count, sizeof *selected.items, by_source_order);

    bool needs_gap = !options.explain_pattern;
    VECTOR_EACH (item, selected) {
        Procedure *procedure = *item;
        const Finding *first = map_get(&firsts, (uintptr_t)procedure), *end = first;
        if (!first && !procedure->entries && !procedure->hosts.count && !procedure->failure) {
            Procedures *others = procedure->method && !procedure->method->cells ? &unused : &interpreted;
            VECTOR_PUSH(&journal.arena, *others, procedure);
            continue;
        }
        while (end && end < findings.items + findings.count && end->shown.procedure == procedure)
            end++;
        fputs(needs_gap ? "\n" : "", out);
        print_heading(out, procedure);
        print_findings(out, first, end);
        needs_gap = true;
    }
    fputs(needs_gap && interpreted.count + unused.count ? "\n" : "", out);
    print_uncompiled(
        out, options.mode == MODE_INTERPRET ? "Interpreted, as -Xint asks" : "Ran too briefly to be compiled",
        interpreted);
    print_uncompiled(out, "Never ran, or have no bytecode", unused);
}
