// The cache: what one run has learned and compiled, kept for the next.
#pragma once

#include "runtime/runtime.h"

#include <stdio.h>

// Opens what earlier runs of this program kept, and sets the cache's hooks; or serves --cache-info or
// --cache-clear, and exits. It creates the boot loader too, so it is called once the heap has its size and
// the JDK is open, before any name is interned.
void cache_open(void);

// Writes what is new, if that is worth the time. The thread is in a safe region.
void cache_before_exit(Thread *thread);

void cache_print_stats(FILE *out);
