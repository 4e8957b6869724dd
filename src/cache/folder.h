// The folder that holds the cache's files. What they hold is run as code, so neither they nor the folder
// may be open to anyone else's writing.
//
// It is named by its path and opened for each use: a program may close descriptors that it does not know.
#pragma once

#include "cache/segment.h"

typedef struct Folder {
    char *path;          // Absolute. NULL if there is no cache,
    const char *problem; // and then this says why.
    bool is_packaged;    // Part of an application: as trusted as the VM beside it, and never written.
} Folder;

// Where the environment wants it. It need not exist yet.
Folder folder_locate(void);

// Empty if the file is missing or unfit. A folder that is unfit loses its path.
Segment folder_read(Folder *folder, Digest owner, const char *suffix);

typedef void SegmentFiller(SegmentWriter *writer, void *context);

// Makes a segment with `fill`, and gives it its name only if it is whole. Returns its size, or 0 with errno
// set.
size_t folder_write(Folder *folder, Digest owner, const char *suffix, const char *label, SegmentFiller *fill,
                    void *context);

void folder_remove(Folder *folder, Digest owner, const char *suffix);

// Removes the files that were used longest ago, until the rest fit the limit.
void folder_trim(Folder *folder);

// --cache-info and --cache-clear. They return the exit status.
int folder_describe(Folder *folder);
int folder_clear(Folder *folder);
