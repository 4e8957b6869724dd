// Closing a scope whose memory other threads may be using.
//
// An access checks the scope with a plain load and then touches the memory, both within one method of
// ScopedMemoryAccess. The closer has already marked the scope. Its memory is unused once each thread has
// been seen outside of such a method, and has forgotten the checks that it made earlier.

#include "base/map.h"
#include "jdk/entry.h"
#include "runtime/blocking.h"
#include "runtime/code_heap.h"

// The methods that check a scope and then use its memory are those whose name ends like this.
static bool is_in_scoped_access(const Thread *thread)
{
    for (FrameWalk walk = walk_start(thread); walk_next(&walk);)
        if (walk.method->holder == known_classes[CLASS_ScopedMemoryAccess] &&
            strstr(walk.method->info->name->text, "Internal"))
            return true;
    return false;
}

// Compiled code keeps what it has loaded across a slow routine, such as a loop's poll, but not across a call.
static void forget_checks(Thread *thread)
{
    for (Frame *frame = thread->frame; frame->caller; frame = frame->caller) {
        CompiledExit *exit = (CompiledExit *)frame;
        if (!frame->method && exit->registers && code_containing(*exit->return_address)->checks_scopes)
            exit->must_deoptimize = true;
    }
}

BUILTIN(close_scope, "jdk/internal/misc/ScopedMemoryAccess", "closeScope0", NULL)
{
    Map seen_outside = {0};
    for (bool done = false; !done;) {
        done = true;
        world_stop(thread);
        for (Thread *other = world_first_thread(); other; other = other->next) {
            if (map_get(&seen_outside, (uintptr_t)other))
                continue;
            forget_checks(other);
            if (is_in_scoped_access(other))
                done = false;
            else
                map_put(&seen_outside, (uintptr_t)other, other);
        }
        world_resume(thread);
        if (!done)
            thread_await(thread, NULL, deadline_after(1, NANOS_PER_MILLI / 10));
    }
    map_free(&seen_outside);
    return (Value){.bits = true};
}
