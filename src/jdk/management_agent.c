// The JDK's agent for JMX, which is in a module of the application's loader.

#include "jdk/management.h"
#include "runtime/construct.h"
#include "runtime/invoke.h"
#include "runtime/loader.h"

void management_call_agent(Thread *thread, const char *name, const char *argument)
{
    HANDLE_SCOPE(thread);
    Handle text = handle_new(thread, string_from_utf8(thread, "jdk.management.agent"));
    if (*text)
        INVOKE_KNOWN(thread, METHOD_Modules_loadModule, {.ref = *text});
    if (thread_has_exception(thread))
        return;
    Loader *loader =
        loader_of(thread, GET(Ref, class_mirror(known_classes[CLASS_ClassLoader]), ClassLoader, scl));
    Class *agent = loader_resolve(thread, loader, NAME("jdk/internal/agent/Agent"));
    if (!agent || !class_initialize(thread, agent))
        return;
    Method *method =
        class_declared_method(agent, name_of(name), argument ? NAME("(Ljava/lang/String;)V") : NAME("()V"));
    *text = string_from_utf8(thread, argument);
    if (!method)
        throw_new(thread, CLASS_NoSuchMethodError, "%s", name);
    else if (!thread_has_exception(thread))
        INVOKE(thread, method, {.ref = *text});
}
