// What this run adds to the cache: the JIT's changed records, and those that others hand in.
#pragma once

#include "cache/segment.h"
#include "jit/saved.h"

// Keeps a copy until the next save. Thread-safe.
void news_add(Digest key, Bytes bytes);

// These are called in a safe region. The first takes all that is new for a shelf. The second writes the
// store's files, if that is worth the time.
void news_write(Thread *thread, Shelf shelf, SegmentWriter *writer);
void news_save(Thread *thread);
