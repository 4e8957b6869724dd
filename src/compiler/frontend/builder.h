// The state of building a graph, and what the files of the front end call of each other.
//
// The builder interprets bytecode abstractly: a frame's slots hold IR values. It takes blocks in
// reverse postorder, so on entering one it has seen every way in, except the edges that lead back
// to a loop's header. That is enough to know the dominators as it goes, and so to optimize at once:
// each value has a type, which checks and branches refine for the code that they dominate; equal
// computations and loads are found in one table; a branch that folds leaves its other side unbuilt;
// and a call is inlined by interpreting the callee with the caller's values.
//
// Control flow that is on its way somewhere is an Edge: an IR block that is still open. The edges
// to one place gather in a Join. If there is only one, building simply goes on in its block.
//
// Functions named build_ may add nodes to the current block; those named infer_ add none.
#pragma once

#include "base/map.h"
#include "classfile/bytecode.h"
#include "compiler/frontend/shape.h"
#include "compiler/remark.h"

// ---- What is known of a value ----

// Where a reference's class comes from. Few classes are ever needed, so they are looked up late.
typedef enum __attribute__((packed)) {
    ORIGIN_UNKNOWN,
    ORIGIN_CLASS,     // It is `symbol`.
    ORIGIN_OBJECT,    // That of the object `symbol`.
    ORIGIN_MEMBER,    // Declared by the member at `index` in the pool of the method `symbol`.
    ORIGIN_PARAMETER, // Declared by parameter `index` of the method `symbol`.
    ORIGIN_HOLDER,    // The one that declares the method `symbol`.
    ORIGIN_ELEMENT,   // That of the elements of the array value `index`.
} Origin;

typedef struct Type {
    union {
        struct { // Of an int.
            int32_t min, max;
        };
        struct { // Of a reference.
            SymbolId symbol;
            uint32_t index;
        };
    };
    Origin origin;
    bool is_non_null;
    bool is_exact;
    bool is_stable; // A constant array whose elements never change once they are not zero.
} Type;

// A value's own type, or a better one that holds wherever `block` dominates.
typedef struct Refinement {
    Type type;
    uint32_t next; // The value's newest refinement, or the one before this; 0 for none.
} Refinement;

typedef struct InferredClass {
    SymbolId symbol; // Or SYMBOL_NONE.
    bool is_exact;
} InferredClass;

// ---- What is known of memory ----

enum { ELEMENT_ALIAS_COUNT = 8, ALIAS_COUNT = 30 };

// Accesses of different alias classes never touch the same place. Each write gives its class a new
// version, so two loads of one address and one version give one value.
typedef struct Memory {
    uint16_t versions[ALIAS_COUNT];
    IrRef fresh; // An object that was allocated since the last safepoint, so it needs no barrier.
    const struct Bindings *objects; // Those of virtual.h, or NULL.
} Memory;

// ---- Value numbering ----

typedef struct MemoKey {
    uint32_t tag; // An operation, and whatever else tells two such nodes apart.
    IrRef left, right;
    uint32_t extra;
} MemoKey;

// A computation that was done, or a condition that was established, in `block`.
typedef struct Memo {
    MemoKey key;
    IrRef value;
    IrBlockId block;
} Memo;

// ---- Control flow ----

typedef struct Test {
    IrRef left, right;
    Condition condition;
    bool if_unordered;
} Test;

typedef enum { NEVER, ALWAYS, SOMETIMES } Verdict;

typedef struct Edge {
    struct Edge *next;
    IrBlockId block;
    Test test; // Holds on this edge, unless it is all zero, but has not been made use of yet.
    const IrRef *values;
    Memory memory;
} Edge;

typedef struct Join {
    Edge *first, *last;
    uint32_t edge_count;
    uint32_t value_count; // Of each edge.
} Join;

// The sides of a branch. One is NULL if it is never taken.
typedef struct Fork {
    Edge *yes, *no;
} Fork;

typedef struct Dominance {
    IrBlockId parent;
    uint32_t depth : 31;
    uint32_t is_merge : 1; // All its edges are in, and it is no loop's header.
} Dominance;

// ---- Methods and calls ----

