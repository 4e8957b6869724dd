// The Class-Path attribute in a jar's manifest.
#pragma once

#include "launcher/words.h"

// Its entries, which are URLs. None if the file is not a jar.
Words manifest_class_path(const char *jar);

// Changes the jar in place. Returns false, and leaves it alone, if it is signed.
bool manifest_set_class_path(const char *jar, Words entries);
