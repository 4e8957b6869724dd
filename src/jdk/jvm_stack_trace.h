// Stacks that outlive the moment when their thread was stopped.
#pragma once

#include "base/vector.h"
#include "runtime/backtrace.h"
#include "runtime/frame.h"
#include "runtime/thread.h"

typedef struct CopiedFrame {
    TraceFrame frame;
    Handle keeper; // Keeps its class loaded.
} CopiedFrame;

typedef VECTOR(CopiedFrame) CopiedStack;

// Copies the innermost frames of the calling thread, or of any while the world is stopped. No safepoint.
void stack_copy(FrameWalk walk, uint32_t limit, CopiedStack *copy);
void stack_copy_add(CopiedStack *copy, TraceFrame frame); // Unless it is hidden.
void stack_copy_free(CopiedStack *copy);

// A StackTraceElement[].
Ref stack_copy_describe(Thread *thread, const CopiedStack *copy);

// Fills in a StackTraceElement.
bool stack_describe_frame(Thread *thread, Handle element, TraceFrame frame);
