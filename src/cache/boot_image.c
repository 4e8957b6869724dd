// One file serves all programs on a JDK, and comes about in two runs:
//
//   the first    boots in the ordinary way, and writes a plan of what it needed to reach the main class
//   the second   carries the plan out before any Java has run, and adds the memory that this filled
//
// So the image holds nothing of a program or its environment, and needs no relocation: metadata and the JDK's
// classes lie at fixed addresses. A launch of another kind, which needs many other classes, extends the plan.

#include "cache/boot_image.h"

#include "base/imaged.h"
#include "base/options.h"
#include "base/os.h"
#include "cache/boot_plan.h"
#include "cache/program.h"
#include "compiler/machine.h"
#include "runtime/boot_path.h"
#include "runtime/dormant.h"
#include "runtime/hooks.h"
#include "runtime/loader.h"
#include "runtime/stubs.h"
#include "runtime/thread.h"

#define SUFFIX "boot"
#define LABEL "all programs"

// Every run reads the whole image, so a launch that needs more classes than this is left to itself.
#define MAX_CLASSES 720

// The plan is extended if this share of it would be new.
#define NEWS_DIVISOR 16

typedef enum { RECORD_PLAN = 1, RECORD_VARIABLES, RECORD_MEMORY } Record;

static Folder *home;
static Digest owner;
static struct {
    const char *state;
    size_t bytes;
    int64_t nanos;
} stats = {.state = "not used"};

static Digest key_of(Record record)
{
    return digest_add_number((Digest){0}, record);
}

static Bytes variables(void)
{
    return (Bytes){imaged_start, (uint32_t)(imaged_end - imaged_start)};
}

// All that the image depends on, the state that it is laid over included.
static Digest find_owner(Digest jdk)
{
    uint64_t numbers[] = {jdk.low, jdk.high, stub_interpreter_entry, stub_selector_entry,
                          options.enable_preview};
    Digest digest = digest_add(program_setting(machine_detect_features()), numbers, sizeof numbers);
    return digest_add(digest, variables().data, variables().length);
}

// ---- Writing ----

typedef struct Contents {
    Bytes plan;
    Bytes memory; // Or empty.
} Contents;

static void fill(SegmentWriter *writer, void *context)
{
    const Contents *contents = context;
    segment_add(writer, key_of(RECORD_PLAN), contents->plan);
    if (contents->memory.length) {
        segment_add(writer, key_of(RECORD_VARIABLES), variables());
        segment_add(writer, key_of(RECORD_MEMORY), contents->memory);
    }
}

static void write_file(Contents contents)
{
    if (folder_write(home, owner, SUFFIX, LABEL, fill, &contents))
        folder_trim(home);
}

static bool is_news(size_t new_count, DormantCounts present)
{
    return new_count > (present.all + new_count) / NEWS_DIVISOR;
}

static void plan_next_image(Thread *thread)
{
    DormantCounts present = dormant_counts();
    if (!is_news(classes_loaded_count() - present.woken, present))
        return;
    AUTO_BYTES plan = {0};
    world_stop(thread);
    size_t count = boot_plan_write(&plan);
    world_resume(thread);
    if (count > MAX_CLASSES || count < present.all || !is_news(count - present.all, present))
        return;
    thread_enter_safe(thread);
    write_file((Contents){.plan = {plan.items, plan.count}});
    thread_leave_safe(thread);
}

static void make(Bytes plan)
{
    const uint8_t *start = low_memory_frontier();
    classes_create_boot_loader();
    boot_plan_carry_out(plan);
    stats.bytes = (size_t)(low_memory_frontier() - start);
    write_file((Contents){plan, {start, (uint32_t)stats.bytes}});
}

// ---- Reading ----

static bool restore(const Segment *segment)
{
    AUTO_BYTES saved = {0};
    if (!segment_find(segment, key_of(RECORD_VARIABLES), &saved))
        return false;

    // No record is as large as its file, so this is read in place.
    ByteVector memory = {low_memory_frontier(), 0, (uint32_t)segment->size};
    if (!segment_find(segment, key_of(RECORD_MEMORY), &memory)) {
        memset(memory.items, 0, segment->size);
        return false;
    }
    memcpy(imaged_start, saved.items, saved.count);
    stats.bytes = memory.count;
    return true;
}

void boot_image_open(Folder *folder)
{
    Digest jdk = boot_path_stamp();
    if (!folder->path || digest_equals(jdk, (Digest){0})) {
        classes_create_boot_loader();
        return;
    }
    int64_t start = os_monotonic_nanos();
    home = folder;
    owner = find_owner(jdk);
    hooks.launched = plan_next_image;

    Segment segment = folder_read(folder, owner, SUFFIX);
    AUTO_BYTES plan = {0};
    if (restore(&segment)) {
        stats.state = "read";
    } else if (segment_find(&segment, key_of(RECORD_PLAN), &plan)) {
        stats.state = "made";
        make((Bytes){plan.items, plan.count});
    } else {
        stats.state = "none yet";
        classes_create_boot_loader();
    }
    segment_close(&segment);
    stats.nanos = os_monotonic_nanos() - start;
}

void boot_image_print_stats(FILE *out)
{
    DormantCounts counts = dormant_counts();
    fprintf(out, "  boot image: %s", stats.state);
    if (stats.bytes)
        fprintf(out, ", %zu KB in %.1f ms; %u of its %u classes were loaded", stats.bytes / KB,
                (double)stats.nanos / 1e6, counts.woken, counts.all);
    fputc('\n', out);
}
