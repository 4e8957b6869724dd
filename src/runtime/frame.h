// A thread's frames, and the one walker over them.
//
// Interpreted and native frames lie on a stack of Slots that is apart from the C stack:
//
//   | locals, arguments first | locked object | Frame | operand stack ...
//
// The arguments stay where the caller pushed them. Compiled frames lie on the C stack and have
// no records. When they call into the VM, a CompiledExit joins the chain in their place.
#pragma once

#include "code/convention.h"
#include "code/site.h"
#include "runtime/class.h"
#include "runtime/thread.h"

struct Frame {
    Frame *caller;
    Method *method;   // NULL in a CompiledExit, and in the record that ends the chain.
    Slot *locals;     // NULL in a record that lies on the C stack.
    Slot *top;        // Past the operands, when the frame is not executing. The next frame starts here.
    uint32_t *pc;     // The cell of the current instruction, likewise.
    uint32_t *resume; // The cell at which the caller goes on.
};

typedef struct CompiledExit {
    Frame frame;
    uintptr_t *return_address; // Into the innermost compiled frame, just below its sp.
    uint64_t *registers;       // All of them, if a slow routine saved them.
    bool must_deoptimize; // When that routine ends. Another thread may set it while the world is stopped.
} CompiledExit;

// Gives a new thread its empty chain, on a stack of `size` bytes. The last FRAME_RESERVE of them stay spare.
#define FRAME_RESERVE (1 * MB)
void frames_init(Thread *thread, void *memory, size_t size);

static inline Slot slot_of_word(uint32_t word)
{
    return (Slot){.bits = word};
}

static inline Slot slot_of_ref(Ref ref)
{
    return (Slot){.bits = (uint64_t)ref << 32};
}

// The long, or the bits of the double, in two slots.
static inline int64_t slots_long(const Slot *slots)
{
    return (int64_t)(slots[0].bits | slots[1].bits << 32);
}

static inline void slots_set_long(Slot *slots, int64_t value)
{
    slots[0].bits = (uint32_t)value;
    slots[1].bits = (uint64_t)value >> 32;
}

static inline Value slots_value(const Slot *slots, BasicType type)
{
    unsigned count = type_slot_count(type);
    return (Value){.bits = count == 2         ? (uint64_t)slots_long(slots)
                           : type == TYPE_REF ? slots->ref
                           : count            ? slots->word
                                              : 0};
}

// Returns the slot after the value.
static inline Slot *slots_write(Slot *slots, BasicType type, Value value)
{
    unsigned count = type_slot_count(type);
    if (count == 2)
        slots_set_long(slots, value.j);
    else if (count)
        *slots = type == TYPE_REF ? slot_of_ref(value.ref) : slot_of_word((uint32_t)value.i);
    return slots + count;
}

// As a result of this type is returned, or a field of it stored.
static inline Value value_narrow(BasicType type, Value value)
{
    switch (type) {
    case TYPE_BOOLEAN: return (Value){.i = value.i & 1};
    case TYPE_BYTE: return (Value){.i = (int8_t)value.i};
    case TYPE_CHAR: return (Value){.i = (uint16_t)value.i};
    case TYPE_SHORT: return (Value){.i = (int16_t)value.i};
    default: return value;
    }
}

static inline Slot *frame_operands(const Frame *frame)
{
    return (Slot *)(frame + 1);
}

// Null unless the method is synchronized.
static inline Ref *frame_locked(const Frame *frame)
{
    return &((Slot *)frame - 1)->ref;
}

// Visits a thread's Java frames from the innermost out, inlined ones as if they were real.
// The thread is the calling one, or the world is stopped. A walk stays valid across safepoints
// for as long as the frames that it has yet to visit do not return.
//
//   for (FrameWalk walk = walk_start(thread); walk_next(&walk);) ... walk.method, walk.bci
typedef struct FrameWalk {
    Method *method;
    int32_t bci; // -1 in a native method.

    Frame *record;     // The current frame, or the exit that led to it.
    struct Code *code; // Of the current frame, if it is compiled.
    uintptr_t *return_address;
    uint64_t *registers;
    const Frame *end;
    uint32_t position;       // The caller's, if the current frame is inlined.
    uint32_t inlining_depth; // How many frames of this compiled one came before.
    bool has_started;

    // Among the frames that a continuation has stored, only `code` says anything of the current one.
    const struct ContinuationEntry *entry; // The next that the walk comes to.
    struct {
        Handle continuation;   // NULL outside them.
        uint32_t end, ref_end; // Of the current piece.
        bool has_started;
    } stored;
} FrameWalk;

// Of a thread that carries a virtual one, the first sees that one's frames and the second its own.
FrameWalk walk_start(const Thread *thread);
FrameWalk walk_start_carrier(const Thread *thread);
FrameWalk walk_start_stored(Handle continuation); // One that has yielded.
bool walk_next(FrameWalk *walk);

// A reference in a local of the current frame. Null if a compiled frame has no more use for it, or
// has not allocated it.
Ref walk_local(const FrameWalk *walk, unsigned index);

// The bits of a value of a compiled frame's state. `registers` are those of a CompiledExit.
uint64_t compiled_frame_value(const struct Code *code, const uintptr_t *return_address,
                              const uint64_t *registers, StateValue value);

void frames_visit_roots(Thread *thread, RefVisitor *visitor);

// An interpreted frame keeps whatever its locals last held, such as the task of a loop's previous trip.
// This lets go of those that are out of scope. The world is stopped. Returns whether there were any.
bool frames_clear_unset_locals(void);

// Before a collection: marks the code that has frames as active, and notes the objects that keep it,
// and the classes of all running methods, loaded. Those are strong roots until the next call.
void frames_pin_running_code(void);
void frames_visit_pinned(RefVisitor *visitor);
