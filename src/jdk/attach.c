// The protocol is HotSpot's first. A tool makes the file .attach_pid<pid> and sends SIGQUIT, and the VM then
// listens on the socket /tmp/.java_pid<pid>. Each connection carries one request, of five words that end in a
// zero byte:
//
//   version, operation, three arguments   ->   status, newline, output
//
// Whoever may attach may run any code in the VM. So both the file and the peer must be of the VM's own user.

#include "jdk/attach.h"

#include "base/options.h"
#include "base/os.h"
#include "base/scoped_lock.h"
#include "jdk/attach_operations.h"
#include "jdk/java_thread.h"
#include "jdk/jni_functions.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    REQUEST_WORDS = 2 + ATTACH_ARGUMENT_COUNT,
    STATUS_BAD_VERSION = 101,
    BACKLOG = 5,
    PATIENCE_SECONDS = 10
};

#define LONGEST_REQUEST (64 * KB)
#define LISTENER_STACK_SIZE (2 * MB)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int listening = -1; // The socket, under the lock.
static bool is_open;       // The VM has started and not yet ended. Likewise.

// Tools look in /tmp, whatever the VM's temporary folder is.
static struct sockaddr_un socket_address(const char *suffix)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/tmp/.java_pid%d%s", getpid(), suffix);
    return address;
}

static void remove_socket(void)
{
    struct sockaddr_un address = socket_address("");
    unlink(address.sun_path);
}

// ---- Serving ----

static bool is_own_user(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

static bool is_known_version(const char *word)
{
    return strcmp(word, "1") == 0;
}

// Another version has another form, so reading then ends after the first word.
static bool read_request(int connection, char *buffer, const char **words)
{
    size_t length = 0, start = 0;
    for (int count = 0; count < REQUEST_WORDS && (!count || is_known_version(words[0]));) {
        const char *end = memchr(buffer + start, 0, length - start);
        if (end) {
            words[count++] = buffer + start;
            start = (size_t)(end + 1 - buffer);
            continue;
        }
        ssize_t more = TEMP_FAILURE_RETRY(read(connection, buffer + length, LONGEST_REQUEST - length));
        if (more <= 0)
            return false;
        length += (size_t)more;
    }
    return true;
}

// The output is gathered first: the status precedes it, and a slow reader must not keep the world stopped.
static void serve(JNIEnv *env, int connection)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER; // Taken only in safe regions.
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    AUTO_FREE char *buffer = must_allocate(LONGEST_REQUEST);
    const char *words[REQUEST_WORDS];
    int output = read_request(connection, buffer, words) ? memfd_create("attach", MFD_CLOEXEC) : -1;
    if (output < 0)
        return;
    int status = STATUS_BAD_VERSION;
    if (is_known_version(words[0])) {
        SCOPED_LOCK(&one_at_a_time);
        status = attach_perform(env, words[1], words + 2, output) ? JNI_OK : JNI_ERR;
    }
    dprintf(connection, "%d\n", status);
    for (off_t sent = 0; TEMP_FAILURE_RETRY(sendfile(connection, output, &sent, MB)) > 0;)
        continue;
    close(output);
}

// Ends when the socket is shut down.
static void *run_listener(void *argument)
{
    int server = (int)(intptr_t)argument;
    pthread_setname_np(pthread_self(), "Attach Listener");
    JavaVM *vm = &java_vm;
    JNIEnv *env;
    JavaVMAttachArgs details = {JNI_VERSION_10, "Attach Listener", (jobject)java_thread_system_group()};
    bool is_attached = (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, &details) == JNI_OK;
    while (is_attached) {
        int connection = accept4(server, NULL, NULL, SOCK_CLOEXEC);
        if (connection < 0 && errno != EINTR && errno != ECONNABORTED)
            break;
        if (connection >= 0 && is_own_user(connection))
            serve(env, connection);
        if (connection >= 0)
            close(connection);
    }
    (*vm)->DetachCurrentThread(vm);
    SCOPED_LOCK(&lock);
    if (listening == server) { // So that the next tool can ask again.
        listening = -1;
        remove_socket();
    }
    close(server);
    return NULL;
}

// ---- Starting and stopping ----

// It gets its name only when it is private and ready. Returns -1 on failure.
static int open_socket(void)
{
    struct sockaddr_un draft = socket_address(".tmp"), address = socket_address("");
    int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (server < 0)
        return -1;
    unlink(draft.sun_path);
    if (fchmod(server, S_IRUSR | S_IWUSR) == 0 &&
        bind(server, (struct sockaddr *)&draft, sizeof draft) == 0 && listen(server, BACKLOG) == 0 &&
        lchown(draft.sun_path, geteuid(), getegid()) == 0 && rename(draft.sun_path, address.sun_path) == 0)
        return server;
    unlink(draft.sun_path);
    close(server);
    return -1;
}

// Under the lock. There is an earlier listener if something has cleaned /tmp.
static void start_listening(void)
{
    if (listening >= 0)
        shutdown(listening, SHUT_RDWR);
    listening = open_socket();
    if (listening >= 0 && !os_start_thread(run_listener, (void *)(intptr_t)listening, LISTENER_STACK_SIZE)) {
        close(listening);
        listening = -1;
        remove_socket();
    }
}

void attach_init(void)
{
    SCOPED_LOCK(&lock);
    is_open = !options.refuses_attach;
    if (is_open && (options.starts_attach_listener || options.reduce_signals))
        start_listening();
}

void attach_remove_stale_socket(void)
{
    SCOPED_LOCK(&lock);
    if (listening < 0)
        remove_socket();
}

static bool is_requested_in(const char *folder)
{
    AUTO_FREE char *path = must_format("%s/.attach_pid%d", folder, getpid());
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid == geteuid();
}

bool attach_answer_signal(void)
{
    SCOPED_LOCK(&lock);
    struct sockaddr_un address = socket_address("");
    bool is_listening = listening >= 0 && access(address.sun_path, F_OK) == 0;
    if (!is_open || is_listening || !(is_requested_in(".") || is_requested_in("/tmp")))
        return false;
    start_listening();
    return true;
}

void attach_stop(void)
{
    SCOPED_LOCK(&lock);
    is_open = false;
    if (listening >= 0)
        remove_socket();
}
