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

// A word of the text is made of any number of parts and places. A place is a path within the application's
// folder.
ByteVector description_begin(void);
void description_add_text(ByteVector *text, const char *part);
void description_add_place(ByteVector *text, const char *path);
void description_end_word(ByteVector *text);

bool description_exists(const char *folder);

// The words, of which the last is the main class, jar, module or source file.
Words description_read(const char *folder);
