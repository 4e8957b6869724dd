// The runtime's types, and the conventions that all of its functions follow.
//
// A function that takes a Thread runs in that thread, which must be running (not in a safe
// region). Unless it says otherwise it may reach a safepoint, and it may throw: it then leaves
// the exception in the thread and returns NULL, 0 or false. A Ref argument is only valid until
// the callee's first safepoint, so a callee that needs it longer makes its own handle.
//
// No thread reaches a safepoint while it holds a pthread mutex that running threads take.
#pragma once

#include "classfile/classfile.h"
#include "code/abi.h"

typedef struct Class Class;
typedef struct Edition Edition;
typedef struct Field Field;
typedef struct Frame Frame;
typedef struct Loader Loader;
typedef struct Method Method;
typedef struct Module Module;
typedef struct Package Package;
typedef struct Selector Selector;
typedef struct Space Space;
typedef struct Thread Thread;
