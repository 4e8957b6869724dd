// What this run adds to the records of its methods.

#include "base/options.h"
#include "base/os.h"
#include "base/scoped_lock.h"
#include "jit/history.h"
#include "jit/install.h"
#include "jit/saved_records.h"
#include "runtime/hooks.h"
#include "runtime/loader.h"
#include "runtime/thread.h"

#define VERSIONS_PER_RECORD 8
#define NEW_VERSIONS_PER_RUN 12
#define LARGEST_LISTED_UNIT (3 * KB)
#define FIRST_CHECKPOINT_NANOS 5000000000
#define LONGEST_CHECKPOINT_NANOS 600000000000

static void (*checkpoint)(Thread *thread);
static SavedMethod *changed[SHELF_COUNT];
static _Atomic size_t news[SHELF_COUNT];

void saved_start_writing(void (*when_due)(Thread *thread))
{
    checkpoint = when_due;
}

// ---- Changes ----

static void mark_changed(SavedMethod *saved, Shelf shelf)
{
    if (saved->is_changed[shelf])
        return;
    saved->is_changed[shelf] = true;
    saved->next_changed[shelf] = changed[shelf];
    changed[shelf] = saved;
}

// NULL if the cache has nothing, unless it `is_needed`.
static SavedMethod *saved_method_with_history(Method *method, bool is_needed)
{
    SavedMethod *saved = method->jit ? method->jit->saved : NULL;
    if (saved && saved->has_read_history)
        return saved;
    AUTO_BYTES history = {0};
    AUTO_BYTES units = {0};
    bool is_found = hooks.cache_find(saved_history_key(method), &history);
    if (!is_found && !is_needed)
        return NULL;
    saved = saved_method(method, true, &units);
    SCOPED_LOCK(&jit_lock);
    if (is_found && !saved->has_read_history)
        method->jit->history =
            memcpy(space_allocate(method->holder->space, history.count), history.items, history.count);
    saved->has_read_history = true;
    return saved;
}

void saved_consult(Method *method)
{
    if (method->kind != METHOD_BYTECODE)
        return;
    SavedMethod *saved = saved_method_with_history(method, method->cells != NULL);
    if (!checkpoint || !saved || !method->cells)
        return;
    SCOPED_LOCK(&jit_lock);
    mark_changed(saved, SHELF_PROGRAM);
    if (method->holder->loader == loader_boot() && !method->jit->history)
        mark_changed(saved, SHELF_JDK);
}

// It is better than what it replaces, and full code is better than quick code. Those that still wait may be
// better yet.
static void insert_version(SavedMethod *saved, Version *version)
{
    const Code *old = installed_code(saved->method->jit, version->listing.entry_bci);
    Version *_Atomic *link = &saved->versions;
    while (*link && !(old && *link == old->version) && (*link)->listing.effort >= version->listing.effort &&
           ((*link)->listing.effort > version->listing.effort || (*link)->state != VERSION_STALE))
        link = &(*link)->next;
    version->next = *link;
    *link = version;
}

// The JDK's shelf is another file, so a unit that may go there too stays in the list.
static Listing listing_of(const Unit *unit, const void *packed)
{
    size_t size = unit_packed_size(unit);
    bool is_of_jdk = unit->is_of_jdk && unit->effort == EFFORT_QUICK;
    bool lies_apart = size > LARGEST_LISTED_UNIT && !is_of_jdk;
    return (Listing){lies_apart ? digest_add((Digest){0}, packed, size).low | 1 : 0, (uint32_t)size,
                     unit->effort, is_of_jdk, unit->entry_bci};
}

Version *saved_add(Method *method, Unit *unit)
{
    if (checkpoint)
        saved_report(unit->holds_constants ? "private" : "compiled", method, unit, NULL);
    SavedMethod *saved =
        checkpoint && !unit->holds_constants ? saved_method_with_history(method, true) : NULL;
    if (!saved || saved->added_count >= NEW_VERSIONS_PER_RUN)
        return NULL;
    void *packed = space_allocate(method->holder->space, unit_packed_size(unit));
    unit_pack(unit, packed);
    *unit = unit_unpack(packed);
    unit->is_lasting = true;
    Version *version = space_allocate(method->holder->space, sizeof *version);
    version->listing = listing_of(unit, packed);
    version->packed = packed;
    version->state = VERSION_USED;

    SCOPED_LOCK(&jit_lock);
    bool is_first = !saved->versions;
    saved->added_count++;
    insert_version(saved, version);
    for (Shelf shelf = 0; shelf < SHELF_COUNT; shelf++) {
        if (shelf == SHELF_JDK && !(version->listing.is_of_jdk && (is_first || saved->has_new_code[shelf])))
            continue;
        mark_changed(saved, shelf);
        saved->has_new_code[shelf] = true;
        news[shelf] += version->listing.size;
    }
    return version;
}

// ---- Writing ----

