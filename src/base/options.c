// The VM's options: a table of what each spelling does. Those that set properties or sizes have files of
// their own.
//
// libjli has already taken the launcher's options, and has joined those that take a separate
// value into one word, such as --add-opens=VALUE. Messages go to the stream that HotSpot uses.

#include "base/options.h"

#include "base/hotspot_flags.h"
#include "base/option_table.h"
#include "base/option_words.h"
#include "base/os.h"
#include "base/text.h"

#include <unistd.h>

Options options = {.verify = VERIFY_REMOTE, .soft_millis_per_mb = 1000};

static bool ignore_unknown_options;
static bool ignore_unknown_flags;

bool option_reject(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    va_end(arguments);
    fputc('\n', stream);
    fflush(stream);
    return false;
}

void options_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    puts("Error occurred during initialization of VM");
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
    _exit(1);
}

// ---- Simple settings ----

static bool ignore(UNUSED Argument argument)
{
    return true;
}

static bool set_flag(Argument argument)
{
    *(bool *)argument.option->target = argument.option->number;
    return true;
}

static bool set_mode(Argument argument)
{
    options.mode = (ExecutionMode)argument.option->number;
    return true;
}

static bool set_verify(Argument argument)
{
    options.verify = (VerifyMode)argument.option->number;
    return true;
}

static bool reject_verify(Argument argument)
{
    return option_reject(stderr, "Unrecognized verification option: %s", argument.text);
}

static bool reject_removed(Argument argument)
{
    return option_reject(stdout, "%.*s is no longer a supported option.", (int)strcspn(argument.text, ":"),
                         argument.text);
}

// For an option whose effect a user would miss. The row's target names the feature.
static bool reject_unsupported(Argument argument)
{
    options_refuse("Hearth does not support %s: %s", (const char *)argument.option->target, argument.text);
}

// The launcher has taken it, if it was in its place.
static bool reject_packaging(Argument argument)
{
    return option_reject(stderr, "Misplaced option %s: use `hearth --aot=DIR` on the command line",
                         argument.text);
}

static bool set_stress(Argument argument)
{
    static const struct {
        const char *name;
        Stress stress;
    } modes[] = {{"gc", STRESS_COLLECT},
                 {"heap", STRESS_HEAP},
                 {"deopt", STRESS_DEOPT},
                 {"ir", STRESS_IR},
                 {"compile", STRESS_COMPILE}};

    AUTO_FREE char *list = must_format("%s", argument.value);
    for (char *rest = list; rest;) {
        const char *name = strsep(&rest, ",");
        size_t i = 0;
        while (i < COUNT_OF(modes) && strcmp(name, modes[i].name) != 0)
            i++;
        if (i == COUNT_OF(modes))
            return option_reject(stderr, "Unrecognized stress mode '%s': use gc, heap, deopt, ir or compile",
                                 name);
        options.stress |= modes[i].stress;
    }
    return true;
}

static bool set_cpu_level(Argument argument)
{
    static const char *const names[] = CPU_LEVEL_NAMES;
    for (size_t level = 0; level < COUNT_OF(names); level++) {
        if (strcmp(argument.value, names[level]) == 0) {
            options.cpu_level = (uint8_t)level;
            return true;
        }
    }
    return option_reject(stderr, "Unrecognized processor level in %s: use " CPU_LEVEL_ADVICE, argument.text);
}

static bool reject_pass(Argument argument, const char *name)
{
    Suggestion meant = {.typed = text_bytes(name)};
    for (Optimization pass = 0; pass < PASS_COUNT; pass++)
        suggestion_offer(&meant, optimization_name(pass), strlen(optimization_name(pass)));
    fprintf(stderr, "Unrecognized pass '%s' in %s\n", name, argument.text);
    if (meant.best)
        fprintf(stderr, "Did you mean '%s'?\n", meant.best);
#define X(name, text) " " text
    return option_reject(stderr, "The passes are:" OPTIMIZATIONS(X));
#undef X
}

static bool disable_passes(Argument argument)
{
    AUTO_FREE char *list = must_format("%s", argument.value);
    for (char *rest = list; rest;) {
        const char *name = strsep(&rest, ",");
        Optimization pass = 0;
        while (pass < PASS_COUNT && strcmp(name, optimization_name(pass)) != 0)
            pass++;
        if (pass == PASS_COUNT)
            return reject_pass(argument, name);
        options.disabled |= 1U << pass;
    }
    return true;
}

static bool set_text(Argument argument)
{
    *(const char **)argument.option->target = argument.value;
    return *argument.value || option_reject(stderr, "%s needs a value", argument.text);
}

static bool set_text_or_nothing(Argument argument)
{
    *(const char **)argument.option->target = argument.value;
    return true;
}

