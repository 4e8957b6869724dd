// Findings: an entry's remarks and deoptimizations in the terms of the source, each with its estimated cost.
#pragma once

#include "explain/journal.h"

enum { PASS_DEOPT = PASS_COUNT };

typedef struct SourcePlace {
    Procedure *procedure; // NULL for no place.
    uint32_t bci;
    int line; // 0 if it is unknown.
} SourcePlace;

typedef struct Finding {
    const Entry *entry;
    Position position;
    SourcePlace place;
    SourcePlace shown; // The innermost place of its chain of calls that is in a selected method.
    unsigned pass;
    bool is_done;
    const char *subject, *reason;
    float frequency;
    float cost;     // In samples: what the miss costs, or what the optimization saves.
    uint64_t count; // Of deoptimizations.
} Finding;

typedef VECTOR(Finding) Findings;

SourcePlace place_of(const Entry *entry, Position position);

// In samples. The final codes of a method share the time of all its code, as they would have run in its
// place.
float entry_time(const Entry *entry);

void findings_add(Findings *findings, const Entry *entry);

// The remarks of its final optimized code that count for at least this much, and all its deoptimizations.
void findings_add_lasting(Findings *findings, const Procedure *root, float least_percent);

// Joins those that say the same of the same line, and puts the costliest first.
void findings_rank(Findings *findings);

// By the shown place, and then by what they say. Equal ones may be of different entries.
int finding_compare(const Finding *a, const Finding *b);

// Whether it is what happens nearly everywhere, such as a branch being folded.
bool finding_is_routine(const Finding *finding);

// Whether it is shown in text: it is not routine, and not a minor matter inside inlined library code.
bool finding_is_notable(const Finding *finding);

static inline bool finding_is_miss(const Finding *finding)
{
    return !finding->is_done || finding->pass == PASS_DEOPT;
}

static inline const char *finding_pass_name(const Finding *finding)
{
    return finding->pass == PASS_DEOPT ? "deopt" : optimization_name(finding->pass);
}

typedef VECTOR(Procedure *) Procedures;

// The compiled methods that hold selected code, the hottest first.
Procedures hottest_roots(uint32_t limit);

// Of all the samples, in percent.
float share_of_time(float samples);
