// What the JIT needs from the target: the stubs through which compiled code enters C, and patching.
#pragma once

#include "code/convention.h"
#include "code/routine.h"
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

// Called through register_call, it puts `count` words of compiled frames on the stack. It then goes on as if
// the innermost had just called continuation_go_on, which runs the continuation's remaining pieces.
struct Thaw;
void stub_continue_frames(struct Thaw *thaw, const uint64_t *words, size_t count);
CallOutcome routine_continue_callee(Thread *thread, Method *unused, IncomingCall *call);
Value continuation_go_on(Thread *thread, struct Thaw *thaw);

// The function behind each leaf routine.
extern void (*const leaf_functions[ROUTINE_COUNT])(void);

// Each routine's entry within reach of a direct call.
extern uintptr_t routine_entries[ROUTINE_ENTRY_COUNT];

// Writes those, and the entries of runtime/stubs.h.
void stubs_init(uint8_t *memory, size_t size);

// Aims the call whose displacement is at `field`. Other threads may be running it.
void patch_call_target(uint8_t *field, uintptr_t target);

// Writes a whole call, of PATCH_SIZE bytes. The world is stopped.
void patch_in_call(uint8_t *at, uintptr_t target);
