// What tools can ask of the VM through the attach listener, jcmd's commands included.
#pragma once

#include "jdk/entry.h"

enum { ATTACH_ARGUMENT_COUNT = 3 };

// Writes the answer to the file `output`; or returns false, and writes why. The thread is in a safe region.
bool attach_perform(JNIEnv *env, const char *operation, const char *const *arguments, int output);
