// What the files that apply options share. Each has a table, which a zeroed row ends. The first row that
// matches applies.
#pragma once

#include "base/options.h"

#include <stdio.h>

typedef struct Option Option;

// One word of the command line, and the row that it matched.
typedef struct Argument {
    const Option *option;
    const char *text;
    const char *value; // What the row's star stood for.
} Argument;

struct Option {
    const char *spelling; // A final star stands for any text.
    bool (*apply)(Argument argument);
    void *target;
    int number;
};

// Prints a line, and returns false.
bool option_reject(FILE *stream, const char *format, ...) PRINTF_LIKE(2);

// option_properties.c
extern const Option property_options[];
void option_add_property(const char *name, const char *value);
void option_add_module(const char *name); // As --add-modules does.

// option_sizes.c
extern const Option size_options[];
void option_check_heap_sizes(void); // Exits if they cannot be.
