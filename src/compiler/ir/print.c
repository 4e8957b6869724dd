// The IR as text:
//
//   b3 <- b1 b7  x8.00
//     v12 int = add v9, 1
//     check below v12, v10 (exception)  [Cart.java:31@14 | 5=v4 6=v12]
//
// Constants appear where they are used. A frame state lists its frames innermost first, each with its
// position and its slots.
#include "compiler/ir/ir.h"
#include "compiler/ir/vector.h"
#include "compiler/query.h"
#include "heap/object.h"

#include <inttypes.h>

static const char *const op_names[] = {
#define X(name, text, ...) text,
    IR_OPS(X)
#undef X
};

static const char *const routine_names[] = {
#define X(name, function, ...) #function,
    SLOW_ROUTINES(X) LEAF_ROUTINES(X)
#undef X
};

static const char *const reason_names[] = {
#define X(name, text, ...) text,
    TRAP_REASONS(X)
#undef X
};

static const char *const kind_names[] = {"void", "int", "long", "float", "double", "ref", "vector"};
static const char *const fence_names[] = {"publish", "release", "acquire", "full"};
static const char *const rounding_names[] = {"nearest", "down", "up"};
static const char *const condition_names[] = {
    "eq", "ne", "lt", "ge", "gt", "le", "below", "above.or.equal", "above", "below.or.equal",
};

typedef struct Printer {
    FILE *out;
    const IrGraph *graph;
    Oracle *oracle;
} Printer;

void ir_print_position(FILE *out, const Position *position, Oracle *oracle)
{
    if (!oracle) {
        fprintf(out, "#%u@%u", position->method, position->bci);
        return;
    }
    const MethodDescription *method = oracle_method(oracle, position->method);
    const Name *source = classfile_source_file(method->file);
    int line = method_info_line(method->file, method->info, position->bci);
    if (source && line >= 0)
        fprintf(out, "%s:%d@%u", source->text, line, position->bci);
    else
        fprintf(out, "%s@%u", oracle_symbol_name(oracle, position->method), position->bci);
}

static void print_constant(FILE *out, const IrNode *node)
{
    Value value = {.j = node->immediate};
    switch (node->kind) {
    case KIND_REF: fputs("null", out); break;
    case KIND_FLOAT: fprintf(out, "%gf", (double)value.f); break;
    case KIND_DOUBLE: fprintf(out, "%gd", value.d); break;
    default: fprintf(out, "%" PRId64 "%s", value.j, node->kind == KIND_LONG ? "L" : "");
    }
}

static void print_value(const Printer *printer, IrRef ref)
{
    const IrNode *node = ir_node(printer->graph, ref);
    if (node->op == IR_CONSTANT)
        print_constant(printer->out, node);
    else if (node->op == IR_VIRTUAL)
        fprintf(printer->out, "o%" PRId64, node->immediate);
    else if (!ir_has(node, OP_FLOATS))
        fprintf(printer->out, "v%u", ref);
    else if (printer->oracle)
        fprintf(printer->out, "{%s}", oracle_symbol_name(printer->oracle, (SymbolId)node->immediate));
    else
        fprintf(printer->out, "#%" PRId64, node->immediate);
}

static void print_objects(const Printer *printer, const IrState *state)
{
    static const char *const part_names[] = {
        "; ", " ", " length=", " locks=", " absent=", " is=", " cache=", " text="};
    for (uint32_t i = 0; i < state->value_count; i++) {
        IrStateValue part = printer->graph->state_values.items[state->values + i];
        if (part_is_field(part.slot))
            fprintf(printer->out, " +%u=", part_offset(part.slot));
        else
            fputs(i ? part_names[part_offset(part.slot)] : "<", printer->out);
        print_value(printer, part.value);
    }
    fputc('>', printer->out);
}

static void print_state(const Printer *printer, IrStateId id)
{
    const IrGraph *graph = printer->graph;
    fputs(graph->states.items[id].needs_unwinding ? "  unwinds " : "  ", printer->out);
    for (; id; id = graph->states.items[id].outer) {
        const IrState *state = &graph->states.items[id];
        if (state->holds_objects) {
            print_objects(printer, state);
            continue;
        }
        fputc('[', printer->out);
        ir_print_position(printer->out, &graph->positions.items[state->position], printer->oracle);
        for (uint32_t i = 0; i < state->value_count; i++) {
            IrStateValue entry = graph->state_values.items[state->values + i];
            fprintf(printer->out, "%s %u=", i ? "" : " |", entry.slot);
            print_value(printer, entry.value);
        }
        fputc(']', printer->out);
    }
}