typedef struct Callee {
    const MethodDescription *description;
    const struct Intrinsic *intrinsic; // Or NULL.
    Shape *shape;                      // NULL until it is needed.
    SymbolId symbol;
    uint32_t live_size; // Of the bytecode that has ever run; 0 until it is needed.
    bool has_long_loop; // Found with that.
} Callee;

// An invoke instruction that is being built. Each way of completing it adds an edge to `results`.
typedef struct Call {
    IrRef *arguments; // One for each value, the receiver first. There is room for one before them.
    uint32_t count;
    BasicType result;
    Join results;
} Call;

typedef struct BlockState {
    Join join;
    IrBlockId header; // Once a loop's header is built; `join` then gathers the edges that lead back.
    IrRef *header_slots;
    const struct Bindings *header_objects;
    uint32_t switch_successor; // Scratch.
    bool is_built;
} BlockState;

// The method being compiled, or an inlined call. A scope does not change while its callee is built.
typedef struct Scope {
    struct Scope *caller;
    Call *call; // That it completes, if it is inlined.
    SymbolId method;
    const MethodDescription *description;
    const uint8_t *code;
    Shape *shape;
    BlockState *blocks; // By order.
    uint32_t next_block;
    IrBlockId entry;
    uint64_t key;            // Tells it from other scopes, and is the same when the graph is built again.
    struct Peeling *peeling; // The innermost loop that is being peeled, or NULL.
    uint32_t depth;          // Of inlining.
    uint32_t chosen_depth;   // The same, without the calls that the JDK wants inlined.
    bool is_synchronized;
    bool outer_unwinds; // It is synchronized, or a caller is or has a handler for the call.
    bool has_profile;
    bool wrote_final;

    IrRef *slots; // Numbered as in a frame state. The second slot of a long or a double holds none.
    IrRef *stack, *top;

    // The current instruction.
    ShapeBlock *block;
    uint32_t bci;
    IrRef *top_before;
    struct {
        uint32_t position; // 1 + its index. These are 0 until they are needed.
        IrStateId before, during;
    } made;
} Scope;

typedef struct Builder {
    IrGraph *graph;
    Arena *arena;
    Arena *lasting; // For what the next attempt to build the graph uses too.
    Oracle *oracle;
    Compilation *compilation;

    Scope *scope;
    IrBlockId block; // None where control never gets to.
    Memory memory;

    uint32_t last_version;
    uint32_t path_depth;
    VECTOR(IrBlockId) path;      // The dominators of the current block, by depth.
    VECTOR(Dominance) dominance; // By block.
    VECTOR(Refinement) types;    // By node.
    VECTOR(Refinement) refinements;
    VECTOR(IrBlockId) refined_in;
    Memo *memos;
    uint32_t memo_count, memo_mask;
    IrRef small_ints[32];
    Map callees;
    IrRef last_with_state;
    bool has_calls;
    bool has_virtuals;         // Some object has been virtual.
    bool has_guessed_site;     // The target of a mutable call site is a constant.
    struct Virtuals *virtuals; // NULL unless objects may be.
} Builder;

static inline IrNode *node_of(const Builder *builder, IrRef ref)
{
    return ir_node(builder->graph, ref);
}

static inline IrRef operand_of(const Builder *builder, IrRef ref, uint32_t index)
{
    return ir_operand(builder->graph, node_of(builder, ref), index);
}

static inline bool is_constant(const Builder *builder, IrRef ref)
{
    return node_of(builder, ref)->op == IR_CONSTANT;
}

// Of any kind, null included.
static inline bool is_zero(const Builder *builder, IrRef ref)
{
    return is_constant(builder, ref) && node_of(builder, ref)->immediate == 0;
}

// The symbol of a SYMBOL or an OBJECT, or SYMBOL_NONE if the value is not of that operation.
static inline SymbolId symbol_in(const Builder *builder, IrRef ref, IrOp op)
{
    return node_of(builder, ref)->op == op ? (SymbolId)node_of(builder, ref)->immediate : SYMBOL_NONE;
}

static inline SymbolId ask_symbol(const Builder *builder, Question question, SymbolId subject,
                                  uint32_t argument)
{
    return subject == SYMBOL_NONE ? SYMBOL_NONE
                                  : oracle_ask(builder->oracle, question, subject, argument).symbol;
}

