// A method's records in the cache are its History, which only a compilation needs, and the list of its
// versions, from the best to the worst:
//
//   | Listing | packed unit | Listing | Listing | packed unit | ...
//
// A large unit lies apart, in a record of its own. So it is read only to be tried, and is written only once.

#include "jit/saved.h"

#include "base/options.h"
#include "base/os.h"
#include "base/scoped_lock.h"
#include "jit/bind.h"
#include "jit/history.h"
#include "jit/install.h"
#include "runtime/hooks.h"
#include "runtime/loader.h"
#include "runtime/thread.h"

#include <inttypes.h>

#define VERSIONS_PER_RECORD 8
#define NEW_VERSIONS_PER_RUN 12
#define LARGEST_LISTED_UNIT (3 * KB)
#define POLLS_PER_BLIND_ATTEMPT 16

#define FIRST_CHECKPOINT_NANOS 5000000000
#define LONGEST_CHECKPOINT_NANOS 600000000000

typedef enum __attribute__((packed)) {
    VERSION_UNTRIED,
    VERSION_WAITS,
    VERSION_STALE,
    VERSION_USED
} VersionState;

typedef struct Listing {
    uint64_t stamp; // Part of the key of a unit that lies apart; else 0.
    uint32_t size : 30;
    uint32_t effort : 1;
    uint32_t is_of_jdk : 1;
    uint32_t entry_bci;
} Listing;

_Static_assert(sizeof(Listing) == 16 && EFFORT_COUNT == 2, "no stray memory reaches a file");

struct Version {
    Version *_Atomic next; // The next worse.
    const void *packed;    // If it is new. Otherwise it is read when it is needed,
    uint32_t offset;       // perhaps from here in the list.
    uint16_t polls;        // Since it began to wait.
    VersionState state;
    atomic_bool is_lost; // Its record was damaged, or dropped for want of use.
    Obstacle obstacle;   // Of one that waits.
    Listing listing;
};

// The lists change under the JIT's lock. Versions are only ever added, so they are read without it.
typedef struct SavedMethod {
    Method *method;
    Version *_Atomic versions;
    uint64_t checksum; // Of the list of its versions.
    _Atomic bool has_read_history;
    struct SavedMethod *next_changed[SHELF_COUNT];
    bool is_changed[SHELF_COUNT];
    bool has_new_code[SHELF_COUNT];
    uint8_t added_count;
    atomic_flag is_binding; // Whoever sets it may change the state of the versions.
} SavedMethod;

static bool is_on;
static void (*checkpoint)(Thread *thread);
static SavedMethod *changed[SHELF_COUNT];
static _Atomic size_t news[SHELF_COUNT];

static struct {
    _Atomic uint64_t installed[EFFORT_COUNT], code_bytes, attempts;
    _Atomic int64_t nanos;
    _Atomic int64_t waiting[QUESTION_COUNT], stale[QUESTION_COUNT];
} stats;

void saved_init(void (*when_due)(Thread *thread))
{
    is_on = true;
    checkpoint = when_due;
}

bool saved_is_on(void)
{
    return is_on;
}

bool saved_is_from_cache(const Version *version)
{
    return version && !version->packed;
}

static void print_question(FILE *out, Question question)
{
    for (const char *at = question_forms[question].name; *at; at++)
        fputc(*at == '_' ? ' ' : *at, out);
}

// A line of -verbose:cache. There may be no obstacle.
static void report(const char *event, const Method *method, const Unit *unit, const Obstacle *obstacle)
{
    if (LIKELY(!options.verbose_cache))
        return;
    AUTO_FREE char *class = class_external_name(method->holder);
    flockfile(stderr);
    fprintf(stderr, "[cache] %s %s.%s (%s%s)%s", event, class, method->info->name->text,
            unit->effort == EFFORT_FULL ? "full" : "quick",
            unit->entry_bci == BCI_METHOD_ENTRY ? "" : ", loop", obstacle ? ": " : "");
    if (obstacle)
        print_question(stderr, obstacle->question);
    fputc('\n', stderr);
    funlockfile(stderr);
}

// ---- Reading ----

static Digest key_of(const Method *method)
{
    return digest_add_number(method->holder->identity, symbol_fingerprint(SYMBOL_METHOD, method));
}

static Digest history_key_of(const Method *method)
{
    return digest_add_text(key_of(method), "history");
}

