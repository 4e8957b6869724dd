// The back end on its own. Random graphs, with irreducible loops, calls and more values than registers, are
// compiled for each heap shift and with or without optional instructions, run, and compared with an
// evaluator.
#include "compiler/backend/backend.h"

#include "classfile/descriptor.h"
#include "code/convention.h"
#include "heap/object.h"
#include "random.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>

#include <cmocka.h>

enum {
    VARIABLE_LIMIT = 48,
    BLOCK_LIMIT = 40,
    PARAMETER_COUNT = 9,
    ARRAY_LENGTH = 16,
    FUEL = 200,
    FUEL_VARIABLE = 0
};

// ---- Making graphs ----

// Variables are turned into SSA by giving each merge a phi for all that can change.
static struct {
    IrGraph graph;
    IrBlockId block;
    uint32_t variable_count, changing_count;
    IrRef variables[BLOCK_LIMIT][VARIABLE_LIMIT]; // At the end of each block so far.
    IrRef array;
} maker;

#define PICK(Type, ...) ((const Type[]){__VA_ARGS__}[random_below(COUNT_OF(((const Type[]){__VA_ARGS__})))])
#define ADD(node, ...) add(node, COUNT_OF(((IrRef[]){__VA_ARGS__})), (IrRef[]){__VA_ARGS__})
#define NODE(operation, result, ...) ((IrNode){.op = IR_##operation, .kind = result, __VA_ARGS__})

static bool is_float(Kind kind)
{
    return kind == KIND_FLOAT || kind == KIND_DOUBLE;
}

static Kind variable_kind(uint32_t variable)
{
    return (const Kind[]){KIND_INT, KIND_LONG, KIND_DOUBLE, KIND_FLOAT}[variable % 4];
}

static IrRef add(IrNode node, size_t count, const IrRef *operands)
{
    node.operand_count = (uint16_t)count;
    IrRef ref = ir_add_node(&maker.graph, node, operands);
    ir_append(&maker.graph, maker.block, ref);
    return ref;
}

static Value from_long(Kind kind, int64_t number)
{
    Value value = {0};
    if (kind == KIND_FLOAT)
        value.f = (float)number;
    else if (kind == KIND_DOUBLE)
        value.d = (double)number;
    else
        value.j = kind == KIND_INT ? (int32_t)number : number;
    return value;
}

static IrRef constant(Kind kind, int64_t number)
{
    return ir_add_constant(&maker.graph, kind, from_long(kind, number).j);
}

static IrRef any_constant(Kind kind)
{
    return constant(kind, PICK(int64_t, 0, 0, 1, -1, 5, 63, 64, 255, 65535, -129, 74565, UINT32_MAX,
                               INT32_MIN, INT64_MIN));
}

static IrRef any(Kind kind)
{
    if (!random_below(5))
        return any_constant(kind);
    uint32_t variable;
    do
        variable = random_below(maker.variable_count);
    while (variable_kind(variable) != kind);
    return maker.variables[maker.block][variable];
}

static Kind any_kind(void)
{
    return variable_kind(random_below(4));
}

static IrNode comparison(IrOp op, Kind result, Kind compared)
{
    uint8_t condition = (uint8_t)random_below(is_float(compared) ? IF_BELOW : IF_BELOW_OR_EQUAL + 1);
    return (IrNode){
        .op = op, .kind = result, .detail = condition, .flags = random_below(2) ? IR_IF_UNORDERED : 0};
}

static BasicType any_type(Kind kind)
{
    if (kind == KIND_INT)
        return PICK(BasicType, TYPE_INT, TYPE_BYTE, TYPE_CHAR, TYPE_SHORT, TYPE_BOOLEAN);
    return kind == KIND_LONG ? TYPE_LONG : kind == KIND_FLOAT ? TYPE_FLOAT : TYPE_DOUBLE;
}

static IrRef any_index(void)
{
    return ADD(NODE(AND, KIND_INT, ), any(KIND_INT), constant(KIND_INT, ARRAY_LENGTH - 1));
}

