// What the interpreter has seen a method do. Counts saturate, and racing threads may lose some.
// A method that has never run has seen nothing.
#pragma once

#include "classfile/bytecode.h"
#include "runtime/class.h"

// Whether the instruction at `bci` has ever started.
bool profile_reached(const Method *method, uint32_t bci);

// Of a conditional branch.
typedef struct BranchProfile {
    uint16_t taken, not_taken;
} BranchProfile;

static inline bool profile_counts_branch(Opcode opcode)
{
    return (bytecode_info[opcode].properties & BC_BRANCHES) && bytecode_info[opcode].pops[0];
}

BranchProfile profile_branch(const Method *method, uint32_t bci);

// The classes of the receivers of a virtual or interface call, or of the objects that checkcast
// or instanceof tested. A row keeps its class until that is unloaded, so read it while running.
enum { TYPE_PROFILE_ROWS = 2 };

typedef struct TypeProfile {
    LowPointer classes[TYPE_PROFILE_ROWS]; // Or 0.
    uint16_t counts[TYPE_PROFILE_ROWS];
    uint16_t others;
    uint16_t nulls;
} TypeProfile;

const TypeProfile *profile_types(const Method *method, uint32_t bci); // Or NULL.

// Halves a method's counts, so that what it does from now on weighs more. None drops to zero.
void profile_decay(const Method *method);

// Clears the rows of classes that are being unloaded. The world is stopped.
void profiles_forget_dead_classes(void);
