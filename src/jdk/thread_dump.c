// The crash report uses this too, so it keeps its text on the stack.
#include "jdk/thread_dump.h"

#include "jdk/java_thread.h"
#include "runtime/backtrace.h"
#include "runtime/blocking.h"
#include "runtime/edition.h"
#include "runtime/java_string.h"
#include "runtime/lock_graph.h"

#include <stdio.h>

enum { NAME_LIMIT = 256, DUMP_FRAME_LIMIT = 1024, CAUSE_LIMIT = 16 };

static const char *status_text(int32_t status)
{
    switch (status) {
#define X(name, value, text) \
    case value: return text;
        THREAD_STATUSES(X)
#undef X
    }
    return "UNKNOWN";
}

static void print_name(int file, Ref object)
{
    char text[3 * NAME_LIMIT + 1] = "";
    Ref name = GET(Ref, object, Thread, name);
    if (name)
        string_get_utf8(name, 0, MIN(string_length(name), NAME_LIMIT), text);
    dprintf(file, "\"%s\"", text);
}

static void print_heading(int file, Ref object)
{
    print_name(file, object);
    dprintf(file, "%s prio=%d\n   java.lang.Thread.State: %s\n",
            THREAD_FIELD(bool, object, daemon) ? " daemon" : "", THREAD_FIELD(int32_t, object, priority),
            status_text(THREAD_FIELD(int32_t, object, threadStatus)));
}

static const char *dotted_name(char text[NAME_LIMIT], const Class *class)
{
    snprintf(text, NAME_LIMIT, "%s", class->name->text);
    for (char *slash = text; (slash = strchr(slash, '/'));)
        *slash = '.';
    return text;
}

static void print_frame(int file, const Method *method, int32_t bci)
{
    char class_name[NAME_LIMIT];
    const ClassFile *class_file = method_file(method);
    const Name *source = bci < 0 ? NULL : classfile_source_file(class_file);
    int line = source ? method_info_line(class_file, method->info, (uint32_t)bci) : -1;
    char line_text[16] = "";
    if (line >= 0)
        snprintf(line_text, sizeof line_text, ":%d", line);
    const char *no_source = bci < 0 ? "Native Method" : "Unknown Source";
    dprintf(file, "\tat %s.%s(%s%s)\n", dotted_name(class_name, method->holder), method->info->name->text,
            source ? source->text : no_source, line_text);
}

static void print_lock(int file, const char *relation, Ref object)
{
    char class_name[NAME_LIMIT];
    dprintf(file, "\t- %s <0x%016zx> (a %s)\n", relation, (size_t)ref_address(object),
            dotted_name(class_name, object_class(object)));
}

static void print_locks(int file, const LockGraph *graph, const Thread *thread, const FrameWalk *walk,
                        bool is_innermost)
{
    static const char *const relations[] = {[BLOCKER_ENTERING] = "waiting to lock",
                                            [BLOCKER_WAITING] = "waiting on",
                                            [BLOCKER_PARKED] = "parking to wait for "};
    Blocker blocker = lock_graph_blocker(graph, thread);
    if (is_innermost && blocker.kind != BLOCKER_NONE)
        print_lock(file, relations[blocker.kind], blocker.object);
    FrameLocks locks = walk_locks(walk);
    for (uint32_t i = 0; i < locks.count; i++)
        if (!is_innermost || locks.objects[i] != blocker.object)
            print_lock(file, "locked", locks.objects[i]);
}

// `graph` is NULL if the world is not stopped.
static void print_thread(int file, const LockGraph *graph, const Thread *thread, unsigned frame_limit)
{
    if (thread_has_status(thread->abi.object))
        print_heading(file, thread->abi.object);
    FrameWalk walk = walk_start(thread);
    for (unsigned depth = 0; walk_next(&walk); depth++) {
        if (depth == frame_limit) {
            dprintf(file, "\t...\n");
            break;
        }
        print_frame(file, walk.method, walk.bci);
        if (graph)
            print_locks(file, graph, thread, &walk, depth == 0);
    }
    dprintf(file, "\n");
}

void thread_dump(int file, const Thread *thread, unsigned frame_limit)
{
    print_thread(file, NULL, thread, frame_limit);
}

static void print_deadlocks(int file, const LockGraph *graph)
{
    ThreadList stuck = lock_graph_deadlocks(graph, false);
    const Thread *cycle_start = NULL;
    VECTOR_EACH (member, stuck) {
        if (!cycle_start) {
            dprintf(file, "Found one Java-level deadlock:\n=============================\n");
            cycle_start = *member;
        }
        Blocker blocker = lock_graph_blocker(graph, *member);
        print_name(file, (*member)->abi.object);
        dprintf(file, ":\n");
        print_lock(file, "waiting to lock", blocker.object);
        dprintf(file, "\t  which is held by ");
        print_name(file, blocker.owner->abi.object);
        dprintf(file, "\n\n");
        if (blocker.owner == cycle_start)
            cycle_start = NULL;
    }
    free(stuck.items);
}

void threads_dump(Thread *thread, int file)
{
    world_stop(thread);
    LockGraph graph = lock_graph_build();
    dprintf(file, "Full thread dump Hearth " HEARTH_VERSION ":\n\n");
    for (const Thread *other = world_first_thread(); other; other = other->next)
        if (java_thread_is_live(other))
            print_thread(file, &graph, other, DUMP_FRAME_LIMIT);
    print_deadlocks(file, &graph);
    lock_graph_free(&graph);
    world_resume(thread);
}

void throwable_dump_message(int file, Ref throwable)
{
    AUTO_FREE char *class = class_external_name(object_class(throwable));
    AUTO_FREE char *message = string_to_utf8(GET(Ref, throwable, Throwable, detailMessage));
    dprintf(file, "%s%s%s\n", class, message ? ": " : "", message ? message : "");
}

void throwable_dump(int file, Ref throwable)
{
    for (int depth = 0; throwable && depth < CAUSE_LIMIT; depth++) {
        if (depth)
            dprintf(file, "Caused by: ");
        throwable_dump_message(file, throwable);
        for (int32_t i = 0; i < backtrace_depth(backtrace_of(throwable)); i++) {
            TraceFrame frame = backtrace_frame(backtrace_of(throwable), i);
            print_frame(file, low_address(frame.method), frame.bci);
        }

        // A Throwable whose cause was never set is its own cause.
        Ref cause = GET(Ref, throwable, Throwable, cause);
        throwable = cause == throwable ? 0 : cause;
    }
}
