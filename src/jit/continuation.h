// Continuations, on which the JDK builds virtual threads: the frames above an entry leave the thread's stacks
// for the heap, and later go on above another entry, perhaps on another thread.
#pragma once

#include "runtime/backtrace.h"
#include "runtime/frame.h"

// Why frames cannot leave, numbered as the JDK does.
typedef enum { PINNED_NOT, PINNED_BY_REQUEST = 2, PINNED_BY_NATIVE_FRAME, PINNED_BY_MONITOR } Pinned;

// Starts or continues the jdk.internal.vm.Continuation, until it yields or ends. Called by a builtin.
void continuation_enter(Thread *thread, Handle continuation, bool is_virtual_thread);

// The others concern the thread's innermost continuation.

Pinned continuation_why_pinned(const Thread *thread);

bool continuation_can_unmount(const Thread *thread); // To wait for a monitor; see hooks.unmount.

// Adds 1 or -1 to its requests to stay. Returns false if there is none to take back.
bool continuation_pin(Thread *thread, int change);

// Called by a builtin that returns an int. Returns only if the frames must stay, or with OutOfMemoryError;
// otherwise the builtin's caller gets 0 when it is continued.
Pinned continuation_yield(Thread *thread);

// The frames of one that has yielded, innermost first. The caller frees the items. No safepoint.
typedef VECTOR(TraceFrame) TraceFrames;
TraceFrames continuation_frames(Ref continuation);
