// Hearth has no debugger, but jshell needs little of one. It watches the connection to learn that the VM has
// ended, and suspends the VM only to stop a snippet. So this speaks just that much of JDWP, the debug wire
// protocol. When redefining a class is refused, jshell replaces the class.
#include "jdk/jshell_link.h"

#include "base/options.h"
#include "base/text.h"
#include "jdk/java_thread.h"
#include "runtime/allocate.h"
#include "runtime/exception.h"
#include "runtime/frame.h"
#include "runtime/loader.h"

#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#define AGENT_CLASS "jdk.jshell.execution.RemoteExecutionControl"
#define STOP_CLASS "jdk/jshell/execution/RemoteExecutionControl$StopExecutionException"

// A command's set, then its number in that.
enum { ALL_THREADS = 0x104, DISPOSE = 0x106, ID_SIZES, SUSPEND, RESUME, REQUEST_EVENTS = 0xf01 };

enum { IS_REPLY = 0x80, NOT_IMPLEMENTED = 99, ID_KINDS = 5 };

typedef struct __attribute__((packed)) Packet {
    uint32_t length, id; // All numbers are big-endian.
    uint8_t flags;
    uint16_t code; // The command, or a reply's error.
    uint32_t words[ID_KINDS];
} Packet;

#define HEADER_SIZE offsetof(Packet, words)

static int connection;

// ---- Stopping a snippet ----

// The thread that runs one, and the loader of jshell's classes. The world is stopped.
static Thread *find_snippet(Loader **loader)
{
    for (Thread *thread = world_first_thread(); thread; thread = thread->next) {
        bool is_in_snippet = false;
        for (FrameWalk walk = walk_start(thread); walk_next(&walk);) {
            is_in_snippet |= walk.method->info->name == NAME("do_it$");
            *loader = walk.method->holder->loader;
        }
        if (is_in_snippet)
            return thread;
    }
    return NULL;
}

static void stop_snippet(Thread *thread)
{
    HANDLE_SCOPE(thread);
    Loader *loader;
    world_stop(thread);
    Class *class = find_snippet(&loader) ? loader_find_loaded(loader, NAME(STOP_CLASS)) : NULL;
    world_resume(thread);
    Handle exception = handle_new(thread, class ? allocate_instance(thread, class) : 0);
    exception_take(thread);
    world_stop(thread);
    Thread *target = *exception ? find_snippet(&loader) : NULL;
    if (target)
        java_thread_stop(thread, target, *exception);
    world_resume(thread);
}

// ---- The connection ----

static bool receive(void *bytes, size_t size)
{
    return TEMP_FAILURE_RETRY(recv(connection, bytes, size, MSG_WAITALL)) == (ssize_t)size;
}

static bool transmit(const void *bytes, size_t size)
{
    return TEMP_FAILURE_RETRY(send(connection, bytes, size, MSG_NOSIGNAL)) == (ssize_t)size;
}

// No answer depends on a command's arguments.
static bool receive_command(Packet *packet)
{
    if (!receive(packet, HEADER_SIZE))
        return false;
    char ignored[KB];
    for (size_t at = HEADER_SIZE; at < ntohl(packet->length); at += sizeof ignored)
        if (!receive(ignored, MIN(sizeof ignored, ntohl(packet->length) - at)))
            return false;
    return true;
}

static bool reply(const Packet *command)
{
    Packet packet = {.id = command->id, .flags = IS_REPLY};
    size_t count = 0;
    switch (ntohs(command->code)) {
    case ID_SIZES:
        while (count < ID_KINDS)
            packet.words[count++] = htonl(sizeof(void *));
        break;
    case REQUEST_EVENTS: packet.words[count++] = command->id; break; // It serves as the request's.
    case ALL_THREADS: packet.words[count++] = 0; break;
    case DISPOSE:
    case SUSPEND:
    case RESUME: break;
    default: packet.code = htons(NOT_IMPLEMENTED);
    }
    size_t size = HEADER_SIZE + count * sizeof(uint32_t);
    packet.length = htonl((uint32_t)size);
    return transmit(&packet, size);
}

static void serve(Thread *thread)
{
    thread_enter_safe(thread);
    char greeting[sizeof "JDWP-Handshake" - 1];
    bool is_open = receive(greeting, sizeof greeting) && transmit(greeting, sizeof greeting);
    for (Packet command; is_open && receive_command(&command);) {
        if (ntohs(command.code) == SUSPEND) {
            thread_leave_safe(thread);
            stop_snippet(thread);
            thread_enter_safe(thread);
        }
        is_open = reply(&command) && ntohs(command.code) != DISPOSE;
    }
    close(connection);
    thread_leave_safe(thread);
}

// In "...,address=[HOST:]PORT,...". jshell listens on the loopback interface.
static uint16_t port_in(const char *settings)
{
    const char *address = strstr(settings, "address=");
    const char *port = address ? strchrnul(address, ',') : settings;
    while (port > settings && !strchr(":=", port[-1]))
        port--;
    return (uint16_t)strtoul(port, NULL, 10);
}

static bool connect_to(const void *address, socklen_t size)
{
    connection = socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(connection, (const struct sockaddr *)address, size) == 0)
        return true;
    close(connection);
    return false;
}

void jshell_link_start(void)
{
    if (!text_after(options_property("sun.java.command"), AGENT_CLASS " "))
        options_refuse("Hearth does not support debuggers (JDWP): %s", options.debugger);
    uint16_t port = htons(port_in(options.debugger));
    struct sockaddr_in old = {.sin_family = AF_INET, .sin_port = port, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in6 new = {
        .sin6_family = AF_INET6, .sin6_port = port, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    if (!connect_to(&old, sizeof old) && !connect_to(&new, sizeof new))
        options_refuse("Cannot connect to jshell: %s", options.debugger);
    thread_start_internal("jshell link", serve);
}
