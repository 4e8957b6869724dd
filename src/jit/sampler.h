// Finds where the time goes, at no cost to compiled code: a thread of its own makes the running
// threads poll at intervals, and a poll that finds no safepoint pending is a sample.
#pragma once

// Does nothing after the first call. May reach a safepoint.
void sampler_start(void);
