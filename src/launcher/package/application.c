// Finds the application's files through the options that name them and the manifests of its jars.
//
// The files keep their places relative to each other, below the deepest folder that holds them all. So
// manifests stay right, and only an entry that is an absolute path must be rewritten.

#include "launcher/package/application.h"

#include "launcher/package/description.h"
#include "launcher/package/files.h"
#include "launcher/package/manifest.h"

#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

typedef enum {
    PATH_CLASSES,
    PATH_MODULES,
    PATH_PATCH,     // MODULE=PATH
    PATH_LIBRARIES, // Of native code.
    PATH_AGENT,     // PATH=OPTIONS
    PATH_PLAIN,
} PathKind;

// A spelling without a final sign takes the next word as its value.
static const struct {
    const char *spelling;
    PathKind kind;
} path_options[] = {
    {"-cp", PATH_CLASSES},
    {"-classpath", PATH_CLASSES},
    {"--class-path", PATH_CLASSES},
    {"--class-path=", PATH_CLASSES},
    {"-Djava.class.path=", PATH_CLASSES},
    {"-p", PATH_MODULES},
    {"--module-path", PATH_MODULES},
    {"--module-path=", PATH_MODULES},
    {"--upgrade-module-path", PATH_MODULES},
    {"--upgrade-module-path=", PATH_MODULES},
    {"--patch-module", PATH_PATCH},
    {"--patch-module=", PATH_PATCH},
    {"-Djava.library.path=", PATH_LIBRARIES},
    {"-Xbootclasspath/a:", PATH_PLAIN},
    {"-javaagent:", PATH_AGENT},
    {"-agentpath:", PATH_AGENT},
};

// A file or folder to copy.
typedef struct Part {
    char *path; // Absolute.
    FileFilter *wants;
    bool is_on_class_path;
} Part;

// A word of the package's command line: text, a list of places, and perhaps more text.
typedef struct Line {
    const char *text;
    Words places;
    const char *ending;
} Line;

typedef struct Application {
    VECTOR(Part) parts;
    VECTOR(Line) lines;
    char *root; // Holds all parts, and every folder through which a manifest leads.
} Application;

// ---- What is taken from a folder ----

static struct stat package_status;

static bool wants_all(const char *path, UNUSED int depth, const struct stat *status)
{
    bool is_this_package = status->st_ino == package_status.st_ino && status->st_dev == package_status.st_dev;
    return !S_ISDIR(status->st_mode) || !(is_this_package || description_exists(path));
}

// The working folder is on the class path by default, and may hold a repository's history or a user's keys.
static bool wants_visible(const char *path, int depth, const struct stat *status)
{
    return *basename(path) != '.' && wants_all(path, depth, status);
}

static bool wants_classes(const char *path, int depth, const struct stat *status)
{
    return wants_visible(path, depth, status) && (S_ISDIR(status->st_mode) || has_suffix(path, ".class"));
}

static bool wants_libraries(const char *path, UNUSED int depth, const struct stat *status)
{
    return S_ISREG(status->st_mode) && (has_suffix(path, ".so") || strstr(basename(path), ".so."));
}

// ---- Parts ----

