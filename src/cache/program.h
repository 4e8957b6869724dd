// Which of the cache's files are this run's.
#pragma once

#include "base/digest.h"

// All that shapes compiled code, apart from the classes: the VM's build, the heap and options; and for the
// second the processor too.
Digest program_setting(void);
Digest program_setting_here(void);

// The main class, module or jar, without its folder, its version or its arguments.
const char *program_name(void);
