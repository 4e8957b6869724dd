// Finding the source of a method.
#pragma once

#include "explain/journal.h"

// The text of these lines, counted from 1, or no data if the source is not found. The world is stopped.
Bytes source_lines(const Procedure *procedure, int first, int last);
