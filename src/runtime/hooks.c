#include "runtime/hooks.h"

Hooks hooks;
