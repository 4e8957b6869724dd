#include "launcher/package/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#define COPY_BUFFER_SIZE (1 * MB)
#define OPEN_FOLDER_LIMIT 16

void packaging_fails(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "Error: %s\n", must_format_list(format, arguments));
    va_end(arguments);
    exit(1);
}

char *path_parent(const char *path)
{
    return must_format("%.*s", (int)MAX(strrchr(path, '/') - path, 1), path);
}

const char *path_within(const char *folder, const char *path)
{
    const char *rest = text_after(path, strcmp(folder, "/") == 0 ? "" : folder);
    return !rest || !*rest ? rest : *rest == '/' ? rest + 1 : NULL;
}

Words files_list(const char *folder)
{
    Words names = {0};
    DIR *stream = opendir(folder);
    if (!stream)
        return names;
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (!IS_ONE_OF(entry->d_name, ".", ".."))
            VECTOR_PUSH(NULL, names, must_format("%s", entry->d_name));
    closedir(stream);
    return names;
}

// ---- Writing ----

static void check_written(bool succeeded, const char *path)
{
    if (!succeeded)
        packaging_fails("cannot write %s: %m", path);
}

void files_make_folder(const char *path)
{
    if (access(path, F_OK) == 0)
        return;
    AUTO_FREE char *parent = path_parent(path);
    files_make_folder(parent);
    // It may exist by now: the path may end in a slash or a dot, or another process may have been first.
    check_written(mkdir(path, PACKAGE_FOLDER_MODE) == 0 ? chmod(path, PACKAGE_FOLDER_MODE) == 0
                                                        : errno == EEXIST,
                  path);
}

static int create_file(const char *path, mode_t mode)
{
    AUTO_FREE char *parent = path_parent(path);
    files_make_folder(parent);
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    check_written(file >= 0 && fchmod(file, mode) == 0, path);
    return file;
}

static void write_all(int file, const char *path, const uint8_t *data, size_t size)
{
    for (ssize_t count; size > 0; data += count, size -= (size_t)count)
        check_written((count = write(file, data, size)) > 0, path);
}

void files_write(const char *path, Bytes content)
{
    int file = create_file(path, PACKAGE_FILE_MODE);
    write_all(file, path, content.data, content.length);
    check_written(close(file) == 0, path);
}

// ---- Copying ----

// Programs compare the time of a class file with that of its source, as Clojure does.
static void copy_file(const char *from, const char *to, const struct stat *status)
{
    static uint8_t buffer[COPY_BUFFER_SIZE];
    int in = open(from, O_RDONLY | O_CLOEXEC);
    int out = create_file(to, status->st_mode & S_IXUSR ? PACKAGE_FOLDER_MODE : PACKAGE_FILE_MODE);
    for (ssize_t count; (count = read(in, buffer, sizeof buffer));) {
        if (count < 0)
            packaging_fails("cannot read %s: %m", from);
        write_all(out, to, buffer, (size_t)count);
    }
    futimens(out, (struct timespec[]){status->st_atim, status->st_mtim});
    close(in);
    check_written(close(out) == 0, to);
}

// The folders that are being copied, from the innermost out. A link may lead back to one.
typedef struct Visit {
    const struct Visit *outer;
    struct stat status;
    int depth;
} Visit;

static bool is_loop(const Visit *visit)
{
    for (const Visit *outer = visit->outer; outer; outer = outer->outer)
        if (outer->status.st_ino == visit->status.st_ino && outer->status.st_dev == visit->status.st_dev)
            return true;
    return false;
}

static void copy_tree(const char *from, const char *to, FileFilter *wants, const Visit *outer)
{
    Visit visit = {.outer = outer, .depth = outer ? outer->depth + 1 : 0};
    if (stat(from, &visit.status) != 0 || is_loop(&visit) ||
        (outer && wants && !wants(from, visit.depth, &visit.status)))
        return;
    if (access(from, R_OK) != 0) {
        fprintf(stderr, "Hearth warning: The package will lack %s: %m\n", from);
    } else if (S_ISREG(visit.status.st_mode) && access(to, F_OK) != 0) {
        copy_file(from, to, &visit.status);
    } else if (S_ISDIR(visit.status.st_mode)) {
        Words names = files_list(from);
        if (!outer || !names.count)
            files_make_folder(to);
        VECTOR_EACH (name, names) {
            AUTO_FREE char *inner_from = must_format("%s/%s", from, *name);
            AUTO_FREE char *inner_to = must_format("%s/%s", to, *name);
            copy_tree(inner_from, inner_to, wants, &visit);
        }
    }
}

void files_copy(const char *from, const char *to, FileFilter *wants)
{
    copy_tree(from, to, wants, NULL);
}

// ---- Whole trees ----

static int remove_one(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                      UNUSED struct FTW *place)
{
    remove(path);
    return 0;
}

void files_remove(const char *path)
{
    nftw(path, remove_one, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
}

static size_t total_size;

static int add_size(UNUSED const char *path, const struct stat *status, int kind, UNUSED struct FTW *place)
{
    total_size += kind == FTW_F ? (size_t)status->st_size : 0;
    return 0;
}

size_t files_size(const char *path)
{
    total_size = 0;
    nftw(path, add_size, OPEN_FOLDER_LIMIT, FTW_PHYS);
    return total_size;
}
