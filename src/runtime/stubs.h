// The entries that methods and selectors have until something better is known.
#pragma once

#include "base/base.h"

// They lie in the code heap, so that a direct call reaches them. Set by jit_init.
extern uintptr_t stub_interpreter_entry;
extern uintptr_t stub_selector_entry;

// Where a failed null check goes, as if it had called it.
extern uintptr_t stub_null_check_entry;
