// One file serves all programs on a JDK, and comes about in two runs:
//
//   the first    boots in the ordinary way, and writes a plan of what it needed to reach the main class
//   the second   carries the plan out before any Java has run, and adds the memory that this filled
//
// So the image holds nothing of a program or its environment, and needs no relocation: metadata lies at a
// fixed address. A launch of another kind, which needs many other classes, extends the plan. So does the
// first program that needs little else until its exit: it adds the classes for printing and for ending.

#include "cache/boot_image.h"

#include "base/errand.h"
#include "base/imaged.h"
#include "base/options.h"
#include "base/os.h"
#include "cache/boot_plan.h"
#include "cache/program.h"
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

// The plan is extended if this share of it would be new, or if a run has reached a later stage than it
// covers.
#define NEWS_DIVISOR 16

// A program that loads more classes after its launch is not typical of others at its exit.
#define MAX_ENDING_CLASSES 24

// The first byte of the plan's record.
typedef enum __attribute__((packed)) { STAGE_NONE, STAGE_LAUNCH, STAGE_EXIT } Stage;

// The memory has a record for each huge page, so that two processors can share the reading.
enum { RECORD_PLAN, RECORD_VARIABLES, RECORD_FIRST_PAGE };

static Folder *home;
static Digest owner;
static IMAGED Stage covered;
static size_t loaded_at_launch; // 0 before that.
static struct {
    const char *state;
    size_t bytes;
    int64_t nanos;
} stats = {.state = "not used"};

static Digest key_of(uint32_t record)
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
    Digest digest = digest_add(program_setting_here(), numbers, sizeof numbers);
    return digest_add(digest, variables().data, variables().length);
}

// The memory starts within its first page.
static uint8_t *start_of_page(uint8_t *memory, uint32_t page)
{
    return page ? (uint8_t *)align_down((uintptr_t)memory, OS_HUGE_PAGE_SIZE) + page * OS_HUGE_PAGE_SIZE
                : memory;
}

// ---- Writing ----

typedef struct Contents {
    Bytes plan;
    uint8_t *start, *end; // Of the memory, or NULL.
} Contents;

static void fill(SegmentWriter *writer, void *context)
{
    const Contents *contents = context;
    segment_add(writer, key_of(RECORD_PLAN), contents->plan);
    if (!contents->start)
        return;
    segment_add(writer, key_of(RECORD_VARIABLES), variables());
    for (uint32_t page = 0; start_of_page(contents->start, page) < contents->end; page++) {
        uint8_t *start = start_of_page(contents->start, page),
                *next = start_of_page(contents->start, page + 1);
        segment_add(writer, key_of(RECORD_FIRST_PAGE + page),
                    (Bytes){start, (uint32_t)(MIN(next, contents->end) - start)});
    }
}

static void write_file(Contents contents)
{
    if (folder_write(home, owner, SUFFIX, LABEL, fill, &contents))
        folder_trim(home);
}

// The thread is running. Each test is dearer and more exact than the one before.
static void extend_plan(Thread *thread, Stage stage)
{
    DormantCounts present = dormant_counts();
    size_t fewest_new = stage > covered ? 1 : present.all / NEWS_DIVISOR + 1;
    if (classes_loaded_count() < present.woken + fewest_new)
        return;
    size_t most_new = dormant_count_candidates();
    if (most_new < fewest_new || present.all + most_new > MAX_CLASSES)
        return;

    AUTO_BYTES plan = {0};
    VECTOR_PUSH(NULL, plan, MAX(stage, covered));
    world_stop(thread);
    size_t count = boot_plan_write(&plan);
    world_resume(thread);
    if (count < present.all + fewest_new)
        return;
    thread_enter_safe(thread);
    write_file((Contents){.plan = {plan.items, plan.count}});
    thread_leave_safe(thread);
}

static void note_launch(Thread *thread)
{
    loaded_at_launch = classes_loaded_count();
    extend_plan(thread, STAGE_LAUNCH);
}

void boot_image_before_exit(Thread *thread)
{
    if (!loaded_at_launch || classes_loaded_count() > loaded_at_launch + MAX_ENDING_CLASSES)
        return;
    thread_leave_safe(thread);
    extend_plan(thread, STAGE_EXIT);
    thread_enter_safe(thread);
}

static void make(Bytes plan)
{
    uint8_t *start = low_memory_frontier();
    classes_create_boot_loader();
    covered = *plan.data;
    boot_plan_carry_out((Bytes){plan.data + sizeof covered, plan.length - sizeof covered});
    write_file((Contents){plan, start, low_memory_frontier()});
}

// ---- Reading ----

// Static, because the errand may run when all is over.
static struct {
    const Segment *segment;
    uint8_t *memory;
    uint32_t page_count;
    _Atomic uint32_t claimed, finished;
    _Atomic bool has_failed;
} reading;

static void read_pages(UNUSED void *argument)
{
    for (uint32_t page; (page = reading.claimed++) < reading.page_count;) {
        // No record is as large as its file, so this is read in place.
        ByteVector place = {start_of_page(reading.memory, page), 0, (uint32_t)reading.segment->size};
        if (!segment_find(reading.segment, key_of(RECORD_FIRST_PAGE + page), &place))
            reading.has_failed = true;
        if (++reading.finished == reading.page_count)
            os_futex_wake(&reading.finished, 1);
    }
}

static bool restore(const Segment *segment)
{
    AUTO_BYTES saved = {0};
    if (!segment_find(segment, key_of(RECORD_VARIABLES), &saved))
        return false;
    reading.segment = segment;
    reading.memory = low_memory_frontier();
    reading.page_count = (uint32_t)segment->header->record_count - RECORD_FIRST_PAGE;
    errand_request(read_pages, NULL);
    read_pages(NULL);
    for (uint32_t seen; (seen = reading.finished) < reading.page_count;)
        os_futex_wait(&reading.finished, seen, OS_NO_DEADLINE);

    if (reading.has_failed)
        memset(reading.memory, 0, reading.page_count * OS_HUGE_PAGE_SIZE + segment->size);
    else
        memcpy(imaged_start, saved.items, saved.count);
    return !reading.has_failed;
}

void boot_image_open(Folder *folder)
{
    Digest jdk = boot_path_stamp();
    if (!folder->path || digest_equals(jdk, (Digest){0})) {
        classes_create_boot_loader();
        return;
    }
    int64_t start = os_monotonic_nanos();
    const uint8_t *frontier = low_memory_frontier();
    home = folder;
    owner = find_owner(jdk);
    hooks.launched = note_launch;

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
    stats.bytes = (size_t)(low_memory_frontier() - frontier);
    stats.nanos = os_monotonic_nanos() - start;
}

void boot_image_print_stats(FILE *out)
{
    DormantCounts counts = dormant_counts();
    fprintf(out, "  boot image: %s", stats.state);
    if (counts.all)
        fprintf(out, ", %zu KB in %.1f ms; %u of its %u classes were loaded", stats.bytes / KB,
                (double)stats.nanos / 1e6, counts.woken, counts.all);
    fputc('\n', out);
}
