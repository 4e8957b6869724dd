// Code for a processor with fewer features runs here too. So those are a record of the segment, not part of
// its name.

#include "cache/packaged.h"

#include "cache/news.h"
#include "cache/program.h"
#include "cache/store.h"
#include "compiler/machine.h"
#include "jit/jit.h"

static Digest features_key(void)
{
    return digest_add_text((Digest){0}, "features");
}

static void name_segment(const char *folder, bool is_finished)
{
    store.folder = (Folder){.path = must_format("%s", folder), .is_packaged = is_finished};
    store.labels[LEVEL_MAIN] = program_name();
    store.owners[LEVEL_MAIN] = program_setting();
}

bool packaged_code_open(const char *folder)
{
    name_segment(folder, true);
    Segment *segment = &store.segments[LEVEL_MAIN];
    *segment = store_read(LEVEL_MAIN);
    AUTO_BYTES needed = {0};
    if (!segment_find(segment, features_key(), &needed) ||
        *(unsigned *)needed.items & ~machine_detect_features())
        segment_close(segment);
    return segment->header;
}

void packaged_code_begin(const char *folder)
{
    name_segment(folder, false);
    jit_expect_no_other_run();
}

static void fill(SegmentWriter *writer, void *thread)
{
    unsigned features = machine_detect_features();
    segment_add(writer, features_key(), (Bytes){(const uint8_t *)&features, sizeof features});
    news_write(thread, SHELF_PROGRAM, writer);
}

void packaged_code_finish(Thread *thread)
{
    jit_complete_code(thread);
    if (!store_write(LEVEL_MAIN, fill, thread))
        fprintf(stderr, "Error: cannot write the package's code: %s\n", strerror(store.write_error));
}
