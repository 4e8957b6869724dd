// What the JIT needs from the target: the stubs through which compiled code enters C, and patching.
#pragma once

#include "code/convention.h"
#include "code/unit.h"
#include "runtime/runtime.h"

// The stack as the stubs leave it.

typedef struct IncomingCall {
    uint64_t integers[INTEGER_ARGUMENT_COUNT];
    uint64_t floats[FLOAT_ARGUMENT_COUNT];
    uint64_t padding;
    uintptr_t return_address;
    uint64_t stack[];
} IncomingCall;

typedef struct SavedRegisters {
    uint64_t values[REGISTER_COUNT];
    uint64_t padding;
    uintptr_t return_address;
} SavedRegisters;

// What the stubs call. When one of these "resumes elsewhere", it has set the thread's resume_sp
// and resume_pc, and the stub continues there instead of returning.

typedef struct CallOutcome {
    uint64_t result;
    bool resumes_elsewhere;
} CallOutcome;

CallOutcome routine_call_interpreter(Thread *thread, Method *method, IncomingCall *call);
Method *routine_select_method(Thread *thread, Selector *selector, IncomingCall *call); // NULL: elsewhere.
bool routine_run(Thread *thread, Routine routine, SavedRegisters *saved);              // True: elsewhere.

// Called through register_call, it puts `count` words of a compiled frame on the stack. It then goes on as if
// that had made a call that gave this result, or else the pending exception.
void stub_continue_frames(uint64_t result, const uint64_t *words, size_t count);
CallOutcome routine_continue_callee(Thread *thread, Method *unused, IncomingCall *call);

// The function behind each leaf routine.
extern void (*const leaf_functions[ROUTINE_COUNT])(void);

// Each routine's entry within reach of a direct call.
extern uintptr_t routine_entries[ROUTINE_ENTRY_COUNT];

// Writes those, and the entries of runtime/stubs.h.
void stubs_init(uint8_t *memory, size_t size);

// An entry within reach of a direct call for another stub. It preserves the arguments and the method. There
// is room for a few, which are added while the VM starts.
uintptr_t stubs_add_entry(void (*stub)(void));

// ---- Writing instructions ----

void patch_init(void);

// A veneer leads to a function that needs to know the routine, or that is too far away for a direct call.
enum { VENEER_SIZE = 32 };
bool patch_can_call(uintptr_t target);
void patch_write_veneer(uint8_t *at, Routine routine, uintptr_t target);

// Fills in a field of code that no thread can reach yet.
void patch_relocate(uint8_t *field, RelocationKind kind, uintptr_t address);

// Code is written, flushed, synchronized and only then run. The two functions below flush by themselves.
void patch_flush(uint8_t *start, size_t size);
void patch_synchronize(void); // No thread goes on with instructions that it fetched before.

// Aims the call of the RELOCATE_CALL at `field`. Other threads may be running it.
void patch_call_target(uint8_t *field, uintptr_t target);

// Writes a whole call, of PATCH_SIZE bytes. The world is stopped.
void patch_in_call(uint8_t *at, uintptr_t target);
