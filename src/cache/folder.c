#include "cache/folder.h"

#include "base/os.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_LIMIT (512 * MB)

// A file's modification time says when it was last used, to within this. A draft so old has lost its writer.
#define HOUR_SECONDS 3600

// Large writes let the kernel keep the file in large pieces, which are cheaper to map.
#define WRITE_BUFFER_SIZE (1 * MB)

// The folder may hold other files too, which are never touched.
#define NAME_PREFIX "hearth-"
#define NAME_DIGITS 32
#define DRAFT_SUFFIX "draft-"

static char *name_of_file(Digest owner, const char *suffix)
{
    return must_format(NAME_PREFIX "%016" PRIx64 "%016" PRIx64 ".%s", owner.high, owner.low, suffix);
}

// NULL if the file is not one of ours.
static const char *suffix_of_file(const char *name)
{
    const char *digits = text_after(name, NAME_PREFIX);
    return digits && strspn(digits, "0123456789abcdef") == NAME_DIGITS ? text_after(digits + NAME_DIGITS, ".")
                                                                       : NULL;
}

// ---- Finding and opening ----

static const char *absolute_variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value == '/' ? value : NULL;
}

Folder folder_locate(void)
{
    const char *chosen = secure_getenv("HEARTH_CACHE"), *base;
    if (chosen && strcmp(chosen, "off") == 0)
        return (Folder){.problem = "HEARTH_CACHE is off"};
    if (chosen && *chosen) {
        AUTO_FREE char *here = *chosen == '/' ? NULL : getcwd(NULL, 0);
        if (*chosen != '/' && !here)
            return (Folder){.problem = "HEARTH_CACHE is relative, and there is no working folder"};
        return (Folder){.path = must_format("%s%s%s", here ? here : "", here ? "/" : "", chosen)};
    }
    if ((base = absolute_variable("XDG_CACHE_HOME")))
        return (Folder){.path = must_format("%s/hearth", base)};
    if ((base = absolute_variable("HOME")) && access(base, F_OK) == 0)
        return (Folder){.path = must_format("%s/.cache/hearth", base)};
    return (Folder){.problem = "there is no home folder"};
}

static bool is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static void close_file(const int *file)
{
    int error = errno;
    if (*file >= 0)
        close(*file);
    errno = error;
}

#define AUTO_CLOSE __attribute__((cleanup(close_file)))

// Many systems give each user a group, and let it write to new folders. Each file is still checked.
static bool is_private_folder(int file)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    if (status.st_gid == getegid())
        status.st_mode &= ~(mode_t)S_IWGRP;
    return is_private(&status);
}

// Negative if it is missing or unfit.
static int open_folder(Folder *folder)
{
    int file = folder->path ? open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (file < 0 || folder->is_packaged || is_private_folder(file))
        return file;
    close(file);
    free(folder->path);
    *folder = (Folder){.problem = "another user owns its folder or may write to it"};
    errno = EACCES;
    return -1;
}

// A program that runs with another user's HOME, as under sudo, must leave nothing there that its owner cannot
// remove.
static void make_folders(const char *path)
{
    AUTO_FREE char *parent = strndup(path, MAX((size_t)(strrchr(path, '/') - path), 1));
    struct stat status;
    if (access(parent, F_OK) != 0 && errno == ENOENT)
        make_folders(parent);
    if (stat(parent, &status) == 0 && (status.st_uid == geteuid() || status.st_uid == 0))
        mkdir(path, S_IRWXU);
}

static int open_segment(int folder, const char *name)
{
    return openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

Segment folder_read(Folder *folder, Digest owner, const char *suffix)
{
    AUTO_FREE char *name = name_of_file(owner, suffix);
    AUTO_CLOSE int directory = open_folder(folder);
    AUTO_CLOSE int file = directory < 0 ? -1 : open_segment(directory, name);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0 || !(folder->is_packaged || is_private(&status)))
        return (Segment){0};
    if (!folder->is_packaged && status.st_mtime < time(NULL) - HOUR_SECONDS)
        futimens(file, NULL);
    return segment_open(file, &owner);
}

// ---- Writing ----