// A repeated option adds to the list.
static bool add_pattern(Argument argument)
{
    const char *earlier = *(const char **)argument.option->target;
    if (earlier && *argument.value)
        argument.value = must_format("%s,%s", earlier, argument.value);
    return set_text(argument);
}

// Only the interpreter traces, so the method must have calls of its own.
static bool add_traced(Argument argument)
{
    Argument out_of_line = {&(Option){.target = &options.no_inline_pattern}, argument.text, argument.value};
    return add_pattern(argument) && add_pattern(out_of_line);
}

static bool append_boot_class_path(Argument argument)
{
    const char *earlier = options.boot_class_path;
    options.boot_class_path = earlier ? must_format("%s:%s", earlier, argument.value) : argument.value;
    return true;
}

// The value is empty, or a colon and a class, or a colon and a package followed by three dots.
static bool set_assertions(Argument argument)
{
    bool enabled = argument.option->number;
    if (!*argument.value) {
        options.user_assertions = enabled;
        return true;
    }
    if (*argument.value != ':')
        return option_reject(stderr, "Unrecognized option: %s", argument.text);

    const char *name = argument.value + 1;
    size_t length = strlen(name);
    bool is_package = length >= 3 && strcmp(name + length - 3, "...") == 0;
    name = must_format("%.*s", (int)(is_package ? length - 3 : length), name);
    VECTOR_PUSH(NULL, options.assertion_rules, (AssertionRule){name, is_package, enabled});
    return true;
}

// ---- Agents ----

bool agent_is_debugger(AgentOption agent)
{
    return agent.is_path ? strcmp(basename(agent.library), "libjdwp.so") == 0
                         : strcmp(agent.library, "jdwp") == 0;
}

static bool add_agent(Argument argument, AgentOption agent)
{
    if (agent_is_debugger(agent))
        return reject_unsupported((Argument){&(Option){.target = "debuggers"}, argument.text, NULL});
    VECTOR_PUSH(NULL, options.agents, agent);
    if (strcmp(agent.library, "instrument") == 0)
        option_add_module("java.instrument");
    return true;
}

static bool add_java_agent(Argument argument)
{
    return add_agent(argument, (AgentOption){"instrument", argument.value, false});
}

static bool add_native_agent(Argument argument)
{
    const char *end = strchrnul(argument.value, '=');
    return add_agent(argument, (AgentOption){must_format("%.*s", (int)(end - argument.value), argument.value),
                                             *end ? end + 1 : NULL, argument.option->number});
}

static bool set_dynamic_agents(Argument argument)
{
    options.dynamic_agents = (DynamicAgents)argument.option->number;
    return true;
}

// ---- HotSpot's other flags ----

static bool is_hotspot_flag(const char *name)
{
    static const char *const families[] = {HOTSPOT_FLAG_FAMILIES};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (text_after(name, families[i]))
            return true;
    AUTO_FREE char *word = must_format(" %.*s ", (int)strcspn(name, "="), name);
    return strstr(HOTSPOT_FLAG_NAMES, word);
}

static bool check_hotspot_flag(const char *flag)
{
    const char *name = flag + (*flag == '+' || *flag == '-');
    return is_hotspot_flag(name) || ignore_unknown_options || ignore_unknown_flags ||
           option_reject(stderr, "Unrecognized VM option '%s'", name);
}

// ---- The table ----

// clang-format off
#define SWITCH(name, field, on_plus) \
    {"-XX:+" name, set_flag, &options.field, on_plus}, {"-XX:-" name, set_flag, &options.field, !(on_plus)}

