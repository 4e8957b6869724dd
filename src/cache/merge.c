#include "cache/merge.h"

#include "base/os.h"
#include "cache/store.h"

// The recent records join the main ones when they are this share of those.
#define MERGE_DIVISOR 6
#define SMALLEST_MERGE (1 * MB)

#define STACK_SIZE (256 * KB)

// The files as they are when the merge begins.
static Segment old_recent, old_main;

static Digest usage_key(const Segment *main)
{
    return digest_add_number(main->header->owner, main->header->checksum);
}

void merge_note_usage(SegmentWriter *recent)
{
    const Segment *main = &store.segments[LEVEL_MAIN];
    if (main->header)
        segment_add(recent, usage_key(main),
                    (Bytes){(const uint8_t *)main->is_used, main->header->slot_count});
}

static bool was_used_last_run(Digest key)
{
    return segment_was_used(&old_main, key);
}

static bool is_young(UNUSED Digest key)
{
    return true;
}

static void fill(SegmentWriter *writer, UNUSED void *context)
{
    AUTO_BYTES usage = {0};
    if (old_main.header && segment_find(&old_recent, usage_key(&old_main), &usage) &&
        usage.count == old_main.header->slot_count)
        memcpy((void *)old_main.is_used, usage.items, usage.count);
    segment_carry_over(writer, &old_recent, is_young);
    segment_carry_over(writer, &old_main, was_used_last_run);
}

static void *merge(UNUSED void *unused)
{
    old_recent = store_read(LEVEL_RECENT);
    old_main = store_read(LEVEL_MAIN);
    if (old_recent.header && store_write(LEVEL_MAIN, fill, NULL))
        store_remove(LEVEL_RECENT);
    segment_close(&old_recent);
    segment_close(&old_main);
    store_end_turn();
    return NULL;
}

void merge_start_if_due(void)
{
    if (store.segments[LEVEL_RECENT].size <=
        MAX(store.segments[LEVEL_MAIN].size / MERGE_DIVISOR, SMALLEST_MERGE))
        return;
    store_take_turn();
    if (!os_start_thread(merge, NULL, STACK_SIZE))
        store_end_turn();
}
