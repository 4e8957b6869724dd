#include "runtime/lock_graph.h"

#include "classfile/bytecode.h"
#include "runtime/blocking.h"
#include "runtime/monitor.h"

static void note_owner(void *owners, Ref object, Thread *owner)
{
    map_put(owners, object, owner);
}

LockGraph lock_graph_build(void)
{
    LockGraph graph = {0};
    monitors_visit_owners(note_owner, &graph.owners);
    return graph;
}

void lock_graph_free(LockGraph *graph)
{
    map_free(&graph->owners);
}

Ref synchronizer_owner(Ref object)
{
    return object_is(object, CLASS_AbstractOwnableSynchronizer)
               ? GET(Ref, object, AbstractOwnableSynchronizer, exclusiveOwnerThread)
               : 0;
}

Blocker lock_graph_blocker(const LockGraph *graph, const Thread *thread)
{
    int32_t status = thread_has_status(thread->abi.object)
                         ? THREAD_FIELD(int32_t, thread->abi.object, threadStatus)
                         : THREAD_NEW;
    Ref object = monitor_awaited_by(thread);
    if (object)
        return (Blocker){status == THREAD_BLOCKED ? BLOCKER_ENTERING : BLOCKER_WAITING, object,
                         map_get(&graph->owners, object)};
    if (status == THREAD_PARKED || status == THREAD_PARKED_TIMED)
        object = GET(Ref, thread->abi.object, Thread, parkBlocker);
    Ref owner = synchronizer_owner(object);
    return (Blocker){object ? BLOCKER_PARKED : BLOCKER_NONE, object, owner ? thread_of_object(owner) : NULL};
}

static Thread *held_up_by(const LockGraph *graph, const Thread *thread, bool monitors_only)
{
    Blocker blocker = lock_graph_blocker(graph, thread);
    bool counts = blocker.kind == BLOCKER_ENTERING || (blocker.kind == BLOCKER_PARKED && !monitors_only);
    return counts ? blocker.owner : NULL;
}

// A thread has at most one edge, so a path that meets its own marks has found a new cycle.
ThreadList lock_graph_deadlocks(const LockGraph *graph, bool monitors_only)
{
    ThreadList found = {0};
    Map reached_from = {0};
    for (Thread *start = world_first_thread(); start; start = start->next) {
        Thread *at = start;
        for (; at && !map_get(&reached_from, (uintptr_t)at); at = held_up_by(graph, at, monitors_only))
            map_put(&reached_from, (uintptr_t)at, start);
        if (!at || map_get(&reached_from, (uintptr_t)at) != start)
            continue;
        Thread *member = at;
        do {
            VECTOR_PUSH(NULL, found, member);
            member = held_up_by(graph, member, monitors_only);
        } while (member != at);
    }
    map_free(&reached_from);
    return found;
}

static bool is_local_access(const uint8_t *code, uint32_t bci, Opcode general, Opcode first_short)
{
    return code[bci] == general || (code[bci] >= first_short && code[bci] < first_short + 4);
}

// A block's handler is `astore; aload LOCK; monitorexit`, or the same without the store.
static int32_t local_unlocked_by(const MethodInfo *info, uint32_t handler)
{
    const uint8_t *code = info->code;
    uint32_t load = handler;
    if (is_local_access(code, load, BC_ASTORE, BC_ASTORE_0))
        load += bytecode_length(code, load);
    if (load >= info->code_length || !is_local_access(code, load, BC_ALOAD, BC_ALOAD_0))
        return -1;
    uint32_t next = load + bytecode_length(code, load);
    return next < info->code_length && code[next] == BC_MONITOREXIT ? (int32_t)bytecode_local(code, load)
                                                                    : -1;
}

static void add_lock(FrameLocks *locks, Ref object)
{
    if (object && locks->count < COUNT_OF(locks->objects))
        locks->objects[locks->count++] = object;
}

FrameLocks walk_locks(const FrameWalk *walk)
{
    FrameLocks locks = {0};
    const MethodInfo *info = walk->method->info;
    for (uint32_t i = 0; walk->bci >= 0 && i < info->handler_count; i++) {
        ExceptionHandler handler = method_info_handler(info, i);
        if (handler.catch_type || walk->bci < handler.start || walk->bci >= handler.end)
            continue;
        int32_t local = local_unlocked_by(info, handler.target);
        if (local >= 0)
            add_lock(&locks, walk_local(walk, (unsigned)local));
    }
    if (method_is(walk->method, ACC_SYNCHRONIZED))
        add_lock(&locks, walk_local(walk, walk->method->max_locals));
    return locks;
}
