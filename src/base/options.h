// The settings that the command line chose. They are fixed before the VM starts.
#pragma once

#include "base/optimization.h"
#include "base/pattern.h"
#include "base/vector.h"

typedef enum { MODE_MIXED, MODE_INTERPRET, MODE_COMPILE } ExecutionMode;
typedef enum { VERIFY_NONE, VERIFY_REMOTE, VERIFY_ALL } VerifyMode;

// What --stress=NAME,... turns on, to test the VM itself.
typedef enum {
    STRESS_COLLECT = 1 << 0, // gc: collect very often.
    STRESS_HEAP = 1 << 1,    // heap: check the heap around each collection.
    STRESS_DEOPT = 1 << 2,   // deopt: leave compiled code at every chance.
    STRESS_IR = 1 << 3,      // ir: check the IR after each pass.
    STRESS_COMPILE = 1 << 4, // compile: at exit, compile every loaded method.
} Stress;

typedef struct Property {
    const char *name;
    const char *value;
} Property;

// What one -ea:NAME or -da:NAME says. The unnamed package has an empty name.
typedef struct AssertionRule {
    const char *name; // With dots.
    bool is_package;
    bool enabled;
} AssertionRule;

// An agent's library, from the command line or from a tool that attaches.
typedef struct AgentOption {
    const char *library;
    const char *options; // Or NULL.
    bool is_path;        // Otherwise it is a name, without "lib" and ".so".
} AgentOption;

bool agent_is_debugger(AgentOption agent);

typedef enum { DYNAMIC_AGENTS_WARN, DYNAMIC_AGENTS_ON, DYNAMIC_AGENTS_OFF } DynamicAgents;

// The newest instructions that compiled code may use.
#if defined(__aarch64__)
typedef enum { CPU_LEVEL_NATIVE, CPU_LEVEL_ARMV8 } CpuLevel;
#define CPU_LEVEL_NAMES {"native", "armv8"}
#define CPU_LEVEL_ADVICE "native or armv8"
#else
typedef enum { CPU_LEVEL_NATIVE, CPU_LEVEL_SSE2, CPU_LEVEL_SSE4, CPU_LEVEL_AVX2 } CpuLevel;
#define CPU_LEVEL_NAMES {"native", "sse2", "sse4", "avx2"}
#define CPU_LEVEL_ADVICE "native, avx2, sse4 or sse2"
#endif

typedef struct Options {
    const char *java_home;
    const char *boot_class_path; // -Xbootclasspath/a, or NULL.
    size_t max_heap;             // Bytes; 0 for the default, as for the next two.
    size_t initial_heap;
    size_t stack_size;
    size_t max_direct_memory;
    size_t max_code;           // Bytes, or 0.
    size_t soft_millis_per_mb; // How long an unused soft reference lasts, for each free megabyte of the heap.
    int processor_count;
    ExecutionMode mode;
    VerifyMode verify;
    unsigned stress;
    bool batch;
    bool enable_preview;
    bool reduce_signals; // -Xrs
    bool ignores_explicit_gc;
    bool exits_when_out_of_memory;
    bool crashes_when_out_of_memory;
    bool dumps_when_out_of_memory;
    bool pads_any_class;     // -XX:-RestrictContended
    bool ignores_containers; // -XX:-UseContainerSupport
    bool ignores_finalizers; // --finalization=disabled
    bool shows_hidden_frames;
    bool prints_flags;            // -XX:+PrintFlagsFinal
    bool starts_management;       // Some -Dcom.sun.management property is set.
    const char *heap_dump_path;   // Or NULL, as for the next two.
    const char *debugger;         // What follows -agentlib:jdwp=.
    const char *on_out_of_memory; // Shell commands.
    bool verbose_class;
    bool verbose_cache;
    bool verbose_gc;
    bool stats;
    bool perf_map;
    bool cache_info;
    bool cache_clear;
    const char *package_to_read, *package_to_write; // From the launcher: the folder of its code, or NULL.
    bool explains;
    const char *explain_pattern; // Or NULL, as for the other patterns and paths.
    const char *asm_pattern;
    const char *bytecode_pattern;
    const char *trace_pattern;
    const char *source_path;
    const char *ir_pattern;
    const char *no_inline_pattern;
    const char *explain_file;
    unsigned disabled; // A bit for each Optimization.
    uint8_t cpu_level; // A CpuLevel.
    bool only_quick;   // --effort=quick
    bool only_full;    // --effort=full

    VECTOR(AgentOption) agents;
    DynamicAgents dynamic_agents;
    bool may_add_and_delete_methods;
    bool refuses_attach;
    bool starts_attach_listener;

    bool user_assertions;
    bool system_assertions;
    VECTOR(AssertionRule) assertion_rules; // In these, a later entry overrides an earlier one.
    VECTOR(Property) properties;
    VECTOR(const char *) arguments; // As they were given, without the launcher's own.
} Options;

extern Options options;

// Applies JAVA_TOOL_OPTIONS, the arguments, then _JAVA_OPTIONS. If one is bad, says why as `java`
// does and returns false. `ignore_unknown` skips those that start with -X or _ and mean nothing.
bool options_parse(const char *const *arguments, size_t count, bool ignore_unknown);

// The largest heap where no option gives its size, by HotSpot's rule.
size_t options_default_heap(void);

// Reports, as `java` does, that the options do not allow the VM to start, and exits with status 1.
_Noreturn void options_refuse(const char *format, ...) PRINTF_LIKE(1);

// The last value that a -D option gave it, or "".
const char *options_property(const char *name);
