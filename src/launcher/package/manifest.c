// A jar is a zip file, perhaps after a script that starts it. Its numbers are little-endian, and its offsets
// count from the first entry.
//
//   | script | entry | entry | ... | directory | [zip64 end | zip64 locator] | end | comment |
//
// A new manifest goes after the last entry, and the directory's record of the old one is made to lead there.

#include "launcher/package/manifest.h"

#include "base/jar.h"
#include "launcher/package/files.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define MANIFEST_NAME "META-INF/MANIFEST.MF"
#define ATTRIBUTE "Class-Path: "
#define MANIFEST_SIZE_LIMIT (16 * MB)
#define LINE_LIMIT 70

enum { METHOD_STORED = 0 };
enum { ENTRY_MAGIC = 0x04034b50, END_MAGIC = 0x06054b50, END64_MAGIC = 0x06064b50 };

#define PACKED __attribute__((packed))

// What an entry's header and its record in the directory both say.
typedef struct PACKED Description {
    uint16_t version, flags, method;
    uint32_t time, checksum, packed_size, size;
    uint16_t name_length, extra_length;
} Description;

typedef struct PACKED EntryHeader {
    uint32_t magic;
    Description is;
} EntryHeader;

typedef struct PACKED Record {
    uint32_t magic;
    uint16_t made_by;
    Description is;
    uint16_t comment_length;
    uint8_t attributes[8];
    uint32_t offset;
    char name[];
} Record;

typedef struct PACKED End64 {
    uint32_t magic;
    uint8_t counts[36];
    uint64_t directory_size, directory_offset;
    uint8_t locator_start[8];
    uint64_t own_offset;
    uint32_t disk_count;
} End64;

typedef struct PACKED End {
    uint32_t magic;
    uint8_t counts[8];
    uint32_t directory_size, directory_offset;
    uint16_t comment_length;
} End;

typedef struct Jar {
    uint8_t *bytes; // A private mapping.
    size_t size;
    uint8_t *entries, *directory;
    End64 *end64; // Or NULL.
    End *end;
    Record *manifest;
    bool is_signed;
} Jar;

// ---- The zip file ----

static bool find_directory(Jar *jar)
{
    for (size_t tail = sizeof(End); !jar->end && tail <= MIN(jar->size, sizeof(End) + UINT16_MAX); tail++) {
        End *end = (End *)(jar->bytes + jar->size - tail);
        if (end->magic == END_MAGIC && sizeof *end + end->comment_length <= tail)
            jar->end = end;
    }
    if (!jar->end)
        return false;
    size_t before = (size_t)((uint8_t *)jar->end - jar->bytes);
    if (before >= sizeof(End64) && ((End64 *)jar->end - 1)->magic == END64_MAGIC) {
        jar->end64 = (End64 *)jar->end - 1;
        before -= sizeof(End64);
    }
    uint64_t size = jar->end64 ? jar->end64->directory_size : jar->end->directory_size;
    uint64_t offset = jar->end64 ? jar->end64->directory_offset : jar->end->directory_offset;
    if (size > before || offset > before - size)
        return false;
    jar->directory = jar->bytes + before - size;
    jar->entries = jar->directory - offset;
    return true;
}

static void read_directory(Jar *jar)
{
    size_t size = (size_t)((jar->end64 ? (uint8_t *)jar->end64 : (uint8_t *)jar->end) - jar->directory);
    for (size_t at = 0; at + sizeof(Record) <= size;) {
        Record *record = (Record *)(jar->directory + at);
        at += sizeof *record + record->is.name_length + record->is.extra_length + record->comment_length;
        AUTO_FREE char *name = must_format("%.*s", at <= size ? record->is.name_length : 0, record->name);
        if (strcasecmp(name, MANIFEST_NAME) == 0)
            jar->manifest = record;
        jar->is_signed |= text_after(name, "META-INF/") && has_suffix(name, ".SF");
    }
}

static Jar open_jar(const char *path)
{
    Jar jar = {0};
    struct stat status;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return jar;
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return jar;
    jar = (Jar){.bytes = bytes, .size = size};
    if (find_directory(&jar))
        read_directory(&jar);
    return jar;
}

static void close_jar(const Jar *jar)
{
    if (jar->bytes)
        munmap(jar->bytes, jar->size);
}

