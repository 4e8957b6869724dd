// What the interpreter has seen a method do. Counts saturate, and racing threads may lose some.
// A method that has never run has seen nothing.
#pragma once

#include "classfile/bytecode.h"
#include "runtime/class.h"

bool profile_is_warm(const Method *method); // It has had a tick since its first call.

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

// Of a switch, where index 0 is the default. Any other instruction has no cases.
uint32_t profile_case_count(const Method *method, uint32_t bci);
uint32_t profile_case(const Method *method, uint32_t bci, uint32_t index);

// The classes of the receivers of a virtual or interface call, of the objects that checkcast or
// instanceof tested, or of the arrays that aastore wrote to. They may be unloaded at the next safepoint.
enum { TYPE_PROFILE_ROWS = 8 };

typedef struct SeenTypes {
    LowPointer classes[TYPE_PROFILE_ROWS]; // Or 0.
    uint16_t counts[TYPE_PROFILE_ROWS];
    uint16_t others;
} SeenTypes;

SeenTypes profile_types(const Method *method, uint32_t bci);

// Makes room for what only warm methods record: more than two classes at one place, and the arrays of stores.
void profile_deepen(const Method *method);

// Shrinks a method's counts, so that what it does from now on weighs more. None drops to zero.
void profile_decay(const Method *method);

// Clears the rows of classes that are being unloaded. The world is stopped.
void profiles_forget_dead_classes(void);