static inline SymbolId primitive_array_class(const Builder *builder, BasicType element)
{
    return ask_symbol(builder, ASK_PRIMITIVE_ARRAY, SYMBOL_ROOT, element);
}

// False if there is no answer.
static inline bool ask_whether(const Builder *builder, Question question, SymbolId subject, uint32_t argument)
{
    return oracle_ask(builder->oracle, question, subject, argument).number != 0;
}

static inline float current_frequency(const Builder *builder)
{
    return ir_block(builder->graph, builder->block)->frequency;
}

// ---- The operand stack ----

static inline bool kind_is_wide(Kind kind)
{
    return kind == KIND_LONG || kind == KIND_DOUBLE;
}

static inline void push_value(Builder *builder, IrRef value)
{
    Scope *scope = builder->scope;
    scope->top[0] = value;
    scope->top[1] = IR_NONE;
    scope->top += 1 + kind_is_wide(node_of(builder, value)->kind);
}

// The slot stays as it is, so that the instruction's frame state can still be made.
static inline IrRef pop_value(Builder *builder)
{
    Scope *scope = builder->scope;
    scope->top -= scope->top[-1] ? 1 : 2;
    return *scope->top;
}

// How many slots the current instruction has popped.
static inline uint32_t operand_slots(const Builder *builder)
{
    return (uint32_t)(builder->scope->top_before - builder->scope->top);
}

// ---- nodes.c ----

void builder_init(Builder *builder, Compilation *compilation);

// A node in no block, of which nothing is known.
IrRef build_detached(Builder *builder, IrNode node, const IrRef *operands, uint32_t count);
IrRef build_node(Builder *builder, IrNode node, const IrRef *operands, uint32_t count);

// Of one or two operands: gives an equal node that dominates, if there is one.
IrRef build_numbered(Builder *builder, IrNode node, IrRef left, IrRef right);

IrRef build_constant(Builder *builder, Kind kind, int64_t bits);
IrRef build_int(Builder *builder, int32_t value);
IrRef build_symbol(Builder *builder, SymbolId symbol);
IrRef build_object(Builder *builder, SymbolId object); // Null for SYMBOL_NONE.

// Finds or makes the memo, which is valid until the next call.
Memo *memo_find(Builder *builder, MemoKey key);

static inline uint32_t memo_tag(IrOp op, unsigned kind, unsigned detail)
{
    return op | kind << 8 | detail << 16;
}

static inline bool dominates_here(const Builder *builder, IrBlockId block)
{
    uint32_t depth = builder->dominance.items[block].depth;
    return depth <= builder->path_depth && builder->path.items[depth] == block;
}

static inline bool memo_holds(const Builder *builder, const Memo *memo)
{
    return dominates_here(builder, memo->block);
}

static inline IrRef memo_set(const Builder *builder, Memo *memo, IrRef value)
{
    memo->block = builder->block;
    return memo->value = value;
}

IrBlockId block_add(Builder *builder, IrBlockId dominator, float frequency);
void block_enter(Builder *builder, IrBlockId block);
IrBlockId block_common_dominator(const Builder *builder, IrBlockId a, IrBlockId b);

// Ends the current block with a node that has no successors.
void build_exit(Builder *builder, IrNode node, const IrRef *operands, uint32_t count);

// ---- types.c ----

static inline Type type_range(int32_t min, int32_t max)
{
    return (Type){.min = min, .max = max};
}

static inline Type type_exactly(SymbolId class)
{
    return (Type){.symbol = class, .origin = ORIGIN_CLASS, .is_non_null = true, .is_exact = true};
}

// For a value that was just made. Returns it.
static inline IrRef with_type(Builder *builder, IrRef value, Type type)
{
    builder->types.items[value].type = type;
    return value;
}

Type type_of_basic(BasicType type);                          // All that the type can hold.
Type type_of_member(const Builder *builder, BasicType type); // That the current instruction names.
Type type_meet(Kind kind, Type a, Type b);

