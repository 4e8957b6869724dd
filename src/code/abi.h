// The parts of threads, classes and methods that compiled code reads. The runtime's own
// structures start with these, so the compiler needs no other knowledge of them.
#pragma once

#include "heap/heap.h"

enum { LOCK_STACK_CAPACITY = 32, NO_LOCK_BIAS = STATUS_LOCK_MASK + 1, ROUTINE_VALUE_COUNT = 4 };

// No stack pointer is above this, so one comparison checks for overflow and for a safepoint.
#define STACK_LIMIT_POLL UINTPTR_MAX

// Locking without contention (runtime/monitor.c has the rest):
//   enter  if lock_count < capacity: if the object's lock bits are `lock_bias`, or it is on top of
//          `locks`, push it; else swap its lock bits from UNLOCKED to `lock_taken` and push it.
//   exit   if the object is on top of `locks`: if it is BIASED, or also just below, pop it; else
//          swap its lock bits from LOCKED to UNLOCKED and pop it.
// So the entries of an object that is not biased are adjacent. Every other case goes to the runtime.
typedef struct ThreadAbi {
    _Atomic uintptr_t stack_limit;
    uintptr_t resume_sp; // Where a stub continues when it does not simply return.
    uintptr_t resume_pc;
    AllocationBuffer buffer;
    Ref object;        // The java.lang.Thread.
    Ref current;       // That, or the virtual thread that it carries.
    Ref scoped_values; // The JDK keeps its cache of them here.
    Ref exception;     // Being thrown, or 0.
    uint32_t lock_count;
    uint32_t lock_bias;                        // STATUS_BIASED in the favored thread, else NO_LOCK_BIAS.
    uint32_t lock_taken;                       // STATUS_BIASED in the favored thread, else STATUS_LOCKED.
    Value routine_values[ROUTINE_VALUE_COUNT]; // See code/routine.h.
    uint32_t stress_seed; // Decides when code that was compiled for --stress=deopt deoptimizes.
    Ref below_locks;      // Always 0, so that locks[-1] matches nothing.
    Ref locks[LOCK_STACK_CAPACITY];
} ThreadAbi;

typedef struct MethodAbi {
    _Atomic uintptr_t entry; // Compiled code, or an adapter into the interpreter.
} MethodAbi;

// A hash table that compiled code searches inline. The search for a key with hash h starts at
// entry h & mask and goes upward, without wrapping, until it meets the key or an empty entry.
// Entries never change once set. The table is replaced by one store of `both`.
typedef union ProbeTable {
    struct {
        uint32_t mask;
        LowPointer entries;
    };
    _Atomic uint64_t both;
} ProbeTable;

// An entry of a class's interface table. The table is filled on demand: a selector starts with
// a MethodAbi, and a call that finds no entry calls the selector as if it were the method.
typedef struct SelectorEntry {
    LowPointer selector;
    LowPointer method;
} SelectorEntry;

enum { DISPLAY_SIZE = 8 };

typedef enum {
    CLASS_LOADED,
    CLASS_LINKED,
    CLASS_INITIALIZING,
    CLASS_FAILED,
    CLASS_INITIALIZED,
} ClassState;

// S is a subtype of T if S.display[T.depth] is T. A T that has no place in the display (an
// interface, an array of them, a very deep class) has depth DISPLAY_SIZE, and is instead a key
// of S.supers, which holds S itself too if S is such a type.
//
// The virtual method table lies before the class and grows downward: see vtable_offset.
typedef struct ClassAbi {
    Layout layout;
    LowPointer display[DISPLAY_SIZE];
    ProbeTable supers;    // Of LowPointers to classes, by `hash`.
    ProbeTable selectors; // Of SelectorEntry, by the selector's hash.
    uint32_t depth;
    uint32_t hash;                  // Of its identity, so it is the same in every run.
    LowPointer element;             // The component class of an array class, or 0.
    _Atomic LowPointer array_class; // Or 0, until someone needs it.
    LowPointer mirror;              // The root that holds the java.lang.Class object.
    _Atomic uint32_t state;         // A ClassState.
    uint32_t has_finalizer;
} ClassAbi;

// Of the LowPointer to the method at `index`, from the class.
static inline int32_t vtable_offset(uint32_t index)
{
    return -(int32_t)sizeof(LowPointer) * (int32_t)(index + 1);
}

static inline bool abi_is_subtype(const ClassAbi *sub, const ClassAbi *super)
{
    if (super->depth < DISPLAY_SIZE)
        return sub->display[super->depth] == low_pointer(super);
    const LowPointer *entry =
        (LowPointer *)low_address(sub->supers.entries) + (super->hash & sub->supers.mask);
    while (*entry && *entry != low_pointer(super))
        entry++;
    return *entry != 0;
}

// One local or operand of an interpreted frame. References and other values use different
// halves, and the half that is not in use is zero, so the collector needs no map. A long or a
// double takes two slots, low word first.
typedef union Slot {
    struct {
        uint32_t word;
        Ref ref;
    };
    uint64_t bits;
} Slot;

_Static_assert(sizeof(Slot) == 8 && offsetof(Slot, ref) == 4, "slots are written as one little-endian word");

// The one argument of code that enters a loop (on-stack replacement) is the address of the
// interpreter's locals. The operand stack is empty. The object that a synchronized method has
// locked is in the slot that follows the last local. All are gone after the first safepoint.
