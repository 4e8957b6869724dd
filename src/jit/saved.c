// Reading the saved versions of a method, and installing the best that binds.

#include "jit/saved.h"

#include "base/options.h"
#include "base/os.h"
#include "base/scoped_lock.h"
#include "jit/install.h"
#include "jit/saved_records.h"
#include "runtime/hooks.h"
#include "runtime/loader.h"
#include "runtime/thread.h"

#include <inttypes.h>

#define POLLS_PER_BLIND_ATTEMPT 16

static bool is_on;

static struct {
    _Atomic uint64_t installed[EFFORT_COUNT], code_bytes, attempts;
    _Atomic int64_t nanos;
    _Atomic int64_t waiting[QUESTION_COUNT], stale[QUESTION_COUNT];
} stats;

void saved_init(void (*when_due)(Thread *thread))
{
    is_on = true;
    saved_start_writing(when_due);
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

void saved_report(const char *event, const Method *method, const Unit *unit, const Obstacle *obstacle)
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

SavedMethod *saved_method(Method *method, bool is_needed, ByteVector *bytes)
{
    if (method->jit && method->jit->saved)
        return method->jit->saved;
    uint64_t checksum = hooks.cache_find(saved_key(method), bytes);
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

const void *saved_listed_unit(const SavedMethod *saved, const Version *version, ByteVector *list)
{
    if (version->packed)
        return version->packed;
    if (!list->count && hooks.cache_find(saved_key(saved->method), list) != saved->checksum)
        list->count = 0;
    return list->count ? list->items + version->offset : NULL;
}

// The same for any version, whose unit may be left in `apart`.
static const void *packed_unit(const SavedMethod *saved, const Version *version, ByteVector *list,
                               ByteVector *apart)
{
    if (version->packed || !version->listing.stamp)
        return saved_listed_unit(saved, version, list);
    hooks.cache_find(saved_unit_key(saved->method, version), apart);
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
        saved_report("reused", method, &unit, NULL);
    else
        saved_report(state == VERSION_WAITS ? "early" : "stale", method, &unit, &obstacle);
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
