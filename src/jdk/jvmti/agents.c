// Agents' libraries, from their loading to the VM's end. An agent in Java is the JDK's library `instrument`,
// with the jar as its option.

#include "jdk/jvm_loader.h"
#include "jdk/jvmti/environment.h"

#include <dlfcn.h>
#include <stdio.h>

typedef jint AgentEntry(JavaVM *vm, char *options, void *reserved);

typedef struct Agent {
    void *library;
    const char *options;
    struct Agent *older;
} Agent;

static Agent *_Atomic agents;
static _Thread_local const Agent *attaching;

static void *open_library(AgentOption agent)
{
    if (agent.is_path)
        return dlopen(agent.library, RTLD_LAZY);
    AUTO_FREE char *path = must_format("%s/lib/lib%s.so", options.java_home, agent.library);
    void *library = dlopen(path, RTLD_LAZY);
    return library ? library : dlopen(path + strlen(options.java_home) + strlen("/lib/"), RTLD_LAZY);
}

// An agent may keep or change its options, so it gets a copy that is never freed.
static jint call_agent(void *library, AgentEntry *entry, const char *agent_options)
{
    Agent *agent = must_allocate(sizeof *agent);
    *agent = (Agent){library, jvmti_text(agent_options), agents};
    attaching = agent;
    jint result = entry(&java_vm, jvmti_text(agent_options), NULL);
    attaching = NULL;
    if (result == JNI_OK) {
        agents = agent;
    } else {
        free((void *)agent->options);
        free(agent);
    }
    return result;
}

void *agents_find_symbol(const char *name)
{
    void *found = attaching ? dlsym(attaching->library, name) : NULL;
    for (const Agent *agent = agents; agent && !found; agent = agent->older)
        found = dlsym(agent->library, name);
    return found;
}

// ---- The VM's life ----

void agents_load(void)
{
    jvmti_phase = ONLOAD;
    VECTOR_EACH (agent, options.agents) {
        void *library = open_library(*agent);
        if (!library)
            options_refuse("Could not find agent library %s %s, with error: %s", agent->library,
                           agent->is_path ? "in absolute path" : "on the library path", dlerror());
        AgentEntry *entry = (AgentEntry *)dlsym(library, "Agent_OnLoad");
        if (!entry)
            options_refuse("Could not find Agent_OnLoad function in the agent library: %s", agent->library);
        if (call_agent(library, entry, agent->options) != JNI_OK)
            options_refuse("agent library failed to init: %s", agent->library);
    }
    jvmti_phase = PRIMORDIAL;
}

void agents_start(Thread *thread)
{
    jvmti_phase = START;
    jvmti_post(thread, JVMTI_EVENT_VM_START, NULL);
}

void agents_go_live(void)
{
    VM_ENTER(thread_env(thread_current()));
    jvmti_phase = LIVE;
    jvmti_post(thread, JVMTI_EVENT_VM_INIT, NULL);
    agents_note_thread_start(thread);
}

void agents_unload(void)
{
    if (environments) {
        VM_ENTER(thread_env(thread_current()));
        jvmti_post(thread, JVMTI_EVENT_VM_DEATH, NULL);
    }
    jvmti_phase = DEAD;
    for (const Agent *agent = agents; agent; agent = agent->older) {
        void (*unload)(JavaVM *) = (void (*)(JavaVM *))dlsym(agent->library, "Agent_OnUnload");
        if (unload)
            unload(&java_vm);
    }
}

// ---- Attaching ----

static bool is_loaded(const void *library, const char *agent_options)
{
    for (const Agent *agent = agents; agent; agent = agent->older)
        if (agent->library == library &&
            (!agent_options || (agent->options && strcmp(agent->options, agent_options) == 0)))
            return true;
    return false;
}

static bool should_warn(const void *library, const char *agent_options)
{
    return jdk_release >= 21 && options.dynamic_agents == DYNAMIC_AGENTS_WARN &&
           !is_loaded(library, agent_options);
}

JNIEXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad(void)
{
    return attaching && should_warn(attaching->library, attaching->options);
}

static bool load_instrument_module(JNIEnv *env)
{
    VM_ENTER(env);
    system_module_load(thread, "java.instrument");
    return !exception_take(thread);
}

bool agents_attach(JNIEnv *env, AgentOption agent, int output)
{
    bool is_java = !agent.is_path && strcmp(agent.library, "instrument") == 0;
    const char *refusal =
        options.dynamic_agents == DYNAMIC_AGENTS_OFF
            ? "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM."
        : agent_is_debugger(agent)                ? "Hearth does not support debuggers"
        : is_java && !load_instrument_module(env) ? "The module java.instrument could not be loaded"
                                                  : NULL;
    if (refusal) {
        dprintf(output, "%s\n", refusal);
        return false;
    }
    void *library = open_library(agent);
    AgentEntry *entry = library ? (AgentEntry *)dlsym(library, "Agent_OnAttach") : NULL;
    if (!library)
        dprintf(output, "%s was not loaded.\n%s\n", agent.library, dlerror());
    else if (!entry)
        dprintf(output, "Agent_OnAttach is not available in %s\n", agent.library);
    if (!entry)
        return false;

    if (!is_java && should_warn(library, NULL))
        fprintf(stderr, "WARNING: A JVM TI agent has been loaded dynamically (%s)\n", agent.library);
    dprintf(output, "return code: %d\n", call_agent(library, entry, agent.options));
    jni_ExceptionClear(env);
    return true;
}