// A variable, or something that the next node may fold.
static IrRef any_operand(Kind kind)
{
    switch (random_below(is_float(kind) ? 8 : 12)) {
    case 0: return ADD(NODE(LOAD_ELEMENT, kind, .detail = any_type(kind)), maker.array, any_index());
    case 1:
        return ADD(NODE(LOAD, kind, .detail = any_type(kind), .immediate = 8 * random_below(9)), maker.array);
    case 2: return is_float(kind) ? any(kind) : ADD(NODE(AND, kind, ), any(kind), any(kind));
    case 8:
    case 9:
        return ADD(((IrNode){.op = PICK(IrOp, IR_SHL, IR_SHR, IR_USHR, IR_ROTATE_LEFT), .kind = kind}),
                   any(kind), constant(KIND_INT, random_below(64)));
    case 10:
        return ADD(((IrNode){.op = PICK(IrOp, IR_AND, IR_XOR, IR_MUL), .kind = kind}), any(kind),
                   any_constant(kind));
    case 11: return ADD(NODE(CONVERT, kind, ), any(kind == KIND_INT ? KIND_LONG : KIND_INT));
    default: return any(kind);
    }
}

static IrRef add_binary(IrNode node, Kind kind)
{
    IrRef plain = any(kind), foldable = any_operand(kind);
    return random_below(2) ? ADD(node, plain, foldable) : ADD(node, foldable, plain);
}

// The callee returns its second integer argument, or leaves its first floating-point one where it is.
static IrRef add_call(Kind kind)
{
    IrRef operands[12] = {ir_add_node(&maker.graph, NODE(SYMBOL, KIND_INT, ), NULL), any(KIND_LONG),
                          any(kind)};
    uint32_t count = 3 + random_below(COUNT_OF(operands) - 2);
    for (uint32_t i = 3; i < count; i++)
        operands[i] = any(any_kind());
    IrState state = {.values = maker.graph.state_values.count, .value_count = random_below(4)};
    for (uint32_t i = 0; i < state.value_count; i++)
        VECTOR_PUSH(maker.graph.arena, maker.graph.state_values, (IrStateValue){i, any(any_kind())});
    VECTOR_PUSH(maker.graph.arena, maker.graph.states, state);
    return add(NODE(CALL, kind, .state = maker.graph.states.count - 1), count, operands);
}

static IrRef add_integer(Kind kind)
{
    Kind other = any_kind();
    switch (random_below(kind == KIND_INT ? 9 : 7)) {
    case 0: {
        IrNode shift = {.op = PICK(IrOp, IR_SHL, IR_SHR, IR_USHR, IR_ROTATE_LEFT), .kind = kind};
        return ADD(shift, any(kind), any(KIND_INT));
    }
    case 1: {
        IrRef divisor = ADD(NODE(OR, kind, ), any(kind), constant(kind, 1));
        return ADD(((IrNode){.op = PICK(IrOp, IR_DIV, IR_REM), .kind = kind}), any(kind), divisor);
    }
    case 2: return ADD(comparison(IR_SELECT, kind, other), any(other), any(other), any(kind), any(kind));
    case 3:
        return add_binary(kind == KIND_LONG ? NODE(MUL_HIGH, kind, )
                                            : NODE(COMPARE, kind, .immediate = PICK(int, -1, 1)),
                          kind == KIND_LONG ? kind : other);
    case 7: return add_binary(comparison(IR_TEST, kind, other), other);
    case 8:
        return ADD(NODE(NARROW, kind, .detail = PICK(BasicType, TYPE_BYTE, TYPE_CHAR, TYPE_SHORT)),
                   any(kind));
    default:
        return add_binary(
            (IrNode){.op = PICK(IrOp, IR_ADD, IR_SUB, IR_MUL, IR_AND, IR_OR, IR_XOR), .kind = kind}, kind);
    }
}

