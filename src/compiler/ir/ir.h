// The IR: SSA on a control-flow graph, in flat arrays that are linked by 32-bit indices.
//
// Index 0 of the nodes, the blocks and the states stands for none. Adding to an array moves it,
// so hold indices, not pointers, across anything that adds.
#pragma once

#include "base/vector.h"
#include "classfile/descriptor.h"
#include "code/site.h"
#include "compiler/ir/ops.h"

#include <stdio.h>

typedef uint32_t IrRef;
typedef uint32_t IrBlockId;
typedef uint32_t IrStateId;

#define IR_NONE 0

enum {
    IR_NO_BARRIER = 1 << 0,
    IR_EXACT = 1 << 1,
    IR_NON_NULL = 1 << 2,
    IR_IF_UNORDERED = 1 << 3,

    // Of an access, which has no use for the two bits above: the fences beside it are there for its sake.
    IR_VOLATILE = 1 << 1,
    IR_RELEASES = 1 << 2, // Of a store that only has a FENCE_RELEASE before it.

    // What the front end has proved, for passes/bounds.c.
    IR_NO_WRAP = 1 << 4,             // Of an int ADD.
    IR_STARTS_NOT_NEGATIVE = 1 << 5, // Of a loop's PHI: its first operand is not negative.
    IR_ONLY_IF_NEGATIVE = 1 << 6,    // Of a range CHECK: the index is less than the length.

    // Of an access to a field or an element that the object's class does not vouch for: it may alias
    // anything, and must stay where it is. A STORE_RAW without it writes no field.
    IR_UNTYPED = 1 << 7,
};

typedef struct IrNode {
    IrOp op;
    Kind kind;
    uint8_t detail;
    uint8_t flags;
    TrapReason reason;
    uint16_t operand_count;
    uint32_t operands; // The index of the first in IrGraph.operands.
    IrRef next;        // In its block.
    IrBlockId block;
    IrStateId state;
    int64_t immediate;
} IrNode;

_Static_assert(sizeof(IrNode) == 32, "two nodes to a cache line");

typedef struct IrBlock {
    IrRef first, last;
    VECTOR(IrBlockId) predecessors;
    VECTOR(IrBlockId) successors;
    bool is_cold;    // Rarely or never runs, so it goes out of line and its values may stay in memory.
    float frequency; // A rough guess at its runs per run of the entry. 0 if it is cold.
} IrBlock;

// A branch whose rarer side has a smaller share than this is taken to be predicted well.
#define UNPREDICTABLE_SHARE 0.15f

// The cases of a SWITCH in order of key. Successor 0 is the default.
typedef struct IrCase {
    int32_t key;
    uint32_t successor; // An index among the block's successors.
} IrCase;

typedef struct IrSwitch {
    const IrCase *cases;
    uint32_t count;
} IrSwitch;

typedef struct IrStateValue {
    uint32_t slot; // Numbered as in code/site.h.
    IrRef value;
} IrStateValue;

// One frame of a frame state. Nodes may share states, and all the states of an inlined call share
// their `outer`. Callers in the position's chain that have no state here hold no values: that
// serves where the bytecode is sure to throw and nothing in the unit catches.
//
// If the frames refer to VIRTUAL objects, the chain starts with a state that is no frame but holds those.
// It is at the position of its outer one, and its slots are the tags of parts, as in code/site.h.
typedef struct IrState {
    uint32_t position;
    IrStateId outer;
    uint32_t values; // The index of the first in IrGraph.state_values.
    uint32_t value_count;
    uint16_t stack_depth;
    bool needs_unwinding; // For the whole chain; see Site.
    bool holds_objects;
} IrState;

// The bytecode that a stretch of nodes, or of machine code, comes from. The method is SYMBOL_NONE if none
// does.
typedef struct IrOrigin {
    uint32_t start;
    Position position;
} IrOrigin;

typedef VECTOR(IrOrigin) IrOrigins; // In ascending order.

typedef struct IrGraph {
    Arena *arena;
    VECTOR(IrNode) nodes;
    VECTOR(IrRef) operands;
    VECTOR(IrBlock) blocks; // Block 1 is the entry, and has no predecessors.
    VECTOR(IrState) states;
    VECTOR(IrStateValue) state_values;
    VECTOR(IrSwitch) switches;
    VECTOR(Position) positions;
    VECTOR(const uint8_t *) vector_constants; // Of VECTOR_SIZE_LIMIT bytes.

    // For compiler/notes.h. Empty unless the compilation records remarks.
    VECTOR(float) frequencies; // By position.
    IrOrigins origins;         // By IrRef.
    IrOrigins code_origins;    // By offset. The back end sets them.
} IrGraph;

