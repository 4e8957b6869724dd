// The attach listener, through which jcmd, jstack and com.sun.tools.attach reach a running VM.
#pragma once

#include "base/base.h"

// Called once the VM is up. It listens at once only if the options say so, or if SIGQUIT cannot ask it to.
void attach_init(void);

// Removes the socket that a killed process of the same id has left. For a background thread.
void attach_remove_stale_socket(void);

// Starts listening, and returns true, if the SIGQUIT that has just come was a tool's request for that.
bool attach_answer_signal(void);

void attach_stop(void);
