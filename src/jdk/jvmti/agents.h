// Agents and the JVM Tool Interface, as the rest of the VM sees them. docs/agents.md says how much of it
// there is.
#pragma once

#include "base/options.h"
#include "jdk/entry.h"

// ---- The VM's life. Without agents each of these does next to nothing. ----

void agents_load(void);            // Those of the command line, before any class. Exits on failure.
void agents_start(Thread *thread); // The module system is up. The thread is running.

// For these the calling thread is in a safe region.
void agents_go_live(void);
void agents_unload(void);

// The thread is running, and has its object.
void agents_note_thread_start(Thread *thread);
void agents_note_thread_end(Thread *thread);

// ---- Requests ----

// Loads an agent into the running VM, and writes the outcome as the attach protocol has it. False if it could
// not be called.
bool agents_attach(JNIEnv *env, AgentOption agent, int output);

void agents_request_dump(Thread *thread); // As SIGQUIT does. The thread is running.

void *agents_find_symbol(const char *name); // Their libraries may hold JNI functions for any class.

// For JNI's GetEnv.
bool jvmti_is_requested(jint version);
jint jvmti_new_environment(jint version, void **result);

// ---- Native methods that agents have renamed, so as to wrap them. No safepoint. ----

// The method whose name the native one had, and by which its function is found. NULL if it has no prefix.
const Method *native_wrapper(const Method *native);

Method *native_wrapped_by(const Method *wrapper); // Or NULL.
