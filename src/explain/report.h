// The reports that are made from the journal at exit, while the world is stopped.
#pragma once

#include "explain/journal.h"

#include <stdio.h>

void report_summary(FILE *out); // One screen: what matters most in the hottest code.
void report_details(FILE *out); // Each selected method, line by line.
void report_json_lines(FILE *out);
void report_page(FILE *out);
void report_machine_code(FILE *out);

// A line for each glob that selects no method that was loaded. The pattern may be NULL.
void report_unmatched(FILE *out, const char *option, const char *pattern);

// If none of the matching methods was compiled by itself, a line for each that says why. Likewise.
void report_uncompiled(FILE *out, const char *pattern);

// ---- What they share ----

// Names may hold any character, so a line is formatted first and then printed with escapes.
void report_line(FILE *out, const char *format, ...) PRINTF_LIKE(2);

// Gives each loaded method that matches a Procedure.
void report_add_matches(const char *pattern);
