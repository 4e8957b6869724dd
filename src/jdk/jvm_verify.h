// Verification of class files that have no stack maps.
#pragma once

#include "runtime/class.h"

// The implementation of hooks.verify_old_class.
bool verify_with_libverify(Thread *thread, const Edition *edition);