static Digest unit_key_of(const Method *method, const Version *version)
{
    return digest_add_number(key_of(method), version->listing.stamp);
}

static void read_versions(SavedMethod *saved, Bytes record)
{
    Version *_Atomic *link = &saved->versions;
    for (size_t at = 0; at < record.length;) {
        Version *version = *link = space_allocate(saved->method->holder->space, sizeof *version);
        memcpy(&version->listing, record.data + at, sizeof(Listing));
        at += sizeof(Listing);
        version->offset = (uint32_t)at;
        at += version->listing.stamp ? 0 : version->listing.size;
        link = &version->next;
    }
}

// NULL if the cache has nothing, unless it `is_needed`. `bytes` is empty, and may be left with the record.
static SavedMethod *saved_method(Method *method, bool is_needed, ByteVector *bytes)
{
    if (method->jit && method->jit->saved)
        return method->jit->saved;
    uint64_t checksum = hooks.cache_find(key_of(method), bytes);
    if (!checksum && !is_needed)
        return NULL;

    SCOPED_LOCK(&jit_lock);
    MethodRecord *record = method_record(method);
    if (!record->saved) {
        SavedMethod *saved = space_allocate(method->holder->space, sizeof *saved);
        saved->method = method;
        saved->checksum = checksum;
        if (checksum)
            read_versions(saved, (Bytes){bytes->items, bytes->count});
        record->saved = saved;
    }
    if (record->saved->checksum != checksum)
        bytes->count = 0;
    return record->saved;
}

// Of a version that does not lie apart. Reads the list if it is still empty. NULL if the file has been
// damaged since.
static const void *listed_unit(const SavedMethod *saved, const Version *version, ByteVector *list)
{
    if (version->packed)
        return version->packed;
    if (!list->count && hooks.cache_find(key_of(saved->method), list) != saved->checksum)
        list->count = 0;
    return list->count ? list->items + version->offset : NULL;
}

// The same for any version, whose unit may be left in `apart`.
static const void *packed_unit(const SavedMethod *saved, const Version *version, ByteVector *list,
                               ByteVector *apart)
{
    if (version->packed || !version->listing.stamp)
        return listed_unit(saved, version, list);
    hooks.cache_find(unit_key_of(saved->method, version), apart);
    return apart->count == version->listing.size ? apart->items : NULL;
}

// ---- Installing ----

// An obstacle that cannot be seen is found again by binding, so that is done only now and then.
static bool is_worth_trying(Version *version, const Method *method)
{
    if (version->state != VERSION_WAITS)
        return version->state == VERSION_UNTRIED;
    version->polls++;
    return version->obstacle.can_be_seen ? !obstacle_remains(&version->obstacle, method)
                                         : version->polls % POLLS_PER_BLIND_ATTEMPT == 1;
}

static void set_state(Version *version, VersionState state, Obstacle obstacle)
{
    if (version->state == VERSION_WAITS)
        stats.waiting[version->obstacle.question]--;
    if (state != VERSION_USED)
        (state == VERSION_WAITS ? stats.waiting : stats.stale)[obstacle.question]++;
    version->state = state;
    version->obstacle = obstacle;
}

static bool try_version(Thread *thread, const SavedMethod *saved, Version *version, ByteVector *bytes)
{
    HANDLE_SCOPE(thread);
    int64_t start = options.stats ? os_monotonic_nanos() : 0;
    Method *method = saved->method;
    AUTO_BYTES apart = {0};
    const void *packed = packed_unit(saved, version, bytes, &apart);
    if (!packed) {
        version->is_lost = true;
        set_state(version, VERSION_STALE, version->obstacle);
        return false;
    }
    Unit unit = unit_unpack(packed);
    AUTO_FREE void **bound = must_allocate(unit.symbol_count * sizeof *bound);
    Obstacle obstacle;
    VersionState state = VERSION_STALE;
    if (!bind_unit(thread, &unit, method, bound, &obstacle)) {
        state = obstacle.is_final ? VERSION_STALE : VERSION_WAITS;
    } else if (install_unit(&unit, bound, version) == INSTALLED) {
        state = VERSION_USED;
        stats.installed[unit.effort]++;
        stats.code_bytes += unit.code.length;
    }
    set_state(version, state, obstacle);
    if (state == VERSION_USED)
        report("reused", method, &unit, NULL);
    else
        report(state == VERSION_WAITS ? "early" : "stale", method, &unit, &obstacle);
    if (options.stats) {
        stats.attempts++;
        stats.nanos += os_monotonic_nanos() - start;
    }
    return state == VERSION_USED;
}

