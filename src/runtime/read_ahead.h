// Reading classes ahead of the program, on a processor that would be idle.
//
// The cache keeps the names of the classes that the program's last run defined, in order. A thread follows
// that list a little ahead of this run: it finds each file in the JDK's image or in a jar that this run has
// already used, inflates and parses it, and interns the names that were needed the last time.
//
// The program cannot tell. It loads its classes as ever and never waits for the thread; a result only
// stands in for work on the very same bytes. All functions are thread-safe and reach no safepoint.
#pragma once

#include "runtime/loader.h"

#include <stdio.h>

void read_ahead_start(void);

// The parsed form of these bytes, which lives for good, or NULL.
const ClassFile *read_ahead_take(const Name *name, Bytes bytes, const ParseOptions *how);

// Tells of a class file that was parsed for `space`. `source` is the URL of where it came from. Returns
// whether the file must now last as long as the space.
bool read_ahead_note(const ClassFile *file, const ParseOptions *how, const Space *space, const Name *source);

// What this deflate stream inflates to, or no data.
Bytes read_ahead_inflated(Bytes deflated);

void read_ahead_forget_dead(void); // Before dead spaces are freed.

// Gives the cache this run's list, if that is much unlike the last.
void read_ahead_save(void);

void read_ahead_print_stats(FILE *out);
