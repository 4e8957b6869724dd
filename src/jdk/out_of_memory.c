// The order and the messages are HotSpot's, as supervising scripts look for them.
#include "jdk/out_of_memory.h"

#include "base/options.h"
#include "jdk/heap_dump.h"
#include "runtime/thread.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUT_OF_MEMORY_STATUS = 3 };

// Replaces %p by the process id, and %% by %.
static char *expand(const char *pattern)
{
    char *text = NULL;
    FILE *stream = open_memstream(&text, &(size_t){0});
    CHECK(stream);
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '%' && at[1] == 'p')
            fprintf(stream, "%d", getpid());
        else
            fputc(*at, stream);
        at += at[0] == '%' && (at[1] == 'p' || at[1] == '%');
    }
    fclose(stream);
    return text;
}

static void dump_heap(Thread *thread, const char *message)
{
    AUTO_FREE char *chosen = expand(options.heap_dump_path ? options.heap_dump_path : "");
    struct stat status;
    bool is_folder = stat(chosen, &status) == 0 && S_ISDIR(status.st_mode);
    AUTO_FREE char *path = *chosen && !is_folder
                               ? must_format("%s", chosen)
                               : must_format("%s%sjava_pid%d.hprof", chosen, is_folder ? "/" : "", getpid());
    dprintf(STDOUT_FILENO, "java.lang.OutOfMemoryError: %s\nDumping heap to %s ...\n", message, path);
    int error = heap_dump(thread, path);
    if (error || stat(path, &status) != 0)
        dprintf(STDOUT_FILENO, "Unable to create %s: %s\n", path, strerror(error));
    else
        dprintf(STDOUT_FILENO, "Heap dump file created [%lld bytes]\n", (long long)status.st_size);
}

static void run_commands(Thread *thread, const char *message)
{
    dprintf(STDOUT_FILENO, "#\n# java.lang.OutOfMemoryError: %s\n# -XX:OnOutOfMemoryError=\"%s\"\n", message,
            options.on_out_of_memory);
    AUTO_FREE char *commands = expand(options.on_out_of_memory);
    dprintf(STDOUT_FILENO, "#   Executing /bin/sh -c \"%s\"...\n", commands);
    thread_enter_safe(thread);
    pid_t child;
    int error = posix_spawn(&child, "/bin/sh", NULL, NULL, (char *[]){"sh", "-c", commands, NULL}, environ);
    if (error)
        dprintf(STDOUT_FILENO, "Cannot run /bin/sh: %s\n", strerror(error));
    else
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    thread_leave_safe(thread);
}

void out_of_memory_report(Thread *thread, const char *message)
{
    static atomic_flag is_reported = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_reported))
        return;
    if (options.dumps_when_out_of_memory)
        dump_heap(thread, message);
    if (options.on_out_of_memory && *options.on_out_of_memory)
        run_commands(thread, message);
    if (options.crashes_when_out_of_memory) {
        dprintf(STDOUT_FILENO, "Aborting due to java.lang.OutOfMemoryError: %s\n", message);
        signal(SIGABRT, SIG_DFL);
        abort();
    }
    if (options.exits_when_out_of_memory) {
        dprintf(STDOUT_FILENO, "Terminating due to java.lang.OutOfMemoryError: %s\n", message);
        _exit(OUT_OF_MEMORY_STATUS);
    }
}
