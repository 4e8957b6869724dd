#include "compiler/remark.h"

#include "compiler/notes.h"

#include <stdarg.h>

Conversions remark_conversions(const char *format)
{
    Conversions found = {0};
    for (const char *at = format; *at && found.count <= REMARK_ARGUMENT_LIMIT; at++) {
        if (*at != '%')
            continue;
        char letter = *++at;
        found.texts |= (letter == 's') << found.count;
        found.count += letter == 's' || letter == 'd' || letter == 'u' ? 1
                       : letter == '%'                                 ? 0
                                                                       : REMARK_ARGUMENT_LIMIT + 1;
    }
    return found;
}

static const char *keep(Compilation *compilation, const char *text)
{
    bool lasts = notes_is_literal(text) || oracle_symbol_named(compilation->oracle, text) != SYMBOL_NONE;
    return lasts ? text : arena_copy(compilation->arena, text, strlen(text) + 1);
}

void remark_add(Compilation *compilation, uint32_t position, Optimization pass, bool is_done,
                const char *subject, const char *reason, ...)
{
    const IrGraph *graph = &compilation->graph;
    Remark remark = {position,
                     position < graph->frequencies.count ? graph->frequencies.items[position] : 1,
                     pass,
                     is_done,
                     remark_conversions(reason),
                     keep(compilation, subject),
                     keep(compilation, reason),
                     {{0}}};
    va_list arguments;
    va_start(arguments, reason);
    if (remark.conversions.count > REMARK_ARGUMENT_LIMIT) {
        AUTO_FREE char *text = NULL;
        CHECK(vasprintf(&text, reason, arguments) >= 0);
        remark.conversions = remark_conversions(remark.format = "%s");
        remark.arguments[0].text = keep(compilation, text);
    } else {
        for (unsigned i = 0; i < remark.conversions.count; i++) {
            if (remark.conversions.texts >> i & 1)
                remark.arguments[i].text = keep(compilation, va_arg(arguments, const char *));
            else
                remark.arguments[i].number = va_arg(arguments, uint32_t);
        }
    }
    va_end(arguments);
    VECTOR_PUSH(compilation->arena, compilation->remarks, remark);
}

const char *remark_reason(Arena *arena, const Remark *remark)
{
    VECTOR(char) text = {0};
    const RemarkArgument *argument = remark->arguments;
    for (const char *at = remark->format; *at;) {
        char digits[sizeof "-2147483648"];
        const char *piece = at;
        size_t length = strcspn(at, "%");
        at += length ? length : 2;
        if (!length && at[-1] == '%') {
            length = 1;
        } else if (!length && at[-1] == 's') {
            length = strlen(piece = argument++->text);
        } else if (!length) {
            length = (size_t)snprintf(digits, sizeof digits, at[-1] == 'd' ? "%d" : "%u", argument++->number);
            piece = digits;
        }
        VECTOR_RESERVE(arena, text, length + 1);
        memcpy(text.items + text.count, piece, length);
        text.count += (uint32_t)length;
    }
    VECTOR_PUSH(arena, text, 0);
    return text.items;
}

const char *remark_place(const Compilation *compilation, uint32_t position)
{
    Position at = compilation->graph.positions.items[position];
    const MethodDescription *method = oracle_method(compilation->oracle, at.method);
    const Name *source = classfile_source_file(method->file);
    int line = method_info_line(method->file, method->info, at.bci);
    return source && line >= 0 ? arena_format(compilation->arena, "%s:%d", source->text, line)
                               : oracle_symbol_name(compilation->oracle, at.method);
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
                remark->subject, remark_reason(compilation->arena, remark));
    }
}
