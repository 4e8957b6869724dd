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

void remarks_print(FILE *out, Compilation *compilation)
{
    const Position *positions = compilation->graph.positions.items;
    while (compilation->printed_remarks < compilation->remarks.count) {
        const Remark *remark = &compilation->remarks.items[compilation->printed_remarks++];
        for (uint32_t at = remark->position; at != POSITION_NONE; at = positions[at].caller)
            fputs("  ", out);
        ir_print_position(out, &positions[remark->position], compilation->oracle);
        fprintf(out, " %s %s: %s: %s\n", optimization_name(remark->pass), remark->is_done ? "done" : "missed",
                remark->subject, remark->reason);
    }
}

void source_remark_locate(SourceRemark *remark, const ClassFile *file, const MethodInfo *method, uint32_t bci)
{
    const Name *source = classfile_source_file(file);
    int line = method_info_line(file, method, bci);
    remark->file = source ? source->text : "";
    remark->line = MAX(line, 0);
}

void remarks_publish(const Compilation *compilation)
{
    Oracle *oracle = compilation->oracle;
    const char *root = oracle_symbol_name(oracle, SYMBOL_ROOT);
    VECTOR_EACH (remark, compilation->remarks) {
        Position position = compilation->graph.positions.items[remark->position];
        const MethodDescription *method = oracle_method(oracle, position.method);
        SourceRemark located = {.method = oracle_symbol_name(oracle, position.method),
                                .root = root,
                                .pass = optimization_name(remark->pass),
                                .is_done = remark->is_done,
                                .subject = remark->subject,
                                .reason = remark->reason};
        source_remark_locate(&located, method->file, method->info, position.bci);
        compilation->request->listener(&located);
    }
}
