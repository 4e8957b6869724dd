#include "jit/stats.h"

#include "jit/jit.h"
#include "runtime/class.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

JitStats jit_stats;

static void print_effort(FILE *out, const char *name, const EffortStats *s)
{
    double seconds = (double)s->cpu_nanos / 1e9;
    fprintf(out, "%s compiled: %" PRIu64 " methods, %" PRIu64 " bytecode bytes, %.3f s CPU, %.0f bytes/s\n",
            name, s->methods, s->bytecode_bytes, seconds,
            seconds > 0 ? (double)s->bytecode_bytes / seconds : 0);
    fprintf(out,
            "  %" PRIu64 " entered at a loop, %" PRIu64 " recompiled, %" PRIu64 " stale on arrival, %" PRIu64
            " given up\n",
            s->loops, s->recompilations, s->stale_units, s->failures);
    fprintf(out,
            "  %" PRIu64 " KB of code made, with %" PRIu64 " KB of remarks and lines; %" PRIu64
            " samples in it\n",
            s->code_bytes / KB, s->note_bytes / KB, s->samples);
}

void jit_print_stats(FILE *out)
{
    const JitStats *s = &jit_stats;
    print_effort(out, "quick", &s->efforts[EFFORT_QUICK]);
    print_effort(out, "full", &s->efforts[EFFORT_FULL]);
    fprintf(out, "code: %zu KB in use, %" PRIu64 " KB of tables made, %" PRIu64 " methods invalidated\n",
            code_heap_bytes_in_use() / KB, s->table_bytes / KB, s->invalidations);
    fputs("deoptimized:", out);
#define X(name, text, ...) fprintf(out, "%s %" PRIu64 " %s", TRAP_##name ? "," : "", s->traps[TRAP_##name], text);
    TRAP_REASONS(X)
#undef X
    fputc('\n', out);
}

// perf fixes the file's name. Its folder is shared, so an existing file or link is never written through.
static int open_perf_map(void)
{
    AUTO_FREE char *path = must_format("/tmp/perf-%d.map", getpid());
    unlink(path);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        fprintf(stderr, "Warning: cannot create %s: %s\n", path, strerror(errno));
    return file;
}

void perf_map_add(const Code *code)
{
    static int file;
    if (!file)
        file = open_perf_map();
    AUTO_FREE char *class_name = class_external_name(code->method->holder);
    AUTO_FREE char *name = must_format("%s.%s", class_name, code->method->info->name->text);
    for (char *line_end = name; (line_end = strchr(line_end, '\n'));)
        *line_end = ' ';
    dprintf(file, "%" PRIxPTR " %x %s%s%s\n", (uintptr_t)code->start, code->size, name,
            code->entry_bci == BCI_METHOD_ENTRY ? "" : " (loop)",
            code->effort == EFFORT_FULL ? " (full)" : "");
}
