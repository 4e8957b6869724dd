// Attaching threads that do not ask for it.
#pragma once

#include "runtime/runtime.h"

// Makes the calling OS thread a daemon until it ends, and leaves it in a safe region. NULL on failure.
Thread *invocation_attach_until_exit(void);
