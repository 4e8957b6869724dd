#include "cache/store.h"

#include "base/os.h"

#include <errno.h>

static const char *const suffixes[LEVEL_COUNT] = {"recent", "main", "jdk"};

Store store;

static _Atomic uint32_t is_turn_taken;

uint64_t store_find(Digest key, ByteVector *out)
{
    uint64_t checksum = 0;
    for (Level level = 0; level < LEVEL_COUNT && !checksum; level++)
        checksum = segment_find(&store.segments[level], key, out);
    return checksum;
}

bool store_was_used(Digest key)
{
    for (Level level = 0; level < LEVEL_COUNT; level++)
        if (segment_was_used(&store.segments[level], key))
            return true;
    return false;
}

Segment store_read(Level level)
{
    return folder_read(&store.folder, store.owners[level], suffixes[level]);
}

bool store_write(Level level, SegmentFiller *fill, void *context)
{
    size_t size =
        folder_write(&store.folder, store.owners[level], suffixes[level], store.labels[level], fill, context);
    store.written_bytes += size;
    store.write_error = size ? 0 : errno;
    return size;
}

void store_remove(Level level)
{
    folder_remove(&store.folder, store.owners[level], suffixes[level]);
}

void store_take_turn(void)
{
    while (atomic_exchange(&is_turn_taken, true))
        os_futex_wait(&is_turn_taken, true, OS_NO_DEADLINE);
}

void store_end_turn(void)
{
    is_turn_taken = false;
    os_futex_wake(&is_turn_taken, 1);
}
