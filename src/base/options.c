// The VM's options: one table of what each spelling does.
//
// libjli has already taken the launcher's options, and has joined those that take a separate
// value into one word, such as --add-opens=VALUE. Messages go to the stream that HotSpot uses.

#include "base/options.h"

#include "base/hotspot_flags.h"
#include "base/map.h"
#include "base/option_words.h"
#include "base/os.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define SMALLEST_HEAP (2 * MB)
#define SMALLEST_INITIAL_HEAP (1 * MB)
#define SMALLEST_STACK (136 * KB)
#define SMALL_MACHINE_HEAP (125 * MB) // A machine is small if its share comes to less.
#define LARGEST_STACK (1 * GB)

Options options = {.verify = VERIFY_REMOTE, .soft_millis_per_mb = 1000};

// The largest heap, as a part of the machine's memory, and of that of a small machine.
static double heap_percent = 25, small_heap_percent = 50;
static size_t machine_memory; // -XX:MaxRAM, or 0.
static bool ignore_unknown_options;
static bool ignore_unknown_flags;

typedef struct Option Option;

// One word of the command line, and the row that it matched.
typedef struct Argument {
    const Option *option;
    const char *text;
    const char *value; // What the row's star stood for.
} Argument;

struct Option {
    const char *spelling; // A final star stands for any text.
    bool (*apply)(Argument argument);
    void *target;
    int number;
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

PRINTF_LIKE(2) static bool reject(FILE *stream, const char *format, ...)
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
    return reject(stderr, "Unrecognized verification option: %s", argument.text);
}

static bool reject_removed(Argument argument)
{
    return reject(stdout, "%.*s is no longer a supported option.", (int)strcspn(argument.text, ":"),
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
    return reject(stderr, "Misplaced option %s: use `hearth --aot=DIR` on the command line", argument.text);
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
            return reject(stderr, "Unrecognized stress mode '%s': use gc, heap, deopt, ir or compile", name);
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
    return reject(stderr, "Unrecognized processor level in %s: use " CPU_LEVEL_ADVICE, argument.text);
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
    return reject(stderr, "The passes are:" OPTIMIZATIONS(X));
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
    return *argument.value || reject(stderr, "%s needs a value", argument.text);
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
        return reject(stderr, "Unrecognized option: %s", argument.text);

    const char *name = argument.value + 1;
    size_t length = strlen(name);
    bool is_package = length >= 3 && strcmp(name + length - 3, "...") == 0;
    name = must_format("%.*s", (int)(is_package ? length - 3 : length), name);
    VECTOR_PUSH(NULL, options.assertion_rules, (AssertionRule){name, is_package, enabled});
    return true;
}

// ---- Properties ----

static void add_property(const char *name, const char *value)
{
    VECTOR_PUSH(NULL, options.properties, (Property){name, value});
}

static bool set_property(Argument argument)
{
    add_property(argument.option->target, argument.value);
    return true;
}

// The JDK reads the values of a repeated option from NAME.0, NAME.1 and so on.
static bool add_numbered_property(Argument argument)
{
    static Map counts;
    uintptr_t number = (uintptr_t)map_get(&counts, (uintptr_t)argument.option);
    map_put(&counts, (uintptr_t)argument.option, (void *)(number + 1));
    add_property(must_format("%s.%zu", (const char *)argument.option->target, (size_t)number),
                 argument.value);
    return true;
}

static bool set_access_policy(Argument argument)
{
    return IS_ONE_OF(argument.value, "allow", "warn", "debug", "deny")
               ? set_property(argument)
               : reject(stderr, "Value specified to %.*s not recognized: '%s'",
                        (int)strcspn(argument.text, "="), argument.text, argument.value);
}

static bool is_reserved_property(const char *name);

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
    options.starts_management |= starts_with(name, "com.sun.management");
    if (is_reserved_property(name))
        fprintf(stderr, "Hearth warning: Ignoring %s: the name is reserved for a module option\n",
                argument.text);
    else if (!is_fixed_property(name))
        add_property(name, argument.value + length + (argument.value[length] == '='));
    return true;
}

// ---- Agents ----

static const Option *find_option(const char *text);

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
    return strcmp(agent.library, "instrument") != 0 ||
           add_numbered_property((Argument){find_option("--add-modules="), argument.text, "java.instrument"});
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

