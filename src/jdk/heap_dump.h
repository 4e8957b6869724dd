// Heap dumps in the HPROF format, which memory analyzers read.
#pragma once

#include "runtime/runtime.h"

// Collects, and writes what is left with the world stopped. The file must be new. Returns 0 or an errno.
int heap_dump(Thread *thread, const char *path);
