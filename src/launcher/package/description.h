// The file that makes a folder a package, and holds its command line.
#pragma once

#include "launcher/words.h"

// The parts of a package.
#define PACKAGE_DESCRIPTION "hearth-package"
#define PACKAGE_LAUNCHER "bin/run"
#define PACKAGE_APPLICATION "app"
#define PACKAGE_JDK "jdk"
#define PACKAGE_CODE "code"

// The VM's folder, within a package's JDK as within a build.
#define VM_FOLDER "lib/hearth"

// Adds a word to the text of a description. The same for a part of one, which needs a "\n" after the last.
void description_add_word(ByteVector *text, const char *word);
void description_add_text(ByteVector *text, const char *part);

// Adds the place of a file that is at `path` within the application's folder.
void description_add_place(ByteVector *text, const char *path);

ByteVector description_begin(void);

bool description_exists(const char *folder);

// The words, of which the last is the main class, jar, module or source file.
Words description_read(const char *folder);
