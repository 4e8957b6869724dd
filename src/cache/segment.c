#include "cache/segment.h"

#include <sys/mman.h>
#include <sys/stat.h>

#define SIZE_LIMIT (96 * MB)
#define AGE_LIMIT 12
#define ALIGNMENT 8

// Of a segment that is being copied, so that a program's peak memory does not show it.
#define RESIDENT_LIMIT (2 * MB)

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
    return digest_add((Digest){key.low ^ owner.low, key.high ^ owner.high}, bytes.data, bytes.length).low;
}

static uint32_t tag_of(Digest key)
{
    return (uint32_t)key.high;
}

// ---- Reading ----

static bool is_whole(const SegmentHeader *header, size_t size)
{
    return header->checksum == header_checksum(header) &&
           header->index_offset + header->slot_count * sizeof(SegmentSlot) == size;
}

Segment segment_map(int file, const Digest *owner)
{
    struct stat status;
    if (fstat(file, &status) != 0 || status.st_size < (off_t)sizeof(SegmentHeader))
        return (Segment){0};
    size_t size = (size_t)status.st_size;
    SegmentHeader *header = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (header == MAP_FAILED)
        return (Segment){0};
    if (is_whole(header, size) && (!owner || digest_equals(header->owner, *owner)))
        return (Segment){header, size, must_allocate(header->slot_count * sizeof(_Atomic bool))};
    munmap(header, size);
    return (Segment){0};
}

void segment_unmap(Segment *segment)
{
    if (segment->header)
        munmap((void *)segment->header, segment->size);
    free((void *)segment->is_used);
    *segment = (Segment){0};
}

static const SegmentSlot *slots_of(const Segment *segment)
{
    return (const SegmentSlot *)((const char *)segment->header + segment->header->index_offset);
}

// NULL if the slot is empty, or leads out of the records.
static const RecordHeader *record_at(const Segment *segment, SegmentSlot slot)
{
    bool is_inside = slot.offset && slot.offset % ALIGNMENT == 0 &&
                     slot.offset + sizeof(RecordHeader) + slot.size <= segment->header->index_offset;
    return is_inside ? (const RecordHeader *)((const char *)segment->header + slot.offset) : NULL;
}

static Bytes checked_bytes(const Segment *segment, SegmentSlot slot)
{
    const RecordHeader *record = record_at(segment, slot);
    Bytes bytes = {(const uint8_t *)(record + 1), slot.size};
    return record->checksum == record_checksum(segment->header->owner, record->key, bytes) ? bytes
                                                                                           : (Bytes){0};
}

static const SegmentSlot *find_slot(const Segment *segment, Digest key)
{
    uint32_t count = segment->header ? segment->header->slot_count : 0;
    for (uint32_t step = 0; step < count; step++) {
        const SegmentSlot *slot = &slots_of(segment)[(tag_of(key) + step) & (count - 1)];
        if (!slot->offset)
            break;
        const RecordHeader *record = slot->tag == tag_of(key) ? record_at(segment, *slot) : NULL;
        if (record && digest_equals(record->key, key))
            return slot;
    }
    return NULL;
}

Bytes segment_find(const Segment *segment, Digest key)
{
    const SegmentSlot *slot = find_slot(segment, key);
    if (!slot)
        return (Bytes){0};
    atomic_store_explicit(&segment->is_used[slot - slots_of(segment)], true, memory_order_relaxed);
    return checked_bytes(segment, *slot);
}

bool segment_was_used(const Segment *segment, Digest key)
{
    const SegmentSlot *slot = find_slot(segment, key);
    return slot && segment->is_used[slot - slots_of(segment)];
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
    static const uint8_t padding[ALIGNMENT];
    size_t padded = align_up(bytes.length, ALIGNMENT);
    map_put(&writer->keys, record.key.low | 1, writer);
    VECTOR_PUSH(NULL, writer->slots,
                (SegmentSlot){tag_of(record.key), writer->header.index_offset, bytes.length, age});
    fwrite(&record, sizeof record, 1, writer->out);
    fwrite(bytes.data, 1, bytes.length, writer->out);
    fwrite(padding, 1, padded - bytes.length, writer->out);
    writer->header.index_offset += (uint32_t)(sizeof record + padded);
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

static void drop_pages(const Segment *segment)
{
    if (segment->header)
        madvise((void *)segment->header, segment->size, MADV_DONTNEED);
}

// The youngest go first: they then lie together, and it is the oldest that find no room.
void segment_carry_over(SegmentWriter *writer, const Segment *old, bool (*was_used)(Digest key))
{
    VECTOR(SegmentSlot) kept = {0};
    for (uint32_t i = 0; old->header && i < old->header->slot_count; i++) {
        SegmentSlot slot = slots_of(old)[i];
        if (record_at(old, slot))
            VECTOR_PUSH(NULL, kept, slot);
    }
    if (kept.count)
        qsort(kept.items, kept.count, sizeof *kept.items, compare_age_then_place);
    size_t next_drop = writer->header.index_offset + RESIDENT_LIMIT;
    VECTOR_EACH (slot, kept) {
        if (writer->header.index_offset > next_drop) {
            drop_pages(old);
            next_drop = writer->header.index_offset + RESIDENT_LIMIT;
        }
        const RecordHeader *record = record_at(old, *slot);
        unsigned age = was_used(record->key) ? 0 : slot->age + 1U;
        Bytes bytes = age < AGE_LIMIT && accepts(writer, record->key, slot->size) ? checked_bytes(old, *slot)
                                                                                  : (Bytes){0};
        if (bytes.data)
            write_record(writer, *record, bytes, age);
    }
    drop_pages(old);
    free(kept.items);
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
