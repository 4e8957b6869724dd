// Which thread waits for which, for thread dumps and java.lang.management. The world is stopped.
#pragma once

#include "base/map.h"
#include "runtime/frame.h"

typedef struct LockGraph {
    Map owners; // From each object whose monitor is held to the Thread that holds it.
} LockGraph;

LockGraph lock_graph_build(void);
void lock_graph_free(LockGraph *graph);

typedef enum { BLOCKER_NONE, BLOCKER_ENTERING, BLOCKER_WAITING, BLOCKER_PARKED } BlockerKind;

typedef struct Blocker {
    BlockerKind kind;
    Ref object;    // The one with the monitor, or what was given to LockSupport.park.
    Thread *owner; // Or NULL.
} Blocker;

Blocker lock_graph_blocker(const LockGraph *graph, const Thread *thread);

typedef VECTOR(Thread *) ThreadList;

// The threads that lie on a cycle of the graph, each cycle in order. The caller frees the items.
ThreadList lock_graph_deadlocks(const LockGraph *graph, bool monitors_only);

// The Java thread that holds a java.util.concurrent lock, or null for any other object.
Ref synchronizer_owner(Ref object);

typedef struct FrameLocks {
    Ref objects[8];
    uint32_t count;
} FrameLocks;

// The innermost few locks of the walk's frame: those of synchronized blocks as Java compilers
// translate them, and that of a synchronized method. One may be what the frame now waits in.
FrameLocks walk_locks(const FrameWalk *walk);
