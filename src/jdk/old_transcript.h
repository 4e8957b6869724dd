// What libverify learned about other classes while it accepted one, kept so that later runs need not call it.
//
// Its verdict follows from the class's file and from the classes that it asks for: their files, their
// supertypes, and which of all those share a loader. So a transcript lists each name that it asked for, with
// a digest of that. A later run asks for the same names in the same order, and compares.
#pragma once

#include "runtime/loader.h"

typedef struct OldTranscript {
    Class *class;
    ByteVector bytes;
    VECTOR(const Loader *) loaders; // In the order of first appearance.
} OldTranscript;

// Whether the class passed in an earlier run, and nothing that mattered has changed. Loading may throw.
bool old_transcript_replay(Thread *thread, Class *class);

OldTranscript old_transcript_begin(Class *class);
void old_transcript_add(OldTranscript *transcript, const Name *name, const Class *found);
void old_transcript_end(OldTranscript *transcript, bool is_accepted);