static IrRef add_value(Kind kind, bool may_call)
{
    Kind other = any_kind();
    switch (random_below(10)) {
    case 0: return may_call ? add_call(kind) : any(kind);
    case 1: return other == kind ? any(kind) : ADD(NODE(CONVERT, kind, ), any_operand(other));
    case 2:
        return ADD(((IrNode){.op = is_float(kind) && random_below(2) ? IR_ABS : IR_NEG, .kind = kind}),
                   any(kind));
    default: break;
    }
    if (!is_float(kind))
        return add_integer(kind);
    return add_binary((IrNode){.op = PICK(IrOp, IR_ADD, IR_SUB, IR_MUL, IR_DIV), .kind = kind}, kind);
}

// Which NaN an operation gives is left open, so no float's bits are kept.
static void add_statement(bool may_call)
{
    uint32_t variable = 1 + random_below(maker.changing_count - 1);
    Kind kind = variable_kind(variable);
    IrRef value = maker.variables[maker.block][variable] = add_value(kind, may_call);
    if (!is_float(kind) && !random_below(4))
        ADD(NODE(STORE_ELEMENT, KIND_VOID, .detail = any_type(kind)), maker.array, any_index(), value);
}

// Each block goes on to the next, and perhaps elsewhere: backward, or to several later ones.
static void add_edges(uint32_t count)
{
    ir_block(&maker.graph, IR_ENTRY_BLOCK)->frequency = 1;
    for (IrBlockId id = IR_ENTRY_BLOCK; id < count; id++) {
        ir_add_block(&maker.graph);
        ir_block(&maker.graph, id + 1)->frequency = PICK(float, 0, 0.1f, 0.5f, 1, 1, 8);
    }
    for (IrBlockId id = IR_ENTRY_BLOCK; id < count; id++) {
        ir_add_edge(&maker.graph, id, id + 1);
        if (id > IR_ENTRY_BLOCK && !random_below(4)) {
            ir_add_edge(&maker.graph, id, id - random_below(MIN(id - 1, 8U)));
            continue;
        }
        for (IrBlockId to = id + 2; to <= count && to < id + 6; to++) {
            if (!random_below(5))
                ir_add_edge(&maker.graph, id, to);
        }
    }
}

static void add_switch(uint32_t successor_count)
{
    uint32_t count = 1 + random_below(60), step = PICK(uint32_t, 1, 2, 9);
    IrCase *cases = ARENA_ARRAY(maker.graph.arena, IrCase, count);
    for (uint32_t i = 0; i < count; i++)
        cases[i] = (IrCase){(int32_t)(i * step) - 20, random_below(successor_count)};
    VECTOR_PUSH(maker.graph.arena, maker.graph.switches, (IrSwitch){cases, count});
    IrRef key = ADD(NODE(REM, KIND_INT, ), any(KIND_INT), constant(KIND_INT, 50));
    ADD(NODE(SWITCH, KIND_VOID, .immediate = maker.graph.switches.count - 1), key);
}

static void end_block(void)
{
    const IrBlock *block = ir_block(&maker.graph, maker.block);
    IrRef *variables = maker.variables[maker.block];
    Kind kind = any_kind();
    if (block->successors.count == 0) {
        IrRef sum = constant(KIND_LONG, 0);
        for (uint32_t i = 0; i < maker.variable_count; i += 1 + random_below(2)) {
            IrRef term =
                variable_kind(i) == KIND_LONG ? variables[i] : ADD(NODE(CONVERT, KIND_LONG, ), variables[i]);
            sum =
                ADD(NODE(ADD, KIND_LONG, ), ADD(NODE(MUL, KIND_LONG, ), sum, constant(KIND_LONG, 31)), term);
        }
        ADD(NODE(RETURN, KIND_VOID, ), sum);
    } else if (block->successors.count == 1) {
        add(NODE(JUMP, KIND_VOID, ), 0, NULL);
    } else if (block->successors.count > 2) {
        add_switch(block->successors.count);
    } else if (block->successors.items[1] > maker.block) {
        add_binary(comparison(IR_BRANCH, KIND_VOID, kind), kind);
    } else {
        variables[FUEL_VARIABLE] =
            ADD(NODE(SUB, KIND_INT, ), variables[FUEL_VARIABLE], constant(KIND_INT, 7));
        IrRef chance = ADD(NODE(ADD, KIND_INT, ), any_index(), variables[FUEL_VARIABLE]);
        ADD(NODE(BRANCH, KIND_VOID, .detail = IF_LT), chance, constant(KIND_INT, 1 + random_below(FUEL)));
    }
}

