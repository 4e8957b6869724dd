// Where the boot loader finds class files: patches of a module, the JDK's image, and -Xbootclasspath/a.
#pragma once

#include "base/arena.h"
#include "base/digest.h"
#include "runtime/runtime.h"

void boot_path_open(void);    // Exits if the JDK has no usable image.
Bytes boot_path_image(void);  // The whole of lib/modules.
Digest boot_path_stamp(void); // Jimage.stamp; or zero if a patch may hide classes of java.base.

// For agents. The caller is in a safe region, if it is attached.
void boot_path_append(const char *paths);
bool boot_path_is_jar(const char *path);

typedef struct BootFile {
    Bytes bytes; // `data` is NULL if there is no such class.
    const Name *module;

    // The jar or folder; the caller then frees the bytes. NULL for the image, which stays mapped.
    const char *source;
} BootFile;

// A NULL module is the unnamed one. May reach a safepoint, but never throws.
BootFile boot_path_find(Thread *thread, const Name *module, const Name *class_name);

// Looks in the image alone, at any of its modules. For any thread.
Bytes boot_path_peek(const char *module, const char *class_name);

void boot_path_shed(void); // Gives back the memory for what Java code has read from the image.

// Copies a class file, which may lie in the image, at the least cost in memory. For any thread.
Bytes boot_path_copy(Arena *arena, Bytes bytes);
