// The `hearth` command.
//
// The JDK's own launcher library, libjli, gives `java` its command line: argument files, wildcards,
// jars, modules, source files, --help. This program finds a JDK, loads that library, and tells
// it with -XXaltjvm to start the VM that lies beside the program.

#include "base/java_home.h"
#include "base/vector.h"

#include <dlfcn.h>
#include <unistd.h>

// libjli's list of strings.
typedef struct JliList {
    char **items;
    size_t count;
    size_t capacity;
} JliList;

// The JDK ships no header for these.
typedef struct Jli {
    void (*init_argument_processing)(bool is_tool, bool disable_argument_files);
    JliList *(*list_new)(size_t capacity);
    void (*list_add)(JliList *list, char *item);
    bool (*add_arguments_from_variable)(JliList *list, const char *variable);
    JliList *(*expand_argument)(const char *argument, bool split_source_option); // NULL if it stays as it is.
    int (*main_argument_index)(void);                                            // Negative if there is none.
    int (*launch)(int argc, char **argv, int tool_argc, const char **tool_argv, int class_path_count,
                  const char **class_path, const char *full_version, const char *short_version,
                  const char *program, const char *launcher, bool is_tool, bool expand_wildcards,
                  bool is_windowed, int ergonomics);
} Jli;

static void *find_function(void *library, const char *name)
{
    void *function = dlsym(library, name);
    if (!function)
        exit_with_error("Error: this JDK is not supported: %s", dlerror());
    return function;
}

static Jli load_jli(const char *java_home)
{
    // The VM learns the JDK's location from this library's, so its symbols must be global.
    AUTO_FREE char *path = must_format("%s/lib/libjli.so", java_home);
    void *library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    if (!library)
        exit_with_error("Error: could not load the JDK's launcher library: %s", dlerror());
    return (Jli){
        .init_argument_processing = find_function(library, "JLI_InitArgProcessing"),
        .list_new = find_function(library, "JLI_List_new"),
        .list_add = find_function(library, "JLI_List_add"),
        .add_arguments_from_variable = find_function(library, "JLI_AddArgsFromEnvVar"),
        .expand_argument = find_function(library, "JLI_PreprocessArg"),
        .main_argument_index = find_function(library, "JLI_GetAppArgIndex"),
        .launch = find_function(library, "JLI_Launch"),
    };
}

static char *find_vm_folder(void)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    AUTO_FREE char *root = program ? java_home_of(program) : NULL;
    if (!root)
        exit_with_error("Error: could not find this program's location in /proc/self/exe");
    AUTO_FREE char *library = must_format("%s/lib/hearth/libjvm.so", root);
    if (access(library, R_OK) != 0)
        exit_with_error("Error: could not find the VM, %s", library);
    return must_format("%s/lib/hearth", root);
}

// Puts JDK_JAVA_OPTIONS first, and replaces each @file by its contents.
static JliList *expand_arguments(const Jli *jli, int argc, char **argv)
{
    jli->init_argument_processing(false, false);
    JliList *all = jli->list_new((size_t)argc + 1);
    jli->list_add(all, argv[0]);
    jli->add_arguments_from_variable(all, "JDK_JAVA_OPTIONS");
    for (int i = 1; i < argc; i++) {
        const JliList *expansion = jli->expand_argument(argv[i], true);
        if (!expansion)
            jli->list_add(all, argv[i]);
        for (size_t k = 0; expansion && k < expansion->count; k++)
            jli->list_add(all, expansion->items[k]);
    }
    return all;
}

static bool selects_vm(const char *argument)
{
    static const char *const names[] = {"-server", "-client", "-minimal", "-zero", "-dcevm"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(argument, names[i]) == 0)
            return true;
    return strncmp(argument, "-XXaltjvm=", strlen("-XXaltjvm=")) == 0;
}

// Where libjli stops looking for options that select a VM: at the main class or file, or at the
// first word without a dash after the main module.
static size_t end_of_options(const Jli *jli, const JliList *all)
{
    int main_index = jli->main_argument_index();
    size_t end = main_index > 0 ? MIN((size_t)main_index, all->count) : all->count;
    if (end < all->count && (!strcmp(all->items[end - 1], "-m") || !strcmp(all->items[end - 1], "--module")))
        end++;
    while (end < all->count && all->items[end][0] == '-')
        end++;
    return end;
}

int main(int argc, char **argv)
{
    const char *java_home = java_home_find();
    Jli jli = load_jli(java_home);
    const JliList *all = expand_arguments(&jli, argc, argv);

    // The last option that selects a VM wins, so all others are dropped.
    VECTOR(char *) command = {0};
    VECTOR_PUSH(NULL, command, argv[0]);
    VECTOR_PUSH(NULL, command, must_format("-XXaltjvm=%s", find_vm_folder()));
    size_t end = end_of_options(&jli, all);
    for (size_t i = 1; i < all->count; i++)
        if (i >= end || !selects_vm(all->items[i]))
            VECTOR_PUSH(NULL, command, all->items[i]);
    VECTOR_PUSH(NULL, command, (char *)NULL);

    const char *version = java_home_release_value(java_home, "JAVA_RUNTIME_VERSION");
    return jli.launch((int)command.count - 1, command.items, 0, NULL, 0, NULL, version ? version : "unknown",
                      "0.0", "hearth", "openjdk", false, true, false, 0);
}
