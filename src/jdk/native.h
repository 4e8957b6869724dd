// Binding native methods to C functions, and calling them.
#pragma once

#include "runtime/class.h"

// Loads the JDK's libjava, which holds most natives of the boot loader's classes. Exits on failure.
void native_init(void);

// A symbol of libjava, or NULL.
void *native_java_symbol(const char *name);

// The runtime's hooks.call_native.
Value native_call(Thread *thread, Method *method, Slot *arguments);

// For a builtin: calls the JNI function that it stands in for, which is remembered in `function`.
Value native_call_replaced(Thread *thread, void *_Atomic *function, Slot *arguments);
