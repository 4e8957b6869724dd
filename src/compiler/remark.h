// Remarks: each decision of the optimizer, recorded where it is taken.
//
// Full compilations always record them, so that code from the cache can be explained, and so that asking for
// an explanation changes nothing. Recording is therefore cheap: nothing is formatted until it is read.
#pragma once

#include "compiler/compilation.h"

enum { REMARK_ARGUMENT_LIMIT = 6 };

typedef union RemarkArgument {
    const char *text;
    uint32_t number;
} RemarkArgument;

// What a format asks for.
typedef struct Conversions {
    uint8_t count; // More than the limit if it converts by anything but %s, %d and %u.
    uint8_t texts; // A bit for each %s.
} Conversions;

Conversions remark_conversions(const char *format);

typedef struct Remark {
    uint32_t position; // In the graph.
    float frequency;   // Runs of what it is about per run of the unit, by the profile.
    Optimization pass;
    bool is_done;
    Conversions conversions;
    const char *subject;
    const char *format; // Of the reason.
    RemarkArgument arguments[REMARK_ARGUMENT_LIMIT];
} Remark;

// REMARK(compilation, position, pass, is_done, subject, reason, ...) formats the reason as printf does. It
// evaluates only `compilation` and `pass` unless the remark is wanted. They reach the cache, so they
// must hold none of the program's data. Literals and the results of oracle_symbol_name take the least room
// there.
#define REMARK(compilation, position, pass, ...) \
    (UNLIKELY(remark_is_wanted(compilation, pass)) ? remark_add(compilation, position, pass, __VA_ARGS__) : (void)0)

// Nearly every line has remarks on branches and loads, and no report in text shows them, so they must be
// asked for.
static inline bool remark_is_wanted(const Compilation *compilation, Optimization pass)
{
    const CompileRequest *request = compilation->request;
    return compilation->wants_remarks &&
           ((pass != PASS_BRANCH && pass != PASS_LOAD) || request->wants_notes || request->ir_output);
}

void remark_add(Compilation *compilation, uint32_t position, Optimization pass, bool is_done,
                const char *subject, const char *reason, ...) PRINTF_LIKE(6);

// The last remark is about only this share of its instruction's runs.
static inline void remark_narrow(Compilation *compilation, float share)
{
    if (compilation->wants_remarks)
        VECTOR_LAST(compilation->remarks).frequency *= share;
}

const char *remark_reason(Arena *arena, const Remark *remark);

// As "Cart.java:31", for a reason that names another line. It lives in the compilation's arena.
const char *remark_place(const Compilation *compilation, uint32_t position);

// A line for each new one, indented by its depth of inlining.
void remarks_print(FILE *out, Compilation *compilation);
