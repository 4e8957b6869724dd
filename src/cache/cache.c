// Decides which store a run has: a package's, the user's folder, or none.

#include "cache/cache.h"

#include "base/options.h"
#include "cache/boot_image.h"
#include "cache/merge.h"
#include "cache/news.h"
#include "cache/packaged.h"
#include "cache/program.h"
#include "cache/store.h"
#include "jit/jit.h"
#include "runtime/hooks.h"
#include "runtime/read_ahead.h"
#include "runtime/verification.h"

// NULL, or why this run must do without.
static const char *objection_of_options(void)
{
    if (options.mode != MODE_MIXED)
        return "-Xint and -Xcomp do without it";
    return options.ir_pattern || options.trace_pattern ? "--ir and --trace do without it" : NULL;
}

static void connect_store(void (*checkpoint)(Thread *thread))
{
    hooks.cache_find = store_find;
    hooks.cache_add = checkpoint ? news_add : NULL;
    saved_init(checkpoint);
}

static void skip_checkpoint(UNUSED Thread *thread)
{
}

static void open_folder(Folder folder)
{
    store.folder = folder;
    if (!folder.path)
        return;
    Digest setting = program_setting_here();
    store.labels[LEVEL_RECENT] = store.labels[LEVEL_MAIN] = program_name();
    store.labels[LEVEL_JDK] = "all programs";
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        store.owners[level] = level == LEVEL_JDK ? setting : digest_add_text(setting, store.labels[level]);
        store.segments[level] = store_read(level);
    }
    if (!store.folder.path)
        return;
    connect_store(news_save);
    if (store.segments[LEVEL_MAIN].header)
        jit_expect_warm_run();
    merge_start_if_due();
}

void cache_open(void)
{
    Folder folder = folder_locate();
    if (options.cache_clear || options.cache_info)
        exit(options.cache_clear ? folder_clear(&folder) : folder_describe(&folder));

    const char *objection = objection_of_options();
    if (options.package_to_write) {
        if (objection)
            options_refuse("A package needs saved code, but %s", objection);
        packaged_code_begin(options.package_to_write);
        connect_store(skip_checkpoint);
    } else if (objection) {
        store.folder = (Folder){.problem = objection};
    } else if (options.package_to_read && packaged_code_open(options.package_to_read)) {
        connect_store(NULL);
    } else {
        open_folder(folder);
    }
    boot_image_open(options.package_to_write || store.folder.is_packaged ? &(Folder){0} : &store.folder);
}

void cache_before_exit(Thread *thread)
{
    boot_image_before_exit(thread);
    if (options.package_to_write)
        packaged_code_finish(thread);
    else
        news_save(thread);
}

void cache_print_stats(FILE *out)
{
    if (!store.folder.path) {
        fprintf(out, "cache: none, as %s\n", store.folder.problem);
        return;
    }
    fprintf(out, "cache: %zu KB for this program and %zu KB for the JDK, in %s\n",
            (store.segments[LEVEL_RECENT].size + store.segments[LEVEL_MAIN].size) / KB,
            store.segments[LEVEL_JDK].size / KB, store.folder.path);
    boot_image_print_stats(out);
    saved_print_stats(out);
    verification_print_stats(out);
    read_ahead_print_stats(out);
    fprintf(out, "  written: %zu KB in %.1f ms%s%s\n", store.written_bytes / KB,
            (double)store.writing_nanos / 1e6, store.write_error ? "; failed: " : "",
            store.write_error ? strerror(store.write_error) : "");
}
