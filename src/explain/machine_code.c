// --asm: the optimized code of each matching method, or its last quick code if it got no other.
#include "base/options.h"
#include "explain/disassembly.h"
#include "explain/report.h"
#include "explain/sources.h"
#include "explain/wording.h"

#include <ctype.h>

enum { SHOWN_CALLERS = 3 };

// As "Tax.java:9 < Cart.java:31", the innermost first.
static const char *chain_of(const Entry *entry, Position position)
{
    const char *text = place_text(place_of(entry, position));
    for (uint32_t depth = 1; position.caller != POSITION_NONE; depth++) {
        position = entry->unit.sites.positions[position.caller];
        if (depth < SHOWN_CALLERS || position.caller == POSITION_NONE)
            text = arena_format(&journal.arena, "%s < %s", text, place_text(place_of(entry, position)));
        else if (depth == SHOWN_CALLERS)
            text = arena_format(&journal.arena, "%s < ...", text);
    }
    return text;
}

static void print_origin(FILE *out, const Entry *entry, Position origin, const char *chain)
{
    SourcePlace place = place_of(entry, origin);
    Bytes line = source_lines(place.procedure, place.line, place.line);
    for (; line.length && isspace(*line.data); line.length--)
        line.data++;
    while (line.length && isspace(line.data[line.length - 1]))
        line.length--;
    report_line(out, "%s:%s%.*s", chain, line.length ? " " : "", (int)line.length,
                line.length ? (const char *)line.data : "");
}

static void print_entry(FILE *out, const Entry *entry)
{
    Instructions instructions = disassemble(entry);
    uint32_t count = 0;
    VECTOR_EACH (instruction, instructions)
        count += !instruction->is_data;
    report_line(out, "%s: %s, %u bytes, %u instructions", procedure_name(entry->root), entry_title(entry),
                entry->unit.code.length, count);

    const char *chain = "";
    VECTOR_EACH (instruction, instructions) {
        const char *next = chain_of(entry, instruction->origin);
        if (strcmp(chain, next) != 0 && !instruction->is_data)
            print_origin(out, entry, instruction->origin, chain = next);
        report_line(out, "  %#6x  %-22s %s%s%s", instruction->offset, instruction->bytes, instruction->text,
                    instruction->comment ? "  ; " : "", instruction->comment ? instruction->comment : "");
    }
    fputc('\n', out);
}

void report_machine_code(FILE *out)
{
    const char *problem = disassembler_start();
    if (problem) {
        report_line(out, "Hearth: %s", problem);
        return;
    }
    VECTOR_EACH (entry, journal.entries)
        if ((*entry)->unit.code.length && entry_is_worth_showing(*entry) &&
            procedure_matches((*entry)->root, options.asm_pattern))
            print_entry(out, *entry);
}