// Code that is not saved was made in this run, to replace all versions.
static SavedCode install_best(Thread *thread, const SavedMethod *saved, uint32_t entry_bci, ByteVector *bytes)
{
    pthread_mutex_lock(&jit_lock);
    const Code *code = installed_code(saved->method->jit, entry_bci);
    const Version *end = !code ? NULL : code->version ? code->version : saved->versions;
    pthread_mutex_unlock(&jit_lock);

    SavedCode found = {0};
    for (Version *version = saved->versions; version && version != end && !found.is_installed;
         version = version->next) {
        if (version->listing.entry_bci != entry_bci)
            continue;
        found.is_installed =
            is_worth_trying(version, saved->method) && try_version(thread, saved, version, bytes);
        found.is_waiting |= version->state == VERSION_WAITS;
        found.is_full_waiting |= version->state == VERSION_WAITS && version->listing.effort == EFFORT_FULL;
    }
    return found;
}

SavedCode saved_install(Thread *thread, Method *method, uint32_t entry_bci)
{
    AUTO_BYTES bytes = {0};
    SavedMethod *saved = is_on ? saved_method(method, false, &bytes) : NULL;
    if (!saved || !saved->versions)
        return (SavedCode){0};
    if (atomic_flag_test_and_set_explicit(&saved->is_binding, memory_order_acquire))
        return (SavedCode){.is_waiting = true, .is_full_waiting = true};
    SavedCode found = install_best(thread, saved, entry_bci, &bytes);
    atomic_flag_clear_explicit(&saved->is_binding, memory_order_release);
    return found;
}

void saved_reconsider(Method *method)
{
    const SavedMethod *saved = method->jit ? method->jit->saved : NULL;
    for (Version *version = saved ? saved->versions : NULL; version; version = version->next)
        if (version->state == VERSION_STALE)
            version->state = VERSION_UNTRIED;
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
    bool is_found = hooks.cache_find(history_key_of(method), &history);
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
        report(unit->holds_constants ? "private" : "compiled", method, unit, NULL);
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
            add_record(out, unit_key_of(saved->method, version), version->packed,
                       is_kept ? listing->size : 0);
        const void *packed = is_kept && !listing->stamp ? listed_unit(saved, version, &old) : NULL;
        if (packed || (is_kept && listing->stamp))
            bytes_append(&list, listing, sizeof *listing);
        if (packed)
            bytes_append(&list, packed, listing->size);
    }
    if (list.count)
        add_record(out, key_of(saved->method), list.items, list.count);
}

static void take_off_list(SavedMethod **link, Shelf shelf, Records *out)
{
    SavedMethod *saved = *link;
    *link = saved->next_changed[shelf];
    out->bytes.count = out->ends.count = 0;
    AUTO_BYTES history = {0};
    if ((history_write(saved->method, shelf == SHELF_JDK, &history) || saved->has_new_code[shelf]) &&
        history.count)
        add_record(out, history_key_of(saved->method), history.items, history.count);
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

// ---- Statistics ----

static void print_causes(FILE *out, const char *what, const _Atomic int64_t *counts)
{
    int64_t total = 0;
    for (Question question = 0; question < QUESTION_COUNT; question++)
        total += counts[question];
    fprintf(out, "  %" PRId64 " %s", total, what);
    const char *separator = ":";
    for (Question question = 0; question < QUESTION_COUNT; question++) {
        if (!counts[question])
            continue;
        fprintf(out, "%s %" PRId64 " ", separator, counts[question]);
        print_question(out, question);
        separator = ",";
    }
    fputc('\n', out);
}

void saved_print_stats(FILE *out)
{
    fprintf(out,
            "  reused: %" PRIu64 " quick and %" PRIu64 " full units, %" PRIu64 " KB of code, in %" PRIu64
            " attempts and %.1f ms\n",
            stats.installed[EFFORT_QUICK], stats.installed[EFFORT_FULL], stats.code_bytes / KB,
            stats.attempts, (double)stats.nanos / 1e6);
    print_causes(out, "units were stale, as something had changed", stats.stale);
    print_causes(out, "units were tried too early, when something was not ready", stats.waiting);
}
