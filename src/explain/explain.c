// Writes remarks as JSON Lines. Each line is one write to the end of the file, so lines of several
// threads do not mix, and none is lost however the program ends.
#include "explain/explain.h"

#include "base/options.h"
#include "jit/remarks.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static int descriptor;

// Names are in modified UTF-8, where one to three bytes stand for each UTF-16 unit.
static unsigned read_unit(const uint8_t **cursor)
{
    unsigned unit = *(*cursor)++;
    unsigned following = unit >= 0xe0 ? 2 : unit >= 0xc0;
    if (following)
        unit &= 0x3fU >> following;
    for (; following && (**cursor & 0xc0) == 0x80; following--)
        unit = unit << 6 | (*(*cursor)++ & 0x3f);
    return unit;
}

static void put_string(FILE *out, const char *before, const char *text)
{
    fprintf(out, "%s\"", before);
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        unsigned unit = read_unit(&at);
        if (unit == '"' || unit == '\\')
            fprintf(out, "\\%c", unit);
        else if (unit < ' ' || unit > '~')
            fprintf(out, "\\u%04x", unit);
        else
            fputc((int)unit, out);
    }
    fputc('"', out);
}

static void write_json_line(const SourceRemark *remark)
{
    AUTO_FREE char *line = NULL;
    size_t length;
    FILE *out = open_memstream(&line, &length);
    CHECK(out);
    put_string(out, "{\"file\": ", remark->file);
    fprintf(out, ", \"line\": %d", remark->line);
    put_string(out, ", \"method\": ", remark->method);
    put_string(out, ", \"root\": ", remark->root);
    put_string(out, ", \"pass\": ", remark->pass);
    fprintf(out, ", \"done\": %s", remark->is_done ? "true" : "false");
    put_string(out, ", \"subject\": ", remark->subject);
    put_string(out, ", \"reason\": ", remark->reason);
    fputs("}\n", out);
    fclose(out);

    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (write(descriptor, line, length) != (ssize_t)length && !atomic_flag_test_and_set(&has_warned))
        fprintf(stderr, "Hearth warning: Cannot write all remarks to %s\n", options.explain_file);
}

void explain_init(void)
{
    if (!options.explain_file)
        return;
    descriptor = open(options.explain_file, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0)
        options_refuse("Cannot write %s: %s", options.explain_file, strerror(errno));
    remark_listener = write_json_line;
}
