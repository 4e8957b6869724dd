// The java.lang.Thread of a VM thread, from its making to its end, and the process's signals.
#pragma once

#include "runtime/thread.h"

// Initializes ThreadGroup and Thread, and makes the groups "system" and "main" and the calling
// thread's object. Part of boot, before System.initPhase1.
bool java_thread_create_main(Thread *thread);

// Gives an attached thread its object. A NULL name is made up, and a null group is "main".
bool java_thread_adopt(Thread *thread, const char *name, Handle group, bool is_daemon);

// The group "system", for the VM's own threads.
Handle java_thread_system_group(void);

// Runs the object's `run` in a new thread.
void java_thread_start(Thread *thread, Handle object);

// Makes the target throw at its next poll, as Thread.stop does. The world is stopped.
void java_thread_stop(Thread *thread, Thread *target, Ref exception);

// Tells the OS what the calling thread is called, for debuggers and profilers.
void java_thread_show_name(Ref name);

typedef struct ThreadCounts {
    _Atomic int64_t started;
    _Atomic int32_t live, daemons, peak;
    _Atomic uint64_t bytes_of_ended; // What they allocated.
} ThreadCounts;

extern ThreadCounts thread_counts;

// Whether Java code may be shown its object. One that is attaching has an object that is still being
// constructed. The world is stopped or locked.
bool java_thread_is_live(const Thread *thread);

// A Thread[]: of all live threads, and of what the handles from `first` on hold.
Ref java_threads_list(Thread *thread);
Ref java_threads_in_handles(Thread *thread, Handle first);

// Dispatches the pending exception as uncaught, runs Thread.exit, releases the thread's monitors
// and wakes those who join it. Only thread_detach remains. Does nothing if it has no object.
void java_thread_end(Thread *thread);

// Returns once every other thread that is not a daemon has ended.
void java_threads_await_last(Thread *thread);

// Installs the crash report and the default handlers. Called once the options are known, before
// the first thread attaches.
void signals_init(void);
