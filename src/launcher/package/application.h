// The program's own part of a package.
#pragma once

#include "launcher/words.h"

// Copies the files that the command names into the package in `draft`, and writes its description. Nothing is
// taken from within `package`, which holds the draft, unless the command names it.
void application_copy(const Command *command, const char *draft, const char *package);
