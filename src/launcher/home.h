// --java-home: a JAVA_HOME whose commands, and the JVMs that they start, run on Hearth.
#pragma once

// Makes it among the user's data, unless it is there already, and returns its path. The JDK is not touched.
char *home_make(const char *jdk, const char *vm_folder);
