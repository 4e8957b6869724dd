// The VM's life: from options to a running class library, and its end.
#pragma once

#include "runtime/thread.h"

#include <stdio.h>

// Starts every layer and boots the class library. The options are parsed. Returns the calling
// thread, attached and running. Exits if the boot fails.
Thread *boot_vm(void);

// The last thing that the VM does, however the program ends.
void boot_before_exit(Thread *thread); // The thread is in a safe region.

// The wall-clock time of the boot, and the monotonic time since then.
int64_t boot_start_millis(void);
int64_t boot_uptime_nanos(void);
