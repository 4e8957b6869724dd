// The boot loader's search for class files. Jars are read with the JDK's libzip, which is loaded
// only if the command line or an agent names one.

#include "runtime/boot_path.h"

#include "base/options.h"
#include "base/scoped_lock.h"
#include "base/text.h"
#include "base/vector.h"
#include "runtime/jimage.h"
#include "runtime/thread.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct PathEntry {
    const char *module; // The one that it patches, or NULL.
    const char *path;
    bool is_jar;
    void *zip; // Opened on first use.
    struct PathEntry *_Atomic next;
} PathEntry;

static Jimage image;
static PathEntry *_Atomic entries; // Agents append while others search.

// Taken only in a safe region. Guards the jars and the library.
static pthread_mutex_t zip_lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    void *(*open)(const char *path, char **message);
    void *(*find)(void *zip, const char *name, int32_t *size, int32_t *name_length);
    uint8_t (*read)(void *zip, void *entry, uint8_t *buffer, char *name);
} libzip;

static void add_entries(const char *module, const char *paths)
{
    AUTO_FREE char *copy = must_format("%s", paths);
    for (char *rest = copy, *path; (path = strsep(&rest, ":"));) {
        struct stat status;
        if (stat(path, &status) != 0)
            continue;
        PathEntry *entry = must_allocate(sizeof *entry);
        *entry =
            (PathEntry){.module = module, .path = must_format("%s", path), .is_jar = S_ISREG(status.st_mode)};
        PathEntry *_Atomic *link = &entries;
        for (PathEntry *taken = NULL; !atomic_compare_exchange_strong(link, &taken, entry); taken = NULL)
            link = &taken->next;
    }
}

// Each is MODULE=PATH. The JDK patches the modules of its other loaders itself.
static void add_patches(void)
{
    int base_count = 0;
    VECTOR_EACH (property, options.properties) {
        const char *equals =
            text_after(property->name, "jdk.module.patch.") ? strchr(property->value, '=') : NULL;
        if (equals && text_after(property->value, "java.base=") && base_count++)
            options_refuse("Cannot specify java.base more than once to --patch-module");
        if (equals)
            add_entries(strndup(property->value, (size_t)(equals - property->value)), equals + 1);
    }
}

static bool is_for_module(const PathEntry *entry, const char *module)
{
    return entry->module && module ? strcmp(entry->module, module) == 0 : entry->module == module;
}

Digest boot_path_stamp(void)
{
    for (PathEntry *entry = entries; entry; entry = entry->next)
        if (is_for_module(entry, "java.base"))
            return (Digest){0};
    return options.agents.count ? (Digest){0} : image.stamp;
}

Bytes boot_path_image(void)
{
    return image.file;
}

void boot_path_open(void)
{
    AUTO_FREE char *path = must_format("%s/lib/modules", options.java_home);
    jimage_open(&image, path);
    add_patches();
    if (options.boot_class_path)
        add_entries(NULL, options.boot_class_path);
}

static void load_libzip(void)
{
    AUTO_FREE char *path = must_format("%s/lib/libzip.so", options.java_home);
    void *library = dlopen(path, RTLD_LAZY);
    if (!library || !(libzip.open = dlsym(library, "ZIP_Open")) ||
        !(libzip.find = dlsym(library, "ZIP_FindEntry")) || !(libzip.read = dlsym(library, "ZIP_ReadEntry")))
        exit_with_error("Error: %s", dlerror());
}

void boot_path_append(const char *paths)
{
    add_entries(NULL, paths);
}

// Under the lock. libzip keeps one for each path.
static void *open_jar(const char *path)
{
    if (!libzip.open)
        load_libzip();
    return libzip.open(path, &(char *){NULL});
}

bool boot_path_is_jar(const char *path)
{
    SCOPED_LOCK(&zip_lock);
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && open_jar(path);
}

static Bytes read_from_jar(PathEntry *jar, const char *file_name)
{
    SCOPED_LOCK(&zip_lock);
    if (!jar->zip && !(jar->zip = open_jar(jar->path)))
        return (Bytes){0};
    int32_t size, name_length;
    void *entry = libzip.find(jar->zip, file_name, &size, &name_length);
    if (!entry || size < 0)
        return (Bytes){0};
    AUTO_FREE char *name = must_allocate((size_t)name_length + 1);
    uint8_t *data = must_allocate((size_t)size + 1);
    if (libzip.read(jar->zip, entry, data, name))
        return (Bytes){data, (uint32_t)size};
    free(data);
    return (Bytes){0};
}

static Bytes read_from_folder(const PathEntry *folder, const char *file_name)
{
    AUTO_FREE char *path = must_format("%s/%s", folder->path, file_name);
    FILE *file = fopen(path, "re");
    if (!file)
        return (Bytes){0};
    Bytes bytes = {0};
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= INT32_MAX) {
        uint8_t *data = must_allocate((size_t)status.st_size + 1);
        bytes = (Bytes){data, (uint32_t)fread(data, 1, (size_t)status.st_size, file)};
    }
    fclose(file);
    return bytes;
}

Bytes boot_path_peek(const char *module, const char *class_name)
{
    return jimage_find_class(&image, module, class_name);
}

void boot_path_shed(void)
{
    jimage_shed(&image);
}

Bytes boot_path_copy(Arena *arena, Bytes bytes)
{
    void *copy = arena_take(arena, bytes.length);
    jimage_copy(&image, bytes, copy);
    return (Bytes){copy, bytes.length};
}

BootFile boot_path_find(Thread *thread, const Name *module, const Name *class_name)
{
    for (PathEntry *entry = entries; entry; entry = entry->next) {
        if (!is_for_module(entry, module ? module->text : NULL))
            continue;
        AUTO_FREE char *file_name = must_format("%s.class", class_name->text);
        thread_enter_safe(thread);
        Bytes bytes = entry->is_jar ? read_from_jar(entry, file_name) : read_from_folder(entry, file_name);
        thread_leave_safe(thread);
        if (bytes.data)
            return (BootFile){bytes, module, entry->path};
    }
    return (BootFile){module ? boot_path_peek(module->text, class_name->text) : (Bytes){0}, module, NULL};
}
