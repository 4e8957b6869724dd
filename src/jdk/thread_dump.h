// Stacks as text, without the help of Java code: those of threads, in the form of HotSpot's dumps, and of
// throwables.
#pragma once

#include "runtime/thread.h"

// One thread, which is the calling one or is stopped. Allocates nothing in the heap and runs no Java.
void thread_dump(int file, const Thread *thread, unsigned frame_limit);

// Stops the world, and prints every Java thread.
void threads_dump(Thread *thread, int file);

// A line with its class and message; and the same with its frames and causes. No safepoint.
void throwable_dump_message(int file, Ref throwable);
void throwable_dump(int file, Ref throwable);