// A program that counts on these folders would fail later, and less clearly. The row's target replaces them.
static bool reject_folders(Argument argument)
{
    if (!IS_ONE_OF(argument.value, "", "\"\""))
        return reject(stdout, "%s is not supported.  Use %s instead.", argument.text,
                      (const char *)argument.option->target);
    argument.value = argument.text + strlen("-D");
    return define_property(argument);
}

// ---- Numbers ----

// Decimal or hexadecimal, with an optional k, m, g or t.
static bool parse_size(const char *text, size_t *size)
{
    if (!isdigit((unsigned char)*text))
        return false;
    char *end;
    errno = 0;
    size_t number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    static const char units[] = "kmgt";
    const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
    size_t scale = unit ? KB << 10 * (unit - units) : 1;
    return errno == 0 && !end[unit != NULL] && !__builtin_mul_overflow(number, scale, size);
}

static bool reject_flag_value(Argument argument)
{
    return reject(stderr, "Improperly specified VM option '%s'", argument.text + strlen("-XX:"));
}

static bool set_max_heap(Argument argument)
{
    return (parse_size(argument.value, &options.max_heap) && options.max_heap) ||
           reject(stderr, "Invalid maximum heap size: %s", argument.text);
}

static bool set_initial_heap(Argument argument)
{
    return parse_size(argument.value, &options.initial_heap) ||
           reject(stderr, "Invalid initial heap size: %s", argument.text);
}

// The collector sizes its generations itself.
static bool check_young_size(Argument argument)
{
    size_t size;
    return parse_size(argument.value, &size) ||
           reject(stderr, "Invalid initial young generation size: %s", argument.text);
}

// The row's number is the unit.
static bool set_stack_size(Argument argument)
{
    size_t size, unit = (size_t)argument.option->number;
    if (!parse_size(argument.value, &size))
        return reject(stderr, "Invalid thread stack size: %s", argument.text);
    if (size > LARGEST_STACK / unit)
        return reject(
            stderr,
            "Invalid thread stack size: %s\nThe specified size exceeds the maximum representable size.",
            argument.text);
    if (size && size * unit < SMALLEST_STACK)
        return reject(stdout, "\nThe Java thread stack size specified is too small. Specify at least %zuk",
                      SMALLEST_STACK / KB);
    options.stack_size = size * unit;
    return true;
}

static bool set_size(Argument argument)
{
    return parse_size(argument.value, argument.option->target) || reject_flag_value(argument);
}

static bool set_direct_memory(Argument argument)
{
    size_t size;
    if (!parse_size(argument.value, &size) || size > INT64_MAX)
        return reject_flag_value(argument);
    options.max_direct_memory = size;
    add_property("sun.nio.MaxDirectMemorySize", must_format("%zu", size));
    return true;
}

static bool set_processor_count(Argument argument)
{
    char *end;
    long count = strtol(argument.value, &end, 10);
    if (end == argument.value || *end || count > INT32_MAX)
        return reject_flag_value(argument);
    options.processor_count = (int)MAX(count, 0);
    return true;
}

static bool set_percent(Argument argument)
{
    char *end;
    double percent = *(double *)argument.option->target = strtod(argument.value, &end);
    return (end != argument.value && !*end && percent >= 0 && percent <= 100) || reject_flag_value(argument);
}

static bool set_heap_fraction(Argument argument)
{
    size_t divisor;
    if (!parse_size(argument.value, &divisor) || !divisor)
        return reject_flag_value(argument);
    heap_percent = 100.0 / (double)divisor;
    return true;
}

// ---- HotSpot's other flags ----

static bool is_hotspot_flag(const char *name)
{
    static const char *const families[] = {HOTSPOT_FLAG_FAMILIES};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (starts_with(name, families[i]))
            return true;
    AUTO_FREE char *word = must_format(" %.*s ", (int)strcspn(name, "="), name);
    return strstr(HOTSPOT_FLAG_NAMES, word);
}

static bool check_hotspot_flag(Argument argument)
{
    const char *name = argument.value + (*argument.value == '+' || *argument.value == '-');
    return is_hotspot_flag(name) || ignore_unknown_options || ignore_unknown_flags ||
           reject(stderr, "Unrecognized VM option '%s'", name);
}

