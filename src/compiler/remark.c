#include "compiler/remark.h"

#include <stdarg.h>

void remark_add(Compilation *compilation, uint32_t position, Optimization pass, bool is_done,
                const char *subject, const char *reason, ...)
{
    va_list arguments;
    va_start(arguments, reason);
    AUTO_FREE char *text = NULL;
    int length = vasprintf(&text, reason, arguments);
    va_end(arguments);
    CHECK(length >= 0);

    Remark remark = {position, pass, is_done, subject,
                     arena_copy(compilation->arena, text, (size_t)length + 1)};
    VECTOR_PUSH(compilation->arena, compilation->remarks, remark);
}

void remarks_print(FILE *out, const Compilation *compilation)
{
    static const char *const pass_names[] = {
#define X(name, text) text,
        OPTIMIZATIONS(X)
#undef X
    };
    const Position *positions = compilation->graph.positions.items;
    VECTOR_EACH (remark, compilation->remarks) {
        for (uint32_t at = remark->position; at != POSITION_NONE; at = positions[at].caller)
            fputs("  ", out);
        ir_print_position(out, &positions[remark->position], compilation->oracle);
        fprintf(out, " %s %s: %s: %s\n", pass_names[remark->pass], remark->is_done ? "done" : "missed",
                remark->subject, remark->reason);
    }
}
