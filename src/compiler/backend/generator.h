// The code generator allocates registers and emits code together, in one pass over the blocks.
//
//   order.c      finds loops, and orders blocks so that each follows its forward predecessors
//   liveness.c   finds where each value is used and where it dies
//   registers.c  hands registers to the target's instruction selector, node by node
//   edges.c      decides what is in registers where control flow merges, and emits the moves
//   layout.c     arranges the finished code so that frequent jumps fall through
//   sites.c      describes the frame at each site
//   origins.c    notes which bytecode each stretch of code comes from
//   check.c      follows the values symbolically, and checks every use, edge and map
//
// The allocator is a second-chance binpacker (Traub, Holloway and Smith 1998) that evicts by next
// use and sets up loops as Braun and Hack (2009) do. A live value is in at most one register. If
// it is in none, or that register is not `dirty`, it is in its stack word, which it keeps for life.
// Constants are made where they are used, and never held.
//
// Time is counted in positions: a node reads its operands at an even one, and its frame state at
// the odd one after it.
#pragma once

#include "compiler/backend/target.h"
#include "compiler/machine.h"

enum { NO_REGISTER = 0xff };
#define NO_WORD UINT32_MAX
#define POSITION_NEVER UINT32_MAX

// Declares `reg` as each register of a set in turn. The set is read once.
#define EACH_REGISTER(reg, set) \
    for (RegisterSet reg##_rest = (set), reg; reg##_rest && (reg = (unsigned)__builtin_ctzll(reg##_rest), true); reg##_rest &= reg##_rest - 1)

static inline RegisterSet register_bit(unsigned reg)
{
    return (RegisterSet)1 << reg;
}

// What is known of a node's value.
typedef struct LiveValue {
    uint32_t next_use; // In Generator.uses. It lags, until value_next_use catches up.
    uint32_t last_use; // The position of the use before that one.
    uint32_t end;      // The last position at which it is live.
    uint32_t touches;  // In Generator.touches: the first of its list.
    uint32_t word;     // Its place in the frame, or NO_WORD until it needs one.
    IrBlockId mark;    // The block that saw it last, in the pass that is running.
    IrRef phi;         // One that it flows into.
    Kind kind;
    bool is_constant;
    bool is_dying;     // The step being emitted is its last use, and not by its frame state.
    uint8_t use_count; // Saturates at 2.
    uint8_t reg;       // Or NO_REGISTER.
    uint8_t hint;      // The register that it would like, or NO_REGISTER.
    uint8_t home;      // Of a phi: its register at the start of its block, or NO_REGISTER.
    uint8_t edge_reg;  // Its register at the start of the edge being connected, or NO_REGISTER.
} LiveValue;

// An entry of a linked list, in an array where index 0 ends it.
typedef struct Link {
    uint32_t item;
    uint32_t next;
} Link;

// The last that a block does with a value: use it, or else define it.
typedef struct Touch {
    IrRef value; // IR_NONE if it lives on after the block.
    uint32_t position;
    IrBlockId block;
    uint32_t next; // Of the same value.
} Touch;

typedef struct Allocation {
    IrRef holds[REGISTER_COUNT]; // Meaningful for the occupied ones.
    RegisterSet occupied;
    RegisterSet dirty; // The value is not in its stack word.
} Allocation;

// An edge into a block with phis or several predecessors. Only such edges need moves.
typedef struct Edge {
    IrBlockId from, to;
    uint32_t index;    // Among the predecessors of `to`.
    Label label;       // Of its moves.
    struct Edge *next; // Out of the same block.
} Edge;

typedef struct Block {
    uint32_t start, end; // Positions: of its first node, and past its last.
    uint32_t live_in;    // In Generator.live_ins: its list of values, which leaves out its phis.
    IrBlockId loop;      // The header of the innermost loop that it is in, or IR_NONE.
    IrBlockId outer;     // Of a header: that of the enclosing loop.
    uint32_t loop_end;   // Of a header: the position past the loop. Else 0.
    bool has_inner_loop;
    bool is_aligned; // Of a header, once its loop is laid out.
    bool is_cold;
    Label label, last_label; // Its chain of fragments.
    Label arrival;           // Where the block being emitted jumps to get here.
    Edge *edges_in;          // An array, or NULL if it simply continues its predecessor.
    Edge *edges_out;         // A list.
    const Allocation *entry; // Set if it has edges_in, once it has begun.
    const Allocation *exit;  // Set once it has ended, if it has successors.
} Block;

typedef struct Literal {
    uint64_t bits;
    Label label;
    const uint8_t *vector; // In place of the bits, or NULL.
} Literal;

typedef struct VectorSlot {
    uint32_t word; // The first of several.
    uint32_t end;  // Of its latest value.
} VectorSlot;

typedef VECTOR(uint32_t) Positions;

typedef struct Generator {
    IrGraph *graph;
    Arena *arena;
    Machine machine;
    CodeBuffer code;
    struct Checker *checker; // Or NULL.

    LiveValue *values; // By IrRef.
    Block *blocks;     // By IrBlockId.
    VECTOR(IrBlockId) order;
    VECTOR(IrRef) schedule; // All nodes in that order: the one at a position has half its index.
    VECTOR(Link) uses;      // Positions at which warm code wants a value in a register.
    VECTOR(Link) live_ins;
    VECTOR(Touch) touches; // Latest first; the pass pops them.
    Positions calls;       // Of calls in warm code, likewise,
    Positions java_calls;  // and of those among them that preserve no register.

    // The step being emitted: a node, with any before it that left their work to it.
    IrBlockId block;
    uint32_t step_start, position;
    uint32_t dying;     // The index of the last touch whose value is_dying.
    RegisterSet locked; // Handed out in this step.
    uint8_t result;     // The register of the node's value, or NO_REGISTER.
    IrRef folded;       // A node of this step whose value was not made.
    IrRef null_check;   // A CHECK_NULL of this step that waits for a memory access.

    struct Selection *selection; // What the target remembers from node to node, if anything.

    Allocation allocation;
    RegisterSet loop_registers; // Taken at the header of the innermost loop.
    MoveSet moves;

    // The frame, in words from sp: outgoing arguments, then spilled values.
    uint32_t outgoing_words;
    VECTOR(uint32_t) word_ends; // For each word, the `end` of its latest value.
    VECTOR(uint8_t) ref_words;  // A bit for each word that holds a live reference.
    VECTOR(VectorSlot) vector_slots;
    uint32_t frame_size;
    bool calls_out;

    VECTOR(uint8_t) site_data;
    VECTOR(Literal) literals;
    VECTOR(Label) epilogues;
    IrOrigins origins; // By offset in CodeBuffer.bytes.
} Generator;

static inline LiveValue *value_of(const Generator *gen, IrRef ref)
{
    return &gen->values[ref];
}

static inline const IrNode *node_of(const Generator *gen, IrRef ref)
{
    return ir_node(gen->graph, ref);
}

static inline IrRef operand_of(const Generator *gen, const IrNode *node, uint32_t index)
{
    return ir_operand(gen->graph, node, index);
}

static inline float block_frequency(const Generator *gen, IrBlockId id)
{
    return ir_block(gen->graph, id)->frequency;
}

// Declares `phi` as each phi of a block in turn.
#define EACH_PHI(gen, phi, block) \
    for (IrRef phi = ir_block((gen)->graph, block)->first; node_of(gen, phi)->op == IR_PHI; (phi) = node_of(gen, phi)->next)

// Declares `link` as each Link of a block's live values in turn.
#define EACH_LIVE_IN(gen, link, block) \
    for (const Link *link = (gen)->live_ins.items + (gen)->blocks[block].live_in; (link) != (gen)->live_ins.items; (link) = (gen)->live_ins.items + (link)->next)

// ---- origins.c: only if the graph has origins ----

void origins_begin_node(Generator *gen, IrRef ref);
void origins_begin_frame_code(Generator *gen);
void origins_finish(Generator *gen, Label first, uint32_t entry_bci); // After code_finish.

// ---- order.c, layout.c, liveness.c ----

void order_blocks(Generator *gen);
bool block_is_in_loop(const Generator *gen, IrBlockId block, IrBlockId header);

// Links the fragments of the blocks and edges after the prologue, and ends them with the out-of-line chain.
void layout_fragments(Generator *gen, Label prologue);

// Returns false if too many values are live in too many blocks.
bool liveness_analyze(Generator *gen);

// The first position from now on at which warm code wants the value in a register, and the first
// at which it calls. Both may be POSITION_NEVER. They follow the order of blocks, not the edges.
uint32_t value_next_use(Generator *gen, IrRef ref);
uint32_t next_call_position(Generator *gen);
uint32_t next_position(const Generator *gen, Positions *positions); // Drops those that have passed.

// Where the next argument of a call goes, as the caller sees it.
Location argument_location(ArgumentCursor *cursor, Kind kind);

// ---- registers.c: for instruction selection ----
//
// These may emit moves. So a node takes all its registers before it branches or sets the flags.
// What they return is the node's until it ends.

// A register that holds the value, and must go on holding it.
unsigned registers_use(Generator *gen, IrRef ref);

// The same, or its stack word if that is where it is and no further use is near.
Location registers_use_anywhere(Generator *gen, IrRef ref);

unsigned registers_take_temporary(Generator *gen, Kind kind);

// Takes particular registers as temporaries. This comes before all else.
void registers_claim(Generator *gen, RegisterSet registers);

// Copies a value into a register that the node has taken.
void registers_copy(Generator *gen, unsigned reg, IrRef ref);

// The register for the node's value: one that is distinct from all others; one that may be an
// operand's, so that only the last instruction may write it; one that starts as a copy of an
// operand; and one that the node has claimed.
unsigned registers_define(Generator *gen, IrRef ref);
unsigned registers_define_last(Generator *gen, IrRef ref);
unsigned registers_define_from(Generator *gen, IrRef ref, IrRef operand);
void registers_define_as(Generator *gen, unsigned reg);

// Gives a register that the node has claimed to a later node of the block, whose work it does too.
void registers_define_early(Generator *gen, IrRef ref, unsigned reg);

// Saves what outlives a call and is not in a `preserved` register, and passes the arguments. The
// first operand goes to METHOD_REGISTER if it is an IR_CALL. Then nothing is in the other registers.
void registers_prepare_call(Generator *gen, const IrNode *call, RegisterSet preserved);

// ---- registers.c: for the rest of the back end ----

void registers_begin_node(Generator *gen);
void registers_end_step(Generator *gen, IrRef ref);
RegisterSet registers_for_kind(Kind kind);
Location value_location(const Generator *gen, IrRef ref);
void registers_assign(Generator *gen, IrRef ref, unsigned reg, bool is_dirty);

// The best of `available` for a value, by its hints. There must be one.
unsigned registers_choose(Generator *gen, IrRef ref, RegisterSet available);

// Stores those of the registers that are dirty.
void registers_save(Generator *gen, RegisterSet registers);

// Gives the value a stack word, if it has none: `wish` if that is free.
void frame_reserve_word(Generator *gen, IrRef ref, uint32_t wish);

// Notes that the value's stack word holds it.
void frame_note_stored(Generator *gen, const LiveValue *value);

void emit_move(Generator *gen, Move move);
void emit_pending_moves(Generator *gen);

// ---- edges.c ----

void edges_begin_block(Generator *gen, IrBlockId id);

// Before the block's last node is emitted, and after.
void edges_prepare_exits(Generator *gen);
void edges_end_block(Generator *gen);

Label successor_label(const Generator *gen, uint32_t index);

// ---- compiler/select ----

// Returns false if it has left the node's work to the next node's code; the node's operands and state then
// stay alive.
bool select_node(Generator *gen, IrRef ref);

// ---- sites.c ----

// Adds the node's site: at the end of the code so far, or for a SITE_FAULT at the next instruction.
void sites_add(Generator *gen, const IrNode *node, SiteKind kind);
void sites_finish(Generator *gen, Unit *unit);

// ---- backend.c ----

// The address of eight bytes of read-only data.
Label literal_label(Generator *gen, uint64_t bits);
Label vector_literal_label(Generator *gen, const uint8_t bytes[VECTOR_SIZE_LIMIT]);

// Ends the open fragment with the epilogue.
void emit_return(Generator *gen);

// ---- check.c: these are called only if there is a checker ----

struct Checker *check_create(Generator *gen);
void check_begin_block(Generator *gen);
void check_end_block(Generator *gen);
void check_begin_edge(Generator *gen, const Edge *edge);
void check_end_edge(Generator *gen, const Edge *edge);
void check_move(Generator *gen, Move move);
void check_define(Generator *gen, Location location, IrRef ref);
void check_clobber(Generator *gen, RegisterSet registers);
void check_use(Generator *gen, Location location, IrRef ref);
void check_site(Generator *gen, const IrNode *node, const uint8_t *data);
