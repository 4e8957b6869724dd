// The pipeline. Most optimization happens while the graph is built; the passes after that do what
// needs whole loops, and clear away what folding left unused.
#include "compiler/backend/backend.h"
#include "compiler/frontend/frontend.h"
#include "compiler/notes.h"
#include "compiler/passes/passes.h"

typedef struct Pass {
    const char *name;
    void (*run)(Compilation *compilation);
} Pass;

static const Pass passes[] = {
    {"build", frontend_build_graph},      {"diamonds", pass_flatten_diamonds},
    {"phis", pass_simplify_phis},         {"bounds", pass_remove_range_checks},
    {"loops", pass_optimize_loops},       {"constants", pass_hold_constants},
    {"dead code", pass_remove_dead_code},
};

static void dump(Compilation *compilation, const Pass *pass)
{
    FILE *out = compilation->request->ir_output;
    fprintf(out, "== %s", oracle_symbol_name(compilation->oracle, SYMBOL_ROOT));
    if (compilation->request->entry_bci != BCI_METHOD_ENTRY)
        fprintf(out, " from bytecode %u", compilation->request->entry_bci);
    fprintf(out, " after %s\n", pass->name);
    remarks_print(out, compilation);
    ir_print(out, &compilation->graph, compilation->oracle);
}

const char *compile_method(Arena *arena, const CompileRequest *request, Unit *unit)
{
    Compilation compilation = {
        .request = request,
        .arena = arena,
        .oracle = request->oracle,
        .wants_remarks = request->effort == EFFORT_FULL || request->wants_notes || request->ir_output,
    };
    ir_init(&compilation.graph, arena);

    for (const Pass *pass = passes; pass < passes + COUNT_OF(passes); pass++) {
        pass->run(&compilation);
        if (compilation.wants_remarks) // The nodes that later passes add stand for no one bytecode.
            ir_note_origin(arena, &compilation.graph.origins, compilation.graph.nodes.count,
                           (Position){.method = SYMBOL_NONE});
        if (compilation.failure)
            return compilation.failure;
        if (request->ir_output)
            dump(&compilation, pass);
        if (request->check)
            ir_verify(&compilation.graph, pass->name);
    }

    *unit = (Unit){.entry_bci = request->entry_bci,
                   .effort = request->effort,
                   .bytecode_size = compilation.bytecode_size};
    oracle_finish(request->oracle, unit);
    const char *failure = backend_compile(&compilation.graph, &request->machine, request->check, unit);
    if (!failure && compilation.wants_remarks)
        unit->notes = notes_write(&compilation, unit->symbol_count);
    return failure;
}
