// Remarks: each decision of the optimizer, recorded where it is taken.
#pragma once

#include "compiler/compilation.h"

typedef struct Remark {
    uint32_t position; // In the graph.
    Optimization pass;
    bool is_done;
    const char *subject;
    const char *reason;
} Remark;

// REMARK(compilation, position, pass, is_done, subject, reason, ...) formats the reason as printf
// does. It evaluates only its first argument unless someone wants remarks.
#define REMARK(compilation, ...) \
    (UNLIKELY((compilation)->wants_remarks) ? remark_add(compilation, __VA_ARGS__) : (void)0)

void remark_add(Compilation *compilation, uint32_t position, Optimization pass, bool is_done,
                const char *subject, const char *reason, ...) PRINTF_LIKE(6);

// A line for each new one, indented by its depth of inlining.
void remarks_print(FILE *out, Compilation *compilation);

void remarks_publish(const Compilation *compilation); // To the request's listener.
