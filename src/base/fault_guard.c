#include "base/fault_guard.h"

_Thread_local Resumption *volatile fault_guard;

bool fault_guard_try(void (*access)(void *context), void *context)
{
    RETURN_WHETHER_UNFAULTED(access(context));
}