// These tell what holds in the current block.
Type infer_type(const Builder *builder, IrRef value);
InferredClass infer_class(const Builder *builder, IrRef object);
BasicType infer_element(const Builder *builder, IrRef object); // TYPE_VOID unless it is known to be an array.
Verdict infer_instance(const Builder *builder, IrRef object, SymbolId class); // If it is not null.

// These add to it.
void refine_range(Builder *builder, IrRef value, int64_t min, int64_t max);
void refine_type(Builder *builder, IrRef value, Type type);          // Which includes all that is known.
void refine_declared(Builder *builder, IrRef object, Type declared); // If its class is unknown.
void refine_non_null(Builder *builder, IrRef object);
void refine_class(Builder *builder, IrRef object, SymbolId class, bool is_exact);

// ---- arithmetic.c ----

IrRef build_binary(Builder *builder, IrOp op, IrRef left, IrRef right); // A divisor is not zero.
IrRef build_with_constant(Builder *builder, IrOp op, IrRef left, int64_t right);
IrRef build_negate(Builder *builder, IrRef value);
IrRef build_convert(Builder *builder, IrRef value, Kind kind);
IrRef build_narrow(Builder *builder, IrRef value, BasicType type); // Any other type leaves it as it is.
IrRef build_compare(Builder *builder, IrRef left, IrRef right, int if_unordered);

// ---- conditions.c ----

Test test_against_zero(Builder *builder, Condition condition, IrRef value);
Test test_negate(const Builder *builder, Test test);

// Simplifies the test, and tells whether it is decided.
Verdict infer_test(Builder *builder, Test *test);
void assume_test(Builder *builder, Test test); // One that infer_test has simplified.

IrNode test_node(IrOp op, Kind kind, Test test); // Without its operands.
IrRef build_test(Builder *builder, Test test);
IrRef build_select(Builder *builder, Test test, IrRef if_true, IrRef if_false);

// For a test that infer_test has left undecided.
void build_guard(Builder *builder, Test test, TrapReason reason, IrStateId state);

// If these fail, the interpreter executes the instruction again, and must then throw. It needs
// the given number of slots from the top of the stack for that.
void build_check(Builder *builder, Test test, uint32_t needed_slots);
void build_null_check(Builder *builder, IrRef object, uint32_t needed_slots);

// The interpreter executes the instruction unless the test holds.
void build_speculation(Builder *builder, Test test, TrapReason reason);
void build_trap(Builder *builder, TrapReason reason);

// ---- joins.c ----

Edge *edge_leave(Builder *builder);             // Of the current block, which is then none.
bool edge_resume(Builder *builder, Edge *edge); // False for NULL.

// To a new successor of the current block, with a share of its frequency.
Edge *edge_fork_off(Builder *builder, float share);

// Leaves the current block by a branch. The shares are of its frequency; 0 makes a side cold.
Fork build_fork(Builder *builder, Test test, float yes_share, float no_share);
Fork build_undecided_fork(Builder *builder, Test test, float yes_share, float no_share); // After infer_test.

// The values must not change afterwards.
void join_add(Join *join, Edge *edge, const IrRef *values, uint32_t count);

// Goes on where the edges meet, and writes the values there; one that is not on all edges is none.
// Returns false if there are no edges.
bool join_resume(Builder *builder, Join *join, IrRef *values);

// The same where the values are the scope's slots, or the result of the call before `next_bci`, which is
// pushed.
bool join_resume_block(Builder *builder, ShapeBlock *block);
void join_resume_call(Builder *builder, Call *call, uint32_t next_bci);

// The core of those. `values` start as those of the first edge, and none of them that differ is virtual.
void join_merge(Builder *builder, const Join *join, IrRef *values);

// Starts the header of a loop, and gives it its back edges once they are all known.
void loop_open(Builder *builder, BlockState *state);
void loop_close(Builder *builder, ShapeBlock *header);
IrRef loop_add_phi(Builder *builder, const BlockState *state, IrRef first_value);

static inline bool loop_has_phi(const Builder *builder, const BlockState *state, IrRef value)
{
    return node_of(builder, value)->op == IR_PHI && node_of(builder, value)->block == state->header;
}

// ---- threading.c ----

