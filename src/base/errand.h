// Work that a spare processor can do just before the program needs it.
#pragma once

#include "base/base.h"

// Errands run one after another, on a thread that the VM does not know. Returns false if there is no
// spare processor, or too much is waiting. Thread-safe.
bool errand_request(void (*run)(void *argument), void *argument);

// Asks for the huge page at `address`, which must stay mapped and writable for good. Its content does not
// change, so it may be in use.
//
// The first touch of a huge page takes 0.2 ms, and 4 ms in a virtual machine that has given the page
// back to its host. A short run can spend a fifth of its time on that.
void prefault_page(void *address);
