// A run sees three segments, and takes a record from the first that has it:
//
//   recent   what the last runs of this program added. It is small, so that adding to it is cheap
//   main     the rest of this program's records. When the recent ones have grown, the next run merges them
//            into it in the background, so that no exit waits for that
//   jdk      quick code for the JDK's own methods, from all programs, for a program's first run
//
// Records are keyed by content, so a program's name only decides where to look. No other program's files are
// opened, however many there are. Of runs that write at once the last wins, and the others' work is done
// again.
//
// A packaged application has a main segment and no other, which only the run that made the package wrote.

#include "cache/cache.h"

#include "base/options.h"
#include "base/os.h"
#include "cache/boot_image.h"
#include "cache/folder.h"
#include "cache/program.h"
#include "compiler/machine.h"
#include "jit/jit.h"
#include "jit/saved.h"
#include "runtime/hooks.h"
#include "runtime/read_ahead.h"
#include "runtime/verification.h"

#include <errno.h>
#include <semaphore.h>
#include <unistd.h>

// A file is written again only if this share of it would be new,
#define RECENT_NEWS_DIVISOR 32
#define JDK_NEWS_DIVISOR 8
// and the recent records join the main ones when they are this share of those.
#define MERGE_DIVISOR 6
#define SMALLEST_MERGE (1 * MB)

#define MERGE_STACK_SIZE (256 * KB)

// Of the records that come through hooks.cache_add, between two saves.
#define PENDING_LIMIT (16 * MB)

typedef enum { LEVEL_RECENT, LEVEL_MAIN, LEVEL_JDK, LEVEL_COUNT } Level;

static const char *const suffixes[LEVEL_COUNT] = {"recent", "main", "jdk"};

typedef struct Pending {
    struct Pending *next;
    Digest key;
    uint32_t length;
    uint8_t data[];
} Pending;

static Folder folder;
static const char *labels[LEVEL_COUNT];
static Digest owners[LEVEL_COUNT];
static Segment segments[LEVEL_COUNT]; // As they were when the run began.

static Pending *_Atomic pending;
static _Atomic size_t pending_size;

static sem_t turn_to_write; // One thread takes it for another to give back.
static struct {
    size_t bytes;
    int64_t nanos;
    int error;
} written;

// ---- Reading ----

static uint64_t find(Digest key, ByteVector *out)
{
    uint64_t checksum = 0;
    for (Level level = 0; level < LEVEL_COUNT && !checksum; level++)
        checksum = segment_find(&segments[level], key, out);
    return checksum;
}

static void add(Digest key, Bytes bytes)
{
    if (pending_size > PENDING_LIMIT)
        return;
    Pending *record = must_allocate(sizeof *record + bytes.length);
    *record = (Pending){pending, key, bytes.length};
    if (bytes.length)
        memcpy(record->data, bytes.data, bytes.length);
    pending_size += sizeof *record + bytes.length;
    while (!atomic_compare_exchange_weak(&pending, &record->next, record))
        continue;
}

// NULL, or why this run must do without.
static const char *objection_of_options(void)
{
    if (options.mode != MODE_MIXED)
        return "-Xint and -Xcomp do without it";
    return options.ir_pattern || options.trace_pattern ? "--ir and --trace do without it" : NULL;
}

// Code for a processor with fewer features runs here too. If there is none, the user's own cache serves.
static bool open_package(void)
{
    Folder package = {.path = must_format("%s", options.package_to_read), .is_packaged = true};
    unsigned available = machine_detect_features();
    for (unsigned features = available;; features = (features - 1) & available) {
        segments[LEVEL_MAIN] = folder_read(&package, program_setting(features), suffixes[LEVEL_MAIN]);
        if (segments[LEVEL_MAIN].header)
            break;
        if (!features)
            return false;
    }
    folder = package;
    hooks.cache_find = find;
    saved_init(NULL);
    return true;
}

static void skip_checkpoint(UNUSED Thread *thread)
{
}