// Sends the paths that decide the current branch to its sides. `values` are a copy of the slots, with room
// for two more; they and the test are updated for the paths that remain. Returns false if none does.
bool thread_branch(Builder *builder, Test *test, IrRef *values, uint32_t slot_count);

// The join's edges carry the slots at `bci`. If they had better not meet there, builds the rest of the
// scope's current block for each, and returns true.
bool keep_paths_apart(Builder *builder, Join *join, uint32_t bci);

// ---- states.c ----

uint32_t scope_position(Builder *builder, Scope *scope);
uint32_t scope_position_at(Builder *builder, uint32_t bci); // In the current scope.

// A remark about the current instruction: (builder, pass, is_done, subject, reason, ...).
#define REMARK_HERE(builder, ...) REMARK((builder)->compilation, scope_position(builder, (builder)->scope), __VA_ARGS__)

static inline bool scope_unwinds(const Scope *scope)
{
    return scope->outer_unwinds || shape_block_has_handlers(scope->block);
}

IrStateId state_before(Builder *builder); // Resumes at the current instruction,
IrStateId state_after(Builder *builder);  // or at the next, with the stack as it is.
IrStateId state_at(Builder *builder, uint32_t bci, IrRef *slots, uint32_t count);
IrStateId state_during_call(Builder *builder, Scope *scope);

// For an instruction that is sure to throw if the given number of slots are on top of the stack.
IrStateId state_for_failure(Builder *builder, uint32_t needed_slots);

// For an exception that leaves the unit. If `unwinds`, the interpreter looks for its handler.
IrStateId state_for_throw(Builder *builder, bool unwinds);

// ---- memory.c ----

void memory_clobber(Builder *builder);
void memory_clobber_elements(Builder *builder);
void memory_merge(Builder *builder, const Memory *other);
void build_fence(Builder *builder, Fence fence);
void build_volatile_fence(Builder *builder, Fence fence); // Right after the access.

// A load that is merged with no other.
IrRef build_plain_load(Builder *builder, IrRef object, uint32_t offset, BasicType type);

// The object is not null. `type` is what the field is sure to hold.
IrRef build_get_field(Builder *builder, IrRef object, SymbolId holder, FieldFacts field, bool is_static,
                      Type type);
void build_put_field(Builder *builder, IrRef object, SymbolId holder, FieldFacts field, IrRef value);

void build_field_access(Builder *builder, Opcode opcode);
void build_array_load(Builder *builder, BasicType type);
void build_array_store(Builder *builder, BasicType type);

// These check nothing. The `access` may be wider than the array's `element` type.
IrRef build_length(Builder *builder, IrRef array);
IrRef build_load_element(Builder *builder, IrRef array, IrRef index, BasicType element, BasicType access);
void build_store_element(Builder *builder, IrRef array, IrRef index, IrRef value, BasicType element,
                         BasicType access);

// ---- objects.c ----

IrRef build_class_of(Builder *builder, IrRef object);                                  // Not null.
IrRef build_metadata(Builder *builder, IrRef address, int32_t offset, BasicType type); // It never changes.
IrRef build_mirror(Builder *builder, IrRef class);
IrRef find_mirrored_class(Builder *builder, IrRef mirror); // Or none, if that would take a load.
IrRef build_is_subtype(Builder *builder, IrRef class, IrRef super);
IrRef build_is_instance(Builder *builder, IrRef object, SymbolId class);
void build_cast(Builder *builder, IrRef object, SymbolId class, uint32_t needed_slots);
void build_initialize(Builder *builder, SymbolId class);
IrRef build_new(Builder *builder, SymbolId class);
IrRef build_new_array(Builder *builder, IrRef class, BasicType element, IrRef length);

// These two are never virtual.
IrRef build_allocation(Builder *builder, SymbolId class, IrStateId state);
IrRef build_array_allocation(Builder *builder, IrRef class, BasicType element, IrRef length, IrStateId state);

void build_lock(Builder *builder, IrRef object, IrStateId state);
void build_unlock(Builder *builder, IrRef object);
void build_finalizer_check(Builder *builder, IrRef object);

// An instruction that names a class or a constant in the pool, or newarray.
void build_object_instruction(Builder *builder, Opcode opcode);

