// Booting the class library.
//
// The JDK expects a few classes to be initialized in a certain order, because their initializers
// hand each other secrets, and then System.initPhase1 to 3: properties and standard streams, the
// module graph, the system class loader. Everything else is initialized when it is first used.

#include "jdk/boot.h"

#include "base/java_home.h"
#include "base/options.h"
#include "base/os.h"
#include "cache/cache.h"
#include "explain/explain.h"
#include "jdk/attach.h"
#include "jdk/entry.h"
#include "jdk/java_thread.h"
#include "jdk/jshell_link.h"
#include "jdk/jvm_verify.h"
#include "jdk/jvmti/agents.h"
#include "jdk/management.h"
#include "jdk/math_builtins.h"
#include "jdk/native.h"
#include "jdk/out_of_memory.h"
#include "jdk/preload.h"
#include "jdk/thread_dump.h"
#include "jit/jit.h"
#include "runtime/allocate.h"
#include "runtime/collect.h"
#include "runtime/exception.h"
#include "runtime/hooks.h"
#include "runtime/invoke.h"
#include "runtime/loader.h"
#include "runtime/read_ahead.h"

#include <dlfcn.h>
#include <unistd.h>

static int64_t start_nanos;
static int64_t start_millis;

int64_t boot_start_millis(void)
{
    return start_millis;
}

int64_t boot_uptime_nanos(void)
{
    return os_monotonic_nanos() - start_nanos;
}

static void exit_if_thrown(Thread *thread)
{
    if (!thread_has_exception(thread))
        return;
    puts("Error occurred during initialization of VM");
    fflush(stdout);
    throwable_dump(STDOUT_FILENO, exception_take(thread));
    _exit(1);
}

// ---- The JDK ----

// The JDK whose launcher library started the VM. A program that embeds the VM has none.
static const char *locate_jdk(void)
{
    Dl_info library;
    void *launch = dlsym(RTLD_DEFAULT, "JLI_Launch");
    const char *home = launch && dladdr(launch, &library) ? java_home_of(library.dli_fname) : NULL;
    return home ? home : java_home_find();
}

// ---- The class library ----

static Class *initialize(Thread *thread, KnownClass known)
{
    Class *class = known_class(thread, known);
    if (class)
        class_initialize(thread, class);
    exit_if_thrown(thread);
    return class;
}

// The class's initializer sets them all to zero, and expects the VM to overwrite them.
static void set_unsafe_constants(Thread *thread)
{
    Ref statics = class_mirror(initialize(thread, CLASS_UnsafeConstants));
    GET(int32_t, statics, UnsafeConstants, ADDRESS_SIZE0) = sizeof(void *);
    GET(int32_t, statics, UnsafeConstants, PAGE_SIZE) = getpagesize();
    GET(bool, statics, UnsafeConstants, UNALIGNED_ACCESS) = true;
}

static void boot_class_library(Thread *thread)
{
    math_init(thread);
    exit_if_thrown(thread);
    initialize(thread, CLASS_String);
    initialize(thread, CLASS_System);
    initialize(thread, CLASS_Class);
    java_thread_create_main(thread);
    exit_if_thrown(thread);
    initialize(thread, CLASS_Module);
    set_unsafe_constants(thread);
    initialize(thread, CLASS_Method);
    initialize(thread, CLASS_Finalizer);

    INVOKE_KNOWN(thread, METHOD_System_initPhase1, {0});
    exit_if_thrown(thread);

    allocation_reserve_errors(thread);
    exit_if_thrown(thread);

    // From JDK 21 on, reflection needs it to have happened.
    if (jdk_release >= 21)
        initialize(thread, CLASS_MethodHandleNatives);

    // On failure this one prints its own report: to standard output, with no stack trace.
    Value failure = INVOKE_KNOWN(thread, METHOD_System_initPhase2, {.i = false}, {.i = false});
    exit_if_thrown(thread);
    if (failure.i)
        _exit(1);

    agents_start(thread);
    INVOKE_KNOWN(thread, METHOD_System_initPhase3, {0});
    exit_if_thrown(thread);
    if (options.starts_management) // It serves JMX as the com.sun.management properties say.
        management_call_agent(thread, "startAgent", NULL);
    exit_if_thrown(thread);
}

Thread *boot_vm(void)
{
    start_millis = os_wall_nanos() / 1000000;
    start_nanos = os_monotonic_nanos();

    if (!options.processor_count)
        options.processor_count = os_processor_count();
    signals_init(); // Before any thread starts, as those inherit the mask.
    low_memory_prepare();
    options.java_home = locate_jdk();
    hooks.call_native = native_call;
    hooks.out_of_memory = out_of_memory_report;
    hooks.verify_old_class = verify_with_libverify;

    explain_init();
    jit_init();
    heap_initialize();
    if (options.prints_flags)
        management_print_flags();
    classes_open_jdk();
    agents_load();
    cache_open();
    preload_start();
    Thread *thread = thread_attach();
    thread->jni_functions = &jni_functions;
    classes_bootstrap(thread);
    exit_if_thrown(thread);
    native_init();
    boot_class_library(thread);
    if (options.debugger)
        jshell_link_start();
    return thread;
}

// ---- The end ----

static void print_stats(FILE *out)
{
    fprintf(out, "run time: %.1f ms\n", (double)boot_uptime_nanos() / 1e6);
    fprintf(out, "classes: %zu loaded, %zu unloaded\n", classes_loaded_count(), classes_unloaded_count());
    heap_print_statistics(out);
    jit_print_stats(out);
    cache_print_stats(out);
}

void boot_before_exit(Thread *thread)
{
    static atomic_flag done = ATOMIC_FLAG_INIT;
    fflush(stdout);
    if (atomic_flag_test_and_set(&done))
        return;
    attach_stop();
    if (options.stress & STRESS_COMPILE)
        jit_compile_everything(thread);
    explain_report(thread);
    read_ahead_save();
    cache_before_exit(thread);
    agents_unload(); // Late, because daemon threads still run, and JVMTI fails them from here on.
    if (options.stats)
        print_stats(stderr);
}
