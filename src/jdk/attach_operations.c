#include "jdk/attach_operations.h"

#include "base/text.h"
#include "jdk/boot.h"
#include "jdk/heap_dump.h"
#include "jdk/jni_functions.h"
#include "jdk/jvm_arguments.h"
#include "jdk/jvmti/agents.h"
#include "jdk/management.h"
#include "jdk/thread_dump.h"
#include "runtime/collect.h"
#include "runtime/construct.h"
#include "runtime/invoke.h"
#include "runtime/loader.h"

#include <stdio.h>

// The thread is running. An exception that is left pending is the answer.
typedef struct Request {
    Thread *thread;
    const char *text; // What follows the name of a command.
    int output;
} Request;

// Up to white space that is not in quotes, which are dropped. Skips what follows it. The caller frees it.
static char *take_word(const char **text)
{
    char *word = must_allocate(strlen(*text) + 1), *out = word, quote = 0;
    const char *at = *text;
    for (; *at && (quote || !strchr(" \n", *at)); at++) {
        if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? 0 : *at;
        else
            *out++ = *at;
    }
    *text = at + strspn(at, " \n");
    return word;
}

static void print_properties(const Request *request, KnownMethod serialize)
{
    Ref bytes = INVOKE_KNOWN(request->thread, serialize, {0}).ref;
    if (bytes)
        dprintf(request->output, "%.*s", array_length(bytes), ELEMENTS(char, bytes));
}

static void print_system_properties(const Request *request)
{
    print_properties(request, METHOD_VMSupport_serializeProperties);
}

static void print_agent_properties(const Request *request)
{
    print_properties(request, METHOD_VMSupport_serializeAgentProperties);
}

static void print_threads(const Request *request)
{
    threads_dump(request->thread, request->output);
}

static void dump_data(const Request *request)
{
    agents_request_dump(request->thread);
}

static void print_version(const Request *request)
{
    dprintf(request->output, "Hearth 64-Bit VM version " HEARTH_VERSION "\nJDK %d\n", jdk_release);
}

static void print_uptime(const Request *request)
{
    dprintf(request->output, "%.3f s\n", (double)boot_uptime_nanos() / 1e9);
}

static void print_command_line(const Request *request)
{
    AUTO_FREE char *arguments = vm_arguments_text();
    dprintf(request->output,
            "VM Arguments:\n%s%s%sjava_command: %s\njava_class_path (initial): %s\nLauncher Type: %s\n",
            *arguments ? "jvm_args: " : "", arguments, *arguments ? " \n" : "",
            options_property("sun.java.command"), options_property("java.class.path"),
            options_property("sun.java.launcher"));
}

static void collect(const Request *request)
{
    collect_full(request->thread);
}

static void run_finalization(const Request *request)
{
    INVOKE_KNOWN(request->thread, METHOD_System_runFinalization, {0});
}

static void print_heap(const Request *request)
{
    HeapUsage usage = heap_usage();
    dprintf(request->output, " heap total %zuK, used %zuK, limit %zuK\n", usage.committed / KB,
            usage.used / KB, usage.limit / KB);
}

static void dump_heap_to(const Request *request, const char *path)
{
    dprintf(request->output, "Dumping heap to %s ...\n", path);
    int error = heap_dump(request->thread, path);
    if (error)
        dprintf(request->output, "Unable to create %s: %s\n", path, strerror(error));
    else
        dprintf(request->output, "Heap dump file created\n");
}

static void dump_heap(const Request *request)
{
    dump_heap_to(request, request->text);
}

// Its options, which come first, make no difference here.
static void dump_heap_command(const Request *request)
{
    for (const char *rest = request->text; *rest;) {
        AUTO_FREE char *word = take_word(&rest);
        if (*word != '-') {
            dump_heap_to(request, word);
            return;
        }
    }
    throw_new(request->thread, CLASS_IllegalArgumentException, "The argument 'filename' is mandatory.");
}

// ---- Agents ----

static void start_local_management(const Request *request)
{
    management_call_agent(request->thread, "startLocalManagementAgent", NULL);
}

// Each word is a property without its prefix.
static void start_management(const Request *request)
{
    AUTO_BYTES list = {0};
    for (const char *rest = request->text; *rest;) {
        AUTO_FREE char *word = take_word(&rest);
        AUTO_FREE char *property = must_format("%scom.sun.management.%s", list.count ? "," : "", word);
        bytes_append(&list, property, strlen(property));
    }
    bytes_append(&list, "", 1);
    management_call_agent(request->thread, "startRemoteManagementAgent", (const char *)list.items);
}

