// The stubs through which compiled code calls C functions without the interpreter's help. Each is the entry
// of many methods, and learns what differs from the method in its register. It does what jdk/native.c or
// jdk/foreign/downcall.c would when nothing unusual happens, and leaves the rest to them.
#pragma once

// For the assembly. Of a Thread,
#define THREAD_EXCEPTION 48
#define THREAD_ENV 232
#define THREAD_FRAME (THREAD_ENV + 8)
#define THREAD_LOCAL_FRAME (THREAD_ENV + 16)
#define THREAD_CRITICAL_DEPTH (THREAD_ENV + 24)
#define THREAD_IS_SAFE (THREAD_ENV + 28)
#define THREAD_REQUESTS (THREAD_ENV + 32)
#define THREAD_LOCALS_TOP (THREAD_ENV + 48)

// a Method and its class,
#define METHOD_HOLDER 8
#define METHOD_FUNCTION 32
#define METHOD_ARGUMENT_FACTS 62
#define CLASS_MIRROR 96

// a Frame, a CompiledExit and a LocalFrame,
#define FRAME_METHOD 8
#define FRAME_LOCALS 16
#define FRAME_TOP 24
#define FRAME_PC 32
#define EXIT_RETURN_ADDRESS 48
#define LOCALS_BASE 8
#define LOCALS_DELETED 16
#define LOCALS_IS_PUSHED 32

// a JniCall, whose size is that without the return address,
#define CALL_EXIT 16
#define CALL_FRAME 88
#define CALL_LOCALS 136
#define CALL_SIZE 184

// and the plan of a downcall.
#define PLAN_IS_PLAIN 8
#define PLAN_IS_CRITICAL 9

#ifndef __ASSEMBLER__

#include "jdk/jni_functions.h"
#include "jit/stubs.h"

// ---- JNI ----

// The most integer arguments, the receiver included. Floating-point ones must be in registers too.
enum { DIRECT_INTEGER_LIMIT = 6 };

// A JNI stub's frame. The references among the arguments become local references.
typedef struct JniCall {
    uint64_t stack_arguments[2];
    CompiledExit exit;
    Frame frame; // Without locals.
    LocalFrame locals;
    uint64_t padding;
    uintptr_t return_address;
} JniCall;

// The ending says what becomes of the function's result: it is cut to 32 bits, left whole, or converted by
// jni_finish_call. Method.argument_facts has a bit for each integer argument that is a reference.
void stub_call_jni_word(void), stub_call_jni_whole(void), stub_call_jni_converted(void);
void stub_call_static_jni_word(void), stub_call_static_jni_whole(void), stub_call_static_jni_converted(void);

CallOutcome jni_finish_call(Thread *thread, JniCall *call, uint64_t integer, double real);

// ---- java.lang.foreign ----

// The entry of linkToNative. Method.argument_facts is the word of an IncomingCall that holds the entry point.
// If the plan is plain, the other arguments are the function and then its own, each in its register's order.
void stub_link_to_native(void);
extern uintptr_t downcall_entry; // The same, within reach.

// The plan is at the entry point's reference times the first plus the second.
extern uint64_t downcall_plan_place[2];

struct Plan;
CallOutcome downcall_by_plan(Thread *thread, const struct Plan *plan, IncomingCall *call, Ref entry_point);
bool downcall_finish(Thread *thread, CompiledExit *exit); // True if it resumes elsewhere.

#define LIES_AT(Type, member, offset) _Static_assert(offsetof(Type, member) == (offset), #offset)
LIES_AT(Thread, abi.exception, THREAD_EXCEPTION);
LIES_AT(Thread, jni_functions, THREAD_ENV);
LIES_AT(Thread, frame, THREAD_FRAME);
LIES_AT(Thread, local_frame, THREAD_LOCAL_FRAME);
LIES_AT(Thread, critical_depth, THREAD_CRITICAL_DEPTH);
LIES_AT(Thread, is_safe, THREAD_IS_SAFE);
LIES_AT(Thread, requests, THREAD_REQUESTS);
LIES_AT(Thread, jni_locals.top, THREAD_LOCALS_TOP);
LIES_AT(Method, holder, METHOD_HOLDER);
LIES_AT(Method, native, METHOD_FUNCTION);
LIES_AT(Method, argument_facts, METHOD_ARGUMENT_FACTS);
LIES_AT(Class, abi.mirror, CLASS_MIRROR);
LIES_AT(Frame, method, FRAME_METHOD);
LIES_AT(Frame, locals, FRAME_LOCALS);
LIES_AT(Frame, top, FRAME_TOP);
LIES_AT(Frame, pc, FRAME_PC);
LIES_AT(CompiledExit, return_address, EXIT_RETURN_ADDRESS);
LIES_AT(CompiledExit, registers, EXIT_RETURN_ADDRESS + 8);
LIES_AT(LocalFrame, base, LOCALS_BASE);
LIES_AT(LocalFrame, deleted.items, LOCALS_DELETED);
LIES_AT(LocalFrame, is_pushed, LOCALS_IS_PUSHED);
LIES_AT(JniCall, exit, CALL_EXIT);
LIES_AT(JniCall, frame, CALL_FRAME);
LIES_AT(JniCall, locals, CALL_LOCALS);
LIES_AT(JniCall, return_address, CALL_SIZE);

#endif
