// The interpreter: the reference for what bytecode means, the place where deoptimization lands,
// and the source of profiles.
#pragma once

#include "runtime/frame.h"

// Called in a method's frame at its first call, and then once per TICK_CALLS calls or TICK_TRIPS
// trips around its loops. `bci` is the loop's header, or BCI_METHOD_ENTRY. For a loop it may return
// code that takes the frame over from there. It may reach a safepoint, but never throws.
typedef uintptr_t TickHook(Thread *thread, Method *method, uint32_t bci, uint32_t ticks);

enum { TICK_CALLS = 32, TICK_TRIPS = 256 };

// Sets hooks.interpret. With no `tick` there is no compiler, and no types are profiled.
void interpreter_init(TickHook *tick);

// While this is on, each interpreted call of the method keeps the next calls in the interpreter too,
// compiled or not, so that the profiles of its callees follow what it does now.
void interpreter_profile_callees(Method *method, bool is_on);

// While this is on, the hook also hears of the method's calls between ticks, as if each were its first.
void interpreter_await_code(Method *method, bool is_on);

// Undoes interpreter_decode_ahead for the instructions that name a class which is still dormant. The world is
// stopped.
void interpreter_forget_dormant(Method *method);

// Ends the shortcuts that lead into a method that a redefinition has replaced. The world is stopped.
void interpreter_note_replaced(Method *method);

static inline uint32_t frame_bci(const Frame *frame)
{
    return (uint32_t)(frame->pc - frame->method->cells);
}

// How often the hook was due for a method that has run.
uint32_t interpreter_ticks(const Method *method);

// The hook is called before an instruction is decoded, and reaches no safepoint. While it returns true the
// instruction stays undecoded, so the hook sees each of its runs. Other instructions pay nothing after their
// first.
typedef bool TraceHook(const Frame *frame);
void interpreter_trace(TraceHook *hook);

// For a class that is about to become dormant. Does as much of an instruction's first run as holds in every
// process, and lets the profile say that it was reached.
void interpreter_decode_ahead(Method *method, uint32_t bci);

// ---- Deoptimization ----

// Pushes a frame at `bci` whose locals and operands are all zero. It follows the top of the thread's
// innermost frame, and returns past that frame's instruction unless it is `outermost`. No safepoint.
Frame *interpreter_push_frame(Thread *thread, Method *method, uint32_t bci, uint32_t stack_depth,
                              bool outermost);

// Completes the frame's call instruction with this result.
void interpreter_finish_call(Frame *frame, BasicType type, Value result);

// Runs the pushed frames until the outermost returns. A pending exception is thrown in the innermost.
//
// Code that took over a loop does not call this: it returns, and leaves the frames to the
// interpreter that called it. So a loop may change sides any number of times in constant space.
Value interpreter_resume(Thread *thread, Frame *outermost);