static void begin_package(void)
{
    if (objection_of_options())
        options_refuse("A package needs saved code, but %s", objection_of_options());
    folder = (Folder){.path = must_format("%s", options.package_to_write)};
    labels[LEVEL_MAIN] = program_name();
    owners[LEVEL_MAIN] = program_setting(machine_detect_features());
    hooks.cache_find = find;
    hooks.cache_add = add;
    saved_init(skip_checkpoint);
    jit_expect_no_other_run();
}

static void *merge(void *unused);

static void open_folder(void)
{
    Digest setting = program_setting(machine_detect_features());
    labels[LEVEL_RECENT] = labels[LEVEL_MAIN] = program_name();
    labels[LEVEL_JDK] = "all programs";
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        owners[level] = level == LEVEL_JDK ? setting : digest_add_text(setting, labels[level]);
        segments[level] = folder_read(&folder, owners[level], suffixes[level]);
    }
    if (!folder.path)
        return;
    hooks.cache_find = find;
    hooks.cache_add = add;
    saved_init(cache_save);
    if (segments[LEVEL_MAIN].header)
        jit_expect_warm_run();
    if (segments[LEVEL_RECENT].size > MAX(segments[LEVEL_MAIN].size / MERGE_DIVISOR, SMALLEST_MERGE)) {
        sem_wait(&turn_to_write);
        if (!os_start_thread(merge, NULL, MERGE_STACK_SIZE))
            sem_post(&turn_to_write);
    }
}

void cache_open(void)
{
    sem_init(&turn_to_write, 0, 1);
    folder = folder_locate();
    if (options.cache_clear || options.cache_info) {
        int status = options.cache_clear ? folder_clear(&folder) : folder_describe(&folder);
        exit(status);
    }
    if (options.package_to_write)
        begin_package();
    else if (objection_of_options())
        folder = (Folder){.problem = objection_of_options()};
    else if (!(options.package_to_read && open_package()) && folder.path)
        open_folder();
    boot_image_open(options.package_to_write || folder.is_packaged ? &(Folder){0} : &folder);
}

// ---- Writing ----

// The files as they are now: another run, or an earlier save, may have replaced those that this one reads.
typedef struct Save {
    Thread *thread;
    Segment current[LEVEL_COUNT];
    Level level;
} Save;

static bool was_used(Digest key)
{
    for (Level level = 0; level < LEVEL_COUNT; level++)
        if (segment_was_used(&segments[level], key))
            return true;
    return false;
}

static void add_to_segment(void *writer, Digest key, Bytes record)
{
    segment_add(writer, key, record);
}

static void write_pending(SegmentWriter *writer)
{
    pending_size = 0;
    for (Pending *record = atomic_exchange(&pending, NULL), *next; record; record = next) {
        next = record->next;
        segment_add(writer, record->key, (Bytes){record->data, record->length});
        free(record);
    }
}

// A merge comes before its run has used anything, so the run before leaves word of what it used.
static Digest usage_key(const Segment *main)
{
    return digest_add_number(main->header->owner, main->header->checksum);
}

static void fill(SegmentWriter *writer, void *context)
{
    const Save *save = context;
    const Segment *main = &segments[LEVEL_MAIN];
    saved_write(save->thread, save->level == LEVEL_JDK ? SHELF_JDK : SHELF_PROGRAM, add_to_segment, writer);
    if (save->level != LEVEL_JDK)
        write_pending(writer);
    if (save->level == LEVEL_RECENT && main->header)
        segment_add(writer, usage_key(main),
                    (Bytes){(const uint8_t *)main->is_used, main->header->slot_count});
    segment_carry_over(writer, &save->current[save->level], was_used);
}

static bool write_segment(Level level, void (*fill_segment)(SegmentWriter *writer, void *context),
                          void *context)
{
    size_t size = folder_write(&folder, owners[level], suffixes[level], labels[level], fill_segment, context);
    written.bytes += size;
    written.error = size ? 0 : errno;
    return size;
}