#define IR_ENTRY_BLOCK ((IrBlockId)1)

extern const uint8_t ir_op_properties[IR_OP_COUNT];

static inline IrNode *ir_node(const IrGraph *graph, IrRef ref)
{
    return &graph->nodes.items[ref];
}

static inline IrBlock *ir_block(const IrGraph *graph, IrBlockId id)
{
    return &graph->blocks.items[id];
}

static inline IrRef *ir_operands(const IrGraph *graph, const IrNode *node)
{
    return &graph->operands.items[node->operands];
}

static inline bool ir_has(const IrNode *node, unsigned properties)
{
    return ir_op_properties[node->op] & properties;
}

#define IR_EACH_NODE(graph, ref, block) \
    for (IrRef ref = ir_block(graph, block)->first; (ref) != IR_NONE; (ref) = ir_node(graph, ref)->next)

static inline IrRef ir_operand(const IrGraph *graph, const IrNode *node, uint32_t index)
{
    return graph->operands.items[node->operands + index];
}

static inline Kind kind_of_type(BasicType type)
{
    static const Kind kinds[TYPE_LIMIT] = {
        [TYPE_BOOLEAN] = KIND_INT,   [TYPE_CHAR] = KIND_INT,  [TYPE_FLOAT] = KIND_FLOAT,
        [TYPE_DOUBLE] = KIND_DOUBLE, [TYPE_BYTE] = KIND_INT,  [TYPE_SHORT] = KIND_INT,
        [TYPE_INT] = KIND_INT,       [TYPE_LONG] = KIND_LONG, [TYPE_REF] = KIND_REF,
    };
    return kinds[type];
}

static inline bool kind_is_floating(Kind kind)
{
    return kind == KIND_FLOAT || kind == KIND_DOUBLE;
}

// It can do nothing but deoptimize.
static inline bool ir_is_check(const IrNode *node)
{
    return (ir_op_properties[node->op] & (OP_CHECKS | OP_MAY_GC)) == OP_CHECKS;
}

static inline bool ir_is_vector_operation(const IrNode *node)
{
    return node->op >= IR_VECTOR_CONSTANT && node->op <= IR_VECTOR_END;
}

static inline Condition condition_negate(Condition condition)
{
    return (Condition)(condition ^ 1);
}

// The condition that holds of (b, a) when this one holds of (a, b).
Condition condition_swap(Condition condition);

// Of integer constants. Ints come sign-extended, and the caller truncates the result.
bool condition_holds(Condition condition, int64_t left, int64_t right);
int64_t ir_evaluate(IrOp op, Kind kind, int64_t left, int64_t right);

// ---- Building ----

// Two arguments: the operands of a node, and their number.
#define OPERANDS(...) (const IrRef[]){__VA_ARGS__}, sizeof((IrRef[]){__VA_ARGS__}) / sizeof(IrRef)
#define NO_OPERANDS NULL, 0

// Leaves the graph with its entry block, which is empty.
void ir_init(IrGraph *graph, Arena *arena);

IrBlockId ir_add_block(IrGraph *graph);
void ir_add_edge(IrGraph *graph, IrBlockId from, IrBlockId to);

// A node that is in no block yet. Its operands are copied from memory outside the graph.
IrRef ir_add_node(IrGraph *graph, IrNode node, const IrRef *operands);

// A new CONSTANT, even if there is an equal one.
IrRef ir_add_constant(IrGraph *graph, Kind kind, int64_t bits);

void ir_append(IrGraph *graph, IrBlockId id, IrRef ref);
void ir_prepend(IrGraph *graph, IrBlockId id, IrRef ref);

// Nothing may use the node any more. It stays in its block, as a NOP.
static inline void ir_erase(IrNode *node)
{
    *node = (IrNode){.op = IR_NOP, .next = node->next, .block = node->block};
}

// Replaces those that start here or later.
void ir_note_origin(Arena *arena, IrOrigins *origins, uint32_t start, Position position);
uint32_t ir_origins_up_to(const IrOrigins *origins, uint32_t at); // How many start no later.
Position ir_origin_at(const IrOrigins *origins, uint32_t at);
void ir_copy_origin(IrGraph *graph, IrRef original, IrRef newest);

// ---- Checking and printing ----

// Aborts, naming the pass that came before, if the graph breaks a rule of this file or of ops.h.
void ir_verify(const IrGraph *graph, const char *after);

// Symbols are shown by name if there is an oracle, else by number.
struct Oracle;
void ir_print(FILE *out, const IrGraph *graph, struct Oracle *oracle);
void ir_print_position(FILE *out, const Position *position, struct Oracle *oracle);
