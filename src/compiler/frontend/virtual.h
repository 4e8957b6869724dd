// Partial escape analysis, done while the graph is built (after Stadler, Würthinger and Mössenböck,
// "Partial Escape Analysis and Scalar Replacement for Java", 2014).
//
// An allocation makes no node in any block, only a name: an IR_VIRTUAL. The Memory of each path binds
// the name to the values of the object's fields, so loads, stores and locks cost nothing, and what is
// loaded keeps its type and goes on to fold branches and calls. When a node needs the object itself,
// build_node allocates it there, and from then on that path binds the name to the real object.
//
//   virtual.c          bindings, and what can be done to an object without making it real
//   virtual_escape.c   making objects real, and describing the others in frame states
//   virtual_merge.c    where paths meet
//   virtual_loops.c    guesses at loop headers, peeling, and building again when a guess fails
//   virtual_text.c     appends to string builders, put off until toString
//   virtual_remarks.c  what became of each allocation
#pragma once

#include "compiler/frontend/builder.h"

// A field, an element, or one of the other parts that code/site.h lists. One that is missing is zero.
typedef struct Part {
    uint32_t tag;
    IrRef value;
    uint8_t alias;
    bool is_final;
    bool is_constant; // As in FieldFacts.
} Part;

// Bindings and their parts never change, so paths share them.
typedef struct Binding {
    IrRef name;
    IrRef real; // Or none while the object is virtual.
    uint32_t part_count;
    const Part *parts; // In order of tag.
} Binding;

typedef struct Bindings {
    uint32_t count;
    Binding items[];
} Bindings;

// What holds of a name on all paths.
typedef struct Allocation {
    SymbolId class;
    BasicType element; // TYPE_VOID unless it is an array.
    uint32_t length;
    uint32_t text_shape; // Of a text: the types of its pieces. `length` is then its first capacity.
    uint64_t key;        // Tells its instruction from others, and is the same when the graph is built again.
    uint32_t visit;      // For walks over objects.

    uint32_t position; // For remarks, as is the cause.
    float frequency;
    bool is_merged;      // It was made where paths meet, and not by an instruction.
    const IrRef *merged; // The values that it then stands for.
    uint32_t merged_count;
    float escape_frequency, cause_frequency;
    const char *cause; // Of its most frequent escape.
} Allocation;

// What building the graph teaches the next attempt.
typedef struct Lessons {
    Map by_key;
    bool is_cautious; // No object stays virtual across a loop's header, so no guess can fail.
} Lessons;

typedef struct Virtuals {
    Lessons *lessons;
    VECTOR(Allocation) allocations; // By the `immediate` of a name.
    VECTOR(Binding) reached;
    Map met_phis; // The binding of an object that became real only to be merged with a loop's phi, by that
                  // phi.
    uint32_t visit;
    bool has_failed;   // A guess was wrong, so the graph is.
    bool is_abandoned; // Nothing more can be learned from it either.
    struct {
        IrStateId frames, whole;
        const Bindings *bindings;
    } last_state;
} Virtuals;

static inline bool is_name(const Builder *builder, IrRef value)
{
    return node_of(builder, value)->op == IR_VIRTUAL;
}

static inline Allocation *allocation_of(const Builder *builder, IrRef name)
{
    return &builder->virtuals->allocations.items[node_of(builder, name)->immediate];
}

static inline uint64_t key_mix(uint64_t key, uint64_t more)
{
    key = (key ^ more) * 0x9e3779b97f4a7c15u;
    return (key ^ key >> 29) | 1;
}

// ---- virtual.c ----

const Binding *binding_in(const Builder *builder, const Bindings *bindings, IrRef name);
IrRef resolve_in(const Builder *builder, const Bindings *bindings,
                 IrRef value);                       // A real object for its name.
void binding_set(Builder *builder, Binding binding); // On the current path.
const Bindings *bindings_of(Builder *builder, const Binding *items, uint32_t count);

const Part *part_find(const Binding *binding, uint32_t tag); // Or NULL.
IrRef part_value(Builder *builder, const Binding *binding, uint32_t tag);
Binding binding_with_part(Builder *builder, Binding binding, Part part);
bool has_only_final_fields(const Binding *binding); // And no lock.

// As part_value, but a constant if the current block knows that the object is there, or is a fresh one.
IrRef infer_part(Builder *builder, const Binding *binding, uint32_t tag);

