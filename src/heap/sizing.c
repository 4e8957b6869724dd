// How large the areas are.
//
// Fresh memory is dear and cached memory cheap, and what survives one collection mostly survives many,
// so that a larger eden often saves little. It starts small, and doubles only once collections have
// cost several times what the new memory will, and while they take a noticeable share of the time. Past
// a footprint target that follows the size of old, that share must be heavy. It halves when they take
// almost none.
//
// Old may grow by a fraction of what the last full collection left, and by more if full collections are
// costly. As old nears -Xmx the young areas give way, so nearly all of the heap can hold live data.
#include "base/options.h"
#include "base/os.h"
#include "heap/collector.h"

#define FIRST_EDEN_BYTES (8 * MB)
#define EDEN_FOOTPRINT_BYTES (32 * MB) // The target while old is small.
#define HEAVY_FOOTPRINT_FACTOR 8
#define EDEN_BYTES_PER_SURVIVOR_BYTE 4
#define FIRST_OLD_LIMIT_BYTES (64 * MB)
#define MIN_OLD_GROWTH_BYTES (32 * MB)
#define MIN_FREE_BYTES (256 * KB)
#define MIN_FREE_DIVISOR 50

// Shares of the elapsed time that collections take.
#define NEGLIGIBLE_SHARE 0.002
#define NOTICEABLE_SHARE 0.03
#define HEAVY_SHARE 0.08

// Young collections must have taken this long at the present size, for each megabyte that eden gains.
#define NANOS_PER_NEW_MEGABYTE 5000000

#define AVERAGED_COLLECTIONS 4
#define MAX_PROMOTION_AGE 6
#define MAX_EAGER_COLLECTIONS 16
#define MAX_PREPARED_BYTES (16 * MB)

static size_t eden_target = FIRST_EDEN_BYTES;
static double young_share; // The ratio of these two moving averages.
static int64_t young_pause_nanos, young_period_nanos;
static int64_t nanos_at_this_size;

static size_t free_bytes(size_t request)
{
    size_t used = area_used_bytes(&heap.old) + area_used_bytes(heap.from) + request;
    return heap.max_bytes - MIN(used, heap.max_bytes);
}

bool sizing_is_exhausted(size_t request)
{
    return free_bytes(request) < MAX(heap.max_bytes / MIN_FREE_DIVISOR, MIN_FREE_BYTES);
}

// A request that is going to be refused must not squeeze what comes after it.
static size_t granted_bytes(size_t request)
{
    return sizing_is_exhausted(request) ? 0 : request;
}

// Half of what is free is left for the copies.
static void resize_young(size_t request)
{
    area_resize(&heap.eden, MIN(eden_target, free_bytes(granted_bytes(request)) / 2));
    size_t survivor_bytes = area_capacity_bytes(&heap.eden) / EDEN_BYTES_PER_SURVIVOR_BYTE;
    area_resize(heap.from, survivor_bytes);
    area_resize(heap.to, survivor_bytes);
}

// A quarter of what is free stays out of reach, so that eden is still of some use at the limit.
static void resize_old(size_t growth, size_t request)
{
    size_t used = area_used_bytes(&heap.old) + granted_bytes(request);
    size_t wanted = MAX(used + growth, MAX(options.initial_heap, FIRST_OLD_LIMIT_BYTES));
    area_resize(&heap.old, MIN(wanted, used + free_bytes(granted_bytes(request)) / 4 * 3));
}

void sizing_initialize(void)
{
    heap.promotion_age = 1;
    resize_old(0, 0);
    resize_young(0);
}

static double share_of_time(const Outcome *outcome)
{
    return (double)outcome->pause_nanos / (double)MAX(outcome->period_nanos, 1);
}

static size_t eden_footprint_target(void)
{
    size_t target = MAX(EDEN_FOOTPRINT_BYTES, MAX(area_used_bytes(&heap.old), options.initial_heap) / 3);
    return align_down(young_share > HEAVY_SHARE ? HEAVY_FOOTPRINT_FACTOR * target : target,
                      OS_HUGE_PAGE_SIZE);
}

static void set_eden_target(size_t bytes)
{
    bytes = MAX(align_down(bytes, OS_HUGE_PAGE_SIZE), FIRST_EDEN_BYTES);
    if (bytes != eden_target)
        nanos_at_this_size = 0;
    eden_target = bytes;
}

static void grow_eden(void)
{
    set_eden_target(MAX(eden_target, MIN(2 * eden_target, eden_footprint_target())));
}

static void choose_eden_target(const Outcome *outcome)
{
    young_pause_nanos += (outcome->pause_nanos - young_pause_nanos) / AVERAGED_COLLECTIONS;
    young_period_nanos += (outcome->period_nanos - young_period_nanos) / AVERAGED_COLLECTIONS;
    young_share = (double)young_pause_nanos / (double)MAX(young_period_nanos, 1);
    nanos_at_this_size += outcome->cost_nanos;
    if (young_share > NOTICEABLE_SHARE &&
        nanos_at_this_size > (int64_t)(eden_target / MB) * NANOS_PER_NEW_MEGABYTE)
        grow_eden();
    else if (young_share < NEGLIGIBLE_SHARE)
        set_eden_target(eden_target / 2);
}

// Few survivors are cheap to keep young until they die. Many are likely to last, and are copied only once
// more. If they do last, the next collections promote at once: twice as many each time that this is so.
static unsigned choose_promotion_age(size_t survivors_before, size_t promoted)
{
    static unsigned eager_run = 1, eager_left;
    size_t capacity = area_capacity_bytes(heap.to);
    if (heap.promotion_age && survivors_before) {
        bool have_lasted = survivors_before > capacity / 4 && promoted > survivors_before / 4 * 3;
        eager_run = have_lasted ? MIN(2 * eager_run, MAX_EAGER_COLLECTIONS) : 1;
        eager_left = have_lasted ? eager_run : 0;
    }
    if (eager_left) {
        eager_left--;
        return 0;
    }
    size_t age = capacity / 4 / MAX(area_used_bytes(heap.from), 1);
    return (unsigned)MAX(1, MIN(age, MAX_PROMOTION_AGE));
}

void sizing_after_young(const Outcome *outcome)
{
    size_t promoted = area_used_bytes(&heap.old) - outcome->old_bytes_before;
    size_t survivors = area_used_bytes(heap.from);
    choose_eden_target(outcome);
    resize_young(outcome->request);
    heap.promotion_age = choose_promotion_age(outcome->survivor_bytes_before, promoted);

    // The next collection is likely to resemble this one.
    area_prepare(&heap.old, MIN(survivors + promoted, MAX_PREPARED_BYTES));
    area_prepare(heap.to, heap.promotion_age ? MIN(survivors, MAX_PREPARED_BYTES) : 0);
}

void sizing_after_full(const Outcome *outcome)
{
    size_t live = area_used_bytes(&heap.old) + granted_bytes(outcome->request);
    size_t growth = MAX(live / 2, MIN_OLD_GROWTH_BYTES);
    resize_old(share_of_time(outcome) > NOTICEABLE_SHARE ? 2 * growth : growth, outcome->request);
    // If most of old has died, it was promoted too soon, and a larger eden is sure to help.
    if (young_share > HEAVY_SHARE && live < outcome->old_bytes_before / 2)
        grow_eden();
    else if (young_share < NOTICEABLE_SHARE)
        set_eden_target(MIN(eden_target, MAX(eden_target / 2, eden_footprint_target())));
    resize_young(outcome->request);
}
