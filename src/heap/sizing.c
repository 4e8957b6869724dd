// How large the areas are.
//
// Fresh memory is dear and cached memory cheap, so eden starts small. It doubles while young
// collections take a noticeable share of the time, up to a footprint target that follows the size
// of old, and halves when they take almost none. Old may grow by a fraction of what the last full
// collection left, and by more if full collections are costly. As old nears -Xmx the young areas
// give way, so nearly all of the heap can hold live data.
#include "base/options.h"
#include "base/os.h"
#include "heap/collector.h"

#define FIRST_EDEN_BYTES (8 * MB)
#define EDEN_FOOTPRINT_BYTES (32 * MB) // The target while old is small.
#define EDEN_BYTES_PER_SURVIVOR_BYTE 4
#define FIRST_OLD_LIMIT_BYTES (64 * MB)
#define MIN_OLD_GROWTH_BYTES (32 * MB)
#define MIN_FREE_BYTES (256 * KB)
#define MIN_FREE_DIVISOR 50

// Shares of the elapsed time that collections take.
#define NEGLIGIBLE_SHARE 0.002
#define NOTICEABLE_SHARE 0.03
#define HEAVY_SHARE 0.15

#define MAX_PROMOTION_AGE 6

static size_t eden_target = FIRST_EDEN_BYTES;
static double young_share = NOTICEABLE_SHARE / 2; // A moving average.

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

static double share_of_time(int64_t pause_nanos, int64_t running_nanos)
{
    return (double)pause_nanos / (double)MAX(pause_nanos + running_nanos, 1);
}

static size_t eden_footprint_target(void)
{
    size_t target = MAX(EDEN_FOOTPRINT_BYTES, MAX(area_used_bytes(&heap.old), options.initial_heap) / 3);
    return align_down(young_share > HEAVY_SHARE ? 2 * target : target, OS_HUGE_PAGE_SIZE);
}

// Few survivors are cheap to keep young until they die. Many are likely to last, and are copied only once
// more.
static unsigned choose_promotion_age(void)
{
    size_t capacity = area_capacity_bytes(heap.to);
    size_t age = capacity / 4 / MAX(area_used_bytes(heap.from), 1);
    return (unsigned)MAX(1, MIN(age, MAX_PROMOTION_AGE));
}

void sizing_after_young(int64_t pause_nanos, int64_t running_nanos, size_t request)
{
    young_share = (2 * young_share + share_of_time(pause_nanos, running_nanos)) / 3;
    if (young_share > NOTICEABLE_SHARE)
        eden_target = MAX(eden_target, MIN(2 * eden_target, eden_footprint_target()));
    else if (young_share < NEGLIGIBLE_SHARE)
        eden_target = MAX(align_down(eden_target / 2, OS_HUGE_PAGE_SIZE), FIRST_EDEN_BYTES);
    resize_young(request);
    heap.promotion_age = choose_promotion_age();
}

void sizing_after_full(int64_t pause_nanos, int64_t running_nanos, size_t request)
{
    size_t live = area_used_bytes(&heap.old) + granted_bytes(request);
    size_t growth = MAX(live / 2, MIN_OLD_GROWTH_BYTES);
    resize_old(share_of_time(pause_nanos, running_nanos) > NOTICEABLE_SHARE ? 2 * growth : growth, request);
    eden_target = MIN(eden_target, eden_footprint_target());
    resize_young(request);
}
