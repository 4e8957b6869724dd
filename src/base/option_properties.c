// The options that reach the JDK as system properties: -D, and those of the module system.

#include "base/option_table.h"
#include "base/text.h"

#define ADDED_MODULES "jdk.module.addmods"

const char *options_property(const char *name)
{
    const char *value = "";
    VECTOR_EACH (property, options.properties)
        if (strcmp(property->name, name) == 0)
            value = property->value;
    return value;
}

void option_add_property(const char *name, const char *value)
{
    VECTOR_PUSH(NULL, options.properties, (Property){name, value});
}

static bool set_property(Argument argument)
{
    option_add_property(argument.option->target, argument.value);
    return true;
}

// The JDK reads the values of a repeated option from NAME.0, NAME.1 and so on.
static void add_numbered(const char *name, const char *value)
{
    size_t number = 0;
    VECTOR_EACH (property, options.properties)
        number += text_after(property->name, name) != NULL;
    option_add_property(must_format("%s.%zu", name, number), value);
}

static bool add_numbered_property(Argument argument)
{
    add_numbered(argument.option->target, argument.value);
    return true;
}

void option_add_module(const char *name)
{
    add_numbered(ADDED_MODULES, name);
}

static bool set_access_policy(Argument argument)
{
    return IS_ONE_OF(argument.value, "allow", "warn", "debug", "deny")
               ? set_property(argument)
               : option_reject(stderr, "Value specified to %.*s not recognized: '%s'",
                               (int)strcspn(argument.text, "="), argument.text, argument.value);
}

static bool is_reserved_property(const char *name)
{
    for (const Option *option = property_options; option->spelling; option++)
        if (option->target && text_after(option->target, "jdk.module.") && text_after(name, option->target))
            return true;
    return false;
}

// These describe the VM, and a program may rely on them.
static bool is_fixed_property(const char *name)
{
    return IS_ONE_OF(name, "java.vm.name", "java.vm.vendor", "java.vm.version", "java.vm.specification.name",
                     "java.vm.specification.vendor", "java.vm.specification.version", "jdk.debug");
}

static bool define_property(Argument argument)
{
    size_t length = strcspn(argument.value, "=");
    const char *name = must_format("%.*s", (int)length, argument.value);
    options.starts_management |= text_after(name, "com.sun.management") != NULL;
    if (is_reserved_property(name))
        fprintf(stderr, "Hearth warning: Ignoring %s: the name is reserved for a module option\n",
                argument.text);
    else if (!is_fixed_property(name))
        option_add_property(name, argument.value + length + (argument.value[length] == '='));
    return true;
}

// A program that counts on these folders would fail later, and less clearly. The row's target replaces them.
static bool reject_folders(Argument argument)
{
    if (!IS_ONE_OF(argument.value, "", "\"\""))
        return option_reject(stdout, "%s is not supported.  Use %s instead.", argument.text,
                             (const char *)argument.option->target);
    argument.value = argument.text + strlen("-D");
    return define_property(argument);
}

// clang-format off
const Option property_options[] = {
    {"-Djava.endorsed.dirs=*",      reject_folders,         "--upgrade-module-path", 0},
    {"-Djava.ext.dirs=*",           reject_folders,         "-classpath", 0},
    {"-D*",                         define_property,        NULL, 0},
    {"-XX:AutoBoxCacheMax=*",       set_property,           "java.lang.Integer.IntegerCache.high", 0},
    {"--illegal-native-access=*",   set_property,           "jdk.module.illegal.native.access", 0},
    {"--sun-misc-unsafe-memory-access=*", set_access_policy, "sun.misc.unsafe.memory.access", 0},

    {"--module-path=*",             set_property,           "jdk.module.path", 0},
    {"--upgrade-module-path=*",     set_property,           "jdk.module.upgrade.path", 0},
    {"--limit-modules=*",           set_property,           "jdk.module.limitmods", 0},
    {"--add-modules=*",             add_numbered_property,  ADDED_MODULES, 0},
    {"--add-reads=*",               add_numbered_property,  "jdk.module.addreads", 0},
    {"--add-exports=*",             add_numbered_property,  "jdk.module.addexports", 0},
    {"--add-opens=*",               add_numbered_property,  "jdk.module.addopens", 0},
    {"--patch-module=*",            add_numbered_property,  "jdk.module.patch", 0},
    {"--enable-native-access=*",    add_numbered_property,  "jdk.module.enable.native.access", 0},
    {0},
};
// clang-format on