IrRef name_add(Builder *builder, Allocation allocation, bool is_non_null);
bool are_alike(const Builder *builder, IrRef name, IrRef other); // In class and length.

// These gather in Virtuals.reached the bindings that values lead to on the current path.
void reach_start(Builder *builder);
void reach(Builder *builder, IrRef value);
void reach_from_frames(Builder *builder);

static inline IrRef resolve(const Builder *builder, IrRef value)
{
    return builder->has_virtuals ? resolve_in(builder, builder->memory.objects, value) : value;
}

// Whether the value is an object that has not been allocated on the current path.
static inline bool is_virtual(const Builder *builder, IrRef value)
{
    return is_name(builder, resolve(builder, value));
}

// None if the object has to be allocated at once. The length is none for an instance.
IrRef virtual_new(Builder *builder, SymbolId class, IrRef length);
IrRef virtual_box(Builder *builder, SymbolId class, BasicType type, IrRef value);

Part box_cache_part(Builder *builder, SymbolId cache);

// Holds if the box is the one at `index` in its cache.
Test box_cache_test(Builder *builder, const Binding *box, IrRef *index);

// These fail, with none or false, unless the object is virtual and can stay so.
IrRef virtual_load(Builder *builder, IrRef object, uint32_t tag);
bool virtual_store(Builder *builder, IrRef object, Part part);
bool virtual_can_lock(const Builder *builder, IrRef object);
bool virtual_count_lock(Builder *builder, IrRef object, int change);

// The tag of an element of a virtual array, or 0 if it is not known which one is meant.
uint32_t virtual_element_tag(const Builder *builder, IrRef array, IrRef index, BasicType access);

// Turns a comparison of references into one that needs no virtual object.
void virtual_rewrite_test(Builder *builder, Test *test);

// ---- virtual_escape.c ----

// Allocates the object if it is virtual, with all that it refers to. An allocation that deoptimizes goes
// on at the state. The cause is for remarks; NULL blames the current instruction.
IrRef build_real_at(Builder *builder, IrRef value, IrStateId state, const char *cause);

// The current instruction must have had no effect yet.
static inline IrRef build_real(Builder *builder, IrRef value)
{
    value = resolve(builder, value);
    return is_name(builder, value) ? build_real_at(builder, value, state_before(builder), NULL) : value;
}

// For build_node. Completes the node's state, and returns operands that are all real.
const IrRef *virtual_prepare_node(Builder *builder, IrNode *node, const IrRef *operands, uint32_t count);

// ---- virtual_merge.c ----

// The edges of a join carry the scope's slots as they are at `bci`, or else just some values of the
// current instruction, which has had no effect yet.
typedef struct Meeting {
    Join *join;
    IrRef *values; // None for those that are dead.
    uint32_t bci;
} Meeting;

#define BCI_WITHIN_INSTRUCTION UINT32_MAX

void virtual_meet(Builder *builder, const Meeting *meeting); // As join_merge.
void virtual_tidy_frame(Builder *builder);
void build_real_on_edge(Builder *builder, const Meeting *meeting, Edge *edge, IrRef value, const char *cause);

// ---- virtual_loops.c ----

void virtual_enter_loop(Builder *builder);                   // Before its header is made,
void virtual_open_loop(Builder *builder, BlockState *state); // and while it takes phis.
void virtual_close_loop(Builder *builder, BlockState *state);

// The current block is a loop's header. Returns false if the loop is still to be built.
bool virtual_peel_loop(Builder *builder);
void virtual_note_branch(Scope *scope, Verdict verdict); // In a loop that is being peeled.

// ---- virtual_text.c ----

IrRef build_real_text(Builder *builder, const Binding *text, IrStateId state);

// ---- virtual_remarks.c ----

uint32_t allocation_position(Builder *builder);
void virtual_remark_kept_real(Builder *builder, SymbolId class, const char *reason);
const char *virtual_describe_escape(Builder *builder, IrStateId state, const char *cause);
void virtual_note_escape(Builder *builder, IrRef name, IrRef holder, const char *description);
void virtual_remark_all(Builder *builder);

// ---- memory.c ----

// Of real objects that virtual ones become, or meet.
Part field_part(SymbolId holder, FieldFacts field, IrRef value);
IrRef build_part_load(Builder *builder, IrRef object, Part part);
void build_part_store(Builder *builder, IrRef fresh_object, Part part);
void memory_remember_part(Builder *builder, IrRef object, Part part);
