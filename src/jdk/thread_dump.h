// Threads' stacks as text, in the form of HotSpot's thread dumps.
#pragma once

#include "runtime/thread.h"

// One thread, which is the calling one or is stopped. Allocates nothing in the heap and runs no Java.
void thread_dump(int file, const Thread *thread, unsigned frame_limit);

// Stops the world, and prints every Java thread.
void threads_dump(Thread *thread, int file);
