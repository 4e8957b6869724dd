// Which of the loaded methods a pattern selects, and what was meant if it selects none.
#include "base/pattern.h"
#include "explain/report.h"
#include "explain/wording.h"
#include "runtime/loader.h"

static void add_matching_methods(Class *class, void *pattern)
{
    if (!class->file || class->is_hidden || !pattern_may_match(pattern, class->name->text))
        return;
    for (const Method *method = class->methods; method < class->methods + class->method_count; method++)
        if (pattern_matches(pattern, class->name->text, method->info->name->text))
            journal_procedure(method);
}

void report_add_matches(const char *pattern)
{
    classes_for_each(add_matching_methods, (void *)pattern);
}

static bool has_match(const char *glob)
{
    report_add_matches(glob);
    VECTOR_EACH (procedure, journal.procedures)
        if (procedure_matches(*procedure, glob))
            return true;
    return false;
}

static void offer_own_methods(Class *class, void *guess)
{
    for (uint32_t i = 0; class->file && !class->is_hidden && class_is_own(class) && i < class->method_count;
         i++)
        pattern_guess(guess, class->name->text, class->methods[i].info->name->text);
}

static void offer_class(Class *class, void *guess)
{
    if (class->file && !class->is_hidden)
        pattern_guess(guess, class->name->text, NULL);
}

void report_unmatched(FILE *out, const char *option, const char *pattern)
{
    AUTO_FREE char *globs = pattern ? must_format("%s", pattern) : NULL;
    for (char *rest = globs; rest;) {
        PatternGuess guess = {.glob = strsep(&rest, ",")};
        if (has_match(guess.glob))
            continue;
        classes_for_each(offer_own_methods, &guess);
        classes_for_each(offer_class, &guess);
        pattern_report_unmatched(out, option, &guess, "that was loaded");
    }
}

void report_uncompiled(FILE *out, const char *pattern)
{
    if (!pattern)
        return;
    report_add_matches(pattern);
    VECTOR_EACH (procedure, journal.procedures)
        if ((*procedure)->entries && procedure_matches(*procedure, pattern))
            return;
    VECTOR_EACH (procedure, journal.procedures)
        if (procedure_matches(*procedure, pattern))
            report_line(out, "%s has no machine code of its own: %s", procedure_name(*procedure),
                        why_not_optimized(*procedure));
}