static const Option other_options[] = {
    {"-Xint",                       set_mode,               NULL, MODE_INTERPRET},
    {"-Xcomp",                      set_mode,               NULL, MODE_COMPILE},
    {"-Xmixed",                     set_mode,               NULL, MODE_MIXED},
    {"-Xbatch",                     set_flag,               &options.batch, true},
    {"--stats",                     set_flag,               &options.stats, true},
    {"--effort=quick",              set_flag,               &options.only_quick, true},
    {"--effort=full",               set_flag,               &options.only_full, true},
    {"--perf-map",                  set_flag,               &options.perf_map, true},
    {"--cache-info",                set_flag,               &options.cache_info, true},
    {"--cache-clear",               set_flag,               &options.cache_clear, true},
    {"--aot*",                      reject_packaging,       NULL, 0},
    {"--package-read=*",            set_text,               &options.package_to_read, 0},
    {"--package-write=*",           set_text,               &options.package_to_write, 0},
    {"--ir=*",                      add_pattern,            &options.ir_pattern, 0},
    {"--no-inline=*",               add_pattern,            &options.no_inline_pattern, 0},
    {"--cpu=*",                     set_cpu_level,          NULL, 0},
    {"--disable=*",                 disable_passes,         NULL, 0},
    {"--explain",                   set_flag,               &options.explains, true},
    {"--explain=*",                 add_pattern,            &options.explain_pattern, 0},
    {"--explain-to=*",              set_text,               &options.explain_file, 0},
    {"--source-path=*",             set_text,               &options.source_path, 0},
    {"--asm=*",                     add_pattern,            &options.asm_pattern, 0},
    {"--bytecode=*",                add_pattern,            &options.bytecode_pattern, 0},
    {"--trace=*",                   add_traced,             &options.trace_pattern, 0},
    {"--stress=*",                  set_stress,             NULL, 0},

    {"-XX:HeapDumpPath=*",          set_text_or_nothing,    &options.heap_dump_path, 0},
    {"-XX:OnOutOfMemoryError=*",    set_text_or_nothing,    &options.on_out_of_memory, 0},
    {"-XX:-BytecodeVerificationRemote", set_verify,         NULL, VERIFY_NONE},
    SWITCH("AllowRedefinitionToAddDeleteMethods", may_add_and_delete_methods, true),
    SWITCH("CrashOnOutOfMemoryError",    crashes_when_out_of_memory, true),
    SWITCH("DisableAttachMechanism",     refuses_attach,             true),
    SWITCH("DisableExplicitGC",          ignores_explicit_gc,        true),
    SWITCH("ExitOnOutOfMemoryError",     exits_when_out_of_memory,   true),
    SWITCH("HeapDumpOnOutOfMemoryError", dumps_when_out_of_memory,   true),
    SWITCH("PrintFlagsFinal",            prints_flags,               true),
    SWITCH("PrintGC",                    verbose_gc,                 true),
    SWITCH("RestrictContended",          pads_any_class,             false),
    SWITCH("ShowHiddenFrames",           shows_hidden_frames,        true),
    SWITCH("StartAttachListener",        starts_attach_listener,     true),
    SWITCH("UseContainerSupport",        ignores_containers,         false),
    {"-XX:+EnableDynamicAgentLoading", set_dynamic_agents,  NULL, DYNAMIC_AGENTS_ON},
    {"-XX:-EnableDynamicAgentLoading", set_dynamic_agents,  NULL, DYNAMIC_AGENTS_OFF},
    {"-XX:StartFlightRecording*",   reject_unsupported,     "Flight Recorder", 0},

    {"-ea*",                        set_assertions,         NULL, true},
    {"-enableassertions*",          set_assertions,         NULL, true},
    {"-da*",                        set_assertions,         NULL, false},
    {"-disableassertions*",         set_assertions,         NULL, false},
    {"-esa",                        set_flag,               &options.system_assertions, true},
    {"-enablesystemassertions",     set_flag,               &options.system_assertions, true},
    {"-dsa",                        set_flag,               &options.system_assertions, false},
    {"-disablesystemassertions",    set_flag,               &options.system_assertions, false},

    {"-Xverify",                    set_verify,             NULL, VERIFY_ALL},
    {"-Xverify:all",                set_verify,             NULL, VERIFY_ALL},
    {"-Xverify:remote",             set_verify,             NULL, VERIFY_REMOTE},
    {"-Xverify:none",               set_verify,             NULL, VERIFY_NONE},
    {"-Xverify*",                   reject_verify,          NULL, 0},
    {"-Xfuture",                    set_verify,             NULL, VERIFY_ALL},
    {"--enable-preview",            set_flag,               &options.enable_preview, true},
    {"--finalization=enabled",      set_flag,               &options.ignores_finalizers, false},
    {"--finalization=disabled",     set_flag,               &options.ignores_finalizers, true},
    {"-Xrs",                        set_flag,               &options.reduce_signals, true},
    {"-Xbootclasspath/a:*",         append_boot_class_path, NULL, 0},
    {"-Xbootclasspath/p:*",         reject_removed,         NULL, 0},
    {"-Xbootclasspath:*",           reject_removed,         NULL, 0},

    {"-verbose",                    set_flag,               &options.verbose_class, true},
    {"-verbose:class",              set_flag,               &options.verbose_class, true},
    {"-verbose:cache",              set_flag,               &options.verbose_cache, true},
    {"-verbose:gc",                 set_flag,               &options.verbose_gc, true},
    {"-Xlog:gc",                    set_flag,               &options.verbose_gc, true},
    {"-Xlog:class+load",            set_flag,               &options.verbose_class, true},
    {"-verbose:*",                  ignore,                 NULL, 0},

    {"-agentlib:jdwp=*",            set_text,               &options.debugger, 0},
    {"-Xrunjdwp:*",                 set_text,               &options.debugger, 0},
    {"-javaagent:*",                add_java_agent,         NULL, 0},
    {"-agentlib:*",                 add_native_agent,       NULL, false},
    {"-agentpath:*",                add_native_agent,       NULL, true},
    {"-Xrun*",                      reject_unsupported,     "libraries for -Xrun", 0},
    {"-Xshare:dump",                reject_unsupported,     "class data archives", 0},

    {"--illegal-access=*",          ignore,                 NULL, 0},
    {"-Xcheck:jni",                 ignore,                 NULL, 0},
    {"-Xdebug",                     ignore,                 NULL, 0},
    {"-Xlog*",                      ignore,                 NULL, 0},
    {"-Xmaxf*",                     ignore,                 NULL, 0},
    {"-Xminf*",                     ignore,                 NULL, 0},
    {"-Xnoagent",                   ignore,                 NULL, 0},
    {"-Xnoclassgc",                 ignore,                 NULL, 0},
    {"-Xprof",                      ignore,                 NULL, 0},
    {"-Xshare:auto",                ignore,                 NULL, 0},
    {"-Xshare:off",                 ignore,                 NULL, 0},
    {"-Xshare:on",                  ignore,                 NULL, 0},

    // The hooks that a program may pass to JNI_CreateJavaVM.
    {"abort",                       ignore,                 NULL, 0},
    {"exit",                        ignore,                 NULL, 0},
    {"vfprintf",                    ignore,                 NULL, 0},
    {0},
};
// clang-format on

