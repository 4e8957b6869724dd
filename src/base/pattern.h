// Patterns: comma-separated lists of globs over `package.Class.method`. A glob that matches the name of a
// class selects all its methods. Class names are passed with slashes.
#pragma once

#include "base/base.h"

#include <stdio.h>

bool pattern_matches(const char *pattern, const char *class_name, const char *method_name);

// A quick test. If it is false, the pattern selects no method of the class.
bool pattern_may_match(const char *pattern, const char *class_name);

// Finds what was meant by a glob that selects nothing: a mistyped name, or one without its package or class.
typedef struct PatternGuess {
    const char *glob;
    char *best; // Or NULL.
    uint32_t distance;
} PatternGuess;

void pattern_guess(PatternGuess *self, const char *class_name,
                   const char *method_name); // The last may be NULL.

// Says that there is no such method `where`, and frees the guess.
void pattern_report_unmatched(FILE *out, const char *option, PatternGuess *guess, const char *where);
