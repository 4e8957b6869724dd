// The interpreter's form of a method: one 32-bit cell for each byte of its bytecode.
//
// An instruction keeps its position, so a pc is as good as a bci. Its first cell holds an
// operation and a small operand; the others hold resolved operands and profile counts.
//
//   | operation: 16 | small: 16 |  | operand |  | operand | ...
//
// Cells start as zero, which is UNDECODED: an instruction is decoded and resolved when it first
// runs. Its operands are written before its operation, and racing threads write equal ones.
#pragma once

#include "interpreter/interpreter.h"
#include "interpreter/operations.h"
#include "interpreter/profile.h"

typedef struct Body {
    int32_t trips_left; // Until the next tick. Method.calls_left is its twin.
    uint32_t ticks;
    _Atomic LowPointer store_profiles; // A narrow TypeProfile for each aastore, once the method is warm.
    uint16_t burst_entries;
    bool has_unfused; // Instructions were decoded since the last fusing.
    union {
        struct {
            bool is_synchronized;
            bool starts_burst;
            bool awaits_code;
            bool is_replaced;
        };
        uint32_t needs_full_call; // Any of those.
    };
    uint32_t cells[];
} Body;

static inline Body *body_of(uint32_t *cells)
{
    return (Body *)((char *)cells - offsetof(Body, cells));
}

// Makes them on first use. No safepoint.
uint32_t *method_cells(Method *method);

static inline Operation cell_operation(const uint32_t *pc)
{
    return atomic_load_explicit((const _Atomic uint16_t *)pc, memory_order_acquire);
}

static inline void cell_set_operation(uint32_t *pc, Operation operation)
{
    atomic_store_explicit((_Atomic uint16_t *)pc, operation, memory_order_release);
}

// The views of an instruction's cells, by kind of instruction.

typedef struct LocalCells {
    uint16_t operation;
    uint16_t local;
    int32_t increment; // Of iinc.
} LocalCells;

typedef struct ConstantCells {
    uint16_t operation;
    int16_t small;     // Of a one-byte instruction: the integer, or the top bits of the float or double.
    uint32_t words[2]; // Of a longer one: the bits, or the address of a root.
} ConstantCells;

typedef struct FieldCells {
    uint16_t operation;
    uint16_t is_volatile;
    uint32_t offset;
    LowPointer mirror; // The root that holds the base of a static field.
} FieldCells;

// Decoding overwrites these, after it has changed the operation.
typedef struct PreparedCells {
    uint16_t operation;
    uint16_t opcode;
    LowPointer named; // A class, or a static field or method of the class that the instruction names.
} PreparedCells;

typedef struct ReturnCells {
    uint16_t operation;
    uint16_t ends_constructor;
} ReturnCells;

typedef struct BranchCells {
    uint16_t operation, unused;
    int32_t offset;
    BranchProfile profile;
} BranchCells;

// A table has a jump offset for each key from `low` on. Otherwise the sorted keys come first.
typedef struct SwitchCells {
    uint16_t operation, count;
    int32_t default_offset;
    int32_t low;
    int32_t table[];
} SwitchCells;

// The counts follow the table. The first is the default's.
static inline uint16_t *switch_counts(SwitchCells *cells, bool has_keys)
{
    return (uint16_t *)(cells->table + (has_keys ? 2 : 1) * (size_t)cells->count);
}

typedef struct __attribute__((packed, aligned(2))) TypeRow {
    LowPointer class; // Or 0.
    uint16_t count;
} TypeRow;

// It starts narrow, and is replaced by one of TYPE_PROFILE_ROWS if those are needed.
typedef struct TypeProfile {
    uint16_t row_count;
    uint16_t others;
    TypeRow rows[];
} TypeProfile;

enum {
    NARROW_PROFILE_ROWS = 2,
    NARROW_PROFILE_SIZE = sizeof(TypeProfile) + NARROW_PROFILE_ROWS * sizeof(TypeRow)
};

LowPointer type_profile_new(const Method *method, uint16_t row_count);

typedef struct StoreCells {
    uint16_t operation;
    _Atomic uint16_t profile; // 1 + its index among Body.store_profiles, or 0.
} StoreCells;

static inline LowPointer store_profile(const Method *method, const uint32_t *pc)
{
    uint32_t number = atomic_load_explicit(&((const StoreCells *)pc)->profile, memory_order_acquire);
    return number ? body_of(method->cells)->store_profiles + (number - 1) * NARROW_PROFILE_SIZE : 0;
}

typedef struct ClassCells {
    uint16_t operation, unused;
    LowPointer class;
    LowPointer profile; // Of a type test.
} ClassCells;

typedef struct CallCells {
    uint16_t operation;
    uint8_t argument_slots; // Without an appendix.
    uint8_t length;
    uint32_t target; // A method, a vtable index or a selector.
    union {
        LowPointer profile;
        LowPointer appendix;
    };
} CallCells;

// ---- Between the parts of the interpreter ----

#define EACH_INSTRUCTION(bci, method) \
    for (uint32_t bci = 0; (bci) < (method)->info->code_length; (bci) += bytecode_length((method)->info->code, bci))

static inline bool is_object_constructor(const Method *method)
{
    return method->holder == known_classes[CLASS_Object] && method->info->name == NAME("<init>");
}

// Where the thread's innermost frame goes on.
typedef struct Next {
    uint32_t *pc;
    Slot *sp;
} Next;

// The `resume` of a frame that was called from C or from compiled code.
extern uint32_t exit_cell[1];

extern TickHook *tick_hook;

void interpreter_run(Thread *thread, Next next);

// These work on the thread's innermost frame, whose pc and top are up to date.

// Resolves and decodes its instruction. Returns the operation to run now, or UNDECODED if it threw.
Operation decode_instruction(Thread *thread);

// Runs an instruction that is rare, calls the runtime or throws.
Next execute_slowly(Thread *thread);

// The arguments follow the frame's top.
Next call_method(Thread *thread, Method *method, uint32_t *resume);

// Returns from a synchronized method.
Next return_and_unlock(Thread *thread);

// The frame is at the header of a loop that has used up its trips or must poll.
Next loop_tick(Thread *thread);

// Finds the handler of the pending exception, or leaves through exit_cell.
Next unwind_frames(Thread *thread);

// Replaces runs of decoded instructions by operations that do several at once.
void fuse_instructions(Method *method);
void unfuse_instructions(Method *method);

// The slots from a frame's locals to the end of its operand stack, which has room for an appendix.
static inline size_t frame_slot_count(const Method *method)
{
    return (size_t)method->max_locals + 1 + sizeof(Frame) / sizeof(Slot) + method->max_stack + 1;
}

// Builds a frame over arguments that are in place.
ALWAYS_INLINE Frame *frame_build(Frame *caller, Method *method, Slot *locals, uint32_t *resume)
{
    Frame *frame = (Frame *)(locals + method->max_locals + 1);
    // There are few, so a call of memset, which the compiler would make of a plain loop, is slower.
    volatile Slot *slot = locals + method->argument_slots;
    do
        slot->bits = 0;
    while (++slot < (Slot *)frame);
    frame->caller = caller;
    frame->method = method;
    frame->locals = locals;
    frame->resume = resume;
    return frame;
}
