#include "explain/explain.h"

#include "base/options.h"
#include "explain/bytecode.h"
#include "explain/report.h"
#include "explain/trace.h"
#include "runtime/thread.h"

#include <errno.h>

static FILE *file;

static bool file_ends_with(const char *extension)
{
    const char *dot = options.explain_file ? strrchr(options.explain_file, '.') : NULL;
    return dot && strcasecmp(dot, extension) == 0;
}

static bool writes_page(void)
{
    return file_ends_with(".html") || file_ends_with(".htm");
}

static bool explains(void)
{
    return options.explains || options.explain_pattern || options.explain_file;
}

void explain_init(void)
{
    if (options.bytecode_pattern)
        exit(bytecode_list(options.bytecode_pattern));
    if (options.explain_file && !(file = fopen(options.explain_file, "we")))
        options_refuse("Cannot write %s: %s", options.explain_file, strerror(errno));
    if (explains() || options.asm_pattern || options.ir_pattern)
        journal_start((JournalNeeds){file_ends_with(".jsonl"), writes_page() || options.asm_pattern});
    if (options.trace_pattern)
        trace_start();
}

static void report_text(FILE *out)
{
    if (!options.explain_pattern)
        report_summary(out);
    if (options.explain_pattern || out == file)
        report_details(out);
}

static void write_file(void)
{
    if (file_ends_with(".jsonl"))
        report_json_lines(file);
    else if (writes_page())
        report_page(file);
    else
        report_text(file);
    if (ferror(file) | fclose(file))
        fprintf(stderr, "Hearth: cannot write all of %s: %s\n", options.explain_file, strerror(errno));
}

static void print_reports(FILE *out)
{
    if (file)
        write_file();
    else if (explains())
        report_text(out);
    if (options.asm_pattern)
        report_machine_code(out);
    report_uncompiled(out, options.asm_pattern);
    report_uncompiled(out, options.ir_pattern);
    report_unmatched(out, "--explain", options.explain_pattern);
    report_unmatched(out, "--asm", options.asm_pattern);
    report_unmatched(out, "--ir", options.ir_pattern);
    report_unmatched(out, "--trace", options.trace_pattern);
    if (!options.trace_pattern) // Its pattern is part of this one.
        report_unmatched(out, "--no-inline", options.no_inline_pattern);
}

void explain_report(Thread *thread)
{
    if (!explains() && !options.asm_pattern && !options.ir_pattern && !options.no_inline_pattern)
        return;
    AUTO_FREE char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size); // Standard error has no buffer.
    CHECK(out);

    thread_leave_safe(thread);
    world_stop(thread);
    journal_finish();
    print_reports(out);
    world_resume(thread);
    thread_enter_safe(thread);

    fclose(out);
    fputs(text, stderr);
}
