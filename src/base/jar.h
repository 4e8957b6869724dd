// Just enough of the ZIP format to read class files ahead of the JDK. It checks only what keeps it safe, and
// gives up on the rest, such as ZIP64: what it returns is compared with what the JDK reads.
#pragma once

#include "base/base.h"

typedef struct JarEntry {
    uint32_t offset; // Of its local header in the file.
    uint32_t stored_size;
    uint32_t size;
    bool is_deflated;
} JarEntry;

// Calls `visit` for each entry of the central directory.
void jar_list(int file, void (*visit)(Bytes name, JarEntry entry, void *context), void *context);

// The entry's bytes as the file stores them, or NULL. The caller frees them.
uint8_t *jar_read_stored(int file, JarEntry entry);

// Whether the raw deflate stream at the start of `input` gives exactly `size` bytes.
bool inflate_whole(Bytes input, uint8_t *output, size_t size);

// Whether it gives at most `*size`, which is then set to how many.
bool inflate_within(Bytes input, uint8_t *output, size_t *size);