size_t folder_write(Folder *folder, Digest owner, const char *suffix, const char *label, SegmentFiller *fill,
                    void *context)
{
    if (folder->path && access(folder->path, F_OK) != 0)
        make_folders(folder->path);
    AUTO_CLOSE int directory = open_folder(folder);
    AUTO_FREE char *unique = must_format(DRAFT_SUFFIX "%d-%" PRIx64, getpid(), (uint64_t)os_wall_nanos());
    AUTO_FREE char *draft = name_of_file(owner, unique);
    int file = directory < 0 ? -1 : openat(directory, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *out = file < 0 ? NULL : fdopen(file, "w");
    if (!out)
        return 0;

    AUTO_FREE char *buffer = must_reallocate(NULL, WRITE_BUFFER_SIZE);
    setvbuf(out, buffer, _IOFBF, WRITE_BUFFER_SIZE);
    SegmentWriter writer = segment_begin(out, owner, label);
    fill(&writer, context);
    bool is_whole = segment_finish(&writer);
    is_whole &= fclose(out) == 0;

    // ext4 takes a rename over a file as a wish to have the new one on the disk, and starts writing at once.
    AUTO_FREE char *name = name_of_file(owner, suffix);
    if (is_whole)
        unlinkat(directory, name, 0);
    if (is_whole && renameat(directory, draft, directory, name) == 0)
        return writer.header.index_offset + writer.header.slot_count * sizeof(SegmentSlot);
    int error = errno;
    unlinkat(directory, draft, 0);
    errno = error;
    return 0;
}

void folder_remove(Folder *folder, Digest owner, const char *suffix)
{
    AUTO_CLOSE int directory = open_folder(folder);
    AUTO_FREE char *name = name_of_file(owner, suffix);
    if (directory >= 0)
        unlinkat(directory, name, 0);
}

// ---- All files ----

typedef struct File {
    const char *name;
    size_t size;
    struct timespec used;
} File;

typedef struct Listing {
    Arena arena;
    DIR *stream;        // NULL if the folder is missing or unfit.
    VECTOR(File) files; // The most recently used first.
    size_t size;
} Listing;

static int compare_use(const void *left, const void *right)
{
    struct timespec a = ((const File *)left)->used, b = ((const File *)right)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec) - (a.tv_sec > b.tv_sec)
                                : (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

static void end_listing(Listing *listing)
{
    if (listing->stream)
        closedir(listing->stream);
    arena_free(&listing->arena);
}

#define LISTING(name, folder)                                \
    __attribute__((cleanup(end_listing))) Listing name = {0}; \
    list_files(&(name), folder)

static void list_files(Listing *listing, Folder *folder)
{
    int directory = open_folder(folder);
    listing->stream = directory < 0 ? NULL : fdopendir(directory);
    for (const struct dirent *entry; listing->stream && (entry = readdir(listing->stream));) {
        struct stat status;
        if (!suffix_of_file(entry->d_name) ||
            fstatat(directory, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || S_ISDIR(status.st_mode))
            continue;
        File file = {arena_format(&listing->arena, "%s", entry->d_name), (size_t)status.st_size,
                     status.st_mtim};
        VECTOR_PUSH(&listing->arena, listing->files, file);
        listing->size += file.size;
    }
    if (listing->files.count)
        qsort(listing->files.items, listing->files.count, sizeof(File), compare_use);
}

static size_t size_limit(void)
{
    const char *text = secure_getenv("HEARTH_CACHE_MB");
    char *end = NULL;
    unsigned long megabytes = text ? strtoul(text, &end, 10) : 0;
    return end != text && !*end ? MIN(megabytes, SIZE_MAX / MB) * MB : DEFAULT_LIMIT;
}

void folder_trim(Folder *folder)
{
    LISTING(listing, folder);
    size_t room = size_limit();
    VECTOR_EACH (file, listing.files) {
        bool is_draft = text_after(suffix_of_file(file->name), DRAFT_SUFFIX);
        if (file->size > room || (is_draft && file->used.tv_sec < time(NULL) - HOUR_SECONDS))
            unlinkat(dirfd(listing.stream), file->name, 0);
        else
            room -= file->size;
    }
}

static void describe_file(const Listing *listing, const File *file)
{
    AUTO_CLOSE int opened = open_segment(dirfd(listing->stream), file->name);
    Segment segment = segment_open(opened, NULL);
    char day[sizeof "YYYY-MM-DD"] = "";
    strftime(day, sizeof day, "%F", localtime_r(&file->used.tv_sec, &(struct tm){0}));
    printf("%8.1f MB %8" PRIu64 " records  %s  %s (%s)\n", (double)file->size / MB,
           segment.header ? segment.header->record_count : 0, day,
           segment.header ? segment.header->label : "unreadable", suffix_of_file(file->name));
    segment_close(&segment);
}

int folder_describe(Folder *folder)
{
    LISTING(listing, folder);
    if (!folder->path) {
        printf("There is no cache: %s.\n", folder->problem);
        return 0;
    }
    printf("%s holds %.1f MB in %u files, of at most %zu MB.\n", folder->path, (double)listing.size / MB,
           listing.files.count, size_limit() / MB);
    VECTOR_EACH (file, listing.files)
        describe_file(&listing, file);
    return 0;
}

int folder_clear(Folder *folder)
{
    LISTING(listing, folder);
    if (!folder->path)
        return folder_describe(folder);
    VECTOR_EACH (file, listing.files) {
        if (unlinkat(dirfd(listing.stream), file->name, 0) != 0 && errno != ENOENT) {
            fprintf(stderr, "Error: cannot remove %s/%s: %s\n", folder->path, file->name, strerror(errno));
            return 1;
        }
    }
    printf("Removed %.1f MB from %s.\n", (double)listing.size / MB, folder->path);
    return 0;
}
