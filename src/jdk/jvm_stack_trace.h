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

typedef struct CopiedStack {
    VECTOR(CopiedFrame) frames;
    bool omits_hidden; // As the newer ways to ask for a stack do. Set it before copying.
} CopiedStack;

bool stack_copy_shows(const CopiedStack *copy, const Method *method);

// Copies the innermost frames of the calling thread, or of any while the world is stopped. No safepoint.
void stack_copy(FrameWalk walk, uint32_t limit, CopiedStack *copy);
void stack_copy_add(CopiedStack *copy, TraceFrame frame); // If it shows it.
void stack_copy_free(CopiedStack *copy);

// A StackTraceElement[].
Ref stack_copy_describe(Thread *thread, const CopiedStack *copy);

// Fills in a StackTraceElement.
bool stack_describe_frame(Thread *thread, Handle element, TraceFrame frame);
