#include "cache/news.h"

#include "base/os.h"
#include "cache/merge.h"
#include "cache/store.h"

// A file is written again only if this share of it would be new.
#define RECENT_NEWS_DIVISOR 32
#define JDK_NEWS_DIVISOR 8

// Of the records that are handed in between two saves.
#define PENDING_LIMIT (16 * MB)

typedef struct Pending {
    struct Pending *next;
    Digest key;
    uint32_t length;
    uint8_t data[];
} Pending;

static Pending *_Atomic pending;
static _Atomic size_t pending_size;

void news_add(Digest key, Bytes bytes)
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

static void write_pending(SegmentWriter *writer)
{
    pending_size = 0;
    for (Pending *record = atomic_exchange(&pending, NULL), *next; record; record = next) {
        next = record->next;
        segment_add(writer, record->key, (Bytes){record->data, record->length});
        free(record);
    }
}

static void add_to_segment(void *writer, Digest key, Bytes record)
{
    segment_add(writer, key, record);
}

void news_write(Thread *thread, Shelf shelf, SegmentWriter *writer)
{
    saved_write(thread, shelf, add_to_segment, writer);
    if (shelf == SHELF_PROGRAM)
        write_pending(writer);
}

// ---- Saving ----

typedef struct Save {
    Thread *thread;
    Level level;
} Save;

static void fill(SegmentWriter *writer, void *context)
{
    const Save *save = context;
    news_write(save->thread, save->level == LEVEL_JDK ? SHELF_JDK : SHELF_PROGRAM, writer);
    if (save->level == LEVEL_RECENT)
        merge_note_usage(writer);
    Segment current = store_read(save->level);
    segment_carry_over(writer, &current, store_was_used);
    segment_close(&current);
}

static void write_level(Thread *thread, Level level)
{
    store_write(level, fill, &(Save){thread, level});
}

// A program's first records become its main ones.
static Level level_for_program(void)
{
    Segment main = store_read(LEVEL_MAIN);
    Level level = main.header ? LEVEL_RECENT : LEVEL_MAIN;
    segment_close(&main);
    return level;
}

void news_save(Thread *thread)
{
    store_take_turn();
    bool saves_program =
        saved_news(SHELF_PROGRAM) + pending_size > store.segments[LEVEL_RECENT].size / RECENT_NEWS_DIVISOR;
    bool saves_jdk = saved_news(SHELF_JDK) > store.segments[LEVEL_JDK].size / JDK_NEWS_DIVISOR;
    if (saves_program || saves_jdk) {
        int64_t start = os_monotonic_nanos();
        if (saves_program)
            write_level(thread, level_for_program());
        if (saves_jdk)
            write_level(thread, LEVEL_JDK);
        folder_trim(&store.folder);
        store.writing_nanos += os_monotonic_nanos() - start;
    }
    store_end_turn();
}