// Empty if there is none, or it is damaged.
static char *read_manifest(const Jar *jar)
{
    const Record *record = jar->manifest;
    size_t room = (size_t)(jar->directory - jar->entries);
    if (!record || record->offset + sizeof(EntryHeader) > room || record->is.size > MANIFEST_SIZE_LIMIT)
        return must_allocate(1);
    const EntryHeader *header = (const EntryHeader *)(jar->entries + record->offset);
    size_t start = record->offset + sizeof *header + header->is.name_length + header->is.extra_length;
    char *text = must_allocate(record->is.size + 1);
    if (start + record->is.packed_size > room)
        return text;
    if (record->is.method == METHOD_STORED)
        return memcpy(text, jar->entries + start, MIN(record->is.size, record->is.packed_size));
    if (!inflate_whole((Bytes){jar->entries + start, record->is.packed_size}, (uint8_t *)text,
                       record->is.size))
        *text = 0;
    return text;
}

static void replace_manifest(Jar *jar, const char *path, ByteVector text)
{
    Record *record = jar->manifest;
    record->offset = (uint32_t)(jar->directory - jar->entries);
    record->is.flags = 0;
    record->is.method = METHOD_STORED;
    record->is.checksum = libdeflate_crc32(0, text.items, text.count);
    record->is.packed_size = record->is.size = text.count;
    EntryHeader header = {ENTRY_MAGIC, record->is};
    header.is.extra_length = 0;

    uint32_t growth = (uint32_t)sizeof header + header.is.name_length + text.count;
    if (jar->end->directory_offset != UINT32_MAX)
        jar->end->directory_offset += growth;
    if (jar->end64) {
        jar->end64->directory_offset += growth;
        jar->end64->own_offset += growth;
    }

    ByteVector out = {0};
    bytes_append(&out, jar->bytes, (size_t)(jar->directory - jar->bytes));
    bytes_append(&out, &header, sizeof header);
    bytes_append(&out, record->name, header.is.name_length);
    bytes_append(&out, text.items, text.count);
    bytes_append(&out, jar->directory, (size_t)(jar->bytes + jar->size - jar->directory));
    files_write(path, (Bytes){out.items, out.count});
    free(out.items);
}

// ---- The manifest ----

typedef struct Span {
    const char *start, *end;
} Span;

static const char *next_line(const char *line)
{
    line += strcspn(line, "\r\n");
    line += *line == '\r';
    return line + (*line == '\n');
}

// The last one in the main section, which ends at an empty line. A line that starts with a space continues
// the one before.
static Span find_attribute(const char *text)
{
    Span found = {text, text};
    for (const char *line = text, *end; *line && *line != '\r' && *line != '\n'; line = end) {
        for (end = next_line(line); *end == ' ';)
            end = next_line(end);
        if (strncasecmp(line, ATTRIBUTE, strlen(ATTRIBUTE)) == 0)
            found = (Span){line, end};
    }
    return found;
}

Words manifest_class_path(const char *jar)
{
    __attribute__((cleanup(close_jar))) Jar opened = open_jar(jar);
    AUTO_FREE char *text = read_manifest(&opened);
    Span span = find_attribute(text);
    AUTO_FREE char *value = must_allocate((size_t)(span.end - span.start) + 1);
    for (const char *line = span.start; line < span.end; line = next_line(line)) {
        const char *part = line + (line == span.start ? strlen(ATTRIBUTE) : 1);
        strncat(value, part, strcspn(part, "\r\n"));
    }
    Words entries = {0};
    for (char *rest = value, *entry; (entry = strsep(&rest, " \t\f"));)
        if (*entry)
            VECTOR_PUSH(NULL, entries, must_format("%s", entry));
    return entries;
}

bool manifest_set_class_path(const char *jar, Words entries)
{
    __attribute__((cleanup(close_jar))) Jar opened = open_jar(jar);
    if (!opened.manifest || opened.is_signed)
        return false;
    AUTO_FREE char *old = read_manifest(&opened);
    Span span = find_attribute(old);
    ByteVector text = {0};
    bytes_append(&text, old, (size_t)(span.start - old));
    bytes_append(&text, ATTRIBUTE, strlen(ATTRIBUTE));
    VECTOR_EACH (entry, entries) {
        AUTO_FREE char *spaced = must_format(" %s", *entry);
        for (size_t at = 0, length = strlen(spaced); at < length; at += LINE_LIMIT) {
            bytes_append(&text, "\r\n ", strlen("\r\n "));
            bytes_append(&text, spaced + at, MIN(length - at, LINE_LIMIT));
        }
    }
    bytes_append(&text, "\r\n", strlen("\r\n"));
    bytes_append(&text, span.end, strlen(span.end));
    replace_manifest(&opened, jar, text);
    free(text.items);
    return true;
}
