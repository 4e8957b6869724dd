// The crash report uses this too, so it keeps its text on the stack.
#include "jdk/thread_dump.h"

#include "runtime/blocking.h"
#include "runtime/frame.h"
#include "runtime/java_string.h"

#include <stdio.h>

enum { NAME_LIMIT = 256, DUMP_FRAME_LIMIT = 1024 };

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

static void print_heading(int file, Ref object)
{
    char text[3 * NAME_LIMIT + 1] = "";
    Ref name = GET(Ref, object, Thread, name);
    if (name)
        string_get_utf8(name, 0, MIN(string_length(name), NAME_LIMIT), text);
    dprintf(file, "\"%s\"%s prio=%d\n   java.lang.Thread.State: %s\n", text,
            GET(bool, object, Thread, daemon) ? " daemon" : "", GET(int32_t, object, Thread, priority),
            status_text(GET(int32_t, object, Thread, threadStatus)));
}

static void print_frame(int file, const Method *method, int32_t bci)
{
    char class_name[NAME_LIMIT];
    snprintf(class_name, sizeof class_name, "%s", method->holder->name->text);
    for (char *slash = class_name; (slash = strchr(slash, '/'));)
        *slash = '.';

    const ClassFile *class_file = method->holder->file;
    const Name *source = bci < 0 ? NULL : classfile_source_file(class_file);
    int line = source ? method_info_line(class_file, method->info, (uint32_t)bci) : -1;
    char line_text[16] = "";
    if (line >= 0)
        snprintf(line_text, sizeof line_text, ":%d", line);
    const char *no_source = bci < 0 ? "Native Method" : "Unknown Source";
    dprintf(file, "\tat %s.%s(%s%s)\n", class_name, method->info->name->text,
            source ? source->text : no_source, line_text);
}

void thread_dump(int file, const Thread *thread, unsigned frame_limit)
{
    if (thread->abi.object)
        print_heading(file, thread->abi.object);
    for (FrameWalk walk = walk_start(thread); walk_next(&walk);) {
        if (!frame_limit--) {
            dprintf(file, "\t...\n");
            break;
        }
        print_frame(file, walk.method, walk.bci);
    }
    dprintf(file, "\n");
}

void threads_dump(Thread *thread, int file)
{
    world_stop(thread);
    dprintf(file, "Full thread dump Hearth " HEARTH_VERSION ":\n\n");
    for (const Thread *other = world_first_thread(); other; other = other->next)
        if (other->abi.object)
            thread_dump(file, other, DUMP_FRAME_LIMIT);
    world_resume(thread);
}
