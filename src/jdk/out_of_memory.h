// What the options ask for when the heap is exhausted: a dump, shell commands, the end of the process.
#pragma once

#include "runtime/runtime.h"

// Acts the first time only. May reach a safepoint.
void out_of_memory_report(Thread *thread, const char *message);
