// The command line, as text for the library and for tools.
#pragma once

#include "jdk/entry.h"

// Decodes text of the command line, or a path. The thread is in a safe region.
jstring new_platform_string(JNIEnv *env, const char *text);

// The caller frees these.
char *vm_property(const char *name); // As the VM gives it to the library, or NULL.
char *vm_arguments_text(void);       // Separated by spaces.
