// Sources are looked for in --source-path, then near the place that the class came from, then in the current
// folder, and last in the JDK's src.zip.
#include "explain/sources.h"

#include "base/options.h"
#include "explain/archive.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"

#define FORMAT(...) arena_format(&journal.arena, __VA_ARGS__)

// From a folder of classes to their sources: beside them, and as plain, Maven and Gradle projects lay them
// out.
static const char *const source_folders[] = {
    ".",
    "..",
    "../src",
    "../../src/main/java",
    "../../src/test/java",
    "../../../../src/main/java",
    "../../../../src/test/java",
};

static Map archives; // By the Name of the path.
static Map sources;  // Bytes, by ClassFile.

typedef struct Wanted {
    const char *path; // shop/Cart.java
    const char *name; // Cart.java
    Bytes found;
} Wanted;

// src.zip, and some source jars, put each path under the name of its module.
static bool is_entry_for(const char *entry, const char *path)
{
    const char *slash = strchr(entry, '/');
    return strcmp(entry, path) == 0 ||
           (slash && memchr(entry, '.', (size_t)(slash - entry)) && strcmp(slash + 1, path) == 0);
}

static void search_archive(Wanted *wanted, const char *path)
{
    if (wanted->found.data)
        return;
    Archive *archive = map_get(&archives, (uintptr_t)name_of(path));
    if (!archive) {
        archive = ARENA_NEW(&journal.arena, Archive);
        *archive = archive_open(&journal.arena, path);
        map_put(&archives, (uintptr_t)name_of(path), archive);
    }
    VECTOR_EACH (entry, archive->entries)
        if (!wanted->found.data && is_entry_for(entry->name, wanted->path))
            wanted->found = archive_read(archive, entry);
}

static void search_folder(Wanted *wanted, const char *folder)
{
    if (!wanted->found.data)
        wanted->found = file_map(FORMAT("%s/%s", folder, wanted->path));
}

static void search_near(Wanted *wanted, const char *location)
{
    const char *extension = strrchr(location, '.');
    if (extension && strcmp(extension, ".jar") == 0) {
        search_archive(wanted, location);
        search_archive(wanted, FORMAT("%.*s-sources.jar", (int)(extension - location), location));
    } else if (strcmp(basename(location), wanted->name) == 0 && !wanted->found.data) {
        wanted->found = file_map(location); // It was run as a source file.
    } else {
        for (size_t i = 0; i < COUNT_OF(source_folders); i++)
            search_folder(wanted, FORMAT("%s/%s", location, source_folders[i]));
    }
}

static Ref read_field(Ref object, const char *name, const char *descriptor)
{
    const Field *field =
        object ? class_lookup_field(object_class(object), name_of(name), name_of(descriptor)) : NULL;
    return field ? *(Ref *)((char *)ref_address(object) + field->offset) : 0;
}

// The path in the URL of the class's code source, or NULL.
static const char *location_of(const Class *class)
{
    Ref domain = GET(Ref, class_mirror(class), Class, protection_domain);
    Ref url = read_field(read_field(domain, "codesource", "Ljava/security/CodeSource;"), "location",
                         "Ljava/net/URL;");
    AUTO_FREE char *encoded = string_to_utf8(read_field(url, "path", "Ljava/lang/String;"));
    if (!encoded)
        return NULL;
    char *path = arena_allocate(&journal.arena, strlen(encoded) + 1), *out = path;
    for (const char *at = encoded; *at; at++) {
        bool is_escape = at[0] == '%' && at[1] && at[2];
        *out++ = (char)(is_escape ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += is_escape ? 2 : 0;
    }
    return path;
}

static Bytes find_source(const Procedure *procedure)
{
    // The class file chooses this name, and must not get to have any other file copied into a report.
    const char *name = procedure_source(procedure), *extension = strrchr(name, '.');
    if (!extension || strchr(name, '/') ||
        !strstr(".java.kt.scala.groovy.clj.cljc.", FORMAT("%s.", extension)))
        return (Bytes){0};
    const char *class = procedure->file->name->text, *slash = strrchr(class, '/');
    Wanted wanted = {FORMAT("%.*s%s", slash ? (int)(slash + 1 - class) : 0, class, name), name, {0}};

    for (char *rest = options.source_path ? FORMAT("%s", options.source_path) : NULL; rest;) {
        const char *path = strsep(&rest, ":");
        search_folder(&wanted, path);
        search_archive(&wanted, path);
    }
    const char *location = procedure->method ? location_of(procedure->method->holder) : NULL;
    if (location)
        search_near(&wanted, location);
    search_folder(&wanted, ".");
    search_archive(&wanted, FORMAT("%s/lib/src.zip", options.java_home));
    return wanted.found;
}

static const uint8_t *skip_lines(const uint8_t *at, const uint8_t *end, int count)
{
    for (; count > 0 && at < end; count--) {
        const uint8_t *line_end = memchr(at, '\n', (size_t)(end - at));
        at = line_end ? line_end + 1 : end;
    }
    return at;
}

Bytes source_lines(const Procedure *procedure, int first, int last)
{
    Bytes *source = map_get(&sources, (uintptr_t)procedure->file);
    if (!source) {
        source = ARENA_NEW(&journal.arena, Bytes);
        *source = find_source(procedure);
        map_put(&sources, (uintptr_t)procedure->file, source);
    }
    if (!source->data || first < 1)
        return (Bytes){0};
    const uint8_t *end = source->data + source->length, *start = skip_lines(source->data, end, first - 1);
    return (Bytes){start, (uint32_t)(skip_lines(start, end, last + 1 - first) - start)};
}
