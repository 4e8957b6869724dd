//   | local header, name, extra, data | ... | directory header, name, extra, comment | ... | end record |
//
// A launcher script may come before all that, which shifts every offset.
#include "base/jar.h"

#include <libdeflate.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOCAL_SIZE = 30, DIRECTORY_SIZE = 46, END_SIZE = 22, METHOD_DEFLATED = 8 };

// An end record with a longer comment is not found.
#define TAIL_SIZE (4 * KB)
#define DIRECTORY_LIMIT (16 * MB)

static uint32_t little_u16(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8;
}

static uint32_t little_u32(const uint8_t *at)
{
    return little_u16(at) | little_u16(at + 2) << 16;
}

static uint8_t *read_part(int file, size_t offset, size_t size)
{
    uint8_t *part = must_reallocate(NULL, size + 1);
    if (pread(file, part, size, (off_t)offset) == (ssize_t)size)
        return part;
    free(part);
    return NULL;
}

typedef struct Directory {
    uint32_t start, size, shift;
} Directory;

static Directory find_directory(int file)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > UINT32_MAX)
        return (Directory){0};
    size_t tail_size = MIN((size_t)status.st_size, TAIL_SIZE),
           tail_start = (size_t)status.st_size - tail_size;
    AUTO_FREE uint8_t *tail = read_part(file, tail_start, tail_size);
    for (size_t left = tail ? tail_size : 0; left >= END_SIZE; left--) {
        const uint8_t *end = tail + left - END_SIZE;
        size_t position = tail_start + left - END_SIZE, size = little_u32(end + 12),
               offset = little_u32(end + 16);
        if (memcmp(end, "PK\5\6", 4) == 0 && size + offset <= position && size <= DIRECTORY_LIMIT)
            return (Directory){(uint32_t)(position - size), (uint32_t)size,
                               (uint32_t)(position - size - offset)};
    }
    return (Directory){0};
}

void jar_list(int file, void (*visit)(Bytes name, JarEntry entry, void *context), void *context)
{
    Directory directory = find_directory(file);
    AUTO_FREE uint8_t *headers = read_part(file, directory.start, directory.size);
    for (size_t at = 0; headers && at + DIRECTORY_SIZE <= directory.size;) {
        const uint8_t *header = headers + at;
        Bytes name = {header + DIRECTORY_SIZE, little_u16(header + 28)};
        at += DIRECTORY_SIZE + name.length + little_u16(header + 30) + little_u16(header + 32);
        if (at <= directory.size)
            visit(name,
                  (JarEntry){directory.shift + little_u32(header + 42), little_u32(header + 20),
                             little_u32(header + 24), little_u16(header + 10) == METHOD_DEFLATED},
                  context);
    }
}

uint8_t *jar_read_stored(int file, JarEntry entry)
{
    AUTO_FREE uint8_t *header = read_part(file, entry.offset, LOCAL_SIZE);
    if (!header)
        return NULL;
    size_t start = (size_t)entry.offset + LOCAL_SIZE + little_u16(header + 26) + little_u16(header + 28);
    return read_part(file, start, entry.stored_size);
}

bool inflate_within(Bytes input, uint8_t *output, size_t *size)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    bool has_ended = decompressor && libdeflate_deflate_decompress(decompressor, input.data, input.length,
                                                                   output, *size, size) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    return has_ended;
}

bool inflate_whole(Bytes input, uint8_t *output, size_t size)
{
    size_t actual = size;
    return inflate_within(input, output, &actual) && actual == size;
}