static void begin_block(IrBlockId id)
{
    const IrBlock *block = ir_block(&maker.graph, id);
    IrRef *variables = maker.variables[id];
    maker.block = id;
    if (id != IR_ENTRY_BLOCK) {
        memcpy(variables, maker.variables[id - 1], sizeof maker.variables[id]);
        for (uint32_t i = 0; i < maker.changing_count && block->predecessors.count > 1; i++)
            variables[i] =
                add(NODE(PHI, variable_kind(i), ), block->predecessors.count, (IrRef[BLOCK_LIMIT]){0});
        return;
    }
    IrRef parameters[PARAMETER_COUNT];
    for (uint32_t i = 0; i < PARAMETER_COUNT; i++)
        parameters[i] = add(NODE(PARAMETER, i ? KIND_LONG : KIND_REF, ), 0, NULL);
    maker.array = parameters[0];
    variables[FUEL_VARIABLE] = constant(KIND_INT, FUEL);
    for (uint32_t i = 1; i < maker.variable_count; i++) {
        IrRef parameter = parameters[1 + random_below(PARAMETER_COUNT - 1)];
        variables[i] =
            variable_kind(i) == KIND_LONG ? parameter : ADD(NODE(CONVERT, variable_kind(i), ), parameter);
    }
}

static void make_graph(Arena *arena)
{
    IrGraph *graph = &maker.graph;
    ir_init(graph, arena);
    VECTOR_PUSH(arena, graph->positions, (Position){.caller = POSITION_NONE});
    maker.variable_count = 4 + random_below(VARIABLE_LIMIT - 4);
    maker.changing_count = 2 + random_below(maker.variable_count - 1);
    uint32_t count = 1 + random_below(BLOCK_LIMIT - 1), call_rarity = 1 + random_below(8);
    add_edges(count);
    for (IrBlockId id = IR_ENTRY_BLOCK; id <= count; id++) {
        begin_block(id);
        for (uint32_t i = random_below(10); i > 0; i--)
            add_statement(!random_below(call_rarity));
        end_block();
    }
    for (IrBlockId id = IR_ENTRY_BLOCK; id <= count; id++) {
        const IrBlock *block = ir_block(graph, id);
        const IrNode *phi = ir_node(graph, block->first);
        for (uint32_t variable = 0; phi->op == IR_PHI; phi = ir_node(graph, phi->next), variable++) {
            for (uint32_t i = 0; i < phi->operand_count; i++)
                ir_operands(graph, phi)[i] = maker.variables[block->predecessors.items[i]][variable];
        }
    }
}

// ---- Evaluating them: an int is kept sign-extended, and a float widened ----

typedef struct Number {
    int64_t integer;
    double real;
} Number;

static Number *numbers;
static uint8_t *expected_array;

static Number number_of(Kind kind, Value value)
{
    return (Number){value.j, kind == KIND_FLOAT ? value.f : value.d};
}

static Number operand(const IrNode *node, uint32_t index)
{
    IrRef ref = ir_operand(&maker.graph, node, index);
    const IrNode *source = ir_node(&maker.graph, ref);
    return source->op == IR_CONSTANT ? number_of(source->kind, (Value){.j = source->immediate})
                                     : numbers[ref];
}

static Kind operand_kind(const IrNode *node)
{
    return ir_node(&maker.graph, ir_operand(&maker.graph, node, 0))->kind;
}

static int64_t compare(const IrNode *node, int64_t if_unordered, bool is_unsigned)
{
    Number a = operand(node, 0), b = operand(node, 1);
    if (is_float(operand_kind(node)))
        return isunordered(a.real, b.real) ? if_unordered : (a.real > b.real) - (a.real < b.real);
    int64_t bias = is_unsigned ? INT64_MIN : 0;
    return ((a.integer ^ bias) > (b.integer ^ bias)) - ((a.integer ^ bias) < (b.integer ^ bias));
}

