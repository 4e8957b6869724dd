// A run sees three segments, and takes a record from the first that has it:
//
//   recent   what the last runs of this program added. It is small, so that adding to it is cheap
//   main     the rest of this program's records
//   jdk      quick code for the JDK's own methods, from all programs, for a program's first run
//
// Records are keyed by content, so a program's name only decides where to look. No other program's files are
// opened, however many there are. Of runs that write at once the last wins, and the others' work is done
// again.
#pragma once

#include "cache/folder.h"

typedef enum { LEVEL_RECENT, LEVEL_MAIN, LEVEL_JDK, LEVEL_COUNT } Level;

typedef struct Store {
    Folder folder;
    const char *labels[LEVEL_COUNT];
    Digest owners[LEVEL_COUNT];
    Segment segments[LEVEL_COUNT]; // As they were when the run began.
    size_t written_bytes;
    int64_t writing_nanos;
    int write_error; // An errno, or 0.
} Store;

extern Store store;

// These look at the segments that the run began with, as segment_find and segment_was_used do.
uint64_t store_find(Digest key, ByteVector *out);
bool store_was_used(Digest key);

// The file as it is now. Another run, or an earlier save, may have replaced it.
Segment store_read(Level level);

bool store_write(Level level, SegmentFiller *fill, void *context);
void store_remove(Level level);

// Writers take turns. One thread may take a turn for another to end.
void store_take_turn(void);
void store_end_turn(void);
