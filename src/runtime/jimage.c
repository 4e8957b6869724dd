// The index of a jimage is a minimal perfect hash of paths such as /java.base/java/lang/Object.class.
//
//   | header | redirects | location offsets | locations | strings | resources
//
// The path's hash picks a redirect, which is an index if negative and the seed of a second hash
// if positive. A location is a list of attributes: a byte of kind and length, then a big-endian
// value. A path that is absent leads to some other location, so the names have to be compared.

#include "runtime/jimage.h"

#include "base/os.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define JIMAGE_MAGIC 0xCAFEDADA
#define JIMAGE_VERSION 0x00010000
#define HASH_MULTIPLIER 0x01000193

typedef struct Header {
    uint32_t magic, version, flags, resource_count, table_length, locations_size, strings_size;
} Header;

enum { AT_END, AT_MODULE, AT_PARENT, AT_BASE, AT_EXTENSION, AT_OFFSET, AT_COMPRESSED, AT_SIZE, AT_COUNT };

static size_t index_size(const Header *header)
{
    return sizeof(Header) + 2 * sizeof(uint32_t) * header->table_length + header->locations_size +
           header->strings_size;
}

static Digest stamp_of(const struct stat *status)
{
    int64_t version[] = {(int64_t)status->st_dev, (int64_t)status->st_ino, status->st_size,
                         status->st_ctim.tv_sec, status->st_ctim.tv_nsec};
    return digest_add((Digest){0}, version, sizeof version);
}

void jimage_open(Jimage *image, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        exit_with_error("Error: cannot open %s: %m", path);
    size_t size = (size_t)status.st_size;
    const Header *header =
        size < sizeof(Header) ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (header == MAP_FAILED || header->magic != JIMAGE_MAGIC || header->version != JIMAGE_VERSION ||
        !header->table_length || index_size(header) > size)
        exit_with_error("Error: %s is not a valid image of the JDK's modules", path);

    image->descriptor = file;
    image->file = (Bytes){(const uint8_t *)header, size <= INT32_MAX ? (uint32_t)size : 0};
    image->stamp = stamp_of(&status);
    image->table_length = header->table_length;
    image->redirects = (const int32_t *)(header + 1);
    image->location_offsets = (const uint32_t *)image->redirects + header->table_length;
    image->locations = (const uint8_t *)(image->location_offsets + header->table_length);
    image->strings = (const char *)image->locations + header->locations_size;
    image->resources = (const uint8_t *)header + index_size(header);
    image->resources_size = size - index_size(header);
}

static uint32_t path_index(const Jimage *image, uint32_t seed, const char *module, const char *class_name)
{
    const char *parts[] = {"/", module, "/", class_name, ".class"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const char *at = parts[i]; *at; at++)
            seed = seed * HASH_MULTIPLIER ^ (uint8_t)*at;
    return (seed & INT32_MAX) % image->table_length;
}

static void read_location(const uint8_t *at, uint64_t attributes[AT_COUNT])
{
    for (unsigned kind; (kind = *at >> 3) != AT_END && kind < AT_COUNT;)
        for (unsigned length = (*at++ & 7) + 1U; length > 0; length--)
            attributes[kind] = attributes[kind] << 8 | *at++;
}

static bool location_is(const Jimage *image, const uint64_t *location, const char *module,
                        const char *class_name)
{
    const char *parent = image->strings + location[AT_PARENT];
    size_t length = strlen(parent);
    return strcmp(image->strings + location[AT_MODULE], module) == 0 &&
           strcmp(image->strings + location[AT_EXTENSION], "class") == 0 &&
           strncmp(class_name, parent, length) == 0 && class_name[length] == '/' &&
           strcmp(class_name + length + 1, image->strings + location[AT_BASE]) == 0;
}

Bytes jimage_find_class(const Jimage *image, const char *module, const char *class_name)
{
    int32_t redirect = image->redirects[path_index(image, HASH_MULTIPLIER, module, class_name)];
    if (redirect == 0)
        return (Bytes){0};
    uint32_t index =
        redirect < 0 ? (uint32_t)(-1 - redirect) : path_index(image, (uint32_t)redirect, module, class_name);
    uint64_t location[AT_COUNT] = {0};
    read_location(image->locations + image->location_offsets[index], location);
    if (!location_is(image, location, module, class_name))
        return (Bytes){0};
    if (location[AT_COMPRESSED])
        exit_with_error("Error: Hearth cannot run a JDK that was linked with --compress");
    if (location[AT_OFFSET] + location[AT_SIZE] > image->resources_size)
        exit_with_error("Error: the image of the JDK's modules is truncated");
    return (Bytes){image->resources + location[AT_OFFSET], (uint32_t)location[AT_SIZE]};
}

void jimage_shed(const Jimage *image)
{
    uintptr_t start = align_up((uintptr_t)image->resources, OS_HUGE_PAGE_SIZE);
    uintptr_t end = (uintptr_t)image->resources + image->resources_size;
    if (start < end)
        os_discard((void *)start, end - start);
}

void jimage_copy(const Jimage *image, Bytes bytes, void *to)
{
    size_t offset = (uintptr_t)bytes.data - (uintptr_t)image->file.data;
    bool is_resource = (uintptr_t)bytes.data - (uintptr_t)image->resources < image->resources_size;
    struct stat status; // Native code may have closed the descriptor, and given its number to another file.
    bool can_read = is_resource && fstat(image->descriptor, &status) == 0 &&
                    digest_equals(stamp_of(&status), image->stamp);
    if (bytes.length &&
        !(can_read && pread(image->descriptor, to, bytes.length, (off_t)offset) == bytes.length))
        memcpy(to, bytes.data, bytes.length);
}