static const Option *const tables[] = {property_options, size_options, other_options};

#define EACH_OPTION(option)                                  \
    for (size_t table = 0; table < COUNT_OF(tables); table++) \
        for (const Option *option = tables[table]; (option)->spelling; (option)++)

static const Option *find_option(const char *text)
{
    EACH_OPTION (option) {
        size_t length = strcspn(option->spelling, "*");
        if (strncmp(text, option->spelling, length) == 0 && (option->spelling[length] || !text[length]))
            return option;
    }
    return NULL;
}

// Compares the names of options, without their values unless the table spells those out.
static bool reject_unknown(const char *text)
{
    size_t name_length = strcspn(text, "=");
    Suggestion by_name = {.typed = {(const uint8_t *)text, (uint32_t)name_length}},
               whole = {.typed = text_bytes(text)};
    EACH_OPTION (option) {
        const char *equals = strchr(option->spelling, '=');
        if (!text_after(option->spelling, "--") && option->apply != set_mode && option->apply != set_flag)
            continue;
        if (equals && equals[1] != '*')
            suggestion_offer(&whole, option->spelling, strlen(option->spelling));
        if (!by_name.best || by_name.distance > 0)
            suggestion_offer(&by_name, option->spelling, strcspn(option->spelling, "="));
    }
    fprintf(stderr, "Unrecognized option: %s\n", text);
    const char *meant = whole.best ? whole.best : by_name.best;
    if (!meant)
        return false;
    const char *value = !strchr(meant, '*') && strchr(meant, '=') ? ""
                        : text[name_length]                       ? text + name_length
                        : strchr(meant, '*')                      ? "=..."
                                                                  : "";
    size_t length = strchr(meant, '*') ? strcspn(meant, "=") : strlen(meant);
    return option_reject(stderr, "Did you mean %.*s%s?", (int)length, meant, value);
}

static bool apply_argument(const char *text)
{
    if (!text_after(text, "-Djava.class.path=") && !text_after(text, "-Dsun.java.") &&
        !text_after(text, "--package-"))
        VECTOR_PUSH(NULL, options.arguments, text);

    const Option *option = find_option(text);
    if (option)
        return option->apply((Argument){option, text, text + strcspn(option->spelling, "*")});
    if (text_after(text, "-XX:"))
        return check_hotspot_flag(text_after(text, "-XX:"));
    bool is_nonstandard = text_after(text, "-X") || text[0] == '_';
    return ignore_unknown_flags || (ignore_unknown_options && is_nonstandard) || reject_unknown(text);
}

bool options_parse(const char *const *arguments, size_t count, bool ignore_unknown)
{
    OptionWords words = {0};
    bool valid = option_words_gather(arguments, count, &words);
    ignore_unknown_options = ignore_unknown;
    VECTOR_EACH (word, words)
        ignore_unknown_flags |= strcmp(*word, "-XX:+IgnoreUnrecognizedVMOptions") == 0;
    VECTOR_EACH (word, words)
        valid = valid && apply_argument(*word);
    free(words.items);

    if (valid)
        option_check_heap_sizes();
    if (options.starts_management)
        option_add_module("jdk.management.agent");
    if (!options.ignores_containers)
        os_respect_cgroups();
    return valid;
}
