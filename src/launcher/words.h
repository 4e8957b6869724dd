// Lists of words, as on a command line. The launcher lives briefly, and never frees them.
#pragma once

#include "base/text.h"
#include "base/vector.h"

typedef VECTOR(char *) Words;

// A command line of `java`, without the command's name:  | options | main | arguments |
typedef struct Command {
    Words words;
    size_t main_index; // Of the main class, jar, module or source file. The count of words if there is none.
} Command;