static bool write_level(Save *save, Level level)
{
    save->level = level;
    return write_segment(level, fill, save);
}

// ---- Merging ----

// The files as they are when the merge begins.
static Segment merged[LEVEL_JDK];

static bool was_used_last_run(Digest key)
{
    return segment_was_used(&merged[LEVEL_MAIN], key);
}

static bool is_young(UNUSED Digest key)
{
    return true;
}

static void fill_merged(SegmentWriter *writer, UNUSED void *context)
{
    const Segment *main = &merged[LEVEL_MAIN];
    AUTO_BYTES usage = {0};
    if (main->header && segment_find(&merged[LEVEL_RECENT], usage_key(main), &usage) &&
        usage.count == main->header->slot_count)
        memcpy((void *)main->is_used, usage.items, usage.count);
    segment_carry_over(writer, &merged[LEVEL_RECENT], is_young);
    segment_carry_over(writer, main, was_used_last_run);
}

static void *merge(UNUSED void *unused)
{
    for (Level level = 0; level < LEVEL_JDK; level++)
        merged[level] = folder_read(&folder, owners[level], suffixes[level]);
    if (merged[LEVEL_RECENT].header && write_segment(LEVEL_MAIN, fill_merged, NULL))
        folder_remove(&folder, owners[LEVEL_RECENT], suffixes[LEVEL_RECENT]);
    for (Level level = 0; level < LEVEL_JDK; level++)
        segment_close(&merged[level]);
    sem_post(&turn_to_write);
    return NULL;
}

// ---- Saving ----

static void finish_package(Thread *thread)
{
    jit_complete_code(thread);
    if (!write_level(&(Save){.thread = thread}, LEVEL_MAIN))
        fprintf(stderr, "Error: cannot write the package's code: %s\n", strerror(written.error));
}

static void save_news(Thread *thread)
{
    size_t news = saved_news(SHELF_PROGRAM) + pending_size;
    bool saves_program = news > segments[LEVEL_RECENT].size / RECENT_NEWS_DIVISOR;
    bool saves_jdk = saved_news(SHELF_JDK) > segments[LEVEL_JDK].size / JDK_NEWS_DIVISOR;
    if (!saves_program && !saves_jdk)
        return;

    int64_t start = os_monotonic_nanos();
    Save save = {.thread = thread};
    for (Level level = 0; level < LEVEL_COUNT; level++)
        save.current[level] = folder_read(&folder, owners[level], suffixes[level]);
    if (saves_program)
        write_level(&save, save.current[LEVEL_MAIN].header ? LEVEL_RECENT : LEVEL_MAIN);
    if (saves_jdk)
        write_level(&save, LEVEL_JDK);
    for (Level level = 0; level < LEVEL_COUNT; level++)
        segment_close(&save.current[level]);
    folder_trim(&folder);
    written.nanos += os_monotonic_nanos() - start;
}

void cache_save(Thread *thread)
{
    if (options.package_to_write) {
        finish_package(thread);
        return;
    }
    while (sem_wait(&turn_to_write) != 0)
        continue;
    save_news(thread);
    sem_post(&turn_to_write);
}

void cache_print_stats(FILE *out)
{
    if (!folder.path) {
        fprintf(out, "cache: none, as %s\n", folder.problem);
        return;
    }
    fprintf(out, "cache: %zu KB for this program and %zu KB for the JDK, in %s\n",
            (segments[LEVEL_RECENT].size + segments[LEVEL_MAIN].size) / KB, segments[LEVEL_JDK].size / KB,
            folder.path);
    boot_image_print_stats(out);
    saved_print_stats(out);
    verification_print_stats(out);
    read_ahead_print_stats(out);
    fprintf(out, "  written: %zu KB in %.1f ms%s%s\n", written.bytes / KB, (double)written.nanos / 1e6,
            written.error ? "; failed: " : "", written.error ? strerror(written.error) : "");
}
