// The options that take a number, and the size of the heap that follows from them.

#include "base/option_table.h"
#include "base/os.h"

#include <ctype.h>
#include <errno.h>

#define SMALLEST_HEAP (2 * MB)
#define SMALLEST_INITIAL_HEAP (1 * MB)
#define SMALLEST_STACK (136 * KB)
#define SMALL_MACHINE_HEAP (125 * MB) // A machine is small if its share comes to less.
#define LARGEST_STACK (1 * GB)

// The largest heap, as a part of the machine's memory, and of that of a small machine.
static double heap_percent = 25, small_heap_percent = 50;
static size_t machine_memory; // -XX:MaxRAM, or 0.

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
    return option_reject(stderr, "Improperly specified VM option '%s'", argument.text + strlen("-XX:"));
}

static bool set_max_heap(Argument argument)
{
    return (parse_size(argument.value, &options.max_heap) && options.max_heap) ||
           option_reject(stderr, "Invalid maximum heap size: %s", argument.text);
}

static bool set_initial_heap(Argument argument)
{
    return parse_size(argument.value, &options.initial_heap) ||
           option_reject(stderr, "Invalid initial heap size: %s", argument.text);
}

// The collector sizes its generations itself.
static bool check_young_size(Argument argument)
{
    size_t size;
    return parse_size(argument.value, &size) ||
           option_reject(stderr, "Invalid initial young generation size: %s", argument.text);
}

// The row's number is the unit.
static bool set_stack_size(Argument argument)
{
    size_t size, unit = (size_t)argument.option->number;
    if (!parse_size(argument.value, &size))
        return option_reject(stderr, "Invalid thread stack size: %s", argument.text);
    if (size > LARGEST_STACK / unit)
        return option_reject(
            stderr,
            "Invalid thread stack size: %s\nThe specified size exceeds the maximum representable size.",
            argument.text);
    if (size && size * unit < SMALLEST_STACK)
        return option_reject(stdout,
                             "\nThe Java thread stack size specified is too small. Specify at least %zuk",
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
    option_add_property("sun.nio.MaxDirectMemorySize", must_format("%zu", size));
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

// clang-format off
const Option size_options[] = {
    {"-Xmx*",                       set_max_heap,           NULL, 0},
    {"-Xms*",                       set_initial_heap,       NULL, 0},
    {"-Xmn*",                       check_young_size,       NULL, 0},
    {"-Xss*",                       set_stack_size,         NULL, 1},
    {"-XX:MaxHeapSize=*",           set_max_heap,           NULL, 0},
    {"-XX:InitialHeapSize=*",       set_initial_heap,       NULL, 0},
    {"-XX:MaxRAM=*",                set_size,               &machine_memory, 0},
    {"-XX:MaxRAMPercentage=*",      set_percent,            &heap_percent, 0},
    {"-XX:MinRAMPercentage=*",      set_percent,            &small_heap_percent, 0},
    {"-XX:MaxRAMFraction=*",        set_heap_fraction,      NULL, 0},
    {"-XX:ThreadStackSize=*",       set_stack_size,         NULL, KB},
    {"-XX:MaxDirectMemorySize=*",   set_direct_memory,      NULL, 0},
    {"-XX:ReservedCodeCacheSize=*", set_size,               &options.max_code, 0},
    {"-XX:SoftRefLRUPolicyMSPerMB=*", set_size,             &options.soft_millis_per_mb, 0},
    {"-XX:ActiveProcessorCount=*",  set_processor_count,    NULL, 0},
    {0},
};
// clang-format on

size_t options_default_heap(void)
{
    double hundredth = (double)(machine_memory ? machine_memory : os_physical_memory()) / 100;
    size_t size = (size_t)(hundredth * small_heap_percent);
    if (size >= SMALL_MACHINE_HEAP)
        size = MAX((size_t)(hundredth * heap_percent), SMALL_MACHINE_HEAP);
    return MAX(size, MAX(options.initial_heap, SMALLEST_HEAP));
}

void option_check_heap_sizes(void)
{
    if (options.max_heap && options.initial_heap > options.max_heap)
        options_refuse("Initial heap size set to a larger value than the maximum heap size");
    if (options.max_heap && options.max_heap < SMALLEST_HEAP)
        options_refuse("Too small maximum heap");
    if (options.initial_heap && options.initial_heap < SMALLEST_INITIAL_HEAP)
        options_refuse("Too small initial heap");
}
