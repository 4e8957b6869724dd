// The loop pass of the full effort: the order of its steps.
//
// Each step treats all loops, and the graph is then tidied and analyzed once. So the cost is a small
// multiple of the graph's size, however many loops there are.
#include "compiler/passes/loops.h"

#include "compiler/passes/copy.h"
#include "compiler/passes/passes.h"

enum { UNROLL_ROUNDS = 2, UNSWITCH_ROUNDS = 2, GROWTH_LIMIT = 8000 };

#define WARM_FREQUENCY 0.1f
#define FEWEST_TRIPS 1.5f

typedef struct LoopPass {
    Flow flow;
    uint32_t node_limit; // For copying.
    bool is_untidy;
} LoopPass;

// Next to a call on each iteration, nothing here would be noticed.
static bool is_promising(const Flow *flow, const Loop *loop)
{
    return loop->latch && !loop->usually_calls && flow_frequency(flow, loop->header) >= WARM_FREQUENCY &&
           flow_frequency(flow, loop->preheader) > 0 && loop_usual_trips(flow, loop) >= FEWEST_TRIPS;
}

static bool run_step(LoopPass *pass, bool (*step)(Flow *flow, Loop *loop))
{
    Flow *flow = &pass->flow;
    bool changed = false;
    VECTOR_EACH (loop, flow->loops) {
        if (is_promising(flow, *loop) && flow->graph->nodes.count < pass->node_limit)
            changed |= step(flow, *loop);
    }
    copies_merge(flow);
    pass->is_untidy |= changed;
    return changed;
}

static void verify(const Flow *flow, const char *after)
{
    if (flow->compilation->request->check)
        ir_verify(flow->graph, after);
}

static void simplify(Compilation *compilation)
{
    pass_simplify_phis(compilation);
    pass_number_values(compilation);
    pass_simplify_phis(compilation);
}

static void refresh(LoopPass *pass)
{
    pass_simplify_phis(pass->flow.compilation);
    pass_remove_dead_code(pass->flow.compilation);
    flow_analyze_loops(&pass->flow, pass->flow.compilation);
}

static void tidy(LoopPass *pass, const char *after)
{
    Compilation *compilation = pass->flow.compilation;
    if (!pass->is_untidy)
        return;
    verify(&pass->flow, after);
    simplify(compilation);
    pass_remove_dead_code(compilation);
    flow_analyze_loops(&pass->flow, compilation);
    verify(&pass->flow, "value numbering");
    pass->is_untidy = false;
}

static void hoist(LoopPass *pass)
{
    if (run_step(pass, loop_test_on_entry))
        refresh(pass);
    if (!is_enabled(pass->flow.compilation, PASS_HOIST))
        return;
    run_step(pass, loop_hoist);
    tidy(pass, "hoisting");
    for (unsigned round = 0; round < UNSWITCH_ROUNDS && run_step(pass, loop_unswitch_or_peel); round++) {
        tidy(pass, "unswitching");
        run_step(pass, loop_hoist);
        tidy(pass, "hoisting");
    }
}

void pass_optimize_loops(Compilation *compilation)
{
    if (!compilation->has_loops || !is_full_effort(compilation))
        return;
    LoopPass pass = {.node_limit = 2 * compilation->graph.nodes.count + GROWTH_LIMIT};
    pass_remove_dead_code(compilation);
    flow_analyze_loops(&pass.flow, compilation);
    VECTOR_EACH (loop, pass.flow.loops) {
        if ((*loop)->latch && (*loop)->usually_calls)
            LOOP_REMARK(&pass.flow, *loop, PASS_VECTORIZE, false, "it makes a call that is not inlined");
        else if ((*loop)->latch && !is_promising(&pass.flow, *loop))
            LOOP_REMARK(&pass.flow, *loop, PASS_VECTORIZE, false,
                        "it has seldom run, or has seldom been repeated");
    }

    for (unsigned round = 0;
         round < UNROLL_ROUNDS && is_enabled(compilation, PASS_UNROLL) && run_step(&pass, loop_unroll_fully);
         round++)
        tidy(&pass, "full unrolling");
    if (is_enabled(compilation, PASS_HOIST) && run_step(&pass, loop_split_off_rare_paths))
        refresh(&pass);
    hoist(&pass);
    if (is_enabled(compilation, PASS_LOAD))
        run_step(&pass, loop_forward_stores);
    tidy(&pass, "forwarding");
    if (is_enabled(compilation, PASS_BOUNDS)) {
        run_step(&pass, loop_count_iterations);
        run_step(&pass, loop_guard);
    }
    run_step(&pass, loop_vectorize_or_unroll);
    if (pass.is_untidy) {
        verify(&pass.flow, "stages");
        simplify(compilation);
    }
}
