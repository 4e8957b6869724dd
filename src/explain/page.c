// The report as one HTML page that needs no other file.
//
// All that comes from the program is JSON in script elements that do not run, with each "<" escaped, and
// page.js shows it only as text. Each method and each piece of code has an element of its own, which is
// parsed when it is first shown, so a large report opens as quickly as a small one.
#include "base/map.h"
#include "base/options.h"
#include "base/text.h"
#include "cache/program.h"
#include "classfile/bytecode.h"
#include "classfile/listing.h"
#include "explain/disassembly.h"
#include "explain/report.h"
#include "explain/sources.h"
#include "explain/wording.h"

#include <limits.h>

enum { PAGE_ROOTS = 60, PAGE_MISSES = 40, LINES_BEFORE = 3, LINES_AFTER = 2 };

extern const char page_html[], page_css[], page_js[]; // In page_files.S.

// A call in the tree of inlining. The first is the root.
typedef struct Call {
    uint32_t parent;
    int line; // In the parent.
    Procedure *procedure;
} Call;

typedef struct Tree {
    const Entry *entry;
    uint32_t number; // Of the entry in the page.
    VECTOR(Call) calls;
    Map indices; // 1 + the index of a call, by its parent, the bci there and its method.
} Tree;

typedef struct Page {
    FILE *out;
    Procedures procedures;
    Map numbers; // 1 + the index of a procedure.
    VECTOR(Tree *) trees;
    Map trees_by_entry;
    const char *separator;
} Page;

// ---- JSON ----

static void put_bytes(Page *page, const char *before, Bytes text)
{
    fputs(before, page->out);
    text_quote(page->out, text, "<");
}

static void put_text(Page *page, const char *before, const char *text)
{
    put_bytes(page, before, text_bytes(text ? text : ""));
}

static void begin_element(Page *page, const char *kind, uint32_t number)
{
    fprintf(page->out, "<script type=\"application/json\" id=\"%s-%u\">", kind, number);
}

static void begin_list(Page *page, const char *key)
{
    fprintf(page->out, ",\"%s\":[", key);
    page->separator = "";
}

static void begin_row(Page *page)
{
    fprintf(page->out, "%s[", page->separator);
    page->separator = ",";
}

// ---- Code ----

static uint32_t number_of(Page *page, Procedure *procedure)
{
    uintptr_t known = (uintptr_t)map_get(&page->numbers, (uintptr_t)procedure);
    if (known)
        return (uint32_t)known - 1;
    VECTOR_PUSH(&journal.arena, page->procedures, procedure);
    map_put(&page->numbers, (uintptr_t)procedure, (void *)(uintptr_t)page->procedures.count);
    return page->procedures.count - 1;
}

static uint32_t call_of(Tree *tree, Position position)
{
    if (position.caller == POSITION_NONE)
        return 0;
    Position caller = tree->entry->unit.sites.positions[position.caller];
    uint32_t parent = call_of(tree, caller);
    uintptr_t key =
        (uintptr_t)(parent + 1) << 40 | (uintptr_t)(caller.bci & UINT16_MAX) << 24 | position.method;
    if (!map_get(&tree->indices, key)) {
        VECTOR_PUSH(&journal.arena, tree->calls,
                    (Call){parent, place_of(tree->entry, caller).line,
                           entry_procedure(tree->entry, position.method)});
        map_put(&tree->indices, key, (void *)(uintptr_t)tree->calls.count);
    }
    return (uint32_t)(uintptr_t)map_get(&tree->indices, key) - 1;
}

// Rows start with the call and the line.
static void begin_located_row(Page *page, Tree *tree, Position position)
{
    begin_row(page);
    fprintf(page->out, "%u,%d", call_of(tree, position), place_of(tree->entry, position).line);
}

static void put_machine_code(Page *page, Tree *tree, const Entry *entry)
{
    const char *problem = entry->unit.code.length
                              ? disassembler_start()
                              : "quick code is kept only for methods that a pattern names";
    Instructions instructions = problem ? (Instructions){0} : disassemble(entry);
    put_text(page, ",\"problem\":", problem);
    begin_list(page, "instructions");
    VECTOR_EACH (instruction, instructions) {
        begin_located_row(page, tree, instruction->origin);
        fprintf(page->out, ",%u", instruction->offset);
        put_text(page, ",", instruction->text);
        put_text(page, ",", instruction->comment);
        fputc(']', page->out);
    }
    fputc(']', page->out);
}

static void put_findings(Page *page, Tree *tree, const Findings *findings)
{
    begin_list(page, "findings");
    VECTOR_EACH (finding, *findings) {
        if (finding->entry != tree->entry || finding_is_routine(finding))
            continue;
        begin_located_row(page, tree, finding->position);
        fprintf(page->out, ",%d", finding_is_miss(finding));
        put_text(page, ",", finding_sentence(finding));
        put_text(page, ",", finding_advice(finding));
        fputc(']', page->out);
    }
    fputc(']', page->out);
}

static void put_samples(Page *page, Tree *tree)
{
    const Entry *entry = tree->entry;
    begin_list(page, "samples");
    for (uint32_t i = 0; entry->samples_at && i < entry->unit.sites.position_count; i++) {
        if (entry->samples_at[i] == 0)
            continue;
        begin_located_row(page, tree, entry->unit.sites.positions[i]);
        fprintf(page->out, ",%.0f]",
                100 * share_of_time(entry_time(entry) * entry->samples_at[i] / entry->samples));
    }
    fputc(']', page->out);
}

