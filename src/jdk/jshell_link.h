// Serves the debugger's connection through which jshell controls the VM that runs its snippets.
#pragma once

// Connects as `options.debugger` says. Refuses to go on unless this is such a VM.
void jshell_link_start(void);
