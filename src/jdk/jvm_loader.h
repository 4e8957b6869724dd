// The VM's own uses of the JDK's class loaders.
#pragma once

#include "runtime/runtime.h"

Ref system_class_loader(void); // Null until the boot has made it. No safepoint.

// Adds one of the JDK's modules to the running program, unless it is there.
bool system_module_load(Thread *thread, const char *name);
