// Calling Java from C.
#pragma once

#include "code/convention.h"
#include "runtime/class.h"

#include <alloca.h>

// Runs exactly this method, and does not initialize its class. There is one Value for each
// parameter, after the receiver. References among them are safe from the moment of the call.
Value invoke_method(Thread *thread, Method *method, const Value *arguments);

// Selects by the receiver, which is not null. Static methods and constructors run as they are.
Value invoke_virtual(Thread *thread, Method *method, const Value *arguments);

// INVOKE(thread, method, {.ref = *receiver}, {.i = 1}). No argument may itself reach a safepoint.
#define INVOKE(thread, method, ...) invoke_method(thread, method, (const Value[]){__VA_ARGS__})

// The same for a method of runtime/release.h, whose class is initialized before the arguments are
// evaluated. Virtual if the method is. A method without arguments takes {0}.
#define INVOKE_KNOWN(thread, known, ...)                                                       \
    __extension__({                                                                            \
        Method *known_ = known_method(thread, known);                                          \
        known_ ? invoke_virtual(thread, known_, (const Value[]){__VA_ARGS__}) : (Value){0};    \
    })

// Calls compiled code with the arguments that an interpreted caller has pushed.
Value invoke_compiled(Thread *thread, Method *method, uintptr_t entry, const Slot *arguments);
Value invoke_compiled_loop(Thread *thread, Method *method, uintptr_t entry, const Slot *locals);

// ---- Calls in registers: of compiled code, and of C functions, which take arguments alike ----

typedef struct RegisterCall {
    uint64_t integers[INTEGER_ARGUMENT_COUNT]; // The result comes back in the first of these,
    uint64_t floats[FLOAT_ARGUMENT_COUNT];     // or of these.
    ArgumentCursor cursor;
    uint64_t stack[];
} RegisterCall;

static inline RegisterCall *register_call_begin(RegisterCall *call)
{
    call->cursor = (ArgumentCursor){0};
    return call;
}

// In the caller's frame. Recursion may make one at every level, so it takes only the stack that it needs.
#define REGISTER_CALL_NEW(argument_count) \
    register_call_begin(alloca(sizeof(RegisterCall) + sizeof(uint64_t) * (argument_count)))

static inline void register_call_add(RegisterCall *call, bool is_float, uint64_t bits)
{
    ArgumentPlace place = argument_next(&call->cursor, is_float);
    (place.on_stack ? call->stack : is_float ? call->floats : call->integers)[place.index] = bits;
}

// Calls `function`, with the thread and the method in their registers. Written in assembly.
void register_call(Thread *thread, uintptr_t function, Method *method, RegisterCall *call);