static bool holds(const IrNode *node)
{
    int64_t order = compare(node, 2, node->detail >= IF_BELOW);
    bool outcomes[] = {order == 0, (order < 0), (order > 0), (order < 0), (order > 0)};
    return order == 2 ? node->flags & IR_IF_UNORDERED : outcomes[node->detail / 2] ^ (node->detail & 1);
}

static Number load(const IrNode *node, const uint8_t *at)
{
    Value value = {0};
    unsigned bits = 8U << type_size_log2(node->detail);
    memcpy(&value, at, bits / 8);
    if (node->detail == TYPE_BYTE || node->detail == TYPE_SHORT)
        value.j = (int64_t)(value.bits << (64 - bits)) >> (64 - bits);
    return number_of(node->kind, value);
}

static uint8_t *element(const IrNode *node)
{
    return expected_array + ARRAY_ELEMENTS_OFFSET +
           (operand(node, 1).integer << type_size_log2(node->detail));
}

static int64_t saturate(double real, int64_t most)
{
    return isnan(real) ? 0 : real >= (double)most ? most : real <= (double)~most ? ~most : (int64_t)real;
}

static int64_t evaluate_integer(const IrNode *node, int64_t a, int64_t b)
{
    unsigned mask = node->kind == KIND_INT ? 31 : 63, count = (unsigned)b & mask;
    uint64_t bits = node->kind == KIND_INT ? (uint32_t)a : (uint64_t)a;
    switch (node->op) {
    case IR_ADD: return a + b;
    case IR_SUB: return a - b;
    case IR_MUL: return a * b;
    case IR_MUL_HIGH: return (int64_t)((__int128)a * b >> 64);
    case IR_DIV: return b == -1 ? -a : a / b;
    case IR_REM: return b == -1 ? 0 : a % b;
    case IR_NEG: return -a;
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_SHL: return (int64_t)(bits << count);
    case IR_SHR: return a >> count;
    case IR_USHR: return (int64_t)(bits >> count);
    case IR_ROTATE_LEFT: return (int64_t)(bits << count | bits >> (-count & mask));
    case IR_NARROW:
        return node->detail == TYPE_BYTE ? (int8_t)a : node->detail == TYPE_CHAR ? (uint16_t)a : (int16_t)a;
    case IR_COMPARE: return compare(node, node->immediate, false);
    case IR_TEST: return holds(node);
    case IR_SELECT: return operand(node, holds(node) ? 2 : 3).integer;
    default:
        return is_float(operand_kind(node))
                   ? saturate(operand(node, 0).real, mask == 31 ? INT32_MAX : INT64_MAX)
                   : a;
    }
}

// A double has so many digits that rounding its result again gives the float's.
static double evaluate_real(const IrNode *node, double a, double b)
{
    switch (node->op) {
    case IR_ADD: return a + b;
    case IR_SUB: return a - b;
    case IR_MUL: return a * b;
    case IR_DIV: return a / b;
    case IR_NEG: return -a;
    case IR_ABS: return fabs(a);
    default:
        return is_float(operand_kind(node))
                   ? a
                   : number_of(node->kind, from_long(node->kind, operand(node, 0).integer)).real;
    }
}

static Number evaluate_node(const IrNode *node)
{
    Number a = operand(node, 0), b = operand(node, node->operand_count > 1);
    switch (node->op) {
    case IR_LOAD: return load(node, expected_array + node->immediate);
    case IR_LOAD_ELEMENT: return load(node, element(node));
    case IR_STORE_ELEMENT:
        memcpy(element(node), (Number[]){operand(node, 2)}, 1U << type_size_log2(node->detail));
        return a;
    case IR_CALL: return operand(node, 2);
    default:
        if (is_float(node->kind))
            return (Number){.real = evaluate_real(node, a.real, b.real)};
        return (Number){.integer = evaluate_integer(node, a.integer, b.integer)};
    }
}