static void widen_root(Application *application, const char *folder)
{
    if (!application->root)
        application->root = must_format("%s", folder);
    while (!path_within(application->root, folder))
        application->root = path_parent(application->root);
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void add_part(Application *application, Part part)
{
    VECTOR_EACH (known, application->parts)
        if (strcmp(known->path, part.path) == 0 && known->wants == part.wants &&
            known->is_on_class_path == part.is_on_class_path)
            return;
    widen_root(application, is_folder(part.path) ? part.path : path_parent(part.path));
    VECTOR_PUSH(NULL, application->parts, part);
}

// The JDK follows a link on the class path before it reads the manifest. Elsewhere a file's own name matters:
// it names an automatic module. NULL if there is no such file.
static char *locate(const char *path, PathKind kind)
{
    char *real = realpath(path, NULL);
    if (!real || kind == PATH_CLASSES || is_folder(real))
        return real;
    AUTO_FREE char *folder = must_format("%.*s.", (int)(basename(path) - path), path);
    AUTO_FREE char *real_folder = realpath(folder, NULL);
    free(real);
    return must_format("%s/%s", strcmp(real_folder, "/") == 0 ? "" : real_folder, basename(path));
}

static void add_place(Application *application, Line *line, const char *path, PathKind kind,
                      FileFilter *wants)
{
    char *place = locate(path, kind);
    if (!place)
        return;
    AUTO_FREE char *here = getcwd(NULL, 0);
    if (wants == wants_all && here && strcmp(place, here) == 0)
        wants = wants_visible;
    add_part(application, (Part){place, wants, kind == PATH_CLASSES});
    VECTOR_PUSH(NULL, line->places, place);
}

// The order of a wildcard's jars is the folder's own, so it is fixed here.
static void add_wildcard(Application *application, Line *line, const char *wildcard)
{
    AUTO_FREE char *folder = must_format("%.*s.", (int)strlen(wildcard) - 1, wildcard);
    Words names = files_list(folder);
    VECTOR_EACH (name, names)
        if (has_suffix(*name, ".jar") || has_suffix(*name, ".JAR"))
            add_place(application, line, must_format("%s/%s", folder, *name), PATH_CLASSES, wants_all);
}

static void add_path_line(Application *application, const char *text, const char *list, PathKind kind,
                          FileFilter *wants)
{
    Line line = {.text = text, .ending = kind == PATH_AGENT ? strchr(list, '=') : NULL};
    for (char *rest = strndup(list, line.ending ? (size_t)(line.ending - list) : SIZE_MAX), *entry;
         (entry = strsep(&rest, ":"));) {
        if (kind == PATH_CLASSES && strcmp(basename(entry), "*") == 0 && access(entry, F_OK) != 0)
            add_wildcard(application, &line, entry);
        else
            add_place(application, &line, *entry ? entry : ".", kind, wants);
    }
    // An empty list would mean the working folder.
    if (!line.places.count)
        VECTOR_PUSH(NULL, line.places, (char *)NULL);
    VECTOR_PUSH(NULL, application->lines, line);
}

static void add_line(Application *application, const char *text)
{
    VECTOR_PUSH(NULL, application->lines, (Line){.text = text});
}

// ---- Manifests ----

static char *decode_url(const char *url)
{
    char *text = must_format("%s", url), *out = text;
    for (; *url; url++) {
        bool is_code = *url == '%' && isxdigit((unsigned char)url[1]) && isxdigit((unsigned char)url[2]);
        *out++ = is_code ? (char)strtol((char[]){url[1], url[2], 0}, NULL, 16) : *url;
        url += is_code ? 2 : 0;
    }
    *out = 0;
    return text;
}

static char *encode_url(const char *path)
{
    char *url = must_allocate(strlen(path) * strlen("%00") + 1), *out = url;
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        out += sprintf(out, isalnum(*at) || strchr("/.-_", *at) ? "%c" : "%%%02X", *at);
    return url;
}

static const char *path_of_url(const char *url)
{
    return strncasecmp(url, "file:", strlen("file:")) == 0 ? url + strlen("file:") : url;
}

// As a URL is resolved: by its text, without a look at links. NULL if the JDK would find nothing there.
static char *resolve_entry(Application *application, const char *jar, const char *entry)
{
    char *rest = decode_url(path_of_url(entry));
    bool is_absolute = *rest == '/';
    char *path = path_parent(is_absolute ? "/" : jar);
    for (const char *name; (name = strsep(&rest, "/"));) {
        if (strcmp(name, "..") == 0)
            path = path_parent(path);
        else if (*name && strcmp(name, ".") != 0)
            path = must_format("%s/%s", strcmp(path, "/") == 0 ? "" : path, name);
        if (!is_absolute && strcmp(name, "..") == 0)
            widen_root(application, path);
    }
    bool names_folder = has_suffix(entry, "/") || IS_ONE_OF(basename(entry), ".", "..");
    return access(path, F_OK) == 0 && is_folder(path) == names_folder ? path : NULL;
}

static void follow_manifests(Application *application)
{
    for (uint32_t i = 0; i < application->parts.count; i++) {
        Part part = application->parts.items[i];
        Words entries = part.is_on_class_path ? manifest_class_path(part.path) : (Words){0};
        VECTOR_EACH (entry, entries) {
            char *path = resolve_entry(application, part.path, *entry);
            if (path)
                add_part(application, (Part){path, wants_visible, true});
        }
    }
}

// The URL that leads from the copy of the jar to that of `path`.
static char *relative_url(const Application *application, const char *jar, const char *path)
{
    const char *way_up = "./";
    for (const char *at = path_within(application->root, jar); *at; at++)
        way_up = *at == '/' ? must_format("%s../", way_up) : way_up;
    const char *way_down = path_within(application->root, path);
    return must_format("%s%s%s", way_up, encode_url(way_down), *way_down && is_folder(path) ? "/" : "");
}

static void confine_manifest(Application *application, const char *jar, const char *copy)
{
    Words entries = manifest_class_path(copy), confined = {0};
    bool leads_out = false;
    VECTOR_EACH (entry, entries) {
        leads_out |= *path_of_url(*entry) == '/';
        const char *path = resolve_entry(application, jar, *entry);
        if (path)
            VECTOR_PUSH(NULL, confined, relative_url(application, jar, path));
    }
    if (leads_out && !manifest_set_class_path(copy, confined))
        packaging_fails("cannot package %s: it is signed, and its Class-Path has an absolute path", jar);
}

// ---- The command line ----

// Returns how many words it took. The class path is left to the caller, as only the last one counts.
static size_t add_option(Application *application, char *const *words, const char **class_path)
{
    for (size_t i = 0; i < COUNT_OF(path_options); i++) {
        const char *spelling = path_options[i].spelling, *value = text_after(words[0], spelling);
        bool is_joined = !isalpha((unsigned char)spelling[strlen(spelling) - 1]);
        if (!value || (*value && !is_joined))
            continue;
        PathKind kind = path_options[i].kind;
        const char *word = words[!is_joined];
        value = is_joined ? value : word;
        if (kind == PATH_CLASSES) {
            *class_path = value;
            return 1 + !is_joined;
        }
        if (kind == PATH_PATCH && strchr(value, '='))
            value = strchr(value, '=') + 1;
        if (!is_joined)
            add_line(application, spelling);
        add_path_line(application, must_format("%.*s", (int)(value - word), word), value, kind,
                      kind == PATH_LIBRARIES ? wants_libraries : wants_all);
        return 1 + !is_joined;
    }
    if (!IS_ONE_OF(words[0], "-jar", "-m", "--module", "--stats", "--perf-map"))
        add_line(application, words[0]);
    return 1;
}

static void read_command(Application *application, const Command *command)
{
    const char *class_path = getenv("CLASSPATH"), *main = command->words.items[command->main_index];
    bool is_jar = false, is_module = text_after(main, "--module="), is_source = false;
    for (size_t i = 0; i < command->main_index;) {
        const char *word = command->words.items[i];
        is_jar |= strcmp(word, "-jar") == 0;
        is_module |= IS_ONE_OF(word, "-m", "--module");
        is_source |= strcmp(word, "--source") == 0 || text_after(word, "--source=");
        i += add_option(application, &command->words.items[i], &class_path);
    }
    is_source |= !is_jar && !is_module && has_suffix(main, ".java") && access(main, F_OK) == 0;

    if (!is_jar && (class_path || !is_module))
        add_path_line(application, "--class-path=", class_path ? class_path : ".", PATH_CLASSES,
                      is_source && !class_path ? wants_classes : wants_all);
    if (is_jar || (is_module && *main != '-'))
        add_line(application, is_jar ? "-jar" : "-m");
    Line line = {.text = is_jar || is_source ? "" : main};
    if (is_jar || is_source)
        add_place(application, &line, main, is_jar ? PATH_CLASSES : PATH_PLAIN, wants_all);
    VECTOR_PUSH(NULL, application->lines, line);
}

static void write_description(const Application *application, const char *draft)
{
    ByteVector text = description_begin();
    VECTOR_EACH (line, application->lines) {
        description_add_text(&text, line->text);
        VECTOR_EACH (place, line->places) {
            description_add_text(&text, place == line->places.items ? "" : ":");
            description_add_place(&text, *place ? path_within(application->root, *place) : ".missing");
        }
        description_add_text(&text, line->ending ? line->ending : "");
        description_end_word(&text);
    }
    AUTO_FREE char *path = must_format("%s/" PACKAGE_DESCRIPTION, draft);
    files_write(path, (Bytes){text.items, text.count});
    free(text.items);
}

void application_copy(const Command *command, const char *draft, const char *package)
{
    stat(package, &package_status);
    Application application = {0};
    read_command(&application, command);
    follow_manifests(&application);
    AUTO_FREE char *folder = must_format("%s/" PACKAGE_APPLICATION, draft);
    files_make_folder(folder);
    VECTOR_EACH (part, application.parts) {
        AUTO_FREE char *copy = must_format("%s/%s", folder, path_within(application.root, part->path));
        files_copy(part->path, copy, part->wants);
        if (part->is_on_class_path)
            confine_manifest(&application, part->path, copy);
    }
    write_description(&application, draft);
}
