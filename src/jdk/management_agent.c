// The JDK's agent for JMX, which is in a module of the application's loader.

#include "jdk/jvm_loader.h"
#include "jdk/management.h"
#include "runtime/construct.h"
#include "runtime/invoke.h"
#include "runtime/loader.h"

void management_call_agent(Thread *thread, const char *name, const char *argument)
{
    if (!system_module_load(thread, "jdk.management.agent"))
        return;
    Class *agent = loader_resolve(thread, loader_of(system_class_loader()), NAME("jdk/internal/agent/Agent"));
    if (!agent || !class_initialize(thread, agent))
        return;
    Method *method =
        class_declared_method(agent, name_of(name), argument ? NAME("(Ljava/lang/String;)V") : NAME("()V"));
    Ref text = string_from_utf8(thread, argument);
    if (!method)
        throw_new(thread, CLASS_NoSuchMethodError, "%s", name);
    else if (!thread_has_exception(thread))
        INVOKE(thread, method, {.ref = text});
}
