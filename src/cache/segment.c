#include "cache/segment.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define SIZE_LIMIT (96 * MB)
#define AGE_LIMIT 12

typedef struct RecordHeader {
    Digest key;
    uint64_t checksum;
} RecordHeader;

static uint64_t header_checksum(const SegmentHeader *header)
{
    return digest_add((Digest){0}, header, offsetof(SegmentHeader, checksum)).low;
}

static uint64_t record_checksum(Digest owner, Digest key, Bytes bytes)
{
    return digest_add((Digest){key.low ^ owner.low, key.high ^ owner.high}, bytes.data, bytes.length).low | 1;
}

static uint32_t tag_of(Digest key)
{
    return (uint32_t)key.high;
}

// ---- Reading ----

static bool read_at(int file, void *data, size_t size, size_t offset)
{
    return pread(file, data, size, (off_t)offset) == (ssize_t)size;
}

Segment segment_open(int file, const Digest *owner)
{
    struct stat status;
    SegmentHeader header;
    if (fstat(file, &status) != 0 || !read_at(file, &header, sizeof header, 0))
        return (Segment){0};
    size_t index_size = header.slot_count * sizeof(SegmentSlot);
    if (header.checksum != header_checksum(&header) ||
        header.index_offset + index_size != (size_t)status.st_size ||
        (owner && !digest_equals(header.owner, *owner)))
        return (Segment){0};

    Segment segment = {memcpy(must_allocate(sizeof header), &header, sizeof header),
                       must_reallocate(NULL, index_size),
                       must_allocate(header.slot_count * sizeof(_Atomic bool)), (size_t)status.st_size,
                       fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
    if (!read_at(segment.file, segment.slots, index_size, header.index_offset))
        segment_close(&segment);
    return segment;
}

void segment_close(Segment *segment)
{
    if (segment->header)
        close(segment->file);
    free(segment->header);
    free(segment->slots);
    free((void *)segment->is_used);
    *segment = (Segment){0};
}

// The checksum is 0 unless the record is whole.
static RecordHeader read_record(const Segment *segment, SegmentSlot slot, ByteVector *out)
{
    RecordHeader record;
    size_t size = sizeof record + slot.size;
    if (slot.offset + size > segment->header->index_offset)
        return (RecordHeader){0};
    out->count = 0;
    VECTOR_RESERVE(NULL, *out, slot.size + 1U);
    out->count = slot.size;
    struct iovec parts[] = {{&record, sizeof record}, {out->items, slot.size}};
    bool is_whole = preadv(segment->file, parts, COUNT_OF(parts), slot.offset) == (ssize_t)size &&
                    record.checksum ==
                        record_checksum(segment->header->owner, record.key, (Bytes){out->items, slot.size});
    return is_whole ? record : (RecordHeader){0};
}

// The next slot that has the key's tag, or NULL. `step` starts at 0.
static const SegmentSlot *next_slot(const Segment *segment, Digest key, uint32_t *step)
{
    for (uint32_t count = segment->header ? segment->header->slot_count : 0; *step < count;) {
        const SegmentSlot *slot = &segment->slots[(tag_of(key) + (*step)++) & (count - 1)];
        if (!slot->offset)
            break;
        if (slot->tag == tag_of(key))
            return slot;
    }
    return NULL;
}

uint64_t segment_find(const Segment *segment, Digest key, ByteVector *out)
{
    uint32_t step = 0;
    for (const SegmentSlot *slot; (slot = next_slot(segment, key, &step));) {
        RecordHeader record = read_record(segment, *slot, out);
        if (record.checksum && digest_equals(record.key, key)) {
            atomic_store_explicit(&segment->is_used[slot - segment->slots], true, memory_order_relaxed);
            return record.checksum;
        }
    }
    out->count = 0;
    return 0;
}

bool segment_was_used(const Segment *segment, Digest key)
{
    uint32_t step = 0;
    for (const SegmentSlot *slot; (slot = next_slot(segment, key, &step));)
        if (segment->is_used[slot - segment->slots])
            return true;
    return false;
}

// ---- Writing ----

SegmentWriter segment_begin(FILE *out, Digest owner, const char *label)
{
    SegmentWriter writer = {.out = out, .header = {.owner = owner, .index_offset = sizeof(SegmentHeader)}};
    snprintf(writer.header.label, sizeof writer.header.label, "%s", label);
    fwrite(&writer.header, sizeof writer.header, 1, out);
    return writer;
}

static bool accepts(const SegmentWriter *writer, Digest key, size_t size)
{
    return writer->header.index_offset + size < SIZE_LIMIT && !map_get(&writer->keys, key.low | 1);
}

static void write_record(SegmentWriter *writer, RecordHeader record, Bytes bytes, unsigned age)
{
    map_put(&writer->keys, record.key.low | 1, writer);
    VECTOR_PUSH(NULL, writer->slots,
                (SegmentSlot){tag_of(record.key), writer->header.index_offset, bytes.length, age});
    fwrite(&record, sizeof record, 1, writer->out);
    fwrite(bytes.data, 1, bytes.length, writer->out);
    writer->header.index_offset += (uint32_t)(sizeof record + bytes.length);
}

void segment_add(SegmentWriter *writer, Digest key, Bytes bytes)
{
    if (accepts(writer, key, bytes.length))
        write_record(writer, (RecordHeader){key, record_checksum(writer->header.owner, key, bytes)}, bytes,
                     0);
}

static int compare_age_then_place(const void *left, const void *right)
{
    const SegmentSlot *a = left, *b = right;
    return a->age != b->age ? a->age - b->age : (a->offset > b->offset) - (a->offset < b->offset);
}

// The youngest go first, so it is the oldest that find no room.
void segment_carry_over(SegmentWriter *writer, const Segment *old, bool (*was_used)(Digest key))
{
    VECTOR(SegmentSlot) slots = {0};
    for (uint32_t i = 0; old->header && i < old->header->slot_count; i++)
        if (old->slots[i].offset)
            VECTOR_PUSH(NULL, slots, old->slots[i]);
    if (slots.count)
        qsort(slots.items, slots.count, sizeof *slots.items, compare_age_then_place);
    AUTO_BYTES bytes = {0};
    VECTOR_EACH (slot, slots) {
        RecordHeader record = read_record(old, *slot, &bytes);
        unsigned age = was_used(record.key) ? 0 : slot->age + 1U;
        if (record.checksum && age < AGE_LIMIT && accepts(writer, record.key, bytes.count))
            write_record(writer, record, (Bytes){bytes.items, bytes.count}, age);
    }
    free(slots.items);
}

bool segment_finish(SegmentWriter *writer)
{
    SegmentHeader *header = &writer->header;
    header->record_count = writer->slots.count;
    header->slot_count = 2U << log2_ceiling(writer->slots.count);
    header->checksum = header_checksum(header);

    AUTO_FREE SegmentSlot *index = must_allocate(header->slot_count * sizeof *index);
    VECTOR_EACH (slot, writer->slots) {
        uint32_t at = slot->tag;
        while (index[at & (header->slot_count - 1)].offset)
            at++;
        index[at & (header->slot_count - 1)] = *slot;
    }
    free(writer->slots.items);
    map_free(&writer->keys);

    FILE *out = writer->out;
    fwrite(index, sizeof *index, header->slot_count, out);
    return fseek(out, 0, SEEK_SET) == 0 && fwrite(header, sizeof *header, 1, out) == 1 && fflush(out) == 0 &&
           !ferror(out);
}
