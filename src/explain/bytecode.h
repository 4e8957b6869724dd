// --bytecode: lists the methods that match, from the class path or the JDK, without loading any class.
#pragma once

// A part of the pattern may instead be the path of a class file or a jar. Returns the exit status.
int bytecode_list(const char *pattern);
