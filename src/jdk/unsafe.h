// The natives of jdk.internal.misc.Unsafe. Their first argument is the Unsafe itself.
#pragma once

#include "jdk/entry.h"

// UNSAFE(getInt) { ... } defines one. No two of them share a name.
#define UNSAFE(name) BUILTIN(unsafe_##name, "jdk/internal/misc/Unsafe", #name, NULL)