static void stop_management(const Request *request)
{
    management_call_agent(request->thread, "stopRemoteManagementAgent", NULL);
}

static void load_agent(Thread *thread, AgentOption agent, int output, bool *is_called)
{
    thread_enter_safe(thread);
    *is_called = agents_attach(thread_env(thread), agent, output);
    thread_leave_safe(thread);
}

// A library or a jar, and then its options.
static void load_named_agent(const Request *request)
{
    const char *rest = request->text;
    AUTO_FREE char *path = take_word(&rest);
    AUTO_FREE char *text = take_word(&rest);
    AUTO_FREE char *jar_options = must_format("%s%s%s", path, *text ? "=" : "", text);
    AgentOption agent = has_suffix(path, ".jar") ? (AgentOption){"instrument", jar_options, false}
                                                 : (AgentOption){path, *text ? text : NULL, true};
    if (*path)
        load_agent(request->thread, agent, request->output, &(bool){0});
    else
        throw_new(request->thread, CLASS_IllegalArgumentException,
                  "The argument 'library path' is mandatory.");
}

// ---- The table ----

static void print_help(const Request *request);
static void run_command(const Request *request);

typedef struct Operation {
    const char *name;    // As an operation of the protocol, or NULL.
    const char *command; // As one of jcmd, or NULL.
    void (*perform)(const Request *request);
} Operation;

// clang-format off
static const Operation operations[] = {
    {NULL,              "GC.heap_dump",                 dump_heap_command},
    {NULL,              "GC.heap_info",                 print_heap},
    {NULL,              "GC.run",                       collect},
    {NULL,              "GC.run_finalization",          run_finalization},
    {NULL,              "JVMTI.agent_load",             load_named_agent},
    {"datadump",        "JVMTI.data_dump",              dump_data},
    {NULL,              "ManagementAgent.start",        start_management},
    {NULL,              "ManagementAgent.start_local",  start_local_management},
    {NULL,              "ManagementAgent.stop",         stop_management},
    {"threaddump",      "Thread.print",                 print_threads},
    {NULL,              "VM.command_line",              print_command_line},
    {"properties",      "VM.system_properties",         print_system_properties},
    {NULL,              "VM.uptime",                    print_uptime},
    {NULL,              "VM.version",                   print_version},
    {NULL,              "help",                         print_help},
    {"agentProperties", NULL,                           print_agent_properties},
    {"dumpheap",        NULL,                           dump_heap},
    {"jcmd",            NULL,                           run_command},
};
// clang-format on

static const Operation *find_operation(const char *wanted, bool is_command)
{
    for (const Operation *row = operations; row < operations + COUNT_OF(operations); row++) {
        const char *name = is_command ? row->command : row->name;
        if (name && strcmp(name, wanted) == 0)
            return row;
    }
    return NULL;
}

static void print_help(const Request *request)
{
    dprintf(request->output, "The following commands are available:\n");
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (operations[i].command)
            dprintf(request->output, "%s\n", operations[i].command);
}

static void run_command(const Request *request)
{
    const char *line = request->text + strspn(request->text, " ");
    AUTO_FREE char *name = take_word(&line);
    const Operation *operation = find_operation(*name ? name : "help", true);
    if (operation)
        operation->perform(&(Request){request->thread, line, request->output});
    else if (text_after(name, "JFR."))
        throw_new(request->thread, CLASS_UnsupportedOperationException,
                  "Hearth does not support Flight Recorder");
    else
        throw_new(request->thread, CLASS_IllegalArgumentException,
                  "Unknown diagnostic command: Hearth has no %s. `help` lists those that it has.", name);
}

bool attach_perform(JNIEnv *env, const char *name, const char *const *arguments, int output)
{
    VM_ENTER(env);
    LocalFrame frame;
    local_frame_begin(thread, &frame);
    const Operation *operation = find_operation(name, false);
    bool succeeded = operation != NULL;
    if (operation)
        operation->perform(&(Request){thread, arguments[0], output});
    else if (strcmp(name, "load") == 0)
        load_agent(thread, (AgentOption){arguments[0], arguments[2], strcmp(arguments[1], "true") == 0},
                   output, &succeeded);
    else
        dprintf(output, "Operation %s not recognized: Hearth does not support it\n", name);
    local_frame_end(thread, &frame);

    Ref failure = exception_take(thread);
    if (failure)
        throwable_dump_message(output, failure);
    return succeeded && !failure;
}