static void put_entry(Page *page, const Entry *entry, const Findings *findings)
{
    Tree *tree = ARENA_NEW(&journal.arena, Tree);
    *tree = (Tree){entry, page->trees.count, .indices.arena = &journal.arena};
    VECTOR_PUSH(&journal.arena, tree->calls, (Call){.procedure = entry->root});
    VECTOR_PUSH(&journal.arena, page->trees, tree);
    map_put(&page->trees_by_entry, (uintptr_t)entry, tree);

    begin_element(page, "code", tree->number);
    fprintf(page->out, "{\"bytes\":%u", entry->unit.code.length);
    put_machine_code(page, tree, entry);
    put_findings(page, tree, findings);
    put_samples(page, tree);
    begin_list(page, "calls");
    VECTOR_EACH (call, tree->calls) {
        begin_row(page);
        fprintf(page->out, "%u,%d,%u", call->parent, call->line, number_of(page, call->procedure));
        put_text(page, ",", without_packages(procedure_name(call->procedure)));
        fputc(']', page->out);
    }
    fputs("]}</script>\n", page->out);
}

// ---- Methods ----

static void put_procedure(Page *page, const Procedure *procedure, uint32_t number)
{
    const MethodInfo *info = procedure->info;
    begin_element(page, "method", number);
    put_text(page, "{\"file\":", procedure_source(procedure));
    begin_list(page, "bytecode");
    int first = INT_MAX, last = 0;
    for (uint32_t bci = 0; bci < info->code_length; bci += bytecode_length(info->code, bci)) {
        int line = method_info_line(procedure->file, info, bci);
        line = MAX(line, 0);
        first = line ? MIN(first, line) : first;
        last = MAX(last, line);
        AUTO_FREE char *text = listing_instruction(procedure->file, info, bci);
        begin_row(page);
        fprintf(page->out, "%d,%u", line, bci);
        put_text(page, ",", strchr(text, '"') ? text : without_packages(text));
        fputc(']', page->out);
    }
    first = last ? MAX(first - LINES_BEFORE, 1) : 0;
    fprintf(page->out, "],\"firstLine\":%d", first);
    Bytes source = source_lines(procedure, first, last + LINES_AFTER);
    put_bytes(page, ",\"source\":", source.data ? source : text_bytes(""));
    fputs("}</script>\n", page->out);
}

// ---- The index ----

static void put_misses(Page *page, const Findings *findings)
{
    Findings misses = {0};
    VECTOR_EACH (finding, *findings)
        if (finding_is_miss(finding) && finding_is_notable(finding) &&
            map_get(&page->trees_by_entry, (uintptr_t)finding->entry))
            VECTOR_PUSH(&journal.arena, misses, *finding);
    findings_rank(&misses);
    misses.count = MIN(misses.count, PAGE_MISSES);
    begin_list(page, "misses");
    VECTOR_EACH (miss, misses) {
        Tree *tree = map_get(&page->trees_by_entry, (uintptr_t)miss->entry);
        begin_located_row(page, tree, miss->position);
        fprintf(page->out, ",%u,%.0f", tree->number, 100 * share_of_time(miss->cost));
        put_text(page, ",", place_text(miss->shown));
        put_text(page, ",", finding_sentence(miss));
        fputc(']', page->out);
    }
    fputc(']', page->out);
}

static const char *program_title(void)
{
    const char *source = source_file_of_command();
    return without_packages(basename(
        source ? arena_format(&journal.arena, "%.*s", (int)strcspn(source, " "), source) : program_name()));
}

static void put_index(Page *page, const Findings *findings)
{
    begin_element(page, "index", 0);
    put_text(page, "{\"program\":", program_title());
    fprintf(page->out, ",\"samples\":%.0f,\"optimized\":%.0f",
            journal.samples[EFFORT_QUICK] + journal.samples[EFFORT_FULL],
            share_of_time(journal.samples[EFFORT_FULL]));
    begin_list(page, "codes");
    VECTOR_EACH (tree, page->trees) {
        const Entry *entry = (*tree)->entry;
        begin_row(page);
        fprintf(page->out, "%.0f", 100 * share_of_time(entry_time(entry)));
        put_text(page, ",", without_packages(procedure_name(entry->root)));
        put_text(page, ",", procedure_name(entry->root));
        put_text(page, ",", entry_title(entry));
        fputc(']', page->out);
    }
    fputc(']', page->out);
    put_misses(page, findings);
    fputs("}</script>\n", page->out);
}

void report_page(FILE *out)
{
    Page page = {.out = out, .numbers.arena = &journal.arena, .trees_by_entry.arena = &journal.arena};
    fprintf(out, "%s<style>\n%s</style>\n", page_html, page_css);
    Findings findings = {0};
    Procedures roots = hottest_roots(PAGE_ROOTS);
    VECTOR_EACH (root, roots) {
        uint32_t before = findings.count;
        findings_add_lasting(&findings, *root, 0);
        Findings own = {findings.count ? findings.items + before : NULL, findings.count - before, 0};
        for (const Entry *entry = (*root)->entries; entry; entry = entry->older)
            if (entry_is_worth_showing(entry))
                put_entry(&page, entry, &own);
    }
    for (uint32_t i = 0; i < page.procedures.count; i++)
        put_procedure(&page, page.procedures.items[i], i);
    put_index(&page, &findings);
    fprintf(out, "<script>\n%s</script>\n", page_js);
}
