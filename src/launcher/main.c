// The `hearth` command.
//
// The JDK's own launcher library, libjli, gives `java` its command line: argument files, wildcards,
// jars, modules, source files. This program finds a JDK, loads that library, and tells
// it with -XXaltjvm to start the VM that lies beside the program.
//
// A copy of it starts each packaged application, with the JDK and the command line that lie beside that.

#include "base/java_home.h"
#include "base/os.h"
#include "launcher/help.h"
#include "launcher/home.h"
#include "launcher/package/description.h"
#include "launcher/package/package.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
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
    bool (*add_arguments_from_variable)(JliList *list, const char *variable);
    JliList *(*expand_argument)(const char *argument, bool split_source_option); // NULL if it stays as it is.
    int (*first_argument_index)(void);                                           // Negative if there is none.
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
        .add_arguments_from_variable = find_function(library, "JLI_AddArgsFromEnvVar"),
        .expand_argument = find_function(library, "JLI_PreprocessArg"),
        .first_argument_index = find_function(library, "JLI_GetAppArgIndex"),
        .launch = find_function(library, "JLI_Launch"),
    };
}

static char *find_root(void)
{
    char *root = realpath("/proc/self/exe", NULL);
    root = root ? dirname(dirname(root)) : NULL;
    if (!root)
        exit_with_error("Error: could not find this program's location in /proc/self/exe");
    return root;
}

static char *find_vm_folder(const char *home)
{
    AUTO_FREE char *library = must_format("%s/" VM_FOLDER "/libjvm.so", home);
    if (access(library, R_OK) != 0)
        exit_with_error("Error: could not find the VM, %s", library);
    return must_format("%s/" VM_FOLDER, home);
}

static void add_words(Words *words, char *const *more, size_t count)
{
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(NULL, *words, more[i]);
}

// Puts JDK_JAVA_OPTIONS first, and replaces each @file by its contents.
static Command expand_arguments(const Jli *jli, Words arguments)
{
    jli->init_argument_processing(false, false);
    JliList *preset = jli->list_new(1);
    jli->add_arguments_from_variable(preset, "JDK_JAVA_OPTIONS");
    Words all = {0};
    add_words(&all, preset->items, preset->count);
    VECTOR_EACH (argument, arguments) {
        const JliList *expansion = jli->expand_argument(*argument, true);
        add_words(&all, expansion ? expansion->items : argument, expansion ? expansion->count : 1);
    }
    int after_main = jli->first_argument_index() - 1; // That counts the command's name.
    return (Command){all, after_main > 0 ? MIN((size_t)after_main - 1, all.count) : all.count};
}

static Command command_of_package(const Jli *jli, const char *package, Words arguments)
{
    Command command = expand_arguments(jli, (Words){0});
    VECTOR_PUSH(NULL, command.words, must_format("--package-read=%s/" PACKAGE_CODE, package));
    Words own = description_read(package);
    add_words(&command.words, own.items, own.count);
    command.main_index = command.words.count - 1;
    add_words(&command.words, arguments.items, arguments.count);
    return command;
}

// Takes --aot=DIR out of the command, and returns DIR or NULL.
static const char *take_package_folder(Command *command)
{
    const char *folder = NULL;
    Words rest = {0};
    for (size_t i = 0; i < command->words.count; i++) {
        const char *value = i < command->main_index ? text_after(command->words.items[i], "--aot=") : NULL;
        if (value)
            folder = value;
        else
            VECTOR_PUSH(NULL, rest, command->words.items[i]);
    }
    *command = (Command){rest, command->main_index - (command->words.count - rest.count)};
    return folder;
}

static bool selects_vm(const char *argument)
{
    return IS_ONE_OF(argument, "-server", "-client", "-minimal", "-zero", "-dcevm") ||
           text_after(argument, "-XXaltjvm=");
}

// Where libjli stops looking for options that select a VM: at the main class or file, or at the
// first word without a dash after the main module.
static size_t end_of_options(const Command *command)
{
    char *const *words = command->words.items;
    size_t end = command->main_index, count = command->words.count;
    if (end > 0 && end < count && IS_ONE_OF(words[end - 1], "-m", "--module"))
        end++;
    while (end < count && words[end][0] == '-')
        end++;
    return end;
}

int main(int argc, char **argv)
{
#if defined(__aarch64__)
    os_prepare_refetching();
#endif
    os_prepare_fences();
    const char *root = find_root();
    bool is_packaged = description_exists(root);
    // As `java` does, only --help prints to standard output.
    if (!is_packaged && (argc == 1 || IS_ONE_OF(argv[1], "--help", "-help", "-h", "-?"))) {
        fputs(HELP_TEXT, argc > 1 && argv[1][1] == '-' ? stdout : stderr);
        return argc == 1;
    }
    const char *java_home = is_packaged ? must_format("%s/" PACKAGE_JDK, root) : java_home_find();
    const char *vm_folder = find_vm_folder(is_packaged ? java_home : root);
    if (!is_packaged && strcmp(argv[1], "--java-home") == 0)
        return puts(home_make(java_home, vm_folder)) < 0;
    Jli jli = load_jli(java_home);
    Words passed = {0}, arguments = {argv + 1, (uint32_t)argc - 1, 0};
    VECTOR_PUSH(NULL, passed, argv[0]);
    VECTOR_PUSH(NULL, passed, must_format("-XXaltjvm=%s", vm_folder));

    // If LD_LIBRARY_PATH leads to another JDK, libjli mends it and starts this program again.
    bool is_restarted = argc > 1 && strcmp(argv[1], VECTOR_LAST(passed)) == 0;
    Command command = is_packaged && !is_restarted ? command_of_package(&jli, root, arguments)
                                                   : expand_arguments(&jli, arguments);
    const char *package = is_packaged ? NULL : take_package_folder(&command);
    if (package)
        VECTOR_PUSH(NULL, passed, package_make(package, &command, java_home, vm_folder));

    // The last option that selects a VM wins, so all others are dropped.
    size_t end = end_of_options(&command);
    for (size_t i = 0; i < command.words.count; i++)
        if (i >= end || !selects_vm(command.words.items[i]))
            VECTOR_PUSH(NULL, passed, command.words.items[i]);
    VECTOR_PUSH(NULL, passed, (char *)NULL);

    const char *version = java_home_release_value(java_home, "JAVA_RUNTIME_VERSION");
    return jli.launch((int)passed.count - 1, passed.items, 0, NULL, 0, NULL, version ? version : "unknown",
                      "0.0", "hearth", "openjdk", false, true, false, 0);
}
