// A segment gives back what it was given. Once damaged, it gives each record unchanged or not at all.
#include "cache/segment.h"
#include "random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

enum { RECORD_COUNT = 200, LONGEST_RECORD = 90 };

static const Digest owner = {1, 2};
static uint8_t noise[RECORD_COUNT + LONGEST_RECORD];

// Few tags, so that the index has collisions.
static Digest key_of(uint32_t number)
{
    return (Digest){.low = (number + 1) * 2ULL, .high = number % 50 * 7ULL};
}

static Bytes record_of(uint32_t number)
{
    return (Bytes){noise + number, number % LONGEST_RECORD};
}

static void fill(SegmentWriter *writer, UNUSED const Segment *old)
{
    for (uint32_t i = 0; i < RECORD_COUNT; i++)
        segment_add(writer, key_of(i), record_of(i));
}

static bool is_even(Digest key)
{
    return (key.low / 2 - 1) % 2 == 0;
}

static void carry_over(SegmentWriter *writer, const Segment *old)
{
    segment_carry_over(writer, old, is_even);
}

static int write_file(void (*add)(SegmentWriter *writer, const Segment *old), const Segment *old)
{
    int file = memfd_create("segment", 0);
    FILE *out = fdopen(dup(file), "w");
    SegmentWriter writer = segment_begin(out, owner, "label");
    add(&writer, old);
    assert_true(segment_finish(&writer));
    fclose(out);
    return file;
}

static Segment take_file(int file)
{
    Segment segment = segment_open(file, &owner);
    close(file);
    return segment;
}

// Fails if any record differs from what was written.
static int count_intact(const Segment *segment)
{
    int count = 0;
    AUTO_BYTES found = {0};
    for (uint32_t i = 0; i < RECORD_COUNT; i++) {
        if (!segment_find(segment, key_of(i), &found))
            continue;
        assert_int_equal(found.count, record_of(i).length);
        assert_memory_equal(found.items, record_of(i).data, found.count);
        count++;
    }
    assert_false(segment_find(segment, key_of(RECORD_COUNT), &found));
    return count;
}

static int make_noise(UNUSED void **state)
{
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)random_below(256);
    return 0;
}

static void finds_all_records(UNUSED void **state)
{
    Segment segment = take_file(write_file(fill, NULL));
    assert_false(segment_was_used(&segment, key_of(7)));
    assert_int_equal(count_intact(&segment), RECORD_COUNT);
    assert_true(segment_was_used(&segment, key_of(7)));
    assert_string_equal(segment.header->label, "label");
    segment_close(&segment);
}

static void add_twice(SegmentWriter *writer, const Segment *old)
{
    fill(writer, old);
    segment_add(writer, key_of(3), record_of(4));
}

static void keeps_the_first_record_of_a_key(UNUSED void **state)
{
    Segment segment = take_file(write_file(add_twice, NULL));
    assert_int_equal(segment.header->record_count, RECORD_COUNT);
    assert_int_equal(count_intact(&segment), RECORD_COUNT);
    segment_close(&segment);
}

static void may_be_empty(UNUSED void **state)
{
    Segment segment = take_file(write_file(carry_over, &(Segment){0}));
    assert_non_null(segment.header);
    assert_int_equal(count_intact(&segment), 0);
    segment_close(&segment);
}

static void refuses_another_owner_and_every_truncation(UNUSED void **state)
{
    int file = write_file(fill, NULL);
    assert_null(segment_open(file, &(Digest){1, 3}).header);
    for (off_t size = lseek(file, 0, SEEK_END) - 1; size >= 0; size--) {
        assert_int_equal(ftruncate(file, size), 0);
        assert_null(segment_open(file, &owner).header);
    }
    close(file);
}

static void survives_truncation_while_open(UNUSED void **state)
{
    int file = write_file(fill, NULL);
    Segment segment = segment_open(file, &owner);
    assert_int_equal(ftruncate(file, segment.header->index_offset / 2), 0);
    assert_in_range(count_intact(&segment), RECORD_COUNT / 4, RECORD_COUNT * 3 / 4);
    segment_close(&segment);
    close(file);
}

static void drops_records_that_stay_unused(UNUSED void **state)
{
    Segment segment = take_file(write_file(fill, NULL));
    for (int copies = 1; copies <= 20; copies++) {
        Segment copy = take_file(write_file(carry_over, &segment));
        segment_close(&segment);
        segment = copy;
        if (copies == 3)
            assert_int_equal(count_intact(&segment), RECORD_COUNT);
    }
    assert_int_equal(count_intact(&segment), RECORD_COUNT / 2);
    AUTO_BYTES found = {0};
    assert_true(segment_find(&segment, key_of(0), &found));
    segment_close(&segment);
}

// A bit is flipped, or a run of bytes is zeroed, filled with noise, or replaced by another part of the file.
static void damage(uint8_t *bytes, uint32_t size)
{
    uint32_t length = 1 + random_below(64), at = random_below(size - length);
    switch (random_below(4)) {
    case 0: bytes[at] ^= 1 << random_below(8); break;
    case 1: memset(bytes + at, 0, length); break;
    case 2: memcpy(bytes + at, noise + random_below(RECORD_COUNT), length); break;
    default: memmove(bytes + (at & ~3U), bytes + (random_below(size - length) & ~3U), length); break;
    }
}

static void survives_random_damage(UNUSED void **state)
{
    int refused = 0, partial = 0;
    for (int round = 0; round < 400; round++) {
        int file = write_file(fill, NULL);
        uint32_t size = (uint32_t)lseek(file, 0, SEEK_END);
        uint8_t *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        for (uint32_t hits = 1 + random_below(8); hits > 0; hits--)
            damage(bytes, size);
        munmap(bytes, size);

        Segment segment = take_file(file), copy = take_file(write_file(carry_over, &segment));
        int intact = count_intact(&segment);
        refused += !segment.header;
        partial += intact > RECORD_COUNT / 2 && intact < RECORD_COUNT;
        count_intact(&copy);
        segment_close(&segment);
        segment_close(&copy);
    }
    assert_true(refused > 2 && partial > 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_all_records),
        cmocka_unit_test(keeps_the_first_record_of_a_key),
        cmocka_unit_test(may_be_empty),
        cmocka_unit_test(refuses_another_owner_and_every_truncation),
        cmocka_unit_test(survives_truncation_while_open),
        cmocka_unit_test(drops_records_that_stay_unused),
        cmocka_unit_test(survives_random_damage),
    };
    return cmocka_run_group_tests(tests, make_noise, NULL);
}
