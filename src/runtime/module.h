// Modules and packages, as far as access checks need them.
#pragma once

#include "runtime/class.h"

struct Module {
    const Name *name; // NULL if unnamed.
    const Name *version;
    Loader *loader;
    Handle object;
};

// A run-time package (JVMS 5.3): one object for each loader and name.
struct Package {
    const Name *name;
    Module *module;
};
