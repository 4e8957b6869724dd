// When a program's recent records have grown, its next run merges them into the main segment. That happens in
// the background, so that no exit waits for it.
#pragma once

#include "cache/segment.h"

void merge_start_if_due(void);

// A merge comes before its run has used anything. So the run before notes, among its recent records, which of
// the main ones it has used.
void merge_note_usage(SegmentWriter *recent);