// ---- The table. The first row that matches applies. ----

// clang-format off
#define SWITCH(name, field, on_plus) \
    {"-XX:+" name, set_flag, &options.field, on_plus}, {"-XX:-" name, set_flag, &options.field, !(on_plus)}

static const Option table[] = {
    {"-Djava.endorsed.dirs=*",      reject_folders,         "--upgrade-module-path", 0},
    {"-Djava.ext.dirs=*",           reject_folders,         "-classpath", 0},
    {"-D*",                         define_property,        NULL, 0},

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

    {"-Xmx*",                       set_max_heap,           NULL, 0},
    {"-Xms*",                       set_initial_heap,       NULL, 0},
    {"-Xmn*",                       check_young_size,       NULL, 0},
    {"-Xss*",                       set_stack_size,         NULL, 1},
    {"-XX:MaxHeapSize=*",           set_max_heap,           NULL, 0},
    {"-XX:InitialHeapSize=*",       set_initial_heap,       NULL, 0},
    {"-XX:MaxRAMPercentage=*",      set_percent,            &heap_percent, 0},
    {"-XX:MinRAMPercentage=*",      set_percent,            &small_heap_percent, 0},
    {"-XX:MaxRAMFraction=*",        set_heap_fraction,      NULL, 0},
    {"-XX:ThreadStackSize=*",       set_stack_size,         NULL, KB},
    {"-XX:MaxDirectMemorySize=*",   set_direct_memory,      NULL, 0},
    {"-XX:ActiveProcessorCount=*",  set_processor_count,    NULL, 0},
    {"-XX:HeapDumpPath=*",          set_text_or_nothing,    &options.heap_dump_path, 0},
    {"-XX:OnOutOfMemoryError=*",    set_text_or_nothing,    &options.on_out_of_memory, 0},
    {"-XX:AutoBoxCacheMax=*",       set_property,           "java.lang.Integer.IntegerCache.high", 0},
    {"-XX:-BytecodeVerificationRemote", set_verify,         NULL, VERIFY_NONE},
    SWITCH("CrashOnOutOfMemoryError",    crashes_when_out_of_memory, true),
    SWITCH("DisableExplicitGC",          ignores_explicit_gc,        true),
    SWITCH("ExitOnOutOfMemoryError",     exits_when_out_of_memory,   true),
    SWITCH("HeapDumpOnOutOfMemoryError", dumps_when_out_of_memory,   true),
    SWITCH("PrintFlagsFinal",            prints_flags,               true),
    SWITCH("PrintGC",                    verbose_gc,                 true),
    SWITCH("RestrictContended",          pads_any_class,             false),
    SWITCH("ShowHiddenFrames",           shows_hidden_frames,        true),
    SWITCH("UseContainerSupport",        ignores_containers,         false),
    {"-XX:MaxRAM=*",                set_size,               &machine_memory, 0},
    {"-XX:ReservedCodeCacheSize=*", set_size,               &options.max_code, 0},
    {"-XX:SoftRefLRUPolicyMSPerMB=*", set_size,             &options.soft_millis_per_mb, 0},
    {"-XX:+AllowRedefinitionToAddDeleteMethods", set_flag,  &options.may_add_and_delete_methods, true},
    {"-XX:-AllowRedefinitionToAddDeleteMethods", set_flag,  &options.may_add_and_delete_methods, false},
    {"-XX:+DisableAttachMechanism", set_flag,               &options.refuses_attach, true},
    {"-XX:-DisableAttachMechanism", set_flag,               &options.refuses_attach, false},
    {"-XX:+StartAttachListener",    set_flag,               &options.starts_attach_listener, true},
    {"-XX:-StartAttachListener",    set_flag,               &options.starts_attach_listener, false},
    {"-XX:+EnableDynamicAgentLoading", set_dynamic_agents,  NULL, DYNAMIC_AGENTS_ON},
    {"-XX:-EnableDynamicAgentLoading", set_dynamic_agents,  NULL, DYNAMIC_AGENTS_OFF},
    {"-XX:StartFlightRecording*",   reject_unsupported,     "Flight Recorder", 0},
    {"-XX:*",                       check_hotspot_flag,     NULL, 0},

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
    {"--illegal-native-access=*",   set_property,           "jdk.module.illegal.native.access", 0},
    {"--sun-misc-unsafe-memory-access=*", set_access_policy, "sun.misc.unsafe.memory.access", 0},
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

    {"--module-path=*",             set_property,           "jdk.module.path", 0},
    {"--upgrade-module-path=*",     set_property,           "jdk.module.upgrade.path", 0},
    {"--limit-modules=*",           set_property,           "jdk.module.limitmods", 0},
    {"--add-modules=*",             add_numbered_property,  "jdk.module.addmods", 0},
    {"--add-reads=*",               add_numbered_property,  "jdk.module.addreads", 0},
    {"--add-exports=*",             add_numbered_property,  "jdk.module.addexports", 0},
    {"--add-opens=*",               add_numbered_property,  "jdk.module.addopens", 0},
    {"--patch-module=*",            add_numbered_property,  "jdk.module.patch", 0},
    {"--enable-native-access=*",    add_numbered_property,  "jdk.module.enable.native.access", 0},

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
};
// clang-format on

