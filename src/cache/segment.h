// A segment is one file of the cache: records that are found by key. It never changes once it has its name.
//
//   | header | record | record | ... | index |         record: | key | checksum | bytes |
//
// Nothing in it is trusted before its checksum has been, so damage costs only the records that it hits.
// Records are read and not mapped: most of their bytes are needed once, and would stay in a program's memory.
#pragma once

#include "base/digest.h"
#include "base/map.h"
#include "base/vector.h"

#include <stdio.h>

enum { SEGMENT_LABEL_SIZE = 96 };

typedef struct SegmentHeader {
    Digest owner; // All that its records depend on: the VM's build, the processor, options and the program.
    char label[SEGMENT_LABEL_SIZE]; // For people.
    uint32_t index_offset;
    uint32_t slot_count; // A power of two.
    uint64_t record_count;
    uint64_t checksum;
} SegmentHeader;

// The index is a hash table of these.
typedef struct SegmentSlot {
    uint32_t tag;    // Of the key.
    uint32_t offset; // 0 in an empty slot.
    uint32_t size : 27;
    uint32_t age : 5; // How often the record was copied since a run last used it.
} SegmentSlot;

// A zeroed one is empty.
typedef struct Segment {
    SegmentHeader *header;
    SegmentSlot *slots;
    _Atomic bool *is_used; // By slot.
    size_t size;
    int file;
} Segment;

// Reads the index of an open file, and keeps a descriptor of its own. It is empty if the file is not a
// segment, or not of `owner`, which may be NULL for any.
Segment segment_open(int file, const Digest *owner);
void segment_close(Segment *segment);

// Replaces the contents of `out` by the record, and returns its checksum. Returns 0 if there is no such
// record, or it is damaged. Thread-safe.
uint64_t segment_find(const Segment *segment, Digest key, ByteVector *out);

// May be a false yes.
bool segment_was_used(const Segment *segment, Digest key);

// ---- Writing ----

typedef struct SegmentWriter {
    FILE *out;
    SegmentHeader header;
    VECTOR(SegmentSlot) slots;
    Map keys;
} SegmentWriter;

SegmentWriter segment_begin(FILE *out, Digest owner, const char *label);

// The first record with a key counts. Those that would make the segment too large are left out.
void segment_add(SegmentWriter *writer, Digest key, Bytes bytes);

// Adds the records of an older segment, but for those that have long been out of use.
void segment_carry_over(SegmentWriter *writer, const Segment *old, bool (*was_used)(Digest key));

// Returns whether all was written. The caller closes the file.
bool segment_finish(SegmentWriter *writer);
