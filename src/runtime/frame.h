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
    Method *method; // NULL in a CompiledExit, and in the record that ends the chain.
    Slot *locals;
    Slot *top;        // Past the operands, when the frame is not executing. The next frame starts here.
    uint32_t *pc;     // The cell of the current instruction, likewise.
    uint32_t *resume; // The cell at which the caller goes on.
};

typedef struct CompiledExit {
    Frame frame;
    uintptr_t *return_address; // Into the innermost compiled frame, just below its sp.
    uint64_t *registers;       // All of them, if a slow routine saved them.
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

// Both return the slot after the value.
static inline const Slot *slots_read(const Slot *slots, BasicType type, Value *value)
{
    unsigned count = type_slot_count(type);
    value->bits = count == 2 ? (uint64_t)slots_long(slots) : count ? slots->word | slots->ref : 0;
    return slots + count;
}

static inline Slot *slots_write(Slot *slots, BasicType type, Value value)
{
    unsigned count = type_slot_count(type);
    if (count == 2)
        slots_set_long(slots, value.j);
    else if (count)
        *slots = type == TYPE_REF ? slot_of_ref(value.ref) : slot_of_word((uint32_t)value.i);
    return slots + count;
}

// Visits a thread's Java frames from the innermost out, inlined ones as if they were real.
// The thread is the calling one, or the world is stopped. A walk stays valid across safepoints
// for as long as the frames that it has yet to visit do not return.
//
//   for (FrameWalk walk = walk_start(thread); walk_next(&walk);) ... walk.method, walk.bci
typedef struct FrameWalk {
    Method *method;
    int32_t bci; // -1 in a native method.

    Frame *record;             // The next one to visit.
    uintptr_t *return_address; // Into the next compiled frame to visit, or NULL.
    struct Code *code;         // Of the current frame, if it is compiled.
    uint32_t position;         // The next one to visit in `code`.
} FrameWalk;

FrameWalk walk_start(const Thread *thread);
bool walk_next(FrameWalk *walk);

// A local of the current frame that holds a reference and is live there. No safepoint.
Ref walk_local(const FrameWalk *walk, unsigned index);

// Every reference in a thread's frames, and what keeps their methods and code loaded.
void frames_visit_roots(Thread *thread, RefVisitor *visitor);
