// The options that show the VM's work: --explain, --explain-to, --asm, --bytecode and --trace.
#pragma once

#include "runtime/runtime.h"

// Called before the first class loads. Does not return under --bytecode.
void explain_init(void);

// At exit, by a thread in a safe region.
void explain_report(Thread *thread);
