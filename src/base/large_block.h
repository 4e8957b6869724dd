// Large blocks of short-lived memory, mapped from the system. malloc would keep what the largest compilation
// needed for the rest of the run, and to unmap each at once would cost a busy compiler a tenth of its time in
// page faults. So blocks of the usual size are kept until their users say that they are idle. All of this is
// thread-safe.
#pragma once

#include "base/base.h"

#define LARGE_BLOCK_SIZE (2 * MB) // The least, and the usual.

void *large_block_take(size_t size); // Uninitialized.
void large_block_give_back(void *block, size_t size);
void large_blocks_unmap_spares(void);
