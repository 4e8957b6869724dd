#include "explain/bytecode.h"

#include "base/java_home.h"
#include "base/options.h"
#include "base/text.h"
#include "classfile/listing.h"
#include "explain/archive.h"
#include "explain/journal.h"
#include "runtime/jimage.h"

#include <dirent.h>
#include <unistd.h>

#define FORMAT(...) arena_format(&search->arena, __VA_ARGS__)

enum { DEEPEST_PACKAGE = 16, MAJOR_VERSION_AT = 6 };

typedef struct Search {
    Arena arena;
    PatternGuess guess; // Has the glob.
    bool is_guessing;   // Nothing has matched, so all names are looked at again.
    bool has_listed, has_failed;
} Search;

static void complain(Search *search, const char *path, const char *problem)
{
    text_print(stderr, FORMAT("Hearth: cannot list %s: %.*s", path, (int)strcspn(problem, "\n"), problem));
    fputc('\n', stderr);
    search->has_failed = true;
}

static void list_class(Search *search, const char *path, Bytes bytes)
{
    ClassError error = {0};
    ParseOptions how = {.newest_version =
                            bytes.length > MAJOR_VERSION_AT + 1 ? read_u16(bytes.data + MAJOR_VERSION_AT) : 0,
                        .preview = true};
    const ClassFile *file = bytes.data ? classfile_parse(&search->arena, bytes, &how, &error) : NULL;
    if (!file && !search->is_guessing)
        complain(search, path, bytes.data ? error.message : "it cannot be read");
    free(error.message);
    for (uint32_t i = 0; file && i < file->method_count; i++) {
        const MethodInfo *method = &file->methods[i];
        if (search->is_guessing) {
            pattern_guess(&search->guess, file->name->text, method->name->text);
        } else if (pattern_matches(search->guess.glob, file->name->text, method->name->text)) {
            listing_print_method(stdout, file, method);
            search->has_listed = true;
        }
    }
}

// `name` is a path below a root of the class path.
static bool is_wanted(Search *search, const char *name)
{
    if (!has_suffix(name, ".class") || has_suffix(name, "module-info.class"))
        return false;
    const char *class = FORMAT("%.*s", (int)(strlen(name) - strlen(".class")), name);
    if (!search->is_guessing)
        return pattern_may_match(search->guess.glob, class);
    pattern_guess(&search->guess, class, NULL);
    return strstr(search->guess.glob, basename(class));
}

static void search_archive(Search *search, const char *path)
{
    Archive archive = archive_open(&search->arena, path);
    VECTOR_EACH (entry, archive.entries)
        if (is_wanted(search, entry->name))
            list_class(search, entry->name, archive_read(&archive, entry));
    archive_close(&archive);
}

static void search_folder(Search *search, const char *root, const char *prefix, int depth)
{
    struct dirent **children;
    int count = scandir(FORMAT("%s/%s", root, prefix), &children, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = FORMAT("%s%s", prefix, children[i]->d_name);
        bool may_be_package =
            !strchr(children[i]->d_name, '.') && children[i]->d_type != DT_LNK && depth < DEEPEST_PACKAGE;
        if (is_wanted(search, name))
            list_class(search, name, file_map(FORMAT("%s/%s", root, name)));
        else if (may_be_package && (search->is_guessing || pattern_may_match(search->guess.glob, name)))
            search_folder(search, root, FORMAT("%s/", name), depth + 1);
        free(children[i]);
    }
    if (count >= 0)
        free((void *)children);
}

static void search_class_path(Search *search)
{
    for (char *rest = FORMAT("%s", options_property("java.class.path")); rest;) {
        const char *path = strsep(&rest, ":");
        search_archive(search, path);
        search_folder(search, *path ? path : ".", "", 0);
    }
}

// The image is searched by name, so the glob must spell out the class.
static void search_jdk(Search *search)
{
    Jimage image;
    jimage_open(&image, FORMAT("%s/lib/modules", options.java_home));
    char *name = FORMAT("%s", search->guess.glob);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '/';
    const char *slash = strrchr(name, '/'), *holder = FORMAT("%.*s", slash ? (int)(slash - name) : 0, name);
    AUTO_FREE char *modules = java_home_release_value(options.java_home, "MODULES");
    for (char *rest = modules; rest;) {
        const char *module = strsep(&rest, " ");
        Bytes bytes = jimage_find_class(&image, module, name);
        bytes = bytes.data ? bytes : jimage_find_class(&image, module, holder);
        if (bytes.data)
            list_class(search, name, bytes);
    }
}

static void list_file(Search *search, const char *path)
{
    search->guess.glob = "*";
    if (access(path, R_OK) != 0)
        complain(search, path, "there is no such file");
    else if (has_suffix(path, ".class"))
        list_class(search, path, file_map(path));
    else
        search_archive(search, path);
    if (!search->has_listed && !search->has_failed)
        complain(search, path, "no method was found in it");
}

static void list_matches(Search *search)
{
    search_class_path(search);
    if (!search->has_listed)
        search_jdk(search);
    if (search->has_listed || search->has_failed)
        return;
    search->is_guessing = search->has_failed = true;
    search_class_path(search);
    search_jdk(search);
    pattern_report_unmatched(stderr, "--bytecode", &search->guess, "on the class path");
    if (source_file_of_command())
        fputs("A source file must be compiled with javac first.\n", stderr);
}

int bytecode_list(const char *pattern)
{
    bool has_failed = false;
    AUTO_FREE char *globs = must_format("%s", pattern);
    for (char *rest = globs; rest;) {
        Search search = {.guess.glob = strsep(&rest, ",")};
        if (has_suffix(search.guess.glob, ".class") || has_suffix(search.guess.glob, ".jar"))
            list_file(&search, search.guess.glob);
        else
            list_matches(&search);
        has_failed |= search.has_failed;
        arena_free(&search.arena);
    }
    return has_failed;
}