static uint32_t choose_successor(const IrNode *node)
{
    if (node->op != IR_SWITCH)
        return node->op == IR_BRANCH && !holds(node);
    const IrSwitch *table = &maker.graph.switches.items[node->immediate];
    for (uint32_t i = 0; i < table->count; i++) {
        if (table->cases[i].key == operand(node, 0).integer)
            return table->cases[i].successor;
    }
    return 0;
}

static void enter_block(IrBlockId from, const IrBlock *block)
{
    uint32_t edge = 0, count = 0;
    while (block->predecessors.items[edge] != from)
        edge++;
    Number arriving[VARIABLE_LIMIT];
    for (IrRef phi = block->first; ir_node(&maker.graph, phi)->op == IR_PHI; phi++)
        arriving[count++] = operand(ir_node(&maker.graph, phi), edge);
    memcpy(&numbers[block->first], arriving, count * sizeof(Number));
}

static int64_t evaluate(const int64_t *parameters)
{
    const IrGraph *graph = &maker.graph;
    numbers = ARENA_ARRAY(graph->arena, Number, graph->nodes.count);
    for (IrBlockId id = IR_ENTRY_BLOCK;;) {
        IR_EACH_NODE (graph, ref, id) {
            const IrNode *node = ir_node(graph, ref);
            if (node->op == IR_PARAMETER) {
                numbers[ref].integer = *parameters++;
            } else if (node->op != IR_PHI && !ir_has(node, OP_ENDS)) {
                Number result = evaluate_node(node);
                numbers[ref] = (Number){node->kind == KIND_INT ? (int32_t)result.integer : result.integer,
                                        node->kind == KIND_FLOAT ? (float)result.real : result.real};
            }
        }
        const IrNode *last = ir_node(graph, ir_block(graph, id)->last);
        if (last->op == IR_RETURN)
            return operand(last, 0).integer;
        IrBlockId next = ir_block(graph, id)->successors.items[choose_successor(last)];
        enter_block(id, ir_block(graph, next));
        id = next;
    }
}

// ---- Running them ----

enum { ARRAY_SIZE = 256, CALLEE_START = ARRAY_SIZE, CODE_START = 2 * ARRAY_SIZE, AREA_SIZE = 1 << 20 };

// Calls code in Hearth's convention with nine integer arguments. The callee for its calls trashes registers.
int64_t run_code(const int64_t *arguments, const void *code);
extern const uint8_t callee[], callee_end[];
#if defined(__aarch64__)
__asm__(".text\n"
        "run_code: sub sp, sp, 176; ldr x9, [x0, 64]; str x9, [sp]\n"
        "  .irp n, 8, 9, 10, 11, 12, 13, 14, 15\n str d\\n, [sp, 8 * (\\n - 7)]\n .endr\n"
        "  .irp n, 19, 20, 21, 22, 23, 24, 25, 26, 29, 30\n str x\\n, [sp, 8 * (\\n - 10)]\n .endr\n"
        "  mov x16, x1; ldp x6, x7, [x0, 48]; ldp x4, x5, [x0, 32]; ldp x2, x3, [x0, 16]; ldp x0, x1, [x0]; "
        "blr x16\n"
        "  .irp n, 8, 9, 10, 11, 12, 13, 14, 15\n ldr d\\n, [sp, 8 * (\\n - 7)]\n .endr\n"
        "  .irp n, 19, 20, 21, 22, 23, 24, 25, 26, 29, 30\n ldr x\\n, [sp, 8 * (\\n - 10)]\n .endr\n"
        "  add sp, sp, 176; ret\n"
        "callee: mov x0, x1\n"
        "  .irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25, 26, 29\n"
        "  mvn x\\n, x\\n\n .endr\n"
        "  .irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, "
        "25, 26, 27\n"
        "  movi v\\n\\().16b, 255\n .endr\n ret\n"
        "callee_end:\n");

