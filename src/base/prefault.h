// Fresh memory, brought in by a background thread just before it is needed.
//
// The first touch of a huge page takes 0.2 ms, and 4 ms in a virtual machine that has given the page
// back to its host. A short run can spend a fifth of its time on that.
#pragma once

#include "base/base.h"

// Asks for the huge page at `address`, which must stay mapped and writable for good. Its content does not
// change, so it may be in use. The request may be dropped. Thread-safe.
void prefault_page(void *address);
