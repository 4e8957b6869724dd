// The tables of runtime/release.h, and their filling as the JDK's classes load.

#include "base/imaged.h"
#include "base/java_home.h"
#include "base/options.h"
#include "runtime/class_build.h"
#include "runtime/exception.h"

int jdk_release;
Class *_Atomic known_classes[KNOWN_CLASS_COUNT];
IMAGED uint32_t known_offsets[KNOWN_FIELD_COUNT];

const char *const known_class_names[KNOWN_CLASS_COUNT] = {
#define X(class, name) name,
    KNOWN_CLASSES(X)
#undef X
};

typedef struct MemberRow {
    const char *name;
    const char *descriptor;
    KnownClass class;
    uint16_t id; // A KnownField or a KnownMethod.
    uint8_t since, until;
} MemberRow;

static const MemberRow field_rows[] = {
#define X(class, name, since, until) {#name, NULL, CLASS_##class, FIELD_##class##_##name, since, until},
    KNOWN_FIELDS(X)
#undef X
#define X(class, name, new_class, new_name, since) {#new_name, NULL, CLASS_##new_class, FIELD_##class##_##name, since, ANY_RELEASE},
        MOVED_FIELDS(X)
#undef X
};

static const MemberRow method_rows[] = {
#define X(class, id, name, descriptor, since, until) {name, descriptor, CLASS_##class, METHOD_##class##_##id, since, until},
    KNOWN_METHODS(X)
#undef X
#define X(class, id, descriptor, since) {NULL, descriptor, CLASS_##class, METHOD_##class##_##id, since, ANY_RELEASE},
        CHANGED_METHODS(X)
#undef X
};

static const struct {
    KnownClass class;
    KnownField field;
    BasicType type;
} hidden_rows[] = {
#define X(class, name, type) {CLASS_##class, FIELD_##class##_##name, TYPE_##type},
    HIDDEN_FIELDS(X)
#undef X
};

static IMAGED Map classes_by_name; // To 1 + the KnownClass. Fixed after release_bootstrap.
static Method *_Atomic known_methods[KNOWN_METHOD_COUNT];

// 0 if the JDK does not say.
static int read_release(void)
{
    AUTO_FREE char *version = java_home_release_value(options.java_home, "JAVA_VERSION");
    return version ? (int)strtol(strncmp(version, "1.", 2) == 0 ? version + 2 : version, NULL, 10) : 0;
}

void release_init(void)
{
    jdk_release = read_release();
    if (!jdk_release)
        exit_with_error("Error: cannot read the JDK's version from %s/release", options.java_home);
    bool is_supported = false;
    static const int releases[] = {SUPPORTED_RELEASES};
    for (size_t i = 0; i < COUNT_OF(releases); i++)
        is_supported |= releases[i] == jdk_release;
    if (!is_supported)
        exit_with_error("Error: %s is JDK %d, but Hearth supports JDK %d, %d and %d", options.java_home,
                        jdk_release, SUPPORTED_RELEASES);
}

void release_bootstrap(Arena *arena)
{
    classes_by_name.arena = arena;
    for (size_t i = 0; i < COUNT_OF(known_class_names); i++)
        map_put(&classes_by_name, (uintptr_t)name_of(known_class_names[i]), (void *)(i + 1));
}

KnownClass release_identify(const Name *class_name)
{
    uintptr_t number = (uintptr_t)map_get(&classes_by_name, (uintptr_t)class_name);
    return number ? (KnownClass)(number - 1) : NOT_KNOWN;
}

static bool row_applies(const MemberRow *row)
{
    return row->since <= jdk_release && jdk_release <= row->until;
}

static uint32_t offset_by_name(const Class *class, const char *name)
{
    for (const Class *holder = class; holder; holder = holder->super)
        for (uint32_t i = 0; i < holder->field_count; i++)
            if (strcmp(holder->fields[i].info->name->text, name) == 0)
                return holder->fields[i].offset;
    exit_with_error("Error: this JDK's %s has no field %s", class->name->text, name);
}

void release_record_offsets(KnownClass known, const Class *class)
{
    if (known == NOT_KNOWN)
        return;
    for (size_t i = 0; i < COUNT_OF(field_rows); i++)
        if (field_rows[i].class == known && row_applies(&field_rows[i]))
            known_offsets[field_rows[i].id] = offset_by_name(class, field_rows[i].name);
}

FieldRequest *release_request_hidden_fields(KnownClass known, FieldRequest *requests)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(hidden_rows); i++) {
        if (hidden_rows[i].class != known)
            continue;
        CHECK(count < MAX_HIDDEN_FIELDS);
        requests[count++] = (FieldRequest){&known_offsets[hidden_rows[i].field], hidden_rows[i].type};
    }
    return requests + count;
}

const Name *known_class_name(KnownClass class)
{
    return name_of(known_class_names[class]);
}

Class *known_class(Thread *thread, KnownClass class)
{
    Class *loaded = known_classes[class];
    if (LIKELY(loaded) || !thread)
        return loaded;
    loaded = loader_try_boot(thread, known_class_name(class));
    if (!loaded && !thread_has_exception(thread))
        exit_with_error("Error: this JDK has no class %s", known_class_names[class]);
    return loaded;
}

Method *known_method(Thread *thread, KnownMethod method)
{
    Method *found = known_methods[method];
    if (LIKELY(found))
        return found;

    const MemberRow *row = &method_rows[method];
    const char *name = row->name;
    for (const MemberRow *later = method_rows + KNOWN_METHOD_COUNT;
         later < method_rows + COUNT_OF(method_rows); later++)
        if (later->id == method && row_applies(later))
            row = later;
    CHECK(row_applies(row));
    Class *class = known_class(thread, row->class);
    if (!class || !class_initialize(thread, class))
        return NULL;
    found = class_lookup_method(class, name_of(name), name_of(row->descriptor));
    if (!found)
        exit_with_error("Error: this JDK's %s has no method %s%s", class->name->text, name, row->descriptor);
    if (class_is_initialized(class)) // Until then, other threads must wait for it.
        known_methods[method] = found;
    return found;
}
