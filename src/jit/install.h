// Units become running code here, and stop being so. Fresh code and cached code come the same way.
#pragma once

#include "base/map.h"
#include "jit/record.h"

typedef enum { INSTALLED, INSTALL_IS_NEEDLESS, INSTALL_IS_STALE, INSTALL_HAS_NO_ROOM } InstallResult;

// Takes what bind_unit has just found, with no safepoint since. Replaces any code for the same entry that is
// of no greater effort. `version` is NULL unless the cache has, or will have, the unit. Reaches no safepoint.
InstallResult install_unit(const Unit *unit, void **bound, struct Version *version);

// The code for a method's entry or one of its loops, or NULL. The caller holds the lock.
Code *installed_code(const MethodRecord *record, uint32_t entry_bci);

// Of the code that replaces `old`, which may be NULL.
static inline uint8_t next_generation(const Code *old, Effort effort)
{
    return old && old->effort == effort ? (uint8_t)MIN(old->generation + 1, UINT8_MAX) : 0;
}

// Sends a compiled method's calls to the interpreter, or back to its code.
void divert_to_interpreter(Method *method, bool is_diverted);

// Has compiled code call a native method at this entry, which stubs_add_entry has given.
void install_native_stub(Method *method, uintptr_t entry);

// Stops the world. The caller must have a frame of the code, which keeps it from being freed.
void invalidate_code(Thread *thread, Code *code);

// All code that has the class among its symbols. The world is stopped.
void invalidate_users_of_class(const Class *class);

// The hooks of runtime/hooks.h.
void invalidate_dependents(Thread *thread, Method *method, const Class *newcomer);
void invalidate_dependents_of_type(Thread *thread, Class *type, const Class *newcomer);
void invalidate_replaced(const Map *methods);
void reclaim_code(void);
