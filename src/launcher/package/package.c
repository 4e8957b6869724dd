// A package holds all that a program needs but the C library:
//
//   bin/run          this launcher, which knows by the next file that it is in a package
//   hearth-package   the command line
//   app/             the files that the command line names
//   jdk/             the JDK's class library, with this VM in place of HotSpot
//   code/            one segment of the cache, which the VM writes at the end of the run
//
// It is made as a draft within its folder, and replaces the parts of an older package only when it is whole.

#include "launcher/package/package.h"

#include "launcher/package/application.h"
#include "launcher/package/description.h"
#include "launcher/package/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#define DRAFT_NAME ".hearth-draft"

// With which `java` reports a main class that is missing, or an exception that was not caught.
#define FAILURE_STATUS 1
#define SIGNAL_STATUS_BASE 128

// The JDK's own commands then run on this VM too, as the children of some programs do.
#define VM_CHOICES "-hearth KNOWN\n-server ALIASED_TO -hearth\n-client ALIASED_TO -hearth\n"

static char *package, *draft; // Absolute. There is no draft in the child.
static bool is_new_folder;

// ---- The folder ----

static void remove_draft(void)
{
    if (!draft)
        return;
    files_remove(draft);
    if (is_new_folder)
        rmdir(package);
}

static bool holds_only_a_draft(void)
{
    Words names = files_list(package);
    return !names.count || (names.count == 1 && strcmp(names.items[0], DRAFT_NAME) == 0);
}

// Returns the descriptor whose lock keeps other runs away.
static int claim_folder(const char *folder)
{
    AUTO_FREE char *here = getcwd(NULL, 0);
    AUTO_FREE char *path = must_format("%s/%s", *folder == '/' || !here ? "" : here, folder);
    is_new_folder = access(path, F_OK) != 0;
    files_make_folder(path);
    mode_t mask = umask(0);
    umask(mask);
    if (is_new_folder)
        chmod(path, PACKAGE_FOLDER_MODE & ~mask);
    package = realpath(path, NULL);
    int lock = package ? open(package, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (lock < 0)
        packaging_fails("cannot write a package to %s: %m", folder);
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        packaging_fails("another run is writing a package to %s", folder);
    if (!holds_only_a_draft() && !description_exists(package))
        packaging_fails("%s is not empty, and is not a package that could be replaced", folder);

    draft = must_format("%s/" DRAFT_NAME, package);
    atexit(remove_draft);
    files_remove(draft);
    files_make_folder(draft);
    return lock;
}

static void move_into_place(void)
{
    static const char *const parts[] = {PACKAGE_DESCRIPTION, PACKAGE_APPLICATION, PACKAGE_JDK, PACKAGE_CODE,
                                        PACKAGE_LAUNCHER};
    AUTO_FREE char *old_launcher = must_format("%s/" PACKAGE_LAUNCHER, package);
    files_remove(old_launcher);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        AUTO_FREE char *from = must_format("%s/%s", draft, parts[i]);
        AUTO_FREE char *to = must_format("%s/%s", package, parts[i]);
        AUTO_FREE char *parent = path_parent(to);
        files_remove(to);
        files_make_folder(parent);
        if (rename(from, to) != 0)
            packaging_fails("cannot write %s: %m", to);
    }
}

// ---- The JDK ----

// All modules stay, because any of them may be reached by reflection or as a service. What goes is HotSpot,
// and what only serves to build programs or JDKs.
static bool is_needed_to_run(const char *path, int depth, UNUSED const struct stat *status)
{
    const char *name = basename(path);
    if (depth == 1)
        return IS_ONE_OF(name, "bin", "conf", "legal", "lib", "release");
    return depth > 2 || !IS_ONE_OF(name, "server", "client", "minimal", "zero", "dcevm", "hearth", "src.zip",
                                   "classlist", "libjsvml.so", "libsaproc.so", "jhsdb");
}

static void copy_runtime(const char *java_home, const char *vm_folder)
{
    files_copy(java_home, must_format("%s/" PACKAGE_JDK, draft), is_needed_to_run);
    files_write(must_format("%s/" PACKAGE_JDK "/lib/jvm.cfg", draft),
                (Bytes){(const uint8_t *)VM_CHOICES, strlen(VM_CHOICES)});
    files_copy(must_format("%s/libjvm.so", vm_folder),
               must_format("%s/" PACKAGE_JDK "/" VM_FOLDER "/libjvm.so", draft), NULL);
    files_copy("/proc/self/exe", must_format("%s/" PACKAGE_LAUNCHER, draft), NULL);
}

// ---- The run ----

// A terminal sends its signals to the child as well, so only those of other processes are passed on.
static int await_child(pid_t child, const sigset_t *signals)
{
    int status;
    while (waitpid(child, &status, WNOHANG) != child) {
        siginfo_t sent;
        if (sigwaitinfo(signals, &sent) > 0 && sent.si_signo != SIGCHLD && sent.si_code <= SI_USER)
            kill(child, sent.si_signo);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS_BASE + WTERMSIG(status);
}

static _Noreturn void complete(const char *folder, const char *code, int status)
{
    Words segments = files_list(code);
    if (status == FAILURE_STATUS || !segments.count) {
        fprintf(stderr, "Error: no package was written to %s, because %s\n", folder,
                status ? "the program failed" : "the run saved no code");
        exit(status ? status : FAILURE_STATUS);
    }
    VECTOR_EACH (name, segments)
        chmod(must_format("%s/%s", code, *name), PACKAGE_FILE_MODE);
    size_t size = files_size(draft);
    move_into_place();
    fprintf(stderr, "Packaged %zu MB in %s. Start it with %s/" PACKAGE_LAUNCHER "\n", size / MB, folder,
            folder);
    exit(status);
}

char *package_make(const char *folder, const Command *command, const char *java_home, const char *vm_folder)
{
    if (!*folder || command->main_index == command->words.count)
        packaging_fails("--aot=DIR needs a folder, and a program to run");

    // A signal that comes during the copying takes effect after it, so that the draft can be removed.
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t signals, usual_mask;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(stops); i++)
        sigaddset(&signals, stops[i]);
    sigprocmask(SIG_BLOCK, &signals, &usual_mask);
    sighandler_t on_large_file = signal(SIGXFSZ, SIG_IGN);

    int lock = claim_folder(folder);
    application_copy(command, draft, package);
    copy_runtime(java_home, vm_folder);
    AUTO_FREE char *code = must_format("%s/" PACKAGE_CODE, draft);
    files_make_folder(code);
    int stop = sigtimedwait(&signals, NULL, &(struct timespec){0});
    if (stop > 0)
        exit(SIGNAL_STATUS_BASE + stop);

    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child < 0)
        packaging_fails("cannot start the program: %m");
    if (child > 0)
        complete(folder, code, await_child(child, &signals));

    draft = NULL;
    close(lock);
    signal(SIGXFSZ, on_large_file);
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &usual_mask, NULL);
    return must_format("--package-write=%s", code);
}
