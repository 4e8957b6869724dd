#include "explain/archive.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_ENTRY = 64 << 20 };

Bytes file_map(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return (Bytes){0};
    struct stat status;
    bool fits = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= UINT32_MAX;
    void *data = fits ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    close(file);
    return data == MAP_FAILED ? (Bytes){0} : (Bytes){data, (uint32_t)status.st_size};
}

static void add_entry(Bytes name, JarEntry stored, void *context)
{
    Archive *archive = context;
    const char *text = arena_format(archive->arena, "%.*s", (int)name.length, (const char *)name.data);
    VECTOR_PUSH(archive->arena, archive->entries, (ArchiveEntry){text, stored});
}

Archive archive_open(Arena *arena, const char *path)
{
    Archive archive = {arena, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), {0}};
    if (archive.file >= 0)
        jar_list(archive.file, add_entry, &archive);
    return archive;
}

Bytes archive_read(const Archive *archive, const ArchiveEntry *entry)
{
    JarEntry stored = entry->stored;
    AUTO_FREE uint8_t *input =
        MAX(stored.size, stored.stored_size) <= LARGEST_ENTRY ? jar_read_stored(archive->file, stored) : NULL;
    if (!input)
        return (Bytes){0};
    if (!stored.is_deflated)
        return (Bytes){arena_copy(archive->arena, input, stored.stored_size), stored.stored_size};
    uint8_t *output = arena_take(archive->arena, stored.size);
    return inflate_whole((Bytes){input, stored.stored_size}, output, stored.size)
               ? (Bytes){output, stored.size}
               : (Bytes){0};
}

void archive_close(Archive *archive)
{
    if (archive->file >= 0)
        close(archive->file);
    archive->file = -1;
}
