// --aot=DIR: runs the program once, and writes a folder from which it runs by itself.
#pragma once

#include "launcher/words.h"

// Returns only in a child process, which is to run the program with the option that it returns. This process
// waits for that, completes the package, and exits as the program did.
char *package_make(const char *folder, const Command *command, const char *java_home, const char *vm_folder);
