// Finding the JDK whose class library the VM runs.
#pragma once

#include "base/base.h"

// The real path of JAVA_HOME, else of the JDK that holds the `java` on PATH. Exits with an error
// if there is none. The caller frees it, as for the next two.
char *java_home_find(void);

// The folder two levels above `file`: the home of bin/java or of lib/libjli.so. NULL if it is not there.
char *java_home_of(const char *file);

// An entry of the JDK's `release` file, such as JAVA_VERSION, or NULL.
char *java_home_release_value(const char *home, const char *key);
