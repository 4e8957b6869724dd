// The compile queue, and the threads that work through it.
#pragma once

#include "base/optimization.h"
#include "runtime/runtime.h"

// Asks for code that starts at `entry_bci`, in place of any that there is. With -Xbatch or -Xcomp
// it waits for that in a safe region. The method must have a frame in this thread.
void queue_compile(Thread *thread, Method *method, uint32_t entry_bci, Effort effort);

// The world is stopped, and their classes are about to be unloaded.
void queue_forget_dead_methods(void);
