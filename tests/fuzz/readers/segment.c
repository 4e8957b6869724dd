// A damaged file of the cache gives each record unchanged or not at all, and so does a copy of it.
//
// No mutation finds a checksum, so an input is a recipe:
//
//   | flags | record count | key and size of each record | offset and byte of each change ... |
//
// What a whole record holds is the VM's own machine code, and is trusted.
#include "cache/segment.h"

#include "target.h"

#include <sys/mman.h>
#include <unistd.h>

enum { RESEALS_HEADER = 1, CUTS_BEFORE_OPENING = 2, CUTS_WHILE_OPEN = 4 };
enum { KEY_COUNT = 256, ABSENT = -1 };

static const Digest owner = {1, 2};
static uint8_t contents[2 * KEY_COUNT];
static int sizes[KEY_COUNT];

static uint8_t take_byte(Bytes *input)
{
    if (!input->length)
        return 0;
    input->length--;
    return *input->data++;
}

static uint32_t take_offset(Bytes *input, off_t size)
{
    uint32_t high = take_byte(input);
    return (high << 8 | take_byte(input)) % (uint32_t)size;
}

// Few tags, so that the index has collisions.
static Digest key_of(unsigned number)
{
    return (Digest){.low = (number + 1) * 2ULL, .high = number % 50 * 7ULL};
}

static bool is_even(Digest key)
{
    return key.low % 4 == 0;
}

static SegmentWriter begin_file(void)
{
    return segment_begin(fdopen(memfd_create("segment", 0), "w"), owner, "label");
}

static int finish_file(SegmentWriter *writer)
{
    CHECK(segment_finish(writer));
    int file = dup(fileno(writer->out));
    fclose(writer->out);
    return file;
}

static int write_records(Bytes *input)
{
    for (unsigned i = 0; i < sizeof contents; i++)
        contents[i] = (uint8_t)(i * 37);
    memset(sizes, ABSENT, sizeof sizes);
    SegmentWriter writer = begin_file();
    for (unsigned count = take_byte(input) % 32; count; count--) {
        uint8_t key = take_byte(input), size = take_byte(input);
        segment_add(&writer, key_of(key), (Bytes){contents + key, size});
        if (sizes[key] == ABSENT)
            sizes[key] = size;
    }
    return finish_file(&writer);
}

static void reseal_header(int file)
{
    SegmentHeader header;
    CHECK(pread(file, &header, sizeof header, 0) == sizeof header);
    header.checksum = digest_add((Digest){0}, &header, offsetof(SegmentHeader, checksum)).low;
    CHECK(pwrite(file, &header, sizeof header, 0) == sizeof header);
}

static void check_records(const Segment *segment)
{
    AUTO_BYTES found = {0};
    for (unsigned key = 0; key < KEY_COUNT; key++) {
        if (segment_find(segment, key_of(key), &found)) {
            CHECK((int)found.count == sizes[key] && memcmp(found.items, contents + key, found.count) == 0);
            CHECK(segment_was_used(segment, key_of(key)));
        }
    }
}

static void consume(Bytes input)
{
    uint8_t flags = take_byte(&input);
    int file = write_records(&input);
    off_t size = lseek(file, 0, SEEK_END), cut = take_offset(&input, size);
    while (input.length) {
        uint32_t offset = take_offset(&input, size);
        CHECK(pwrite(file, &(uint8_t){take_byte(&input)}, 1, offset) == 1);
    }
    if (flags & RESEALS_HEADER)
        reseal_header(file);
    CHECK(ftruncate(file, flags & CUTS_BEFORE_OPENING ? cut : size) == 0);
    Segment segment = segment_open(file, &owner);
    CHECK(ftruncate(file, flags & CUTS_WHILE_OPEN ? cut : size) == 0);
    close(file);
    check_records(&segment);

    SegmentWriter writer = begin_file();
    segment_carry_over(&writer, &segment, is_even);
    segment_close(&segment);
    file = finish_file(&writer);
    segment = segment_open(file, &owner);
    close(file);
    CHECK(segment.header);
    check_records(&segment);
    segment_close(&segment);
}