static uint32_t call_field(int32_t distance)
{
    return (uint32_t)distance / 4 % (1 << 26);
}
#else
__asm__(
    ".text\n"
    "run_code: .irp r, rbx, rbp, r12, r13, r14, r15\n push %\\r\n .endr\n"
    "  mov %rsi, %rax; mov %rdi, %r10; push 64(%r10); push 56(%r10); push 48(%r10)\n"
    "  mov (%r10), %rdi; mov 8(%r10), %rsi; mov 16(%r10), %rdx; mov 24(%r10), %rcx\n"
    "  mov 32(%r10), %r8; mov 40(%r10), %r9; call *%rax; add $24, %rsp\n"
    "  .irp r, r15, r14, r13, r12, rbp, rbx\n pop %\\r\n .endr\n ret\n"
    "callee: mov %rsi, %rax\n"
    "  .irp r, rbx, rcx, rdx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14\n not %\\r\n .endr\n"
    "  .irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n pcmpeqd %xmm\\n, %xmm\\n\n .endr\n ret\n"
    "callee_end:\n");

static uint32_t call_field(int32_t distance)
{
    return (uint32_t)distance - 4;
}
#endif

static void install(const Unit *unit, uint8_t *area)
{
    uint8_t *code = area + CODE_START;
    assert_true(unit->code.length <= AREA_SIZE - CODE_START);
    memcpy(code, unit->code.data, unit->code.length);
    for (const Relocation *at = unit->relocations; at < unit->relocations + unit->relocation_count; at++) {
        if (at->kind == RELOCATE_ADDRESS) // The callee has no use for its method.
            continue;
        uint32_t field;
        memcpy(&field, code + at->offset, sizeof field);
        field += at->kind == RELOCATE_CALL ? call_field(CALLEE_START - CODE_START - (int32_t)at->offset)
                                           : (uint32_t)(uintptr_t)code;
        memcpy(code + at->offset, &field, sizeof field);
    }
    __builtin___clear_cache((char *)area, (char *)code + unit->code.length);
}

static void expect_patchable_sites(const Unit *unit)
{
    for (uint32_t i = 0; i < unit->sites.site_count; i++) {
        uint32_t next = i + 1 < unit->sites.site_count ? unit->sites.index[i + 1].key : unit->code.length;
        assert_true(unit->sites.index[i].key + PATCH_SIZE <= next);
    }
}

static void agrees_with_the_evaluator(UNUSED void **state)
{
    uint8_t *area = mmap((void *)LOW_CODE_START, AREA_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    assert_ptr_equal(area, LOW_CODE_START);
    memcpy(area + CALLEE_START, callee, (uintptr_t)callee_end - (uintptr_t)callee);
    unsigned features = machine_detect_features();
    Arena arena = {0};
    for (unsigned seed = 1; seed <= 3000; seed++) {
        random_state = seed;
        arena_reset(&arena);
        make_graph(&arena);
        Machine machine = {.heap_shift = 3 + seed % 3, .cpu_features = seed % 2 ? features : 0};
        int64_t arguments[PARAMETER_COUNT] = {(int64_t)((uintptr_t)area >> machine.heap_shift)};
        for (unsigned i = 1; i < PARAMETER_COUNT; i++)
            arguments[i] = (int64_t)(random_state * (2 * random_below(99) + 1)) >> random_below(64);
        for (unsigned i = 0; i < ARRAY_SIZE; i++)
            area[i] = (uint8_t)(random_below(2) * random_below(256));
        expected_array = arena_copy(&arena, area, ARRAY_SIZE);
        int64_t expected = evaluate(arguments);

        Unit unit;
        assert_null(backend_compile(&maker.graph, &machine, true, &unit));
        expect_patchable_sites(&unit);
        install(&unit, area);
        if (run_code(arguments, area + CODE_START) != expected ||
            memcmp(area, expected_array, ARRAY_SIZE) != 0)
            fail_msg("seed %u", seed);
    }
    arena_free(&arena);
    munmap(area, AREA_SIZE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_the_evaluator)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