// ---- guesses.c and type_checks.c ----

// Whether the current instruction may be compiled on a guess that deoptimizes for this reason.
bool may_speculate(const Builder *builder, TrapReason reason);

// Whether the class has no subtypes: because it cannot, or by an assumption that the next one revokes.
bool assume_leaf(const Builder *builder, SymbolId class);

// For checkcast or instanceof, whose operand has been popped. It may leave no current block.
void build_type_test(Builder *builder, Opcode opcode, IrRef object, SymbolId class);
void build_store_check(Builder *builder, IrRef array, IrRef value);

// ---- frequency.c ----

typedef struct Shares {
    float of_side[2];
} Shares;

// By the successors of a block of the current scope.
Shares branch_shares(const Builder *builder, const ShapeBlock *block, BranchCounts counts);
float *switch_shares(const Builder *builder, const ShapeBlock *block, uint32_t bci);

float loop_trips(const Builder *builder, const ShapeBlock *header); // Its runs for each entry.

// ---- calls.c and dispatch.c ----

Callee *callee_of(Builder *builder, SymbolId method);
void build_invoke(Builder *builder);
void call_finish(Builder *builder, Call *call); // Goes on after it, with its result pushed.

// Each of these completes the call on the current path, and leaves no current block.
void call_return(Builder *builder, Call *call, IrRef value);
void call_out_of_line(Builder *builder, Call *call, IrRef target);
void call_directly(Builder *builder, Call *call, SymbolId method);

// The receiver is not null. The selector is SYMBOL_NONE for a virtual call. `is_profiled` says that the
// profile of the current instruction is about this receiver.
void call_dispatched(Builder *builder, Call *call, SymbolId method, SymbolId selector, bool is_profiled);

// What it writes of an object that it makes itself does not count.
IrRef build_leaf_call(Builder *builder, Routine routine, LeafWrites writes, Kind result,
                      const IrRef *operands, uint32_t count);

// ---- handles.c, inline.c and exceptions.c ----

void call_handle_primitive(Builder *builder, Call *call, const Callee *callee);
bool call_inline(Builder *builder, Call *call, Callee *callee); // False if it chooses not to.

// Gives the CALL that was just built a landing pad, if a handler may want one.
void build_landing_pad(Builder *builder);
void build_throw(Builder *builder, IrRef exception); // Not null.

// Whether the current instruction has so often deoptimized to throw that its checks should be branches.
bool throws_often(const Builder *builder);

// Such checks. They return false, and add nothing, for one that only the interpreter can report.
bool build_throwing_check(Builder *builder, Test test);
bool build_throwing_cast(Builder *builder, IrRef object, IrRef class);

// ---- methods.c, control.c and bytecodes.c ----

// Makes the scope current, with empty slots. It inlines `call`, unless that is NULL.
void scope_open(Builder *builder, Scope *scope, const Callee *callee, Call *call);
void scope_take_arguments(Builder *builder, const IrRef *arguments, uint32_t count);
void scope_build(Builder *builder); // All its blocks. Its caller is then current again.

// Builds one trip of a loop, from its header. Returns true if it is then back at the header.
bool scope_build_trip(Builder *builder, ShapeBlock *header);

// Sends an edge to a block of the scope. `values` are its slots up to the top of the stack.
void scope_send(Scope *scope, Edge *edge, const ShapeBlock *target, const IrRef *values, uint32_t count);

static inline void scope_start_instruction(Scope *scope, uint32_t bci)
{
    scope->bci = bci;
    scope->top_before = scope->top;
    memset(&scope->made, 0, sizeof scope->made);
}

bool scope_may_reach(const Builder *builder, const Scope *scope, ShapeBlock *block); // By the profile.

// Whether the instruction returns an int or a virtual object from an inlined method that has nothing else to
// do.
bool scope_returns_freely(const Builder *builder, uint32_t bci, IrRef top);

void build_goto(Builder *builder, const ShapeBlock *target);
void build_branch(Builder *builder, Opcode opcode);
void build_switch(Builder *builder);
void build_return(Builder *builder);

// Builds from `bci` to the end of the current shape block, and leaves no current block.
void build_instructions(Builder *builder, uint32_t bci);
