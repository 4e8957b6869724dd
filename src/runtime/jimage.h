// The JDK's lib/modules, a "jimage" file, read in place.
#pragma once

#include "base/digest.h"

typedef struct Jimage {
    Bytes file;   // Of no length if a Java buffer could not hold it.
    Digest stamp; // Changes when the file does.
    int descriptor;
    uint32_t table_length;
    const int32_t *redirects;
    const uint32_t *location_offsets;
    const uint8_t *locations;
    const char *strings;
    const uint8_t *resources;
    size_t resources_size;
} Jimage;

// Maps the file for the life of the process. Exits if it is missing or is not an image.
void jimage_open(Jimage *image, const char *path);

// `data` is NULL if the module has no such class. Thread-safe.
Bytes jimage_find_class(const Jimage *image, const char *module, const char *class_name);

// Takes the resources that were touched in place out of the process's memory. They stay readable.
void jimage_shed(const Jimage *image);

// Copies any bytes. Those of the image are read from its file: to touch one mapped class brings all its
// neighbors into the process's memory, which is several times what a program loads. Thread-safe.
void jimage_copy(const Jimage *image, Bytes bytes, void *to);
