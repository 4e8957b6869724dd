// Which of the cache's files are this run's.
#pragma once

#include "base/digest.h"

// All that shapes compiled code, apart from the classes: the VM's build, the processor, the heap and options.
Digest program_setting(unsigned processor_features);

// The main class, module or jar, without its folder, its version or its arguments.
const char *program_name(void);
