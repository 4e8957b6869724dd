// All that is known of what a method does: the interpreter's profile and the guesses that failed, in this run
// and in earlier ones. The earlier runs count once saved_consult has been called for the method.
//
// These reach no safepoint. The classes of SeenTypes are sure to be loaded only until the next one.
#pragma once

#include "code/site.h"
#include "interpreter/profile.h"

bool history_has_run(const Method *method);
bool history_is_warm(const Method *method);
bool history_reached(const Method *method, uint32_t bci);
bool history_failed(const Method *method, uint32_t bci, TrapReason reason);
BranchProfile history_branch(const Method *method, uint32_t bci);
uint32_t history_case(const Method *method, uint32_t bci, uint32_t index);
SeenTypes history_types(const Method *method, uint32_t bci);

// ---- From run to run ----

typedef struct History History;

// Appends a History, whose size is a multiple of 8. An `outline` says only which ways were taken, for other
// programs to start from. Returns whether this run has seen the method do anything new.
bool history_write(const Method *method, bool is_outline, ByteVector *out);
