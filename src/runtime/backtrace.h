// What a Throwable remembers of the stack. backtrace_fill (runtime/exception.h) records it.
#pragma once

#include "runtime/class.h"

enum { BACKTRACE_MAX_DEPTH = 1024 };

typedef struct TraceFrame {
    LowPointer method;
    int32_t bci; // -1 in a native method.
} TraceFrame;

static inline Ref backtrace_of(Ref throwable)
{
    return GET(Ref, throwable, Throwable, backtrace);
}

// None of these reaches a safepoint.
int32_t backtrace_depth(Ref backtrace);
TraceFrame backtrace_frame(Ref backtrace, int32_t index); // The innermost is 0.

// Whether frame 0 is where the throwable was made. It is not if that was in a hidden method.
bool backtrace_starts_at_origin(Ref backtrace);
