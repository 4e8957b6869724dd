// The report as JSON Lines: every finding of every compilation, in the order of installing.
#include "base/options.h"
#include "base/text.h"
#include "explain/report.h"
#include "explain/wording.h"

#include <inttypes.h>

static void put_text(FILE *out, const char *key, const char *text)
{
    fprintf(out, ", \"%s\": ", key);
    text_quote(out, text_bytes(text), "");
}

static void put_flag(FILE *out, const char *key, bool flag)
{
    fprintf(out, ", \"%s\": %s", key, flag ? "true" : "false");
}

static void put_finding(FILE *out, const Finding *finding)
{
    const Entry *entry = finding->entry;
    fputs("{\"file\": ", out);
    text_quote(out, text_bytes(procedure_source(finding->place.procedure)), "");
    fprintf(out, ", \"line\": %d", finding->place.line);
    put_text(out, "method", procedure_name(finding->place.procedure));
    put_text(out, "root", procedure_name(entry->root));
    put_text(out, "pass", finding_pass_name(finding));
    put_flag(out, "done", finding->is_done);
    put_text(out, "subject", finding->subject);
    put_text(out, "reason", finding->reason);
    put_text(out, "effort", entry->unit.effort == EFFORT_FULL ? "full" : "quick");
    put_flag(out, "final", entry->is_final);
    put_flag(out, "cached", entry->is_from_cache);
    fprintf(out, ", \"basis_points\": %.0f", 100 * share_of_time(finding->cost));
    if (finding->count)
        fprintf(out, ", \"count\": %" PRIu64, finding->count);
    if (finding->shown.procedure && finding->shown.procedure != finding->place.procedure)
        put_text(out, "inlined_at", place_text(finding->shown));
    const char *advice = finding_advice(finding);
    if (advice)
        put_text(out, "advice", advice);
    fputs("}\n", out);
}

void report_json_lines(FILE *out)
{
    Findings findings = {0};
    VECTOR_EACH (entry, journal.entries) {
        if (!entry_includes_selected(*entry))
            continue;
        findings.count = 0;
        findings_add(&findings, *entry);
        VECTOR_EACH (finding, findings)
            if (finding->shown.procedure || !options.explain_pattern)
                put_finding(out, finding);
    }
}
