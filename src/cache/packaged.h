// The code of a packaged application: a main segment and no other, which only the run that made the package
// wrote.
#pragma once

#include "runtime/runtime.h"

// Makes it the store. False if the package has no code that suits this processor, heap and these options.
bool packaged_code_open(const char *folder);

// For the run that makes it. The thread is in a safe region.
void packaged_code_begin(const char *folder);
void packaged_code_finish(Thread *thread);