static const Option *find_option(const char *text)
{
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        size_t length = strcspn(option->spelling, "*");
        if (strncmp(text, option->spelling, length) == 0 && (option->spelling[length] || !text[length]))
            return option;
    }
    return NULL;
}

static bool is_reserved_property(const char *name)
{
    for (const Option *option = table; option < table + COUNT_OF(table); option++)
        if ((option->apply == set_property || option->apply == add_numbered_property) &&
            starts_with(option->target, "jdk.module.") && starts_with(name, option->target))
            return true;
    return false;
}

// Compares the names of options, without their values unless the table spells those out.
static bool reject_unknown(const char *text)
{
    size_t name_length = strcspn(text, "=");
    Suggestion by_name = {.typed = {(const uint8_t *)text, (uint32_t)name_length}},
               whole = {.typed = text_bytes(text)};
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        const char *equals = strchr(option->spelling, '=');
        if (!starts_with(option->spelling, "--") && option->apply != set_mode && option->apply != set_flag)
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
    return reject(stderr, "Did you mean %.*s%s?", (int)length, meant, value);
}

static bool apply_argument(const char *text)
{
    if (!starts_with(text, "-Djava.class.path=") && !starts_with(text, "-Dsun.java.") &&
        !starts_with(text, "--package-"))
        VECTOR_PUSH(NULL, options.arguments, text);

    const Option *option = find_option(text);
    if (option)
        return option->apply((Argument){option, text, text + strcspn(option->spelling, "*")});
    bool is_nonstandard = starts_with(text, "-X") || text[0] == '_';
    return ignore_unknown_flags || (ignore_unknown_options && is_nonstandard) || reject_unknown(text);
}

// As --add-modules does, but unseen among the arguments.
static void add_module(const char *name)
{
    apply_argument(must_format("--add-modules=%s", name));
    options.arguments.count--;
}

size_t options_default_heap(void)
{
    double hundredth = (double)(machine_memory ? machine_memory : os_physical_memory()) / 100;
    size_t size = (size_t)(hundredth * small_heap_percent);
    if (size >= SMALL_MACHINE_HEAP)
        size = MAX((size_t)(hundredth * heap_percent), SMALL_MACHINE_HEAP);
    return MAX(size, MAX(options.initial_heap, SMALLEST_HEAP));
}

static void check_heap_size(void)
{
    if (options.max_heap && options.initial_heap > options.max_heap)
        options_refuse("Initial heap size set to a larger value than the maximum heap size");
    if (options.max_heap && options.max_heap < SMALLEST_HEAP)
        options_refuse("Too small maximum heap");
    if (options.initial_heap && options.initial_heap < SMALLEST_INITIAL_HEAP)
        options_refuse("Too small initial heap");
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
        check_heap_size();
    if (options.starts_management)
        add_module("jdk.management.agent");
    if (!options.ignores_containers)
        os_respect_cgroups();
    return valid;
}

const char *options_property(const char *name)
{
    const char *value = "";
    VECTOR_EACH (property, options.properties)
        if (strcmp(property->name, name) == 0)
            value = property->value;
    return value;
}