size_t saved_news(Shelf shelf)
{
    return news[shelf];
}

typedef struct RecordEnd {
    Digest key;
    uint32_t offset;
} RecordEnd;

// Those of one method, one after the other.
typedef struct Records {
    ByteVector bytes;
    VECTOR(RecordEnd) ends;
} Records;

static void add_record(Records *out, Digest key, const void *data, size_t size)
{
    if (size)
        bytes_append(&out->bytes, data, size);
    VECTOR_PUSH(NULL, out->ends, (RecordEnd){key, out->bytes.count});
}

// Where there are too many, the stale ones go first, and then the worst of those that this run did not use.
static void write_versions(const SavedMethod *saved, Shelf shelf, Records *out)
{
    AUTO_BYTES old = {0};
    AUTO_BYTES list = {0};
    int room[] = {[VERSION_UNTRIED] = VERSIONS_PER_RECORD, [VERSION_STALE] = VERSIONS_PER_RECORD / 2};
    for (const Version *version = saved->versions; version; version = version->next) {
        room[VERSION_UNTRIED] -= version->state == VERSION_USED;
        room[VERSION_STALE] -= version->state != VERSION_STALE;
    }
    for (const Version *version = saved->versions; version; version = version->next) {
        const Listing *listing = &version->listing;
        bool is_kept = !version->is_lost &&
                       (version->state == VERSION_USED ||
                        room[version->state == VERSION_STALE ? VERSION_STALE : VERSION_UNTRIED]-- > 0);
        if (shelf == SHELF_JDK && !listing->is_of_jdk)
            continue;
        if (listing->stamp &&
            (version->packed || !is_kept)) // An empty record takes the place of a dropped one.
            add_record(out, saved_unit_key(saved->method, version), version->packed,
                       is_kept ? listing->size : 0);
        const void *packed = is_kept && !listing->stamp ? saved_listed_unit(saved, version, &old) : NULL;
        if (packed || (is_kept && listing->stamp))
            bytes_append(&list, listing, sizeof *listing);
        if (packed)
            bytes_append(&list, packed, listing->size);
    }
    if (list.count)
        add_record(out, saved_key(saved->method), list.items, list.count);
}

static void take_off_list(SavedMethod **link, Shelf shelf, Records *out)
{
    SavedMethod *saved = *link;
    *link = saved->next_changed[shelf];
    out->bytes.count = out->ends.count = 0;
    AUTO_BYTES history = {0};
    if ((history_write(saved->method, shelf == SHELF_JDK, &history) || saved->has_new_code[shelf]) &&
        history.count)
        add_record(out, saved_history_key(saved->method), history.items, history.count);
    if (saved->has_new_code[shelf])
        write_versions(saved, shelf, out);
    saved->is_changed[shelf] = saved->has_new_code[shelf] = false;
}

static void hand_over(const Records *records, RecordSink *add, void *context)
{
    uint32_t start = 0;
    VECTOR_EACH (end, records->ends) {
        add(context, end->key, (Bytes){records->bytes.items + start, end->offset - start});
        start = end->offset;
    }
}

static void free_records(Records *records)
{
    free(records->bytes.items);
    free(records->ends.items);
}

static void add_pending(UNUSED void *context, Digest key, Bytes record)
{
    hooks.cache_add(key, record);
}

// The next run will define these classes again, so the program keeps their records.
void saved_forget_dead_methods(void)
{
    Records records = {0};
    for (Shelf shelf = 0; shelf < SHELF_COUNT; shelf++) {
        for (SavedMethod **link = &changed[shelf]; *link;) {
            if (!(*link)->method->holder->space->roots.dead) {
                link = &(*link)->next_changed[shelf];
                continue;
            }
            take_off_list(link, shelf, &records);
            if (shelf == SHELF_PROGRAM)
                hand_over(&records, add_pending, NULL);
        }
    }
    free_records(&records);
}

// Returns false at the end of the list.
static bool take_changed(Thread *thread, Shelf shelf, Records *out)
{
    thread_leave_safe(thread);
    pthread_mutex_lock(&jit_lock);
    bool has_any = changed[shelf];
    if (has_any)
        take_off_list(&changed[shelf], shelf, out);
    pthread_mutex_unlock(&jit_lock);
    thread_enter_safe(thread);
    return has_any;
}

void saved_write(Thread *thread, Shelf shelf, RecordSink *add, void *context)
{
    news[shelf] = 0;
    Records records = {0};
    while (take_changed(thread, shelf, &records))
        hand_over(&records, add, context);
    free_records(&records);
}

void saved_keep_time(Thread *thread)
{
    static int64_t due, period = FIRST_CHECKPOINT_NANOS;
    if (!checkpoint || os_monotonic_nanos() < due)
        return;
    if (due) {
        checkpoint(thread);
        period = MIN(period * 4, LONGEST_CHECKPOINT_NANOS);
    }
    due = os_monotonic_nanos() + period;
}
