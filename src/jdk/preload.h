// Has a spare processor load what the JDK's native code is about to ask the C library for. The requests still
// come when they would have, and then find their work done.
#pragma once

void preload_start(void);
