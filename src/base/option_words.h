// Gathers the VM's options from the environment, the command line and the files that those name.
#pragma once

#include "base/vector.h"

typedef VECTOR(const char *) OptionWords;

// In the order in which they apply. The words last for good. If a source is bad, says why and returns false.
bool option_words_gather(const char *const *arguments, size_t count, OptionWords *words);