static void print_vector_form(FILE *out, const IrNode *node)
{
    static const char *const operation_names[] = {
#define X(name, text) text,
        LANE_OPERATIONS(X)
#undef X
    };
    VectorForm form = {.bits = node->immediate};
    if (node->op == IR_VECTOR || node->op == IR_VECTOR_REDUCE)
        fprintf(out, " %s", operation_names[form.operation]);
    fprintf(out, " %s*%d%s", type_keyword(node->detail), form.size >> type_size_log2(node->detail),
            form.is_unsigned ? " unsigned" : "");
    if (form.other && form.other != node->detail)
        fprintf(out, " as %s", type_keyword(form.other));
    if (form.is_upper)
        fputs(" upper", out);
    if (form.stride > 1)
        fprintf(out, " stride %d", form.stride);
    if (form.number)
        fprintf(out, " %+d", form.number);
}

static void print_detail(FILE *out, const IrNode *node)
{
    if (ir_is_vector_operation(node) && node->op != IR_VECTOR_END)
        print_vector_form(out, node);
    switch (node->op) {
    case IR_TEST:
    case IR_SELECT:
    case IR_CHECK:
    case IR_BRANCH:
        fprintf(out, " %s%s", condition_names[node->detail],
                node->flags & IR_IF_UNORDERED ? ".or.unordered" : "");
        break;
    case IR_LOAD:
    case IR_STORE:
    case IR_LOAD_THREAD:
    case IR_STORE_THREAD:
    case IR_LOAD_METADATA: fprintf(out, " %s%+" PRId64, type_keyword(node->detail), node->immediate); break;
    case IR_NARROW:
    case IR_LOAD_ELEMENT:
    case IR_STORE_ELEMENT:
    case IR_LOAD_RAW:
    case IR_STORE_RAW: fprintf(out, " %s", type_keyword(node->detail)); break;
    case IR_FENCE: fprintf(out, " %s", fence_names[node->detail]); break;
    case IR_ROUND: fprintf(out, " %s", rounding_names[node->detail]); break;
    case IR_CALL_ROUTINE:
    case IR_CALL_LEAF: fprintf(out, " %s", routine_names[node->immediate]); break;
    default: break;
    }
    if ((node->op == IR_LOAD_ELEMENT || node->op == IR_STORE_ELEMENT) && node->immediate)
        fprintf(out, "%+" PRId64, node->immediate);
    if (node->flags & IR_NO_BARRIER)
        fputs(" no.barrier", out);
}

static void print_successors(const Printer *printer, const IrNode *node)
{
    const IrBlock *block = ir_block(printer->graph, node->block);
    uint32_t shown = node->op == IR_SWITCH ? 1 : block->successors.count;
    for (uint32_t i = 0; i < shown; i++)
        fprintf(printer->out, "%s b%u", i ? "" : " ->", block->successors.items[i]);
    if (node->op != IR_SWITCH)
        return;
    const IrSwitch *table = &printer->graph->switches.items[node->immediate];
    for (const IrCase *entry = table->cases; entry < table->cases + table->count; entry++)
        fprintf(printer->out, " %d:b%u", entry->key, block->successors.items[entry->successor]);
}

static void print_node(const Printer *printer, IrRef ref)
{
    FILE *out = printer->out;
    const IrNode *node = ir_node(printer->graph, ref);
    fputs("  ", out);
    if (node->kind != KIND_VOID)
        fprintf(out, "v%u %s = ", ref, kind_names[node->kind]);
    fputs(op_names[node->op], out);
    print_detail(out, node);
    for (uint32_t i = 0; i < node->operand_count; i++) {
        fputs(i ? ", " : " ", out);
        print_value(printer, ir_operand(printer->graph, node, i));
    }
    if (node->op == IR_CHECK || node->op == IR_TRAP)
        fprintf(out, " (%s)", reason_names[node->reason]);
    if (ir_has(node, OP_ENDS))
        print_successors(printer, node);
    if (node->state)
        print_state(printer, node->state);
    fputc('\n', out);
}

void ir_print(FILE *out, const IrGraph *graph, Oracle *oracle)
{
    Printer printer = {out, graph, oracle};
    for (IrBlockId id = IR_ENTRY_BLOCK; id < graph->blocks.count; id++) {
        const IrBlock *block = ir_block(graph, id);
        if (!block->first)
            continue;
        fprintf(out, "b%u%s", id, block->predecessors.count ? " <-" : "");
        VECTOR_EACH (predecessor, block->predecessors)
            fprintf(out, " b%u", *predecessor);
        if (block->is_cold)
            fputs("  cold\n", out);
        else
            fprintf(out, "  x%.2f\n", (double)block->frequency);
        IR_EACH_NODE (graph, ref, id)
            if (ir_node(graph, ref)->op != IR_NOP)
                print_node(&printer, ref);
    }
}
