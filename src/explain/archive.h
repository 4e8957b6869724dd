// Reading whole files, and the entries of jars and other zip files. Damage makes an entry or an archive
// absent.
#pragma once

#include "base/jar.h"
#include "base/vector.h"

// No data if it is not a regular file that can be read. It stays mapped.
Bytes file_map(const char *path);

typedef struct ArchiveEntry {
    const char *name;
    JarEntry stored;
} ArchiveEntry;

typedef struct Archive {
    Arena *arena;
    int file; // Or negative.
    VECTOR(ArchiveEntry) entries;
} Archive;

Archive archive_open(Arena *arena, const char *path);
Bytes archive_read(const Archive *archive, const ArchiveEntry *entry);
void archive_close(Archive *archive);
