// Paths and trees of files, for writing a package.
#pragma once

#include "launcher/words.h"

#include <sys/stat.h>

// Whoever may enter a package's folder may read all of it.
#define PACKAGE_FILE_MODE 0644
#define PACKAGE_FOLDER_MODE 0755

// Reports why there will be no package, and exits through exit(), so that the draft is removed.
_Noreturn void packaging_fails(const char *format, ...) PRINTF_LIKE(1);

// The folder that holds an absolute path. The root holds itself.
char *path_parent(const char *path);

// What leads from `folder` to `path`, which may be empty; or NULL if the path lies elsewhere.
const char *path_within(const char *folder, const char *path);

// The names in a folder, in the system's order. None if it cannot be read.
Words files_list(const char *folder);

// `path` is the whole path, and `depth` is 1 for the entries of the folder that is being copied.
typedef bool FileFilter(const char *path, int depth, const struct stat *status);

// Copies a file, or what `wants` takes of a folder (all, if it is NULL), following links. What is missing is
// left out, and what cannot be read is left out with a warning. Files that `to` already has stay as they are.
void files_copy(const char *from, const char *to, FileFilter *wants);

// Makes or replaces the file, and the folders that lead to it.
void files_write(const char *path, Bytes content);
void files_make_folder(const char *path);

// These follow no link.
void files_remove(const char *path);
size_t files_size(const char *path);
