// Hardware faults: those that are part of running Java, and crashes.
#pragma once

#include "runtime/thread.h"

void faults_install_handlers(void);

// Whether the VM needs this signal for itself.
bool fault_signal_is_reserved(int number);

// Runs an access to memory outside the heap. If that is a mapped file which has been cut short, the
// access is abandoned and InternalError thrown. It must take no lock and reach no safepoint.
void fault_guard_access(Thread *thread, void (*access)(void *context), void *context);
